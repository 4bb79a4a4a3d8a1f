//! Many unrelated rays at once.
//!
//! A lone ray spends its time waiting: for memory, and for branches that cannot be predicted. Here
//! a crowd of walkers each take one step a round. Those at nodes go in one loop and those at leaves
//! in another, neither with a branch, and what each needs next is fetched while the others move.

use super::batch::Scratch;
use super::block::{Block, Flight};
use super::probe::Probe;
use super::stack::{HEADROOM, Stacks};
use super::walker::{Closest, Walker, visit_other};
use super::{Scope, nested};
use crate::shape::{Shape, with_shape};
use crate::tree::{Kind, Leaf, Link, Node};
use gmath::simd::{Aligned, IntLanes, Kernel, LANES, Lanes, Mask, prefetch};

/// How many walkers there are.
const CROWD: usize = 64;

/// Walkers, each with the link that it has reached.
#[derive(Clone)]
struct Queue {
    walkers: [u32; CROWD + LANES],
    links: [u32; CROWD + LANES],
    len: usize,
}

impl Queue {
    const EMPTY: Self = Self { walkers: [0; CROWD + LANES], links: [0; CROWD + LANES], len: 0 };

    #[inline(always)]
    fn get(&self, i: usize) -> (usize, Link) {
        (self.walkers[i % CROWD] as usize % CROWD, Link(self.links[i % CROWD]))
    }

    /// Writes in any case, and keeps what it wrote if `keep`.
    #[inline(always)]
    fn put(&mut self, len: &mut usize, walker: usize, link: Link, keep: bool) {
        (self.walkers[*len % CROWD], self.links[*len % CROWD]) = (walker as u32, link.0);
        *len += usize::from(keep);
    }

    #[inline(always)]
    fn append<I: IntLanes>(&mut self, walkers: I, links: I, lanes: I::Mask) {
        let room = self.len..self.len + LANES;
        self.walkers[room.clone()].copy_from_slice(&walkers.compress(lanes).to_unsigned());
        self.links[room].copy_from_slice(&links.compress(lanes).to_unsigned());
        self.len += lanes.bits().count_ones() as usize;
    }
}

/// The memory of a wave.
pub(super) struct Crowd {
    walkers: [Walker; CROWD],
    /// By the [`Kind`] of their links. Those at nothing are done.
    queues: [Queue; Kind::ALL.len()],
    /// Those that have taken their step of this round.
    moved: Queue,
    words: Vec<u32>,
    entries: Vec<f32>,
}

impl Crowd {
    fn boxed() -> Box<Self> {
        let Flight { found, tag, .. } = Flight::new(&bytemuck::Zeroable::zeroed(), 0);
        let walkers = [Walker::new(Probe([0.0; 16]), 0.0, found, tag); CROWD];
        let queues = [Queue::EMPTY; Kind::ALL.len()];
        Box::new(Self {
            walkers,
            queues,
            moved: Queue::EMPTY,
            words: Vec::new(),
            entries: Vec::new(),
        })
    }
}

/// Traces the pending rays of `blocks`.
pub(super) fn trace<const ANY: bool>(scope: &Scope, blocks: &mut [Block], scratch: &mut Scratch) {
    let mut crowd = scratch.crowd.take().unwrap_or_else(Crowd::boxed);
    Wave::<ANY> { scope: *scope, blocks, crowd: &mut crowd, scratch }.dispatch();
    scratch.crowd = Some(crowd);
}

struct Wave<'a, const ANY: bool> {
    scope: Scope<'a>,
    blocks: &'a mut [Block],
    crowd: &'a mut Crowd,
    scratch: &'a mut Scratch,
}

