//! Shaders that work on one vertex and one fragment at a time.

use crate::{
    Discarding, Fragments, Interpolator, Outputs, Shader, Varyings, VaryingsWriter, Vertices,
};
use gmath::simd::{IntLanes, LANES, Lanes, Mask, V4};
use gmath::{Vec2, Vec3, Vec4};
use std::marker::PhantomData;

const MOST_FLOATS: usize = 16;

/// A [`Shader`] made of two closures over glam's types. It is the easy way in, but the closures run
/// once for each lane, so it can be many times slower than a shader over lanes.
///
/// ```
/// use raster::gmath::{Vec2, Vec3};
/// use raster::{Closures, Draw, Rasterizer, Target, Topology};
///
/// let corners = [(Vec2::new(-1.0, -1.0), Vec3::X), (Vec2::new(3.0, -1.0), Vec3::Y), (Vec2::new(-1.0, 3.0), Vec3::Z)];
/// let shader = Closures::new(
///     &corners,
///     |&(position, color)| (position.extend(0.5).extend(1.0), color),
///     |fragment| fragment.varyings.extend(1.0),
/// );
/// let mut pixel = [[0.0; 4]];
/// Rasterizer::new().render(Target::new(1, 1).rgba32f(&mut pixel), &[Draw::in_order(&shader, Topology::Triangles)])?;
/// assert_eq!(pixel, [[0.5, 0.25, 0.25, 1.0]]);
/// # Ok::<(), raster::Error>(())
/// ```
pub struct Closures<'a, V, P, F> {
    vertices: &'a [V],
    vertex: P,
    fragment: F,
}

impl<'a, V, T: Plain, C: Color, P: Fn(&V) -> (Vec4, T), F: Fn(Fragment<T>) -> C>
    Closures<'a, V, P, F>
{
    /// `vertex` gives a clip-space position and varyings. `fragment` gives linear RGBA, or an
    /// `Option` of it to discard fragments.
    pub fn new(vertices: &'a [V], vertex: P, fragment: F) -> Self {
        const { assert!(T::LEN <= MOST_FLOATS, "closures take at most 16 floats of varyings") };
        Self { vertices, vertex, fragment }
    }
}

/// One lane of [`Fragments`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fragment<T> {
    /// The varyings, interpolated with perspective.
    pub varyings: T,
    /// Their change for a step of one pixel to the right.
    pub dx: T,
    /// Their change for a step of one pixel down.
    pub dy: T,
    /// In pixels from the target's top left corner.
    pub position: Vec2,
    /// Whether the triangle's corners run counter-clockwise in the picture.
    pub counter_clockwise: bool,
}

/// Varyings of [`Closures`]: `f32`, [`Vec2`], [`Vec3`], [`Vec4`], and tuples of up to 16 floats.
pub trait Plain: Copy {
    /// The number of floats.
    const LEN: usize;

    /// Fills the start of `floats`.
    fn write(self, floats: &mut [f32]);

    /// The inverse of [`write`](Self::write).
    fn read(floats: &[f32]) -> Self;
}

macro_rules! plain {
    ($($type:ty),+) => {$(
        impl Plain for $type {
            const LEN: usize = size_of::<Self>() / size_of::<f32>();

            #[inline(always)]
            fn write(self, floats: &mut [f32]) {
                floats[..Self::LEN].copy_from_slice(bytemuck::cast_slice(&[self]));
            }

            #[inline(always)]
            fn read(floats: &[f32]) -> Self {
                bytemuck::pod_read_unaligned(bytemuck::cast_slice(&floats[..Self::LEN]))
            }
        }
    )+};
    ($($part:ident: $type:ident),*) => {
        #[allow(unused_assignments, unused_mut, unused_variables, clippy::unused_unit)]
        impl<$($type: Plain),*> Plain for ($($type,)*) {
            const LEN: usize = 0 $(+ $type::LEN)*;

            #[inline(always)]
            fn write(self, floats: &mut [f32]) {
                let (($($part,)*), mut at) = (self, 0);
                $($part.write(&mut floats[at..]); at += $type::LEN;)*
            }

            #[inline(always)]
            fn read(mut floats: &[f32]) -> Self {
                $(let $part = $type::read(floats); floats = &floats[$type::LEN..];)*
                ($($part,)*)
            }
        }
    };
}

