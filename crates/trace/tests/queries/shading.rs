//! Whitted pictures whose right values are known.

use crate::support::{Mesh, on_threads};
use std::sync::Arc;
use trace::gmath::simd::{Lanes, V3};
use trace::gmath::{Camera, Mat4, Vec3, Vec4, rodrigues};
use trace::shade::{
    Beam, Falloff, Light, Material, Materials, Needs, Sky, Split, Surface, SurfacePoints,
};
use trace::{Bvh, Error, Geometry, Look, Plane, RayCounts, Sampling, Shadows, Sphere, Whitted};

const WHITE: Material = Material::matte(Vec3::ONE);
const GLOWING: Material = Material { emission: Vec3::ONE, ..Material::matte(Vec3::ZERO) };

fn draw<M: Materials + ?Sized>(
    whitted: &Whitted<M>,
    camera: &Camera,
    side: u32,
) -> (Vec<Vec4>, RayCounts) {
    let mut pixels = vec![[f32::NAN; 4]; (side * side) as usize];
    let counts = whitted.render(camera, [side; 2], &mut pixels).unwrap();
    (pixels.into_iter().map(Vec4::from).collect(), counts)
}

fn from(eye: Vec3, fov: f32) -> Camera {
    Camera::perspective(fov, 1.0)
        .look_at(eye, Vec3::ZERO, Vec3::Y)
        .with_range(1e-3 * eye.length(), 1e3 * eye.length())
}

fn ball(radius: f32) -> [Sphere; 1] {
    [Sphere { center: Vec3::ZERO, radius }]
}

fn wall(z: f32, facing: f32) -> [Plane; 1] {
    [Plane { point: z * Vec3::Z, normal: facing * Vec3::Z }]
}

#[track_caller]
fn assert_all(pixels: &[Vec4], expected: Vec3, tolerance: f32) {
    let wrong =
        Vec::from_iter(pixels.iter().filter(|it| !it.truncate().abs_diff_eq(expected, tolerance)));
    assert!(wrong.is_empty(), "{} pixels such as {} are not {expected}", wrong.len(), wrong[0]);
}

#[test]
fn a_coarse_smooth_mirror_under_a_uniform_sky_has_no_dark_rim() {
    let at = |i: u32| {
        let ((ring, y), (sin, cos)) = (
            ((i / 10) as f32 * 0.1 * std::f32::consts::PI).sin_cos(),
            ((i % 10) as f32 * 0.1 * std::f32::consts::TAU).sin_cos(),
        );
        Vec3::new(ring.max(0.0) * sin, y, ring.max(0.0) * cos)
    };
    let next = |i: u32| i / 10 * 10 + (i + 1) % 10;
    let mesh = Mesh {
        positions: (0..110).map(at).collect(),
        triangles: (0..100)
            .flat_map(|i| [[i, i + 10, next(i) + 10], [i, next(i) + 10, next(i)]])
            .collect(),
    };
    let (bvh, looks) = (
        mesh.build(),
        [Look { triangles: &mesh.triangles, normals: &mesh.positions, ..Look::default() }],
    );
    let sky = Vec3::new(0.3, 0.5, 0.7);
    fn check<M: Materials + ?Sized>(mut whitted: Whitted<M>, sky: Vec3) {
        whitted.sky = Sky::uniform(sky);
        let (pixels, counts) = draw(&whitted, &from(Vec3::new(1.0, 1.5, 4.0), 0.5), 200);
        assert_all(&pixels, sky, 1e-5);
        assert!(counts.reflect > 20_000);
    }
    let (lights, classic) = ([Light::ambient(sky)], [Material::mirror(Vec3::ONE)]);
    let physical = [trace::shade::Physical::new(Vec3::ONE, 1.0, 0.0)];
    let mut both =
        (Whitted::new(&bvh, &classic[..], &lights), Whitted::new(&bvh, &physical[..], &lights));
    (both.0.looks, both.1.looks) = (&looks, &looks);
    check(both.0, sky);
    check(both.1, sky);
}

