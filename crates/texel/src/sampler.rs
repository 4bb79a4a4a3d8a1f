//! How a texture is read.

use gmath::Vec4;

/// How to fill in between the texels of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// Take the texel that the point is in.
    Nearest,
    /// Blend 2x2 texels by distance.
    Linear,
    /// Blend 4x4 along a cubic B-spline: very smooth, and a little blurred.
    BSpline,
    /// Blend 4x4 along a Catmull-Rom spline, which passes through them: sharp, and it may overshoot.
    CatmullRom,
}

/// Which mip levels are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Levels {
    /// The full image alone.
    Base,
    /// The one that fits best.
    Nearest,
    /// The two that fit best, blended.
    Linear,
}

/// The shape that stands for the patch of the texture that a pixel covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footprint {
    /// A square as long as the patch: quick, and blurred on a surface that is seen at a slant.
    Isotropic,
    /// A row of up to this many lookups, at most 16, in levels that suit the patch's width. It
    /// comes close to the plain average over the pixel.
    Anisotropic(u8),
    /// An elliptical weighted average: all texels under a Gaussian whose standard deviation is half
    /// a pixel. It is the slowest and flickers least. The ellipse is at most 32 times as long as it is
    /// wide, and gives way to [`magnify`](Sampler::magnify) as a texel grows from one pixel to two.
    Ewa,
}

/// What lies outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, every other copy flipped.
    Mirror,
    /// The texels of the edge.
    Clamp,
    /// The sampler's [`border`](Sampler::border).
    Border,
}

/// The settings of a lookup. They are apart from the texture, so one image can be read many ways.
///
/// ```
/// use texel::{Filter, Sampler, Wrap};
///
/// let pixel_art = Sampler { magnify: Filter::Nearest, ..Sampler::ANISOTROPIC }.wrapping(Wrap::Clamp);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// Between texels, where a texel is at least as large as a pixel.
    pub magnify: Filter,
    /// Between texels, where it is smaller.
    pub minify: Filter,
    /// Between mip levels. [`Footprint::Ewa`] chooses its own.
    pub levels: Levels,
    /// Over a pixel.
    pub footprint: Footprint,
    /// Along u, then along v.
    pub wrap: [Wrap; 2],
    /// Added to the level: 1 doubles the footprint, and -1 halves it.
    pub bias: f32,
    /// The least level, after the bias.
    pub min_level: f32,
    /// The greatest level, after the bias. An anisotropic or elliptical footprint that would need a
    /// greater one shrinks to fit.
    pub max_level: f32,
    /// The linear RGBA of [`Wrap::Border`].
    pub border: Vec4,
}

impl Sampler {
    /// The one texel of the full image that the point is in.
    pub const NEAREST: Self = Self::filtering(Filter::Nearest);

    /// Four texels of the nearest mip level.
    pub const BILINEAR: Self = Self { levels: Levels::Nearest, ..Self::TRILINEAR };

    /// Four texels from each of the two nearest mip levels. It is the default.
    pub const TRILINEAR: Self = Self { levels: Levels::Linear, ..Self::filtering(Filter::Linear) };

    /// Trilinear, and Catmull-Rom where the texture is magnified.
    pub const BICUBIC: Self = Self { magnify: Filter::CatmullRom, ..Self::TRILINEAR };

    /// Trilinear, and still sharp on a surface that is seen at a slant.
    pub const ANISOTROPIC: Self = Self { footprint: Footprint::Anisotropic(16), ..Self::TRILINEAR };

    /// See [`Footprint::Ewa`].
    pub const EWA: Self = Self { footprint: Footprint::Ewa, ..Self::TRILINEAR };

    /// One filter, on the full image alone, which repeats.
    pub const fn filtering(filter: Filter) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            levels: Levels::Base,
            footprint: Footprint::Isotropic,
            wrap: [Wrap::Repeat; 2],
            bias: 0.0,
            min_level: 0.0,
            max_level: f32::INFINITY,
            border: Vec4::ZERO,
        }
    }

    /// Sets [`wrap`](Self::wrap) for both axes.
    #[must_use]
    pub const fn wrapping(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 2], ..self }
    }

    /// Whether it has only linear filters, no border, and leaves the level alone.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        let is_linear = (self.magnify == Filter::Linear) & (self.minify == Filter::Linear);
        is_linear
            & !self.moves_level()
            & (self.wrap[0] != Wrap::Border)
            & (self.wrap[1] != Wrap::Border)
    }

    #[inline(always)]
    pub(crate) fn moves_level(&self) -> bool {
        (self.bias != 0.0) | (self.min_level != 0.0) | (self.max_level != f32::INFINITY)
    }

    /// Itself, if it [is plain](Self::is_plain), in a form from which the compiler can tell so.
    #[inline(always)]
    pub(crate) fn as_plain(&self, footprint: Footprint) -> Self {
        let borderless = |wrap| if wrap == Wrap::Border { Wrap::Clamp } else { wrap };
        let wrap = [borderless(self.wrap[0]), borderless(self.wrap[1])];
        Self { levels: self.levels, footprint, wrap, ..Self::TRILINEAR }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::TRILINEAR
    }
}
