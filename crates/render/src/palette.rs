//! A scene's images as textures, and the lookups that each material makes in them.

use crate::Error;
use gmath::Vec2;
use gmath::glam::Affine2;
use gmath::simd::{Lanes, V2};
use rayon::prelude::*;
use scene::{Alpha, Material, Scene, TextureUse};
use shade::{Map, SurfacePoints, Texels};
use texel::{Content, Filter, Footprint, Image, Levels, Mips, Sampler, Texture, Wrap};

pub(crate) struct Palette {
    /// For each image, one for each way in which it is filtered.
    textures: Vec<Vec<Texture>>,
    /// For each material.
    lookups: Vec<Vec<Lookup>>,
}

/// One reading of a texture, and what it is for.
struct Lookup {
    texture: [usize; 2],
    sampler: Sampler,
    about: TextureUse,
    maps: Vec<Map>,
}

impl Lookup {
    /// The texture's own coordinates, and their changes across and down `footprint` of a pixel.
    #[inline(always)]
    fn place<L: Lanes>(&self, points: &SurfacePoints<L>, footprint: f32) -> [V2<L>; 3] {
        let Affine2 { matrix2, translation } = self.about.transform;
        let mut steps = if self.about.second_uvs {
            points.second_uv
        } else {
            [points.uv, points.uv_dx, points.uv_dy]
        };
        for (step, scale) in steps.iter_mut().zip([1.0, footprint, footprint]) {
            *step = V2::splat(matrix2.x_axis * scale)
                .mul_add(step.x, V2::splat(matrix2.y_axis * scale) * step.y);
        }
        [steps[0] + translation, steps[1], steps[2]]
    }

    fn has_opacity(&self) -> bool {
        self.maps.iter().any(|map| matches!(map, Map::Color | Map::Opacity))
    }
}

fn mips(material: &Material, map: Map) -> Mips {
    let content = if map.is_color() { Content::ColorAndData } else { Content::Data };
    match (map, material.alpha) {
        (Map::Color | Map::Opacity, Alpha::Mask(cutoff)) => {
            let alpha_test = Some(cutoff / material.opacity).filter(|&it| it > 0.0 && it <= 1.0);
            Mips { alpha_test, ..Content::Color.into() }
        }
        (Map::Color | Map::Opacity, Alpha::Blend) => Content::Color.into(),
        // Its RGB is the specular colour.
        (Map::Glossiness, _) => Content::ColorAndData.into(),
        _ => content.into(),
    }
}

fn sampler(material: &Material, texture: &TextureUse, map: Map) -> Sampler {
    let wrap = texture.wrap.map(|wrap| match wrap {
        scene::Wrap::Repeat => Wrap::Repeat,
        scene::Wrap::Mirror => Wrap::Mirror,
        scene::Wrap::Clamp => Wrap::Clamp,
    });
    // Blur shows in what gives a surface its colour. The other maps are spared the cost.
    let is_seen = map == Map::Color || map == Map::Emission && material.map(Map::Color).is_none();
    let footprint = if is_seen { Footprint::Anisotropic(16) } else { Footprint::Isotropic };
    let magnify = if texture.blocky { Filter::Nearest } else { Filter::Linear };
    // These change a highlight or a shade only gently, so the step from one level to the next does not show.
    let is_gentle = matches!(map, Map::Metalness | Map::Roughness | Map::Occlusion);
    let levels = if is_gentle { Levels::Nearest } else { Levels::Linear };
    Sampler { wrap, magnify, footprint, levels, ..Sampler::ANISOTROPIC }
}

impl Palette {
    /// It takes the pixels out of the scene's images, each as soon as it is a texture.
    pub(crate) fn new(scene: &mut Scene) -> Result<Self, Error> {
        let mut wanted = vec![Vec::new(); scene.images.len()];
        let plan = |material: &Material| {
            let mut lookups = Vec::<Lookup>::new();
            for &(map, about) in &material.maps {
                let (mips, ways) = (mips(material, map), &mut wanted[about.image]);
                let way = ways.iter().position(|it| *it == mips).unwrap_or(ways.len());
                ways.extend((way == ways.len()).then_some(mips));
                let texture = [about.image, way];
                match lookups.iter_mut().find(|it| (it.texture, it.about) == (texture, about)) {
                    Some(same) => same.maps.push(map),
                    None => lookups.push(Lookup {
                        texture,
                        sampler: sampler(material, &about, map),
                        about,
                        maps: vec![map],
                    }),
                }
            }
            lookups
        };
        let lookups = scene.materials.iter().map(plan).collect();
        let build = |(image, ways): (&mut scene::Image, Vec<Mips>)| {
            let ([width, height], pixels) = (image.size, std::mem::take(&mut image.pixels));
            ways.into_iter()
                .map(|mips| Texture::new(Image::new(width, height, &pixels), mips))
                .collect()
        };
        // A large one keeps all threads busy by itself, and one at a time needs the least memory.
        let is_large = scene.images.iter().any(|it| it.pixels.len() >= 1 << 22);
        let images = scene.images.par_iter_mut().zip(wanted).with_min_len(if is_large {
            usize::MAX
        } else {
            1
        });
        Ok(Self { textures: images.map(build).collect::<Result<_, _>>()?, lookups })
    }

    /// Reads a material's maps over `footprint` of a pixel: all, or `only_opacity`.
    #[inline(always)]
    pub(crate) fn read<L: Lanes>(
        &self,
        (material, only_opacity): (usize, bool),
        points: &SurfacePoints<L>,
        footprint: f32,
        texels: &mut Texels<L>,
    ) {
        for lookup in self.lookups[material].iter().filter(|it| !only_opacity || it.has_opacity()) {
            let ([image, way], [uv, dx, dy]) = (lookup.texture, lookup.place(points, footprint));
            let texel = self.textures[image][way].sample_lanes(&lookup.sampler, uv, dx, dy);
            for &map in &lookup.maps {
                texels[map as usize] = Some(texel);
            }
        }
    }

    /// The mip level of a material's colour map, if it has one.
    #[inline(always)]
    pub(crate) fn level<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Option<L> {
        let lookup = self.lookups[material].iter().find(|it| it.maps.contains(&Map::Color))?;
        let ([image, way], [_, dx, dy]) = (lookup.texture, lookup.place(points, 1.0));
        Some(self.textures[image][way].level(dx, dy))
    }

    /// The alpha of a material's maps at one point, which has these two sets of coordinates.
    pub(crate) fn opacity_at(&self, material: usize, uvs: [Vec2; 2]) -> f32 {
        let alpha = |Lookup { texture: [image, way], sampler, about, .. }: &Lookup| {
            let uv = about.transform.transform_point2(uvs[usize::from(about.second_uvs)]);
            let sampler = Sampler { footprint: Footprint::Isotropic, ..*sampler };
            self.textures[*image][*way].sample(&sampler, texel::Lookup::at(uv)).w
        };
        self.lookups[material].iter().filter(|it| it.has_opacity()).map(alpha).product()
    }
}
