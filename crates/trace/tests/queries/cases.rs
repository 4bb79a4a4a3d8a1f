//! Small inputs of the kinds that break ray tracers.

use crate::oracle::World;
use crate::properties::check;
use crate::support::{Mesh, QUALITIES, closest_every_way, on_threads, point, rays};
use fastrand::Rng;
use trace::gmath::{Bounds, Mat4, Ray, Vec3};
use trace::{Bvh, Error, Geometry, Hit};

fn hit(mesh: &Mesh, ray: Ray) -> Option<Hit> {
    closest_every_way(mesh.build().query(), &[ray])[0]
}

#[test]
fn a_ray_that_skims_past_a_sliver_misses_it() {
    let (random, mut misses, mut hits) = (&mut Rng::with_seed(4), 0, 0);
    for _ in 0..400 {
        let turn = Mat4::from_translation(point(random))
            * trace::gmath::rodrigues(point(random), 6.0 * random.f32());
        let mesh = Mesh::loose([[Vec3::ZERO, Vec3::X, Vec3::new(0.5, 1e-4, 0.0)]]).moved(turn);
        let (through, direction) = (
            Vec3::new(2.0 * random.f32() - 0.5, 4e-4 * random.f32() - 1.5e-4, 0.0),
            Vec3::new(1.0, 0.0, 0.0087),
        );
        let ray =
            Ray::new(turn.transform_point3(through - direction), turn.transform_vector3(direction));
        let (found, bounds) = (hit(&mesh, ray), Bounds::from_iter(mesh.corners(0)));
        assert!(found.is_none_or(|it| {
            ray.at(it.t).clamp(bounds.min, bounds.max).distance(ray.at(it.t)) < 2e-6
        }));
        if let Some(truths) = (World { mesh, ..World::default() }).crossings(&ray, 3e-7) {
            assert_eq!(found.is_some(), !truths.is_empty());
            misses += usize::from(found.is_none());
        }
        hits += usize::from(found.is_some());
    }
    assert!(misses > 100 && hits > 10, "{misses} {hits}");
}

#[test]
fn a_box_of_no_thickness_is_hit() {
    let square =
        Mesh::terrain(1, || 1.0).moved(Mat4::from_translation(Vec3::new(-0.25, -0.5, 0.0)));
    assert_eq!(hit(&square, Ray::new(Vec3::ZERO, Vec3::Z)).unwrap().t, 1.0);
}

#[test]
fn rays_in_the_faces_of_boxes_hit_the_grid_points_below_them() {
    let random = &mut Rng::with_seed(6);
    let mesh = Mesh::terrain(40, || random.f32());
    let rays = Vec::from_iter(mesh.positions.iter().map(|it| Ray::new(it.with_z(5.0), -Vec3::Z)));
    for (vertex, hit) in closest_every_way(mesh.build().query(), &rays).into_iter().enumerate() {
        let hit = hit.unwrap();
        assert!((5.0 - hit.t - mesh.positions[vertex].z).abs() < 1e-6);
        assert!(mesh.triangles[hit.primitive as usize].contains(&(vertex as u32)));
    }
}

#[test]
fn negative_zero_is_zero() {
    let [plus, minus] = [0.0, -0.0].map(|zero| {
        hit(&Mesh::cube(), Ray::new(Vec3::new(0.5, 1.0, -3.0), Vec3::new(zero, zero, 1.0)))
    });
    assert_eq!((plus.unwrap().t, plus), (2.0, minus));
}

#[test]
fn rays_along_an_axis_visit_no_more_than_tilted_ones() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    /// A 64x64 wall of unit boxes that counts how often one is reached.
    struct Wall(&'static AtomicUsize);
    impl trace::Primitives for Wall {
        fn count(&self) -> usize {
            64 * 64
        }
        fn bounds(&self, i: usize) -> Bounds {
            let min = Vec3::new((i % 64) as f32, (i / 64) as f32, 0.0);
            Bounds { min, max: min + 1.0 }
        }
        fn intersect(&self, _: usize, _: &Ray) -> Option<trace::Crossing> {
            self.0.fetch_add(1, Relaxed);
            None
        }
        fn normal(&self, _: usize, _: Vec3) -> Vec3 {
            Vec3::Z
        }
    }
    static VISITS: AtomicUsize = AtomicUsize::new(0);
    let bvh = Bvh::build(&[Geometry::custom(Wall(&VISITS))]).unwrap();
    let [straight, tilted] = [0.0, 1e-3].map(|tilt| {
        let origins =
            (0..4096).map(|i| Vec3::new((i % 64) as f32 + 0.5, (i / 64) as f32 + 0.5, -9.0));
        closest_every_way(
            bvh.query(),
            &Vec::from_iter(origins.map(|it| Ray::new(it, Vec3::new(tilt, tilt, 1.0)))),
        );
        VISITS.swap(0, Relaxed)
    });
    // Each ray reaches one box, in each of four passes, and 64 copies of every third ray do twice.
    assert_eq!((straight, tilted), (4 * 4096 + 2 * 64 * 1366, straight));
}

#[test]
fn scaling_the_scene_and_the_rays_changes_no_hit() {
    let (mesh, rays) = (Mesh::ball(3), rays(&mut Rng::with_seed(7), 1000));
    let [small, unit, large] = [2f32.powi(-20), 1.0, 2f32.powi(20)].map(|scale| {
        let rays = Vec::from_iter(rays.iter().map(|it| Ray {
            origin: it.origin * scale,
            direction: it.direction * scale,
            ..*it
        }));
        closest_every_way(mesh.moved(Mat4::from_scale(Vec3::splat(scale))).build().query(), &rays)
    });
    assert!(small == unit && large == unit && unit.iter().flatten().count() > 400);
}

