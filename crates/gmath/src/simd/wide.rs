//! The lane traits, implemented on fearless_simd's vectors. These types stay private.

use super::native::Isa;
use super::real::{EXPONENT_BIAS, LEAST_MANTISSA, MANTISSA_BITS};
use super::{IntLanes, LANES, Lanes, Mask, Packed, Real};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x8, i32x16, mask32x8, mask32x16, u32x16};
use std::ops::{Add, AddAssign, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

/// Makes an operation a function of its own, which the compiler boils down to a few instructions once,
/// and then inlines. Inlined as it stands, with all its layers, it takes several times as long to compile.
macro_rules! operation {
    ($body:expr) => {
        S::get().vectorize(
            #[inline(always)]
            || $body,
        )
    };
}

/// Forwards binary operators to the wrapped vector, for operands of `Self` and maybe of a scalar.
macro_rules! operators {
    ($name:ident: $($trait:ident $method:ident $(and $scalar:ty)?),+) => {$(
        impl<S: Isa> $trait for $name<S> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: Self) -> Self {
                operation!(Self(self.0.$method(other.0)))
            }
        }
        $(impl<S: Isa> $trait<$scalar> for $name<S> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: $scalar) -> Self {
                self.$method(Self::from(other))
            }
        })?
    )+};
}

/// What floats and integers have in common, outside their traits.
macro_rules! number {
    ($name:ident($vector:ident) of $scalar:ty) => {
        #[derive(Clone, Copy)]
        pub(super) struct $name<S: Isa>($vector<S>);

        operators!($name: Add add and $scalar, Sub sub and $scalar, Mul mul and $scalar);

        impl<S: Isa> From<$scalar> for $name<S> {
            #[cfg_attr(optimized, inline(always))]
            fn from(value: $scalar) -> Self {
                operation!(Self($vector::splat(S::get(), value)))
            }
        }

        impl<S: Isa> Neg for $name<S> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn neg(self) -> Self {
                operation!(Self(-self.0))
            }
        }
    };
}

/// The methods that [`Real`] and [`IntLanes`] share.
macro_rules! ordering {
    ($scalar:ty, $mask:ident) => {
        type Mask = $mask<S>;

        #[cfg_attr(optimized, inline(always))]
        fn splat(value: $scalar) -> Self {
            Self::from(value)
        }
        #[cfg_attr(optimized, inline(always))]
        fn select(mask: $mask<S>, if_true: Self, if_false: Self) -> Self {
            operation!(Self(mask.0.select(if_true.0, if_false.0)))
        }
        #[cfg_attr(optimized, inline(always))]
        fn less(self, other: impl Into<Self>) -> $mask<S> {
            let other = other.into();
            operation!($mask(self.0.simd_lt(other.0)))
        }
        #[cfg_attr(optimized, inline(always))]
        fn equals(self, other: impl Into<Self>) -> $mask<S> {
            let other = other.into();
            operation!($mask(self.0.simd_eq(other.0)))
        }
        #[cfg_attr(optimized, inline(always))]
        fn min(self, other: impl Into<Self>) -> Self {
            let other = other.into();
            operation!(Self(self.0.min(other.0)))
        }
        #[cfg_attr(optimized, inline(always))]
        fn max(self, other: impl Into<Self>) -> Self {
            let other = other.into();
            operation!(Self(self.0.max(other.0)))
        }
    };
}

