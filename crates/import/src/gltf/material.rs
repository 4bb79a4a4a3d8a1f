use super::{Document, Ignored, item};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Image, Index};
use gmath::Vec3;
use scene::{Material, Scene, TextureUse, Wrap};

impl Document<'_> {
    /// Adds the file's materials, and then one for primitives that have none. Textures name their
    /// images by a place in the list that is given back.
    pub(super) fn add_materials(
        &self,
        scene: &mut Scene,
        ignored: &mut Ignored,
    ) -> Result<Vec<Index<Image>>, String> {
        let mut images = Vec::new();
        for material in &self.root.materials {
            let pbr = &material.pbr_metallic_roughness;
            let mapped = pbr.metallic_roughness_texture.is_some();
            let unused = [
                (material.alpha_mode != Valid(AlphaMode::Opaque), "transparency"),
                (material.normal_texture.is_some(), "normal maps"),
                (material.occlusion_texture.is_some(), "occlusion maps"),
                (mapped, "metal and roughness maps"),
            ];
            ignored.extend(unused.into_iter().filter(|it| it.0).map(|it| it.1));
            // With a map the factors are only upper limits, and most surfaces are far below them.
            let (metalness, roughness) =
                (pbr.metallic_factor.0.clamp(0.0, 1.0), pbr.roughness_factor.0.clamp(0.0, 1.0));
            let (metalness, roughness) = if mapped { (0.0, 0.5) } else { (metalness, roughness) };
            let base = shade::Material::pbr(
                Vec3::from_slice(&pbr.base_color_factor.0),
                metalness,
                roughness,
            );
            let mut texture = |info: &Option<Info>| {
                info.as_ref().map(|it| self.texture(it, &mut images)).transpose()
            };
            scene.materials.push(Material {
                base: shade::Material { emission: material.emissive_factor.0.into(), ..base },
                color_texture: texture(&pbr.base_color_texture)?,
                emission_texture: texture(&material.emissive_texture)?,
            });
        }
        scene.materials.push(crate::plain_material());
        ignored.extend(
            self.root
                .extensions_used
                .iter()
                .any(|it| !super::SUPPORTED.contains(&&**it))
                .then_some("extensions"),
        );
        Ok(images)
    }

    fn texture(&self, info: &Info, images: &mut Vec<Index<Image>>) -> Result<TextureUse, String> {
        let texture = item(&self.root.textures, info.index, "textures")?;
        let image = images
            .iter()
            .position(|it| it.value() == texture.source.value())
            .unwrap_or_else(|| {
                images.push(texture.source);
                images.len() - 1
            });
        let Some(sampler) = texture.sampler else { return Ok(TextureUse::new(image)) };
        let sampler = item(&self.root.samplers, sampler, "samplers")?;
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Ok(TextureUse {
            image,
            wrap,
            blocky: sampler.mag_filter == Some(Valid(MagFilter::Nearest)),
        })
    }
}
