use crate::{MAX_NESTING, MAX_PRIMITIVES};

/// Why a tree could not be built or a picture drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A triangle names a vertex that does not exist.
    #[error(
        "triangle {triangle} of geometry {geometry} uses vertex {vertex}, but there are {count}"
    )]
    VertexIndex {
        /// The geometry's id.
        geometry: u32,
        /// The first such triangle.
        triangle: usize,
        /// Its index that is out of range.
        vertex: u32,
        /// The number of positions.
        count: usize,
    },
    /// There are more than [`MAX_PRIMITIVES`], or the tree would take more than 16 GiB.
    #[error("a tree holds at most {MAX_PRIMITIVES} primitives in 16 GiB; instance some of them")]
    TooManyPrimitives,
    /// Nested instances multiply out to more than a [`Hit`](crate::Hit) can number.
    #[error("the nested instances multiply out to more than {} copies", u32::MAX - 1)]
    TooManyInstances,
    /// Instances nest deeper than [`MAX_NESTING`].
    #[error("instances nest more than {MAX_NESTING} deep")]
    TooDeep,
    /// A refit was given other kinds or numbers of primitives than the build.
    #[error("a refit needs the same kinds and numbers of primitives as the build")]
    DifferentGeometry,
    /// A picture's buffer does not have one element a pixel.
    #[error("a {width}x{height} picture does not fit a buffer of {length} pixels")]
    PictureSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
        /// The length of the buffer.
        length: usize,
    },
    /// A [`Look`](crate::Look) is missing, or names what does not exist.
    #[error("geometry {geometry} {problem}")]
    Look {
        /// The geometry's id.
        geometry: u32,
        /// What is wrong.
        problem: &'static str,
    },
}
