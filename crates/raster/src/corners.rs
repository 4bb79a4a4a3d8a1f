//! Reading the vertex buffer at the three corners of one triangle a lane.

use crate::assembly::Entry;
use crate::setup::Corners;
use crate::stream::Painter;
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V4};
use std::ops::Range;

/// The most rows a vertex may have for its triangle to go in a [`Palette`].
const PALETTE_ROWS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum VertexRows<'a, L: Lanes> {
    /// Every lane has the same triangle, which is the rule inside large ones and needs no gather.
    Shared(&'a [[f32; 4]], [u32; 3]),
    /// Each has one of a palette's.
    Few(&'a Palette, L::Int),
    Mixed(&'a [[f32; 4]], [L::Int; 3]),
}

impl<'a, L: Lanes> VertexRows<'a, L> {
    /// The corners of `entries[index]`, all of which must be in the palette if there is one.
    #[inline(always)]
    pub(crate) fn of(
        rows: &'a [[f32; 4]],
        entries: &[Entry],
        palette: Option<&'a Palette>,
        index: L::Int,
    ) -> Self {
        let first = index.to_array()[0];
        if index.equals(first).all() {
            let [a, b, c, _] = entries[first as usize];
            return Self::Shared(rows, [a, b, c]);
        } else if let Some(palette) = palette {
            return Self::Few(palette, index - palette.first_entry);
        }
        let [a, b, c, _] = L::gather_rows(bytemuck::cast_slice(entries), index);
        Self::Mixed(rows, [a.to_bits(), b.to_bits(), c.to_bits()])
    }

    /// Those of the sixteen entries from `first` on, and their last words.
    #[inline(always)]
    pub(crate) fn in_a_row(entries: &[Entry], first: usize) -> ([L::Int; 3], L::Int) {
        // A tile's entries are padded, so there are always sixteen to load.
        let [a, b, c, tags] =
            L::load_rows(bytemuck::cast_ref(&entries[first..].as_chunks::<LANES>().0[0]));
        ([a.to_bits(), b.to_bits(), c.to_bits()], tags.to_bits())
    }

    /// Row `row` of each corner: 0 is the position.
    #[inline(always)]
    pub(crate) fn load(self, row: usize) -> Corners<L> {
        let (offset, mut corners) = (row * LANES, [[L::splat(0.0); 4]; 3]);
        match self {
            Self::Shared(rows, [a, b, c]) => {
                corners = [
                    splat(rows[a as usize + offset]),
                    splat(rows[b as usize + offset]),
                    splat(rows[c as usize + offset]),
                ];
            }
            Self::Few(palette, index) => {
                for (corner, columns) in corners.iter_mut().zip(&palette.rows[row % PALETTE_ROWS]) {
                    for column in 0..4 {
                        corner[column] =
                            L::from_bits(L::load(&columns[column]).to_bits().permute(index));
                    }
                }
            }
            Self::Mixed(rows, [a, b, c]) => {
                let rows = &rows[offset..];
                corners =
                    [L::gather_rows(rows, a), L::gather_rows(rows, b), L::gather_rows(rows, c)];
            }
        }
        corners
    }
}

#[inline(always)]
fn splat<L: Lanes>([x, y, z, w]: [f32; 4]) -> [L; 4] {
    [L::splat(x), L::splat(y), L::splat(z), L::splat(w)]
}

/// The corners of a draw that has no more triangles in a tile than there are lanes. They are gathered
/// once, and then only shuffled for each group of fragments.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Palette {
    rows: [[[[f32; LANES]; 4]; 3]; PALETTE_ROWS],
    first_entry: i32,
}

impl Palette {
    pub(crate) fn suits(entries: &Range<usize>, rows_per_vertex: usize) -> bool {
        (2..=LANES).contains(&entries.len()) && rows_per_vertex <= PALETTE_ROWS
    }
}

pub(crate) struct FillPalette<'a> {
    pub(crate) palette: &'a mut Palette,
    pub(crate) painter: &'a Painter<'a>,
}

impl Kernel for FillPalette<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Painter { rows, entries, run, .. } = *self.painter;
        let corners =
            VertexRows::<L>::Mixed(rows, VertexRows::<L>::in_a_row(entries, run.entries.start).0);
        self.palette.first_entry = run.entries.start as i32;
        for (row, stored) in self.palette.rows[..run.rows_per_vertex].iter_mut().enumerate() {
            for (stored, corner) in stored.iter_mut().zip(corners.load(row)) {
                *stored = V4::from_array(corner).to_arrays();
            }
        }
    }
}
