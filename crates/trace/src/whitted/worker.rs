//! One thread's share of a picture, a tile at a time.
//!
//! Each depth has a queue of rays. A batch is taken from the deepest that has any, so at most two
//! batches wait at each depth however much the rays multiply.

use super::bounce::Bounce;
use super::paths::{DIVERTED, Paths, Queue, SAMPLE};
use super::sampling::{Dice, TILE, Tile, Z_ORDER};
use super::shadow::Sight;
use super::site::Site;
use super::{Job, MAX_DEPTH, RayCounts};
use crate::traverse::{self, Block, Scratch};
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V3, V4, prefetch, set_bits};
use gmath::{Vec2, Vec4};
use shade::{Light, Materials, surviving};

/// The blocks in a batch.
const BATCH: usize = 64;

/// Draws tiles until there are none left.
pub(super) struct Shift<'a, M: ?Sized, F> {
    pub(super) job: &'a Job<'a, M>,
    pub(super) next_tile: &'a F,
}

impl<'t, M: Materials + ?Sized, F: Fn() -> Option<Tile<'t>>> Kernel for Shift<'_, M, F> {
    type Output = RayCounts;

    #[inline(always)]
    fn run<L: Lanes>(self) -> RayCounts {
        let Some(mut tile) = (self.next_tile)() else { return RayCounts::default() };
        let depths = self.job.scene.max_depth.clamp(1, MAX_DEPTH);
        let mut worker = Worker::<L, M> {
            job: self.job,
            queues: (0..depths).map(|_| Queue::new()).collect(),
            blocks: vec![Block::zeroed(); BATCH],
            hits: [0; BATCH],
            sites: vec![Site::blank(); BATCH],
            sights: vec![Sight::blank(); BATCH],
            shown: vec![V3::uniform(0.0); BATCH],
            sums: vec![Vec4::ZERO; TILE * TILE],
            corner: [0; 2],
            retries: vec![
                Block::zeroed();
                if self.job.scene.back_filter.is_some() { BATCH } else { 0 }
            ],
            scratch: Scratch::default(),
            counts: RayCounts::default(),
        };
        loop {
            worker.draw(&mut tile);
            let Some(next) = (self.next_tile)() else { return worker.counts };
            tile = next;
        }
    }
}

pub(super) struct Worker<'a, L: Lanes, M: ?Sized> {
    pub(super) job: &'a Job<'a, M>,
    pub(super) queues: Vec<Queue<L>>,
    /// Of the tile, in the whole picture.
    corner: [usize; 2],
    /// For each block of the batch: the rays being traced, the lanes that hit, what they hit, the
    /// shadow rays from there, and the light that leaves there towards the eye.
    pub(super) blocks: Vec<Block>,
    pub(super) hits: [u32; BATCH],
    pub(super) sites: Vec<Site<L>>,
    pub(super) sights: Vec<Sight<L>>,
    pub(super) shown: Vec<V3<L>>,
    /// For each pixel of the tile, the sum of its samples.
    sums: Vec<Vec4>,
    /// Rays that are traced again with the filter for backs.
    retries: Vec<Block>,
    pub(super) scratch: Scratch,
    pub(super) counts: RayCounts,
}

