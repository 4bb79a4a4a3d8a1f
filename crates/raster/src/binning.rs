//! Culling triangles and sorting the rest into the tiles that they may touch.

use crate::clip::clip;
use crate::setup::{SUBPIXELS, Screen, Triangles, may_be_in_view};
use crate::tile::{TILE, TILE_BITS};
use crate::vertex::{VertexBuffer, VertexRows};
use crate::{Draw, Error};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, set_bits};
use rayon::prelude::*;
use std::ops::Range;

/// The position rows of a triangle's corners, then the index of its draw.
pub(crate) type Entry = [u32; 4];

const MIN_TRIANGLES_PER_SHEET: usize = 4096;
const SHEETS_PER_THREAD: usize = 4;

/// Lists of triangles by tile. Each task fills a sheet of its own from a run of the frame's
/// triangles, so reading the sheets in order gives submission order for any number of threads.
#[derive(Default)]
pub(crate) struct Bins {
    sheets: Vec<Vec<Vec<Entry>>>,
    sheets_in_use: usize,
}

impl Bins {
    pub(crate) fn fill(
        &mut self,
        screen: &Screen,
        draws: &[Draw],
        vertices: &VertexBuffer,
    ) -> Result<(), Error> {
        let total = vertices.placements()[draws.len()].first_triangle;
        let threads = rayon::current_num_threads();
        let most = if threads == 1 { 1 } else { SHEETS_PER_THREAD * threads };
        let per_sheet = total.div_ceil(most).max(MIN_TRIANGLES_PER_SHEET);
        self.sheets_in_use = total.div_ceil(per_sheet);
        if self.sheets.len() < self.sheets_in_use {
            self.sheets.resize_with(self.sheets_in_use, Vec::new);
        }
        let [columns, rows] = screen.size.map(|side| (side as usize).div_ceil(TILE));
        let fill_sheet = |(index, bins): (usize, &mut Vec<Vec<Entry>>)| {
            bins.resize_with(columns * rows, Vec::new);
            bins.iter_mut().for_each(Vec::clear);
            let triangles = index * per_sheet..total.min((index + 1) * per_sheet);
            Binner { screen, draws, vertices, triangles, bins, columns }.dispatch().err()
        };
        let sheets = self.sheets[..self.sheets_in_use].par_iter_mut().enumerate();
        sheets.with_max_len(1).find_map_first(fill_sheet).map_or(Ok(()), Err)
    }

    pub(crate) fn of_tile(&self, tile: usize) -> impl Iterator<Item = &[Entry]> {
        self.sheets[..self.sheets_in_use].iter().map(move |sheet| &sheet[tile][..])
    }
}

struct Binner<'a> {
    screen: &'a Screen,
    draws: &'a [Draw<'a>],
    vertices: &'a VertexBuffer,
    /// Counted across all draws.
    triangles: Range<usize>,
    bins: &'a mut [Vec<Entry>],
    columns: usize,
}

impl Kernel for Binner<'_> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Result<(), Error> {
        let Range { start, end } = self.triangles;
        let placements = self.vertices.placements();
        let mut draw = placements.partition_point(|it| it.first_triangle <= start) - 1;
        while placements[draw].first_triangle < end {
            let (placement, all) = (placements[draw], self.draws[draw].triangles);
            let first = start.saturating_sub(placement.first_triangle);
            let own = &all[first..all.len().min(end - placement.first_triangle)];
            for batch in own.chunks(LANES) {
                let [a, b, c] = L::Int::load_triples(batch);
                let in_range = a.max(b).max(c).less(placement.vertex_count as i32);
                if !(in_range & !(a | b | c).less(0)).all() {
                    return Err(index_error(draw, all, placement.vertex_count));
                }
                let corners = [placement.rows(a), placement.rows(b), placement.rows(c)];
                self.bin_batch::<L>(draw, corners, Mask::from_bits((1 << batch.len()) - 1));
            }
            draw += 1;
        }
        Ok(())
    }
}

