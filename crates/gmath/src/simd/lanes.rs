//! What a row of lanes can do beyond arithmetic: memory, integers and moves between lanes.

use super::{Mask, Real};
use std::ops::{Add, BitAnd, BitOr, BitXor, Deref, DerefMut, Mul, Neg, Shl, Shr, Sub};

/// The number of lanes, whatever the width of the machine's registers.
pub const LANES: usize = 16;

/// A value that starts on a cache line, so that loading its lanes never straddles two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);

impl<T> Deref for Aligned<T> {
    type Target = T;
    #[cfg_attr(optimized, inline(always))]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Aligned<T> {
    #[cfg_attr(optimized, inline(always))]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The positions of the bits that are set, lowest first: the way to visit the lanes of a mask.
#[cfg_attr(optimized, inline(always))]
pub fn set_bits(bits: u32) -> impl Iterator<Item = usize> {
    struct SetBits(u32);
    impl Iterator for SetBits {
        type Item = usize;
        #[cfg_attr(optimized, inline(always))]
        fn next(&mut self) -> Option<usize> {
            let lowest = std::num::NonZero::new(self.0)?.trailing_zeros();
            self.0 &= self.0 - 1;
            Some(lowest as usize)
        }
    }
    SetBits(bits)
}

/// `N` lanes of `f32`.
pub trait Packed<const N: usize>: Real {
    /// One lane for each element.
    fn load(values: &[f32; N]) -> Self;

    /// One element for each lane.
    fn to_array(self) -> [f32; N];

    /// The least lane. With a NaN among them it may be any.
    fn min_lane(self) -> f32;

    /// The greatest lane. With a NaN among them it may be any.
    fn max_lane(self) -> f32;
}

/// [`LANES`] lanes of `f32` on one instruction set. A [`Kernel`](super::Kernel) is handed the type.
///
/// Lookups by index never read out of bounds: an index that is negative or too large reads the last
/// entry instead. They panic if the table has no entry at all.
pub trait Lanes: Packed<LANES> {
    /// As many lanes of `i32`.
    type Int: IntLanes<Float = Self, Mask = Self::Mask>;

    /// Half as many lanes, for data that comes in eights.
    type Half: Packed<8>;

    /// Calls `body` as a function of its own that keeps this instruction set, which saves compile
    /// time and registers around rare or large code. Mark the closure `#[inline(always)]`.
    fn outlined<T>(body: impl FnOnce() -> T) -> T;

    /// Two halves side by side.
    fn from_halves(low: Self::Half, high: Self::Half) -> Self;

    /// Rounds towards zero. NaN and values outside `i32` give some integer or other.
    fn to_int(self) -> Self::Int;

    /// The bits of each lane.
    fn to_bits(self) -> Self::Int;

    /// The inverse of [`to_bits`](Self::to_bits).
    fn from_bits(bits: Self::Int) -> Self;

    /// Of the 32 lanes of `self` and then `next`, the even ones and the odd ones.
    fn deinterleave(self, next: Self) -> (Self, Self);

    /// The inverse of [`deinterleave`](Self::deinterleave).
    fn interleave(self, odd: Self) -> (Self, Self);

    /// The four columns of the rows `table[index]`.
    fn gather_rows(table: &[[f32; 4]], index: Self::Int) -> [Self; 4];

    /// `table[index]`.
    #[cfg_attr(optimized, inline(always))]
    fn gather(table: &[f32], index: Self::Int) -> Self {
        Self::from_bits(Self::Int::gather(bytemuck::cast_slice(table), index))
    }

    /// Lane `i` is the least lane of `vectors[i]`.
    #[cfg_attr(optimized, inline(always))]
    fn least_of_each(mut vectors: [Self; LANES]) -> Self {
        for count in [8, 4, 2, 1] {
            for i in 0..count {
                let (even, odd) = vectors[2 * i].deinterleave(vectors[2 * i + 1]);
                vectors[i] = even.min(odd);
            }
        }
        vectors[0]
    }

    /// As many of `values` as fit, and zero in any lanes left over.
    #[cfg_attr(optimized, inline(always))]
    fn load_partial(values: &[f32]) -> Self {
        match values.first_chunk() {
            Some(all) => Self::load(all),
            None => Self::load(&padded(values)),
        }
    }

    /// The four columns of one row a lane.
    #[cfg_attr(optimized, inline(always))]
    fn load_rows(rows: &[[f32; 4]; LANES]) -> [Self; 4] {
        let [a, b, c, d]: &[[f32; LANES]; 4] = bytemuck::cast_ref(rows);
        let (xz_low, yw_low) = Self::load(a).deinterleave(Self::load(b));
        let (xz_high, yw_high) = Self::load(c).deinterleave(Self::load(d));
        let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
        [x, y, z, w]
    }

