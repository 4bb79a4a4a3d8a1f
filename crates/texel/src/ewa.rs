//! Elliptical weighted averages, after Greene and Heckbert (1986).
//!
//! The weights aim at a Gaussian over the bilinearly interpolated full image. A mip level has some of
//! that blur in it already, so its variance is taken off, and changes of level do not show.

use crate::blend::Blend;
use crate::footprint::{Ellipse, biased, squared_limits};
use crate::store::Store;
use crate::wrap::{Axis, Pair};
use crate::{Sampler, Wrap};
use gmath::simd::{IntLanes, Lanes, Mask, V2, polynomial};

/// The Gaussian's variance in square pixels.
const VARIANCE: f32 = 0.25;
const MOST_ECCENTRIC: f32 = 32.0;
/// With less variance than this, in square texels, the texels of a level would show.
const LEAST_VARIANCE: f32 = 1.0 / 6.0;

/// The weight at radius r is `exp(-2 r^2) - exp(-2)`. This is in proportion, in powers of `1 - r^2`.
const WEIGHT: [f32; 4] = [1.9523749, 2.434607, 0.13429391, 1.8660234];
/// The square of that radius, for a variance of 1.
const SQUARED_REACH: f32 = 7.36;

/// Adds the lookup to `blend`, which must be empty.
#[inline(always)]
pub(crate) fn look_up<L: Lanes>(
    store: &Store,
    sampler: &Sampler,
    uv: V2<L>,
    [dx, dy]: [V2<L>; 2],
    blend: &mut Blend<L>,
) {
    let [bias, least, greatest] = squared_limits(sampler);
    let (dx, dy) = (biased(dx, bias), biased(dy, bias));
    let Ellipse { long, short, .. } = Ellipse::new(dx, dy);
    // Level 0, the usual least one, is no reason to blur a magnified texture.
    let least = if least > 1.0 { least } else { 0.0 };
    let share = long.max(least).sqrt().mul_add(2.0, -1.0).saturate();
    if share.greater(0.0).any() {
        // Level n is a box of variance (4^n - 1) / 12, and interpolation adds 1 / 6 to the aim.
        let wide_enough = short.max(long * (MOST_ECCENTRIC * MOST_ECCENTRIC).recip()).max(least);
        let widest = greatest.min(gmath::simd::Real::whole_exp2(2.0 * store.coarsest + 2.0));
        let shrink = (L::splat(widest) / wide_enough.max(widest)) * VARIANCE;
        let (own, extra) =
            (wide_enough * shrink + 0.25, (wide_enough - short).mul_add(shrink, 0.25));
        let level = (own * (1.0 / (LEAST_VARIANCE + 1.0 / 12.0))).clamp(1.0, widest).to_bits()
            - 1f32.to_bits() as i32;
        let level = (level >> 24).min(store.coarsest as i32);
        // A side that has run out of texels is taken to go on halving, which bounds the work.
        let (grid, halved) = (store.grid::<L>(level), (-level.to_float()).whole_exp2());
        let scale = grid.size / store.size();
        let scale = V2::new(scale.x.min(halved), scale.y.min(halved));
        let (u, v) = (V2::new(dx.x, dy.x), V2::new(dx.y, dy.y));
        let variance = V2::new(u.dot(u).mul_add(shrink, extra), v.dot(v).mul_add(shrink, extra))
            * scale
            * scale;
        let variance = V2::new(
            (variance.x - 1.0 / 12.0).max(LEAST_VARIANCE),
            (variance.y - 1.0 / 12.0).max(LEAST_VARIANCE),
        );
        let lean = u.dot(v) * shrink * scale.x * scale.y / variance.y;
        let in_row = (lean * lean).mul_add(-variance.y, variance.x).max(LEAST_VARIANCE);
        let reach = V2::new((in_row * SQUARED_REACH).sqrt(), (variance.y * SQUARED_REACH).sqrt());

        // Each lane walks the parallelogram around its own ellipse, two texels at a time.
        let (across, down) = (
            Axis { wrap: sampler.wrap[0], side: grid.size.x },
            Axis { wrap: sampler.wrap[1], side: grid.size.y },
        );
        let (center, per_reach) = (
            V2::new(across.position(uv.x), down.position(uv.y)),
            V2::new(reach.x.recip(), reach.y.recip()),
        );
        let (mut y, mut column, mut total) =
            ((center.y - reach.y).floor() + 1.0, L::splat(1.0), L::splat(0.0));
        let (end, width) =
            (L::select(share.greater(0.0), center.y + reach.y, y), reach.x * 2.0 + 1.0);
        while y.less(end).any() {
            let middle = lean.mul_add(y - center.y, center.x);
            let (x, rise) = ((middle - reach.x).floor() + column, (y - center.y) * per_reach.y);
            let (room, mut weights) = (rise.mul_add(-rise, 1.0).keep(y.less(end)), [x; 2]);
            for (step, weight) in weights.iter_mut().enumerate() {
                let run = (x - middle + step as f32) * per_reach.x;
                let depth = run.mul_add(-run, room).max(0.0);
                *weight = depth * polynomial(depth, &WEIGHT);
            }
            total += weights[0] + weights[1];
            let (mut pair, (row, has_row)) =
                (across.pair(Pair { first: x, weights }), down.texel(y));
            if down.wrap == Wrap::Border {
                pair.weights = [pair.weights[0].keep(has_row), pair.weights[1].keep(has_row)];
            }
            blend.add_pair(grid.index(pair.first, row), pair.weights);
            blend.covered += pair.weights[0] + pair.weights[1];
            let goes_on = (column + 2.0).less(width);
            (y, column) =
                (L::select(goes_on, y, y + 1.0), L::select(goes_on, column + 2.0, L::splat(1.0)));
        }
        let scale = share / total.max(f32::MIN_POSITIVE);
        (blend.sum, blend.covered) = (blend.sum * scale, blend.covered * scale);
    }
    if share.less(1.0).any() {
        blend.add_filtered(
            &store.base_grid(),
            uv,
            sampler.wrap,
            sampler.magnify,
            share.one_minus(),
        );
    }
}
