//! Four planes around the rays of a packet, and four around each of its blocks.
//!
//! The rays share a heading, so in their frame, mirrored until they all run up every axis, each is
//! `x = a + b w` and likewise y, with `w` the depth from where the first of them starts. The least
//! and the greatest x at the two ends give planes that fit rays that spread, as from an eye, as well
//! as rays that close in, as on a light.

use super::block::Block;
use super::packet::BLOCKS;
use super::probe::{Heading, LEAST_COMPONENT, Probe, Probes, Slabs};
use crate::shape::{Shape, Turned};
use crate::tree::{LEAF_SIZE, Leaf, SLACK};
use gmath::simd::{IntLanes, LANES, Lanes, Mask, Packed, Real, V3};
use gmath::{Vec2, Vec3};

/// Low x, high x, low y and high y. The high ones are negated, so that all are lower bounds.
const SIDES: usize = 4;

#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Frustum {
    /// For each ray, its depth for each unit of `t` and at `t = 0`; none if it is not in the packet.
    depths: [[[f32; LANES]; 2]; BLOCKS],
    /// The scales and the offsets of the [`Slabs`] that clip boxes to a range of depths.
    slabs: [[[f32; 3]; 2]; 2],
    /// The depth at which the last ray ends.
    pub(super) reach: f32,
    /// In the rays' frame: where positions are measured from, and the mirroring.
    origin: Vec3,
    signs: Vec3,
    start: f32,
    slack: f32,
    /// The packet's own `b`, and how far any block's is from that.
    drift: Vec2,
    spread: f32,
    /// For each block and side, `a`, and `b` less the packet's.
    planes: [[f32; BLOCKS * SIDES]; 2],
}

/// Lane `i` takes the value of lane `i ^ flip`.
#[inline(always)]
fn swapped<L: Lanes>(values: L, flip: usize) -> L {
    L::from_bits(values.to_bits().permute(L::Int::lane_numbers() ^ (flip as i32).into()))
}

#[inline(always)]
fn least_of_blocks<L: Lanes>(sides: L) -> L {
    let pairs = sides.min(swapped(sides, SIDES));
    pairs.min(swapped(pairs, 2 * SIDES))
}

