//! The vertex data that few materials need: tangents, and a second set of texture coordinates.

use super::Job;
use crate::traverse::Block;
use gmath::simd::{LANES, Lanes, V2, V3, V4, set_bits};
use gmath::{Mat3, Vec2, Vec4};
use shade::{SurfacePoints, tangent_axes};

impl<M: ?Sized> Job<'_, M> {
    /// `normal` is the blend of the vertex normals, and `steps` are how a triangle's u and v change
    /// from pixel to pixel.
    #[inline(always)]
    pub(super) fn add_details<L: Lanes>(
        &self,
        block: &Block,
        lanes: u32,
        (normal, steps): (V3<L>, [V2<L>; 2]),
        points: &mut SurfacePoints<L>,
    ) {
        let (mut tangents, mut uvs) = ([[0.0; LANES]; 4], [[[0.0; LANES]; 2]; 3]);
        for lane in set_bits(lanes).map(|lane| lane % LANES) {
            let Some((tangent, corners)) = self.details(block, lane) else { continue };
            (0..4).for_each(|i| tangents[i][lane] = tangent[i]);
            (0..6).for_each(|i| uvs[i / 2][i % 2][lane] = corners[i / 2][i % 2]);
        }
        points.uv_axes = tangent_axes(V4::load(&tangents), normal, points.uv_axes);
        let first = V2::<L>::load(&uvs[0]);
        let (to_second, to_third) = (V2::load(&uvs[1]) - first, V2::load(&uvs[2]) - first);
        let weights = [V2::new(L::load(&block.u), L::load(&block.v)), steps[0], steps[1]];
        for i in 0..3 {
            points.second_uv[i] = to_third.mul_add(weights[i].y, to_second * weights[i].x);
        }
        points.second_uv[0] += first;
    }

    /// The tangent at one hit, and the second coordinates of its triangle's corners.
    fn details(&self, block: &Block, lane: usize) -> Option<(Vec4, [Vec2; 3])> {
        let (bvh, found) = (self.scene.query.bvh, block.found(lane));
        let hit = bvh.describe(&found, 0);
        let look = self.scene.looks.get(hit.geometry as usize)?;
        let corners = look.triangles.get(hit.primitive as usize)?.map(|it| it as usize);
        let [a, b, c] = corners.map(|it| look.tangents.get(it).copied().unwrap_or_default());
        let mut tangent = a + (b - a) * hit.u + (c - a) * hit.v;
        if found.placement() != 0 {
            let to_object = bvh
                .descents(found.placement())
                .fold(Mat3::IDENTITY, |all, it| it.transform.to_object * all);
            let to_object = to_object.as_dmat3();
            let turned = (to_object.inverse() * tangent.truncate().as_dvec3()).normalize_or_zero();
            tangent = turned.as_vec3().extend(tangent.w * to_object.determinant().signum() as f32);
        }
        Some((tangent, corners.map(|it| look.second_uvs.get(it).copied().unwrap_or_default())))
    }
}
