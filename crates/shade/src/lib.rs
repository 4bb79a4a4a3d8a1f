//! Lights, reflectance models and Fresnel, each written once over [`Real`](gmath::simd::Real), so
//! that the same formula serves one point, a rasterizer's fragments and a ray tracer's hits.
//!
//! An engine describes what it sees as [`SurfacePoints`]. [`Materials`] turn those into a
//! [`Surface`] of plain numbers, and [`Light`]s shine on that:
//!
//! ```
//! use shade::gmath::{Vec3, simd::V3};
//! use shade::{Light, Material, SurfacePoints};
//!
//! let up = V3::<f32>::splat(Vec3::Y);
//! let points = SurfacePoints::new(V3::splat(Vec3::ZERO), up, up);
//! let surface = Material::matte(Vec3::new(1.0, 0.5, 0.0)).surface(&points);
//!
//! // The sun is 60 degrees from the normal, so half of its light counts.
//! let sun = Light::Directional { direction: -Vec3::new(3f32.sqrt(), 1.0, 0.0), color: Vec3::ONE };
//! let seen = Vec3::from(surface.lit_by(&[sun], &points));
//! assert!(seen.abs_diff_eq(Vec3::new(0.5, 0.25, 0.0), 1e-6));
//! ```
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
