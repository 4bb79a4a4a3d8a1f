//! Materials, and the textures that they name.

use super::document::Document;
use super::schema::{Whole, number, numbers};
use crate::textures::{Role, Wanted};
use gmath::glam::{Affine2, Mat2};
use gmath::{Vec2, Vec3, Vec4};
use scene::{Alpha, Finish, Material, TextureUse, Wrap};
use serde_json::Value;
use shade::{Map, Physical};

const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";

/// A material, and the sets of texture coordinates that it takes for its first and its second.
pub(super) type Converted = (Material, [Option<usize>; 2]);

impl Document<'_> {
    /// `None` is that of primitives that name none. What cannot be drawn is added to `causes`.
    pub(super) fn material(
        &self,
        index: Option<Whole>,
        wanted: &mut Wanted<Whole>,
        causes: &mut Vec<String>,
    ) -> Result<Converted, String> {
        let json =
            index.map_or(Ok(&Value::Null), |it| it.within(&self.root.materials, "materials"))?;
        let (physical, opacity) = physical(json);
        let is_unlit = json["extensions"].get("KHR_materials_unlit").is_some();
        let alpha = match json["alphaMode"].as_str() {
            Some("MASK") => Alpha::Mask(number(&json["alphaCutoff"], 0.5)),
            Some("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        let (mut maps, mut sets) = (Vec::new(), [None; 2]);
        for (map, info) in texture_infos(json, &physical) {
            if info.is_null() || is_unlit && map != Map::Color {
                continue;
            }
            match self.texture(info, &mut sets, wanted) {
                Ok(texture) => maps.push((map, texture)),
                Err(cause) => causes.push(format!(
                    "materials[{}]: {cause}; drawn without that texture",
                    index.unwrap_or_default()
                )),
            }
        }
        let finish =
            if is_unlit { Finish::Unlit(physical.color) } else { Finish::Physical(physical) };
        Ok((
            Material { finish, maps, opacity, alpha, double_sided: json["doubleSided"] == true },
            sets,
        ))
    }

    fn texture(
        &self,
        info: &Value,
        sets: &mut [Option<usize>; 2],
        wanted: &mut Wanted<Whole>,
    ) -> Result<TextureUse, String> {
        let index = Whole::of(&info["index"]).ok_or("a texture has no `index`")?;
        let texture = index.within(&self.root.textures, "textures")?;
        let sampler =
            Whole::of(&texture["sampler"]).map(|it| it.within(&self.root.samplers, "samplers"));
        let sampler = sampler.unwrap_or(Ok(&Value::Null))?;
        let extensions = &texture["extensions"];
        let owners = [&extensions["EXT_texture_webp"], texture, &extensions["KHR_texture_basisu"]];
        let image = owners.into_iter().find_map(|it| Whole::of(&it["source"]));
        let image =
            image.ok_or_else(|| format!("textures[{index}] has no image that is supported"))?;

        let change = &info["extensions"]["KHR_texture_transform"];
        let set =
            Whole::of(&change["texCoord"]).or(Whole::of(&info["texCoord"])).unwrap_or_default();
        let slot = sets.iter_mut().position(|it| *it.get_or_insert(set.0) == set.0);
        let slot = slot.ok_or("it uses more than two sets of texture coordinates")?;
        let (sin, cos) = libm::sincosf(number(&change["rotation"], 0.0));
        let turn = Mat2::from_cols(Vec2::new(cos, -sin), Vec2::new(sin, cos));
        let stretch = Mat2::from_diagonal(numbers(&change["scale"], 1.0).into());
        let offset = numbers(&change["offset"], 0.0).into();
        let wrap = ["wrapS", "wrapT"].map(|key| match Whole::of(&sampler[key]) {
            Some(Whole(33_071)) => Wrap::Clamp,
            Some(Whole(33_648)) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Ok(TextureUse {
            image: wanted.place(image, Role::Plain),
            wrap,
            blocky: Whole::of(&sampler["magFilter"]) == Some(Whole(9728)),
            second_uvs: slot == 1,
            transform: Affine2::from_mat2_translation(turn * stretch, offset),
        })
    }
}

fn extension<'a>(material: &'a Value, name: &str) -> &'a Value {
    &material["extensions"][format!("KHR_materials_{name}")]
}

/// It comes with the opacity.
fn physical(json: &Value) -> (Physical, f32) {
    let share = |value: &Value, usual| number(value, usual).clamp(0.0, 1.0);
    let color = |value: &Value, usual| Vec3::from(numbers(value, usual)).max(Vec3::ZERO);
    let [specular, volume, coat, sheen] =
        ["specular", "volume", "clearcoat", "sheen"].map(|name| extension(json, name));
    let (pbr, glossy) = (&json["pbrMetallicRoughness"], json["extensions"].get(GLOSSY));
    let base = glossy.map_or(&pbr["baseColorFactor"], |it| &it["diffuseFactor"]);
    let base = Vec4::from(numbers(base, 1.0)).clamp(Vec4::ZERO, Vec4::ONE);
    let strength = number(&extension(json, "emissive_strength")["emissiveStrength"], 1.0).max(0.0);
    let distance = number(&volume["attenuationDistance"], f32::INFINITY).max(1e-20);
    let surviving = color(&volume["attenuationColor"], 1.0).clamp(Vec3::splat(1e-6), Vec3::ONE);
    let mut physical = Physical {
        color: base.truncate(),
        metalness: share(&pbr["metallicFactor"], 1.0),
        roughness: share(&pbr["roughnessFactor"], 1.0),
        emission: color(&json["emissiveFactor"], 0.0) * strength,
        ior: number(&extension(json, "ior")["ior"], 1.5).max(0.0),
        specular: share(&specular["specularFactor"], 1.0),
        specular_color: color(&specular["specularColorFactor"], 1.0),
        transmission: share(&extension(json, "transmission")["transmissionFactor"], 0.0),
        thickness: number(&volume["thicknessFactor"], 0.0).max(0.0),
        absorption: surviving.map(|it| libm::logf(it).abs() / distance),
        clearcoat: share(&coat["clearcoatFactor"], 0.0),
        clearcoat_roughness: share(&coat["clearcoatRoughnessFactor"], 0.0),
        sheen: color(&sheen["sheenColorFactor"], 0.0).min(Vec3::ONE),
        sheen_roughness: share(&sheen["sheenRoughnessFactor"], 0.0),
        normal_scale: number(&json["normalTexture"]["scale"], 1.0),
        clearcoat_normal_scale: number(&coat["clearcoatNormalTexture"]["scale"], 1.0),
        occlusion_strength: share(&json["occlusionTexture"]["strength"], 1.0),
    };
    if let Some(glossy) = glossy {
        (physical.metalness, physical.ior) = (0.0, 0.0);
        physical.roughness = 1.0 - share(&glossy["glossinessFactor"], 1.0);
        physical.specular_color = color(&glossy["specularFactor"], 1.0);
    }
    (physical, base.w)
}

/// Where each map would be named, but for those that could change nothing.
fn texture_infos<'a>(json: &'a Value, physical: &Physical) -> Vec<(Map, &'a Value)> {
    let [specular, coat, sheen] =
        ["specular", "clearcoat", "sheen"].map(|name| extension(json, name));
    let pbr = &json["pbrMetallicRoughness"];
    let mut infos = match json["extensions"].get(GLOSSY) {
        Some(glossy) => vec![
            (Map::Color, &glossy["diffuseTexture"]),
            (Map::SpecularColor, &glossy["specularGlossinessTexture"]),
            (Map::Glossiness, &glossy["specularGlossinessTexture"]),
        ],
        None => vec![
            (Map::Color, &pbr["baseColorTexture"]),
            (Map::Metalness, &pbr["metallicRoughnessTexture"]),
            (Map::Roughness, &pbr["metallicRoughnessTexture"]),
            (Map::Specular, &specular["specularTexture"]),
            (Map::SpecularColor, &specular["specularColorTexture"]),
        ],
    };
    infos.extend([
        (Map::Normal, &json["normalTexture"]),
        (Map::Occlusion, &json["occlusionTexture"]),
    ]);
    if physical.emission != Vec3::ZERO {
        infos.push((Map::Emission, &json["emissiveTexture"]));
    }
    if physical.transmission > 0.0 {
        infos.push((Map::Transmission, &extension(json, "transmission")["transmissionTexture"]));
        infos.push((Map::Thickness, &extension(json, "volume")["thicknessTexture"]));
    }
    if physical.clearcoat > 0.0 {
        infos.push((Map::Clearcoat, &coat["clearcoatTexture"]));
        infos.push((Map::ClearcoatRoughness, &coat["clearcoatRoughnessTexture"]));
        infos.push((Map::ClearcoatNormal, &coat["clearcoatNormalTexture"]));
    }
    if physical.sheen != Vec3::ZERO {
        infos.push((Map::Sheen, &sheen["sheenColorTexture"]));
        infos.push((Map::SheenRoughness, &sheen["sheenRoughnessTexture"]));
    }
    infos
}
