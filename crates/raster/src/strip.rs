//! A thread's part of the target, and the moves of pixels between it and a canvas.

use crate::Target;
use crate::canvas::{BlockColor, Canvas};
use crate::target::{BUFFERS, Description, Format};
use crate::tile::{BLOCK, BLOCKS_ACROSS, TILE};
use bytemuck::Pod;
use gmath::color::{Encoding, srgb_to_linear};
use gmath::simd::{Aligned, IntLanes, Kernel, LANES, Lanes, V4, prefetch};
use std::array::from_fn;

type Rows<'a> = [&'a mut [u8]; TILE];

/// Some tiles of a target, side by side. Rows that do not exist are empty.
pub(crate) struct Strip<'a> {
    pub(crate) origin: [usize; 2],
    pub(crate) width: usize,
    buffers: [Option<Rows<'a>>; BUFFERS],
}

impl Target<'_> {
    /// The target in strips of at most so many tiles.
    pub(crate) fn strips(&mut self, tiles: usize) -> impl Iterator<Item = Strip<'_>> + Send {
        let ([[x, y], [width, height]], sizes) = (
            self.description.region.map(|it| it.map(|it| it as usize)),
            self.description.formats.map(Format::pixel_size),
        );
        let mut sizes_in_turn = sizes.into_iter();
        let mut rows = self.buffers.each_mut().map(|bytes| {
            let length = width * sizes_in_turn.next().unwrap_or(1);
            bytes.as_mut().map(|bytes| bytes.chunks_mut(length))
        });
        (0..height).step_by(TILE).flat_map(move |top| {
            let mut band = rows.each_mut().map(|rows| {
                rows.as_mut().map(|rows| -> Rows { from_fn(|_| rows.next().unwrap_or_default()) })
            });
            (0..width).step_by(tiles * TILE).map(move |left| {
                let width = (width - left).min(tiles * TILE);
                let take = |i: usize| {
                    Some(
                        band[i]
                            .as_mut()?
                            .each_mut()
                            .map(|row| row.split_off_mut(..width * sizes[i]).unwrap_or_default()),
                    )
                };
                Strip { origin: [x + left, y + top], width, buffers: from_fn(take) }
            })
        })
    }
}

/// What happens between one tile of a strip and a canvas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    /// The canvas gets what the frame starts from.
    Start,
    /// The strip gets the canvas's pixels.
    Finish,
    /// The strip gets what the frame starts from, over this many pixels of its width.
    Blank(usize),
}

pub(crate) struct Transfer<'a, 'b> {
    pub(crate) what: Move,
    pub(crate) target: &'a Description,
    pub(crate) strip: &'a mut Strip<'b>,
    /// The tile's first column in the strip.
    pub(crate) left: usize,
    pub(crate) canvas: &'a mut Canvas,
}

impl Kernel for Transfer<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { what, target, strip, left, canvas } = self;
        if what == Move::Start {
            canvas.clear(target);
        }
        for (buffer, (rows, format)) in strip.buffers.iter_mut().zip(target.formats).enumerate() {
            let Some(rows) = rows else { continue };
            let mut plane = Plane { rows, left, target, buffer };
            match what {
                Move::Start if target.keeps_contents => plane.read::<L>(format, canvas),
                Move::Blank(width) if !target.keeps_contents => plane.blank::<L>(format, width),
                Move::Finish => plane.write::<L>(format, canvas),
                _ => {}
            }
        }
    }
}

/// One buffer of one tile.
struct Plane<'a, 'b> {
    rows: &'a mut Rows<'b>,
    left: usize,
    target: &'a Description,
    buffer: usize,
}

impl Plane<'_, '_> {
    #[inline(always)]
    fn blank<L: Lanes>(&mut self, format: Format, width: usize) {
        let background = self.target.backgrounds.get(self.buffer).copied().unwrap_or_default();
        let line: [u32; LANES] = match format {
            Format::Bytes(encoding) => {
                encoding.pack(V4::<L>::splat(background)).to_unsigned().map(u32::to_le)
            }
            Format::Floats | Format::Ids => bytemuck::cast([background; 4]),
            Format::Depth => [self.target.clear_depth.to_bits(); LANES],
            Format::Stencil => [0; LANES],
        };
        let (line, size): ([u8; 4 * LANES], _) = (bytemuck::cast(line), format.pixel_size());
        for row in self.rows.iter_mut().filter(|row| !row.is_empty()) {
            let (whole, rest) = row[self.left * size..][..width * size].as_chunks_mut();
            whole.fill(line);
            if !rest.is_empty() {
                rest.copy_from_slice(&line[..rest.len()]);
            }
        }
    }

