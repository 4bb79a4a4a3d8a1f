use crate::MAX_SIDE;

/// Why pixels cannot become a texture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A side is zero or above [`MAX_SIDE`].
    #[error("the image is {width}x{height}, but each side must be from 1 to {MAX_SIDE}")]
    Size {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// The number of pixels is not the width times the height.
    #[error("the image's size calls for {expected} pixels, but there are {actual}")]
    PixelCount {
        /// The width times the height.
        expected: usize,
        /// The length of the slice.
        actual: usize,
    },
}
