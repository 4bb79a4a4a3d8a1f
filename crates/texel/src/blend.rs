//! Weighted sums of texels, one lookup a lane.

use crate::format::{Format, Words};
use crate::image::Kind;
use crate::store::Grid;
use crate::wrap::{Axis, Pair};
use crate::{Filter, Sampler, Wrap};
use gmath::simd::{Lanes, V2, V4};

#[derive(Clone, Copy)]
pub(crate) struct Blend<'a, L> {
    data: &'a [u32],
    format: Format,
    /// Of unpacked values.
    pub(crate) sum: V4<L>,
    /// The weights so far. The rest goes to the border.
    pub(crate) covered: L,
}

impl<'a, L: Lanes> Blend<'a, L> {
    #[inline(always)]
    pub(crate) fn new(data: &'a [u32], format: Format) -> Self {
        Self { data, format, sum: V4::uniform(0.0), covered: L::splat(0.0) }
    }

    #[inline(always)]
    fn add(&mut self, texel: Words<L>, weight: L) {
        let sum = self.format.unpack::<L>(texel).mul_add(weight, self.sum);
        // An infinite texel must not spoil a lookup in which it has no weight.
        self.sum = if self.format.kind == Kind::Float {
            V4::select(weight.equals(0.0), self.sum, sum)
        } else {
            sum
        };
    }

    /// Adds the texel at `index` and the next. It leaves [`covered`](Self::covered) to the caller.
    #[inline(always)]
    pub(crate) fn add_pair(&mut self, index: L::Int, weights: [L; 2]) {
        let [first, second] = self.format.read_pair::<L>(self.data, index);
        self.add(first, weights[0]);
        self.add(second, weights[1]);
    }

    #[inline(always)]
    pub(crate) fn add_texel(&mut self, index: L::Int, weight: L) {
        self.add(self.format.read::<L>(self.data, index), weight);
        self.covered += weight;
    }

    #[inline(always)]
    pub(crate) fn add_square(&mut self, grid: &Grid<L>, x: Pair<L>, y: Pair<L>, weight: L) {
        if self.format.is_rgba8() {
            let usual =
                Self { format: self.format.as_rgba8(), ..*self }.with_square(grid, x, y, weight);
            (self.sum, self.covered) = (usual.sum, usual.covered);
        } else {
            // One copy serves all other formats, to keep the code small.
            let (own, grid) = (*self, *grid);
            let other = L::outlined(
                #[inline(always)]
                move || own.with_square(&grid, x, y, weight),
            );
            (self.sum, self.covered) = (other.sum, other.covered);
        }
    }

    #[inline(always)]
    fn with_square(mut self, grid: &Grid<L>, x: Pair<L>, y: Pair<L>, weight: L) -> Self {
        let (index, upper, lower) =
            (grid.index(x.first, y.first), y.weights[0] * weight, y.weights[1] * weight);
        // Both rows are asked for first, so that their cache misses overlap.
        let ([a, b], [c, d]) = (
            self.format.read_pair::<L>(self.data, index),
            self.format.read_pair::<L>(self.data, index + grid.stride),
        );
        self.add(a, x.weights[0] * upper);
        self.add(b, x.weights[1] * upper);
        self.add(c, x.weights[0] * lower);
        self.add(d, x.weights[1] * lower);
        self.covered += (x.weights[0] + x.weights[1]) * (upper + lower);
        self
    }

    /// Adds one level's value at `uv`.
    #[inline(always)]
    pub(crate) fn add_filtered(
        &mut self,
        grid: &Grid<L>,
        uv: V2<L>,
        wrap: [Wrap; 2],
        filter: Filter,
        weight: L,
    ) {
        let (across, down) =
            (Axis { wrap: wrap[0], side: grid.size.x }, Axis { wrap: wrap[1], side: grid.size.y });
        match filter {
            Filter::Nearest => {
                let ((x, has_x), (y, has_y)) = (across.nearest(uv.x), down.nearest(uv.y));
                self.add_texel(grid.index(x, y), weight.keep(has_x & has_y));
            }
            Filter::Linear => self.add_square(grid, across.linear(uv.x), down.linear(uv.y), weight),
            Filter::BSpline | Filter::CatmullRom => {
                let (mut own, grid) = (*self, *grid);
                (self.sum, self.covered) = L::outlined(
                    #[inline(always)]
                    move || {
                        let (columns, rows) =
                            (across.cubic(uv.x, filter), down.cubic(uv.y, filter));
                        for row in rows {
                            own.add_square(&grid, columns[0], row, weight);
                            own.add_square(&grid, columns[1], row, weight);
                        }
                        (own.sum, own.covered)
                    },
                );
            }
        }
    }

    /// The linear RGBA, once the weights, with the border's, come to 1.
    #[inline(always)]
    pub(crate) fn finish(mut self, sampler: &Sampler) -> V4<L> {
        if self.format.kind != Kind::Float {
            // Rounding off the noise of the sum keeps what is opaque at exactly 1.
            let rounder = self.format.unit() * 32.0 + 32.0;
            self.sum.w = self.sum.w + rounder - rounder;
        }
        let value = self.sum * self.format.scales();
        if sampler.wrap[0] != Wrap::Border && sampler.wrap[1] != Wrap::Border {
            return self.format.complete(value, L::splat(1.0));
        }
        V4::splat(sampler.border)
            .mul_add(self.covered.one_minus(), self.format.complete(value, self.covered))
    }
}
