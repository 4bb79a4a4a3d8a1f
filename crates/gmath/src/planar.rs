//! Geometry in the plane, with y up. Transforms are [`Mat3`]s on homogeneous coordinates.
//!
//! glam has [`Mat3::from_translation`], [`Mat3::from_scale`] and [`Mat3::from_angle`], and applies them
//! with [`Mat3::transform_point2`] and [`Mat3::transform_vector2`].
//!
//! ```
//! use gmath::{Mat3, Vec2, planar};
//!
//! let half_turn = planar::about(Vec2::ONE, Mat3::from_scale(Vec2::NEG_ONE));
//! assert_eq!(half_turn.transform_point2(Vec2::ZERO), Vec2::splat(2.0));
//! ```

use crate::{Mat2, Mat3, Vec2, Vec3};

/// Twice the signed area of a triangle: above zero if `point` is to the left of the line from `from`
/// to `to`, and below if it is to the right. It is also called the edge function.
pub fn side(from: Vec2, to: Vec2, point: Vec2) -> f32 {
    (to - from).as_dvec2().perp_dot((point - from).as_dvec2()) as f32
}

/// The weights of a triangle's corners that give `point`, or `None` if it has no area. They add up to 1.
///
/// ```
/// use gmath::{Vec2, Vec3, planar};
///
/// let weights = planar::barycentrics([Vec2::ZERO, Vec2::X, Vec2::Y], Vec2::new(0.5, 0.25));
/// assert_eq!(weights, Some(Vec3::new(0.25, 0.5, 0.25)));
/// ```
pub fn barycentrics([a, b, c]: [Vec2; 3], point: Vec2) -> Option<Vec3> {
    let areas = Vec3::new(side(b, c, point), side(c, a, point), side(a, b, point));
    Some(areas / side(a, b, c)).filter(|weights| weights.is_finite())
}

/// Whether `point` is in a triangle of either winding, or on its edge.
pub fn is_inside(triangle: [Vec2; 3], point: Vec2) -> bool {
    barycentrics(triangle, point).is_some_and(|weights| weights.min_element() >= 0.0)
}

/// Adds `x_by_y` times y to x, and `y_by_x` times x to y.
pub fn shear(x_by_y: f32, y_by_x: f32) -> Mat3 {
    Mat3::from_mat2(Mat2::from_rows_array(&[1.0, x_by_y, y_by_x, 1.0]))
}

/// The mirror image in the line through the origin along `direction`, or the identity if that is zero.
pub fn reflection(direction: Vec2) -> Mat3 {
    let mirror = crate::Plane { point: Vec3::ZERO, normal: direction.perp().extend(0.0) };
    Mat3::from_mat4(crate::reflection(mirror))
}

/// Does at `pivot` what `transform` does at the origin.
pub fn about(pivot: Vec2, transform: Mat3) -> Mat3 {
    Mat3::from_translation(pivot) * transform * Mat3::from_translation(-pivot)
}

/// From the coordinates of a frame with these `axes` and this `origin` to the world's. Its inverse is
/// the change of basis into the frame.
pub fn frame(axes: Mat2, origin: Vec2) -> Mat3 {
    Mat3::from_translation(origin) * Mat3::from_mat2(axes)
}
