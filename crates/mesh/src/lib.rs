#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod bezier;
mod cloud;
mod error;
mod half_edges;
mod mesh;
mod normals;
mod polygon;
mod subdivision;
mod tangents;
mod tessellate;
mod tidy;

pub use bezier::{Curve, Patch};
pub use error::Error;
pub use gmath;
pub use half_edges::HalfEdges;
pub use mesh::{Mesh, finite_bounds, pick};
pub use polygon::{Polygons, triangulate};
pub use subdivision::{Cage, MAX_SUBDIVIDED, Scheme};
