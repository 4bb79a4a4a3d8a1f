//! A ray, prepared for the tests against boxes and shapes.

use crate::shape::{Axis, Shear, Turn};
use crate::tree::{Node, REACH, SLACK};
use gmath::Vec3;
use gmath::simd::{LANES, Lanes, Real, V2, V3};

/// A direction's components count as at least this, so that no box test meets 0 · ∞.
pub(super) const LEAST_COMPONENT: f32 = 1e-19;

/// A direction must be longer than this, or that substitution would bend it.
const LEAST_LENGTH: f32 = 1e-11;

/// Where a row of [`Node::planes`] starts, in floats. As an enum it needs no bounds check.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Row {
    LowX = 0,
    HighX = 16,
    LowY = 32,
    HighY = 48,
    LowZ = 64,
    HighZ = 80,
}

/// The octant that a ray heads into, and the axis along which it mostly runs.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Heading {
    /// Where its four bits are in [`Node::order`].
    pub(super) order_shift: u32,
    /// The planes of a box that are met first, and those met last.
    rows: [[Row; 3]; 2],
    pub(super) turn: Turn,
}

impl Heading {
    const ALL: [Self; 32] = {
        use {Axis::*, Row::*};
        let mut all = [Self { order_shift: 0, rows: [[LowX; 3]; 2], turn: [X, Y, Z] }; 32];
        let mut code = 0;
        while code < 24 {
            let (x, y, z) = ([LowX, HighX], [LowY, HighY], [LowZ, HighZ]);
            let (i, j, k) = (code & 1, code >> 1 & 1, code >> 2 & 1);
            all[code] = Self {
                order_shift: 4 * (code as u32 % 8),
                rows: [[x[i], y[j], z[k]], [x[1 - i], y[1 - j], z[1 - k]]],
                turn: [[Y, Z, X], [Z, X, Y], [X, Y, Z]][code / 8],
            };
            code += 1;
        }
        all
    };

    /// Adding 2²³ leaves a small whole number in the lowest bits of a float.
    #[inline(always)]
    pub(super) fn from_code(code: f32) -> Self {
        (&Self::ALL)[(code + 8_388_608.0).to_bits() as usize % 32]
    }

    /// -1 if the ray runs down an axis, and otherwise 1.
    #[inline(always)]
    pub(super) fn sign(&self, axis: usize) -> f32 {
        [1.0, -1.0][(self.order_shift as usize / 4) >> axis & 1]
    }

    #[inline(always)]
    fn row<'a>(&self, node: &'a Node, side: usize, axis: usize) -> &'a [f32; LANES] {
        let planes = node.planes.as_flattened().as_flattened();
        &planes[self.rows[side][axis] as usize..][..LANES].as_chunks().0[0]
    }

    /// The planes of all of a node's boxes: those met first, and those met last.
    #[inline(always)]
    pub(super) fn boxes<L: Lanes>(&self, node: &Node) -> [V3<L>; 2] {
        let mut sides = [[L::splat(0.0); 3]; 2];
        for i in 0..6 {
            sides[i / 3][i % 3] = L::load(self.row(node, i / 3, i % 3));
        }
        [V3::from_array(sides[0]), V3::from_array(sides[1])]
    }

    /// Like [`boxes`](Self::boxes), with one child's in every lane.
    #[inline(always)]
    pub(super) fn one_box<L: Lanes>(&self, node: &Node, child: usize) -> [V3<L>; 2] {
        let mut sides = [[L::splat(0.0); 3]; 2];
        for i in 0..6 {
            sides[i / 3][i % 3] = L::splat(self.row(node, i / 3, i % 3)[child]);
        }
        [V3::from_array(sides[0]), V3::from_array(sides[1])]
    }
}

/// Turns the planes of a box into the parameters at which they are crossed, `plane * scale +
/// offset`. The first of each pair is for the planes that are met first.
#[derive(Clone, Copy)]
pub(super) struct Slabs<R> {
    pub(super) scale: [V3<R>; 2],
    pub(super) offset: [V3<R>; 2],
}

impl<R: Real> Slabs<R> {
    /// What is left of `start..=end` inside the boxes: nothing if the first exceeds the second.
    #[inline(always)]
    pub(super) fn clip(&self, boxes: [V3<R>; 2], start: R, end: R) -> (R, R) {
        let (near, far) = (self.crossings(boxes[0], 0), self.crossings(boxes[1], 1));
        (near.x.max(near.y).max(near.z.max(start)), far.x.min(far.y).min(far.z.min(end)))
    }

