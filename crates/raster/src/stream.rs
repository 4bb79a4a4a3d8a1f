//! Fragments on their way through the shader: packed out of their blocks into full lanes, shaded
//! some hundred at a time, and spread back in the order in which they came.

use crate::assembly::Entry;
use crate::canvas::Canvas;
use crate::corners::{FillPalette, Palette};
use crate::fragment::FragmentJob;
use crate::merge::Merge;
use crate::plan::{Shading, Stage};
use crate::target::Description;
use crate::tile::{MOST_SAMPLES, Run, TILE_BITS, block_pixels};
use crate::{Draw, MAX_OUTPUTS};
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask};

/// The fragments that are shaded together, and the room for them: whole vectors are written.
const CAPACITY: usize = 256;
pub(crate) const ROOM: usize = CAPACITY + 2 * LANES;
const MOST_SEGMENTS: usize = 64;

/// What it takes to shade one draw's fragments in one tile.
#[derive(Clone, Copy)]
pub(crate) struct Painter<'a> {
    pub(crate) draw: &'a Draw<'a>,
    pub(crate) stage: &'a Stage,
    pub(crate) run: &'a Run,
    pub(crate) target: &'a Description,
    pub(crate) rows: &'a [[f32; 4]],
    /// The tile's, with some to spare.
    pub(crate) entries: &'a [Entry],
    /// The tile's top left pixel.
    pub(crate) origin: [i32; 2],
}

/// The fragments that came from one block together.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Segment {
    /// For each sample, the pixels in which they cover it.
    pub(crate) samples: [u16; MOST_SAMPLES],
    pub(crate) pixels: u16,
    pub(crate) block: u16,
}

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Results {
    pub(crate) channels: [[[f32; ROOM]; 4]; MAX_OUTPUTS],
    /// 1 or 0, if the shader discards.
    pub(crate) kept: [f32; ROOM],
}

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Stream {
    /// Of each fragment: its triangle, and `y * TILE + x`.
    owners: [u32; ROOM],
    pixels: [u32; ROOM],
    results: Results,
    palette: Palette,
    /// For each segment whose tests have yet to be run, the depths of its samples.
    depths: [[[f32; LANES]; MOST_SAMPLES]; MOST_SEGMENTS],
    segments: [Segment; MOST_SEGMENTS],
    len: usize,
    segment_count: usize,
    /// Whether the palette is that of the current run.
    has_palette: bool,
}

impl Stream {
    /// Keeps a depth for the segment that is pushed next.
    #[inline(always)]
    pub(crate) fn hold_depth(&mut self, sample: usize, depth: [f32; LANES]) {
        self.depths[self.segment_count % MOST_SEGMENTS][sample] = depth;
    }

    /// Adds the fragments in some pixels of a block, with the samples that they cover.
    #[inline(always)]
    pub(crate) fn push<L: Lanes>(
        &mut self,
        painter: &Painter,
        canvas: &mut Canvas,
        block: usize,
        owners: L::Int,
        (pixels, samples): (u32, [u16; MOST_SAMPLES]),
    ) {
        let ([x, y], at) = (block_pixels::<L::Int>(block), self.len % CAPACITY);
        let (lanes, places) = (L::Mask::from_bits(pixels), y << TILE_BITS | x);
        owners.compress_into(lanes, &mut self.owners[at..].as_chunks_mut().0[0]);
        places.compress_into(lanes, &mut self.pixels[at..].as_chunks_mut().0[0]);
        self.segments[self.segment_count % MOST_SEGMENTS] =
            Segment { samples, pixels: pixels as u16, block: block as u16 };
        (self.len, self.segment_count) =
            (at + pixels.count_ones() as usize, self.segment_count + 1);
        if self.len >= CAPACITY || self.segment_count == MOST_SEGMENTS {
            self.flush(painter, canvas);
        }
    }

    /// Ends a run.
    pub(crate) fn finish(&mut self, painter: &Painter, canvas: &mut Canvas) {
        self.flush(painter, canvas);
        self.has_palette = false;
    }

