//! The vertex stage, and the one buffer that holds every shaded vertex of a frame.
//!
//! The buffer is rows of four floats. Sixteen vertices lie together: sixteen rows of clip-space
//! positions, then sixteen rows for each four floats of varyings. A vertex is known by the number
//! of its position's row.

use crate::{Draw, Error, Shader, VaryingsWriter, Vertices};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask};
use rayon::prelude::*;

/// One row for each of sixteen vertices.
pub(crate) type RowBlock = [[f32; 4]; LANES];

/// Rows and triangles are counted in `i32` lanes, with a bit to spare.
const MAX_COUNT: usize = 1 << 30;
const BLOCKS_PER_TASK: usize = 512;

/// Where a draw lies in its frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placement {
    pub(crate) first_triangle: usize,
    pub(crate) vertex_count: usize,
    first_block: usize,
    rows_per_vertex: usize,
}

impl Placement {
    /// The rows of the positions of a draw's `vertices`.
    #[inline(always)]
    pub(crate) fn rows<I: IntLanes>(&self, vertices: I) -> I {
        let group_start = (vertices & !(LANES as i32 - 1)) * self.rows_per_vertex as i32;
        group_start + (vertices & (LANES as i32 - 1)) + (self.first_block * LANES) as i32
    }
}

#[derive(Default)]
pub(crate) struct VertexBuffer {
    floats: Vec<f32>,
    /// One for each draw, and a last one that marks the end.
    placements: Vec<Placement>,
}

impl VertexBuffer {
    /// Runs the vertex stage of every draw. Varyings are kept only if fragments will be shaded.
    pub(crate) fn fill(&mut self, draws: &[Draw], with_varyings: bool) -> Result<(), Error> {
        let blocks = self.place(draws, with_varyings)?;
        let floats = (blocks + 1) * LANES * 4;
        if self.floats.len() < floats {
            self.floats = vec![0.0; floats];
        }
        let start = self.aligned_start();
        let buffer = &mut self.floats[start..].as_chunks_mut().0.as_chunks_mut().0[..blocks];
        let placements = &self.placements;
        let draw_at = |block| placements.partition_point(|it| it.first_block <= block) - 1;

        // Tasks are cut by size alone, so that one large draw and many small ones spread alike.
        let halve = |(first, blocks): (usize, _)| {
            let blocks: &mut [RowBlock] = blocks;
            if blocks.len() <= BLOCKS_PER_TASK {
                return ((first, blocks), None);
            }
            let middle = first + blocks.len() / 2;
            let owner = placements[draw_at(middle)];
            let cut = middle - (middle - owner.first_block) % owner.rows_per_vertex;
            let (low, high) = blocks.split_at_mut(cut - first);
            ((first, low), Some((cut, high)))
        };
        rayon::iter::split((0, buffer), halve).for_each(|(mut block, mut rest)| {
            for index in draw_at(block)..draws.len() {
                let Placement { first_block, rows_per_vertex: rows, .. } = placements[index];
                let count = (placements[index + 1].first_block - block).min(rest.len());
                let first_vertex = (block - first_block) / rows * LANES;
                let (own, others) = rest.split_at_mut(count);
                draws[index].program.shade_vertices(first_vertex, rows, own);
                (block, rest) = (block + count, others);
                if rest.is_empty() {
                    break;
                }
            }
        });
        Ok(())
    }

    /// Lays the draws out one after another, and gives the number of blocks that they take.
    fn place(&mut self, draws: &[Draw], with_varyings: bool) -> Result<usize, Error> {
        self.placements.clear();
        let mut next = Placement::default();
        for draw in draws {
            next.vertex_count = draw.program.vertex_count();
            next.rows_per_vertex = 1 + if with_varyings { draw.program.varying_rows() } else { 0 };
            self.placements.push(next);
            let blocks = next.vertex_count.div_ceil(LANES).saturating_mul(next.rows_per_vertex);
            next.first_block = next.first_block.saturating_add(blocks);
            next.first_triangle += draw.triangles.len();
            if next.first_block >= MAX_COUNT / LANES || next.first_triangle >= MAX_COUNT {
                return Err(Error::TooMuchGeometry);
            }
        }
        self.placements.push(next);
        Ok(next.first_block)
    }

    /// The first float that starts a cache line. A zeroed `Vec<f32>` costs nothing until each
    /// thread touches its part, where a `Vec` of an aligned type would be cleared up front.
    fn aligned_start(&self) -> usize {
        self.floats.as_ptr().addr().wrapping_neg() % 64 / size_of::<f32>()
    }

    pub(crate) fn rows(&self) -> &[[f32; 4]] {
        self.floats[self.aligned_start()..].as_chunks().0
    }

    pub(crate) fn placements(&self) -> &[Placement] {
        &self.placements
    }
}

pub(crate) struct ShadeVertices<'a, S> {
    pub(crate) shader: &'a S,
    pub(crate) first: usize,
    pub(crate) rows: usize,
    pub(crate) out: &'a mut [RowBlock],
}

impl<S: Shader> Kernel for ShadeVertices<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (group, out) in self.out.chunks_exact_mut(self.rows).enumerate() {
            let vertices = Vertices::<L>::starting_at(self.first + group * LANES);
            let (position, varyings) = self.shader.vertex(vertices);
            out[0] = L::to_rows(position.to_array());
            if self.rows > 1 {
                VaryingsWriter::store(varyings, &mut out[1..]);
            }
        }
    }
}

/// Access to the three corners of one triangle a lane.
#[derive(Clone, Copy)]
pub(crate) enum VertexRows<'a, L: Lanes> {
    /// Every lane has the same triangle, which is the rule inside large ones and needs no gather.
    Shared(&'a [[f32; 4]], [u32; 3]),
    Mixed(&'a [[f32; 4]], [L::Int; 3]),
}

impl<'a, L: Lanes> VertexRows<'a, L> {
    /// The corners of `triangles[index]`, whose first three words are rows.
    #[inline(always)]
    pub(crate) fn of(rows: &'a [[f32; 4]], triangles: &[[u32; 4]], index: L::Int) -> Self {
        let first = index.to_array()[0];
        if index.equals(first).all() {
            let [a, b, c, _] = triangles[first as usize];
            return Self::Shared(rows, [a, b, c]);
        }
        let [a, b, c, _] = L::gather_rows(bytemuck::cast_slice(triangles), index);
        Self::Mixed(rows, [a.to_bits(), b.to_bits(), c.to_bits()])
    }

    /// Row `row` of each corner: 0 is the position.
    #[inline(always)]
    pub(crate) fn load(self, row: usize) -> [[L; 4]; 3] {
        let offset = row * LANES;
        match self {
            Self::Shared(rows, [a, b, c]) => [
                splat(rows[a as usize + offset]),
                splat(rows[b as usize + offset]),
                splat(rows[c as usize + offset]),
            ],
            Self::Mixed(rows, [a, b, c]) => [
                L::gather_rows(&rows[offset..], a),
                L::gather_rows(&rows[offset..], b),
                L::gather_rows(&rows[offset..], c),
            ],
        }
    }
}

#[inline(always)]
fn splat<L: Lanes>([x, y, z, w]: [f32; 4]) -> [L; 4] {
    [L::splat(x), L::splat(y), L::splat(z), L::splat(w)]
}
