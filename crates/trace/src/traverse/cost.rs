//! How much of a tree a ray has to look at.

use super::block::Flight;
use super::walker::Walker;
use super::{Scope, nested};
use crate::tree::{Kind, Link, Node};
use gmath::simd::{Kernel, Lanes, Mask, set_bits};

/// The work that [a ray takes](crate::Query::cost).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// The nodes that it visits. Each is one test of up to 16 boxes.
    pub nodes: u32,
    /// The leaves that it visits. Each is one test of up to 8 shapes, or a custom primitive.
    pub leaves: u32,
}

/// Adds all that a flight reaches to a cost.
pub(crate) struct Tally<'a>(
    pub(crate) &'a Scope<'a>,
    pub(crate) &'a Flight,
    pub(crate) &'a mut Cost,
);

impl Kernel for Tally<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(scope, flight, cost) = self;
        let Some(walker) = Walker::start(scope, flight) else { return };
        let mut waiting = vec![Link::ROOT];
        while let Some(link) = waiting.pop() {
            match link.kind() {
                Kind::Nothing => {}
                Kind::Node => {
                    let node = Node::at(scope.lines, link.index());
                    let (entry, exit) = walker.span::<L>(node);
                    waiting.extend(
                        set_bits(entry.less_eq(exit).bits()).map(|it| Link(node.links[it])),
                    );
                    cost.nodes += 1;
                }
                Kind::Instance => enter(scope, link, flight, cost),
                _ => cost.leaves += 1,
            }
        }
    }
}

fn enter(scope: &Scope, link: Link, flight: &Flight, cost: &mut Cost) {
    if let Some((instances, index)) = scope.instance(link) {
        Tally(&scope.inside(instances), &nested::enter(flight, instances, index), cost).dispatch();
    }
}
