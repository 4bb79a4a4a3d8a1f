//! The caller's buffers.

use crate::tile::TILE;
use crate::{Error, MAX_OUTPUTS, Samples};
use bytemuck::{Pod, cast_slice_mut};
use gmath::Vec4;
use gmath::color::Encoding;

/// The greatest width or height of a [`Target`].
pub const MAX_SIDE: u32 = 16_384;

/// A target's buffers are its outputs, then depth, then stencil.
pub(crate) const DEPTH: usize = MAX_OUTPUTS;
pub(crate) const STENCIL: usize = MAX_OUTPUTS + 1;
pub(crate) const BUFFERS: usize = MAX_OUTPUTS + 2;

/// The buffers that a frame is drawn into, each with one element a pixel, row by row from the top.
///
/// All are optional; the depth and stencil tests run without theirs. Each call that adds a colour
/// or an id buffer takes the shaders' next [output](crate::Outputs), up to [`MAX_OUTPUTS`].
pub struct Target<'a> {
    pub(crate) description: Description,
    pub(crate) buffers: [Option<&'a mut [u8]>; BUFFERS],
}

#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub(crate) size: [u32; 2],
    /// The corner and the size of the part that the buffers hold.
    pub(crate) region: [[u32; 2]; 2],
    pub(crate) samples: Samples,
    /// How many colour and id buffers there are, and a bit for each that is for ids.
    pub(crate) outputs: usize,
    pub(crate) ids: u32,
    pub(crate) formats: [Format; BUFFERS],
    pub(crate) backgrounds: [Vec4; MAX_OUTPUTS],
    pub(crate) clear_depth: f32,
    pub(crate) keeps_contents: bool,
    pub(crate) uses_stencil: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Bytes(Encoding),
    Floats,
    Ids,
    Depth,
    Stencil,
}

impl Format {
    pub(crate) fn pixel_size(self) -> usize {
        match self {
            Self::Stencil => 1,
            Self::Bytes(_) | Self::Ids | Self::Depth => 4,
            Self::Floats => 16,
        }
    }
}

impl<'a> Target<'a> {
    /// What an id buffer holds where nothing was drawn.
    pub const NO_ID: u32 = u32::MAX;

    /// A [`region`](Self::region) starts at multiples of this.
    pub const REGION_STEP: u32 = TILE as u32;

    /// A target with no buffers yet, and one sample a pixel. A frame starts from transparent black,
    /// depth 0 and stencil 0.
    pub fn new(width: u32, height: u32) -> Self {
        let mut formats = [Format::Depth; BUFFERS];
        formats[STENCIL] = Format::Stencil;
        let description = Description {
            size: [width, height],
            region: [[0; 2], [width, height]],
            samples: Samples::One,
            outputs: 0,
            ids: 0,
            formats,
            backgrounds: [Vec4::ZERO; MAX_OUTPUTS],
            clear_depth: 0.0,
            keeps_contents: false,
            uses_stencil: false,
        };
        Self { description, buffers: Default::default() }
    }

    /// A target that draws into an image of the `image` crate, as [`srgba8`](Self::srgba8) does.
    ///
    /// ```
    /// let mut image = image::RgbaImage::new(4, 3);
    /// let target = raster::Target::image(&mut image).background([0.0, 0.5, 1.0, 1.0].into());
    /// raster::Rasterizer::new().render(target, &[])?;
    /// assert_eq!(image[(3, 2)].0, [0, 188, 255, 255]);
    /// # Ok::<(), raster::Error>(())
    /// ```
    #[cfg(feature = "image")]
    pub fn image(image: &'a mut image::RgbaImage) -> Self {
        let (width, height) = image.dimensions();
        Self::new(width, height)
            .srgba8(&mut image.as_chunks_mut().0[..width as usize * height as usize])
    }

    fn output<T: Pod>(mut self, format: Format, pixels: &'a mut [T]) -> Self {
        let Description { outputs, ids, formats, backgrounds, .. } = &mut self.description;
        if *outputs < MAX_OUTPUTS {
            (formats[*outputs], self.buffers[*outputs]) = (format, Some(cast_slice_mut(pixels)));
            if format == Format::Ids {
                (*ids, backgrounds[*outputs]) =
                    (*ids | 1 << *outputs, Vec4::splat(f32::from_bits(Self::NO_ID)));
            }
        }
        *outputs += 1;
        self
    }

