use crate::oracle::{World, assert_same};
use crate::support::{Mesh, affine, closest_every_way, rays};
use fastrand::Rng;
use std::sync::Arc;
use trace::gmath::{Mat4, Ray, Vec3};
use trace::{Bvh, Error, Geometry, Plane, Sphere};

/// A copy in the world that, like an instance, keeps its outside under a mirror.
fn baked(mesh: &Mesh, transform: Mat4) -> Vec<[Vec3; 3]> {
    let (moved, mirrored) = (mesh.moved(transform), transform.determinant() < 0.0);
    (0..mesh.triangles.len())
        .map(|i| moved.corners(i))
        .map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] })
        .collect()
}

#[test]
fn nested_instances_match_baked_copies() {
    let (random, mesh) =
        (&mut Rng::with_seed(1), Mesh::ball(1).moved(Mat4::from_scale(Vec3::splat(0.5))));
    let inner = [Mat4::from_scale(Vec3::new(-1.0, 2.0, 0.5)), affine(random), affine(random)];
    let outer = Vec::from_iter([Mat4::IDENTITY].into_iter().chain((0..24).map(|_| affine(random))));
    let middle = Bvh::build(&[Geometry::instances(&Arc::new(mesh.build()), &inner).id(5)]).unwrap();
    let bvh = Bvh::build(&[Geometry::instances(&Arc::new(middle), &outer).id(9)]).unwrap();
    let copies =
        outer.iter().flat_map(|outer| inner.iter().flat_map(|inner| baked(&mesh, *outer * *inner)));
    let (world, rays, mut compared) =
        (World { mesh: Mesh::loose(copies), ..World::default() }, rays(random, 2500), 0);

    for (ray, hit) in rays.iter().zip(closest_every_way(bvh.query(), &rays)) {
        let (Some(truths), all) = (world.crossings(ray, 2e-5), bvh.all(ray)) else { continue };
        assert_eq!((all.len(), all.first()), (truths.len(), hit.as_ref()));
        for (mut hit, truth) in all.into_iter().zip(truths) {
            assert!(bvh.contact(ray, &hit).normal.distance(truth.normal.as_vec3()) < 1e-3);
            let [(9, outer), (5, inner)] =
                Vec::from_iter(bvh.instance_path(hit.instance.unwrap()))[..]
            else {
                panic!()
            };
            assert_eq!(hit.instance, Some((4 * outer + 1 + inner) as u32));
            hit.primitive += ((3 * outer + inner) * mesh.triangles.len()) as u32;
            assert_same(ray, &hit, &truth, 2e-5);
            compared += 1;
        }
    }
    assert!(compared > 2000, "{compared}");
}

#[test]
fn ties_go_to_what_is_in_no_instance_and_then_to_the_lowest() {
    let square = Mesh::terrain(1, || 0.0);
    let pair = Arc::new(
        Bvh::build(&[Geometry::instances(&Arc::new(square.build()), &[Mat4::IDENTITY; 2])])
            .unwrap(),
    );
    let rays = Vec::from_iter(
        (0..100).map(|i| Ray::new(Vec3::new(0.2, 0.005 * i as f32 + 0.1, 1.0), -Vec3::Z)),
    );
    let mut transforms = [Mat4::IDENTITY; 40];
    transforms[0].w_axis.x = 5.0;
    let instances = Geometry::instances(&pair, &transforms);
    for (geometries, winner) in
        [(vec![instances.clone()], Some(4)), (vec![instances, square.geometry()], None)]
    {
        let bvh = Bvh::build(&geometries).unwrap();
        assert!(
            closest_every_way(bvh.query(), &rays).iter().all(|hit| hit.unwrap().instance == winner)
        );
    }
}

#[test]
fn a_million_instances_cost_little_more_than_their_transforms() {
    let row =
        |step: Vec3| Vec::from_iter((0..1000).map(|i| Mat4::from_translation(i as f32 * step)));
    let ball = Arc::new(Mesh::ball(4).build());
    let grid = Vec::from_iter(
        row(3.0 * Vec3::X)
            .into_iter()
            .flat_map(|x| row(3.0 * Vec3::Y).into_iter().map(move |y| x * y)),
    );
    let bvh = Bvh::build(&[Geometry::instances(&ball, &grid)]).unwrap();
    assert!(bvh.memory() < 160 * grid.len(), "{}", bvh.memory());
    assert_eq!(
        bvh.closest(&Ray::new(Vec3::new(3.0 * 123.0, 3.0 * 456.0, 5.0), -Vec3::Z))
            .unwrap()
            .instance,
        Some(123_456)
    );
}

#[test]
fn planes_and_spheres_survive_any_stretch() {
    let inner = [
        Geometry::planes(&[Plane { point: Vec3::ZERO, normal: Vec3::Y }]),
        Geometry::spheres(&[Sphere { center: Vec3::Y, radius: 1.0 }]),
    ];
    let transforms = [
        Mat4::from_scale(Vec3::new(1000.0, 0.001, 1000.0)),
        Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0)),
    ];
    let bvh =
        Bvh::build(&[Geometry::instances(&Arc::new(Bvh::build(&inner).unwrap()), &transforms)])
            .unwrap();
    let rays = [600.0, 1e6].map(|x| Ray::new(Vec3::new(x, 1.0, 0.0), -Vec3::Y));
    let hits = closest_every_way(bvh.query(), &rays)
        .into_iter()
        .map(|hit| hit.map(|it| (it.geometry, it.instance, (it.t * 1e5).round())));
    assert_eq!(Vec::from_iter(hits), [Some((1, Some(0), 99_820.0)), Some((0, Some(0), 100_000.0))]);
    assert_eq!(bvh.bounds().max, Vec3::INFINITY);
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let nest = |copies: &[Mat4]| {
        (0..40)
            .try_fold(Mesh::cube().build(), |inner, _| {
                Bvh::build(&[Geometry::instances(&Arc::new(inner), copies)])
            })
            .unwrap_err()
    };
    assert_eq!(
        [nest(&[Mat4::IDENTITY]), nest(&[Mat4::IDENTITY; 100])],
        [Error::TooDeep, Error::TooManyInstances]
    );
}
