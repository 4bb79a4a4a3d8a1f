#![doc = include_str!("../README.md")]
//!
//! [`Closures`] is an easier way in, [`Draw`] has the fixed-function settings, and [`Target`] the
//! buffers. The `image` feature adds `Target::image`.
//!
//! # Rules
//!
//! - Clip space is `-w..=w` in x and y, with y up, and `0..=w` in z. Depth is reversed, as
//!   [`gmath::Camera`] makes it: greater is nearer, and of equal depths the first drawn stays.
//! - Corners snap to 1/256 of a pixel. A sample on an edge belongs to the triangle whose top or
//!   left edge that is, so triangles that share an edge neither overlap nor leave a gap.
//! - Primitives with a corner that is not finite are not drawn.
//! - The result is that of drawing each primitive in turn. Opaque draws are shaded only where they
//!   end up visible, which gives the same bytes.
//! - The picture is the same for any number of threads. Work runs on the current rayon pool.

#![forbid(unsafe_code)]

mod assembly;
mod binning;
mod blend;
mod canvas;
mod clip;
mod closures;
mod corners;
mod coverage;
mod deferred;
mod draw;
mod edges;
mod error;
mod fragment;
mod merge;
mod outputs;
mod plan;
mod pyramid;
mod quad;
mod rasterizer;
mod setup;
mod shader;
mod state;
mod stream;
mod strip;
mod target;
mod tile;
mod topology;
mod varyings;
mod vertex;
mod vertices;

pub use blend::{Blend, Equation, Factor};
pub use closures::{Closures, Color, Fragment, Plain};
pub use draw::Draw;
pub use error::Error;
pub use gmath::{self, Samples};
pub use outputs::{Discarding, MAX_OUTPUTS, Outputs};
pub use rasterizer::Rasterizer;
pub use shader::{Fragments, Shader};
pub use state::{Compare, Cull, Rect, Stencil, StencilOp};
pub use target::{MAX_SIDE, Target};
pub use topology::Topology;
pub use varyings::{Flat, Id, Interpolator, Linear, Varyings, VaryingsWriter};
pub use vertices::{Attribute, Vertices};
