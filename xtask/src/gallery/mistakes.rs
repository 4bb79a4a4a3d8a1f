//! Short cuts of the rasterizer's pipeline, each beside the right way.

use super::props::{floor, row};
use anyhow::Result;
use gmath::{
    Camera, Mat3, Samples, Sphere, Vec2, Vec3, Vec4, normal_matrix, rodrigues_vector, shear,
};
use image::RgbaImage;
use mesh::Mesh;
use raster::{Closures, Compare, Cull, Draw, Rasterizer, Target, Topology};

fn panel(draws: &[Draw]) -> Result<RgbaImage> {
    let mut picture = RgbaImage::new(160, 160);
    let target = Target::image(&mut picture).samples(Samples::Four);
    Rasterizer::new().render(target.background(Vec4::new(0.03, 0.03, 0.04, 1.0)), draws)?;
    Ok(picture)
}

pub(super) fn painters() -> Result<RgbaImage> {
    // Each lies over the next, and the last over the first, so no order of them is right.
    let blade = [[-0.9, -0.55, 0.2], [-0.85, -0.15, 0.2], [0.95, -0.45, 0.8]].map(Vec3::from);
    let colors = [[0.8, 0.08, 0.05], [0.08, 0.55, 0.1], [0.08, 0.2, 0.85]].map(Vec3::from);
    let turned = |i: usize| {
        blade.map(|it| {
            (rodrigues_vector(Vec3::Z, i as f32 * std::f32::consts::TAU / 3.0, it), colors[i])
        })
    };
    let mut triangles = [0, 1, 2].map(turned);
    let depth = |triangle: &[(Vec3, Vec3); 3]| triangle.iter().map(|it| it.0.z).sum::<f32>();
    triangles.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    let shader = Closures::new(
        triangles.as_flattened(),
        |&(at, color)| (at.extend(1.0), color),
        |it| it.varyings.extend(1.0),
    );
    row([Compare::Always, Compare::Greater]
        .map(|test| panel(&[Draw::in_order(&shader, Topology::Triangles).depth_test(test)])))
}

pub(super) fn affine_texturing() -> Result<RgbaImage> {
    let square = floor([-1.0; 2], [1.0; 2]);
    let camera =
        Camera::perspective(1.25, 1.0).look_at(Vec3::new(0.0, 1.1, 1.9), 0.45 * Vec3::Z, Vec3::Y);
    row([true, false].map(|is_affine| {
        let vertex = |&at: &Vec3| {
            let clip = camera.view_projection() * at.extend(1.0);
            // With w at 1 the rasterizer knows nothing of distance, as with `raster::Linear` varyings.
            (if is_affine { clip / clip.w } else { clip }, Vec2::new(at.x, at.z))
        };
        let checker = |uv: Vec2| {
            if (uv * 4.0).floor().element_sum() % 2.0 == 0.0 {
                Vec4::ONE
            } else {
                Vec4::new(0.6, 0.05, 0.03, 1.0)
            }
        };
        panel(&[Draw::new(
            &Closures::new(&square.positions, vertex, |it| checker(it.varyings)),
            &square.triangles,
        )])
    }))
}

fn ball(segments: u32) -> Mesh {
    let mut ball = Mesh::default();
    ball.add_sphere(&Sphere { center: Vec3::ZERO, radius: 1.0 }, segments);
    ball
}

pub(super) fn sheared_normals() -> Result<RgbaImage> {
    let (ball, model) = (ball(64), shear(1.2 * Vec3::X, Vec3::Y));
    let to_clip = Camera::orthographic(4.2, 1.0)
        .look_at(5.0 * Vec3::Z, Vec3::ZERO, Vec3::Y)
        .view_projection();
    let project = |at: Vec3| to_clip * at.extend(1.0);
    row([Mat3::from_mat4(model), normal_matrix(&model)].map(|normals| {
        let lit = |normal: Vec3| {
            (Vec3::new(0.9, 0.6, 0.2)
                * (0.04 + normal.normalize().dot(Vec3::new(0.0, 0.8, 0.6)).max(0.0)))
            .extend(1.0)
        };
        let surface = Closures::new(
            &ball.positions,
            |&at| (project(model.transform_point3(at)), normals * at),
            |it| lit(it.varyings),
        );
        let rim = (0..24)
            .map(|i| rodrigues_vector(Vec3::Z, i as f32 * std::f32::consts::TAU / 24.0, Vec3::X));
        let quills = rim.flat_map(|at| {
            [0.0, 0.4]
                .map(|length| model.transform_point3(at) + length * (normals * at).normalize())
        });
        let quills = Vec::from_iter(quills);
        let quills = Closures::new(&quills, |&at| (project(at), ()), |_| Vec4::ONE);
        panel(&[Draw::new(&surface, &ball.triangles), Draw::in_order(&quills, Topology::Lines)])
    }))
}

pub(super) fn culling_and_clipping() -> Result<RgbaImage> {
    let ball = ball(14);
    let camera =
        Camera::perspective(0.6, 1.0).look_at(Vec3::new(0.0, 1.5, 3.7), Vec3::ZERO, Vec3::Y);
    let shader = |near: f32, is_line: bool| {
        let to_clip = camera.with_range(near, 9.0).view_projection();
        Closures::new(
            &ball.positions,
            move |at| (to_clip * at.extend(1.0), *at),
            move |it| {
                let color = if it.counter_clockwise {
                    Vec3::new(0.2, 0.5, 0.9)
                } else {
                    Vec3::new(0.9, 0.3, 0.1)
                };
                if is_line { Vec4::ONE } else { (color * (0.6 + 0.4 * it.varyings.y)).extend(1.0) }
            },
        )
    };
    let (lines, cut) = (shader(1.0, true), shader(3.3, false));
    let wires = Draw::new(&lines, &ball.triangles).wireframe();
    row([wires, wires.cull(Cull::Clockwise), Draw::new(&cut, &ball.triangles)]
        .map(|draw| panel(&[draw])))
}
