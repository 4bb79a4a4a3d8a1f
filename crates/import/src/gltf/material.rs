use super::{Document, Ignored, item};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Image, Index, Value};
use gmath::Vec3;
use gmath::glam::{DAffine2, DMat2, DVec2};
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
        for (i, material) in self.root.materials.iter().enumerate() {
            let extensions = &self.json["materials"][i]["extensions"];
            let strength = extensions["KHR_materials_emissive_strength"]["emissiveStrength"]
                .as_f64()
                .unwrap_or(1.0);
            let pbr = &material.pbr_metallic_roughness;
            let mapped = pbr.metallic_roughness_texture.is_some();
            let unused = [
                (material.alpha_mode != Valid(AlphaMode::Opaque), "transparency"),
                (material.normal_texture.is_some(), "normal maps"),
                (material.occlusion_texture.is_some(), "occlusion maps"),
                (mapped, "metal and roughness maps"),
            ];
            ignored.extend(unused.into_iter().filter(|it| it.0).map(|it| it.1.into()));
            // With a map the factors are only upper limits, and most surfaces are far below them.
            let (metalness, roughness) =
                (pbr.metallic_factor.0.clamp(0.0, 1.0), pbr.roughness_factor.0.clamp(0.0, 1.0));
            let (metalness, roughness) = if mapped { (0.0, 0.5) } else { (metalness, roughness) };
            let base = shade::Material::pbr(
                Vec3::from_slice(&pbr.base_color_factor.0),
                metalness,
                roughness,
            );
            // A mesh has one set of texture coordinates.
            let is_misplaced = material.emissive_texture.is_some()
                && Self::mapping(&self.json["materials"][i]["emissiveTexture"])
                    != self.uv_mapping(i);
            ignored.extend(
                is_misplaced.then_some("emission maps with coordinates of their own".into()),
            );
            let strength = if is_misplaced { 0.0 } else { strength };
            let mut texture = |info: &Option<Info>| {
                info.as_ref().map(|it| self.texture(it, &mut images)).transpose()
            };
            scene.materials.push(Material {
                base: shade::Material {
                    emission: Vec3::from(material.emissive_factor.0) * strength as f32,
                    ..base
                },
                color_texture: texture(&pbr.base_color_texture)?,
                emission_texture: texture(&material.emissive_texture)?,
                unlit: extensions.get("KHR_materials_unlit").is_some(),
            });
        }
        scene.materials.push(crate::plain_material());
        let unknown =
            self.root.extensions_used.iter().filter(|it| !super::SUPPORTED.contains(&it.as_str()));
        ignored.extend(unknown.map(|name| name.clone().into()));
        Ok(images)
    }

    /// The set of texture coordinates of a material's colour, or else of its emission, and their transform.
    pub(super) fn uv_mapping(&self, material: usize) -> (u32, DAffine2) {
        let material = &self.json["materials"][material];
        Self::mapping(
            material["pbrMetallicRoughness"]
                .get("baseColorTexture")
                .unwrap_or(&material["emissiveTexture"]),
        )
    }

    fn mapping(info: &Value) -> (u32, DAffine2) {
        let change = &info["extensions"]["KHR_texture_transform"];
        let pair = |key: &str, usual: f64| {
            DVec2::from([0, 1].map(|i| change[key][i].as_f64().unwrap_or(usual)))
        };
        let (sin, cos) = libm::sincos(change["rotation"].as_f64().unwrap_or(0.0));
        let turn = DMat2::from_cols(DVec2::new(cos, -sin), DVec2::new(sin, cos));
        let set = change["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0);
        (
            set as u32,
            DAffine2::from_mat2_translation(
                turn * DMat2::from_diagonal(pair("scale", 1.0)),
                pair("offset", 0.0),
            ),
        )
    }

    fn texture(&self, info: &Info, images: &mut Vec<Index<Image>>) -> Result<TextureUse, String> {
        let texture = item(&self.root.textures, info.index, "textures")?;
        let webp = &self.json["textures"][info.index.value()]["extensions"]["EXT_texture_webp"];
        let source = super::index(&webp["source"]).unwrap_or(texture.source);
        let image =
            images.iter().position(|it| it.value() == source.value()).unwrap_or_else(|| {
                images.push(source);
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