macro_rules! floats {
    ($count:literal: $name:ident($vector:ident), $mask:ident($masks:ident), $ints:ident) => {
        #[derive(Clone, Copy)]
        pub(super) struct $mask<S: Isa>($masks<S>);

        operators!($mask: BitAnd bitand, BitOr bitor, BitXor bitxor);

        impl<S: Isa> Not for $mask<S> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn not(self) -> Self {
                operation!(Self(!self.0))
            }
        }

        impl<S: Isa> Mask for $mask<S> {
            #[cfg_attr(optimized, inline(always))]
            fn bits(self) -> u32 {
                operation!(self.0.to_bitmask() as u32)
            }
            #[cfg_attr(optimized, inline(always))]
            fn from_bits(bits: u32) -> Self {
                operation!(Self($masks::from_bitmask(S::get(), bits.into())))
            }
            #[cfg_attr(optimized, inline(always))]
            fn any(self) -> bool {
                operation!(self.0.any_true())
            }
            #[cfg_attr(optimized, inline(always))]
            fn all(self) -> bool {
                operation!(self.0.all_true())
            }
        }

        number!($name($vector) of f32);
        operators!($name: Div div and f32);

        impl<S: Isa> AddAssign for $name<S> {
            #[cfg_attr(optimized, inline(always))]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Isa> Real for $name<S> {
            ordering!(f32, $mask);

            #[cfg_attr(optimized, inline(always))]
            fn less_eq(self, other: impl Into<Self>) -> $mask<S> {
                let other = other.into();
                operation!($mask(self.0.simd_le(other.0)))
            }
            /// On x86 the maximum of NaN and a number is already the second operand.
            #[cfg(target_arch = "x86_64")]
            #[cfg_attr(optimized, inline(always))]
            fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
                self.max(low).min(high)
            }
            #[cfg_attr(optimized, inline(always))]
            fn abs(self) -> Self {
                operation!(Self(self.0.abs()))
            }
            #[cfg_attr(optimized, inline(always))]
            fn sqrt(self) -> Self {
                operation!(Self(self.0.sqrt()))
            }
            #[cfg_attr(optimized, inline(always))]
            fn floor(self) -> Self {
                operation!(Self(self.0.floor()))
            }
            #[cfg_attr(optimized, inline(always))]
            fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
                let (factor, addend) = (factor.into(), addend.into());
                operation!(Self(self.0.mul_add(factor.0, addend.0)))
            }
            #[cfg_attr(optimized, inline(always))]
            fn mul_sub_exact(self, factor: Self, subtrahend: Self) -> Self {
                operation!(Self(self.0.mul_sub_precise(factor.0, subtrahend.0)))
            }
            #[cfg_attr(optimized, inline(always))]
            fn split_exponent(self) -> (Self, Self) {
                let bits: $ints<S> = self.0.bitcast();
                let exponent = (bits - LEAST_MANTISSA) >> MANTISSA_BITS;
                (Self((bits - (exponent << MANTISSA_BITS)).bitcast()), Self(exponent.to_float()))
            }
            #[cfg_attr(optimized, inline(always))]
            fn whole_exp2(self) -> Self {
                operation!(Self(((self.0.to_int::<$ints<S>>() + EXPONENT_BIAS) << MANTISSA_BITS).bitcast()))
            }
        }

        impl<S: Isa> Packed<$count> for $name<S> {
            #[cfg_attr(optimized, inline(always))]
            fn load(values: &[f32; $count]) -> Self {
                operation!(Self($vector::load_array_ref(S::get(), values)))
            }
            #[cfg_attr(optimized, inline(always))]
            fn to_array(self) -> [f32; $count] {
                self.stored()
            }
            #[cfg_attr(optimized, inline(always))]
            fn min_lane(self) -> f32 {
                operation!(self.0.reduce_min())
            }
            #[cfg_attr(optimized, inline(always))]
            fn max_lane(self) -> f32 {
                operation!(self.0.reduce_max())
            }
        }
    };
}

floats!(8: F32x8(f32x8), Mask8(mask32x8), i32x8);
floats!(16: F32x16(f32x16), Mask16(mask32x16), i32x16);

impl<S: Isa> F32x8<S> {
    #[cfg_attr(optimized, inline(always))]
    fn stored(self) -> [f32; 8] {
        operation!(self.0.to_array())
    }
}

impl<S: Isa> F32x16<S> {
    #[cfg_attr(optimized, inline(always))]
    fn stored(self) -> [f32; LANES] {
        bytemuck::cast(self.to_bits().to_array())
    }
}

/// As a method of the closure, it is compiled with that one's module.
trait Apart<T>: FnOnce() -> T + Sized {
    fn call_apart<S: Isa>(self) -> T;
}

impl<T, F: FnOnce() -> T> Apart<T> for F {
    /// This lacks the instruction set, so the function that has it cannot be inlined here.
    #[inline(never)]
    fn call_apart<S: Isa>(self) -> T {
        S::get().vectorize(self)
    }
}

impl<S: Isa> Lanes for F32x16<S> {
    type Int = I32x16<S>;
    type Half = F32x8<S>;

