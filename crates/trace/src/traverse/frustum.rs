//! Four planes around the rays of a packet, and four around each of its blocks.
//!
//! The rays share a heading, so in their frame, mirrored until they all run up every axis, each is
//! `x = a + b w` and likewise y, with `w` the depth from where the first of them starts. The least
//! and the greatest x at the two ends give planes that fit rays that spread, as from an eye, as well
//! as rays that close in, as on a light.

use super::block::Block;
use super::packet::BLOCKS;
use super::probe::{Heading, LEAST_COMPONENT, Probe, Slabs};
use crate::shape::{Shape, Turned};
use crate::tree::{LEAF_SIZE, Leaf, SLACK};
use gmath::Vec3;
use gmath::simd::{LANES, Lanes, Mask, Packed, V3};

/// Low x, high x, low y and high y. The high ones are negated, so that all are lower bounds.
const SIDES: usize = 4;

pub(super) struct Frustum {
    /// Clips boxes to a range of depths.
    pub(super) slabs: Slabs<f32>,
    /// The depth at which the last ray ends.
    pub(super) reach: f32,
    /// In the rays' frame: where positions are measured from, and the mirroring.
    origin: Vec3,
    signs: Vec3,
    start: f32,
    slack: f32,
    /// For each block and side, `a` and `b`.
    planes: [[[f32; SIDES]; BLOCKS]; 2],
}

/// Lane `i` is the least lane of `vectors[i]`.
#[inline(always)]
fn least_of_each<L: Lanes>(mut vectors: [L; LANES]) -> [[f32; SIDES]; BLOCKS] {
    for count in [8, 4, 2, 1] {
        for i in 0..count {
            let (even, odd) = vectors[2 * i].deinterleave(vectors[2 * i + 1]);
            vectors[i] = even.min(odd);
        }
    }
    bytemuck::cast(vectors[0].to_array())
}

impl Frustum {
    /// Bounds the rays in `lanes`, one of which starts at `origin` in their frame. It gives `None`
    /// if some start at no finite depth.
    #[inline(always)]
    pub(super) fn new<L: Lanes>(
        (blocks, probes, lanes): (&[Block; BLOCKS], &[Probe<L>; BLOCKS], &[u32; BLOCKS]),
        (heading, origin): (&Heading, Vec3),
        anchor: Vec3,
    ) -> Option<Self> {
        let turn = heading.turn.map(|axis| axis as usize);
        let signs = Vec3::from(turn.map(|axis| if heading.descends[axis] { -1.0 } else { 1.0 }));
        let none = L::splat(f32::INFINITY);
        let mut offsets = [V3::uniform(0.0); BLOCKS];
        let (mut start, mut end, mut spread) = (none, -none, L::splat(0.0));
        for i in 0..BLOCKS {
            let (block, live) = (&blocks[i], L::Mask::from_bits(lanes[i]));
            let speed = L::load(&block.direction[turn[2]]).abs();
            offsets[i] = (probes[i].shear().origin - origin) * signs;
            start = L::select(
                live,
                start.min(L::load(&block.t_min).mul_add(speed, offsets[i].z)),
                start,
            );
            end = L::select(live, end.max(L::load(&block.t).mul_add(speed, offsets[i].z)), end);
            spread = spread.max(offsets[i].abs().max_component().keep(live));
        }
        let start = start.min_lane();
        let reach = end.max_lane() - start;
        let per_reach = 1.0 / reach.max(1e-18);
        let from_anchor = origin - Vec3::from(turn.map(|axis| anchor[axis]));
        let slack =
            4.0 * SLACK * (from_anchor.abs().max_element() + spread.max_lane() + start.abs());
        if !slack.is_finite() {
            return None;
        }

        let (mut near, mut far) = ([none; LANES], [none; LANES]);
        for i in 0..BLOCKS {
            let (slopes, live) =
                (probes[i].shear().slope.abs().to_array(), L::Mask::from_bits(lanes[i]));
            for axis in 0..2 {
                let first =
                    slopes[axis].mul_add(-offsets[i].z + start, offsets[i].to_array()[axis]);
                let last = first.mul_add(per_reach, slopes[axis]);
                let low = SIDES * i + 2 * axis;
                (near[low], near[low + 1]) =
                    (L::select(live, first, none), L::select(live, -first, none));
                (far[low], far[low + 1]) =
                    (L::select(live, last, none), L::select(live, -last, none));
            }
        }
        let (near, far) = (least_of_each(near), least_of_each(far));
        let slope = |near: f32, far: f32| (far - near * per_reach).clamp(-1.0, 1.0);
        let mut planes = [near; 2];
        let (mut all_near, mut all_far) = (near[0], far[0]);
        for i in 0..BLOCKS {
            for side in 0..SIDES {
                planes[1][i][side] = slope(near[i][side], far[i][side]);
                all_near[side] =
                    if near[i][side] < all_near[side] { near[i][side] } else { all_near[side] };
                all_far[side] =
                    if far[i][side] < all_far[side] { far[i][side] } else { all_far[side] };
            }
        }

        // A box's near plane is passed when the high side reaches it, and its far plane when the low
        // side does.
        let (mut scale, mut offset) = ([[0.0; 3]; 2], [[0.0; 3]; 2]);
        for axis in 0..3 {
            for (end, sign) in [-1.0, 1.0].into_iter().enumerate() {
                let side = (2 * axis + 1 - end) % SIDES;
                let (at, rate) = match axis {
                    2 => (start, 1.0),
                    _ => (sign * all_near[side], sign * slope(all_near[side], all_far[side])),
                };
                let per_rate = 1.0 / rate.max(LEAST_COMPONENT);
                scale[end][turn[axis]] = signs[axis] * per_rate;
                offset[end][turn[axis]] =
                    (sign * slack - signs[axis] * from_anchor[axis] - at) * per_rate;
            }
        }
        let slabs = Slabs { scale: scale.map(V3::from_array), offset: offset.map(V3::from_array) };
        Some(Self { slabs, reach, origin, signs, start, slack, planes })
    }

