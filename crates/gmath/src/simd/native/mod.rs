//! The operations that fearless_simd lacks, and with them all the `unsafe` of lanes.
//!
//! Two invariants carry it. Code that is generic over an [`Isa`] runs only under `Level::run`, which
//! has checked the machine; the lane types cannot be named from outside. And every index is clamped
//! to its table here, just before it is used.

#[cfg(target_arch = "x86_64")]
mod x86;

use super::{LANES, srgb};
use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x16, mask32x16, u32x16};

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
pub(super) type Baseline = fearless_simd::Neon;
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
pub(super) type Baseline = fearless_simd::Sse2;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(super) type Baseline = fearless_simd::WasmSimd128;
#[cfg(not(any(
    all(target_arch = "aarch64", target_feature = "neon"),
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"),
    all(target_arch = "wasm32", target_feature = "simd128"),
)))]
pub(super) type Baseline = fearless_simd::Fallback;

/// Asks the processor to start loading `count` of `items`, from `first` on, into its cache. It has
/// no other effect, even if they are out of range.
#[cfg_attr(optimized, inline(always))]
pub fn prefetch<T>(items: &[T], first: usize, count: usize) {
    for line in 0..(count * size_of::<T>()).div_ceil(64) {
        let _address = items.as_ptr().wrapping_add(first).cast::<i8>().wrapping_add(64 * line);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing, and every x86-64 has the instruction.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}

/// Indices from which `span` entries of a table of `len` can be read.
#[cfg_attr(optimized, inline(always))]
fn clamped<S: Simd>(index: i32x16<S>, len: usize, span: usize) -> u32x16<S> {
    assert!(len >= span, "a lookup needs a table with an entry");
    index.bitcast::<u32x16<S>>().min((len - span).min(i32::MAX as usize) as u32)
}

/// Reads a lane back from memory, which is faster than the extraction the compiler would choose.
#[cfg_attr(optimized, inline(always))]
fn reload(lanes: &[u32; LANES], lane: usize) -> usize {
    // SAFETY: the pointer comes from a reference.
    unsafe { std::ptr::read_volatile(&lanes[lane]) as usize }
}

/// One plain load. Left alone, the compiler merges these into gather instructions, which are several
/// times slower on many processors.
///
/// # Safety
///
/// The table must have the bytes of a `T` from `index` on.
#[cfg_attr(optimized, inline(always))]
unsafe fn read<T: Pod>(table: &[impl Pod], index: usize) -> T {
    #[repr(C, packed)]
    struct Unaligned<T>(T);
    // SAFETY: the caller vouches for the range, and any bytes at any address are an `Unaligned<T>`.
    unsafe { table.as_ptr().add(index).cast::<Unaligned<T>>().read_volatile().0 }
}

/// An instruction set, with portable versions of what some sets do better.
pub(super) trait Isa: Simd {
    #[cfg_attr(optimized, inline(always))]
    fn get() -> Self {
        const { assert!(size_of::<Self>() == 0) };
        // SAFETY: a token holds no data. It is proof that the machine has the instruction set, and
        // `Level::run` has seen that proof.
        unsafe { std::mem::zeroed() }
    }

    /// The lanes as they are, on their way to memory.
    #[cfg_attr(optimized, inline(always))]
    fn before_store(values: i32x16<Self>) -> i32x16<Self> {
        values
    }

    #[inline]
    fn permute(values: i32x16<Self>, index: i32x16<Self>) -> i32x16<Self> {
        let mut moved = [0; LANES];
        for lane in 0..LANES {
            moved[lane] = values[index[lane] as usize % LANES];
        }
        moved.simd_into(Self::get())
    }

    #[inline]
    fn compress(values: i32x16<Self>, mask: mask32x16<Self>) -> i32x16<Self> {
        let (mut packed, mut count) = ([0; LANES], 0);
        for lane in super::set_bits(mask.to_bitmask() as u32) {
            packed[count % LANES] = values[lane % LANES];
            count += 1;
        }
        packed.simd_into(Self::get())
    }

    #[cfg_attr(optimized, inline(always))]
    fn compress_into(values: i32x16<Self>, mask: mask32x16<Self>, out: &mut [i32; LANES]) {
        *out = Self::compress(values, mask).to_array();
    }

    #[cfg_attr(optimized, inline(always))]
    fn compress_in_order(
        pair: [i32x16<Self>; 2],
        mask: mask32x16<Self>,
        order: i32x16<Self>,
        out: [&mut [i32; LANES]; 2],
    ) {
        permute_and_compress(pair, mask, order, out);
    }

    #[cfg_attr(optimized, inline(always))]
    fn gather(table: &[u32], index: i32x16<Self>) -> i32x16<Self> {
        let index = clamped(index, table.len(), 1).to_array();
        let mut values = [0; LANES];
        for lane in 0..LANES {
            // SAFETY: clamped above.
            values[lane] = unsafe { read::<u32>(table, reload(&index, lane)) } as i32;
        }
        values.simd_into(Self::get())
    }

    #[cfg_attr(optimized, inline(always))]
    fn gather_pairs<T: Pod>(table: &[T], index: i32x16<Self>) -> [i32x16<Self>; 2] {
        let index =
            clamped(index, table.len(), size_of::<u64>().div_ceil(size_of::<T>())).to_array();
        let mut pairs = [0u64; LANES];
        for (place, lane) in Self::PAIR_ORDER.into_iter().enumerate() {
            // SAFETY: clamped above, so that eight bytes remain.
            pairs[place] = unsafe { read(table, reload(&index, lane)) };
        }
        Self::split_pairs(pairs)
    }

    /// The order of lanes from which [`split_pairs`](Self::split_pairs) is quickest.
    const PAIR_ORDER: [usize; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

    #[cfg_attr(optimized, inline(always))]
    fn split_pairs(pairs: [u64; LANES]) -> [i32x16<Self>; 2] {
        let [low, high]: [[i32; LANES]; 2] = bytemuck::cast(pairs);
        i32x16::load_array(Self::get(), low).deinterleave(high).into()
    }

    #[cfg_attr(optimized, inline(always))]
    fn gather_rows(table: &[[f32; 4]], index: i32x16<Self>) -> [f32x16<Self>; 4] {
        // In units of eight bytes, the most that an x86 address can be scaled by.
        let index = (clamped(index, table.len(), 1) << 1u32).to_array();
        // Each vector takes every fourth row, so that what remains is a 4x4 transposition inside
        // each 128-bit block, which is cheap at every register width.
        let mut quarters = [f32x16::splat(Self::get(), 0.0); 4];
        for first in 0..4 {
            let mut rows = [f32x4::splat(Self::get(), 0.0); 4];
            for block in 0..4 {
                // SAFETY: clamped above.
                let row =
                    unsafe { &*table.as_ptr().byte_add(8 * reload(&index, 4 * block + first)) };
                rows[block] = f32x4::load_array_ref(Self::get(), row);
            }
            quarters[first] = rows[0].combine(rows[1]).combine(rows[2].combine(rows[3]));
        }
        let [a, b, c, d] = quarters;
        let ([xy_even, zw_even], [xy_odd, zw_odd]) =
            (Self::zip_blocks(a, c), Self::zip_blocks(b, d));
        let ([x, y], [z, w]) =
            (Self::zip_blocks(xy_even, xy_odd), Self::zip_blocks(zw_even, zw_odd));
        [x, y, z, w]
    }

    /// Interleaves the first halves, and the second halves, of each block of four lanes.
    #[cfg_attr(optimized, inline(always))]
    fn zip_blocks(a: f32x16<Self>, b: f32x16<Self>) -> [f32x16<Self>; 2] {
        let mut zipped = [[0.0; LANES]; 2];
        for start in [0, 4, 8, 12] {
            let block = start..start + 4;
            let (low, high) = f32x4::from_slice(Self::get(), &a.as_slice()[block.clone()])
                .interleave(f32x4::from_slice(Self::get(), &b.as_slice()[block.clone()]));
            low.store_slice(&mut zipped[0][block.clone()]);
            high.store_slice(&mut zipped[1][block]);
        }
        [zipped[0].simd_into(Self::get()), zipped[1].simd_into(Self::get())]
    }

    /// Only the baseline, which needs no inlining, uses this. Inlined, it doubles the time to compile.
    #[inline(never)]
    fn decode_srgb(bytes: i32x16<Self>) -> [i32x16<Self>; 3] {
        let bytes = bytes.to_array().map(i32::to_le_bytes);
        [0, 1, 2]
            .map(|i| bytes.map(|it| srgb::TABLE[usize::from(it[i])] as i32).simd_into(Self::get()))
    }
}

#[cfg_attr(optimized, inline(always))]
fn permute_and_compress<S: Isa>(
    [a, b]: [i32x16<S>; 2],
    mask: mask32x16<S>,
    order: i32x16<S>,
    [to_a, to_b]: [&mut [i32; LANES]; 2],
) {
    let flags = mask.select(i32x16::splat(S::get(), -1), i32x16::splat(S::get(), 0));
    let mask = S::permute(flags, order).simd_lt(0);
    S::compress_into(S::permute(a, order), mask, to_a);
    S::compress_into(S::permute(b, order), mask, to_b);
}

impl Isa for Baseline {}
