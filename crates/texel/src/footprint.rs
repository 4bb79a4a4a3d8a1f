//! From the patch that a pixel covers to mip levels, and to lookups along its length.

use crate::store::{Grid, Store};
use crate::{Filter, Footprint, Levels, Sampler};
use gmath::simd::{IntLanes, Lanes, Mask, Real, V2};

/// Longer steps, in texels, count as this long, so that fourth powers stay finite.
const LONGEST_STEP: f32 = 1e8;

/// The square of how far apart the lookups of an anisotropic row may be, in texels of their level.
const WIDEST_SPACING: f32 = 2.0;

/// How large a lookup is, in texels of the full image.
#[derive(Clone, Copy)]
pub(crate) enum Spread<L> {
    /// The steps for a pixel to the right and for one down.
    Steps(V2<L>, V2<L>),
    Level(L),
}

/// Something that can be looked up at a point, or some way from it.
pub(crate) trait Probe<L: Lanes> {
    /// Adds the value `offset` pixels from the point.
    fn add(&mut self, grid: &Grid<L>, offset: Option<V2<L>>, filter: Filter, weight: L);
}

/// What the bias multiplies squared lengths by, and the least and the greatest that the clamps leave.
#[inline(always)]
pub(crate) fn squared_limits(sampler: &Sampler) -> [f32; 3] {
    if !sampler.moves_level() {
        return [1.0, 1.0, f32::MAX];
    }
    let most = Real::exp2(2.0 * sampler.max_level).clamp(1.0, f32::MAX);
    [
        Real::exp2(2.0 * sampler.bias).clamp(1e-12, 1e12),
        Real::exp2(2.0 * sampler.min_level).clamp(1.0, most),
        most,
    ]
}

/// Steps that are finite and have the bias in them.
#[inline(always)]
pub(crate) fn biased<L: Lanes>(step: V2<L>, squared_bias: f32) -> V2<L> {
    let step = step * L::splat(squared_bias.sqrt());
    V2::new(step.x.clamp(-LONGEST_STEP, LONGEST_STEP), step.y.clamp(-LONGEST_STEP, LONGEST_STEP))
}

/// The square of the longer of two steps.
#[inline(always)]
pub(crate) fn squared_longer<R: Real>(dx: V2<R>, dy: V2<R>) -> R {
    // The maximum of NaN and a number depends on the instruction set.
    dx.dot(dx).clamp(0.0, f32::MAX).max(dy.dot(dy).clamp(0.0, f32::MAX))
}

/// The circle of one pixel as an ellipse in the texture.
pub(crate) struct Ellipse<L> {
    /// The squares of its length and its width.
    pub(crate) long: L,
    pub(crate) short: L,
    /// The way in the picture, of any length, that runs along it.
    along: V2<L>,
}

impl<L: Lanes> Ellipse<L> {
    #[inline(always)]
    pub(crate) fn new(dx: V2<L>, dy: V2<L>) -> Self {
        let (xx, xy, yy) = (dx.dot(dx), dx.dot(dy), dy.dot(dy));
        let (mean, gap) = ((xx + yy) * 0.5, (xx - yy) * 0.5);
        let root = gap.mul_add(gap, xy * xy).sqrt();
        let along = V2::select(gap.greater(0.0), V2::new(root + gap, xy), V2::new(xy, root - gap));
        Self { long: mean + root, short: (mean - root).max(0.0), along }
    }
}

/// Lookups in a row, whose spread makes up for what the level lacks of the ellipse's length.
struct Row<L> {
    /// The square of the length to make up, in texels of the full image.
    missing: L,
    /// The way in the picture to go one such texel.
    step: V2<L>,
    most: f32,
}

