//! glTF's model of a material.

use gmath::Vec3;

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
}

/// What an image can vary. Unless it says otherwise, it multiplies the field of that name by the
/// channel that glTF uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    /// RGB, and alpha for the opacity.
    Color,
    /// Alpha, for the opacity alone.
    Opacity,
    /// Blue.
    Metalness,
    /// Green.
    Roughness,
    /// Alpha multiplies one minus the roughness.
    Glossiness,
    /// RGB.
    Emission,
    /// RGB is the normal, from -1 to 1: to the right of the image, up it, and out of it.
    Normal,
    /// Red is the share of ambient light that arrives.
    Occlusion,
    /// Alpha.
    Specular,
    /// RGB.
    SpecularColor,
    /// Red.
    Transmission,
    /// Green.
    Thickness,
    /// Red.
    Clearcoat,
    /// Green.
    ClearcoatRoughness,
    /// As [`Normal`](Self::Normal).
    ClearcoatNormal,
    /// RGB.
    Sheen,
    /// Alpha.
    SheenRoughness,
}

impl Map {
    /// How many there are.
    pub const COUNT: usize = Self::SheenRoughness as usize + 1;

    /// Whether the RGB of its image is sRGB, and not plain numbers.
    pub const fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Emission | Self::SpecularColor | Self::Sheen)
    }
}
