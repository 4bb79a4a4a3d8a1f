//! Between stored texels and linear values.

use crate::image::Kind;
use crate::{Content, Image, Sample};
use gmath::Vec4;
use gmath::color::{Encoding, srgb_to_linear};
use gmath::simd::{IntLanes, Lanes, V4};

const SHORT_UNIT: f32 = u16::MAX as f32;
const BYTE_UNIT: f32 = u8::MAX as f32;

/// How far a read may run on beyond its texel, in bytes.
pub(crate) const OVERRUN: usize = 16;

/// A texel's bytes in each lane, four to a word. What follows the texel is anything.
pub(crate) type Words<L> = [<L as Lanes>::Int; 4];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub(crate) kind: Kind,
    pub(crate) channels: usize,
    pub(crate) content: Content,
    pub(crate) is_srgb: bool,
}

impl Format {
    pub(crate) fn of<T: Sample>(image: &Image<T>, content: Content) -> Self {
        let is_srgb =
            matches!(content, Content::Color | Content::ColorAndData) && T::KIND != Kind::Float;
        Self { kind: T::KIND, channels: image.channels, content, is_srgb }
    }

    #[inline(always)]
    pub(crate) fn is_rgba8(&self) -> bool {
        self.kind == Kind::Byte && self.channels == 4
    }

    /// Itself, if it [is RGBA8](Self::is_rgba8), in a form from which the compiler can tell so.
    #[inline(always)]
    pub(crate) fn as_rgba8(self) -> Self {
        Self { kind: Kind::Byte, channels: 4, ..self }
    }

    #[inline(always)]
    pub(crate) fn texel_size(&self) -> usize {
        self.kind as usize * self.channels
    }

    #[inline(always)]
    pub(crate) fn is_color(&self) -> bool {
        !matches!(self.content, Content::Data | Content::Normals)
    }

    /// Whether the last channel is an alpha.
    #[inline(always)]
    pub(crate) fn has_alpha(&self) -> bool {
        self.channels == 4 || self.channels == 2 && self.is_color()
    }

    /// The stored value that stands for 1.
    #[inline(always)]
    pub(crate) fn unit(&self) -> f32 {
        match self.kind {
            Kind::Byte => BYTE_UNIT,
            Kind::Short => SHORT_UNIT,
            Kind::Float => 1.0,
        }
    }

    /// The texels at `index`, counted in texels.
    #[inline(always)]
    pub(crate) fn read<L: Lanes>(&self, data: &[u32], index: L::Int) -> Words<L> {
        let first = index * self.channels as i32;
        let [a, b] = match self.kind {
            _ if self.texel_size() == 4 => return [L::Int::gather(data, index); 4],
            Kind::Byte => L::Int::gather_pairs::<u8>(bytemuck::cast_slice(data), first),
            Kind::Short => L::Int::gather_pairs::<u16>(bytemuck::cast_slice(data), first),
            Kind::Float => L::Int::gather_pairs(data, first),
        };
        let [c, d] =
            if self.texel_size() > 8 { L::Int::gather_pairs(data, first + 2) } else { [a, b] };
        [a, b, c, d]
    }

    /// The texels at `index` and those after them.
    #[inline(always)]
    pub(crate) fn read_pair<L: Lanes>(&self, data: &[u32], index: L::Int) -> [Words<L>; 2] {
        let bits = 8 * self.texel_size() as u32;
        if bits == 32 {
            let [first, second] = L::Int::gather_pairs(data, index);
            return [[first; 4], [second; 4]];
        }
        let first = self.read::<L>(data, index);
        if bits < 32 {
            return [first, [first[0].shift_unsigned(bits) | first[1] << (32 - bits); 4]];
        }
        [first, self.read::<L>(data, index + 1)]
    }

    /// Values in proportion to the linear ones, so that a blend of them needs to be
    /// [scaled](Self::scales) only once. Channels that the format lacks are anything.
    #[inline(always)]
    pub(crate) fn unpack<L: Lanes>(&self, [a, b, c, d]: Words<L>) -> V4<L> {
        let is_pair = self.channels == 2;
        match self.kind {
            Kind::Byte => {
                let [r, g, b] = if self.is_srgb {
                    a.decode_srgb()
                } else {
                    [a & 255, a >> 8 & 255, a >> 16 & 255]
                };
                let alpha = if is_pair { a >> 8 & 255 } else { a.shift_unsigned(24) };
                V4::new(r.to_float(), g.to_float(), b.to_float(), alpha.to_float())
            }
            Kind::Short => {
                let mut color = [
                    (a & 0xffff).to_float(),
                    a.shift_unsigned(16).to_float(),
                    (b & 0xffff).to_float(),
                ];
                if self.is_srgb {
                    color = L::outlined(
                        #[inline(always)]
                        move || {
                            for channel in &mut color {
                                *channel = srgb_to_linear(*channel / SHORT_UNIT) * SHORT_UNIT;
                            }
                            color
                        },
                    );
                }
                V4::new(
                    color[0],
                    color[1],
                    color[2],
                    if is_pair { a } else { b }.shift_unsigned(16).to_float(),
                )
            }
            Kind::Float => V4::new(
                L::from_bits(a),
                L::from_bits(b),
                L::from_bits(c),
                L::from_bits(if is_pair { b } else { d }),
            ),
        }
    }

    /// What unpacked values are multiplied by to be linear.
    #[inline(always)]
    pub(crate) fn scales(&self) -> Vec4 {
        let color = if self.is_srgb { 1.0 / SHORT_UNIT } else { 1.0 / self.unit() };
        Vec4::new(color, color, color, 1.0 / self.unit())
    }

    /// Fills in the channels that the format lacks.
    #[inline(always)]
    pub(crate) fn complete<L: Lanes>(&self, mut value: V4<L>, missing_alpha: L) -> V4<L> {
        if self.channels < 3 {
            let missing = if self.is_color() { value.x } else { L::splat(0.0) };
            value.z = missing;
            value.y = if self.channels == 2 && !self.is_color() { value.y } else { missing };
        }
        V4 { w: if self.has_alpha() { value.w } else { missing_alpha }, ..value }
    }

    /// Rounds linear RGBA to texels.
    #[inline(always)]
    pub(crate) fn pack<L: Lanes>(&self, value: V4<L>) -> Words<L> {
        let is_grey_and_alpha = self.channels == 2 && self.has_alpha();
        if self.kind == Kind::Byte {
            let word = if self.is_srgb { Encoding::Srgb } else { Encoding::Linear }.pack(value);
            return [if is_grey_and_alpha {
                word & 255 | word.shift_unsigned(24) << 8
            } else {
                word
            }; 4];
        }
        let mut words = [L::Int::splat(0); 4];
        for (channel, (word, mut value)) in words.iter_mut().zip(value.to_array()).enumerate() {
            if self.is_srgb && channel < 3 {
                value = exact_linear_to_srgb(value);
            }
            *word = match self.kind {
                Kind::Float => value.to_bits(),
                _ => value.saturate().mul_add(SHORT_UNIT, 0.5).to_int(),
            };
        }
        let [r, g, b, a] = words;
        let g = if is_grey_and_alpha { a } else { g };
        if self.kind == Kind::Float { [r, g, b, a] } else { [r | g << 16, b | a << 16, b, a] }
    }
}

/// Good to 16 bits, where [`gmath::color::linear_to_srgb`] is made for 8.
#[inline(always)]
fn exact_linear_to_srgb<L: Lanes>(linear: L) -> L {
    L::select(
        linear.greater(0.0031308),
        linear.pow(1.0 / 2.4).mul_add(1.055, -0.055),
        linear * 12.92,
    )
}