impl Frustum {
    /// Fits it to the rays in `lanes`, one of which starts at `origin` in their frame. Fails if some
    /// start at no finite depth.
    #[inline(always)]
    pub(super) fn fit<L: Lanes>(
        &mut self,
        (blocks, probes, lanes): (&[Block; BLOCKS], &[Probes; BLOCKS], &[u32; BLOCKS]),
        (heading, origin): (&Heading, Vec3),
        anchor: Vec3,
    ) -> bool {
        let turn = heading.turn.map(|axis| axis.index());
        let signs = Vec3::from(turn.map(|axis| heading.sign(axis)));
        let none = L::splat(f32::INFINITY);
        let mut offsets = [V3::uniform(0.0); BLOCKS];
        let (mut start, mut end, mut spread) = (none, -none, L::splat(0.0));
        for i in 0..BLOCKS {
            let (block, live) = (&blocks[i], L::Mask::from_bits(lanes[i]));
            let speed = L::load(&block.direction[turn[2]]).abs();
            offsets[i] = (Probe::<L>::load(&probes[i]).shear().origin - origin) * signs;
            start = L::select(
                live,
                start.min(L::load(&block.t_min).mul_add(speed, offsets[i].z)),
                start,
            );
            end = L::select(live, end.max(L::load(&block.t).mul_add(speed, offsets[i].z)), end);
            spread = spread.max(offsets[i].abs().max_component().keep(live));
            self.depths[i] = [speed.keep(live).to_array(), offsets[i].z.to_array()];
        }
        let start = start.min_lane();
        let reach = end.max_lane() - start;
        let per_reach = 1.0 / Real::max(reach, 1e-18f32);
        let from_anchor = origin - Vec3::from(turn.map(|axis| anchor[axis]));
        let slack =
            4.0 * SLACK * (from_anchor.abs().element_sum() + spread.max_lane() + start.abs());
        if !slack.is_finite() {
            return false;
        }

        let (mut near, mut far) = ([none; LANES], [none; LANES]);
        for i in 0..BLOCKS {
            let slopes = Probe::<L>::load(&probes[i]).shear().slope.abs().to_array();
            let live = L::Mask::from_bits(lanes[i]);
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
        let (near, far) = (L::least_of_each(near), L::least_of_each(far));
        let (all_near, all_far) = (least_of_blocks(near), least_of_blocks(far));
        let slopes = near.mul_add(-per_reach, far).clamp(-1.0, 1.0);
        let all_slopes = all_near.mul_add(-per_reach, all_far).clamp(-1.0, 1.0);
        let drifts = (all_slopes - swapped(all_slopes, 1)) * 0.5;
        let own = (slopes - drifts).keep(near.is_finite());

        // A box's near plane is passed when the high side reaches it, and its far plane when the low
        // side does.
        let (at, per_rate) =
            (all_near.to_array(), all_slopes.abs().max(LEAST_COMPONENT).recip().to_array());

        for axis in 0..3 {
            for (end, sign) in [-1.0, 1.0].into_iter().enumerate() {
                let side = 2 * axis + 1 - end;
                let (at, per_rate) =
                    if axis == 2 { (start, 1.0) } else { (sign * at[side], per_rate[side]) };
                self.slabs[0][end][turn[axis]] = signs[axis] * per_rate;
                self.slabs[1][end][turn[axis]] =
                    (sign * slack - signs[axis] * from_anchor[axis] - at) * per_rate;
            }
        }
        (self.reach, self.origin, self.signs, self.start, self.slack) =
            (reach, origin, signs, start, slack);
        self.drift = Vec2::new(drifts.to_array()[0], drifts.to_array()[2]);
        (self.spread, self.planes) = (own.abs().max_lane(), [near.to_array(), own.to_array()]);
        true
    }

    #[inline(always)]
    pub(super) fn slabs<L: Lanes>(&self) -> Slabs<L> {
        let [scale, offset] = self.slabs;
        Slabs {
            scale: [V3::splat(scale[0].into()), V3::splat(scale[1].into())],
            offset: [V3::splat(offset[0].into()), V3::splat(offset[1].into())],
        }
    }

    /// The [`reach`](Self::reach), now that some rays have hits.
    #[inline(always)]
    pub(super) fn reach_of<L: Lanes>(&self, blocks: &[Block; BLOCKS]) -> f32 {
        let mut end = L::splat(self.start);
        for (block, [speed, depth]) in blocks.iter().zip(&self.depths) {
            let own = L::load(&block.t).mul_add(L::load(speed), L::load(depth));
            end = L::select(L::load(speed).greater(0.0), end.max(own), end);
        }
        end.max_lane() - self.start
    }

    /// Which of a leaf's shapes each block may hit: a byte for each block, and a bit for each shape.
    ///
    /// Shapes are measured once, in a frame that is sheared along the packet. There the blocks'
    /// planes hardly slope, and are compared at the middle of each shape's depth.
    #[inline(always)]
    pub(super) fn cull<H: Packed<LEAF_SIZE>, S: Shape>(
        &self,
        leaf: &Leaf,
        heading: &Heading,
    ) -> u32 {
        let shapes = Turned::<H>::all(leaf, &heading.turn);
        let Some((mut points, radius)) = S::hull(&shapes, V3::splat(self.origin)) else {
            return H::load(&leaf.rows[0][0]).is_finite().bits() * 0x0101_0101;
        };
        for point in &mut points {
            let depth = point.z.mul_add(self.signs.z, -self.start);
            let (x, y) = (point.x * self.signs.x, point.y * self.signs.y);
            *point =
                V3::new(depth.mul_add(-self.drift.x, x), depth.mul_add(-self.drift.y, y), depth);
        }
        let [p, q, r] = points;
        let low = V3::new(p.x.min(q.x).min(r.x), p.y.min(q.y).min(r.y), p.z.min(q.z).min(r.z));
        let high = V3::new(p.x.max(q.x).max(r.x), p.y.max(q.y).max(r.y), p.z.max(q.z).max(r.z));
        let (size, depth) = (high - low, (low.z + high.z) * 0.5);
        let rounding =
            (size.x + size.y + size.z + depth.abs() + radius).mul_add(4.0 * SLACK, self.slack);
        let margin = size.z.mul_add(0.5 * self.spread, rounding);
        // A ball reaches √(1 + b²) radii across a plane of slope b, which is less than this.
        let slope = self.drift.abs() + self.spread;
        let [across, up] = (1.0 + 0.5 * slope * slope).to_array();
        let (across, up) = if S::CROSSINGS == 1 {
            (margin, margin)
        } else {
            (radius.mul_add(across, margin), radius.mul_add(up, margin))
        };
        let reaches = [high.x + across, across - low.x, high.y + up, up - low.y];
        let ahead = (high.z + radius + rounding).greater_eq(0.0);
        let mut shapes = 0;
        for i in 0..BLOCKS {
            let mut inside = ahead;
            for side in 0..SIDES {
                let [at, slope] =
                    [self.planes[0][SIDES * i + side], self.planes[1][SIDES * i + side]];
                inside = inside & (-depth).mul_add(slope, reaches[side]).greater_eq(at);
            }
            shapes |= inside.bits() << (LEAF_SIZE * i);
        }
        shapes
    }
}
