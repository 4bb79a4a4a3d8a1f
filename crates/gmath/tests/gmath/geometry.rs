//! Transforms, cameras and bounds.

use approx::assert_abs_diff_eq;
use fastrand::Rng;
use gmath::*;

pub(crate) fn vector(random: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

#[test]
fn rodrigues_agrees_with_quaternions() {
    let mut random = Rng::with_seed(1);
    for _ in 0..200 {
        let (axis, angle) = (5.0 * vector(&mut random), 12.0 * random.f32() - 6.0);
        let expected = Mat4::from_quat(Quat::from_axis_angle(axis.normalize(), angle));
        assert_abs_diff_eq!(rodrigues(axis, angle), expected, epsilon = 2e-6);
    }
    assert_eq!(rodrigues(Vec3::ZERO, 1.0), Mat4::IDENTITY);
}

#[test]
fn normals_stay_perpendicular_and_outward_under_any_affine_transform() {
    let mut random = Rng::with_seed(2);
    for scale in [1e-15, 1.0, 1e15].into_iter().cycle().take(300) {
        let [x, y, z, normal] = [(); 4].map(|()| vector(&mut random));
        let shape = Mat3::from_cols(x, y, z);
        let moved = (normal_matrix(&Mat4::from_mat3(shape * scale)) * normal).normalize();
        let (tangent, bitangent) = normal.normalize().any_orthonormal_pair();
        assert_abs_diff_eq!(moved.dot(shape * tangent), 0.0, epsilon = 1e-4);
        assert_abs_diff_eq!(moved.dot(shape * bitangent), 0.0, epsilon = 1e-4);
        assert!(moved.dot(shape * normal) > 0.0);
    }
}

#[test]
fn singular_transforms_have_a_normal_matrix() {
    let flattened = normal_matrix(&Mat4::from_scale(Vec3::new(2.0, 0.0, 3.0)));
    assert_eq!((flattened * Vec3::new(0.3, -0.5, 0.8)).normalize(), Vec3::NEG_Y);
    assert_eq!(normal_matrix(&Mat4::from_scale(Vec3::X)), Mat3::ZERO);
}

#[test]
fn only_an_odd_number_of_reflections_mirrors() {
    assert!(is_mirroring(&Mat4::from_scale(Vec3::new(-1e-20, 2e-20, 5e-21))));
    assert!(!is_mirroring(&Mat4::from_scale(Vec3::new(-1.0, -2.0, 0.5))));
}

#[test]
fn a_cameras_rays_and_matrix_describe_the_same_view() {
    let mut random = Rng::with_seed(3);
    for lens in [Lens::Perspective, Lens::Orthographic].into_iter().cycle().take(200) {
        let window = Window { left: -0.2, right: 0.9, bottom: -0.5, top: 0.1 };
        let [eye, target, up] = [(); 3].map(|()| vector(&mut random));
        let camera = Camera { lens, window, ..Camera::perspective(1.0, 1.0) };
        let camera = camera.look_at(eye, target, up).with_range(0.5, 20.0);
        let (x, y, t) = (random.f32(), random.f32(), 0.5 + 19.5 * random.f32());
        let point = camera.ray(x, y).at(t);
        let pixel = (viewport(200, 100) * camera.view_projection()).project_point3(point);
        assert_abs_diff_eq!(pixel.truncate(), Vec2::new(200.0 * x, 100.0 * y), epsilon = 2e-3);
        assert_abs_diff_eq!(camera.distance_of_depth(pixel.z), t, epsilon = 1e-4);
        assert_abs_diff_eq!((point - eye).dot((target - eye).normalize()), t, epsilon = 1e-4);
    }
}

#[test]
fn depth_runs_from_one_at_near_to_zero_at_far() {
    for camera in [Camera::perspective(1.0, 2.0), Camera::orthographic(3.0, 2.0)] {
        let matrix = camera.with_range(2.0, 50.0).view_projection();
        assert_abs_diff_eq!(matrix.project_point3(-2.0 * Vec3::Z).z, 1.0, epsilon = 1e-6);
        assert_abs_diff_eq!(matrix.project_point3(-50.0 * Vec3::Z).z, 0.0, epsilon = 1e-6);
    }
}

#[test]
fn the_top_left_ray_of_a_right_angle_points_up_and_left() {
    let ray = Camera::perspective(90f32.to_radians(), 2.0).ray(0.0, 0.0);
    assert_abs_diff_eq!(ray.direction, Vec3::new(-2.0, 1.0, -1.0), epsilon = 1e-6);
}

#[test]
fn looking_along_up_or_at_the_eye_still_gives_a_rotation() {
    for target in [Vec3::Y, Vec3::ZERO] {
        let camera = Camera::perspective(1.0, 1.0).look_at(Vec3::ZERO, target, Vec3::Y);
        assert_abs_diff_eq!(camera.orientation.determinant(), 1.0, epsilon = 1e-6);
    }
}

#[test]
fn bounds_pass_over_points_that_are_not_finite() {
    let points = [Vec3::NAN, Vec3::X, Vec3::INFINITY, -2.0 * Vec3::Y];
    let bounds: Bounds = points.into_iter().collect();
    assert_eq!(bounds, Bounds { min: -2.0 * Vec3::Y, max: Vec3::X });
    assert!(!bounds.is_empty() && Bounds::from_iter([Vec3::NAN]).is_empty());
}

#[test]
fn turned_bounds_hold_the_turned_corners() {
    let turn = Mat4::from_rotation_z(45f32.to_radians());
    let turned = Bounds { min: -Vec3::ONE, max: Vec3::ONE }.transformed(&turn);
    assert_abs_diff_eq!(turned.size(), Vec3::new(8f32.sqrt(), 8f32.sqrt(), 2.0), epsilon = 1e-6);
    assert!(Bounds::EMPTY.transformed(&turn).is_empty());
}
