//! How much ambient light reaches each hit.

use super::worker::Worker;
use crate::traverse;
use gmath::simd::{Lanes, Mask, V3};
use shade::Materials;

/// What counts for less of its pixel, such as a faint reflection, is not worth the rays.
const LEAST_WEIGHT: f32 = 0.1;

/// Ambient occlusion: rays in random directions, of which each that hits takes its share of the
/// ambient light away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occlusion {
    /// How many for each hit.
    pub rays: u32,
    /// How far they go.
    pub reach: f32,
    /// The share of its light that one takes away. Below 1, the rest stands for what has bounced.
    pub strength: f32,
    /// They see only geometry whose [mask](crate::Geometry::mask) shares a bit with this.
    pub mask: u32,
}

impl<L: Lanes, M: Materials + ?Sized> Worker<'_, L, M> {
    /// Darkens what the hits of these `blocks` of the queue at `depth` show.
    #[inline(always)]
    pub(super) fn occlude(
        &mut self,
        occlusion: Occlusion,
        depth: usize,
        blocks: std::ops::Range<usize>,
    ) {
        let (Occlusion { rays, reach, strength, mask }, scene, dice) =
            (occlusion, self.job.scene, self.dice(depth));
        let (query, paths) =
            (scene.query.mask(scene.query.mask & mask), &self.queues[depth].paths[blocks]);
        for ray in 0..rays {
            for (i, paths) in paths.iter().enumerate() {
                let (site, normal) = (&self.sites[i], self.sites[i].points.normal);
                let (around, share) = dice.throw::<L>(paths.pixel, normal, [rays, ray]);
                let direction = around.mul_add(share.sqrt(), normal * share.one_minus().sqrt());
                let direction =
                    site.facing.mul_add(direction.dot(site.facing).min(0.0) * -2.0, direction);
                let counts = paths.weight.max_component().greater(LEAST_WEIGHT);
                let lanes = self.hits[i]
                    & (counts & site.surface.ambient.max_component().greater(0.0)).bits();
                self.blocks[i].launch(
                    [site.starts[0], direction],
                    [L::splat(0.0), L::splat(reach)],
                    lanes,
                    0,
                );
            }
            let blocks = &mut self.blocks[..paths.len().next_multiple_of(4)];
            traverse::trace(&query, blocks, true, &mut self.scratch);
            for i in 0..paths.len() {
                let surface = &self.sites[i].surface;
                let share: V3<L> = (surface.glow(scene.lights) - surface.emission)
                    * L::splat(-strength / rays as f32);
                self.shown[i] += share.keep(Mask::from_bits(self.hits[i] & blocks[i].hits::<L>()));
            }
        }
    }
}
