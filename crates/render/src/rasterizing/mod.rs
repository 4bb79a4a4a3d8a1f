//! A scene as the rasterizer's passes.

mod coarse;
mod objects;
mod paint;
mod shader;
mod shadow;
mod tessellation;

use crate::film::Pass;
use crate::shading::Shading;
use crate::show::{Probe, heat};
use crate::stage::{Stage, is_glass, is_loose};
use crate::survey::{LEAST_OPACITY, Survey};
use crate::{Error, Region, Settings, Shadows, Show};
use coarse::Coarse;
use gmath::{Camera, Samples, Vec4};
use mesh::Mesh;
use objects::{Placed, Sorted, View};
use paint::{Measure, Paint};
use post::Tone;
use raster::{Blend, Compare, Cull, Rasterizer, Target};
use rayon::prelude::*;
use scene::{Alpha, Form, Scene};
use shade::Light;
use shader::drawable;
use shadow::ShadowMap;
use texel::{Content, Image, Texture};

const MOST_SHADOWS: usize = 8;

/// A small file of many copies could otherwise take years.
const MOST_PRIMITIVES: u64 = 10_000_000_000;

/// The grey of a wireframe.
const INK: f32 = 0.08;

/// The greatest side of the picture that is seen through glass.
const BACKDROP_SIDE: u32 = 2048;

pub(crate) struct Rasterizing {
    tessellations: Vec<Option<Box<Mesh>>>,
    rasterizer: Rasterizer,
    /// For each light. They serve until it or the scene moves.
    shadows: Vec<Option<ShadowMap>>,
    backdrop: Option<Texture>,
    /// Room for the normals and the depths of a survey.
    measures: Vec<[f32; 4]>,
}

impl Rasterizing {
    /// It is to draw those shapes for which `is_drawn` holds.
    pub(crate) fn new(stage: &Stage, is_drawn: fn(&Form) -> bool) -> Result<Self, Error> {
        let Scene { shapes, objects, .. } = &stage.scene;
        let tessellations =
            Vec::from_par_iter(shapes.par_iter().map(|it| tessellation::tessellated(&it.form)));
        let primitives = |shape: usize| match &tessellations[shape] {
            Some(mesh) => mesh.triangles.len() as u64,
            None => shapes[shape].form.primitive_count() as u64,
        };
        let drawn = objects.iter().map(|it| it.shape).filter(|&it| is_drawn(&shapes[it].form));
        if drawn.map(primitives).sum::<u64>() > MOST_PRIMITIVES {
            return Err(Error::Copies);
        }
        let (rasterizer, shadows, backdrop, measures) = Default::default();
        Ok(Self { tessellations, rasterizer, shadows, backdrop, measures })
    }

    pub(crate) fn forget_shadows(&mut self) {
        self.shadows.clear();
    }

