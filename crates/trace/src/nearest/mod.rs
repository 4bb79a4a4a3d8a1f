//! The nearest point of a scene's surfaces.
//!
//! Distances do not survive a stretch, so unlike a ray the point is not carried into instances:
//! their boxes and shapes are carried out to it.

mod round;

use crate::part::Content;
use crate::shape::unit;
use crate::tree::{Kind, LEAF_SIZE, Leaf, Link, Node, SLACK};
use crate::{Bvh, Query};
use gmath::simd::{Kernel, LANES, Lanes, Mask, Packed, Real, V2, V3, set_bits};
use gmath::{Mat3, Vec3};

/// The point of a surface that is nearest to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// Where it is.
    pub position: Vec3,
    /// How far away that is.
    pub distance: f32,
    /// For a triangle, the weight of its second corner.
    pub u: f32,
    /// For a triangle, the weight of its third corner.
    pub v: f32,
    /// As [`Hit::primitive`](crate::Hit::primitive).
    pub primitive: u32,
    /// As [`Hit::geometry`](crate::Hit::geometry).
    pub geometry: u32,
    /// As [`Hit::instance`](crate::Hit::instance).
    pub instance: Option<u32>,
}

pub(crate) fn search(query: &Query, point: Vec3, max_distance: f32) -> Option<Nearest> {
    if !(point.is_finite() && max_distance >= 0.0) {
        return None;
    }
    let key = ((max_distance * max_distance).min(f32::MAX), u32::MAX, u32::MAX);
    let mut best = Best { mask: query.mask, point, key, found: None };
    let view = View { point, to_world: None, placement: 0 };
    Descent { bvh: query.bvh, view, best: &mut best }.dispatch();
    best.found
}

struct Best {
    mask: u32,
    point: Vec3,
    /// The squared distance, the placement and the id. The least wins.
    key: (f32, u32, u32),
    found: Option<Nearest>,
}

/// How one tree sees the point.
#[derive(Clone, Copy)]
struct View {
    /// In the tree's space.
    point: Vec3,
    /// What becomes of the tree's vectors in the world, if it is an instance's.
    to_world: Option<Mat3>,
    placement: u32,
}

impl View {
    /// The world's vector from the point to `position`.
    #[inline(always)]
    fn offset<R: Real>(&self, position: V3<R>) -> V3<R> {
        match &self.to_world {
            Some(to_world) => (position - self.point).transform_vector(to_world),
            None => position - self.point,
        }
    }
}

struct Descent<'a> {
    bvh: &'a Bvh,
    view: View,
    best: &'a mut Best,
}

impl Kernel for Descent<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let lines = &*self.bvh.tree.lines;
        let mut stack = Vec::with_capacity(4 * LANES);
        stack.push((0.0, Link::ROOT));
        while let Some((least, link)) = stack.pop() {
            if least > self.best.key.0 {
                continue;
            }
            match link.kind() {
                Kind::Node => self.open::<L>(Node::at(lines, link.index()), &mut stack),
                Kind::Triangles => self.visit_triangles::<L::Half>(Leaf::at(lines, link.index())),
                Kind::Custom | Kind::Instance => self.visit_other(link.index() as u32),
                Kind::Nothing => {}
                kind => self.visit_round(kind, Leaf::at(lines, link.index())),
            }
        }
    }
}

