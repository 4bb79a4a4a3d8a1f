//! Triangle meshes, and ways to make them and their normals and tangents.
//!
//! ```
//! use mesh::{Mesh, gmath::Vec3};
//!
//! // An L has one reflex corner, and becomes four triangles.
//! let outline = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]];
//! let positions = outline.map(|[x, y]| Vec3::new(x as f32, y as f32, 0.0)).to_vec();
//! let mut shape = Mesh { triangles: mesh::triangulate(&positions), positions, ..Mesh::default() };
//! shape.generate_normals(0.5);
//! assert_eq!((shape.triangles.len(), shape.normals[0]), (4, Vec3::Z));
//! ```

#![forbid(unsafe_code)]

mod mesh;
mod normals;
mod polygon;
mod tangents;
mod tessellate;
mod tidy;

pub use gmath;
pub use mesh::{Mesh, finite_bounds, pick};
pub use polygon::{Polygons, triangulate};
