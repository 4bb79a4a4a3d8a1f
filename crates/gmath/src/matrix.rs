//! Cofactors and adjugates. Products, transposes, determinants and inverses are glam's own.

use crate::{DVec3, Mat2, Mat3, Mat4, Vec3};
use glam::DMat3;

/// What [`Mat2`], [`Mat3`] and [`Mat4`] have on the way to an inverse, even where they have none.
///
/// ```
/// use gmath::{Cofactors, Mat2};
///
/// let matrix = Mat2::from_rows_array(&[2.0, 5.0, 1.0, 3.0]);
/// assert_eq!(matrix.adjugate().to_rows_array(), [3.0, -5.0, -1.0, 2.0]);
/// ```
pub trait Cofactors {
    /// Each entry is the determinant without that row and column, negated on odd places.
    #[must_use]
    fn cofactors(&self) -> Self;

    /// The transpose of the cofactors, which is the inverse times the determinant.
    #[must_use]
    fn adjugate(&self) -> Self;
}

macro_rules! cofactors {
    ($matrix:ident, $minor:expr) => {
        impl Cofactors for $matrix {
            fn cofactors(&self) -> Self {
                Self::from_cols_array_2d(&std::array::from_fn(|column| {
                    let sign = |row: usize| if (column + row) % 2 == 0 { 1.0 } else { -1.0 };
                    std::array::from_fn(|row| sign(row) * $minor(*self, column, row))
                }))
            }

            fn adjugate(&self) -> Self {
                self.cofactors().transpose()
            }
        }
    };
}

cofactors!(Mat2, |it: Mat2, column: usize, row: usize| it.col(1 - column)[1 - row]);
cofactors!(Mat3, |it, column, row| Mat2::from_mat3_minor(it, column, row).determinant());
cofactors!(Mat4, |it, column, row| Mat3::from_mat4_minor(it, column, row).determinant());

/// The skew-symmetric matrix `[v]×`, which multiplies as `v.cross` does.
///
/// ```
/// use gmath::{Vec3, cross_matrix};
///
/// assert_eq!(cross_matrix(Vec3::X) * Vec3::Z, Vec3::NEG_Y);
/// ```
pub fn cross_matrix(v: Vec3) -> Mat3 {
    skew(v.as_dvec3()).as_mat3()
}

pub(crate) fn skew(v: DVec3) -> DMat3 {
    DMat3::from_rows_array(&[0.0, -v.z, v.y, v.z, 0.0, -v.x, -v.y, v.x, 0.0])
}

/// `a bᵀ`.
pub(crate) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}
