#![doc = include_str!("../README.md")]
//!
//! Build a [`Bvh`] from [`Geometry`], ask it a [`Query`], and get the surface at a [`Hit`] from
//! [`Bvh::contact`].
//!
//! # Guarantees
//!
//! - No ray slips between triangles that share an edge or a vertex. No test has an epsilon, so
//!   results do not depend on the scale of the scene.
//! - A hit is the same, to the bit, from a single call and from a batch, for any number of threads,
//!   on AVX2 and AVX-512, and for either [`Quality`]. Ties follow [a rule](Query::closest).
//! - No geometry or ray makes a query panic or hang. A ray misses if it has a number that is not
//!   finite (but for the ends of its range) or is beyond 1e18, or a direction shorter than 1e-11.

#![forbid(unsafe_code)]

mod build;
mod bvh;
mod contact;
mod custom;
mod error;
mod geometry;
mod hit;
mod implicit;
mod instance;
mod nearest;
mod part;
mod query;
mod shape;
mod textbook;
mod traverse;
mod tree;
mod whitted;

pub use bvh::{Bvh, MAX_NESTING, MAX_PRIMITIVES, Quality};
pub use contact::Contact;
pub use custom::{Crossing, Primitives};
pub use error::Error;
pub use geometry::{Geometry, Position};
pub use gmath::{self, Cone, Plane, Ray, Sphere};
pub use hit::Hit;
pub use implicit::Implicit;
pub use nearest::Nearest;
pub use query::{Filter, Query};
pub use shade;
pub use textbook::{moller_trumbore, slab_test};
pub use traverse::Cost;
pub use whitted::{Look, MAX_DEPTH, Occlusion, RayCounts, Sampling, Shadows, Whitted};
