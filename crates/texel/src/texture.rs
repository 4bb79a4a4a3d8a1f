//! A flat image with its mip chain.

use crate::blend::Blend;
use crate::footprint::{self, Probe, Spread};
use crate::format::Format;
use crate::lookup::{in_groups, in_tasks, plain_lookups};
use crate::store::{Grid, Store};
use crate::{Error, Filter, Footprint, Image, Lookup, Mips, Sample, Sampler, Wrap, ewa};
use gmath::simd::{Kernel, LANES, Lanes, Real, V2, V4};
use gmath::{Vec2, Vec4};

/// An image of any size with its mip chain, down to one texel.
#[derive(Clone, Debug)]
pub struct Texture(Store);

impl Texture {
    /// Copies `image` and builds its chain, on the current rayon pool. A [`Content`](crate::Content)
    /// will do for `mips`.
    ///
    /// # Errors
    ///
    /// If the image's size or channels are out of range, or are not those of its slice.
    pub fn new<T: Sample>(image: Image<T>, mips: impl Into<Mips>) -> Result<Self, Error> {
        let mut store = Store::new(&[image], &mips.into())?;
        store.wrap_margins();
        Ok(Self(store))
    }

    /// The number of mip levels, the full image included.
    pub fn level_count(&self) -> usize {
        self.0.layouts.len()
    }

    /// The width and the height of the full image.
    pub fn size(&self) -> [u32; 2] {
        self.0.size().to_array().map(|side| side as u32)
    }

    /// The mip level of an isotropic lookup with no bias: the base-2 logarithm of the longer column of
    /// the Jacobian, in texels, within the levels that there are.
    ///
    /// ```
    /// # use texel::{Content, Image, Texture, gmath::simd::V2};
    /// let texture = Texture::new(Image::new(64, 64, &[[0u8; 1]; 4096]), Content::Data)?;
    /// assert_eq!(texture.level(V2::new(1.0f32 / 16.0, 0.0), V2::new(0.0, 1.0 / 64.0)), 2.0);
    /// # Ok::<(), texel::Error>(())
    /// ```
    #[inline(always)]
    pub fn level<R: Real>(&self, dx: V2<R>, dy: V2<R>) -> R {
        let size = self.0.size();
        (footprint::squared_longer(dx * size, dy * size).log2() * 0.5).clamp(0.0, self.0.coarsest)
    }

    /// Filters the texture around `uv`, for a pixel across which `uv` changes by `dx` and `dy`.
    ///
    /// This is the form for shaders and other [kernels](gmath::simd::Kernel). Outside them, use
    /// [`sample_all`](Self::sample_all). Bilinear and trilinear lookups in RGBA8 are compiled into
    /// the caller, and the rest are calls.
    #[inline(always)]
    pub fn sample_lanes<L: Lanes>(
        &self,
        sampler: &Sampler,
        uv: V2<L>,
        dx: V2<L>,
        dy: V2<L>,
    ) -> V4<L> {
        if self.0.format.is_rgba8()
            & sampler.is_plain()
            & (sampler.footprint == Footprint::Isotropic)
        {
            let (format, sampler) =
                (self.0.format.as_rgba8(), sampler.as_plain(Footprint::Isotropic));
            return self.filter(format, &sampler, uv, Spread::Steps(dx, dy));
        }
        V4::load(&self.call(sampler, &[uv.to_arrays(), dx.to_arrays(), dy.to_arrays()], false))
    }

    /// [`sample_level`](Self::sample_level) for shaders and other kernels.
    #[inline(always)]
    pub fn sample_level_lanes<L: Lanes>(&self, sampler: &Sampler, uv: V2<L>, level: L) -> V4<L> {
        let level = [level.to_array(); 2];
        V4::load(&self.call(sampler, &[uv.to_arrays(), level, level], true))
    }

    #[inline(never)]
    fn call(
        &self,
        sampler: &Sampler,
        vectors: &[[[f32; LANES]; 2]; 3],
        has_level: bool,
    ) -> [[f32; LANES]; 4] {
        Call { texture: self, sampler, vectors, has_level }.dispatch()
    }

    /// Here the spread is in uv.
    #[inline(always)]
    fn filter<L: Lanes>(
        &self,
        format: Format,
        sampler: &Sampler,
        uv: V2<L>,
        spread: Spread<L>,
    ) -> V4<L> {
        let (blend, size) = (Blend::new(&self.0.data, format), self.0.size());
        let (steps, spread) = match spread {
            Spread::Steps(dx, dy) => ([dx, dy], Spread::Steps(dx * size, dy * size)),
            level => ([V2::uniform(0.0); 2], level),
        };
        let mut probe = Flat { blend, wrap: sampler.wrap, uv, steps };
        match (spread, sampler.footprint) {
            (Spread::Steps(dx, dy), Footprint::Ewa) => {
                ewa::look_up(&self.0, sampler, uv, [dx, dy], &mut probe.blend)
            }
            _ => footprint::look_up(&self.0, sampler, spread, &mut probe),
        }
        probe.blend.finish(sampler)
    }
}

plain_lookups!(Texture, Lookup, Vec2, V2, 2);

struct Flat<'a, L> {
    blend: Blend<'a, L>,
    wrap: [Wrap; 2],
    uv: V2<L>,
    steps: [V2<L>; 2],
}

impl<L: Lanes> Probe<L> for Flat<'_, L> {
    #[inline(always)]
    fn add(&mut self, grid: &Grid<L>, offset: Option<V2<L>>, filter: Filter, weight: L) {
        let ([dx, dy], mut uv) = (self.steps, self.uv);
        if let Some(offset) = offset {
            uv = dy.mul_add(offset.y, dx.mul_add(offset.x, uv));
        }
        self.blend.add_filtered(grid, uv, self.wrap, filter, weight);
    }
}

/// Lookups of any kind, compiled here once.
struct Call<'a> {
    texture: &'a Texture,
    sampler: &'a Sampler,
    /// The points, then the steps or the level.
    vectors: &'a [[[f32; LANES]; 2]; 3],
    has_level: bool,
}

impl Kernel for Call<'_> {
    type Output = [[f32; LANES]; 4];

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self { texture, sampler, vectors: [uv, dx, dy], has_level } = self;
        let (format, uv, dx, dy) =
            (texture.0.format, V2::<L>::load(uv), V2::<L>::load(dx), V2::<L>::load(dy));
        let spread = if has_level { Spread::Level(dx.x) } else { Spread::Steps(dx, dy) };
        // The usual cases get a copy each, in which most choices are gone.
        match (format.is_rgba8(), sampler.is_plain() && !has_level, sampler.footprint) {
            (true, true, Footprint::Anisotropic(most)) => L::outlined(
                #[inline(always)]
                || {
                    texture.filter(
                        format.as_rgba8(),
                        &sampler.as_plain(Footprint::Anisotropic(most)),
                        uv,
                        Spread::Steps(dx, dy),
                    )
                },
            ),
            (true, true, Footprint::Ewa) => L::outlined(
                #[inline(always)]
                || {
                    texture.filter(
                        format.as_rgba8(),
                        &sampler.as_plain(Footprint::Ewa),
                        uv,
                        Spread::Steps(dx, dy),
                    )
                },
            ),
            _ => L::outlined(
                #[inline(always)]
                || texture.filter(format, sampler, uv, spread),
            ),
        }
        .to_arrays()
    }
}
