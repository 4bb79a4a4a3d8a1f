use crate::Vec3;

/// The points `origin + t * direction` with `t_min < t < t_max`.
///
/// The direction need not be a unit vector; `t` counts in multiples of it.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Ray {
    /// The point at `t = 0`.
    pub origin: Vec3,
    /// Hits at or before this `t` are ignored.
    pub t_min: f32,
    /// The step from `t = 0` to `t = 1`.
    pub direction: Vec3,
    /// Hits at or beyond this `t` are ignored.
    pub t_max: f32,
}

impl Ray {
    /// A ray that starts at `origin` and never ends.
    #[inline]
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, t_min: 0.0, direction, t_max: f32::INFINITY }
    }

    /// The segment between two points, on which `t` runs from 0 to 1.
    #[inline]
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self { t_max: 1.0, ..Self::new(from, to - from) }
    }

    /// The point at `t`.
    #[inline]
    pub fn at(&self, t: f32) -> Vec3 {
        self.origin + t * self.direction
    }
}
