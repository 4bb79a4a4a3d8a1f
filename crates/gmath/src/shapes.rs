//! Surfaces that have an exact formula.

use crate::{Mat4, Vec3, normal_matrix};

/// A ball's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its middle.
    pub center: Vec3,
    /// Its size. The sign is ignored.
    pub radius: f32,
}

/// The side of a cone that is cut off square at both ends, and open there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The middle of one end.
    pub base: Vec3,
    /// The radius there. The sign is ignored.
    pub base_radius: f32,
    /// The middle of the other end.
    pub apex: Vec3,
    /// The radius there. The sign is ignored.
    pub apex_radius: f32,
}

impl Cone {
    /// A tube.
    pub const fn cylinder(base: Vec3, apex: Vec3, radius: f32) -> Self {
        Self { base, base_radius: radius, apex, apex_radius: radius }
    }
}

/// A plane without end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point of it. Precision is best near this one.
    pub point: Vec3,
    /// The way its front faces, of any length.
    pub normal: Vec3,
}

impl Plane {
    /// The plane after an affine transform. Its normal goes by the [inverse transpose](normal_matrix).
    #[must_use]
    pub fn transformed(&self, transform: &Mat4) -> Self {
        let (point, normal) =
            (transform.transform_point3(self.point), normal_matrix(transform) * self.normal);
        Self { point, normal }
    }
}
