//! Taking a linear map apart: into turns and a scale, or into the directions that it keeps.

use crate::{DVec3, Mat2, Mat3, Vec2, Vec3};
use glam::DMat3;

/// What an eigenvector may be off by, as a share of the matrix's size: some roundings of an f32.
const RESIDUAL: f64 = 2e-6;

/// A matrix as `left · diag(scales) · rightᵀ`: a turn, a scale along the axes, and another turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Svd<M, V> {
    /// A rotation, with a reflection if the matrix mirrors. Its columns are the axes of the ellipsoid
    /// that the unit sphere becomes.
    pub left: M,
    /// The singular values: from the greatest down, and none negative.
    pub scales: V,
    /// A rotation. Its columns are the directions that become those axes.
    pub right: M,
}

/// The decompositions of [`Mat2`] and [`Mat3`]. For a transform, take its linear part with
/// [`Mat3::from_mat4`] or [`Mat2::from_mat3`]. The entries must be finite.
///
/// ```
/// use gmath::{Decompose, Mat2, Vec2};
///
/// // A shear stretches by the golden ratio, and keeps just one direction.
/// let shear = Mat2::from_rows_array(&[1.0, 1.0, 0.0, 1.0]);
/// assert!(shear.svd().scales.abs_diff_eq(Vec2::new(1.618_034, 0.618_034), 1e-6));
/// assert!(matches!(shear.eigenpairs()[..], [(1.0, axis)] if axis.abs_diff_eq(Vec2::X, 1e-6)));
/// ```
pub trait Decompose: Sized {
    /// A column.
    type Vector;

    /// The singular value decomposition.
    fn svd(&self) -> Svd<Self, Self::Vector>;

    /// The real eigenvalues from the greatest down, each with a unit vector that it scales. One comes
    /// as often as it has independent vectors, so a rotation in space gives just its axis.
    fn eigenpairs(&self) -> Vec<(f32, Self::Vector)>;
}

impl Decompose for Mat3 {
    type Vector = Vec3;

    fn svd(&self) -> Svd<Self, Vec3> {
        let Svd { left, scales, right } = svd(self.as_dmat3());
        Svd { left: left.as_mat3(), scales: scales.as_vec3(), right: right.as_mat3() }
    }

    fn eigenpairs(&self) -> Vec<(f32, Vec3)> {
        eigenpairs(self.as_dmat3())
    }
}

impl Decompose for Mat2 {
    type Vector = Vec2;

    fn svd(&self) -> Svd<Self, Vec2> {
        let (right, scales) = right_and_scales(in_space(self, 0.0));
        let (right, scales) = (right.x_axis.truncate(), scales.truncate());
        let left = (self.as_dmat2() * right).normalize_or(right).as_vec2();
        let hand = if self.as_dmat2().determinant() < 0.0 { -1.0 } else { 1.0 };
        Svd {
            left: Self::from_cols(left, hand * left.perp()),
            scales: scales.as_vec2(),
            right: Self::from_cols(right.as_vec2(), right.as_vec2().perp()),
        }
    }

    fn eigenpairs(&self) -> Vec<(f32, Vec2)> {
        // No eigenvalue reaches the sum of the entries, so that of z stays apart from the others.
        let apart = self.abs().to_cols_array().map(f64::from).iter().sum::<f64>().max(1e-45) * 2.0;
        let in_plane =
            eigenpairs(in_space(self, apart)).into_iter().filter(|it| it.1.z.abs() < 0.5);
        in_plane.map(|(value, vector)| (value, vector.truncate())).collect()
    }
}

fn in_space(matrix: &Mat2, z_scale: f64) -> DMat3 {
    DMat3 { z_axis: DVec3::Z * z_scale, ..Mat3::from_mat2(*matrix).as_dmat3() }
}

