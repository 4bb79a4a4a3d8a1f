//! From sixteen hits to sixteen shaded surfaces.

use super::{Job, Look};
use crate::shape::{Shape, Touch, unit, with_shape};
use crate::traverse::Block;
use crate::tree::Kind;
use gmath::simd::{IntLanes, LANES, Lanes, Mask, V2, V3, V4, set_bits};
use gmath::{Mat3, Vec3, Vec4};
use shade::{Materials, Surface, SurfacePoints, shading_normal, uv_axes};

/// All that is known at the hits of one block.
#[derive(Clone, Copy)]
pub(super) struct Site<L: Lanes> {
    pub(super) points: SurfacePoints<L>,
    pub(super) surface: Surface<L>,
    /// The true normal of the side that was hit.
    pub(super) facing: V3<L>,
    /// Where rays start on that side, and on the other.
    pub(super) starts: [V3<L>; 2],
    /// How far the ray came.
    pub(super) distance: L,
    /// From a flat triangle up to the curved surface that its normals suggest (Hanika, 2021).
    pub(super) bulge: V3<L>,
    /// How the position and the shading normal change for a step of one pixel right and down.
    pub(super) spread: [[V3<L>; 2]; 2],
}

/// What is stored about the primitive in each lane.
struct Records<L: Lanes> {
    vectors: [V3<L>; 3],
    /// For each [`Kind`], the lanes whose `vectors` are of it.
    kinds: [u32; Kind::ALL.len()],
    material: L::Int,
    normals: [V3<L>; 3],
    uvs: [V2<L>; 3],
    colors: [V4<L>; 3],
    any_normals: bool,
    any_colors: bool,
}

