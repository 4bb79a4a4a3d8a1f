//! How values travel from the vertex stage to the fragment stage.
//!
//! They are stored four floats to a row. All the counting here is known once a shader is inlined,
//! so it leaves only the loads and stores behind.

use crate::vertex::VertexRows;
use gmath::simd::{LANES, Lanes, V2, V3, V4};

/// Values that are interpolated across a triangle: `[L; 1]`, [`V2`], [`V3`], [`V4`], and tuples of
/// those.
pub trait Varyings<L: Lanes>: Copy {
    /// The number of floats.
    const LEN: usize;

    /// Hands each float to `writer`, in order.
    fn write(self, writer: &mut VaryingsWriter<L>);

    /// Takes the floats back in the same order: the values, then their x and y derivatives.
    fn interpolate(interpolator: &mut Interpolator<L>) -> [Self; 3];
}

/// Stores the floats of [`Varyings`].
pub struct VaryingsWriter<'a, L> {
    rows: &'a mut [[[f32; 4]; LANES]],
    pending: [L; 4],
    written: usize,
}

impl<'a, L: Lanes> VaryingsWriter<'a, L> {
    #[inline(always)]
    pub(crate) fn store(varyings: impl Varyings<L>, rows: &'a mut [[[f32; 4]; LANES]]) {
        let mut writer = Self { rows, pending: [L::splat(0.0); 4], written: 0 };
        varyings.write(&mut writer);
        if !writer.written.is_multiple_of(4) {
            writer.flush();
        }
    }

    #[inline(always)]
    fn push(&mut self, value: L) {
        self.pending[self.written % 4] = value;
        self.written += 1;
        if self.written.is_multiple_of(4) {
            self.flush();
        }
    }

    #[inline(always)]
    fn flush(&mut self) {
        self.rows[(self.written - 1) / 4] = L::to_rows(self.pending);
    }
}

/// Reads the floats of [`Varyings`] at three corners and blends them.
pub struct Interpolator<'a, L: Lanes> {
    corners: VertexRows<'a, L>,
    /// The weights of the second and third corner, then their x and y derivatives.
    weights: [V2<L>; 3],
    loaded: [[L; 4]; 3],
    read: usize,
}

impl<'a, L: Lanes> Interpolator<'a, L> {
    #[inline(always)]
    pub(crate) fn new(corners: VertexRows<'a, L>, weights: [V2<L>; 3]) -> Self {
        Self { corners, weights, loaded: [[L::splat(0.0); 4]; 3], read: 0 }
    }

    #[inline(always)]
    fn pull(&mut self) -> [L; 3] {
        let column = self.read % 4;
        if column == 0 {
            self.loaded = self.corners.load(1 + self.read / 4);
        }
        self.read += 1;
        let first = self.loaded[0][column];
        let steps = V2::new(self.loaded[1][column] - first, self.loaded[2][column] - first);
        let [at, dx, dy] = self.weights;
        [steps.y.mul_add(at.y, steps.x.mul_add(at.x, first)), steps.dot(dx), steps.dot(dy)]
    }
}

/// Implements the trait for a row of floats. `$shape` serves as both the pattern that takes the
/// type apart and the expression that builds it.
macro_rules! floats {
    ($type:ty, $len:literal, [$($shape:tt)+], $($part:ident)+) => {
        impl<L: Lanes> Varyings<L> for $type {
            const LEN: usize = $len;

            #[inline(always)]
            fn write(self, writer: &mut VaryingsWriter<L>) {
                let $($shape)+ = self;
                $(writer.push($part);)+
            }

            #[inline(always)]
            fn interpolate(interpolator: &mut Interpolator<L>) -> [Self; 3] {
                $(let $part = interpolator.pull();)+
                [
                    { $(let $part = $part[0];)+ $($shape)+ },
                    { $(let $part = $part[1];)+ $($shape)+ },
                    { $(let $part = $part[2];)+ $($shape)+ },
                ]
            }
        }
    };
}

floats!([L; 1], 1, [[x]], x);
floats!(V2<L>, 2, [V2 { x, y }], x y);
floats!(V3<L>, 3, [V3 { x, y, z }], x y z);
floats!(V4<L>, 4, [V4 { x, y, z, w }], x y z w);

macro_rules! tuple {
    ($($part:ident: $type:ident),*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<L: Lanes, $($type: Varyings<L>),*> Varyings<L> for ($($type,)*) {
            const LEN: usize = 0 $(+ $type::LEN)*;

            #[inline(always)]
            fn write(self, writer: &mut VaryingsWriter<L>) {
                let ($($part,)*) = self;
                $($part.write(writer);)*
            }

            #[inline(always)]
            fn interpolate(interpolator: &mut Interpolator<L>) -> [Self; 3] {
                $(let $part = $type::interpolate(interpolator);)*
                [($($part[0],)*), ($($part[1],)*), ($($part[2],)*)]
            }
        }
    };
}

tuple!();
tuple!(a: A, b: B);
tuple!(a: A, b: B, c: C);
tuple!(a: A, b: B, c: C, d: D);
tuple!(a: A, b: B, c: C, d: D, e: E);
