//! The tree in memory: one array of cache lines that holds nodes of 16 boxes and leaves of 8
//! primitives. A node comes before its children, and each subtree is in one piece.

use bytemuck::{Pod, Zeroable};
use gmath::simd::{LANES, prefetch};
use gmath::{Bounds, Vec3};

/// The most primitives in a leaf.
pub(crate) const LEAF_SIZE: usize = 8;

/// The most links that a traversal can have waiting. The builder sees to it.
pub(crate) const MOST_WAITING: usize = 254;

/// No coordinate goes beyond this, so that products of two stay finite.
pub(crate) const REACH: f32 = 1e18;

/// Sixteen roundings. Boxes grow by this share of their coordinates, and rays by this share of
/// their origin's, which covers the errors of the box test and of the primitives' tests together.
pub(crate) const SLACK: f32 = 8.0 * f32::EPSILON;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([u32; LANES]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Node {
    /// For each axis, the children's low planes and their high ones, from the tree's anchor.
    pub(crate) planes: [[[f32; LANES]; 2]; 3],
    pub(crate) links: [u32; LANES],
    /// The children from back to front, in four bits for each octant that a ray can head into.
    pub(crate) order: [u32; LANES],
}

/// Up to [`LEAF_SIZE`] shapes of one kind. Spare lanes hold NaN, which every test rejects.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Leaf {
    /// For each axis, that component of the three vectors that make up a shape.
    pub(crate) rows: [[[f32; LEAF_SIZE]; 3]; 3],
    pub(crate) ids: [u32; LEAF_SIZE],
}

/// What a [`Link`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    Nothing,
    Node,
    Triangles,
    Spheres,
    Cones,
    Planes,
    /// One primitive, with no leaf: the link holds its id.
    Custom,
    /// Likewise.
    Instance,
}

impl Kind {
    pub(crate) const ALL: [Self; 8] = {
        use Kind::*;
        [Nothing, Node, Triangles, Spheres, Cones, Planes, Custom, Instance]
    };

    pub(crate) fn has_leaf(self) -> bool {
        matches!(self, Self::Triangles | Self::Spheres | Self::Cones | Self::Planes)
    }
}

/// A child of a node: an index, a flag and a [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link(pub(crate) u32);

impl Link {
    pub(crate) const ROOT: Self = Self::new(0, Kind::Node, false);
    pub(crate) const KIND_BITS: u32 = 7;
    pub(crate) const INDEX_LIMIT: usize = 1 << 28;

    pub(crate) const fn new(index: usize, kind: Kind, guarded: bool) -> Self {
        Self((index as u32) << 4 | (guarded as u32) << 3 | kind as u32)
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        (self.0 >> 4) as usize
    }

    /// Whether a mask or a filter may reject hits behind this link.
    #[inline(always)]
    pub(crate) fn is_guarded(self) -> bool {
        self.0 & 8 != 0
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> Kind {
        Kind::ALL[(self.0 & Self::KIND_BITS) as usize]
    }
}

/// Starts loading what a link leads to, with no branch on what that is.
#[inline(always)]
pub(crate) fn fetch(lines: &[Line], link: Link) {
    const EXTRA: usize = Node::LINES - Leaf::LINES;
    prefetch(lines, link.index(), Leaf::LINES);
    prefetch(lines, link.index() + usize::from(link.kind() == Kind::Node) * Leaf::LINES, EXTRA);
}

impl Node {
    pub(crate) const LINES: usize = size_of::<Self>() / size_of::<Line>();

    #[inline(always)]
    pub(crate) fn at(lines: &[Line], index: usize) -> &Self {
        &bytemuck::cast_slice(&lines[index..index + Self::LINES])[0]
    }

    /// The node at the start of `lines`, and the lines after it.
    pub(crate) fn split_off(lines: &mut [Line]) -> (&mut Self, &mut [Line]) {
        let (own, rest) = lines.split_at_mut(Self::LINES);
        (&mut bytemuck::cast_slice_mut(own)[0], rest)
    }

    pub(crate) fn set_bounds(&mut self, child: usize, bounds: Bounds, anchor: Vec3) {
        let [low, high] = outline(bounds, anchor);
        for axis in 0..3 {
            (self.planes[axis][0][child], self.planes[axis][1][child]) = (low[axis], high[axis]);
        }
    }
}

/// A box as rays are tested against it: from the tree's anchor, and grown by the [`SLACK`].
#[inline]
pub(crate) fn outline(bounds: Bounds, anchor: Vec3) -> [Vec3; 2] {
    let (min, max) = (bounds.min - anchor, bounds.max - anchor);
    let slack = SLACK * max.max(-min).max_element().max(0.0);
    [min - slack, max + slack]
}

impl Leaf {
    pub(crate) const LINES: usize = size_of::<Self>() / size_of::<Line>();
    pub(crate) const NO_ID: u32 = u32::MAX;

    #[inline(always)]
    pub(crate) fn at(lines: &[Line], index: usize) -> &Self {
        &bytemuck::cast_slice(&lines[index..index + Self::LINES])[0]
    }

    pub(crate) fn first_in(lines: &mut [Line]) -> &mut Self {
        &mut bytemuck::cast_slice_mut(&mut lines[..Self::LINES])[0]
    }

    #[inline(always)]
    pub(crate) fn vectors(&self, lane: usize) -> [Vec3; 3] {
        let [x, y, z] = &self.rows;
        let vector = |i: usize| Vec3::new(x[i][lane], y[i][lane], z[i][lane]);
        [vector(0), vector(1), vector(2)]
    }

    #[inline(always)]
    pub(crate) fn set_vectors(&mut self, lane: usize, vectors: [Vec3; 3]) {
        for (i, vector) in vectors.into_iter().enumerate() {
            for axis in 0..3 {
                self.rows[axis][i][lane] = vector[axis];
            }
        }
    }
}
