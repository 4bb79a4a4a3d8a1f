//! Lookups from plain values and slices.

use crate::{Sampler, Texture};
use gmath::simd::{Kernel, LANES, Lanes, V2};
use gmath::{Vec2, Vec4};
use rayon::prelude::*;

const LOOKUPS_PER_TASK: usize = 4096;

/// A point of a texture, and the patch around it that one pixel covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lookup {
    /// The point.
    pub uv: Vec2,
    /// How `uv` changes for a step of one pixel to the right.
    pub dx: Vec2,
    /// How `uv` changes for a step of one pixel down.
    pub dy: Vec2,
}

impl Lookup {
    /// A lookup in the full image, for a pixel of no size.
    pub const fn at(uv: Vec2) -> Self {
        Self { uv, dx: Vec2::ZERO, dy: Vec2::ZERO }
    }
}

impl Texture {
    /// One lookup. [`sample_all`](Self::sample_all) does sixteen in about the same time.
    pub fn sample(&self, sampler: Sampler, lookup: Lookup) -> Vec4 {
        let mut out = [Vec4::ZERO];
        SampleAll { texture: self, sampler, lookups: &[lookup], out: &mut out }.dispatch();
        out[0]
    }

    /// Many lookups, on the current rayon pool if there are enough of them.
    ///
    /// # Panics
    ///
    /// If `out` is not as long as `lookups`.
    pub fn sample_all(&self, sampler: Sampler, lookups: &[Lookup], out: &mut [Vec4]) {
        assert_eq!(lookups.len(), out.len(), "each lookup needs a place for its result");
        let tasks = lookups.par_chunks(LOOKUPS_PER_TASK).zip(out.par_chunks_mut(LOOKUPS_PER_TASK));
        tasks.for_each(|(lookups, out)| {
            SampleAll { texture: self, sampler, lookups, out }.dispatch()
        });
    }
}

struct SampleAll<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    lookups: &'a [Lookup],
    out: &'a mut [Vec4],
}

impl Kernel for SampleAll<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (lookups, out) in self.lookups.chunks(LANES).zip(self.out.chunks_mut(LANES)) {
            let mut columns = [[[0.0; LANES]; 2]; 3];
            for lane in 0..LANES {
                let Lookup { uv, dx, dy } = lookups[lane.min(lookups.len() - 1)];
                for (column, value) in columns.iter_mut().zip([uv, dx, dy]) {
                    (column[0][lane], column[1][lane]) = (value.x, value.y);
                }
            }
            let [uv, dx, dy] = &columns;
            let (uv, dx, dy) = (V2::<L>::load(uv), V2::load(dx), V2::load(dy));
            let rows = L::to_rows(self.texture.sample_lanes(self.sampler, uv, dx, dy).to_array());
            for (out, row) in out.iter_mut().zip(rows) {
                *out = row.into();
            }
        }
    }
}
