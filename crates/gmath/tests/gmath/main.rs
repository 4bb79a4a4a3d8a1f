//! The crate, as its users call it.

mod formulas;
mod geometry;
mod lanes;
