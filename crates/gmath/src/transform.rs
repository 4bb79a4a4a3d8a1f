//! The transforms that glam lacks. Translation, scale, Euler angles, look-at and projections are glam's own.

use crate::matrix::{outer, skew};
use crate::{Mat3, Mat4, Plane, Vec3};
use glam::DMat3;

/// The rotation by `angle` about `axis` through the origin, by Rodrigues' formula:
/// `cos θ · I + (1 - cos θ) · n nᵀ + sin θ · [n]×`.
///
/// Unlike [`Mat4::from_axis_angle`], it takes an axis of any length, gives the identity for one
/// with no direction, and has the same bits on every platform.
///
/// ```
/// use gmath::{Vec3, rodrigues};
///
/// // A third of a turn about the diagonal takes each axis to the next.
/// let turn = rodrigues(Vec3::ONE, 120f32.to_radians());
/// assert!(turn.transform_vector3(Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));
/// ```
pub fn rodrigues(axis: Vec3, angle: f32) -> Mat4 {
    let Some(n) = axis.as_dvec3().try_normalize() else { return Mat4::IDENTITY };
    let (sin, cos) = libm::sincos(angle.into());
    Mat4::from_mat3((DMat3::IDENTITY * cos + outer(n, n) * (1.0 - cos) + skew(n) * sin).as_mat3())
}

/// Rodrigues' formula for one vector: its part along `axis` stays, and the rest goes round a circle.
pub fn rodrigues_vector(axis: Vec3, angle: f32, vector: Vec3) -> Vec3 {
    let Some(n) = axis.as_dvec3().try_normalize() else { return vector };
    let ((sin, cos), vector) = (libm::sincos(angle.into()), vector.as_dvec3());
    let along = n * n.dot(vector);
    (along + (vector - along) * cos + n.cross(vector) * sin).as_vec3()
}

/// Moves each point by `shift` times its dot product with `normal`. With the two square to each other,
/// that slides the planes with this normal past each other.
///
/// ```
/// use gmath::{Vec3, shear};
///
/// assert_eq!(shear(Vec3::X, Vec3::Y).transform_point3(Vec3::new(1.0, 2.0, 3.0)), Vec3::new(3.0, 2.0, 3.0));
/// ```
pub fn shear(shift: Vec3, normal: Vec3) -> Mat4 {
    Mat4::from_mat3((DMat3::IDENTITY + outer(shift.as_dvec3(), normal.as_dvec3())).as_mat3())
}

/// The mirror image in a plane, or the identity if its normal is zero.
pub fn reflection(mirror: Plane) -> Mat4 {
    let normal = mirror.normal.as_dvec3().normalize_or_zero().as_vec3();
    about(mirror.point, shear(-2.0 * normal, normal))
}

/// Does at `pivot` what `transform` does at the origin. With [`rodrigues`] it turns about any line.
///
/// ```
/// use gmath::{Vec3, about, rodrigues};
///
/// let hinge = about(Vec3::X, rodrigues(Vec3::Y, std::f32::consts::PI));
/// assert!(hinge.transform_point3(Vec3::ZERO).abs_diff_eq(2.0 * Vec3::X, 1e-6));
/// ```
pub fn about(pivot: Vec3, transform: Mat4) -> Mat4 {
    Mat4::from_translation(pivot) * transform * Mat4::from_translation(-pivot)
}

/// Right-handed, orthonormal columns: the third along `z`, and the second as near to `up` as it can be.
/// It is `None` if the two do not span a plane. For any basis around one unit vector, glam has
/// [`Vec3::any_orthonormal_pair`].
///
/// [`Mat4::from_mat3_translation`] makes it the transform out of a frame, whose inverse is the change
/// of basis into it.
pub fn orthonormal_basis(z: Vec3, up: Vec3) -> Option<Mat3> {
    let z = z.as_dvec3();
    let (x, z) = (up.as_dvec3().cross(z).try_normalize()?, z.try_normalize()?);
    Some(DMat3::from_cols(x, z.cross(x), z).as_mat3())
}

/// The matrix that carries normals along with an affine `transform`: the inverse transpose of its
/// linear part, scaled so that its largest entry is ±1. Normalise what it gives.
///
/// Outward normals stay outward under a mirror. A transform that flattens space into a plane turns
/// normals to that plane's; one that leaves a line or a point gives the zero matrix.
///
/// ```
/// use gmath::{Mat4, Vec3, normal_matrix};
///
/// // Stretching a 45 degree slope sideways makes it shallower, so its normal turns upwards.
/// let stretch = Mat4::from_scale(Vec3::new(2.0, 1.0, 1.0));
/// assert_eq!(normal_matrix(&stretch) * Vec3::new(1.0, 1.0, 0.0), Vec3::new(0.5, 1.0, 0.0));
/// ```
pub fn normal_matrix(transform: &Mat4) -> Mat3 {
    // The cofactors are the inverse transpose times the determinant, and exist without an inverse.
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear_part(transform);
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let largest = cofactors.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    (cofactors / if is_mirroring(transform) { -largest } else { largest }).as_mat3()
}

/// Whether an affine `transform` swaps left and right, and with them the winding of triangles.
pub fn is_mirroring(transform: &Mat4) -> bool {
    linear_part(transform).determinant() < 0.0
}

/// In f64, where products of three f32 neither overflow nor vanish.
fn linear_part(transform: &Mat4) -> DMat3 {
    Mat3::from_mat4(*transform).as_dmat3()
}

/// Maps normalised device coordinates to pixels: (-1, 1) to the top left corner (0, 0), and (1, -1)
/// to (`width`, `height`). Depth is unchanged.
pub fn viewport(width: u32, height: u32) -> Mat4 {
    let half = Vec3::new(width as f32, height as f32, 0.0) / 2.0;
    Mat4::from_translation(half) * Mat4::from_scale(Vec3::new(half.x, -half.y, 1.0))
}