impl<M: Materials + ?Sized> Job<'_, M> {
    /// The site of the hits in `lanes`, whose rays have this `spread`.
    #[inline(always)]
    pub(super) fn site<L: Lanes>(
        &self,
        block: &Block,
        lanes: u32,
        spread: Option<&[[V3<L>; 2]; 2]>,
        out: &mut Site<L>,
    ) {
        L::outlined(
            #[inline(always)]
            || self.fill_site(block, lanes, spread, out),
        );
    }

    #[inline(always)]
    fn fill_site<L: Lanes>(
        &self,
        block: &Block,
        lanes: u32,
        spread: Option<&[[V3<L>; 2]; 2]>,
        out: &mut Site<L>,
    ) {
        let (direction, t) = (V3::<L>::load(&block.direction), L::load(&block.t));
        let (u, v) = (L::load(&block.u), L::load(&block.v));
        let point = direction.mul_add(t, V3::load(&block.origin));
        let mut touch = Touch::flat(point, V3::uniform(0.0), L::splat(0.0));
        let mut records = Records::blank();
        self.look_up(block, lanes, &mut records, &mut touch);
        for kind in [Kind::Triangles, Kind::Spheres, Kind::Cones, Kind::Planes] {
            let own = records.kinds[kind as usize];
            if own != 0 {
                let found =
                    with_shape!(kind, S => S::touch(&records.vectors, point, u, v), _ => touch);
                touch = Touch::select(Mask::from_bits(own), &found, &touch);
            }
        }

        let length = direction.length();
        let (to_eye, distance) = (direction * -length.recip(), t * length);
        let front = (L::Int::load_unsigned(&block.slot) & 1).equals(1);
        let has_normal = touch.normal.dot(touch.normal).greater(0.25);
        let facing = V3::select(has_normal, V3::select(front, touch.normal, -touch.normal), to_eye);
        touch.normal = facing;
        out.points = SurfacePoints { front, ..SurfacePoints::new(touch.position, facing, to_eye) };
        (out.facing, out.distance) = (facing, distance);
        (out.starts, out.bulge) = (touch.starts(facing, to_eye, distance), V3::uniform(0.0));

        // The normal's change over a step on the surface: by `tilts` with a triangle's u and v.
        let mut tilts = [V3::uniform(0.0); 2];
        if records.any_normals {
            let [a, b, c] = records.normals;
            let blend = (c - a).mul_add(v, (b - a).mul_add(u, a));
            let scale;
            (out.points.normal, scale) = shading_normal(blend, facing);
            let sign = scale * blend.length();
            tilts = [(b - a) * scale, (c - a) * scale];
            let from_first = touch.edges[1].mul_add(v, touch.edges[0] * u);
            let corners = [
                (a, (u + v).one_minus(), from_first),
                (b, u, from_first - touch.edges[0]),
                (c, v, from_first - touch.edges[1]),
            ];
            for (normal, weight, offset) in corners {
                let depth = (-offset.dot(normal) * sign).max(0.0) / normal.dot(normal).max(1e-12);
                out.bulge += normal * (depth * weight * sign);
            }
        }
        if records.any_colors {
            let [a, b, c] = records.colors;
            out.points.color = (c - a).mul_add(v, (b - a).mul_add(u, a));
        }
        if self.needs.uv {
            let [a, b, c] = records.uvs;
            out.points.uv = (c - a).mul_add(v, (b - a).mul_add(u, a));
            out.points.uv_axes = uv_axes(touch.edges, [b - a, c - a]);
            let (mut changes, mut steps) = ([V2::uniform(0.0); 2], [V2::uniform(0.0); 2]);
            for axis in 0..if spread.is_some() { 2 } else { 0 } {
                let [shift, turn] = spread.map_or([to_eye; 2], |it| it[axis]);
                let aside = turn.mul_add(distance, shift);
                let step = to_eye.mul_add(-aside.dot(facing) / to_eye.dot(facing).max(1e-6), aside);
                let (weights, bend) = follow(&touch, step, front);
                steps[axis] = weights;
                changes[axis] = (c - a).mul_add(weights.y, (b - a) * weights.x);
                out.spread[axis] =
                    [step, tilts[1].mul_add(weights.y, tilts[0].mul_add(weights.x, bend))];
            }
            [out.points.uv_dx, out.points.uv_dy] = changes;
            if self.needs.details {
                let [a, b, c] = records.normals;
                let normal = (c - a).mul_add(v, (b - a).mul_add(u, a));
                L::outlined(
                    #[inline(always)]
                    || self.add_details(block, lanes, (normal, steps), &mut out.points),
                );
            }
        }

        let (materials, mut left) = (records.material.to_array(), lanes);
        while left != 0 {
            let material = materials[left.trailing_zeros() as usize % LANES];
            let own = records.material.equals(material);
            let surface = self.scene.materials.surface(material as usize, &out.points);
            out.surface =
                if left == lanes { surface } else { Surface::select(own, &surface, &out.surface) };
            left &= !own.bits();
        }
    }

    /// Reads the primitives. Those of instances and custom ones are worked out here, one at a time,
    /// into `touch`.
    #[inline(always)]
    fn look_up<L: Lanes>(
        &self,
        block: &Block,
        lanes: u32,
        records: &mut Records<L>,
        touch: &mut Touch<L>,
    ) {
        let (bvh, looks) = (self.scene.query.bvh, self.scene.looks);
        // Neighbours often hit the same primitive, which is then read once, for all later lanes.
        let ranks = L::Int::load_unsigned(&block.rank);
        let repeats = ranks.equals(ranks.permute(L::Int::lane_numbers() - 1)).bits() & lanes << 1;
        let alone = bvh.parts.kinds & (1 << Kind::Custom as u32 | 1 << Kind::Instance as u32) != 0;
        let (mut firsts, mut kinds) = (lanes & !repeats, L::Int::splat(0));
        while firsts != 0 {
            let lane = firsts.trailing_zeros() as usize % LANES;
            firsts &= firsts - 1;
            let (found, onward) = (block.found(lane), L::Mask::from_bits(!0 << lane));
            let (part, primitive) = bvh.tree_at(found.placement()).parts.of(found.id());
            let mut to_object = None;
            if alone && (found.placement() != 0 || part.kind == Kind::Custom) {
                firsts |= lanes & 2 << lane;
                let own = bvh.touch(&block.ray(lane), &bvh.describe(&found, 0), found.placement());
                *touch = Touch::select(onward, &own.splat(), touch);
                kinds = L::Int::select(onward, 0.into(), kinds);
                to_object = Some(
                    bvh.descents(found.placement())
                        .fold(Mat3::IDENTITY, |all, it| it.transform.to_object * all),
                );
            } else {
                kinds = L::Int::select(onward, (part.kind as i32).into(), kinds);
                let vectors = bvh.vectors(found.slot);
                for i in 0..3 {
                    records.vectors[i] =
                        V3::select(onward, V3::splat(vectors[i]), records.vectors[i]);
                }
            }
            let material = Look::material_of(looks, part.geometry, primitive);
            records.material = L::Int::select(onward, (material as i32).into(), records.material);
            let look = looks.get(part.geometry as usize).filter(|_| part.kind == Kind::Triangles);
            let corners = look.and_then(|look| Some((look, look.triangles.get(primitive)?)));
            if corners.is_some() || records.any_normals || records.any_colors || self.needs.uv {
                let plain = (&Look::default(), &[0; 3]);
                records.read_corners(corners.unwrap_or(plain), onward, to_object, self.needs.uv);
            }
        }
        for kind in set_bits(bvh.parts.kinds) {
            records.kinds[kind % Kind::ALL.len()] = kinds.equals(kind as i32).bits() & lanes;
        }
    }
}

