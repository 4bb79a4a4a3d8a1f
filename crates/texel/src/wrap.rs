//! One axis of a lookup: which texels it reads, and how much each counts.

use crate::{Filter, Wrap};
use gmath::simd::{Mask, Real};

/// No footprint reaches further than this many images, even from a level of one texel.
const FURTHEST: f32 = 256.0;

/// Two neighbouring texels: the whole coordinate of the first, and the weights of both.
#[derive(Clone, Copy)]
pub(crate) struct Pair<R> {
    pub(crate) first: R,
    pub(crate) weights: [R; 2],
}

impl<R: Real> Pair<R> {
    /// Those around a position that is counted so that texel centres are whole numbers.
    #[inline(always)]
    pub(crate) fn around(position: R) -> Self {
        let first = position.floor();
        Self { first, weights: [(position - first).one_minus(), position - first] }
    }
}

/// One side of each lane's level.
#[derive(Clone, Copy)]
pub(crate) struct Axis<R> {
    pub(crate) wrap: Wrap,
    pub(crate) side: R,
}

impl<R: Real> Axis<R> {
    /// The coordinate in 0..=1 that shows the same.
    #[inline(always)]
    fn fold(self, coordinate: R) -> R {
        match self.wrap {
            Wrap::Repeat => coordinate - coordinate.floor(),
            Wrap::Mirror => coordinate.mul_add(0.5, 0.5).floor().mul_add(-2.0, coordinate).abs(),
            Wrap::Clamp | Wrap::Border => coordinate,
        }
        .saturate()
    }

    /// The texel that a coordinate is in, and whether that is in the image and not in its border.
    #[inline(always)]
    pub(crate) fn nearest(self, coordinate: R) -> (R, R::Mask) {
        let inside = match self.wrap {
            Wrap::Border => coordinate.greater_eq(0.0) & coordinate.less(1.0),
            _ => Mask::from_bits(!0),
        };
        ((self.fold(coordinate) * self.side).floor().min(self.side - 1.0), inside)
    }

    /// Only a repeating texture gives weight to the margin, which holds the opposite edge.
    #[inline(always)]
    pub(crate) fn linear(self, coordinate: R) -> Pair<R> {
        if self.wrap == Wrap::Border {
            return self.pair(Pair::around(self.position(coordinate)));
        }
        let position = self.fold(coordinate).mul_add(self.side, -0.5);
        Pair::around(if self.wrap == Wrap::Repeat {
            position
        } else {
            position.clamp(0.0, self.side - 1.0)
        })
    }

    #[inline(always)]
    pub(crate) fn cubic(self, coordinate: R, filter: Filter) -> [Pair<R>; 2] {
        let Pair { first, weights: [back, ahead] } = Pair::around(self.position(coordinate));
        let ([a, b], [d, c]) =
            (cubic_weights(ahead, back, filter), cubic_weights(back, ahead, filter));
        [
            self.pair(Pair { first: first - 1.0, weights: [a, b] }),
            self.pair(Pair { first: first + 1.0, weights: [c, d] }),
        ]
    }

    /// A position near the image that has the same surroundings. Texel centres are whole numbers.
    #[inline(always)]
    pub(crate) fn position(self, coordinate: R) -> R {
        match self.wrap {
            Wrap::Repeat => self.fold(coordinate),
            Wrap::Mirror => (coordinate * 0.5).floor().mul_add(-2.0, coordinate).clamp(0.0, 2.0),
            Wrap::Clamp | Wrap::Border => coordinate.clamp(-FURTHEST, FURTHEST),
        }
        .mul_add(self.side, -0.5)
    }

    /// The texel of the image that stands at a whole position, and whether it is not the border.
    #[inline(always)]
    pub(crate) fn texel(self, at: R) -> (R, R::Mask) {
        let (last, everywhere) = (self.side - 1.0, Mask::from_bits(!0));
        match self.wrap {
            Wrap::Repeat => (remainder(at, self.side), everywhere),
            Wrap::Mirror => {
                let at = remainder(at, self.side * 2.0);
                (at.min(self.side + last - at), everywhere)
            }
            Wrap::Clamp => (at.clamp(0.0, last), everywhere),
            Wrap::Border => (at.clamp(0.0, last), at.greater_eq(0.0) & at.less_eq(last)),
        }
    }

    /// The pair in the image that gives the same as one anywhere, less the border's share.
    #[inline(always)]
    pub(crate) fn pair(self, Pair { first, weights }: Pair<R>) -> Pair<R> {
        let (a, has_a) = self.texel(first);
        if self.wrap == Wrap::Repeat {
            return Pair { first: a, weights };
        }
        let (b, has_b) = self.texel(first + 1.0);
        let (of_a, of_b) = (weights[0].keep(has_a), weights[1].keep(has_b));
        let weights = [
            of_a.keep(a.less_eq(b)) + of_b.keep(b.less_eq(a)),
            of_a.keep(a.greater(b)) + of_b.keep(b.greater(a)),
        ];
        Pair { first: a.min(b), weights }
    }
}

#[inline(always)]
fn remainder<R: Real>(whole: R, period: R) -> R {
    ((whole + 0.5) * period.recip()).floor().mul_add(-period, whole)
}

/// Of the texels at distances `1 + t` and `t`, given `1 - t` too.
#[inline(always)]
fn cubic_weights<R: Real>(t: R, rest: R, filter: Filter) -> [R; 2] {
    if filter == Filter::BSpline {
        [rest * rest * (rest * (1.0 / 6.0)), (t * t).mul_add(t.mul_add(0.5, -1.0), 2.0 / 3.0)]
    } else {
        [rest * rest * (t * -0.5), (t * t).mul_add(t.mul_add(1.5, -2.5), 1.0)]
    }
}
