//! Flat and Gouraud shading: light is worked out at the corners of triangles, and not in between.

use super::objects::Placed;
use super::paint::Paint;
use super::shader::{Drawable, Purpose, load};
use crate::Show;
use gmath::simd::{IntLanes, Lanes, V2, V3, V4};
use gmath::{Camera, Vec3};
use post::Tone;
use raster::{Discarding, Draw, Fragments, Shader, Topology, Vertices};
use scene::Alpha;
use shade::{SurfacePoints, shading_normal};

/// It has a vertex for each corner of each triangle, as that may be flat, or seen from behind.
pub(super) struct Coarse<'a>(Placed<'a>, &'a Paint<'a>);

impl<'a> Coarse<'a> {
    pub(super) fn new(object: Placed<'a>, paint: &'a Paint<'a>) -> Self {
        Self(
            Placed { order: object.order.or(Some(object.mesh.triangles.as_flattened())), ..object },
            paint,
        )
    }
}

impl Drawable for Coarse<'_> {
    fn draw(&self) -> Draw<'_> {
        Draw::in_order(self, Topology::Triangles).cull(self.0.cull)
    }
}

impl Shader for Coarse<'_> {
    /// The light with the vertex's alpha, and both sets of texture coordinates.
    type Varyings<L: Lanes> = (V4<L>, V2<L>, V2<L>);
    type Outputs<L: Lanes> = Discarding<L, V4<L>>;

    fn vertex_count(&self) -> usize {
        self.0.order.unwrap_or_default().len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Self::Varyings<L>) {
        let (Self(object, paint), index) = (self, vertices.index().0);
        let (mesh, camera) = (object.mesh, &object.view.camera);
        let first = L::Int::load_unsigned(&index.to_unsigned().map(|it| it - it % 3));
        let (mut corners, mut means) =
            ([V3::uniform(0.0); 3], (V4::uniform(0.0), [V2::uniform(0.0); 2]));
        for corner in 0..3 {
            let (vertex, third) = (
                L::Int::gather(object.order.unwrap_or_default(), first + corner as i32),
                L::splat(1.0 / 3.0),
            );
            corners[corner] = V3::gather(&mesh.positions, vertex)
                .transform_point(&object.to_eye_space)
                .truncate();
            means.0 += if mesh.colors.is_empty() {
                V4::uniform(third)
            } else {
                V4::gather(&mesh.colors, vertex) * third
            };
            for (mean, uvs) in
                means.1.iter_mut().zip([&mesh.uvs, &mesh.second_uvs]).filter(|it| !it.1.is_empty())
            {
                *mean += V2::gather(uvs, vertex) * third;
            }
        }
        let [a, b, c] = corners;
        let own = V3::select(index.equals(first), a, V3::select(index.equals(first + 1), b, c));
        let (color, uvs) = (
            load!(object, vertices, colors, V4, 1.0),
            [load!(object, vertices, uvs, V2, 0.0), load!(object, vertices, second_uvs, V2, 0.0)],
        );
        let (from_eye, smooth, (lit_color, lit_uvs)) = match paint.shading.show {
            Show::Flat => ((a + b + c) * L::splat(1.0 / 3.0), V3::uniform(0.0), means),
            _ => (
                own,
                load!(object, vertices, normals, V3, 0.0).transform_vector(&object.normals),
                (color, uvs),
            ),
        };
        let to_eye = Camera { position: Vec3::ZERO, ..*camera }.toward_eye(from_eye);
        let side = (b - a).normalize().cross((c - a).normalize()).normalize();
        let is_wound_forward = side.dot(to_eye).greater(0.0);
        let normal =
            shading_normal(smooth.normalize(), V3::select(is_wound_forward, side, -side)).0;
        let mut points = SurfacePoints::new(from_eye + camera.position, normal, to_eye);
        points.front = if object.is_mirrored { !is_wound_forward } else { is_wound_forward };
        (points.color, points.uv, points.second_uv[0]) = (lit_color, lit_uvs[0], lit_uvs[1]);
        let light = Paint { tone: Tone::NONE, ..**paint }.outputs(object, &points, from_eye);
        (
            own.transform_point(&object.view.to_clip),
            (light.truncate().extend(color.w), uvs[0], uvs[1]),
        )
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Self::Varyings<L>>) -> Self::Outputs<L> {
        let (Self(object, paint), Fragments { varyings, dx, dy, .. }, zero) =
            (self, fragments, V3::uniform(0.0));
        let points = SurfacePoints {
            color: varyings.0,
            uv: varyings.1,
            uv_dx: dx.1,
            uv_dy: dy.1,
            second_uv: [varyings.2, dx.2, dy.2],
            ..SurfacePoints::new(zero, zero, zero)
        };
        let painted = object.view.stage.painted(object.material, &points);
        let (cutoff, share) = match object.material().alpha {
            Alpha::Opaque => (f32::NEG_INFINITY, L::splat(1.0)),
            Alpha::Mask(cutoff) => (cutoff, L::splat(1.0)),
            Alpha::Blend => (f32::NEG_INFINITY, painted.w.saturate()),
        };
        let outputs = paint.tone.of(painted.truncate()).extend(1.0) * share;
        Discarding { kept: !painted.w.less(cutoff), outputs }
    }
}
