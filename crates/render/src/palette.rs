use crate::Error;
use gmath::simd::{Lanes, V4};
use rayon::prelude::*;
use scene::{Finish, Material, Scene, TextureUse};
use shade::{Map, Materials, Needs, Surface, SurfacePoints};
use texel::{Content, Filter, Image, Sampler, Texture, Wrap};

fn base(material: &Material) -> shade::Material {
    match material.finish {
        Finish::Classic(it) => it,
        Finish::Physical(it) => shade::Material {
            emission: it.emission,
            ..shade::Material::pbr(it.color, it.metalness, it.roughness)
        },
        Finish::Unlit(_) => shade::Material::matte(gmath::Vec3::ZERO),
    }
}

/// A scene's materials with their textures ready: the shading that both engines share.
pub(crate) struct Palette<'a> {
    materials: &'a [Material],
    textures: Vec<Texture>,
}

impl<'a> Palette<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Result<Self, Error> {
        // Surfaces are opaque, so a texel's alpha must not weigh its colour.
        let texture = |it: &scene::Image| {
            Texture::new(Image::new(it.size[0], it.size[1], &it.pixels), Content::ColorAndData)
        };
        let textures = scene.images.par_iter().map(texture).collect::<Result<_, _>>()?;
        Ok(Self { materials: &scene.materials, textures })
    }

    #[inline(always)]
    fn sample<L: Lanes>(&self, texture: TextureUse, points: &SurfacePoints<L>) -> V4<L> {
        let wrap = texture.wrap.map(|wrap| match wrap {
            scene::Wrap::Repeat => Wrap::Repeat,
            scene::Wrap::Mirror => Wrap::Mirror,
            scene::Wrap::Clamp => Wrap::Clamp,
        });
        let magnify = if texture.blocky { Filter::Nearest } else { Filter::Linear };
        let (sampler, texture) =
            (Sampler { wrap, magnify, ..Sampler::TRILINEAR }, &self.textures[texture.image]);
        sample(texture, sampler, points)
    }
}

/// A function of its own, so that the sampler is compiled once and not at each use.
#[inline(always)]
fn sample<L: Lanes>(texture: &Texture, sampler: Sampler, points: &SurfacePoints<L>) -> V4<L> {
    L::outlined(
        #[inline(always)]
        || texture.sample_lanes(&sampler, points.uv, points.uv_dx, points.uv_dy),
    )
}

impl Materials for Palette<'_> {
    fn count(&self) -> usize {
        self.materials.len()
    }

    fn needs(&self, material: usize) -> Needs {
        let material = &self.materials[material];
        Needs { uv: !material.maps.is_empty(), ..base(material).needs() }
    }

    #[inline(always)]
    fn surface<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Surface<L> {
        let (material, mut painted) = (&self.materials[material], *points);
        if let Some(texture) = material.map(Map::Color) {
            painted.color = painted.color * self.sample(texture, points);
        }
        let mut surface = base(material).surface(&painted);
        if let Finish::Unlit(color) = material.finish {
            surface.emission = painted.color.truncate() * color;
        } else if let Some(texture) = material.map(Map::Emission) {
            surface.emission = surface.emission * self.sample(texture, points).truncate();
        }
        surface
    }
}
