//! Box mip chains into buffers that are used again, against fast_image_resize.

use crate::report::{Report, race, seconds};
use anyhow::{Result, ensure};
use fast_image_resize::images::{Image as Buffer, ImageRef};
use fast_image_resize::{self as resize, FilterType, PixelType, ResizeAlg};
use texel::{Content, Image, Mips};

/// `mips` is sRGB with alpha as a weight, and `mips-plain` is four channels of data.
pub fn compare(
    suffix: &str,
    [width, height]: [u32; 2],
    pixels: &[[u8; 4]],
    report: &mut Report,
) -> Result<()> {
    let image = Image::new(width, height, pixels);
    let base = ImageRef::new(width, height, pixels.as_flattened(), PixelType::U8x4)?;
    for (name, content) in [("mips", Content::Color), ("mips-plain", Content::Data)] {
        let name = format!("{name}{suffix}");
        if !report.wants(&name) {
            continue;
        }
        let buffers = |kind| {
            Vec::from_iter(
                image.level_sizes().map(|[width, height]| Buffer::new(width, height, kind)),
            )
        };
        let [mut theirs, mut weighted, mut straight] =
            [PixelType::U8x4, PixelType::U16x4, PixelType::U16x4].map(buffers);
        let (mut resizer, alpha, curve) =
            (resize::Resizer::new(), resize::MulDiv::new(), resize::create_srgb_mapper());
        let options = resize::ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::Box))
            .use_alpha(false);
        let mut peer = || {
            if content == Content::Color {
                curve.forward_map(&base, &mut weighted[0])?;
                alpha.multiply_alpha_inplace(&mut weighted[0])?;
            }
            for level in 1..theirs.len() {
                let (done, rest) =
                    if content == Content::Color { &mut weighted } else { &mut theirs }
                        .split_at_mut(level);
                match (content, level) {
                    (Content::Data, 1) => resizer.resize(&base, &mut rest[0], &options)?,
                    _ => resizer.resize(&done[level - 1], &mut rest[0], &options)?,
                }
                if content == Content::Color {
                    alpha.divide_alpha(&weighted[level], &mut straight[level])?;
                    curve.backward_map(&straight[level], &mut theirs[level])?;
                }
            }
            anyhow::Ok(())
        };
        peer()?;
        let (mips, mut ours) = (Mips::from(content), vec![0; image.chain_len()]);
        let times = race(|| seconds(|| mips.build_into(image, &mut ours)), || seconds(&mut peer));

        // It rounds at each step, loses colour under low alpha, and weighs odd sides by whole texels.
        let pairs = ours.as_chunks::<4>().0.iter().zip(theirs[1].buffer().as_chunks::<4>().0);
        let worst = pairs
            .filter(|(ours, _)| ours[3] >= 32)
            .flat_map(|(a, b)| (0..4).map(|i| a[i].abs_diff(b[i])))
            .max();
        ensure!(worst <= Some(2), "{name}: the first level differs from the peer's by {worst:?}");
        report.add(&name, times.map(|time| 1e3 * time), "ms", "fast_image_resize 6");
    }
    Ok(())
}
