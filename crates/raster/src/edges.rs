//! Exact integer edge functions and depth planes within one tile, and the blocks that they touch.

use crate::plan::Stage;
use crate::setup::{SUBPIXEL_BITS, SUBPIXELS, Triangles, WideSum, sample_offset};
use crate::state::Style;
use crate::tile::{BLOCK, BLOCKS, BLOCKS_ACROSS, MOST_SAMPLES, TILE, block_pixels};
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, LANES, Lanes, Mask, set_bits};

/// Room for a [list](Edges::list) of blocks, each `lane * BLOCKS + block`.
pub(crate) type Visits = [u16; LANES * BLOCKS + LANES];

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
    /// Nor is any less.
    furthest: [f32; LANES],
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
    pub(crate) owner: i32,
    /// Its pixels, from the tile's corner.
    pub(crate) pixels: [L::Int; 2],
    edges: &'a Edges,
    lane: usize,
    /// How far the edge functions and depth are from their starts.
    moved: [L::Int; 3],
    rise: L,
}

impl<L: Lanes> Spot<'_, L> {
    /// The pixels in which the triangle covers a sample, and its depth there.
    #[inline(always)]
    pub(crate) fn sample(&self, sample: usize) -> (L::Mask, L) {
        let ([a, b, c], lane, moved) = (&self.edges.starts[sample], self.lane, self.moved);
        let signs = (moved[0] + a[lane]) | (moved[1] + b[lane]) | (moved[2] + c[lane]);
        (!signs.less(0), self.rise + self.edges.depth_starts[sample][lane])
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
        let slack = slope.mul_add(way, nearest + bias.abs()) * (8.0 * f32::EPSILON);
        self.nearest = (nearest + bias + slack).to_array();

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
        self.furthest = (z0.min(z1).min(z2) + bias - slack).to_array();
    }

    /// `lanes` without the triangles that lie behind one of them that covers the tile.
    #[inline(always)]
    pub(crate) fn not_behind_a_cover<L: Lanes>(&self, lanes: u32) -> u32 {
        if lanes & self.covering == 0 {
            return lanes;
        }
        let covers = Mask::from_bits(lanes & self.covering);
        let cover = L::select(covers, L::load(&self.furthest), L::splat(f32::MIN)).max_lane();
        lanes & !L::load(&self.nearest).less(cover).bits()
    }

    /// Lists the blocks that the triangles in `lanes` may touch, in order. One loop over such a list
    /// is far quicker than loops over each box, whose lengths no processor can predict.
    #[inline(always)]
    pub(crate) fn list<'a, L: Lanes>(&self, lanes: u32, visits: &'a mut Visits) -> &'a [u16] {
        /// For each width of a box, less one, the way from its first block to its first sixteen.
        static BOXES: [[u16; LANES]; BLOCKS_ACROSS] = {
            let (mut table, mut i) = ([[0; LANES]; BLOCKS_ACROSS], 0);
            while i < LANES * BLOCKS_ACROSS {
                let (width, nth) = (i / LANES + 1, i % LANES);
                table[i / LANES][nth] = (nth / width * BLOCKS_ACROSS + nth % width) as u16;
                i += 1;
            }
            table
        };
        let mut len = 0;
        let mut add = |first: i32, width: i32, count: i32| {
            let steps = &BOXES[(width - 1) as usize % BLOCKS_ACROSS];
            let run = &mut visits[len % (LANES * BLOCKS)..][..LANES];
            (0..LANES).for_each(|i| run[i] = steps[i].wrapping_add(first as u16));
            len += count.max(0) as usize;
        };
        let [[left, right], [top, bottom]] = &self.blocks;
        for lane in set_bits(lanes).map(|lane| lane % LANES) {
            let first_in = |row: i32| (lane * BLOCKS) as i32 + row * BLOCKS_ACROSS as i32;
            let width = right[lane] - left[lane] + 1;
            let area = width * (bottom[lane] - top[lane] + 1);
            if area <= LANES as i32 {
                add(first_in(top[lane]) + left[lane], width, area);
                continue;
            }
            for row in top[lane]..bottom[lane] + 1 {
                let (start, end) = self.touched::<L>(lane, row);
                add(first_in(row) + start, BLOCKS_ACROSS as i32, end - start);
            }
        }
        &visits[..len]
    }

    /// The block that an entry of a [`list`](Self::list) stands for.
    #[inline(always)]
    pub(crate) fn spot<L: Lanes>(&self, visit: u16) -> Spot<'_, L> {
        let (lane, block) = (usize::from(visit) / BLOCKS % LANES, usize::from(visit) % BLOCKS);
        let [x, y] = block_pixels::<L::Int>(block);
        let mut moved = [x; 3];
        for edge in 0..3 {
            moved[edge] = x * self.steps[edge][0][lane] + y * self.steps[edge][1][lane];
        }
        let rise = x
            .to_float()
            .mul_add(self.depth_steps[0][lane], y.to_float() * self.depth_steps[1][lane]);
        Spot { block, owner: self.owners[lane], pixels: [x, y], edges: self, lane, moved, rise }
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
