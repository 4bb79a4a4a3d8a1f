//! The formulas and the worked values that graphics courses give, against glam's operations and ours.

use crate::geometry::vector;
use approx::assert_abs_diff_eq;
use fastrand::Rng;
use gmath::glam::{EulerRot, camera::rh};
use gmath::*;

fn matrix(random: &mut Rng) -> Mat3 {
    Mat3::from_cols(vector(random), vector(random), vector(random))
}

fn cases(seed: u64, mut check: impl FnMut(&mut Rng)) {
    let mut random = Rng::with_seed(seed);
    (0..300).for_each(|_| check(&mut random));
}

#[test]
fn the_worked_values_hold() {
    // A 2x3 and a 3x2 matrix, padded with zeros.
    let wide = Mat3::from_rows_array(&[2.0, 6.0, 1.0, 5.0, 2.0, 4.0, 0.0, 0.0, 0.0]);
    let tall = Mat3::from_rows_array(&[1.0, 4.0, 0.0, 2.0, 5.0, 0.0, 3.0, 6.0, 0.0]);
    assert_eq!(Mat2::from_mat3(wide * tall).to_rows_array(), [17.0, 44.0, 21.0, 54.0]);

    let singular = Mat3::from_rows_array(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    assert_eq!((singular.determinant(), singular.try_inverse()), (0.0, None));
    let adjugate = Mat2::from_rows_array(&[2.0, 5.0, 1.0, 3.0]).adjugate();
    assert_eq!(adjugate.to_rows_array(), [3.0, -5.0, -1.0, 2.0]);
    assert_eq!(planar::shear(1.0, 0.0).transform_point2(Vec2::new(3.0, 4.0)), Vec2::new(7.0, 4.0));
    assert_eq!(Vec3::new(1.0, 2.0, 3.0).dot(Vec3::new(4.0, 5.0, 6.0)), 32.0);
    assert_eq!(Vec3::X.cross(Vec3::Z), Vec3::new(0.0, -1.0, 0.0));

    let squeezed = |z: f32| squeeze::frustum_to_box(-1.0, -3.0).project_point3(z * Vec3::Z).z;
    assert_eq!([-1.0, -2.0, -3.0].map(squeezed), [-1.0, -2.5, -3.0]);
}

#[test]
fn products_of_vectors_follow_their_formulas() {
    cases(1, |random| {
        let (a, b) = (vector(random), vector(random));
        let cross = Vec3::new(a.y * b.z - b.y * a.z, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        assert_eq!(a.cross(b), cross);
        assert_abs_diff_eq!(cross_matrix(a) * b, cross, epsilon = 1e-6);
        let lengths = a.length() * b.length();
        assert_abs_diff_eq!(lengths * a.angle_between(b).cos(), a.dot(b), epsilon = 1e-5);
        assert_abs_diff_eq!(b.project_onto(a), a * (a.dot(b) / a.dot(a)), epsilon = 1e-5);
        assert_abs_diff_eq!(b.project_onto(a) + b.reject_from(a), b, epsilon = 1e-6);
    });
}

#[test]
fn a_point_is_inside_just_where_its_weights_are_all_positive() {
    assert!(planar::side(Vec2::ZERO, Vec2::X, Vec2::Y) > 0.0);
    assert!(planar::is_inside([Vec2::ZERO, Vec2::X, Vec2::Y], Vec2::splat(0.5)));
    assert!(!planar::is_inside([Vec2::ZERO, Vec2::X, 2.0 * Vec2::X], Vec2::X));
    cases(2, |random| {
        let [a, b, c, shares] = [(); 4].map(|()| vector(random).truncate());
        let weights = shares.extend(1.0 - shares.element_sum());
        let point = a * weights.x + b * weights.y + c * weights.z;
        if planar::side(a, b, c).abs() > 0.05 {
            let found = planar::barycentrics([a, b, c], point).unwrap();
            assert_abs_diff_eq!(found, weights, epsilon = 1e-4);
            assert_eq!(planar::is_inside([a, b, c], point), weights.min_element() > 0.0);
        }
    });
}

#[test]
fn a_matrix_times_its_adjugate_is_its_determinant() {
    cases(3, |random| {
        let three = matrix(random);
        let two = Mat2::from_mat3(three);
        let four = Mat4::from_cols_array(&[(); 16].map(|()| random.f32() - 0.5));
        assert_abs_diff_eq!(
            two * two.adjugate(),
            Mat2::IDENTITY * two.determinant(),
            epsilon = 1e-6
        );
        assert_abs_diff_eq!(
            three * three.adjugate(),
            Mat3::IDENTITY * three.determinant(),
            epsilon = 1e-6
        );
        assert_abs_diff_eq!(
            four * four.adjugate(),
            Mat4::IDENTITY * four.determinant(),
            epsilon = 1e-6
        );
        let other = matrix(random);
        assert_abs_diff_eq!((three * other).transpose(), other.transpose() * three.transpose());
    });
}

#[test]
fn an_svd_is_two_rotations_and_a_scale_at_any_rank_and_size() {
    cases(4, |random| {
        let rank = Mat3::from_diagonal([(); 3].map(|()| f32::from(random.u8(..4) > 0)).into());
        let (own, size) =
            (matrix(random) * rank * matrix(random), [1e-20, 1.0, 1e20][random.usize(..3)]);
        let Svd { left, scales, right } = (own * size).svd();
        assert_abs_diff_eq!(
            left * Mat3::from_diagonal(scales / size) * right.transpose(),
            own,
            epsilon = 1e-5
        );
        assert_abs_diff_eq!(left * left.transpose(), Mat3::IDENTITY, epsilon = 1e-6);
        assert_abs_diff_eq!(right.adjugate(), right.transpose(), epsilon = 1e-6);
        assert!(scales.x >= scales.y && scales.y >= scales.z && scales.z >= 0.0);

        let own = Mat2::from_mat3(rank * own);
        let Svd { left, scales, right } = own.svd();
        assert_abs_diff_eq!(
            left * Mat2::from_diagonal(scales) * right.transpose(),
            own,
            epsilon = 1e-5
        );
        assert_abs_diff_eq!(right.determinant() * left.determinant().abs(), 1.0, epsilon = 1e-6);
        assert!(scales.x >= scales.y && scales.y >= 0.0);
    });
}

#[test]
fn eigenpairs_are_the_directions_that_a_map_keeps() {
    let values = |matrix: Mat3| Vec::from_iter(matrix.eigenpairs().into_iter().map(|it| it.0));
    cases(5, |random| {
        let (axis, basis) =
            (vector(random).normalize(), Mat3::IDENTITY * 2.0 + matrix(random) * 0.7);
        for scales in [[3.0, 1.0, -2.0], [2.0, 2.0, 0.5], [1.5; 3], [1.0, 0.0, 0.0]] {
            let own = basis * Mat3::from_diagonal(scales.into()) * basis.inverse();
            assert_abs_diff_eq!(values(own)[..], scales[..], epsilon = 1e-4);
            for (value, vector) in own.eigenpairs() {
                assert_abs_diff_eq!(own * vector, vector * value, epsilon = 1e-4);
            }
        }
        let [(one, found)] = Mat3::from_axis_angle(axis, 0.1 + random.f32()).eigenpairs()[..]
        else {
            panic!("a rotation keeps just its axis");
        };
        assert_abs_diff_eq!(one * found.dot(axis).abs(), 1.0, epsilon = 1e-5);
        let slide = Mat3::from_mat4(shear(axis.any_orthonormal_vector(), axis));
        assert_abs_diff_eq!(values(slide)[..], [1.0; 2][..], epsilon = 2e-3);
    });
    assert_eq!(Mat2::from_angle(1.0).eigenpairs(), []);
    assert_eq!(Mat2::ZERO.eigenpairs().len(), 2);
    let mirror = Mat2::from_mat3(planar::reflection(Vec2::new(4.0, 3.0))).eigenpairs();
    assert_abs_diff_eq!(mirror[0].1 * mirror[0].0, Vec2::new(0.8, 0.6), epsilon = 1e-6);
    assert_abs_diff_eq!(mirror[1].1 * mirror[1].0, Vec2::new(0.6, -0.8), epsilon = 1e-6);
}

#[test]
fn translation_moves_points_and_leaves_vectors() {
    let (shift, at) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0));
    assert_eq!(Mat4::from_translation(shift) * at.extend(1.0), (at + shift).extend(1.0));
    assert_eq!(Mat4::from_translation(shift) * at.extend(0.0), at.extend(0.0));
    assert_eq!(Vec3::from_homogeneous(at.to_homogeneous() * -2.0), at);
    let planar = Mat3::from_translation(shift.truncate());
    assert_eq!(planar.transform_point2(Vec2::ONE), Vec2::new(2.0, 3.0));
    assert_eq!(planar.transform_vector2(Vec2::ONE), Vec2::ONE);
}

