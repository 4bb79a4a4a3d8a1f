//! The mathematics that Durer's crates share: transforms, cameras, rays, bounds, colour transfer
//! and [SIMD lanes](simd). Vectors and matrices are [`glam`]'s.
//!
//! ```
//! use gmath::{Camera, Vec3};
//!
//! let camera = Camera::perspective(1.0, 4.0 / 3.0).look_at(Vec3::Z, Vec3::ZERO, Vec3::Y);
//!
//! // The ray through a point of the picture and the matrix describe the same view.
//! let point = camera.ray(0.75, 0.5).at(3.0);
//! let projected = camera.view_projection().project_point3(point);
//! let pixel = gmath::viewport(640, 480).transform_point3(projected);
//! assert!(pixel.truncate().distance([480.0, 240.0].into()) < 1e-3);
//! ```
//!
//! Space is right-handed with +Y up, cameras look down -Z, vectors are columns and angles are
//! radians.

mod bounds;
mod camera;
pub mod color;
mod decompose;
mod matrix;
mod pages;
pub mod planar;
mod ray;
mod samples;
mod shapes;
pub mod simd;
pub mod squeeze;
mod transform;

pub use bounds::Bounds;
pub use camera::{Camera, Lens, Window};
pub use decompose::{Decompose, Svd};
pub use glam::{self, DVec3, Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};
pub use matrix::{Cofactors, cross_matrix};
pub use pages::{Pages, zeroed_vec};
pub use ray::Ray;
pub use samples::Samples;
pub use shapes::{Cone, Plane, Sphere};
pub use transform::{
    about, is_mirroring, normal_matrix, orthonormal_basis, reflection, rodrigues, rodrigues_vector,
    shear, viewport,
};
