//! Curves and patches, against Bernstein's polynomials.

use fastrand::Rng;
use mesh::gmath::Vec3;
use mesh::{Curve, Error, Patch};

fn points(random: &mut Rng, count: usize) -> Vec<Vec3> {
    (0..count).map(|_| Vec3::new(random.f32(), random.f32(), random.f32())).collect()
}

fn bernstein(points: &[Vec3], t: f32) -> Vec3 {
    let degree = points.len() as i32 - 1;
    let choose = |i: i32| (0..i).map(|it| (degree - it) as f32 / (it + 1) as f32).product::<f32>();
    (0..)
        .zip(points)
        .map(|(i, point)| point * choose(i) * t.powi(i) * (1.0 - t).powi(degree - i))
        .sum()
}

#[test]
fn a_curve_its_parts_and_its_tangents_follow_bernstein() {
    let mut random = Rng::with_seed(1);
    for count in (1..8).cycle().take(200) {
        let (curve, t, cut) = (Curve(points(&mut random, count)), random.f32(), random.f32());
        let (at, [before, after]) = (|t| bernstein(&curve.0, t), curve.split(cut));
        assert!(curve.point(t).abs_diff_eq(at(t), 1e-5));
        assert!(before.point(t).abs_diff_eq(at(t * cut), 1e-5));
        assert!(after.point(t).abs_diff_eq(at(cut + t * (1.0 - cut)), 1e-5));
        assert!(
            curve.derivative().point(t).abs_diff_eq((at(t + 2e-3) - at(t - 2e-3)) / 4e-3, 5e-3)
        );
    }
}

#[test]
fn a_flattened_curve_keeps_within_its_tolerance() {
    let mut random = Rng::with_seed(2);
    for _ in 0..50 {
        let mut curve = Curve(points(&mut random, 5));
        curve.0[4] = curve.0[random.usize(..2) * 4];
        let line = curve.flatten(1e-3);
        for point in (0..=100).map(|it| bernstein(&curve.0, it as f32 / 100.0)) {
            let is_near = |&[a, b]: &[Vec3; 2]| {
                let along = ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
                point.distance(a.lerp(b, along)) < 1.01e-3
            };
            assert!(line.array_windows().any(is_near) && line.len() < 100);
        }
    }
    assert!(Curve(points(&mut random, 4)).flatten(-1.0).len() <= 65_537);
}

#[test]
fn a_patch_is_a_curve_of_curves_and_its_triangles_face_along_its_normals() {
    let mut random = Rng::with_seed(3);
    let grid = (0..12).map(|i| Vec3::new((i % 4) as f32, (i / 4) as f32, random.f32()));
    let (net, u, v) = (Vec::from_iter(grid), 0.3, 0.8);
    let patch = Patch::new(&net, 4).unwrap();
    let rows = Vec::from_iter(net.chunks(4).map(|row| bernstein(row, u)));
    assert!(patch.point(u, v).abs_diff_eq(bernstein(&rows, v), 1e-5));
    let mesh = Patch::tessellate(&[patch], 40);
    for corners in &mesh.triangles {
        let [a, b, c] = corners.map(|it| mesh.positions[it as usize]);
        assert!((b - a).cross(c - a).normalize().dot(mesh.normals[corners[0] as usize]) > 0.997);
    }
    assert_eq!([Patch::new(&net, 5), Patch::new(&net, 0)], [const { Err(Error::ControlNet) }; 2]);
}

#[test]
fn patches_meet_without_a_crack_whichever_way_they_run_and_poles_have_normals() {
    let mut random = Rng::with_seed(4);
    let (first, mut second) = (points(&mut random, 16), points(&mut random, 16));
    (0..4).for_each(|i| second[4 * i] = first[3 - i]);
    let mesh = Patch::tessellate(&[&first, &second].map(|it| Patch::new(it, 4).unwrap()), 7);
    assert!((0..8).all(|i| mesh.positions[7 - i] == mesh.positions[64 + 8 * i]));

    let fan = [[Vec3::splat(0.3); 3], [Vec3::Y, Vec3::X + Vec3::Y, Vec3::X].map(|it| it + 0.3)];
    assert!(
        Patch::new(fan.as_flattened(), 3).unwrap().normal(0.37, 0.0).abs_diff_eq(Vec3::Z, 1e-3)
    );
}