plain!(f32, Vec2, Vec3, Vec4);
plain!();
plain!(a: A, b: B);
plain!(a: A, b: B, c: C);
plain!(a: A, b: B, c: C, d: D);

/// What the fragment closure of [`Closures`] gives: [`Vec4`] or `Option<Vec4>`.
pub trait Color: Copy + Into<Option<Vec4>> {
    #[doc(hidden)]
    type Outputs<L: Lanes>: Outputs<L>;

    #[doc(hidden)]
    fn outputs<L: Lanes>(colors: V4<L>, kept: L::Mask) -> Self::Outputs<L>;
}

impl Color for Vec4 {
    type Outputs<L: Lanes> = V4<L>;

    #[inline(always)]
    fn outputs<L: Lanes>(colors: V4<L>, _: L::Mask) -> V4<L> {
        colors
    }
}

impl Color for Option<Vec4> {
    type Outputs<L: Lanes> = Discarding<L, V4<L>>;

    #[inline(always)]
    fn outputs<L: Lanes>(outputs: V4<L>, kept: L::Mask) -> Self::Outputs<L> {
        Discarding { kept, outputs }
    }
}

/// The floats of a [`Plain`] type, for each lane.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Floats<T>([[f32; LANES]; MOST_FLOATS], PhantomData<T>);

impl<T: Plain> Floats<T> {
    const ZERO: Self = Self([[0.0; LANES]; MOST_FLOATS], PhantomData);

    #[inline(always)]
    fn lane(&self, lane: usize) -> T {
        let mut floats = [0.0; MOST_FLOATS];
        (0..T::LEN).for_each(|i| floats[i] = self.0[i][lane]);
        T::read(&floats)
    }
}

impl<L: Lanes, T: Plain> Varyings<L> for Floats<T> {
    const LEN: usize = T::LEN;

    #[inline(always)]
    fn write(self, writer: &mut VaryingsWriter<L>) {
        for i in 0..T::LEN {
            [L::load(&self.0[i])].write(writer);
        }
    }

    #[inline(always)]
    fn interpolate(interpolator: &mut Interpolator<L>) -> [Self; 3] {
        let mut all = [Self::ZERO; 3];
        for i in 0..T::LEN {
            for (floats, [value]) in all.iter_mut().zip(<[L; 1]>::interpolate(interpolator)) {
                floats.0[i] = value.to_array();
            }
        }
        all
    }
}

impl<V: Sync, T: Plain, C: Color, P, F> Shader for Closures<'_, V, P, F>
where
    P: Fn(&V) -> (Vec4, T) + Sync,
    F: Fn(Fragment<T>) -> C + Sync,
{
    type Varyings<L: Lanes> = Floats<T>;
    type Outputs<L: Lanes> = C::Outputs<L>;

    fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Floats<T>) {
        let (mut positions, mut varyings) = ([[0.0; 4]; LANES], Floats::ZERO);
        for (lane, index) in vertices.index.to_unsigned().into_iter().enumerate() {
            let Some((position, own)) = self.vertices.get(index as usize).map(&self.vertex) else {
                continue;
            };
            let mut floats = [0.0; MOST_FLOATS];
            own.write(&mut floats);
            (0..T::LEN).for_each(|i| varyings.0[i][lane] = floats[i]);
            positions[lane] = position.into();
        }
        (V4::from_array(L::load_rows(&positions)), varyings)
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, all: Fragments<L, Floats<T>>) -> C::Outputs<L> {
        let ([x, y], windings) = (all.position.to_arrays(), all.counter_clockwise.bits());
        let (mut colors, mut kept) = ([[0.0; LANES]; 4], 0);
        for lane in 0..LANES {
            let (varyings, dx, dy) =
                (all.varyings.lane(lane), all.dx.lane(lane), all.dy.lane(lane));
            let (position, counter_clockwise) =
                (Vec2::new(x[lane], y[lane]), windings >> lane & 1 != 0);
            let color =
                (self.fragment)(Fragment { varyings, dx, dy, position, counter_clockwise }).into();
            kept |= u32::from(color.is_some()) << lane;
            (0..4).for_each(|channel| colors[channel][lane] = color.unwrap_or_default()[channel]);
        }
        C::outputs(V4::<L>::load(&colors), Mask::from_bits(kept))
    }
}
