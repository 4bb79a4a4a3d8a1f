//! Random scenes against brute force.

use crate::oracle::{World, assert_same};
use crate::support::{Mesh, QUALITIES, closest_every_way, on_threads, point, rays};
use fastrand::Rng;
use trace::gmath::{Mat4, Ray, Vec3};
use trace::{Bvh, Cone, Plane, Quality, Sphere};

const DOUBT: f64 = 1e-5;

/// Small triangles, long slivers and round shapes, `count` of each.
pub(crate) fn jumble(random: &mut Rng, count: usize) -> World {
    let triangles = Vec::from_iter((0..2 * count).map(|i| {
        let (corner, reach) = (point(random), [[0.2, 0.2], [1.5, 0.02]][i % 2]);
        [corner, corner + reach[0] * point(random), corner + reach[1] * point(random)]
    }));
    let spheres = (0..count)
        .map(|_| Sphere { center: point(random), radius: 0.01 + 0.06 * random.f32() })
        .collect();
    let cone = |i| {
        let (base, base_radius) = (point(random), 0.01 + 0.04 * random.f32());
        Cone {
            base,
            base_radius,
            apex: base + 0.3 * point(random),
            apex_radius: [base_radius, 0.0, 0.05][i % 3],
        }
    };
    let cones = (0..count).map(cone).collect();
    let planes =
        (0..count % 3).map(|_| Plane { point: point(random), normal: point(random) }).collect();
    World { mesh: Mesh::loose(triangles), spheres, cones, planes }
}

/// Gives how many crossings were compared.
pub(crate) fn check(world: &World, bvh: &Bvh, rays: &[Ray], doubt: f64) -> usize {
    let (hits, mut all) = (closest_every_way(bvh.query(), rays), vec![Vec::new(); rays.len()]);
    bvh.query().all_batch(rays, &mut all);
    let mut compared = 0;
    for ((ray, hit), all) in rays.iter().zip(hits).zip(all) {
        let Some(truths) = world.crossings(ray, doubt) else { continue };
        assert_eq!((all.len(), all.first()), (truths.len(), hit.as_ref()), "{ray:?}: {truths:?}");
        all.iter().zip(&truths).for_each(|(hit, truth)| assert_same(ray, hit, truth, doubt));
        compared += all.len();
    }
    compared
}

#[test]
fn every_query_agrees_with_brute_force() {
    let mut compared = 0;
    for (seed, count) in (1..).zip([1, 2, 5, 9, 40, 200, 601]) {
        let random = &mut Rng::with_seed(seed);
        let (world, rays) = (jumble(random, count), rays(random, 1500));
        for quality in QUALITIES {
            compared += check(
                &world,
                &Bvh::build_with(&world.geometries(), quality).unwrap(),
                &rays,
                DOUBT,
            );
        }
    }
    assert!(compared > 10_000, "{compared}");
}

#[test]
fn contacts_are_on_the_surface_with_its_normal_and_their_rays_leave_it() {
    let random = &mut Rng::with_seed(11);
    let world = jumble(random, 101);
    let (bvh, mut seen) = (Bvh::build(&world.geometries()).unwrap(), [0; 4]);
    for ray in rays(random, 4000) {
        let Some(&truth) = world.crossings(&ray, 1e-3).as_ref().and_then(|it| it.first()) else {
            continue;
        };
        let hit = bvh.closest(&ray).unwrap();
        let contact = bvh.contact(&ray, &hit);
        assert!(
            contact.position.distance(ray.at(truth.t as f32)) < 1e-4 * (1.0 + hit.t.abs()),
            "{contact:?} {truth:?}"
        );
        assert!(contact.normal.distance(truth.normal.as_vec3()) < 2e-3, "{contact:?} {truth:?}");
        // Outwards, a convex shape is not met again; neither is a flat one on either side.
        let away = point(random);
        let away = if matches!(hit.geometry, 1 | 2) {
            away * away.dot(contact.normal).signum()
        } else {
            away
        };
        let again = bvh
            .all(&contact.ray(away))
            .into_iter()
            .find(|it| (it.geometry, it.primitive) == truth.id);
        assert_eq!(again, None, "{ray:?}");
        if hit.geometry == 0 {
            let [a, b, c] = world.mesh.corners(hit.primitive as usize);
            assert!(
                (a * (1.0 - hit.u - hit.v) + b * hit.u + c * hit.v).distance(ray.at(hit.t)) < 1e-4
            );
        }
        seen[hit.geometry as usize] += 1;
    }
    assert!(seen.iter().all(|&count| count > 30), "{seen:?}");
}

#[test]
fn hits_do_not_depend_on_threads_or_quality() {
    let random = &mut Rng::with_seed(5);
    let (world, rays) = (jumble(random, 12_000), rays(random, 6000));
    let hits = |threads, quality| {
        let mut hits = vec![None; rays.len()];
        on_threads(threads, || {
            Bvh::build_with(&world.geometries(), quality).unwrap().closest_batch(&rays, &mut hits)
        });
        hits
    };
    let first = hits(1, Quality::Fast);
    assert!(first == hits(8, Quality::Fast) && first == hits(8, Quality::Thorough));
    assert!(first.iter().flatten().count() > 3000);
}

