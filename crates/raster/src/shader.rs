//! What users write: the two programmable stages.

use crate::{Outputs, Varyings, Vertices};
use gmath::simd::{Lanes, V2, V4};

/// A vertex and a fragment stage, each working on [`LANES`](gmath::simd::LANES) items at a time.
/// The value holds the vertex data and whatever else the stages need. For plain closures, see
/// [`Closures`](crate::Closures).
///
/// Put the stages, and all that they call, inside [`inlined!`](gmath::simd::inlined);
/// [`gmath::simd`] says why. Spare lanes hold harmless values and their results are dropped, so a
/// lane must not depend on others.
pub trait Shader: Sync {
    /// What the vertex stage hands to the fragment stage, such as `(V3<L>, V2<L>)`.
    type Varyings<L: Lanes>: Varyings<L>;

    /// What the fragment stage gives, such as `V4<L>` for one colour.
    type Outputs<L: Lanes>: Outputs<L>;

    /// How many vertices there are. Each is shaded once an instance, whether it is used or not.
    fn vertex_count(&self) -> usize;

    /// Gives the clip-space position and the varyings of each vertex.
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Self::Varyings<L>);

    /// Shades fragments. Unless the draw blends or discards, only those that end up visible.
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Self::Varyings<L>>) -> Self::Outputs<L>;

    /// Gives the width in pixels of each vertex that is drawn as a point.
    #[inline(always)]
    fn point_size<L: Lanes>(&self, _vertices: Vertices<L>) -> L {
        L::splat(1.0)
    }
}

/// Fragments of one draw, one a lane. They need not be neighbours or share a primitive.
///
/// Fields that a shader does not read cost nothing.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Fragments<L: Lanes, V> {
    /// The varyings at [`position`](Self::position).
    pub varyings: V,
    /// Their exact rate of change for a step of one pixel to the right.
    pub dx: V,
    /// Their exact rate of change for a step of one pixel down.
    pub dy: V,
    /// Where the fragment is, in pixels from the target's top left corner: the pixel's centre, or
    /// a sample if [`centroid`](crate::Draw::centroid) applies.
    pub position: V2<L>,
    /// Whether the triangle's corners run counter-clockwise in the picture; true for the rest.
    pub counter_clockwise: L::Mask,
    /// Where on a point it is, from (0, 0) at the top left to (1, 1); zero for the rest.
    pub on_point: V2<L>,
}
