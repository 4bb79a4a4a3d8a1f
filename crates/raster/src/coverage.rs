//! Drawing triangles into a tile's depth and stencil, and handing on what passes.

use crate::canvas::{BlockSample, Canvas};
use crate::clip::clip;
use crate::edges::Edges;
use crate::plan::Shading;
use crate::stream::{Painter, Stream};
use crate::tile::{BLOCK, BLOCKS, BLOCKS_ACROSS, MOST_SAMPLES, block_pixels};
use crate::{Compare, Samples, quad};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask};
use std::ops::Range;

/// Draws some of a tile's entries, which share a stage. If they are shaded as they come, they also
/// share the painter's draw.
pub(crate) struct Cover<'a> {
    pub(crate) painter: &'a Painter<'a>,
    pub(crate) entries: Range<usize>,
    pub(crate) edges: &'a mut Edges,
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) stream: &'a mut Stream,
}

impl Kernel for Cover<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let Painter { stage, rows, entries, origin, .. } = *self.painter;
        if stage.state.depth_write && !stage.state.depth_test.keeps_greater() {
            self.canvas.pyramid.forget();
        }
        for first in self.entries.clone().step_by(LANES) {
            // The entries are padded, so there are always sixteen to load.
            let [a, b, c, tags] =
                L::load_rows(bytemuck::cast_ref(&entries[first..].as_chunks::<LANES>().0[0]));
            let second = (tags.to_bits() & 1).equals(1);
            let positions =
                quad::triangles::<L>(stage, rows, [a.to_bits(), b.to_bits(), c.to_bits()], second);
            let mut waiting = (1u32 << (self.entries.end - first).min(LANES)) - 1;
            let clipped = (!stage.screen.needs_no_clipping(&positions)).bits();
            // Each round takes the next triangle if it needs clipping, or else all up to one that does.
            while waiting != 0 {
                let next = waiting.trailing_zeros() as usize;
                let (triangles, numbers, lanes);
                if clipped >> next & 1 == 0 {
                    lanes = waiting & (waiting & clipped).wrapping_sub(1) & !clipped;
                    (triangles, numbers) =
                        (stage.screen.project(&positions), L::Int::lane_numbers() + first as i32);
                    waiting &= !lanes;
                } else {
                    let (pieces, present) = L::outlined(
                        #[inline(always)]
                        move || clip::<L>(&stage.screen, &positions, next),
                    );
                    (triangles, numbers, lanes) =
                        (pieces, ((first + next) as i32).into(), present.bits());
                    waiting &= waiting - 1;
                }
                self.edges.set_up(stage, origin, &triangles, numbers);
                self.fill::<L>(lanes & self.edges.touching);
            }
        }
    }
}

impl Cover<'_> {
    #[inline(always)]
    fn fill<L: Lanes>(&mut self, lanes: u32) {
        let Self { painter, edges, canvas, stream, .. } = self;
        let (state, screen) = (&painter.stage.state, &painter.stage.screen);
        let is_plain = state.depth_test == Compare::Greater
            && state.depth_write
            && state.stencil.is_none()
            && !screen.is_cropped;
        let fill: fn(&Edges, u32, &mut Canvas) = match (painter.stage.shading, screen.samples) {
            (Shading::Never, Samples::One) if is_plain => fill_plain::<L, 1, false>,
            (Shading::Deferred, Samples::One) if is_plain => fill_plain::<L, 1, true>,
            (Shading::Deferred, Samples::Two) if is_plain => fill_plain::<L, 2, true>,
            (Shading::Deferred, Samples::Four) if is_plain => fill_plain::<L, 4, true>,
            (Shading::Deferred, Samples::Eight) if is_plain => fill_plain::<L, 8, true>,
            _ => {
                return L::outlined(
                    #[inline(always)]
                    || fill_general::<L>(edges, lanes, canvas, stream, painter),
                );
            }
        };
        fill(edges, lanes, canvas);
    }
}

