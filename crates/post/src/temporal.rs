//! Anti-aliasing by the samples of earlier frames.

use gmath::{Vec2, Vec4};
use rayon::prelude::*;

/// How many pixels away [`average_with_earlier`] reads.
pub const TEMPORAL_REACH: u32 = 48;

/// Averages a frame with `earlier` ones of its size whose samples lay elsewhere in their pixels.
///
/// `motion` has a pixel's place in the frame, and gives for each earlier frame the step to where the
/// same thing was then. What moved out of reach is left out. The rest is held within the range of the
/// present pixel's neighbours, so that what has been uncovered or has changed leaves no ghost.
pub fn average_with_earlier<const N: usize>(
    frame: &[[f32; 4]],
    width: usize,
    earlier: [&[[f32; 4]]; N],
    motion: impl Fn([usize; 2]) -> [Vec2; N] + Sync,
) -> Vec<[f32; 4]> {
    let last = [width - 1, frame.len() / width - 1];
    let average = |index: usize| {
        let (x, y) = (index % width, index / width);
        let at = |pixels: &[[f32; 4]], right: isize, down: isize| {
            let (x, y) = (x.saturating_add_signed(right), y.saturating_add_signed(down));
            Vec4::from(pixels[y.min(last[1]) * width + x.min(last[0])])
        };
        let neighbours = (0..9).map(|i| at(frame, i % 3 - 1, i / 3 - 1));
        let (least, most) =
            neighbours.fold((Vec4::MAX, Vec4::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (mut sum, mut count) = (Vec4::from(frame[index]), 1.0);
        if least == most {
            return frame[index];
        }
        for (pixels, step) in earlier.into_iter().zip(motion([x, y])) {
            if step.abs().cmplt(Vec2::splat(TEMPORAL_REACH as f32 - 1.0)).all() {
                let ([right, down], part) =
                    (step.floor().to_array().map(|it| it as isize), step - step.floor());
                let row = |down| at(pixels, right, down).lerp(at(pixels, right + 1, down), part.x);
                (sum, count) =
                    (sum + row(down).lerp(row(down + 1), part.y).max(least).min(most), count + 1.0);
            }
        }
        (sum / count).to_array()
    };
    (0..frame.len()).into_par_iter().with_min_len(1024).map(average).collect()
}
