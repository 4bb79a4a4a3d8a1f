//! What the fragment stage gives.

use crate::Id;
use crate::stream::Results;
use gmath::simd::{LANES, Lanes, Mask, V4};

/// The most colour and id buffers of a [`Target`](crate::Target), and the most outputs of a shader.
pub const MAX_OUTPUTS: usize = 4;

/// One value for each of a target's colour and id buffers, in the order in which those were added:
/// a [`V4`] of linear RGBA, an [`Id`], or a tuple of those. `()` writes only depth and stencil, and
/// [`Discarding`] can drop fragments.
///
/// Outputs beyond the last buffer are ignored, and buffers beyond the last output are left alone.
pub trait Outputs<L: Lanes> {
    #[doc(hidden)]
    const LAYOUT: OutputLayout;

    #[doc(hidden)]
    fn write(self, writer: &mut OutputWriter);
}

/// Outputs of which only some count. A shader that has them is run before its depth is stored, so
/// it also runs for fragments that later ones hide.
#[derive(Clone, Copy)]
pub struct Discarding<L: Lanes, T> {
    /// The other fragments leave no trace: no colour, depth or stencil.
    pub kept: L::Mask,
    /// What those that are kept give.
    pub outputs: T,
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct OutputLayout {
    pub(crate) count: usize,
    /// A bit for each output that is an id.
    pub(crate) ids: u32,
    pub(crate) discards: bool,
}

impl OutputLayout {
    const NONE: Self = Self { count: 0, ids: 0, discards: false };

    const fn then(self, next: Self) -> Self {
        assert!(self.count + next.count <= MAX_OUTPUTS, "a shader has at most four outputs");
        let discards = self.discards || next.discards;
        Self { count: self.count + next.count, ids: self.ids | next.ids << self.count, discards }
    }
}

#[doc(hidden)]
pub struct OutputWriter<'a> {
    pub(crate) results: &'a mut Results,
    /// The group of sixteen fragments, and how many outputs it has so far.
    pub(crate) group: usize,
    pub(crate) written: usize,
    pub(crate) kept: u32,
}

impl OutputWriter<'_> {
    #[inline(always)]
    fn channel(&mut self, channel: usize) -> &mut [f32; LANES] {
        &mut self.results.channels[self.written][channel].as_chunks_mut().0[self.group]
    }
}

impl<L: Lanes> Outputs<L> for V4<L> {
    const LAYOUT: OutputLayout = OutputLayout { count: 1, ..OutputLayout::NONE };

    #[inline(always)]
    fn write(self, writer: &mut OutputWriter) {
        for (channel, values) in self.to_array().into_iter().enumerate() {
            *writer.channel(channel) = values.to_array();
        }
        writer.written += 1;
    }
}

impl<L: Lanes> Outputs<L> for Id<L> {
    const LAYOUT: OutputLayout = OutputLayout { count: 1, ids: 1, discards: false };

    #[inline(always)]
    fn write(self, writer: &mut OutputWriter) {
        *writer.channel(0) = L::from_bits(self.0).to_array();
        writer.written += 1;
    }
}

impl<L: Lanes, T: Outputs<L>> Outputs<L> for Discarding<L, T> {
    const LAYOUT: OutputLayout = OutputLayout { discards: true, ..T::LAYOUT };

    #[inline(always)]
    fn write(self, writer: &mut OutputWriter) {
        writer.kept &= self.kept.bits();
        self.outputs.write(writer);
    }
}

macro_rules! tuple {
    ($($part:ident: $type:ident),*) => {
        impl<L: Lanes, $($type: Outputs<L>),*> Outputs<L> for ($($type,)*) {
            const LAYOUT: OutputLayout = OutputLayout::NONE$(.then($type::LAYOUT))*;

            #[inline(always)]
            fn write(self, _writer: &mut OutputWriter) {
                let ($($part,)*) = self;
                $($part.write(_writer);)*
            }
        }
    };
}

tuple!();
tuple!(a: A, b: B);
tuple!(a: A, b: B, c: C);
tuple!(a: A, b: B, c: C, d: D);
