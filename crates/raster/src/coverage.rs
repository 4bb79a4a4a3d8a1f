//! Finding the nearest triangle at each sample of a tile, with exact integer edge functions.

use crate::binning::Entry;
use crate::clip::clip;
use crate::setup::{SUBPIXEL_BITS, SUBPIXELS, Screen, Triangles, WideSum, sample_offset};
use crate::tile::{BLOCK, BLOCKS, BLOCKS_ACROSS, TILE, block_pixels};
use crate::vertex::VertexRows;
use gmath::simd::{Aligned, IntLanes, Kernel, LANES, Lanes, Mask, set_bits};

/// The owner of a sample that no triangle covers. Any other owner is twice the triangle's position
/// in the tile's entries, plus one if it is clockwise.
pub(crate) const NOBODY: i32 = -1;

/// From this many blocks on, it pays to find which blocks of each row a triangle touches.
const LARGE_BOX: i32 = 24;

/// One sample of each pixel of a 4x4 block.
#[derive(Clone, Copy)]
pub(crate) struct BlockSamples {
    pub(crate) depth: Aligned<[f32; LANES]>,
    pub(crate) owner: Aligned<[i32; LANES]>,
}

impl BlockSamples {
    pub(crate) const CLEAR: Self =
        Self { depth: Aligned([0.0; LANES]), owner: Aligned([NOBODY; LANES]) };
}

/// Clears a tile of `S` samples a pixel and draws its triangles into it.
pub(crate) struct Cover<'a, const S: usize> {
    pub(crate) screen: &'a Screen,
    pub(crate) rows: &'a [[f32; 4]],
    pub(crate) entries: &'a [Entry],
    /// The tile's top left pixel.
    pub(crate) origin: [i32; 2],
    pub(crate) blocks: &'a mut [[BlockSamples; S]; BLOCKS],
}

impl<const S: usize> Kernel for Cover<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        self.blocks.fill([BlockSamples::CLEAR; S]);
        for (batch, entries) in self.entries.chunks(LANES).enumerate() {
            let mut padded = [entries[0]; LANES];
            let full = entries.first_chunk().unwrap_or_else(|| {
                padded[..entries.len()].copy_from_slice(entries);
                &padded
            });
            let [a, b, c, _] = L::load_rows(bytemuck::cast_ref(full));
            let corners = [a.to_bits(), b.to_bits(), c.to_bits()];
            let positions = VertexRows::<L>::Mixed(self.rows, corners).load(0);
            let whole = self.screen.needs_no_clipping(&positions).bits();
            let numbers = L::Int::lane_numbers() + (batch * LANES) as i32;
            let edges = self.set_up(&self.screen.project(&positions), numbers);
            for lane in 0..entries.len() {
                if whole >> lane & 1 == 1 {
                    self.fill::<L>(&edges, lane);
                } else {
                    L::outlined(
                        #[inline(always)]
                        || self.fill_clipped::<L>(batch * LANES + lane),
                    );
                }
            }
        }
    }
}

/// Sixteen triangles, ready to fill. Positions are whole pixels from the tile's corner.
struct Edges<const S: usize> {
    /// For each edge, the change for a step in x and for a step in y.
    steps: [[[i32; LANES]; 2]; 3],
    /// Each sample's edge functions in the first pixel. It is covered where none is negative.
    starts: [[[i32; LANES]; 3]; S],
    depth_steps: [[f32; LANES]; 2],
    depth_starts: [[f32; LANES]; S],
    /// The first and last column of blocks, then row.
    blocks: [[[i32; LANES]; 2]; 2],
    owners: [i32; LANES],
}

