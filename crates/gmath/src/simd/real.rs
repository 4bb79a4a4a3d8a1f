//! One interface for a single `f32` and for lanes of them.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::ops::{Add, AddAssign, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

/// One truth value a lane: `bool` for `f32`.
pub trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Bit `i` is lane `i`.
    fn bits(self) -> u32;

    /// The inverse of [`bits`](Self::bits); bits beyond the last lane are ignored.
    fn from_bits(bits: u32) -> Self;

    /// Whether some lane is true.
    fn any(self) -> bool;

    /// Whether every lane is true.
    fn all(self) -> bool;
}

/// An `f32`, or lanes of them. Operands may be either `Self` or a plain `f32`.
pub trait Real:
    Copy
    + Send
    + Sync
    + From<f32>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
    + AddAssign
    + 'static
{
    /// What comparisons give.
    type Mask: Mask;

    /// `value` in every lane.
    fn splat(value: f32) -> Self;

    /// `if_true` in the lanes of `mask`, and `if_false` in the others.
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// `self < other`, which is false for NaN, as are the other comparisons.
    fn less(self, other: impl Into<Self>) -> Self::Mask;

    /// `self <= other`.
    fn less_eq(self, other: impl Into<Self>) -> Self::Mask;

    /// `self == other`.
    fn equals(self, other: impl Into<Self>) -> Self::Mask;

    /// The lesser of the two. With a NaN, or zeros of both signs, it may be either.
    fn min(self, other: impl Into<Self>) -> Self;

    /// The greater of the two. With a NaN, or zeros of both signs, it may be either.
    fn max(self, other: impl Into<Self>) -> Self;

    /// The magnitude.
    fn abs(self) -> Self;

    /// The square root.
    fn sqrt(self) -> Self;

    /// The greatest whole number that is not above `self`.
    fn floor(self) -> Self;

    /// `self * factor + addend`, rounded once where the hardware can.
    fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self;

    /// `self * factor - subtrahend`, rounded once on every instruction set.
    fn mul_sub_exact(self, factor: Self, subtrahend: Self) -> Self;

    /// For a positive normal number, the `(m, e)` with `self = m * 2^e` and `m` in `√½..√2`.
    fn split_exponent(self) -> (Self, Self);

    /// `2^self` for a whole number in `-126..=127`; -127 gives zero and 128 infinity.
    fn whole_exp2(self) -> Self;

    /// `self > other`.
    #[cfg_attr(optimized, inline(always))]
    fn greater(self, other: impl Into<Self>) -> Self::Mask {
        other.into().less(self)
    }

    /// `self >= other`.
    #[cfg_attr(optimized, inline(always))]
    fn greater_eq(self, other: impl Into<Self>) -> Self::Mask {
        other.into().less_eq(self)
    }

    /// Neither infinite nor NaN.
    #[cfg_attr(optimized, inline(always))]
    fn is_finite(self) -> Self::Mask {
        self.abs().less(f32::INFINITY)
    }

    /// `self` in the lanes of `mask`, and zero in the others.
    #[cfg_attr(optimized, inline(always))]
    fn keep(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, Self::splat(0.0))
    }

    /// Limits `self` to `low..=high`. NaN becomes `low`.
    #[cfg_attr(optimized, inline(always))]
    fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        let low = low.into();
        Self::select(low.less(self), self, low).min(high)
    }

    /// Limits `self` to `0..=1`. NaN becomes 0.
    #[cfg_attr(optimized, inline(always))]
    fn saturate(self) -> Self {
        self.clamp(0.0, 1.0)
    }

    /// `1 - self`.
    #[cfg_attr(optimized, inline(always))]
    fn one_minus(self) -> Self {
        Self::splat(1.0) - self
    }

    /// `1 / self`, correctly rounded.
    #[cfg_attr(optimized, inline(always))]
    fn recip(self) -> Self {
        Self::splat(1.0) / self
    }

    /// `self` at `t = 0`, and `other` at `t = 1`.
    #[cfg_attr(optimized, inline(always))]
    fn lerp(self, other: Self, t: Self) -> Self {
        (other - self).mul_add(t, self)
    }

    /// `2^self`, within 3e-7 relative. Zero below -126.5 and for NaN; infinity from 127.5.
    #[cfg_attr(optimized, inline(always))]
    fn exp2(self) -> Self {
        const EXP_SERIES: [f32; 7] = [1.0, 1.0, 1. / 2., 1. / 6., 1. / 24., 1. / 120., 1. / 720.];
        let power = self.clamp(-127.0, 128.0);
        let whole = (power + 0.5).floor();
        polynomial((power - whole) * LN_2, &EXP_SERIES) * whole.whole_exp2()
    }

    /// The base-2 logarithm, within 3e-7 relative. The input is first limited to the positive
    /// normal numbers, so the result is always finite: -126 for zero, negatives and NaN.
    #[cfg_attr(optimized, inline(always))]
    fn log2(self) -> Self {
        // ln m = 2 atanh((m - 1) / (m + 1)), whose series converges quickly around 1.
        const ATANH_SERIES: [f32; 5] = [1.0, 1. / 3., 1. / 5., 1. / 7., 1. / 9.];
        let (mantissa, exponent) = self.clamp(f32::MIN_POSITIVE, f32::MAX).split_exponent();
        let s = (mantissa - 1.0) / (mantissa + 1.0);
        (s * (2.0 * LOG2_E)).mul_add(polynomial(s * s, &ATANH_SERIES), exponent)
    }

    /// `e^self`, through [`exp2`](Self::exp2).
    #[cfg_attr(optimized, inline(always))]
    fn exp(self) -> Self {
        (self * LOG2_E).exp2()
    }

    /// The natural logarithm, through [`log2`](Self::log2).
    #[cfg_attr(optimized, inline(always))]
    fn ln(self) -> Self {
        self.log2() * LN_2
    }

    /// `self^exponent` for a positive base. Any other base gives zero, as highlights need.
    #[cfg_attr(optimized, inline(always))]
    fn pow(self, exponent: impl Into<Self>) -> Self {
        (self.log2() * exponent.into()).exp2().keep(self.greater(0.0))
    }
}

