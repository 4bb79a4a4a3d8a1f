//! What an engine knows of the points that it sees.

use gmath::simd::{Mask, Real, V2, V3, V4};

/// Points of a surface, one a lane, as both engines describe them.
#[derive(Clone, Copy)]
pub struct SurfacePoints<R: Real> {
    /// Where they are.
    pub position: V3<R>,
    /// The unit shading normal of the side that is seen.
    pub normal: V3<R>,
    /// The unit vector back along the ray.
    pub to_eye: V3<R>,
    /// Whether the side that is seen is the outside.
    pub front: R::Mask,
    /// Texture coordinates.
    pub uv: V2<R>,
    /// Their change for a step of one pixel to the right.
    pub uv_dx: V2<R>,
    /// Their change for a step of one pixel down.
    pub uv_dy: V2<R>,
    /// A second set, and those two changes of it.
    pub second_uv: [V2<R>; 3],
    /// The directions along the surface in which u and v grow, or zero. See [`uv_axes`].
    pub uv_axes: [V3<R>; 2],
    /// The vertex colour, which multiplies the material's.
    pub color: V4<R>,
}

impl<R: Real> SurfacePoints<R> {
    /// White points with no texture coordinates, seen from outside.
    #[inline(always)]
    pub fn new(position: V3<R>, normal: V3<R>, to_eye: V3<R>) -> Self {
        let (zero, front) = (V2::uniform(0.0), R::Mask::from_bits(u32::MAX));
        let color = V4::uniform(1.0);
        Self {
            position,
            normal,
            to_eye,
            front,
            uv: zero,
            uv_dx: zero,
            uv_dy: zero,
            second_uv: [zero; 3],
            uv_axes: [V3::uniform(0.0); 2],
            color,
        }
    }

    /// The unit normal that a normal map asks for, with x to the right of its image, y up it, and z
    /// out of the front. Put it in [`normal`](Self::normal) before making a [`Surface`](crate::Surface).
    #[inline(always)]
    pub fn mapped_normal(&self, mapped: V3<R>) -> V3<R> {
        let ([along_u, along_v], normal) = (self.uv_axes, self.normal);
        let right = normal.mul_add(-normal.dot(along_u), along_u).normalize();
        let up = normal.cross(right);
        // Images have v running down, and either side of a mirror has its own handedness.
        let up = V3::select(up.dot(along_v).greater(0.0), -up, up);
        let tilt = right.mul_add(mapped.x, up * mapped.y);
        normal.mul_add(mapped.z, V3::select(self.front, tilt, -tilt)).normalize()
    }
}

/// [`SurfacePoints::uv_axes`], from any two steps along a surface and what they do to the texture
/// coordinates.
#[inline(always)]
pub fn uv_axes<R: Real>([p, q]: [V3<R>; 2], [a, b]: [V2<R>; 2]) -> [V3<R>; 2] {
    let per_area = (a.x * b.y - a.y * b.x).recip();
    let (along_u, along_v) = ((p * b.y - q * a.y) * per_area, (q * a.x - p * b.x) * per_area);
    let sound = along_u.is_finite() & along_v.is_finite();
    [along_u.keep(sound).normalize(), along_v.keep(sound).normalize()]
}

/// The unit normal to shade with, from a `blend` of vertex normals and the true normal of the side
/// that is seen, which stands in where the blend has no length. Also gives what `blend` was
/// multiplied by, or zero there.
#[inline(always)]
pub fn shading_normal<R: Real>(blend: V3<R>, facing: V3<R>) -> (V3<R>, R) {
    let usable = blend.dot(blend).greater(1e-12) & blend.is_finite();
    let sign = R::select(blend.dot(facing).less(0.0), R::splat(-1.0), R::splat(1.0));
    let scale = (sign / blend.length()).keep(usable);
    (V3::select(usable, blend * scale, facing), scale)
}

/// [`SurfacePoints::uv_axes`], from a mesh's own `tangent` and the normal of its front, where there
/// is one. Elsewhere they are `otherwise`.
#[inline(always)]
pub fn tangent_axes<R: Real>(tangent: V4<R>, normal: V3<R>, otherwise: [V3<R>; 2]) -> [V3<R>; 2] {
    let down = tangent.truncate().cross(normal) * tangent.w;
    let usable = down.dot(down).greater(1e-8);
    [V3::select(usable, tangent.truncate(), otherwise[0]), V3::select(usable, down, otherwise[1])]
}
