//! The children that a traversal has yet to visit.

use super::probe::Heading;
use crate::tree::Node;
use gmath::simd::{IntLanes, LANES, Lanes, Mask};

/// Words and, beside each, the parameter at which its box is entered. Several traversals may keep
/// their stacks in one of these, each with its own top. Each needs [`HEADROOM`] beyond its content.
pub(super) struct Stacks<'a> {
    pub(super) words: &'a mut [u32],
    pub(super) entries: &'a mut [f32],
}

/// Pushes write whole vectors, and the bottom holds an end mark.
pub(super) const HEADROOM: usize = LANES + 1;

impl Stacks<'_> {
    /// Pushes the words of a node's children that have something left of their `span`, and gives
    /// the new top. Unless `ANY` hit will do, the nearest child is the last.
    #[inline(always)]
    pub(super) fn push<L: Lanes, const ANY: bool>(
        &mut self,
        top: usize,
        (node, heading): (&Node, &Heading),
        words: L::Int,
        (entry, exit): (L, L),
    ) -> usize {
        if ANY {
            let entered = entry.less_eq(exit);
            self.words[top..top + LANES].copy_from_slice(&words.compress(entered).to_unsigned());
            return top + entered.bits().count_ones() as usize;
        }
        let order = L::Int::load_unsigned(&node.order) >> heading.order_shift;
        let entry = L::select(entry.less_eq(exit), entry, f32::NAN.into());
        let entry = L::from_bits(entry.to_bits().permute(order));
        self.keep(top, words.permute(order), entry, entry.equals(entry))
    }

    #[inline(always)]
    fn keep<L: Lanes>(&mut self, top: usize, words: L::Int, entry: L, kept: L::Mask) -> usize {
        self.words[top..top + LANES].copy_from_slice(&words.compress(kept).to_unsigned());
        let entry = L::from_bits(entry.to_bits().compress(kept));
        self.entries[top..top + LANES].copy_from_slice(&entry.to_array());
        top + kept.bits().count_ones() as usize
    }

    /// Drops what lies beyond `limit` from `bottom..top`, and gives the new top.
    #[inline(always)]
    pub(super) fn cull<L: Lanes>(&mut self, bottom: usize, top: usize, limit: f32) -> usize {
        let (mut read, mut written) = (bottom, bottom);
        loop {
            let words = L::Int::load(&bytemuck::cast(*vector_at(self.words, read)));
            let entry = L::load(vector_at(self.entries, read));
            let kept = entry.less_eq(limit) & L::Int::lane_numbers().less((top - read) as i32);
            written = self.keep(written, words, entry, kept);
            read += LANES;
            if read >= top {
                return written;
            }
        }
    }
}

#[inline(always)]
fn vector_at<T>(items: &[T], at: usize) -> &[T; LANES] {
    &items[at..at + LANES].as_chunks().0[0]
}
