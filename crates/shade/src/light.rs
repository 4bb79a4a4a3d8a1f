use crate::Sky;
use gmath::Vec3;
use gmath::simd::{Real, V3};

/// A source of light. With [`Falloff::INVERSE_SQUARE`] and [`Physical`](crate::Physical) materials
/// the units are glTF's: lux for a directional light, and candela for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// From all around. Nothing shadows it.
    Ambient(Sky),
    /// From infinitely far away.
    Directional {
        /// The way the light travels, of any length.
        direction: Vec3,
        /// Its strength.
        color: Vec3,
    },
    /// From a point: a bulb, or with a [`Beam`] a spot light.
    Point {
        /// Where it is.
        position: Vec3,
        /// Its strength before any falloff.
        color: Vec3,
        /// How it fades with distance.
        falloff: Falloff,
        /// How it fades with direction.
        beam: Beam,
    },
}

/// Divides a light by `(distance + dead_distance) ^ exponent`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Falloff {
    /// 2 in nature.
    pub exponent: f32,
    /// Keeps the light finite close by.
    pub dead_distance: f32,
    /// The distance at which it has faded out altogether, by glTF's curve. It may be infinite.
    pub range: f32,
}

impl Falloff {
    /// As bright far away as near.
    pub const NONE: Self = Self { exponent: 0.0, dead_distance: 0.0, range: f32::INFINITY };
    /// As in nature.
    pub const INVERSE_SQUARE: Self = Self { exponent: 2.0, ..Self::NONE };

    #[inline(always)]
    fn at<R: Real>(self, distance: R) -> R {
        let padded = (distance + self.dead_distance).max(1e-18);
        let share = match self.exponent {
            0.0 => R::splat(1.0),
            2.0 => (padded * padded).recip(),
            exponent => padded.pow(-exponent),
        };
        if self.range == f32::INFINITY {
            return share;
        }
        let spent = distance * distance / (self.range * self.range);
        share * (spent * spent).one_minus().saturate()
    }
}

/// The directions in which a [`Light::Point`] shines. An `axis` may have any length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beam {
    /// All alike.
    Everywhere,
    /// By a power of the cosine to the axis.
    Cosine {
        /// The way the light points.
        axis: Vec3,
        /// The higher, the narrower.
        exponent: f32,
    },
    /// Fully inside one cone and not at all outside another, fading between them as in glTF.
    Cone {
        /// The way the light points.
        axis: Vec3,
        /// The cosine of the angle from the axis at which fading starts.
        cos_inner: f32,
        /// The cosine of the angle at which it ends.
        cos_outer: f32,
    },
}

impl Beam {
    /// A [`Cone`](Self::Cone) from its two angles to the axis.
    pub fn cone(axis: Vec3, inner: f32, outer: f32) -> Self {
        Self::Cone { axis, cos_inner: libm::cosf(inner), cos_outer: libm::cosf(outer) }
    }

    #[inline(always)]
    fn along<R: Real>(self, direction: V3<R>) -> R {
        match self {
            Self::Everywhere => R::splat(1.0),
            Self::Cosine { axis, exponent } => {
                direction.dot(V3::splat(axis.normalize_or_zero())).pow(exponent)
            }
            Self::Cone { axis, cos_inner, cos_outer } => {
                let inside = direction.dot(V3::splat(axis.normalize_or_zero())) - cos_outer;
                let fade = (inside / (cos_inner - cos_outer).max(1e-3)).saturate();
                fade * fade
            }
        }
    }
}

/// The light that would reach a point if nothing were in the way.
#[derive(Clone, Copy, Debug)]
pub struct Arrival<R> {
    /// The unit vector to the light.
    pub direction: V3<R>,
    /// What falls on a surface that faces it.
    pub color: V3<R>,
}

impl Light {
    /// Uniform ambient light.
    pub const fn ambient(color: Vec3) -> Self {
        Self::Ambient(Sky::uniform(color))
    }

    /// A point light that shines everywhere and fades as in nature.
    pub const fn bulb(position: Vec3, color: Vec3) -> Self {
        Self::Point { position, color, falloff: Falloff::INVERSE_SQUARE, beam: Beam::Everywhere }
    }

    /// What reaches `point` from one direction, or `None` for ambient light, which has no direction.
    #[inline(always)]
    pub fn arrival<R: Real>(&self, point: V3<R>) -> Option<Arrival<R>> {
        match *self {
            Self::Ambient(_) => None,
            Self::Directional { direction, color } => Some(Arrival {
                direction: V3::splat(-direction.normalize_or_zero()),
                color: V3::splat(color),
            }),
            Self::Point { position, color, falloff, beam } => {
                let offset = V3::splat(position) - point;
                let distance = offset.length();
                let direction = offset * distance.max(f32::MIN_POSITIVE).recip();
                let strength = falloff.at(distance) * beam.along(-direction);
                Some(Arrival { direction, color: V3::splat(color) * strength })
            }
        }
    }
}
