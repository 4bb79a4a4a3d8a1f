use super::{Meeting, Rim, Shape, Shear, Touch, Turned, unit};
use gmath::simd::{Real, V3, difference_of_products};
use gmath::{Bounds, Vec3};

/// Stored as their corners.
pub(crate) struct Triangles;

/// Twice the signed area between the ray and an edge. Its sign is exact, and neighbours see the same
/// two points, so no ray can pass between them.
#[inline(always)]
fn edge_function<R: Real>(from: V3<R>, to: V3<R>) -> R {
    difference_of_products(from.x, to.y, from.y, to.x)
}

/// The sign that `area` has after the ray moves by (ε, ε²).
#[inline(always)]
fn nudged<R: Real>(area: R, from: V3<R>, to: V3<R>) -> R {
    let aside = R::select(from.y.equals(to.y), to.x - from.x, from.y - to.y);
    R::select(area.equals(0.0), aside, area)
}

impl Shape for Triangles {
    const CROSSINGS: usize = 1;

    #[inline(always)]
    fn bounds([a, b, c]: [Vec3; 3]) -> Bounds {
        Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    #[inline(always)]
    fn meet<R: Real>(shape: &Turned<R>, ray: &Shear<R>, rim: Rim) -> [Meeting<R>; 2] {
        let [a, b, c] = shape.vectors;
        let (a, b, c) = (ray.locate(a), ray.locate(b), ray.locate(c));
        let (w, u, v) = (edge_function(b, c), edge_function(c, a), edge_function(a, b));
        let [p, q, r] = match rim {
            Rim::Shared => [w, u, v],
            Rim::Exclusive => [nudged(w, b, c), nudged(u, c, a), nudged(v, a, b)],
        };
        let found = p.min(q).min(r).greater_eq(0.0) | p.max(q).max(r).less_eq(0.0);
        let per_area = (w + u + v).recip();
        let (u, v) = (u * per_area, v * per_area);
        let t = v.mul_add(c.z - a.z, u.mul_add(b.z - a.z, a.z)) * ray.t_per_z;
        [Meeting { found, t, u, v, front: per_area.less(0.0) ^ ray.t_per_z.less(0.0) }; 2]
    }

    #[inline(always)]
    fn hull<R: Real>(shape: &Turned<R>, origin: V3<R>) -> Option<([V3<R>; 3], R)> {
        let [a, b, c] = shape.vectors;
        Some(([a - origin, b - origin, c - origin], R::splat(0.0)))
    }

    #[inline(always)]
    fn touch<R: Real>(&[a, b, c]: &[V3<R>; 3], _: V3<R>, u: R, v: R) -> Touch<R> {
        let (p, q) = (b - a, c - a);
        let normal = V3::new(
            difference_of_products(p.y, q.z, p.z, q.y),
            difference_of_products(p.z, q.x, p.x, q.z),
            difference_of_products(p.x, q.y, p.y, q.x),
        );
        let size = p.abs().max_component().max(q.abs().max_component());
        Touch { edges: [p, q], ..Touch::flat(a + q.mul_add(v, p * u), unit(normal), size) }
    }
}
