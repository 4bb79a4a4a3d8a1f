//! What a caller asks of a picture.

use crate::{Environment, Error, Shadows, Show};
use gmath::Vec4;

/// How a picture is drawn. What is `None` is chosen to suit the scene and the engine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The width and the height.
    pub size: [u32; 2],
    /// The only part to draw. Its pixels are exactly those of the whole.
    pub region: Option<Region>,
    /// The scene as it is lit at first, or a view that explains it.
    pub show: Show,
    /// Otherwise multisampling, or supersampling where that would leave edges or noise: for cut-outs,
    /// for a physical scene by the ray tracer, and for a number of samples that the rasterizer lacks.
    pub antialiasing: Option<Antialiasing>,
    /// The points of each pixel that are averaged, up to 1024. Otherwise 4, or 16 for the ray tracer
    /// when it supersamples.
    pub samples: Option<u32>,
    /// Otherwise the scene's own, or transparent.
    pub background: Option<Background>,
    /// Otherwise the studio, which is dim beside the lights of a physical scene. It is left out
    /// beside an ambient light, or the lights of a scene with no physical material.
    pub environment: Option<Environment>,
    /// Whether the scene's own lights are used. They are at first.
    pub own_lights: bool,
    /// In stops. Otherwise 0, with the lights of a physical scene scaled if they are far too strong or weak.
    pub exposure: Option<f32>,
    /// Whether bytes go through [Khronos's PBR Neutral](post::neutral). Otherwise they do if anything
    /// of a physical material is lit.
    pub tone_mapping: Option<bool>,
    /// [`Shadows::Tinted`] at first. The rasterizer has no tint, and shadows for the eight strongest lights.
    pub shadows: Shadows,
    /// Whether the ray tracer shades ambient light near other surfaces. Otherwise it does in a
    /// physical scene, if there are shadows and several samples.
    pub occlusion: Option<bool>,
    /// For the ray tracer, as [`trace::Whitted::max_depth`]. Otherwise 8, or 32 if anything blends.
    pub max_depth: Option<u32>,
    /// For the ray tracer, as [`trace::Whitted::min_weight`].
    pub min_weight: Option<f32>,
}

/// A way of smoothing edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Antialiasing {
    /// The plain mean of the samples in a pixel. The rasterizer takes 1, 2, 4 or 8, and shades once.
    Multisampling,
    /// Each sample is shaded and tone mapped, and they go through [a filter](post::accumulate).
    Supersampling,
    /// One sample, and [FXAA](post::fxaa).
    Fxaa,
    /// One sample, [averaged](post::average_with_earlier) with those of the three frames before. It
    /// has the frame's number. If the renderer did not just draw those, it takes the scene to have stood still.
    Temporal(u32),
}

impl Antialiasing {
    /// How many frames before its own a [`Temporal`](Self::Temporal) picture depends on.
    pub const HISTORY: u32 = 3;
}

/// What is behind a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    /// Linear, premultiplied RGBA. It is not tone mapped.
    Color(Vec4),
    /// What lights the scene.
    Environment,
}

/// A rectangle of a picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The first column and row.
    pub corner: [u32; 2],
    /// The width and the height.
    pub size: [u32; 2],
}

impl Region {
    pub(crate) fn pixel_count(self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// With a `margin`, and then out to the engines' tiles, within a `picture`.
    pub(crate) fn widened(self, margin: u32, picture: [u32; 2]) -> Self {
        const STEP: u32 = raster::Target::REGION_STEP;
        let corner = self.corner.map(|start| start.saturating_sub(margin) / STEP * STEP);
        let end = |i: usize| {
            (self.corner[i] + self.size[i] + margin).next_multiple_of(STEP).min(picture[i])
        };
        Self { corner, size: [end(0) - corner[0], end(1) - corner[1]] }
    }

    /// Keeps just these of the `pixels` of a region `around` it.
    pub(crate) fn crop<T: Copy>(self, around: Self, pixels: &mut Vec<T>) {
        let [left, top, width, stride] = [
            self.corner[0] - around.corner[0],
            self.corner[1] - around.corner[1],
            self.size[0],
            around.size[0],
        ]
        .map(|it| it as usize);
        for y in (0..self.size[1] as usize).take_while(|_| self != around) {
            let start = (top + y) * stride + left;
            pixels.copy_within(start..start + width, y * width);
        }
        pixels.truncate(self.pixel_count());
    }
}

impl Settings {
    /// The usual settings, for a picture of this size.
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            region: None,
            show: Show::default(),
            antialiasing: None,
            samples: None,
            background: None,
            environment: None,
            own_lights: true,
            exposure: None,
            tone_mapping: None,
            shadows: Shadows::default(),
            occlusion: None,
            max_depth: None,
            min_weight: None,
        }
    }

    /// The part to draw.
    pub(crate) fn checked_region(&self) -> Result<Region, Error> {
        check_size(self.size)?;
        let region = self.region.unwrap_or(Region { corner: [0; 2], size: self.size });
        let fits = |i: usize| {
            region.size[i] > 0 && region.corner[i].saturating_add(region.size[i]) <= self.size[i]
        };
        (fits(0) && fits(1)).then_some(region).ok_or(Error::Region(self.size))
    }
}

pub(crate) fn check_size(size: [u32; 2]) -> Result<(), Error> {
    size.iter()
        .all(|side| (1..=raster::MAX_SIDE).contains(side))
        .then_some(())
        .ok_or(Error::Size(size))
}
