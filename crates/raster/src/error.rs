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
        /// `colour`, `id`, `depth` or `stencil`.
        buffer: &'static str,
        /// Width times height.
        expected: usize,
        /// The buffer's length.
        actual: usize,
    },
    /// The target has more than [`MAX_OUTPUTS`](crate::MAX_OUTPUTS) colour and id buffers.
    #[error("a target has at most {} colour and id buffers", crate::MAX_OUTPUTS)]
    TooManyBuffers,
    /// An index names a vertex that its shader does not have.
    #[error("draw {draw}: index {position} names vertex {vertex}, but there are {vertex_count}")]
    VertexIndex {
        /// The position in the list of draws.
        draw: usize,
        /// The position in that draw's indices, three to a triangle.
        position: usize,
        /// The index that is out of range.
        vertex: u32,
        /// The shader's [`vertex_count`](crate::Shader::vertex_count).
        vertex_count: usize,
    },
    /// A shader gives an id where a colour is needed, or the other way round.
    #[error(
        "draw {draw}: output {output} is not of the kind that its buffer, or alpha to coverage, needs"
    )]
    OutputKind {
        /// The position in the list of draws.
        draw: usize,
        /// The position in its shader's outputs.
        output: usize,
    },
    /// A viewport is empty, or a side or a corner of it is beyond [`MAX_SIDE`](crate::MAX_SIDE).
    #[error("draw {draw}: a viewport's sides must be 1 to {most}, and its corner within {most} of the origin", most = crate::MAX_SIDE)]
    Viewport {
        /// The position in the list of draws.
        draw: usize,
    },
    /// One instance of a draw has 178 million triangles or more, counting a line or a point as two,
    /// or its shaded vertices would take 8 GiB or more. A frame may have any number of such draws.
    #[error(
        "draw {draw} has too much geometry; split it below 178 million triangles and 8 GiB of vertices"
    )]
    TooMuchGeometry {
        /// The position in the list of draws.
        draw: usize,
    },
    /// A [region](crate::Target::region) is empty, misplaced, or not all in its frame.
    #[error(
        "a region must lie in its frame, and start at multiples of {}",
        crate::Target::REGION_STEP
    )]
    Region,
}
