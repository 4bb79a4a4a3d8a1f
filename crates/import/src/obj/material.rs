//! The physical material that is nearest to what an MTL file says.

use super::mtl::Entry;
use crate::textures::{Role, Wanted};
use gmath::glam::Affine2;
use gmath::{Vec2, Vec3};
use scene::{Alpha, Material, TextureUse, Wrap};
use shade::{Map, Physical};
use std::path::PathBuf;

/// Each kind of map, with the statements that may name it, the surest first.
const MAPS: [(Map, Role, &[&str]); 7] = [
    (Map::Color, Role::Plain, &["map_kd"]),
    (Map::SpecularColor, Role::Plain, &["map_ks"]),
    (Map::Emission, Role::Plain, &["map_ke"]),
    (Map::Opacity, Role::Opacity, &["map_d"]),
    (Map::Roughness, Role::Plain, &["map_pr"]),
    (Map::Metalness, Role::Plain, &["map_pm"]),
    (Map::Normal, Role::Bump, &["norm", "map_kn", "map_bump", "bump"]),
];

pub(super) fn convert(entry: &Entry, wanted: &mut Wanted<(PathBuf, String)>) -> Material {
    let (value, number) =
        (|key| entry.values.get(key).copied(), |key| Some(entry.values.get(key)?.x));
    // Some exporters write black for a colour that a map replaces.
    let under = |key, map, usual| match entry.maps.contains_key(map) {
        true => value(key).filter(|it| *it != Vec3::ZERO).unwrap_or(Vec3::ONE),
        false => value(key).unwrap_or(usual),
    };
    // The microfacet lobe of the same width as Blinn's.
    let blur = (2.0 / (number("ns").unwrap_or(30.0) + 2.0)).sqrt().sqrt();
    let (diffuse, specular) =
        (under("kd", "map_kd", Vec3::splat(0.75)), under("ks", "map_ks", Vec3::splat(0.5)));
    let mut physical = Physical {
        specular: (2.0 * specular.max_element()).min(1.0),
        emission: under("ke", "map_ke", Vec3::ZERO),
        ..Physical::new(diffuse.min(Vec3::ONE), 0.0, blur)
    };
    // Nothing is meant to be invisible: that comes of exporters that have `d` and `Tr` backwards.
    let opacity = number("d").or(number("tr").map(|it| 1.0 - it)).filter(|&it| it > 0.0);
    let mut opacity = opacity.unwrap_or(1.0).min(1.0);
    let model = number("illum").map_or(2, |it| it as u32);
    // Maya writes model 4 for all materials, however opaque.
    if matches!(model, 6 | 7) || matches!(model, 4 | 9) && opacity < 1.0 {
        let is_solid = matches!(model, 6 | 7);
        physical = Physical {
            color: Vec3::ONE.lerp(physical.color, if opacity < 1.0 { opacity } else { 0.0 }),
            roughness: 0.0,
            specular: 1.0,
            transmission: 1.0,
            thickness: if is_solid { 1.0 } else { 0.0 },
            ior: number("ni").filter(|&it| it >= 1.0).unwrap_or(1.5),
            ..physical
        };
        opacity = 1.0;
    } else if matches!(model, 3 | 5 | 8) && value("ks").is_some() {
        let mirrored = specular.max_element();
        physical.metalness = mirrored / (mirrored + diffuse.max_element()).max(1e-6);
        physical.color = diffuse.lerp(diffuse + specular, physical.metalness).min(Vec3::ONE);
        physical.roughness = 0.0;
    }
    physical.roughness = under("pr", "map_pr", Vec3::splat(physical.roughness)).x.min(1.0);
    physical.metalness = under("pm", "map_pm", Vec3::splat(physical.metalness)).x.min(1.0);

    let mut maps = Vec::new();
    let color_file = entry.maps.get("map_kd").map(|it| &it.file);
    for (map, role, keywords) in MAPS {
        let Some(line) = keywords.iter().find_map(|it| entry.maps.get(it)) else { continue };
        if map == Map::Normal {
            physical.normal_scale = line.bump_scale.x;
        } else if map == Map::Opacity && Some(&line.file) == color_file {
            continue;
        }
        // The file's v runs up the image.
        let (scale, offset) = (line.scale.truncate(), line.offset);
        let shift = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let texture = TextureUse {
            wrap: [if line.is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2],
            transform: Affine2::from_translation(shift) * Affine2::from_scale(scale),
            ..TextureUse::new(wanted.place(line.file.clone(), role))
        };
        maps.push((map, texture));
    }
    let is_clear = opacity < 1.0 || entry.maps.contains_key("map_d");
    let alpha = if is_clear { Alpha::Blend } else { Alpha::Opaque };
    Material { maps, opacity, alpha, ..physical.into() }
}
