//! From the passes of an engine to one smooth picture.

use crate::engines::{Engines, laid_over};
use crate::light::Lighting;
use crate::shading::Shading;
use crate::stage::{Stage, is_loose};
use crate::temporal::History;
use crate::{Antialiasing, Background, Engine, Error, RayCounts, Region, Settings};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes};
use gmath::{Camera, Samples, Vec2};
use post::Tone;
use rayon::prelude::*;
use scene::Alpha;

const MOST_SAMPLES: u32 = 1024;

/// One drawing of a region by an engine.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub(crate) camera: Camera,
    /// Of the whole picture.
    pub(crate) size: [u32; 2],
    pub(crate) region: Region,
    pub(crate) samples: u32,
    /// Its number among those that are averaged.
    pub(crate) round: u32,
    pub(crate) tone: Tone,
}

impl Pass {
    /// The one of a picture with `count` that has this number, and where its samples are in their pixels.
    pub(crate) fn shifted(self, round: u32, count: u32) -> (Self, Vec2) {
        let offset = match Samples::with_count(count) {
            Some(samples) => {
                Vec2::from(samples.positions()[round as usize].map(f32::from)) / 16.0 - 0.5
            }
            None => {
                let step = round as f32 - (count - 1) as f32 / 2.0;
                let height = step * std::f32::consts::GOLDEN_RATIO;
                Vec2::new(step / count as f32, height - height.round())
            }
        };
        let mut pass = Self { round, ..self };
        let window = &mut pass.camera.window;
        let right = offset.x * (window.right - window.left) / self.size[0] as f32;
        let down = offset.y * (window.bottom - window.top) / self.size[1] as f32;
        *window = crate::viewpoint::moved(*window, right, down);
        (pass, offset)
    }
}

/// How edges are smoothed, with nothing left open.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub(crate) antialiasing: Antialiasing,
    /// That go into each pixel, over all passes.
    pub(crate) samples: u32,
}

impl Method {
    pub(crate) fn new(stage: &Stage, engine: Engine, settings: &Settings) -> Result<Self, Error> {
        let needs_more = match engine {
            _ if settings.samples == Some(1) => false,
            Engine::Trace => {
                let has_surfaces = stage.scene.shapes.iter().any(|it| !is_loose(&it.form));
                has_surfaces && !stage.is_classic && settings.show.is_light()
            }
            Engine::Raster => {
                settings.samples.is_some_and(|it| Samples::with_count(it).is_none())
                    || stage.any_material(|it| matches!(it.alpha, Alpha::Mask(_)))
            }
        };
        let usual =
            if needs_more { Antialiasing::Supersampling } else { Antialiasing::Multisampling };
        let antialiasing = settings.antialiasing.unwrap_or(usual);
        let samples = match antialiasing {
            Antialiasing::Fxaa => 1,
            Antialiasing::Temporal(_) => Antialiasing::HISTORY + 1,
            Antialiasing::Supersampling if engine == Engine::Trace => {
                settings.samples.unwrap_or(16)
            }
            _ => settings.samples.unwrap_or(4),
        };
        (1..=MOST_SAMPLES)
            .contains(&samples)
            .then_some(Self { antialiasing, samples })
            .ok_or(Error::Samples(samples))
    }

    /// How many pixels away from its own a pixel depends on.
    pub(crate) fn margin(self) -> u32 {
        match self.antialiasing {
            Antialiasing::Multisampling => 0,
            Antialiasing::Supersampling => post::FILTER_REACH,
            Antialiasing::Fxaa => post::FXAA_REACH,
            Antialiasing::Temporal(_) => post::TEMPORAL_REACH,
        }
    }

    /// The share of a pixel's width that a sample stands for. The rest of the blur is the filter's.
    pub(crate) fn footprint(self) -> f32 {
        match self.antialiasing {
            Antialiasing::Multisampling | Antialiasing::Fxaa => 1.0,
            _ => (self.samples as f32).sqrt().recip().max(0.5),
        }
    }
}

