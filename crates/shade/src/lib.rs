#![doc = include_str!("../README.md")]
//!
//! Colours are linear. Directions point away from the surface unless they say otherwise.

#![forbid(unsafe_code)]

mod highlight;
mod light;
mod map;
mod material;
mod optics;
mod physical;
mod points;
mod sky;
mod surface;

pub use gmath;
pub use highlight::{Highlight, blinn_phong, ggx, grazing_share, phong, sheen, sheen_albedo};
pub use light::{Arrival, Beam, Falloff, Light};
pub use map::{Map, Texels};
pub use material::{Material, Materials, Needs, Split};
pub use optics::{fresnel, normal_reflectance, reflect, refract, schlick, surviving};
pub use physical::Physical;
pub use points::{SurfacePoints, shading_normal, tangent_axes, uv_axes};
pub use sky::{Ambience, Sky};
pub use surface::{Layers, Surface};
