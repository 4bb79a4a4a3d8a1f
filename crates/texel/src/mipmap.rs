//! Building a mip chain in one streaming pass.
//!
//! Rows flow down a cascade of stages, each of which halves the image and holds only the row that it
//! is summing. So the f32 values stay in cache, and no level is made from rounded ones.

use crate::Channels;
use crate::texture::{Decoder, Layout};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Real, V4};
use rayon::prelude::*;
use std::ops::Range;
use std::slice::ChunksMut;

/// The levels after the full image that are made band by band, in parallel. The rest, a 256th of
/// the work, are made from the last of them.
const BANDED_LEVELS: usize = 4;
/// The height of a band in that last level. With odd sizes, bands overlap by under one such row.
const BAND_ROWS: usize = 8;

/// Added to alpha as a weight, so that where all is transparent the colours still average.
const LEAST_WEIGHT: f32 = 1e-12;

/// Sixteen linear RGBA texels, channel by channel.
type Block = [[f32; LANES]; 4];

pub(crate) fn build(
    pixels: &[[u8; 4]],
    channels: Channels,
    layouts: &[Layout],
    texels: &mut [u32],
) {
    let mut rest = &mut *texels;
    let mut levels = Vec::from_iter(layouts.iter().map(|layout| {
        let level = rest.split_off_mut(..layout.range().len()).unwrap_or_default();
        &mut level[layout.stride()..][..layout.stride() * layout.height]
    }));

    let last = BANDED_LEVELS.min(layouts.len() - 1);
    let (banded, small) = levels.split_at_mut(last + 1);
    let height = layouts[last].height;
    let bands = Vec::from_iter((0..height).step_by(BAND_ROWS).map(|top| {
        let rows = top..height.min(top + BAND_ROWS);
        let own = banded.iter_mut().enumerate().map(|(level, rest)| {
            let full = (BAND_ROWS << (last - level)) * layouts[level].stride();
            let len = if rows.end == height { rest.len() } else { full };
            rest.split_off_mut(..len).unwrap_or_default()
        });
        (Vec::from_iter(own), rows)
    }));
    let make_band = |(mut out, rows): (Vec<&mut [u32]>, Range<usize>)| {
        let (cascade, rows) = Cascade::new(channels, &layouts[..=last], &mut out[1..], rows);
        let width = layouts[0].width;
        let source = &pixels[rows.start * width..rows.end * width];
        let made = Feed { source: Source::Pixels(source), width, cascade }.dispatch();
        for (row, pixels) in out[0].chunks_mut(layouts[0].stride()).zip(source.chunks(width)) {
            bytemuck::cast_slice_mut(&mut row[1..=width]).copy_from_slice(pixels);
        }
        made
    };
    let floats = Vec::from_par_iter(bands.into_par_iter().map(make_band)).concat();
    let (cascade, _) = Cascade::new(channels, &layouts[last..], small, 0..1);
    Feed { source: Source::Floats(&floats), width: layouts[last].width, cascade }.dispatch();

    layouts.iter().for_each(|layout| fill_border(&mut texels[layout.range()], layout.stride()));
}

fn fill_border(level: &mut [u32], stride: usize) {
    for row in level.chunks_mut(stride) {
        (row[0], row[stride - 1]) = (row[stride - 2], row[1]);
    }
    let bottom = level.len() - stride;
    level.copy_within(bottom - stride..bottom, 0);
    level.copy_within(stride..2 * stride, bottom);
}

enum Source<'a> {
    Pixels(&'a [[u8; 4]]),
    Floats(&'a [Block]),
}

/// Runs rows through a cascade, and gives those that leave its last stage.
struct Feed<'a> {
    source: Source<'a>,
    width: usize,
    cascade: Cascade<'a>,
}

impl Kernel for Feed<'_> {
    type Output = Vec<Block>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Vec<Block> {
        let blocks = self.width.div_ceil(LANES);
        let mut row = vec![Block::default(); blocks];
        let mut made = Vec::new();
        let height = match self.source {
            Source::Pixels(pixels) => pixels.len() / self.width,
            Source::Floats(floats) => floats.len() / blocks,
        };
        for y in 0..height {
            match self.source {
                Source::Pixels(pixels) => {
                    decode::<L>(
                        &pixels[y * self.width..][..self.width],
                        self.cascade.channels,
                        &mut row,
                    );
                }
                Source::Floats(floats) => row.copy_from_slice(&floats[y * blocks..][..blocks]),
            }
            made.extend_from_slice(self.cascade.push::<L>(&mut row));
        }
        made
    }
}

#[inline(always)]
fn decode<L: Lanes>(pixels: &[[u8; 4]], channels: Channels, row: &mut [Block]) {
    let decoder = Decoder::new(channels.encoding());
    for (pixels, out) in pixels.chunks(LANES).zip(row) {
        let mut padded = [[0; 4]; LANES];
        let full = pixels.first_chunk().unwrap_or_else(|| {
            padded[..pixels.len()].copy_from_slice(pixels);
            &padded
        });
        let mut value = decoder.scale::<L>(decoder.unpack(L::Int::load(&bytemuck::cast(*full))));
        if channels == Channels::Color {
            value = value.truncate().extend(1.0) * (value.w + LEAST_WEIGHT);
        }
        *out = value.to_arrays();
    }
}

struct Cascade<'a> {
    channels: Channels,
    stages: Vec<Stage<'a>>,
}

