//! Light against arithmetic, and shadow maps against shadow rays.

use crate::props::{ENGINES, ball, head_on, light, panel};
use gmath::{Vec3, Vec4};
use mesh::Mesh;
use render::{Background, Environment, Panorama, Renderer, Settings, Viewpoint};
use scene::{Alpha, Finish, Form, Material, Scene};
use shade::{Beam, Falloff, Light, Physical};
use std::f32::consts::PI;

/// Lambert's law and nothing else.
const CHALK: Physical = Physical { specular: 0.0, ..Physical::new(Vec3::ONE, 0.0, 1.0) };

fn under(environment: Environment, side: u32) -> Settings {
    let mut settings = Settings::new([side; 2]);
    (settings.environment, settings.samples, settings.exposure) =
        (Some(environment), Some(1), Some(0.0));
    settings
}

/// Each texel has the `radiance` of its direction.
fn panorama(radiance: impl Fn(Vec3) -> Vec3) -> Environment {
    let texel = |i: u32| {
        let (around, down) =
            (((i % 128) as f32 - 63.5) / 64.0 * PI, ((i / 128) as f32 + 0.5) / 64.0 * PI);
        radiance(Vec3::new(around.sin() * down.sin(), down.cos(), -around.cos() * down.sin()))
            .to_array()
    };
    Environment::Panorama(
        Panorama::new([128, 64], &Vec::from_iter((0..128 * 64).map(texel))).unwrap().into(),
    )
}

#[test]
fn white_materials_vanish_in_a_white_furnace() {
    for environment in [Environment::Uniform(Vec3::ONE), panorama(|_| Vec3::ONE)] {
        let mut settings = under(environment, 40);
        (settings.background, settings.max_depth, settings.min_weight) =
            (Some(Background::Environment), Some(24), Some(1e-4));
        for roughness in [0.0, 0.2, 0.5, 1.0] {
            let plastic = Physical::new(Vec3::ONE, 0.0, roughness);
            for material in [
                plastic,
                Physical { metalness: 1.0, ..plastic },
                Physical { metalness: 0.5, ior: 2.0, specular: 0.5, ..plastic },
                Physical {
                    clearcoat: 1.0,
                    clearcoat_roughness: 0.3,
                    sheen: Vec3::ONE,
                    sheen_roughness: 0.5,
                    ..plastic
                },
                Physical { transmission: 1.0, ..plastic },
                Physical { transmission: 1.0, thickness: 1.0, roughness: 0.0, ..plastic },
            ] {
                let mut scene = Scene::default();
                scene.add(ball(Vec3::ZERO, 1.0), material);
                for engine in ENGINES {
                    let pixels = light(&scene, engine, &Viewpoint::default(), &settings);
                    let worst =
                        pixels.iter().map(|it| (*it - 1.0).abs().max_element()).fold(0.0, f32::max);
                    assert!(worst < 0.01, "{engine:?} is off by {worst} for {material:?}");
                }
            }
        }
    }
}

#[test]
fn a_panorama_lights_chalk_by_two_thirds_of_its_slope_and_shows_in_a_mirror() {
    let settings = under(panorama(|direction| direction + 1.0), 41);
    for engine in ENGINES {
        for material in [CHALK, Physical::new(Vec3::ONE, 1.0, 0.0)] {
            let mut scene = Scene::default();
            scene.add(ball(Vec3::ZERO, 1.0), material);
            let pixels = light(&scene, engine, &head_on(2.05), &settings);
            for (x, y) in [(20, 20), (32, 20), (12, 8), (20, 36)] {
                let (right, up) = ((x as f32 - 20.0) / 20.0, (20.0 - y as f32) / 20.0);
                let normal = Vec3::new(right, up, (1.0 - right * right - up * up).sqrt());
                let expected = 1.0
                    + if material == CHALK {
                        normal * 2.0 / 3.0
                    } else {
                        Vec3::NEG_Z.reflect(normal)
                    };
                let found = pixels[y * 41 + x].truncate();
                assert!(found.abs_diff_eq(expected, 0.03), "{engine:?}: {found} is not {expected}");
            }
        }
    }
}

