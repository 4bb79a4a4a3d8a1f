//! Putting primitives together from their vertices, and dropping those that cannot be seen.

use crate::clip::clip;
use crate::corners::VertexRows;
use crate::plan::{Placement, Plan, Stage};
use crate::setup::{Corners, Triangles, may_be_in_view};
use crate::state::Style;
use crate::tile::TILE_BITS;
use crate::topology::divide;
use crate::{Cull, Draw, Error, Topology, quad};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V3, prefetch, set_bits};
use std::ops::Range;

/// A triangle: the position rows of its corners, then twice the index of its placement. Half of a
/// line or a point has the rows of its ends and of the vertex that flat varyings come from, and for
/// the second half the last word is odd.
pub(crate) type Entry = [u32; 4];

/// The triangles that are left, in order.
#[derive(Default)]
pub(crate) struct Kept {
    pub(crate) entries: Vec<Entry>,
    /// A byte each for the left, top, right and bottom tile of its box.
    pub(crate) tiles: Vec<u32>,
    pub(crate) len: usize,
}

pub(crate) struct Assemble<'a> {
    pub(crate) draws: &'a [Draw<'a>],
    pub(crate) plan: &'a Plan,
    pub(crate) rows: &'a [[f32; 4]],
    /// Counted across the shipment.
    pub(crate) triangles: Range<usize>,
    pub(crate) kept: &'a mut Kept,
}

impl Kernel for Assemble<'_> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Result<(), Error> {
        let (Range { start, end }, placements) = (self.triangles.clone(), &self.plan.placements);
        self.kept.len = 0;
        let mut index = placements.partition_point(|it| it.first_triangle <= start) - 1;
        while placements[index].first_triangle < end {
            let (placement, next) = (&placements[index], placements[index + 1].first_triangle);
            let (draw, stage) = (&self.draws[placement.draw], &self.plan.stages[placement.stage]);
            let last = next.min(end) - placement.first_triangle;
            for first in (start.saturating_sub(placement.first_triangle)..last).step_by(LANES) {
                // Meshes mostly bring in their vertices in about the order of their buffer.
                if let Some(&ahead) = draw.indices.and_then(|all| all.get(3 * (first + 8 * LANES)))
                {
                    let block =
                        placement.first_block + ahead as usize / LANES * placement.rows_per_vertex;
                    prefetch(self.rows, block * LANES, LANES);
                }
                let mut present = L::Int::lane_numbers().less((last - first) as i32);
                let (instance, mut corners, piece) = vertices::<L>(draw, placement, first);
                let ([a, b, c], count) = (corners, draw.layout.vertex_count as i32);
                if (present & (!a.max(b).max(c).less(count) | (a | b | c).less(0))).any() {
                    return Err(index_error(draw, placement.draw));
                }
                for corner in &mut corners {
                    *corner = placement.rows(if placement.instances == 1 {
                        *corner
                    } else {
                        *corner + instance * count
                    });
                }
                if stage.state.style == Style::Wireframe {
                    present = present
                        & faces(
                            &VertexRows::<L>::Mixed(self.rows, corners).load(0),
                            stage.state.cull,
                        );
                    let ([a, b, c], second, third) =
                        (corners, (piece >> 1).equals(1), (piece >> 1).equals(2));
                    corners = [
                        L::Int::select(third, c, L::Int::select(second, b, a)),
                        L::Int::select(third, a, L::Int::select(second, c, b)),
                        a,
                    ];
                }
                self.keep_visible::<L>(stage, corners, (piece & 1) | (2 * index as i32), present);
            }
            index += 1;
        }
        Ok(())
    }
}

/// For sixteen of a placement's triangles: their instance there, the indices of their primitive's
/// vertices, and which of its pieces they are.
#[inline(always)]
fn vertices<L: Lanes>(
    draw: &Draw,
    placement: &Placement,
    first: usize,
) -> (L::Int, [L::Int; 3], L::Int) {
    let (zero, style) = (L::Int::splat(0), draw.state.style);
    if let (Topology::Triangles, Style::Triangles, Some(indices)) =
        (draw.topology, style, draw.indices)
    {
        let triangles = indices.as_chunks().0;
        if placement.instances == 1 {
            return (zero, L::Int::load_triples(&triangles[first..]), zero);
        }
        if let Some(run) = triangles[first % triangles.len()..].first_chunk::<LANES>() {
            return (((first / triangles.len()) as i32).into(), L::Int::load_triples(run), zero);
        }
    }
    let (primitive, piece) = divide::<L>(first, L::Int::lane_numbers(), style.pieces());
    let first = first / style.pieces();
    let (instance, primitive) =
        divide::<L>(first, primitive - first as i32, draw.pieces() / style.pieces());
    let mut corners = draw.topology.corners(primitive);
    if let Some(indices) = draw.indices {
        for corner in &mut corners {
            *corner = L::Int::gather(indices, *corner);
        }
    }
    (instance, corners, piece)
}

