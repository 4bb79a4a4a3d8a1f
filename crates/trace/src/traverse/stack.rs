//! The children that a traversal has yet to visit.

use super::probe::Heading;
use crate::tree::{MOST_WAITING, Node};
use gmath::simd::{IntLanes, LANES, Lanes, Mask};
use std::cell::RefCell;

/// Any top that a byte can hold has room for a whole vector above it, so no access needs a check.
const ROOM: usize = 256 + LANES;
const _: () = assert!(MOST_WAITING < u8::MAX as usize);

/// Words and, beside each, the parameter at which its box is entered. The word at the bottom is
/// always zero, and marks the end.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Stack {
    words: [u32; ROOM],
    entries: [f32; ROOM],
}

/// The place of the first free word of a [`Stack`]. It is kept apart, so that it can be a register.
#[derive(Clone, Copy)]
pub(super) struct Top(pub(super) u8);

impl Top {
    pub(super) const EMPTY: Self = Self(1);

    #[inline(always)]
    fn after(self, lanes: u32) -> Self {
        Self(self.0.wrapping_add(lanes.count_ones() as u8))
    }

    #[inline(always)]
    fn vector<T>(self, items: &mut [T; ROOM]) -> &mut [T; LANES] {
        &mut items[usize::from(self.0)..][..LANES].as_chunks_mut().0[0]
    }
}

thread_local! {
    #[allow(clippy::vec_box, reason = "a stack is lent by moving its box")]
    static KEPT: RefCell<Vec<Box<Stack>>> = const { RefCell::new(Vec::new()) };
}

impl Stack {
    pub(super) const NEW: Self = Self { words: [0; ROOM], entries: [0.0; ROOM] };

    /// One that this thread has kept, which saves clearing it.
    #[inline(always)]
    pub(super) fn borrow() -> Box<Self> {
        KEPT.with_borrow_mut(Vec::pop).unwrap_or_else(bytemuck::zeroed_box)
    }

    #[inline(always)]
    pub(super) fn give_back(stack: Box<Self>) {
        KEPT.with_borrow_mut(|kept| kept.push(stack));
    }

    /// Pushes the words of a node's children that have something left of their `span`. Unless `ANY`
    /// hit will do, the nearest child is the last.
    #[inline(always)]
    pub(super) fn push<L: Lanes, const ANY: bool>(
        &mut self,
        top: Top,
        (node, heading): (&Node, &Heading),
        words: L::Int,
        (entry, exit): (L, L),
    ) -> Top {
        let entered = entry.less_eq(exit);
        if ANY {
            words.compress_into(entered, top.vector(&mut self.words));
        } else {
            let order = L::Int::load_unsigned(&node.order) >> heading.order_shift;
            let out =
                [top.vector(&mut self.words), bytemuck::cast_mut(top.vector(&mut self.entries))];
            L::Int::compress_in_order([words, entry.to_bits()], entered, order, out);
        }
        top.after(entered.bits())
    }

    #[inline(always)]
    fn write<L: Lanes>(&mut self, top: Top, words: L::Int, entry: L, kept: L::Mask) {
        words.compress_into(kept, top.vector(&mut self.words));
        entry.to_bits().compress_into(kept, bytemuck::cast_mut(top.vector(&mut self.entries)));
    }

    #[inline(always)]
    pub(super) fn pop(&self, top: &mut Top) -> u32 {
        top.0 = top.0.wrapping_sub(1);
        self.words[usize::from(top.0)]
    }

    /// The next word that does not lie beyond `limit`, which is not known for `ANY` hit.
    #[inline(always)]
    pub(super) fn pop_within<const ANY: bool>(&self, top: &mut Top, limit: f32) -> Option<u32> {
        while top.0 > Top::EMPTY.0 {
            let word = self.pop(top);
            if ANY || self.entries[usize::from(top.0)] <= limit {
                return Some(word);
            }
        }
        None
    }

    /// Drops all that lies beyond `limit`.
    #[inline(always)]
    pub(super) fn cull<L: Lanes>(&mut self, top: Top, limit: f32) -> Top {
        let (mut read, mut written) = (Top::EMPTY, Top::EMPTY);
        loop {
            let words = L::Int::load_unsigned(read.vector(&mut self.words));
            let entry = L::load(read.vector(&mut self.entries));
            let left = i32::from(top.0) - i32::from(read.0);
            let kept = entry.less_eq(limit) & L::Int::lane_numbers().less(left);
            self.write(written, words, entry, kept);
            written = written.after(kept.bits());
            if left <= LANES as i32 {
                return written;
            }
            read.0 += LANES as u8;
        }
    }
}
