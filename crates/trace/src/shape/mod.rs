//! The built-in primitives. Each formula is written once, and serves one ray against the eight
//! shapes of a leaf as well as sixteen rays against one shape.
//!
//! Tests happen in the ray's own frame (Woop, Benthin and Wald, 2013): the axes are turned so that
//! the ray runs mostly along z, and sheared so that it runs exactly along it.

mod cone;
mod plane;
mod sphere;
mod triangle;

pub(crate) use cone::Cones;
pub(crate) use plane::Planes;
pub(crate) use sphere::Spheres;
pub(crate) use triangle::Triangles;

use crate::tree::{LEAF_SIZE, Leaf};
use gmath::simd::{Lanes, Packed, Real, V2, V3};
use gmath::{Bounds, Vec3};

/// One rounding error.
pub(crate) const ROUNDING: f32 = f32::EPSILON / 2.0;

/// A kind of primitive that is stored as three vectors.
pub(crate) trait Shape {
    /// How often a line can cross it.
    const CROSSINGS: usize;

    fn bounds(vectors: [Vec3; 3]) -> Bounds;

    /// Where a ray's whole line crosses. Only the first [`CROSSINGS`](Self::CROSSINGS) count.
    fn meet<R: Real>(shape: &Turned<R>, ray: &Shear<R>, rim: Rim) -> [Meeting<R>; 2];

    /// Points from `origin` and a radius, such that balls there wrap the shape, if it has an end.
    fn hull<R: Real>(shape: &Turned<R>, origin: V3<R>) -> Option<([V3<R>; 3], R)>;

    /// The surface at a hit, which is at `u` and `v`, and roughly at `point`.
    fn touch<R: Real>(vectors: &[V3<R>; 3], point: V3<R>, u: R, v: R) -> Touch<R>;
}

/// Runs `$body` with `$shape` as the [`Shape`] of a kind, or `$otherwise` if it has none.
macro_rules! with_shape {
    ($kind:expr, $shape:ident => $body:expr, _ => $otherwise:expr) => {
        with_shape!(@arms $kind, $shape, $body, $otherwise, Triangles Spheres Cones Planes)
    };
    (@arms $kind:expr, $shape:ident, $body:expr, $otherwise:expr, $($name:ident)+) => {
        match $kind {
            $($crate::tree::Kind::$name => {
                type $shape = $crate::shape::$name;
                $body
            })+
            _ => $otherwise,
        }
    };
}
pub(crate) use with_shape;

/// Who gets a ray that goes exactly through the edge of a triangle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rim {
    /// Every triangle that has the edge.
    Shared,
    /// Those that a ray an infinitely small step aside would hit.
    Exclusive,
}

/// Each is where its part of [`Leaf::rows`] starts, in floats.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Axis {
    X = 0,
    Y = 24,
    Z = 48,
}

impl Axis {
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self as usize / Self::Y as usize
    }

    #[inline(always)]
    fn rows(self, leaf: &Leaf) -> &[[f32; LEAF_SIZE]] {
        leaf.rows.as_flattened().as_flattened()[self as usize..][..3 * LEAF_SIZE].as_chunks().0
    }
}

/// The world's axes in the order of a ray's frame. It is a rotation, so handedness stays.
pub(crate) type Turn = [Axis; 3];

/// A ray in its own frame, on which `x = origin.x + slope.x * (z - origin.z)`.
#[derive(Clone, Copy)]
pub(crate) struct Shear<R> {
    pub(crate) origin: V3<R>,
    pub(crate) slope: V2<R>,
    pub(crate) t_per_z: R,
}

impl<R: Real> Shear<R> {
    /// Where `point` is: its x and y from the ray at the same z, and its z from the ray's origin.
    #[inline(always)]
    fn locate(&self, point: V3<R>) -> V3<R> {
        let V3 { x, y, z } = point - self.origin;
        V3::new((-self.slope.x).mul_add(z, x), (-self.slope.y).mul_add(z, y), z)
    }

    /// The step along the ray for one unit of z.
    #[inline(always)]
    fn step(&self) -> V3<R> {
        V3::new(self.slope.x, self.slope.y, R::splat(1.0))
    }
}

/// A shape's vectors in a ray's frame. Loads that a formula does not use cost nothing.
pub(crate) struct Turned<R> {
    vectors: [V3<R>; 3],
    /// The third vector as it is stored, for shapes that keep plain numbers there.
    numbers: V3<R>,
}

