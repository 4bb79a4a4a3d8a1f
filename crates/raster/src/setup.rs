//! From clip space to the sub-pixel grid, sixteen triangles at a time.

use crate::state::State;
use crate::target::Description;
use crate::{Cull, MAX_SIDE, Rect, Samples};
use gmath::simd::{IntLanes, Lanes, Mask, V4};

pub(crate) const SUBPIXEL_BITS: u32 = 8;
pub(crate) const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

/// How far from the viewport's centre a corner may lie, in pixels. It keeps differences of
/// coordinates below 2²³ sub-pixels, which the integer arithmetic of `coverage` relies on.
const GUARD_BAND: f32 = 16_000.0;

/// The least w that is divided by.
pub(crate) const MIN_W: f32 = 1e-30;

/// The clip-space corners of one triangle a lane.
pub(crate) type Corners<L> = [[L; 4]; 3];

/// The grid that a draw is drawn on. Its coordinates are sub-pixels from the centre of the target's
/// top left pixel, with y down.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    /// Of the viewport, in pixels.
    pub(crate) corner: [i32; 2],
    pub(crate) size: [u32; 2],
    /// For each axis, the first and the last pixel that may be drawn.
    pub(crate) window: [[i32; 2]; 2],
    /// Whether the window is less than the target.
    pub(crate) is_cropped: bool,
    pub(crate) samples: Samples,
    /// The guard band in normalised device coordinates.
    pub(crate) guard: [f32; 2],
    /// How far a pixel's samples lie from its centre.
    sample_reach: i32,
}

impl Screen {
    /// `None` if the viewport is out of range.
    pub(crate) fn new(state: &State, target: &Description) -> Option<Self> {
        let (whole, samples) =
            (Rect { x: 0, y: 0, width: target.size[0], height: target.size[1] }, target.samples);
        let viewport = state.viewport.unwrap_or(whole);
        let (corner, size) = ([viewport.x, viewport.y], [viewport.width, viewport.height]);
        if (0..2).any(|axis| {
            !(1..=MAX_SIDE).contains(&size[axis]) || corner[axis].unsigned_abs() > MAX_SIDE
        }) {
            return None;
        }
        let window = [0, 1].map(|axis| {
            let spans = [whole, viewport, state.scissor.unwrap_or(whole)]
                .map(|it| [(it.x, it.width), (it.y, it.height)][axis]);
            let narrow = |[first, last]: [i32; 2], (start, length): (i32, u32)| {
                [
                    first.max(start),
                    last.min(start.saturating_add_unsigned(length).saturating_sub(1)),
                ]
            };
            spans.into_iter().fold([0, i32::MAX], narrow)
        });
        let offsets = samples.positions().iter().flat_map(|&position| sample_offset(position));
        Some(Self {
            corner,
            size,
            window,
            is_cropped: window != target.size.map(|side| [0, side as i32 - 1]),
            samples,
            guard: size.map(|side| 2.0 * GUARD_BAND / side as f32),
            sample_reach: offsets.map(i32::abs).max().unwrap_or(0),
        })
    }

    /// The triangles that can be projected as they are.
    #[inline(always)]
    pub(crate) fn needs_no_clipping<L: Lanes>(&self, corners: &Corners<L>) -> L::Mask {
        // A little inside the clipper's planes, so that it never moves a corner accepted here.
        let [scale_x, scale_y] = [1.01 / self.guard[0], 1.01 / self.guard[1]];
        let mut inside = L::Mask::from_bits(u32::MAX);
        for &[x, y, z, w] in corners {
            inside = inside & (x.abs() * scale_x).less(w) & (y.abs() * scale_y).less(w);
            inside =
                inside & z.greater_eq(0.0) & z.less_eq(w) & w.greater(MIN_W) & w.less(f32::MAX);
        }
        inside
    }

    /// Divides by w and snaps to the grid. Lanes that needed clipping give nonsense.
    #[inline(always)]
    pub(crate) fn project<L: Lanes>(&self, corners: &Corners<L>) -> Triangles<L> {
        let mut points = [[L::Int::splat(0); 3]; 2];
        let mut depths = [L::splat(0.0); 3];
        for corner in 0..3 {
            let [x, y, z, w] = corners[corner];
            let inverse_w = w.recip();
            points[0][corner] = snap(x * inverse_w, self.corner[0], self.size[0]);
            points[1][corner] = snap(-y * inverse_w, self.corner[1], self.size[1]);
            depths[corner] = z * inverse_w;
        }
        Triangles { points, depths, area: twice_area::<L>(points) }
    }

