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
        let (along_x, along_y) = ((dx * size).dot(dx * size), (dy * size).dot(dy * size));
        // Not `max`, whose answer to NaN depends on the instruction set.
        let is_tall = along_x.less(along_y);
        let mut stretch_squared = L::select(is_tall, along_y, along_x);
        let minified = stretch_squared.greater(1.0);
        // Vulkan's scheme, except that probes are never closer together than about a texel.
        let mut probes = L::splat(1.0);
        if sampler.anisotropy > 1 {
            let narrow_squared = L::select(is_tall, along_x, along_y).clamp(1.0, f32::MAX);
            let ratio = (stretch_squared / narrow_squared)
                .sqrt()
                .clamp(1.0, f32::from(sampler.anisotropy.min(16)));
            (probes, stretch_squared) = (-(-ratio).floor(), stretch_squared / (ratio * ratio));
        }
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

        let (mut sum, mut weight) = (V4::uniform(0.0), blend.one_minus());
        for _ in 0..if blend.greater(0.0).any() { 2 } else { 1 } {
            let grid = Grid::of(self, level);
            if sampler.anisotropy <= 1 {
                sum = self.filter_level(sampler.wrap, uv, &grid, nearest).mul_add(weight, sum);
            } else {
                let step = (V2::select(is_tall, dy, dx) * (probes + 1.0).recip())
                    .keep(probes.greater(1.0));
                let (first, share) = (probes.one_minus() * 0.5, weight / probes);
                for probe in 0..probes.max_lane() as u32 {
                    let (uv, share) = (
                        step.mul_add(first + probe as f32, uv),
                        share.keep(probes.greater(probe as f32)),
                    );
                    sum = self.filter_level(sampler.wrap, uv, &grid, nearest).mul_add(share, sum);
                }
            }
            (level, weight) = ((level + 1.0).min(coarsest), blend);
        }
        self.decoder.scale(sum)
    }

    /// Unscaled values from one level: bilinear, but for the lanes of `nearest`.
    #[inline(always)]
    fn filter_level<L: Lanes>(
        &self,
        wrap: [Wrap; 2],
        uv: V2<L>,
        grid: &Grid<L>,
        nearest: L::Mask,
    ) -> V4<L> {
        let x = texel_position(wrap[0].fold(uv.x), grid.size.x, wrap[0], nearest);
        let y = texel_position(wrap[1].fold(uv.y), grid.size.y, wrap[1], nearest);
        let (left, top) = (x.floor(), y.floor());
        let index = grid.first + top.to_int() * grid.stride + left.to_int();
        if nearest.all() {
            return self.decoder.unpack(L::Int::gather(&self.texels, index));
        }
        let [a, b] = L::Int::gather_pairs(&self.texels, index);
        let [c, d] = L::Int::gather_pairs(&self.texels, index + grid.stride);
        let upper = self.decoder.unpack::<L>(a).lerp(self.decoder.unpack(b), x - left);
        let lower = self.decoder.unpack::<L>(c).lerp(self.decoder.unpack(d), x - left);
        upper.lerp(lower, y - top)
    }
}

/// Where each lane's mip level is among the texels.
struct Grid<L: Lanes> {
    size: V2<L>,
    first: L::Int,
    stride: L::Int,
}

impl<L: Lanes> Grid<L> {
    #[inline(always)]
    fn of(texture: &Texture, level: L) -> Self {
        let shrink = (-level).whole_exp2();
        let width = (shrink * texture.layouts[0].width as f32).floor().max(1.0);
        let height = (shrink * texture.layouts[0].height as f32).floor().max(1.0);
        let first = L::Int::load(&texture.first_texels).permute(level.to_int());
        Self { size: V2::new(width, height), first, stride: width.to_int() + 2 }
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