impl<const S: usize> Cover<'_, S> {
    #[inline(always)]
    fn set_up<L: Lanes>(&self, triangles: &Triangles<L>, numbers: L::Int) -> Edges<S> {
        let clockwise = triangles.area.less(0.0);
        let mut edges = Edges {
            steps: [[[0; LANES]; 2]; 3],
            starts: [[[0; LANES]; 3]; S],
            depth_steps: [[0.0; LANES]; 2],
            depth_starts: [[0.0; LANES]; S],
            blocks: [[[0; LANES]; 2]; 2],
            owners: L::Int::select(clockwise, numbers << 1 | 1, numbers << 1).to_array(),
        };
        let (bounds, _) = self.screen.pixel_bounds(triangles);
        for axis in 0..2 {
            let [first, last] = bounds[axis];
            edges.blocks[axis] = [
                ((first - self.origin[axis]).max(0) >> BLOCK.ilog2()).to_array(),
                ((last - self.origin[axis]).min(TILE as i32 - 1) >> BLOCK.ilog2()).to_array(),
            ];
        }

        let [x, y] = triangles.points;
        let [z0, z1, z2] = triangles.depths;
        let (scale, rise1, rise2) = (L::splat(SUBPIXELS as f32) / triangles.area, z1 - z0, z2 - z0);
        let dz_dx = ((y[0] - y[2]).to_float() * rise1 + (y[1] - y[0]).to_float() * rise2) * scale;
        let dz_dy = ((x[2] - x[0]).to_float() * rise1 + (x[0] - x[1]).to_float() * rise2) * scale;
        edges.depth_steps = [dz_dx.to_array(), dz_dy.to_array()];

        for from in 0..3 {
            let to = (from + 1) % 3;
            let (a, b) = (y[to] - y[from], x[from] - x[to]);
            let (a, b) = (L::Int::select(clockwise, -a, a), L::Int::select(clockwise, -b, b));
            edges.steps[from] = [a.to_array(), b.to_array()];
            for sample in 0..S {
                let offset = sample_offset(self.screen.samples.positions()[sample]);
                let dx = -x[from] + (self.origin[0] * SUBPIXELS + offset[0]);
                let dy = -y[from] + (self.origin[1] * SUBPIXELS + offset[1]);
                edges.starts[sample][from] = edge_start::<L>([a, b], [dx, dy]).to_array();
                if from == 0 {
                    let rise = dz_dx.mul_add(dx.to_float(), dz_dy * dy.to_float());
                    edges.depth_starts[sample] =
                        rise.mul_add(1.0 / SUBPIXELS as f32, z0).to_array();
                }
            }
        }
        edges
    }

    #[inline(always)]
    fn fill_clipped<L: Lanes>(&mut self, number: usize) {
        let [a, b, c, _] = self.entries[number];
        let (pieces, present) = clip::<L>(self.screen, self.rows, [a, b, c]);
        let edges = self.set_up(&pieces, (number as i32).into());
        for lane in set_bits(present.bits()) {
            self.fill::<L>(&edges, lane);
        }
    }

    #[inline(always)]
    fn fill<L: Lanes>(&mut self, edges: &Edges<S>, lane: usize) {
        let lane = lane % LANES;
        let [[left, right], [top, bottom]] = &edges.blocks;
        let (left, right, top, bottom) = (left[lane], right[lane], top[lane], bottom[lane]);
        let is_large = (right - left + 1) * (bottom - top + 1) >= LARGE_BOX;
        let [pixel_x, pixel_y] = block_pixels::<L::Int>();
        let owner = L::Int::splat(edges.owners[lane]);
        for row in top..bottom + 1 {
            let (left, end) =
                if is_large { edges.touched::<L>(lane, row) } else { (left, right + 1) };
            let (x, y) = (pixel_x + left * BLOCK as i32, pixel_y + row * BLOCK as i32);
            let mut moved = [x; 3];
            for edge in 0..3 {
                moved[edge] = x * edges.steps[edge][0][lane] + y * edges.steps[edge][1][lane];
            }
            let (mut x, row_rise) = (x.to_float(), y.to_float() * edges.depth_steps[1][lane]);
            for column in left..end {
                let block =
                    &mut self.blocks[(row * BLOCKS_ACROSS as i32 + column) as usize % BLOCKS];
                let rise = x.mul_add(edges.depth_steps[0][lane], row_rise);
                for sample in 0..S {
                    let [a, b, c] = &edges.starts[sample];
                    let signs = (moved[0] + a[lane]) | (moved[1] + b[lane]) | (moved[2] + c[lane]);
                    let depth = rise + edges.depth_starts[sample][lane];
                    let stored = &mut block[sample];
                    let nearest = L::load(&stored.depth);
                    let wins = !signs.less(0) & depth.greater(nearest);
                    *stored.depth = L::select(wins, depth, nearest).to_array();
                    *stored.owner =
                        L::Int::select(wins, owner, L::Int::load(&stored.owner)).to_array();
                }
                x = x + BLOCK as f32;
                for edge in 0..3 {
                    moved[edge] =
                        moved[edge] + edges.steps[edge][0][lane].wrapping_mul(BLOCK as i32);
                }
            }
        }
    }
}

impl<const S: usize> Edges<S> {
    /// The columns of the blocks in `row` that are not wholly outside an edge, one block a lane.
    #[inline(always)]
    fn touched<L: Lanes>(&self, lane: usize, row: i32) -> (i32, i32) {
        let mut signs = L::Int::splat(0);
        for edge in 0..3 {
            let (a, b) = (self.steps[edge][0][lane], self.steps[edge][1][lane]);
            let start = self.starts.iter().fold(i32::MIN, |most, it| most.max(it[edge][lane]));
            let best_corner = (a.max(0) + b.max(0)) * (BLOCK as i32 - 1);
            let first = start + b * row * BLOCK as i32 + best_corner;
            signs = signs | (L::Int::lane_numbers() * (a * BLOCK as i32) + first);
        }
        let touched = (!signs.less(0)).bits() as u16;
        (touched.trailing_zeros() as i32, (u16::BITS - touched.leading_zeros()) as i32)
    }
}

/// The edge function `a·dx + b·dy`, less one unless the edge is a top or left one, divided by
/// [`SUBPIXELS`] and rounded down. A step of a pixel then adds just `a` or `b`, and the sign is
/// still exact. Values too large to change sign within a tile are held at a limit.
#[inline(always)]
fn edge_start<L: Lanes>([a, b]: [L::Int; 2], [dx, dy]: [L::Int; 2]) -> L::Int {
    let pixels = [(dx + SUBPIXELS / 2) >> SUBPIXEL_BITS, (dy + SUBPIXELS / 2) >> SUBPIXEL_BITS];
    let whole = WideSum::<L>::of([a, b], pixels);
    let fraction =
        a * (dx - (pixels[0] << SUBPIXEL_BITS)) + b * (dy - (pixels[1] << SUBPIXEL_BITS));
    let is_top_left = (-a).less(0) | (a.equals(0) & (-b).less(0));
    let fraction = L::Int::select(is_top_left, fraction, fraction - 1) >> SUBPIXEL_BITS;
    let limit = L::Int::splat(WideSum::<L>::LIMIT);
    let limit = L::Int::select(whole.estimate.less(0.0), -limit, limit);
    L::Int::select(whole.fits, whole.wrapped + fraction, limit)
}
