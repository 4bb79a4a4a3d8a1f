//! Choosing mip levels and blending their texels, one lookup a lane.

use crate::{Filter, Sampler, Texture, Wrap};
use gmath::Vec2;
use gmath::simd::{IntLanes, Lanes, Mask, V2, V4};

impl Texture {
    /// Filters the texture around `uv`, for a pixel across which `uv` changes by `dx` and `dy`.
    ///
    /// This is the form for shaders and other [kernels](gmath::simd::Kernel). Outside them, use
    /// [`sample_all`](Self::sample_all).
    #[inline(always)]
    pub fn sample_lanes<L: Lanes>(
        &self,
        sampler: Sampler,
        uv: V2<L>,
        dx: V2<L>,
        dy: V2<L>,
    ) -> V4<L> {
        let size = Vec2::new(self.layouts[0].width as f32, self.layouts[0].height as f32);
        let (dx, dy) = (dx * size, dy * size);
        let (along_x, along_y) = (dx.dot(dx), dy.dot(dy));
        // Not `max`, whose answer to NaN depends on the instruction set.
        let stretch_squared = L::select(along_x.less(along_y), along_y, along_x);
        let minified = stretch_squared.greater(1.0);
        let nearest = match (sampler.magnify, sampler.minify) {
            (Filter::Nearest, Filter::Nearest) => Mask::from_bits(u32::MAX),
            (Filter::Nearest, Filter::Linear) => !minified,
            (Filter::Linear, Filter::Nearest) => minified,
            (Filter::Linear, Filter::Linear) => Mask::from_bits(0),
        };

        let (mut level, mut blend) = (L::splat(0.0), L::splat(0.0));
        let coarsest = (self.layouts.len() - 1) as f32;
        if let Some(between) = sampler.levels
            && minified.any()
        {
            let exact = (stretch_squared.log2() * 0.5).clamp(0.0, coarsest);
            if between == Filter::Linear {
                level = exact.floor();
                blend = exact - level;
            } else {
                level = -(-exact + 0.5).floor();
            }
        }

        let uv = V2::new(sampler.wrap[0].fold(uv.x), sampler.wrap[1].fold(uv.y));
        let mut sum = V4::uniform(0.0);
        let mut weight = blend.one_minus();
        for _ in 0..if blend.greater(0.0).any() { 2 } else { 1 } {
            sum = self.filter_level(sampler.wrap, uv, level, nearest).mul_add(weight, sum);
            (level, weight) = ((level + 1.0).min(coarsest), blend);
        }
        self.decoder.scale(sum)
    }

    /// Unscaled values at folded coordinates: bilinear, but for the lanes of `nearest`.
    #[inline(always)]
    fn filter_level<L: Lanes>(
        &self,
        wrap: [Wrap; 2],
        uv: V2<L>,
        level: L,
        nearest: L::Mask,
    ) -> V4<L> {
        let shrink = (-level).whole_exp2();
        let width = (shrink * self.layouts[0].width as f32).floor().max(1.0);
        let height = (shrink * self.layouts[0].height as f32).floor().max(1.0);
        let x = texel_position(uv.x, width, wrap[0], nearest);
        let y = texel_position(uv.y, height, wrap[1], nearest);
        let (left, top, stride) = (x.floor(), y.floor(), width.to_int() + 2);
        let first = L::Int::load(&self.first_texels).permute(level.to_int());
        let index = first + top.to_int() * stride + left.to_int();
        if nearest.all() {
            return self.decoder.unpack(L::Int::gather(&self.texels, index));
        }
        let [a, b] = L::Int::gather_pairs(&self.texels, index);
        let [c, d] = L::Int::gather_pairs(&self.texels, index + stride);
        let upper = self.decoder.unpack::<L>(a).lerp(self.decoder.unpack(b), x - left);
        let lower = self.decoder.unpack::<L>(c).lerp(self.decoder.unpack(d), x - left);
        upper.lerp(lower, y - top)
    }
}

/// Where a folded coordinate lies, counted so that texel centres are whole numbers.
#[inline(always)]
fn texel_position<L: Lanes>(coordinate: L, side: L, wrap: Wrap, nearest: L::Mask) -> L {
    let mut position = coordinate.mul_add(side, -0.5);
    // Only a repeating texture blends with the border, which holds the opposite edge.
    if wrap != Wrap::Repeat {
        position = position.max(0.0).min(side - 1.0);
    }
    if nearest.any() {
        position = L::select(nearest, (coordinate * side).floor().min(side - 1.0), position);
    }
    position
}