/// The memory that pictures are made in, kept from one to the next.
#[derive(Default)]
pub(crate) struct Film {
    /// Linear and premultiplied.
    pub(crate) pixels: Vec<[f32; 4]>,
    single: Vec<[f32; 4]>,
    history: History,
}

/// What stays the same through all regions and passes of a picture.
pub(crate) struct Shot<'a> {
    pub(crate) shading: Shading<'a>,
    pub(crate) settings: &'a Settings,
    pub(crate) method: Method,
}

impl Film {
    /// Draws the region of a `pass`, in as many passes like it as it takes, and over the environment
    /// if that is the background. It tells `progress` the share of them that is done.
    pub(crate) fn expose(
        &mut self,
        engines: &mut Engines,
        shot: &Shot,
        pass: Pass,
        progress: &dyn Fn(f32),
    ) -> Result<RayCounts, Error> {
        let (Method { antialiasing, samples }, width) = (shot.method, pass.region.size[0] as usize);
        let mut rays = RayCounts::default();
        let mut draw = |engines: &mut Engines, pass: &Pass, pixels: &mut Vec<[f32; 4]>| {
            make_room(pixels, pass.region);
            engines
                .draw(shot.shading, (shot.settings, samples), pass, pixels)
                .map(|own| rays = rays + own)
        };
        match antialiasing {
            Antialiasing::Multisampling => {
                draw(engines, &Pass { samples, ..pass }, &mut self.pixels)?
            }
            Antialiasing::Fxaa => {
                draw(engines, &pass, &mut self.single)?;
                self.pixels = post::fxaa(&self.single, width);
            }
            Antialiasing::Supersampling => {
                make_room(&mut self.pixels, pass.region);
                self.pixels.fill([0.0; 4]);
                for round in 0..samples {
                    let (pass, offset) = pass.shifted(round, samples);
                    draw(engines, &pass, &mut self.single)?;
                    post::accumulate(
                        &mut self.pixels,
                        &self.single,
                        width,
                        offset,
                        1.0 / samples as f32,
                    );
                    progress((round + 1) as f32 / samples as f32);
                }
            }
            Antialiasing::Temporal(frame) => {
                self.pixels =
                    self.history.advance(engines, shot.shading.stage, (frame, pass), draw)?;
            }
        }
        if shot.settings.background == Some(Background::Environment) {
            let (lighting, pass) = (shot.shading.lighting, &pass);
            self.pixels
                .par_chunks_mut(width)
                .enumerate()
                .for_each(|(y, row)| Scenery { lighting, pass, y, row }.dispatch());
        }
        progress(1.0);
        Ok(rays)
    }
}

fn make_room(pixels: &mut Vec<[f32; 4]>, region: Region) {
    if pixels.capacity() < region.pixel_count() {
        *pixels = gmath::zeroed_vec(region.pixel_count());
    }
    pixels.resize(region.pixel_count(), [0.0; 4]);
}

/// Puts the environment behind one row of a region.
struct Scenery<'a> {
    lighting: &'a Lighting<'a>,
    pass: &'a Pass,
    y: usize,
    row: &'a mut [[f32; 4]],
}

impl Kernel for Scenery<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Pass { camera, size, region, tone, .. } = self.pass;
        let y = L::splat(((region.corner[1] as usize + self.y) as f32 + 0.5) / size[1] as f32);
        for (i, pixels) in self.row.chunks_mut(LANES).enumerate() {
            let x = (L::Int::lane_numbers() + (region.corner[0] as usize + i * LANES) as i32)
                .to_float()
                + 0.5;
            let seen =
                tone.of(self.lighting.seen(camera.rays(x / size[0] as f32, y).1)).extend(1.0);
            for (pixel, behind) in pixels.iter_mut().zip(L::to_rows(seen.to_array())) {
                *pixel = laid_over(*pixel, behind);
            }
        }
    }
}
