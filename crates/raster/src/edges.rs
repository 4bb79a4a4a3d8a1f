//! Exact integer edge functions and depth planes within one tile, and the walk over a triangle's
//! blocks.

use crate::plan::Stage;
use crate::setup::{SUBPIXEL_BITS, SUBPIXELS, Triangles, WideSum, sample_offset};
use crate::state::Style;
use crate::tile::{BLOCK, BLOCKS, BLOCKS_ACROSS, MOST_SAMPLES, TILE, block_pixels};
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, LANES, Lanes, Mask};

/// From this many blocks on, it pays to find which blocks of each row a triangle touches.
const LARGE_BOX: i32 = 24;

/// Sixteen triangles, ready to fill. Positions are whole pixels from the tile's corner.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Edges {
    /// For each edge, the change for a step in x and for a step in y.
    steps: [[[i32; LANES]; 2]; 3],
    /// Each sample's edge functions in the first pixel. It is covered where none is negative.
    starts: [[[i32; LANES]; 3]; MOST_SAMPLES],
    /// The greatest of those over the samples.
    best_starts: [[i32; LANES]; 3],
    depth_steps: [[f32; LANES]; 2],
    depth_starts: [[f32; LANES]; MOST_SAMPLES],
    /// No depth that it gives a sample is greater.
    pub(crate) nearest: [f32; LANES],
    /// The first and last column of blocks, then row.
    pub(crate) blocks: [[[i32; LANES]; 2]; 2],
    /// Twice its position in the tile's entries, plus one if it is clockwise.
    pub(crate) owners: [i32; LANES],
    /// The lanes whose triangles may touch the tile, and those that cover all of it.
    pub(crate) touching: u32,
    covering: u32,
}

/// One block of a triangle.
pub(crate) struct Spot<'a, L: Lanes> {
    pub(crate) block: usize,
    edges: &'a Edges,
    lane: usize,
    /// How far the edge functions are from their starts, unless the triangle covers the tile.
    moved: Option<[L::Int; 3]>,
    rise: L,
}

impl<L: Lanes> Spot<'_, L> {
    /// The pixels in which the triangle covers a sample, and its depth there.
    #[inline(always)]
    pub(crate) fn sample(&self, sample: usize) -> (L::Mask, L) {
        let ([a, b, c], lane) = (&self.edges.starts[sample], self.lane);
        let covered = match self.moved {
            Some(moved) => {
                !((moved[0] + a[lane]) | (moved[1] + b[lane]) | (moved[2] + c[lane])).less(0)
            }
            None => Mask::from_bits(!0),
        };
        (covered, self.rise + self.edges.depth_starts[sample][lane])
    }
}

impl Edges {
    /// `numbers` are the triangles' positions in the tile's entries.
    #[inline(always)]
    pub(crate) fn set_up<L: Lanes>(
        &mut self,
        stage: &Stage,
        origin: [i32; 2],
        triangles: &Triangles<L>,
        numbers: L::Int,
    ) {
        let clockwise = triangles.area.less(0.0);
        let sided = i32::from(stage.state.style == Style::Triangles);
        self.owners = L::Int::select(clockwise, numbers << 1 | sided, numbers << 1).to_array();
        let (bounds, mut touching) = stage.screen.pixel_bounds(triangles);
        for axis in 0..2 {
            let [first, last] = bounds[axis];
            self.blocks[axis] = [
                ((first - origin[axis]).max(0) >> BLOCK.ilog2()).to_array(),
                ((last - origin[axis]).min(TILE as i32 - 1) >> BLOCK.ilog2()).to_array(),
            ];
        }

        let ([x, y], [z0, z1, z2]) = (triangles.points, triangles.depths);
        let (scale, rise1, rise2) = (L::splat(SUBPIXELS as f32) / triangles.area, z1 - z0, z2 - z0);
        let dz_dx = ((y[0] - y[2]).to_float() * rise1 + (y[1] - y[0]).to_float() * rise2) * scale;
        let dz_dy = ((x[2] - x[0]).to_float() * rise1 + (x[0] - x[1]).to_float() * rise2) * scale;
        self.depth_steps = [dz_dx.to_array(), dz_dy.to_array()];
        let slope = dz_dx.abs().max(dz_dy.abs());
        let bias = slope.mul_add(stage.state.depth_bias[1], stage.state.depth_bias[0]);
        let [from_x, from_y] = [-x[0] + origin[0] * SUBPIXELS, -y[0] + origin[1] * SUBPIXELS];
        // The plane is evaluated from afar, and its rounding can overshoot the nearest corner.
        let way = (from_x.to_float().abs() + from_y.to_float().abs())
            .mul_add(1.0 / SUBPIXELS as f32, 2.0 * TILE as f32);
        let nearest = z0.max(z1).max(z2);
        self.nearest = slope
            .mul_add(way, nearest + bias.abs())
            .mul_add(8.0 * f32::EPSILON, nearest + bias)
            .to_array();

        let positions = stage.screen.samples.positions();
        for (starts, &position) in self.depth_starts.iter_mut().zip(positions) {
            let [dx, dy] = sample_offset(position);
            let rise = dz_dx.mul_add((from_x + dx).to_float(), dz_dy * (from_y + dy).to_float());
            *starts = rise.mul_add(1.0 / SUBPIXELS as f32, z0 + bias).to_array();
        }
        let mut covering = touching;
        for from in 0..3 {
            let to = (from + 1) % 3;
            let (a, b) = (y[to] - y[from], x[from] - x[to]);
            let (a, b) = (L::Int::select(clockwise, -a, a), L::Int::select(clockwise, -b, b));
            self.steps[from] = [a.to_array(), b.to_array()];
            let edge = Edge::<L>::new(
                [a, b],
                [-x[from] + origin[0] * SUBPIXELS, -y[from] + origin[1] * SUBPIXELS],
            );
            let (mut best, mut worst) = (L::Int::splat(i32::MIN), L::Int::splat(i32::MAX));
            for (starts, &position) in self.starts.iter_mut().zip(positions) {
                let start = edge.start(sample_offset(position));
                (starts[from], best, worst) = (start.to_array(), best.max(start), worst.min(start));
            }
            self.best_starts[from] = best.to_array();
            let (up, down) = (a.max(0) + b.max(0), a.min(0) + b.min(0));
            touching = touching & !(best + (up << TILE.ilog2()) - up).less(0);
            covering = covering & !(worst + (down << TILE.ilog2()) - down).less(0);
        }
        (self.touching, self.covering) = (touching.bits(), covering.bits());
    }

