//! `durer mip`: an image to its mip chain.

mod containers;
mod sheet;

use crate::common::Threads;
use crate::output::{self, Outputs};
use anyhow::{Context, Result};
use clap::ValueEnum;
use gmath::color::srgb_to_linear;
use image::{ColorType, DynamicImage};
use std::path::PathBuf;
use texel::{Content, Image, Mips, Reduction, Sample, Wrap};

/// Write an image's mip chain as KTX2, DDS or a PNG sheet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  durer mip leaf.png -o leaf.ktx2 --alpha-test 0.5")]
pub(crate) struct Mip {
    /// The image: PNG, JPEG, WebP, Radiance HDR or OpenEXR
    image: PathBuf,

    /// The chain: .ktx2, .dds, or .png for a sheet of the levels, which - writes to standard output
    #[arg(short, long, value_name = "OUT", value_parser = destination)]
    output: (PathBuf, Container),

    /// What the channels mean
    #[arg(long, default_value = "color", ignore_case = true)]
    content: ContentName,

    /// How texels combine
    #[arg(long, default_value = "box", ignore_case = true)]
    filter: FilterName,

    /// What lanczos finds beyond the edges
    #[arg(long, default_value = "clamp", ignore_case = true)]
    wrap: WrapName,

    /// Keep the share of texels whose alpha is at least this, so that cut-outs do not thin out
    #[arg(long, value_name = "CUTOFF", value_parser = crate::values::number(|it| it > 0.0 && it <= 1.0, "a number above 0 and at most 1"))]
    alpha_test: Option<f32>,

    #[command(flatten)]
    pub(crate) threads: Threads,
}

#[derive(Clone, Copy, ValueEnum)]
enum ContentName {
    /// sRGB, or linear if the file has floats, averaged as light with alpha as a weight
    Color,
    /// The same, but always linear
    LinearColor,
    /// Colour, with an alpha that has nothing to do with it
    ColorAndData,
    /// Unrelated values, such as roughness
    Data,
    /// Unit vectors, which are renormalised
    Normals,
}

#[derive(Clone, Copy, ValueEnum)]
enum FilterName {
    Box,
    Lanczos,
    Min,
    Max,
}

#[derive(Clone, Copy, ValueEnum)]
enum WrapName {
    Clamp,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Ktx2,
    Dds,
    Sheet,
}

fn destination(text: &str) -> Result<(PathBuf, Container), &'static str> {
    let path = PathBuf::from(text);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("ktx2") => Ok((path, Container::Ktx2)),
        Some("dds") => Ok((path, Container::Dds)),
        Some("png") => Ok((path, Container::Sheet)),
        _ if output::is_standard_stream(&path) => Ok((path, Container::Sheet)),
        _ => Err("it must end in .ktx2, .dds or .png"),
    }
}

/// All the levels of an image, the largest first.
struct Chain {
    sizes: Vec<[u32; 2]>,
    color: ColorType,
    content: Content,
    bytes: Vec<u8>,
}

impl Chain {
    fn levels(&self) -> impl Iterator<Item = ([u32; 2], &[u8])> {
        let mut rest = &self.bytes[..];
        self.sizes.iter().map(move |&[width, height]| {
            let length =
                width as usize * height as usize * usize::from(self.color.bytes_per_pixel());
            ([width, height], rest.split_off(..length).unwrap_or_default())
        })
    }

    fn is_color(&self) -> bool {
        !matches!(self.content, Content::Data | Content::Normals)
    }
}

impl Mip {
    pub(crate) fn run(&self) -> Result<()> {
        let ((path, container), mips) = (&self.output, self.mips());
        output::Claims::reading([&*self.image]).write(path)?;
        let image = crate::pictures::open(&self.image)?;
        let build = || {
            let image =
                if *container == Container::Sheet { image } else { for_gpus(image, mips.content) };
            match image.color().bytes_per_pixel() / image.color().channel_count() {
                1 => chain::<u8>(image, mips),
                2 => chain::<u16>(image, mips),
                _ => chain::<f32>(image, mips),
            }
        };
        let (chain, mut outputs) =
            (build().with_context(|| self.image.display().to_string())?, Outputs::default());
        if self.alpha_test.is_some()
            && chain.color.channel_count() < 4
            && !(chain.color.has_alpha() && chain.is_color())
        {
            crate::progress::report(
                "warning",
                format_args!("{}: it has no alpha to test", self.image.display()),
            );
        }
        outputs.write(path, |sink| match container {
            Container::Ktx2 => containers::write_ktx2(&chain, sink),
            Container::Dds => containers::write_dds(chain, sink),
            Container::Sheet => sheet::write(&chain, sink),
        })?;
        outputs.finish()
    }

    fn mips(&self) -> Mips {
        let content = match self.content {
            ContentName::Color => Content::Color,
            ContentName::LinearColor => Content::LinearColor,
            ContentName::ColorAndData => Content::ColorAndData,
            ContentName::Data => Content::Data,
            ContentName::Normals => Content::Normals,
        };
        let reduction = match self.filter {
            FilterName::Box => Reduction::Box,
            FilterName::Lanczos => Reduction::Lanczos,
            FilterName::Min => Reduction::Min,
            FilterName::Max => Reduction::Max,
        };
        let wrap = match self.wrap {
            WrapName::Clamp => Wrap::Clamp,
            WrapName::Repeat => Wrap::Repeat,
            WrapName::Mirror => Wrap::Mirror,
        };
        Mips { content, reduction, wrap: [wrap; 2], alpha_test: self.alpha_test }
    }
}

/// Into a format that GPUs have: none with three channels, none grey, and sRGB only in bytes.
fn for_gpus(image: DynamicImage, content: Content) -> DynamicImage {
    let (color, is_srgb) =
        (image.color(), matches!(content, Content::Color | Content::ColorAndData));
    match color.bytes_per_pixel() / color.channel_count() {
        _ if color.channel_count() <= 2 && matches!(content, Content::Data | Content::Normals) => {
            image
        }
        1 => image.into_rgba8().into(),
        2 if !is_srgb => image.into_rgba16().into(),
        size => {
            let mut floats = image.into_rgba32f();
            for pixel in floats.pixels_mut().filter(|_| size == 2) {
                pixel.0[..3].iter_mut().for_each(|channel| *channel = srgb_to_linear(*channel));
            }
            floats.into()
        }
    }
}

fn chain<T: Sample>(source: DynamicImage, mips: Mips) -> Result<Chain> {
    let (color, samples) = (source.color(), bytemuck::cast_slice::<u8, T>(source.as_bytes()));
    let image =
        Image::interleaved(source.width(), source.height(), color.channel_count().into(), samples);
    let (sizes, levels) = (image.level_sizes().collect(), mips.build(image)?);
    let mut bytes = source.into_bytes();
    bytes.reserve_exact(size_of_val(&levels[..]));
    bytes.extend_from_slice(bytemuck::cast_slice(&levels));
    Ok(Chain { sizes, color, content: mips.content, bytes })
}