    /// Shades what is waiting, and merges it into the canvas.
    #[inline(never)]
    fn flush(&mut self, painter: &Painter, canvas: &mut Canvas) {
        if self.len == 0 {
            return;
        }
        let groups = self.len.div_ceil(LANES);
        for words in [&mut self.owners, &mut self.pixels] {
            let last = words[self.len - 1];
            words[self.len..][..LANES].fill(last);
        }
        if !self.has_palette
            && groups > 1
            && Palette::suits(&painter.run.entries, painter.run.rows_per_vertex)
        {
            FillPalette { palette: &mut self.palette, painter }.dispatch();
            self.has_palette = true;
        }
        let (owners, pixels) =
            (&self.owners.as_chunks().0[..groups], &self.pixels.as_chunks().0[..groups]);
        painter.draw.program.shade_fragments(&mut FragmentJob {
            painter,
            owners,
            pixels,
            palette: self.has_palette.then_some(&self.palette),
            results: &mut self.results,
        });
        if painter.stage.shading == Shading::First {
            TestLate { stream: self, painter, canvas }.dispatch();
        }
        Merge {
            segments: &self.segments[..self.segment_count],
            results: &self.results,
            painter,
            canvas,
        }
        .dispatch();
        (self.len, self.segment_count) = (0, 0);
    }
}

/// Where in the stream a segment's fragments are, and which of them each of its pixels gets.
#[derive(Clone, Copy)]
pub(crate) struct Source<L: Lanes> {
    start: usize,
    order: Option<L::Int>,
}

impl<L: Lanes> Source<L> {
    /// That of the segment at `start`, which is moved past it.
    #[inline(always)]
    pub(crate) fn next(start: &mut usize, pixels: u16) -> Self {
        /// For each byte, how many of its bits are set below each of them.
        static RANKS: [u64; 256] = {
            let (mut table, mut byte) = ([0; 256], 1usize);
            while byte < 256 {
                table[byte] = table[byte & (byte - 1)]
                    + (0x0101_0101_0101_0100 << (8 * byte.trailing_zeros()));
                byte += 1;
            }
            table
        };
        let own = std::mem::replace(start, *start + pixels.count_ones() as usize);
        if pixels == u16::MAX {
            return Self { start: own, order: None };
        }
        let [low, high] = pixels.to_le_bytes();
        let high = RANKS[usize::from(high)] + u64::from(low.count_ones()) * 0x0101_0101_0101_0101;
        let ranks: [u8; LANES] = bytemuck::cast([RANKS[usize::from(low)].to_le(), high.to_le()]);
        let mut order = [0; LANES];
        (0..LANES).for_each(|lane| order[lane] = ranks[lane].into());
        Self { start: own, order: Some(L::Int::load(&order)) }
    }

    #[inline(always)]
    pub(crate) fn read(self, values: &[f32; ROOM]) -> L {
        let packed = L::load(&values[self.start % CAPACITY..].as_chunks().0[0]);
        match self.order {
            Some(order) => L::from_bits(packed.to_bits().permute(order)),
            None => packed,
        }
    }
}

/// Narrows each segment's samples to those that the shader leaves and that pass the tests.
struct TestLate<'a> {
    stream: &'a mut Stream,
    painter: &'a Painter<'a>,
    canvas: &'a mut Canvas,
}

impl Kernel for TestLate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Stream { segments, segment_count, depths, results, owners, .. } = self.stream;
        let (state, count, mut start) =
            (&self.painter.stage.state, self.painter.target.samples.count(), 0);
        for (segment, depths) in segments[..*segment_count].iter_mut().zip(&*depths) {
            let (clockwise, source) =
                (owners[start] & 1 != 0, Source::<L>::next(&mut start, segment.pixels));
            let mut share = if state.alpha_to_coverage {
                source.read(&results.channels[0][3])
            } else {
                L::splat(1.0)
            };
            if self.painter.draw.layout.outputs.discards {
                share = share.keep(source.read(&results.kept).greater(0.0));
            }
            for (sample, lanes) in segment.samples[..count].iter_mut().enumerate() {
                let covered = share.greater((sample as f32 + 0.5) / count as f32)
                    & Mask::from_bits((*lanes).into());
                let at = usize::from(segment.block) * count + sample;
                *lanes = self
                    .canvas
                    .test::<L>(state, clockwise, at, covered, L::load(&depths[sample]))
                    .bits() as u16;
            }
        }
    }
}