    /// Adds a colour buffer of bytes with the sRGB curve, ready to show or save.
    #[must_use]
    pub fn srgba8(self, pixels: &'a mut [[u8; 4]]) -> Self {
        self.output(Format::Bytes(Encoding::Srgb), pixels)
    }

    /// Adds a colour buffer of bytes in proportion to the shader's output.
    #[must_use]
    pub fn rgba8(self, pixels: &'a mut [[u8; 4]]) -> Self {
        self.output(Format::Bytes(Encoding::Linear), pixels)
    }

    /// Adds a colour buffer of floats, which are not clamped.
    #[must_use]
    pub fn rgba32f(self, pixels: &'a mut [[f32; 4]]) -> Self {
        self.output(Format::Floats, pixels)
    }

    /// Adds a buffer for an [`Id`](crate::Id) output. It gets that of each pixel's first sample,
    /// never a blend, or [`NO_ID`](Self::NO_ID).
    #[must_use]
    pub fn ids(self, ids: &'a mut [u32]) -> Self {
        self.output(Format::Ids, ids)
    }

    /// Writes the depth of each pixel's first sample, as z/w.
    /// [`Camera::distance_of_depth`](gmath::Camera::distance_of_depth) turns it into a distance.
    #[must_use]
    pub fn depth(mut self, depth: &'a mut [f32]) -> Self {
        self.buffers[DEPTH] = Some(cast_slice_mut(depth));
        self
    }

    /// Writes the stencil value of each pixel's first sample.
    #[must_use]
    pub fn stencil(mut self, stencil: &'a mut [u8]) -> Self {
        (self.buffers[STENCIL], self.description.uses_stencil) = (Some(stencil), true);
        self
    }

    /// Tests coverage, stencil and depth at several points of each pixel, and averages their colours
    /// in linear light. A primitive is still shaded once a pixel.
    #[must_use]
    pub fn samples(mut self, samples: Samples) -> Self {
        self.description.samples = samples;
        self
    }

    /// Sets the linear RGBA that the first output starts from, if that is a colour.
    #[must_use]
    pub fn background(mut self, background: Vec4) -> Self {
        if self.description.ids & 1 == 0 {
            self.description.backgrounds[0] = background;
        }
        self
    }

    /// Sets the depth that a frame starts from: 1 for depths that grow with distance.
    #[must_use]
    pub fn clear_depth(mut self, depth: f32) -> Self {
        self.description.clear_depth = depth;
        self
    }

    /// Draws over what the buffers hold, where a frame would otherwise replace all of it.
    #[must_use]
    pub fn keep_contents(mut self) -> Self {
        self.description.keeps_contents = true;
        self
    }

    /// Draws only a part of the frame, which is all that the buffers hold. Its pixels are exactly
    /// those of the whole. Its `corner` must be at multiples of [`REGION_STEP`](Self::REGION_STEP).
    #[must_use]
    pub fn region(mut self, corner: [u32; 2], size: [u32; 2]) -> Self {
        self.description.region = [corner, size];
        self
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let Description { size: [width, height], outputs, formats, .. } = self.description;
        if [width, height].iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(Error::TargetSize { width, height });
        }
        if outputs > MAX_OUTPUTS {
            return Err(Error::TooManyBuffers);
        }
        let [corner, size] = self.description.region;
        let fits = |i: usize| {
            corner[i].is_multiple_of(Self::REGION_STEP)
                && size[i] > 0
                && corner[i].saturating_add(size[i]) <= [width, height][i]
        };
        if !(fits(0) && fits(1)) {
            return Err(Error::Region);
        }
        let expected = size[0] as usize * size[1] as usize;
        for (bytes, format) in self.buffers.iter().zip(formats) {
            let actual = bytes.as_ref().map_or(expected, |bytes| bytes.len() / format.pixel_size());
            if actual != expected {
                let buffer = match format {
                    Format::Bytes(_) | Format::Floats => "colour",
                    Format::Ids => "id",
                    Format::Depth => "depth",
                    Format::Stencil => "stencil",
                };
                return Err(Error::BufferLength { buffer, expected, actual });
            }
        }
        Ok(())
    }
}
