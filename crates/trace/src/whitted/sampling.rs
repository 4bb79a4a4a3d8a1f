//! Which eye rays a picture gets, and in what order.

use super::paths::SAMPLE;
use gmath::Samples;
use gmath::simd::{IntLanes, Lanes, V3};
use rayon::prelude::*;

pub(super) const TILE: usize = 32;

/// The most samples in a pixel.
const MOST_SAMPLES: u32 = 1024;

/// How many eye rays each pixel averages, from 1 to 1024. 1, 2, 4 or 8 go through the rasterizer's
/// points, and other numbers through a lattice that is even along both axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// The same number everywhere.
    Fixed(u32),
    /// One at first. Pixels that then differ from a neighbour are drawn again with more, so a
    /// detail that falls between the first rays stays unseen.
    Adaptive {
        /// The number for those pixels.
        samples: u32,
        /// The difference in the square root of any channel that counts; 0.02 is hard to see.
        contrast: f32,
    },
}

/// The x and the y of each sample, from the top left corner of its pixel.
pub(super) fn pattern(samples: u32) -> [Vec<f32>; 2] {
    let count = samples.clamp(1, MOST_SAMPLES);
    if let Some(positions) = Samples::with_count(count).map(Samples::positions) {
        return [0, 1].map(|axis| positions.iter().map(|it| f32::from(it[axis]) / 16.0).collect());
    }
    // Of the lattices with one point in each row and column, the one whose points are furthest apart.
    let spacing = |stride: u32| {
        let around = |steps: u32| (steps % count).min(count - steps % count).pow(2);
        let visits_every_row = (1..count).all(|i| !(i * stride).is_multiple_of(count));
        (1..count).map(|i| around(i) + around(i * stride)).min().filter(|_| visits_every_row)
    };
    let stride = (1..count).max_by_key(|&stride| spacing(stride)).unwrap_or(1);
    [1, stride].map(|stride| {
        (0..count).map(|i| ((i * stride % count) as f32 + 0.5) / count as f32).collect()
    })
}

/// Directions that spread evenly over a pixel's samples, and differ from those of its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Dice {
    /// Of the tile, in the whole picture.
    pub(super) corner: [usize; 2],
    pub(super) first_sample: u32,
    pub(super) depth: usize,
}

impl Dice {
    /// For rays with these [`Paths::pixel`](super::paths::Paths::pixel), a unit vector at a right angle
    /// to `axis` and a number from 0 to 1. Each sample has `count` throws, and this is `number`.
    #[inline(always)]
    pub(super) fn throw<L: Lanes>(
        self,
        pixels: L::Int,
        axis: V3<L>,
        [count, number]: [u32; 2],
    ) -> (V3<L>, L) {
        // Multiples of irrational numbers, as fractions of 2^32: from the plastic number for the
        // throw, and from square roots for the column, the row and the depth.
        const STEPS: [[u32; 4]; 2] = [
            [0xc13f_a9a9, 0x6a09_e667, 0xbb67_ae85, 0x510e_527f],
            [0x91e1_0da5, 0x3c6e_f372, 0xa54f_f53a, 0x9b05_688c],
        ];
        let x = (pixels & (TILE as i32 - 1)) + self.corner[0] as i32;
        let y = ((pixels >> TILE.ilog2()) & (TILE as i32 - 1)) + self.corner[1] as i32;
        let throw =
            ((pixels >> SAMPLE.ilog2()) + self.first_sample as i32) * count as i32 + number as i32;
        let mut numbers = [L::splat(0.0); 2];
        for i in 0..2 {
            let [per_throw, per_x, per_y, per_depth] = STEPS[i].map(u32::cast_signed);
            let sum = throw * per_throw
                + x * per_x
                + y * per_y
                + per_depth.wrapping_mul(self.depth as i32);
            numbers[i] = sum.shift_unsigned(8).to_float() / 16_777_216.0;
        }
        // Parabolas stand in for the sine and the cosine.
        let turn = numbers[0].mul_add(4.0, -2.0);
        let (sine, lead) = (turn * (-turn.abs() + 2.0), turn.abs() - 1.0);
        let other = V3::select(
            axis.x.abs().less(0.6),
            V3::splat(gmath::Vec3::X),
            V3::splat(gmath::Vec3::Y),
        );
        let across = axis.cross(other).normalize();
        (
            across.mul_add(sine, axis.cross(across) * (lead * (-lead.abs() + 2.0))).normalize(),
            numbers[1],
        )
    }
}

/// A square of the picture. Rows that do not exist are empty.
pub(super) struct Tile<'a> {
    pub(super) corner: [usize; 2],
    pub(super) rows: [&'a mut [[f32; 4]]; TILE],
}

/// A tile's pixels, as `y * TILE + x`, along a Z curve: any run of them lies close together.
pub(super) const Z_ORDER: [u32; TILE * TILE] = {
    let (mut order, mut i) = ([0; TILE * TILE], 0);
    while i < order.len() * 5 {
        let (place, bit) = (i / 5, i % 5);
        order[place] |=
            ((place >> (2 * bit) & 1) << bit | (place >> (2 * bit + 1) & 1) << (bit + 5)) as u32;
        i += 1;
    }
    order
};

pub(super) fn tiles(
    pixels: &mut [[f32; 4]],
    width: usize,
) -> impl Iterator<Item = Tile<'_>> + Send {
    pixels.chunks_mut(width * TILE).enumerate().flat_map(move |(band, pixels)| {
        let mut rows = pixels.chunks_mut(width);
        let mut rows: [_; TILE] =
            std::array::from_fn(|_| rows.next().unwrap_or_default().chunks_mut(TILE));
        (0..width).step_by(TILE).map(move |x| Tile {
            corner: [x, band * TILE],
            rows: rows.each_mut().map(|row| row.next().unwrap_or_default()),
        })
    })
}

/// For each pixel, whether it differs by more than `contrast` from one of its eight neighbours.
pub(super) fn contrasting(pixels: &[[f32; 4]], width: usize, contrast: f32) -> Vec<bool> {
    let seen = |pixel: &[f32; 4]| pixel.map(|it| (it.clamp(0.0, 1.0).sqrt() * 255.0 + 0.5) as u8);
    let seen: Vec<[u8; 4]> = pixels.par_iter().with_min_len(4096).map(seen).collect();
    let (limit, mut chosen) = ((contrast * 255.0) as u8, vec![false; pixels.len()]);
    chosen.par_chunks_mut(width).zip(seen.par_chunks(width)).enumerate().for_each(
        |(y, (chosen, own))| {
            for other in seen.chunks(width).take(y + 2).skip(y.saturating_sub(1)) {
                for (own_start, other_start) in [(0, 1), (0, 0), (1, 0)] {
                    let pairs = own[own_start..].iter().zip(&other[other_start..]);
                    for (chosen, (a, b)) in chosen[own_start..].iter_mut().zip(pairs) {
                        *chosen |= (0..4).fold(false, |any, i| any | (a[i].abs_diff(b[i]) > limit));
                    }
                }
            }
        },
    );
    chosen
}
