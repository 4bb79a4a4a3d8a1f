//! Masks, filters and custom primitives.

use crate::properties::jumble;
use crate::support::{Mesh, closest_every_way, rays};
use fastrand::Rng;
use std::sync::Arc;
use trace::gmath::{Bounds, Mat4, Ray, Vec3};
use trace::{Bvh, Geometry, Hit, Implicit, Sphere};

#[test]
fn masks_and_filters_give_the_first_of_all_hits_that_they_allow() {
    let random = &mut Rng::with_seed(1);
    let (world, rays) = (jumble(random, 302), rays(random, 1500));
    let [triangles, spheres, cones, planes] = world.geometries();
    let inner = Arc::new(
        Bvh::build(&[triangles.cutout(), spheres.cutout().mask(0b011), cones.mask(0b100)]).unwrap(),
    );
    let shift = [Mat4::from_translation(Vec3::splat(0.5))];
    let geometries = [
        Geometry::instances(&inner, &[Mat4::IDENTITY]),
        Geometry::instances(&inner, &shift).mask(0b110),
        planes.id(3).mask(0b001),
    ];
    let bvh = Bvh::build(&geometries).unwrap();
    let solid = |hit: &Hit| {
        if hit.geometry == 0 { (hit.u > 0.3) ^ (hit.instance == Some(1)) } else { !hit.front }
    };
    let filter = |_, hit: &Hit| {
        assert!(hit.geometry < 2, "opaque geometry is never asked");
        solid(hit)
    };
    for mask in [0b000, 0b001, 0b010, 0b101] {
        let visible = |hit: &Hit| {
            [!0, 0b011, 0b100, 0b001][hit.geometry as usize] & mask != 0
                && (hit.instance != Some(1) || mask & 0b110 != 0)
        };
        let query = bvh.query().mask(mask).filter(&filter);
        for (ray, hit) in rays.iter().zip(closest_every_way(query, &rays)) {
            let allowed = Vec::from_iter(
                bvh.all(ray)
                    .into_iter()
                    .filter(|it| visible(it) && (it.geometry >= 2 || solid(it))),
            );
            assert_eq!((hit.as_ref(), &query.all(ray)), (allowed.first(), &allowed));
        }
    }
}

#[test]
fn a_filter_is_told_which_ray_it_is_asked_about() {
    let (random, mesh) =
        (&mut Rng::with_seed(2), Mesh::ball(2).moved(Mat4::from_scale(Vec3::splat(9.0))));
    let inner = Arc::new(Bvh::build(&[mesh.geometry().cutout()]).unwrap());
    let bvh = Bvh::build(&[Geometry::instances(&inner, &[Mat4::IDENTITY])]).unwrap();
    let rays =
        Vec::from_iter(rays(random, 5000).iter().map(|it| Ray::new(it.origin, it.direction)));
    let mut blocked = vec![false; rays.len()];
    bvh.query().filter(&|ray, _| ray % 3 == 0).any_batch(&rays, &mut blocked);
    assert!(blocked.iter().enumerate().all(|(ray, &blocked)| blocked == (ray % 3 == 0)));
}

#[test]
fn an_implicit_sphere_is_where_an_exact_one_is() {
    let (center, bounds) = (Vec3::new(0.1, -0.2, 0.0), Bounds { min: -Vec3::ONE, max: Vec3::ONE });
    let implicit = Bvh::build(&[Geometry::custom(Implicit::new(bounds, move |it: Vec3| {
        it.distance_squared(center) - 0.49
    }))])
    .unwrap();
    let exact = Bvh::build(&[Geometry::spheres(&[Sphere { center, radius: 0.7 }])]).unwrap();
    let (mut rays, mut compared) = (rays(&mut Rng::with_seed(3), 600), 0);
    rays.retain(|ray| {
        ((ray.origin - center).reject_from(ray.direction).length() - 0.7).abs() > 0.01
    });
    closest_every_way(implicit.query(), &rays);
    for ray in rays {
        let (found, expected) = (implicit.all(&ray), exact.all(&ray));
        assert_eq!(found.len(), expected.len(), "{ray:?}");
        for (found, expected) in found.iter().zip(&expected) {
            let contact = implicit.contact(&ray, found);
            assert!(
                found.front == expected.front
                    && ray.at(found.t).distance(ray.at(expected.t)) < 1e-5
            );
            assert!(
                contact.normal.distance((contact.position - center) / 0.7) < 1e-3
                    && !implicit.any(
                        &contact
                            .ray(contact.normal + 0.9 * contact.normal.any_orthonormal_vector())
                    )
            );
            compared += 1;
        }
        let [found, expected] =
            [&implicit, &exact].map(|bvh| bvh.nearest(ray.origin, f32::INFINITY).unwrap().distance);
        assert!((found - expected).abs() < 1e-4, "{found} {expected}");
    }
    assert!(compared > 100);
}
