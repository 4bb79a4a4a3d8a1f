//! Combining a fragment's colour with what is there.

use gmath::Vec4;
use gmath::simd::{Real, V4};

/// What a side of an [`Equation`] is multiplied by. The source is the fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the values")]
pub enum Factor {
    Zero,
    One,
    Source,
    OneMinusSource,
    SourceAlpha,
    OneMinusSourceAlpha,
    Destination,
    OneMinusDestination,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    Constant,
    OneMinusConstant,
}

/// How the source and the destination combine, with their factors in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equation {
    /// Their sum.
    Add(Factor, Factor),
    /// The source less the destination.
    Subtract(Factor, Factor),
    /// The destination less the source.
    ReverseSubtract(Factor, Factor),
    /// The lesser.
    Min,
    /// The greater.
    Max,
}

/// How a draw's colours combine with a target's. It happens in linear light and in f32, whatever
/// the target's format, and in the order in which primitives were submitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// For red, green and blue.
    pub color: Equation,
    /// For alpha.
    pub alpha: Equation,
    /// The value of [`Factor::Constant`].
    pub constant: Vec4,
}

impl Blend {
    /// Lays premultiplied colour over what is there.
    pub const PREMULTIPLIED: Self =
        Self::all(Equation::Add(Factor::One, Factor::OneMinusSourceAlpha));

    /// Lays colour with straight alpha over what is there. The result is premultiplied.
    pub const ALPHA: Self = Self {
        color: Equation::Add(Factor::SourceAlpha, Factor::OneMinusSourceAlpha),
        ..Self::PREMULTIPLIED
    };

    /// Adds to what is there.
    pub const ADD: Self = Self::all(Equation::Add(Factor::One, Factor::One));

    /// One equation for all four channels.
    pub const fn all(equation: Equation) -> Self {
        Self { color: equation, alpha: equation, constant: Vec4::ZERO }
    }

    #[inline(always)]
    pub(crate) fn apply<R: Real>(&self, source: V4<R>, destination: V4<R>) -> V4<R> {
        let inputs = Inputs { source, destination, constant: self.constant };
        let color = inputs.solve(self.color);
        if self.alpha == self.color {
            color
        } else {
            color.truncate().extend(inputs.solve(self.alpha).w)
        }
    }
}

struct Inputs<R> {
    source: V4<R>,
    destination: V4<R>,
    constant: Vec4,
}

impl<R: Real> Inputs<R> {
    #[inline(always)]
    fn solve(&self, equation: Equation) -> V4<R> {
        let (a, b) = (self.source, self.destination);
        let (Equation::Add(of_a, of_b)
        | Equation::Subtract(of_a, of_b)
        | Equation::ReverseSubtract(of_a, of_b)) = equation
        else {
            return match equation {
                Equation::Min => V4::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z), a.w.min(b.w)),
                _ => V4::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z), a.w.max(b.w)),
            };
        };
        let (a, b) = (self.scale(a, of_a), self.scale(b, of_b));
        match equation {
            Equation::Add(..) => a + b,
            Equation::Subtract(..) => a - b,
            _ => b - a,
        }
    }

    #[inline(always)]
    fn scale(&self, value: V4<R>, factor: Factor) -> V4<R> {
        let one = V4::uniform(1.0);
        match factor {
            Factor::Zero => V4::uniform(0.0),
            Factor::One => value,
            Factor::Source => value * self.source,
            Factor::OneMinusSource => value * (one - self.source),
            Factor::SourceAlpha => value * self.source.w,
            Factor::OneMinusSourceAlpha => value * self.source.w.one_minus(),
            Factor::Destination => value * self.destination,
            Factor::OneMinusDestination => value * (one - self.destination),
            Factor::DestinationAlpha => value * self.destination.w,
            Factor::OneMinusDestinationAlpha => value * self.destination.w.one_minus(),
            Factor::Constant => value * self.constant,
            Factor::OneMinusConstant => value * (1.0 - self.constant),
        }
    }
}
