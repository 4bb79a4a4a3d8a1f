use crate::optics::far_cosine;
use crate::{Highlight, Surface, SurfacePoints, fresnel, normal_reflectance, schlick};
use gmath::Vec3;
use gmath::simd::{Lanes, Real, V3};

/// A material of Whitted's model, the same all over.
///
/// With `C` its colour and `S` the blend from white to `C` by `metalness`, it shows
/// `emission + ambient·C·(ambient light) + Σ light·(diffuse·C·cos θ + specular·S·highlight)`, plus
/// the mirror image and the refracted one as [`Split`] weighs them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// `C`.
    pub color: Vec3,
    /// What it gives off by itself. It lights nothing else.
    pub emission: Vec3,
    /// The weight of ambient light.
    pub ambient: f32,
    /// The weight of Lambert's term.
    pub diffuse: f32,
    /// The weight of highlights.
    pub specular: f32,
    /// The shape of highlights.
    pub highlight: Highlight,
    /// From 0 to 1: how far reflections take on the colour.
    pub metalness: f32,
    /// The weight of the mirror image.
    pub mirror: f32,
    /// The weight of the refracted image, and of the light that passes into its shadow.
    pub transmission: Vec3,
    /// The index of refraction inside. Outside it is 1.
    pub ior: f32,
    /// How the angle shifts light between the two images.
    pub split: Split,
    /// Light that travels a length `d` inside is multiplied by `exp(-absorption·d)`.
    pub absorption: Vec3,
}

/// How a [`Material`] divides light between its mirror image and its refracted one. In total
/// internal reflection the mirror image gets both shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// `mirror·S` and `transmission`, at every angle.
    Fixed,
    /// Like [`Fresnel`](Self::Fresnel), with [`schlick`] for `F`.
    Schlick,
    /// `mirror·F` and `transmission·(1 - F)`, with `F` from [`fresnel`]. Metal reflects its colour
    /// instead, rising to white by [`schlick`], and transmits nothing.
    Fresnel,
}

impl Material {
    /// Chalk: no highlight and no mirror image.
    pub const fn matte(color: Vec3) -> Self {
        Self {
            color,
            emission: Vec3::ZERO,
            ambient: 1.0,
            diffuse: 1.0,
            specular: 0.0,
            highlight: Highlight::Phong(1.0),
            metalness: 0.0,
            mirror: 0.0,
            transmission: Vec3::ZERO,
            ior: 1.5,
            split: Split::Fixed,
            absorption: Vec3::ZERO,
        }
    }

    /// Polished metal of this colour.
    pub const fn mirror(color: Vec3) -> Self {
        Self { color, metalness: 1.0, transmission: Vec3::ZERO, ..Self::glass(1.5) }
    }

    /// Clear glass.
    pub const fn glass(ior: f32) -> Self {
        Self {
            ambient: 0.0,
            diffuse: 0.0,
            specular: 1.0,
            highlight: Highlight::Phong(300.0),
            mirror: 1.0,
            transmission: Vec3::ONE,
            ior,
            split: Split::Fresnel,
            ..Self::matte(Vec3::ONE)
        }
    }

    /// The material at `points`.
    #[inline(always)]
    pub fn surface<R: Real>(&self, points: &SurfacePoints<R>) -> Surface<R> {
        let color = points.color.truncate() * self.color;
        let metalness = R::splat(self.metalness);
        let tint = V3::uniform(1.0).lerp(color, metalness);
        let eta = R::select(points.front, R::splat(1.0 / self.ior), R::splat(self.ior));
        let (mut reflected, mut transmitted) = (tint, V3::splat(self.transmission));
        if self.split != Split::Fixed && self.bounces() {
            let cosine = points.normal.dot(points.to_eye).abs();
            let dielectric = self.reflectance(cosine, eta);
            let metal = color.lerp(V3::uniform(1.0), schlick(R::splat(0.0), cosine));
            reflected = V3::uniform(dielectric).lerp(metal, metalness);
            transmitted = transmitted * (dielectric.one_minus() * metalness.one_minus());
        }
        let lanes = if self.specular == 0.0 { 0 } else { u32::MAX };
        let (sharpness, phong, blinn_phong) = match self.highlight {
            Highlight::Phong(exponent) => (exponent, lanes, 0),
            Highlight::BlinnPhong(exponent) => (exponent, 0, lanes),
        };
        Surface {
            normal: points.normal,
            emission: V3::splat(self.emission),
            ambient: color * R::splat(self.ambient),
            diffuse: color * R::splat(self.diffuse),
            specular: tint * R::splat(self.specular),
            reflected: reflected * R::splat(self.mirror),
            transmitted,
            eta,
            absorption: V3::splat(self.absorption),
            sharpness: R::splat(sharpness),
            phong,
            blinn_phong,
            ggx: 0,
            see_through: 0,
            layers: None,
        }
    }

    #[inline(always)]
    fn bounces(&self) -> bool {
        self.mirror != 0.0 || self.transmission != Vec3::ZERO
    }

    #[inline(always)]
    fn reflectance<R: Real>(&self, cosine: R, eta: R) -> R {
        // An opaque surface has no inside to be seen from.
        let eta = if self.transmission == Vec3::ZERO { R::splat(1.0 / self.ior) } else { eta };
        if self.split == Split::Fresnel {
            return fresnel(cosine, eta);
        }
        schlick(normal_reflectance(eta), cosine.min(far_cosine(cosine, eta)))
    }

    /// What this material needs of a ray tracer.
    pub fn needs(&self) -> Needs {
        Needs {
            transmission: self.transmission != Vec3::ZERO,
            absorption: self.absorption != Vec3::ZERO,
            ..Needs::default()
        }
    }
}

/// The work that a ray tracer can skip unless some material asks for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// [`Surface::transmitted`] may be above zero, so shadows are not just black.
    pub transmission: bool,
    /// [`Surface::absorption`] may be above zero.
    pub absorption: bool,
    /// [`SurfacePoints::uv`], its derivatives or its axes are read.
    pub uv: bool,
    /// Those, and also [`SurfacePoints::second_uv`] or the axes that a mesh's own tangents give.
    pub details: bool,
}

/// A scene's materials, by number. A slice of [`Material`]s is one; implement it for textures and
/// patterns, usually by changing [`SurfacePoints::color`] and calling [`Material::surface`].
pub trait Materials: Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// What one of them needs.
    fn needs(&self, material: usize) -> Needs;

    /// One of them at `points`. Mark it `#[inline(always)]`. Spare lanes hold any value at all.
    fn surface<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Surface<L>;

    /// What rays see that leave the scene along a `direction` of any length, if it is not just the sky.
    #[inline(always)]
    fn surroundings<L: Lanes>(&self, _direction: V3<L>) -> Option<V3<L>> {
        None
    }
}

impl Materials for [Material] {
    fn count(&self) -> usize {
        self.len()
    }

    fn needs(&self, material: usize) -> Needs {
        self[material].needs()
    }

    #[inline(always)]
    fn surface<L: Lanes>(&self, material: usize, points: &SurfacePoints<L>) -> Surface<L> {
        self[material].surface(points)
    }
}
