//! The ways in which images vary a material.

use gmath::simd::V4;

/// What the image for each [`Map`] holds at some points, in linear numbers, if there is one.
pub type Texels<R> = [Option<V4<R>>; Map::COUNT];

/// What an image can vary. Unless it says otherwise, it multiplies the field of that name by the
/// channel that glTF uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    /// RGB, and alpha for the opacity. It goes into [`SurfacePoints::color`](crate::SurfacePoints::color).
    Color,
    /// Alpha, for the opacity alone. Likewise.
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
