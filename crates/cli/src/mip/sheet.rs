//! A mip chain as one picture: the image, and down its right side the other levels.

use super::Chain;
use anyhow::Result;
use gmath::color::linear_to_srgb;
use image::codecs::png::PngEncoder;
use image::{ColorType, ImageEncoder};
use std::io::Write;
use texel::Content;

pub(super) fn write(chain: &Chain, sink: &mut dyn Write) -> Result<()> {
    let ([left, full_height], smaller) = (chain.sizes[0], &chain.sizes[1..]);
    let width = left + smaller.first().map_or(0, |size| size[0]);
    let height = full_height.max(smaller.iter().map(|size| size[1]).sum());
    let size = usize::from(chain.color.bytes_per_pixel());
    let (stride, mut start) = (width as usize * size, 0);
    let mut sheet = vec![0; stride * height as usize];
    for (level, ([width, height], bytes)) in chain.levels().enumerate() {
        for (to, from) in sheet[start..].chunks_mut(stride).zip(bytes.chunks(width as usize * size))
        {
            to[..from.len()].copy_from_slice(from);
        }
        start += if level == 0 { left as usize * size } else { height as usize * stride };
    }
    let color = match chain.color {
        ColorType::Rgb32F => ColorType::Rgb16,
        ColorType::Rgba32F => ColorType::Rgba16,
        other => other,
    };
    if color != chain.color {
        sheet = floats_as_shorts(chain, &sheet);
    }
    Ok(PngEncoder::new(sink).write_image(&sheet, width, height, color.into())?)
}

/// As the same content would be in a file of integers.
fn floats_as_shorts(chain: &Chain, floats: &[u8]) -> Vec<u8> {
    let channels = (0..chain.color.channel_count()).cycle();
    let shorts = floats.as_chunks().0.iter().zip(channels).map(|(&bytes, channel)| {
        let unit = match (chain.content, f32::from_ne_bytes(bytes)) {
            (Content::Color | Content::ColorAndData, light) if channel < 3 => linear_to_srgb(light),
            (Content::Normals, component) if channel < 3 => 0.5 * component + 0.5,
            (_, value) => value,
        };
        (unit * f32::from(u16::MAX)).round() as u16
    });
    shorts.flat_map(u16::to_ne_bytes).collect()
}
