//! What a material makes of some points.

use crate::{Arrival, Light, SurfacePoints, blinn_phong, ggx, phong, schlick, sheen};
use gmath::simd::{Mask, Real, V3};

/// How each of some [`SurfacePoints`] answers to light. [`Material::surface`](crate::Material::surface)
/// makes one; lanes may hold different materials.
#[derive(Clone, Copy)]
pub struct Surface<R: Real> {
    /// The unit normal that it is shaded with.
    pub normal: V3<R>,
    /// What it gives off by itself.
    pub emission: V3<R>,
    /// Its share of ambient light.
    pub ambient: V3<R>,
    /// Its share of a light that it faces, by Lambert's law.
    pub diffuse: V3<R>,
    /// The colour of its highlights.
    pub specular: V3<R>,
    /// Its share of what is seen in the mirror direction.
    pub reflected: V3<R>,
    /// Its share of what is seen in the refracted direction.
    pub transmitted: V3<R>,
    /// The index of refraction on the side that is seen, over that on the other.
    pub eta: R,
    /// The rate at which its inside swallows light, per unit of length.
    pub absorption: V3<R>,
    /// The exponent or the roughness of the highlight.
    pub(crate) sharpness: R,
    /// Which lanes have each kind of highlight. Those with none are in no set.
    pub(crate) phong: u32,
    pub(crate) blinn_phong: u32,
    pub(crate) ggx: u32,
    /// The lanes whose `transmitted` is a gap in the surface, and not glass.
    pub see_through: u32,
    /// What only a [`Physical`](crate::Physical) material has.
    pub layers: Option<Layers<R>>,
}

/// The rest of a [`Surface`] of glTF's model.
#[derive(Clone, Copy)]
pub struct Layers<R: Real> {
    /// About how many radians the refracted image is blurred over.
    pub refraction_blur: R,
    /// Likewise the mirror image.
    pub reflection_blur: R,
    /// What `specular` rises to at grazing angles.
    pub(crate) grazing: R,
    pub(crate) coat: R,
    pub(crate) coat_roughness: R,
    pub(crate) coat_normal: V3<R>,
    pub(crate) sheen: V3<R>,
    pub(crate) sheen_roughness: R,
}

impl<R: Real> Layers<R> {
    #[inline(always)]
    pub(crate) fn none() -> Self {
        let (zero, zeros) = (R::splat(0.0), V3::uniform(0.0));
        Self {
            refraction_blur: zero,
            reflection_blur: zero,
            grazing: zero,
            coat: zero,
            coat_roughness: zero,
            coat_normal: zeros,
            sheen: zeros,
            sheen_roughness: zero,
        }
    }

    #[inline(always)]
    fn select(mask: R::Mask, a: &Option<Self>, b: &Option<Self>) -> Option<Self> {
        if a.is_none() && b.is_none() {
            return None;
        }
        let (a, b) = (a.unwrap_or(Self::none()), b.unwrap_or(Self::none()));
        Some(Self {
            refraction_blur: R::select(mask, a.refraction_blur, b.refraction_blur),
            reflection_blur: R::select(mask, a.reflection_blur, b.reflection_blur),
            grazing: R::select(mask, a.grazing, b.grazing),
            coat: R::select(mask, a.coat, b.coat),
            coat_roughness: R::select(mask, a.coat_roughness, b.coat_roughness),
            coat_normal: V3::select(mask, a.coat_normal, b.coat_normal),
            sheen: V3::select(mask, a.sheen, b.sheen),
            sheen_roughness: R::select(mask, a.sheen_roughness, b.sheen_roughness),
        })
    }
}

impl<R: Real> Surface<R> {
    /// `if_true` in the lanes of `mask`, and `if_false` in the others.
    #[inline(always)]
    pub fn select(mask: R::Mask, if_true: &Self, if_false: &Self) -> Self {
        let (a, b, bits) = (if_true, if_false, mask.bits());
        Self {
            normal: V3::select(mask, a.normal, b.normal),
            emission: V3::select(mask, a.emission, b.emission),
            ambient: V3::select(mask, a.ambient, b.ambient),
            diffuse: V3::select(mask, a.diffuse, b.diffuse),
            specular: V3::select(mask, a.specular, b.specular),
            reflected: V3::select(mask, a.reflected, b.reflected),
            transmitted: V3::select(mask, a.transmitted, b.transmitted),
            eta: R::select(mask, a.eta, b.eta),
            absorption: V3::select(mask, a.absorption, b.absorption),
            sharpness: R::select(mask, a.sharpness, b.sharpness),
            phong: a.phong & bits | b.phong & !bits,
            blinn_phong: a.blinn_phong & bits | b.blinn_phong & !bits,
            ggx: a.ggx & bits | b.ggx & !bits,
            see_through: a.see_through & bits | b.see_through & !bits,
            layers: Layers::select(mask, &a.layers, &b.layers),
        }
    }

