use crate::MAX_SIDE;

/// Why pixels cannot become a texture or a mip chain.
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
    /// The number of channels is out of range.
    #[error("an image has 1 to 4 channels, and one of normals at least 2, but this has {0}")]
    Channels(usize),
    /// A slice is not as long as the image's size calls for.
    #[error("the image's size calls for {expected} samples, but the slice has {actual}")]
    Length {
        /// The samples needed: one for each channel of each pixel.
        expected: usize,
        /// Those in the slice.
        actual: usize,
    },
    /// The faces of a cube map differ, are not square, or are too large.
    #[error(
        "a cube map's faces must be squares of one size, up to {}, with the same channels",
        crate::MAX_CUBE_SIDE
    )]
    CubeFaces,
}