    #[cfg_attr(optimized, inline(always))]
    fn outlined<T>(body: impl FnOnce() -> T) -> T {
        body.call_apart::<S>()
    }
    #[cfg_attr(optimized, inline(always))]
    fn from_halves(low: F32x8<S>, high: F32x8<S>) -> Self {
        operation!(Self(low.0.combine(high.0)))
    }
    #[cfg_attr(optimized, inline(always))]
    fn to_int(self) -> I32x16<S> {
        operation!(I32x16(self.0.to_int()))
    }
    #[cfg_attr(optimized, inline(always))]
    fn to_bits(self) -> I32x16<S> {
        operation!(I32x16(self.0.bitcast()))
    }
    #[cfg_attr(optimized, inline(always))]
    fn from_bits(bits: I32x16<S>) -> Self {
        operation!(Self(bits.0.bitcast()))
    }
    #[cfg_attr(optimized, inline(always))]
    fn deinterleave(self, next: Self) -> (Self, Self) {
        let (even, odd) = operation!(self.0.deinterleave(next.0));
        (Self(even), Self(odd))
    }
    #[cfg_attr(optimized, inline(always))]
    fn interleave(self, odd: Self) -> (Self, Self) {
        let (low, high) = operation!(self.0.interleave(odd.0));
        (Self(low), Self(high))
    }
    #[cfg_attr(optimized, inline(always))]
    fn gather_rows(table: &[[f32; 4]], index: I32x16<S>) -> [Self; 4] {
        let [x, y, z, w] = S::gather_rows(table, index.0);
        [Self(x), Self(y), Self(z), Self(w)]
    }
}

number!(I32x16(i32x16) of i32);
operators!(I32x16: BitAnd bitand and i32, BitOr bitor and i32, BitXor bitxor);

impl<S: Isa> Shl<u32> for I32x16<S> {
    type Output = Self;
    #[cfg_attr(optimized, inline(always))]
    fn shl(self, bits: u32) -> Self {
        operation!(Self(self.0 << bits))
    }
}

impl<S: Isa> Shr<u32> for I32x16<S> {
    type Output = Self;
    #[cfg_attr(optimized, inline(always))]
    fn shr(self, bits: u32) -> Self {
        operation!(Self(self.0 >> bits))
    }
}

impl<S: Isa> IntLanes for I32x16<S> {
    type Float = F32x16<S>;

    ordering!(i32, Mask16);

    #[cfg_attr(optimized, inline(always))]
    fn load(values: &[i32; LANES]) -> Self {
        operation!(Self(i32x16::load_array_ref(S::get(), values)))
    }
    #[cfg_attr(optimized, inline(always))]
    fn to_array(self) -> [i32; LANES] {
        S::before_store(self.0).to_array()
    }
    #[cfg_attr(optimized, inline(always))]
    fn shift_unsigned(self, bits: u32) -> Self {
        operation!(Self((self.0.bitcast::<u32x16<S>>() >> bits).bitcast()))
    }
    #[cfg_attr(optimized, inline(always))]
    fn to_float(self) -> F32x16<S> {
        operation!(F32x16(self.0.to_float()))
    }
    #[cfg_attr(optimized, inline(always))]
    fn permute(self, index: Self) -> Self {
        Self(S::permute(self.0, index.0))
    }
    #[cfg_attr(optimized, inline(always))]
    fn compress(self, mask: Mask16<S>) -> Self {
        Self(S::compress(self.0, mask.0))
    }
    #[cfg_attr(optimized, inline(always))]
    fn compress_into(self, mask: Mask16<S>, out: &mut [u32; LANES]) {
        S::compress_into(self.0, mask.0, bytemuck::cast_mut(out));
    }
    #[cfg_attr(optimized, inline(always))]
    fn compress_in_order(
        [a, b]: [Self; 2],
        mask: Mask16<S>,
        order: Self,
        [to_a, to_b]: [&mut [u32; LANES]; 2],
    ) {
        S::compress_in_order(
            [a.0, b.0],
            mask.0,
            order.0,
            [bytemuck::cast_mut(to_a), bytemuck::cast_mut(to_b)],
        );
    }
    #[cfg_attr(optimized, inline(always))]
    fn gather(table: &[u32], index: Self) -> Self {
        Self(S::gather(table, index.0))
    }
    #[cfg_attr(optimized, inline(always))]
    fn gather_pairs<T: bytemuck::Pod>(table: &[T], index: Self) -> [Self; 2] {
        let [first, second] = S::gather_pairs(table, index.0);
        [Self(first), Self(second)]
    }
    #[cfg_attr(optimized, inline(always))]
    fn decode_srgb(self) -> [Self; 3] {
        let [first, second, third] = S::decode_srgb(self.0);
        [Self(first), Self(second), Self(third)]
    }
}
