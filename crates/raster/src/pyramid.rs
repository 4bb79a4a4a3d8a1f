//! Hierarchical depth: skipping triangles that lie behind all that their part of a tile holds.

use crate::canvas::BlockSample;
use crate::edges::Edges;
use crate::tile::{BLOCKS, BLOCKS_ACROSS};
use gmath::simd::{IntLanes, LANES, Lanes, Mask};

/// A tile is 4x4 cells, one a lane, of this many blocks a side.
const CELL: usize = BLOCKS_ACROSS / 4;

/// The cells are measured again only after this many blocks have been filled, which costs far more.
const WORK_BETWEEN_LOOKS: i32 = 2 * BLOCKS as i32;

/// It serves draws that keep the greater depth.
#[derive(Default)]
pub(crate) struct Pyramid {
    /// No sample of each cell has a lesser depth, if `is_known`.
    furthest: [f32; LANES],
    is_known: bool,
    /// The greatest depth that a triangle has brought. One beyond that is not hidden.
    nearest: f32,
    pub(crate) work: i32,
}

impl Pyramid {
    /// For when depths may have become less.
    pub(crate) fn forget(&mut self) {
        self.is_known = false;
    }

    /// Takes triangles out of `lanes`, in order, until one may be visible.
    #[inline(always)]
    pub(crate) fn next_unhidden<L: Lanes>(
        &mut self,
        edges: &Edges,
        lanes: &mut u32,
        samples: &[BlockSample],
    ) -> Option<usize> {
        while *lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            *lanes &= *lanes - 1;
            let depth = edges.nearest[lane];
            if depth > self.nearest {
                self.nearest = depth;
                return Some(lane);
            }
            if self.work >= WORK_BETWEEN_LOOKS {
                L::outlined(
                    #[inline(always)]
                    || self.measure::<L>(samples),
                );
            }
            if !self.is_known || !self.hides::<L>(edges, lane) {
                return Some(lane);
            }
        }
        None
    }

    #[inline(always)]
    fn hides<L: Lanes>(&self, edges: &Edges, lane: usize) -> bool {
        let mut open = !L::load(&self.furthest).greater(edges.nearest[lane]);
        for (cells, [first, last]) in
            [L::Int::lane_numbers() & 3, L::Int::lane_numbers() >> 2].into_iter().zip(&edges.blocks)
        {
            let start = cells * CELL as i32;
            open = open
                & !L::Int::splat(last[lane]).less(start)
                & L::Int::splat(first[lane]).less(start + CELL as i32);
        }
        !open.any()
    }

    #[inline(always)]
    fn measure<L: Lanes>(&mut self, samples: &[BlockSample]) {
        let mut cells = [L::splat(f32::INFINITY); LANES];
        for (i, run) in samples.chunks_exact(samples.len() / BLOCKS * CELL).enumerate() {
            let cell = &mut cells[(i / (4 * CELL) * 4 + i % 4) % LANES];
            for sample in run {
                *cell = cell.min(L::load(&sample.depth));
            }
        }
        (self.furthest, self.is_known, self.work) = (L::least_of_each(cells).to_array(), true, 0);
    }
}