    /// The eight columns of one row a lane.
    #[cfg_attr(optimized, inline(always))]
    fn load_long_rows(rows: &[[f32; 8]; LANES]) -> [Self; 8] {
        let [low, high]: &[[[f32; 4]; LANES]; 2] = bytemuck::cast_ref(rows);
        let (low, high) = (Self::load_rows(low), Self::load_rows(high));
        let mut columns = [low[0]; 8];
        for column in 0..4 {
            (columns[column], columns[column + 4]) = low[column].deinterleave(high[column]);
        }
        columns
    }

    /// The inverse of [`load_rows`](Self::load_rows).
    #[cfg_attr(optimized, inline(always))]
    fn to_rows([x, y, z, w]: [Self; 4]) -> [[f32; 4]; LANES] {
        let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
        let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
        bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
    }
}

#[cold]
fn padded<T: Copy + Default>(values: &[T]) -> [T; LANES] {
    let mut all = [T::default(); LANES];
    all[..values.len()].copy_from_slice(values);
    all
}

/// [`LANES`] lanes of `i32`. Arithmetic wraps, and `>>` keeps the sign.
pub trait IntLanes:
    Copy
    + From<i32>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Add<i32, Output = Self>
    + Sub<i32, Output = Self>
    + Mul<i32, Output = Self>
    + BitAnd<i32, Output = Self>
    + BitOr<i32, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// As many lanes of `f32`.
    type Float;

    /// What comparisons give.
    type Mask: Mask;

    /// `value` in every lane.
    fn splat(value: i32) -> Self;

    /// One lane for each element.
    fn load(values: &[i32; LANES]) -> Self;

    /// One element for each lane.
    fn to_array(self) -> [i32; LANES];

    /// `if_true` in the lanes of `mask`, and `if_false` in the others.
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// `self < other`.
    fn less(self, other: impl Into<Self>) -> Self::Mask;

    /// `self == other`.
    fn equals(self, other: impl Into<Self>) -> Self::Mask;

    /// The lesser of the two.
    fn min(self, other: impl Into<Self>) -> Self;

    /// The greater of the two.
    fn max(self, other: impl Into<Self>) -> Self;

    /// Shifts right and fills with zeros.
    fn shift_unsigned(self, bits: u32) -> Self;

    /// The nearest `f32`.
    fn to_float(self) -> Self::Float;

    /// Lane `i` takes the value of lane `index[i] % 16`.
    fn permute(self, index: Self) -> Self;

    /// The lanes of `mask` moved to the front, in order, and zeros after them.
    fn compress(self, mask: Self::Mask) -> Self;

    /// Like [`compress`](Self::compress), into memory and with any values after them. It is quicker
    /// where registers are narrower than the lanes.
    fn compress_into(self, mask: Self::Mask, out: &mut [u32; LANES]);

    /// Writes the lanes of `mask` of two vectors, in the order in which `order` names them modulo 16,
    /// with any values after them. `order` must name each lane once.
    fn compress_in_order(
        pair: [Self; 2],
        mask: Self::Mask,
        order: Self,
        out: [&mut [u32; LANES]; 2],
    );

    /// `table[index]`.
    fn gather(table: &[u32], index: Self) -> Self;

    /// The eight bytes from `table[index]` on, as two words, at about the cost of one.
    fn gather_pairs<T: bytemuck::Pod>(table: &[T], index: Self) -> [Self; 2];

    /// The linear light of the first, second and third byte of each lane, as sRGB, from 0 to 65535.
    fn decode_srgb(self) -> [Self; 3];

    /// 0, 1, 2 and so on.
    #[cfg_attr(optimized, inline(always))]
    fn lane_numbers() -> Self {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// Like [`load`](Self::load), keeping the bits.
    #[cfg_attr(optimized, inline(always))]
    fn load_unsigned(values: &[u32; LANES]) -> Self {
        Self::load(bytemuck::cast_ref(values))
    }

    /// The three columns of as many `rows` as fit, and zero in any lanes left over.
    #[cfg_attr(optimized, inline(always))]
    fn load_triples(rows: &[[u32; 3]]) -> [Self; 3] {
        let rows = rows.first_chunk().copied().unwrap_or_else(|| padded(rows));
        Self::load_columns(rows.as_flattened())
    }

    /// The columns of [`LANES`] rows of `N` words.
    ///
    /// # Panics
    ///
    /// If there are fewer words than that.
    #[cfg_attr(optimized, inline(always))]
    fn load_columns<const N: usize>(words: &[u32]) -> [Self; N] {
        let (vectors, mut columns) = (&words.as_chunks().0[..N], [Self::splat(0); N]);
        for column in 0..N {
            let at = Self::lane_numbers() * N as i32 + column as i32;
            for i in 0..N {
                let here = Self::load_unsigned(&vectors[i]).permute(at);
                columns[column] = Self::select(at.less((i * LANES) as i32), columns[column], here);
            }
        }
        columns
    }

    /// Like [`to_array`](Self::to_array), keeping the bits.
    #[cfg_attr(optimized, inline(always))]
    fn to_unsigned(self) -> [u32; LANES] {
        bytemuck::cast(self.to_array())
    }
}
