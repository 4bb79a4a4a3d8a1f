use super::{Meeting, Rim, Shape, Shear, Touch, Turned};
use crate::Plane;
use crate::tree::REACH;
use gmath::simd::{Real, V3};
use gmath::{Bounds, Vec3};

/// Stored as a point, the unit normal, and nothing.
pub(crate) struct Planes;

impl Planes {
    pub(crate) fn pack(plane: &Plane) -> [Vec3; 3] {
        [plane.point, plane.normal.as_dvec3().normalize_or(gmath::DVec3::NAN).as_vec3(), Vec3::ZERO]
    }
}

impl Shape for Planes {
    const CROSSINGS: usize = 1;

    fn bounds(_: [Vec3; 3]) -> Bounds {
        Bounds { min: Vec3::splat(-REACH), max: Vec3::splat(REACH) }
    }

    #[inline(always)]
    fn meet<R: Real>(shape: &Turned<R>, ray: &Shear<R>, _: Rim) -> [Meeting<R>; 2] {
        let [point, normal, _] = shape.vectors;
        let approach = normal.dot(ray.step());
        let z = normal.dot(point - ray.origin) / approach;
        let (front, zero) = (approach.less(0.0) ^ ray.t_per_z.less(0.0), R::splat(0.0));
        [Meeting { found: z.abs().less(0.5 * REACH), t: z * ray.t_per_z, u: zero, v: zero, front };
            2]
    }

    #[inline(always)]
    fn hull<R: Real>(_: &Turned<R>, _: V3<R>) -> Option<([V3<R>; 3], R)> {
        None
    }

    #[inline(always)]
    fn touch<R: Real>(&[anchor, normal, _]: &[V3<R>; 3], point: V3<R>, _: R, _: R) -> Touch<R> {
        let offset = point - anchor;
        let position = normal.mul_add(-normal.dot(offset), point);
        Touch::flat(position, normal, offset.abs().dot(normal.abs()))
    }
}
