use crate::engines::{Engines, laid_over};
use crate::film::{Film, Method, Pass, Shot};
use crate::light::Lighting;
use crate::shading::{Mirrors, Shading};
use crate::show::Probe;
use crate::stage::Stage;
use crate::{
    Antialiasing, Background, Engine, Environment, Error, RayCounts, Region, Settings, Shadows,
    Show, Survey,
};
use gmath::color::{Encoding, linear_to_srgb};
use gmath::{Camera, Vec3, Vec4};
use post::Tone;
use rayon::prelude::*;
use scene::Scene;

/// A larger picture is drawn in bands of about this many pixels, to spare memory.
const BAND: u32 = 1 << 23;

/// A finished picture, or the [region](Settings::region) of one that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture<Channel = u8> {
    /// The width and the height.
    pub size: [u32; 2],
    /// RGBA, row by row from the top.
    pub pixels: Vec<[Channel; 4]>,
    /// All zero for the rasterizer.
    pub rays: RayCounts,
}

/// A scene made ready for one engine. It serves any number of pictures, on the current rayon pool.
pub struct Renderer {
    stage: Stage,
    engines: Engines,
    film: Film,
    progress: Box<dyn Fn(f32) + Send + Sync>,
}

impl Renderer {
    /// Builds the textures, and the tree or the triangles.
    ///
    /// # Errors
    ///
    /// If the scene is not valid, or is past a limit of the engine or of textures.
    pub fn new(scene: Scene, engine: Engine) -> Result<Self, Error> {
        let stage = Stage::new(scene)?;
        Ok(Self {
            engines: Engines::new(&stage, engine)?,
            stage,
            film: Film::default(),
            progress: Box::new(|_| {}),
        })
    }

    /// The one that it draws with.
    pub fn engine(&self) -> Engine {
        self.engines.engine()
    }

    /// Changes that, and keeps the textures.
    ///
    /// # Errors
    ///
    /// If the scene is past a limit of that engine.
    pub fn set_engine(&mut self, engine: Engine) -> Result<(), Error> {
        if engine != self.engine() {
            self.engines = Engines::new(&self.stage, engine)?;
        }
        Ok(())
    }

    /// As it is posed now. Its images have given their pixels to the textures.
    pub fn scene(&self) -> &Scene {
        &self.stage.scene
    }

    /// [Poses](Scene::pose) the scene.
    ///
    /// # Errors
    ///
    /// If it has no such animation, or is then past a limit of the engine.
    pub fn pose(&mut self, animations: &[usize], time: f32) -> Result<(), Error> {
        if animations.iter().any(|&it| it >= self.stage.scene.rig.animations.len()) {
            return Err(Error::InvalidScene);
        }
        self.stage.pose(animations, time);
        self.engines.follow(&self.stage)
    }

    /// Has the share of each picture that is done reported now and then.
    pub fn on_progress(&mut self, report: impl Fn(f32) + Send + Sync + 'static) {
        self.progress = Box::new(report);
    }

    /// Draws the scene for showing: tone mapped, with straight alpha, in its [encoding](Scene::encoding).
    ///
    /// # Errors
    ///
    /// If the size, the region, the view or the number of samples is not one that the engine takes.
    pub fn picture(&mut self, camera: &Camera, settings: &Settings) -> Result<Picture, Error> {
        let (is_compressed, own) =
            (settings.tone_mapping.unwrap_or(self.stage.is_lit), self.stage.scene.encoding);
        let encoding = if settings.show.is_light() { own } else { Encoding::Linear };
        self.draw(camera, settings, is_compressed, |light, mut background, bytes| {
            if encoding != own && background.w > 0.0 {
                background =
                    (background / background.w).map(linear_to_srgb).with_w(1.0) * background.w;
            }
            post::encode(light, background, encoding, bytes)
        })
    }

