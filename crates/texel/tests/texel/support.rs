//! Random images of every format, and their values in f64.

use fastrand::Rng;
use texel::gmath::glam::DVec4;
use texel::{Content, Image, Mips, Sample, Wrap};

pub(crate) const WRAPS: [Wrap; 4] = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp, Wrap::Border];

pub(crate) trait Number: Sample + PartialEq + std::fmt::Debug {
    /// What stands for 1.
    const UNIT: f64;

    fn from_unit(value: f64) -> Self;
}

macro_rules! number {
    ($($type:ty: $unit:literal),+) => {$(
        impl Number for $type {
            const UNIT: f64 = $unit;

            fn from_unit(value: f64) -> Self {
                (value * $unit) as Self
            }
        }
    )+};
}

number!(u8: 255.0, u16: 65_535.0, f32: 1.0);

pub(crate) fn any<T: Copy>(random: &mut Rng, all: &[T]) -> T {
    all[random.usize(..all.len())]
}

#[derive(Clone)]
pub(crate) struct Picture<T> {
    pub(crate) size: [u32; 2],
    pub(crate) channels: usize,
    pub(crate) content: Content,
    pub(crate) samples: Vec<T>,
}

impl<T: Number> Picture<T> {
    pub(crate) fn noise(random: &mut Rng, size: [u32; 2]) -> Self {
        let contents = [Content::Color, Content::LinearColor, Content::ColorAndData, Content::Data];
        let (channels, content) = (any(random, &[1, 2, 3, 4, 4]), any(random, &contents));
        // The third channel is dark, where the sRGB curve is steep.
        let sample = |i| {
            T::from_unit((0.01 + 0.99 * random.f64()) / if i % channels == 2 { 16.0 } else { 1.0 })
        };
        Self {
            size,
            channels,
            content,
            samples: (0..(size[0] * size[1]) as usize * channels).map(sample).collect(),
        }
    }

    pub(crate) fn image(&self) -> Image<'_, T> {
        Image::interleaved(self.size[0], self.size[1], self.channels, &self.samples)
    }

    /// Itself, and the levels that `mips` makes of it.
    pub(crate) fn levels(&self, mips: Mips) -> Vec<Self> {
        let mut rest = [self.samples.clone(), mips.build(self.image()).unwrap()].concat();
        let levels = self.image().level_sizes().map(|size| {
            let samples = rest.drain(..(size[0] * size[1]) as usize * self.channels).collect();
            Self { size, samples, ..*self }
        });
        levels.collect()
    }

    fn is_srgb(&self) -> bool {
        matches!(self.content, Content::Color | Content::ColorAndData) && T::UNIT > 1.0
    }

    /// A texel as RGBA from 0 to 1, still encoded.
    pub(crate) fn stored(&self, x: usize, y: usize) -> DVec4 {
        let texel =
            &self.samples[(y * self.size[0] as usize + x) * self.channels..][..self.channels];
        let value = |channel: usize| f64::from(texel[channel].into()) / T::UNIT;
        match (self.channels, matches!(self.content, Content::Data | Content::Normals)) {
            (1, false) => DVec4::splat(value(0)).with_w(1.0),
            (2, false) => DVec4::splat(value(0)).with_w(value(1)),
            _ => {
                [0, 1, 2, 3].map(|i| if i < self.channels { value(i) } else { DVec4::W[i] }).into()
            }
        }
    }

    pub(crate) fn linear(&self, x: usize, y: usize) -> DVec4 {
        let curve = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        let stored = self.stored(x, y);
        if self.is_srgb() { stored.map(curve).with_w(stored.w) } else { stored }
    }

    pub(crate) fn encode(&self, linear: DVec4) -> DVec4 {
        let curve =
            |c: f64| if c <= 0.0031308 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        if self.is_srgb() { linear.map(curve).with_w(linear.w) } else { linear }
    }
}

/// The Vulkan specification's "Wrapping Operation". `None` is the border.
pub(crate) fn wrapped(i: i64, side: u32, wrap: Wrap) -> Option<usize> {
    let (side, mirror) = (i64::from(side), |n: i64| if n >= 0 { n } else { -(1 + n) });
    let i = match wrap {
        Wrap::Repeat => i.rem_euclid(side),
        Wrap::Mirror => side - 1 - mirror(i.rem_euclid(2 * side) - side),
        Wrap::Clamp => i.clamp(0, side - 1),
        Wrap::Border => i,
    };
    (0..side).contains(&i).then_some(i as usize)
}
