//! The one way in which both engines turn points of a surface into light.

use crate::light::Lighting;
use crate::show::{Probe, Show};
use crate::stage::Stage;
use crate::survey::LEAST_OPACITY;
use gmath::Vec3;
use gmath::simd::{Lanes, V3, V4};
use scene::{Alpha, Finish};
use shade::{Ambience, Map, Materials, Needs, Surface, SurfacePoints, Texels, reflect};

/// What an unlit material is to the lights.
const BLACK: shade::Material = shade::Material::matte(Vec3::ZERO);

/// Who works out mirror images.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mirrors {
    /// They show just the environment.
    Shading,
    Tracer,
    /// The tracer is not to bounce, which leaves classic mirrors black.
    Nobody,
}

#[derive(Clone, Copy)]
pub(crate) struct Shading<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) lighting: &'a Lighting<'a>,
    pub(crate) mirrors: Mirrors,
    /// The share of a pixel's width that textures are filtered over.
    pub(crate) footprint: f32,
    pub(crate) show: Show,
    pub(crate) probe: Option<Probe>,
}

pub(crate) struct Shaded<L: Lanes> {
    pub(crate) surface: Surface<L>,
    pub(crate) opacity: L,
    /// In the mesh's units.
    pub(crate) thickness: L,
}

#[inline(always)]
fn painted<L: Lanes>(mut color: V4<L>, texels: &Texels<L>) -> V4<L> {
    if let Some(texel) = texels[Map::Color as usize] {
        color = color * texel;
    }
    if let Some(texel) = texels[Map::Opacity as usize] {
        color.w = color.w * texel.w;
    }
    color
}

impl Stage {
    /// The points' colour times the material's colour map, with its opacity.
    #[inline(always)]
    pub(crate) fn painted<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> V4<L> {
        L::outlined(
            #[inline(always)]
            || {
                let mut texels = [None; _];
                self.palette.read((material, true), points, 1.0, &mut texels);
                painted(points.color, &texels)
                    * Vec3::ONE.extend(self.scene.materials[material].opacity)
            },
        )
    }
}

impl Shading<'_> {
    /// With `is_self_lit`, any material counts as unlit.
    #[inline(always)]
    pub(crate) fn shade<L: Lanes>(
        &self,
        index: usize,
        points: &SurfacePoints<L>,
        is_self_lit: bool,
    ) -> Shaded<L> {
        let (material, mut texels) = (&self.stage.scene.materials[index], [None; _]);
        self.stage.palette.read((index, false), points, self.footprint, &mut texels);
        let is_self_lit = is_self_lit || self.probe.is_some();
        if self.show.is_coarse() {
            (texels[Map::Color as usize], texels[Map::Opacity as usize]) = (None, None);
        }
        let points = &SurfacePoints { color: painted(points.color, &texels), ..*points };
        let mut thickness = L::splat(0.0);
        let mut opacity = if self.show.is_coarse() {
            L::splat(1.0)
        } else {
            (points.color.w * material.opacity).saturate()
        };
        let surface = match &material.finish {
            Finish::Physical(physical) if !is_self_lit => {
                thickness = L::splat(physical.thickness);
                if let Some(texel) = texels[Map::Thickness as usize] {
                    thickness = thickness * texel.y;
                }
                physical.surface(points, &texels, self.lighting, self.mirrors == Mirrors::Tracer)
            }
            Finish::Classic(classic) if !is_self_lit => {
                let mut surface = classic.surface(points);
                surface.ambient = surface.ambient * self.lighting.diffused(points.normal);
                if self.mirrors == Mirrors::Shading && classic.mirror != 0.0 {
                    surface.emission += surface.reflected
                        * self.lighting.seen(reflect(points.to_eye, points.normal));
                }
                surface
            }
            _ => {
                let mut surface = BLACK.surface(points);
                surface.emission = points.color.truncate() * material.color();
                if let Some(probe) = &self.probe {
                    surface.emission = L::outlined(
                        #[inline(always)]
                        || probe.color(self.stage, index, points),
                    );
                    let least = if matches!(probe, Probe::Ink(_)) { 0.0 } else { LEAST_OPACITY };
                    opacity = L::splat(1.0).keep(opacity.greater_eq(least));
                }
                surface
            }
        };
        Shaded { surface, opacity, thickness }
    }
}

impl Materials for Shading<'_> {
    fn count(&self) -> usize {
        self.stage.scene.materials.len()
    }

    fn needs(&self, material: usize) -> Needs {
        let material = &self.stage.scene.materials[material];
        let own = material.finish.needs();
        let is_detail = |it: &(Map, scene::TextureUse)| {
            it.1.second_uvs || matches!(it.0, Map::Normal | Map::ClearcoatNormal)
        };
        Needs {
            transmission: own.transmission || material.alpha == Alpha::Blend,
            uv: !material.maps.is_empty() || self.show == Show::Uv,
            details: material.maps.iter().any(is_detail),
            ..own
        }
    }

    #[inline(always)]
    fn surface<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Surface<L> {
        let Shaded { mut surface, opacity, .. } = self.shade(material, points, false);
        if self.stage.scene.materials[material].alpha == Alpha::Blend {
            surface.fade(opacity);
        }
        surface
    }

    #[inline(always)]
    fn surroundings<L: Lanes>(&self, direction: V3<L>) -> Option<V3<L>> {
        Some(self.lighting.seen(direction))
    }
}
