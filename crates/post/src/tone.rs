//! Fitting light of any strength to a screen.

use crate::pixels::{Operation, convert};
use gmath::simd::{LANES, Lanes, Real, V3, V4};

/// How light becomes what a screen shows. Both are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    /// Multiplies the light first.
    pub gain: f32,
    /// Whether it then goes through [`neutral`].
    pub is_compressed: bool,
}

impl Tone {
    /// It changes nothing.
    pub const NONE: Self = Self { gain: 1.0, is_compressed: false };

    /// For colours that are not premultiplied.
    #[inline(always)]
    pub fn of<R: Real>(&self, light: V3<R>) -> V3<R> {
        let light = light * R::splat(self.gain);
        if self.is_compressed { neutral(light) } else { light }
    }

    /// For a picture of premultiplied RGBA. It panics if the lengths differ.
    pub fn map(&self, light: &[[f32; 4]], shown: &mut [[f32; 4]]) {
        convert(self, light, shown);
    }
}

impl Operation for Tone {
    type Pixel = [f32; 4];

    #[inline(always)]
    fn apply<L: Lanes>(&self, colors: V4<L>) -> [[f32; 4]; LANES] {
        let shown = self.of(colors.truncate() * colors.w.recip()) * colors.w;
        L::to_rows(shown.extend(colors.w).keep(colors.w.greater(1e-6)).to_array())
    }
}

/// Khronos's PBR Neutral tone mapping. It leaves colours up to 0.8 alone but for the 0.04 that a
/// dielectric reflects, and takes brighter ones smoothly to white.
///
/// ```
/// use post::gmath::simd::V3;
///
/// let shown = post::neutral(V3::new(0.54f32, 0.24, 0.14));
/// assert!((shown.x - 0.5).abs() < 1e-6 && post::neutral(V3::<f32>::uniform(99.0)).x < 1.0);
/// ```
#[inline(always)]
pub fn neutral<R: Real>(light: V3<R>) -> V3<R> {
    const REFLECTED: f32 = 0.04;
    const KNEE: f32 = 0.8 - REFLECTED;
    const WHITENING: f32 = 0.15;
    let least = (-(-light).max_component()).min(2.0 * REFLECTED);
    let lowered = light - V3::uniform(least - least * least * (0.25 / REFLECTED));
    let peak = lowered.max_component();
    let shown = (R::splat((1.0 - KNEE) * (1.0 - KNEE)) / (peak + (1.0 - 2.0 * KNEE))).one_minus();
    let kept = (peak - shown).mul_add(WHITENING, 1.0).recip();
    let compressed = V3::uniform(shown).lerp(lowered * (shown / peak), kept);
    V3::select(peak.greater(KNEE), compressed, lowered)
}
