//! Figures in the plane, in which each pixel asks `gmath` what it is in.

use super::props::row;
use anyhow::Result;
use gmath::{Decompose, Mat2, Mat3, Svd, Vec2, Vec3, planar, rodrigues};
use image::{RgbaImage, imageops};
use mesh::Curve;

const PAPER: Vec3 = Vec3::splat(0.97);
const FAINT: Vec3 = Vec3::splat(0.8);
const RED: Vec3 = Vec3::new(0.85, 0.2, 0.15);
const BLUE: Vec3 = Vec3::new(0.15, 0.35, 0.8);
const GREEN: Vec3 = Vec3::new(0.1, 0.6, 0.25);

/// The square from -1 to 1, with y up. Each pixel is the mean of `samples` by `samples` points.
fn figure(side: u32, samples: u32, color: impl Fn(Vec2) -> Vec3) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let at = |i: u32| {
            Vec2::new((x * samples + i % samples) as f32, (y * samples + i / samples) as f32) + 0.5
        };
        let sum: Vec3 = (0..samples * samples)
            .map(|i| color((at(i) / (side * samples) as f32 - 0.5) * Vec2::new(2.0, -2.0)))
            .sum();
        (sum / (samples * samples) as f32)
            .extend(1.0)
            .to_array()
            .map(|it| (it * 255.0 + 0.5) as u8)
            .into()
    })
}

fn is_on(point: Vec2, [from, to]: [Vec2; 2], width: f32) -> bool {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0))) < width / 2.0
}

fn paper(point: Vec2) -> Vec3 {
    if point.abs().min_element() < 0.012 { FAINT } else { PAPER }
}

fn turn(angle: f32) -> Mat3 {
    Mat3::from_mat4(rodrigues(Vec3::Z, angle))
}

pub(super) fn vectors() -> Result<RgbaImage> {
    let (a, b) = (Vec2::new(0.85, 0.3), Vec2::new(0.25, 0.7));
    let arrows = [
        ([b, b.project_onto(a)], GREEN),
        ([Vec2::ZERO, b.project_onto(a)], GREEN),
        ([Vec2::ZERO, a], RED),
        ([Vec2::ZERO, b], BLUE),
    ];
    let projection = figure(128, 3, |at| {
        arrows.iter().find(|it| is_on(at, it.0, 0.04)).map_or(paper(at), |it| it.1)
    });
    let triangle @ [p, q, r] = [Vec2::new(-0.8, -0.6), Vec2::new(0.8, -0.3), Vec2::new(-0.1, 0.8)];
    let sides = figure(128, 3, |at| {
        let lefts =
            [(q, r), (r, p), (p, q)].map(|(from, to)| f32::from(planar::side(from, to, at) > 0.0));
        0.35 + 0.62 * Vec3::from(lefts)
    });
    let blended =
        |at| planar::barycentrics(triangle, at).filter(|_| planar::is_inside(triangle, at));
    let coarse = figure(16, 1, |at| blended(at).unwrap_or(PAPER));
    let enlarged = imageops::resize(&coarse, 128, 128, imageops::FilterType::Nearest);
    row([projection, sides, enlarged].map(Ok))
}

pub(super) fn transforms() -> Result<RgbaImage> {
    let strokes = [[0.2, 0.15, 0.2, 0.65], [0.2, 0.65, 0.5, 0.65], [0.2, 0.42, 0.4, 0.42]];
    let is_in_letter = |at: Vec2| {
        strokes.iter().any(|&[a, b, c, d]| is_on(at, [Vec2::new(a, b), Vec2::new(c, d)], 0.1))
    };
    let all = [
        Mat3::from_translation(Vec2::new(-0.9, -0.6)),
        Mat3::from_scale(Vec2::new(1.7, 0.6)),
        planar::shear(-1.0, 0.0),
        planar::reflection(Vec2::new(1.0, -0.3)),
        turn(2.0),
        planar::about(Vec2::new(0.2, 0.15), turn(2.0)),
    ];
    row(all.map(|transform| {
        let undo = transform.inverse();
        Ok(figure(96, 3, |at| match at {
            _ if is_in_letter(undo.transform_point2(at)) => RED,
            _ if is_in_letter(at) => FAINT,
            _ => paper(at),
        }))
    }))
}

pub(super) fn svd() -> Result<RgbaImage> {
    let matrix = Mat2::from_rows_array(&[1.2, 0.9, 0.1, 0.7]);
    let (Svd { scales, right, .. }, kept) = (matrix.svd(), matrix.eigenpairs());
    let steps = [
        Mat2::IDENTITY,
        right.transpose(),
        Mat2::from_diagonal(scales) * right.transpose(),
        matrix,
    ];
    row(steps.map(|step| {
        let arrows =
            [(right.x_axis, RED), (right.y_axis, BLUE), (kept[0].1, GREEN), (kept[1].1, GREEN)];
        Ok(figure(128, 3, |at| {
            let on_arrow =
                arrows.iter().find(|it| is_on(at, [Vec2::ZERO, step * it.0 * 0.55], 0.04));
            on_arrow.map_or(
                if (step.inverse() * at).length() < 0.55 { FAINT } else { paper(at) },
                |it| it.1,
            )
        }))
    }))
}

/// A cubic with its control polygon, and with those of its two parts.
pub(super) fn curve(side: u32) -> RgbaImage {
    let curve = Curve(
        [[-0.85, -0.7], [-0.55, 0.85], [0.85, 0.7], [0.5, -0.75]]
            .map(|[x, y]| Vec3::new(x, y, 0.0))
            .to_vec(),
    );
    let [before, after] = curve.split(0.4);
    let lines = [
        (curve.flatten(2e-3), RED, 0.03),
        (curve.0, Vec3::splat(0.5), 0.015),
        (before.0, BLUE, 0.015),
        (after.0, GREEN, 0.015),
    ];
    figure(side, 3, |at| {
        let is_hit = |(corners, _, width): &&(Vec<Vec3>, Vec3, f32)| {
            corners.array_windows().any(|it: &[Vec3; 2]| is_on(at, it.map(Vec3::truncate), *width))
        };
        lines.iter().find(is_hit).map_or(PAPER, |it| it.1)
    })
}
