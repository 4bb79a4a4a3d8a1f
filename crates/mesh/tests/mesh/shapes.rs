//! Triangulation, tessellation and normals, against areas and volumes.

use mesh::gmath::{Cone, Sphere, Vec3, rodrigues};
use mesh::{Mesh, triangulate};
use std::f32::consts::{PI, TAU};

/// Twice the area of each triangle, along its normal.
fn areas(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    triangles
        .iter()
        .map(|it| it.map(|i| positions[i as usize]))
        .map(|[a, b, c]| (b - a).cross(c - a))
        .collect()
}

#[test]
fn a_u_shape_keeps_its_notch_also_with_its_first_corner_repeated() {
    let outline = [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
        .map(|(x, y)| Vec3::new(x as f32, y as f32, 0.0));
    for corners in [&outline[..8], &outline] {
        let areas = areas(corners, &triangulate(corners));
        assert!(areas.iter().all(|area| area.z >= 0.0) && areas.iter().sum::<Vec3>().z == 10.0);
    }
}

#[test]
fn random_stars_in_any_plane_are_covered_once_and_keep_their_winding() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in (4..60).cycle().take(400) {
        let (radii, turn) = (
            Vec::from_iter((0..count).map(|_| 0.1 + random.f32())),
            rodrigues(Vec3::new(random.f32(), random.f32() - 0.5, 0.2), TAU * random.f32()),
        );
        let step = TAU / count as f32;
        let corners = Vec::from_iter(
            (0..count)
                .map(|i| turn.transform_point3((radii[i] * Vec3::X).rotate_z(step * i as f32))),
        );
        let expected: f32 =
            (0..count).map(|i| radii[i] * radii[(i + 1) % count] * step.sin()).sum();
        let areas = Vec::from_iter(
            areas(&corners, &triangulate(&corners)).iter().map(|it| it.dot(turn.z_axis.truncate())),
        );
        assert!(
            areas.iter().all(|&area| area > -1e-6)
                && (areas.iter().sum::<f32>() - expected).abs() < 1e-4
        );
    }
}

#[test]
fn tessellations_face_outwards_and_have_their_shapes_area() {
    let (mut ball, mut hat) = (Mesh::default(), Mesh::default());
    ball.add_sphere(&Sphere { center: Vec3::ONE, radius: 2.0 }, 128);
    hat.add_cone(
        &Cone { base: Vec3::ZERO, base_radius: 3.0, apex: 4.0 * Vec3::X, apex_radius: 0.0 },
        128,
    );
    for (mesh, expected) in [(ball, 16.0 * PI), (hat, 15.0 * PI)] {
        let areas = areas(&mesh.positions, &mesh.triangles);
        assert!(
            (areas.iter().map(|it| it.length() / 2.0).sum::<f32>() / expected - 1.0).abs() < 2e-3
        );
        assert!(
            areas
                .iter()
                .zip(&mesh.triangles)
                .all(|(area, it)| area.normalize().dot(mesh.normals[it[0] as usize]) > 0.99)
        );
    }
}

#[test]
fn generated_normals_are_smooth_across_seams_and_sharp_at_creases() {
    let mut round = Mesh::default();
    round.add_sphere(&Sphere { center: Vec3::ZERO, radius: 1.0 }, 64);
    let loose =
        round.triangles.as_flattened().iter().map(|&i| round.positions[i as usize]).collect();
    let mut loose = Mesh {
        positions: loose,
        triangles: (0..round.triangles.len() as u32)
            .map(|i| [3 * i, 3 * i + 1, 3 * i + 2])
            .collect(),
        ..Mesh::default()
    };
    loose.generate_normals(0.8);
    assert!(
        loose.positions.iter().zip(&loose.normals).all(|(at, normal)| at.distance(*normal) < 0.03)
    );

    let mut corner = Mesh {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Mesh::default()
    };
    corner.generate_normals(0.8);
    assert_eq!(
        Vec::from_iter(corner.triangles.iter().map(|it| it.map(|i| corner.normals[i as usize]))),
        [[Vec3::Z; 3], [Vec3::X; 3]]
    );
}

#[test]
fn tangents_point_to_the_right_of_the_image_and_split_at_a_mirror() {
    let positions = vec![Vec3::ZERO, Vec3::Y, Vec3::X, -Vec3::X];
    let uvs = positions.iter().map(|it| [it.x.abs(), 1.0 - it.y].into()).collect();
    let (normals, triangles) = (vec![Vec3::Z; 4], vec![[0, 2, 1], [0, 1, 3]]);
    let mut mesh = Mesh { positions, normals, uvs, triangles, ..Mesh::default() };
    assert_eq!(mesh.generate_tangents(false), [0, 1]);
    for (corners, side) in mesh.triangles.iter().zip([1.0, -1.0]) {
        assert_eq!(corners.map(|i| mesh.tangents[i as usize]), [(side * Vec3::X).extend(side); 3]);
    }
}
