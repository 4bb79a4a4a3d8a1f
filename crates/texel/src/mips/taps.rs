//! How much each texel of a side counts towards one of the halved side.

use crate::{Reduction, Wrap};
use gmath::simd::LANES;
use std::f64::consts::PI;
use std::ops::Range;

/// The most texels that count towards one.
pub(super) const MOST_TAPS: usize = 13;

/// One side of a level that is being halved.
#[derive(Clone)]
pub(super) struct Side {
    pub(super) length: usize,
    wrap: Wrap,
    is_sharp: bool,
    /// Texel `i` is made from those at `2i` plus these.
    pub(super) offsets: Range<isize>,
}

/// For each offset, its share under the reduction and under a box.
pub(super) type Shares = [[f32; 2]; MOST_TAPS];

impl Side {
    pub(super) fn new(length: usize, wrap: Wrap, reduction: Reduction) -> Self {
        let (is_sharp, odd) = (reduction == Reduction::Lanczos, (length % 2) as isize);
        let offsets = match length {
            1 => 0..1,
            _ if is_sharp => -5..7 + odd,
            _ => 0..2 + odd,
        };
        Self { length, wrap, is_sharp, offsets }
    }

    pub(super) fn halved(&self) -> usize {
        (self.length / 2).max(1)
    }

    /// The texel that stands at a place, which may be beyond the ends.
    pub(super) fn texel(&self, place: isize) -> usize {
        let length = self.length as isize;
        (match self.wrap {
            _ if (0..length).contains(&place) => place,
            Wrap::Repeat => place.rem_euclid(length),
            Wrap::Mirror => place.rem_euclid(2 * length).min((-1 - place).rem_euclid(2 * length)),
            Wrap::Clamp | Wrap::Border => place.clamp(0, length - 1),
        }) as usize
    }

    fn shares(&self, i: usize) -> Shares {
        let step = self.length as f64 / self.halved() as f64;
        let (start, mut all) = (i as f64 * (step - 2.0), [[0.0; 2]; MOST_TAPS]);
        for (shares, offset) in all.iter_mut().zip(self.offsets.clone()) {
            let left = offset as f64 - start;
            let overlap = ((left + 1.0).min(step) - left.max(0.0)).max(0.0) / step;
            *shares =
                [if self.is_sharp { lanczos((left + 0.5) / step - 0.5) } else { overlap }, overlap];
        }
        let total: f64 = all.iter().map(|[share, _]| share).sum();
        all.map(|[share, overlap]| [(share / total) as f32, overlap as f32])
    }

    /// The shares for each texel of the halved side, or one set for all.
    pub(super) fn all_shares(&self) -> Vec<Shares> {
        (0..if self.length.is_multiple_of(2) { 1 } else { self.halved() })
            .map(|i| self.shares(i))
            .collect()
    }

    /// The same in lanes: by block of the halved side, then by offset.
    pub(super) fn shares_in_lanes(&self) -> Vec<[[f32; LANES]; 2]> {
        let in_lanes = |block: &[Shares], tap: usize| {
            [0, 1]
                .map(|kind| std::array::from_fn(|lane| block[lane.min(block.len() - 1)][tap][kind]))
        };
        self.all_shares()
            .chunks(LANES)
            .flat_map(|block| (0..self.offsets.len()).map(move |tap| in_lanes(block, tap)))
            .collect()
    }
}

fn lanczos(x: f64) -> f64 {
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { libm::sin(PI * x) / (PI * x) };
    if x.abs() < 3.0 { sinc(x) * sinc(x / 3.0) } else { 0.0 }
}
