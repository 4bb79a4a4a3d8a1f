//! Many unrelated rays at once.
//!
//! A lone ray spends its time waiting: for memory, and for branches that cannot be predicted. Here
//! a crowd of walkers each take one step a round. Those at nodes go in one loop and those at leaves
//! in another, neither with a branch, and what each needs next is fetched while the others move.

use super::batch::Scratch;
use super::block::Block;
use super::lone::visit_other;
use super::probe::{Heading, Probe};
use super::stack::{Stack, Top};
use super::walker::Walker;
use super::{Scope, nested};
use crate::shape::{Shape, with_shape};
use crate::tree::{Kind, Leaf, Link, Node, fetch};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, set_bits};

/// How many walkers there are.
const CROWD: usize = 64;

/// A walker and its stack. Its hit is kept at its home.
#[derive(Clone, Copy)]
#[repr(C)]
struct Member {
    walker: Walker,
    /// Its ray's place in the blocks.
    home: u32,
    stack: Stack,
    /// An odd number of cache lines apart, the members spread over all of the cache's sets.
    padding: [u8; 64],
}

const _: () = assert!(size_of::<Member>() / 64 % 2 == 1);

/// A member's number, and the top of its stack.
#[derive(Clone, Copy)]
struct Ticket(u32);

impl Ticket {
    #[inline(always)]
    fn new(member: usize, top: Top) -> Self {
        Self((member as u32) << 8 | u32::from(top.0))
    }

    #[inline(always)]
    fn member(self) -> usize {
        (self.0 >> 8) as usize % CROWD
    }

    #[inline(always)]
    fn top(self) -> Top {
        Top(self.0 as u8)
    }
}

/// Tickets, each with the link that its member has reached.
struct Queue {
    tickets: [u32; CROWD + LANES],
    links: [u32; CROWD + LANES],
    len: usize,
}

impl Queue {
    const EMPTY: Self = Self { tickets: [0; CROWD + LANES], links: [0; CROWD + LANES], len: 0 };

    #[inline(always)]
    fn indices(&self) -> std::ops::Range<usize> {
        0..self.len.min(CROWD)
    }

    #[inline(always)]
    fn get(&self, i: usize) -> (Ticket, Link) {
        (Ticket(self.tickets[i]), Link(self.links[i]))
    }

    #[inline(always)]
    fn set_top(&mut self, i: usize, top: Top) {
        bytemuck::bytes_of_mut(&mut self.tickets[i])
            [if cfg!(target_endian = "big") { 3 } else { 0 }] = top.0;
    }

    #[inline(always)]
    fn append<I: IntLanes>(&mut self, tickets: I, links: I, lanes: I::Mask) {
        tickets.compress_into(lanes, &mut self.tickets[self.len..].as_chunks_mut().0[0]);
        links.compress_into(lanes, &mut self.links[self.len..].as_chunks_mut().0[0]);
        self.len += lanes.bits().count_ones() as usize;
    }
}

/// The memory of a wave.
pub(super) struct Crowd {
    members: Box<[Member; CROWD]>,
    /// Two sets, by the [`Kind`] of their links: one is emptied into the other each round. Those at
    /// nothing are done.
    queues: [[Queue; Kind::ALL.len()]; 2],
}

impl Crowd {
    fn boxed() -> Box<Self> {
        let walker = Walker::new(Probe([0.0; 16]), 0.0, 0.0);
        let member = Member { walker, home: 0, stack: Stack::NEW, padding: [0; 64] };
        let Ok(members) = vec![member; CROWD].try_into() else { unreachable!() };
        Box::new(Self { members, queues: [const { [Queue::EMPTY; Kind::ALL.len()] }; 2] })
    }
}

/// Traces the pending rays of `blocks`.
pub(super) fn trace<const ANY: bool>(scope: &Scope, blocks: &mut [Block], scratch: &mut Scratch) {
    let mut crowd = scratch.crowd.take().unwrap_or_else(Crowd::boxed);
    let round = Round::<ANY> { scope: *scope, blocks, members: &mut crowd.members };
    Wave { round, queues: &mut crowd.queues, scratch }.dispatch();
    scratch.crowd = Some(crowd);
}

struct Wave<'a, const ANY: bool> {
    round: Round<'a, ANY>,
    queues: &'a mut [[Queue; Kind::ALL.len()]; 2],
    scratch: &'a mut Scratch,
}

