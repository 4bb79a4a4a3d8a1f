//! Whitted's recursive ray tracer, run breadth first so that every ray travels in a batch.

mod bounce;
mod details;
mod look;
mod occlusion;
mod paths;
mod sampling;
mod shadow;
mod site;
mod worker;

pub use look::Look;
pub use occlusion::Occlusion;
pub use sampling::Sampling;

use crate::{Bvh, Error, Filter, Query};
use gmath::simd::Kernel;
use gmath::{Camera, Vec3, Vec4};
use rayon::prelude::*;
use shade::{Light, Materials, Needs, Sky};
use std::sync::{Mutex, PoisonError};

/// The greatest [`Whitted::max_depth`]; more counts as this.
pub const MAX_DEPTH: u32 = 64;

/// A scene and the rules for drawing it with shadows, mirrors and glass.
///
/// ```
/// use trace::gmath::{Camera, Vec3};
/// use trace::shade::{Light, Material};
/// use trace::{Bvh, Geometry, Sphere, Whitted};
///
/// let bvh = Bvh::build(&[Geometry::spheres(&[Sphere { center: Vec3::ZERO, radius: 1.0 }])])?;
/// let materials = [Material::matte(Vec3::new(1.0, 0.5, 0.0))];
/// let lights = [Light::Directional { direction: -Vec3::Z, color: Vec3::ONE }];
/// let camera = Camera::perspective(0.6, 1.0).look_at(5.0 * Vec3::Z, Vec3::ZERO, Vec3::Y);
///
/// let mut pixels = vec![[0.0; 4]; 33 * 33];
/// Whitted::new(&bvh, &materials[..], &lights).render(&camera, [33, 33], &mut pixels)?;
/// assert_eq!(pixels[16 * 33 + 16], [1.0, 0.5, 0.0, 1.0]);
/// # Ok::<(), trace::Error>(())
/// ```
#[non_exhaustive]
pub struct Whitted<'a, M: ?Sized> {
    /// The geometry, with any mask or cut-out filter.
    pub query: Query<'a>,
    /// Stands in for the query's filter when a ray other than a shadow ray first hits the back of
    /// something. That makes cut-out geometry one-sided at no cost to rays that hit a front.
    pub back_filter: Option<&'a Filter<'a>>,
    /// What surfaces are made of.
    pub materials: &'a M,
    /// For each geometry id, its material and its vertex data. While this is empty, an id is the
    /// number of a material.
    pub looks: &'a [Look<'a>],
    /// What shines on the surfaces. Lights themselves are not seen.
    pub lights: &'a [Light],
    /// What a ray sees that hits nothing. Black at first.
    pub sky: Sky,
    /// What an eye ray sees instead of the sky if it hits nothing, or only what is
    /// [see-through](shade::Surface::see_through), as premultiplied RGBA.
    pub background: Option<Vec4>,
    /// The eye rays of each pixel. One at first.
    pub sampling: Sampling,
    /// The most rays in a row, counting the eye ray: 1 means no bounces. 8 at first.
    pub max_depth: u32,
    /// A bounce that would count for less of its sample than this is not traced, and nor is a shadow
    /// ray that glass has dimmed to this. 1/512 at first.
    pub min_weight: f32,
    /// [`Shadows::Tinted`] at first.
    pub shadows: Shadows,
    /// What shades ambient light. Nothing at first.
    pub occlusion: Option<Occlusion>,
    /// The number of this picture among some that will be averaged. Blurred bounces and occlusion
    /// take other directions in each, evenly spread.
    pub round: u32,
}

/// What happens to light on its way to a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shadows {
    /// Nothing.
    None,
    /// Anything stops it, even glass.
    Opaque,
    /// It goes straight through what transmits, and takes on its colour.
    #[default]
    Tinted,
}

/// The rays of one picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// From the camera.
    pub eye: u64,
    /// Those of them that hit something.
    pub eye_hits: u64,
    /// In a mirror direction.
    pub reflect: u64,
    /// Through a surface.
    pub refract: u64,
    /// To a light, from a surface that faces it. Each counts once, whatever it passes through.
    pub shadow: u64,
}

