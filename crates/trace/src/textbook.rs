//! The two classic tests, as courses teach them. A [`Bvh`](crate::Bvh) uses sturdier relatives.

use crate::Crossing;
use gmath::{Bounds, Ray, Vec3};

/// Möller and Trumbore's test of a ray against a triangle, from either side: Cramer's rule on
/// `origin + t·direction = (1 - u - v)·a + u·b + v·c`.
///
/// It has no epsilon, so it works at any scale, but rounding can let a ray slip between two
/// triangles that share an edge.
///
/// ```
/// use trace::gmath::{Ray, Vec3};
///
/// let ray = Ray::new(Vec3::new(0.25, 0.5, 2.0), -Vec3::Z);
/// let hit = trace::moller_trumbore(&ray, [Vec3::ZERO, Vec3::X, Vec3::Y]).unwrap();
/// assert_eq!((hit.t, hit.u, hit.v, hit.front), (2.0, 0.25, 0.5, true));
/// ```
pub fn moller_trumbore(ray: &Ray, [a, b, c]: [Vec3; 3]) -> Option<Crossing> {
    let (to_b, to_c, to_origin) = (b - a, c - a, ray.origin - a);
    let (across_c, across_b) = (ray.direction.cross(to_c), to_origin.cross(to_b));
    let determinant = across_c.dot(to_b);
    let [t, u, v] = [across_b.dot(to_c), across_c.dot(to_origin), across_b.dot(ray.direction)]
        .map(|volume| volume / determinant);
    let inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
    (inside && ray.t_min < t && t < ray.t_max).then_some(Crossing {
        t,
        u,
        v,
        front: determinant > 0.0,
    })
}

/// The slab test: the range of `t` in which a ray is inside a box, faces included. A flat box is
/// hit, and so is a box along whose face the ray runs.
///
/// ```
/// use trace::gmath::{Bounds, Ray, Vec3};
///
/// let square = Bounds { min: Vec3::new(0.0, 0.0, 1.0), max: Vec3::ONE };
/// assert_eq!(trace::slab_test(&Ray::new(Vec3::ZERO, Vec3::Z), &square), Some((1.0, 1.0)));
/// ```
pub fn slab_test(ray: &Ray, bounds: &Bounds) -> Option<(f32, f32)> {
    let (mut entry, mut exit) = (ray.t_min, ray.t_max);
    for axis in 0..3 {
        let step = ray.direction[axis];
        let [low, high] =
            [bounds.min, bounds.max].map(|corner| (corner[axis] - ray.origin[axis]) / step);
        let (near, far) = if step.is_sign_negative() { (high, low) } else { (low, high) };
        // A ray in a face gives 0 / 0, and `max` and `min` pass over a NaN.
        (entry, exit) = (entry.max(near), exit.min(far));
    }
    let sound = ray.origin.is_finite() && ray.direction.is_finite() && ray.t_min <= ray.t_max;
    let finite = entry < f32::INFINITY && exit > f32::NEG_INFINITY;
    (sound && finite && !bounds.is_empty() && entry <= exit).then_some((entry, exit))
}
