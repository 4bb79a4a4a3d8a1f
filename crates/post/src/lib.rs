//! Operations on whole pictures: tone mapping, anti-aliasing, turning light into bytes, and comparing
//! the bytes. Pictures are slices of pixels, row by row, and work runs on the current rayon pool.
//!
//! ```
//! use post::gmath::{Vec4, color::Encoding};
//!
//! // White that covers half of a pixel is still white, with half the alpha.
//! let mut bytes = [[0; 4]];
//! post::encode(&[[0.5; 4]], Vec4::ZERO, Encoding::Srgb, &mut bytes);
//! assert_eq!(bytes, [[255, 255, 255, 128]]);
//! assert_eq!(post::compare(&bytes, &[[255, 255, 250, 128]], 1).outliers, 1);
//! ```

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
