//! How strong a scene's own lights are where they land.

use gmath::Vec3;
use gmath::simd::V3;
use scene::{Form, Scene};

const SAMPLED_TRIANGLES: u64 = 2000;

/// What white paper would give back in place of the best lit tenth of the scene's surface, if nothing
/// cast a shadow. `None` if they light no triangle.
pub(crate) fn of_own_lights(scene: &Scene) -> Option<f32> {
    let (total, mut samples) = (scene.triangle_count(), Vec::new());
    // Each mesh has its share of the samples, but a wall of two triangles gets some too.
    let chosen = scene.objects.iter().step_by(scene.objects.len() / SAMPLED_TRIANGLES as usize + 1);
    for object in chosen.filter(|_| !scene.lights.is_empty()) {
        let Form::Mesh(mesh) = &scene.shapes[object.shape].form else { continue };
        let step = (total / SAMPLED_TRIANGLES).min(mesh.triangles.len() as u64 / 4) as usize + 1;
        for corners in mesh.triangles.iter().step_by(step) {
            let [a, b, c] =
                corners.map(|it| object.transform.transform_point3(mesh.positions[it as usize]));
            let (normal, area) = (b - a).cross(c - a).normalize_and_length();
            for point in [a, b, c].map(|corner| (a + b + c + 3.0 * corner) / 6.0) {
                let arrivals =
                    scene.lights.iter().filter_map(|it| it.arrival(V3::<f32>::splat(point)));
                let lit = arrivals.map(|it| {
                    it.color.max_component() * Vec3::from(it.direction).dot(normal).abs()
                });
                samples.push((lit.sum::<f32>() / std::f32::consts::PI, area * step as f32));
            }
        }
    }
    samples.retain(|&(light, area)| light > 0.0 && (light + area).is_finite());
    samples.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = 0.1 * samples.iter().map(|it| it.1).sum::<f32>();
    samples.into_iter().find_map(|(light, area)| {
        left -= area;
        (left <= 0.0).then_some(light)
    })
}
