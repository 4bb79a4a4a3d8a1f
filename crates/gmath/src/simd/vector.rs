//! Vectors whose components are any [`Real`]: one vector a lane.

use super::{IntLanes, LANES, Lanes, Real};
use crate::{Mat3, Mat4, Vec2, Vec3, Vec4};
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

/// Component-wise operators, with another such vector or with one of glam's in every lane.
macro_rules! operators {
    ($name:ident, $glam:ident, $trait:ident $method:ident, $($c:ident)+) => {
        impl<R: Real> $trait for $name<R> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self { $($c: self.$c.$method(other.$c)),+ }
            }
        }

        impl<R: Real> $trait<$glam> for $name<R> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn $method(self, other: $glam) -> Self {
                self.$method(Self::splat(other))
            }
        }
    };
}

macro_rules! vector {
    ($name:ident, $glam:ident, $len:literal: $first:ident $($c:ident $index:literal)+) => {
        #[doc = concat!("A [`", stringify!($glam), "`] in each lane.")]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name<R> {
            /// The first component.
            pub $first: R,
            $(#[doc = concat!("The component at index ", $index, ".")] pub $c: R,)+
        }

        impl<R: Real> $name<R> {
            /// A vector from its components.
            #[cfg_attr(optimized, inline(always))]
            pub fn new($first: R, $($c: R),+) -> Self {
                Self { $first, $($c),+ }
            }

            /// `vector` in every lane.
            #[cfg_attr(optimized, inline(always))]
            pub fn splat(vector: $glam) -> Self {
                Self { $first: R::splat(vector.$first), $($c: R::splat(vector.$c)),+ }
            }

            /// `value` in every component.
            #[cfg_attr(optimized, inline(always))]
            pub fn uniform(value: impl Into<R>) -> Self {
                let value = value.into();
                Self { $first: value, $($c: value),+ }
            }

            /// A vector from its components, in order.
            #[cfg_attr(optimized, inline(always))]
            pub fn from_array([$first, $($c),+]: [R; $len]) -> Self {
                Self { $first, $($c),+ }
            }

            /// The components, in order.
            #[cfg_attr(optimized, inline(always))]
            pub fn to_array(self) -> [R; $len] {
                [self.$first, $(self.$c),+]
            }

            /// `if_true` in the lanes of `mask`, and `if_false` in the others.
            #[cfg_attr(optimized, inline(always))]
            pub fn select(mask: R::Mask, if_true: Self, if_false: Self) -> Self {
                Self {
                    $first: R::select(mask, if_true.$first, if_false.$first),
                    $($c: R::select(mask, if_true.$c, if_false.$c)),+
                }
            }

            /// `self` in the lanes of `mask`, and zero in the others.
            #[cfg_attr(optimized, inline(always))]
            pub fn keep(self, mask: R::Mask) -> Self {
                Self::select(mask, self, Self::uniform(0.0))
            }

            /// `self * factor + addend`.
            #[cfg_attr(optimized, inline(always))]
            pub fn mul_add(self, factor: R, addend: Self) -> Self {
                Self {
                    $first: self.$first.mul_add(factor, addend.$first),
                    $($c: self.$c.mul_add(factor, addend.$c)),+
                }
            }

            /// `self` at `t = 0`, and `other` at `t = 1`.
            #[cfg_attr(optimized, inline(always))]
            pub fn lerp(self, other: Self, t: R) -> Self {
                (other - self).mul_add(t, self)
            }

            /// The magnitude of each component.
            #[cfg_attr(optimized, inline(always))]
            pub fn abs(self) -> Self {
                Self { $first: self.$first.abs(), $($c: self.$c.abs()),+ }
            }

            /// The greatest component.
            #[cfg_attr(optimized, inline(always))]
            pub fn max_component(self) -> R {
                self.$first$(.max(self.$c))+
            }

            /// Whether no component is infinite or NaN.
            #[cfg_attr(optimized, inline(always))]
            pub fn is_finite(self) -> R::Mask {
                self.$first.is_finite() $(& self.$c.is_finite())+
            }

            /// The dot product.
            #[cfg_attr(optimized, inline(always))]
            pub fn dot(self, other: Self) -> R {
                let sum = self.$first * other.$first;
                $(let sum = self.$c.mul_add(other.$c, sum);)+
                sum
            }

            /// The Euclidean length.
            #[cfg_attr(optimized, inline(always))]
            pub fn length(self) -> R {
                self.dot(self).sqrt()
            }

            /// The unit vector in the same direction, for lengths from 1e-18 to 1e18. The zero
            /// vector stays zero.
            #[cfg_attr(optimized, inline(always))]
            pub fn normalize(self) -> Self {
                self * self.dot(self).max(f32::MIN_POSITIVE).sqrt().recip()
            }
        }

        impl<L: Lanes> $name<L> {
            /// One lane for each column of `components`.
            #[cfg_attr(optimized, inline(always))]
            pub fn load(components: &[[f32; LANES]; $len]) -> Self {
                Self { $first: L::load(&components[0]), $($c: L::load(&components[$index])),+ }
            }

            /// The inverse of [`load`](Self::load).
            #[cfg_attr(optimized, inline(always))]
            pub fn to_arrays(self) -> [[f32; LANES]; $len] {
                [self.$first.to_array(), $(self.$c.to_array()),+]
            }

            /// `table[index]`, under the rules of [`Lanes`] for an index out of range.
            #[cfg_attr(optimized, inline(always))]
            pub fn gather(table: &[$glam], index: L::Int) -> Self {
                let last = table.len().min(i32::MAX as usize / $len) as i32 - 1;
                let start = L::Int::select(index.less(0), last.into(), index.min(last)) * $len;
                let floats: &[f32] = bytemuck::cast_slice(table);
                Self { $first: L::gather(floats, start), $($c: L::gather(floats, start + $index)),+ }
            }
        }

        impl From<$name<f32>> for $glam {
            #[cfg_attr(optimized, inline(always))]
            fn from(vector: $name<f32>) -> Self {
                Self::from_array(vector.to_array())
            }
        }

        operators!($name, $glam, Add add, $first $($c)+);
        operators!($name, $glam, Sub sub, $first $($c)+);
        operators!($name, $glam, Mul mul, $first $($c)+);
        operators!($name, $glam, Div div, $first $($c)+);

        impl<R: Real> Mul<R> for $name<R> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn mul(self, factor: R) -> Self {
                self * Self::uniform(factor)
            }
        }

        impl<R: Real> AddAssign for $name<R> {
            #[cfg_attr(optimized, inline(always))]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<R: Real> Neg for $name<R> {
            type Output = Self;
            #[cfg_attr(optimized, inline(always))]
            fn neg(self) -> Self {
                Self { $first: -self.$first, $($c: -self.$c),+ }
            }
        }
    };
}

