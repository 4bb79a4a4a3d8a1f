//! The terms of Whitted's model, one at a time.

use super::props::{
    ball, checker, floor, head_on, looking, painted, picture, picture_with, row, sun,
};
use anyhow::Result;
use gmath::{Mat4, Vec3};
use image::RgbaImage;
use render::{Engine, Settings};
use scene::{Finish, Form, Scene};
use shade::{Highlight, Light, Material, Split};

pub(super) fn phong_terms() -> Result<RgbaImage> {
    let lights = vec![sun([0.5, -0.6, -0.7], 1.0), Light::ambient(Vec3::ONE)];
    let mut scene = Scene { lights, background: Some(Vec3::splat(0.02)), ..Scene::default() };
    let terms = [[0.08, 0.0, 0.0], [0.0, 0.6, 0.0], [0.0, 0.0, 0.8], [0.08, 0.6, 0.8]];
    for (x, [ambient, diffuse, specular]) in (0u8..).zip(terms) {
        let (highlight, matte) =
            (Highlight::Phong(25.0), Material::matte(Vec3::new(0.2, 0.45, 1.0)));
        scene.add(
            ball([x.into(), 0.0, 0.0], 0.45),
            Material { ambient, diffuse, specular, highlight, ..matte },
        );
    }
    picture(&scene, &head_on([1.5, 0.0], 1.0), Engine::Trace, [448, 112])
}

/// The plane y = 0. One quad out to the horizon would leave too few digits for what is near.
fn add_plain(scene: &mut Scene, material: &scene::Material) {
    let cuts = [-5000.0, -200.0, -16.0, 16.0, 200.0, 5000.0];
    for &[left, right] in cuts.array_windows() {
        for &[back, front] in cuts.array_windows() {
            scene.add(Form::Mesh(floor([left, back], [right, front])), material.clone());
        }
    }
}

/// An unlit checkerboard at this height, under a blue sky.
fn board(height: f32) -> Scene {
    let lights = vec![Light::ambient(Vec3::ZERO)];
    let mut scene =
        Scene { lights, background: Some(Vec3::new(0.35, 0.6, 1.0)), ..Scene::default() };
    let tiles =
        painted(&mut scene, checker([[235, 215, 160], [30, 90, 100]]), Finish::Unlit(Vec3::ONE));
    add_plain(&mut scene, &tiles);
    for object in &mut scene.objects {
        object.transform = Mat4::from_translation(height * Vec3::Y);
    }
    scene
}

pub(super) fn total_internal_reflection() -> Result<RgbaImage> {
    let mut scene = board(-2.0);
    add_plain(&mut scene, &Material::glass(1.33).into());
    scene.add(ball([0.6, 1.0, -3.5], 0.7), Finish::Unlit(Vec3::new(0.9, 0.1, 0.05)));
    scene.add(ball([-1.2, -0.55, -2.4], 0.25), Finish::Unlit(Vec3::new(1.0, 0.5, 0.0)));
    picture(&scene, &looking([0.0, -1.2, 0.0], [0.0, -0.55, -1.0], 95.0), Engine::Trace, [320, 240])
}

pub(super) fn fresnel() -> Result<RgbaImage> {
    row([(Split::Fixed, 0.04), (Split::Schlick, 1.0), (Split::Fresnel, 1.0)].map(
        |(split, mirror)| {
            let mut scene = board(0.0);
            scene.add(
                ball([0.0, 1.0, 0.0], 0.8),
                Material { split, mirror, transmission: Vec3::ZERO, ..Material::glass(1.5) },
            );
            picture(
                &scene,
                &looking([0.0, 1.6, 4.0], [0.0, 1.0, 0.0], 26.0),
                Engine::Trace,
                [128; 2],
            )
        },
    ))
}

pub(super) fn depth_limit() -> Result<RgbaImage> {
    let mut scene = board(0.0);
    scene.add(ball([-0.55, 0.7, 0.5], 0.6), Material::glass(1.5));
    scene.add(ball([0.55, 0.7, -0.4], 0.7), Material::mirror(Vec3::splat(0.85)));
    row([1, 2, 3, 8].map(|depth| {
        let mut settings = Settings::new([128; 2]);
        settings.max_depth = Some(depth);
        picture_with(
            &scene,
            &looking([0.0, 1.6, 5.0], [0.0, 0.7, 0.0], 30.0),
            Engine::Trace,
            &settings,
        )
    }))
}