#[test]
fn a_refitted_tree_answers_for_the_new_shapes() {
    for quality in QUALITIES {
        let random = &mut Rng::with_seed(8);
        let (mut before, mut after) = (jumble(random, 301), jumble(random, 301));
        after.mesh.positions[30] = Vec3::NAN;
        let (mut bvh, rays) =
            (Bvh::build_with(&before.geometries(), quality).unwrap(), rays(random, 600));
        bvh.refit(&after.geometries()).unwrap();
        assert!(check(&after, &bvh, &rays, DOUBT) > 300);

        // A triangle that could not be hit at the build comes back.
        let mut bvh = Bvh::build_with(&after.geometries(), quality).unwrap();
        before.mesh = before.mesh.moved(Mat4::from_translation(Vec3::X));
        bvh.refit(&before.geometries()).unwrap();
        let middle = before.mesh.corners(10).into_iter().sum::<Vec3>() / 3.0;
        assert!(
            bvh.all(&Ray::new(middle - Vec3::ONE, Vec3::ONE))
                .iter()
                .any(|it| (it.geometry, it.primitive) == (0, 10))
        );
        assert_eq!(bvh.refit(&before.geometries()[..3]), Err(trace::Error::DifferentGeometry));
    }
}

#[test]
fn textbook_tests_agree_with_brute_force() {
    let (random, mut hits) = (&mut Rng::with_seed(3), 0);
    for ray in rays(random, 4000) {
        let corners = [(); 3].map(|()| point(random));
        let world = World { mesh: Mesh::loose([corners]), ..World::default() };
        if let Some(truths) = world.crossings(&ray, 1e-4) {
            let found = trace::moller_trumbore(&ray, corners);
            assert_eq!(found.is_some(), !truths.is_empty());
            hits += found
                .iter()
                .zip(&truths)
                .filter(|(a, b)| (f64::from(a.t) - b.t).abs() < 1e-3 * (1.0 + b.t.abs()))
                .count();
        }
        let line = Ray { t_min: -1e6, t_max: 1e6, ..ray };
        if let Some(faces) =
            (World { mesh: Mesh::cube(), ..World::default() }).crossings(&line, 1e-4)
        {
            let span = trace::slab_test(&line, &Mesh::cube().positions.into_iter().collect());
            assert_eq!(span.is_some(), faces.len() == 2);
            assert!(span.is_none_or(|(entry, exit)| (f64::from(entry) - faces[0].t).abs()
                + (f64::from(exit) - faces[1].t).abs()
                < 1e-4));
        }
    }
    assert!(hits > 150, "{hits}");
}

#[test]
fn garbage_never_panics_or_hangs() {
    let random = &mut Rng::with_seed(13);
    let odd = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        0.0,
        -0.0,
        1e-42,
        1e-20,
        9e17,
        -3e17,
        3e38,
        -3e38,
        1.0,
    ];
    let spoil = |random: &mut Rng, vector: Vec3| {
        Vec3::from(
            vector
                .to_array()
                .map(|it| if random.u8(..6) == 0 { odd[random.usize(..odd.len())] } else { it }),
        )
    };
    for round in 0..30 {
        let mut world = jumble(random, 20 + round);
        world.mesh.positions.iter_mut().for_each(|it| *it = spoil(random, *it));
        world.spheres.iter_mut().for_each(|it| {
            (it.center, it.radius) = (spoil(random, it.center), spoil(random, Vec3::ONE).x)
        });
        world.cones.iter_mut().for_each(|it| {
            (it.apex, it.base_radius) = (spoil(random, it.base), spoil(random, Vec3::ONE).x)
        });
        world.planes.iter_mut().for_each(|it| it.normal = spoil(random, Vec3::ZERO));
        let inner = std::sync::Arc::new(
            Bvh::build_with(&world.geometries(), QUALITIES[round % 2]).unwrap(),
        );
        let transforms = [(); 9].map(|()| {
            Mat4::from_translation(spoil(random, Vec3::X))
                * Mat4::from_scale(spoil(random, Vec3::ONE))
        });
        let outer = Bvh::build(&[trace::Geometry::instances(&inner, &transforms)]).unwrap();
        let mut rays = rays(random, 256);
        for ray in rays.iter_mut().step_by(3) {
            let range = spoil(random, Vec3::new(ray.t_min, ray.t_max, 0.0));
            *ray = Ray {
                origin: spoil(random, ray.origin),
                direction: spoil(random, ray.direction),
                t_min: range.x,
                t_max: range.y,
            };
        }
        for bvh in [&*inner, &outer] {
            let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
            bvh.closest_batch(&rays, &mut hits);
            bvh.any_batch(&rays, &mut blocked);
            for (ray, hit) in rays.iter().zip(hits) {
                for hit in bvh.all(ray).into_iter().chain(hit).chain(bvh.closest(ray)) {
                    assert!(
                        ray.origin.is_finite()
                            && ray.direction.is_finite()
                            && ray.t_min < hit.t
                            && hit.t < ray.t_max
                    );
                    bvh.contact(ray, &hit);
                }
                assert!(
                    bvh.nearest(ray.origin, ray.t_max)
                        .is_none_or(|it| it.distance <= ray.t_max * 1.001 + 1e-18)
                );
            }
        }
    }
}
