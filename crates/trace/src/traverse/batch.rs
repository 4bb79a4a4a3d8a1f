//! Sharing rays out between packets and waves.

use super::Scope;
use super::block::Block;
use super::packet::{BLOCKS, Packets};
use super::wave::{self, Crowd};
use crate::hit::Found;
use bytemuck::Zeroable;
use gmath::Ray;
use gmath::simd::{Kernel, LANES, Lanes, V3, prefetch};
use std::cell::Cell;

const PACKET: usize = BLOCKS * LANES;

/// How many packets' worth of rays make a wave: enough to keep its walkers busy for most of it.
const BACKLOG: usize = 16;

/// Working memory for one level of instancing.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The rays at this level.
    pub(super) blocks: Vec<Block>,
    /// A packet's stack.
    pub(super) words: Vec<u32>,
    pub(super) entries: Vec<f32>,
    pub(super) crowd: Option<Box<Crowd>>,
    pub(super) deeper: Option<Box<Scratch>>,
}

impl Scratch {
    pub(super) fn deeper(&mut self) -> &mut Self {
        self.deeper.get_or_insert_default()
    }

    /// Lends this thread's. A query from inside a filter finds it taken, and gets a new one.
    fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static KEPT: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        let mut scratch = KEPT.take().unwrap_or_default();
        let result = work(&mut scratch);
        KEPT.set(Some(scratch));
        result
    }
}

/// Traces the pending rays of `blocks`, to their closest hits or to `any`. It is not generic, so
/// that traversal is compiled once, here, whoever calls it.
#[inline(never)]
pub(crate) fn trace(query: &crate::Query, blocks: &mut [Block], any: bool, scratch: &mut Scratch) {
    match any {
        _ if query.sees_nothing() => blocks.iter_mut().for_each(|block| block.pending = 0),
        true => trace_blocks::<true>(&Scope::new(query), blocks, scratch),
        false => trace_blocks::<false>(&Scope::new(query), blocks, scratch),
    }
}

pub(super) fn trace_blocks<const ANY: bool>(
    scope: &Scope,
    blocks: &mut [Block],
    scratch: &mut Scratch,
) {
    for blocks in blocks.as_chunks_mut().0 {
        if is_pending(blocks) {
            Packets::<ANY> { scope: *scope, blocks, scratch }.dispatch();
        }
    }
    if is_pending(blocks) {
        wave::trace::<ANY>(scope, blocks, scratch);
    }
}

fn is_pending(blocks: &[Block]) -> bool {
    blocks.iter().any(|block| block.pending != 0)
}

/// Traces a run of the caller's rays on this thread, and turns each result into an answer.
pub(crate) struct Batch<'a, T, F, const ANY: bool> {
    pub(crate) scope: Scope<'a>,
    /// The place of the first ray in the whole batch.
    pub(crate) first: usize,
    pub(crate) rays: &'a [Ray],
    pub(crate) answers: &'a mut [T],
    pub(crate) answer: F,
}

impl<T, F: Fn(&Found) -> T, const ANY: bool> Batch<'_, T, F, ANY> {
    pub(crate) fn trace(mut self) {
        Scratch::with(|scratch| {
            let mut memory = std::mem::take(&mut scratch.blocks);
            memory.resize(BACKLOG * BLOCKS, Block::zeroed());
            // Packets that finish are answered while they are in the cache; the others pile up.
            let (mut backlog, mut waiting) = ([0; BACKLOG], 0);
            for start in (0..self.rays.len()).step_by(PACKET) {
                let blocks = &mut memory.as_chunks_mut().0[waiting];
                Launch { rays: &self.rays[start..], first: self.first + start, blocks }.dispatch();
                prefetch(self.rays, start + PACKET, PACKET);
                prefetch(self.answers, start, PACKET);
                Packets::<ANY> { scope: self.scope, blocks, scratch }.dispatch();
                if is_pending(blocks) {
                    backlog[waiting] = start;
                    waiting += 1;
                } else {
                    self.write(start, blocks);
                }
                if waiting == BACKLOG || waiting > 0 && start + PACKET >= self.rays.len() {
                    let blocks = &mut memory[..std::mem::take(&mut waiting) * BLOCKS];
                    wave::trace::<ANY>(&self.scope, blocks, scratch);
                    for (&start, blocks) in backlog.iter().zip(blocks.as_chunks().0) {
                        self.write(start, blocks);
                    }
                }
            }
            scratch.blocks = memory;
        });
    }

    fn write(&mut self, start: usize, blocks: &[Block; BLOCKS]) {
        for (answers, block) in self.answers[start..].chunks_mut(LANES).zip(blocks) {
            for (lane, answer) in answers.iter_mut().enumerate() {
                *answer = (self.answer)(&block.found(lane % LANES));
            }
        }
    }
}

/// Fills a packet's blocks with as many of `rays` as fit.
struct Launch<'a> {
    rays: &'a [Ray],
    first: usize,
    blocks: &'a mut [Block; BLOCKS],
}

impl Kernel for Launch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let mut padded;
        let rays: &[Ray; PACKET] = match self.rays.first_chunk() {
            Some(rays) => rays,
            None => {
                // Rays of zeros are not sound, so they are never traced.
                padded = [Ray::zeroed(); PACKET];
                padded[..self.rays.len()].copy_from_slice(self.rays);
                &padded
            }
        };
        for (i, rays) in rays.as_chunks::<LANES>().0.iter().enumerate() {
            let [x, y, z, t_min, dx, dy, dz, t_max] = L::load_long_rows(bytemuck::cast_ref(rays));
            let rays = [V3::new(x, y, z), V3::new(dx, dy, dz)];
            self.blocks[i].launch(rays, [t_min, t_max], 0xFFFF, self.first + i * LANES);
        }
    }
}
