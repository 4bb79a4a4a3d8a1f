//! Hierarchical depth: skipping triangles that lie behind all that their part of a tile holds.

use crate::canvas::BlockSample;
use crate::edges::Edges;
use crate::tile::{BLOCKS, BLOCKS_ACROSS};
use gmath::simd::{IntLanes, LANES, Lanes, Mask};

/// A tile is 4x4 cells, one a lane, of this many blocks a side.
const CELL: usize = BLOCKS_ACROSS / 4;

/// The cells are measured again only after this many blocks have been filled, which costs far more.
const WORK_BETWEEN_LOOKS: usize = 2 * BLOCKS;

/// It serves draws that keep the greater depth.
#[derive(Default)]
pub(crate) struct Pyramid {
    /// No sample of each cell has a lesser depth, if `is_known`.
    furthest: [f32; LANES],
    is_known: bool,
    pub(crate) work: usize,
}

impl Pyramid {
    /// For when depths may have become less.
    pub(crate) fn forget(&mut self) {
        self.is_known = false;
    }

    /// `lanes` without the triangles that are hidden.
    #[inline(always)]
    pub(crate) fn unhidden<L: Lanes>(
        &mut self,
        edges: &Edges,
        lanes: u32,
        samples: &[BlockSample],
    ) -> u32 {
        if self.work >= WORK_BETWEEN_LOOKS {
            self.measure::<L>(samples);
        }
        if !self.is_known {
            return lanes;
        }
        let mut reaches = [[0; 4]; 2];
        for (reaches, [first, last]) in reaches.iter_mut().zip(&edges.blocks) {
            let (first, last) = (L::Int::load(first), L::Int::load(last));
            for (start, reaches) in (0..).step_by(CELL).zip(reaches) {
                *reaches = (first.less(start + CELL as i32) & !last.less(start)).bits();
            }
        }
        let (nearest, mut open) = (L::load(&edges.nearest), 0);
        for (cell, &furthest) in self.furthest.iter().enumerate() {
            open |= reaches[0][cell % 4] & reaches[1][cell / 4] & !nearest.less(furthest).bits();
        }
        lanes & open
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
