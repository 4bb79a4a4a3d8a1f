//! glTF's model of a material.

use crate::{Ambience, Layers, Map, Materials, Needs, Sky, Surface, SurfacePoints, Texels};
use crate::{grazing_share, normal_reflectance, reflect, sheen_albedo};
use gmath::Vec3;
use gmath::simd::{Lanes, V3, V4};
use std::f32::consts::FRAC_1_PI;

/// From this roughness on, a few rays would make a reflection too grainy, so none are traced.
const BLURRED: f32 = 0.35;

/// glTF's metallic-roughness material, with its extensions. [`Map`]s may vary it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physical {
    /// What a dielectric scatters or lets through, and what a metal reflects.
    pub color: Vec3,
    /// From 0 for a dielectric to 1 for a metal.
    pub metalness: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// What it gives off by itself. It lights nothing else.
    pub emission: Vec3,
    /// The dielectric's index of refraction. At 0 it reflects all of `specular_color`.
    pub ior: f32,
    /// The weight of the dielectric's reflection, from 0 to 1.
    pub specular: f32,
    /// Multiplies what the dielectric reflects head on.
    pub specular_color: Vec3,
    /// The share of light that goes through the dielectric instead of scattering in it.
    pub transmission: f32,
    /// At 0 it is a thin wall, which does not bend light. Otherwise it bounds a solid that is about
    /// this thick, in the mesh's units.
    pub thickness: f32,
    /// Light that travels a length `d` in the solid is multiplied by `exp(-absorption·d)`.
    pub absorption: Vec3,
    /// The weight of a clear varnish over it all.
    pub clearcoat: f32,
    /// That of the varnish.
    pub clearcoat_roughness: f32,
    /// The colour of the fuzz of cloth.
    pub sheen: Vec3,
    /// That of the fuzz.
    pub sheen_roughness: f32,
    /// Multiplies the slopes of [`Map::Normal`].
    pub normal_scale: f32,
    /// Multiplies the slopes of [`Map::ClearcoatNormal`].
    pub clearcoat_normal_scale: f32,
    /// How much [`Map::Occlusion`] counts, from 0 to 1.
    pub occlusion_strength: f32,
}

impl Physical {
    /// Opaque, with none of the extensions.
    pub const fn new(color: Vec3, metalness: f32, roughness: f32) -> Self {
        Self {
            color,
            metalness,
            roughness,
            emission: Vec3::ZERO,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            transmission: 0.0,
            thickness: 0.0,
            absorption: Vec3::ZERO,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            sheen: Vec3::ZERO,
            sheen_roughness: 0.0,
            normal_scale: 1.0,
            clearcoat_normal_scale: 1.0,
            occlusion_strength: 1.0,
        }
    }

