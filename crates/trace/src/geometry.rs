//! What callers build trees from.

use crate::tree::Kind;
use crate::{Bvh, Primitives};
use bytemuck::Pod;
use gmath::{Cone, Mat4, Plane, Sphere, Vec3};
use std::sync::Arc;

/// Primitives of one kind. They are copied into the tree, so the slices need not outlive the build.
///
/// A primitive with a number that is not finite, or beyond 1e18, is never hit.
#[derive(Clone)]
pub struct Geometry<'a> {
    pub(crate) shapes: Shapes<'a>,
    pub(crate) id: Option<u32>,
    pub(crate) mask: u32,
    pub(crate) cutout: bool,
}

#[derive(Clone)]
pub(crate) enum Shapes<'a> {
    Triangles { positions: &'a [Vec3], triangles: &'a [[u32; 3]] },
    Spheres(&'a [Sphere]),
    Cones(&'a [Cone]),
    Planes(&'a [Plane]),
    Custom(Arc<dyn Primitives>),
    Instances { bvh: Arc<Bvh>, transforms: &'a [Mat4] },
}

/// A vertex position: [`Vec3`] or `[f32; 3]`.
pub trait Position: Pod + Into<Vec3> {}

impl Position for Vec3 {}
impl Position for [f32; 3] {}

impl<'a> Geometry<'a> {
    fn new(shapes: Shapes<'a>) -> Self {
        Self { shapes, id: None, mask: u32::MAX, cutout: false }
    }

    /// Triangles, each the indices of three `positions`. The front is where the corners run
    /// counter-clockwise; both sides are hit.
    pub fn triangles(positions: &'a [impl Position], triangles: &'a [[u32; 3]]) -> Self {
        Self::new(Shapes::Triangles { positions: bytemuck::cast_slice(positions), triangles })
    }

    /// Exact spheres.
    pub fn spheres(spheres: &'a [Sphere]) -> Self {
        Self::new(Shapes::Spheres(spheres))
    }

    /// Exact cones and cylinders. A hit's `v` runs from 0 at the base to 1 at the apex.
    pub fn cones(cones: &'a [Cone]) -> Self {
        Self::new(Shapes::Cones(cones))
    }

    /// Planes. Every ray is tested against each, so keep them few.
    pub fn planes(planes: &'a [Plane]) -> Self {
        Self::new(Shapes::Planes(planes))
    }

    /// Primitives of your own, or an [`Implicit`](crate::Implicit) surface.
    pub fn custom(primitives: impl Primitives + 'static) -> Self {
        Self::new(Shapes::Custom(Arc::new(primitives)))
    }

    /// Copies of `bvh`, which may hold instances itself, under affine `transforms`. One that has no
    /// inverse is never hit.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use trace::gmath::{Mat4, Ray, Vec3};
    /// use trace::{Bvh, Geometry, Sphere};
    ///
    /// let ball = [Sphere { center: Vec3::ZERO, radius: 1.0 }];
    /// let ball = Arc::new(Bvh::build(&[Geometry::spheres(&ball)])?);
    /// let row = [0.0, 3.0, 6.0].map(|x| Mat4::from_translation(x * Vec3::X));
    /// let bvh = Bvh::build(&[Geometry::instances(&ball, &row)])?;
    /// let hit = bvh.closest(&Ray::new(Vec3::new(6.0, 0.0, -5.0), Vec3::Z)).unwrap();
    /// assert_eq!((hit.t, hit.instance), (4.0, Some(2)));
    /// # Ok::<(), trace::Error>(())
    /// ```
    pub fn instances(bvh: &Arc<Bvh>, transforms: &'a [Mat4]) -> Self {
        Self::new(Shapes::Instances { bvh: Arc::clone(bvh), transforms })
    }

    /// Sets what hits report as their [`geometry`](crate::Hit::geometry). Otherwise it is the place
    /// in the list that the tree is built from.
    #[must_use]
    pub fn id(self, id: u32) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Hides the geometry from queries whose [mask](crate::Query::mask) shares no bit with this.
    #[must_use]
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Has a query's [filter](crate::Query::filter) decide on each hit, as for the holes in a leaf.
    /// Set it where the primitives are: on instances it has no effect.
    #[must_use]
    pub fn cutout(self) -> Self {
        Self { cutout: true, ..self }
    }
}

impl Shapes<'_> {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Triangles { .. } => Kind::Triangles,
            Self::Spheres(_) => Kind::Spheres,
            Self::Cones(_) => Kind::Cones,
            Self::Planes(_) => Kind::Planes,
            Self::Custom(_) => Kind::Custom,
            Self::Instances { .. } => Kind::Instance,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Triangles { triangles, .. } => triangles.len(),
            Self::Spheres(all) => all.len(),
            Self::Cones(all) => all.len(),
            Self::Planes(all) => all.len(),
            Self::Custom(all) => all.count(),
            Self::Instances { transforms, .. } => transforms.len(),
        }
    }
}
