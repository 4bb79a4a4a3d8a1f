//! Choosing a plane by the surface area heuristic, among 15 on each axis.

use super::item::Item;
use crate::tree::LEAF_SIZE;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, Packed, Real, V3};
use gmath::{Bounds, Vec3};
use rayon::prelude::*;

pub(super) const BINS: usize = LANES;

/// Longer lists are binned in pieces, on all threads.
const PIECE: usize = 1 << 14;

/// Measures boxes against the whole scene, so that areas neither overflow nor vanish.
#[derive(Clone, Copy)]
pub(super) struct Ruler(f32);

impl Ruler {
    /// Finds all boxes alike.
    pub(super) const BLIND: Self = Self(0.0);
    pub(super) fn new(scene: Bounds) -> Self {
        Self(1.0 / scene.size().max_element().max(1e-30))
    }

    /// In proportion to the chance that a ray meets a box with these sides.
    #[inline(always)]
    pub(super) fn area_of_sides<R: Real>(self, sides: V3<R>) -> R {
        // A little thickness keeps boxes apart that lie along one line.
        let V3 { x, y, z } = sides * R::splat(self.0);
        let (x, y, z) = (x.clamp(1e-12, 2.0), y.clamp(1e-12, 2.0), z.clamp(1e-12, 2.0));
        x * y + z * (x + y)
    }

    #[inline(always)]
    pub(super) fn area(self, bounds: Bounds) -> f32 {
        self.area_of_sides(V3::splat(bounds.size()))
    }
}

/// Which bin each centroid falls in.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    low: [f32; 4],
    scale: [f32; 4],
}

impl Grid {
    pub(super) fn spanning(low: Vec3, high: Vec3) -> Self {
        let scale = (BINS as f32 * 0.9999) / (high - low).max(Vec3::splat(1e-30));
        Self { low: low.extend(0.0).to_array(), scale: scale.extend(0.0).to_array() }
    }

    #[inline(always)]
    pub(super) fn along(&self, axis: usize) -> Scale {
        Scale { low: self.low[axis], scale: self.scale[axis] }
    }
}

/// One axis of a [`Grid`].
#[derive(Clone, Copy)]
pub(super) struct Scale {
    low: f32,
    scale: f32,
}

impl Scale {
    /// The bin is the whole part of this.
    #[inline(always)]
    pub(super) fn place(self, coordinate: f32) -> f32 {
        (coordinate - self.low) * self.scale
    }

    /// Where a bin starts.
    pub(super) fn start(self, bin: usize) -> f32 {
        self.low + bin as f32 / self.scale
    }
}

/// For each axis, the sum of the items in each bin.
pub(super) type Bins = [[Item; BINS]; 3];

pub(super) const EMPTY_BINS: Bins = [[Item::EMPTY; BINS]; 3];

pub(super) fn join_bins(mut bins: Bins, other: Bins) -> Bins {
    for (bin, other) in bins.as_flattened_mut().iter_mut().zip(other.as_flattened()) {
        *bin = bin.join(other);
    }
    bins
}

/// The bins before `bin` on `axis` go left.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) cost: f32,
    pub(super) axis: usize,
    pub(super) bin: usize,
    pub(super) sides: [Item; 2],
}

/// Finds the best cut of the items by their centroids, unless those are all at one point.
pub(super) struct FindCut<'a>(pub(super) &'a [Item], pub(super) Ruler);

impl Kernel for FindCut<'_> {
    type Output = Option<(Grid, Cut)>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self(items, ruler) = self;
        let mut bins = EMPTY_BINS;
        let grid;
        if items.len() > PIECE {
            (grid, bins) = bin_in_pieces(items);
        } else {
            let Bounds { min, max } = Centroids(items).run::<L>();
            grid = Grid::spanning(min, max);
            Fill { items, grid, bins: &mut bins }.run::<L>();
        }
        Some((grid, Sweep { starts: &bins, ends: &bins, ruler }.run::<L>()?))
    }
}

fn bin_in_pieces(items: &[Item]) -> (Grid, Bins) {
    let centroids = items.par_chunks(PIECE).map(|piece| Centroids(piece).dispatch());
    let Bounds { min, max } = centroids.reduce(|| Bounds::EMPTY, Bounds::union);
    let grid = Grid::spanning(min, max);
    let pieces = items.par_chunks(PIECE).map(|items| {
        let mut bins = EMPTY_BINS;
        Fill { items, grid, bins: &mut bins }.dispatch();
        bins
    });
    (grid, pieces.reduce(|| EMPTY_BINS, join_bins))
}

