//! The ways to ask for lookups: one, a slice of them, or one in each lane.

use bytemuck::{Pod, Zeroable};
use gmath::simd::{IntLanes, LANES, Lanes, V4, prefetch};
use gmath::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

const LOOKUPS_PER_TASK: usize = 4096;
const AHEAD: usize = 4 * LANES;

/// A point of a [`Texture`](crate::Texture), and the patch around it that one pixel covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Lookup {
    /// The point.
    pub uv: Vec2,
    /// How `uv` changes for a step of one pixel to the right.
    pub dx: Vec2,
    /// How `uv` changes for a step of one pixel down.
    pub dy: Vec2,
}

impl Lookup {
    /// A lookup for a pixel of no size.
    pub const fn at(uv: Vec2) -> Self {
        Self { uv, dx: Vec2::ZERO, dy: Vec2::ZERO }
    }
}

/// A direction into an [`Environment`](crate::Environment), and the patch around it that one pixel covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Glance {
    /// The direction, of any length.
    pub direction: Vec3,
    /// How it changes for a step of one pixel to the right.
    pub dx: Vec3,
    /// How it changes for a step of one pixel down.
    pub dy: Vec3,
}

impl Glance {
    /// A lookup for a pixel of no size.
    pub const fn at(direction: Vec3) -> Self {
        Self { direction, dx: Vec3::ZERO, dy: Vec3::ZERO }
    }
}

/// Splits a batch into tasks for the current rayon pool.
pub(crate) fn in_tasks<T: Sync>(
    lookups: &[T],
    out: &mut [Vec4],
    task: impl Fn(&[T], &mut [Vec4]) + Sync,
) {
    assert_eq!(lookups.len(), out.len(), "each lookup needs a place for its result");
    let tasks = lookups.par_chunks(LOOKUPS_PER_TASK).zip(out.par_chunks_mut(LOOKUPS_PER_TASK));
    tasks.for_each(|(lookups, out)| task(lookups, out));
}

/// Answers lookups of `N` floats, a group at a time.
#[inline(always)]
pub(crate) fn in_groups<L: Lanes, const N: usize>(
    lookups: &[[f32; N]],
    out: &mut [Vec4],
    answer: impl Fn([L; N]) -> V4<L>,
) {
    for (lookups, out) in lookups.chunks(LANES).zip(out.chunks_mut(LANES)) {
        // A group takes too long for the processor to look ahead by itself.
        prefetch(lookups, AHEAD, LANES);
        prefetch(out, AHEAD, LANES);
        let mut columns = [L::splat(0.0); N];
        if let [only] = lookups {
            for (column, &value) in columns.iter_mut().zip(only) {
                *column = L::splat(value);
            }
        } else {
            let mut padded;
            let rows = if lookups.len() == LANES {
                lookups
            } else {
                padded = [[0.0; N]; LANES];
                padded[..lookups.len()].copy_from_slice(lookups);
                &padded
            };
            for (column, words) in
                columns.iter_mut().zip(L::Int::load_columns::<N>(bytemuck::cast_slice(rows)))
            {
                *column = L::from_bits(words);
            }
        }
        let rows = L::to_rows(answer(columns).to_array()).map(Vec4::from_array);
        match out {
            [only] => *only = rows[0],
            _ if out.len() == LANES => out.copy_from_slice(&rows),
            _ => out.copy_from_slice(&rows[..out.len()]),
        }
    }
}

/// Gives a map its four functions over plain values, from its two over lanes.
macro_rules! plain_lookups {
    ($map:ident, $lookup:ident, $point:ident, $lanes:ident, $len:literal) => {
        impl $map {
            /// One lookup. [`sample_all`](Self::sample_all) does sixteen in about the same time.
            pub fn sample(&self, sampler: &Sampler, lookup: $lookup) -> Vec4 {
                let mut out = [Vec4::ZERO];
                Batch::<{ 3 * $len }>(self, sampler, &[bytemuck::cast(lookup)], &mut out)
                    .dispatch();
                out[0]
            }

            /// Many lookups, on the current rayon pool if there are enough of them.
            ///
            /// # Panics
            ///
            /// If `out` is not as long as `lookups`.
            pub fn sample_all(&self, sampler: &Sampler, lookups: &[$lookup], out: &mut [Vec4]) {
                in_tasks(lookups, out, |lookups, out| {
                    Batch::<{ 3 * $len }>(self, sampler, bytemuck::cast_slice(lookups), out)
                        .dispatch()
                });
            }

            /// One lookup at a given mip level, which need not be whole. The sampler's bias and
            /// clamps apply, and its footprint does not.
            pub fn sample_level(&self, sampler: &Sampler, point: $point, level: f32) -> Vec4 {
                let mut out = [Vec4::ZERO];
                Batch(self, sampler, &[point.extend(level).to_array()], &mut out).dispatch();
                out[0]
            }

            /// Many lookups like [`sample_level`](Self::sample_level).
            ///
            /// # Panics
            ///
            /// If `out` is not as long as `lookups`.
            pub fn sample_all_levels(
                &self,
                sampler: &Sampler,
                lookups: &[($point, f32)],
                out: &mut [Vec4],
            ) {
                in_tasks(lookups, out, |lookups, out| {
                    let rows = lookups.iter().map(|&(point, level)| point.extend(level).to_array());
                    Batch(self, sampler, &Vec::from_iter(rows), out).dispatch();
                });
            }
        }

        /// Lookups of `N` floats: a point with its steps, or with its level.
        struct Batch<'a, const N: usize>(&'a $map, &'a Sampler, &'a [[f32; N]], &'a mut [Vec4]);

        impl<const N: usize> Kernel for Batch<'_, N> {
            type Output = ();

            #[inline(always)]
            fn run<L: Lanes>(self) {
                let Self(map, sampler, lookups, out) = self;
                in_groups::<L, N>(
                    lookups,
                    out,
                    #[inline(always)]
                    |columns| match columns.as_chunks::<$len>() {
                        (&[point, dx, dy], _) => {
                            let (dx, dy) = ($lanes::from_array(dx), $lanes::from_array(dy));
                            map.sample_lanes(sampler, $lanes::from_array(point), dx, dy)
                        }
                        (points, level) => {
                            map.sample_level_lanes(sampler, $lanes::from_array(points[0]), level[0])
                        }
                    },
                );
            }
        }
    };
}

pub(crate) use plain_lookups;
