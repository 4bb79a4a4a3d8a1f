use gmath::Vec3;
use gmath::simd::{Lanes, Real, V3};

/// Light from far away in every direction, as rough surfaces see it.
pub trait Ambience {
    /// The mean radiance in the mirror image of a surface of this `roughness`, around a unit vector.
    fn blurred<L: Lanes>(&self, direction: V3<L>, roughness: L) -> V3<L>;

    /// What a white matte surface with this `normal` gives back.
    fn diffused<L: Lanes>(&self, normal: V3<L>) -> V3<L>;
}

impl Ambience for Sky {
    #[inline(always)]
    fn blurred<L: Lanes>(&self, direction: V3<L>, roughness: L) -> V3<L> {
        self.radiance(direction * (roughness * roughness / 3.0).one_minus())
    }

    #[inline(always)]
    fn diffused<L: Lanes>(&self, normal: V3<L>) -> V3<L> {
        Self::diffused(self, normal)
    }
}

/// Light from far away in every direction, changing evenly with height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// The unit vector to the zenith.
    pub up: Vec3,
    /// The radiance from straight above.
    pub above: Vec3,
    /// The radiance from straight below.
    pub below: Vec3,
}

impl Sky {
    /// The same radiance from everywhere.
    pub const fn uniform(color: Vec3) -> Self {
        Self { up: Vec3::Y, above: color, below: color }
    }

    /// What is seen along the unit vector `direction`.
    #[inline(always)]
    pub fn radiance<R: Real>(&self, direction: V3<R>) -> V3<R> {
        let rise = direction.dot(V3::splat(self.up)) * 0.5;
        V3::splat(self.above - self.below).mul_add(rise + 0.5, V3::splat(self.below))
    }

    /// What a white matte surface with this `normal` gives back.
    #[inline(always)]
    pub fn diffused<R: Real>(&self, normal: V3<R>) -> V3<R> {
        // The cosine-weighted mean of the directions around a normal is two thirds of it.
        self.radiance(normal * R::splat(2.0 / 3.0))
    }
}
