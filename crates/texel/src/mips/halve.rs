//! One row of a level from some rows of the level before.

use super::carried::{Block, Row, load, mean_of_squares, store};
use super::cascade::Step;
use super::taps::Shares;
use crate::format::Format;
use crate::image::Kind;
use crate::{Content, Reduction};
use gmath::simd::{Kernel, LANES, Lanes, V4};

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
        match format.content {
            Content::Color if is_usual => self.usual::<L>(|| Content::Color),
            Content::ColorAndData if is_usual => self.usual::<L>(|| Content::ColorAndData),
            Content::Data if is_usual => self.usual::<L>(|| Content::Data),
            _ => self.halve::<L>(format, reduction),
        }
    }
}

impl Halve<'_> {
    /// Each closure is a type of its own, and so gets its own copy.
    #[inline(always)]
    fn usual<L: Lanes>(self, content: impl Fn() -> Content) {
        L::outlined(
            #[inline(always)]
            move || {
                let (content, is_srgb) = (content(), content() != Content::Data);
                self.halve::<L>(
                    Format { kind: Kind::Byte, channels: 4, content, is_srgb },
                    Reduction::Box,
                );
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
        let mut done = 0;
        if let (true, true, [Row::Stored(upper), Row::Stored(lower)]) =
            (is_direct, format.is_rgba8() && format.content != Content::Normals, rows)
        {
            for (upper, lower) in upper.as_chunks().0.iter().zip(lower.as_chunks().0) {
                store(
                    format,
                    mean_of_squares::<L>(format, [upper, lower]),
                    (done, width),
                    floats,
                    &mut stored,
                );
                done += 1;
            }
        }
        for block in done..pairs {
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
