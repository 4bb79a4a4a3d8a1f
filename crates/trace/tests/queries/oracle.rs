//! Brute force in f64, by formulas other than the library's.

use crate::support::Mesh;
use trace::gmath::{DVec3, Ray, Vec3};
use trace::{Cone, Hit, Plane, Sphere};

/// A crossing of a ray's line, or a near miss.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truth {
    pub(crate) t: f64,
    pub(crate) id: (u32, u32),
    /// Outward.
    pub(crate) normal: DVec3,
    /// How far the ray is from no longer hitting; negative for a miss.
    pub(crate) margin: f64,
}

#[derive(Default)]
pub(crate) struct World {
    pub(crate) mesh: Mesh,
    pub(crate) spheres: Vec<Sphere>,
    pub(crate) cones: Vec<Cone>,
    pub(crate) planes: Vec<Plane>,
}

fn roots(a: f64, b: f64, c: f64) -> Vec<f64> {
    let root = (b * b - 4.0 * a * c).max(0.0).sqrt();
    vec![(-b - root) / (2.0 * a), (-b + root) / (2.0 * a)]
}

fn triangle(origin: DVec3, direction: DVec3, corners: [Vec3; 3]) -> (f64, DVec3, f64) {
    let corners = corners.map(|it| it.as_dvec3());
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
    let t = normal.dot(corners[0] - origin) / normal.dot(direction);
    let inward = |i: usize| {
        normal
            .cross(corners[(i + 1) % 3] - corners[i])
            .normalize()
            .dot(origin + t * direction - corners[i])
    };
    (t, normal, inward(0).min(inward(1)).min(inward(2)) * normal.dot(direction.normalize()).abs())
}

impl World {
    pub(crate) fn geometries(&self) -> [trace::Geometry<'_>; 4] {
        use trace::Geometry;
        [
            self.mesh.geometry(),
            Geometry::spheres(&self.spheres),
            Geometry::cones(&self.cones),
            Geometry::planes(&self.planes),
        ]
    }

    /// In order along the ray, or `None` if some crossing is within `doubt` of going either way.
    pub(crate) fn crossings(&self, ray: &Ray, doubt: f64) -> Option<Vec<Truth>> {
        let (origin, direction, mut all) =
            (ray.origin.as_dvec3(), ray.direction.as_dvec3(), Vec::new());
        for i in 0..self.mesh.triangles.len() {
            let (t, normal, margin) = triangle(origin, direction, self.mesh.corners(i));
            all.push(Truth { t, id: (0, i as u32), normal, margin });
        }
        for (sphere, i) in self.spheres.iter().zip(0..) {
            let (from, radius) = (origin - sphere.center.as_dvec3(), f64::from(sphere.radius));
            let margin = radius - from.reject_from(direction).length();
            for t in roots(
                direction.length_squared(),
                2.0 * from.dot(direction),
                from.length_squared() - radius * radius,
            ) {
                all.push(Truth { t, id: (1, i), normal: (from + t * direction) / radius, margin });
            }
        }
        for (cone, i) in self.cones.iter().zip(0..) {
            let (axis, length) =
                (cone.apex.as_dvec3() - cone.base.as_dvec3()).normalize_and_length();
            let (from, slope) = (
                origin - cone.base.as_dvec3(),
                f64::from(cone.apex_radius - cone.base_radius) / length,
            );
            let radius_at =
                |t: f64| f64::from(cone.base_radius) + slope * (from + t * direction).dot(axis);
            let radial = |t: f64| (from + t * direction).reject_from(axis);
            let excess = |t: f64| radial(t).length_squared() - radius_at(t).powi(2);
            let (a, b) = (
                (excess(1.0) + excess(-1.0)) / 2.0 - excess(0.0),
                (excess(1.0) - excess(-1.0)) / 2.0,
            );
            let deepest = -b / (2.0 * a);
            let depth = (radius_at(deepest).abs() - radial(deepest).length()) * a.signum();
            for t in roots(a, b, excess(0.0)) {
                let (height, normal) = (
                    (from + t * direction).dot(axis),
                    (radial(t).normalize() - slope * axis).normalize(),
                );
                let to_rim = height.min(length - height)
                    * normal.dot(direction.normalize()).abs().max(if depth > 0.0 {
                        0.0
                    } else {
                        1.0
                    });
                all.push(Truth { t, id: (2, i), normal, margin: depth.min(to_rim) });
            }
        }
        for (plane, i) in self.planes.iter().zip(0..) {
            let normal = plane.normal.as_dvec3().normalize();
            let t = normal.dot(plane.point.as_dvec3() - origin) / normal.dot(direction);
            all.push(Truth {
                t,
                id: (3, i),
                normal,
                margin: 0.1 * normal.dot(direction.normalize()).abs(),
            });
        }
        for truth in &mut all {
            let in_range = (truth.t - f64::from(ray.t_min)).min(f64::from(ray.t_max) - truth.t);
            truth.margin = if truth.margin.is_nan() {
                -1.0
            } else {
                truth.margin.min(in_range * truth.normal.dot(direction).abs().max(doubt))
            };
        }
        all.retain(|truth| truth.margin > -doubt);
        all.sort_by(|a, b| a.t.total_cmp(&b.t));
        let apart =
            all.array_windows().all(|[a, b]| (b.t - a.t) * direction.length() > 20.0 * doubt);
        (apart && all.iter().all(|truth| truth.margin > doubt)).then_some(all)
    }
}

#[track_caller]
pub(crate) fn assert_same(ray: &Ray, hit: &Hit, truth: &Truth, doubt: f64) {
    let approach = truth.normal.dot(ray.direction.as_dvec3());
    assert_eq!(((hit.geometry, hit.primitive), hit.front), (truth.id, approach < 0.0), "{ray:?}");
    let off_surface = (f64::from(hit.t) - truth.t) * approach;
    assert!(
        off_surface.abs() < doubt * (1.0 + 0.1 * truth.t.abs()),
        "{ray:?}: {hit:?} is not {truth:?}"
    );
}