/// Adds up a lookup of any footprint but [`Footprint::Ewa`].
#[inline(always)]
pub(crate) fn look_up<L: Lanes>(
    store: &Store,
    sampler: &Sampler,
    spread: Spread<L>,
    probe: &mut impl Probe<L>,
) {
    let [bias, least, greatest] = squared_limits(sampler);
    let (squared, minified, row);
    match (spread, sampler.footprint) {
        (Spread::Steps(dx, dy), Footprint::Anisotropic(most @ 2..)) => {
            let (most, ellipse) =
                (f32::from(most.min(16)), Ellipse::new(biased(dx, bias), biased(dy, bias)));
            // Bilinear lookups in level n count as a box of width sqrt(2 (4^n - 1)), on top of the blur that
            // they have in the full image. A width of up to one texel is let pass.
            let width = ellipse.short.max(ellipse.long * (most * most).recip());
            let highest = if sampler.levels == Levels::Base { 1.0 } else { greatest };
            squared = width.mul_add(0.5, 0.5).clamp(least.min(highest), highest);
            let blur = squared.mul_add(2.0, -2.0);
            let missing = (ellipse.long.min((blur + 1.0) * (most * most)) - blur).max(0.0);
            let step = ellipse.along
                * (ellipse.along.dot(ellipse.along) * ellipse.long * bias.recip())
                    .max(1e-30)
                    .sqrt()
                    .recip();
            (minified, row) =
                (ellipse.long.max(least).greater(1.0), Some(Row { missing, step, most }));
        }
        _ => {
            let unbiased = match spread {
                Spread::Steps(dx, dy) => squared_longer(dx, dy),
                Spread::Level(level) => (level * 2.0).exp2(),
            };
            squared = (unbiased * bias).clamp(least, greatest);
            (minified, row) = (squared.greater(1.0), None);
        }
    }

    let (mut level, mut coarser) = (L::Int::splat(0), None);
    let reads_base = sampler.levels == Levels::Base || !squared.greater(1.0).any();
    if !reads_base {
        // The float's exponent is twice the level.
        let squared = squared.min(L::splat(2.0 * store.coarsest).whole_exp2());
        let above_one = squared.to_bits() - 1f32.to_bits() as i32;
        level =
            (above_one + if sampler.levels == Levels::Nearest { (1 << 23) - 1 } else { 0 }) >> 24;
        if sampler.levels == Levels::Linear && !(above_one & 0xff_ffff).equals(0).all() {
            let share = squared.log2().mul_add(0.5, -level.to_float());
            // A row is costly, so it blends levels only over the middle quarter of the way between them.
            coarser = Some(if row.is_some() { share.mul_add(4.0, -1.5) } else { share }.saturate());
        }
    }
    let mut grid = if reads_base { store.base_grid() } else { store.grid(level) };
    let mut weight = coarser.unwrap_or(L::splat(0.0)).one_minus();
    loop {
        let is_split = sampler.magnify != sampler.minify;
        for part in 0..1 + usize::from(is_split) {
            let (filter, lanes) =
                if part == 0 { (sampler.minify, minified) } else { (sampler.magnify, !minified) };
            if !is_split || lanes.any() {
                let weight = if is_split { weight.keep(lanes) } else { weight };
                in_level(probe, &grid, level, row.as_ref(), filter, weight);
            }
        }
        let Some(share) = coarser.take() else { return };
        (level, weight) = (level + 1, share);
        grid = store.grid(level);
    }
}

#[inline(always)]
fn in_level<L: Lanes>(
    probe: &mut impl Probe<L>,
    grid: &Grid<L>,
    level: L::Int,
    row: Option<&Row<L>>,
    filter: Filter,
    weight: L,
) {
    let (mut count, mut rounds, mut step) = (L::splat(1.0), 1, None);
    if let Some(row) = row {
        // n points that are s apart spread as a box of width s sqrt(n^2 - 1) does.
        let in_level = row.missing * (level.to_float() * -2.0).whole_exp2();
        let needed = in_level.mul_add(1.0 / WIDEST_SPACING, 1.0).sqrt();
        count = (needed + 0.9).floor().min(row.most);
        rounds = count.keep(weight.greater(0.0)).max_lane() as u32;
        let spacing = (row.missing / count.mul_add(count, -1.0).max(1.0)).sqrt();
        step = Some(row.step * spacing);
    }
    let (weight, last) = (weight / count, count - 1.0);
    for round in 0..rounds {
        let (mut offset, mut weight) = (None, weight);
        if let Some(step) = step {
            // Lanes that are done stay where they are, with texels that are in the cache.
            offset = Some(step * last.mul_add(-0.5, last.min(round as f32)));
            weight = weight.keep(last.greater_eq(round as f32));
        }
        probe.add(grid, offset, filter, weight);
    }
}
