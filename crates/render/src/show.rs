//! Views that explain a picture.

use crate::Engine;
use crate::stage::Stage;
use gmath::simd::{Lanes, Real, V3};
use gmath::{Camera, Vec3};
use shade::SurfacePoints;

/// What a picture shows.
///
/// Some views count on one scale of colours, which are blended in between: 0 navy, 1 blue, 2 cyan,
/// 3 green, 4 yellow, 5 orange, 6 red, and white from 7 up. Views that are not of light are neither
/// tone mapped nor encoded with a curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Show {
    /// The scene, lit at each pixel.
    #[default]
    PerPixel,
    /// Lit at each vertex, and blended in between. The colour map is still read at each pixel.
    Gouraud,
    /// Likewise lit once for each triangle, at its middle and by its own normal.
    Flat,
    /// The normal as a [`Survey`](crate::Survey) has it, from -1..1 to 0..1.
    Normals,
    /// The distance along the view axis, from white at the scene's nearest point to black at its furthest.
    Depth,
    /// The fractions of the first texture coordinates, as red and green.
    Uv,
    /// The edges of the triangles that are seen, on clay.
    Wireframe,
    /// The level that a trilinear lookup in the colour map would read, or clay where there is none.
    MipLevel,
    /// How many fragments a pixel has before any depth test.
    Overdraw,
    /// A quarter of the nodes and leaves that [the eye's ray visits](trace::Query::cost).
    BvhCost,
    /// Just the light that gets to the eye by this many reflections and refractions.
    Bounce(u32),
}

impl Show {
    /// The engine that it needs, unless either will do.
    pub fn engine(self) -> Option<Engine> {
        match self {
            Self::Gouraud | Self::Flat | Self::Wireframe | Self::Overdraw => Some(Engine::Raster),
            Self::BvhCost | Self::Bounce(_) => Some(Engine::Trace),
            _ => None,
        }
    }

    pub(crate) fn is_light(self) -> bool {
        self.is_coarse() || matches!(self, Self::PerPixel | Self::Bounce(_))
    }

    /// Whether it is lit at the vertices.
    pub(crate) fn is_coarse(self) -> bool {
        matches!(self, Self::Gouraud | Self::Flat)
    }
}

/// The colour for a count, on the scale of [`Show`].
#[inline(always)]
pub(crate) fn heat<R: Real>(count: R) -> V3<R> {
    const SCALE: [[f32; 3]; 8] = [
        [0.05, 0.05, 0.3],
        [0.1, 0.3, 0.95],
        [0.0, 0.8, 0.9],
        [0.1, 0.75, 0.2],
        [0.95, 0.9, 0.1],
        [1.0, 0.55, 0.05],
        [0.9, 0.1, 0.1],
        [1.0; 3],
    ];
    let mut color = V3::splat(SCALE[0].into());
    for step in 1..SCALE.len() {
        color = color.lerp(V3::splat(SCALE[step].into()), (count - (step - 1) as f32).saturate());
    }
    color
}

/// What stands in for a material and its light.
#[derive(Clone, Copy)]
pub(crate) enum Probe {
    Normals,
    /// The way to the eye, and how far the furthest and the nearest point are along it.
    Depth(Vec3, [f32; 2]),
    Uv,
    MipLevel,
    Clay,
    /// This grey, even where the surface is clear.
    Ink(f32),
}

impl Probe {
    pub(crate) fn new(show: Show, stage: &Stage, camera: &Camera) -> Option<Self> {
        Some(match show {
            Show::Normals => Self::Normals,
            Show::Depth => {
                let back = -camera.forward();
                let [nearest, furthest] = stage.scene.reach([back, -back]);
                Self::Depth(
                    back,
                    [-furthest - 1e-3 * stage.size, nearest.min(back.dot(camera.position))],
                )
            }
            Show::Uv => Self::Uv,
            Show::MipLevel => Self::MipLevel,
            Show::Wireframe => Self::Clay,
            Show::Overdraw => Self::Ink(1.0),
            _ => return None,
        })
    }

    #[inline(always)]
    pub(crate) fn color<L: Lanes>(
        &self,
        stage: &Stage,
        material: usize,
        points: &SurfacePoints<L>,
    ) -> V3<L> {
        match *self {
            Self::Normals => points.normal.mul_add(L::splat(0.5), V3::uniform(0.5)),
            Self::Depth(back, [far, near]) => V3::uniform(
                ((points.position.dot(V3::splat(back)) - far) / (near - far)).saturate(),
            ),
            Self::Uv => {
                let (u, v) = (points.uv.x, points.uv.y);
                V3::new(u - u.floor(), v - v.floor(), L::splat(0.0))
            }
            Self::MipLevel if let Some(level) = stage.palette.level(material, points) => {
                heat(level)
            }
            Self::MipLevel | Self::Clay => {
                V3::uniform(points.normal.dot(points.to_eye).abs().mul_add(0.4, 0.55))
            }
            Self::Ink(grey) => V3::uniform(grey),
        }
    }
}