    /// Draws the scene as linear, premultiplied light, which is not tone mapped.
    ///
    /// # Errors
    ///
    /// As for [`picture`](Self::picture).
    pub fn light(&mut self, camera: &Camera, settings: &Settings) -> Result<Picture<f32>, Error> {
        self.draw(camera, settings, false, |light, background, pixels| {
            pixels.par_iter_mut().zip(light).for_each(|(pixel, &own)| {
                let sum = Vec4::from(laid_over(own, background.into())).max(Vec4::ZERO);
                *pixel = (sum / sum.w.max(1.0)).to_array();
            });
        })
    }

    /// Measures what is at the centre of each pixel. Of the settings, only the size and the region count.
    ///
    /// # Errors
    ///
    /// If those are not ones that the engine takes.
    pub fn survey(&mut self, camera: &Camera, settings: &Settings) -> Result<Survey, Error> {
        let region = settings.checked_region()?;
        let around = region.widened(0, settings.size);
        let mut survey = self.engines.survey(&self.stage, camera, settings.size, around)?;
        region.crop(around, &mut survey.depths);
        region.crop(around, &mut survey.normals);
        region.crop(around, &mut survey.objects);
        Ok(Survey { size: region.size, ..survey })
    }

    fn draw<C: bytemuck::Pod>(
        &mut self,
        camera: &Camera,
        settings: &Settings,
        is_compressed: bool,
        develop: impl Fn(&[[f32; 4]], Vec4, &mut [[C; 4]]),
    ) -> Result<Picture<C>, Error> {
        let Self { stage, engines, film, progress } = self;
        let (show, mut settings) = (settings.show, settings.clone());
        if let Some(needed) = show.engine().filter(|&it| it != engines.engine()) {
            return Err(Error::Engine(needed));
        } else if !show.is_light() {
            (settings.own_lights, settings.environment) =
                (false, Some(Environment::Uniform(Vec3::ZERO)));
            (settings.shadows, settings.occlusion, settings.exposure) =
                (Shadows::None, Some(false), None);
        }
        let (settings, is_compressed) = (&settings, is_compressed && show.is_light());
        let (region, method) =
            (settings.checked_region()?, Method::new(stage, engines.engine(), settings)?);
        let mirrors = match engines.engine() {
            Engine::Raster => Mirrors::Shading,
            Engine::Trace
                if show == Show::PerPixel && settings.max_depth.is_some_and(|it| it <= 1) =>
            {
                Mirrors::Nobody
            }
            Engine::Trace => Mirrors::Tracer,
        };
        let lighting = &Lighting::new(stage, camera, settings);
        let shot = Shot {
            shading: Shading {
                stage,
                lighting,
                mirrors,
                footprint: method.footprint(),
                show,
                probe: Probe::new(show, stage, camera),
            },
            settings,
            method,
        };
        let tone = Tone { gain: libm::exp2f(settings.exposure.unwrap_or(0.0)), is_compressed };
        let background = match settings.background {
            Some(Background::Color(color)) => color,
            _ => stage.scene.background.map_or(Vec4::ZERO, |it| it.extend(1.0)),
        };
        engines.prepare(shot.shading, camera, settings)?;

        let ([left, top], [width, height]) = (region.corner, region.size);
        let rows = if matches!(method.antialiasing, Antialiasing::Temporal(_)) {
            height
        } else {
            (BAND / width).next_multiple_of(64)
        };
        let mut picture = Picture {
            size: region.size,
            pixels: gmath::zeroed_vec(region.pixel_count()),
            rays: RayCounts::default(),
        };
        for (index, pixels) in (0..).zip(picture.pixels.chunks_mut(rows as usize * width as usize))
        {
            let band = Region {
                corner: [left, top + index * rows],
                size: [width, pixels.len() as u32 / width],
            };
            let region = band.widened(method.margin(), settings.size);
            let pass =
                Pass { camera: *camera, size: settings.size, region, samples: 1, round: 0, tone };
            let report = |share: f32| {
                progress(((index * rows) as f32 + share * band.size[1] as f32) / height as f32)
            };
            picture.rays = picture.rays + film.expose(engines, &shot, pass, &report)?;
            band.crop(region, &mut film.pixels);
            develop(&film.pixels, background, pixels);
        }
        Ok(picture)
    }
}