impl<L: Lanes> Records<L> {
    #[inline(always)]
    fn blank() -> Self {
        Self {
            vectors: [V3::uniform(0.0); 3],
            kinds: [0; _],
            material: 0.into(),
            normals: [V3::uniform(0.0); 3],
            uvs: [V2::uniform(0.0); 3],
            colors: [V4::uniform(1.0); 3],
            any_normals: false,
            any_colors: false,
        }
    }

    #[inline(always)]
    fn read_corners(
        &mut self,
        (look, corners): (&Look, &[u32; 3]),
        lanes: L::Mask,
        to_object: Option<Mat3>,
        uv: bool,
    ) {
        self.any_normals |= !look.normals.is_empty();
        self.any_colors |= !look.colors.is_empty();
        for i in 0..3 {
            let vertex = corners[i] as usize;
            if self.any_normals {
                let mut normal = *look.normals.get(vertex).unwrap_or(&Vec3::ZERO);
                if let Some(to_object) = to_object {
                    normal = unit::<f32>(V3::splat(to_object.transpose() * normal)).into();
                }
                self.normals[i] = V3::select(lanes, V3::splat(normal), self.normals[i]);
            }
            if self.any_colors {
                let color = *look.colors.get(vertex).unwrap_or(&Vec4::ONE);
                self.colors[i] = V4::select(lanes, V4::splat(color), self.colors[i]);
            }
            if uv {
                let uv = look.uvs.get(vertex).copied().unwrap_or_default();
                self.uvs[i] = V2::select(lanes, V2::splat(uv), self.uvs[i]);
            }
        }
    }
}

/// For a `step` along the surface: how a triangle's u and v change, and how a round shape's normal
/// does, on the side that is seen.
#[inline(always)]
fn follow<L: Lanes>(touch: &Touch<L>, step: V3<L>, front: L::Mask) -> (V2<L>, V3<L>) {
    let ([p, q], normal) = (touch.edges, touch.normal);
    let area = normal.dot(p.cross(q));
    let weights = V2::new(normal.dot(step.cross(q)), normal.dot(p.cross(step))) * area.recip();
    let around = p.mul_add(-step.dot(p) / p.dot(p).max(f32::MIN_POSITIVE), step);
    let bend = around * L::select(front, touch.curvature, -touch.curvature);
    (weights.keep(weights.is_finite()), bend.keep(touch.curvature.greater(0.0)))
}

impl<L: Lanes> Site<L> {
    #[inline(always)]
    pub(super) fn blank() -> Self {
        let zero = V3::uniform(0.0);
        let points = SurfacePoints::new(zero, zero, zero);
        let surface = shade::Material::matte(Vec3::ZERO).surface(&points);
        Self {
            points,
            surface,
            facing: zero,
            starts: [zero; 2],
            distance: zero.x,
            bulge: zero,
            spread: [[zero; 2]; 2],
        }
    }
}
