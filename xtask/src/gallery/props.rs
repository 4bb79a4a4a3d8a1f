//! What several scenes are built from.

use anyhow::Result;
use gmath::{Sphere, Vec2, Vec3};
use image::{RgbaImage, imageops};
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
    picture_with(scene, viewpoint, engine, &Settings::new(size))
}

pub(super) fn picture_with(
    scene: &Scene,
    viewpoint: &Viewpoint,
    engine: Engine,
    settings: &Settings,
) -> Result<RgbaImage> {
    let camera = viewpoint.camera(scene, settings.size)?;
    let picture = Renderer::new(scene.clone(), engine)?.picture(&camera, settings)?;
    Ok(super::image(settings.size, &picture.pixels))
}

/// Pictures of one size, side by side.
pub(super) fn row(panels: impl IntoIterator<Item = Result<RgbaImage>>) -> Result<RgbaImage> {
    let panels = panels.into_iter().collect::<Result<Vec<_>>>()?;
    let (step, height) = (panels[0].width() + 2, panels[0].height());
    let mut all = RgbaImage::new(step * panels.len() as u32 - 2, height);
    (0..)
        .zip(&panels)
        .for_each(|(i, panel)| imageops::replace(&mut all, panel, i * i64::from(step), 0));
    Ok(all)
}

/// Likewise one under another.
pub(super) fn column(panels: impl IntoIterator<Item = Result<RgbaImage>>) -> Result<RgbaImage> {
    Ok(imageops::rotate90(&row(panels.into_iter().map(|it| Ok(imageops::rotate270(&it?))))?))
}

pub(super) fn sun(direction: [f32; 3], strength: f32) -> shade::Light {
    shade::Light::Directional { direction: direction.into(), color: Vec3::splat(strength) }
}

/// Straight down -Z at a point of the plane z = 0, over a `height`.
pub(super) fn head_on([x, y]: [f32; 2], height: f32) -> Viewpoint {
    Viewpoint {
        projection: Some(Projection::Orthographic(height)),
        ..looking([x, y, 5.0], [x, y, 0.0], 1.0)
    }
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
