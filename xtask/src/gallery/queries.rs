//! Scenes drawn by `trace` alone.

use super::props::SIZE;
use anyhow::Result;
use gmath::color::Encoding;
use gmath::{Bounds, Camera, Cone, Mat4, Plane, Sphere, Vec3};
use image::RgbaImage;
use shade::{Light, Physical, Sky};
use std::sync::Arc;
use trace::{Bvh, Geometry, Implicit, Sampling, Whitted};

fn draw(
    bvh: &Bvh,
    materials: &[Physical],
    [eye, target]: [Vec3; 2],
    sampling: Sampling,
) -> Result<RgbaImage> {
    let sky = Sky { up: Vec3::Y, above: Vec3::new(0.25, 0.35, 0.6), below: Vec3::splat(0.3) };
    let lights = [
        Light::Ambient(sky),
        Light::Directional { direction: Vec3::new(0.6, -1.0, -0.7), color: Vec3::splat(2.2) },
    ];
    let mut whitted = Whitted::new(bvh, materials, &lights);
    (whitted.sky, whitted.sampling) = (sky, sampling);
    let (camera, mut pixels) = (
        Camera::perspective(0.55, 4.0 / 3.0).look_at(eye, target, Vec3::Y),
        vec![[0.0; 4]; (SIZE[0] * SIZE[1]) as usize],
    );
    whitted.render(&camera, SIZE, &mut pixels)?;
    let mut bytes = vec![[0; 4]; pixels.len()];
    post::encode(&pixels, gmath::Vec4::ZERO, Encoding::Srgb, &mut bytes);
    Ok(super::image(SIZE, &bytes))
}

pub(super) fn exact_shapes() -> Result<RgbaImage> {
    let (left, right, hub) =
        (Vec3::new(-1.7, 0.0, -0.6), Vec3::new(1.7, 0.0, -0.6), Vec3::new(0.0, 0.22, 1.2));
    let cones = [
        Cone::cylinder(left, left + 1.1 * Vec3::Y, 0.5),
        Cone { base: right, base_radius: 0.6, apex: right + 1.6 * Vec3::Y, apex_radius: 0.1 },
    ];
    let ball =
        Arc::new(Bvh::build(&[
            Geometry::spheres(&[Sphere { center: Vec3::Y, radius: 1.0 }]).id(3)
        ])?);
    let stretch =
        [Mat4::from_translation(-0.8 * Vec3::Z) * Mat4::from_scale(Vec3::new(0.65, 1.0, 0.65))];
    let torus = move |point: Vec3| {
        let Vec3 { x, y, z } = point - hub;
        let from_ring = (x * x + z * z).sqrt() - 0.65;
        from_ring * from_ring + y * y - 0.22 * 0.22
    };
    let bvh = Bvh::build(&[
        Geometry::planes(&[Plane { point: Vec3::ZERO, normal: Vec3::Y }]),
        Geometry::cones(&cones),
        Geometry::custom(Implicit::new(Bounds { min: hub - 1.0, max: hub + 1.0 }, torus)),
        Geometry::instances(&ball, &stretch),
    ])?;
    let plastic = |color: [f32; 3]| Physical::new(color.into(), 0.0, 0.35);
    let materials = [
        plastic([0.7; 3]),
        plastic([0.1, 0.3, 0.8]),
        plastic([0.9, 0.3, 0.05]),
        Physical::new(Vec3::splat(0.9), 1.0, 0.0),
    ];
    draw(
        &bvh,
        &materials,
        [Vec3::new(0.0, 3.2, 7.0), 0.6 * Vec3::Y],
        Sampling::Adaptive { samples: 13, contrast: 0.03 },
    )
}

pub(super) fn implicit_surface() -> Result<RgbaImage> {
    let balls = [
        [-1.5, 0.6, 0.3, 0.3],
        [-0.3, 0.7, 0.0, 0.45],
        [0.75, 0.6, 0.3, 0.36],
        [0.25, 1.55, -0.1, 0.28],
        [1.9, 0.45, 0.6, 0.22],
    ];
    let field = move |point: Vec3| {
        let pull = |[x, y, z, radius]: [f32; 4]| {
            radius * radius / (point - Vec3::new(x, y, z)).length_squared()
        };
        1.0 - balls.map(pull).iter().sum::<f32>()
    };
    let bounds = Bounds { min: Vec3::new(-2.2, 0.0, -1.0), max: Vec3::new(2.4, 2.3, 1.2) };
    let bvh = Bvh::build(&[
        Geometry::planes(&[Plane { point: Vec3::ZERO, normal: Vec3::Y }]),
        Geometry::custom(Implicit::new(bounds, field)),
    ])?;
    let materials = [
        Physical::new(Vec3::splat(0.7), 0.0, 0.8),
        Physical::new(Vec3::new(0.1, 0.55, 0.35), 0.0, 0.3),
    ];
    draw(&bvh, &materials, [Vec3::new(0.1, 2.6, 6.4), Vec3::new(0.1, 0.8, 0.0)], Sampling::Fixed(4))
}

pub(super) fn nested_instances() -> Result<RgbaImage> {
    let corners = [[0.0, 1.63, 0.0], [-1.0, 0.0, 0.577], [1.0, 0.0, 0.577], [0.0, 0.0, -1.155]]
        .map(Vec3::from);
    let halves = corners
        .map(|corner| Mat4::from_translation(0.5 * corner) * Mat4::from_scale(Vec3::splat(0.5)));
    let mut bvh = Bvh::build(&[Geometry::triangles(
        &corners,
        &[[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]],
    )])?;
    for _ in 0..6 {
        bvh = Bvh::build(&[Geometry::instances(&Arc::new(bvh), &halves)])?;
    }
    let materials = [Physical::new(Vec3::new(0.9, 0.55, 0.1), 0.0, 0.6)];
    draw(&bvh, &materials, [Vec3::new(1.7, 1.3, 3.3), 0.68 * Vec3::Y], Sampling::Fixed(4))
}