/// For two items side by side, their centroids in lanes 0 to 2 and 8 to 10, and the negations of
/// those four lanes further on.
#[inline(always)]
fn centroids<L: Lanes>(pair: &[Item; 2]) -> L {
    let pair = L::load(bytemuck::cast_ref(pair));
    pair - L::from_bits(pair.to_bits().permute(L::Int::lane_numbers() ^ 4.into()))
}

/// Finds the box around the centroids.
struct Centroids<'a>(&'a [Item]);

impl Kernel for Centroids<'_> {
    type Output = Bounds;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Bounds {
        let mut least = centroids::<L>(&[self.0[self.0.len() - 1]; 2]);
        for pair in self.0.as_chunks().0 {
            least = least.min(centroids::<L>(pair));
        }
        let [even, odd]: [[f32; 8]; 2] = bytemuck::cast(least.to_array());
        Item(L::Half::load(&even).min(L::Half::load(&odd)).to_array()).bounds()
    }
}

/// Adds items to their bins.
struct Fill<'a> {
    items: &'a [Item],
    grid: Grid,
    bins: &'a mut Bins,
}

impl Kernel for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let low = L::load(&bytemuck::cast([self.grid.low; 4]));
        let scale = L::load(&bytemuck::cast([self.grid.scale; 4]));
        // Places go through memory in runs, which is cheaper than picking them out of registers.
        let mut places = [[0; LANES]; 16];
        for run in self.items.chunks(2 * places.len()) {
            let (pairs, odd) = run.as_chunks();
            for i in 0..pairs.len() {
                places[i] = ((centroids::<L>(&pairs[i]) - low) * scale).to_int().to_array();
            }
            if let [last] = odd {
                places[pairs.len()] =
                    ((centroids::<L>(&[*last; 2]) - low) * scale).to_int().to_array();
            }
            for (item, places) in run.iter().zip(places.as_flattened().as_chunks::<8>().0) {
                let item = L::Half::load(&item.0);
                for axis in 0..3 {
                    let bin = &mut self.bins[axis][places[axis] as usize % BINS].0;
                    *bin = Item::join_lanes(L::Half::load(bin), item).to_array();
                }
            }
        }
    }
}

/// Prices every plane between bins. What lies left of one is summed from `starts`, and what lies
/// right of it from `ends`; they differ when items reach across planes.
pub(super) struct Sweep<'a> {
    pub(super) starts: &'a Bins,
    pub(super) ends: &'a Bins,
    pub(super) ruler: Ruler,
}

impl Kernel for Sweep<'_> {
    type Output = Option<Cut>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Cut> {
        let mut sums = [[[Item::EMPTY.0; BINS]; 2]; 3];
        for axis in 0..3 {
            let [mut left, mut right] = [L::Half::load(&Item::EMPTY.0); 2];
            for bin in 1..BINS {
                left = Item::join_lanes(left, L::Half::load(&self.starts[axis][bin - 1].0));
                right = Item::join_lanes(right, L::Half::load(&self.ends[axis][BINS - bin].0));
                sums[axis][0][bin] = left.to_array();
                sums[axis][1][BINS - bin] = right.to_array();
            }
        }
        let (mut cost, mut axis, mut bin) = (f32::INFINITY, 0, 0);
        for tried in 0..3 {
            let mut costs = L::splat(0.0);
            for side in &sums[tried] {
                let [x, y, z, _, minus_x, minus_y, minus_z, weight] = L::load_long_rows(side);
                let area =
                    self.ruler.area_of_sides(-V3::new(x + minus_x, y + minus_y, z + minus_z));
                let leaves = -(weight / -(LEAF_SIZE as f32)).floor();
                costs += L::select(weight.greater(0.0), area * leaves, f32::INFINITY.into());
            }
            let least = costs.min_lane();
            let first = costs.equals(least).bits().trailing_zeros() as usize % BINS;
            (cost, axis, bin) =
                if least < cost { (least, tried, first) } else { (cost, axis, bin) };
        }
        let sides = [Item(sums[axis][0][bin]), Item(sums[axis][1][bin])];
        cost.is_finite().then_some(Cut { cost, axis, bin, sides })
    }
}
