//! The caller's pixels, and what they mean.

use crate::Error;
use bytemuck::Pod;

/// The greatest width or height of an [`Image`].
pub const MAX_SIDE: u32 = 16_384;

/// The type of a channel: `u8` or `u16`, which stand for 0 to 1, or `f32`.
pub trait Sample: Pod + Send + Sync + Into<f32> {
    #[doc(hidden)]
    const KIND: Kind;
}

/// Its value is the size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Byte = 1,
    Short = 2,
    Float = 4,
}

impl Sample for u8 {
    const KIND: Kind = Kind::Byte;
}

impl Sample for u16 {
    const KIND: Kind = Kind::Short;
}

impl Sample for f32 {
    const KIND: Kind = Kind::Float;
}

/// What an image's channels mean.
///
/// One to four channels of colour are grey, grey and alpha, RGB, and RGBA. Alpha is straight. Lookups
/// give 1 for a missing alpha, and 0 for other channels that data lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    /// Colour: sRGB in integers, and linear in floats. Mip levels average light, weighted by alpha,
    /// so the colour of transparent texels does not bleed into their neighbours.
    #[default]
    Color,
    /// The same, but linear in integers too.
    LinearColor,
    /// Like [`Color`](Self::Color), with an alpha that has nothing to do with the colour.
    ColorAndData,
    /// Unrelated values, such as heights or roughness.
    Data,
    /// Unit vectors, which mip levels renormalise. In integers 0 to 1 stands for -1 to 1, and lookups
    /// give the former. With two channels z is implied; a fourth is data.
    Normals,
}

/// Borrowed pixels of one to four channels, row by row from the top.
///
/// Its size is checked by what it is given to.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a, T> {
    pub(crate) size: [u32; 2],
    pub(crate) channels: usize,
    pub(crate) samples: &'a [T],
}

impl<'a, T: Sample> Image<'a, T> {
    /// An image with an array of channels for each pixel.
    pub fn new<const N: usize>(width: u32, height: u32, pixels: &'a [[T; N]]) -> Self {
        Self::interleaved(width, height, N, pixels.as_flattened())
    }

    /// An image whose pixels are runs of `channels` samples, as the `image` crate holds them.
    pub fn interleaved(width: u32, height: u32, channels: usize, samples: &'a [T]) -> Self {
        Self { size: [width, height], channels, samples }
    }

    /// The width and the height of each mip level, from the image's own down to one texel. Each is
    /// half of the one before, rounded down.
    pub fn level_sizes(&self) -> impl Iterator<Item = [u32; 2]> + use<T> {
        let halved = |size: &[u32; 2]| {
            size.iter().any(|&side| side > 1).then(|| size.map(|side| (side / 2).max(1)))
        };
        std::iter::successors(Some(self.size), halved)
    }

    /// How many samples the levels after the image's own have.
    pub fn chain_len(&self) -> usize {
        let samples = |[width, height]: [u32; 2]| {
            (width as usize).saturating_mul(height as usize).saturating_mul(self.channels)
        };
        self.level_sizes().skip(1).map(samples).fold(0, usize::saturating_add)
    }

    pub(crate) fn validate(&self, content: Content) -> Result<(), Error> {
        let Self { size: [width, height], channels, samples } = *self;
        if [width, height].iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(Error::Size { width, height });
        }
        if !(1 + usize::from(content == Content::Normals)..=4).contains(&channels) {
            return Err(Error::Channels(channels));
        }
        let (expected, actual) = (width as usize * height as usize * channels, samples.len());
        if actual == expected { Ok(()) } else { Err(Error::Length { expected, actual }) }
    }
}
