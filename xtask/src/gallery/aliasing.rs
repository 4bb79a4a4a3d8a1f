//! What goes wrong when a signal is finer than its samples, in space and in time.

use super::props::{column, head_on, painted, picture_with, row};
use anyhow::Result;
use gmath::color::Encoding;
use gmath::{Vec2, Vec3, Vec4, rodrigues};
use image::RgbaImage;
use mesh::Mesh;
use render::{Antialiasing, Engine, Renderer, Settings};
use scene::{Finish, Form, Image, Scene};
use std::f32::consts::TAU;

const WHITE: Finish = Finish::Unlit(Vec3::ONE);

/// Adds the part of a ring between two radii and two shares of a turn, in `steps`.
fn add_arc(mesh: &mut Mesh, radii: [f32; 2], [from, to]: [f32; 2], steps: u32) {
    let first = mesh.positions.len() as u32;
    for step in 0..=steps {
        let (y, x) = libm::sincosf(TAU * (from + (to - from) * step as f32 / steps as f32));
        mesh.positions.extend(radii.map(|radius| Vec3::new(x, y, 0.0) * radius));
    }
    mesh.triangles.extend(
        (first..)
            .step_by(2)
            .take(steps as usize)
            .flat_map(|i| [[i, i + 1, i + 3], [i, i + 3, i + 2]]),
    );
}

fn on_black() -> Scene {
    Scene { background: Some(Vec3::ZERO), ..Scene::default() }
}

pub(super) fn zone_plate() -> Result<RgbaImage> {
    // From the corner, the rings reach one for each pixel at the far sides.
    const SIDE: u32 = 128;
    let (per_area, mut rings, mut scene) = (SIDE as f32 / 2.0, Mesh::default(), on_black());
    for ring in 0..SIDE {
        add_arc(
            &mut rings,
            [0.0, 0.5].map(|part| ((ring as f32 + part) / per_area).sqrt()),
            [0.0, 0.25],
            96,
        );
    }
    scene.add(Form::Mesh(rings), WHITE);
    let viewpoint = head_on([0.5, 0.5], 1.0);
    let methods = [
        (Antialiasing::Multisampling, 1),
        (Antialiasing::Multisampling, 4),
        (Antialiasing::Supersampling, 64),
        (Antialiasing::Fxaa, 1),
        (Antialiasing::Temporal(0), 1),
    ];
    let [none, multi, filtered, fxaa, temporal] = methods.map(|(method, samples)| {
        let mut settings = Settings::new([SIDE; 2]);
        (settings.antialiasing, settings.samples) = (Some(method), Some(samples));
        picture_with(&scene, &viewpoint, Engine::Raster, &settings)
    });

    let texel = |i: u32| {
        let place = (Vec2::new((i % 1024) as f32, (i / 1024) as f32) + 0.5) / 1024.0;
        if (place.length_squared() * per_area).fract() < 0.5 { [255; 4] } else { [0, 0, 0, 255] }
    };
    let mut textured = on_black();
    let plate = painted(
        &mut textured,
        Image { size: [1024; 2], pixels: (0..1 << 20).map(texel).collect() },
        WHITE,
    );
    let uvs = vec![Vec2::ZERO, 2.0 * Vec2::X, 2.0 * Vec2::Y];
    let positions = uvs.iter().map(|it| it.extend(0.0)).collect();
    textured.add(
        Form::Mesh(Mesh { positions, uvs, triangles: vec![[0, 1, 2]], ..Mesh::default() }),
        plate,
    );
    let prefiltered =
        picture_with(&textured, &viewpoint, Engine::Raster, &Settings::new([SIDE; 2]));
    column([row([none, multi, filtered]), row([fxaa, temporal, prefiltered])])
}

pub(super) fn wagon_wheel() -> Result<RgbaImage> {
    // With eight spokes, seven eighths of the way from one to the next looks like a small step back.
    const TURN_PER_FRAME: f32 = -TAU / 8.0 * 0.875;
    let (mut wheel, mut mark, mut scene) = (Mesh::default(), Mesh::default(), on_black());
    add_arc(&mut wheel, [0.78, 0.86], [0.0, 1.0], 64);
    (0..8).for_each(|it| {
        add_arc(&mut wheel, [0.0, 0.8], [-0.012, 0.012].map(|side| it as f32 / 8.0 + side), 1)
    });
    add_arc(&mut mark, [0.88, 1.0], [0.235, 0.265], 2);
    scene.add(Form::Mesh(wheel), WHITE);
    scene.add(Form::Mesh(mark), Finish::Unlit(Vec3::new(1.0, 0.1, 0.05)));
    let settings = Settings::new([80; 2]);
    let (camera, mut renderer) = (
        head_on([0.0; 2], 2.1).camera(&scene, settings.size)?,
        Renderer::new(scene, Engine::Raster)?,
    );
    let mut frame = |number: u32, moments: u32| {
        let mut sum = vec![[0.0; 4]; 80 * 80];
        for moment in 0..moments {
            let time = number as f32 + (moment as f32 + 0.5) / moments as f32 - 0.5;
            let orientation = gmath::Mat3::from_mat4(rodrigues(Vec3::Z, -TURN_PER_FRAME * time));
            let light = renderer.light(&gmath::Camera { orientation, ..camera }, &settings)?.pixels;
            sum.iter_mut().zip(light).for_each(|(sum, it)| {
                *sum = (Vec4::from(*sum) + Vec4::from(it) / moments as f32).into()
            });
        }
        let mut bytes = vec![[0; 4]; sum.len()];
        post::encode(&sum, Vec4::W, Encoding::Srgb, &mut bytes);
        Ok(super::image(settings.size, &bytes))
    };
    column([1, 24].map(|moments| row((0..6).map(|number| frame(number, moments)))))
}
