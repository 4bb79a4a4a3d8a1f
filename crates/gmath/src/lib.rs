#![doc = include_str!("../README.md")]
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
