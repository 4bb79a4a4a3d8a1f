//! A textured plane that recedes from twice magnified to about 32 times stretched, and what its pixels
//! truly see. The benchmarks share this file.

use rayon::prelude::*;
use texel::Lookup;
use texel::gmath::simd::{Real, V2};
use texel::gmath::{Vec2, Vec4};

/// Of the picture.
pub(crate) const SIZE: [usize; 2] = [1024, 512];

/// The uv at a position in the picture, and its derivatives. The horizon is 16 pixels above the top.
#[inline(always)]
pub(crate) fn seen<R: Real>(x: R, y: R) -> [V2<R>; 3] {
    let (across, away) =
        (V2::splat(Vec2::new(0.8660254, 0.5)), V2::splat(Vec2::new(-0.5, 0.8660254)));
    let nearness = (y + 16.0).recip();
    let uv = across.mul_add(x - 512.0, away * R::splat(512.0)) * (nearness * 0.25);
    [uv, across * (nearness * 0.25), uv * -nearness]
}

fn centers(every: usize) -> impl IndexedParallelIterator<Item = Vec2> {
    let pixels = (0..SIZE[0] * SIZE[1]).into_par_iter().step_by(every);
    pixels.map(|i| Vec2::new((i % SIZE[0]) as f32, (i / SIZE[0]) as f32) + 0.5)
}

/// For one in `every` so many pixels.
pub(crate) fn lookups(every: usize) -> Vec<Lookup> {
    let each = centers(every).map(|at| seen(at.x, at.y).map(|it| Vec2::new(it.x, it.y)));
    each.map(|[uv, dx, dy]| Lookup { uv, dx, dy }).collect()
}

/// 1024 texels a side, in squares of 16.
pub(crate) fn checker() -> Vec<[u8; 4]> {
    (0..1 << 20).map(|i| if (i ^ i >> 10) & 16 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect()
}

#[derive(Clone, Copy)]
pub(crate) enum Weighting {
    /// Evenly over the pixel.
    Box,
    /// With a standard deviation of half a pixel.
    Gaussian,
}

/// The bilinearly interpolated image of 1024x1024 texels, averaged over many points for each lookup.
pub(crate) fn truth(pixels: &[[u8; 4]], weighting: Weighting, every: usize) -> Vec<Vec4> {
    let offsets = [8192, 1024, 256].map(|count| {
        Vec::from_iter((0..count).map(|i| {
            let (a, b) = (
                (i as f32 + 0.5) / count as f32,
                (f64::from(i) * 0.618_033_988_749_895 + 0.3).fract() as f32,
            );
            match weighting {
                Weighting::Box => Vec2::new(a, b) - 0.5,
                Weighting::Gaussian => {
                    Vec2::from_angle(b * std::f32::consts::TAU) * (-0.5 * f32::ln(a)).sqrt()
                }
            }
        }))
    });
    let value = |at: Vec2| {
        let [uv, ..] = seen(at.x, at.y);
        let position = Vec2::new(uv.x, uv.y) * 1024.0 - 0.5;
        let ([left, top], blend) =
            (position.floor().to_array().map(|it| it as i32), position - position.floor());
        let texel = |x: i32, y: i32| {
            Vec4::from(pixels[((y & 1023) * 1024 + (x & 1023)) as usize].map(f32::from))
        };
        let [upper, lower] =
            [top, top + 1].map(|y| texel(left, y).lerp(texel(left + 1, y), blend.x));
        upper.lerp(lower, blend.y) / 255.0
    };
    let mean = |center: Vec2| {
        let offsets = &offsets[usize::from(center.y > 32.0) + usize::from(center.y > 128.0)];
        offsets.iter().map(|&offset| value(center + offset)).sum::<Vec4>() / offsets.len() as f32
    };
    centers(every).map(mean).collect()
}

/// The peak signal to noise ratio of errors in RGB, in decibels.
pub(crate) fn psnr(errors: impl ExactSizeIterator<Item = Vec4>) -> f64 {
    let count = 3.0 * errors.len() as f64;
    -10.0
        * (errors.map(|error| f64::from(error.truncate().length_squared())).sum::<f64>() / count)
            .log10()
}