    /// Which of a leaf's shapes each block may hit: a byte for each block, and a bit for each shape.
    #[inline(always)]
    pub(super) fn cull<H: Packed<LEAF_SIZE>, S: Shape>(
        &self,
        leaf: &Leaf,
        heading: &Heading,
    ) -> u32 {
        let shapes = Turned::<H>::all(leaf, heading.turn);
        let Some((mut points, radius)) = S::hull(&shapes, V3::splat(self.origin)) else {
            return H::load(&leaf.rows[0][0]).is_finite().bits() * 0x0101_0101;
        };
        let mut size = radius;
        for point in &mut points {
            *point = *point * self.signs - Vec3::Z * self.start;
            size = size.max(point.abs().max_component());
        }
        let margin = size.mul_add(2.0 * SLACK, self.slack);
        let [p, q, r] = points;
        let ahead = (p.z.max(q.z).max(r.z) + (radius + margin)).greater_eq(0.0);
        let mut shapes = 0;
        for i in 0..BLOCKS {
            let mut inside = ahead;
            for side in 0..SIDES {
                let (at, slope) = (self.planes[0][i][side], H::splat(self.planes[1][i][side]));
                let mut beyond = [radius; 3];
                for corner in 0..3 {
                    let across = points[corner].to_array()[side / 2];
                    let across = if side % 2 == 0 { across } else { -across };
                    beyond[corner] = (-slope).mul_add(points[corner].z, across);
                }
                // A ball reaches √(1 + b²) radii across a plane of slope b, which is less than this.
                let allowance = match S::CROSSINGS {
                    1 => margin,
                    _ => radius.mul_add((slope * 0.5).mul_add(slope, 1.0), margin),
                };
                inside =
                    inside & (beyond[0].max(beyond[1]).max(beyond[2]) + allowance).greater_eq(at);
            }
            shapes |= inside.bits() << (LEAF_SIZE * i);
        }
        shapes
    }
}
