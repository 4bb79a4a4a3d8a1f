//! Sixty-four rays that run together, on one stack.
//!
//! A [`Frustum`] picks the children of each node. Whether the rays do run together shows as they go:
//! a packet whose visits serve few of them starts to test every box against the rays themselves,
//! and if that is no better it gives up, and leaves the rest of the way to a wave.

use super::batch::Scratch;
use super::block::Block;
use super::frustum::Frustum;
use super::lone::visit_other;
use super::probe::{Heading, Probe, Probes};
use super::stack::{Stack, Top};
use super::{Scope, nested};
use crate::hit::{Found, Slot};
use crate::shape::{Meeting, Rim, Shape, Turn, Turned, with_shape};
use crate::tree::{Kind, LEAF_SIZE, Leaf, Link, Node, fetch};
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V3, set_bits};

pub(super) const BLOCKS: usize = 4;

/// Fewer rays of one heading than this are left to a wave, and so are rays whose slopes differ more.
const FEWEST_RAYS: u32 = 8;
const WIDEST_SPREAD: f32 = 0.25;

/// A packet starts with the most credit, earns some for each ray that enters a box, pays for each
/// test, and gives up when it has none.
const MOST_CREDIT: i32 = 200;
const WARY_CREDIT: i32 = 170;
const RAY_GAIN: i32 = 2;
const BOX_COST: i32 = 2;
const SHAPE_COST: i32 = 1;

/// Trees with more cache lines than this are unlikely to be in a near cache.
const FETCHED_AHEAD: usize = 1 << 14;

/// The memory of a packet.
#[derive(Zeroable)]
pub(super) struct Luggage {
    frustum: Frustum,
    probes: [Probes; BLOCKS],
    stack: Stack,
}

/// Traces those of the blocks' pending rays that run together. The others stay pending.
pub(super) struct Packets<'a, const ANY: bool> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) blocks: &'a mut [Block; BLOCKS],
    pub(super) scratch: &'a mut Scratch,
}

impl<const ANY: bool> Kernel for Packets<'_, ANY> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { scope, blocks, scratch: Scratch { luggage, deeper, .. } } = self;
        if !look_alike::<L>(blocks) {
            return;
        }
        let Luggage { frustum, probes, stack } =
            &mut **luggage.get_or_insert_with(bytemuck::zeroed_box);
        for (block, probes) in blocks.iter_mut().zip(&mut *probes) {
            block.probe::<L>(&scope.bvh.tree).store(probes);
        }
        let mut untried = joined(blocks.each_ref().map(|block| block.pending));
        let mut failures = 0;
        while untried.count_ones() >= FEWEST_RAYS && failures < 2 {
            let first = untried.trailing_zeros() as usize;
            let leader = Probe::lane_of(&probes[first / LANES % BLOCKS], first % LANES);
            let mut lanes = [0; BLOCKS];
            for i in 0..BLOCKS {
                let code = Probe::<L>::load(&probes[i]).heading_code();
                lanes[i] = code.equals(leader.heading_code()).bits() & blocks[i].pending;
            }
            untried &= !joined(lanes);
            failures += 1;
            if joined(lanes).count_ones() < FEWEST_RAYS {
                continue;
            }
            let heading = Heading::from_code(leader.heading_code());
            let origin = leader.shear().origin.into();
            if !frustum.fit::<L>(
                (blocks, probes, &lanes),
                (&heading, origin),
                scope.bvh.tree.anchor,
            ) {
                continue;
            }
            let mut packet = Packet::<ANY> { scope, blocks, probes, heading, frustum, lanes };
            if packet.trace::<L>(stack, deeper) {
                failures -= 1;
                lanes.iter().zip(&mut *blocks).for_each(|(lanes, block)| block.pending &= !lanes);
            }
        }
    }
}