/// `c[0] + c[1] x + c[2] x² + ...`, by Horner's rule.
#[cfg_attr(optimized, inline(always))]
pub fn polynomial<R: Real, const N: usize>(x: R, coefficients: &[f32; N]) -> R {
    let mut sum = R::splat(coefficients[N - 1]);
    for i in 2..N + 1 {
        sum = sum.mul_add(x, coefficients[N - i]);
    }
    sum
}

/// `a b - c d` by Kahan's method: within two roundings however much cancels, so its sign is right.
#[cfg_attr(optimized, inline(always))]
pub fn difference_of_products<R: Real>(a: R, b: R, c: R, d: R) -> R {
    let rounded = c * d;
    a.mul_sub_exact(b, rounded) - c.mul_sub_exact(d, rounded)
}

pub(super) const MANTISSA_BITS: u32 = 23;
pub(super) const EXPONENT_BIAS: i32 = 127;
/// Subtracting this from a float's bits moves the step of its exponent field from 1 to √½.
pub(super) const LEAST_MANTISSA: i32 = FRAC_1_SQRT_2.to_bits() as i32;

impl Mask for bool {
    #[cfg_attr(optimized, inline(always))]
    fn bits(self) -> u32 {
        self.into()
    }
    #[cfg_attr(optimized, inline(always))]
    fn from_bits(bits: u32) -> Self {
        bits & 1 != 0
    }
    #[cfg_attr(optimized, inline(always))]
    fn any(self) -> bool {
        self
    }
    #[cfg_attr(optimized, inline(always))]
    fn all(self) -> bool {
        self
    }
}

impl Real for f32 {
    type Mask = bool;

    #[cfg_attr(optimized, inline(always))]
    fn splat(value: f32) -> Self {
        value
    }
    #[cfg_attr(optimized, inline(always))]
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }
    #[cfg_attr(optimized, inline(always))]
    fn less(self, other: impl Into<Self>) -> bool {
        self < other.into()
    }
    #[cfg_attr(optimized, inline(always))]
    fn less_eq(self, other: impl Into<Self>) -> bool {
        self <= other.into()
    }
    #[cfg_attr(optimized, inline(always))]
    fn equals(self, other: impl Into<Self>) -> bool {
        self == other.into()
    }
    #[cfg_attr(optimized, inline(always))]
    fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if self < other { self } else { other }
    }
    #[cfg_attr(optimized, inline(always))]
    fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if self > other { self } else { other }
    }
    #[cfg_attr(optimized, inline(always))]
    fn abs(self) -> Self {
        f32::abs(self)
    }
    #[cfg_attr(optimized, inline(always))]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }
    #[cfg_attr(optimized, inline(always))]
    fn floor(self) -> Self {
        f32::floor(self)
    }
    #[cfg_attr(optimized, inline(always))]
    fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
        f32::mul_add(self, factor.into(), addend.into())
    }
    #[cfg_attr(optimized, inline(always))]
    fn mul_sub_exact(self, factor: Self, subtrahend: Self) -> Self {
        f32::mul_add(self, factor, -subtrahend)
    }
    #[cfg_attr(optimized, inline(always))]
    fn split_exponent(self) -> (Self, Self) {
        let bits = self.to_bits() as i32;
        let exponent = bits.wrapping_sub(LEAST_MANTISSA) >> MANTISSA_BITS;
        (f32::from_bits(bits.wrapping_sub(exponent << MANTISSA_BITS) as u32), exponent as f32)
    }
    #[cfg_attr(optimized, inline(always))]
    fn whole_exp2(self) -> Self {
        f32::from_bits(((self as i32).wrapping_add(EXPONENT_BIAS) << MANTISSA_BITS) as u32)
    }
}
