//! What AVX-512 and AVX2 do better than the portable versions.

use super::*;
use fearless_simd::{Avx2, Avx512, f32x8, i32x8};
use std::arch::x86_64::*;

impl Isa for Avx512 {
    #[cfg_attr(optimized, inline(always))]
    fn permute(values: i32x16<Self>, index: i32x16<Self>) -> i32x16<Self> {
        // SAFETY: the arguments prove the instruction set.
        unsafe { _mm512_permutexvar_epi32(index.into(), values.into()) }.simd_into(values.simd)
    }

    #[cfg_attr(optimized, inline(always))]
    fn compress(values: i32x16<Self>, mask: mask32x16<Self>) -> i32x16<Self> {
        values.compress(mask)
    }

    #[cfg_attr(optimized, inline(always))]
    fn zip_blocks(a: f32x16<Self>, b: f32x16<Self>) -> [f32x16<Self>; 2] {
        let (simd, a, b) = (a.simd, a.into(), b.into());
        // SAFETY: the arguments prove the instruction set.
        unsafe {
            [_mm512_unpacklo_ps(a, b).simd_into(simd), _mm512_unpackhi_ps(a, b).simd_into(simd)]
        }
    }

    #[cfg_attr(optimized, inline(always))]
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

/// For each byte, the positions of its set bits.
static SET_BITS: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};

/// Hides where a value came from.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut value: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(ymm_reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

impl Isa for Avx2 {
    /// The compiler would turn a choice between new and stored lanes into a masked store, which
    /// on AMD's processors takes ten times as long as the choice and a plain one.
    #[cfg_attr(optimized, inline(always))]
    fn before_store(values: i32x16<Self>) -> i32x16<Self> {
        let (low, high) = values.split();
        // SAFETY: the argument proves the instruction set.
        let (low, high) = unsafe { (opaque(low.into()), opaque(high.into())) };
        i32x8::simd_from(values.simd, low).combine(high)
    }
    /// Shuffles across registers are costly here, so the order is worked out in bytes first.
    #[cfg_attr(optimized, inline(always))]
    fn compress_in_order(
        pair: [i32x16<Self>; 2],
        mask: mask32x16<Self>,
        order: i32x16<Self>,
        out: [&mut [i32; LANES]; 2],
    ) {
        let count = mask.to_bitmask().count_ones();
        if count > 8 {
            return permute_and_compress(pair, mask, order, out);
        }
        let flags = mask.select(i32x16::splat(order.simd, -1), i32x16::splat(order.simd, 0));
        // SAFETY: the arguments prove the instruction set.
        unsafe {
            let mut bytes = [_mm_setzero_si128(); 2];
            for (bytes, lanes) in bytes.iter_mut().zip([flags, order & 15]) {
                let (low, high) = lanes.split();
                let shorts = _mm256_packs_epi32(low.into(), high.into());
                let mixed = _mm_packs_epi16(
                    _mm256_castsi256_si128(shorts),
                    _mm256_extracti128_si256::<1>(shorts),
                );
                *bytes = _mm_shuffle_epi32::<0b11_01_10_00>(mixed);
            }
            let [flags, order] = bytes;
            let [low, high] =
                (_mm_movemask_epi8(_mm_shuffle_epi8(flags, order)) as u16).to_le_bytes();
            let later = (SET_BITS[usize::from(high)] | 0x0808_0808_0808_0808)
                .unbounded_shl(8 * low.count_ones());
            let places = _mm_cvtsi64_si128((SET_BITS[usize::from(low)] | later) as i64);
            let index = _mm256_cvtepu8_epi32(_mm_shuffle_epi8(order, places));
            let index = i32x8::simd_from(Self::get(), index);
            for (values, out) in pair.into_iter().zip(out) {
                Self::permute(values, index.combine(index)).split().0.store_slice(&mut out[..8]);
            }
        }
    }

    const PAIR_ORDER: [usize; LANES] = [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15];

    #[cfg_attr(optimized, inline(always))]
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

    #[cfg_attr(optimized, inline(always))]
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
                        0 => (_mm256_and_si256(bytes, low_bytes), _mm256_slli_epi16::<8>(bytes)),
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
    #[cfg_attr(optimized, inline(always))]
    fn compress_into(values: i32x16<Self>, mask: mask32x16<Self>, out: &mut [i32; LANES]) {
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

    #[cfg_attr(optimized, inline(always))]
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

    #[cfg_attr(optimized, inline(always))]
    fn compress(values: i32x16<Self>, mask: mask32x16<Self>) -> i32x16<Self> {
        values.compress(mask)
    }

    #[cfg_attr(optimized, inline(always))]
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
