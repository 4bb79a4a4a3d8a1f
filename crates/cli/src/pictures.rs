//! Picture files.

use crate::output::is_standard_stream;
use anyhow::{Context, Result, anyhow, ensure};
use gmath::Vec4;
use gmath::color::Encoding;
use image::codecs::{
    jpeg::JpegEncoder, openexr::OpenExrEncoder, png::PngEncoder, webp::WebPEncoder,
};
use image::{ColorType, DynamicImage, ExtendedColorType, ImageEncoder};
use std::io::Write;
use std::path::Path;

const JPEG_QUALITY: u8 = 92;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[value(alias = "apng")]
    Png,
    #[value(alias = "jpg")]
    Jpeg,
    Webp,
    Gif,
    Exr,
}

impl Format {
    /// By its extension. Standard output is PNG.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let by_extension = || clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok();
        if is_standard_stream(path) { Some(Self::Png) } else { by_extension() }
    }

    /// Writes sRGB with straight alpha, in any format but EXR.
    pub(crate) fn write(
        self,
        sink: &mut dyn Write,
        size @ [width, height]: [u32; 2],
        pixels: Vec<[u8; 4]>,
    ) -> Result<()> {
        let (bytes, rgba) = (pixels.as_flattened(), ExtendedColorType::Rgba8);
        match self {
            Self::Gif => write_gif(sink, size, 1.0, 1, std::iter::once(pixels))?,
            Self::Webp => {
                WebPEncoder::new_lossless(sink).write_image(bytes, width, height, rgba)?
            }
            Self::Jpeg => {
                let rgb =
                    Vec::from_iter(pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]));
                let encoder = JpegEncoder::new_with_quality(sink, JPEG_QUALITY);
                encoder.write_image(rgb.as_flattened(), width, height, ExtendedColorType::Rgb8)?;
            }
            Self::Png | Self::Exr => {
                PngEncoder::new(sink).write_image(bytes, width, height, rgba)?
            }
        }
        Ok(())
    }
}

/// Writes linear, premultiplied light.
pub(crate) fn write_exr(
    sink: &mut dyn Write,
    [width, height]: [u32; 2],
    pixels: &[[f32; 4]],
) -> Result<()> {
    // The format has a table of offsets, so it needs to seek.
    let mut file = std::io::Cursor::new(Vec::new());
    OpenExrEncoder::new(&mut file).write_image(
        bytemuck::cast_slice(pixels),
        width,
        height,
        ExtendedColorType::Rgba32F,
    )?;
    Ok(sink.write_all(file.get_ref())?)
}

pub(crate) fn write_animated_png(
    sink: &mut dyn Write,
    [width, height]: [u32; 2],
    (fps, count): (f32, usize),
    frames: impl Iterator<Item = Vec<[u8; 4]>>,
) -> Result<()> {
    let mut encoder = png::Encoder::new(sink, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(count as u32, 0)?;
    encoder.set_frame_delay(100, (100.0 * fps).round() as u16)?;
    let mut writer = encoder.write_header()?;
    for pixels in frames {
        writer.write_image_data(pixels.as_flattened())?;
    }
    Ok(writer.finish()?)
}

/// The palettes of so many frames are worked out at once, on as many `threads`.
pub(crate) fn write_gif(
    sink: &mut dyn Write,
    size: [u32; 2],
    fps: f32,
    threads: usize,
    mut frames: impl Iterator<Item = Vec<[u8; 4]>>,
) -> Result<()> {
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(sink, width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let quantise = |mut pixels: Vec<[u8; 4]>| {
        // A pixel is either there or not.
        pixels.iter_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| *pixel = [0; 4]);
        let mut frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), 10);
        frame.make_lzw_pre_encoded();
        frame
    };
    let (hundredths, mut index) =
        (|frames: u32| (100.0 * f64::from(frames) / f64::from(fps)).round(), 0);
    loop {
        let batch = std::thread::scope(|scope| {
            let tasks = Vec::from_iter(
                frames.by_ref().take(threads).map(|it| scope.spawn(move || quantise(it))),
            );
            tasks.into_iter().map(|task| task.join().ok()).collect::<Option<Vec<_>>>()
        });
        let batch = batch.context("no palette was found")?;
        if batch.is_empty() {
            return Ok(encoder.into_inner().map(drop)?);
        }
        for frame in batch {
            // Viewers slow down anything quicker than two hundredths.
            let delay = (hundredths(index + 1) - hundredths(index)).max(2.0) as u16;
            encoder.write_lzw_pre_encoded_frame(&gif::Frame {
                delay,
                dispose: gif::DisposalMethod::Background,
                ..frame
            })?;
            index += 1;
        }
    }
}

pub(crate) fn open(path: &Path) -> Result<DynamicImage> {
    let read = || {
        let mut reader = image::ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = image::Limits::no_limits();
        (limits.max_image_width, limits.max_image_height) =
            (Some(texel::MAX_SIDE), Some(texel::MAX_SIDE));
        limits.max_alloc = Some(5 << 30);
        reader.limits(limits);
        let image = reader.decode().map_err(|error| match error {
            image::ImageError::Limits(_) => {
                anyhow!("an image may have at most {} pixels a side", texel::MAX_SIDE)
            }
            other => anyhow!("{other}"),
        })?;
        ensure!(image.width() > 0 && image.height() > 0, "it has no pixels");
        Ok(image)
    };
    read().with_context(|| path.display().to_string())
}

fn has_floats(image: &DynamicImage) -> bool {
    matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F)
}

/// Its size, and sRGB with straight alpha. What is wholly clear has no colour.
pub(crate) fn open_as_bytes(path: &Path) -> Result<([u32; 2], Vec<[u8; 4]>)> {
    let image = open(path)?;
    let size = [image.width(), image.height()];
    if has_floats(&image) {
        let mut pixels = gmath::zeroed_vec(size[0] as usize * size[1] as usize);
        post::encode(image.into_rgba32f().as_chunks().0, Vec4::ZERO, Encoding::Srgb, &mut pixels);
        return Ok((size, pixels));
    }
    let mut bytes = image.into_rgba8().into_raw();
    bytes.shrink_to_fit();
    let mut pixels: Vec<[u8; 4]> = bytemuck::cast_vec(bytes);
    pixels.iter_mut().for_each(|pixel| *pixel = if pixel[3] == 0 { [0; 4] } else { *pixel });
    Ok((size, pixels))
}

pub(crate) fn open_panorama(path: &Path) -> Result<render::Panorama> {
    let image = open(path)?;
    let (is_linear, mut image) = (has_floats(&image), image.into_rgb32f());
    image.iter_mut().filter(|_| !is_linear).for_each(|it| *it = gmath::color::srgb_to_linear(*it));
    render::Panorama::new(image.dimensions().into(), image.as_chunks().0)
        .with_context(|| path.display().to_string())
}
