#![doc = include_str!("../README.md")]
//!
//! [`Sampler`] has the filters, [`Mips`] the ways to make a chain, and [`Environment`] cube maps and
//! latitude-longitude maps.
//!
//! # Rules
//!
//! - (0, 0) is the top left corner of the image, and (1, 1) the bottom right.
//! - Filters, wrapping and the isotropic choice of level follow the Vulkan specification, with weights
//!   in full f32 precision. Texels are decoded before they are blended, and results are linear RGBA
//!   with straight alpha.
//! - A lookup's result does not depend on the others in its batch.
//! - Any coordinates and derivatives give a value of the texture in bounded time. A coordinate that is
//!   NaN counts as minus infinity, and an infinite one as 0 where the image repeats or is mirrored.
//!   A direction that is zero or not finite counts as +X.
//! - A texel that is not finite spreads to all that it has a weight in, except that
//!   [`Reduction::Min`] and [`Reduction::Max`] pass over NaN.

#![forbid(unsafe_code)]

mod blend;
mod cube;
mod environment;
mod error;
mod ewa;
mod footprint;
mod format;
mod image;
mod lat_long;
mod lookup;
mod mips;
mod sampler;
mod store;
mod texture;
mod wrap;

pub use environment::{Environment, MAX_CUBE_SIDE};
pub use error::Error;
pub use gmath;
pub use image::{Content, Image, MAX_SIDE, Sample};
pub use lookup::{Glance, Lookup};
pub use mips::{Mips, Reduction};
pub use sampler::{Filter, Footprint, Levels, Sampler, Wrap};
pub use texture::Texture;
