//! The order of work. Each thread takes a band of the image through several levels at once, and
//! makes a row only when the next level asks for it. So the f32 values stay in its cache.

use super::carried::{Block, Row};
use super::halve::{Halve, Planes};
use super::taps::{MOST_TAPS, Shares, Side};
use super::{Mips, Output, Reduction};
use crate::format::Format;
use gmath::simd::{Kernel, LANES};
use rayon::prelude::*;

const BANDS_PER_THREAD: usize = 4;

/// What it takes to make one level from the one before.
pub(super) struct Step {
    pub(super) format: Format,
    pub(super) reduction: Reduction,
    pub(super) across: Side,
    pub(super) across_shares: Vec<[[f32; LANES]; 2]>,
    down: Side,
    down_shares: Vec<Shares>,
}

impl Step {
    /// The blocks of a row that it makes, padded to an even number.
    fn blocks(&self) -> usize {
        self.across.halved().div_ceil(2 * LANES) * 2
    }
}

pub(super) fn build(
    mips: &Mips,
    format: Format,
    image: &[u8],
    sizes: &[[usize; 2]],
    mut levels: Vec<Output<u8>>,
) {
    let steps = Vec::from_iter(sizes[..levels.len()].iter().map(|size| {
        let [across, down] =
            [0, 1].map(|axis| Side::new(size[axis], mips.wrap[axis], mips.reduction));
        Step {
            format,
            reduction: mips.reduction,
            across_shares: across.shares_in_lanes(),
            down_shares: down.all_shares(),
            across,
            down,
        }
    }));
    // Bands overlap by the reach of the filter, which doubles with each level that they go down.
    let (depth, fewest_rows) = if mips.reduction == Reduction::Lanczos { (3, 24) } else { (5, 4) };
    let mut floats = Vec::new();
    for (steps, levels) in steps.chunks(depth).zip(levels.chunks_mut(depth)) {
        let (first, last) = (&steps[0], &steps[steps.len() - 1]);
        let source = if floats.is_empty() { Row::Stored(image) } else { Row::Floats(&floats) };
        let height = last.down.halved();
        let rows =
            height.div_ceil(BANDS_PER_THREAD * rayon::current_num_threads()).max(fewest_rows);
        let mut made = vec![Block::default(); height * last.blocks()];
        let bands = Vec::from_iter((0..height).step_by(rows).map(|top| {
            let own = levels.iter_mut().enumerate().map(|(level, Output { samples, stride })| {
                let scale = 1 << (steps.len() - 1 - level);
                let len = if top + rows >= height { samples.len() } else { rows * scale * *stride };
                (
                    top * scale,
                    Output {
                        samples: samples.split_off_mut(..len).unwrap_or_default(),
                        stride: *stride,
                    },
                )
            });
            (top, Vec::from_iter(own))
        }));
        bands.into_par_iter().zip(made.par_chunks_mut(rows * last.blocks())).for_each(
            |((top, own), made)| {
                let mut stages =
                    Vec::from_iter(steps.iter().zip(own).map(|(step, (first_row, out))| Stage {
                        step,
                        first_row,
                        out,
                        sources: Vec::new(),
                        held: [usize::MAX; MOST_TAPS],
                        planes: Planes::default(),
                    }));
                for (y, row) in (top..).zip(made.chunks_mut(last.blocks())) {
                    make_row(&mut stages, (source, first.down.length), y, row);
                }
            },
        );
        floats = made;
    }
}

/// A step within one band.
struct Stage<'a> {
    step: &'a Step,
    /// The band's own rows of the level, and the number of the first.
    out: Output<'a, u8>,
    first_row: usize,
    /// A ring of rows of the level before, and which they are.
    sources: Vec<Block>,
    held: [usize; MOST_TAPS],
    planes: Planes,
}

/// Makes row `y` of the last stage's level. The first stage reads `image`, which has so many rows.
fn make_row(stages: &mut [Stage], image: (Row, usize), y: usize, floats: &mut [Block]) {
    let Some((Stage { step, out, first_row, sources, held, planes }, earlier)) =
        stages.split_last_mut()
    else {
        return;
    };
    let taps = step.down.offsets.len();
    let places = step.down.offsets.clone().map(|offset| 2 * y as isize + offset);
    let slot = |place: isize| place.rem_euclid(taps as isize) as usize;
    let mut rows = [image.0; MOST_TAPS];
    if let Some(blocks) = earlier.last().map(|before| before.step.blocks()) {
        sources.resize(taps * blocks, Block::default());
        for (slot, wanted) in places.clone().map(|place| (slot(place), step.down.texel(place))) {
            if std::mem::replace(&mut held[slot], wanted) != wanted {
                make_row(earlier, image, wanted, &mut sources[slot * blocks..][..blocks]);
            }
        }
        rows.iter_mut().zip(places).for_each(|(row, place)| {
            *row = Row::Floats(&sources[slot(place) * blocks..][..blocks])
        });
    } else {
        rows.iter_mut()
            .zip(places)
            .for_each(|(row, place)| *row = image.0.part(step.down.texel(place), image.1));
    }
    let stored =
        y.checked_sub(*first_row).and_then(|row| out.samples.chunks_mut(out.stride).nth(row));
    let shares = &step.down_shares[y.min(step.down_shares.len() - 1)];
    Halve { step, rows: &rows[..taps], shares, planes, floats, stored }.dispatch();
}
