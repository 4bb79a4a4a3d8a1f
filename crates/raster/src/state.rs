//! The fixed-function settings of a draw.

use crate::Blend;
use gmath::simd::{IntLanes, Mask, Real};

/// Which triangles to leave out, by the way their corners run in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Draw them all.
    #[default]
    None,
    /// The back faces of an ordinary mesh.
    Clockwise,
    /// The front faces of an ordinary mesh, or the back faces of a mirrored one.
    CounterClockwise,
}

/// Pixels of a target, from its top left corner. It may reach beyond the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub x: i32,
    /// The first row.
    pub y: i32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

/// When a new value passes against a stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the comparisons")]
pub enum Compare {
    Never = 0b000,
    Less = 0b001,
    Equal = 0b010,
    LessOrEqual = 0b011,
    Greater = 0b100,
    NotEqual = 0b101,
    GreaterOrEqual = 0b110,
    Always = 0b111,
}

impl Compare {
    #[inline(always)]
    pub(crate) fn passes<R: Real>(self, new: R, stored: R) -> R::Mask {
        let allowed = |bit: u32| (self as u32 >> bit & 1).wrapping_neg();
        let [less, equal, greater] = [new.less(stored), new.equals(stored), new.greater(stored)];
        Mask::from_bits(
            less.bits() & allowed(0) | equal.bits() & allowed(1) | greater.bits() & allowed(2),
        )
    }

    /// Whether only greater depths, and maybe equal ones, pass.
    pub(crate) fn keeps_greater(self) -> bool {
        matches!(self, Self::Greater | Self::GreaterOrEqual)
    }
}

/// What becomes of a stencil value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StencilOp {
    /// Nothing.
    Keep,
    /// It becomes 0.
    Zero,
    /// It becomes the reference.
    Replace,
    /// Its bits flip.
    Invert,
    /// It rises by 1, as far as 255.
    IncrementClamp,
    /// It falls by 1, as far as 0.
    DecrementClamp,
    /// It rises by 1, from 255 to 0.
    IncrementWrap,
    /// It falls by 1, from 0 to 255.
    DecrementWrap,
}

impl StencilOp {
    /// Only the lowest byte of the result counts.
    #[inline(always)]
    pub(crate) fn apply<I: IntLanes>(self, stored: I, reference: u8) -> I {
        match self {
            Self::Keep => stored,
            Self::Zero => I::splat(0),
            Self::Replace => I::splat(reference.into()),
            Self::Invert => stored ^ I::splat(-1),
            Self::IncrementClamp => (stored + 1).min(255),
            Self::DecrementClamp => (stored - 1).max(0),
            Self::IncrementWrap => stored + 1,
            Self::DecrementWrap => stored - 1,
        }
    }
}

/// A test of a byte that each sample has, before the depth test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stencil {
    /// How `reference` must compare with the stored value.
    pub compare: Compare,
    /// What is compared, and what [`StencilOp::Replace`] writes.
    pub reference: u8,
    /// The bits of both that are compared.
    pub read_mask: u8,
    /// The bits that may change.
    pub write_mask: u8,
    /// If the test fails.
    pub fail: StencilOp,
    /// If it passes and the depth test fails.
    pub depth_fail: StencilOp,
    /// If both pass.
    pub pass: StencilOp,
}

impl Stencil {
    /// Draws only where `reference` compares so with the stored value, and changes none.
    pub const fn test(compare: Compare, reference: u8) -> Self {
        let keep = StencilOp::Keep;
        Self {
            compare,
            reference,
            read_mask: !0,
            write_mask: !0,
            fail: keep,
            depth_fail: keep,
            pass: keep,
        }
    }

    /// Stores `reference` wherever something is drawn.
    pub const fn write(reference: u8) -> Self {
        Self { pass: StencilOp::Replace, ..Self::test(Compare::Always, reference) }
    }
}

/// What a draw's primitives are, once assembled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Triangles,
    Wireframe,
    Lines,
    Points,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct State {
    pub(crate) style: Style,
    /// Of lines and points, in pixels.
    pub(crate) width: f32,
    pub(crate) cull: Cull,
    pub(crate) viewport: Option<Rect>,
    pub(crate) scissor: Option<Rect>,
    pub(crate) depth_test: Compare,
    pub(crate) depth_write: bool,
    /// The constant, and the factor of the slope.
    pub(crate) depth_bias: [f32; 2],
    /// For counter-clockwise primitives, and for clockwise ones.
    pub(crate) stencil: Option<[Stencil; 2]>,
    pub(crate) blend: Option<Blend>,
    pub(crate) alpha_to_coverage: bool,
    pub(crate) centroid: bool,
}

impl Style {
    /// How many triangles a primitive becomes.
    pub(crate) fn pieces(self) -> usize {
        match self {
            Self::Triangles => 1,
            Self::Lines | Self::Points => 2,
            Self::Wireframe => 6,
        }
    }
}
