//! The caller's buffers, and how they are cut up among tiles and written.

use crate::coverage::BlockSamples;
use crate::tile::{BLOCK, BLOCKS, BLOCKS_ACROSS, TILE, TileColors};
use crate::{Error, Samples};
use bytemuck::{cast_slice, cast_slice_mut};
use gmath::Vec4;
use gmath::color::Encoding;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, V4};

/// The greatest width or height of a [`Target`].
pub const MAX_SIDE: u32 = 16_384;

/// The buffers that a frame is drawn into, row by row from the top. All of each is overwritten.
///
/// Colour and depth are both optional. The depth test runs either way.
pub struct Target<'a> {
    pub(crate) size: [u32; 2],
    pub(crate) samples: Samples,
    pub(crate) background: Vec4,
    color: Option<(Format, &'a mut [u8])>,
    depth: Option<&'a mut [f32]>,
}

#[derive(Clone, Copy)]
enum Format {
    Bytes(Encoding),
    Floats,
}

impl Format {
    fn pixel_size(self) -> usize {
        match self {
            Self::Bytes(_) => size_of::<[u8; 4]>(),
            Self::Floats => size_of::<[f32; 4]>(),
        }
    }
}

impl<'a> Target<'a> {
    /// A target with no buffers yet, one sample a pixel and a transparent black background.
    pub fn new(width: u32, height: u32) -> Self {
        let (samples, background) = (Samples::One, Vec4::ZERO);
        Self { size: [width, height], samples, background, color: None, depth: None }
    }

    /// Writes colour as bytes with the sRGB curve, ready to show or save.
    #[must_use]
    pub fn srgba8(self, pixels: &'a mut [[u8; 4]]) -> Self {
        Self { color: Some((Format::Bytes(Encoding::Srgb), pixels.as_flattened_mut())), ..self }
    }

    /// Writes colour as bytes in proportion to the shader's output.
    #[must_use]
    pub fn rgba8(self, pixels: &'a mut [[u8; 4]]) -> Self {
        Self { color: Some((Format::Bytes(Encoding::Linear), pixels.as_flattened_mut())), ..self }
    }

    /// Writes colour as floats, not clamped.
    #[must_use]
    pub fn rgba32f(self, pixels: &'a mut [[f32; 4]]) -> Self {
        Self { color: Some((Format::Floats, cast_slice_mut(pixels))), ..self }
    }

    /// Writes the depth of each pixel's first sample: z/w, or 0 where nothing was drawn.
    /// [`Camera::distance_of_depth`](gmath::Camera::distance_of_depth) turns it into a distance.
    #[must_use]
    pub fn depth(self, depth: &'a mut [f32]) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Tests coverage and depth at several points of each pixel, and averages their colours in
    /// linear light. A triangle is still shaded once a pixel.
    #[must_use]
    pub fn samples(self, samples: Samples) -> Self {
        Self { samples, ..self }
    }

    /// Sets the linear RGBA of the samples that no triangle covers.
    #[must_use]
    pub fn background(self, background: Vec4) -> Self {
        Self { background, ..self }
    }

    pub(crate) fn has_color(&self) -> bool {
        self.color.is_some()
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let [width, height] = self.size;
        if self.size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(Error::TargetSize { width, height });
        }
        let expected = width as usize * height as usize;
        let color = self.color.as_ref().map(|(format, bytes)| bytes.len() / format.pixel_size());
        for (buffer, length) in
            [("colour", color), ("depth", self.depth.as_ref().map(|it| it.len()))]
        {
            if let Some(actual) = length.filter(|&actual| actual != expected) {
                return Err(Error::BufferLength { buffer, expected, actual });
            }
        }
        Ok(())
    }