/// Hestenes's method: pairs of columns are turned until all are square to each other.
fn right_and_scales(matrix: DMat3) -> (DMat3, DVec3) {
    let mut columns = [0, 1, 2].map(|i| [matrix.col(i), DVec3::AXES[i]]);
    for [i, j] in [[0, 1], [0, 2], [1, 2]].into_iter().cycle().take(3 * 12) {
        let (a, b) = (columns[i], columns[j]);
        let skew = a[0].dot(b[0]);
        if skew != 0.0 {
            let gap = (b[0].length_squared() - a[0].length_squared()) / (2.0 * skew);
            let tangent = gap.signum() / (gap.abs() + libm::hypot(gap, 1.0));
            let cosine = libm::hypot(tangent, 1.0).recip();
            columns[i] = [0, 1].map(|it| (a[it] - b[it] * tangent) * cosine);
            columns[j] = [0, 1].map(|it| (b[it] + a[it] * tangent) * cosine);
        }
    }
    columns.sort_by(|a, b| b[0].length().total_cmp(&a[0].length()));
    let [first, second, _] = columns.map(|it| it[1]);
    (DMat3::from_cols(first, second, first.cross(second)), columns.map(|it| it[0].length()).into())
}

fn svd(matrix: DMat3) -> Svd<DMat3, DVec3> {
    let (right, scales) = right_and_scales(matrix);
    let first = (matrix * right.x_axis).normalize_or(right.x_axis);
    let second = if scales.y > 1e-10 * scales.x {
        (matrix * right.y_axis).reject_from_normalized(first).normalize()
    } else {
        first.any_orthonormal_vector()
    };
    let hand = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
    Svd { left: DMat3::from_cols(first, second, hand * first.cross(second)), scales, right }
}

fn eigenpairs(matrix: DMat3) -> Vec<(f32, Vec3)> {
    let (mean, size) = (matrix.diagonal().element_sum() / 3.0, right_and_scales(matrix).1.x);
    let centred = matrix - DMat3::IDENTITY * mean;
    let linear_term = -0.5 * (centred * centred).diagonal().element_sum();
    let (mut pairs, mut basis) = (Vec::new(), Vec::<DVec3>::new());
    // Rounding can make a double root complex, so real parts are tried too, and the residual decides.
    let mut spaces = cubic_roots(linear_term, -centred.determinant()).map(|root| {
        let (right, scales) = right_and_scales(centred - DMat3::IDENTITY * root);
        Vec::from_iter((0..3).rev().filter(|&i| scales[i] <= RESIDUAL * size).map(|i| right.col(i)))
    });
    // A whole plane of eigenvectors comes before any line that rounding has tilted out of it.
    spaces.sort_by_key(|space| std::cmp::Reverse(space.len()));
    for vector in spaces.concat() {
        let new_part = basis.iter().fold(vector, |rest, it| rest.reject_from_normalized(*it));
        if new_part.length_squared() > 4.0 * RESIDUAL {
            basis.push(new_part.normalize());
            let sign = vector[vector.abs().max_position()].signum();
            pairs.push((vector.dot(matrix * vector) as f32, (vector * sign).as_vec3()));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

/// The real parts of the roots of `x³ + p x + q`, by Cardano's formula or Viète's.
fn cubic_roots(p: f64, q: f64) -> [f64; 3] {
    let discriminant = q * q / 4.0 + p * p * p / 27.0;
    if discriminant >= 0.0 {
        let real = [1.0, -1.0].map(|sign| libm::cbrt(sign * discriminant.sqrt() - q / 2.0));
        return [1.0, -0.5, -0.5].map(|share| share * (real[0] + real[1]));
    }
    let radius = 2.0 * (-p / 3.0).sqrt();
    let angle = libm::acos((3.0 * q / (p * radius)).clamp(-1.0, 1.0));
    [0.0, 1.0, 2.0].map(|turn| radius * libm::cos((angle + turn * std::f64::consts::TAU) / 3.0))
}