vector!(V2, Vec2, 2: x y 1);
vector!(V3, Vec3, 3: x y 1 z 2);
vector!(V4, Vec4, 4: x y 1 z 2 w 3);

impl<R: Real> V3<R> {
    /// The cross product.
    #[cfg_attr(optimized, inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Adds a fourth component.
    #[cfg_attr(optimized, inline(always))]
    pub fn extend(self, w: impl Into<R>) -> V4<R> {
        V4::new(self.x, self.y, self.z, w.into())
    }

    /// `matrix * self`.
    #[cfg_attr(optimized, inline(always))]
    pub fn transform_vector(self, matrix: &Mat3) -> Self {
        let sum = Self::splat(matrix.y_axis).mul_add(self.y, Self::splat(matrix.x_axis) * self.x);
        Self::splat(matrix.z_axis).mul_add(self.z, sum)
    }

    /// `matrix * (x, y, z, 1)`, not divided by w.
    #[cfg_attr(optimized, inline(always))]
    pub fn transform_point(self, matrix: &Mat4) -> V4<R> {
        let sum = V4::splat(matrix.x_axis).mul_add(self.x, V4::splat(matrix.w_axis));
        V4::splat(matrix.z_axis).mul_add(self.z, V4::splat(matrix.y_axis).mul_add(self.y, sum))
    }
}

impl<R: Real> V4<R> {
    /// Drops the fourth component.
    #[cfg_attr(optimized, inline(always))]
    pub fn truncate(self) -> V3<R> {
        V3::new(self.x, self.y, self.z)
    }
}
