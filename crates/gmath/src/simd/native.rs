//! The operations that fearless_simd lacks, and with them all of this crate's `unsafe`.
//!
//! Two invariants carry it. Code that is generic over an [`Isa`] runs only under `Level::run`, which
//! has checked the machine; the lane types cannot be named from outside. And every index is clamped
//! to its table here, just before it is used.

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
#[inline(always)]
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
#[inline(always)]
fn clamped<S: Simd>(index: i32x16<S>, len: usize, span: usize) -> u32x16<S> {
    assert!(len >= span, "a lookup needs a table with an entry");
    index.bitcast::<u32x16<S>>().min((len - span).min(i32::MAX as usize) as u32)
}

/// Reads a lane back from memory, which is faster than the extraction the compiler would choose.
#[inline(always)]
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
#[inline(always)]
unsafe fn read<T: Pod>(table: &[impl Pod], index: usize) -> T {
    #[repr(C, packed)]
    struct Unaligned<T>(T);
    // SAFETY: the caller vouches for the range, and any bytes at any address are an `Unaligned<T>`.
    unsafe { table.as_ptr().add(index).cast::<Unaligned<T>>().read_volatile().0 }
}

/// An instruction set, with portable versions of what some sets do better.
pub(super) trait Isa: Simd {
    #[inline(always)]
    fn get() -> Self {
        const { assert!(size_of::<Self>() == 0) };
        // SAFETY: a token holds no data. It is proof that the machine has the instruction set, and
        // `Level::run` has seen that proof.
        unsafe { std::mem::zeroed() }
    }

    #[inline(always)]
    fn permute(values: i32x16<Self>, index: i32x16<Self>) -> i32x16<Self> {
        let mut moved = [0; LANES];
        for lane in 0..LANES {
            moved[lane] = values[index[lane] as usize % LANES];
        }
        moved.simd_into(Self::get())
    }

    #[inline(always)]
    fn compress(values: i32x16<Self>, mask: mask32x16<Self>) -> i32x16<Self> {
        let (mut packed, mut count) = ([0; LANES], 0);
        for lane in super::set_bits(mask.to_bitmask() as u32) {
            packed[count % LANES] = values[lane % LANES];
            count += 1;
        }
        packed.simd_into(Self::get())
    }

    #[inline(always)]
    fn compress_into(values: i32x16<Self>, mask: mask32x16<Self>, out: &mut [i32; LANES]) {
        *out = Self::compress(values, mask).to_array();
    }

    #[inline(always)]
    fn gather(table: &[u32], index: i32x16<Self>) -> i32x16<Self> {
        let index = clamped(index, table.len(), 1).to_array();
        let mut values = [0; LANES];
        for lane in 0..LANES {
            // SAFETY: clamped above.
            values[lane] = unsafe { read::<u32>(table, reload(&index, lane)) } as i32;
        }
        values.simd_into(Self::get())
    }

    #[inline(always)]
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

    #[inline(always)]
    fn split_pairs(pairs: [u64; LANES]) -> [i32x16<Self>; 2] {
        let [low, high]: [[i32; LANES]; 2] = bytemuck::cast(pairs);
        i32x16::load_array(Self::get(), low).deinterleave(high).into()
    }

    #[inline(always)]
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
    #[inline(always)]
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

    #[inline(always)]
    fn decode_srgb(bytes: i32x16<Self>) -> [i32x16<Self>; 3] {
        [
            Self::gather(&srgb::TABLE, bytes & 255),
            Self::gather(&srgb::TABLE, bytes >> 8 & 255),
            Self::gather(&srgb::TABLE, bytes >> 16 & 255),
        ]
    }
}

impl Isa for Baseline {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::*;
    use fearless_simd::{Avx2, Avx512, f32x8, i32x8};
    use std::arch::x86_64::*;

    impl Isa for Avx512 {
        #[inline(always)]
        fn permute(values: i32x16<Self>, index: i32x16<Self>) -> i32x16<Self> {
            // SAFETY: the arguments prove the instruction set.
            unsafe { _mm512_permutexvar_epi32(index.into(), values.into()) }.simd_into(values.simd)
        }

        #[inline(always)]
        fn compress(values: i32x16<Self>, mask: mask32x16<Self>) -> i32x16<Self> {
            values.compress(mask)
        }

