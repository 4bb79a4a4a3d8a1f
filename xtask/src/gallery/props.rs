//! What several scenes are built from.

use anyhow::Result;
use gmath::{Sphere, Vec2, Vec3};
use image::RgbaImage;
use mesh::Mesh;
use render::{Engine, Projection, Renderer, Settings, Viewpoint};
use scene::{Form, Image, Material, Scene, TextureUse};

pub(super) const SIZE: [u32; 2] = [256, 192];

pub(super) fn picture(
    scene: &Scene,
    viewpoint: &Viewpoint,
    engine: Engine,
    size: [u32; 2],
) -> Result<RgbaImage> {
    let camera = viewpoint.camera(scene, size)?;
    Ok(super::image(
        size,
        &Renderer::new(scene.clone(), engine)?.picture(&camera, &Settings::new(size))?.pixels,
    ))
}

pub(super) fn looking(eye: [f32; 3], target: [f32; 3], degrees: f32) -> Viewpoint {
    let projection = Some(Projection::Perspective(degrees.to_radians()));
    Viewpoint {
        eye: Some(eye.into()),
        target: Some(target.into()),
        projection,
        ..Viewpoint::default()
    }
}

pub(super) fn ball(center: [f32; 3], radius: f32) -> Form {
    Form::Spheres(vec![Sphere { center: center.into(), radius }])
}

/// A rectangle in the plane y = 0, with x and z for its texture coordinates.
pub(super) fn floor([left, back]: [f32; 2], [right, front]: [f32; 2]) -> Mesh {
    let uvs = [(left, back), (left, front), (right, front), (right, back)].map(Vec2::from).to_vec();
    let positions = uvs.iter().map(|it| Vec3::new(it.x, 0.0, it.y)).collect();
    Mesh { positions, uvs, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Mesh::default() }
}

/// Two squares by two.
pub(super) fn checker(colors: [[u8; 3]; 2]) -> Image {
    let pixel = |i: usize| {
        let [red, green, blue] = colors[(i / 64 + i / (64 * 128)) % 2];
        [red, green, blue, 255]
    };
    Image { size: [128; 2], pixels: (0..128 * 128).map(pixel).collect() }
}

/// Adds an image to the scene, and gives a material that is painted with it.
pub(super) fn painted(scene: &mut Scene, image: Image, base: impl Into<Material>) -> Material {
    scene.images.push(image);
    Material {
        maps: vec![(shade::Map::Color, TextureUse::new(scene.images.len() - 1))],
        ..base.into()
    }
}
