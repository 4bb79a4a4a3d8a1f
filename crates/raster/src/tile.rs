//! One tile from start to finish: coverage, shading and the write to the target.

use crate::Draw;
use crate::assembly::Entry;
use crate::binning::Bins;
use crate::canvas::Canvas;
use crate::coverage::Cover;
use crate::deferred::{Claim, ShadeOwners, most_claims};
use crate::edges::{Edges, Visits};
use crate::plan::{Plan, Shading};
use crate::stream::{Painter, Stream};
use crate::target::Description;
use gmath::simd::{Aligned, IntLanes, Kernel, LANES};
use std::cell::Cell;
use std::ops::Range;

pub(crate) const TILE_BITS: u32 = 6;
/// The side of a tile in pixels: small enough for its buffers to stay in a core's own caches.
pub(crate) const TILE: usize = 1 << TILE_BITS;
/// The side of the square of pixels that fills the lanes.
pub(crate) const BLOCK: usize = 4;
pub(crate) const BLOCKS_ACROSS: usize = TILE / BLOCK;
pub(crate) const BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;
pub(crate) const MOST_SAMPLES: usize = 8;

/// The x and y of a block's pixels, from the tile's corner.
#[inline(always)]
pub(crate) fn block_pixels<I: IntLanes>(block: usize) -> [I; 2] {
    /// For each column and each row of blocks.
    static PLACES: Aligned<[[[i32; LANES]; BLOCKS_ACROSS]; 2]> = {
        let (mut table, mut i) = ([[[0; LANES]; BLOCKS_ACROSS]; 2], 0);
        while i < LANES * BLOCKS_ACROSS {
            let (line, lane) = (i / LANES, i % LANES);
            table[0][line][lane] = (line * BLOCK + lane % BLOCK) as i32;
            table[1][line][lane] = (line * BLOCK + lane / BLOCK) as i32;
            i += 1;
        }
        Aligned(table)
    };
    [
        I::load(&PLACES[0][block % BLOCKS_ACROSS]),
        I::load(&PLACES[1][block / BLOCKS_ACROSS % BLOCKS_ACROSS]),
    ]
}

/// What all tiles of a pass share.
pub(crate) struct Frame<'a> {
    pub(crate) target: &'a Description,
    pub(crate) draws: &'a [Draw<'a>],
    pub(crate) plan: &'a Plan,
    pub(crate) rows: &'a [[f32; 4]],
    pub(crate) bins: &'a Bins,
}

impl<'a> Frame<'a> {
    #[inline]
    pub(crate) fn painter(
        &self,
        run: &'a Run,
        entries: &'a [Entry],
        origin: [i32; 2],
    ) -> Painter<'a> {
        let Self { target, draws, plan, rows, .. } = *self;
        Painter {
            draw: &draws[run.draw],
            stage: &plan.stages[run.stage],
            run,
            target,
            rows,
            entries,
            origin,
        }
    }
}

/// A draw's share of a tile's entries.
pub(crate) struct Run {
    draw: usize,
    stage: usize,
    pub(crate) rows_per_vertex: usize,
    pub(crate) entries: Range<usize>,
    /// See [`Claim`].
    pub(crate) last_claim: Cell<u32>,
}

/// The buffers of one thread, used for tile after tile.
pub(crate) struct Workspace {
    /// Each names its run, where those in bins name their placement.
    entries: Vec<Entry>,
    runs: Vec<Run>,
    claims: Vec<Claim>,
    edges: Box<Edges>,
    visits: Box<Visits>,
    stream: Box<Stream>,
}

impl Default for Workspace {
    fn default() -> Self {
        let (entries, runs, claims) = Default::default();
        Self {
            entries,
            runs,
            claims,
            edges: bytemuck::zeroed_box(),
            visits: bytemuck::zeroed_box(),
            stream: bytemuck::zeroed_box(),
        }
    }
}

impl Workspace {
    /// How many entries and runs it has room for.
    pub(crate) fn room(&self) -> [usize; 2] {
        [self.entries.capacity(), self.runs.capacity()]
    }

    pub(crate) fn make_room(&mut self, [entries, runs]: [usize; 2], samples: usize) {
        self.entries.reserve_exact(entries.saturating_sub(self.entries.len()));
        self.runs.reserve_exact(runs.saturating_sub(self.runs.len()));
        self.claims.reserve_exact(most_claims(samples).saturating_sub(self.claims.len()));
    }

    /// Collects a tile's triangles, and tells whether it has any.
    pub(crate) fn collect(&mut self, frame: &Frame, tile: usize) -> bool {
        self.entries.clear();
        self.runs.clear();
        frame.bins.of_tile(tile).for_each(|entries| self.entries.extend_from_slice(entries));
        for run in self.entries.chunk_by_mut(|a, b| a[3] / 2 == b[3] / 2) {
            let (placement, start) = (
                &frame.plan.placements[run[0][3] as usize / 2],
                self.runs.last().map_or(0, |it| it.entries.end),
            );
            run.iter_mut()
                .for_each(|entry| entry[3] = (2 * self.runs.len() as u32) | (entry[3] & 1));
            self.runs.push(Run {
                draw: placement.draw,
                stage: placement.stage,
                rows_per_vertex: placement.rows_per_vertex,
                entries: start..start + run.len(),
                last_claim: Cell::new(0),
            });
        }
        let Some(&last) = self.entries.last() else { return false };
        self.entries.extend([last; LANES]);
        true
    }

    /// Draws the triangles that were collected, in the tile whose top left pixel is `origin`.
    pub(crate) fn draw(&mut self, frame: &Frame, origin: [i32; 2], canvas: &mut Canvas) {
        let Self { entries, runs, claims, edges, visits, stream } = self;
        // From this run on, some may own samples that have yet to be shaded.
        let (mut unshaded, mut next) = (None, 0);
        loop {
            let painter = runs.get(next).map(|run| frame.painter(run, entries, origin));
            let waits = painter
                .is_some_and(|it| matches!(it.stage.shading, Shading::Never | Shading::Deferred));
            if !waits && let Some(first_run) = unshaded.take() {
                let painter = frame.painter(&runs[first_run], entries, origin);
                ShadeOwners {
                    frame,
                    painter,
                    runs: &runs[first_run..next],
                    first_run,
                    claims,
                    canvas,
                    stream,
                }
                .dispatch();
            }
            let Some(painter) = &painter else { return };
            if painter.stage.shading == Shading::Deferred {
                unshaded.get_or_insert(next);
            }
            let together = if waits {
                runs[next..].iter().take_while(|it| it.stage == runs[next].stage).count()
            } else {
                1
            };
            let entries = runs[next].entries.start..runs[next + together - 1].entries.end;
            Cover { painter, entries, edges, visits, canvas, stream }.dispatch();
            stream.finish(painter, canvas);
            next += together;
        }
    }
}
