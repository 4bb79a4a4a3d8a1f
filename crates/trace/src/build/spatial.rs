//! Spatial splits (Stich, Friedrich and Dietrich, 2009): a triangle that reaches across a plane may
//! go to both sides, each with the box of just its own piece.

use super::GRAIN;
use super::bins::{BINS, Bins, Cut, EMPTY_BINS, Grid, Sweep, join_bins};
use super::divide::{Divider, Group, Halves, partition};
use super::item::Item;
use crate::tree::{Kind, SLACK};
use gmath::simd::{IntLanes, Kernel, Lanes, Real, V3};
use gmath::{Bounds, Vec3};
use rayon::prelude::*;

/// Cutting is tried where the best whole halves overlap by these shares of the areas of their group
/// and of the scene, and is done where it saves this share of the cost.
const OVERLAP_OF_GROUP: f32 = 0.1;
const OVERLAP_OF_SCENE: f32 = 1e-5;
const LEAST_SAVING: f32 = 0.05;

impl Divider<'_> {
    /// Halves the group along a plane, if that beats the best cut between `whole` items.
    pub(super) fn try_cutting_items(
        &self,
        group: &mut Group,
        whole: Option<&Cut>,
    ) -> Option<Halves> {
        let (count, bounds) = (group.count, group.bounds);
        let overlap =
            whole.map_or(bounds, |cut| common(cut.sides[0].bounds(), cut.sides[1].bounds()));
        let slight = self.ruler.area(overlap)
            < (OVERLAP_OF_GROUP * self.ruler.area(bounds)).max(OVERLAP_OF_SCENE);
        if slight || group.room.len() == count {
            return None;
        }
        let grid = Grid::spanning(bounds.min, bounds.max);
        let slice = |items| Slice { divider: self, items, grid }.dispatch();
        let [starts, ends] = match &group.room[..count] {
            few if count <= GRAIN => slice(few),
            many => many
                .par_chunks(GRAIN)
                .map(slice)
                .reduce(|| [EMPTY_BINS; 2], |a, b| [join_bins(a[0], b[0]), join_bins(a[1], b[1])]),
        };
        let cut = Sweep { starts: &starts, ends: &ends, ruler: self.ruler }.dispatch()?;
        if whole.is_some_and(|whole| whole.cost * (1.0 - LEAST_SAVING) <= cut.cost) {
            return None;
        }
        self.cut_items(group, grid, &cut)
    }

    fn cut_items(&self, group: &mut Group, grid: Grid, cut: &Cut) -> Option<Halves> {
        let (count, axis) = (group.count, cut.axis);
        let items = &mut group.room[..count];
        let left_only = partition(items, |item| bin_range(item, grid, axis).1 < cut.bin);
        let across = partition(&mut items[left_only..], |it| bin_range(it, grid, axis).0 < cut.bin);
        // Each side must lose something, or cutting could go on without end.
        if across > group.room.len() - count || left_only + across == count || left_only == 0 {
            return None;
        }
        let plane = grid.along(axis).start(cut.bin);
        for i in 0..across {
            let item = group.room[left_only + i];
            let corners = self.source.vectors(item.tag().index() as u32);
            for (at, from, to) in [(left_only, f32::MIN, plane), (count, plane, f32::MAX)] {
                let (min, max) = piece::<f32>(corners, item.bounds(), axis, from, to);
                let bounds = Bounds { min: min.into(), max: max.into() };
                // Rounding can leave a piece nothing; the whole box is never wrong.
                group.room[at + i] =
                    if bounds.is_empty() { item } else { Item::new(bounds, item.tag()) };
            }
        }
        Some(Halves::at(&group.room[..count + across], left_only + across, axis))
    }
}

fn common(a: Bounds, b: Bounds) -> Bounds {
    Bounds { min: a.min.max(b.min), max: a.max.min(b.max) }
}

