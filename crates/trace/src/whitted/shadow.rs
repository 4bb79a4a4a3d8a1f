//! How much of one light reaches each hit.

use super::site::Site;
use super::worker::Worker;
use super::{Look, Shadows};
use crate::contact::short_of;
use crate::traverse::Block;
use gmath::simd::{LANES, Lanes, Mask, V3, set_bits};
use shade::{Light, Materials, surviving};

/// A shadow ray that has passed through this many surfaces counts as stopped.
const MOST_LAYERS: usize = 64;

/// The cosine to the true surface below which a smooth one may be shadowing itself by mistake.
const GRAZING: f32 = 0.1;

/// The shadow rays of one block of hits.
#[derive(Clone, Copy)]
pub(super) struct Sight<L> {
    /// The lanes that face the light, and those of them that it does not reach.
    facing: u32,
    blocked: u32,
    /// The lanes that are being tried again.
    retried: u32,
    /// The share of the light that has come through glass.
    tint: V3<L>,
}

impl<L: Lanes> Sight<L> {
    #[inline(always)]
    pub(super) fn blank() -> Self {
        Self { facing: 0, blocked: 0, retried: 0, tint: V3::uniform(1.0) }
    }
}

#[inline(always)]
fn aim<L: Lanes>(block: &mut Block, origin: V3<L>, light: &Light, lanes: u32) {
    let (direction, end) = match *light {
        Light::Point { position, .. } => {
            let direction = V3::splat(position) - origin;
            (direction, short_of(position, direction))
        }
        Light::Directional { direction, .. } => {
            (V3::splat(-direction.normalize()), f32::INFINITY.into())
        }
        Light::Ambient(_) => (origin, L::splat(0.0)),
    };
    block.launch([origin, direction], [L::splat(0.0), end], lanes, 0);
}

