//! Sharing rays out between packets and waves.

use super::Scope;
use super::block::Block;
use super::packet::{BLOCKS, Luggage, Packets};
use super::wave::{self, Crowd};

use crate::{Bvh, Hit, Query};
use bytemuck::Zeroable;
use gmath::Ray;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V3, prefetch, set_bits};
use std::cell::Cell;

const PACKET: usize = BLOCKS * LANES;

/// How many packets' worth of rays make a wave: enough to keep its walkers busy for most of it.
const BACKLOG: usize = 16;

/// Working memory for one level of instancing.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The rays at this level.
    pub(super) blocks: Vec<Block>,
    pub(super) luggage: Option<Box<Luggage>>,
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
pub(crate) fn trace(query: &Query, blocks: &mut [Block], any: bool, scratch: &mut Scratch) {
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
            Packets::<ANY> { scope, blocks, scratch }.dispatch();
        }
    }
    if is_pending(blocks) {
        wave::trace::<ANY>(scope, blocks, scratch);
    }
}

fn is_pending(blocks: &[Block]) -> bool {
    blocks.iter().any(|block| block.pending != 0)
}

/// Traces a run of the caller's rays on this thread. The `first` has this place in the whole batch.
/// `answer` gets each packet's worth once it is done, with the place of its first ray in the run.
#[inline(never)]
pub(crate) fn trace_rays(
    query: &Query,
    (rays, first): (&[Ray], usize),
    any: bool,
    answer: &mut Answer,
) {
    Scratch::with(|scratch| match any {
        true => trace_run::<true>(query, rays, first, answer, scratch),
        false => trace_run::<false>(query, rays, first, answer, scratch),
    });
}

type Answer<'a> = dyn FnMut(usize, &[Block; BLOCKS]) + 'a;

fn trace_run<const ANY: bool>(
    query: &Query,
    rays: &[Ray],
    first: usize,
    answer: &mut Answer,
    scratch: &mut Scratch,
) {
    let (scope, mut memory) = (&Scope::new(query), std::mem::take(&mut scratch.blocks));
    memory.resize(BACKLOG * BLOCKS, Block::zeroed());
    // Packets that finish are answered while they are in the cache; the others pile up.
    let (mut backlog, mut waiting) = ([0; BACKLOG], 0);
    for start in (0..rays.len()).step_by(PACKET) {
        let blocks = &mut memory.as_chunks_mut().0[waiting];
        let sees = if query.sees_nothing() { 0 } else { (1 << LANES) - 1 };
        Launch { rays: &rays[start..], first: first + start, lanes: sees, blocks }.dispatch();
        Packets::<ANY> { scope, blocks, scratch }.dispatch();
        if is_pending(blocks) {
            backlog[waiting] = start;
            waiting += 1;
        } else {
            answer(start, blocks);
        }
        if waiting == BACKLOG || waiting > 0 && start + PACKET >= rays.len() {
            let blocks = &mut memory[..std::mem::take(&mut waiting) * BLOCKS];
            wave::trace::<ANY>(scope, blocks, scratch);
            backlog
                .iter()
                .zip(blocks.as_chunks().0)
                .for_each(|(&start, blocks)| answer(start, blocks));
        }
    }
    scratch.blocks = memory;
}

/// Turns the hits of some blocks into as many answers as there is room for.
pub(crate) struct Describe<'a, T, F> {
    pub(crate) bvh: &'a Bvh,
    pub(crate) blocks: &'a [Block],
    pub(crate) answers: &'a mut [T],
    pub(crate) convert: &'a F,
}

impl<T, F: Fn(Option<Hit>) -> T> Kernel for Describe<'_, T, F> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { bvh, blocks, answers, convert } = self;
        prefetch(answers, 2 * PACKET, PACKET);
        for (answers, block) in answers.chunks_mut(LANES).zip(blocks) {
            let hits = block.hits::<L>();
            if hits != (1 << LANES) - 1 {
                answers.fill_with(|| convert(None));
            }
            if hits == 0 {
                continue;
            }
            // Usually a block's hits are all on one geometry, which is then looked up once.
            let first = block.found(hits.trailing_zeros() as usize % LANES);
            let mut others = hits;
            if first.placement() == 0
                && let Some(answers) = answers.first_chunk_mut::<LANES>()
            {
                let (ranks, part) =
                    (L::Int::load_unsigned(&block.rank), bvh.parts.of(first.id()).0);
                let alike =
                    (!ranks.less(part.ids.start as i32) & ranks.less(part.ids.end as i32)).bits();
                let mut describe = |lane| {
                    answers[lane] =
                        convert(Some(Hit::new(&block.found(lane), part, block.rank[lane], 0)))
                };
                match hits & alike {
                    0xFFFF => (0..LANES).for_each(describe),
                    some => set_bits(some).for_each(|lane| describe(lane % LANES)),
                }
                others &= !alike;
            }
            for lane in set_bits(others) {
                answers[lane] = convert(Some(bvh.describe(&block.found(lane % LANES), 0)));
            }
        }
    }
}

/// Fills a packet's blocks with as many of `rays` as fit.
struct Launch<'a> {
    rays: &'a [Ray],
    first: usize,
    lanes: u32,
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
            prefetch(self.rays, 3 * PACKET + i * LANES, LANES);
            let rays = [V3::new(x, y, z), V3::new(dx, dy, dz)];
            self.blocks[i].launch(rays, [t_min, t_max], self.lanes, self.first + i * LANES);
        }
    }
}