#[test]
fn refracted_rays_find_a_sphere_just_inside_a_glass_shell() {
    let (meshes, radii) = (Mesh::ball(3), [1.0, 1.00004]);
    let [inner, outer] = radii.map(|it| meshes.moved(Mat4::from_scale(Vec3::splat(it))));
    let (exact, materials) = (
        radii.map(ball),
        [GLOWING, Material { mirror: 0.0, split: Split::Fixed, ..Material::glass(1.5) }],
    );
    for geometries in
        [exact.each_ref().map(|it| Geometry::spheres(it)), [inner.geometry(), outer.geometry()]]
    {
        let bvh = Bvh::build(&geometries).unwrap();
        let mut whitted = Whitted::new(&bvh, &materials[..], &[]);
        whitted.max_depth = 2;
        assert_all(&draw(&whitted, &from(Vec3::new(0.3, 0.2, 4.0), 0.33), 100).0, Vec3::ONE, 1e-6);
    }
}

#[test]
fn a_lamp_on_the_ceiling_lights_a_room_alike_at_any_size_and_place() {
    let picture = |size: f32, offset: f32| {
        let place = Mat4::from_translation(Vec3::splat(offset * size))
            * Mat4::from_scale(Vec3::splat(size))
            * rodrigues(Vec3::ONE, 0.4);
        let (bvh, at) = (Mesh::cube().moved(place).build(), |x, y, z| {
            place.transform_point3(Vec3::new(x, y, z))
        });
        let lights = [Light::bulb(at(0.1, 1.0, 0.2), Vec3::splat(size * size))];
        let camera = Camera::perspective(1.2, 1.0)
            .look_at(at(0.0, 0.3, 0.9), at(0.0, -1.0, -0.6), Vec3::Y)
            .with_range(0.01 * size, 9.0 * size);
        let mut whitted = Whitted::new(&bvh, &[WHITE][..], &lights);
        let shadowed = draw(&whitted, &camera, 120).0;
        whitted.shadows = Shadows::None;
        assert_eq!(
            shadowed,
            draw(&whitted, &camera, 120).0,
            "at size {size}, nothing casts a shadow"
        );
        shadowed.iter().map(|it| it.x).sum::<f32>()
    };
    let unit = picture(1.0, 0.0);
    assert!(unit > 1000.0);
    for (size, offset) in [(275.0, 1.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 1000.0)] {
        assert!((picture(size, offset) / unit - 1.0).abs() < 1e-3);
    }
}

#[test]
fn no_light_leaks_into_the_corners_of_a_closed_room() {
    for size in [1e-5, 1.0, 1e5] {
        let place = Mat4::from_scale(Vec3::splat(size)) * rodrigues(Vec3::new(1.0, 2.0, 3.0), 0.7);
        let (room, at) = (Mesh::cube().moved(place), |point: Vec3| place.transform_point3(point));
        let instanced =
            Bvh::build(&[Geometry::instances(&Arc::new(Mesh::cube().build()), &[place])]).unwrap();
        let lights = Mesh::cube()
            .positions
            .into_iter()
            .map(|it| Light::Directional { direction: at(it), color: Vec3::ONE })
            .collect::<Vec<_>>();
        // The narrowest view puts every ray within rounding of the corner or of its edges.
        for (bvh, fov) in [room.build(), instanced]
            .iter()
            .flat_map(|bvh| [1e-6, 1e-5, 1e-3, 1.0].map(|fov| (bvh, fov)))
        {
            let camera = Camera::perspective(fov, 1.0)
                .look_at(at(Vec3::new(0.1, -0.2, 0.3)), at(Vec3::ONE), Vec3::Y)
                .with_range(0.01 * size, 9.0 * size);
            let (pixels, counts) = draw(&Whitted::new(bvh, &[WHITE][..], &lights), &camera, 48);
            assert_all(&pixels, Vec3::ZERO, 0.0);
            assert_eq!(counts.shadow, 4 * 48 * 48);
        }
    }
}

