//! How values travel from the vertex stage to the fragment stage.
//!
//! They are stored four floats to a row. All the counting here is known once a shader is inlined,
//! so it leaves only the loads and stores behind.

use crate::corners::VertexRows;
use crate::state::Style;
use gmath::simd::{LANES, Lanes, V2, V3, V4};

/// Values that are interpolated across a primitive, with perspective: `[L; 1]`, [`V2`], [`V3`] and
/// [`V4`]; those wrapped in [`Linear`] or [`Flat`]; [`Id`]; and tuples or [structs](crate::varyings!)
/// of any of them.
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
    first_row: usize,
    /// With perspective and without.
    weights: [Weights<L>; 2],
    /// Whether flat values come from the third corner, and not from the first.
    flat_from_last: bool,
    mode: Mode,
    loaded: [[L; 4]; 3],
    read: usize,
}

/// Those of the second and third corner, then their x and y derivatives.
pub(crate) type Weights<L> = [V2<L>; 3];

#[derive(Clone, Copy)]
enum Mode {
    Perspective,
    Linear,
    Flat,
}

impl<'a, L: Lanes> Interpolator<'a, L> {
    #[inline(always)]
    pub(crate) fn new(corners: VertexRows<'a, L>, weights: [Weights<L>; 2], style: Style) -> Self {
        let (first_row, flat_from_last) =
            (1 + usize::from(style == Style::Points), style == Style::Wireframe);
        let loaded = [[L::splat(0.0); 4]; 3];
        Self {
            corners,
            first_row,
            weights,
            flat_from_last,
            mode: Mode::Perspective,
            loaded,
            read: 0,
        }
    }

    #[inline(always)]
    fn pull(&mut self) -> [L; 3] {
        let column = self.read % 4;
        if column == 0 {
            self.loaded = self.corners.load(self.first_row + self.read / 4);
        }
        self.read += 1;
        let (first, last) = (self.loaded[0][column], self.loaded[2][column]);
        let [at, dx, dy] = match self.mode {
            Mode::Perspective => self.weights[0],
            Mode::Linear => self.weights[1],
            Mode::Flat => {
                return [
                    if self.flat_from_last { last } else { first },
                    L::splat(0.0),
                    L::splat(0.0),
                ];
            }
        };
        let steps = V2::new(self.loaded[1][column] - first, last - first);
        [steps.y.mul_add(at.y, steps.x.mul_add(at.x, first)), steps.dot(dx), steps.dot(dy)]
    }

    #[inline(always)]
    fn pull_as<T: Varyings<L>>(&mut self, mode: Mode) -> [T; 3] {
        let outer = std::mem::replace(&mut self.mode, mode);
        let values = T::interpolate(self);
        self.mode = outer;
        values
    }
}

/// Varyings that change evenly across the picture, with no regard to perspective.
#[derive(Clone, Copy, Debug)]
pub struct Linear<T>(pub T);

/// Varyings that a whole primitive takes from its [first vertex](crate::Topology).
#[derive(Clone, Copy, Debug)]
pub struct Flat<T>(pub T);

/// A 32-bit integer in each lane: a [`Flat`] varying, or an output for [an id buffer](crate::Target::ids).
#[derive(Clone, Copy)]
pub struct Id<L: Lanes>(pub L::Int);

macro_rules! qualifier {
    ($($name:ident),+) => {$(
        impl<L: Lanes, T: Varyings<L>> Varyings<L> for $name<T> {
            const LEN: usize = T::LEN;

            #[inline(always)]
            fn write(self, writer: &mut VaryingsWriter<L>) {
                self.0.write(writer);
            }

            #[inline(always)]
            fn interpolate(interpolator: &mut Interpolator<L>) -> [Self; 3] {
                let [value, dx, dy] = interpolator.pull_as(Mode::$name);
                [Self(value), Self(dx), Self(dy)]
            }
        }
    )+};
}

qualifier!(Linear, Flat);

impl<L: Lanes> Varyings<L> for Id<L> {
    const LEN: usize = 1;

    #[inline(always)]
    fn write(self, writer: &mut VaryingsWriter<L>) {
        writer.push(L::from_bits(self.0));
    }

    #[inline(always)]
    fn interpolate(interpolator: &mut Interpolator<L>) -> [Self; 3] {
        let [[bits], ..] = interpolator.pull_as::<[L; 1]>(Mode::Flat);
        [Self(bits.to_bits()), Self(0.into()), Self(0.into())]
    }
}

/// Defines a struct of [`Varyings`], with nothing to write for each field but its type.
///
/// ```
/// use raster::gmath::simd::{V2, V3};
/// use raster::{Flat, Id, Linear};
///
/// raster::varyings! {
///     /// What a fragment knows.
///     struct Surface<L> {
///         normal: V3<L>,
///         on_screen: Linear<V2<L>>,
///         tint: Flat<V3<L>>,
///         object: Id<L>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! varyings {
    (
        $(#[$about:meta])* $visibility:vis struct $name:ident<$lanes:ident> {
            $($(#[$about_field:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy)]
        $visibility struct $name<$lanes: $crate::gmath::simd::Lanes> {
            $($(#[$about_field])* $field_visibility $field: $type),+
        }

        impl<$lanes: $crate::gmath::simd::Lanes> $crate::Varyings<$lanes> for $name<$lanes> {
            const LEN: usize = 0 $(+ <$type as $crate::Varyings<$lanes>>::LEN)+;

            #[inline(always)]
            fn write(self, writer: &mut $crate::VaryingsWriter<$lanes>) {
                $($crate::Varyings::write(self.$field, writer);)+
            }

            #[inline(always)]
            fn interpolate(interpolator: &mut $crate::Interpolator<$lanes>) -> [Self; 3] {
                $(let $field = <$type as $crate::Varyings<$lanes>>::interpolate(interpolator);)+
                [Self { $($field: $field[0]),+ }, Self { $($field: $field[1]),+ }, Self { $($field: $field[2]),+ }]
            }
        }
    };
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
