use gmath::{Bounds, Ray, Vec3};

/// Primitives that the caller defines, numbered from 0.
///
/// ```
/// use trace::gmath::{Bounds, Ray, Vec3};
/// use trace::{Bvh, Crossing, Geometry, Primitives};
///
/// /// The unit disc in the plane z = 0.
/// struct Disc;
///
/// impl Primitives for Disc {
///     fn count(&self) -> usize {
///         1
///     }
///     fn bounds(&self, _: usize) -> Bounds {
///         Bounds { min: Vec3::new(-1.0, -1.0, 0.0), max: Vec3::new(1.0, 1.0, 0.0) }
///     }
///     fn intersect(&self, _: usize, ray: &Ray) -> Option<Crossing> {
///         let t = -ray.origin.z / ray.direction.z;
///         let Vec3 { x: u, y: v, .. } = ray.at(t);
///         (u.hypot(v) <= 1.0).then_some(Crossing { t, u, v, front: ray.direction.z < 0.0 })
///     }
///     fn normal(&self, _: usize, _: Vec3) -> Vec3 {
///         Vec3::Z
///     }
/// }
///
/// let bvh = Bvh::build(&[Geometry::custom(Disc)])?;
/// assert!(bvh.any(&Ray::new(Vec3::new(0.6, 0.6, 1.0), -Vec3::Z)));
/// assert!(!bvh.any(&Ray::new(Vec3::new(0.8, 0.8, 1.0), -Vec3::Z)));
/// # Ok::<(), trace::Error>(())
/// ```
pub trait Primitives: Send + Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// A box around one. It may be infinite.
    fn bounds(&self, primitive: usize) -> Bounds;

    /// The first place beyond `ray.t_min` where the ray crosses one. A crossing outside the ray's
    /// range is ignored. Later ones are asked for by raising `t_min`, up to 256 times a ray.
    fn intersect(&self, primitive: usize, ray: &Ray) -> Option<Crossing>;

    /// The way the front faces at a point of the surface, of any length.
    fn normal(&self, primitive: usize, point: Vec3) -> Vec3;

    /// The point of the surface that is nearest to `point`. Without this, [nearest-point
    /// queries](crate::Query::nearest) pass the primitive over.
    fn nearest(&self, _primitive: usize, _point: Vec3) -> Option<Vec3> {
        None
    }
}

/// Where a ray crosses one of some [`Primitives`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// The place along the ray.
    pub t: f32,
    /// Handed on as [`Hit::u`](crate::Hit::u).
    pub u: f32,
    /// Handed on as [`Hit::v`](crate::Hit::v).
    pub v: f32,
    /// Whether the ray arrives on the front.
    pub front: bool,
}
