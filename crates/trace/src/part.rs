//! What a tree remembers of each [`Geometry`].
//!
//! Inside a tree a primitive has one *id*: its place among the primitives of all the geometries.

use crate::geometry::Shapes;
use crate::instance::Instances;
use crate::tree::Kind;
use crate::{Error, Geometry, MAX_NESTING, MAX_PRIMITIVES, Primitives};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct Part {
    pub(crate) ids: Range<u32>,
    /// The caller's name for it.
    pub(crate) geometry: u32,
    pub(crate) mask: u32,
    pub(crate) cutout: bool,
    pub(crate) kind: Kind,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    InLeaves,
    Custom(Arc<dyn Primitives>),
    Instances(Instances),
}

impl Part {
    pub(crate) fn is_guarded(&self) -> bool {
        self.cutout || self.mask != u32::MAX
    }
}

pub(crate) struct Parts {
    pub(crate) all: Vec<Part>,
    /// Where each part's ids end.
    ends: Vec<u32>,
    /// The indices of those that hold instances, each with its first placement.
    instanced: Vec<(usize, u32)>,
    /// How many instances there are, counting those inside instances each time.
    pub(crate) placements: u32,
    pub(crate) nesting: usize,
    /// A bit for each [`Kind`] among them.
    pub(crate) kinds: u32,
}

impl Parts {
    pub(crate) fn new(geometries: &[Geometry]) -> Result<Self, Error> {
        let (all, ends, instanced) = Default::default();
        let mut parts = Self { all, ends, instanced, placements: 0, nesting: 0, kinds: 0 };
        geometries.iter().try_for_each(|geometry| parts.push(geometry))?;
        Ok(parts)
    }

    fn push(&mut self, source: &Geometry) -> Result<(), Error> {
        let (first, count) = (self.id_count(), source.shapes.len());
        if count > MAX_PRIMITIVES - first {
            return Err(Error::TooManyPrimitives);
        }
        let geometry = source.id.unwrap_or(self.all.len() as u32);
        let content = match &source.shapes {
            Shapes::Triangles { positions, triangles } => {
                check_indices(geometry, triangles, positions.len())?;
                Content::InLeaves
            }
            Shapes::Custom(primitives) => Content::Custom(Arc::clone(primitives)),
            Shapes::Instances { bvh, transforms } => {
                let first = self.placements + 1;
                let total = count as u64 * (u64::from(bvh.parts.placements) + 1) + u64::from(first);
                self.placements = u32::try_from(total).map_err(|_| Error::TooManyInstances)? - 1;
                self.nesting = self.nesting.max(bvh.parts.nesting + 1);
                if self.nesting > MAX_NESTING {
                    return Err(Error::TooDeep);
                }
                self.instanced.push((self.all.len(), first));
                Content::Instances(Instances::new(bvh, transforms, first))
            }
            _ => Content::InLeaves,
        };
        let (ids, kind) = (first as u32..(first + count) as u32, source.shapes.kind());
        self.kinds |= 1 << kind as u32;
        self.ends.push(ids.end);
        let Geometry { mask, cutout, .. } = *source;
        self.all.push(Part { ids, geometry, mask, cutout, kind, content });
        Ok(())
    }

    pub(crate) fn id_count(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, id: u32) -> usize {
        if self.ends.len() == 1 { 0 } else { self.ends.partition_point(|&end| end <= id) }
    }

    /// The part that `id` belongs to, and the primitive's number in it.
    #[inline(always)]
    pub(crate) fn of(&self, id: u32) -> (&Part, usize) {
        let part = &self.all[self.index_of(id)];
        (part, (id - part.ids.start) as usize)
    }

    /// The part with the instance that is, or holds, a placement above 0.
    #[inline]
    pub(crate) fn holding(&self, placement: u32) -> Option<&Part> {
        let after = self.instanced.partition_point(|&(_, first)| first <= placement);
        (1..=self.placements).contains(&placement).then(|| &self.all[self.instanced[after - 1].0])
    }
}

fn check_indices(geometry: u32, triangles: &[[u32; 3]], count: usize) -> Result<(), Error> {
    let indices = triangles.as_flattened();
    let is_bad = |&index: &u32| index as usize >= count;
    let has_bad = |chunk: &[u32]| chunk.iter().copied().max().as_ref().is_some_and(is_bad);
    let any_bad = match indices.len() {
        ..0x10000 => has_bad(indices),
        _ => indices.par_chunks(0x10000).any(has_bad),
    };
    match any_bad.then(|| indices.iter().position(is_bad)).flatten() {
        Some(at) => {
            Err(Error::VertexIndex { geometry, triangle: at / 3, vertex: indices[at], count })
        }
        None => Ok(()),
    }
}