/// A quick guess at whether a packet is worth setting up: do many rays head as their neighbours do?
#[inline(always)]
fn look_alike<L: Lanes>(blocks: &[Block; BLOCKS]) -> bool {
    let mut alike = 0;
    for block in blocks {
        let direction = V3::<L>::load(&block.direction);
        let mut difference = direction.to_array();
        for component in &mut difference {
            *component = *component
                - L::from_bits(component.to_bits().permute(L::Int::lane_numbers() ^ 3.into()));
        }
        let difference = V3::from_array(difference);
        let close = difference
            .dot(difference)
            .less_eq(direction.dot(direction) * (WIDEST_SPREAD * WIDEST_SPREAD));
        alike += (close.bits() & block.pending).count_ones();
        if alike >= 2 * FEWEST_RAYS {
            return true;
        }
    }
    false
}

#[inline(always)]
fn joined(lanes: [u32; BLOCKS]) -> u64 {
    (0..BLOCKS).fold(0, |all, i| all | u64::from(lanes[i]) << (LANES * i))
}

struct Packet<'a, const ANY: bool> {
    scope: &'a Scope<'a>,
    blocks: &'a mut [Block; BLOCKS],
    probes: &'a [Probes; BLOCKS],
    heading: Heading,
    frustum: &'a Frustum,
    /// The rays that are still searching.
    lanes: [u32; BLOCKS],
}

impl<const ANY: bool> Packet<'_, ANY> {
    /// Whether it got to the end.
    #[inline(always)]
    fn trace<L: Lanes>(&mut self, stack: &mut Stack, deeper: &mut Option<Box<Scratch>>) -> bool {
        let (mut reach, mut credit) = (self.frustum.reach, MOST_CREDIT);
        let mut top = self.open::<L>(Link::ROOT, reach, stack, Top::EMPTY);
        while let Some(word) = stack.pop_within::<ANY>(&mut top, reach) {
            let (node, child) =
                (Node::at(self.scope.lines, word as usize / LANES), word as usize % LANES);
            let (link, mut entering) = (Link(node.links[child]), self.lanes);
            if link.kind() != Kind::Node || credit < WARY_CREDIT {
                entering = self.entering::<L>(node, child);
                credit = MOST_CREDIT
                    .min(credit - BOX_COST + RAY_GAIN * joined(entering).count_ones() as i32);
                if credit < 0 {
                    for block in self.blocks.iter_mut().filter(|_| ANY) {
                        block.pending &= !block.hits::<L>();
                    }
                    return false;
                }
                if joined(entering) == 0 {
                    continue;
                }
            }
            if link.kind() == Kind::Node {
                top = self.open::<L>(link, reach, stack, top);
                credit -= BOX_COST;
                continue;
            }
            with_shape!(link.kind(), S => credit -= self.visit::<L, S>(link, entering), _ => {
                let (scope, blocks) = (self.scope, &mut *self.blocks);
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
            } else {
                reach = self.frustum.reach_of::<L>(self.blocks);
            }
        }
        true
    }

    /// Pushes the children that the frustum enters, each as its node's line and its slot there.
    #[inline(always)]
    fn open<L: Lanes>(&self, link: Link, reach: f32, stack: &mut Stack, top: Top) -> Top {
        let node = Node::at(self.scope.lines, link.index());
        let span =
            self.frustum.slabs::<L>().clip(self.heading.boxes(node), L::splat(0.0), reach.into());
        if self.scope.lines.len() > FETCHED_AHEAD {
            for child in set_bits(span.0.less_eq(span.1).bits()) {
                fetch(self.scope.lines, Link(node.links[child % LANES]));
            }
        }
        let words = L::Int::lane_numbers() + (link.index() * LANES) as i32;
        stack.push::<L, ANY>(top, (node, &self.heading), words, span)
    }

    /// The rays that enter one child's box.
    #[inline(always)]
    fn entering<L: Lanes>(&self, node: &Node, child: usize) -> [u32; BLOCKS] {
        let planes = self.heading.one_box::<L>(node, child);
        let mut lanes = self.lanes;
        for i in 0..BLOCKS {
            let (block, slabs) = (&self.blocks[i], Probe::load(&self.probes[i]).slabs());
            let (entry, exit) = slabs.clip(planes, L::load(&block.t_min), L::load(&block.t));
            lanes[i] &= entry.less_eq(exit).bits();
        }
        lanes
    }

    /// Tests a leaf, and gives the cost.
    #[inline(always)]
    fn visit<L: Lanes, S: Shape>(&mut self, link: Link, entering: [u32; BLOCKS]) -> i32 {
        let leaf = Leaf::at(self.scope.lines, link.index());
        let mut pairs = self.frustum.cull::<L::Half, S>(leaf, &self.heading);
        for i in 0..BLOCKS {
            pairs &= !(u32::from(entering[i] == 0) * (0xFF << (LEAF_SIZE * i)));
        }
        let (probes, turn, blocks) = (self.probes, &self.heading.turn, &mut *self.blocks);
        let tests = Tests { leaf, link, turn, probes, entering };
        if link.is_guarded() {
            L::outlined(
                #[inline(always)]
                || tests.run::<L, S, ANY>(pairs, blocks, Some(self.scope)),
            );
        } else {
            tests.run::<L, S, ANY>(pairs, blocks, None);
        }
        BOX_COST + SHAPE_COST * pairs.count_ones() as i32
    }
}

