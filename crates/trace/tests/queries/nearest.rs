//! Nearest points, against dense samples of the surfaces.

use crate::oracle::World;
use crate::properties::jumble;
use crate::support::{Mesh, affine, point};
use fastrand::Rng;
use std::sync::Arc;
use trace::gmath::{Mat4, Vec3};
use trace::{Bvh, Geometry, Plane};

/// The point of a primitive for two parameters from 0 to 1.
fn surface(world: &World, (geometry, i): (u32, usize), [s, t]: [f32; 2]) -> Vec3 {
    let (sin, cos) = (s * std::f32::consts::TAU).sin_cos();
    match geometry {
        0 => {
            let [a, b, c] = world.mesh.corners(i);
            a.lerp(b, s).lerp(c, t)
        }
        1 => {
            let (ring, height) = (t * std::f32::consts::PI).sin_cos();
            world.spheres[i].center
                + world.spheres[i].radius * Vec3::new(ring * cos, ring * sin, height)
        }
        _ => {
            let cone = world.cones[i];
            let (across, up) = (cone.apex - cone.base).normalize().any_orthonormal_pair();
            cone.base.lerp(cone.apex, t)
                + (cone.base_radius * (1.0 - t) + cone.apex_radius * t) * (across * cos + up * sin)
        }
    }
}

#[test]
fn no_sample_of_any_surface_is_nearer_and_some_sample_is_about_as_near() {
    const STEPS: usize = 150;
    let (random, mut kinds) = (&mut Rng::with_seed(1), [0; 3]);
    let world = jumble(random, 9);
    let inner = Arc::new(Bvh::build(&world.geometries()).unwrap());
    for place in [
        None,
        Some(affine(random)),
        Some(affine(random)),
        Some(Mat4::from_scale(Vec3::splat(-0.7))),
    ] {
        let outer = Bvh::build(&[Geometry::instances(&inner, &Vec::from_iter(place))]).unwrap();
        let bvh = if place.is_some() { &outer } else { &*inner };
        let grid = || {
            (0..=STEPS)
                .flat_map(|s| (0..=STEPS).map(move |t| [s, t].map(|it| it as f32 / STEPS as f32)))
        };
        let ids = [(0, 18), (1, 9), (2, 9)]
            .into_iter()
            .flat_map(|(geometry, count)| (0..count).map(move |i| (geometry, i)));
        let samples =
            Vec::from_iter(ids.map(|id| {
                (
                    id,
                    Vec::from_iter(grid().map(|it| {
                        place.unwrap_or_default().transform_point3(surface(&world, id, it))
                    })),
                )
            }));
        let centres =
            world.spheres.iter().map(|it| place.unwrap_or_default().transform_point3(it.center));
        let points = Vec::from_iter((0..50).map(|_| 1.5 * point(random)).chain(centres));
        let mut found = vec![None; points.len()];
        bvh.query().nearest_batch(&points, f32::INFINITY, &mut found);
        for (from, found) in points.into_iter().zip(found) {
            let (found, least) = (found.unwrap(), |to: Vec3, samples: &[Vec3]| {
                samples.iter().map(|it| it.distance(to)).fold(f32::MAX, f32::min)
            });
            assert!(
                samples.iter().all(|(_, samples)| least(from, samples) > found.distance - 1e-5),
                "{found:?}"
            );
            let own = &samples
                .iter()
                .find(|it| it.0 == (found.geometry, found.primitive as usize))
                .unwrap()
                .1;
            assert!(
                least(found.position, own) < 0.01
                    && (found.position.distance(from) - found.distance).abs() < 1e-5
            );
            assert!(
                bvh.nearest(from, 0.99 * found.distance).is_none()
                    && bvh.nearest(from, 1.01 * found.distance) == Some(found)
            );
            kinds[found.geometry as usize] += 1;
        }
    }
    assert!(kinds.iter().all(|&count| count > 15), "{kinds:?}");
}

#[test]
fn distances_to_a_fine_grid_and_to_a_plane_are_exact() {
    let (random, grid) = (&mut Rng::with_seed(2), Mesh::terrain(100, || 0.0));
    let plane = [Plane { point: -500.0 * Vec3::Z, normal: Vec3::new(0.0, 3.0, 4.0) }];
    let bvh = Bvh::build(&[grid.geometry().mask(1), Geometry::planes(&plane).mask(2)]).unwrap();
    for from in (0..500).map(|_| Vec3::new(50.0, 50.0, 0.0) + 70.0 * point(random)) {
        let found = bvh.nearest(from, f32::INFINITY).unwrap();
        let ([a, b, c], expected) = (
            grid.corners(found.primitive as usize),
            from.clamp(Vec3::ZERO, Vec3::new(100.0, 100.0, 0.0)),
        );
        assert!(
            (found.distance - from.distance(expected)).abs() < 1e-4
                && found.position.distance(expected) < 0.05
        );
        assert!((a + found.u * (b - a) + found.v * (c - a)).distance(found.position) < 1e-4);
        let to_plane = bvh.query().mask(2).nearest(from, f32::INFINITY).unwrap().distance;
        assert!((to_plane - (0.6 * from.y + 0.8 * (from.z + 500.0))).abs() < 1e-3);
    }
}