impl Binner<'_> {
    #[inline(always)]
    fn bin_batch<L: Lanes>(&mut self, draw: usize, corners: [L::Int; 3], present: L::Mask) {
        let positions = VertexRows::<L>::Mixed(self.vertices.rows(), corners).load(0);
        let whole = self.screen.needs_no_clipping(&positions);
        let triangles = self.screen.project(&positions);
        let (bounds, on_screen) = self.screen.pixel_bounds(&triangles);
        let visible = present & whole & on_screen & triangles.kept_by(self.draws[draw].cull);
        let clipped =
            if whole.all() { 0 } else { (present & !whole & may_be_in_view(&positions)).bits() };
        if visible.bits() | clipped == 0 {
            return;
        }

        let [[left, right], [top, bottom]] = bounds;
        let spanning = !(((left ^ right) | (top ^ bottom)) >> TILE_BITS).equals(0);
        let spanning = spanning.bits();
        let tiles = ((top >> TILE_BITS) * self.columns as i32 + (left >> TILE_BITS)).to_unsigned();
        let [a, b, c] =
            [L::from_bits(corners[0]), L::from_bits(corners[1]), L::from_bits(corners[2])];
        let entries: [Entry; LANES] =
            bytemuck::cast(L::to_rows([a, b, c, L::from_bits((draw as i32).into())]));
        let outlines = Outlines::of(&triangles, bounds);
        for lane in set_bits(visible.bits() | clipped) {
            let entry = entries[lane];
            if (spanning | clipped) >> lane & 1 == 0 {
                self.bins[tiles[lane] as usize].push(entry);
            } else if clipped >> lane & 1 == 0 {
                self.bin_spanning(entry, &outlines, 1 << lane);
            } else {
                L::outlined(
                    #[inline(always)]
                    || self.bin_clipped::<L>(entry),
                );
            }
        }
    }

    #[inline(always)]
    fn bin_clipped<L: Lanes>(&mut self, entry @ [a, b, c, draw]: Entry) {
        let (pieces, present) = clip::<L>(self.screen, self.vertices.rows(), [a, b, c]);
        let (bounds, on_screen) = self.screen.pixel_bounds(&pieces);
        let visible = present & on_screen & pieces.kept_by(self.draws[draw as usize].cull);
        self.bin_spanning(entry, &Outlines::of(&pieces, bounds), visible.bits());
    }

    /// Lists `entry` once in each tile that a triangle among `lanes` may touch.
    fn bin_spanning(&mut self, entry: Entry, outlines: &Outlines, lanes: u32) {
        for lane in set_bits(lanes) {
            let [[left, right], [top, bottom]] = outlines.tiles(lane);
            // Most of a long diagonal triangle's box is empty.
            let is_large = right - left > 1 && bottom - top > 1;
            for row in top..bottom + 1 {
                for column in left..right + 1 {
                    let bin = &mut self.bins[row * self.columns + column];
                    let is_listed = lanes != 1 << lane && bin.last() == Some(&entry);
                    if !is_listed && (!is_large || outlines.may_touch(lane, column, row)) {
                        bin.push(entry);
                    }
                }
            }
        }
    }
}

/// Projected triangles and their pixel bounds, out of their lanes.
struct Outlines {
    points: [[[i32; LANES]; 3]; 2],
    area: [f32; LANES],
    bounds: [[i32; LANES]; 4],
}

impl Outlines {
    #[inline(always)]
    fn of<L: Lanes>(triangles: &Triangles<L>, [[l, r], [t, b]]: [[L::Int; 2]; 2]) -> Self {
        let [x, y] = triangles.points;
        Self {
            points: [
                [x[0].to_array(), x[1].to_array(), x[2].to_array()],
                [y[0].to_array(), y[1].to_array(), y[2].to_array()],
            ],
            area: triangles.area.to_array(),
            bounds: [l.to_array(), r.to_array(), t.to_array(), b.to_array()],
        }
    }

    fn tiles(&self, lane: usize) -> [[usize; 2]; 2] {
        let tile = |side: usize| self.bounds[side][lane] as usize / TILE;
        [[tile(0), tile(1)], [tile(2), tile(3)]]
    }

    /// False only if the whole tile lies outside one edge.
    fn may_touch(&self, lane: usize, column: usize, row: usize) -> bool {
        let side = TILE as i64 * i64::from(SUBPIXELS);
        let center =
            [column, row].map(|tile| tile as i64 * side + (side - i64::from(SUBPIXELS)) / 2);
        let point =
            |corner: usize| [0, 1].map(|axis| i64::from(self.points[axis][corner % 3][lane]));
        let sign = if self.area[lane] < 0.0 { -1 } else { 1 };
        (0..3).all(|edge| {
            let (from, to) = (point(edge), point(edge + 1));
            let (a, b) = (sign * (to[1] - from[1]), sign * (from[0] - to[0]));
            a * (center[0] - from[0]) + b * (center[1] - from[1]) >= -(a.abs() + b.abs()) * side / 2
        })
    }
}

#[cold]
fn index_error(draw: usize, triangles: &[[u32; 3]], vertex_count: usize) -> Error {
    let indices = triangles.as_flattened();
    let at = indices.iter().position(|&vertex| vertex as usize >= vertex_count).unwrap_or(0);
    Error::VertexIndex { draw, triangle: at / 3, vertex: indices[at], vertex_count }
}
