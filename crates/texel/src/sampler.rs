//! How a texture is read.

use gmath::simd::Real;

/// How to choose between neighbours, be they texels or mip levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// Take the closer one.
    Nearest,
    /// Blend them by distance.
    Linear,
}

/// What lies outside 0..1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, every other copy flipped.
    Mirror,
    /// The texels of the edge.
    Clamp,
}

impl Wrap {
    /// The coordinate in 0..=1 that shows the same.
    #[inline(always)]
    pub(crate) fn fold<R: Real>(self, coordinate: R) -> R {
        match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Mirror => coordinate.mul_add(0.5, 0.5).floor().mul_add(-2.0, coordinate).abs(),
            Self::Clamp => coordinate,
        }
        .saturate()
    }
}

/// The settings of a lookup. They are apart from the texture, so one image can be read many ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// Between texels, where a texel is at least as large as a pixel.
    pub magnify: Filter,
    /// Between texels, where it is smaller.
    pub minify: Filter,
    /// Between mip levels. `None` reads the full image alone.
    pub levels: Option<Filter>,
    /// Along u, then along v.
    pub wrap: [Wrap; 2],
    /// The most lookups that are averaged along a stretched footprint, each from a finer level than
    /// one lookup could use. 0 and 1 turn that off, and more than 16 counts as 16.
    pub anisotropy: u8,
}

impl Sampler {
    /// The one texel of the full image that the point is in.
    pub const NEAREST: Self = Self {
        magnify: Filter::Nearest,
        minify: Filter::Nearest,
        levels: None,
        wrap: [Wrap::Repeat; 2],
        anisotropy: 1,
    };

    /// Four texels of the nearest mip level.
    pub const BILINEAR: Self = Self { levels: Some(Filter::Nearest), ..Self::TRILINEAR };

    /// Four texels from each of the two nearest mip levels.
    pub const TRILINEAR: Self = Self {
        magnify: Filter::Linear,
        minify: Filter::Linear,
        levels: Some(Filter::Linear),
        wrap: [Wrap::Repeat; 2],
        anisotropy: 1,
    };

    /// Trilinear, and still sharp on a surface that is seen at a slant.
    pub const ANISOTROPIC: Self = Self { anisotropy: 16, ..Self::TRILINEAR };

    /// Sets [`wrap`](Self::wrap) for both axes.
    #[must_use]
    pub const fn wrapping(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 2], ..self }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::TRILINEAR
    }
}
