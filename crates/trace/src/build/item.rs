use crate::tree::{LEAF_SIZE, Link, REACH};
use bytemuck::{Pod, Zeroable};
use gmath::simd::{Mask, Packed};
use gmath::{Bounds, Vec3};

/// A primitive or a piece of one, or the sum of several, in eight floats: the low corner, a tag, the
/// negated high corner, and a weight. Negating makes a union one `min`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Item(pub(super) [f32; 8]);

impl Item {
    pub(super) const EMPTY: Self = {
        let none = f32::INFINITY;
        Self([none, none, none, 0.0, none, none, none, 0.0])
    };

    /// `tag` holds the primitive's id, kind and guard.
    #[inline(always)]
    pub(super) fn new(Bounds { min, max }: Bounds, tag: Link) -> Self {
        let weight = if tag.kind().has_leaf() { 1.0 } else { LEAF_SIZE as f32 };
        Self([min.x, min.y, min.z, f32::from_bits(tag.0), -max.x, -max.y, -max.z, weight])
    }

    #[inline(always)]
    pub(super) fn tag(&self) -> Link {
        Link(self.0[3].to_bits())
    }

    /// How many lanes of leaves it takes.
    #[inline(always)]
    pub(super) fn weight(&self) -> f32 {
        self.0[7]
    }

    #[inline(always)]
    pub(super) fn add_weight_of(&mut self, other: &Self) {
        self.0[7] += other.weight();
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        Bounds { min: Vec3::from_slice(&self.0), max: -Vec3::from_slice(&self.0[4..]) }
    }

    /// Twice the middle of the box.
    #[inline(always)]
    pub(super) fn centroid(&self, axis: usize) -> f32 {
        self.0[axis % 4] - self.0[axis % 4 + 4]
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.bounds().is_empty()
    }

    #[inline(always)]
    pub(super) fn is_endless(&self) -> bool {
        [0, 1, 2, 4, 5, 6].iter().fold(false, |any, &lane| any | (self.0[lane] <= -REACH))
    }

    /// The box around both, with the sum of their weights and no meaningful tag.
    #[inline(always)]
    pub(super) fn join(&self, other: &Self) -> Self {
        let (a, b) = (self.0, other.0);
        let mut joined = std::array::from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] });
        joined[7] = a[7] + b[7];
        Self(joined)
    }

    /// [`join`](Self::join), in the registers of a kernel.
    #[inline(always)]
    pub(super) fn join_lanes<H: Packed<8>>(a: H, b: H) -> H {
        H::select(Mask::from_bits(1 << 7), a + b, a.min(b))
    }
}