impl<L: Lanes, M: Materials + ?Sized> Worker<'_, L, M> {
    /// Adds one light to what the first `count` blocks of hits show.
    #[inline(always)]
    pub(super) fn shine(&mut self, light: &Light, count: usize) {
        let shadows = self.job.scene.shadows;
        for i in 0..count {
            let (site, block) = (&self.sites[i], &mut self.blocks[i]);
            (self.sights[i].facing, self.sights[i].blocked, block.pending) = (0, 0, 0);
            if self.hits[i] != 0
                && let Some(arrival) = light.arrival(site.points.position)
            {
                let shines = arrival.color.abs().max_component().greater(0.0);
                let facing = (site.surface.normal.dot(arrival.direction).greater(0.0) & shines)
                    .bits()
                    & self.hits[i];
                self.sights[i].facing = facing;
                if shadows != Shadows::None {
                    aim(block, site.starts[0], light, facing);
                    self.counts.shadow += u64::from(facing.count_ones());
                }
            }
        }
        let mut tinted = false;
        if shadows != Shadows::None {
            self.trace::<true>(count);
            let mut any_blocked = false;
            for (sight, block) in self.sights[..count].iter_mut().zip(&self.blocks) {
                sight.blocked = sight.facing & block.hits::<L>();
                any_blocked |= sight.blocked != 0;
            }
            tinted = any_blocked && shadows == Shadows::Tinted && self.job.needs.transmission;
            if tinted {
                L::outlined(
                    #[inline(always)]
                    || self.pass_through_glass(light, count),
                );
            }
            if any_blocked && !self.job.scene.looks.is_empty() {
                L::outlined(
                    #[inline(always)]
                    || self.look_over_facets(light, count),
                );
            }
        }
        for i in 0..count {
            let (Site { points, surface, .. }, sight) = (&self.sites[i], &self.sights[i]);
            let lit = sight.facing & !sight.blocked;
            if lit != 0
                && let Some(arrival) = light.arrival(points.position)
            {
                let seen = surface.scatter(&arrival, points);
                self.shown[i] +=
                    if tinted { seen * sight.tint } else { seen }.keep(Mask::from_bits(lit));
            }
        }
    }

    /// Follows the rays that were stopped by something that transmits, surface by surface.
    #[inline(always)]
    fn pass_through_glass(&mut self, light: &Light, count: usize) {
        let (scene, mut any) = (self.job.scene, false);
        for i in 0..count {
            let (sight, block) = (&mut self.sights[i], &mut self.blocks[i]);
            let transmits = |&lane: &usize| {
                let hit = scene.query.bvh.describe(&block.found(lane % LANES), 0);
                let material = Look::material_of(scene.looks, hit.geometry, hit.primitive as usize);
                scene.materials.needs(material as usize).transmission
            };
            sight.retried = set_bits(sight.blocked).filter(transmits).map(|lane| 1 << lane).sum();
            sight.tint = V3::uniform(1.0);
            any |= sight.retried != 0;
            aim(block, self.sites[i].starts[0], light, sight.retried);
        }
        let mut glass = Site::<L>::blank();
        for _ in 0..MOST_LAYERS {
            if !std::mem::take(&mut any) {
                break;
            }
            self.trace::<false>(count);
            for i in 0..count {
                let (sight, block) = (&mut self.sights[i], &mut self.blocks[i]);
                let stopped = sight.retried & block.hits::<L>();
                sight.blocked &= !(sight.retried & !stopped);
                sight.retried = stopped;
                if stopped == 0 {
                    continue;
                }
                // The ray is not bent, so it leaves glass at the angle at which it would enter.
                let entering: L::Mask = block.force_front::<L>();
                self.job.site(block, stopped, None, &mut glass);
                let (from, to) = (L::load(&block.t_min), L::load(&block.t));
                let inside = (glass.distance * (from / to).one_minus()).keep(!entering);
                let passed =
                    glass.surface.transmitted * surviving(glass.surface.absorption, inside);
                sight.tint = V3::select(Mask::from_bits(stopped), sight.tint * passed, sight.tint);
                sight.retried &= sight.tint.max_component().greater(scene.min_weight).bits();
                any |= sight.retried != 0;
                aim(block, self.sites[i].starts[0], light, sight.retried);
                block.t_min = to.to_array();
            }
        }
    }

    /// A coarse mesh with smooth normals has facets that face away from a light that their normals
    /// face, which would give its shadow a jagged edge. Light may reach those by way of the curved
    /// surface above them. Both legs are traced, so none gets through a wall.
    #[inline(always)]
    fn look_over_facets(&mut self, light: &Light, count: usize) {
        for leg in 0..2 {
            let mut any = false;
            for i in 0..count {
                let (site, sight, block) =
                    (&self.sites[i], &mut self.sights[i], &mut self.blocks[i]);
                sight.retried =
                    if leg == 0 { sight.blocked } else { sight.retried & !block.hits::<L>() };
                if sight.retried != 0
                    && let Some(arrival) = light.arrival(site.points.position)
                {
                    let rise = site.bulge
                        * (site.facing.dot(arrival.direction) / GRAZING).one_minus().saturate();
                    sight.retried &= rise.dot(site.facing).greater(0.0).bits();
                    if leg == 0 {
                        // The leg is scaled up, as a direction may not be arbitrarily short.
                        let range = [L::splat(0.0), rise.length()];
                        block.launch([site.starts[0], rise.normalize()], range, sight.retried, 0);
                    } else {
                        aim(block, site.starts[0] + rise, light, sight.retried);
                    }
                    any |= sight.retried != 0;
                }
            }
            if !any {
                return;
            }
            self.trace::<true>(count);
        }
        for (sight, block) in self.sights[..count].iter_mut().zip(&self.blocks) {
            let freed = sight.retried & !block.hits::<L>();
            sight.blocked &= !freed;
            sight.tint = V3::select(Mask::from_bits(freed), V3::uniform(1.0), sight.tint);
        }
    }
}
