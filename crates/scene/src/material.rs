use gmath::Vec3;
use gmath::glam::Affine2;
use shade::{Map, Needs, Physical};

/// What a shape is made of.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// How it answers to light where its images are white.
    pub finish: Finish,
    /// The images that vary it. Colour and opacity apply to any finish, the rest to a physical one.
    pub maps: Vec<(Map, TextureUse)>,
    /// From 0 to 1. Maps and vertex colours multiply it by their alpha.
    pub opacity: f32,
    /// What the opacity means.
    pub alpha: Alpha,
    /// Otherwise its triangles are not seen from behind.
    pub double_sided: bool,
}

/// How a [`Material`] answers to light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finish {
    /// As in Whitted's ray tracer.
    Classic(shade::Material),
    /// As in glTF.
    Physical(Physical),
    /// It shows just this colour, whatever the light.
    Unlit(Vec3),
}

impl Finish {
    /// What it needs of a ray tracer, images and opacity aside.
    pub fn needs(&self) -> Needs {
        match self {
            Self::Classic(it) => it.needs(),
            Self::Physical(it) => it.needs(),
            Self::Unlit(_) => Needs::default(),
        }
    }
}

/// What a [`Material`]'s opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Where it is below this, the surface is cut away.
    Mask(f32),
    /// The share of what is behind that the surface hides.
    Blend,
}

impl Material {
    /// The image for one purpose, if it has one.
    pub fn map(&self, map: Map) -> Option<TextureUse> {
        self.maps.iter().find(|it| it.0 == map).map(|it| it.1)
    }

    /// The colour of its finish.
    pub fn color(&self) -> Vec3 {
        match self.finish {
            Finish::Classic(it) => it.color,
            Finish::Physical(it) => it.color,
            Finish::Unlit(color) => color,
        }
    }
}

/// Opaque and double-sided, with no images.
impl From<Finish> for Material {
    fn from(finish: Finish) -> Self {
        Self { finish, maps: Vec::new(), opacity: 1.0, alpha: Alpha::Opaque, double_sided: true }
    }
}

impl From<shade::Material> for Material {
    fn from(classic: shade::Material) -> Self {
        Finish::Classic(classic).into()
    }
}

impl From<Physical> for Material {
    fn from(physical: Physical) -> Self {
        Finish::Physical(physical).into()
    }
}

/// An image, and how it is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    /// Its place in [`Scene::images`](crate::Scene::images).
    pub image: usize,
    /// What lies beyond its edges, across and down.
    pub wrap: [Wrap; 2],
    /// Whether its pixels show as squares when seen close up.
    pub blocky: bool,
    /// Whether it goes by a mesh's [second](mesh::Mesh::second_uvs) set of texture coordinates.
    pub second_uvs: bool,
    /// From those coordinates to the image's.
    pub transform: Affine2,
}

impl TextureUse {
    /// Smooth and repeating, by the first set of coordinates as they are.
    pub const fn new(image: usize) -> Self {
        let (wrap, transform) = ([Wrap::Repeat; 2], Affine2::IDENTITY);
        Self { image, wrap, blocky: false, second_uvs: false, transform }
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

/// Pixels with straight alpha, row by row from the top. A [`Map`] says whether they are sRGB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The width and the height.
    pub size: [u32; 2],
    /// RGBA.
    pub pixels: Vec<[u8; 4]>,
}
