//! Scenes drawn by `raster` and `texel` alone.

use super::props::{checker, floor, row};
use anyhow::Result;
use gmath::color::linear_to_srgb;
use gmath::simd::{Lanes, V2, V4};
use gmath::{Camera, Mat4, Quat, Samples, Vec2, Vec3, Vec4};
use image::{RgbaImage, imageops};
use mesh::Mesh;
use raster::{Draw, Fragments, Rasterizer, Shader, Target, Vertices};
use texel::{Content, Environment, Filter, Image, Lookup, Mips, Reduction, Sampler, Texture, Wrap};

struct Textured<'a> {
    mesh: &'a Mesh,
    to_clip: Mat4,
    texture: &'a Texture,
    sampler: Sampler,
}

impl Shader for Textured<'_> {
    type Varyings<L: Lanes> = V2<L>;
    type Outputs<L: Lanes> = V4<L>;

    fn vertex_count(&self) -> usize {
        self.mesh.positions.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, V2<L>) {
        (
            vertices.load(&self.mesh.positions).transform_point(&self.to_clip),
            vertices.load(&self.mesh.uvs),
        )
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, V2<L>>) -> V4<L> {
        self.texture.sample_lanes(&self.sampler, fragments.varyings, fragments.dx, fragments.dy)
    }
}

/// One square panel for each way of sampling, side by side.
fn panels(mesh: &Mesh, to_clip: Mat4, side: u32, ways: &[(Sampler, Samples)]) -> Result<RgbaImage> {
    let image = checker([[250; 3], [15; 3]]);
    let texture =
        &Texture::new(Image::new(image.size[0], image.size[1], &image.pixels), Content::Color)?;
    row(ways.iter().map(|&(sampler, samples)| {
        let mut pixels = RgbaImage::new(side, side);
        let target =
            Target::image(&mut pixels).samples(samples).background(Vec4::new(0.02, 0.06, 0.2, 1.0));
        Rasterizer::new().render(
            target,
            &[Draw::new(&Textured { mesh, to_clip, texture, sampler }, &mesh.triangles)],
        )?;
        Ok(pixels)
    }))
}

pub(super) fn filters() -> Result<RgbaImage> {
    let camera = Camera::perspective(0.9, 1.0).look_at(
        Vec3::new(0.1, 1.3, 0.0),
        Vec3::new(0.9, 0.0, -3.6),
        Vec3::Y,
    );
    let ways = [
        Sampler::NEAREST,
        Sampler::BILINEAR,
        Sampler::TRILINEAR,
        Sampler::ANISOTROPIC,
        Sampler::EWA,
    ];
    panels(
        &floor([-60.0; 2], [60.0; 2]),
        camera.view_projection(),
        160,
        &ways.map(|sampler| (sampler, Samples::One)),
    )
}

/// A picture in which each pixel is one lookup.
fn looked_up(size: [u32; 2], color: impl Fn(u32, Vec2) -> Vec4) -> RgbaImage {
    let side = size[1];
    RgbaImage::from_fn(size[0], side, |x, y| {
        let place = (Vec2::new((x % (side + 2)) as f32, y as f32) + 0.5) / side as f32;
        let bytes = color(x / (side + 2), place)
            .to_array()
            .map(|it| (255.0 * linear_to_srgb(it) + 0.5) as u8);
        if place.x < 1.0 { bytes } else { [0; 4] }.into()
    })
}

pub(super) fn magnified() -> Result<RgbaImage> {
    let rows = [".#..#.", "......", "o....o", ".oooo.", "......", "+.+.+."];
    let color = |letter| match letter {
        b'#' => [20u8, 20, 30],
        b'o' => [200, 40, 30],
        b'+' => [40, 90, 200],
        _ => [235, 200, 90],
    };
    let texture = Texture::new(
        Image::new(6, 6, &Vec::from_iter(rows.concat().bytes().map(color))),
        Content::Color,
    )?;
    let filters = [Filter::Nearest, Filter::Linear, Filter::BSpline, Filter::CatmullRom];
    let samplers = filters.map(|filter| Sampler::filtering(filter).wrapping(Wrap::Clamp));
    Ok(looked_up([4 * 98 - 2, 96], |panel, uv| {
        texture.sample(&samplers[panel as usize], Lookup::at(uv))
    }))
}

pub(super) fn reductions() -> Result<RgbaImage> {
    let texel = |i: i32| {
        let ring = ((i % 96 - 48).pow(2) + (i / 96 - 48).pow(2)).isqrt();
        [match ring {
            14 | 15 => 0u8,
            34 | 35 => 255,
            _ => 130,
        }; 3]
    };
    let pixels = Vec::from_iter((0..96 * 96).map(texel));
    let chain = |reduction| {
        Texture::new(Image::new(96, 96, &pixels), Mips { reduction, ..Content::Color.into() })
    };
    let chains = [chain(Reduction::Box)?, chain(Reduction::Min)?, chain(Reduction::Max)?];
    let blocky = Sampler { levels: texel::Levels::Nearest, ..Sampler::NEAREST };
    Ok(looked_up([4 * 98 - 2, 96], |panel, uv| {
        chains[panel.saturating_sub(1) as usize].sample_level(
            &blocky,
            uv,
            if panel == 0 { 0.0 } else { 2.0 },
        )
    }))
}

pub(super) fn cube_map() -> Result<RgbaImage> {
    let tints = [
        [230, 40, 40],
        [40, 200, 200],
        [60, 200, 60],
        [200, 60, 200],
        [50, 80, 230],
        [230, 210, 50],
    ];
    let face = |tint: [u8; 3]| {
        Vec::from_iter((0..32 * 32).map(|i| if (i ^ i >> 5) & 8 == 0 { tint } else { [25; 3] }))
    };
    let faces = tints.map(face);
    let map =
        Environment::cube(faces.each_ref().map(|face| Image::new(32, 32, face)), Content::Color)?;
    let turn = Quat::from_rotation_arc(Vec3::Z, Vec3::ONE.normalize());
    Ok(looked_up([4 * 98 - 2, 96], |panel, place| {
        let across = (place * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let outwards = turn * across.extend((1.0 - across.length_squared()).max(0.0).sqrt());
        map.sample_level(&Sampler::TRILINEAR, outwards, [0.0, 2.0, 3.0, 5.0][panel as usize])
            * f32::from(across.length() < 1.0)
    }))
}

pub(super) fn spokes() -> Result<RgbaImage> {
    let rim = (0..48).map(|i| {
        libm::sincosf((i / 2) as f32 * std::f32::consts::TAU / 24.0 + (i % 2) as f32 * 0.07 + 0.03)
    });
    let positions = [Vec3::new(0.0, 0.0, 0.5)]
        .into_iter()
        .chain(rim.map(|(y, x)| Vec3::new(0.95 * x, 0.95 * y, 0.5)))
        .collect();
    let mesh = Mesh {
        positions,
        triangles: (0..24).map(|i| [0, 2 * i + 1, 2 * i + 2]).collect(),
        ..Mesh::default()
    };
    let small = panels(
        &mesh,
        Mat4::IDENTITY,
        64,
        &[Samples::One, Samples::Four].map(|samples| (Sampler::NEAREST, samples)),
    )?;
    Ok(imageops::resize(
        &small,
        3 * small.width(),
        3 * small.height(),
        imageops::FilterType::Nearest,
    ))
}