impl<L: Lanes, M: Materials + ?Sized> Worker<'_, L, M> {
    #[inline(always)]
    fn draw(&mut self, tile: &mut Tile) {
        let ([left, top], width) = (tile.corner, self.job.width);
        self.corner = [left + self.job.corner[0] as usize, top + self.job.corner[1] as usize];
        let whole = self.job.chosen.is_none() && tile.rows[TILE - 1].len() == TILE;
        let is_wanted = |&pixel: &u32| {
            let (x, y) = (pixel as usize % TILE, pixel as usize / TILE);
            x < tile.rows[y].len()
                && self.job.chosen.is_none_or(|it| it[(top + y) * width + left + x])
        };
        let some = if whole { Vec::new() } else { Z_ORDER.into_iter().filter(is_wanted).collect() };
        let (pixels, samples) =
            (if whole { &Z_ORDER[..] } else { &some }, self.job.pattern[0].len());

        self.sums.fill(Vec4::ZERO);
        tile.rows.iter().for_each(|row| prefetch(row, 0, TILE));
        for first in (0..pixels.len() * samples).step_by(BATCH * LANES) {
            self.start_eye_rays(self.corner, pixels, first);
            while let Some(depth) = self.queues.iter().rposition(|queue| queue.taken < queue.len) {
                self.advance(depth);
            }
        }
        let share = 1.0 / samples as f32;
        if whole {
            for (row, sums) in tile.rows.iter_mut().zip(self.sums.as_chunks::<TILE>().0) {
                row.iter_mut().zip(sums).for_each(|(pixel, sum)| *pixel = (sum * share).to_array());
            }
        }
        for pixel in some.into_iter().map(|pixel| pixel as usize) {
            tile.rows[pixel / TILE][pixel % TILE] = (self.sums[pixel] * share).to_array();
        }
    }

    /// Queues a batch of the samples of `pixels`, from the `first` on.
    #[inline(always)]
    fn start_eye_rays(&mut self, [left, top]: [usize; 2], pixels: &[u32], first: usize) {
        let (Job { camera, size, pattern, needs, .. }, queue) = (self.job, &mut self.queues[0]);
        let samples = pattern[0].len();
        (queue.taken, queue.len) = (0, (pixels.len() * samples - first).min(BATCH * LANES));
        queue.reserve(BATCH);
        self.counts.eye += queue.len as u64;
        let step = Vec2::new(size[0] as f32, size[1] as f32).recip();
        for (i, paths) in queue.paths[..queue.len.div_ceil(LANES)].iter_mut().enumerate() {
            let (start, mut within, mut sample) =
                (first + i * LANES, [L::splat(0.5); 2], L::Int::splat(0));
            if samples == 1
                && let Some(pixels) = pixels[start..].first_chunk()
            {
                paths.pixel = L::Int::load_unsigned(pixels);
            } else {
                let ray = L::Int::lane_numbers() + start as i32;
                let place = ((ray.to_float() + 0.5) / samples as f32).to_int();
                sample = ray - place * samples as i32;
                paths.pixel = L::Int::gather(pixels, place);
                within = [L::gather(&pattern[0], sample), L::gather(&pattern[1], sample)];
            }
            let x =
                (((paths.pixel & (TILE as i32 - 1)) + left as i32).to_float() + within[0]) * step.x;
            let y = (((paths.pixel >> TILE.ilog2()) + top as i32).to_float() + within[1]) * step.y;
            paths.pixel = paths.pixel + sample * SAMPLE;
            (paths.origin, paths.direction) = camera.rays(x, y);
            paths.weight = V3::uniform(1.0);
            if needs.absorption {
                paths.absorption = V3::uniform(0.0);
            }
            if needs.uv {
                for (spread, (x, y)) in
                    paths.spread.iter_mut().zip([(x + step.x, y), (x, y + step.y)])
                {
                    let (origin, direction) = camera.rays(x, y);
                    *spread = [
                        origin - paths.origin,
                        direction.normalize() - paths.direction.normalize(),
                    ];
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn trace<const ANY: bool>(&mut self, count: usize) {
        // Packets come in fours of blocks. Those past `count` have nothing pending.
        let blocks = &mut self.blocks[..count.next_multiple_of(4)];
        traverse::trace(&self.job.scene.query, blocks, ANY, &mut self.scratch);
    }

    #[inline(always)]
    pub(super) fn dice(&self, depth: usize) -> Dice {
        let samples = self.job.pattern[0].len() as u32;
        Dice {
            corner: self.corner,
            first_sample: self.job.scene.round.wrapping_mul(samples),
            depth,
        }
    }

    #[inline(always)]
    fn look_past_backs(&mut self, filter: &crate::Filter, [near, far]: [f32; 2], count: usize) {
        let mut backs = [0; BATCH];
        for (i, block) in self.blocks[..count].iter().enumerate() {
            backs[i] =
                block.hits::<L>() & (L::Int::load_unsigned(&block.slot) & 1).equals(0).bits();
            let rays = [V3::<L>::load(&block.origin), V3::load(&block.direction)];
            self.retries[i].launch(rays, [L::splat(near), L::splat(far)], backs[i], 0);
        }
        if backs == [0; BATCH] {
            return;
        }
        let (query, retries) =
            (self.job.scene.query.filter(filter), &mut self.retries[..count.next_multiple_of(4)]);
        traverse::trace(&query, retries, false, &mut self.scratch);
        for (i, block) in self.blocks[..count].iter_mut().enumerate() {
            set_bits(backs[i]).for_each(|lane| block.set_found(lane, &retries[i].found(lane)));
        }
    }

    /// Traces and shades one batch at `depth`, and queues its bounces.
    #[inline(always)]
    fn advance(&mut self, depth: usize) {
        let (job, queue) = (self.job, &mut self.queues[depth]);
        let (first, rays) = (queue.taken / LANES, (queue.len - queue.taken).min(BATCH * LANES));
        let count = rays.div_ceil(LANES);
        let lanes_of = |block: usize| (1u32 << (rays - block * LANES).min(LANES)) - 1;
        queue.taken += rays;
        let [near, far] =
            if depth == 0 { [job.camera.near, job.camera.far] } else { [0.0, f32::INFINITY] };
        for (i, paths) in queue.paths[first..first + count].iter().enumerate() {
            let range = [L::splat(near), L::splat(far)];
            self.blocks[i].launch([paths.origin, paths.direction], range, lanes_of(i), 0);
        }
        self.trace::<false>(count);
        if let Some(filter) = job.scene.back_filter {
            L::outlined(
                #[inline(always)]
                || self.look_past_backs(filter, [near, far], count),
            );
        }

        for (i, paths) in self.queues[depth].paths[first..first + count].iter_mut().enumerate() {
            let (site, hits) = (&mut self.sites[i], self.blocks[i].hits::<L>());
            self.hits[i] = hits;
            if hits != 0 {
                job.site(&self.blocks[i], hits, Some(&paths.spread), site);
                self.shown[i] = site.surface.glow(job.scene.lights);
            }
            if job.needs.absorption {
                let distance = L::select(Mask::from_bits(hits), site.distance, L::splat(0.0));
                paths.weight = paths.weight * surviving(paths.absorption, distance);
            }
            self.counts.eye_hits += if depth == 0 { hits.count_ones().into() } else { 0 };
        }
        if self.hits[..count].iter().any(|&hits| hits != 0) {
            if let Some(occlusion) = job.scene.occlusion {
                L::outlined(
                    #[inline(always)]
                    || self.occlude(occlusion, depth, first..first + count),
                );
            }
            for light in job.scene.lights.iter().filter(|light| !matches!(light, Light::Ambient(_)))
            {
                L::outlined(
                    #[inline(always)]
                    || self.shine(light, count),
                );
            }
        }

        let dice = self.dice(depth);
        let (done, deeper) = self.queues.split_at_mut(depth + 1);
        let batch = &done[depth].paths[first..first + count];
        for (i, paths) in batch.iter().enumerate() {
            let mut seen = self.shown[i].extend(1.0);
            if self.hits[i] != lanes_of(i) {
                seen = V4::select(Mask::from_bits(self.hits[i]), seen, job.beyond(paths, depth));
            }
            // A pixel starts out opaque, and loses what it sees of a background that is not.
            let seen = match depth {
                0 => seen * paths.weight.extend(1.0),
                _ => (seen.truncate() * paths.weight).extend((seen.w - 1.0) * paths.weight.y),
            };
            let seen = seen.keep(Mask::from_bits(lanes_of(i)));
            let (seen, pixels) = (L::to_rows(seen.to_array()), paths.pixel.to_unsigned());
            let sums = &mut self.sums[..TILE * TILE];
            for lane in 0..LANES {
                sums[pixels[lane] as usize % (TILE * TILE)] += Vec4::from(seen[lane]);
            }
        }
        let Some(next) = deeper.first_mut() else { return };
        (next.taken, next.len) = (0, 0);
        // All reflections are queued before any refraction, as rays of one kind run together.
        let kinds = [
            (Bounce::Reflect, &mut self.counts.reflect),
            (Bounce::Refract, &mut self.counts.refract),
        ];
        for (kind, count) in kinds.into_iter().take(1 + usize::from(job.needs.transmission)) {
            for (i, paths) in batch.iter().enumerate().filter(|it| self.hits[it.0] != 0) {
                let from = (paths, &self.sites[i], self.hits[i]);
                *count += L::outlined(
                    #[inline(always)]
                    || job.bounce(kind, from, dice, next),
                );
            }
        }
    }
}

impl<M: Materials + ?Sized> Job<'_, M> {
    /// What rays see that hit nothing.
    #[inline(always)]
    fn beyond<L: Lanes>(&self, paths: &Paths<L>, depth: usize) -> V4<L> {
        let super::Whitted { background, sky, materials, .. } = self.scene;
        if let (Some(background), 0) = (background, depth) {
            return V4::splat(*background);
        }
        let around = match materials.surroundings(paths.direction) {
            Some(around) => around,
            None if sky.above == sky.below => V3::splat(sky.above),
            None => sky.radiance(paths.direction.normalize()),
        };
        let Some(background) = background else { return around.extend(1.0) };
        V4::select((paths.pixel & DIVERTED).equals(0), V4::splat(*background), around.extend(1.0))
    }
}
