use super::{Meeting, Rim, Shape, Shear, Touch, Turned, around, unit};
use crate::Cone;
use gmath::simd::{Real, V3};
use gmath::{Bounds, Vec3};

/// Stored as the base, the unit axis, and (radius at the base, its growth per unit, length).
pub(crate) struct Cones;

impl Cones {
    pub(crate) fn pack(cone: &Cone) -> [Vec3; 3] {
        let (axis, length) = (cone.apex.as_dvec3() - cone.base.as_dvec3()).normalize_and_length();
        let (radius, length) = (cone.base_radius.abs(), length as f32);
        let growth = (cone.apex_radius.abs() - radius) / length;
        [cone.base, axis.as_vec3(), Vec3::new(radius, growth, length)]
    }
}

impl Shape for Cones {
    const CROSSINGS: usize = 2;

    fn bounds([base, axis, Vec3 { x: radius, y: growth, z: length }]: [Vec3; 3]) -> Bounds {
        let Vec3 { x, y, z } = axis * axis;
        let disc = Vec3::new(y + z, z + x, x + y).map(f32::sqrt);
        let apex_radius = (radius + growth * length).abs();
        around(base, disc * radius).union(around(base + axis * length, disc * apex_radius))
    }

    /// Works with the parts of vectors that are square to the axis, and gets the discriminant from
    /// Lagrange's identity, so that a long thin tube loses no digits.
    #[inline(always)]
    fn meet<R: Real>(shape: &Turned<R>, ray: &Shear<R>, _: Rim) -> [Meeting<R>; 2] {
        let (V3 { x, y, z }, axis) = (ray.locate(shape.vectors[0]), shape.vectors[1]);
        let V3 { x: base_radius, y: growth, z: length } = shape.numbers;
        // The line starts at (-x, -y, 0) from the base.
        let (height, climb) = (-x.mul_add(axis.x, y * axis.y), ray.step().dot(axis));
        let (radius, widening) = (growth.mul_add(height, base_radius), growth * climb);
        let start = V3::new(-y * axis.z, x * axis.z, y.mul_add(axis.x, -x * axis.y));
        let drift = ray.step().cross(axis);
        let (spread, twist) =
            (drift.mul_add(radius, start * -widening), x.mul_add(drift.x, y * drift.y));
        let discriminant = spread.dot(spread) - twist * twist;

        let square = drift.dot(drift) - widening * widening;
        let linear = radius * widening - start.dot(drift);
        let constant = start.dot(start) - radius * radius;
        let (falling, root) = (linear.less(0.0), discriminant.sqrt());
        let sum = linear + R::select(falling, -root, root);
        let first_front = falling ^ ray.t_per_z.less(0.0);
        let (zero, crosses) = (R::splat(0.0), discriminant.greater(0.0));
        let mut meetings =
            [Meeting { found: crosses, t: zero, u: zero, v: zero, front: crosses }; 2];
        for (i, steps) in [sum / square, constant / sum].into_iter().enumerate() {
            let height = steps.mul_add(climb, height);
            meetings[i] = Meeting {
                found: crosses & height.greater_eq(0.0) & height.less_eq(length),
                t: (z + steps) * ray.t_per_z,
                u: zero,
                v: height / length,
                front: if i == 0 { first_front } else { !first_front },
            };
        }
        meetings
    }

    #[inline(always)]
    fn hull<R: Real>(shape: &Turned<R>, origin: V3<R>) -> Option<([V3<R>; 3], R)> {
        let (base, V3 { x: radius, y: growth, z: length }) =
            (shape.vectors[0] - origin, shape.numbers);
        let apex = shape.vectors[1].mul_add(length, base);
        Some(([base, apex, apex], radius.max(growth.mul_add(length, radius))))
    }

    #[inline(always)]
    fn touch<R: Real>(&[base, axis, numbers]: &[V3<R>; 3], point: V3<R>, _: R, v: R) -> Touch<R> {
        let V3 { x: base_radius, y: growth, z: length } = numbers;
        let outward = unit(axis.cross(point - base)).cross(axis);
        let radius = growth.mul_add(v * length, base_radius);
        let position = base + outward.mul_add(radius, axis * (v * length));
        let size = growth.abs().mul_add(length, length + base_radius * 2.0);
        Touch {
            edges: [unit(outward.mul_add(growth, axis)), V3::uniform(0.0)],
            curvature: radius.max(size * 1e-6).recip(),
            ..Touch::flat(position, unit(axis.mul_add(-growth, outward)), size)
        }
    }
}
