//! Running lane code over every pixel of a picture.

use gmath::simd::{Kernel, LANES, Lanes, V4};
use rayon::prelude::*;

const RUN: usize = 1024 * LANES;

/// What turns sixteen colours into sixteen pixels of some kind.
pub(crate) trait Operation: Sync {
    type Pixel: Copy + Send;

    fn apply<L: Lanes>(&self, colors: V4<L>) -> [Self::Pixel; LANES];
}

/// It panics if the lengths differ.
pub(crate) fn convert<O: Operation>(operation: &O, from: &[[f32; 4]], to: &mut [O::Pixel]) {
    assert_eq!(from.len(), to.len(), "each pixel needs a place");
    (from.par_chunks(RUN).zip(to.par_chunks_mut(RUN)))
        .for_each(|(from, to)| Convert { operation, from, to }.dispatch());
}

struct Convert<'a, O: Operation> {
    operation: &'a O,
    from: &'a [[f32; 4]],
    to: &'a mut [O::Pixel],
}

impl<O: Operation> Kernel for Convert<'_, O> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (from, to) in self.from.chunks(LANES).zip(self.to.chunks_mut(LANES)) {
            let mut padded;
            let rows = match from.first_chunk() {
                Some(rows) => rows,
                None => {
                    padded = [[0.0; 4]; LANES];
                    padded[..from.len()].copy_from_slice(from);
                    &padded
                }
            };
            let pixels = self.operation.apply(V4::from_array(L::load_rows(rows)));
            match to.first_chunk_mut() {
                Some(whole) => *whole = pixels,
                None => to.copy_from_slice(&pixels[..to.len()]),
            }
        }
    }
}
