/// How two pictures differ. A pixel's difference is that of its most different channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Difference {
    /// The greatest difference of any pixel.
    pub largest: u8,
    /// How many pixels differ by more than the tolerance.
    pub outliers: usize,
}

fn differences<'a>(a: &'a [[u8; 4]], b: &'a [[u8; 4]]) -> impl Iterator<Item = u8> + 'a {
    assert_eq!(a.len(), b.len(), "only pictures of one size can be compared");
    a.iter().zip(b).map(|(a, b)| (0..4).fold(0, |most, i| a[i].abs_diff(b[i]).max(most)))
}

/// Compares two pictures pixel by pixel. It panics if their lengths differ.
pub fn compare(a: &[[u8; 4]], b: &[[u8; 4]], tolerance: u8) -> Difference {
    differences(a, b).fold(Difference::default(), |so_far, own| Difference {
        largest: so_far.largest.max(own),
        outliers: so_far.outliers + usize::from(own > tolerance),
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