/// The first and the last bin of an item. Only triangles are cut; others go by their middle.
#[inline(always)]
fn bin_range(item: &Item, grid: Grid, axis: usize) -> (usize, usize) {
    let (bounds, bin) = (item.bounds(), |at| (grid.along(axis).place(at) as usize).min(BINS - 1));
    match item.tag().kind() {
        Kind::Triangles => (bin(bounds.min[axis]), bin(bounds.max[axis])),
        _ => [bin(bounds.center()[axis]); 2].into(),
    }
}

/// The box around what a triangle has inside `within` and between two planes on `axis`.
#[inline(always)]
fn piece<R: Real>(
    corners: [Vec3; 3],
    within: Bounds,
    axis: usize,
    from: R,
    to: R,
) -> (V3<R>, V3<R>) {
    let (from, to) = (from.max(within.min[axis]), to.min(within.max[axis]));
    let (mut min, mut max) = ([R::splat(f32::INFINITY); 3], [R::splat(f32::NEG_INFINITY); 3]);
    for edge in 0..3 {
        let (start, end) = (corners[edge], corners[(edge + 1) % 3]);
        let (start, end) = if start[axis] <= end[axis] { (start, end) } else { (end, start) };
        let reaches = from.less_eq(end[axis]) & to.greater_eq(start[axis]);
        // An edge along the planes gives one of its ends; the next edges give both.
        let rate = 1.0 / (end[axis] - start[axis]).max(f32::MIN_POSITIVE);
        for plane in [from, to] {
            let along = ((plane - start[axis]) * rate).saturate();
            for i in 0..3 {
                let point = along * (end[i] - start[i]) + start[i];
                min[i] = R::select(reaches, min[i].min(point), min[i]);
                max[i] = R::select(reaches, max[i].max(point), max[i]);
            }
        }
    }
    // The errors, here and in the ray's test, go with the whole triangle and not with the piece.
    let slack = SLACK * corners[0].abs().max(corners[1].abs()).max(corners[2].abs()).max_element();
    for i in 0..3 {
        (min[i], max[i]) =
            ((min[i] - slack).max(within.min[i]), (max[i] + slack).min(within.max[i]));
    }
    (V3::from_array(min), V3::from_array(max))
}

/// Bins the pieces of items, counting each item where it starts and where it ends.
struct Slice<'a> {
    divider: &'a Divider<'a>,
    items: &'a [Item],
    grid: Grid,
}

impl Kernel for Slice<'_> {
    type Output = [Bins; 2];

    #[inline(always)]
    fn run<L: Lanes>(self) -> [Bins; 2] {
        let mut sums = [EMPTY_BINS; 2];
        for axis in 0..3 {
            let planes: [f32; BINS + 1] =
                std::array::from_fn(|bin| self.grid.along(axis).start(bin));
            let (from, to) = (L::load_partial(&planes), L::load_partial(&planes[1..]));
            // Each lane gathers the pieces of one bin.
            let mut pieces = [L::splat(f32::INFINITY); 6];
            for item in self.items {
                let (first, last) = bin_range(item, self.grid, axis);
                if first == last {
                    for sums in &mut sums {
                        sums[axis][first] = sums[axis][first].join(item);
                    }
                    continue;
                }
                sums[0][axis][first].add_weight_of(item);
                sums[1][axis][last].add_weight_of(item);
                let corners = self.divider.source.vectors(item.tag().index() as u32);
                let (min, max) = piece(corners, item.bounds(), axis, from, to);
                let bin = L::Int::lane_numbers();
                let reached = !bin.less(first as i32) & bin.less(last as i32 + 1);
                for (sum, side) in
                    pieces.iter_mut().zip([min.x, min.y, min.z, -max.x, -max.y, -max.z])
                {
                    *sum = L::select(reached, sum.min(side), *sum);
                }
            }
            for (side, lane) in pieces.into_iter().zip([0, 1, 2, 4, 5, 6]) {
                for (bin, side) in side.to_array().into_iter().enumerate() {
                    for sums in &mut sums {
                        sums[axis][bin].0[lane] = sums[axis][bin].0[lane].min(side);
                    }
                }
            }
        }
        sums
    }
}
