//! What an engine knows of the points it sees, and what a material makes of them.

use crate::{Arrival, Light, Sky, blinn_phong, ggx, phong, reflect, schlick};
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
            uv_axes: [V3::uniform(0.0); 2],
            color,
        }
    }

    /// The unit normal that a normal map asks for, with x to the right of its image, y up it, and z
    /// out of the front. Put it in [`normal`](Self::normal) before making a [`Surface`].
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

/// How each of some [`SurfacePoints`] answers to light. [`Material::surface`](crate::Material::surface)
/// makes one; lanes may hold different materials.
#[derive(Clone, Copy)]
pub struct Surface<R: Real> {
    /// The unit normal that it is shaded with.
    pub normal: V3<R>,
    /// What it gives off by itself.
    pub emission: V3<R>,
    /// Its share of ambient light.
    pub ambient: V3<R>,
    /// Its share of a light that it faces, by Lambert's law.
    pub diffuse: V3<R>,
    /// The colour of its highlights.
    pub specular: V3<R>,
    /// Its share of what is seen in the mirror direction.
    pub reflected: V3<R>,
    /// Its share of what is seen in the refracted direction.
    pub transmitted: V3<R>,
    /// The index of refraction on the side that is seen, over that on the other.
    pub eta: R,
    /// The rate at which its inside swallows light, per unit of length.
    pub absorption: V3<R>,
    /// The exponent or the roughness of the highlight.
    pub(crate) sharpness: R,
    /// Which lanes have each kind of highlight. Those with none are in no set.
    pub(crate) phong: u32,
    pub(crate) blinn_phong: u32,
    pub(crate) ggx: u32,
}

impl<R: Real> Surface<R> {
    /// `if_true` in the lanes of `mask`, and `if_false` in the others.
    #[inline(always)]
    pub fn select(mask: R::Mask, if_true: &Self, if_false: &Self) -> Self {
        let (a, b, bits) = (if_true, if_false, mask.bits());
        Self {
            normal: V3::select(mask, a.normal, b.normal),
            emission: V3::select(mask, a.emission, b.emission),
            ambient: V3::select(mask, a.ambient, b.ambient),
            diffuse: V3::select(mask, a.diffuse, b.diffuse),
            specular: V3::select(mask, a.specular, b.specular),
            reflected: V3::select(mask, a.reflected, b.reflected),
            transmitted: V3::select(mask, a.transmitted, b.transmitted),
            eta: R::select(mask, a.eta, b.eta),
            absorption: V3::select(mask, a.absorption, b.absorption),
            sharpness: R::select(mask, a.sharpness, b.sharpness),
            phong: a.phong & bits | b.phong & !bits,
            blinn_phong: a.blinn_phong & bits | b.blinn_phong & !bits,
            ggx: a.ggx & bits | b.ggx & !bits,
        }
    }

    /// What reaches the eye whatever is in the way of the lights: emission and ambient light.
    #[inline(always)]
    pub fn glow(&self, lights: &[Light]) -> V3<R> {
        let mut sum = self.emission;
        for light in lights {
            if let Light::Ambient(sky) = light {
                sum += self.ambient * sky.diffused(self.normal);
            }
        }
        sum
    }

    /// What reaches the eye of the light from one direction. It is zero where the light is behind.
    #[inline(always)]
    pub fn scatter(&self, arrival: &Arrival<R>, points: &SurfacePoints<R>) -> V3<R> {
        let (normal, to_eye, to_light) = (self.normal, points.to_eye, arrival.direction);
        let cosine = normal.dot(to_light);
        let mut lobe = R::splat(0.0);
        if self.phong != 0 {
            lobe = phong(normal, to_eye, to_light, self.sharpness);
        }
        if self.blinn_phong != 0 {
            let own = blinn_phong(normal, to_eye, to_light, self.sharpness);
            lobe = R::select(Mask::from_bits(self.blinn_phong), own, lobe);
        }
        let mut highlight = self.specular * lobe;
        if self.ggx != 0 {
            let facing = to_eye.dot((to_eye + to_light).normalize());
            let tint = self.specular.lerp(V3::uniform(1.0), schlick(R::splat(0.0), facing));
            let own = tint * ggx(normal, to_eye, to_light, self.sharpness);
            highlight = V3::select(Mask::from_bits(self.ggx), own, highlight);
        }
        (self.diffuse.mul_add(cosine, highlight) * arrival.color).keep(cosine.greater(0.0))
    }

    /// What reaches the eye if nothing casts a shadow, and mirrors show only the `sky`.
    #[inline(always)]
    pub fn lit_by(&self, lights: &[Light], sky: &Sky, points: &SurfacePoints<R>) -> V3<R> {
        let mut sum =
            self.glow(lights) + self.reflected * sky.radiance(reflect(points.to_eye, self.normal));
        for light in lights {
            if let Some(arrival) = light.arrival(points.position) {
                sum += self.scatter(&arrival, points);
            }
        }
        sum
    }
}