/// The usual case, with `S` samples: the nearest triangle takes each, and if `OWNS` becomes its owner.
fn fill_plain<L: Lanes, const S: usize, const OWNS: bool>(
    edges: &Edges,
    mut lanes: u32,
    canvas: &mut Canvas,
) {
    L::outlined(
        #[inline(always)]
        move || {
            let Canvas { samples, pyramid, .. } = canvas;
            while let Some(lane) = pyramid.next_unhidden::<L>(edges, &mut lanes, samples) {
                let (blocks, owner) = (
                    &mut samples.as_chunks_mut::<S>().0[..BLOCKS],
                    L::Int::splat(edges.owners[lane]),
                );
                pyramid.work += edges.walk::<L>(
                    lane,
                    #[inline(always)]
                    |spot| {
                        for (sample, stored) in blocks[spot.block].iter_mut().enumerate() {
                            let ((covered, depth), nearest) =
                                (spot.sample(sample), L::load(&stored.depth));
                            let wins = covered & depth.greater(nearest);
                            stored.depth = L::select(wins, depth, nearest).to_array();
                            if OWNS {
                                stored.claim::<L>(wins, owner);
                            }
                        }
                    },
                );
            }
        },
    );
}

#[inline(always)]
fn fill_general<L: Lanes>(
    edges: &Edges,
    mut lanes: u32,
    canvas: &mut Canvas,
    stream: &mut Stream,
    painter: &Painter,
) {
    let (state, screen, shading) =
        (&painter.stage.state, &painter.stage.screen, painter.stage.shading);
    let count = screen.samples.count().min(MOST_SAMPLES);
    let may_skip = state.depth_test.keeps_greater() && state.stencil.is_none();
    // A test that nothing in the stream can turn into a pass may also be made before the shader runs.
    let is_settled = !state.depth_write || !matches!(state.depth_test, Compare::NotEqual);
    let early =
        if is_settled && state.stencil.is_none() { state.depth_test } else { Compare::Always };
    while lanes != 0 {
        let lane = if may_skip {
            canvas.pyramid.next_unhidden::<L>(edges, &mut lanes, &canvas.samples)
        } else {
            let next = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            Some(next)
        };
        let Some(owner) = lane.map(|lane| edges.owners[lane % LANES]) else { return };
        let work = edges.walk::<L>(
            lane.unwrap_or(0),
            #[inline(always)]
            |spot| {
                let mut allowed = L::Mask::from_bits(!0);
                for axis in 0..if screen.is_cropped { 2 } else { 0 } {
                    let corner =
                        [spot.block % BLOCKS_ACROSS, spot.block / BLOCKS_ACROSS][axis] * BLOCK;
                    let at =
                        block_pixels::<L::Int>()[axis] + (painter.origin[axis] + corner as i32);
                    allowed = allowed
                        & !at.less(screen.window[axis][0])
                        & at.less(screen.window[axis][1] + 1);
                }
                let (mut passed, mut any) = ([0; MOST_SAMPLES], 0);
                for sample in 0..count {
                    let ((covered, depth), at) = (spot.sample(sample), spot.block * count + sample);
                    let own = if shading == Shading::First {
                        stream.hold_depth(sample, depth.to_array());
                        allowed & covered & early.passes(depth, L::load(&canvas.samples[at].depth))
                    } else {
                        canvas.test::<L>(state, owner & 1 != 0, at, allowed & covered, depth)
                    };
                    if shading == Shading::Deferred {
                        BlockSample::claim::<L>(&mut canvas.samples[at], own, owner.into());
                    }
                    (passed[sample], any) = (own.bits() as u16, any | own.bits());
                }
                if any != 0 && matches!(shading, Shading::Forward | Shading::First) {
                    stream.push::<L>(painter, canvas, spot.block, owner.into(), (any, passed));
                }
            },
        );
        canvas.pyramid.work += if state.depth_write { work } else { 0 };
    }
}