#[test]
fn every_form_of_a_rotation_agrees() {
    cases(6, |random| {
        let (angles, axis, at) = (3.0 * vector(random), vector(random), vector(random));
        let [(sx, cx), (sy, cy), (sz, cz)] = angles.to_array().map(f32::sin_cos);
        let rx = Mat3::from_rows_array(&[1.0, 0.0, 0.0, 0.0, cx, -sx, 0.0, sx, cx]);
        let ry = Mat3::from_rows_array(&[cy, 0.0, sy, 0.0, 1.0, 0.0, -sy, 0.0, cy]);
        let rz = Mat3::from_rows_array(&[cz, -sz, 0.0, sz, cz, 0.0, 0.0, 0.0, 1.0]);
        let euler = Mat3::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z);
        assert_abs_diff_eq!(euler, rx * ry * rz, epsilon = 1e-6);
        assert_abs_diff_eq!(Mat3::from_angle(angles.z), rz, epsilon = 1e-6);

        let (sin, cos) = (angles.x / 2.0).sin_cos();
        let turn = Quat::from_vec4((axis.normalize() * sin).extend(cos));
        let sandwich = (turn * Quat::from_vec4(at.extend(0.0)) * turn.conjugate()).xyz();
        assert_abs_diff_eq!(turn * at, sandwich, epsilon = 1e-5);
        assert_abs_diff_eq!(rodrigues_vector(axis, angles.x, at), sandwich, epsilon = 1e-5);
        let about_line = about(angles, rodrigues(axis, angles.x));
        assert_abs_diff_eq!(
            about_line.transform_point3(angles + at),
            angles + sandwich,
            epsilon = 1e-5
        );
    });
}