#[test]
fn lights_have_gltf_s_units_and_a_blinding_one_is_dimmed_unless_the_exposure_is_given() {
    let sun = Light::Directional {
        direction: Vec3::new(3f32.sqrt(), 0.0, -1.0),
        color: Vec3::splat(2000.0),
    };
    let falloff = Falloff { range: 4.0, ..Falloff::INVERSE_SQUARE };
    let bulb = Light::Point {
        position: 2.0 * Vec3::Z,
        color: Vec3::splat(8.0),
        falloff,
        beam: Beam::Everywhere,
    };
    for (own, lux) in [(sun, 1000.0), (bulb, 2.0 * 15.0 / 16.0)] {
        let (mut scene, mut settings) = (
            Scene { lights: vec![own], ..Scene::default() },
            under(Environment::Uniform(Vec3::ZERO), 9),
        );
        scene.add(panel(Vec3::ZERO, Vec3::X, Vec3::Y), CHALK);
        for engine in ENGINES {
            settings.exposure = Some(1.0);
            assert!(
                (light(&scene, engine, &head_on(1.0), &settings)[40].x / (2.0 * lux / PI) - 1.0)
                    .abs()
                    < 1e-4
            );
            settings.exposure = None;
            assert!((0.5..1.2).contains(&light(&scene, engine, &head_on(1.0), &settings)[40].x));
        }
    }
}

#[test]
fn shadow_maps_agree_with_shadow_rays_away_from_their_edges() {
    let (position, color) = (Vec3::new(0.3, 1.2, 0.2), Vec3::splat(4.0));
    let spot = Light::Point {
        position: 3.0 * position,
        color: 9.0 * color,
        falloff: Falloff::INVERSE_SQUARE,
        beam: Beam::cone(-position, 0.6, 0.8),
    };
    for own in [
        Light::Directional { direction: Vec3::new(1.0, -0.7, 0.3), color },
        Light::bulb(position, color),
        spot,
    ] {
        let mut scene = Scene { lights: vec![own], ..Scene::default() };
        scene.add(panel(Vec3::ZERO, 3.0 * Vec3::X, -3.0 * Vec3::Z), CHALK);
        for center in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z, Vec3::ZERO] {
            scene.add(ball(1.2 * center + 0.4 * Vec3::Y, 0.3), CHALK);
        }
        let mut settings = under(Environment::Uniform(Vec3::ZERO), 300);
        let [raster, trace] =
            ENGINES.map(|engine| light(&scene, engine, &Viewpoint::default(), &settings));
        settings.shadows = render::Shadows::None;
        let bare = light(&scene, ENGINES[1], &Viewpoint::default(), &settings);
        let apart = |a: &[Vec4], b: &[Vec4]| {
            a.iter().zip(b).filter(|(a, b)| a.x.min(b.x) < 0.4 * a.x.max(b.x) - 0.003).count()
        };
        let (shadowed, wrong) = (apart(&trace, &bare), apart(&trace, &raster));
        assert!(shadowed > 500 && wrong < shadowed / 6, "{own:?}: {wrong} of {shadowed}");
    }
}

#[test]
fn a_corner_loses_ambient_light_only_to_the_ray_tracer() {
    let (mut scene, mut settings) = (Scene::default(), under(Environment::Uniform(Vec3::ONE), 100));
    scene.add(panel(Vec3::ZERO, 5.0 * Vec3::X, 5.0 * Vec3::Y), CHALK);
    scene.add(panel(Vec3::ZERO, 5.0 * Vec3::Z, 5.0 * Vec3::Y), CHALK);
    settings.antialiasing = Some(render::Antialiasing::Multisampling);
    let [raster, trace] = ENGINES.map(|engine| {
        settings.samples = Some(if engine == ENGINES[0] { 1 } else { 64 });
        light(&scene, engine, &head_on(2.4), &settings)
    });
    // Beside a wall half of the sky is hidden, and 0.7 of that is lost.
    let column =
        |pixels: &[Vec4], x: usize| (0..100).map(|y| pixels[y * 100 + x].x).sum::<f32>() / 100.0;
    assert!(
        (column(&trace, 50) - 0.65).abs() < 0.02
            && column(&trace, 99) > 0.999
            && column(&raster, 50) > 0.999
    );
}

