//! Drawing triangles into a tile's depth and stencil, and handing on what passes.

use crate::canvas::Canvas;
use crate::clip::clip;
use crate::corners::VertexRows;
use crate::edges::{Edges, Visits};
use crate::plan::{Shading, Stage};
use crate::stream::{Painter, Stream};
use crate::tile::{BLOCKS, MOST_SAMPLES};
use crate::{Compare, Samples, quad};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, prefetch};
use std::ops::Range;

/// Draws some of a tile's entries, which share a stage. If they are shaded as they come, they also
/// share the painter's draw.
pub(crate) struct Cover<'a> {
    pub(crate) painter: &'a Painter<'a>,
    pub(crate) entries: Range<usize>,
    pub(crate) edges: &'a mut Edges,
    pub(crate) visits: &'a mut Visits,
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) stream: &'a mut Stream,
}

impl Kernel for Cover<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let Painter { stage, rows, entries, origin, run, .. } = *self.painter;
        if stage.state.depth_write && !stage.state.depth_test.keeps_greater() {
            self.canvas.pyramid.forget();
        }
        for first in self.entries.clone().step_by(LANES) {
            // Vertices that are near in a mesh are mostly near in its buffer.
            for ahead in entries.iter().skip(first + 3 * LANES).step_by(LANES / 2).take(2) {
                prefetch(rows, ahead[0] as usize & !(LANES - 1), run.rows_per_vertex * LANES);
            }
            let (corners, tags) = VertexRows::<L>::in_a_row(entries, first);
            let positions = quad::triangles::<L>(stage, rows, corners, (tags & 1).equals(1));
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
    fn fill<L: Lanes>(&mut self, mut lanes: u32) {
        let Self { painter, edges, visits, canvas, stream, .. } = self;
        let Stage { state, screen, shading } = painter.stage;
        let is_plain =
            state.depth_test == Compare::Greater && state.stencil.is_none() && !screen.is_cropped;
        let is_solid =
            is_plain && state.depth_write && matches!(shading, Shading::Never | Shading::Deferred);
        if is_solid {
            lanes = edges.not_behind_a_cover::<L>(lanes);
        }
        if state.depth_test.keeps_greater() && state.stencil.is_none() {
            lanes = canvas.pyramid.unhidden::<L>(edges, lanes, &canvas.samples);
        }
        let visits = edges.list::<L>(lanes, visits);
        canvas.pyramid.work += if state.depth_write { visits.len() } else { 0 };
        let fill: fn(Fill) = match (shading, screen.samples) {
            (Shading::Never, Samples::One) if is_solid => solid::<L, 1, false>,
            (Shading::Deferred, Samples::One) if is_solid => solid::<L, 1, true>,
            (Shading::Deferred, Samples::Two) if is_solid => solid::<L, 2, true>,
            (Shading::Deferred, Samples::Four) if is_solid => solid::<L, 4, true>,
            (Shading::Deferred, Samples::Eight) if is_solid => solid::<L, 8, true>,
            (Shading::Forward, Samples::One) if is_plain => general::<L, true>,
            _ => general::<L, false>,
        };
        fill(Fill { painter, edges, visits, canvas, stream });
    }
}

struct Fill<'a> {
    painter: &'a Painter<'a>,
    edges: &'a Edges,
    visits: &'a [u16],
    canvas: &'a mut Canvas,
    stream: &'a mut Stream,
}

/// The usual case, with `S` samples: the nearest triangle takes each, and if `OWNS` becomes its owner.
fn solid<L: Lanes, const S: usize, const OWNS: bool>(Fill { edges, visits, canvas, .. }: Fill) {
    L::outlined(
        #[inline(always)]
        move || {
            let blocks = &mut canvas.samples.as_chunks_mut::<S>().0[..BLOCKS];
            for &visit in visits {
                let spot = edges.spot::<L>(visit);
                for (sample, stored) in blocks[spot.block].iter_mut().enumerate() {
                    let ((covered, depth), nearest) = (spot.sample(sample), L::load(&stored.depth));
                    // A maximum reaches the next triangle of this block sooner than a masked store.
                    let depth = L::select(covered, depth, L::splat(f32::NEG_INFINITY));
                    stored.depth = depth.max(nearest).to_array();
                    if OWNS {
                        stored.claim::<L>(depth.greater(nearest), spot.owner.into());
                    }
                }
            }
        },
    );
}

/// Any case. `PLAIN_FORWARD` promises forward shading, one sample, the default test and no cropping.
fn general<L: Lanes, const PLAIN_FORWARD: bool>(fill: Fill) {
    L::outlined(
        #[inline(always)]
        move || {
            let Stage { mut state, mut screen, mut shading } = *fill.painter.stage;
            if PLAIN_FORWARD {
                (shading, state.depth_test, state.stencil) =
                    (Shading::Forward, Compare::Greater, None);
                (screen.samples, screen.is_cropped) = (Samples::One, false);
            }
            fill.by_rules::<L>(&Stage { state, screen, shading });
        },
    );
}

impl Fill<'_> {
    #[inline(always)]
    fn by_rules<L: Lanes>(self, Stage { state, screen, shading }: &Stage) {
        let Self { painter, edges, visits, canvas, stream } = self;
        let count = screen.samples.count().min(MOST_SAMPLES);
        // A test that nothing in the stream can turn into a pass may also be made before the shader runs.
        let is_settled = !state.depth_write || state.depth_test != Compare::NotEqual;
        let early =
            if is_settled && state.stencil.is_none() { state.depth_test } else { Compare::Always };
        for &visit in visits {
            let (spot, mut allowed) = (edges.spot::<L>(visit), L::Mask::from_bits(!0));
            for axis in 0..if screen.is_cropped { 2 } else { 0 } {
                let (at, [first, last]) =
                    (spot.pixels[axis] + painter.origin[axis], screen.window[axis]);
                allowed = allowed & !at.less(first) & at.less(last + 1);
            }
            let (mut passed, mut any) = (0, 0);
            for sample in 0..count {
                let ((covered, depth), at) = (spot.sample(sample), spot.block * count + sample);
                let own = if *shading == Shading::First {
                    stream.hold_depth(sample, depth.to_array());
                    allowed & covered & early.passes(depth, L::load(&canvas.samples[at].depth))
                } else {
                    canvas.test::<L>(state, spot.owner & 1 != 0, at, allowed & covered, depth)
                };
                if *shading == Shading::Deferred {
                    canvas.samples[at].claim::<L>(own, spot.owner.into());
                }
                // In registers: to store the masks singly and load them together would stall.
                (passed, any) =
                    (passed | u128::from(own.bits()) << (16 * sample), any | own.bits());
            }
            if any != 0 && matches!(shading, Shading::Forward | Shading::First) {
                let samples = std::array::from_fn(|sample| (passed >> (16 * sample)) as u16);
                stream.push::<L>(painter, canvas, spot.block, spot.owner.into(), (any, samples));
            }
        }
    }
}
