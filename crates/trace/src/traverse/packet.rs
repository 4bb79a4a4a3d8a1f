//! Sixty-four rays that run together, on one stack.
//!
//! A [`Frustum`] picks the children of each node, and each is then tested against the rays
//! themselves. Whether rays do run together shows as they go: a packet whose tests serve too few of
//! them gives up, and leaves the rest of the way to a wave.

use super::batch::Scratch;
use super::block::Block;
use super::frustum::Frustum;
use super::probe::{Heading, Probe, Slabs};
use super::stack::{HEADROOM, Stacks};
use super::walker::visit_other;
use super::{Scope, nested};
use crate::hit::{Found, Slot};
use crate::shape::{Meeting, Rim, Shape, Turned, with_shape};
use crate::tree::{Kind, LEAF_SIZE, Leaf, Link, Node};
use gmath::Vec3;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V3, prefetch, set_bits};

pub(super) const BLOCKS: usize = 4;

/// Fewer rays of one heading than this are left to a wave.
const FEWEST_RAYS: u32 = 8;

/// Costs and savings, in the time that a wave takes for one ray's step. A packet starts with the
/// most credit, earns some for each ray that enters a box, and gives up when it has none.
const MOST_CREDIT: i32 = 96;
const BOX_COST: i32 = 2;
const SHAPE_COST: i32 = 1;

/// Traces those of the blocks' pending rays that run together. The others stay pending.
pub(super) struct Packets<'a, const ANY: bool> {
    pub(super) scope: Scope<'a>,
    pub(super) blocks: &'a mut [Block; BLOCKS],
    pub(super) scratch: &'a mut Scratch,
}

impl<const ANY: bool> Kernel for Packets<'_, ANY> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { scope, blocks, scratch } = self;
        let anchor = scope.bvh.tree.anchor;
        let [a, b, c, d] = blocks;
        let probes = [a.probe::<L>(anchor), b.probe(anchor), c.probe(anchor), d.probe(anchor)];
        let mut untried = joined(blocks.each_ref().map(|block| block.pending));
        let mut failures = 0;
        while untried.count_ones() >= FEWEST_RAYS && failures < 2 {
            let first = untried.trailing_zeros() as usize;
            let (leader, lane) = (&probes[first / LANES % BLOCKS], first % LANES);
            let code = leader.heading_code().to_array()[lane];
            let mut lanes = [0; BLOCKS];
            for i in 0..BLOCKS {
                lanes[i] = probes[i].heading_code().equals(code).bits() & blocks[i].pending;
            }
            untried &= !joined(lanes);
            failures += 1;
            if joined(lanes).count_ones() < FEWEST_RAYS {
                continue;
            }
            let heading = Heading::from_code(code);
            let origin = Vec3::from(leader.shear().origin.to_arrays().map(|row| row[lane]));
            let Some(frustum) = Frustum::new((blocks, &probes, &lanes), (&heading, origin), anchor)
            else {
                continue;
            };
            let mut packet =
                Packet::<L, ANY> { scope, blocks, probes: &probes, heading, frustum, lanes };
            if packet.trace(scratch) {
                failures -= 1;
                lanes.iter().zip(&mut *blocks).for_each(|(lanes, block)| block.pending &= !lanes);
            }
        }
    }
}

#[inline(always)]
fn joined(lanes: [u32; BLOCKS]) -> u64 {
    (0..BLOCKS).fold(0, |all, i| all | u64::from(lanes[i]) << (LANES * i))
}

struct Packet<'a, L: Lanes, const ANY: bool> {
    scope: Scope<'a>,
    blocks: &'a mut [Block; BLOCKS],
    probes: &'a [Probe<L>; BLOCKS],
    heading: Heading,
    frustum: Frustum,
    /// The rays that are still searching.
    lanes: [u32; BLOCKS],
}