#[test]
fn panes_blend_by_their_depth_and_not_their_order_and_lines_hide_behind_faces() {
    let paint = |color, opacity| Material {
        opacity,
        alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        ..Finish::Unlit(color).into()
    };
    let mut scene = Scene::default();
    scene.add(panel(Vec3::Z, Vec3::X, Vec3::Y), paint(Vec3::X, 0.5));
    scene.add(panel(-Vec3::Z, Vec3::X, Vec3::Y), paint(Vec3::Z, 0.5));
    scene.add(panel(Vec3::ZERO, Vec3::X, Vec3::Y), paint(Vec3::Y, 0.5));
    scene.add(panel(2.0 * Vec3::X, 0.5 * Vec3::X, Vec3::Y), paint(Vec3::Y, 1.0));
    let ends = [[1.2, 0.0, -1.0], [4.0, 0.0, -1.0]].map(Vec3::from).to_vec();
    scene.add(Form::Lines(Mesh { positions: ends, ..Mesh::default() }), paint(Vec3::X, 1.0));
    scene.add(
        Form::Points(Mesh { positions: vec![-3.0 * Vec3::X], ..Mesh::default() }),
        paint(Vec3::Z, 1.0),
    );
    for engine in ENGINES {
        let pixels = light(&scene, engine, &head_on(9.0), &under(Environment::Studio, 45));
        let found = [22, 32, 39, 7].map(|x| pixels[22 * 45 + x].to_array());
        assert_eq!(
            found,
            [
                [0.5, 0.25, 0.125, 0.875],
                [0.0, 1.0, 0.0, 1.0],
                [1.0, 0.0, 0.0, 1.0],
                [0.0, 0.0, 1.0, 1.0]
            ],
            "{engine:?}"
        );
    }
}

#[test]
fn of_two_one_sided_faces_back_to_back_the_near_one_shows_and_unlit_colours_are_exact() {
    for sides in [[1.0, -1.0], [-1.0, 1.0]] {
        let mut scene = Scene::default();
        for side in sides {
            let color = if side > 0.0 { Vec3::new(1.0, 0.214, 0.0) } else { Vec3::Z };
            scene.add(
                panel(Vec3::ZERO, side * Vec3::X, Vec3::Y),
                Material { double_sided: false, ..Finish::Unlit(color).into() },
            );
        }
        let camera = head_on(1.0).camera(&scene, [8; 2]).unwrap();
        for engine in ENGINES {
            let picture = Renderer::new(scene.clone(), engine)
                .unwrap()
                .picture(&camera, &Settings::new([8; 2]))
                .unwrap();
            assert_eq!(picture.pixels, [[255, 127, 0, 255]; 64]);
        }
    }
}

#[test]
fn a_cloud_with_no_normals_is_shaded_as_the_surface_that_it_samples() {
    let on_ball = |i: u32| {
        let (y, turn) = (1.0 - (i as f32 + 0.5) / 150_000.0, f64::from(i) * 2.399_963_229_728_653);
        Vec3::new(turn.cos() as f32, 0.0, turn.sin() as f32) * (1.0 - y * y).sqrt() + y * Vec3::Y
    };
    let (mut scene, settings) = (Scene::default(), Settings::new([64; 2]));
    let cloud = mesh::Mesh { positions: (0..300_000).map(on_ball).collect(), ..Default::default() };
    scene.add(scene::Form::Points(cloud), Physical::new(Vec3::ONE, 0.0, 1.0));
    let camera = head_on(2.0).camera(&scene, settings.size).unwrap();
    let survey = render::Renderer::new(scene, render::Engine::Raster)
        .unwrap()
        .survey(&camera, &settings)
        .unwrap();
    for (x, y) in (14..50).flat_map(|x| (14..50).map(move |y| (x, y))) {
        let across = gmath::Vec2::new(x as f32 - 31.5, 31.5 - y as f32) / 32.0;
        let normal = Vec3::from(survey.normals[64 * y + x]);
        assert!(normal.truncate().distance(across) < 0.08 && normal.z > 0.0, "{normal}");
    }
}
