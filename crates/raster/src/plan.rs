//! Laying draws out: what each needs of the pipeline, and where its vertices and triangles lie.
//!
//! A frame is worked through in *shipments*, each of as many instances as fit a modest vertex buffer.

use crate::setup::Screen;
use crate::state::{State, Style};
use crate::target::Description;
use crate::{Draw, Error};
use gmath::simd::{IntLanes, LANES};

/// Rows, indices and triangles are counted in `i32` lanes, with a bit to spare.
const MAX_COUNT: usize = 1 << 30;

/// A shipment takes no further instance once its vertices fill this many blocks, 64 MiB.
const SHIPMENT_BLOCKS: usize = 1 << 18;

/// When a draw's fragments are shaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shading {
    /// It has nothing to give the target but depth and stencil.
    Never,
    /// Once it is known which of them are visible.
    Deferred,
    /// As they pass the tests, because what is under them still counts.
    Forward,
    /// Before the tests, because the shader has a say in what they cover.
    First,
}

/// What the draws of a row have in common. Their triangles are set up and filled together.
pub(crate) struct Stage {
    pub(crate) state: State,
    pub(crate) screen: Screen,
    pub(crate) shading: Shading,
}

/// Some instances of a draw, as one run of vertices and one of triangles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placement {
    pub(crate) draw: usize,
    pub(crate) stage: usize,
    pub(crate) first_instance: usize,
    pub(crate) instances: usize,
    pub(crate) first_triangle: usize,
    pub(crate) first_block: usize,
    pub(crate) rows_per_vertex: usize,
}

impl Placement {
    /// The rows of the positions of its `vertices`.
    #[inline(always)]
    pub(crate) fn rows<I: IntLanes>(&self, vertices: I) -> I {
        let group_start = (vertices & !(LANES as i32 - 1)) * self.rows_per_vertex as i32;
        group_start + (vertices & (LANES as i32 - 1)) + (self.first_block * LANES) as i32
    }
}

/// The current shipment.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) stages: Vec<Stage>,
    /// The last one only marks where the next shipment starts.
    pub(crate) placements: Vec<Placement>,
}

impl Plan {
    /// Where the shipment ends.
    pub(crate) fn end(&self) -> Placement {
        self.placements.last().copied().unwrap_or_default()
    }

    /// Lays out the shipment that starts at the draw and the instance of `start`.
    pub(crate) fn fill(
        &mut self,
        draws: &[Draw],
        start: Placement,
        target: &Description,
    ) -> Result<(), Error> {
        self.stages.clear();
        self.placements.clear();
        let mut next = Placement {
            draw: start.draw,
            first_instance: start.first_instance,
            ..Placement::default()
        };
        while let Some(draw) = draws.get(next.draw) {
            let shading = shading(draw, next.draw, target)?;
            if self
                .stages
                .last()
                .is_none_or(|last| last.shading != shading || last.state != draw.state)
            {
                let screen =
                    Screen::new(&draw.state, target).ok_or(Error::Viewport { draw: next.draw })?;
                self.stages.push(Stage { state: draw.state, screen, shading });
            }
            let varying_rows = if shading == Shading::Never { 0 } else { draw.layout.varying_rows };
            next.rows_per_vertex =
                1 + usize::from(draw.state.style == Style::Points) + varying_rows;
            let (rows, pieces) =
                (draw.layout.vertex_count.saturating_mul(next.rows_per_vertex), draw.pieces());
            if rows.max(pieces.saturating_mul(3)) >= MAX_COUNT / 2 {
                return Err(Error::TooMuchGeometry { draw: next.draw });
            }
            let left = if pieces == 0 { 0 } else { draw.instances as usize - next.first_instance };
            let room = [
                SHIPMENT_BLOCKS.saturating_sub(next.first_block) * LANES,
                (MAX_COUNT / 2).saturating_sub(next.first_triangle),
            ];
            if room.contains(&0) {
                break;
            }
            next.instances = if left <= 1 {
                left
            } else {
                left.min(room[0] / rows.max(1)).min(room[1] / pieces).max(1)
            };
            next.stage = self.stages.len() - 1;
            self.placements.push(next);
            next.first_block +=
                (next.instances * draw.layout.vertex_count).div_ceil(LANES) * next.rows_per_vertex;
            next.first_triangle += next.instances * pieces;
            if next.instances < left {
                next.first_instance += next.instances;
                break;
            }
            (next.draw, next.first_instance) = (next.draw + 1, 0);
        }
        self.placements.push(next);
        Ok(())
    }
}

fn shading(draw: &Draw, index: usize, target: &Description) -> Result<Shading, Error> {
    let (outputs, state) = (draw.layout.outputs, &draw.state);
    let written = outputs.count.min(target.outputs);
    let mismatches = (outputs.ids ^ target.ids) & ((1 << written) - 1);
    let lacks_alpha = state.alpha_to_coverage && (outputs.count == 0 || outputs.ids & 1 != 0);
    if mismatches != 0 || lacks_alpha {
        let output = if lacks_alpha { 0 } else { mismatches.trailing_zeros() as usize };
        return Err(Error::OutputKind { draw: index, output });
    }
    Ok(match written {
        _ if outputs.discards || state.alpha_to_coverage => Shading::First,
        0 => Shading::Never,
        _ if written < target.outputs || state.blend.is_some() => Shading::Forward,
        _ => Shading::Deferred,
    })
}
