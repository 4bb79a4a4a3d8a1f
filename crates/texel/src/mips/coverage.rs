//! Keeping the share of texels that pass an alpha test, after Castaño (2010).

use super::Output;
use crate::format::Format;
use crate::image::Kind;
use crate::{Image, Sample};
use rayon::prelude::*;

pub(super) fn preserve<T: Sample>(
    image: &Image<T>,
    format: Format,
    cutoff: f32,
    sizes: &[[usize; 2]],
    levels: Vec<Output<T>>,
) {
    let (channels, is_float) = (format.channels, format.kind == Kind::Float);
    let alpha = |texel: &[T]| -> f32 { texel[channels - 1].into() };
    // The least stored value that passes, and the greatest that does not.
    let passing = if is_float { cutoff } else { (cutoff * format.unit()).ceil() };
    let failing = if is_float { passing.next_down() } else { passing - 1.0 };
    if !(passing > 0.0 && passing <= format.unit()) {
        return;
    }
    let texels = image.samples.par_chunks_exact(channels);
    let share =
        texels.clone().filter(|texel| alpha(texel) >= passing).count() as f64 / texels.len() as f64;

    levels.into_par_iter().zip(sizes).for_each(|(Output { samples, stride }, &[width, _])| {
        let rows = samples.chunks(stride).flat_map(|row| row.chunks_exact(channels).take(width));
        let threshold = threshold(rows.map(alpha).collect(), share, passing);
        let scale = if threshold.is_finite() { passing / threshold } else { 1.0 };
        for texel in
            samples.chunks_mut(stride).flat_map(|row| row.chunks_exact_mut(channels).take(width))
        {
            let scaled = alpha(texel) * scale;
            let scaled = if alpha(texel) >= threshold {
                scaled.clamp(passing, format.unit())
            } else {
                scaled.min(failing)
            };
            let stored = bytemuck::bytes_of_mut(&mut texel[channels - 1]);
            match format.kind {
                Kind::Byte => stored[0] = scaled.round() as u8,
                Kind::Short => stored.copy_from_slice(&(scaled.round() as u16).to_ne_bytes()),
                Kind::Float => stored.copy_from_slice(&scaled.to_ne_bytes()),
            }
        }
    });
}

/// The positive value nearest to `usual` that as nearly as may be `share` of the alphas reach.
fn threshold(mut alphas: Vec<f32>, share: f64, usual: f32) -> f32 {
    let wanted = share * alphas.len() as f64;
    let rank = (wanted as usize).min(alphas.len() - 1);
    let pivot = *alphas.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
    let above = alphas.iter().copied().filter(|&alpha| alpha > pivot).fold(f32::INFINITY, f32::min);
    let miss = |threshold: &f32| {
        (alphas.iter().filter(|alpha| *alpha >= threshold).count() as f64 - wanted).abs()
    };
    let candidates = [usual, pivot, above].into_iter().filter(|&it| it > 0.0);
    candidates.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(usual)
}
