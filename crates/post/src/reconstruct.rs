//! One picture from several whose samples lie at different places in their pixels.

use gmath::{Vec2, Vec4};
use rayon::prelude::*;

/// How many pixels away [`accumulate`] reads.
pub const FILTER_REACH: u32 = 2;

/// Adds a `share` of a picture that is `width` wide to a `sum`, through Mitchell and Netravali's
/// filter. Its samples lie at an `offset` from their pixels' centres, of up to half a pixel.
///
/// The filter overshoots a little at edges, so the sum may be negative or have an alpha above 1.
pub fn accumulate(
    sum: &mut [[f32; 4]],
    picture: &[[f32; 4]],
    width: usize,
    offset: Vec2,
    share: f32,
) {
    // The four samples within reach start one or two pixels back.
    let taps = |offset: f32| {
        let back = if offset > 0.0 { 2 } else { 1 };
        (back, [0.0, 1.0, 2.0, 3.0].map(|i| mitchell(i - back as f32 + offset)))
    };
    let ((left, across), (up, down)) = (taps(offset.x), taps(offset.y));
    let (across, last_row) = (across.map(|it| it * share), picture.len() / width - 1);
    let weighed = |pixels: [Vec4; 4], [a, b, c, d]: [f32; 4]| {
        pixels[0] * a + pixels[1] * b + pixels[2] * c + pixels[3] * d
    };
    sum.par_chunks_mut(width).enumerate().for_each_init(Vec::new, |line, (y, sum)| {
        let [a, b, c, d] = [0, 1, 2, 3]
            .map(|i| &picture[(y + i).saturating_sub(up).min(last_row) * width..][..width]);
        line.resize(width + 3, Vec4::ZERO);
        for x in 0..width {
            line[left + x] = weighed([a[x].into(), b[x].into(), c[x].into(), d[x].into()], down);
        }
        let (first, last) = (line[left], line[left + width - 1]);
        line[..left].fill(first);
        line[left + width..].fill(last);
        for (pixel, near) in sum.iter_mut().zip(line.array_windows()) {
            *pixel = (Vec4::from(*pixel) + weighed(*near, across)).to_array();
        }
    });
}

/// With both of its parameters at a third.
fn mitchell(distance: f32) -> f32 {
    match distance.abs() {
        x @ ..1.0 => ((21.0 * x - 36.0) * x * x + 16.0) / 18.0,
        x => (2.0 - x) * (2.0 - x) * (8.0 - 7.0 * x) / 18.0,
    }
}
