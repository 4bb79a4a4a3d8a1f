//! Normals for points that sample a surface.

use crate::Mesh;
use crate::mesh::GRAIN;
use gmath::{Bounds, Cofactors, Mat3, Vec3};

/// The most points that share one plane. Fewer would follow a scan's noise.
const PATCH: usize = 20;

/// A patch's axis is chosen by this many of its points.
const SAMPLED: usize = 64;

impl Mesh {
    /// Gives each vertex the normal of the plane that best fits its nearest few, whatever the
    /// triangles. It may point to either side, and is zero where they lie in no one plane.
    ///
    /// ```
    /// use mesh::{Mesh, gmath::Vec3};
    ///
    /// let positions = (0..100).map(|i| Vec3::new((i % 10) as f32, 0.0, (i / 10) as f32)).collect();
    /// let mut cloud = Mesh { positions, ..Mesh::default() };
    /// cloud.fit_normals();
    /// assert!(cloud.normals.iter().all(|normal| normal.abs() == Vec3::Y));
    /// ```
    pub fn fit_normals(&mut self) {
        let mut points =
            Vec::from_iter(self.positions.iter().copied().zip(0..).filter(|it| it.0.is_finite()));
        replace_by_normals(&mut points);
        self.normals = gmath::zeroed_vec(self.positions.len());
        points.into_iter().for_each(|(normal, vertex)| self.normals[vertex as usize] = normal);
    }
}

/// Halves them across their longest side until they are few.
fn replace_by_normals(points: &mut [(Vec3, u32)]) {
    let count = points.len();
    let size = Bounds::from_iter(points.iter().step_by(count / SAMPLED + 1).map(|it| it.0)).size();
    if count <= PATCH {
        let normal = plane_normal(points, size.max_element());
        return points.iter_mut().for_each(|it| it.0 = normal);
    }
    let axis = size.max_position();
    points.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = points.split_at_mut(count / 2);
    if count > GRAIN {
        rayon::join(|| replace_by_normals(low), || replace_by_normals(high));
    } else {
        [low, high].into_iter().for_each(replace_by_normals);
    }
}

fn plane_normal(points: &[(Vec3, u32)], size: f32) -> Vec3 {
    let offsets = points.iter().map(|it| (it.0 - points[0].0) / size);
    let mean = offsets.clone().sum::<Vec3>() / points.len() as f32;
    let spread: Mat3 = offsets
        .map(|it| it - mean)
        .map(|it| Mat3::from_cols(it * it.x, it * it.y, it * it.z))
        .sum();
    // The direction of least spread is the one that the inverse stretches most.
    let inverse = spread.adjugate();
    let longest = inverse.col(inverse.diagonal().max_position());
    if longest.length() > 1e-3 { (inverse * longest).normalize_or_zero() } else { Vec3::ZERO }
}
