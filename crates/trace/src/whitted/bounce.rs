//! The rays that go on from a hit.

use super::Job;
use super::paths::{DIVERTED, Paths, Queue};
use super::sampling::Dice;
use super::site::Site;
use gmath::simd::{IntLanes, Lanes, Mask, V3};
use shade::{reflect, refract};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bounce {
    Reflect,
    Refract,
}

impl Bounce {
    /// The new direction, and whether there is one.
    #[inline(always)]
    fn direction<L: Lanes>(self, to_eye: V3<L>, normal: V3<L>, eta: L) -> (V3<L>, L::Mask) {
        match self {
            Self::Reflect => (reflect(to_eye, normal), Mask::from_bits(!0)),
            Self::Refract => {
                let ((bent, exists), is_straight) = (refract(to_eye, normal, eta), eta.equals(1.0));
                (V3::select(is_straight, -to_eye, bent), exists | is_straight)
            }
        }
    }
}

impl<M: ?Sized> Job<'_, M> {
    /// Queues one kind of bounce from the hits in `lanes`, and counts them.
    #[inline(always)]
    pub(super) fn bounce<L: Lanes>(
        &self,
        kind: Bounce,
        (paths, site, lanes): (&Paths<L>, &Site<L>, u32),
        dice: Dice,
        queue: &mut Queue<L>,
    ) -> u64 {
        let (surface, to_eye, normal) = (&site.surface, site.points.to_eye, site.surface.normal);
        let transmits = surface.transmitted.max_component().greater(0.0);
        let bounces = match kind {
            Bounce::Reflect => transmits | surface.reflected.max_component().greater(0.0),
            Bounce::Refract => transmits,
        } & Mask::from_bits(lanes);
        if !bounces.any() {
            return 0;
        }
        let (direction, exists) = kind.direction(to_eye, normal, surface.eta);
        let (share, origin, side) = match kind {
            Bounce::Refract => (surface.transmitted, site.starts[1], -site.facing),
            Bounce::Reflect if !self.needs.transmission => {
                (surface.reflected, site.starts[0], site.facing)
            }
            Bounce::Reflect => {
                let trapped = surface
                    .transmitted
                    .keep(!Bounce::Refract.direction(to_eye, normal, surface.eta).1);
                (surface.reflected + trapped, site.starts[0], site.facing)
            }
        };
        let weight = paths.weight * share;
        let wanted = bounces & exists & weight.max_component().greater_eq(self.scene.min_weight);
        let mut aim = direction;
        if let Some(layers) = &surface.layers {
            let blur = if kind == Bounce::Reflect {
                layers.reflection_blur
            } else {
                layers.refraction_blur
            };
            // The slopes of microfacets have a long tail, which is cut short.
            let (around, share) = dice.throw::<L>(paths.pixel, direction, [1, 0]);
            let stray = blur * (share / share.mul_add(-0.9, 1.0)).sqrt();
            aim = around.mul_add(stray, direction).normalize();
        }
        // A shading normal can send a ray to the wrong side of the true surface. It is mirrored back.
        let righted = side.mul_add(aim.dot(side).min(0.0) * -2.0, aim);
        let straight =
            Mask::from_bits(if kind == Bounce::Refract { surface.see_through } else { 0 });
        let pixel = L::Int::select(straight, paths.pixel, paths.pixel | L::Int::splat(DIVERTED));
        let mut next = Paths { origin, direction: righted, weight, pixel, ..*paths };
        if self.needs.absorption && kind == Bounce::Refract {
            let sum = paths.absorption
                + V3::select(site.points.front, surface.absorption, -surface.absorption);
            next.absorption = V3::new(sum.x.max(0.0), sum.y.max(0.0), sum.z.max(0.0));
        }
        for axis in 0..if self.needs.uv { 2 } else { 0 } {
            // The neighbouring pixel's ray takes the same bounce, a short way off to stay linear.
            const NEAR: f32 = 0.125;
            let ([step, tilt], turn) = (site.spread[axis], paths.spread[axis][1]);
            let (to_eye, normal) =
                (turn.mul_add((-NEAR).into(), to_eye), tilt.mul_add(NEAR.into(), normal));
            let beside = kind.direction(to_eye.normalize(), normal.normalize(), surface.eta).0;
            next.spread[axis] = [step, (beside - direction) * L::splat(1.0 / NEAR)];
        }
        queue.append(&next, wanted, self.needs);
        wanted.bits().count_ones().into()
    }
}