    #[inline(always)]
    fn write<L: Lanes>(&mut self, format: Format, canvas: &Canvas) {
        let (target, buffer, count) = (self.target, self.buffer, self.target.samples.count());
        let background =
            V4::<L>::splat(target.backgrounds.get(buffer).copied().unwrap_or_default());
        let samples =
            |block: usize| &canvas.colors[(block * target.outputs + buffer) * count..][..count];
        match format {
            Format::Depth => self.put(
                #[inline(always)]
                |block| canvas.samples[block * count].depth,
            ),
            Format::Stencil => self.put(
                #[inline(always)]
                |block| canvas.stencil[block * count].map(|it| it as u8),
            ),
            Format::Ids => self.put(
                #[inline(always)]
                |block| {
                    if canvas.painted[block] {
                        samples(block)[0][0]
                    } else {
                        background.x.to_array()
                    }
                },
            ),
            Format::Floats => self.put(
                #[inline(always)]
                |block| {
                    L::to_rows(
                        if canvas.painted[block] { mean(samples(block)) } else { background }
                            .to_array(),
                    )
                },
            ),
            Format::Bytes(encoding) => {
                let blank = encoding.pack(background);
                self.put(
                    #[inline(always)]
                    |block| {
                        if canvas.painted[block] {
                            encoding.pack(mean::<L>(samples(block)))
                        } else {
                            blank
                        }
                        .to_unsigned()
                        .map(u32::to_le)
                    },
                );
            }
        }
    }

    /// Stores the pixels that `pixels_of` gives for each block, as far as the target reaches.
    #[inline(always)]
    fn put<T: Pod>(&mut self, pixels_of: impl Fn(usize) -> [T; LANES]) {
        const RUN: usize = 4;
        let size = size_of::<T>();
        for (band, rows) in self.rows.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            // Four blocks at a time give each row a whole vector.
            let width = (rows[0].len() / size).saturating_sub(self.left).min(TILE);
            for first in (0..width.div_ceil(BLOCK)).step_by(RUN) {
                let mut blocks = [[T::zeroed(); LANES]; RUN];
                for i in 0..RUN {
                    blocks[i] = pixels_of(band * BLOCKS_ACROSS + first + i);
                }
                for (y, row) in rows.iter_mut().enumerate() {
                    let mut line = [[T::zeroed(); BLOCK]; RUN];
                    (0..RUN).for_each(|i| line[i] = blocks[i].as_chunks().0[y]);
                    let (line, row) = (
                        bytemuck::bytes_of(&line),
                        row.get_mut((self.left + first * BLOCK) * size..).unwrap_or_default(),
                    );
                    prefetch(row, TILE * size, line.len());
                    match row.get_mut(..line.len()) {
                        Some(whole) => whole.copy_from_slice(line),
                        None => copy_start(row, line),
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn read<L: Lanes>(&mut self, format: Format, canvas: &mut Canvas) {
        let count = self.target.samples.count();
        for block in 0..BLOCKS_ACROSS * BLOCKS_ACROSS {
            let samples = block * count..(block + 1) * count;
            let color = match format {
                Format::Depth => {
                    let depth = self.get(block);
                    canvas.samples[samples].iter_mut().for_each(|sample| sample.depth = depth);
                    continue;
                }
                Format::Stencil => {
                    canvas.stencil[samples].fill(Aligned(self.get::<u8>(block).map(i32::from)));
                    continue;
                }
                Format::Ids => V4::uniform(L::load(&self.get(block))),
                Format::Floats => V4::from_array(L::load_rows(&self.get(block))),
                Format::Bytes(encoding) => {
                    let (words, mut channels) = (
                        L::Int::load(&self.get(block).map(i32::from_le_bytes)),
                        [L::splat(0.0); 4],
                    );
                    for (i, channel) in channels.iter_mut().enumerate() {
                        let value = (words >> (8 * i as u32) & 255).to_float() / 255.0;
                        *channel = if encoding == Encoding::Srgb && i < 3 {
                            srgb_to_linear(value)
                        } else {
                            value
                        };
                    }
                    V4::from_array(channels)
                }
            };
            canvas
                .blocks(&self.target.backgrounds[..self.target.outputs], count)
                .paint::<L>(block, true)[self.buffer * count..][..count]
                .fill(Aligned(color.to_arrays()));
        }
    }

    /// The pixels of a block, or zeros beyond the target.
    #[inline(always)]
    fn get<T: Pod>(&self, block: usize) -> [T; LANES] {
        let (mut pixels, start) =
            ([T::zeroed(); LANES], (self.left + block % BLOCKS_ACROSS * BLOCK) * size_of::<T>());
        for (line, row) in pixels
            .as_chunks_mut::<BLOCK>()
            .0
            .iter_mut()
            .zip(&self.rows[block / BLOCKS_ACROSS * BLOCK..])
        {
            let (line, row) = (bytemuck::bytes_of_mut(line), row.get(start..).unwrap_or_default());
            match row.get(..line.len()) {
                Some(whole) => line.copy_from_slice(whole),
                None => copy_start(line, row),
            }
        }
        pixels
    }
}

#[cold]
#[inline(never)]
fn copy_start(to: &mut [u8], from: &[u8]) {
    let length = to.len().min(from.len());
    to[..length].copy_from_slice(&from[..length]);
}

/// Sums by pairs, so that the mean of equal samples is exactly their value.
#[inline(always)]
fn mean<L: Lanes>(samples: &[BlockColor]) -> V4<L> {
    #[inline(always)]
    fn sum_of_four<L: Lanes>(four: &[BlockColor]) -> V4<L> {
        (V4::load(&four[0]) + V4::load(&four[1])) + (V4::load(&four[2]) + V4::load(&four[3]))
    }
    match samples {
        [only] => V4::load(only),
        [a, b] => (V4::load(a) + V4::load(b)) * L::splat(0.5),
        [_, _, _, _] => sum_of_four(samples) * L::splat(0.25),
        _ => (sum_of_four(samples) + sum_of_four(&samples[4..])) * L::splat(0.125),
    }
}