impl<L: Lanes, const ANY: bool> Packet<'_, L, ANY> {
    /// Whether it got to the end.
    #[inline(always)]
    fn trace(&mut self, scratch: &mut Scratch) -> bool {
        let Scratch { words, entries, deeper, .. } = scratch;
        let size = self.scope.bvh.tree.stack_size + HEADROOM;
        if words.len() < size {
            words.resize(size, 0);
            entries.resize(size, 0.0);
        }
        let mut stacks = Stacks { words, entries };
        let (mut top, mut credit) = (self.open(Link::ROOT, &mut stacks, 0), MOST_CREDIT);
        while top > 0 {
            top -= 1;
            let word = stacks.words[top] as usize;
            let (node, child) = (Node::at(self.scope.lines, word / LANES), word % LANES);
            let entering = self.entering(node, child);
            credit = MOST_CREDIT.min(credit - BOX_COST + joined(entering).count_ones() as i32);
            if credit < 0 {
                for (block, lanes) in self.blocks.iter_mut().zip(self.lanes) {
                    block.pending &= if ANY { lanes | !block.hits::<L>() } else { !0 };
                }
                return false;
            }
            if joined(entering) == 0 {
                continue;
            }
            let link = Link(node.links[child]);
            if link.kind() == Kind::Node {
                top = self.open(link, &mut stacks, top);
                credit -= BOX_COST;
                continue;
            }
            with_shape!(link.kind(), S => credit -= self.visit::<S>(link, entering), _ => {
                let (scope, blocks) = (&self.scope, &mut *self.blocks);
                L::outlined(
                    #[inline(always)]
                    || visit_others::<L, ANY>(scope, link, blocks, entering, deeper.get_or_insert_default()),
                );
            });
            if ANY {
                for i in 0..BLOCKS {
                    self.lanes[i] &= !self.blocks[i].hits::<L>();
                }
                if joined(self.lanes) == 0 {
                    break;
                }
            }
        }
        true
    }

    /// Pushes the children that the frustum enters, each as its node's line and its slot there.
    #[inline(always)]
    fn open(&self, link: Link, stacks: &mut Stacks, top: usize) -> usize {
        let node = Node::at(self.scope.lines, link.index());
        let Slabs { scale, offset } = &self.frustum.slabs;
        let slabs = Slabs {
            scale: [V3::splat(scale[0].into()), V3::splat(scale[1].into())],
            offset: [V3::splat(offset[0].into()), V3::splat(offset[1].into())],
        };
        let span = slabs.clip(self.heading.boxes(node), L::splat(0.0), self.frustum.reach.into());
        let words = L::Int::lane_numbers() + (link.index() * LANES) as i32;
        if self.scope.lines.len() > 1 << 17 {
            for child in set_bits(span.0.less_eq(span.1).bits()) {
                prefetch(self.scope.lines, Link(node.links[child % LANES]).index(), Leaf::LINES);
            }
        }
        stacks.push::<L, ANY>(top, (node, &self.heading), words, span)
    }

    /// The rays that enter one child's box.
    #[inline(always)]
    fn entering(&self, node: &Node, child: usize) -> [u32; BLOCKS] {
        let planes = self.heading.one_box::<L>(node, child);
        let mut lanes = self.lanes;
        for i in 0..BLOCKS {
            let block = &self.blocks[i];
            let (entry, exit) =
                self.probes[i].slabs().clip(planes, L::load(&block.t_min), L::load(&block.t));
            lanes[i] &= entry.less_eq(exit).bits();
        }
        lanes
    }

    /// Tests a leaf, and gives the cost.
    #[inline(always)]
    fn visit<S: Shape>(&mut self, link: Link, entering: [u32; BLOCKS]) -> i32 {
        let leaf = Leaf::at(self.scope.lines, link.index());
        let mut pairs = self.frustum.cull::<L::Half, S>(leaf, &self.heading);
        for i in 0..BLOCKS {
            pairs &= !(u32::from(entering[i] == 0) * (0xFF << (LEAF_SIZE * i)));
        }
        for pair in set_bits(pairs) {
            let (i, lane) = (pair / LEAF_SIZE % BLOCKS, pair % LEAF_SIZE);
            let shape = Turned::one(leaf, self.heading.turn, lane);
            let meetings = S::meet(&shape, &self.probes[i].shear(), Rim::Shared);
            let candidate = (Slot::new(link.index(), lane, false), leaf.ids[lane]);
            for meeting in &meetings[..S::CROSSINGS] {
                self.offer::<S>(i, entering[i], meeting, candidate, link.is_guarded());
            }
        }
        BOX_COST + SHAPE_COST * pairs.count_ones() as i32
    }

    /// [`Found::yields_to`] and what follows from it, over lanes.
    #[inline(always)]
    fn offer<S: Shape>(
        &mut self,
        i: usize,
        lanes: u32,
        meeting: &Meeting<L>,
        (slot, id): (Slot, u32),
        guarded: bool,
    ) {
        let (block, Meeting { found, t, u, v, front }) = (&mut self.blocks[i], *meeting);
        let (best, rank) = (L::load(&block.t), L::Int::load_unsigned(&block.rank));
        let id = L::Int::splat(id as i32);
        let before = t.less(best) | t.equals(best) & id.less(rank);
        let mut better = found & Mask::from_bits(lanes) & t.greater(L::load(&block.t_min)) & before;
        if S::CROSSINGS > 1 && !better.any() {
            return;
        }
        let slot = L::Int::select(front, (slot.0 as i32 | 1).into(), (slot.0 as i32).into());
        if guarded {
            let floats = [t.to_array(), u.to_array(), v.to_array()];
            let words = [slot.to_unsigned(), id.to_unsigned()];
            better = Mask::from_bits(admitted(&self.scope, block, better.bits(), &floats, &words));
        }
        block.t = L::select(better, t, best).to_array();
        block.rank = L::Int::select(better, id, rank).to_unsigned();
        block.slot = L::Int::select(better, slot, L::Int::load_unsigned(&block.slot)).to_unsigned();
        if !ANY {
            block.u = L::select(better, u, L::load(&block.u)).to_array();
            block.v = L::select(better, v, L::load(&block.v)).to_array();
        }
    }
}

#[inline(never)]
fn admitted(
    scope: &Scope,
    block: &Block,
    lanes: u32,
    [t, u, v]: &[[f32; LANES]; 3],
    [slot, rank]: &[[u32; LANES]; 2],
) -> u32 {
    let admits = |&i: &usize| {
        let found =
            Found { t: t[i], u: u[i], v: v[i], slot: Slot(slot[i]), rank: rank[i], placement: 0 };
        scope.admits(&found, block.tag(i))
    };
    set_bits(lanes).filter(admits).map(|lane| 1 << lane).sum()
}

#[inline(always)]
fn visit_others<L: Lanes, const ANY: bool>(
    scope: &Scope,
    link: Link,
    blocks: &mut [Block; BLOCKS],
    lanes: [u32; BLOCKS],
    scratch: &mut Scratch,
) {
    if link.kind() == Kind::Instance && joined(lanes).count_ones() >= FEWEST_RAYS {
        return nested::visit_together::<L, ANY>(scope, link, (blocks, &lanes), scratch);
    }
    for (block, lanes) in blocks.iter_mut().zip(lanes) {
        for lane in set_bits(lanes) {
            block.set_found(lane, &visit_other::<ANY>(scope, link, &block.flight(lane)));
        }
    }
}
