//! Rays aimed straight at the seams of closed meshes.

use crate::support::{Mesh, QUALITIES, affine, closest_every_way, point};
use fastrand::Rng;
use std::sync::Arc;
use trace::gmath::{Mat4, Ray, Vec3};
use trace::{Bvh, Geometry};

fn at_seams(mesh: &Mesh, from: Vec3) -> Vec<Ray> {
    let seams = (0..mesh.triangles.len())
        .map(|i| mesh.corners(i))
        .flat_map(|[a, b, c]| [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)]);
    seams.map(|seam| Ray::new(from, seam - from)).collect()
}

#[track_caller]
fn assert_none_escapes(bvh: &Bvh, rays: &[Ray]) {
    assert!(closest_every_way(bvh.query(), rays).iter().all(Option::is_some));
    assert!(rays.iter().all(|ray| bvh.all(ray).len() % 2 == 1));
}

#[test]
fn no_ray_escapes_through_a_vertex_or_an_edge() {
    let random = &mut Rng::with_seed(1);
    let places = [
        Mat4::IDENTITY,
        affine(random),
        Mat4::from_translation(Vec3::new(900.0, -40.0, 7.0)),
        Mat4::from_scale(Vec3::splat(1e-6)),
    ];
    for (mesh, quality) in
        [Mesh::cube(), Mesh::ball(4)].iter().flat_map(|mesh| QUALITIES.map(|it| (mesh, it)))
    {
        for place in places {
            let mesh = mesh.moved(place);
            let bvh = Bvh::build_with(&[mesh.geometry()], quality).unwrap();
            for from in [Vec3::ZERO, 0.5 * point(random)] {
                assert_none_escapes(&bvh, &at_seams(&mesh, place.transform_point3(from)));
            }
        }
    }
}

#[test]
fn no_ray_escapes_a_nested_instance() {
    let (random, mesh) = (&mut Rng::with_seed(2), Mesh::ball(3));
    for _ in 0..6 {
        let (inner, outer) = (affine(random), affine(random));
        let middle = Bvh::build(&[Geometry::instances(&Arc::new(mesh.build()), &[inner])]).unwrap();
        let bvh = Bvh::build(&[Geometry::instances(&Arc::new(middle), &[outer])]).unwrap();
        assert_none_escapes(
            &bvh,
            &at_seams(
                &mesh.moved(outer * inner),
                (outer * inner).transform_point3(0.4 * point(random)),
            ),
        );
    }
}

#[test]
fn from_outside_a_closed_mesh_is_crossed_an_even_number_of_times() {
    for mesh in [Mesh::cube(), Mesh::ball(3)] {
        let bvh = mesh.build();
        for from in [Vec3::new(3.0, 0.0, 0.0), Vec3::new(1.0, 1.0, 4.0), Vec3::splat(-2.0)] {
            let counts = Vec::from_iter(at_seams(&mesh, from).iter().map(|ray| bvh.all(ray).len()));
            assert!(counts.iter().all(|count| count % 2 == 0) && counts.contains(&2));
        }
    }
}

#[test]
fn a_ray_through_the_diagonals_of_two_faces_crosses_twice() {
    let hits = Mesh::cube().build().all(&Ray::new(Vec3::new(0.25, 0.25, -3.0), Vec3::Z));
    assert_eq!(
        Vec::from_iter(hits.iter().map(|hit| (hit.t, hit.front))),
        [(2.0, true), (4.0, false)]
    );
}
