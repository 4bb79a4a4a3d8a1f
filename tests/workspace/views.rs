//! The views that explain a picture, against arithmetic.

use crate::props::*;
use gmath::{Vec3, Vec4};
use render::{Engine, Environment, Error, Renderer, Settings, Shadows, Show};
use scene::{Finish, Form, Image, Material, Scene, TextureUse};
use shade::{Light, Map};

const WHITE: Finish = Finish::Unlit(Vec3::ONE);

/// 16 by 16 pixels over the square from -1 to 1.
fn shown(scene: &Scene, engine: Engine, show: Show) -> Vec<Vec4> {
    let mut settings = Settings::new([16; 2]);
    (settings.show, settings.samples, settings.shadows) = (show, Some(1), Shadows::None);
    settings.environment = Some(Environment::Uniform(Vec3::ZERO));
    light(scene, engine, &head_on(2.0), &settings)
}

#[track_caller]
fn assert_near(pixel: Vec4, expected: [f32; 3]) {
    assert!(
        pixel.abs_diff_eq(Vec3::from(expected).extend(1.0), 3e-3),
        "{pixel} is not {expected:?}"
    );
}

#[test]
fn normals_depth_coordinates_and_mip_levels_are_the_same_numbers_in_both_engines() {
    // It slopes from z = 1 on the left to -1 on the right, and has 8 texels to a pixel.
    let slope = panel(Vec3::ZERO, Vec3::X - Vec3::Z, Vec3::Y);
    let (mut plain, mut mapped) = (Scene::default(), Scene::default());
    plain.add(slope.clone(), shade::Material::glass(1.5));
    mapped.images.push(Image { size: [128; 2], pixels: vec![[9; 4]; 128 * 128] });
    mapped.add(slope, Material { maps: vec![(Map::Color, TextureUse::new(0))], ..WHITE.into() });
    for engine in ENGINES {
        let at = |scene, show| shown(scene, engine, show)[16 * 11 + 3];
        assert_near(at(&plain, Show::Normals), [0.8536, 0.5, 0.8536]);
        assert_near(at(&plain, Show::Depth), [1.0 - 3.5 / 16.0; 3]);
        assert_near(at(&plain, Show::Uv), [3.5 / 16.0, 11.5 / 16.0, 0.0]);
        assert_near(at(&mapped, Show::MipLevel), [0.1, 0.75, 0.2]);
    }
}

#[test]
fn overdraw_counts_hidden_layers_and_a_wireframe_leaves_them_out() {
    let mut scene = Scene::default();
    for (z, size) in [(0.0, 0.8), (-1.0, 0.3), (-2.0, 0.55)] {
        scene.add(panel(z * Vec3::Z, size * Vec3::X, size * Vec3::Y), WHITE);
    }
    let row = &shown(&scene, Engine::Raster, Show::Overdraw)[16 * 8..];
    assert_eq!(row[0], Vec4::ZERO);
    [(2, [0.1, 0.3, 0.95]), (4, [0.0, 0.8, 0.9]), (8, [0.1, 0.75, 0.2])]
        .into_iter()
        .for_each(|it| assert_near(row[it.0], it.1));
    let row = &shown(&scene, Engine::Raster, Show::Wireframe)[16 * 8..];
    assert_eq!(Vec::from_iter((0..16).filter(|&x| row[x].w == 1.0 && row[x].x < 0.5)), [1, 7, 14]);
}

