//! How far a scene reaches.

use crate::{Form, Scene};
use gmath::{Bounds, Mat3, Vec3};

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
                    mesh.positions.iter().for_each(|&position| include(position, &|_| 0.0));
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