impl<const ANY: bool> Kernel for Wave<'_, ANY> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        const DONE: usize = Kind::Nothing as usize;
        let Self { mut round, queues: [now, next], scratch } = self;
        let (mut now, mut next) = (now, next);
        let kinds = round.scope.bvh.parts.kinds | 1 << Kind::Node as u32;
        let mut intake = Intake { probes: [[[0.0; 4]; LANES]; 4], next: 0, lanes: 0 };
        let mut walking = CROWD;
        now[DONE] = Queue {
            tickets: std::array::from_fn(|i| Ticket::new(i, Top::EMPTY).0),
            len: CROWD,
            ..Queue::EMPTY
        };
        loop {
            let [done, nodes, ..] = &mut *now;
            let mut admitted = 0;
            while admitted < done.len
                && intake.admit::<L, ANY>(&mut round, done.get(admitted).0.member())
            {
                admitted += 1;
            }
            for chunk in 0..admitted.div_ceil(LANES) {
                // A member that is done has popped the end mark too.
                let tickets = L::Int::load_unsigned(&done.tickets.as_chunks().0[chunk])
                    | i32::from(Top::EMPTY.0);
                let real = L::Int::lane_numbers().less((admitted - chunk * LANES) as i32);
                nodes.append(tickets, (Link::ROOT.0 as i32).into(), real);
            }
            walking -= std::mem::take(&mut done.len) - admitted;
            if walking == 0 {
                return;
            }
            for kind in set_bits(kinds).map(|kind| Kind::ALL[kind % Kind::ALL.len()]) {
                let queue = &mut now[kind as usize];
                match kind {
                    _ if queue.len == 0 => continue,
                    Kind::Node => round.open_nodes::<L>(queue),
                    // Walkers wait at instances until there are enough of them to go in together.
                    Kind::Instance if 4 * queue.len < 3 * walking => {}
                    _ => with_shape!(kind, S => round.test_leaves::<L, S>(queue), _ => {
                        L::outlined(#[inline(always)] || round.visit_others::<L>(kind, queue, scratch));
                    }),
                }
                for chunk in 0..queue.len.div_ceil(LANES) {
                    let tickets = L::Int::load_unsigned(&queue.tickets.as_chunks().0[chunk]);
                    let links = L::Int::load_unsigned(&queue.links.as_chunks().0[chunk]);
                    let real = L::Int::lane_numbers().less((queue.len - chunk * LANES) as i32);
                    for kind in set_bits(kinds | 1 << DONE) {
                        let lanes = real & (links & Link::KIND_BITS as i32).equals(kind as i32);
                        next[kind % Kind::ALL.len()].append(tickets, links, lanes);
                    }
                }
                queue.len = 0;
            }
            std::mem::swap(&mut now, &mut next);
        }
    }
}

/// Hands out the pending rays of the blocks.
struct Intake {
    /// Of the block before `next`, four numbers at a time; and its lanes that are left.
    probes: [[[f32; 4]; LANES]; 4],
    next: usize,
    lanes: u32,
}

impl Intake {
    /// Gives a member the next ray, if there is one.
    #[inline(always)]
    fn admit<L: Lanes, const ANY: bool>(&mut self, round: &mut Round<ANY>, member: usize) -> bool {
        while self.lanes == 0 {
            let Some(block) = round.blocks.get_mut(self.next) else { return false };
            self.next += 1;
            if block.pending != 0 {
                let probe = block.probe::<L>(&round.scope.bvh.tree);
                for (rows, columns) in self.probes.iter_mut().zip(probe.0.as_chunks().0) {
                    *rows = L::to_rows(*columns);
                }
                self.lanes = std::mem::take(&mut block.pending);
            }
        }
        let (block, lane) =
            (&round.blocks[self.next - 1], self.lanes.trailing_zeros() as usize % LANES);
        self.lanes &= self.lanes - 1;
        let Member { walker, home, .. } = &mut round.members[member];
        let code = self.probes[3][lane][3];
        for (numbers, rows) in walker.probe.0.as_chunks_mut().0.iter_mut().zip(&self.probes) {
            *numbers = rows[lane];
        }
        (walker.heading, walker.t_min, walker.t_max) =
            (Heading::from_code(code), block.t_min[lane], block.t[lane]);
        *home = ((self.next - 1) * LANES + lane) as u32;
        true
    }
}

