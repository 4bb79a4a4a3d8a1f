//! Image files to RGBA.

use gmath::simd::{Kernel, Lanes};
use image::{ColorType, ImageDecoder, ImageFormat, ImageReader, Limits};
use scene::Image;
use std::io::Cursor;

pub(crate) const LONGEST_SIDE: u32 = 16_384;

/// An image file whose header has been read.
pub(crate) struct Encoded<'a> {
    pub(crate) size: [u32; 2],
    content: Content<'a>,
}

enum Content<'a> {
    Basis(&'a [u8]),
    Other(Box<dyn ImageDecoder + 'a>),
}

impl<'a> Encoded<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let ((width, height), content) = if bytes.starts_with(b"\xabKTX 20") {
            let size = basis_size(bytes).ok_or("its KTX2 header is not that of one flat image")?;
            (size, Content::Basis(bytes))
        } else {
            // Of these formats only TGA has no signature.
            let mut reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Tga)
                .with_guessed_format()?;
            let mut limits = Limits::default();
            limits.max_alloc = Some(2 << 30);
            reader.limits(limits);
            let decoder = reader.into_decoder()?;
            (decoder.dimensions(), Content::Other(Box::new(decoder)))
        };
        if width.min(height) == 0 || width.max(height) > LONGEST_SIDE {
            Err(format!("it is {width}x{height}, and a side can be from 1 to {LONGEST_SIDE}"))?;
        }
        Ok(Self { size: [width, height], content })
    }

    pub(crate) fn decode(self) -> Result<Image, Box<dyn std::error::Error>> {
        let mut bytes = match self.content {
            Content::Basis(bytes) => {
                let fault =
                    |cause| format!("it is not Basis Universal that can be read: {cause:?}");
                // Its keys and values are of no use, and damaged ones lead the transcoder out of bounds.
                let mut bare = bytes.to_vec();
                bare[56..64].fill(0);
                let texture = basisu::Transcoder::new(&bare).map_err(fault)?;
                let (format, flags) = (basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE);
                texture.transcode_image(0, 0, 0, format, flags).map_err(fault)?
            }
            Content::Other(decoder) => rgba(decoder)?,
        };
        bytes.resize(4 * self.size[0] as usize * self.size[1] as usize, 0);
        bytes.shrink_to_fit();
        Ok(Image { size: self.size, pixels: bytemuck::cast_vec(bytes) })
    }
}

/// The size in a KTX2 header whose counts are plausible. The transcoder makes room by those unchecked.
fn basis_size(bytes: &[u8]) -> Option<(u32, u32)> {
    let words: [u32; 26] = bytemuck::pod_read_unaligned(bytes.get(..104)?);
    let [_, _, _, _, _, width, height, depth, layers, faces, levels, .., unpacked, _] =
        words.map(u32::from_le);
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    let is_plain = depth.max(layers).max(faces) <= 1 && levels <= 16;
    // The header ends in five offsets and lengths of 64 bits.
    let is_small = words[17..].iter().step_by(2).all(|&high| high == 0);
    (is_plain && is_small && u64::from(unpacked) <= blocks.saturating_mul(16))
        .then_some((width, height))
}

fn rgba(decoder: impl ImageDecoder) -> image::ImageResult<Vec<u8>> {
    let (kind, length) = (decoder.color_type(), decoder.total_bytes() as usize);
    if !matches!(kind, ColorType::Rgb8 | ColorType::Rgba8) {
        return Ok(image::DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw());
    }
    // The usual kinds need no second buffer.
    let count = length / usize::from(kind.channel_count());
    let mut bytes = gmath::zeroed_vec(4 * count);
    decoder.read_image(&mut bytes[..length])?;
    if kind == ColorType::Rgb8 {
        Widen(&mut bytes).dispatch();
    }
    Ok(bytes)
}

/// Spreads the RGB at the start of a buffer over all of it, as opaque RGBA. It is a kernel so that
/// the compiler may use byte shuffles.
struct Widen<'a>(&'a mut [u8]);

impl Kernel for Widen<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        const RUN: usize = 1024;
        let (count, mut packed) = (self.0.len() / 4, [[0; 3]; RUN]);
        // From the back, so that no pixel is written over before it has been read.
        for first in (0..count).step_by(RUN).rev() {
            let run = RUN.min(count - first);
            packed[..run].as_flattened_mut().copy_from_slice(&self.0[3 * first..][..3 * run]);
            let pixels = self.0[4 * first..][..4 * run].as_chunks_mut().0;
            for (pixel, &[r, g, b]) in pixels.iter_mut().zip(&packed) {
                *pixel = [r, g, b, 255];
            }
        }
    }
}