#[test]
fn mirrors_frames_and_planes_keep_what_they_should() {
    cases(7, |random| {
        let [point, normal, up, at] = [(); 4].map(|()| vector(random));
        let mirrored = reflection(Plane { point, normal }).transform_point3(point + at);
        assert_abs_diff_eq!(mirrored, point + at.reflect(normal.normalize()), epsilon = 1e-5);

        let basis = orthonormal_basis(normal, up).unwrap();
        let into_frame = Mat4::from_mat3_translation(basis, point).inverse();
        assert_abs_diff_eq!(
            into_frame,
            rh::view::look_to_mat4(point, -normal.normalize(), up.normalize()),
            epsilon = 1e-4
        );
        let frame =
            planar::frame(Mat2::from_cols(normal.truncate(), up.truncate()), point.truncate());
        let expected = (point + normal * at.x + up * at.y).truncate();
        assert_abs_diff_eq!(frame.transform_point2(at.truncate()), expected, epsilon = 1e-6);

        let transform = Mat4::from_mat3_translation(matrix(random), up);
        let plane = Plane { point, normal }.transformed(&transform);
        let on_plane = transform.transform_point3(point + normal.cross(at));
        assert_abs_diff_eq!((on_plane - plane.point).dot(plane.normal), 0.0, epsilon = 1e-5);
    });
    assert_eq!(orthonormal_basis(Vec3::Y, -Vec3::Y), None);
}

#[test]
fn the_squeezed_projection_is_ours_but_for_signs_and_the_range_of_depth() {
    let half_depth =
        Mat4::from_translation(0.5 * Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.5));
    cases(8, |random| {
        let [low, size] = [vector(random), vector(random).abs() + 0.2];
        let (near, far) = (size.z, size.z + 1.0 + 50.0 * random.f32());
        let window =
            Window { left: low.x, right: low.x + size.x, bottom: low.y, top: low.y + size.y };
        let ours = Camera::frustum(window, near, far).projection();
        assert_abs_diff_eq!(
            half_depth * -squeeze::perspective(window, -near, -far),
            ours,
            epsilon = 1e-4
        );
        let parallel = Camera { window, ..Camera::orthographic(1.0, 1.0) }.with_range(near, far);
        assert_abs_diff_eq!(
            half_depth * squeeze::orthographic(window, -near, -far),
            parallel.projection(),
            epsilon = 1e-4
        );

        let top = near * (size.x / 2.0).tan();
        let window = Window { left: -top * size.y, right: top * size.y, bottom: -top, top };
        let by_angle = Camera::perspective(size.x, size.y).with_range(near, far).projection();
        assert_abs_diff_eq!(
            by_angle,
            Camera::frustum(window, near, far).projection(),
            epsilon = 1e-4
        );
    });
}
