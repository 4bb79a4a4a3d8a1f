//! What the rasterizer's passes make of the points that they see.

use super::objects::Placed;
use super::shader::Purpose;
use super::shadow::ShadowMap;
use crate::Show;
use crate::shading::{Shaded, Shading};
use crate::stage::{is_glass, is_loose, is_self_lit};
use gmath::simd::{IntLanes, Lanes, V2, V3, V4};
use post::Tone;
use raster::Id;
use scene::Alpha;
use shade::{Ambience, SurfacePoints, refract, surviving};
use texel::{Sampler, Texture, Wrap};

/// Light, tone mapped before it is blended or averaged, which keeps bright edges smooth.
#[derive(Clone, Copy)]
pub(super) struct Paint<'a> {
    pub(super) shading: Shading<'a>,
    /// For each light.
    pub(super) shadows: &'a [Option<ShadowMap>],
    /// The picture without its glass, and not tone mapped.
    pub(super) backdrop: Option<&'a Texture>,
    pub(super) tone: Tone,
    /// Triangles only hide lines and points, and are left clear.
    pub(super) is_overlay: bool,
}

impl Purpose for Paint<'_> {
    type Outputs<L: Lanes> = V4<L>;
    const IS_TEXTURED: bool = true;

    fn shows_uvs(&self) -> bool {
        self.shading.show == Show::Uv
    }

    #[inline(always)]
    fn outputs<L: Lanes>(
        &self,
        object: &Placed,
        points: &SurfacePoints<L>,
        from_eye: V3<L>,
    ) -> V4<L> {
        if self.is_overlay && !is_loose(object.form) {
            return V4::uniform(0.0);
        }
        L::outlined(
            #[inline(always)]
            || self.color(object, points, from_eye),
        )
    }
}

impl Paint<'_> {
    #[inline(always)]
    fn color<L: Lanes>(
        &self,
        object: &Placed,
        points: &SurfacePoints<L>,
        from_eye: V3<L>,
    ) -> V4<L> {
        let shaded = self.shading.shade(object.material, points, is_self_lit(object.form));
        let (surface, lights) = (&shaded.surface, &self.shading.lighting.lights);
        let mut sum = surface.lit_in_part(
            lights,
            points,
            #[inline(always)]
            |light| match self.shadows.get(light) {
                Some(Some(map)) => map.light(points.position, points.normal),
                _ => L::splat(1.0),
            },
        );
        if let Some(backdrop) = self.backdrop
            && is_glass(object.material())
        {
            sum += surface.transmitted
                * self.behind(backdrop, object, &shaded, (from_eye, points.to_eye));
        }
        let color = self.tone.of(sum.keep(sum.is_finite())).extend(1.0);
        if object.material().alpha == Alpha::Blend { color * shaded.opacity } else { color }
    }

    /// What the backdrop has where a refracted ray would come out of the material's thickness.
    #[inline(always)]
    fn behind<L: Lanes>(
        &self,
        backdrop: &Texture,
        object: &Placed,
        shaded: &Shaded<L>,
        (from_eye, to_eye): (V3<L>, V3<L>),
    ) -> V3<L> {
        let surface = &shaded.surface;
        let scale = object.to_eye_space.transform_vector3(gmath::Vec3::ONE).length() / 3f32.sqrt();
        let distance = shaded.thickness.min(object.bounds().size().max_element()) * scale;
        let direction = refract(to_eye, surface.normal, surface.eta.min(1.0)).0;
        let clip = direction.mul_add(distance, from_eye).transform_point(&object.view.to_clip);
        let uv = V2::new((clip.x / clip.w).mul_add(0.5, 0.5), (clip.y / clip.w).mul_add(-0.5, 0.5));
        let blur = match &surface.layers {
            Some(layers) => layers.refraction_blur,
            None => L::splat(0.0),
        };
        let level = blur.mul_add(0.3 * backdrop.size()[1] as f32, 1.0).log2();
        let seen =
            backdrop.sample_level_lanes(&Sampler::TRILINEAR.wrapping(Wrap::Clamp), uv, level);
        let beyond = match surface.layers {
            Some(_) => self.shading.lighting.blurred(direction.normalize(), blur.sqrt()),
            None => self.shading.lighting.seen(direction),
        };

        beyond.mul_add(seen.w.one_minus(), seen.truncate())
            * surviving(surface.absorption, distance)
    }
}

/// The normal with the distance along the view axis, and the object.
pub(super) struct Measure;

impl Purpose for Measure {
    type Outputs<L: Lanes> = (V4<L>, Id<L>);
    const IS_TEXTURED: bool = false;

    #[inline(always)]
    fn outputs<L: Lanes>(
        &self,
        object: &Placed,
        points: &SurfacePoints<L>,
        from_eye: V3<L>,
    ) -> Self::Outputs<L> {
        let depth = from_eye.dot(V3::splat(object.view.camera.forward()));
        (points.normal.extend(depth), Id(L::Int::splat(object.index as i32)))
    }
}
