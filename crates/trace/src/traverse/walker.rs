//! The steps of one ray through a tree.

use super::Scope;
use super::block::{Flight, Tag};
use super::probe::{Heading, Probe};
use crate::Crossing;
use crate::hit::{Found, Slot};
use crate::part::Content;
use crate::shape::{Meeting, Rim, Shape, Turned};
use crate::tree::{LEAF_SIZE, Leaf, Link, Node};
use gmath::Ray;
use gmath::simd::{Lanes, Mask, Packed, Real, V3, set_bits};

/// The most crossings that are asked of one custom primitive, in case it never runs out of them.
const MOST_CROSSINGS: usize = 256;

/// What is read at each step.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Walker {
    pub(super) probe: Probe<f32>,
    pub(super) heading: Heading,
    pub(super) t_min: f32,
    /// That of the best hit so far.
    pub(super) t_max: f32,
}

impl Walker {
    #[inline(always)]
    pub(super) fn new(probe: Probe<f32>, t_min: f32, t_max: f32) -> Self {
        Self { probe, heading: Heading::from_code(probe.heading_code()), t_min, t_max }
    }

    /// `None` if the ray cannot hit anything.
    #[inline(always)]
    pub(super) fn start(scope: &Scope, Flight { ray, found, .. }: &Flight) -> Option<Self> {
        let (origin, direction) = (V3::splat(ray.origin), V3::splat(ray.direction));
        let (probe, sound) = Probe::<f32>::new(origin, direction, scope.bvh.tree.anchor);
        (sound && ray.t_min < found.t).then_some(Self::new(probe, ray.t_min, found.t))
    }

    /// Where the ray enters and leaves each child's box.
    #[inline(always)]
    pub(super) fn span<L: Lanes>(&self, node: &Node) -> (L, L) {
        let slabs = self.probe.splat::<L>().slabs();
        slabs.clip(self.heading.boxes(node), self.t_min.into(), self.t_max.into())
    }

    /// For two walkers, each at a leaf, whether [`visit`](Self::visit) may find anything.
    #[inline(always)]
    pub(super) fn may_hit<L: Lanes, S: Shape>(
        [(a, a_leaf), (b, b_leaf)]: [(&Self, &Leaf); 2],
    ) -> [bool; 2] {
        let shapes =
            Turned::all(a_leaf, &a.heading.turn).beside(&Turned::all(b_leaf, &b.heading.turn));
        let mut probe = Probe([L::splat(0.0); 16]);
        for i in 0..16 {
            probe.0[i] = halves(a.probe.0[i], b.probe.0[i]);
        }
        let range = [halves(a.t_min, b.t_min), halves(a.t_max, b.t_max)];
        let meetings = meet::<L, S>(&shapes, &probe, range, Rim::Shared);
        let lanes = (meetings[0].found | meetings[S::CROSSINGS - 1].found).bits();
        [lanes as u8 != 0, lanes >> LEAF_SIZE != 0]
    }

    /// Offers each crossing with a leaf to the goal.
    #[inline(always)]
    pub(super) fn visit<L: Lanes, S: Shape>(
        &self,
        scope: &Scope,
        link: Link,
        tag: Tag,
        goal: &mut impl Goal,
    ) {
        let leaf = Leaf::at(scope.lines, link.index());
        let (shapes, range) =
            (Turned::all(leaf, &self.heading.turn), [self.t_min.into(), self.t_max.into()]);
        let meetings = meet::<L::Half, S>(&shapes, &self.probe.splat(), range, goal.rim());
        for Meeting { found, t, u, v, front } in &meetings[..S::CROSSINGS] {
            for lane in set_bits(found.bits()) {
                let lane = lane % LEAF_SIZE;
                let (t, u, v) = (t.to_array()[lane], u.to_array()[lane], v.to_array()[lane]);
                let slot = Slot::new(link.index(), lane, front.bits() >> lane & 1 != 0);
                goal.offer(
                    scope,
                    link,
                    tag,
                    &Found { t, u, v, slot, rank: leaf.ids[lane], placement: 0 },
                );
            }
        }
    }
}

#[inline(always)]
fn halves<L: Lanes>(low: f32, high: f32) -> L {
    L::select(Mask::from_bits(0xFF), low.into(), high.into())
}

/// The crossings that are no further than the best so far.
#[inline(always)]
fn meet<R: Real, S: Shape>(
    shapes: &Turned<R>,
    probe: &Probe<R>,
    [start, best]: [R; 2],
    rim: Rim,
) -> [Meeting<R>; 2] {
    let mut meetings = S::meet(shapes, &probe.shear(), rim);
    for it in &mut meetings {
        it.found = it.found & it.t.greater(start) & it.t.less_eq(best);
    }
    meetings
}

/// Like [`Walker::visit`], for a custom primitive.
pub(super) fn visit_custom(scope: &Scope, link: Link, flight: &Flight, goal: &mut impl Goal) {
    let rank = link.index() as u32;
    let (part, primitive) = scope.bvh.parts.of(rank);
    let Content::Custom(primitives) = &part.content else { return };
    let mut ray = Ray { t_max: goal.best().t.next_up(), ..flight.ray };
    for _ in 0..if part.mask & scope.query.mask == 0 { 0 } else { MOST_CROSSINGS } {
        let crossing = primitives.intersect(primitive, &ray).filter(|it| it.t > ray.t_min);
        let Some(Crossing { t, u, v, front }) = crossing else { return };
        let found = Found { t, u, v, slot: Slot::without_leaf(front), rank, placement: 0 };
        goal.offer(scope, link, flight.tag, &found);
        if t >= goal.best().t {
            return;
        }
        ray.t_min = t;
    }
}

/// What becomes of the crossings that a walker finds.
pub(super) trait Goal {
    fn rim(&self) -> Rim;

    /// What a crossing has to come before.
    fn best(&self) -> &Found;

    fn take(&mut self, found: &Found);

    #[inline(always)]
    fn offer(&mut self, scope: &Scope, link: Link, tag: Tag, found: &Found) {
        if self.best().yields_to(found.t, found.rank)
            && (!link.is_guarded() || scope.admits(*found, tag))
        {
            self.take(found);
        }
    }
}

/// Keeps only the first crossing along the ray.
impl Goal for Found {
    #[inline(always)]
    fn rim(&self) -> Rim {
        Rim::Shared
    }

    #[inline(always)]
    fn best(&self) -> &Found {
        self
    }

    #[inline(always)]
    fn take(&mut self, found: &Found) {
        *self = *found;
    }
}
