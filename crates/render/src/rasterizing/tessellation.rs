//! Triangles for the shapes that the ray tracer takes as they are.

use mesh::Mesh;
use scene::Form;

/// Round shapes get between these numbers of segments: fewer when small, or when there are many.
const SEGMENTS: [f32; 2] = [8.0, 96.0];

/// `None` if it has a mesh of its own.
pub(super) fn tessellated(form: &Form) -> Option<Box<Mesh>> {
    // The error of a chord goes with the radius over the square of the segments.
    let segments_for = |radii: Vec<f32>| {
        let (largest, total) =
            radii.iter().fold((0f32, 0.0), |(most, sum), it| (most.max(it.abs()), sum + it.abs()));
        let scale = largest.max(total / 64.0);
        radii
            .into_iter()
            .map(move |it| (SEGMENTS[1] * (it.abs() / scale).sqrt()).max(SEGMENTS[0]) as u32)
    };
    let mut mesh = Mesh::default();
    match form {
        Form::Spheres(all) => {
            let segments = segments_for(all.iter().map(|it| it.radius).collect());
            all.iter()
                .zip(segments)
                .for_each(|(sphere, segments)| mesh.add_sphere(sphere, segments));
        }
        Form::Cones(all) => {
            let radii =
                all.iter().map(|it| it.base_radius.abs().max(it.apex_radius.abs())).collect();
            all.iter()
                .zip(segments_for(radii))
                .for_each(|(cone, segments)| mesh.add_cone(cone, segments));
        }
        _ => return None,
    }
    Some(Box::new(mesh))
}
