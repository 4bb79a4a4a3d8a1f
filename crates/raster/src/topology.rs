//! Which vertices make up which primitives.

use gmath::simd::{IntLanes, LANES, Lanes};

/// How a list of vertices makes primitives. Vertices left over are ignored. A [`Flat`](crate::Flat)
/// varying comes from the vertex that is named first here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// 0 1 2, 3 4 5, and so on.
    Triangles,
    /// 0 1 2, 1 3 2, 2 3 4, and so on, so that all wind alike.
    TriangleStrip,
    /// 1 2 0, 2 3 0, and so on.
    TriangleFan,
    /// 0 1, 2 3, and so on.
    Lines,
    /// 0 1, 1 2, and so on.
    LineStrip,
    /// 0, 1, and so on.
    Points,
}

impl Topology {
    pub(crate) fn primitive_count(self, vertices: usize) -> usize {
        match self {
            Self::Triangles => vertices / 3,
            Self::TriangleStrip | Self::TriangleFan => vertices.saturating_sub(2),
            Self::Lines => vertices / 2,
            Self::LineStrip => vertices.saturating_sub(1),
            Self::Points => vertices,
        }
    }

    /// The places in the list of each primitive's corners. Lines and points repeat their first.
    #[inline(always)]
    pub(crate) fn corners<I: IntLanes>(self, i: I) -> [I; 3] {
        match self {
            Self::Triangles => [i * 3, i * 3 + 1, i * 3 + 2],
            Self::TriangleStrip => [i, i + 1 + (i & 1), i + 2 - (i & 1)],
            Self::TriangleFan => [i + 1, i + 2, I::splat(0)],
            Self::Lines => [i * 2, i * 2 + 1, i * 2],
            Self::LineStrip => [i, i + 1, i],
            Self::Points => [i; 3],
        }
    }
}

/// The quotients and remainders of `first + steps`, for steps below [`LANES`].
#[inline(always)]
pub(crate) fn divide<L: Lanes>(first: usize, steps: L::Int, divisor: usize) -> (L::Int, L::Int) {
    let rest = steps + (first % divisor) as i32;
    let carry = match divisor {
        LANES.. => L::Int::select(rest.less(divisor as i32), 0.into(), 1.into()),
        _ => ((rest.to_float() + 0.5) / divisor as f32).to_int(),
    };
    (carry + (first / divisor) as i32, rest - carry * divisor as i32)
}
