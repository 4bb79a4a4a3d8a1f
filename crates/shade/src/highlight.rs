//! The shapes of highlights. All vectors are unit vectors that point away from the surface.

use crate::reflect;
use gmath::simd::{Real, V3};
use std::f32::consts::PI;

/// Below this a highlight is too small for a pixel to find, and too bright when it does.
const LEAST_ROUGHNESS: f32 = 0.04;

/// How a surface spreads the reflection of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Highlight {
    /// [`phong`] with this exponent.
    Phong(f32),
    /// [`blinn_phong`] with this exponent.
    BlinnPhong(f32),
    /// [`ggx`] with this roughness, brightening to white at grazing angles.
    Ggx(f32),
}

/// The cosine between the light's mirror image and the eye, to a power.
#[inline(always)]
pub fn phong<R: Real>(normal: V3<R>, to_eye: V3<R>, to_light: V3<R>, exponent: R) -> R {
    reflect(to_eye, normal).dot(to_light).min(1.0).pow(exponent)
}

/// The cosine between the normal and the half vector, to a power.
#[inline(always)]
pub fn blinn_phong<R: Real>(normal: V3<R>, to_eye: V3<R>, to_light: V3<R>, exponent: R) -> R {
    normal.dot((to_eye + to_light).normalize()).min(1.0).pow(exponent)
}

/// The microfacet model of glTF without its Fresnel factor, times the cosine of the light:
/// Trowbridge and Reitz's distribution with Smith's height-correlated masking. `roughness` is the
/// perceptual one, and counts as at least 0.04.
#[inline(always)]
pub fn ggx<R: Real>(normal: V3<R>, to_eye: V3<R>, to_light: V3<R>, roughness: R) -> R {
    let roughness = roughness.clamp(LEAST_ROUGHNESS, 1.0);
    let alpha_2 = roughness * roughness * roughness * roughness;
    let (eye, light) = (normal.dot(to_eye).abs().max(1e-4), normal.dot(to_light).max(0.0));
    // The sine comes from a cross product, as 1 - cos² has no digits left inside a sharp highlight.
    let off_peak = normal.cross((to_eye + to_light).normalize());
    let spread = alpha_2.lerp(R::splat(1.0), off_peak.dot(off_peak));
    let masking = light * alpha_2.lerp(R::splat(1.0), eye * eye).sqrt()
        + eye * alpha_2.lerp(R::splat(1.0), light * light).sqrt();
    alpha_2 * light / (spread * spread * masking * (2.0 * PI))
}
