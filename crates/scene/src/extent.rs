//! How far a scene reaches.

use crate::{Form, Scene};
use gmath::{Bounds, Mat3, Vec3, Vec4};
use rayon::prelude::*;

/// After this many vertices of copies of one mesh, further copies are measured by their boxes.
const MEASURED_EXACTLY: usize = 4_000_000;

impl Scene {
    /// For each of `directions`, the greatest dot product with any finite point of the scene, or
    /// minus infinity if it has none. It errs only upwards, and only among very many copies.
    pub fn reach<const N: usize>(&self, directions: [Vec3; N]) -> [f32; N] {
        let mut reach = [f32::NEG_INFINITY; N];
        let mut measured = vec![(0, None); self.shapes.len()];
        for object in &self.objects {
            let inward = Mat3::from_mat4(object.transform).transpose();
            let own = directions.map(|direction| inward * direction);
            let shifts =
                directions.map(|direction| direction.dot(object.transform.w_axis.truncate()));
            // A point, thickened by what `swell` gives for a direction.
            let mut include = |point: Vec3, swell: &dyn Fn(Vec3) -> f32| {
                for i in 0..N {
                    let extent = own[i].dot(point) + swell(own[i]) + shifts[i];
                    reach[i] =
                        if extent > reach[i] && extent.is_finite() { extent } else { reach[i] };
                }
            };
            let (vertices, bounds) = &mut measured[object.shape];
            match &self.shapes[object.shape].form {
                Form::Mesh(mesh) | Form::Lines(mesh) | Form::Points(mesh)
                    if *vertices > MEASURED_EXACTLY =>
                {
                    let bounds = bounds.get_or_insert_with(|| mesh.bounds());
                    bounds.corners().into_iter().for_each(|corner| include(corner, &|_| 0.0));
                }
                Form::Mesh(mesh) | Form::Lines(mesh) | Form::Points(mesh) => {
                    *vertices += mesh.positions.len();
                    for (i, farthest) in farthest(&mesh.positions, own).into_iter().enumerate() {
                        reach[i] = reach[i].max(farthest + shifts[i]);
                    }
                }
                Form::Spheres(all) => {
                    all.iter().for_each(|it| {
                        include(it.center, &|along| it.radius.abs() * along.length())
                    });
                }
                Form::Cones(all) => {
                    for cone in all {
                        let axis = (cone.apex - cone.base).normalize_or_zero();
                        for (end, radius) in
                            [(cone.base, cone.base_radius), (cone.apex, cone.apex_radius)]
                        {
                            include(end, &|along| radius.abs() * along.cross(axis).length());
                        }
                    }
                }
            }
        }
        reach
    }

    /// The box around the scene's finite points.
    pub fn bounds(&self) -> Bounds {
        let reach = self.reach([Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z]);
        Bounds { min: -Vec3::from_slice(&reach[3..]), max: Vec3::from_slice(&reach) }
    }
}

impl Form {
    /// The box around its finite points.
    pub fn bounds(&self) -> Bounds {
        let around = |center: Vec3, radius: f32| [center - radius.abs(), center + radius.abs()];
        match self {
            Self::Mesh(mesh) | Self::Lines(mesh) | Self::Points(mesh) => mesh.bounds(),
            Self::Spheres(all) => all.iter().flat_map(|it| around(it.center, it.radius)).collect(),
            Self::Cones(all) => all
                .iter()
                .flat_map(|it| [around(it.base, it.base_radius), around(it.apex, it.apex_radius)])
                .flatten()
                .collect(),
        }
    }
}

/// For each of `directions`, the greatest finite dot product with any of `points`.
fn farthest<const N: usize>(points: &[Vec3], directions: [Vec3; N]) -> [f32; N] {
    let of_run = |points: &[Vec3]| {
        let mut most = [f32::NEG_INFINITY; N];
        for (most, directions) in most.chunks_mut(4).zip(directions.chunks(4)) {
            let [x, y, z] = [0, 1, 2].map(|axis| {
                Vec4::from([0, 1, 2, 3].map(|i| directions[i % directions.len()][axis]))
            });
            let greatest = points.iter().fold(Vec4::NEG_INFINITY, |greatest, point| {
                let dots = x * point.x + y * point.y + z * point.z;
                Vec4::select(dots.cmplt(Vec4::INFINITY), dots, Vec4::NEG_INFINITY).max(greatest)
            });
            most.copy_from_slice(&greatest.to_array()[..directions.len()]);
        }
        most
    };
    let greater = |a: [f32; N], b: [f32; N]| std::array::from_fn(|i| a[i].max(b[i]));
    points.par_chunks(1 << 15).map(of_run).reduce(|| [f32::NEG_INFINITY; N], greater)
}
