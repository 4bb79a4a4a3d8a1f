//! What `durer render --show` draws.

use super::props::{checker, column, floor, looking, painted, picture_with, row, sun};
use anyhow::Result;
use gmath::{Mat4, Sphere, Vec2, Vec3};
use image::RgbaImage;
use mesh::Mesh;
use render::{Engine, Settings, Show, Viewpoint};
use scene::{Form, Object, Scene};
use shade::{Highlight, Light, Material};

fn shown(scene: &Scene, viewpoint: &Viewpoint, show: Show, size: [u32; 2]) -> Result<RgbaImage> {
    let mut settings = Settings::new(size);
    settings.show = show;
    picture_with(scene, viewpoint, show.engine().unwrap_or(Engine::Trace), &settings)
}

fn balls(segments: u32) -> Scene {
    let lights = vec![sun([0.5, -0.7, -0.6], 0.9), Light::ambient(Vec3::splat(0.12))];
    let (mut scene, mut ball) = (
        Scene { lights, background: Some(Vec3::splat(0.02)), ..Scene::default() },
        Mesh::default(),
    );
    ball.add_sphere(&Sphere { center: Vec3::Y, radius: 1.0 }, segments);
    ball.uvs = ball.positions.iter().map(|it| Vec2::new(it.x + 1.0, 2.0 - it.y) / 2.0).collect();
    let (highlight, matte) =
        (Highlight::BlinnPhong(70.0), Material::matte(Vec3::new(0.7, 0.15, 0.08)));
    scene.add(Form::Mesh(ball), Material { specular: 0.6, mirror: 0.35, highlight, ..matte });
    scene
}

pub(super) fn shading_frequency() -> Result<RgbaImage> {
    let (scene, viewpoint) = (balls(16), looking([0.0, 1.6, 6.0], [0.0, 1.0, 0.0], 21.0));
    row([Show::Flat, Show::Gouraud, Show::PerPixel].map(|show| {
        let mut settings = Settings::new([128; 2]);
        (settings.show, settings.shadows) = (show, render::Shadows::None);
        picture_with(&scene, &viewpoint, Engine::Raster, &settings)
    }))
}

pub(super) fn views() -> Result<RgbaImage> {
    let mut scene = balls(20);
    let copies = [[1.4, 0.0, -1.9], [-1.3, 0.0, -3.0]]
        .map(|it| Object::new(0, Mat4::from_translation(it.into())));
    scene.objects.extend(copies);
    let tiles =
        painted(&mut scene, checker([[235; 3], [70, 110, 170]]), Material::matte(Vec3::ONE));
    scene.add(Form::Mesh(floor([-4.0, -7.0], [4.0, 3.0])), tiles);
    let viewpoint = looking([0.4, 2.6, 5.5], [0.0, 0.6, -0.5], 38.0);
    let rows = [
        [Show::PerPixel, Show::Normals, Show::Depth],
        [Show::Uv, Show::Wireframe, Show::MipLevel],
        [Show::Overdraw, Show::BvhCost, Show::Bounce(1)],
    ];
    column(rows.map(|shows| row(shows.map(|show| shown(&scene, &viewpoint, show, [176, 132])))))
}
