//! The geometry of cube maps.

use crate::store::Store;
use crate::{Error, Image, Mips, Sample};
use gmath::Vec3;
use gmath::simd::{Real, V2, V3};

/// For each face: the way out through it, to its right, and down it.
const FRAMES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

/// The face that `direction` leaves through, and `vector` in that face's frame: right, down, out.
#[inline(always)]
fn in_frame<R: Real>(direction: V3<R>, vector: V3<R>) -> (R, V3<R>) {
    let (size, V3 { x, y, z }) = (direction.abs(), vector);
    let (is_z, is_y) = (size.z.greater_eq(size.x.max(size.y)), size.y.greater_eq(size.x));
    let is_back = R::select(is_z, direction.z, R::select(is_y, direction.y, direction.x)).less(0.0);
    let sign = R::select(is_back, R::splat(-1.0), R::splat(1.0));
    let [along_x, along_y, along_z] = [
        V3::new(-z * sign, -y, x * sign),
        V3::new(x, z * sign, y * sign),
        V3::new(x * sign, -y, z * sign),
    ];
    let face =
        R::select(is_z, R::splat(4.0), R::splat(2.0).keep(is_y)) + R::splat(1.0).keep(is_back);
    (face, V3::select(is_z, along_z, V3::select(is_y, along_y, along_x)))
}

/// The face, and the place on it.
#[inline(always)]
pub(crate) fn project<R: Real>(direction: V3<R>) -> (R, V2<R>) {
    let (face, own) = in_frame(direction, direction);
    (face, V2::new(own.x, own.y).mul_add(own.z.recip() * 0.5, V2::uniform(0.5)))
}

/// How the place on the face changes with the direction.
#[inline(always)]
pub(crate) fn step<R: Real>(direction: V3<R>, change: V3<R>) -> V2<R> {
    let (own, change) = (in_frame(direction, direction).1, in_frame(direction, change).1);
    V2::new(own.x, own.y).mul_add(-change.z / own.z, V2::new(change.x, change.y))
        * (own.z.recip() * 0.5)
}

/// Each face's margin gets the edges of its neighbours, and at a corner the mean of the three texels there.
pub(crate) fn fill_margins<T: Sample>(store: &mut Store, mips: &Mips) -> Result<(), Error> {
    let chain_len = store.chain_len;
    for layout in store.layouts.clone() {
        let last = layout.width as isize - 1;
        for (face, [out, right, down]) in FRAMES.into_iter().enumerate() {
            let source = |place: [isize; 2]| {
                // Barely beyond the edge, so that the place along it stays in its texel.
                let [s, t] = place.map(|i| {
                    ((2 * i - last) as f32 / layout.width as f32).clamp(-1.00001, 1.00001)
                });
                let (face, uv) = project::<f32>(V3::splat(out + right * s + down * t));
                let [x, y] =
                    uv.to_array().map(|it| ((it * layout.width as f32) as isize).min(last));
                face as usize * chain_len + layout.index(x, y)
            };
            for [x, y] in layout.margin() {
                let (to, [near_x, near_y]) =
                    (face * chain_len + layout.index(x, y), [x, y].map(|it| it.clamp(0, last)));
                if x == near_x || y == near_y {
                    store.copy_texel(source([x, y]), to);
                    continue;
                }
                // In the same order for each of the three faces.
                let mut three = [[near_x, near_y], [x, near_y], [near_x, y]].map(source);
                three.sort_unstable();
                let three = three.map(|index| store.samples::<T>(index..index + 1)).concat();
                let mean = mips.mean(Image::interleaved(3, 1, store.format.channels, &three))?;
                store.texel_mut(to).copy_from_slice(&mean);
            }
        }
    }
    Ok(())
}
