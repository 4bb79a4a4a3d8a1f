//! What the vertex stage is given.

use crate::Id;
use gmath::simd::{IntLanes, LANES, Lanes, Mask, V2, V3, V4};
use gmath::{Mat4, Vec2, Vec3, Vec4};

/// Some vertices, one a lane. In an instanced draw they may be of several instances.
///
/// Loads give zero for elements past the end of a slice.
#[derive(Clone, Copy)]
pub struct Vertices<L: Lanes> {
    pub(crate) index: L::Int,
    pub(crate) instance: L::Int,
    /// The first index, if the others follow it.
    pub(crate) first: Option<usize>,
}

impl<L: Lanes> Vertices<L> {
    /// The number of each vertex.
    #[inline(always)]
    pub fn index(self) -> Id<L> {
        Id(self.index)
    }

    /// The number of the instance that each is in, from 0.
    #[inline(always)]
    pub fn instance(self) -> Id<L> {
        Id(self.instance)
    }

    /// These vertices' elements of a slice.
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
        let run = self.first.and_then(|first| items.get(first..)?.first_chunk::<LANES>());
        let Some(run) = run else { return pick::<L, T, A>(self.index, items, field) };
        let mut columns = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let row = field(&run[lane]).to_row();
            for column in 0..4 {
                columns[column][lane] = row[column];
            }
        }
        A::from_columns(V4::load(&columns))
    }

    /// Like [`load_field`](Self::load_field), from a slice with an element for each instance.
    #[inline(always)]
    pub fn load_instance<T, A: Attribute>(
        self,
        items: &[T],
        field: impl Fn(&T) -> A,
    ) -> A::InLanes<L> {
        let first = self.instance.to_unsigned()[0];
        match items.get(first as usize) {
            Some(item) if self.instance.equals(first as i32).all() => {
                A::from_columns(V4::splat(field(item).to_row().into()))
            }
            _ => pick::<L, T, A>(self.instance, items, field),
        }
    }

    /// `matrices[instance] * vector`. A point has w = 1, and a direction w = 0.
    #[inline(always)]
    pub fn transform_by_instance(self, matrices: &[Mat4], vector: V4<L>) -> V4<L> {
        let mut sum = V4::uniform(0.0);
        for (column, factor) in vector.to_array().into_iter().enumerate() {
            sum = self.load_instance(matrices, |matrix| matrix.col(column)).mul_add(factor, sum);
        }
        sum
    }
}

#[inline(always)]
fn pick<L: Lanes, T, A: Attribute>(
    places: L::Int,
    items: &[T],
    field: impl Fn(&T) -> A,
) -> A::InLanes<L> {
    let mut rows = [[0.0; 4]; LANES];
    for (row, place) in rows.iter_mut().zip(places.to_unsigned()) {
        *row = items.get(place as usize).map_or([0.0; 4], |item| field(item).to_row());
    }
    A::from_columns(V4::from_array(L::load_rows(&rows)))
}

/// A type that [`Vertices`] can load: `f32`, [`Vec2`], [`Vec3`], [`Vec4`] or an array like one of
/// those; `u32`, which gives an [`Id`]; or `[u8; 4]`, which gives 0 to 1.
pub trait Attribute: Copy {
    /// One of it in each lane.
    type InLanes<L: Lanes>;

    /// The components, padded to four.
    fn to_row(self) -> [f32; 4];

    /// Lanes from the columns of such rows.
    fn from_columns<L: Lanes>(columns: V4<L>) -> Self::InLanes<L>;
}

macro_rules! attribute {
    ($($type:ty),+ => $lanes:ty, |$value:ident| $row:expr, |$columns:ident| $loaded:expr) => {$(
        impl Attribute for $type {
            type InLanes<L: Lanes> = $lanes;

            #[inline(always)]
            fn to_row(self) -> [f32; 4] {
                let $value = self;
                $row
            }

            #[inline(always)]
            fn from_columns<L: Lanes>($columns: V4<L>) -> $lanes {
                $loaded
            }
        }
    )+};
}

attribute!(f32 => L, |x| [x, 0.0, 0.0, 0.0], |all| all.x);
attribute!(u32 => Id<L>, |x| [f32::from_bits(x), 0.0, 0.0, 0.0], |all| Id(all.x.to_bits()));
attribute!(Vec2, [f32; 2] => V2<L>, |v| [v[0], v[1], 0.0, 0.0], |all| V2::new(all.x, all.y));
attribute!(Vec3, [f32; 3] => V3<L>, |v| [v[0], v[1], v[2], 0.0], |all| all.truncate());
attribute!(Vec4, [f32; 4] => V4<L>, |v| [v[0], v[1], v[2], v[3]], |all| all);
attribute!([u8; 4] => V4<L>, |v| v.map(f32::from), |all| all / Vec4::splat(255.0));
