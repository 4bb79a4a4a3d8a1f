//! Shading what opaque draws have left visible: each triangle once in each pixel where it still
//! owns a sample.

use crate::canvas::{Canvas, NOBODY};
use crate::stream::{Painter, Stream};
use crate::tile::{BLOCKS, Frame, MOST_SAMPLES, Run};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask};

/// Some pixels of a block, in which one run's triangles own a sample and none before it.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    /// The run's previous claim, counted from 1.
    previous: u32,
    block: u8,
    sample: u8,
    pixels: u16,
}

/// The most claims that a tile can have.
pub(crate) fn most_claims(samples: usize) -> usize {
    BLOCKS * LANES * samples
}

/// Shades the samples that `runs` own, and leaves them with no owner.
pub(crate) struct ShadeOwners<'a> {
    pub(crate) frame: &'a Frame<'a>,
    /// Any of the tile's.
    pub(crate) painter: Painter<'a>,
    pub(crate) runs: &'a [Run],
    /// The number in the tile of the first of them.
    pub(crate) first_run: usize,
    pub(crate) claims: &'a mut Vec<Claim>,
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) stream: &'a mut Stream,
}

impl Kernel for ShadeOwners<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        match self.painter.target.samples.count() {
            1 => self.shade::<L>(1),
            4 => self.shade::<L>(4),
            count => self.shade::<L>(count),
        }
        self.canvas.samples.iter_mut().for_each(|sample| sample.owner = [NOBODY; LANES]);
    }
}

impl ShadeOwners<'_> {
    #[inline(always)]
    fn shade<L: Lanes>(&mut self, count: usize) {
        // Fragments are shaded a draw at a time, so they are first listed by run.
        self.claims.clear();
        for (block, samples) in self.canvas.samples.chunks_exact(count).enumerate().rev() {
            for sample in 0..count {
                let owners = L::Int::load(&samples[sample].owner);
                let mut fresh = !owners.equals(NOBODY);
                for earlier in &samples[..sample] {
                    fresh = fresh & !owners.equals(L::Int::load(&earlier.owner));
                }
                let mut fresh = fresh.bits();
                while fresh != 0 {
                    let (run, pixels) = match self.runs {
                        [only] => (only, fresh),
                        runs => {
                            let owner =
                                samples[sample].owner[fresh.trailing_zeros() as usize % LANES];
                            let run = &runs[self.painter.entries[owner as usize / 2][3] as usize
                                / 2
                                - self.first_run];
                            let own = owners.less(2 * run.entries.end as i32)
                                & !owners.less(2 * run.entries.start as i32);
                            (run, fresh & own.bits())
                        }
                    };
                    self.claims.push(Claim {
                        previous: run.last_claim.replace(self.claims.len() as u32 + 1),
                        block: block as u8,
                        sample: sample as u8,
                        pixels: pixels as u16,
                    });
                    fresh &= !pixels;
                }
            }
        }

        for run in self.runs.iter().filter(|run| run.last_claim.get() != 0) {
            let (painter, mut next) = (
                &self.frame.painter(run, self.painter.entries, self.painter.origin),
                run.last_claim.get(),
            );
            while let Some(&Claim { previous, block, sample, pixels }) =
                self.claims.get((next as usize).wrapping_sub(1))
            {
                let samples = &self.canvas.samples[usize::from(block) * count..][..count];
                let (owners, mut covered) = (
                    L::Int::load(&samples[usize::from(sample) % count].owner),
                    [pixels; MOST_SAMPLES],
                );
                for other in 0..if count > 1 { count } else { 0 } {
                    covered[other] &=
                        owners.equals(L::Int::load(&samples[other].owner)).bits() as u16;
                }
                self.stream.push::<L>(
                    painter,
                    self.canvas,
                    block.into(),
                    owners,
                    (pixels.into(), covered),
                );
                next = previous;
            }
            self.stream.finish(painter, self.canvas);
        }
    }
}
