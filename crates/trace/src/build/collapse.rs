//! The binary tree, and the cheapest way to merge its levels into wide nodes (the dynamic programme
//! of Ylitie, Karras and Laine, 2017). Visiting a node and testing a leaf each cost 1.

use super::item::Item;
use crate::tree::{Leaf, Node};
use gmath::Bounds;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes};

pub(super) struct Subtree<'a> {
    pub(super) bounds: Bounds,
    pub(super) content: Branching<'a>,
}

pub(super) enum Branching<'a> {
    Leaf(&'a [Item]),
    Fork(Box<Fork<'a>>),
}

pub(super) struct Fork<'a> {
    /// The first is the lower on `axis`.
    pub(super) sides: [Subtree<'a>; 2],
    pub(super) axis: usize,
    /// Given `i + 1` children of some node to fill, how many go to the first side. 0 means that the
    /// fork takes one for a node of its own, whose 16 are shared out by `own_share`.
    pub(super) shares: [u8; LANES],
    pub(super) own_share: u8,
    /// What it takes in memory as a node of its own.
    lines: usize,
}

impl Subtree<'_> {
    pub(super) fn is_leaf(&self) -> bool {
        matches!(self.content, Branching::Leaf(_))
    }

    pub(super) fn lines(&self) -> usize {
        match &self.content {
            Branching::Leaf([first, ..]) if first.tag().kind().has_leaf() => Leaf::LINES,
            Branching::Leaf(_) => 0,
            Branching::Fork(fork) => fork.lines,
        }
    }
}

/// At `i`, the best that a subtree can do with at most `i + 1` children of a node above it.
pub(super) struct Offers {
    cost: [f32; LANES],
    /// Saturates far above what a tree may take.
    lines: [i32; LANES],
    /// More children than this gain nothing.
    useful: usize,
}

impl Offers {
    pub(super) fn of_leaf(leaf: &Subtree, area: f32) -> Self {
        Self { cost: [area; LANES], lines: [leaf.lines() as i32; LANES], useful: 1 }
    }
}

/// Joins two subtrees under a fork with this area.
pub(super) struct Join<'a, 'b> {
    pub(super) sides: [Subtree<'a>; 2],
    pub(super) offers: [&'b Offers; 2],
    pub(super) axis: usize,
    pub(super) area: f32,
}

impl<'a> Kernel for Join<'a, '_> {
    type Output = (Box<Fork<'a>>, Offers);

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let [left, right] = self.offers;
        let (right_cost, right_lines) =
            (L::load(&right.cost).to_bits(), L::Int::load(&right.lines));
        let (mut cost, mut lines, mut shares) = (L::splat(f32::INFINITY), 0.into(), 0.into());
        for share in 1..left.useful.min(LANES - 1) + 1 {
            let rest = L::Int::lane_numbers() - share as i32;
            let tried = L::from_bits(right_cost.permute(rest)) + left.cost[share - 1];
            let better = tried.less(cost) & !rest.less(0);
            cost = L::select(better, tried, cost);
            lines =
                L::Int::select(better, right_lines.permute(rest) + left.lines[share - 1], lines);
            shares = L::Int::select(better, (share as i32).into(), shares);
        }
        let own_cost = cost.to_array()[LANES - 1] + self.area;
        let own_lines = (lines.to_array()[LANES - 1] + Node::LINES as i32).min(1 << 29);
        let own_share = shares.to_array()[LANES - 1] as u8;
        let merged = cost.less_eq(own_cost);
        let offers = Offers {
            cost: cost.min(own_cost).to_array(),
            lines: L::Int::select(merged, lines.min(1 << 29), own_lines.into()).to_array(),
            useful: left.useful + right.useful,
        };
        let shares = L::Int::select(merged, shares, 0.into()).to_array().map(|share| share as u8);
        let Self { sides, axis, .. } = self;
        (Box::new(Fork { sides, axis, shares, own_share, lines: own_lines as usize }), offers)
    }
}