    /// The first and last column and row of pixels whose samples a triangle may cover, and the
    /// triangles for which there are any.
    #[inline(always)]
    pub(crate) fn pixel_bounds<L: Lanes>(&self, of: &Triangles<L>) -> ([[L::Int; 2]; 2], L::Mask) {
        let mut bounds = [[L::Int::splat(0); 2]; 2];
        for axis in 0..2 {
            let [a, b, c] = of.points[axis];
            let first = (a.min(b).min(c) + (SUBPIXELS - 1 - self.sample_reach)) >> SUBPIXEL_BITS;
            let last = (a.max(b).max(c) + self.sample_reach) >> SUBPIXEL_BITS;
            bounds[axis] = [first.max(self.window[axis][0]), last.min(self.window[axis][1])];
        }
        let [[left, right], [top, bottom]] = bounds;
        (bounds, !(right.less(left) | bottom.less(top)))
    }
}

/// A sample's place in sub-pixels from its pixel's centre.
#[inline(always)]
pub(crate) fn sample_offset([x, y]: [u8; 2]) -> [i32; 2] {
    [(i32::from(x) - 8) * (SUBPIXELS / 16), (i32::from(y) - 8) * (SUBPIXELS / 16)]
}

/// The triangles that are finite and not wholly beyond one side of the view volume.
#[inline(always)]
pub(crate) fn may_be_in_view<L: Lanes>(corners: &Corners<L>) -> L::Mask {
    let mut finite = L::Mask::from_bits(u32::MAX);
    let mut deepest = [L::splat(f32::MIN); 6];
    for &[x, y, z, w] in corners {
        finite = finite & V4::new(x, y, z, w).is_finite();
        let distances = [w + x, w - x, w + y, w - y, z, w - z];
        for side in 0..6 {
            deepest[side] = deepest[side].max(distances[side]);
        }
    }
    let [a, b, c, d, e, f] = deepest;
    finite & a.min(b).min(c).min(d).min(e).min(f).greater_eq(0.0)
}

/// One triangle a lane, on the grid.
pub(crate) struct Triangles<L: Lanes> {
    /// The x of the three corners, then their y.
    pub(crate) points: [[L::Int; 3]; 2],
    pub(crate) depths: [L; 3],
    /// Twice the area, positive when counter-clockwise. Its sign is exact.
    pub(crate) area: L,
}

impl<L: Lanes> Triangles<L> {
    /// Those that have an area and are not culled.
    #[inline(always)]
    pub(crate) fn kept_by(&self, cull: Cull) -> L::Mask {
        match cull {
            Cull::None => !self.area.equals(0.0),
            Cull::Clockwise => self.area.greater(0.0),
            Cull::CounterClockwise => self.area.less(0.0),
        }
    }
}

#[inline(always)]
fn snap<L: Lanes>(normalised: L, corner: i32, side: u32) -> L::Int {
    // Adding this leaves the nearest integer in the low bits of the float.
    const ROUNDER: f32 = (3 << 22) as f32;
    let half_side = side as i32 * (SUBPIXELS / 2);
    let rounded = normalised.mul_add(half_side as f32, ROUNDER).to_bits();
    rounded + (corner * SUBPIXELS + half_side - SUBPIXELS / 2 - ROUNDER.to_bits() as i32)
}

#[inline(always)]
fn twice_area<L: Lanes>([x, y]: [[L::Int; 3]; 2]) -> L {
    let sum = WideSum::<L>::of([x[2] - x[0], x[0] - x[1]], [y[1] - y[0], y[2] - y[0]]);
    L::select(sum.fits, sum.wrapped.to_float(), sum.estimate)
}

/// `a[0] * b[0] + a[1] * b[1]`, which can need 47 bits, without 64-bit lanes: a float says whether
/// the sum is small, and if it is, wrapping arithmetic has it exactly.
pub(crate) struct WideSum<L: Lanes> {
    pub(crate) estimate: L,
    pub(crate) wrapped: L::Int,
    pub(crate) fits: L::Mask,
}

impl<L: Lanes> WideSum<L> {
    pub(crate) const LIMIT: i32 = 1 << 30;

    #[inline(always)]
    pub(crate) fn of(a: [L::Int; 2], b: [L::Int; 2]) -> Self {
        let estimate = a[0].to_float() * b[0].to_float() + a[1].to_float() * b[1].to_float();
        let fits = estimate.abs().less(Self::LIMIT as f32);
        Self { estimate, wrapped: a[0] * b[0] + a[1] * b[1], fits }
    }
}
