use crate::pixels::{Operation, convert};
use gmath::Vec4;
use gmath::color::Encoding;
use gmath::simd::{IntLanes, LANES, Lanes, Mask, V4};

/// Puts linear, premultiplied RGBA over a `background` of that kind, and turns it into bytes with
/// straight alpha, as a PNG holds them. Channels are clamped to 0..=1. It panics if the lengths differ.
pub fn encode(pixels: &[[f32; 4]], background: Vec4, encoding: Encoding, bytes: &mut [[u8; 4]]) {
    convert(&Encode { background, encoding }, pixels, bytes);
}

struct Encode {
    background: Vec4,
    encoding: Encoding,
}

impl Operation for Encode {
    type Pixel = [u8; 4];

    #[inline(always)]
    fn apply<L: Lanes>(&self, colors: V4<L>) -> [[u8; 4]; LANES] {
        let color = V4::splat(self.background).mul_add(colors.w.one_minus().max(0.0), colors);
        let is_seen = color.w.greater_eq(0.5 / 255.0);
        if !is_seen.any() {
            return [[0; 4]; LANES];
        }
        let straight = (color.truncate() * color.w.recip()).keep(is_seen);
        self.encoding.pack(straight.extend(color.w)).to_unsigned().map(u32::to_le_bytes)
    }
}
