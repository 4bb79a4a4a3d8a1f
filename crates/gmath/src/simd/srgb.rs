//! sRGB bytes as linear light in 16 bits, in the forms in which each instruction set finds them.

/// Quadratics `c0 + x (c1 + c2 x) / 256`, within a thirtieth of an sRGB step and 1/16,000 of the
/// curve. There are eight, so that AVX2 can pick each coefficient with one byte shuffle.
pub(super) const PIECES: [[i32; 3]; 8] = [
    [0, 5136, -4],
    [69, 1697, 165],
    [194, -578, 206],
    [741, -5462, 249],
    [1780, -11_378, 282],
    [3845, -19_845, 316],
    [7909, -32_071, 352],
    [13_072, -44_231, 380],
];

/// A byte's piece is found by the upper half of the byte plus this, so that the first piece is just
/// the straight part of the curve.
pub(super) const LEAD: u8 = 5;
pub(super) const PIECE_OF: [u8; 16] = [0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6, 7, 7];

pub(super) static TABLE: [u32; 256] = {
    let (mut table, mut x) = ([0; 256], 0);
    while x < 256 {
        let [c0, c1, c2] =
            PIECES[PIECE_OF[((x as u8).saturating_add(LEAD) >> 4) as usize] as usize];
        table[x as usize] = (c0 + x * (c1 + c2 * x) / 256) as u32;
        x += 1;
    }
    table
};

/// The table's low bytes, then its high ones: small enough to search inside AVX-512 registers.
#[cfg(target_arch = "x86_64")]
pub(super) static HALVES: super::Aligned<[[u8; 256]; 2]> = {
    let (mut halves, mut x) = ([[0; 256]; 2], 0);
    while x < 256 {
        (halves[0][x], halves[1][x]) = (TABLE[x] as u8, (TABLE[x] >> 8) as u8);
        x += 1;
    }
    super::Aligned(halves)
};