impl<'a> Cascade<'a> {
    /// Prepares to make `rows` of the last of `layouts`, and says which of the first that takes.
    /// Each slice of `out` is filled with its level's rows as they come; any more are dropped.
    fn new(
        channels: Channels,
        layouts: &[Layout],
        out: &'a mut [&mut [u32]],
        mut rows: Range<usize>,
    ) -> (Self, Range<usize>) {
        let mut stages = Vec::from_iter(layouts.windows(2).zip(out).rev().map(|(pair, out)| {
            let (from, to) = (pair[0], pair[1]);
            rows = 2 * rows.start..from.height.min(2 * rows.end + from.height % 2);
            let sum = vec![Block::default(); 2 * to.width.div_ceil(LANES) + 1];
            Stage {
                from,
                to,
                first_row: rows.start,
                next_row: rows.start,
                sum,
                shared: Vec::new(),
                out: out.chunks_mut(to.stride()),
            }
        }));
        stages.reverse();
        (Self { channels, stages }, rows)
    }

    /// Takes the next row, and gives the last stage's, which is empty unless this completes one.
    #[inline(always)]
    fn push<'r, L: Lanes>(&mut self, mut row: &'r mut [Block]) -> &'r [Block] {
        for stage in &mut self.stages {
            if !stage.push::<L>(row) {
                return &[];
            }
            row = &mut row[..stage.to.width.div_ceil(LANES)];
            if let Some(out) = stage.out.next() {
                encode::<L>(row, self.channels, &mut out[1..=stage.to.width]);
            }
        }
        row
    }
}

struct Stage<'a> {
    from: Layout,
    to: Layout,
    first_row: usize,
    next_row: usize,
    /// The weighted rows so far, at full width and padded with zeros.
    sum: Vec<Block>,
    /// A copy of a row that counts towards two.
    shared: Vec<Block>,
    out: ChunksMut<'a, u32>,
}

impl Stage<'_> {
    /// Adds `row`. If that completes a row of the smaller level, it replaces `row` and gives true.
    #[inline(always)]
    fn push<L: Lanes>(&mut self, row: &mut [Block]) -> bool {
        let (y, height) = (self.next_row, self.from.height);
        self.next_row += 1;
        let [first, second, _] = shares(height, (y / 2) as f32);
        if y % 2 == 1 || height == 1 {
            let share = if height == 1 { 1.0 } else { second };
            accumulate::<L>(&mut self.sum, row, 1.0, share);
            let is_complete = height % 2 == 0 || height == 1;
            if is_complete {
                self.halve::<L>(row);
            }
            return is_complete;
        }
        if height % 2 == 0 || y == self.first_row {
            accumulate::<L>(&mut self.sum, row, 0.0, first);
            return false;
        }
        // This row is shared: it ends one row of the smaller level and starts the next.
        accumulate::<L>(&mut self.sum, row, 1.0, shares(height, (y / 2 - 1) as f32)[2]);
        self.shared.clear();
        self.shared.extend_from_slice(row);
        self.halve::<L>(row);
        accumulate::<L>(&mut self.sum, &self.shared, 0.0, first);
        true
    }

    #[inline(always)]
    fn halve<L: Lanes>(&self, out: &mut [Block]) {
        for index in 0..self.to.width.div_ceil(LANES) {
            let x = L::Int::lane_numbers() + (index * LANES) as i32;
            let [first, second, third] = shares(self.from.width, x.to_float());
            let [low, high, beyond] =
                [&self.sum[2 * index], &self.sum[2 * index + 1], &self.sum[2 * index + 2]];
            for channel in 0..4 {
                let (even, odd) = L::load(&low[channel]).deinterleave(L::load(&high[channel]));
                let mut sum = odd.mul_add(second, even * first);
                if self.from.width % 2 == 1 {
                    let lanes = L::Int::lane_numbers();
                    let shifted = L::from_bits(even.to_bits().permute(lanes + 1));
                    let next = L::select(
                        lanes.equals(LANES as i32 - 1),
                        beyond[channel][0].into(),
                        shifted,
                    );
                    sum = next.mul_add(third, sum);
                }
                out[index][channel] = sum.to_array();
            }
        }
    }
}

#[inline(always)]
fn accumulate<L: Lanes>(sum: &mut [Block], row: &[Block], kept: f32, share: f32) {
    for (sum, block) in sum.iter_mut().zip(row) {
        *sum =
            V4::<L>::load(block).mul_add(share.into(), V4::load(sum) * L::splat(kept)).to_arrays();
    }
}

/// How much texels `2i`, `2i + 1` and `2i + 2` of a side count towards texel `i` of the halved side.
#[inline(always)]
fn shares<R: Real>(side: usize, i: R) -> [R; 3] {
    let (half, unit) = ((side / 2) as f32, 1.0 / side as f32);
    match side {
        1 => [1.0.into(), 0.0.into(), 0.0.into()],
        _ if side.is_multiple_of(2) => [0.5.into(), 0.5.into(), 0.0.into()],
        _ => [(-i + half) * unit, (half * unit).into(), (i + 1.0) * unit],
    }
}

#[inline(always)]
fn encode<L: Lanes>(row: &[Block], channels: Channels, out: &mut [u32]) {
    for (block, out) in row.iter().zip(out.chunks_mut(LANES)) {
        let mut value = V4::<L>::load(block);
        if channels == Channels::Color {
            value = (value.truncate() * value.w.recip()).extend(value.w);
        }
        let texels = channels.encoding().pack(value).to_unsigned();
        match out.first_chunk_mut() {
            Some(whole) => *whole = texels,
            None => out.copy_from_slice(&texels[..out.len()]),
        }
    }
}
