//! The two ways of finding what each pixel sees, behind one set of calls.

use crate::film::Pass;
use crate::rasterizing::Rasterizing;
use crate::shading::Shading;
use crate::stage::Stage;
use crate::tree::Tree;
use crate::{Error, RayCounts, Region, Settings, Shadows, Survey};
use gmath::{Camera, Vec4};
use post::Tone;
use rayon::prelude::*;

/// A way of finding what each pixel sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The rasterizer, with shadow maps. Mirrors show only the environment, and glass only what is
    /// in the picture behind it.
    Raster,
    /// The ray tracer: true shadows, mirrors and glass, and ambient occlusion.
    Trace,
}

/// How many rays each pixel has for ambient occlusion, among all of its samples.
const OCCLUSION_RAYS: u32 = 32;

pub(crate) struct Engines {
    pub(crate) engine: Engine,
    /// No ray hits a line or a point, so the ray tracer has this too if there are any.
    raster: Option<Rasterizing>,
    tree: Option<Tree>,
    /// Room for a pass before it is tone mapped, or laid over another.
    spare: Vec<[f32; 4]>,
}

impl Engines {
    pub(crate) fn new(stage: &Stage, engine: Engine) -> Result<Self, Error> {
        let raster = (engine == Engine::Raster || stage.has_loose).then(|| Rasterizing::new(stage));
        let tree = (engine == Engine::Trace).then(|| Tree::new(&stage.scene)).transpose()?;
        Ok(Self { engine, raster, tree, spare: Vec::new() })
    }

    /// Call it when the scene has moved.
    pub(crate) fn follow(&mut self, stage: &Stage) -> Result<(), Error> {
        self.raster.iter_mut().for_each(Rasterizing::forget_shadows);
        self.tree.iter_mut().try_for_each(|tree| Tree::new(&stage.scene).map(|new| *tree = new))
    }

    /// Call it before the passes of a picture.
    pub(crate) fn prepare(
        &mut self,
        shading: Shading,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<(), Error> {
        match (&mut self.raster, self.engine) {
            (Some(raster), Engine::Raster) => raster.prepare(shading, camera, settings),
            _ => Ok(()),
        }
    }

    /// Draws one of the passes of a picture that has `samples` in all, over nothing.
    pub(crate) fn draw(
        &mut self,
        shading: Shading,
        (settings, samples): (&Settings, u32),
        pass: &Pass,
        pixels: &mut [[f32; 4]],
    ) -> Result<RayCounts, Error> {
        let (tree, raster) = match (&self.tree, &mut self.raster) {
            (Some(tree), raster) => (tree, raster),
            (None, raster) => {
                raster.iter_mut().try_for_each(|it| it.color(shading, pass, false, pixels))?;
                return Ok(RayCounts::default());
            }
        };
        let suits = !shading.stage.is_classic && settings.shadows != Shadows::None && samples > 1;
        let occlusion_rays =
            if settings.occlusion.unwrap_or(suits) { OCCLUSION_RAYS.div_ceil(samples) } else { 0 };
        if pass.tone != Tone::NONE || raster.is_some() {
            self.spare.resize(pixels.len(), [0.0; 4]);
        }
        let light = if pass.tone == Tone::NONE { &mut *pixels } else { &mut self.spare };
        let counts = tree.color(&shading, (settings, pass), occlusion_rays, light)?;
        if pass.tone != Tone::NONE {
            pass.tone.map(&self.spare, pixels);
        }
        if let Some(raster) = raster {
            let pass = Pass { samples: pass.samples.next_power_of_two().min(8), ..*pass };
            raster.color(
                Shading { mirrors: crate::shading::Mirrors::Shading, ..shading },
                &pass,
                true,
                &mut self.spare,
            )?;
            pixels
                .par_iter_mut()
                .zip(&self.spare)
                .for_each(|(under, &over)| *under = laid_over(over, *under));
        }
        Ok(counts)
    }

    /// The region must start on the engines' tiles.
    pub(crate) fn survey(
        &mut self,
        stage: &Stage,
        camera: &Camera,
        size: [u32; 2],
        region: Region,
    ) -> Result<Survey, Error> {
        match (&mut self.raster, &self.tree) {
            (Some(raster), _) => raster.survey(stage, camera, size, region),
            (None, tree) => Ok(tree
                .as_ref()
                .map(|it| it.survey(stage, camera, size, region))
                .unwrap_or_default()),
        }
    }
}

/// Both are premultiplied.
pub(crate) fn laid_over(over: [f32; 4], under: [f32; 4]) -> [f32; 4] {
    (Vec4::from(over) + Vec4::from(under) * (1.0 - over[3]).max(0.0)).to_array()
}