/// Each step replaces the links of a queue by the next ones of its members.
struct Round<'a, const ANY: bool> {
    scope: Scope<'a>,
    blocks: &'a mut [Block],
    members: &'a mut [Member; CROWD],
}

impl<const ANY: bool> Round<'_, ANY> {
    #[inline(always)]
    fn open_nodes<L: Lanes>(&mut self, queue: &mut Queue) {
        for i in queue.indices() {
            let (ticket, link) = queue.get(i);
            let (Member { walker, stack, .. }, node) =
                (&mut self.members[ticket.member()], Node::at(self.scope.lines, link.index()));
            let links = L::Int::load_unsigned(&node.links);
            queue.set_top(
                i,
                stack.push::<L, ANY>(
                    ticket.top(),
                    (node, &walker.heading),
                    links,
                    walker.span(node),
                ),
            );
        }
        self.move_on(queue);
    }

    #[inline(always)]
    fn test_leaves<L: Lanes, S: Shape>(&mut self, queue: &mut Queue) {
        // Most tests find nothing, so the few that do are picked out and repeated in full.
        let mut likely = 0u64;
        let (len, lines) = (queue.indices().len(), self.scope.lines);
        (queue.tickets[len], queue.links[len]) = (queue.tickets[0], queue.links[0]);
        for pair in (0..len.div_ceil(2)).rev() {
            let at = |i: usize| {
                (
                    &self.members[queue.get(i).0.member()].walker,
                    Leaf::at(lines, queue.get(i).1.index()),
                )
            };
            let [even, odd] = Walker::may_hit::<L, S>([at(2 * pair), at(2 * pair + 1)]);
            likely = likely << 2 | u64::from(odd) << 1 | u64::from(even);
        }
        likely &= u64::MAX >> (64 - len);
        while likely != 0 {
            let i = likely.trailing_zeros() as usize % CROWD;
            likely &= likely - 1;
            let (ticket, link) = queue.get(i);
            let Member { walker, home, .. } = &self.members[ticket.member()];
            let (block, lane) = (&mut self.blocks[*home as usize / LANES], *home as usize % LANES);
            let mut found = block.found(lane);
            walker.visit::<L, S>(&self.scope, link, block.tag(lane), &mut found);
            block.set_found(lane, &found);
            queue.set_top(i, self.shorten::<L>(ticket));
        }
        self.move_on(queue);
    }

    #[inline(always)]
    fn visit_others<L: Lanes>(&mut self, kind: Kind, queue: &mut Queue, scratch: &mut Scratch) {
        let mut waiting: [_; CROWD] =
            std::array::from_fn(|i| (queue.get(i).1, self.members[queue.get(i).0.member()].home));
        let waiting = &mut waiting[..queue.len];
        if kind == Kind::Instance {
            nested::visit_each::<ANY>(&self.scope, waiting, self.blocks, scratch.deeper());
        } else {
            for &(link, home) in &*waiting {
                let (block, lane) =
                    (&mut self.blocks[home as usize / LANES], home as usize % LANES);
                block.set_found(lane, &visit_other::<ANY>(&self.scope, link, &block.flight(lane)));
            }
        }
        for i in queue.indices() {
            queue.set_top(i, self.shorten::<L>(queue.get(i).0));
        }
        self.move_on(queue);
    }

    /// Drops what a member need not visit any more now that it may have a hit.
    #[inline(always)]
    fn shorten<L: Lanes>(&mut self, ticket: Ticket) -> Top {
        let Member { walker, home, stack, .. } = &mut self.members[ticket.member()];
        let found = self.blocks[*home as usize / LANES].found(*home as usize % LANES);
        walker.t_max = found.t;
        match ANY {
            true if found.is_hit() => Top::EMPTY,
            true => ticket.top(),
            false => stack.cull::<L>(ticket.top(), found.t),
        }
    }

    #[inline(always)]
    fn move_on(&mut self, queue: &mut Queue) {
        for i in queue.indices() {
            let (ticket, mut top) = (queue.get(i).0, queue.get(i).0.top());
            let link = self.members[ticket.member()].stack.pop(&mut top);
            queue.set_top(i, top);
            queue.links[i] = link;
            fetch(self.scope.lines, Link(link));
        }
    }
}
