//! The geometry of latitude-longitude maps.

use crate::store::Store;
use crate::{Error, Image, Mips, Sample};
use gmath::simd::{Real, V2, V3, polynomial};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

#[inline(always)]
pub(crate) fn project<R: Real>(V3 { x, y, z }: V3<R>) -> V2<R> {
    V2::new(angle(x, -z).mul_add(1.0 / TAU, 0.5), angle(V2::new(x, z).length(), y) * (1.0 / PI))
}

/// How far a change of direction goes, in the uv that it would have on the equator. Texels are
/// narrower near the poles, and to count those would blur the poles over whole rows.
#[inline(always)]
pub(crate) fn step<R: Real>(direction: V3<R>, change: V3<R>) -> V2<R> {
    let east = V3::new(-direction.z, R::splat(0.0), direction.x);
    let east =
        V3::select(east.dot(east).greater(1e-20), east.normalize(), V3::splat(gmath::Vec3::X));
    let south = direction.normalize().cross(east);
    V2::new(change.dot(east) * (1.0 / TAU), change.dot(south) * (1.0 / PI))
        * direction.length().recip()
}

/// Moves a row's position so that the margins, which hold the poles, lie on the image's edges.
#[inline(always)]
pub(crate) fn stretch_to_poles<R: Real>(y: R, height: R) -> R {
    // Just short of the lower margin, which has no row after it.
    (y + y.min(0.0) + (y - height + 1.0).max(0.0)).min(height * (1.0 - f32::EPSILON))
}

/// Each pole gets the mean of the row around it.
pub(crate) fn fill_margins<T: Sample>(store: &mut Store, mips: &Mips) -> Result<(), Error> {
    store.wrap_margins();
    for layout in store.layouts.clone() {
        let (width, height) = (layout.width as isize, layout.height as isize);
        for (row, pole) in [(0, -1), (height - 1, height)] {
            let row = store.samples::<T>(layout.index(0, row)..layout.index(width, row));
            let mean =
                mips.mean(Image::interleaved(width as u32, 1, store.format.channels, row))?;
            (-1..=width)
                .for_each(|x| store.texel_mut(layout.index(x, pole)).copy_from_slice(&mean));
        }
    }
    Ok(())
}

/// `atan2(y, x)`, within 3e-7.
#[inline(always)]
fn angle<R: Real>(y: R, x: R) -> R {
    /// A least-squares fit of `atan(t) / t` for t from 0 to 1, in powers of its square.
    const ARCTANGENT: [f32; 8] = [
        0.9999992,
        -0.33329538,
        0.19943078,
        -0.13892025,
        0.09601612,
        -0.055381067,
        0.0215088,
        -0.0039601275,
    ];
    let t = y.abs().min(x.abs()) / y.abs().max(x.abs()).max(f32::MIN_POSITIVE);
    let octant = t * polynomial(t * t, &ARCTANGENT);
    let quadrant = R::select(y.abs().greater(x.abs()), -octant + FRAC_PI_2, octant);
    let half = R::select(x.less(0.0), -quadrant + PI, quadrant);
    R::select(y.less(0.0), -half, half)
}
