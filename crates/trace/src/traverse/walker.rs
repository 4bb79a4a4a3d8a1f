//! The steps of one ray through a tree.

use super::block::{Flight, Tag};
use super::probe::{Heading, Probe};
use super::stack::{HEADROOM, Stacks};
use super::{Scope, nested};
use crate::hit::{Found, Slot};
use crate::part::Content;
use crate::shape::{Meeting, Rim, Shape, Turned, with_shape};
use crate::tree::{Kind, LEAF_SIZE, Leaf, Link, Node};
use crate::{Crossing, Ray};
use gmath::simd::{IntLanes, Kernel, Lanes, Mask, Packed, V3, set_bits};

/// The most crossings that are asked of one custom primitive, in case it never runs out of them.
const MOST_CROSSINGS: usize = 256;

/// Deeper trees than this has room for get their stack from the heap.
const USUAL_STACK: usize = 160;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Walker {
    pub(super) probe: Probe<f32>,
    pub(super) heading: Heading,
    pub(super) t_min: f32,
    pub(super) found: Found,
    pub(super) tag: Tag,
    pub(super) top: u32,
    /// Where its ray is kept, for whoever runs many walkers.
    pub(super) home: u32,
}

impl Walker {
    #[inline(always)]
    pub(super) fn new(probe: Probe<f32>, t_min: f32, found: Found, tag: Tag) -> Self {
        let heading = Heading::from_code(probe.heading_code());
        Self { probe, heading, t_min, found, tag, top: 1, home: 0 }
    }

    /// `None` if the ray cannot hit anything.
    #[inline(always)]
    pub(super) fn start(scope: &Scope, Flight { ray, found, tag }: &Flight) -> Option<Self> {
        let (origin, direction) = (V3::splat(ray.origin), V3::splat(ray.direction));
        let (probe, sound) = Probe::<f32>::new(origin, direction, scope.bvh.tree.anchor);
        (sound && ray.t_min < found.t).then_some(Self::new(probe, ray.t_min, *found, *tag))
    }

    /// Pushes the children that the ray enters.
    #[inline(always)]
    pub(super) fn open<L: Lanes, const ANY: bool>(&mut self, node: &Node, stacks: &mut Stacks) {
        let slabs = self.probe.splat::<L>().slabs();
        let span = slabs.clip(self.heading.boxes(node), self.t_min.into(), self.found.t.into());
        let links = L::Int::load_unsigned(&node.links);
        self.top =
            stacks.push::<L, ANY>(self.top as usize, (node, &self.heading), links, span) as u32;
    }

    /// The crossings with a leaf that are no further than the best so far.
    #[inline(always)]
    fn meet<H: Packed<8>, S: Shape>(&self, leaf: &Leaf, rim: Rim) -> [Meeting<H>; 2] {
        let shapes = Turned::all(leaf, self.heading.turn);
        let mut meetings = S::meet::<H>(&shapes, &self.probe.splat().shear(), rim);
        for it in &mut meetings {
            it.found = it.found & it.t.greater(self.t_min) & it.t.less_eq(self.found.t);
        }
        meetings
    }

    /// Whether [`visit`](Self::visit) may find anything.
    #[inline(always)]
    pub(super) fn may_hit<L: Lanes, S: Shape>(&self, leaf: &Leaf) -> bool {
        let meetings = self.meet::<L::Half, S>(leaf, Rim::Shared);
        (meetings[0].found | meetings[S::CROSSINGS - 1].found).any()
    }

    /// Offers each crossing with a leaf to [`consider`](Self::consider).
    #[inline(always)]
    pub(super) fn visit<L: Lanes, S: Shape>(
        &mut self,
        scope: &Scope,
        link: Link,
        goal: &mut impl Goal,
    ) {
        let leaf = Leaf::at(scope.lines, link.index());
        let meetings = self.meet::<L::Half, S>(leaf, goal.rim());
        for Meeting { found, t, u, v, front } in &meetings[..S::CROSSINGS] {
            for lane in set_bits(found.bits()) {
                let lane = lane % LEAF_SIZE;
                let (t, u, v) = (t.to_array()[lane], u.to_array()[lane], v.to_array()[lane]);
                let slot = Slot::new(link.index(), lane, front.bits() >> lane & 1 != 0);
                let found = Found { t, u, v, slot, rank: leaf.ids[lane], placement: 0 };
                self.consider(scope, link, &found, goal);
            }
        }
    }