impl Descent<'_> {
    /// Pushes the children that may hold something nearer, with their least squared distances.
    #[inline(always)]
    fn open<L: Lanes>(&self, node: &Node, stack: &mut Vec<(f32, Link)>) {
        let point = self.view.point - self.bvh.tree.anchor;
        let [x, y, z] = &node.planes;
        let (low, high) = (V3::<L>::load(&[x[0], y[0], z[0]]), V3::<L>::load(&[x[1], y[1], z[1]]));
        let (mut center, mut reach) =
            ((low + high) * L::splat(0.5) - point, (high - low) * L::splat(0.5));
        reach += V3::uniform((center.abs() + reach).max_component() * SLACK);
        if let Some(to_world) = &self.view.to_world {
            (center, reach) =
                (center.transform_vector(to_world), reach.transform_vector(&to_world.abs()));
        }
        let gap = center.abs() - reach;
        let gap = V3::new(gap.x.max(0.0), gap.y.max(0.0), gap.z.max(0.0));
        let near = gap.dot(gap).less_eq(self.best.key.0) & low.x.less_eq(high.x);
        let (least, first) = (gap.dot(gap).to_array(), stack.len());
        stack
            .extend(set_bits(near.bits()).map(|i| (least[i % LANES], Link(node.links[i % LANES]))));
        // Only the nearest is put in order: once it is searched, most of the others fall away.
        let last = stack.len().wrapping_sub(1);
        if let Some(nearest) = (first..stack.len()).min_by_key(|&i| stack[i].0.to_bits()) {
            stack.swap(nearest, last);
        }
    }

    #[inline(always)]
    fn visit_triangles<H: Packed<LEAF_SIZE>>(&mut self, leaf: &Leaf) {
        let mut corners = [V3::<H>::uniform(0.0); 3];
        for i in 0..3 {
            let [x, y, z] = &leaf.rows;
            corners[i] = self.view.offset(V3::new(H::load(&x[i]), H::load(&y[i]), H::load(&z[i])));
        }
        let (offset, weights) = nearest_of_triangle(corners);
        let squared = offset.dot(offset);
        for lane in set_bits(squared.less_eq(self.best.key.0).bits()) {
            let offset = Vec3::new(
                offset.x.to_array()[lane],
                offset.y.to_array()[lane],
                offset.z.to_array()[lane],
            );
            self.offer(
                leaf.ids[lane],
                offset,
                [weights.x.to_array()[lane], weights.y.to_array()[lane]],
            );
        }
    }

    #[inline(never)]
    fn visit_round(&mut self, kind: Kind, leaf: &Leaf) {
        let to_world = self.view.to_world.unwrap_or(Mat3::IDENTITY).as_dmat3();
        for (lane, &id) in leaf.ids.iter().enumerate().filter(|it| *it.1 != Leaf::NO_ID) {
            let [anchor, axis, numbers] = leaf.vectors(lane).map(|it| it.as_dvec3());
            let anchor = to_world * (anchor - self.view.point.as_dvec3());
            let offset = match kind {
                Kind::Spheres => round::sphere(anchor, to_world * numbers.x),
                Kind::Cones => round::cone(anchor, to_world, axis, numbers),
                _ => round::plane(anchor, to_world, axis),
            };
            self.offer(id, offset.as_vec3(), [0.0; 2]);
        }
    }

    #[inline(never)]
    fn visit_other(&mut self, id: u32) {
        let (part, index) = self.bvh.parts.of(id);
        match &part.content {
            _ if part.mask & self.best.mask == 0 => {}
            Content::Custom(primitives) => {
                if let Some(position) = primitives.nearest(index, self.view.point) {
                    self.offer(id, self.view.offset::<f32>(V3::splat(position)).into(), [0.0; 2]);
                }
            }
            Content::Instances(instances) => {
                let transform = &instances.transforms[index];
                let view = View {
                    point: transform.to_object * (self.view.point - transform.translation),
                    to_world: Some(
                        self.view.to_world.unwrap_or(Mat3::IDENTITY) * transform.to_world,
                    ),
                    placement: self.view.placement + instances.placement(index),
                };
                Descent { bvh: &instances.bvh, view, best: self.best }.dispatch();
            }
            Content::InLeaves => {}
        }
    }

    #[inline(always)]
    fn offer(&mut self, id: u32, offset: Vec3, [u, v]: [f32; 2]) {
        let (key, (part, primitive)) =
            ((offset.length_squared(), self.view.placement, id), self.bvh.parts.of(id));
        if key < self.best.key && part.mask & self.best.mask != 0 {
            self.best.key = key;
            self.best.found = Some(Nearest {
                position: self.best.point + offset,
                distance: key.0.sqrt(),
                u,
                v,
                primitive: primitive as u32,
                geometry: part.geometry,
                instance: self.view.placement.checked_sub(1),
            });
        }
    }
}

/// The point of a triangle that is nearest to the origin, and the weights of its last two corners.
#[inline(always)]
fn nearest_of_triangle<R: Real>([a, b, c]: [V3<R>; 3]) -> (V3<R>, V2<R>) {
    let (p, q) = (b - a, c - a);
    let normal = unit(p.cross(q));
    let mut weights =
        V2::new(normal.dot(q.cross(a)), normal.dot(a.cross(p))) * normal.dot(p.cross(q)).recip();
    let inside = weights.x.greater_eq(0.0)
        & weights.y.greater_eq(0.0)
        & (weights.x + weights.y).less_eq(1.0);
    let mut nearest = q.mul_add(weights.y, p.mul_add(weights.x, a));
    let mut squared = R::select(inside, nearest.dot(nearest), f32::INFINITY.into());
    for (edge, (start, step)) in [(a, p), (a, q), (b, c - b)].into_iter().enumerate() {
        let along = (-start.dot(step) / step.dot(step)).saturate();
        let point = step.mul_add(along, start);
        let (nearer, zero) = (!point.dot(point).greater_eq(squared), R::splat(0.0));
        let own =
            [V2::new(along, zero), V2::new(zero, along), V2::new(along.one_minus(), along)][edge];
        (nearest, weights) = (V3::select(nearer, point, nearest), V2::select(nearer, own, weights));
        squared = R::select(nearer, point.dot(point), squared);
    }
    (nearest, weights)
}
