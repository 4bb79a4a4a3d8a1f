use super::{Meeting, Rim, Shape, Shear, Touch, Turned, around, unit};
use crate::Sphere;
use gmath::simd::{Real, V3};
use gmath::{Bounds, Vec3};

/// Stored as the centre, nothing, and the radius.
pub(crate) struct Spheres;

impl Spheres {
    pub(crate) fn pack(sphere: &Sphere) -> [Vec3; 3] {
        [sphere.center, Vec3::ZERO, Vec3::splat(sphere.radius.abs())]
    }
}

impl Shape for Spheres {
    const CROSSINGS: usize = 2;

    fn bounds([center, _, radius]: [Vec3; 3]) -> Bounds {
        around(center, radius)
    }

    /// The quadratic starts from the ray's point beside the centre, not from its origin, so a small
    /// sphere far away loses no digits.
    #[inline(always)]
    fn meet<R: Real>(shape: &Turned<R>, ray: &Shear<R>, _: Rim) -> [Meeting<R>; 2] {
        let (V3 { x, y, z }, radius) = (ray.locate(shape.vectors[0]), shape.numbers.x);
        let step_2 = ray.step().dot(ray.step());
        let moment = V3::new(x, y, ray.slope.x.mul_add(y, -ray.slope.y * x));
        let discriminant = (radius * radius).mul_add(step_2, -moment.dot(moment));
        let per_step_2 = step_2.recip();
        let middle = ray.slope.x.mul_add(x, ray.slope.y * y).mul_add(per_step_2, z) * ray.t_per_z;
        let half_chord = discriminant.sqrt() * (per_step_2 * ray.t_per_z.abs());
        let (found, zero) = (discriminant.greater(0.0), R::splat(0.0));
        let entry = Meeting { found, t: middle - half_chord, u: zero, v: zero, front: found };
        [entry, Meeting { t: middle + half_chord, front: !found, ..entry }]
    }

    #[inline(always)]
    fn hull<R: Real>(shape: &Turned<R>, origin: V3<R>) -> Option<([V3<R>; 3], R)> {
        Some(([shape.vectors[0] - origin; 3], shape.numbers.x))
    }

    #[inline(always)]
    fn touch<R: Real>(&[center, _, radius]: &[V3<R>; 3], point: V3<R>, _: R, _: R) -> Touch<R> {
        let normal = unit(point - center);
        let flat = Touch::flat(normal.mul_add(radius.x, center), normal, radius.x * 2.0);
        Touch { curvature: radius.x.recip(), ..flat }
    }
}
