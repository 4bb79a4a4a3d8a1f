//! Texels between levels are *carried*: linear f32, with colour multiplied by alpha if it is weighted.

use crate::Content;
use crate::format::{Format, OVERRUN};
use crate::image::Kind;
use gmath::Vec3;
use gmath::simd::{Aligned, IntLanes, LANES, Lanes, V3, V4};

/// Added to alpha as a weight, so that where all is transparent the colours still average.
const LEAST_WEIGHT: f32 = 1e-12;

/// Sixteen carried texels, channel by channel.
pub(super) type Block = Aligned<[[f32; LANES]; 4]>;

#[derive(Clone, Copy)]
pub(super) enum Row<'a> {
    Stored(&'a [u8]),
    Floats(&'a [Block]),
}

impl Row<'_> {
    /// One of so many equal parts.
    pub(super) fn part(self, index: usize, of: usize) -> Self {
        match self {
            Self::Stored(all) => Self::Stored(&all[index * (all.len() / of)..][..all.len() / of]),
            Self::Floats(all) => Self::Floats(&all[index * (all.len() / of)..][..all.len() / of]),
        }
    }
}

#[inline(always)]
fn is_weighted(format: Format) -> bool {
    matches!(format.content, Content::Color | Content::LinearColor) && format.has_alpha()
}

/// What stands for -1 in a map of normals.
#[inline(always)]
fn lowest_normal(format: Format) -> f32 {
    if format.kind == Kind::Float { -1.0 } else { 0.0 }
}

/// A block of a row. Beyond its end are zeros.
#[inline(always)]
pub(super) fn load<L: Lanes>(format: Format, row: Row, block: usize) -> V4<L> {
    let size = format.texel_size();
    let bytes = match row {
        Row::Floats(blocks) => return V4::load(&blocks[block]),
        Row::Stored(bytes) => bytes.get(block * LANES * size..).unwrap_or_default(),
    };
    let words =
        match (size, bytes.first_chunk::<{ 4 * LANES }>(), bytes.first_chunk::<{ 16 * LANES }>()) {
            (4, Some(&whole), _) => [L::Int::load(&bytemuck::cast(whole)); 4],
            (16, _, Some(&whole)) => {
                let [r, g, b, a] = L::load_rows(&bytemuck::cast(whole));
                [r.to_bits(), g.to_bits(), b.to_bits(), a.to_bits()]
            }
            _ => L::outlined(
                #[inline(always)]
                move || {
                    let (mut padded, length) =
                        ([0; 4 * LANES + OVERRUN / 4], bytes.len().min(LANES * size));
                    bytemuck::cast_slice_mut(&mut padded)[..length]
                        .copy_from_slice(&bytes[..length]);
                    format.read::<L>(&padded, L::Int::lane_numbers())
                },
            ),
        };
    let value = format.complete(format.unpack::<L>(words), L::splat(format.unit()));
    if is_weighted(format) {
        let alpha = if format.kind == Kind::Float { value.w.max(0.0) } else { value.w };
        let weight = alpha.mul_add(format.scales().w, LEAST_WEIGHT);
        return (value.truncate() * (weight * format.scales().x)).extend(weight);
    }
    let value = value * format.scales();
    if format.content != Content::Normals {
        return value;
    }
    let (low, scale) = (lowest_normal(format), 2.0 / (1.0 - lowest_normal(format)));
    let mut normal = value.truncate().mul_add(scale.into(), V3::uniform(-1.0 - low * scale));
    if format.channels == 2 {
        normal.z = normal.x.mul_add(normal.x, normal.y * normal.y).one_minus().max(0.0).sqrt();
    }
    normal.extend(value.w)
}

/// A short cut for most of the work on most images: the means of 2x2 texels of RGBA8.
#[inline(always)]
pub(super) fn mean_of_squares<L: Lanes>(format: Format, rows: [&[u8; 8 * LANES]; 2]) -> V4<L> {
    let mut texels = [L::Int::splat(0); 4];
    for (pair, &row) in texels.as_chunks_mut().0.iter_mut().zip(rows) {
        let [left, right]: [[f32; LANES]; 2] = bytemuck::cast(row);
        let (even, odd) = L::load(&left).deinterleave(L::load(&right));
        *pair = [even.to_bits(), odd.to_bits()];
    }
    let scales = format.scales() / 4.0;
    if !format.is_srgb && !is_weighted(format) {
        // Sums of four bytes fit in 16 bits, two to a word.
        let (mut even, mut odd) = (L::Int::splat(0), L::Int::splat(0));
        for texel in texels {
            (even, odd) = (even + (texel & 0xff_00ff), odd + (texel >> 8 & 0xff_00ff));
        }
        return V4::new(
            (even & 0xffff).to_float(),
            (odd & 0xffff).to_float(),
            (even >> 16).to_float(),
            (odd >> 16).to_float(),
        ) * scales;
    }
    let mut sum = V4::uniform(0.0);
    for texel in texels {
        let value = format.unpack::<L>([texel; 4]);
        if is_weighted(format) {
            sum = value.truncate().extend(1.0).mul_add(value.w + LEAST_WEIGHT * format.unit(), sum);
        } else {
            sum += value;
        }
    }
    sum * if is_weighted(format) { (scales / format.unit()).with_w(scales.w) } else { scales }
}

/// Keeps a block of a row that is `width` long for the next level, and rounds it into the chain.
#[inline(always)]
pub(super) fn store<L: Lanes>(
    format: Format,
    mut value: V4<L>,
    (block, width): (usize, usize),
    floats: &mut [Block],
    stored: &mut Option<&mut [u8]>,
) {
    floats[block].0 = value.to_arrays();
    let Some(stored) = stored else { return };
    if is_weighted(format) {
        let alpha = if format.kind == Kind::Float {
            value.w.keep(value.w.greater(4.0 * LEAST_WEIGHT)).min(1.0)
        } else {
            value.w
        };
        value = (value.truncate() * value.w.recip()).extend(alpha);
    } else if format.content == Content::Normals {
        // Normals that cancel leave a flat surface.
        let (normal, half) = (value.truncate(), (1.0 - lowest_normal(format)) / 2.0);
        let normal =
            V3::select(normal.dot(normal).greater(1e-12), normal.normalize(), V3::splat(Vec3::Z));
        value = normal.mul_add(half.into(), V3::uniform(1.0 - half)).extend(value.w);
    }
    let (size, [a, b, c, d]) = (format.texel_size(), format.pack(value));
    let out = &mut stored[block * LANES * size..width * size];
    if let (4, Some(whole)) = (size, out.first_chunk_mut::<{ 4 * LANES }>()) {
        *whole = bytemuck::cast(a.to_array());
    } else {
        write_texels(
            &L::to_rows([L::from_bits(a), L::from_bits(b), L::from_bits(c), L::from_bits(d)]),
            size,
            out,
        );
    }
}

/// The first `size` bytes of each texel, as many as fit.
#[inline(never)]
fn write_texels(texels: &[[f32; 4]; LANES], size: usize, out: &mut [u8]) {
    let (mut packed, length) = ([0; 16 * LANES], out.len().min(LANES * size));
    for (lane, texel) in texels.iter().enumerate() {
        packed[lane * size..][..16].copy_from_slice(bytemuck::bytes_of(texel));
    }
    out[..length].copy_from_slice(&packed[..length]);
}