#[test]
fn flat_and_gouraud_shading_are_lit_at_the_middle_and_at_the_corners() {
    let bulb = Vec3::new(0.3, 0.2, 1.0);
    let mut scene = Scene { lights: vec![Light::bulb(bulb, Vec3::ONE)], ..Scene::default() };
    let corners =
        [Vec3::new(-1.0, -1.0, 0.0), Vec3::new(1.0, -1.0, 0.0), Vec3::new(-1.0, 1.0, 0.0)];
    let triangle = mesh::Mesh {
        positions: corners.to_vec(),
        triangles: vec![[0, 1, 2]],
        ..Default::default()
    };
    scene.add(Form::Mesh(triangle), shade::Material::matte(Vec3::ONE));
    let (lit, weights) = (|at: Vec3| at.distance(bulb).powi(-3), Vec3::new(3.0, 6.5, 6.5) / 16.0);
    let expected = [
        (Show::Flat, lit(corners.iter().sum::<Vec3>() / 3.0)),
        (Show::Gouraud, weights.dot(corners.map(lit).into())),
        (Show::PerPixel, lit(gmath::Mat3::from_cols(corners[0], corners[1], corners[2]) * weights)),
    ];
    expected.into_iter().for_each(|(show, it)| {
        assert_near(shown(&scene, Engine::Raster, show)[16 * 9 + 6], [it; 3])
    });
}

#[test]
fn each_bounce_shows_just_its_own_light() {
    let (mut scene, matte) = (Scene::default(), shade::Material::matte(Vec3::ZERO));
    scene.add(
        panel(Vec3::ZERO, Vec3::X - Vec3::Z, Vec3::Y),
        shade::Material { emission: Vec3::X, mirror: 0.5, ..matte },
    );
    scene.add(panel(3.0 * Vec3::X, 2.0 * Vec3::Z, 2.0 * Vec3::Y), Finish::Unlit(Vec3::Y));
    for (number, expected) in (0..).zip([[1.0, 0.0, 0.0], [0.0, 0.5, 0.0], [0.0; 3]]) {
        assert_near(shown(&scene, Engine::Trace, Show::Bounce(number))[16 * 8 + 5], expected);
    }
}

#[test]
fn a_view_names_the_engine_that_it_needs_and_a_renderer_can_change_to_that() {
    let (mut scene, mut settings) = (Scene::default(), Settings::new([9; 2]));
    scene.add(ball(Vec3::ZERO, 0.5), WHITE);
    settings.show = Show::BvhCost;
    let (camera, mut renderer) = (
        head_on(2.0).camera(&scene, [9; 2]).unwrap(),
        Renderer::new(scene, Engine::Raster).unwrap(),
    );
    assert_eq!(renderer.picture(&camera, &settings), Err(Error::Engine(Engine::Trace)));
    renderer.set_engine(Engine::Trace).unwrap();
    // One node, and in the middle one leaf too: a quarter and a half of the way from navy to blue.
    let pixels = renderer.picture(&camera, &settings).unwrap().pixels;
    assert_eq!([pixels[0], pixels[40]], [[16, 29, 118, 255], [19, 45, 159, 255]]);
}

#[test]
fn the_worked_phong_example_comes_out_of_an_scd09_scene() {
    // The ball's normal in the middle of the picture is 60 degrees from the eye, and the sun 60 beyond it.
    let text = "(Material m (color .2 1 .7) (ka .2) (kd .2) (ks .8) (ksp 75) (ksm .6))
        (Sphere ball (material m)) (Light sun (type 0) (color 1 1 1)) (Light sky (type 3) (color .2 .2 0))
        (Camera eye (l -1e-5) (r 1e-5) (b -1e-5) (t 1e-5) (n 1))
        (G world (I a eye) (I b sky) (I c sun (R 120 0 1 0)) (I d ball (T {-sin(60*dgr)} 0 -3)))
        (Render world)";
    let scene = import::Options::default()
        .load_bytes(text.as_bytes(), "phong.scd".as_ref(), None)
        .unwrap()
        .scene;
    let (settings, viewpoint) = (Settings::new([1; 2]), render::Viewpoint::default());
    let total = light(&scene, Engine::Trace, &viewpoint, &settings)[0];
    assert!(total.abs_diff_eq(Vec4::new(0.444, 0.94, 0.726, 1.0), 2e-4), "{total}");
    let camera = viewpoint.camera(&scene, settings.size).unwrap();
    let picture = Renderer::new(scene, Engine::Trace).unwrap().picture(&camera, &settings).unwrap();
    assert_eq!(picture.pixels, [[113, 240, 185, 255]]);
}
