use rayon::prelude::*;

/// The squares of this many pixels add up within 32 bits.
const RUN: usize = 1 << 13;

/// How two pictures differ. A pixel's difference is that of its most different channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Difference {
    /// The greatest difference of any pixel.
    pub largest: u8,
    /// How many pixels differ by more than the tolerance.
    pub outliers: usize,
    /// The sum of the squared differences of all channels.
    pub squares: u64,
}

/// How far a picture may be from another and still count as the same. A mean alone would miss a small
/// thing that is very wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tolerance {
    /// What any channel may be off by.
    pub channel: u8,
    /// How many pixels may be off by more.
    pub outliers: usize,
}

impl Tolerance {
    /// For pictures that should differ only by rounding, which may move an edge across a few samples.
    pub const ROUNDING: Self = Self { channel: 1, outliers: 8 };
}

/// Of their most different channel.
#[inline]
fn distance(a: &[u8; 4], b: &[u8; 4]) -> u8 {
    (0..4).fold(0, |most, i| a[i].abs_diff(b[i]).max(most))
}

/// Compares two pictures pixel by pixel. It panics if their lengths differ.
pub fn compare(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> Difference {
    assert_eq!(a.len(), b.len(), "only pictures of one size can be compared");
    let of_run = |(a, b): (&[[u8; 4]], &[[u8; 4]])| {
        let (pixels, channels) = (a.iter().zip(b), a.as_flattened().iter().zip(b.as_flattened()));
        Difference {
            largest: channels.clone().fold(0, |most, (a, b)| a.abs_diff(*b).max(most)),
            outliers: pixels.filter(|(a, b)| distance(a, b) > tolerance).count(),
            squares: channels.map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum::<u32>().into(),
        }
    };
    let runs = a.par_chunks(RUN).zip(b.par_chunks(RUN)).filter(|(a, b)| a != b);
    runs.map(of_run).reduce(Difference::default, |a, b| Difference {
        largest: a.largest.max(b.largest),
        outliers: a.outliers + b.outliers,
        squares: a.squares + b.squares,
    })
}

/// A picture of where two differ: black where they do not, blue within `tolerance`, and from red to
/// yellow beyond it. It panics if their lengths differ.
pub fn heat_map(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> Vec<[u8; 4]> {
    let color = |difference: u8| match difference {
        0 => [0, 0, 0, 255],
        small if small <= tolerance => [0, 60, 160, 255],
        large => [255, large.saturating_mul(4), 0, 255],
    };
    a.par_iter().zip_eq(b).with_min_len(RUN).map(|(a, b)| color(distance(a, b))).collect()
}