#[test]
fn terrain_far_from_the_origin_agrees_with_brute_force() {
    let random = &mut Rng::with_seed(9);
    let center = Vec3::new(1e5, 1e5, 3e3);
    let place = Mat4::from_translation(center - Vec3::new(150.0, 150.0, 0.0))
        * Mat4::from_scale(Vec3::splat(10.0));
    let world = World { mesh: Mesh::terrain(30, || random.f32()).moved(place), ..World::default() };
    let rays = Vec::from_iter(rays(random, 1500).iter().map(|it| Ray {
        origin: center + 100.0 * it.origin,
        direction: 100.0 * it.direction,
        ..*it
    }));
    for quality in QUALITIES {
        assert!(
            check(&world, &Bvh::build_with(&world.geometries(), quality).unwrap(), &rays, 5e-4)
                > 400
        );
    }
}

#[test]
fn trees_of_no_one_or_two_primitives_work() {
    let ray = Ray::new(Vec3::new(0.75, 0.75, 1.0), -Vec3::Z);
    let nothing = Bvh::build(&[]).unwrap();
    assert!(closest_every_way(nothing.query(), &[ray])[0].is_none() && nothing.bounds().is_empty());
    assert!(nothing.all(&ray).is_empty() && nothing.nearest(Vec3::ZERO, f32::INFINITY).is_none());
    let found = [0, 1, 2].map(|count| {
        let mut mesh = Mesh::terrain(1, || 0.0);
        mesh.triangles.truncate(count);
        hit(&mesh, ray).map(|it| it.primitive)
    });
    assert_eq!(found, [None, None, Some(1)]);
}

#[test]
fn collapsed_and_non_finite_triangles_leave_the_others_their_ids() {
    let good = |z| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|it| it.with_z(z));
    let bad = |corner| [Vec3::ZERO, Vec3::X, corner];
    let mesh = Mesh::loose([
        [Vec3::splat(0.25); 3],
        bad(Vec3::NAN),
        good(1.0),
        bad(2.0 * Vec3::X),
        bad(Vec3::INFINITY),
        good(2.0),
    ]);
    let hits = mesh.build().all(&Ray::new(Vec3::new(0.25, 0.25, -1.0), Vec3::Z));
    assert_eq!(Vec::from_iter(hits.iter().map(|it| (it.primitive, it.t))), [(2, 2.0), (5, 3.0)]);
}

#[test]
fn a_hundred_thousand_copies_of_one_triangle_tie_to_the_first() {
    let mesh =
        Mesh { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], triangles: vec![[0, 1, 2]; 100_000] };
    for quality in QUALITIES {
        let bvh = Bvh::build_with(&[mesh.geometry()], quality).unwrap();
        assert_eq!(bvh.closest(&Ray::new(Vec3::splat(0.3), -Vec3::Z)).unwrap().primitive, 0);
    }
}

#[test]
fn overlapping_coplanar_triangles_tie_to_the_lowest_on_any_number_of_threads() {
    let random = &mut Rng::with_seed(10);
    let mesh = Mesh::loose(
        (0..3000)
            .map(|_| point(random))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|at| [(); 3].map(|()| (at + 0.2 * point(random)).with_z(0.5))),
    );
    let rays = Vec::from_iter(
        (0..500).map(|_| Ray::new(point(random).with_z(2.0), (0.1 * point(random)).with_z(-1.0))),
    );
    let [one, eight] = [1, 8]
        .map(|threads| on_threads(threads, || closest_every_way(mesh.build().query(), &rays)));
    assert_eq!(one, eight);
    for (ray, hit) in rays.iter().zip(one) {
        let lowest = (0..mesh.triangles.len())
            .find(|&i| trace::moller_trumbore(ray, mesh.corners(i)).is_some());
        assert_eq!(hit.map(|it| (it.primitive as usize, it.t)), lowest.map(|it| (it, 1.5)));
    }
}

#[test]
fn a_hit_from_behind_keeps_its_id_and_tells_the_side() {
    let mesh = Mesh::loose([[Vec3::ZERO, Vec3::X, Vec3::Y]]);
    let sides = [1.0, -1.0].map(|z| {
        hit(&mesh, Ray::new(Vec3::new(0.25, 0.5, z), -z * Vec3::Z))
            .map(|it| (it.primitive, it.u, it.v, it.front))
    });
    assert_eq!(sides, [Some((0, 0.25, 0.5, true)), Some((0, 0.25, 0.5, false))]);
}

#[test]
fn the_ends_of_a_range_are_not_in_it() {
    let t = |t_min, t_max| {
        hit(&Mesh::cube(), Ray { t_min, t_max, ..Ray::new(Vec3::new(0.1, 0.3, -3.0), Vec3::Z) })
            .map(|it| it.t)
    };
    assert_eq!(
        [t(0.0, 2.0), t(0.0, 2.0001), t(2.0, 9.0), t(3.0, 1.0), t(f32::NAN, 9.0)],
        [None, Some(2.0), Some(4.0), None, None]
    );
}

#[test]
fn an_index_out_of_range_is_an_error() {
    let error = Bvh::build(&[Geometry::triangles(&[Vec3::ZERO; 3], &[[0, 1, 2], [0, 3, 1]]).id(7)])
        .unwrap_err();
    assert_eq!(error, Error::VertexIndex { geometry: 7, triangle: 1, vertex: 3, count: 3 });
}
