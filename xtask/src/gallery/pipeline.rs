//! The fixed functions of `raster`, with closures for shaders.

use anyhow::Result;
use gmath::{Camera, Samples, Vec3, Vec4};
use image::RgbaImage;
use raster::{Blend, Closures, Compare, Cull, Draw, Rasterizer, Stencil, Target, Topology};

pub(super) fn fixed_functions() -> Result<RgbaImage> {
    let camera = Camera::perspective(0.6, 4.0 / 3.0).look_at(
        Vec3::new(3.4, 2.9, 5.2),
        Vec3::new(0.0, 0.4, 0.0),
        Vec3::Y,
    );
    let project = |point: Vec3| camera.view_projection() * point.extend(1.0);
    let corners = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::Y, Vec3::NEG_Y];
    let faces = Vec::from_iter((0..4).flat_map(|i| [[i, (i + 1) % 4, 4], [(i + 1) % 4, i, 5]]));
    let gem = |height: f32, ink: Option<Vec4>| {
        let vertex = move |&corner: &Vec3| {
            (project((corner + Vec3::Y) * Vec3::new(1.0, height, 1.0)), corner)
        };
        Closures::new(&corners, vertex, move |it| {
            ink.unwrap_or((it.varyings * 0.45 + 0.5).extend(1.0))
        })
    };
    let (solid, mirrored, inked) = (gem(1.0, None), gem(-1.0, None), gem(1.0, Some(Vec4::ONE)));
    let square = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
    let floor = Closures::new(
        &square,
        |&(x, z)| (project(1.5 * Vec3::new(x, 0.0, z)), ()),
        |_| Vec4::new(0.02, 0.05, 0.1, 0.7),
    );
    let floor = Draw::in_order(&floor, Topology::TriangleStrip).depth_write(false);

    let mut picture = RgbaImage::new(256, 192);
    let target = Target::image(&mut picture)
        .samples(Samples::Eight)
        .background(Vec4::new(0.1, 0.1, 0.11, 1.0));
    Rasterizer::new().render(
        target,
        &[
            floor.stencil(Stencil::write(1)),
            Draw::new(&mirrored, &faces).stencil(Stencil::test(Compare::Equal, 1)),
            floor.blend(Blend::ALPHA),
            Draw::new(&solid, &faces).depth_bias(0.0, -2.0),
            Draw::new(&inked, &faces).wireframe().cull(Cull::Clockwise).width(1.5),
            Draw::in_order(&inked, Topology::Points).width(6.0).depth_bias(2e-4, 0.0),
        ],
    )?;
    Ok(picture)
}
