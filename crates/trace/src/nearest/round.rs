//! The points of planes, spheres and cones that are nearest to the origin, under any linear map.

use gmath::DVec3;
use gmath::glam::DMat3;
use std::f64::consts::TAU;

/// Whether `map` only turns, mirrors and scales evenly, up to the rounding of an f32.
fn keeps_shapes(map: DMat3) -> bool {
    let gram = map.transpose() * map;
    gram.abs_diff_eq(DMat3::IDENTITY * gram.x_axis.x, 1e-6 * gram.x_axis.x)
}

pub(super) fn plane(point: DVec3, map: DMat3, normal: DVec3) -> DVec3 {
    let (a, b) = normal.any_orthonormal_pair();
    point.project_onto((map * a).cross(map * b))
}

/// For the image of the unit sphere under `map`, around `center`.
pub(super) fn sphere(center: DVec3, map: DMat3) -> DVec3 {
    if keeps_shapes(map) {
        return center - center.normalize_or(DVec3::X) * map.x_axis.length();
    }
    // The nearest point of the unit sphere solves (MᵀM + λ) x = -Mᵀ c, for the λ that gives |x| = 1
    // while the matrix is positive definite. The nudge leaves planes of symmetry, where none does.
    let gram = map.transpose() * map;
    let size = gram.diagonal().element_sum();
    let pull = map.transpose() * -center + 1e-9 * size * DVec3::new(0.53, 0.61, 0.59);
    let (mut low, mut high, mut best) = (-size, pull.length(), pull);
    for _ in 0..64 {
        let middle = 0.5 * (low + high);
        let shifted = gram + DMat3::IDENTITY * middle;
        let minors =
            [shifted.x_axis.x, shifted.x_axis.cross(shifted.y_axis).z, shifted.determinant()];
        let solution = minors.iter().all(|&minor| minor > 0.0).then(|| shifted.inverse() * pull);
        match solution.filter(|it| it.length_squared() <= 1.0) {
            Some(solution) => (high, best) = (middle, solution),
            None => low = middle,
        }
    }
    center + map * best.normalize_or(DVec3::X)
}

/// For the image under `map` of a cone as it is stored, with its base at `base`.
pub(super) fn cone(base: DVec3, map: DMat3, axis: DVec3, numbers: DVec3) -> DVec3 {
    let DVec3 { x: radius, y: growth, z: length } = numbers;
    let (across, up) = axis.normalize().any_orthonormal_pair();
    let (across, up, axis) = (map * across, map * up, map * axis);
    // A cone is made of straight lines, so only the choice of line needs a search.
    let on_line = |angle: f64| {
        let outward = across * libm::cos(angle) + up * libm::sin(angle);
        let (start, step) = (base + outward * radius, (axis + outward * growth) * length);
        start + step * (-start.dot(step) / step.dot(step)).clamp(0.0, 1.0)
    };
    if keeps_shapes(map) {
        return on_line(libm::atan2(-base.dot(up), -base.dot(across)));
    }
    const LINES: usize = 64;
    let (distance, spacing) = (|angle| on_line(angle).length_squared(), TAU / LINES as f64);
    let coarse: [f64; LINES] = std::array::from_fn(|i| distance(i as f64 * spacing));
    let dips = (0..LINES)
        .filter(|&i| coarse[i] <= coarse[(i + 1) % LINES].min(coarse[(i + LINES - 1) % LINES]));
    let refined = dips.map(|i| {
        let mut angle = i as f64 * spacing;
        for halvings in 1..28 {
            let step = spacing / f64::from(1 << halvings);
            let tried = [angle, angle - step, angle + step].map(|angle| (distance(angle), angle));
            angle = tried
                .into_iter()
                .reduce(|a, b| if b.0 < a.0 { b } else { a })
                .map_or(angle, |it| it.1);
        }
        on_line(angle)
    });
    refined.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or(DVec3::NAN)
}