impl std::ops::Add for RayCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            eye: self.eye + other.eye,
            eye_hits: self.eye_hits + other.eye_hits,
            reflect: self.reflect + other.reflect,
            refract: self.refract + other.refract,
            shadow: self.shadow + other.shadow,
        }
    }
}

impl<'a, M: Materials + ?Sized> Whitted<'a, M> {
    /// A scene with the settings that each field names.
    pub fn new(bvh: &'a Bvh, materials: &'a M, lights: &'a [Light]) -> Self {
        Self {
            query: bvh.query(),
            back_filter: None,
            materials,
            looks: &[],
            lights,
            sky: Sky::uniform(Vec3::ZERO),
            background: None,
            sampling: Sampling::Fixed(1),
            max_depth: 8,
            min_weight: 1.0 / 512.0,
            shadows: Shadows::default(),
            occlusion: None,
            round: 0,
        }
    }

    /// Fills `pixels` with linear, premultiplied RGBA, row by row from the top. The result does not
    /// depend on the number of threads in the current rayon pool.
    ///
    /// # Errors
    ///
    /// If `pixels` is not `width * height` long, or a geometry has no usable look or material.
    pub fn render(
        &self,
        camera: &Camera,
        size: [u32; 2],
        pixels: &mut [[f32; 4]],
    ) -> Result<RayCounts, Error> {
        self.render_region(camera, size, [[0; 2], size], pixels)
    }

    /// Like [`render`](Self::render), for just a part of the picture: its corner and its size. With
    /// fixed sampling its pixels are exactly those of the whole, if each of its sides is at a multiple
    /// of 32 or at the picture's edge.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn render_region(
        &self,
        camera: &Camera,
        size: [u32; 2],
        [corner, [width, height]]: [[u32; 2]; 2],
        pixels: &mut [[f32; 4]],
    ) -> Result<RayCounts, Error> {
        if pixels.is_empty() || u64::from(width) * u64::from(height) != pixels.len() as u64 {
            return Err(Error::PictureSize { width, height, length: pixels.len() });
        }
        look::validate(self.query.bvh, self.looks, self.materials.count())?;
        let mut needs = Needs::default();
        for own in (0..self.materials.count()).map(|material| self.materials.needs(material)) {
            needs.transmission |= own.transmission;
            needs.absorption |= own.absorption;
            needs.uv |= own.uv | own.details;
            needs.details |= own.details;
        }
        let pass = |samples: u32, chosen: Option<&[bool]>, pixels: &mut [[f32; 4]]| {
            let pattern = &sampling::pattern(samples);
            let job = Job {
                scene: self,
                needs,
                camera,
                size,
                corner,
                width: width as usize,
                pattern,
                chosen,
            };
            let tiles = Mutex::new(sampling::tiles(pixels, width as usize));
            let next_tile = &|| tiles.lock().unwrap_or_else(PoisonError::into_inner).next();
            (0..rayon::current_num_threads())
                .into_par_iter()
                .with_max_len(1)
                .map(|_| worker::Shift { job: &job, next_tile }.dispatch())
                .reduce(RayCounts::default, |a, b| a + b)
        };
        Ok(match self.sampling {
            Sampling::Fixed(samples) => pass(samples, None, pixels),
            Sampling::Adaptive { samples, contrast } => {
                let first = pass(1, None, pixels);
                let chosen = sampling::contrasting(pixels, width as usize, contrast);
                first + pass(samples, Some(&chosen), pixels)
            }
        })
    }
}

/// One pass over a picture.
struct Job<'a, M: ?Sized> {
    scene: &'a Whitted<'a, M>,
    /// What any material needs.
    needs: Needs,
    camera: &'a Camera,
    size: [u32; 2],
    /// Of the part that is drawn.
    corner: [u32; 2],
    width: usize,
    /// The x and the y of each sample in its pixel.
    pattern: &'a [Vec<f32>; 2],
    /// The pixels to draw, unless it is all of them.
    chosen: Option<&'a [bool]>,
}
