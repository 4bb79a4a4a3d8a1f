//! Images of all directions: cube maps and latitude-longitude maps.

use crate::blend::Blend;
use crate::footprint::{self, Probe, Spread};
use crate::lookup::{in_groups, in_tasks, plain_lookups};
use crate::store::{Grid, Store};
use crate::wrap::{Axis, Pair};
use crate::{Error, Filter, Footprint, Glance, Image, Mips, Sample, Sampler, Wrap, cube, lat_long};
use gmath::simd::{Kernel, LANES, Lanes, V2, V3, V4};
use gmath::{Vec3, Vec4};

/// The greatest side of a cube map's faces.
pub const MAX_CUBE_SIDE: u32 = 8000;

/// An image of all directions with its mip chain, which has no seam at any level.
///
/// A sampler's wrap has no meaning here. Its cubic filters count as [`Filter::Linear`], and
/// [`Footprint::Ewa`] counts as 16 times anisotropic.
///
/// ```
/// use texel::gmath::Vec3;
/// use texel::{Content, Environment, Glance, Image, Sampler};
///
/// let (sky, ground) = ([0.5, 1.0, 4.0], [0.25; 3]);
/// let world = Environment::lat_long(Image::new(2, 2, &[sky, sky, ground, ground]), Content::Color)?;
/// assert_eq!(world.sample(&Sampler::TRILINEAR, Glance::at(Vec3::Y)).z, 4.0);
/// # Ok::<(), texel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Environment {
    store: Store,
    is_cube: bool,
}

impl Environment {
    /// A cube map from its faces towards +X, -X, +Y, -Y, +Z and -Z, turned as Vulkan and OpenGL have them.
    ///
    /// # Errors
    ///
    /// If a face is no valid image, or they are not equal squares of up to [`MAX_CUBE_SIDE`].
    pub fn cube<T: Sample>(faces: [Image<T>; 6], mips: impl Into<Mips>) -> Result<Self, Error> {
        let (side, channels) = (faces[0].size[0], faces[0].channels);
        if side > MAX_CUBE_SIDE
            || faces.iter().any(|face| (face.size, face.channels) != ([side; 2], channels))
        {
            return Err(Error::CubeFaces);
        }
        let mips = Mips { wrap: [Wrap::Clamp; 2], ..mips.into() };
        let mut store = Store::new(&faces, &mips)?;
        cube::fill_margins::<T>(&mut store, &mips)?;
        Ok(Self { store, is_cube: true })
    }

    /// A map whose top edge is +Y and whose middle is -Z, with +X a quarter of its width to the right.
    ///
    /// # Errors
    ///
    /// If the image's size or channels are out of range, or are not those of its slice.
    pub fn lat_long<T: Sample>(image: Image<T>, mips: impl Into<Mips>) -> Result<Self, Error> {
        let mips = Mips { wrap: [Wrap::Repeat, Wrap::Mirror], ..mips.into() };
        let mut store = Store::new(&[image], &mips)?;
        lat_long::fill_margins::<T>(&mut store, &mips)?;
        Ok(Self { store, is_cube: false })
    }

    /// The number of mip levels, the full images included.
    pub fn level_count(&self) -> usize {
        self.store.layouts.len()
    }

    /// [`sample`](Self::sample) for shaders and other [kernels](gmath::simd::Kernel).
    #[inline(always)]
    pub fn sample_lanes<L: Lanes>(
        &self,
        sampler: &Sampler,
        direction: V3<L>,
        dx: V3<L>,
        dy: V3<L>,
    ) -> V4<L> {
        V4::load(&self.call(
            sampler,
            &[direction.to_arrays(), dx.to_arrays(), dy.to_arrays()],
            false,
        ))
    }

    /// [`sample_level`](Self::sample_level) for shaders and other kernels.
    #[inline(always)]
    pub fn sample_level_lanes<L: Lanes>(
        &self,
        sampler: &Sampler,
        direction: V3<L>,
        level: L,
    ) -> V4<L> {
        let level = [level.to_array(); 3];
        V4::load(&self.call(sampler, &[direction.to_arrays(), level, level], true))
    }

