//! The crate, as its users call it.

mod bezier;
mod shapes;
mod subdivision;