        #[inline(always)]
        fn zip_blocks(a: f32x16<Self>, b: f32x16<Self>) -> [f32x16<Self>; 2] {
            let (simd, a, b) = (a.simd, a.into(), b.into());
            // SAFETY: the arguments prove the instruction set.
            unsafe {
                [_mm512_unpacklo_ps(a, b).simd_into(simd), _mm512_unpackhi_ps(a, b).simd_into(simd)]
            }
        }

        #[inline(always)]
        fn decode_srgb(bytes: i32x16<Self>) -> [i32x16<Self>; 3] {
            const ODD_BYTES: u64 = 0xAAAA_AAAA_AAAA_AAAA;
            let (simd, bytes): (_, __m512i) = (bytes.simd, bytes.into());
            // SAFETY: the arguments prove the instruction set, and the table has the size and the
            // alignment of the eight registers that it is read as.
            let (first_and_third, second): (i32x16<Self>, i32x16<Self>) = unsafe {
                let quarters = &*srgb::HALVES.as_ptr().cast::<[[__m512i; 4]; 2]>();
                let mut found = [bytes; 2];
                for half in 0..2 {
                    let [a, b, c, d] = quarters[half];
                    let below = _mm512_permutex2var_epi8(a, bytes, b);
                    let above = _mm512_permutex2var_epi8(c, bytes, d);
                    found[half] = _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes), below, above);
                }
                let [low, high] = found;
                let even = _mm512_mask_blend_epi8(ODD_BYTES, low, _mm512_slli_epi16::<8>(high));
                let odd = _mm512_mask_blend_epi8(ODD_BYTES, _mm512_srli_epi16::<8>(low), high);
                (even.simd_into(simd), odd.simd_into(simd))
            };
            [first_and_third & 0xFFFF, second & 0xFFFF, first_and_third >> 16 & 0xFFFF]
        }
    }

    impl Isa for Avx2 {
        const PAIR_ORDER: [usize; LANES] = [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15];

        #[inline(always)]
        fn split_pairs(pairs: [u64; LANES]) -> [i32x16<Self>; 2] {
            let [a, b, c, d]: [__m256; 4] = bytemuck::cast(pairs);
            // SAFETY: the type proves the instruction set.
            let halves = unsafe {
                [
                    _mm256_shuffle_ps::<0x88>(a, b),
                    _mm256_shuffle_ps::<0x88>(c, d),
                    _mm256_shuffle_ps::<0xdd>(a, b),
                    _mm256_shuffle_ps::<0xdd>(c, d),
                ]
            };
            let [first, second]: [[i32; LANES]; 2] = bytemuck::cast(halves);
            [first.simd_into(Self::get()), second.simd_into(Self::get())]
        }

        #[inline(always)]
        fn decode_srgb(bytes: i32x16<Self>) -> [i32x16<Self>; 3] {
            /// Each coefficient of all the pieces, twice over. Their arithmetic may wrap.
            const COEFFICIENTS: [[u16; 16]; 3] = {
                let (mut all, mut i) = ([[0; 16]; 3], 0);
                while i < 48 {
                    all[i / 16][i % 16] = srgb::PIECES[i % 8][i / 16] as u16;
                    i += 1;
                }
                all
            };
            let [c0, c1, c2]: [__m256i; 3] = bytemuck::cast(COEFFICIENTS);
            let (simd, halves): (_, [i32x8<Self>; 2]) = (bytes.simd, bytes.split().into());
            let mut found = [halves; 2];
            for (half, bytes) in halves.into_iter().enumerate() {
                // SAFETY: the arguments prove the instruction set.
                unsafe {
                    let (bytes, low_bytes): (__m256i, _) = (bytes.into(), _mm256_set1_epi16(0xff));
                    let led = _mm256_adds_epu8(bytes, _mm256_set1_epi8(srgb::LEAD as i8));
                    let upper = _mm256_and_si256(_mm256_srli_epi16::<4>(led), _mm256_set1_epi8(15));
                    let pieces = _mm256_shuffle_epi8(
                        bytemuck::cast([srgb::PIECE_OF.map(|it| 2 * it); 2]),
                        upper,
                    );
                    // In 16-bit lanes: the first and the third byte, and then the second.
                    for parity in 0..2 {
                        let twice: [u8; 32] = std::array::from_fn(|i| (i & 14 | parity) as u8);
                        let pick = _mm256_shuffle_epi8(pieces, bytemuck::cast(twice));
                        let pick = _mm256_or_si256(pick, _mm256_set1_epi16(0x100));
                        let (x, scaled) = match parity {
                            0 => {
                                (_mm256_and_si256(bytes, low_bytes), _mm256_slli_epi16::<8>(bytes))
                            }
                            _ => (
                                _mm256_srli_epi16::<8>(bytes),
                                _mm256_and_si256(bytes, _mm256_set1_epi32(0xff00)),
                            ),
                        };
                        let inner = _mm256_mullo_epi16(_mm256_shuffle_epi8(c2, pick), x);
                        let inner = _mm256_add_epi16(_mm256_shuffle_epi8(c1, pick), inner);
                        let value = _mm256_add_epi16(
                            _mm256_shuffle_epi8(c0, pick),
                            _mm256_mulhi_epu16(scaled, inner),
                        );
                        found[parity][half] = value.simd_into(simd);
                    }
                }
            }
            let (first_and_third, second) =
                (found[0][0].combine(found[0][1]), found[1][0].combine(found[1][1]));
            [first_and_third & 0xFFFF, second & 0xFFFF, first_and_third >> 16 & 0xFFFF]
        }
        #[inline(always)]
        fn compress_into(values: i32x16<Self>, mask: mask32x16<Self>, out: &mut [i32; LANES]) {
            /// For each byte, the positions of its set bits.
            static SET_BITS: [u64; 256] = {
                let (mut table, mut byte) = ([0; 256], 1usize);
                while byte < 256 {
                    table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
                    byte += 1;
                }
                table
            };
            let (simd, (low, high), (low_mask, high_mask)) =
                (values.simd, values.split(), values.simd.split_mask32x16(mask));
            let (low_bits, high_bits) = (low_mask.to_bitmask() as u8, high_mask.to_bitmask() as u8);
            for (half, bits, at) in
                [(low, low_bits, 0), (high, high_bits, low_bits.count_ones() as usize)]
            {
                // SAFETY: the arguments prove the instruction set.
                let packed = unsafe {
                    let order =
                        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(SET_BITS[usize::from(bits)] as i64));
                    _mm256_permutevar8x32_epi32(half.into(), order)
                };
                i32x8::simd_from(simd, packed).store_slice(&mut out[at..at + 8]);
            }
        }

        #[inline(always)]
        fn permute(values: i32x16<Self>, index: i32x16<Self>) -> i32x16<Self> {
            let (low, high) = values.bitcast::<f32x16<Self>>().split();
            let mut halves: [i32x8<Self>; 2] = index.split().into();
            for half in &mut halves {
                let index: __m256i = (*half).into();
                // SAFETY: the arguments prove the instruction set.
                *half = unsafe {
                    _mm256_castps_si256(_mm256_blendv_ps(
                        _mm256_permutevar8x32_ps(low.into(), index),
                        _mm256_permutevar8x32_ps(high.into(), index),
                        _mm256_castsi256_ps(_mm256_slli_epi32::<28>(index)),
                    ))
                }
                .simd_into(values.simd);
            }
            halves[0].combine(halves[1])
        }

        #[inline(always)]
        fn compress(values: i32x16<Self>, mask: mask32x16<Self>) -> i32x16<Self> {
            values.compress(mask)
        }

        #[inline(always)]
        fn zip_blocks(a: f32x16<Self>, b: f32x16<Self>) -> [f32x16<Self>; 2] {
            let (simd, (a0, a1), (b0, b1)) = (a.simd, a.split(), b.split());
            let (a0, a1, b0, b1) = (a0.into(), a1.into(), b0.into(), b1.into());
            // SAFETY: the arguments prove the instruction set.
            unsafe {
                [
                    f32x8::simd_from(simd, _mm256_unpacklo_ps(a0, b0))
                        .combine(_mm256_unpacklo_ps(a1, b1)),
                    f32x8::simd_from(simd, _mm256_unpackhi_ps(a0, b0))
                        .combine(_mm256_unpackhi_ps(a1, b1)),
                ]
            }
        }
    }
}
