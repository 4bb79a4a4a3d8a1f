use crate::{Mat4, Vec3};

/// An axis-aligned box. It is empty when `min` exceeds `max` on any axis.
///
/// ```
/// use gmath::{Bounds, Vec3};
///
/// let bounds: Bounds = [Vec3::ZERO, Vec3::new(2.0, 4.0, 6.0)].into_iter().collect();
/// assert_eq!(bounds.center(), Vec3::new(1.0, 2.0, 3.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The box that holds nothing, and changes nothing in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// Whether the box holds no point. A flat box is not empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The smallest box that holds this one and `point`.
    #[inline]
    #[must_use]
    pub fn including(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle of the box; NaN for [`EMPTY`](Self::EMPTY).
    #[inline]
    pub fn center(&self) -> Vec3 {
        0.5 * self.min + 0.5 * self.max
    }

    /// The length of each side; zero for an empty box.
    #[inline]
    pub fn size(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.max - self.min }
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose `max` for x, y and z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), self.max, self.min)
        })
    }

    /// The box around this one after an affine transform.
    #[must_use]
    pub fn transformed(&self, transform: &Mat4) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        self.corners().into_iter().map(|corner| transform.transform_point3(corner)).collect()
    }
}

/// The box around the finite points; the others are passed over.
impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        points.into_iter().filter(|point| point.is_finite()).fold(Self::EMPTY, Self::including)
    }
}
