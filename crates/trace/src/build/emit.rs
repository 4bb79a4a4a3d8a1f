//! Writing wide nodes and their leaves.

use super::bins::Ruler;
use super::collapse::{Branching, Fork, Subtree};
use super::item::Item;
use super::{GRAIN, Source};
use crate::tree::{Kind, LEAF_SIZE, Leaf, Line, Link, Node};
use gmath::simd::LANES;
use gmath::{Bounds, Vec3};
use rayon::prelude::*;

/// For each axis, a 1 in the four bits of each octant whose rays run down that axis.
const DESCENDING: [u32; 3] = [0x1010_1010, 0x1100_1100, 0x1111_0000];
const EVERY_OCTANT: u32 = 0x1111_1111;

pub(super) struct Emitter<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) ruler: Ruler,
    pub(super) anchor: Vec3,
}

/// A child of the node being written, with its place from the back in four bits for each octant.
type Child<'a> = (&'a Subtree<'a>, u32);

impl Emitter<'_> {
    /// Writes `subtree` as a node into `lines`, which start at line `at` of the tree. Gives the
    /// most links that a traversal of it can have waiting.
    pub(super) fn node(&self, subtree: &Subtree, lines: &mut [Line], at: usize) -> usize {
        let mut children = Vec::with_capacity(LANES);
        match &subtree.content {
            Branching::Leaf([]) => {}
            Branching::Leaf(_) => children.push((subtree, 0)),
            Branching::Fork(fork) => gather(fork, fork.own_share.into(), LANES, &mut children),
        }
        // Any-hit rays take the last child first, so the likeliest blockers go there.
        let mut ranks = [u64::MAX; LANES];
        for (i, (child, _)) in children.iter().enumerate() {
            ranks[i] = u64::from(child.is_leaf()) << 40
                | u64::from(self.ruler.area(child.bounds).to_bits()) << 8
                | i as u64;
            if let Branching::Leaf(items) = child.content {
                items.iter().for_each(|item| self.source.fetch(item.tag().index() as u32));
            }
        }
        ranks.sort_unstable();

        let in_parallel = lines.len() > GRAIN;
        let (node, mut rest) = Node::split_off(lines);
        let (mut next, mut below) = (at + Node::LINES, Vec::new());
        for slot in 0..LANES {
            let Some(&(child, places)) = children.get(ranks[slot] as u8 as usize) else {
                node.set_bounds(slot, Bounds::EMPTY, Vec3::ZERO);
                node.order[slot] = slot as u32 * EVERY_OCTANT;
                continue;
            };
            node.set_bounds(slot, child.bounds, self.anchor);
            for shift in (0..32).step_by(4) {
                node.order[(places >> shift) as usize % LANES] |= (slot as u32) << shift;
            }
            let own = rest.split_off_mut(..child.lines()).unwrap_or_default();
            node.links[slot] = match child.content {
                Branching::Leaf(items) => self.leaf(items, own, next).0,
                Branching::Fork(_) => {
                    below.push((child, own, next));
                    Link::new(next, Kind::Node, false).0
                }
            };
            next += child.lines();
        }
        let write = |(child, lines, at)| self.node(child, lines, at);
        let deepest = match in_parallel {
            true => below.into_par_iter().with_max_len(1).map(write).max(),
            false => below.into_iter().map(write).max(),
        };
        children.len() + deepest.unwrap_or(0)
    }

    fn leaf(&self, items: &[Item], lines: &mut [Line], at: usize) -> Link {
        let first = items[0].tag();
        if !first.kind().has_leaf() {
            return first;
        }
        let leaf = Leaf::first_in(lines);
        leaf.ids = [Leaf::NO_ID; LEAF_SIZE];
        for (id, item) in leaf.ids.iter_mut().zip(items) {
            *id = item.tag().index() as u32;
        }
        self.source.fill(leaf);
        Link::new(at, first.kind(), items.iter().any(|item| item.tag().is_guarded()))
    }
}

/// Lists the children that a fork's sides become, with `share` of `slots` for the first.
fn gather<'a>(fork: &'a Fork, share: usize, slots: usize, list: &mut Vec<Child<'a>>) {
    let mut starts = [0; 2];
    for (i, (side, slots)) in fork.sides.iter().zip([share, slots - share]).enumerate() {
        starts[i] = list.len();
        match &side.content {
            Branching::Fork(inner) if inner.shares[slots - 1] > 0 => {
                gather(inner, inner.shares[slots - 1].into(), slots, list);
            }
            _ => list.push((side, 0)),
        }
    }
    // Each side stands in front of the other for half of the octants.
    let (low, high) = list[starts[0]..].split_at_mut(starts[1] - starts[0]);
    let descending = DESCENDING[fork.axis];
    low.iter_mut().for_each(|child| child.1 += high.len() as u32 * (EVERY_OCTANT - descending));
    high.iter_mut().for_each(|child| child.1 += low.len() as u32 * descending);
}
