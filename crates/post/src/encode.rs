use gmath::color::Encoding;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, V4};
use rayon::prelude::*;

/// Turns linear, premultiplied RGBA into bytes with straight alpha, as a PNG holds them. Channels
/// are clamped to 0..=1.
pub fn encode(pixels: &[[f32; 4]], encoding: Encoding) -> Vec<[u8; 4]> {
    const RUN: usize = 1024 * LANES;
    let mut bytes = vec![[0; 4]; pixels.len()];
    (pixels.par_chunks(RUN).zip(bytes.par_chunks_mut(RUN)))
        .for_each(|(pixels, bytes)| Encode { pixels, bytes, encoding }.dispatch());
    bytes
}

struct Encode<'a> {
    pixels: &'a [[f32; 4]],
    bytes: &'a mut [[u8; 4]],
    encoding: Encoding,
}

impl Kernel for Encode<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (pixels, bytes) in self.pixels.chunks(LANES).zip(self.bytes.chunks_mut(LANES)) {
            let mut padded;
            let rows = match pixels.first_chunk() {
                Some(rows) => rows,
                None => {
                    padded = [[0.0; 4]; LANES];
                    padded[..pixels.len()].copy_from_slice(pixels);
                    &padded
                }
            };
            let color = V4::from_array(L::load_rows(rows));
            let straight = (color.truncate() * color.w.recip()).keep(color.w.greater(0.0));
            let words = self.encoding.pack(straight.extend(color.w)).to_unsigned();
            bytes.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
        }
    }
}
