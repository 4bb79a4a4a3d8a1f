//! The light for a scene that has none, in the camera's space: a dim floor, a brighter ceiling and
//! three large lamps. They shade white things softly, and give metal something to reflect.

use gmath::Vec3;
use gmath::simd::{Real, V3};

/// To the light that casts shadows, from the upper left, and its strength.
pub(super) const KEY: (Vec3, Vec3) = (Vec3::new(-0.45, 0.585, 0.675), Vec3::new(1.7, 1.65, 1.57));

const FLOOR: Vec3 = Vec3::new(0.22, 0.21, 0.2);
const CEILING: Vec3 = Vec3::new(0.48, 0.5, 0.53);

/// Each lamp's direction, its radiance there, and the fall of the cosine over which that fades by e.
const LAMPS: [(Vec3, Vec3, f32); 3] = [
    (KEY.0, Vec3::new(2.6, 2.55, 2.45), 0.04),
    (Vec3::new(0.86, 0.05, 0.508), Vec3::new(1.15, 1.2, 1.3), 0.06),
    (Vec3::new(0.37, 0.56, -0.741), Vec3::splat(2.4), 0.05),
];

/// The `spread` of [`radiance`] that is most like a matte surface's.
pub(super) const MATTE: f32 = 0.47;

/// The mean around a unit vector, over a lobe that fades by e as the cosine falls by `spread`.
#[inline(always)]
pub(super) fn radiance<R: Real>(direction: V3<R>, spread: R) -> V3<R> {
    // The floor ends a little below the camera's horizon.
    let height = direction.y + 0.1;
    let rise = height / height.mul_add(height, spread.mul_add(2.0, 0.004)).sqrt();
    let mut sum = V3::splat(FLOOR).lerp(V3::splat(CEILING), rise.mul_add(0.5, 0.5));
    for (axis, color, size) in LAMPS {
        let sharpness = (spread + size).recip();
        let share = ((direction.dot(V3::splat(axis)) - 1.0) * sharpness).exp() * sharpness * size;
        sum = V3::splat(color).mul_add(share, sum);
    }
    sum
}