    /// The material at `points`, whose colour already holds [`Map::Color`].
    ///
    /// [`Surface::ambient`] is the light that it gives back of the `ambience`, so it wants a white
    /// ambient light. If it `is_traced`, what is smooth has a mirror image instead of that reflection.
    #[inline(always)]
    pub fn surface<L: Lanes>(
        &self,
        points: &SurfacePoints<L>,
        texels: &Texels<L>,
        ambience: &impl Ambience,
        is_traced: bool,
    ) -> Surface<L> {
        let (maps, to_eye, white) = (Maps(texels), points.to_eye, V3::uniform(1.0));
        let color = points.color.truncate() * self.color;
        let metalness = maps.get(Map::Metalness).z * self.metalness;
        let gloss =
            maps.get(Map::Glossiness).w * (maps.get(Map::Roughness).y * self.roughness).one_minus();
        let (roughness, normal) =
            (gloss.one_minus().saturate(), maps.normal(Map::Normal, self.normal_scale, points));
        let cosine = normal.dot(to_eye).abs().min(1.0);

        // Light that is scattered more than once is not lost, so the shares of white add up to 1.
        let weight = maps.get(Map::Specular).w * self.specular;
        let tint = maps.get(Map::SpecularColor).truncate()
            * (self.specular_color * normal_reflectance(self.ior));
        let dielectric = V3::new(tint.x.min(1.0), tint.y.min(1.0), tint.z.min(1.0)) * weight;
        let (head_on, grazing) =
            (dielectric.lerp(color, metalness), weight.lerp(L::splat(1.0), metalness));
        let slant = grazing_share(cosine, roughness);
        let entering =
            dielectric.max_component().lerp(weight, slant).one_minus() * metalness.one_minus();
        let transmission = maps.get(Map::Transmission).x * self.transmission;

        let (mut below, mut layers) = (L::splat(1.0), Layers::none());
        let mut ambient = V3::uniform(0.0);
        if self.clearcoat > 0.0 {
            layers.coat_normal =
                maps.normal(Map::ClearcoatNormal, self.clearcoat_normal_scale, points);
            layers.coat_roughness = maps.get(Map::ClearcoatRoughness).y * self.clearcoat_roughness;
            let slant = grazing_share(layers.coat_normal.dot(to_eye).abs(), layers.coat_roughness);
            layers.coat = maps.get(Map::Clearcoat).x * slant.mul_add(0.96, 0.04) * self.clearcoat;
            ambient = reflection(ambience, to_eye, layers.coat_normal, layers.coat_roughness)
                * layers.coat;
            below = layers.coat.one_minus();
        }
        let (emission, diffused) =
            (maps.get(Map::Emission).truncate() * self.emission * below, ambience.diffused(normal));
        if self.sheen != Vec3::ZERO {
            let sheen = maps.get(Map::Sheen).truncate() * self.sheen;
            layers.sheen_roughness = maps.get(Map::SheenRoughness).w * self.sheen_roughness;
            let albedo = sheen_albedo(cosine, layers.sheen_roughness);
            layers.sheen = sheen * below;
            ambient += layers.sheen * diffused * albedo;
            below = below * (sheen.max_component() * albedo).one_minus();
        }
        let reflected = head_on.lerp(V3::uniform(grazing), slant) * below;
        let scattered = color * (entering * transmission.one_minus() * below);
        let polish =
            if is_traced { ((roughness - BLURRED) * -5.0).saturate() } else { L::splat(0.0) };
        ambient += scattered * diffused
            + reflected * reflection(ambience, to_eye, normal, roughness) * polish.one_minus();
        let open = (maps.get(Map::Occlusion).x.one_minus() * self.occlusion_strength).one_minus();

        let is_solid = self.thickness > 0.0 && self.transmission > 0.0;
        let ior = if is_solid { self.ior.max(1.0) } else { 1.0 };
        // A solid tints light once, on its way in.
        let filter = if is_solid { V3::select(points.front, color, white) } else { color };
        (layers.grazing, layers.reflection_blur) = (grazing * below, roughness * roughness * 2.0);
        layers.refraction_blur = roughness * roughness * (self.ior - 1.0).clamp(0.0, 1.0);
        Surface {
            normal,
            emission,
            ambient: ambient * open,
            diffuse: scattered * L::splat(FRAC_1_PI),
            specular: head_on * below,
            reflected: reflected * polish,
            transmitted: filter * (entering * transmission * below),
            eta: L::select(points.front, L::splat(1.0 / ior), L::splat(ior)),
            absorption: V3::splat(if is_solid { self.absorption } else { Vec3::ZERO }),
            sharpness: roughness,
            phong: 0,
            blinn_phong: 0,
            ggx: u32::MAX,
            see_through: 0,
            layers: Some(layers),
        }
    }

    /// What this material needs of a ray tracer.
    pub fn needs(&self) -> Needs {
        let transmission = self.transmission > 0.0;
        Needs {
            transmission,
            absorption: transmission && self.absorption != Vec3::ZERO,
            ..Needs::default()
        }
    }
}

/// What a rough surface reflects comes from between the mirror direction and the normal.
#[inline(always)]
fn reflection<L: Lanes>(
    ambience: &impl Ambience,
    to_eye: V3<L>,
    normal: V3<L>,
    roughness: L,
) -> V3<L> {
    let alpha = roughness * roughness;
    ambience.blurred(reflect(to_eye, normal).lerp(normal, alpha * alpha).normalize(), roughness)
}

struct Maps<'a, L: Lanes>(&'a Texels<L>);

impl<L: Lanes> Maps<'_, L> {
    #[inline(always)]
    fn get(&self, map: Map) -> V4<L> {
        self.0[map as usize].unwrap_or(V4::uniform(1.0))
    }

    #[inline(always)]
    fn normal(&self, map: Map, scale: f32, points: &SurfacePoints<L>) -> V3<L> {
        let Some(texel) = &self.0[map as usize] else { return points.normal };
        let mapped = (texel.truncate() - Vec3::splat(0.5)) * Vec3::new(scale, scale, 1.0);
        let normal = points.mapped_normal(mapped);
        V3::select(normal.dot(normal).greater(0.5), normal, points.normal)
    }
}

/// With no images, in the ambient light of the scene.
impl Materials for [Physical] {
    fn count(&self) -> usize {
        self.len()
    }

    fn needs(&self, material: usize) -> Needs {
        self[material].needs()
    }

    #[inline(always)]
    fn surface<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Surface<L> {
        self[material].surface(points, &[None; _], &Sky::uniform(Vec3::ONE), true)
    }
}
