/// A [`shade::Material`], and the images that vary it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// What it is where its images are white.
    pub base: shade::Material,
    /// Multiplies the colour.
    pub color_texture: Option<TextureUse>,
    /// Multiplies the emission.
    pub emission_texture: Option<TextureUse>,
    /// Whether it shows just its colour, whatever the light.
    pub unlit: bool,
}

impl From<shade::Material> for Material {
    fn from(base: shade::Material) -> Self {
        Self { base, color_texture: None, emission_texture: None, unlit: false }
    }
}

/// An image, and how it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureUse {
    /// Its place in [`Scene::images`](crate::Scene::images).
    pub image: usize,
    /// What lies beyond its edges, across and down.
    pub wrap: [Wrap; 2],
    /// Whether its pixels show as squares when seen close up.
    pub blocky: bool,
}

impl TextureUse {
    /// Smooth and repeating.
    pub const fn new(image: usize) -> Self {
        Self { image, wrap: [Wrap::Repeat; 2], blocky: false }
    }
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The pixels of the edge.
    Clamp,
}

/// sRGB pixels with straight alpha, row by row from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The width and the height.
    pub size: [u32; 2],
    /// RGBA.
    pub pixels: Vec<[u8; 4]>,
}
