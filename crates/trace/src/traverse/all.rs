use super::block::Flight;
use super::stack::{HEADROOM, Stacks};
use super::walker::{Goal, Walker};
use super::{Scope, nested};
use crate::hit::Found;
use crate::shape::{Rim, with_shape};
use crate::tree::{Kind, Link, Node};
use gmath::simd::{Kernel, Lanes};

/// Lists every crossing of a ray, in no order. A primitive in several leaves may come repeatedly.
pub(crate) struct AllHits<'a>(pub(crate) Scope<'a>, pub(crate) &'a Flight);

impl Goal for Vec<Found> {
    #[inline(always)]
    fn rim(&self) -> Rim {
        Rim::Exclusive
    }

    fn take(&mut self, _: &mut Found, found: &Found) {
        self.push(*found);
    }
}

impl Kernel for AllHits<'_> {
    type Output = Vec<Found>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Vec<Found> {
        let (Self(scope, flight), mut all) = (self, Vec::new());
        let Some(mut walker) = Walker::start(&scope, flight) else { return all };
        let words = &mut vec![Link::ROOT.0; scope.bvh.tree.stack_size + HEADROOM];
        let mut stacks = Stacks { words, entries: &mut [] };
        while walker.top > 0 {
            walker.top -= 1;
            let link = Link(stacks.words[walker.top as usize]);
            if link.kind() == Kind::Node {
                walker.open::<L, true>(Node::at(scope.lines, link.index()), &mut stacks);
            } else if link.kind() == Kind::Custom {
                walker.visit_custom(&scope, link, &flight.ray, &mut all);
            } else {
                with_shape!(link.kind(), S => walker.visit::<L, S>(&scope, link, &mut all), _ => {
                    let Some((instances, index)) = scope.instance(link) else { continue };
                    let inner = AllHits(scope.inside(instances), &nested::enter(flight, instances, index));
                    all.extend(inner.dispatch().iter().map(|it| it.inside(instances.placement(index))));
                });
            }
        }
        all
    }
}