/// The shapes of one leaf against the blocks of a packet.
struct Tests<'a> {
    leaf: &'a Leaf,
    link: Link,
    turn: &'a Turn,
    probes: &'a [Probes; BLOCKS],
    entering: [u32; BLOCKS],
}

impl Tests<'_> {
    /// Does the tests in `pairs`, as [`Frustum::cull`] gives them, and asks any `guard` about hits.
    #[inline(always)]
    fn run<L: Lanes, S: Shape, const ANY: bool>(
        &self,
        pairs: u32,
        blocks: &mut [Block; BLOCKS],
        guard: Option<&Scope>,
    ) {
        for pair in set_bits(pairs) {
            let (i, lane) = (pair / LEAF_SIZE % BLOCKS, pair % LEAF_SIZE);
            let (shape, rays) =
                (Turned::one(self.leaf, self.turn, lane), Probe::<L>::load(&self.probes[i]));
            let (block, id) = (&mut blocks[i], L::Int::splat(self.leaf.ids[lane] as i32));
            for &Meeting { found, t, u, v, front } in
                &S::meet(&shape, &rays.shear(), Rim::Shared)[..S::CROSSINGS]
            {
                // This is `Found::yields_to`, over lanes.
                let (best, rank) = (L::load(&block.t), L::Int::load_unsigned(&block.rank));
                let before =
                    if ANY { t.less(best) } else { t.less(best) | t.equals(best) & id.less(rank) };
                let mut better = found
                    & Mask::from_bits(self.entering[i])
                    & t.greater(L::load(&block.t_min))
                    & before;
                if S::CROSSINGS > 1 && !better.any() {
                    continue;
                }
                let back = L::Int::splat(Slot::new(self.link.index(), lane, false).0 as i32);
                let slot = L::Int::select(front, back | 1, back);
                if let Some(scope) = guard {
                    let (floats, words) = (
                        [t.to_array(), u.to_array(), v.to_array()],
                        [slot.to_unsigned(), id.to_unsigned()],
                    );
                    better =
                        Mask::from_bits(admitted(scope, block, better.bits(), &floats, &words));
                }
                block.rank = L::Int::select(better, id, rank).to_unsigned();
                block.slot =
                    L::Int::select(better, slot, L::Int::load_unsigned(&block.slot)).to_unsigned();
                if !ANY {
                    block.t = L::select(better, t, best).to_array();
                    block.u = L::select(better, u, L::load(&block.u)).to_array();
                    block.v = L::select(better, v, L::load(&block.v)).to_array();
                }
            }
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
        scope.admits(found, block.tag(i))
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