    /// Draws what all passes of a picture share, whatever their region.
    pub(crate) fn prepare(
        &mut self,
        shading: Shading,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<(), Error> {
        let (stage, lights) = (shading.stage, &shading.lighting.lights);
        let bounds = stage.bounds();
        let strength = |&light: &usize| match lights[light] {
            Light::Ambient(_) => 0.0,
            Light::Directional { color, .. } => color.max_element(),
            Light::Point { color, .. } => 4.0 * color.max_element() / (stage.size * stage.size),
        };
        let mut chosen = Vec::from_iter((0..lights.len()).filter(|it| strength(it) > 0.0));
        chosen.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        chosen.truncate(if settings.shadows == Shadows::None || bounds.is_empty() {
            0
        } else {
            MOST_SHADOWS
        });
        let mut known = std::mem::take(&mut self.shadows);
        self.shadows.resize_with(lights.len(), || None);
        for light in chosen {
            let (cameras, side) = ShadowMap::plan(&lights[light], bounds, camera, settings.size);
            self.shadows[light] = Some(match known.get_mut(light).and_then(Option::take) {
                Some(map) if (&map.cameras, map.side) == (&cameras, side) => map,
                old => self.shadow_map(
                    stage,
                    ShadowMap {
                        cameras,
                        side,
                        depths: old.map(|it| it.depths).unwrap_or_default(),
                    },
                )?,
            });
        }

        self.backdrop = None;
        if stage.any_material(is_glass) {
            let shrink = settings.size[0].max(settings.size[1]).div_ceil(BACKDROP_SIDE);
            let size = settings.size.map(|side| side.div_ceil(shrink));
            let pass = Pass {
                camera: *camera,
                size,
                region: Region { corner: [0; 2], size },
                samples: 4,
                round: 0,
                tone: Tone::NONE,
            };
            let mut pixels = gmath::zeroed_vec(pass.region.pixel_count());
            self.color(shading, &pass, false, &mut pixels)?;
            self.backdrop =
                Some(Texture::new(Image::new(size[0], size[1], &pixels), Content::Data)?);
        }
        Ok(())
    }

    fn shadow_map(&mut self, stage: &Stage, mut map: ShadowMap) -> Result<ShadowMap, Error> {
        let count = (map.side * map.side) as usize;
        if map.depths.len() != count * map.cameras.len() {
            map.depths = gmath::zeroed_vec(count * map.cameras.len());
        }
        for (camera, depths) in map.cameras.iter().zip(map.depths.chunks_mut(count)) {
            let view = View::new(stage, &self.tessellations, camera, map.side);
            let casters =
                view.objects().filter(|it| !is_loose(it.form) && !is_glass(it.material()));
            let shaders = casters.map(|it| {
                drawable(Placed { cull: Cull::None, ..it }, &Measure, cutoff(&it, Some(0.5)))
            });
            let shaders = Vec::from_iter(shaders);
            // Each surface is pushed away by as much as it slopes under the filter.
            let draws = Vec::from_iter(shaders.iter().map(|it| it.draw().depth_bias(0.0, -1.5)));
            self.rasterizer.render(Target::new(map.side, map.side).depth(depths), &draws)?;
        }
        Ok(map)
    }

    /// With `is_overlay`, just the lines and points that no triangle hides.
    pub(crate) fn color(
        &mut self,
        shading: Shading,
        pass: &Pass,
        is_overlay: bool,
        pixels: &mut [[f32; 4]],
    ) -> Result<(), Error> {
        let samples = Samples::with_count(pass.samples).ok_or(Error::Samples(pass.samples))?;
        let paint = Paint {
            shading,
            shadows: &self.shadows,
            backdrop: self.backdrop.as_ref(),
            tone: pass.tone,
            is_overlay,
        };
        let view = View::new(shading.stage, &self.tessellations, &pass.camera, pass.size[1]);
        // Glass waits until there is a backdrop to see through it.
        let shown =
            view.objects().filter(|it| paint.backdrop.is_some() || !is_glass(it.material()));
        let (clear, solid): (Vec<_>, Vec<_>) =
            shown.partition(|it| it.material().alpha == Alpha::Blend);
        let (sorted, show) = (Sorted::new(&clear), shading.show);
        let loose = Paint { shading: Shading { show: Show::PerPixel, ..shading }, ..paint };
        let ink = Paint { shading: Shading { probe: Some(Probe::Ink(INK)), ..shading }, ..paint };
        let edged =
            solid.iter().chain(&clear).filter(|it| show == Show::Wireframe && !is_loose(it.form));
        let edges = Vec::from_iter(edged.map(|it| drawable(it.advanced(), &ink, None)));
        let shader = |object| match object {
            Placed { form, .. } if is_loose(form) => {
                drawable(object, &loose, cutoff(&object, None))
            }
            _ if show.is_coarse() => Box::new(Coarse::new(object, &paint)),
            _ => drawable(object, &paint, cutoff(&object, None)),
        };
        let [solid, clear] = [
            Vec::from_iter(solid.into_iter().map(shader)),
            sorted.runs(&clear).map(shader).collect(),
        ];
        // Decals lie right on what is under them.
        let blended = clear.iter().map(|it| {
            it.draw()
                .blend(Blend::PREMULTIPLIED)
                .depth_write(false)
                .depth_test(Compare::GreaterOrEqual)
        });
        let pen = (pass.size[1] as f32 / 900.0).max(0.6);
        let surfaces = solid.iter().map(|it| it.draw()).chain(blended).map(|draw| match show {
            Show::Overdraw => draw.blend(Blend::ADD).depth_test(Compare::Always),
            Show::Wireframe => draw.depth_bias(0.0, -pen.max(1.0)),
            _ => draw,
        });
        let draws =
            Vec::from_iter(surfaces.chain(edges.iter().map(|it| it.draw().wireframe().width(pen))));
        let target =
            Target::new(pass.size[0], pass.size[1]).region(pass.region.corner, pass.region.size);
        self.rasterizer.render(target.rgba32f(pixels).samples(samples), &draws)?;
        if show == Show::Overdraw {
            pixels.par_iter_mut().for_each(|it| {
                *it = (heat(it[3].max(1.0)).extend(1f32) * it[3].min(1.0)).to_array()
            });
        }
        Ok(())
    }

    pub(crate) fn survey(
        &mut self,
        stage: &Stage,
        camera: &Camera,
        size: [u32; 2],
        region: Region,
    ) -> Result<Survey, Error> {
        let view = View::new(stage, &self.tessellations, camera, size[1]);
        let shaders = Vec::from_iter(
            view.objects().map(|it| drawable(it, &Measure, cutoff(&it, Some(LEAST_OPACITY)))),
        );
        let mut ids = gmath::zeroed_vec::<u32>(region.pixel_count());
        self.measures.resize(ids.len(), [0.0; 4]);
        let target = Target::new(size[0], size[1]).region(region.corner, region.size);
        let target = target
            .rgba32f(&mut self.measures)
            .background(Vec4::ZERO.with_w(f32::INFINITY))
            .ids(&mut ids);
        self.rasterizer.render(target, &Vec::from_iter(shaders.iter().map(|it| it.draw())))?;
        let (depths, normals) = rayon::join(
            || self.measures.iter().map(|it| it[3]).collect(),
            || self.measures.iter().map(|&[x, y, z, _]| [x, y, z]).collect(),
        );
        Ok(Survey {
            size: region.size,
            depths,
            normals,
            objects: ids.into_iter().map(u32::cast_signed).collect(),
        })
    }
}

/// The opacity below which an object is cut away, if any of it may be. `blended` is that for what blends.
fn cutoff(object: &Placed, blended: Option<f32>) -> Option<f32> {
    match object.material().alpha {
        Alpha::Opaque => None,
        Alpha::Mask(cutoff) => Some(cutoff),
        Alpha::Blend => blended,
    }
}