#[test]
fn spheres_have_no_acne_at_any_scale() {
    for (radius, away) in [(1e-5, 4.0), (1.0, 4.0), (1e5, 4.0), (1.0, 3000.0)] {
        let (bvh, eye) = (
            Bvh::build(&[Geometry::spheres(&ball(radius))]).unwrap(),
            radius * away * Vec3::new(0.6, 0.0, 0.8),
        );
        let lights =
            [Light::Directional { direction: Vec3::new(0.2, -1.0, -0.3), color: Vec3::ONE }];
        let (mut whitted, camera) =
            (Whitted::new(&bvh, &[WHITE][..], &lights), from(eye, 2.2 / away));
        let (shadowed, counts) = draw(&whitted, &camera, 100);
        whitted.shadows = Shadows::None;
        let worst = shadowed
            .iter()
            .zip(draw(&whitted, &camera, 100).0)
            .map(|(a, b)| (a.x - b.x).abs())
            .fold(0.0, f32::max);
        assert!(worst < 0.01 && counts.shadow > 3000, "{worst} at radius {radius}");
    }
}

#[test]
fn a_pane_of_glass_passes_what_fresnel_and_beer_say() {
    let planes = [wall(0.5, 1.0), wall(0.0, -1.0), wall(-1.0, 1.0)];
    let bvh =
        Bvh::build(&[0, 1, 2].map(|i| Geometry::planes(&planes[i]).id(i as u32 / 2))).unwrap();
    let absorption = Vec3::new(0.0, 1.0, 3.0);
    let (inside, glass) =
        ((-0.5 * absorption).exp(), Material { absorption, ..Material::glass(1.5) });
    // Head on, each face reflects 4%. Reflections inside the pane make a geometric series.
    let once = 0.96 * 0.96 * inside;
    for split in [Split::Fresnel, Split::Schlick] {
        let materials = [Material { split, ..glass }, GLOWING];
        let mut whitted = Whitted::new(&bvh, &materials[..], &[]);
        whitted.min_weight = 0.0;
        assert_all(
            &draw(&whitted, &from(5.0 * Vec3::Z, 1e-3), 4).0,
            once / (1.0 - 0.0016 * inside * inside),
            1e-4,
        );
    }

    // From under the pane, the floor is lit through it.
    let (materials, lights) =
        ([glass, WHITE], [Light::Directional { direction: -Vec3::Z, color: Vec3::ONE }]);
    let mut whitted = Whitted::new(&bvh, &materials[..], &lights);
    let camera = Camera::perspective(0.5, 1.0).look_at(-0.5 * Vec3::Z, -Vec3::Z, Vec3::Y);
    for (shadows, expected) in
        [(Shadows::Tinted, once), (Shadows::Opaque, Vec3::ZERO), (Shadows::None, Vec3::ONE)]
    {
        whitted.shadows = shadows;
        assert_all(&draw(&whitted, &camera, 8).0, expected, 1e-4);
    }
}

#[test]
fn past_the_critical_angle_all_light_is_reflected() {
    let planes = [wall(0.0, 1.0), wall(-2.0, 1.0)];
    let bvh = Bvh::build(&planes.each_ref().map(|it| Geometry::planes(it))).unwrap();
    let materials = [Material::glass(1.5), GLOWING];
    // By Fresnel's equations at 41 degrees, and beyond asin(1 / 1.5) = 41.8 degrees.
    for (degrees, expected, refractions) in [(41f32, 0.3798, 1), (42.5, 1.0, 0)] {
        let eye = Vec3::new(degrees.to_radians().tan(), 0.0, -1.0);
        let (pixels, counts) = draw(&Whitted::new(&bvh, &materials[..], &[]), &from(eye, 0.1), 1);
        assert_all(&pixels, Vec3::splat(expected), 2e-3);
        assert_eq!((counts.reflect, counts.refract), (1, refractions));
    }
}