    /// Visits the blocks that one triangle may touch, and gives about how many they are.
    #[inline(always)]
    pub(crate) fn walk<L: Lanes>(&self, lane: usize, mut visit: impl FnMut(Spot<L>)) -> i32 {
        let lane = lane % LANES;
        let [[left, right], [top, bottom]] = &self.blocks;
        let (left, right, top, bottom) = (left[lane], right[lane], top[lane], bottom[lane]);
        let (area, [pixel_x, pixel_y]) =
            ((right - left + 1) * (bottom - top + 1), block_pixels::<L::Int>());
        let covers = self.covering >> lane & 1 != 0;
        for row in top..bottom + 1 {
            let (left, end) = if area >= LARGE_BOX && !covers {
                self.touched::<L>(lane, row)
            } else {
                (left, right + 1)
            };
            let (x, y) = (pixel_x + left * BLOCK as i32, pixel_y + row * BLOCK as i32);
            let mut moved = [x; 3];
            for edge in 0..3 {
                moved[edge] = x * self.steps[edge][0][lane] + y * self.steps[edge][1][lane];
            }
            let (mut x, row_rise) = (x.to_float(), y.to_float() * self.depth_steps[1][lane]);
            for column in left..end {
                let block = (row * BLOCKS_ACROSS as i32 + column) as usize % BLOCKS;
                let rise = x.mul_add(self.depth_steps[0][lane], row_rise);
                visit(Spot { block, edges: self, lane, moved: (!covers).then_some(moved), rise });
                x = x + BLOCK as f32;
                for edge in 0..3 {
                    moved[edge] =
                        moved[edge] + self.steps[edge][0][lane].wrapping_mul(BLOCK as i32);
                }
            }
        }
        area
    }

    /// The columns of the blocks in `row` that are not wholly outside an edge, one block a lane.
    #[inline(always)]
    fn touched<L: Lanes>(&self, lane: usize, row: i32) -> (i32, i32) {
        let mut signs = L::Int::splat(0);
        for edge in 0..3 {
            let (a, b) = (self.steps[edge][0][lane], self.steps[edge][1][lane]);
            let best_corner = (a.max(0) + b.max(0)) * (BLOCK as i32 - 1);
            let first = self.best_starts[edge][lane] + b * row * BLOCK as i32 + best_corner;
            signs = signs | (L::Int::lane_numbers() * (a * BLOCK as i32) + first);
        }
        let touched = (!signs.less(0)).bits() as u16;
        (touched.trailing_zeros() as i32, (u16::BITS - touched.leading_zeros()) as i32)
    }
}

/// The edge function `a·dx + b·dy` at a tile's first pixel, less one unless the edge is a top or
/// left one, in whole pixels and a rest.
struct Edge<L: Lanes> {
    steps: [L::Int; 2],
    /// Values too large to change sign within a tile are held at a limit.
    whole: L::Int,
    rest: L::Int,
}

impl<L: Lanes> Edge<L> {
    #[inline(always)]
    fn new([a, b]: [L::Int; 2], [dx, dy]: [L::Int; 2]) -> Self {
        let (whole, below) =
            (WideSum::<L>::of([a, b], [dx >> SUBPIXEL_BITS, dy >> SUBPIXEL_BITS]), SUBPIXELS - 1);
        let limit = L::Int::splat(WideSum::<L>::LIMIT);
        let whole = L::Int::select(
            whole.fits,
            whole.wrapped,
            L::Int::select(whole.estimate.less(0.0), -limit, limit),
        );
        // The steps are split likewise, so that no product needs more than 31 bits.
        let (dx, dy) = (dx & below, dy & below);
        let whole = whole + (a >> SUBPIXEL_BITS) * dx + (b >> SUBPIXEL_BITS) * dy;
        let (rest, is_top_left) =
            ((a & below) * dx + (b & below) * dy, (-a).less(0) | (a.equals(0) & (-b).less(0)));
        Self { steps: [a, b], whole, rest: L::Int::select(is_top_left, rest, rest - 1) }
    }

    /// The function at a sample, divided by [`SUBPIXELS`] and rounded down. A step of a pixel then
    /// adds just `a` or `b`, and the sign is still exact.
    #[inline(always)]
    fn start(&self, [dx, dy]: [i32; 2]) -> L::Int {
        self.whole + ((self.rest + self.steps[0] * dx + self.steps[1] * dy) >> SUBPIXEL_BITS)
    }
}
