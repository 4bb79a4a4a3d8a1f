//! Scenes drawn through `render`.

use super::props::{SIZE, ball, checker, floor, head_on, looking, painted, picture, sun};
use anyhow::Result;
use gmath::{Cone, Mat4, Vec3, rodrigues};
use image::RgbaImage;
use mesh::Mesh;
use render::{Engine, Viewpoint};
use scene::{Form, Object, Scene};
use shade::{Beam, Falloff, Highlight, Light, Material, Physical};

pub(super) fn whitted() -> Result<RgbaImage> {
    let lights = vec![sun([-0.25, -1.0, -0.45], 0.85), Light::ambient(Vec3::splat(0.2))];
    let mut scene =
        Scene { lights, background: Some(Vec3::new(0.1, 0.3, 0.8)), ..Scene::default() };
    let board =
        painted(&mut scene, checker([[225, 30, 20], [245, 225, 40]]), Material::matte(Vec3::ONE));
    scene.add(Form::Mesh(floor([-2.5, -9.0], [4.5, 3.5])), board);
    scene.add(ball([-0.45, 1.45, 1.1], 0.75), Material::glass(1.5));
    // The air inside the glass.
    scene.add(ball([-0.45, 1.45, 1.1], 0.7), Material::glass(1.0 / 1.5));
    scene.add(ball([0.85, 0.95, -0.1], 0.7), Material::mirror(Vec3::splat(0.75)));
    picture(&scene, &looking([0.0, 1.7, 5.5], [0.1, 1.0, 0.0], 36.0), Engine::Trace, [480, 360])
}

pub(super) fn still_life(engine: Engine) -> Result<RgbaImage> {
    picture(&still_life_scene(), &Viewpoint::default(), engine, SIZE)
}

pub(crate) fn still_life_scene() -> Scene {
    let mut scene = Scene::default();
    let cloth = painted(
        &mut scene,
        checker([[235, 235, 225], [70, 110, 170]]),
        Physical::new(Vec3::ONE, 0.0, 0.9),
    );
    scene.add(Form::Mesh(floor([-2.0, -1.5], [2.0, 1.5])), cloth);
    scene.add(ball([0.9, 0.6, 0.3], 0.6), Physical::new(Vec3::new(0.95, 0.7, 0.3), 1.0, 0.0));
    let hat = Cone {
        base: Vec3::new(-1.1, 0.0, -0.5),
        base_radius: 0.55,
        apex: Vec3::new(-1.1, 1.6, -0.5),
        apex_radius: 0.0,
    };
    scene.add(Form::Cones(vec![hat]), Physical::new(Vec3::new(0.1, 0.5, 0.15), 0.0, 0.4));
    // One coarse ball: as it is, and twice more as a squashed and a mirrored copy.
    let mut coarse = Mesh::default();
    coarse.add_sphere(&gmath::Sphere { center: Vec3::new(-0.3, 0.35, 0.8), radius: 0.35 }, 14);
    scene.add(Form::Mesh(coarse), Physical::new(Vec3::new(0.7, 0.06, 0.05), 0.0, 0.35));
    let squashed = Mat4::from_translation(Vec3::new(-0.9, 0.0, 0.2))
        * Mat4::from_scale(Vec3::new(1.4, 0.5, 1.0));
    let mirrored = rodrigues(Vec3::Y, 0.3) * Mat4::from_scale(Vec3::new(1.0, 1.3, -1.0));
    scene.objects.extend([squashed, mirrored].map(|transform| Object::new(3, transform)));
    scene
}

pub(super) fn highlights() -> Result<RgbaImage> {
    let lights = vec![sun([0.5, -0.6, -1.0], 1.0), Light::ambient(Vec3::splat(0.08))];
    let mut scene = Scene { lights, background: Some(Vec3::splat(0.02)), ..Scene::default() };
    for (row, highlight) in
        [Highlight::Phong(20.0), Highlight::BlinnPhong(20.0)].into_iter().enumerate()
    {
        for column in 0..4 {
            let (metalness, matte) =
                (column as f32 / 3.0, Material::matte(Vec3::new(0.9, 0.35, 0.1)));
            let material = Material {
                diffuse: 0.6 - 0.5 * metalness,
                specular: 0.7,
                highlight,
                metalness,
                ..matte
            };
            scene.add(ball([column as f32, -(row as f32), 0.0], 0.45), material);
        }
    }
    picture(&scene, &head_on([1.5, -0.5], 3.0), Engine::Raster, SIZE)
}