#[test]
fn facing_mirrors_stop_at_the_depth_or_the_weight() {
    let planes = [wall(0.0, 1.0)[0], wall(2.0, -1.0)[0]];
    let (bvh, materials) =
        (Bvh::build(&[Geometry::planes(&planes)]).unwrap(), [Material { mirror: 0.5, ..GLOWING }]);
    for (max_depth, min_weight, rays) in [(1, 0.0, 1), (5, 0.0, 5), (20, 0.1, 4), (1000, 0.0, 64)] {
        let mut whitted = Whitted::new(&bvh, &materials[..], &[]);
        (whitted.max_depth, whitted.min_weight) = (max_depth, min_weight);
        let (pixels, counts) = draw(&whitted, &from(Vec3::Z, 0.5), 40);
        assert_all(&pixels, Vec3::splat(2.0 - 0.5f32.powi(rays - 1)), 1e-5);
        assert_eq!(
            counts,
            RayCounts {
                eye: 1600,
                eye_hits: 1600,
                reflect: 1600 * (rays as u64 - 1),
                refract: 0,
                shadow: 0
            }
        );
    }
}

#[test]
fn a_spot_light_fades_by_its_formula() {
    let bvh = Bvh::build(&[Geometry::planes(&wall(0.0, 1.0))]).unwrap();
    let (falloff, beam) = (
        Falloff { exponent: 1.5, dead_distance: 4.0, ..Falloff::NONE },
        Beam::Cosine { axis: -Vec3::Z, exponent: 3.0 },
    );
    let lights = [Light::Point {
        position: Vec3::new(3.0, 0.0, 4.0),
        color: Vec3::splat(27.0),
        falloff,
        beam,
    }];
    // The distance is 5, so the falloff is 9^1.5; the beam and the surface each see a cosine of 0.8.
    assert_all(
        &draw(&Whitted::new(&bvh, &[WHITE][..], &lights), &from(Vec3::Z, 0.1), 1).0,
        Vec3::splat(0.8f32.powi(4)),
        1e-5,
    );
}

/// Material 0 shows the size of a pixel's footprint in its texture coordinates.
struct Footprint(Material);

impl Materials for Footprint {
    fn count(&self) -> usize {
        2
    }

    fn needs(&self, _: usize) -> Needs {
        Needs { uv: true, ..self.0.needs() }
    }

    #[inline(always)]
    fn surface<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Surface<L> {
        let mut surface = [GLOWING, self.0][material].surface(points);
        if material == 0 {
            surface.emission = V3::new(points.uv.x, points.uv_dx.x, points.uv_dy.y);
        }
        surface
    }
}

#[test]
fn differentials_through_curved_mirrors_and_glass_match_neighbouring_pixels() {
    let (lens, round) = (ball(1.0), Mesh::ball(5));
    let clear = Material { mirror: 0.0, split: Split::Fixed, ..Material::glass(1.2) };
    for (material, z) in [(Material::mirror(Vec3::ONE), 6.0), (clear, -9.0)] {
        for geometry in [Geometry::spheres(&lens), round.geometry()] {
            let screen = Mesh::terrain(1, || 0.0).moved(
                Mat4::from_translation(Vec3::new(-50.0, -50.0, z))
                    * Mat4::from_scale(Vec3::splat(100.0)),
            );
            let uvs = Vec::from_iter(screen.positions.iter().map(|it| it.truncate()));
            let smooth =
                Look { triangles: &round.triangles, normals: &round.positions, ..Look::default() };
            let bvh = Bvh::build(&[screen.geometry(), geometry]).unwrap();
            let lens = if bvh.memory() > 10_000 { smooth } else { Look::default() };
            let (looks, materials) = (
                [
                    Look { triangles: &screen.triangles, uvs: &uvs, ..Look::default() },
                    Look { material: 1, ..lens },
                ],
                Footprint(material),
            );
            let mut whitted = Whitted::new(&bvh, &materials, &[]);
            whitted.looks = &looks;
            let pixels = draw(&whitted, &from(5.0 * Vec3::Z, 0.08), 33).0;
            for x in 4..29 {
                let (measured, claimed) = (
                    (pixels[16 * 33 + x + 2].x - pixels[16 * 33 + x - 2].x) / 4.0,
                    pixels[16 * 33 + x].y,
                );
                assert!((claimed / measured - 1.0).abs() < 0.05, "{claimed} is not {measured}");
            }
        }
    }
}

/// White, with a normal map that leans right and up everywhere.
struct Leaning;

impl Materials for Leaning {
    fn count(&self) -> usize {
        1
    }