    #[inline(always)]
    fn consider(&mut self, scope: &Scope, link: Link, found: &Found, goal: &mut impl Goal) {
        if self.found.yields_to(found.t, found.rank)
            && (!link.is_guarded() || scope.admits(found, self.tag))
        {
            goal.take(&mut self.found, found);
        }
    }

    /// Like [`visit`](Self::visit), for a custom primitive.
    #[inline(never)]
    pub(super) fn visit_custom(
        &mut self,
        scope: &Scope,
        link: Link,
        ray: &Ray,
        goal: &mut impl Goal,
    ) {
        let rank = link.index() as u32;
        let (part, primitive) = scope.bvh.parts.of(rank);
        let Content::Custom(primitives) = &part.content else { return };
        let mut ray = Ray { t_max: self.found.t.next_up(), ..*ray };
        for _ in 0..if part.mask & scope.query.mask == 0 { 0 } else { MOST_CROSSINGS } {
            let crossing = primitives.intersect(primitive, &ray).filter(|it| it.t > ray.t_min);
            let Some(Crossing { t, u, v, front }) = crossing else { return };
            let found = Found { t, u, v, slot: Slot::without_leaf(front), rank, placement: 0 };
            self.consider(scope, link, &found, goal);
            if t >= self.found.t {
                return;
            }
            ray.t_min = t;
        }
    }
}

/// What becomes of the crossings that a walker finds.
pub(super) trait Goal {
    fn rim(&self) -> Rim;

    /// `found` counts, and comes before `best`.
    fn take(&mut self, best: &mut Found, found: &Found);
}

/// Keeps only the first crossing along the ray.
pub(super) struct Closest;

impl Goal for Closest {
    #[inline(always)]
    fn rim(&self) -> Rim {
        Rim::Shared
    }

    #[inline(always)]
    fn take(&mut self, best: &mut Found, found: &Found) {
        *best = *found;
    }
}

/// Traces one ray to its closest hit, or to `ANY`.
pub(crate) struct Lone<'a, const ANY: bool>(pub(crate) Scope<'a>, pub(crate) &'a Flight);

impl<const ANY: bool> Kernel for Lone<'_, ANY> {
    type Output = Found;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Found {
        let Self(scope, flight) = self;
        let Some(mut walker) = Walker::start(&scope, flight) else { return flight.found };
        let (mut usual, mut deep);
        let mut stacks = match scope.bvh.tree.stack_size + HEADROOM {
            ..=USUAL_STACK => {
                usual = ([0; USUAL_STACK], [0.0; USUAL_STACK]);
                Stacks { words: &mut usual.0, entries: &mut usual.1 }
            }
            size => {
                deep = (vec![0; size], vec![0.0; size]);
                Stacks { words: &mut deep.0, entries: &mut deep.1 }
            }
        };
        let mut link = Link::ROOT;
        loop {
            if link.kind() == Kind::Node {
                walker.open::<L, ANY>(Node::at(scope.lines, link.index()), &mut stacks);
            } else {
                with_shape!(link.kind(), S => walker.visit::<L, S>(&scope, link, &mut Closest), _ => {
                    walker.found = visit_other::<ANY>(&scope, link, &Flight { found: walker.found, ..*flight });
                });
                if ANY && walker.found.is_hit() {
                    return walker.found;
                }
            }
            loop {
                walker.top -= 1;
                if walker.top == 0 {
                    return walker.found;
                }
                if ANY || stacks.entries[walker.top as usize] <= walker.found.t {
                    break;
                }
            }
            link = Link(stacks.words[walker.top as usize]);
        }
    }
}

/// A ray's best hit after a visit to a custom primitive or an instance.
#[inline(never)]
pub(super) fn visit_other<const ANY: bool>(scope: &Scope, link: Link, flight: &Flight) -> Found {
    if let Some((instances, index)) = scope.instance(link) {
        let inner = Lone::<ANY>(scope.inside(instances), &nested::enter(flight, instances, index));
        let found = inner.dispatch();
        return if found.is_hit() {
            found.inside(instances.placement(index))
        } else {
            flight.found
        };
    }
    let mut walker = Walker::new(Probe([0.0; 16]), flight.ray.t_min, flight.found, flight.tag);
    walker.visit_custom(scope, link, &flight.ray, &mut Closest);
    walker.found
}