    #[inline(always)]
    fn crossings(&self, planes: V3<R>, side: usize) -> V3<R> {
        let (scale, offset) = (self.scale[side], self.offset[side]);
        V3::new(
            planes.x.mul_add(scale.x, offset.x),
            planes.y.mul_add(scale.y, offset.y),
            planes.z.mul_add(scale.z, offset.z),
        )
    }
}

/// Everything that traversal needs of a ray besides its range, as a row that is easy to move
/// between lanes: the scale and the two offsets of its [`Slabs`], its [`Shear`], and its heading.
#[derive(Clone, Copy)]
pub(super) struct Probe<R>(pub(super) [R; 16]);

impl<R: Real> Probe<R> {
    /// Also tells which rays are sound. The others must not be traced.
    #[inline(always)]
    pub(super) fn new(origin: V3<R>, direction: V3<R>, anchor: Vec3) -> (Self, R::Mask) {
        let (size, from_anchor) = (direction.abs(), origin - anchor);
        let slack = from_anchor.abs().max_component() * SLACK;
        let mut row = [R::splat(0.0); 16];
        let mut octant = R::splat(0.0);
        for axis in 0..3 {
            let (step, start) = (direction.to_array()[axis], from_anchor.to_array()[axis]);
            let scale =
                R::select(step.abs().less(LEAST_COMPONENT), LEAST_COMPONENT.into(), step).recip();
            let (offset, margin) = (-start * scale, slack * scale.abs());
            (row[axis], row[3 + axis], row[6 + axis]) = (scale, offset - margin, offset + margin);
            octant += R::splat((1 << axis) as f32).keep(scale.less(0.0));
        }
        let (along_x, along_y) = (size.x.greater(size.y.max(size.z)), size.y.greater(size.z));
        let turned_origin = turn(origin, along_x, along_y);
        let turned = turn(direction, along_x, along_y);
        let t_per_z = turn(V3::new(row[0], row[1], row[2]), along_x, along_y).z;
        (row[9], row[10], row[11]) = (turned_origin.x, turned_origin.y, turned_origin.z);
        (row[12], row[13], row[14]) = (turned.x * t_per_z, turned.y * t_per_z, t_per_z);
        row[15] = octant + R::select(along_y, 8.0.into(), 16.0.into()).keep(!along_x);
        let total = (origin.abs() + size).dot(V3::uniform(1.0));
        (Self(row), total.less(REACH) & turned.z.abs().greater(LEAST_LENGTH))
    }

    #[inline(always)]
    fn vector(&self, first: usize) -> V3<R> {
        V3::new(self.0[first], self.0[first + 1], self.0[first + 2])
    }

    #[inline(always)]
    pub(super) fn slabs(&self) -> Slabs<R> {
        Slabs { scale: [self.vector(0); 2], offset: [self.vector(3), self.vector(6)] }
    }

    #[inline(always)]
    pub(super) fn shear(&self) -> Shear<R> {
        Shear {
            origin: self.vector(9),
            slope: V2::new(self.0[12], self.0[13]),
            t_per_z: self.0[14],
        }
    }

    /// See [`Heading::from_code`].
    #[inline(always)]
    pub(super) fn heading_code(&self) -> R {
        self.0[15]
    }
}

/// The probes of a block, in memory.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Probes([[f32; LANES]; 16]);

impl<L: Lanes> Probe<L> {
    #[inline(always)]
    pub(super) fn load(probes: &Probes) -> Self {
        let mut row = [L::splat(0.0); 16];
        for i in 0..16 {
            row[i] = L::load(&probes.0[i]);
        }
        Self(row)
    }

    #[inline(always)]
    pub(super) fn store(&self, probes: &mut Probes) {
        for i in 0..16 {
            probes.0[i] = self.0[i].to_array();
        }
    }
}

impl Probe<f32> {
    #[inline(always)]
    pub(super) fn lane_of(probes: &Probes, lane: usize) -> Self {
        let mut row = [0.0; 16];
        for i in 0..16 {
            row[i] = probes.0[i][lane];
        }
        Self(row)
    }
    #[inline(always)]
    pub(super) fn splat<R: Real>(&self) -> Probe<R> {
        let mut row = [R::splat(0.0); 16];
        for i in 0..16 {
            row[i] = R::splat(self.0[i]);
        }
        Probe(row)
    }
}

#[inline(always)]
fn turn<R: Real>(vector: V3<R>, along_x: R::Mask, along_y: R::Mask) -> V3<R> {
    let V3 { x, y, z } = vector;
    V3::select(along_x, V3::new(y, z, x), V3::select(along_y, V3::new(z, x, y), vector))
}