impl<const ANY: bool> Kernel for Wave<'_, ANY> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { scope, blocks, crowd, scratch } = self;
        // An odd number of cache lines apart, the stacks spread over all of the cache's sets.
        let stride = LANES * ((scope.bvh.tree.stack_size + HEADROOM).div_ceil(LANES) | 1);
        if crowd.words.len() < CROWD * stride {
            crowd.words.resize(CROWD * stride, 0);
            crowd.entries.resize(CROWD * stride, 0.0);
        }
        let Crowd { walkers, queues, moved, words, entries } = crowd;
        let stacks = Stacks { words, entries };
        let mut round = Round::<ANY> { scope, walkers, stacks, stride, moved };
        let mut intake = Intake { probes: Aligned([[0.0; LANES]; 16]), next: 0, lanes: 0 };

        let [done, nodes, others @ ..] = queues;
        let mut walking = 0;
        while walking < CROWD && intake.admit::<L, ANY>(&mut round, blocks, walking) {
            nodes.put(&mut walking, nodes.len, Link::ROOT, true);
            nodes.len = walking;
        }
        while walking > 0 {
            round.moved.len = 0;
            round.open_nodes::<L>(nodes);
            let parked = others[others.len() - 1].len;
            for (queue, &kind) in others.iter_mut().zip(&Kind::ALL[2..]) {
                if queue.len == 0 {
                    continue;
                }
                with_shape!(kind, S => round.test_leaves::<L, S>(queue), _ => {
                    // Walkers wait at instances until there are enough of them to go in together.
                    if kind == Kind::Custom || 4 * parked >= 3 * walking {
                        L::outlined(
                            #[inline(always)]
                            || round.visit_others::<L>(kind, queue, blocks, scratch),
                        );
                    }
                });
            }
            round.sort::<L>(done, nodes, others);

            let mut len = nodes.len;
            for i in 0..std::mem::take(&mut done.len) {
                let walker = done.get(i).0;
                let Walker { found, home, .. } = &round.walkers[walker];
                blocks[*home as usize / LANES].set_found(*home as usize % LANES, found);
                if intake.admit::<L, ANY>(&mut round, blocks, walker) {
                    nodes.put(&mut len, walker, Link::ROOT, true);
                } else {
                    walking -= 1;
                }
            }
            nodes.len = len;
        }
    }
}

/// Hands out the pending rays of the blocks.
struct Intake {
    /// Of the block before `next`, and its lanes that are left.
    probes: Aligned<[[f32; LANES]; 16]>,
    next: usize,
    lanes: u32,
}

impl Intake {
    /// Gives a walker the next ray, if there is one.
    #[inline(always)]
    fn admit<L: Lanes, const ANY: bool>(
        &mut self,
        round: &mut Round<ANY>,
        blocks: &mut [Block],
        walker: usize,
    ) -> bool {
        while self.lanes == 0 {
            let Some(block) = blocks.get_mut(self.next) else { return false };
            self.next += 1;
            if block.pending != 0 {
                let probe = block.probe::<L>(round.scope.bvh.tree.anchor);
                for field in 0..16 {
                    self.probes[field] = probe.0[field].to_array();
                }
                self.lanes = std::mem::take(&mut block.pending);
            }
        }
        let (block, lane) = (&blocks[self.next - 1], self.lanes.trailing_zeros() as usize % LANES);
        self.lanes &= self.lanes - 1;
        let probe = Probe(std::array::from_fn(|field| self.probes[field][lane]));
        let (bottom, home) = (walker * round.stride, (self.next - 1) * LANES + lane);
        round.stacks.words[bottom] = Link::NOTHING.0;
        round.walkers[walker] = Walker {
            top: bottom as u32 + 1,
            home: home as u32,
            ..Walker::new(probe, block.t_min[lane], block.found(lane), block.tag(lane))
        };
        true
    }
}

struct Round<'a, const ANY: bool> {
    scope: Scope<'a>,
    walkers: &'a mut [Walker; CROWD],
    stacks: Stacks<'a>,
    stride: usize,
    moved: &'a mut Queue,
}

