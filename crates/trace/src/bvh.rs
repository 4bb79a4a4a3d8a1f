use crate::build::{self, Source};
use crate::part::{Content, Part, Parts};
use crate::tree::{Line, REACH};
use crate::{Error, Geometry};
use gmath::Pages;
use gmath::{Bounds, Vec3};

/// The most primitives in one [`Bvh`]. An instance counts as one.
pub const MAX_PRIMITIVES: usize = 100_000_000;

/// The most levels of instances inside instances.
pub const MAX_NESTING: usize = 32;

/// How much work goes into a tree. Queries give the same answers on either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// The surface area heuristic over whole primitives.
    #[default]
    Fast,
    /// Also cuts triangles along planes where that pays, as it does for the long thin ones of
    /// buildings and machines. The build takes several times as long, and up to twice the memory.
    Thorough,
}

/// A bounding volume hierarchy: geometry arranged for [queries](crate::Query).
pub struct Bvh {
    pub(crate) parts: Parts,
    pub(crate) tree: Tree,
    quality: Quality,
}

/// What a build or a refit works out.
pub(crate) struct Tree {
    pub(crate) lines: Pages<Line>,
    pub(crate) bounds: Bounds,
    /// Boxes are measured from here, so that their slack does not grow far from the origin.
    pub(crate) anchor: Vec3,
    /// The `bounds` as rays are tested against them.
    pub(crate) outline: [Vec3; 2],
    /// The ids that cannot be hit, and so are in no leaf.
    pub(crate) omitted: Vec<u32>,
}

impl Bvh {
    /// Builds a [`Quality::Fast`] tree on the current rayon pool.
    ///
    /// # Errors
    ///
    /// If an index is out of range, or the geometry is past one of the limits in [`Error`].
    pub fn build(geometries: &[Geometry]) -> Result<Self, Error> {
        Self::build_with(geometries, Quality::Fast)
    }

    /// Like [`build`](Self::build), with a choice of quality.
    pub fn build_with(geometries: &[Geometry], quality: Quality) -> Result<Self, Error> {
        let parts = Parts::new(geometries)?;
        let tree = build::build(&Source { geometries, parts: &parts }, quality)?;
        Ok(Self { parts, tree, quality })
    }

    /// Takes over new positions, radii and transforms and keeps the grouping, which is many times
    /// quicker than a build. Answers stay right, but slow down as neighbours drift apart.
    ///
    /// # Errors
    ///
    /// As for a build, or if the geometries differ in kind, length, mask or cut-out from those that
    /// the tree was built from. The tree is then unchanged.
    pub fn refit(&mut self, geometries: &[Geometry]) -> Result<(), Error> {
        let parts = Parts::new(geometries)?;
        let outline = |part: &Part| (part.kind, part.ids.end, part.mask, part.cutout);
        if !parts.all.iter().map(outline).eq(self.parts.all.iter().map(outline)) {
            return Err(Error::DifferentGeometry);
        }
        let source = Source { geometries, parts: &parts };
        if self.tree.omitted.iter().all(|&id| source.bounds(id).is_empty()) {
            build::refit(&source, &mut self.tree);
        } else {
            self.tree = build::build(&source, self.quality)?;
        }
        self.parts = parts;
        Ok(())
    }

    /// A box around all that can be hit. It is infinite if a plane is among that.
    pub fn bounds(&self) -> Bounds {
        let Bounds { min, max } = self.tree.bounds;
        let min = Vec3::select(min.cmple(Vec3::splat(-REACH)), Vec3::NEG_INFINITY, min);
        Bounds { min, max: Vec3::select(max.cmpge(Vec3::splat(REACH)), Vec3::INFINITY, max) }
    }

    /// The bytes that the tree takes, with its copy of the geometry but without instanced trees.
    pub fn memory(&self) -> usize {
        let own = |part: &Part| match &part.content {
            Content::Instances(it) => size_of_val(part) + size_of_val(&it.transforms[..]),
            _ => size_of_val(part),
        };
        let tree = size_of_val(&self.tree.lines[..]) + size_of_val(&self.tree.omitted[..]);
        tree + self.parts.all.iter().map(own).sum::<usize>()
    }
}

impl std::fmt::Debug for Bvh {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Bvh");
        fields.field("primitives", &self.parts.id_count()).field("bounds", &self.bounds());
        fields.finish_non_exhaustive()
    }
}
