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

fn differences<'a>(a: &'a [[u8; 4]], b: &'a [[u8; 4]]) -> impl Iterator<Item = u8> + 'a {
    assert_eq!(a.len(), b.len(), "only pictures of one size can be compared");
    a.iter().zip(b).map(|(a, b)| (0..4).fold(0, |most, i| a[i].abs_diff(b[i]).max(most)))
}

/// Compares two pictures pixel by pixel. It panics if their lengths differ.
pub fn compare(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> Difference {
    let channels = a.as_flattened().iter().zip(b.as_flattened());
    let squares = channels.map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
    differences(a, b).fold(Difference { squares, ..Difference::default() }, |so_far, own| {
        Difference {
            largest: so_far.largest.max(own),
            outliers: so_far.outliers + usize::from(own > tolerance),
            squares,
        }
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
    differences(a, b).map(color).collect()
}