    /// The target as bands one tile high, from the top.
    pub(crate) fn into_bands(self) -> impl Iterator<Item = Region<'a>> + Send {
        let [width, height] = self.size.map(|side| side as usize);
        let (format, color) =
            self.color.map_or((None, &mut [][..]), |(it, bytes)| (Some(it), bytes));
        let mut colors = color.chunks_mut(width * format.map_or(1, Format::pixel_size));
        let mut depths = self.depth.unwrap_or_default().chunks_mut(width);
        let mut blank = [0; TILE * size_of::<[f32; 4]>()];
        if let Some(format) = format {
            let source = &[self.background.to_array(); TILE];
            Encode { format, source, rows: &mut [&mut blank[..TILE * format.pixel_size()]] }
                .dispatch();
        }
        let blank = blank[..size_of::<[f32; 4]>()].try_into().unwrap_or_default();
        (0..height).step_by(TILE).map(move |top| Region {
            origin: [0, top],
            width,
            format,
            blank,
            color: std::array::from_fn(|_| colors.next().unwrap_or_default()),
            depth: std::array::from_fn(|_| depths.next().unwrap_or_default()),
        })
    }
}

/// Some tiles of a target, side by side. Rows that do not exist are empty.
pub(crate) struct Region<'a> {
    pub(crate) origin: [usize; 2],
    width: usize,
    format: Option<Format>,
    /// The encoded background, repeated to fill the array.
    blank: [u8; 16],
    color: [&'a mut [u8]; TILE],
    depth: [&'a mut [f32]; TILE],
}

impl<'a> Region<'a> {
    /// The region in pieces of `tiles` tiles, from the left.
    pub(crate) fn into_pieces(mut self, tiles: usize) -> impl Iterator<Item = Self> + Send {
        fn take<'a, T>(rows: &mut [&'a mut [T]; TILE], len: usize) -> [&'a mut [T]; TILE] {
            std::array::from_fn(|row| rows[row].split_off_mut(..len).unwrap_or_default())
        }
        std::iter::from_fn(move || {
            let width = Some(self.width.min(tiles * TILE)).filter(|&width| width > 0)?;
            let color = take(&mut self.color, width * self.format.map_or(0, Format::pixel_size));
            let piece = Self { width, color, depth: take(&mut self.depth, width), ..self };
            self.origin[0] += width;
            self.width -= width;
            Some(piece)
        })
    }

    pub(crate) fn has_color(&self) -> bool {
        self.format.is_some()
    }

    pub(crate) fn clear(&mut self) {
        self.depth.iter_mut().for_each(|row| row.fill(0.0));
        for row in &mut self.color {
            let (whole, rest) = row.as_chunks_mut();
            whole.fill(self.blank);
            if !rest.is_empty() {
                rest.copy_from_slice(&self.blank[..rest.len()]);
            }
        }
    }

    pub(crate) fn write_depth<const S: usize>(&mut self, blocks: &[[BlockSamples; S]; BLOCKS]) {
        for (y, row) in self.depth.iter_mut().enumerate() {
            let blocks = &blocks.as_chunks::<BLOCKS_ACROSS>().0[y / BLOCK];
            let source = |column: usize| blocks[column][0].depth.as_chunks::<BLOCK>().0[y % BLOCK];
            let (whole, rest) = row.as_chunks_mut();
            whole.iter_mut().zip(0..BLOCKS_ACROSS).for_each(|(out, column)| *out = source(column));
            if !rest.is_empty() {
                rest.copy_from_slice(&source(whole.len())[..rest.len()]);
            }
        }
    }

    pub(crate) fn write_color(&mut self, source: &TileColors) {
        if let Some(format) = self.format {
            Encode { format, source, rows: &mut self.color }.dispatch();
        }
    }
}

/// Writes rows of [`TILE`] linear colours in a target's format, as far as each row reaches.
struct Encode<'a, 'b> {
    format: Format,
    source: &'a [[f32; 4]],
    rows: &'a mut [&'b mut [u8]],
}

impl Kernel for Encode<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (row, source) in self.rows.iter_mut().zip(self.source.as_chunks::<TILE>().0) {
            let Format::Bytes(encoding) = self.format else {
                let len = row.len();
                row.copy_from_slice(&cast_slice(source)[..len]);
                continue;
            };
            for (out, colors) in row.chunks_mut(4 * LANES).zip(source.as_chunks().0) {
                let words = encoding.pack(V4::from_array(L::load_rows(colors))).to_unsigned();
                let bytes: [u8; 4 * LANES] = bytemuck::cast(words);
                match out.first_chunk_mut() {
                    Some(whole) => *whole = bytes,
                    None => out.copy_from_slice(&bytes[..out.len()]),
                }
            }
        }
    }
}
