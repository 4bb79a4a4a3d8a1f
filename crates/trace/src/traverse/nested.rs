//! Taking rays into instances. They are carried into the instance's space and traced there as a
//! query of their own, so traversal itself never changes trees.

use super::Scope;
use super::batch::{Scratch, trace_blocks};
use super::block::{Block, Flight, Tag};
use super::lone::visit_other;
use crate::hit::{Found, Slot};
use crate::instance::Instances;
use crate::tree::Link;
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, LANES, Lanes, V3, set_bits};

/// Fewer rays than this go through an instanced tree one at a time.
const WORTH_A_WAVE: usize = 6;

/// The same flight inside an instance.
#[inline(always)]
pub(super) fn enter(flight: &Flight, instances: &Instances, index: usize) -> Flight {
    let placement = instances.placement(index);
    Flight {
        ray: instances.transforms[index].carry_ray_in(&flight.ray),
        found: flight.found.bar_for(placement),
        tag: Tag { placement: flight.tag.placement + placement, ..flight.tag },
    }
}

/// Takes the `lanes` of some blocks through one instance.
#[inline(always)]
pub(super) fn visit_together<L: Lanes, const ANY: bool>(
    scope: &Scope,
    link: Link,
    (blocks, lanes): (&mut [Block], &[u32]),
    scratch: &mut Scratch,
) {
    let Some((instances, index)) = scope.instance(link) else { return };
    let placement = instances.placement(index);
    let mut inner = std::mem::take(&mut scratch.blocks);
    inner.resize(blocks.len(), Block::zeroed());
    for i in 0..blocks.len() {
        let (outer, inner) = (&blocks[i], &mut inner[i]);
        let (origin, direction) = (V3::<L>::load(&outer.origin), V3::load(&outer.direction));
        let (origin, direction) = instances.transforms[index].carry_in(origin, direction);
        (inner.origin, inner.direction) = (origin.to_arrays(), direction.to_arrays());
        (inner.t_min, inner.t, inner.pending) = (outer.t_min, outer.t, lanes[i]);
        let placements = L::Int::load_unsigned(&outer.tags[1]) + placement as i32;
        inner.tags = [outer.tags[0], placements.to_unsigned()];
        inner.slot = [Slot::MISS.0; LANES];
        for lane in 0..LANES {
            let Found { rank, placement, .. } = outer.found(lane).bar_for(placement);
            (inner.rank[lane], inner.placement[lane]) = (rank, placement);
        }
    }
    trace_blocks::<ANY>(&scope.inside(instances), &mut inner, scratch);
    for (outer, inner) in blocks.iter_mut().zip(&inner) {
        for lane in set_bits(inner.hits::<L>()) {
            outer.set_found(lane % LANES, &inner.found(lane % LANES).inside(placement));
        }
    }
    scratch.blocks = inner;
}

/// Takes rays through the instances that each has reached, together where those are copies of one
/// tree. `waiting` holds their links, and their places in `blocks`.
#[inline(always)]
pub(super) fn visit_each<const ANY: bool>(
    scope: &Scope,
    waiting: &mut [(Link, u32)],
    blocks: &mut [Block],
    scratch: &mut Scratch,
) {
    let place = |home: u32| (home as usize / LANES, home as usize % LANES);
    let part_of = |link: Link| scope.bvh.parts.index_of(link.index() as u32);
    if scope.bvh.parts.all.len() > 1 {
        waiting.sort_unstable();
    }
    let mut inner = std::mem::take(&mut scratch.blocks);
    for run in waiting.chunk_by(|a, b| part_of(a.0) == part_of(b.0)) {
        let Some((instances, first)) = scope.instance(run[0].0) else { continue };
        if run.len() < WORTH_A_WAVE {
            for (link, (block, lane)) in run.iter().map(|it| (it.0, place(it.1))) {
                let found = visit_other::<ANY>(scope, link, &blocks[block].flight(lane));
                blocks[block].set_found(lane, &found);
            }
            continue;
        }
        let index_of = |link: Link| first + link.index() - run[0].0.index();
        inner.resize(run.len().div_ceil(LANES), Block::zeroed());
        for (i, (link, (block, lane))) in run.iter().map(|it| (it.0, place(it.1))).enumerate() {
            let flight = enter(&blocks[block].flight(lane), instances, index_of(link));
            inner[i / LANES].set_flight(i % LANES, &flight);
        }
        super::wave::trace::<ANY>(&scope.inside(instances), &mut inner, scratch);
        for (i, (link, (block, lane))) in run.iter().map(|it| (it.0, place(it.1))).enumerate() {
            let found = inner[i / LANES].found(i % LANES);
            if found.is_hit() {
                blocks[block].set_found(lane, &found.inside(instances.placement(index_of(link))));
            }
        }
    }
    scratch.blocks = inner;
}
