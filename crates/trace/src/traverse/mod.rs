//! Taking rays through a tree.
//!
//! Rays that run together go as a [`packet`], the rest of a batch as a [`wave`], and a single ray
//! [`lone`]. All three call the same tests with the same
//! numbers and break ties by one rule, so the way that a ray takes never shows in its hit.

mod batch;
mod block;
mod cost;
mod frustum;
mod lone;
mod nested;
mod packet;
mod probe;
mod stack;
mod walker;
mod wave;

pub(crate) use batch::{Describe, Scratch, trace, trace_rays};
pub(crate) use block::{Block, Flight};
pub use cost::Cost;
pub(crate) use cost::Tally;
pub(crate) use lone::{AllHits, Single};

use crate::hit::Found;
use crate::instance::Instances;
use crate::part::Content;
use crate::tree::{Line, Link};
use crate::{Bvh, Query};

/// The tree that is being searched, which may be an instance's, and the rules of the query.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    bvh: &'a Bvh,
    lines: &'a [Line],
    query: &'a Query<'a>,
}

impl<'a> Scope<'a> {
    #[inline(always)]
    pub(crate) fn new(query: &'a Query<'a>) -> Self {
        Self { bvh: query.bvh, lines: &query.bvh.tree.lines, query }
    }

    /// Whether the mask and the filter let a hit on one of this tree's own primitives count.
    #[inline(never)]
    fn admits(self, found: Found, tag: block::Tag) -> bool {
        let part = self.bvh.parts.of(found.id()).0;
        let filter = self.query.filter.filter(|_| part.cutout);
        part.mask & self.query.mask != 0
            && filter
                .is_none_or(|it| it(tag.ray as usize, &self.bvh.describe(&found, tag.placement)))
    }

    /// The instance behind a link, as its set and its index there, unless the mask hides it.
    #[inline(always)]
    fn instance(&self, link: Link) -> Option<(&'a Instances, usize)> {
        let (part, index) = self.bvh.parts.of(link.index() as u32);
        let Content::Instances(instances) = &part.content else { return None };
        (part.mask & self.query.mask != 0).then_some((instances, index))
    }

    #[inline(always)]
    fn inside(&self, instances: &'a Instances) -> Self {
        Self { bvh: &instances.bvh, lines: &instances.bvh.tree.lines, ..*self }
    }
}