impl<R: Real> Turned<R> {
    /// All the shapes of a leaf, one a lane.
    #[inline(always)]
    pub(crate) fn all(leaf: &Leaf, turn: &Turn) -> Self
    where
        R: Packed<8>,
    {
        let [x, y, z] = [turn[0].rows(leaf), turn[1].rows(leaf), turn[2].rows(leaf)];
        let numbers = V3::new(
            R::load(&leaf.rows[0][2]),
            R::load(&leaf.rows[1][2]),
            R::load(&leaf.rows[2][2]),
        );
        let mut vectors = [numbers; 3];
        for i in 0..3 {
            vectors[i] = V3::new(R::load(&x[i]), R::load(&y[i]), R::load(&z[i]));
        }
        Self { vectors, numbers }
    }

    /// One shape of a leaf, in every lane.
    #[inline(always)]
    pub(crate) fn one(leaf: &Leaf, turn: &Turn, lane: usize) -> Self {
        let [x, y, z] = [turn[0].rows(leaf), turn[1].rows(leaf), turn[2].rows(leaf)];
        let numbers = V3::splat(leaf.vectors(lane)[2]);
        let mut vectors = [numbers; 3];
        for i in 0..3 {
            vectors[i] = V3::splat(Vec3::new(x[i][lane], y[i][lane], z[i][lane]));
        }
        Self { vectors, numbers }
    }
}

impl<H: Real> Turned<H> {
    /// Two leaves' shapes side by side.
    #[inline(always)]
    pub(crate) fn beside<L: Lanes<Half = H>>(&self, other: &Self) -> Turned<L> {
        let mut vectors = [V3::uniform(0.0); 4];
        for i in 0..4 {
            let (low, high) = if i < 3 {
                (self.vectors[i], other.vectors[i])
            } else {
                (self.numbers, other.numbers)
            };
            vectors[i] = V3::new(
                L::from_halves(low.x, high.x),
                L::from_halves(low.y, high.y),
                L::from_halves(low.z, high.z),
            );
        }
        let [vectors @ .., numbers] = vectors;
        Turned { vectors, numbers }
    }
}

/// One crossing of a line and a shape. Where `t` is NaN there is none, whatever `found` says.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<R: Real> {
    pub(crate) found: R::Mask,
    pub(crate) t: R,
    pub(crate) u: R,
    pub(crate) v: R,
    pub(crate) front: R::Mask,
}

/// A surface around a hit.
#[derive(Clone, Copy)]
pub(crate) struct Touch<R> {
    /// The hit, put back on the surface.
    pub(crate) position: V3<R>,
    /// The unit normal of the front.
    pub(crate) normal: V3<R>,
    /// The shape's size, which sets the error of a ray's test against it.
    pub(crate) size: R,
    /// A triangle's edges from its first corner. For a round shape, the unit vector along which it
    /// is straight, if any, and then zero.
    pub(crate) edges: [V3<R>; 2],
    /// One over the radius.
    pub(crate) curvature: R,
}

impl<R: Real> Touch<R> {
    #[inline(always)]
    pub(crate) fn select(mask: R::Mask, a: &Self, b: &Self) -> Self {
        Self {
            position: V3::select(mask, a.position, b.position),
            normal: V3::select(mask, a.normal, b.normal),
            size: R::select(mask, a.size, b.size),
            edges: [
                V3::select(mask, a.edges[0], b.edges[0]),
                V3::select(mask, a.edges[1], b.edges[1]),
            ],
            curvature: R::select(mask, a.curvature, b.curvature),
        }
    }

    /// A flat surface with no edges.
    #[inline(always)]
    pub(crate) fn flat(position: V3<R>, normal: V3<R>, size: R) -> Self {
        Self { position, normal, size, edges: [V3::uniform(0.0); 2], curvature: R::splat(0.0) }
    }
}

impl Touch<f32> {
    #[inline(always)]
    pub(crate) fn splat<R: Real>(&self) -> Touch<R> {
        Touch {
            position: V3::splat(self.position.into()),
            normal: V3::splat(self.normal.into()),
            size: self.size.into(),
            edges: [V3::splat(self.edges[0].into()), V3::splat(self.edges[1].into())],
            curvature: self.curvature.into(),
        }
    }
}

/// The unit vector along `vector`, however long or short that is.
#[inline(always)]
pub(crate) fn unit<R: Real>(vector: V3<R>) -> V3<R> {
    (vector * vector.abs().max_component().max(f32::MIN_POSITIVE).recip()).normalize()
}

/// The box within `reach` of `center`, rounded outwards.
fn around(center: Vec3, reach: Vec3) -> Bounds {
    let reach = reach + 4.0 * ROUNDING * (center.abs() + reach);
    Bounds { min: center - reach, max: center + reach }
}
