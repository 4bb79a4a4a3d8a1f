//! One ray by itself.

use super::block::Flight;
use super::stack::{Stack, Top};
use super::walker::{Goal, Walker, visit_custom};
use super::{Scope, nested};
use crate::hit::Found;
use crate::shape::{Rim, Triangles, with_shape};
use crate::tree::{Kind, Link, Node, fetch};
use crate::{Hit, Query};
use gmath::Ray;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask};

/// The closest hit of one of the caller's rays, or `ANY`. Everything is inside the kernel, so that
/// the ray and its hit stay in registers.
pub(crate) struct Single<'a, const ANY: bool>(pub(crate) &'a Query<'a>, pub(crate) &'a Ray);

impl<const ANY: bool> Kernel for Single<'_, ANY> {
    type Output = Option<Hit>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Hit> {
        let mut stack = Stack::borrow();
        let found = walk::<L, ANY>(&Scope::new(self.0), &Flight::new(self.1, 0), &mut stack);
        Stack::give_back(stack);
        if found.is_hit() { Some(self.0.bvh.describe(&found, 0)) } else { None }
    }
}

/// Likewise, for a ray that has entered an instance.
struct Inner<'a, const ANY: bool>(&'a Scope<'a>, &'a Flight);

impl<const ANY: bool> Kernel for Inner<'_, ANY> {
    type Output = Found;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Found {
        let mut stack = Stack::borrow();
        let found = walk::<L, ANY>(self.0, self.1, &mut stack);
        Stack::give_back(stack);
        found
    }
}

#[inline(always)]
fn walk<L: Lanes, const ANY: bool>(scope: &Scope, flight: &Flight, stack: &mut Stack) -> Found {
    let mut found = flight.found;
    let Some(mut walker) = Walker::start(scope, flight) else { return found };
    let (mut top, mut link) = (Top::EMPTY, Link::ROOT);
    loop {
        if link.kind() == Kind::Node {
            let node = Node::at(scope.lines, link.index());
            let span = walker.span::<L>(node);
            let entered = span.0.less_eq(span.1).bits();
            // Nothing else can run while this ray waits, so a lone child skips the stack.
            if entered & entered.wrapping_sub(1) != 0 {
                for child in [entered.trailing_zeros(), entered.ilog2()] {
                    fetch(scope.lines, Link(node.links[child as usize % LANES]));
                }
                top = stack.push::<L, ANY>(
                    top,
                    (node, &walker.heading),
                    L::Int::load_unsigned(&node.links),
                    span,
                );
            } else if entered != 0 {
                link = Link(node.links[entered.trailing_zeros() as usize % LANES]);
                continue;
            }
        } else {
            if link.kind() == Kind::Triangles {
                walker.visit::<L, Triangles>(scope, link, flight.tag, &mut found);
            } else {
                // Kept apart, so that rays among triangles do not prepare for these too.
                let (scope, flight) = (*scope, Flight { found, ..*flight });
                found = L::outlined(
                    #[inline(always)]
                    move || visit_rare::<L, ANY>(&scope, link, &flight),
                );
            }
            if ANY && found.is_hit() {
                return found;
            }
            walker.t_max = found.t;
        }
        let Some(next) = stack.pop_within::<ANY>(&mut top, found.t) else { return found };
        link = Link(next);
    }
}

#[inline(always)]
fn visit_rare<L: Lanes, const ANY: bool>(scope: &Scope, link: Link, flight: &Flight) -> Found {
    let mut found = flight.found;
    with_shape!(link.kind(), S => {
        if let Some(walker) = Walker::start(scope, flight) {
            walker.visit::<L, S>(scope, link, flight.tag, &mut found);
        }
        found
    }, _ => visit_other::<ANY>(scope, link, flight))
}

/// A ray's best hit after a visit to a custom primitive or an instance.
#[inline(never)]
pub(super) fn visit_other<const ANY: bool>(scope: &Scope, link: Link, flight: &Flight) -> Found {
    let mut found = flight.found;
    if let Some((instances, index)) = scope.instance(link) {
        let inner =
            Inner::<ANY>(&scope.inside(instances), &nested::enter(flight, instances, index))
                .dispatch();
        return if inner.is_hit() { inner.inside(instances.placement(index)) } else { found };
    }
    visit_custom(scope, link, flight, &mut found);
    found
}

/// Lists every crossing of a ray, in no order. A primitive in several leaves may come repeatedly.
pub(crate) struct AllHits<'a>(pub(crate) &'a Scope<'a>, pub(crate) &'a Flight);

/// The end of the ray, and all that comes before it.
struct Everything(Found, Vec<Found>);

impl Goal for Everything {
    #[inline(always)]
    fn rim(&self) -> Rim {
        Rim::Exclusive
    }

    fn best(&self) -> &Found {
        &self.0
    }

    fn take(&mut self, found: &Found) {
        self.1.push(*found);
    }
}

impl Kernel for AllHits<'_> {
    type Output = Vec<Found>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Vec<Found> {
        let (mut all, Self(scope, flight)) = (Everything(self.1.found, Vec::new()), self);
        let Some(walker) = Walker::start(scope, flight) else { return all.1 };
        let (mut stack, mut top, mut link) = (Stack::NEW, Top::EMPTY, Link::ROOT);
        loop {
            match link.kind() {
                Kind::Nothing => return all.1,
                Kind::Node => {
                    let node = Node::at(scope.lines, link.index());
                    top = stack.push::<L, true>(
                        top,
                        (node, &walker.heading),
                        L::Int::load_unsigned(&node.links),
                        walker.span(node),
                    );
                }
                Kind::Custom => visit_custom(scope, link, flight, &mut all),
                kind => {
                    with_shape!(kind, S => walker.visit::<L, S>(scope, link, flight.tag, &mut all), _ => {
                        all.1.extend(inside_instance(scope, link, flight));
                    })
                }
            }
            link = Link(stack.pop(&mut top));
        }
    }
}

fn inside_instance(scope: &Scope, link: Link, flight: &Flight) -> Vec<Found> {
    let Some((instances, index)) = scope.instance(link) else { return Vec::new() };
    let all =
        AllHits(&scope.inside(instances), &nested::enter(flight, instances, index)).dispatch();
    all.into_iter().map(|found| found.inside(instances.placement(index))).collect()
}