    fn needs(&self, _: usize) -> Needs {
        Needs { uv: true, ..Needs::default() }
    }

    #[inline(always)]
    fn surface<L: Lanes>(&self, _: usize, points: &SurfacePoints<L>) -> Surface<L> {
        WHITE.surface(&SurfacePoints { normal: points.mapped_normal(V3::splat(LEAN)), ..*points })
    }
}

const LEAN: Vec3 = Vec3::new(0.48, 0.36, 0.8);

#[test]
fn normal_maps_turn_with_their_instances_as_with_baked_copies() {
    let quad = Mesh::terrain(1, || 0.0).moved(Mat4::from_translation(Vec3::new(-0.5, -0.5, 0.0)));
    let uvs =
        Vec::from_iter(quad.positions.iter().map(|it| (it * Vec3::new(1.0, -1.0, 0.0)).truncate()));
    let looks = [Look { triangles: &quad.triangles, uvs: &uvs, ..Look::default() }];
    let to_sun = Vec3::new(0.3, 0.5, 1.0).normalize();
    let lights = [Light::Directional { direction: -to_sun, color: Vec3::ONE }];
    let turns = [0.0, 1.0, 2.0, 3.0]
        .map(|quarters| rodrigues(Vec3::Z, quarters * std::f32::consts::FRAC_PI_2));
    for place in turns.into_iter().chain([Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0))]) {
        let instanced =
            Bvh::build(&[Geometry::instances(&Arc::new(quad.build()), &[place])]).unwrap();
        let baked = (place.determinant() > 0.0).then(|| quad.moved(place).build());
        for bvh in baked.into_iter().chain([instanced]) {
            let mut whitted = Whitted::new(&bvh, &Leaning, &lights);
            whitted.looks = &looks;
            let expected = Vec3::splat(place.transform_vector3(LEAN).dot(to_sun));
            assert_all(&draw(&whitted, &from(Vec3::Z, 0.5), 9).0, expected, 1e-5);
        }
    }
}

#[test]
fn samples_measure_coverage_and_adaptive_ones_go_only_to_edges() {
    let bvh = Bvh::build(&[Geometry::spheres(&ball(1.0))]).unwrap();
    let camera = Camera::orthographic(4.0, 1.0).look_at(5.0 * Vec3::Z, Vec3::ZERO, Vec3::Y);
    let mut whitted = Whitted::new(&bvh, &[GLOWING][..], &[]);
    (whitted.background, whitted.sampling) = (Some(Vec4::ZERO), Sampling::Fixed(37));
    let (fixed, all) = draw(&whitted, &camera, 70);
    let area = fixed.iter().map(|it| it.w).sum::<f32>() * (4.0f32 / 70.0).powi(2);
    assert!((area - std::f32::consts::PI).abs() < 2e-3 && all.eye == 37 * 70 * 70, "{area}");

    whitted.sampling = Sampling::Adaptive { samples: 37, contrast: 0.05 };
    let (adaptive, some) = draw(&whitted, &camera, 70);
    assert!(
        fixed.iter().zip(&adaptive).all(|(a, b)| a.abs_diff_eq(*b, 1e-6)) && some.eye < all.eye / 8
    );
    assert_eq!(on_threads(7, || draw(&whitted, &camera, 70)), (adaptive, some));
}

#[test]
fn a_wrong_buffer_or_look_is_an_error() {
    let (bvh, camera) = (Mesh::cube().build(), from(Vec3::Z, 1.0));
    let mut whitted = Whitted::new(&bvh, &[WHITE][..], &[]);
    assert!(matches!(
        whitted.render(&camera, [2, 2], &mut [[0.0; 4]; 3]),
        Err(Error::PictureSize { .. })
    ));
    let plain = Look::default();
    let looks = [
        Look { material: 1, ..plain },
        Look { materials: &[0], ..plain },
        Look { normals: &[Vec3::X; 8], ..plain },
    ];
    for look in looks.chunks(1) {
        whitted.looks = look;
        assert!(matches!(
            whitted.render(&camera, [1, 1], &mut [[0.0; 4]]),
            Err(Error::Look { geometry: 0, .. })
        ));
    }
}
