//! Anti-aliasing by the samples of earlier frames.

use crate::fxaa;
use gmath::{Vec2, Vec4};
use rayon::prelude::*;

/// How many pixels away [`average_with_earlier`] reads.
pub const TEMPORAL_REACH: u32 = 48;

/// What has moved this many pixels counts half.
const HALF_TRUSTED: f32 = 2.0;

/// Averages a frame with `earlier` ones of its size whose samples lay elsewhere in their pixels.
///
/// `motion` has a pixel's place in the frame, and gives for each earlier frame the step to where the
/// same thing was then. What moved out of reach is left out. The rest is held within the range of the
/// present pixel's four neighbours, so that what has been uncovered or has changed leaves no ghost. The
/// outline of a turning thing does not move with its surface, so with speed it gives way to [`fxaa`].
pub fn average_with_earlier<const N: usize>(
    frame: &[[f32; 4]],
    width: usize,
    earlier: [&[[f32; 4]]; N],
    motion: impl Fn([usize; 2]) -> [Vec2; N] + Sync,
) -> Vec<[f32; 4]> {
    let (last, smoothed) = ([width - 1, frame.len() / width - 1], fxaa(frame, width));
    let average = |index: usize| {
        let (x, y) = (index % width, index / width);
        let at = |pixels: &[[f32; 4]], right: isize, down: isize| {
            let (x, y) = (x.saturating_add_signed(right), y.saturating_add_signed(down));
            Vec4::from(pixels[y.min(last[1]) * width + x.min(last[0])])
        };
        let own = Vec4::from(frame[index]);
        let sides = [at(frame, -1, 0), at(frame, 1, 0), at(frame, 0, -1), at(frame, 0, 1)];
        let (least, most) =
            sides.iter().fold((own, own), |(low, high), &it| (low.min(it), high.max(it)));
        if least == most {
            return frame[index];
        }
        let (mut sum, mut trusted) = (Vec4::ZERO, 0.0);
        for (pixels, step) in earlier.into_iter().zip(motion([x, y])) {
            if step.abs().cmplt(Vec2::splat(TEMPORAL_REACH as f32 - 1.0)).all() {
                let ([right, down], part) =
                    (step.floor().to_array().map(|it| it as isize), step - step.floor());
                let row = |down| at(pixels, right, down).lerp(at(pixels, right + 1, down), part.x);
                let trust = 1.0 / (1.0 + step.length() / HALF_TRUSTED);
                (sum, trusted) = (
                    sum + row(down).lerp(row(down + 1), part.y).max(least).min(most) * trust,
                    trusted + trust,
                );
            }
        }
        let all = (sum + own * (trusted / N as f32)) / (N + 1) as f32;
        (all + Vec4::from(smoothed[index]) * (1.0 - trusted / N as f32)).to_array()
    };
    (0..frame.len()).into_par_iter().with_min_len(1024).map(average).collect()
}
