#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod compare;
mod encode;
mod fxaa;
mod pixels;
mod reconstruct;
mod temporal;
mod tone;

pub use compare::{Difference, Tolerance, compare, heat_map};
pub use encode::encode;
pub use fxaa::{FXAA_REACH, fxaa};
pub use gmath;
pub use reconstruct::{FILTER_REACH, accumulate};
pub use temporal::{TEMPORAL_REACH, average_with_earlier};
pub use tone::{Tone, neutral};
