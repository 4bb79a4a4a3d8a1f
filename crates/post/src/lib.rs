//! Operations on whole pictures: turning light into bytes, and comparing the bytes.
//!
//! ```
//! use post::gmath::color::Encoding;
//!
//! // White that covers half of a pixel is still white, with half the alpha.
//! let bytes = post::encode(&[[0.5; 4]], Encoding::Srgb);
//! assert_eq!(bytes, [[255, 255, 255, 128]]);
//! assert_eq!(post::compare(&bytes, &[[255, 255, 250, 128]], 1).outliers, 1);
//! ```

#![forbid(unsafe_code)]

mod compare;
mod encode;

pub use compare::{Difference, compare, heat_map};
pub use encode::encode;
pub use gmath;
