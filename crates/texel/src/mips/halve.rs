//! One row of a level from some rows of the level before.
//!
//! Between levels, texels are *carried*: linear, and with colour multiplied by alpha if it is weighted.

use super::cascade::Step;
use super::taps::Shares;
use crate::format::{Format, OVERRUN};
use crate::image::Kind;
use crate::{Content, Reduction};
use gmath::Vec3;
use gmath::simd::{Aligned, IntLanes, Kernel, LANES, Lanes, V3, V4};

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

/// A row between the two passes: for its even and its odd texels, each channel with a margin of a block.
pub(super) type Planes = [[Vec<f32>; 4]; 2];

pub(super) struct Halve<'a> {
    pub(super) step: &'a Step,
    pub(super) rows: &'a [Row<'a>],
    pub(super) shares: &'a Shares,
    pub(super) planes: &'a mut Planes,
    pub(super) floats: &'a mut [Block],
    /// Another band may have the row's place in the chain.
    pub(super) stored: Option<&'a mut [u8]>,
}

impl Kernel for Halve<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        // The usual cases get a copy each, in which the choices are gone.
        let (format, reduction) = (self.step.format, self.step.reduction);
        let is_usual = format.is_rgba8() && reduction == Reduction::Box;
        match (format.content, format.curve) {
            (Content::Color, curve @ Some(_)) if is_usual => self.usual::<L>(Content::Color, curve),
            (Content::ColorAndData, curve @ Some(_)) if is_usual => {
                self.usual::<L>(Content::ColorAndData, curve)
            }
            (Content::Data, None) if is_usual => self.usual::<L>(Content::Data, None),
            _ => self.halve::<L>(format, reduction),
        }
    }
}

impl Halve<'_> {
    #[inline(always)]
    fn usual<L: Lanes>(self, content: Content, curve: Option<&'static gmath::simd::ByteTable>) {
        L::outlined(
            #[inline(always)]
            move || {
                self.halve::<L>(
                    Format { kind: Kind::Byte, channels: 4, content, curve },
                    Reduction::Box,
                )
            },
        );
    }

    #[inline(always)]
    fn halve<L: Lanes>(self, format: Format, reduction: Reduction) {
        let Self {
            step: Step { across, across_shares, .. },
            rows,
            shares,
            planes,
            floats,
            mut stored,
        } = self;
        let (width, empty) = (across.halved(), Sum::<L>::new(reduction));
        // An even box needs no neighbours, and so no second pass.
        let is_direct = across.offsets == (0..2) && reduction == Reduction::Box;
        let pairs = across.length.div_ceil(2 * LANES);
        for plane in planes.as_flattened_mut().iter_mut().filter(|_| !is_direct) {
            plane.resize((pairs + 3) * LANES, 0.0);
        }
        for block in 0..pairs {
            let (mut low, mut high) = (empty, empty);
            for (&row, &[share, overlap]) in rows.iter().zip(shares) {
                low.add(load(format, row, 2 * block), share.into(), overlap.into());
                high.add(load(format, row, 2 * block + 1), share.into(), overlap.into());
            }
            let (low, high, mut sum) =
                (low.finish(format).to_array(), high.finish(format).to_array(), [L::splat(0.0); 4]);
            for channel in 0..4 {
                let (even, odd) = low[channel].deinterleave(high[channel]);
                if is_direct {
                    sum[channel] = (even + odd) * 0.5;
                } else {
                    planes[0][channel].as_chunks_mut().0[block + 1] = even.to_array();
                    planes[1][channel].as_chunks_mut().0[block + 1] = odd.to_array();
                }
            }
            if is_direct {
                store(format, V4::from_array(sum), (block, width), floats, &mut stored);
            }
        }
        if is_direct {
            return;
        }

        let (length, taps) = (across.length as isize, across.offsets.len());
        let at = |place: isize| ((place & 1) as usize, (LANES as isize + (place >> 1)) as usize);
        for place in (across.offsets.start..0).chain(length..length + across.offsets.end) {
            let (to, from) = (at(place), at(across.texel(place) as isize));
            (0..4)
                .for_each(|channel| planes[to.0][channel][to.1] = planes[from.0][channel][from.1]);
        }
        for block in 0..width.div_ceil(LANES) {
            let (mut sum, shares) =
                (empty, &across_shares[(block * taps).min(across_shares.len() - taps)..]);
            for (offset, [share, overlap]) in across.offsets.clone().zip(shares) {
                let ((parity, start), mut value) = (at(offset), [L::splat(0.0); 4]);
                for channel in 0..4 {
                    value[channel] =
                        L::load(&planes[parity][channel][start + block * LANES..].as_chunks().0[0]);
                }
                sum.add(V4::from_array(value), L::load(share), L::load(overlap));
            }
            store(format, sum.finish(format), (block, width), floats, &mut stored);
        }
    }
}

#[derive(Clone, Copy)]
struct Sum<L> {
    reduction: Reduction,
    value: V4<L>,
    /// What a box would give, if the reduction is sharper.
    plain: V4<L>,
}

impl<L: Lanes> Sum<L> {
    #[inline(always)]
    fn new(reduction: Reduction) -> Self {
        let start = match reduction {
            Reduction::Min => f32::INFINITY,
            Reduction::Max => f32::NEG_INFINITY,
            Reduction::Box | Reduction::Lanczos => 0.0,
        };
        Self { reduction, value: V4::uniform(start), plain: V4::uniform(0.0) }
    }

    #[inline(always)]
    fn add(&mut self, texel: V4<L>, share: L, overlap: L) {
        let (mut all, new) = (self.value.to_array(), texel.to_array());
        for channel in 0..4 {
            let (old, new) = (all[channel], new[channel]);
            all[channel] = match self.reduction {
                Reduction::Min => L::select(new.less(old), new, old),
                Reduction::Max => L::select(new.greater(old), new, old),
                Reduction::Box | Reduction::Lanczos => new.mul_add(share, old),
            };
        }
        self.value = V4::from_array(all);
        if self.reduction == Reduction::Lanczos {
            self.plain = texel.mul_add(overlap, self.plain);
        }
    }

    #[inline(always)]
    fn finish(self, format: Format) -> V4<L> {
        if self.reduction != Reduction::Lanczos || !format.is_color() {
            return self.value;
        }
        // One factor for all channels keeps the hue. Each pass may take a channel down by as much.
        const DEEPEST: f32 = 1.0 - std::f32::consts::FRAC_1_SQRT_2;
        let (change, mut factor) = (self.value - self.plain, L::splat(1.0));
        for (plain, change) in self.plain.to_array().into_iter().zip(change.to_array()) {
            let limit = plain.max(0.0) * -DEEPEST;
            factor = L::select((change * factor).less(limit), limit / change, factor);
        }
        change.mul_add(factor, self.plain)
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
fn load<L: Lanes>(format: Format, row: Row, block: usize) -> V4<L> {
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

/// Keeps a block of a row that is `width` long for the next level, and rounds it into the chain.
#[inline(always)]
fn store<L: Lanes>(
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
