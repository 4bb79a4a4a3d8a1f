//! Rays that wait to be traced, with what each carries back to its pixel.

use super::sampling::TILE;
use gmath::simd::{IntLanes, LANES, Lanes, Mask, V3};
use shade::Needs;

/// Marks a ray that has been reflected or refracted.
pub(super) const DIVERTED: i32 = (TILE * TILE) as i32;
pub(super) const SAMPLE: i32 = 2 * DIVERTED;

/// Sixteen rays.
#[derive(Clone, Copy)]
pub(super) struct Paths<L: Lanes> {
    pub(super) origin: V3<L>,
    pub(super) direction: V3<L>,
    /// The share of what the ray sees that reaches the eye.
    pub(super) weight: V3<L>,
    /// In the tile, with [`DIVERTED`], and the number of its sample times [`SAMPLE`].
    pub(super) pixel: L::Int,
    /// Of the glass that the ray is in, if any material [needs](Needs::absorption) that.
    pub(super) absorption: V3<L>,
    /// How the origin and the unit direction change for a step of one pixel right and down (Igehy,
    /// 1999), if any material [needs](Needs::uv) that.
    pub(super) spread: [[V3<L>; 2]; 2],
}

impl<L: Lanes> Paths<L> {
    #[inline(always)]
    pub(super) fn blank() -> Self {
        let zero = V3::uniform(0.0);
        Self {
            origin: zero,
            direction: zero,
            weight: zero,
            pixel: 0.into(),
            absorption: zero,
            spread: [[zero; 2]; 2],
        }
    }
}

/// The rays of one depth, with no gaps.
pub(super) struct Queue<L: Lanes> {
    pub(super) paths: Vec<Paths<L>>,
    /// In rays.
    pub(super) len: usize,
    /// How many have been traced.
    pub(super) taken: usize,
}

impl<L: Lanes> Queue<L> {
    pub(super) fn new() -> Self {
        Self { paths: Vec::new(), len: 0, taken: 0 }
    }

    /// Makes sure of this many [`Paths`].
    #[inline(always)]
    pub(super) fn reserve(&mut self, count: usize) {
        if self.paths.len() < count {
            self.paths.resize(count, Paths::blank());
        }
    }

    /// Adds the rays in `lanes`.
    #[inline(always)]
    pub(super) fn append(&mut self, new: &Paths<L>, lanes: L::Mask, needs: Needs) {
        let (at, filled) = (self.len / LANES, (self.len % LANES) as i32);
        self.reserve(at + 2);
        self.len += lanes.bits().count_ones() as usize;
        let numbers = L::Int::lane_numbers();
        let shift = Shift::<L> {
            source: numbers.compress(lanes).permute(numbers - filled),
            kept: numbers.less(filled),
        };
        let [last, next] = &mut self.paths[at..at + 2] else { return };
        next.pixel = new.pixel.permute(shift.source);
        last.pixel = L::Int::select(shift.kept, last.pixel, next.pixel);
        shift.apply(new.origin, &mut last.origin, &mut next.origin);
        shift.apply(new.direction, &mut last.direction, &mut next.direction);
        shift.apply(new.weight, &mut last.weight, &mut next.weight);
        if needs.absorption {
            shift.apply(new.absorption, &mut last.absorption, &mut next.absorption);
        }
        for i in 0..if needs.uv { 4 } else { 0 } {
            shift.apply(
                new.spread[i / 2][i % 2],
                &mut last.spread[i / 2][i % 2],
                &mut next.spread[i / 2][i % 2],
            );
        }
    }
}

/// Moves chosen lanes to the free end of one vector, and those that do not fit to the next one.
struct Shift<L: Lanes> {
    source: L::Int,
    kept: L::Mask,
}

impl<L: Lanes> Shift<L> {
    #[inline(always)]
    fn apply(&self, new: V3<L>, last: &mut V3<L>, next: &mut V3<L>) {
        let mut moved = new.to_array();
        for component in &mut moved {
            *component = L::from_bits(component.to_bits().permute(self.source));
        }
        *next = V3::from_array(moved);
        *last = V3::select(self.kept, *last, *next);
    }
}
