/// Why a frame was not drawn. The target's buffers are then unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A side of the target is zero or above [`MAX_SIDE`](crate::MAX_SIDE).
    #[error("the target is {width}x{height}, but each side must be 1 to {}", crate::MAX_SIDE)]
    TargetSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// A buffer does not have one element for each pixel.
    #[error("the {buffer} buffer holds {actual} pixels, but the target has {expected}")]
    BufferLength {
        /// `colour` or `depth`.
        buffer: &'static str,
        /// Width times height.
        expected: usize,
        /// The buffer's length.
        actual: usize,
    },
    /// A triangle names a vertex that its shader does not have.
    #[error("draw {draw}: triangle {triangle} uses vertex {vertex}, but there are {vertex_count}")]
    VertexIndex {
        /// The position in the list of draws.
        draw: usize,
        /// The position in that draw's triangles.
        triangle: usize,
        /// The index that is out of range.
        vertex: u32,
        /// The shader's [`vertex_count`](crate::Shader::vertex_count).
        vertex_count: usize,
    },
    /// The frame has 2³⁰ triangles or more, or its shaded vertices would take 16 GiB or more.
    #[error(
        "the frame has too much geometry: the limits are 2^30 triangles and 16 GiB of vertices"
    )]
    TooMuchGeometry,
}