    #[inline(never)]
    fn call(
        &self,
        sampler: &Sampler,
        vectors: &[[[f32; LANES]; 3]; 3],
        has_level: bool,
    ) -> [[f32; LANES]; 4] {
        Call { map: self, sampler, vectors, has_level }.dispatch()
    }
}

plain_lookups!(Environment, Glance, Vec3, V3, 3);

struct Call<'a> {
    map: &'a Environment,
    sampler: &'a Sampler,
    /// The directions, then the steps or the level.
    vectors: &'a [[[f32; LANES]; 3]; 3],
    has_level: bool,
}

impl Kernel for Call<'_> {
    type Output = [[f32; LANES]; 4];

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self {
            map: map @ Environment { store, is_cube },
            sampler,
            vectors: [direction, dx, dy],
            has_level,
        } = self;
        let (direction, dx, dy) = (V3::<L>::load(direction), V3::<L>::load(dx), V3::<L>::load(dy));
        let level = dx.x;
        // With its longest component at 1, no square of a direction overflows.
        let scale = direction.abs().max_component().recip();
        let is_sound = (direction * scale).is_finite() & direction.is_finite();
        let direction = V3::select(is_sound, direction * scale, V3::splat(Vec3::X));
        let steps = [(dx * scale).keep(is_sound), (dy * scale).keep(is_sound)];
        let spread = match (has_level, is_cube) {
            (true, _) => Spread::Level(level),
            (_, true) => Spread::Steps(
                cube::step(direction, steps[0]) * store.size(),
                cube::step(direction, steps[1]) * store.size(),
            ),
            (_, false) => Spread::Steps(
                lat_long::step(direction, steps[0]) * store.size(),
                lat_long::step(direction, steps[1]) * store.size(),
            ),
        };
        let footprint = if sampler.footprint == Footprint::Ewa {
            Footprint::Anisotropic(16)
        } else {
            sampler.footprint
        };
        let sampler = &Sampler { footprint, ..sampler.wrapping(Wrap::Clamp) };
        let mut probe =
            Round { map, blend: Blend::new(&store.data, store.format), direction, steps };
        footprint::look_up(store, sampler, spread, &mut probe);
        probe.blend.finish(sampler).to_arrays()
    }
}

struct Round<'a, L> {
    map: &'a Environment,
    blend: Blend<'a, L>,
    direction: V3<L>,
    steps: [V3<L>; 2],
}

impl<L: Lanes> Probe<L> for Round<'_, L> {
    #[inline(always)]
    fn add(&mut self, grid: &Grid<L>, offset: Option<V2<L>>, filter: Filter, weight: L) {
        let ([dx, dy], mut direction, mut grid) = (self.steps, self.direction, *grid);
        if let Some(offset) = offset {
            let moved = dy.mul_add(offset.y, dx.mul_add(offset.x, direction));
            direction = V3::select(moved.is_finite(), moved, direction);
        }
        let uv = if self.map.is_cube {
            let (face, uv) = cube::project(direction);
            grid.first = grid.first + face.to_int() * self.map.store.chain_len as i32;
            uv
        } else {
            lat_long::project(direction)
        };
        if filter == Filter::Nearest {
            let [across, down] =
                [grid.size.x, grid.size.y].map(|side| Axis { wrap: Wrap::Clamp, side });
            return self
                .blend
                .add_texel(grid.index(across.nearest(uv.x).0, down.nearest(uv.y).0), weight);
        }
        let (x, mut y) = (
            uv.x.saturate().mul_add(grid.size.x, -0.5),
            uv.y.saturate().mul_add(grid.size.y, -0.5),
        );
        if !self.map.is_cube {
            y = lat_long::stretch_to_poles(y, grid.size.y);
        }
        self.blend.add_square(&grid, Pair::around(x), Pair::around(y), weight);
    }
}
