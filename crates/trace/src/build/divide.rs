//! Splitting items in two until each group fits a leaf.
//!
//! The result depends only on which items a group has, never on their order, so threads may shuffle
//! them as they like.

use super::bins::{FindCut, Ruler, Scale};
use super::collapse::{Branching, Join, Offers, Subtree};
use super::item::Item;
use super::{GRAIN, Source};
use crate::tree::LEAF_SIZE;
use gmath::Bounds;
use gmath::simd::Kernel;
use rayon::prelude::*;

/// Below this depth groups are just halved, which bounds the depth of any tree.
const HEURISTIC_DEPTH: usize = 48;

pub(super) struct Divider<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) ruler: Ruler,
    pub(super) spatial: bool,
    /// Every group is just halved.
    pub(super) balanced: bool,
}

/// The first `count` of `room`. The rest is spare, for the pieces of items that get cut.
pub(super) struct Group<'a> {
    pub(super) room: &'a mut [Item],
    pub(super) count: usize,
    pub(super) bounds: Bounds,
}

/// A group's items in two runs, one after the other.
pub(super) struct Halves {
    pub(super) counts: [usize; 2],
    pub(super) bounds: [Bounds; 2],
    pub(super) axis: usize,
}

impl Halves {
    /// Measures the runs on either side of `middle`.
    pub(super) fn at(items: &[Item], middle: usize, axis: usize) -> Self {
        let runs: [_; 2] = items.split_at(middle).into();
        let bounds = runs.map(|run| run.iter().fold(Item::EMPTY, |sum, it| sum.join(it)).bounds());
        Self { counts: runs.map(<[_]>::len), bounds, axis }
    }
}

impl Divider<'_> {
    pub(super) fn divide_root<'a>(
        &self,
        room: &'a mut [Item],
        count: usize,
        bounds: Bounds,
        finite: Bounds,
    ) -> Subtree<'a> {
        let group = Group { room, count, bounds };
        if finite == bounds || finite.is_empty() {
            return self.divide(group, 0).0;
        }
        // Endless primitives would swell every box above them, so they get a branch of their own.
        let items = &mut group.room[..count];
        let middle = partition(items, |item| !item.is_endless());
        let halves = Halves::at(items, middle, 0);
        self.fork(group, halves, 0).0
    }

    fn divide<'a>(&self, mut group: Group<'a>, depth: usize) -> (Subtree<'a>, Offers) {
        let Some(halves) = self.halve(&mut group, depth) else {
            let content = Branching::Leaf(&group.room[..group.count]);
            let leaf = Subtree { bounds: group.bounds, content };
            let offers = Offers::of_leaf(&leaf, self.ruler.area(group.bounds));
            return (leaf, offers);
        };
        self.fork(group, halves, depth)
    }

    fn fork<'a>(&self, group: Group<'a>, halves: Halves, depth: usize) -> (Subtree<'a>, Offers) {
        let (Group { room, bounds, .. }, [left, right]) = (group, halves.counts);
        let mut gap = 0;
        if let spare @ 1.. = room.len() - left - right {
            gap = (spare as u64 * left as u64 / (left + right) as u64) as usize;
            room.copy_within(left..left + gap.min(right), left + gap.max(right));
        }
        let (low, high) = room.split_at_mut(left + gap);
        let low = Group { room: low, count: left, bounds: halves.bounds[0] };
        let high = Group { room: high, count: right, bounds: halves.bounds[1] };
        let divide = |group| self.divide(group, depth + 1);
        let (low, high) = match left + right > GRAIN {
            true => rayon::join(|| divide(low), || divide(high)),
            false => (divide(low), divide(high)),
        };
        let (axis, area) = (halves.axis, self.ruler.area(bounds));
        let (fork, offers) =
            Join { sides: [low.0, high.0], offers: [&low.1, &high.1], axis, area }.dispatch();
        (Subtree { bounds, content: Branching::Fork(fork) }, offers)
    }

    /// Sorts the group into two runs, or gives `None` if it is best left as a leaf.
    fn halve(&self, group: &mut Group, depth: usize) -> Option<Halves> {
        let items = &mut group.room[..group.count];
        let fits = items.len() <= 1
            || items.len() <= LEAF_SIZE && items.iter().all(|item| item.weight() == 1.0);
        if fits {
            let kind = items.iter().map(|item| item.tag().kind() as u8).min()?;
            let middle = partition(items, |item| item.tag().kind() as u8 == kind);
            if middle < items.len() {
                return Some(Halves::at(items, middle, 0));
            }
            if !self.spatial || items.len() == 1 {
                return None;
            }
        }
        let found = (depth < HEURISTIC_DEPTH && !self.balanced)
            .then(|| FindCut(items, self.ruler).dispatch())
            .flatten();
        if fits && found.is_none_or(|(_, cut)| cut.cost > 0.5 * self.ruler.area(group.bounds)) {
            return None;
        }
        if self.spatial
            && !fits
            && depth < HEURISTIC_DEPTH
            && let Some(halves) = self.try_cutting_items(group, found.as_ref().map(|it| &it.1))
        {
            return Some(halves);
        }
        let items = &mut group.room[..group.count];
        let Some((grid, cut)) = found else {
            let middle = items.len() / 2;
            let axis = group.bounds.size().max_position();
            let order = |a: &Item, b: &Item| {
                a.centroid(axis).total_cmp(&b.centroid(axis)).then(a.tag().cmp(&b.tag()))
            };
            items.select_nth_unstable_by(middle, order);
            return Some(Halves::at(items, middle, axis));
        };
        let (axis, threads) = (cut.axis, rayon::current_num_threads() >> depth.min(31));
        let left = Partition { items, grid: grid.along(axis), axis, limit: cut.bin as f32 }
            .in_parallel(threads);
        Some(Halves {
            counts: [left, items.len() - left],
            bounds: cut.sides.map(|it| it.bounds()),
            axis,
        })
    }
}

/// Moves the items that go left to the front, and counts them. It swaps every item, because that
/// costs less than a branch that cannot be predicted.
#[inline(always)]
pub(super) fn partition(items: &mut [Item], goes_left: impl Fn(&Item) -> bool) -> usize {
    let mut left = 0;
    for next in 0..items.len() {
        let step = usize::from(goes_left(&items[next]));
        items.swap(left, next);
        left += step;
    }
    left
}

/// [`partition`] at a bin of a grid.
struct Partition<'a> {
    items: &'a mut [Item],
    grid: Scale,
    axis: usize,
    limit: f32,
}

impl Kernel for Partition<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<L>(self) -> usize {
        partition(self.items, |item| self.grid.place(item.centroid(self.axis)) < self.limit)
    }
}

impl Partition<'_> {
    fn in_parallel(self, threads: usize) -> usize {
        if threads < 2 || self.items.len() < 8 * GRAIN {
            return self.dispatch();
        }
        let (first, second) = self.items.split_at_mut(self.items.len() / 2);
        let half = |items: &mut [Item]| Partition { items, ..self }.in_parallel(threads / 2);
        let (first_left, second_left) = rayon::join(|| half(first), || half(second));
        let strays = (first.len() - first_left).min(second_left);
        (first[first_left..][..strays].par_chunks_mut(4 * GRAIN))
            .zip(second[second_left - strays..second_left].par_chunks_mut(4 * GRAIN))
            .for_each(|(a, b)| a.swap_with_slice(b));
        first_left + second_left
    }
}
