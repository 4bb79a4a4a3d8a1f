//! What users write: the two programmable stages and their inputs.

use crate::Varyings;
use gmath::simd::{LANES, Lanes, V2, V3, V4};
use gmath::{Vec2, Vec3, Vec4};
use std::marker::PhantomData;

/// A vertex and a fragment stage, each working on [`LANES`] items at a time. The value holds the
/// vertex data and whatever else the stages need.
///
/// Mark both stages, and all that they call, `#[inline(always)]`; [`gmath::simd`] says why. Spare
/// lanes hold harmless values and their results are dropped, so a lane must not depend on others.
pub trait Shader: Sync {
    /// What the vertex stage hands to the fragment stage, such as `(V3<L>, V2<L>)`.
    type Varyings<L: Lanes>: Varyings<L>;

    /// How many vertices there are. Each is shaded once, whether a triangle uses it or not.
    fn vertex_count(&self) -> usize;

    /// Gives the clip-space position and the varyings of each vertex.
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Self::Varyings<L>);

    /// Gives the linear RGBA of each fragment. It runs only for fragments that end up visible.
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Self::Varyings<L>>) -> V4<L>;
}

/// A run of consecutive vertices, one a lane.
#[derive(Clone, Copy, Debug)]
pub struct Vertices<L> {
    first: usize,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Vertices<L> {
    pub(crate) fn starting_at(first: usize) -> Self {
        Self { first, lanes: PhantomData }
    }

    /// These vertices' elements of a slice. Those past its end are zero.
    #[inline(always)]
    pub fn load<A: Attribute>(self, values: &[A]) -> A::InLanes<L> {
        self.load_field(values, |value| *value)
    }

    /// Like [`load`](Self::load), for one field of a vertex type of your own:
    /// `vertices.load_field(&self.mesh, |vertex| vertex.normal)`.
    #[inline(always)]
    pub fn load_field<T, A: Attribute>(
        self,
        items: &[T],
        field: impl Fn(&T) -> A,
    ) -> A::InLanes<L> {
        let items = items.get(self.first..).unwrap_or_default();
        if let Some(items) = items.first_chunk::<LANES>() {
            A::from_columns(columns(items, field))
        } else {
            A::from_columns(columns(items, field))
        }
    }
}

/// Inlined twice above, so that the copy for whole runs knows its length and becomes shuffles.
#[inline(always)]
fn columns<T, A: Attribute>(items: &[T], field: impl Fn(&T) -> A) -> [[f32; LANES]; 4] {
    let mut columns = [[0.0; LANES]; 4];
    for lane in 0..items.len().min(LANES) {
        let row = field(&items[lane]).to_row();
        for column in 0..4 {
            columns[column][lane] = row[column];
        }
    }
    columns
}

/// A type that [`Vertices`] can load: `f32`, [`Vec2`], [`Vec3`] or [`Vec4`].
pub trait Attribute: Copy {
    /// One of it in each lane.
    type InLanes<L: Lanes>;

    /// The components, padded to four.
    fn to_row(self) -> [f32; 4];

    /// Lanes from the columns of [`LANES`] such rows.
    fn from_columns<L: Lanes>(columns: [[f32; LANES]; 4]) -> Self::InLanes<L>;
}

macro_rules! attribute {
    ($type:ty as $lanes:ty, |$value:ident| $row:expr, |$columns:pat_param| $loaded:expr) => {
        impl Attribute for $type {
            type InLanes<L: Lanes> = $lanes;

            #[inline(always)]
            fn to_row(self) -> [f32; 4] {
                let $value = self;
                $row
            }

            #[inline(always)]
            fn from_columns<L: Lanes>($columns: [[f32; LANES]; 4]) -> $lanes {
                $loaded
            }
        }
    };
}

attribute!(f32 as L, |x| [x, 0.0, 0.0, 0.0], |[x, ..]| L::load(&x));
attribute!(Vec2 as V2<L>, |v| [v.x, v.y, 0.0, 0.0], |[x, y, ..]| V2::load(&[x, y]));
attribute!(Vec3 as V3<L>, |v| [v.x, v.y, v.z, 0.0], |[x, y, z, _]| V3::load(&[x, y, z]));
attribute!(Vec4 as V4<L>, |v| v.to_array(), |all| V4::load(&all));

/// Visible fragments of one draw, one a lane. They need not be neighbours or share a triangle.
///
/// Fields that a shader does not read cost nothing.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Fragments<L: Lanes, V> {
    /// The varyings at [`position`](Self::position), interpolated with perspective.
    pub varyings: V,
    /// Their exact rate of change for a step of one pixel to the right.
    pub dx: V,
    /// Their exact rate of change for a step of one pixel down.
    pub dy: V,
    /// Where the fragment is, in pixels from the top left corner. It is the pixel's centre, or a
    /// covered sample when the triangle has only some of them: never a point off the triangle.
    pub position: V2<L>,
    /// Whether the triangle's corners run counter-clockwise in the picture.
    pub counter_clockwise: L::Mask,
}
