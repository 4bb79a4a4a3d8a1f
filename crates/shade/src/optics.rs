//! What a smooth boundary, and the medium beyond it, do to a ray.
//!
//! `eta` is the index of refraction on the near side over that on the far side.

use gmath::simd::{Real, V3};

/// The mirror image of the unit vector `toward` about the unit `normal`. Both point away from the
/// surface, and so does the result.
#[inline(always)]
pub fn reflect<R: Real>(toward: V3<R>, normal: V3<R>) -> V3<R> {
    normal.mul_add(normal.dot(toward) * 2.0, -toward)
}

/// The unit vector on which a ray goes on that came from the direction `toward`, by Snell's law,
/// and whether it does: where it does not, the reflection is total.
///
/// ```
/// use shade::gmath::{Vec3, simd::V3};
///
/// // 45 degrees is beyond the critical angle of glass, 41.8.
/// let toward = V3::<f32>::splat(Vec3::new(1.0, 1.0, 0.0).normalize());
/// assert!(!shade::refract(toward, V3::splat(Vec3::Y), 1.5).1);
/// ```
#[inline(always)]
pub fn refract<R: Real>(toward: V3<R>, normal: V3<R>, eta: R) -> (V3<R>, R::Mask) {
    let cos_near = normal.dot(toward);
    let cos_far = far_cosine(cos_near, eta);
    (normal.mul_add(eta * cos_near - cos_far, toward * -eta), cos_far.greater(0.0))
}

/// The cosine of the refracted ray, or zero if there is none.
#[inline(always)]
pub(crate) fn far_cosine<R: Real>(cos_near: R, eta: R) -> R {
    (eta * eta * (cos_near * cos_near).one_minus()).one_minus().max(0.0).sqrt()
}

/// The share of unpolarised light that a dielectric reflects, by Fresnel's equations.
///
/// ```
/// assert!((shade::fresnel(1.0f32, 1.0 / 1.5) - 0.04).abs() < 1e-6);
/// ```
#[inline(always)]
pub fn fresnel<R: Real>(cos_near: R, eta: R) -> R {
    let (near, far) = (cos_near.max(1e-9), far_cosine(cos_near, eta));
    let perpendicular = (eta * near - far) / (eta * near + far);
    let parallel = (near - eta * far) / (near + eta * far);
    (perpendicular * perpendicular + parallel * parallel) * 0.5
}

/// What a dielectric reflects when seen head on, from either side.
#[inline(always)]
pub fn normal_reflectance<R: Real>(eta: R) -> R {
    let amplitude = (eta - 1.0) / (eta + 1.0);
    amplitude * amplitude
}

/// Schlick's approximation of [`fresnel`], rising from `head_on` to 1 at grazing angles.
///
/// `cosine` belongs to the side with the lower index of refraction.
#[inline(always)]
pub fn schlick<R: Real>(head_on: R, cosine: R) -> R {
    let slant = cosine.one_minus().saturate();
    let slant_2 = slant * slant;
    head_on.lerp(R::splat(1.0), slant_2 * slant_2 * slant)
}

/// What is left of light after `distance` through a medium, by Beer and Lambert's law.
#[inline(always)]
pub fn surviving<R: Real>(absorption: V3<R>, distance: R) -> V3<R> {
    let V3 { x, y, z } = absorption * -distance.min(f32::MAX);
    V3::new(x.exp(), y.exp(), z.exp())
}
