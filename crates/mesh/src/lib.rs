//! Triangle meshes and ways to make them: polygons, Bézier [`Curve`]s and [`Patch`]es, [`HalfEdges`],
//! [subdivision](Cage), normals and tangents.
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

mod bezier;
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
