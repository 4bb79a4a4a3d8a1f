//! One tile from start to finish: coverage, shading and the write to the target.

use crate::binning::{Bins, Entry};
use crate::coverage::{BlockSamples, Cover};
use crate::fragment::{FragmentBatch, Run, ShadeTile, find_runs};
use crate::setup::Screen;
use crate::target::Region;
use crate::{Draw, Samples};
use gmath::Vec4;
use gmath::simd::{Aligned, IntLanes, Kernel};

pub(crate) const TILE_BITS: u32 = 6;
/// The side of a tile in pixels: small enough for its buffers to stay in a core's own caches.
pub(crate) const TILE: usize = 1 << TILE_BITS;
/// The side of the square of pixels that fills the lanes.
pub(crate) const BLOCK: usize = 4;
pub(crate) const BLOCKS_ACROSS: usize = TILE / BLOCK;
pub(crate) const BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;

/// Linear RGBA, row by row, with the samples already averaged.
pub(crate) type TileColors = [[f32; 4]; TILE * TILE];

/// The x and y of each lane within a block.
#[inline(always)]
pub(crate) fn block_pixels<I: IntLanes>() -> [I; 2] {
    [I::lane_numbers() & (BLOCK as i32 - 1), I::lane_numbers() >> BLOCK.ilog2()]
}

/// What all tiles of a frame share.
pub(crate) struct Frame<'a> {
    pub(crate) screen: Screen,
    pub(crate) draws: &'a [Draw<'a>],
    pub(crate) rows: &'a [[f32; 4]],
    pub(crate) bins: &'a Bins,
    pub(crate) background: Vec4,
}

/// The buffers of one thread, used for tile after tile.
#[derive(Default)]
pub(crate) struct Workspace {
    entries: Vec<Entry>,
    runs: Vec<Run>,
    samples: Vec<BlockSamples>,
    colors: Vec<Aligned<TileColors>>,
}

impl Workspace {
    /// Draws the one tile that `region` is.
    pub(crate) fn draw(&mut self, frame: &Frame, region: &mut Region) {
        let [left, top] = region.origin;
        let tile = top / TILE * (frame.screen.size[0] as usize).div_ceil(TILE) + left / TILE;
        self.entries.clear();
        frame.bins.of_tile(tile).for_each(|entries| self.entries.extend_from_slice(entries));
        match frame.screen.samples {
            _ if self.entries.is_empty() => region.clear(),
            Samples::One => self.draw_samples::<1>(frame, region),
            Samples::Four => self.draw_samples::<4>(frame, region),
        }
    }

    fn draw_samples<const S: usize>(&mut self, frame: &Frame, region: &mut Region) {
        let Frame { ref screen, draws, rows, background, .. } = *frame;
        let origin = region.origin.map(|pixel| pixel as i32);
        self.samples.resize(BLOCKS * S, BlockSamples::CLEAR);
        let blocks = &mut self.samples.as_chunks_mut::<S>().0.as_chunks_mut().0[0];
        Cover { screen, rows, entries: &self.entries, origin, blocks }.dispatch();
        region.write_depth(blocks);
        if region.has_color() {
            self.colors.resize_with(1, || Aligned([[0.0; 4]; TILE * TILE]));
            find_runs(&mut self.entries, &mut self.runs);
            let (entries, colors) = (&self.entries, &mut self.colors[0]);
            let (owners, places) = Default::default();
            let batch = &mut FragmentBatch {
                owners,
                places,
                screen,
                rows,
                entries,
                origin,
                background,
                colors,
            };
            ShadeTile { draws, blocks, runs: &mut self.runs, batch }.dispatch();
            region.write_color(&self.colors[0]);
        }
    }
}
