//! The shapes of highlights. All vectors are unit vectors that point away from the surface.

use crate::reflect;
use gmath::simd::{Real, V3};
use std::f32::consts::PI;

/// Below this a highlight is too small for a pixel to find, and too bright when it does.
const LEAST_ROUGHNESS: f32 = 0.04;
const LEAST_SHEEN_ROUGHNESS: f32 = 0.15;

/// How a surface spreads the reflection of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Highlight {
    /// [`phong`] with this exponent.
    Phong(f32),
    /// [`blinn_phong`] with this exponent.
    BlinnPhong(f32),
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

/// The sheen of glTF, times the cosine of the light: Estevez and Kulla's distribution of fibres, with
/// Neubelt and Pettineo's masking. `roughness` counts as at least 0.15.
#[inline(always)]
pub fn sheen<R: Real>(normal: V3<R>, to_eye: V3<R>, to_light: V3<R>, roughness: R) -> R {
    let roughness = roughness.clamp(LEAST_SHEEN_ROUGHNESS, 1.0);
    let sharpness = (roughness * roughness).recip();
    let (eye, light) = (normal.dot(to_eye).abs().max(1e-4), normal.dot(to_light).max(0.0));
    let off_peak = normal.cross((to_eye + to_light).normalize());
    let fibres = (sharpness + 2.0) * off_peak.dot(off_peak).min(1.0).pow(sharpness * 0.5);
    fibres * light / ((light + eye - light * eye) * (8.0 * PI))
}

/// The share of uniform light that [`sheen`] sends to an eye at this `cosine` to the normal. It is a
/// fit, which is rough at grazing angles.
#[inline(always)]
pub fn sheen_albedo<R: Real>(cosine: R, roughness: R) -> R {
    let roughness = roughness.clamp(LEAST_SHEEN_ROUGHNESS, 1.0);
    let decay = cosine.mul_add(0.621, 1.028) / roughness + 1.041;
    (roughness.mul_add(-0.807, 1.312) * (-cosine * decay).exp2()).min(1.0)
}

/// Of the uniform light that [`ggx`] sends to an eye at this `cosine` to the normal, the mean of
/// [`schlick`](crate::schlick)'s weight for grazing angles. It is a fit, and exact for a mirror.
#[inline(always)]
pub fn grazing_share<R: Real>(cosine: R, roughness: R) -> R {
    let (slant, alpha) = (cosine.one_minus().saturate(), roughness * roughness);
    let sharp =
        slant * slant * slant / (alpha * roughness).mul_add(roughness.mul_add(35.46, 15.96), 1.0);
    slant * slant * (alpha * roughness.one_minus()).mul_add(0.4, sharp)
}