impl<const ANY: bool> Round<'_, ANY> {
    #[inline(always)]
    fn open_nodes<L: Lanes>(&mut self, queue: &mut Queue) {
        for i in 0..queue.len {
            let (walker, link) = queue.get(i);
            self.walkers[walker]
                .open::<L, ANY>(Node::at(self.scope.lines, link.index()), &mut self.stacks);
        }
        self.move_on(queue);
    }

    #[inline(always)]
    fn test_leaves<L: Lanes, S: Shape>(&mut self, queue: &mut Queue) {
        // Most tests find nothing, so the few that do are picked out and repeated in full.
        let mut likely = 0u64;
        for i in 0..queue.len {
            let (walker, link) = queue.get(i);
            let leaf = Leaf::at(self.scope.lines, link.index());
            likely |= u64::from(self.walkers[walker].may_hit::<L, S>(leaf)) << (i % CROWD);
        }
        while likely != 0 {
            let (walker, link) = queue.get(likely.trailing_zeros() as usize);
            likely &= likely - 1;
            self.walkers[walker].visit::<L, S>(&self.scope, link, &mut Closest);
            self.shorten::<L>(walker);
        }
        self.move_on(queue);
    }

    #[inline(always)]
    fn visit_others<L: Lanes>(
        &mut self,
        kind: Kind,
        queue: &mut Queue,
        blocks: &[Block],
        scratch: &mut Scratch,
    ) {
        let mut waiting: [_; CROWD] =
            std::array::from_fn(|i| (queue.get(i).1, queue.get(i).0 as u32));
        let waiting = &mut waiting[..queue.len];
        if kind == Kind::Instance {
            nested::visit_each::<ANY>(
                &self.scope,
                waiting,
                (self.walkers, blocks),
                scratch.deeper(),
            );
        }
        for &mut (link, index) in waiting {
            let walker = &mut self.walkers[index as usize];
            if kind == Kind::Custom {
                let flight =
                    blocks[walker.home as usize / LANES].flight(walker.home as usize % LANES);
                walker.found = visit_other::<ANY>(
                    &self.scope,
                    link,
                    &Flight { found: walker.found, ..flight },
                );
            }
            self.shorten::<L>(index as usize);
        }
        self.move_on(queue);
    }

    /// Drops what a walker need not visit any more now that it may have a hit.
    #[inline(always)]
    fn shorten<L: Lanes>(&mut self, index: usize) {
        let (walker, bottom) = (&mut self.walkers[index], index * self.stride + 1);
        if !ANY {
            walker.top = self.stacks.cull::<L>(bottom, walker.top as usize, walker.found.t) as u32;
        } else if walker.found.is_hit() {
            walker.top = bottom as u32;
        }
    }

    /// Pops each walker's next link.
    #[inline(always)]
    fn move_on(&mut self, queue: &mut Queue) {
        let mut len = self.moved.len;
        for i in 0..std::mem::take(&mut queue.len) {
            let index = queue.get(i).0;
            let walker = &mut self.walkers[index];
            walker.top -= 1;
            let link = Link(self.stacks.words[walker.top as usize]);
            prefetch(self.scope.lines, link.index(), Node::LINES);
            self.moved.put(&mut len, index, link, true);
        }
        self.moved.len = len;
    }

    /// Puts each walker that has moved in the queue for its link.
    #[inline(always)]
    fn sort<L: Lanes>(&mut self, done: &mut Queue, nodes: &mut Queue, others: &mut [Queue; 6]) {
        for chunk in 0..self.moved.len.div_ceil(LANES) {
            let walkers = L::Int::load_unsigned(&self.moved.walkers.as_chunks().0[chunk]);
            let links = L::Int::load_unsigned(&self.moved.links.as_chunks().0[chunk]);
            let real = L::Int::lane_numbers().less((self.moved.len - chunk * LANES) as i32);
            let kinds = L::Int::select(real, links & Link::KIND_BITS as i32, (-1).into());
            done.append(walkers, links, kinds.equals(Kind::Nothing as i32));
            nodes.append(walkers, links, kinds.equals(Kind::Node as i32));
            for kind in gmath::simd::set_bits(self.scope.bvh.parts.kinds) {
                others[kind - 2].append(walkers, links, kinds.equals(kind as i32));
            }
        }
    }
}
