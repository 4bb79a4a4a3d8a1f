//! The stored mip chain.

use crate::{Error, mipmap};
use gmath::color::{Encoding, srgb_to_linear};
use gmath::simd::{ByteTable, IntLanes, LANES, Lanes, V4};
use std::ops::Range;
use std::sync::LazyLock;

/// The greatest width or height of a [`Texture`].
pub const MAX_SIDE: u32 = 16_384;

/// What the four bytes of a pixel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// sRGB colour and straight alpha. Mip levels average light, weighted by alpha, so the colour
    /// of transparent texels does not bleed into their neighbours.
    Color,
    /// sRGB colour and a fourth value that has nothing to do with it, such as an ignored alpha.
    ColorAndData,
    /// Four unrelated values in proportion to their bytes: normals, roughness and the like.
    Data,
}

impl Channels {
    pub(crate) fn encoding(self) -> Encoding {
        if self == Self::Data { Encoding::Linear } else { Encoding::Srgb }
    }
}

/// Turns packed texels into linear values, in two steps so that blends need scaling only once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoder(Option<&'static ByteTable>);

impl Decoder {
    const COLOR_UNIT: f32 = u16::MAX as f32;
    const BYTE_UNIT: f32 = u8::MAX as f32;

    pub(crate) fn new(encoding: Encoding) -> Self {
        static SRGB: LazyLock<ByteTable> = LazyLock::new(|| {
            ByteTable::new(|byte| {
                let linear = srgb_to_linear(f32::from(byte) / Decoder::BYTE_UNIT);
                (linear * Decoder::COLOR_UNIT).round() as u16
            })
        });
        Self((encoding == Encoding::Srgb).then(|| &*SRGB))
    }

    /// Values in proportion to the linear ones.
    #[inline(always)]
    pub(crate) fn unpack<L: Lanes>(self, texels: L::Int) -> V4<L> {
        let [r, g, b] = match self.0 {
            Some(table) => texels.look_up_bytes(table),
            None => [texels & 255, texels >> 8 & 255, texels >> 16 & 255],
        };
        V4::new(r.to_float(), g.to_float(), b.to_float(), texels.shift_unsigned(24).to_float())
    }

    /// Brings unpacked values, or a blend of them, into 0..=1.
    #[inline(always)]
    pub(crate) fn scale<L: Lanes>(self, unpacked: V4<L>) -> V4<L> {
        let color = if self.0.is_some() { 1.0 / Self::COLOR_UNIT } else { 1.0 / Self::BYTE_UNIT };
        unpacked * gmath::Vec4::new(color, color, color, 1.0 / Self::BYTE_UNIT)
    }
}

/// Where a level lies among the texels. It has a border of one texel, copied from the opposite
/// edge, so that the four texels of a bilinear lookup are always two pairs of neighbours.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) width: usize,
    pub(crate) height: usize,
    start: usize,
}

impl Layout {
    pub(crate) fn stride(&self) -> usize {
        self.width + 2
    }

    /// The level with its border.
    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.start + self.stride() * (self.height + 2)
    }

    fn first_texel(&self) -> usize {
        self.start + self.stride() + 1
    }

    fn next(&self) -> Option<Self> {
        let [width, height] = [self.width, self.height].map(|side| (side / 2).max(1));
        (self.width * self.height > 1).then_some(Self { width, height, start: self.range().end })
    }
}

/// An RGBA8 image of any size with its mip chain, down to one texel.
#[derive(Clone)]
pub struct Texture {
    pub(crate) texels: Vec<u32>,
    pub(crate) layouts: Vec<Layout>,
    /// The index of each level's top left texel.
    pub(crate) first_texels: [i32; LANES],
    pub(crate) decoder: Decoder,
}

impl Texture {
    /// Copies `pixels`, row by row from the top, and builds the chain on the current rayon pool.
    ///
    /// Each level is half the size of the one before, rounded down. Its texels are averages by
    /// area, carried in f32 from level to level and rounded once.
    ///
    /// # Errors
    ///
    /// If the size is out of range or is not that of `pixels`.
    pub fn new(
        width: u32,
        height: u32,
        pixels: &[[u8; 4]],
        channels: Channels,
    ) -> Result<Self, Error> {
        if [width, height].iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(Error::Size { width, height });
        }
        let full = Layout { width: width as usize, height: height as usize, start: 0 };
        let (expected, actual) = (full.width * full.height, pixels.len());
        if actual != expected {
            return Err(Error::PixelCount { expected, actual });
        }
        let layouts = Vec::from_iter(std::iter::successors(Some(full), Layout::next));
        let mut texels = vec![0; layouts.iter().map(|layout| layout.range().len()).sum()];
        mipmap::build(pixels, channels, &layouts, &mut texels);
        let first_texels =
            std::array::from_fn(|level| layouts.get(level).map_or(0, Layout::first_texel) as i32);
        Ok(Self { texels, layouts, first_texels, decoder: Decoder::new(channels.encoding()) })
    }

    /// The number of mip levels, the full image included.
    pub fn level_count(&self) -> usize {
        self.layouts.len()
    }

    /// One mip level, if there are that many. Level 0 is the full image.
    pub fn level(&self, level: usize) -> Option<MipLevel<'_>> {
        self.layouts.get(level).map(|&layout| MipLevel { layout, texels: &self.texels })
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Texture({}x{})", self.layouts[0].width, self.layouts[0].height)
    }
}

/// One image of a [`Texture`]'s chain.
#[derive(Clone, Copy)]
pub struct MipLevel<'a> {
    layout: Layout,
    texels: &'a [u32],
}

impl<'a> MipLevel<'a> {
    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        [self.layout.width as u32, self.layout.height as u32]
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl Iterator<Item = &'a [[u8; 4]]> + use<'a> {
        let layout = self.layout;
        let rows = self.texels[layout.first_texel()..].chunks(layout.stride()).take(layout.height);
        rows.map(move |row| bytemuck::cast_slice(&row[..layout.width]))
    }

    /// A copy of all the rows, one after another.
    pub fn pixels(&self) -> Vec<[u8; 4]> {
        Vec::from_iter(self.rows()).concat()
    }
}