/// The triangles that `cull` leaves, wherever they are.
#[inline(always)]
fn faces<L: Lanes>([a, b, c]: &Corners<L>, cull: Cull) -> L::Mask {
    let volume =
        V3::new(a[0], b[0], c[0]).cross(V3::new(a[1], b[1], c[1])).dot(V3::new(a[3], b[3], c[3]));
    match cull {
        Cull::None => Mask::from_bits(!0),
        Cull::Clockwise => volume.greater(0.0),
        Cull::CounterClockwise => volume.less(0.0),
    }
}

impl Assemble<'_> {
    #[inline(always)]
    fn keep_visible<L: Lanes>(
        &mut self,
        stage: &Stage,
        corners: [L::Int; 3],
        tags: L::Int,
        present: L::Mask,
    ) {
        let positions = quad::triangles::<L>(stage, self.rows, corners, (tags & 1).equals(1));
        let whole = stage.screen.needs_no_clipping(&positions);
        let (mut tiles, visible) = tiles_of(stage, &stage.screen.project(&positions));
        let mut visible = present & whole & visible;
        if (present & !whole).any() {
            (tiles, visible) = L::outlined(
                #[inline(always)]
                move || add_clipped::<L>(stage, &positions, present & !whole, (tiles, visible)),
            );
        }
        if !visible.any() {
            return;
        }
        let Kept { entries, tiles: all_tiles, len } = self.kept;
        if entries.len() < *len + LANES {
            entries.resize(2 * *len + LANES, Entry::default());
            all_tiles.resize(entries.len(), 0);
        }
        let mut columns = [L::splat(0.0); 4];
        for (column, words) in columns.iter_mut().zip([corners[0], corners[1], corners[2], tags]) {
            *column = L::from_bits(words.compress(visible));
        }
        entries[*len..][..LANES].copy_from_slice(bytemuck::cast_slice(&L::to_rows(columns)));
        tiles.compress_into(visible, &mut all_tiles[*len..].as_chunks_mut().0[0]);
        *len += visible.bits().count_ones() as usize;
    }
}

/// [`Kept::tiles`], and the triangles that may cover a sample and are not culled.
#[inline(always)]
fn tiles_of<L: Lanes>(stage: &Stage, triangles: &Triangles<L>) -> (L::Int, L::Mask) {
    let ([[left, right], [top, bottom]], on_screen) = stage.screen.pixel_bounds(triangles);
    let tiles = left >> TILE_BITS
        | top >> TILE_BITS << 8
        | right >> TILE_BITS << 16
        | bottom >> TILE_BITS << 24;
    let cull = if stage.state.style == Style::Triangles { stage.state.cull } else { Cull::None };
    (tiles, on_screen & triangles.kept_by(cull))
}

/// Puts right what [`tiles_of`] gave for the triangles that need clipping.
#[inline(always)]
fn add_clipped<L: Lanes>(
    stage: &Stage,
    positions: &Corners<L>,
    lanes: L::Mask,
    (tiles, visible): (L::Int, L::Mask),
) -> (L::Int, L::Mask) {
    let (mut tiles, mut visible) = (tiles.to_unsigned(), visible.bits());
    for lane in set_bits((lanes & may_be_in_view(positions)).bits()) {
        let (pieces, present) = clip::<L>(&stage.screen, positions, lane);
        let (own, shown) = tiles_of(stage, &pieces);
        let (own, shown) = (own.to_unsigned(), (present & shown).bits());
        let union = |a: [u8; 4], b: [u8; 4]| {
            [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
        };
        if let Some(all) = set_bits(shown).map(|piece| own[piece].to_le_bytes()).reduce(union) {
            (tiles[lane], visible) = (u32::from_le_bytes(all), visible | 1 << lane);
        }
    }
    (L::Int::load_unsigned(&tiles), Mask::from_bits(visible))
}

#[cold]
fn index_error(draw: &Draw, index: usize) -> Error {
    let (indices, vertex_count) = (draw.indices.unwrap_or_default(), draw.layout.vertex_count);
    let position = indices.iter().position(|&vertex| vertex as usize >= vertex_count).unwrap_or(0);
    Error::VertexIndex { draw: index, position, vertex: indices[position], vertex_count }
}