pub(super) fn lights() -> Result<RgbaImage> {
    let spot = |x, color: [f32; 3], beam| Light::Point {
        position: Vec3::new(x, 2.2, 0.9),
        color: color.into(),
        falloff: Falloff::INVERSE_SQUARE,
        beam,
    };
    let axis = Vec3::new(0.0, -2.2, -0.9);
    let lights = vec![
        Light::bulb(Vec3::new(-2.0, 1.1, 0.7), Vec3::new(0.7, 0.4, 0.1)),
        spot(0.0, [1.0, 4.0, 1.5], Beam::cone(axis, 0.3, 0.38)),
        spot(2.0, [1.5, 2.0, 5.0], Beam::Cosine { axis, exponent: 25.0 }),
    ];
    let mut scene = Scene { lights, background: Some(Vec3::ZERO), ..Scene::default() };
    scene.add(Form::Mesh(floor([-6.0, -6.0], [6.0, 6.0])), Material::matte(Vec3::ONE));
    for x in [-2.0, 0.0, 2.0] {
        scene.add(ball([x, 0.3, 0.0], 0.3), Material::matte(Vec3::splat(0.8)));
    }
    picture(&scene, &looking([0.0, 5.0, 5.0], [0.0; 3], 40.0), Engine::Trace, SIZE)
}

pub(super) fn coloured_glass() -> Result<RgbaImage> {
    let lights = vec![sun([0.5, -1.0, 0.7], 0.9), Light::ambient(Vec3::splat(0.15))];
    let mut scene = Scene { lights, background: Some(Vec3::splat(0.7)), ..Scene::default() };
    let tiles = painted(&mut scene, checker([[250; 3], [205; 3]]), Material::matte(Vec3::ONE));
    scene.add(Form::Mesh(floor([-20.0, -20.0], [20.0, 20.0])), tiles);
    for (x, radius) in [(-1.7, 0.25), (-0.75, 0.5), (0.95, 1.0)] {
        scene.add(
            ball([x, radius, 0.0], radius),
            Material { absorption: Vec3::new(1.4, 0.2, 0.6), ..Material::glass(1.5) },
        );
    }
    picture(&scene, &looking([0.2, 3.5, 6.0], [0.2, 0.5, 0.3], 32.0), Engine::Trace, SIZE)
}

pub(super) fn physical_materials(engine: Engine) -> Result<RgbaImage> {
    picture(
        &materials_scene(),
        &looking([2.0, 6.5, 5.5], [2.0, 0.0, 1.0], 27.0),
        engine,
        [320, 200],
    )
}

pub(crate) fn materials_scene() -> Scene {
    let (mut scene, red, gold) =
        (Scene::default(), Vec3::new(0.6, 0.04, 0.03), Vec3::new(1.0, 0.75, 0.3));
    let wall =
        painted(&mut scene, checker([[230; 3], [60, 90, 140]]), Physical::new(Vec3::ONE, 0.0, 1.0));
    scene.add(Form::Mesh(floor([-0.6, -0.6], [4.6, 2.6])), wall);
    let glass = Physical { transmission: 1.0, ..Physical::new(Vec3::ONE, 0.0, 0.0) };
    let solid = Physical { thickness: 0.7, ..glass };
    let special: [scene::Material; 5] = [
        Physical { clearcoat: 1.0, ..Physical::new(red, 0.0, 0.7) }.into(),
        Physical {
            sheen: Vec3::new(0.5, 0.6, 1.0),
            sheen_roughness: 0.5,
            ..Physical::new(0.2 * red, 0.0, 1.0)
        }
        .into(),
        Physical { absorption: Vec3::new(1.5, 0.1, 0.8), ..solid }.into(),
        Physical { roughness: 0.45, ..glass }.into(),
        scene::Material {
            opacity: 0.4,
            alpha: scene::Alpha::Blend,
            ..Physical::new(gold, 0.0, 0.4).into()
        },
    ];
    for (column, special) in special.into_iter().enumerate() {
        let (x, roughness) = (column as f32, column as f32 / 4.0);
        scene.add(ball([x, 0.4, 0.0], 0.4), Physical::new(Vec3::splat(0.9), 0.0, roughness));
        scene.add(ball([x, 0.4, 1.0], 0.4), Physical::new(gold, 1.0, roughness));
        scene.add(ball([x, 0.4, 2.0], 0.4), special);
    }
    scene
}
