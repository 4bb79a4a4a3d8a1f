//! The two ways of finding what each pixel sees, behind one set of calls.

use crate::film::Pass;
use crate::rasterizing::Rasterizing;
use crate::shading::{Mirrors, Shading};
use crate::stage::{Stage, is_loose};
use crate::tree::Tree;
use crate::{Error, RayCounts, Region, Settings, Shadows, Show, Survey};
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

/// `raster` or `trace`.
impl std::fmt::Display for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(if *self == Self::Raster { "raster" } else { "trace" })
    }
}

/// How many rays each pixel has for ambient occlusion, among all of its samples.
const OCCLUSION_RAYS: u32 = 32;

#[allow(clippy::large_enum_variant, reason = "a renderer has just one")]
pub(crate) enum Engines {
    Raster(Rasterizing),
    Trace {
        tree: Tree,
        /// For lines and points, if there are any, as no ray hits those.
        overlay: Option<Rasterizing>,
        /// Room for a pass before it is tone mapped, or laid over another.
        spare: Vec<[f32; 4]>,
    },
}

impl Engines {
    pub(crate) fn new(stage: &Stage, engine: Engine) -> Result<Self, Error> {
        if engine == Engine::Raster {
            return Ok(Self::Raster(Rasterizing::new(stage, |_| true)?));
        }
        let has_loose = stage.scene.shapes.iter().any(|it| is_loose(&it.form));
        let overlay = has_loose.then(|| Rasterizing::new(stage, is_loose)).transpose()?;
        Ok(Self::Trace { tree: Tree::new(&stage.scene)?, overlay, spare: Vec::new() })
    }

    pub(crate) fn engine(&self) -> Engine {
        match self {
            Self::Raster(_) => Engine::Raster,
            Self::Trace { .. } => Engine::Trace,
        }
    }

    /// Call it when the scene has moved.
    pub(crate) fn follow(&mut self, stage: &Stage) -> Result<(), Error> {
        match self {
            Self::Raster(raster) => raster.forget_shadows(),
            Self::Trace { tree, .. } => *tree = Tree::new(&stage.scene)?,
        }
        Ok(())
    }

    /// Call it before the passes of a picture.
    pub(crate) fn prepare(
        &mut self,
        shading: Shading,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<(), Error> {
        match self {
            Self::Raster(raster) => raster.prepare(shading, camera, settings),
            Self::Trace { .. } => Ok(()),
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
        let (tree, overlay, spare) = match self {
            Self::Raster(raster) => {
                return raster.color(shading, pass, false, pixels).map(|()| RayCounts::default());
            }
            Self::Trace { tree, overlay, spare } => (tree, overlay, spare),
        };
        if shading.show == Show::BvhCost {
            tree.costs(pass, pixels);
            return Ok(RayCounts::default());
        }
        let suits = !shading.stage.is_classic && settings.shadows != Shadows::None && samples > 1;
        let occlusion_rays =
            if settings.occlusion.unwrap_or(suits) { OCCLUSION_RAYS.div_ceil(samples) } else { 0 };
        if pass.tone != Tone::NONE || overlay.is_some() {
            spare.resize(pixels.len(), [0.0; 4]);
        }
        let light = if pass.tone == Tone::NONE { &mut *pixels } else { &mut spare[..] };
        let counts = match shading.show {
            Show::Bounce(number) => {
                tree.bounce(&shading, (settings, pass), (occlusion_rays, number), light)?
            }
            _ => tree.color(&shading, (settings, pass), occlusion_rays, light)?,
        };
        if pass.tone != Tone::NONE {
            pass.tone.map(spare, pixels);
        }
        if let Some(raster) = overlay
            && !matches!(shading.show, Show::Bounce(1..))
        {
            let pass = Pass { samples: pass.samples.next_power_of_two().min(8), ..*pass };
            raster.color(Shading { mirrors: Mirrors::Shading, ..shading }, &pass, true, spare)?;
            pixels
                .par_iter_mut()
                .zip(&*spare)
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
        match self {
            Self::Raster(raster) | Self::Trace { overlay: Some(raster), .. } => {
                raster.survey(stage, camera, size, region)
            }
            Self::Trace { tree, overlay: None, .. } => Ok(tree.survey(stage, camera, size, region)),
        }
    }
}

/// Both are premultiplied.
pub(crate) fn laid_over(over: [f32; 4], under: [f32; 4]) -> [f32; 4] {
    (Vec4::from(over) + Vec4::from(under) * (1.0 - over[3]).max(0.0)).to_array()
}
