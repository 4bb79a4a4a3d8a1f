//! Textures: mip chains that are right in linear light, and filtered lookups sixteen at a time.
//!
//! ```
//! use texel::gmath::Vec2;
//! use texel::{Channels, Lookup, Sampler, Texture};
//!
//! let (black, white) = ([0, 0, 0, 255], [255; 4]);
//! let checker = Texture::new(2, 2, &[black, white, white, black], Channels::Color)?;
//!
//! // A pixel that covers the whole checker sees half the light, which is 188 in sRGB, not 128.
//! let whole = Lookup { uv: Vec2::splat(0.25), dx: Vec2::X, dy: Vec2::Y };
//! assert!((checker.sample(Sampler::TRILINEAR, whole).x - 0.5).abs() < 0.004);
//! assert_eq!(checker.level(1).unwrap().pixels(), [[188, 188, 188, 255]]);
//! # Ok::<(), texel::Error>(())
//! ```
//!
//! # Rules
//!
//! - (0, 0) is the top left corner of the image, and (1, 1) the bottom right.
//! - Filtering and the choice of level follow the Vulkan specification, with weights in full f32
//!   precision. Texels are decoded before they are blended, and results are linear RGBA with
//!   straight alpha.
//! - Every input gives a value of the texture in bounded time. A coordinate that is NaN counts as
//!   0, and so does an infinite one unless it is clamped.

#![forbid(unsafe_code)]

mod batch;
mod error;
mod filter;
mod mipmap;
mod sampler;
mod texture;

pub use batch::Lookup;
pub use error::Error;
pub use gmath;
pub use sampler::{Filter, Sampler, Wrap};
pub use texture::{Channels, MAX_SIDE, MipLevel, Texture};
