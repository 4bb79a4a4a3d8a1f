use crate::palette::Palette;
use crate::rasterizing::Rasterizing;
use crate::{Caster, Error, RayCounts, Shadows, studio};
use gmath::{Camera, Vec3, Vec4};
use scene::Scene;
use shade::{Light, Sky};

/// A way of finding what each pixel sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The rasterizer: no shadows, and mirrors show only the ambient light.
    Raster,
    /// The ray tracer: shadows, mirrors and glass.
    Trace,
}

/// How a picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The width and the height.
    pub size: [u32; 2],
    /// The points of each pixel that are averaged. 4 at first.
    pub samples: u32,
    /// Linear, premultiplied RGBA behind the scene. Otherwise it is the scene's own, or transparent.
    pub background: Option<Vec4>,
    /// For the ray tracer, as [`trace::Whitted::max_depth`].
    pub max_depth: Option<u32>,
    /// For the ray tracer, as [`trace::Whitted::min_weight`].
    pub min_weight: Option<f32>,
    /// For the ray tracer.
    pub shadows: Shadows,
}

impl Settings {
    /// The usual settings, for a picture of this size.
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            samples: 4,
            background: None,
            max_depth: None,
            min_weight: None,
            shadows: Shadows::default(),
        }
    }
}

/// A finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// RGBA with straight alpha in the scene's [encoding](Scene::encoding), row by row from the top.
    pub pixels: Vec<[u8; 4]>,
    /// All zero for the rasterizer.
    pub rays: RayCounts,
}

/// A scene made ready for one engine. It serves any number of pictures, on the current rayon pool.
pub struct Renderer<'a> {
    scene: &'a Scene,
    palette: Palette<'a>,
    engine: Prepared<'a>,
}

enum Prepared<'a> {
    Raster(Rasterizing<'a>),
    Trace(Caster<'a>),
}

/// What both engines need for one picture.
pub(crate) struct Frame<'a> {
    pub(crate) camera: &'a Camera,
    pub(crate) settings: &'a Settings,
    pub(crate) palette: &'a Palette<'a>,
    pub(crate) lights: &'a [Light],
    pub(crate) sky: Sky,
    pub(crate) background: Vec4,
}

impl<'a> Renderer<'a> {
    /// Builds the textures, and the tree or the triangles.
    ///
    /// # Errors
    ///
    /// If the scene is not valid, or is past a limit of the engine or of textures.
    pub fn new(scene: &'a Scene, engine: Engine) -> Result<Self, Error> {
        let engine = match engine {
            Engine::Trace => Prepared::Trace(Caster::new(scene)?),
            Engine::Raster if scene.is_valid() => Prepared::Raster(Rasterizing::new(scene)),
            Engine::Raster => return Err(Error::InvalidScene),
        };
        Ok(Self { scene, palette: Palette::new(scene)?, engine })
    }

    /// Draws the scene under its own lights, or under a studio's if it has none.
    ///
    /// # Errors
    ///
    /// If the size or the number of samples is not one that the engine takes.
    pub fn picture(&mut self, camera: &Camera, settings: &Settings) -> Result<Picture, Error> {
        let (scene, studio) = (self.scene, studio::lights(camera));
        let (lights, sky) = match &scene.lights[..] {
            [] => (&studio[..], studio::sky(camera)),
            own => (own, Sky::uniform(Vec3::ZERO)),
        };
        let sky = scene.background.map_or(sky, Sky::uniform);
        let background =
            settings.background.or(scene.background.map(|it| it.extend(1.0))).unwrap_or_default();
        let frame = Frame { camera, settings, palette: &self.palette, lights, sky, background };
        let (mut light, mut rays) =
            (vec![[0.0; 4]; pixel_count(settings.size)?], RayCounts::default());
        match &mut self.engine {
            Prepared::Raster(engine) => engine.color(&frame, &mut light)?,
            Prepared::Trace(engine) => rays = engine.color(&frame, &mut light)?,
        }
        Ok(Picture { pixels: post::encode(&light, scene.encoding), rays })
    }

    /// For the centre of each pixel, the distance to the scene along the view axis, or infinity.
    ///
    /// # Errors
    ///
    /// If the size is not one that the engine takes.
    pub fn depth(&mut self, camera: &Camera, size: [u32; 2]) -> Result<Vec<f32>, Error> {
        let mut depth = vec![0.0; pixel_count(size)?];
        match &mut self.engine {
            Prepared::Raster(engine) => engine.depth(camera, size, &self.palette, &mut depth)?,
            Prepared::Trace(engine) => engine.depth(camera, size, &mut depth),
        }
        Ok(depth)
    }
}

fn pixel_count(size: [u32; 2]) -> Result<usize, Error> {
    let fits = size.iter().all(|side| (1..=raster::MAX_SIDE).contains(side));
    fits.then(|| size[0] as usize * size[1] as usize).ok_or(Error::Size(size))
}