    /// Makes it cover only this share of what is behind it. The rest is added to `transmitted`,
    /// which goes straight on where that is most of it.
    #[inline(always)]
    pub fn fade(&mut self, opacity: R) {
        let Self { emission, ambient, diffuse, specular, reflected, transmitted, .. } = self;
        for share in [emission, ambient, diffuse, specular, reflected, transmitted] {
            *share = *share * opacity;
        }
        let is_gap = opacity.one_minus().greater_eq(self.transmitted.max_component());
        self.transmitted += V3::uniform(opacity.one_minus());
        (self.see_through, self.eta) = (is_gap.bits(), R::select(is_gap, R::splat(1.0), self.eta));
        if let Some(it) = &mut self.layers {
            (it.grazing, it.coat, it.sheen) =
                (it.grazing * opacity, it.coat * opacity, it.sheen * opacity);
            it.refraction_blur = it.refraction_blur.keep(!is_gap);
        }
    }

    /// What reaches the eye whatever is in the way of the lights: emission and ambient light.
    #[inline(always)]
    pub fn glow(&self, lights: &[Light]) -> V3<R> {
        let mut sum = self.emission;
        for light in lights {
            if let Light::Ambient(sky) = light {
                sum += self.ambient * sky.diffused(self.normal);
            }
        }
        sum
    }

    /// What reaches the eye of the light from one direction. It is zero where the light is behind.
    #[inline(always)]
    pub fn scatter(&self, arrival: &Arrival<R>, points: &SurfacePoints<R>) -> V3<R> {
        let (normal, to_eye, to_light) = (self.normal, points.to_eye, arrival.direction);
        let cosine = normal.dot(to_light);
        let mut lobe = R::splat(0.0);
        if self.phong != 0 {
            lobe = phong(normal, to_eye, to_light, self.sharpness);
        }
        if self.blinn_phong != 0 {
            let own = blinn_phong(normal, to_eye, to_light, self.sharpness);
            lobe = R::select(Mask::from_bits(self.blinn_phong), own, lobe);
        }
        let mut highlight = self.specular * lobe;
        if let Some(layers) = &self.layers {
            let slant = schlick(R::splat(0.0), to_eye.dot((to_eye + to_light).normalize()));
            let tint = self.specular.lerp(V3::uniform(layers.grazing), slant);
            let mut own = tint * ggx(normal, to_eye, to_light, self.sharpness);
            if layers.sheen.max_component().greater(0.0).any() {
                own += layers.sheen * sheen(normal, to_eye, to_light, layers.sheen_roughness);
            }
            if layers.coat.greater(0.0).any() {
                let lobe = ggx(layers.coat_normal, to_eye, to_light, layers.coat_roughness);
                own += V3::uniform(layers.coat * lobe);
            }
            highlight = V3::select(Mask::from_bits(self.ggx), own, highlight);
        }
        (self.diffuse.mul_add(cosine, highlight) * arrival.color).keep(cosine.greater(0.0))
    }

    /// What reaches the eye if nothing casts a shadow, but for the two images.
    #[inline(always)]
    pub fn lit_by(&self, lights: &[Light], points: &SurfacePoints<R>) -> V3<R> {
        self.lit_in_part(
            lights,
            points,
            #[inline(always)]
            |_| R::splat(1.0),
        )
    }

    /// Likewise with shadows. `reaching` gives the share of a light that gets to the points, by its place
    /// among the `lights`, and is asked only about those that shine on some of them.
    #[inline(always)]
    pub fn lit_in_part(
        &self,
        lights: &[Light],
        points: &SurfacePoints<R>,
        reaching: impl Fn(usize) -> R,
    ) -> V3<R> {
        let mut sum = self.glow(lights);
        for (place, light) in lights.iter().enumerate() {
            let Some(arrival) = light.arrival(points.position) else { continue };
            let shines = self.normal.dot(arrival.direction).greater(0.0)
                & arrival.color.abs().max_component().greater(0.0);
            if shines.any() {
                sum += (self.scatter(&arrival, points) * reaching(place)).keep(shines);
            }
        }
        sum
    }
}
