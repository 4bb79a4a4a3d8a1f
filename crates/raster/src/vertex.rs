//! The vertex stage, and the one buffer that holds every shaded vertex of a shipment.
//!
//! The buffer is rows of four floats. Sixteen vertices lie together: sixteen rows of clip-space
//! positions, for points sixteen of sizes, and then sixteen for each four floats of varyings. A
//! vertex is known by the number of its position's row.

use crate::plan::{Placement, Plan};
use crate::state::Style;
use crate::topology::divide;
use crate::{Draw, Shader, VaryingsWriter, Vertices};
use gmath::Pages;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes};
use rayon::prelude::*;

/// One row for each of sixteen vertices.
pub(crate) type RowBlock = [[f32; 4]; LANES];

const BLOCKS_PER_TASK: usize = 512;

#[derive(Default)]
pub(crate) struct VertexBuffer {
    blocks: Pages<RowBlock>,
}

impl VertexBuffer {
    /// Runs the vertex stage of every placement.
    pub(crate) fn fill(&mut self, draws: &[Draw], plan: &Plan) {
        let (blocks, placements) = (plan.end().first_block, &plan.placements);
        if self.blocks.len() < blocks {
            // The old one goes first, and some room to spare saves growing by a little each frame.
            self.blocks = Pages::default();
            self.blocks = Pages::zeroed(blocks + blocks / 8);
        }
        let buffer = &mut self.blocks[..blocks];
        let placement_at = |block| placements.partition_point(|it| it.first_block <= block) - 1;

        // Tasks are cut by size alone, so that one large draw and many small ones spread alike.
        let halve = |(first, blocks): (usize, _)| {
            let blocks: &mut [RowBlock] = blocks;
            if blocks.len() <= BLOCKS_PER_TASK {
                return ((first, blocks), None);
            }
            let middle = first + blocks.len() / 2;
            let owner = placements[placement_at(middle)];
            let cut = middle - (middle - owner.first_block) % owner.rows_per_vertex;
            let (low, high) = blocks.split_at_mut(cut - first);
            ((first, low), Some((cut, high)))
        };
        rayon::iter::split((0, buffer), halve).for_each(|(mut block, mut rest)| {
            for [placement, next] in placements[placement_at(block)..].array_windows() {
                let (draw, count) =
                    (&draws[placement.draw], (next.first_block - block).min(rest.len()));
                let first = (block - placement.first_block) / placement.rows_per_vertex * LANES;
                let out = rest.split_off_mut(..count).unwrap_or_default();
                draw.program.shade_vertices(VertexJob { draw, placement, first, out });
                block += count;
                if rest.is_empty() {
                    break;
                }
            }
        });
    }

    pub(crate) fn rows(&self) -> &[[f32; 4]] {
        self.blocks.as_flattened()
    }
}

/// Vertices of a placement to shade into `out`, from the `first` on, counted across its instances.
pub(crate) struct VertexJob<'a> {
    draw: &'a Draw<'a>,
    placement: &'a Placement,
    first: usize,
    out: &'a mut [RowBlock],
}

pub(crate) struct ShadeVertices<'a, 'b, S> {
    pub(crate) shader: &'a S,
    pub(crate) job: VertexJob<'b>,
}

impl<S: Shader> Kernel for ShadeVertices<'_, '_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let VertexJob { draw, placement, first, out } = self.job;
        let (lanes, count) = (L::Int::lane_numbers(), draw.layout.vertex_count);
        for (group, mut out) in out.chunks_exact_mut(placement.rows_per_vertex).enumerate() {
            let first = first + group * LANES;
            let (instance, index, first) = match placement.instances {
                1 => (0.into(), lanes + first as i32, Some(first)),
                _ => {
                    let (instance, index) = divide::<L>(first, lanes, count);
                    (instance, index, Some(first % count))
                }
            };
            let first = first.filter(|first| first + LANES <= count);
            let vertices = Vertices::<L> {
                index,
                instance: instance + placement.first_instance as i32,
                first,
            };
            let (position, varyings) = self.shader.vertex(vertices);
            out[0] = L::to_rows(position.to_array());
            if draw.state.style == Style::Points {
                out = &mut out[1..];
                out[0] = L::to_rows([self.shader.point_size(vertices); 4]);
            }
            if out.len() > 1 {
                VaryingsWriter::store(varyings, &mut out[1..]);
            }
        }
    }
}
