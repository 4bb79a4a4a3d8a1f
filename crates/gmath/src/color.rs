//! The sRGB transfer functions, and colours as bytes.

use crate::simd::{Lanes, Real, V4, polynomial};

/// Decodes an sRGB value in 0..=1 to linear light.
///
/// ```
/// assert!((gmath::color::srgb_to_linear(0.5) - 0.21404).abs() < 1e-5);
/// ```
#[cfg_attr(optimized, inline(always))]
pub fn srgb_to_linear<R: Real>(encoded: R) -> R {
    let curve = ((encoded + 0.055) / 1.055).pow(2.4);
    R::select(encoded.less_eq(0.04045), encoded / 12.92, curve)
}

/// Encodes linear light as sRGB, within a hundredth of an 8-bit step. The input is clamped to
/// 0..=1, and NaN counts as 0.
///
/// ```
/// assert_eq!((255.0 * gmath::color::linear_to_srgb(0.5f32)).round(), 188.0);
/// ```
#[cfg_attr(optimized, inline(always))]
pub fn linear_to_srgb<R: Real>(linear: R) -> R {
    // A minimax fit of 1.055 x^(1/2.4) - 0.055, as a ratio of polynomials.
    const ABOVE: [f32; 5] = [-0.015615562, 22.966509, 1997.9772, 16771.844, 13872.841];
    const BELOW: [f32; 5] = [1.0, 262.01062, 6714.183, 20943.506, 4746.1035];
    let linear = linear.saturate();
    let curve = polynomial(linear, &ABOVE) / polynomial(linear, &BELOW);
    R::select(linear.less_eq(0.0031308), linear * 12.92, curve)
}

/// How the colour bytes of an RGBA8 pixel relate to light. Alpha is linear in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The sRGB curve: photographs, colour textures and anything shown on a screen.
    Srgb,
    /// In proportion: normal maps, roughness and other data.
    Linear,
}

impl Encoding {
    /// Rounds linear RGBA to bytes, red in the lowest. Channels are clamped to 0..=1.
    #[cfg_attr(optimized, inline(always))]
    pub fn pack<L: Lanes>(self, color: V4<L>) -> L::Int {
        let [r, g, b] = match self {
            Self::Srgb => {
                [linear_to_srgb(color.x), linear_to_srgb(color.y), linear_to_srgb(color.z)]
            }
            Self::Linear => [color.x.saturate(), color.y.saturate(), color.z.saturate()],
        };
        byte(r) | byte(g) << 8 | byte(b) << 16 | byte(color.w.saturate()) << 24
    }
}

#[cfg_attr(optimized, inline(always))]
fn byte<L: Lanes>(unit: L) -> L::Int {
    unit.mul_add(255.0, 0.5).to_int()
}
