//! Smoothing the edges of a finished picture, after Timothy Lottes's FXAA.

use gmath::Vec4;
use rayon::prelude::*;

/// How many pixels away [`fxaa`] reads.
pub const FXAA_REACH: u32 = 12;

/// Edges of less contrast than this, or than that share of their brighter side, are left alone.
const LEAST_CONTRAST: [f32; 2] = [0.04, 0.125];

/// Finds the steps of jagged edges in premultiplied RGBA from 0 to 1, and blends each pixel with its
/// neighbour across the edge by as much as a straight edge would cover of it.
pub fn fxaa(pixels: &[[f32; 4]], width: usize) -> Vec<[f32; 4]> {
    // Alpha counts too, or a dark object would have no edge on a clear background.
    let brightness = |&[red, green, blue, alpha]: &[f32; 4]| {
        (0.3 * red + 0.59 * green + 0.11 * blue).clamp(0.0, 1.0).sqrt() + 0.5 * alpha
    };
    let lumas = Vec::from_par_iter(pixels.par_iter().with_min_len(4096).map(brightness));
    let (mut smooth, last) = (pixels.to_vec(), [width - 1, pixels.len() / width - 1]);
    smooth.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let place = |[right, down]: [isize; 2]| {
                y.saturating_add_signed(down).min(last[1]) * width
                    + x.saturating_add_signed(right).min(last[0])
            };
            if let Some((step, share)) = edge(|step| lumas[place(step)]) {
                *pixel = Vec4::from(*pixel).lerp(pixels[place(step)].into(), share).to_array();
            }
        }
    });
    smooth
}

/// The step across the edge that a pixel is on, and how much of the pixel lies beyond it.
#[inline]
fn edge(luma: impl Fn([isize; 2]) -> f32) -> Option<([isize; 2], f32)> {
    let around = [luma([0, 0]), luma([-1, 0]), luma([1, 0]), luma([0, -1]), luma([0, 1])];
    let (least, most) =
        around.iter().fold((f32::MAX, 0f32), |(low, high), &it| (low.min(it), high.max(it)));
    if most - least < LEAST_CONTRAST[0].max(LEAST_CONTRAST[1] * most) {
        return None;
    }
    let bend = |at: &dyn Fn(isize, isize) -> f32| -> f32 {
        [-1, 0, 0, 1].iter().map(|&i| (at(i, -1) + at(i, 1) - 2.0 * at(i, 0)).abs()).sum()
    };
    let is_level = bend(&|i, j| luma([i, j])) >= bend(&|i, j| luma([j, i]));
    let step =
        |along: isize, across: isize| if is_level { [along, across] } else { [across, along] };
    let (own, at) = (around[0], |along, across| luma(step(along, across)));
    let side = if (at(0, 1) - own).abs() >= (at(0, -1) - own).abs() { 1 } else { -1 };
    let (middle, contrast) = (own.midpoint(at(0, side)), at(0, side) - own);

    // The edge runs on until the two rows stop averaging to what they do here.
    let [back, ahead] = [-1, 1].map(|way| {
        let change =
            |i: isize| (i as f32 - 0.5, at(way * i, 0).midpoint(at(way * i, side)) - middle);
        let mut changes = (1..=FXAA_REACH as isize).map(change);
        changes.find(|it| it.1.abs() >= 0.25 * contrast.abs()).unwrap_or((FXAA_REACH as f32, 0.0))
    });
    let (distance, change) = if back.0 < ahead.0 { back } else { ahead };
    let covered = if change * contrast > 0.0 { 0.5 - distance / (back.0 + ahead.0) } else { 0.0 };
    // A speck has no edge to follow, and is blurred by how far it stands out.
    let standing = ((around[1..].iter().sum::<f32>() / 4.0 - own).abs() / (most - least)).min(1.0);
    Some((step(0, side), covered.max(0.5 * standing * standing * standing)))
}
