//! A camera that goes round a point.

use gmath::{Camera, Lens, Vec2, Vec3, rodrigues_vector};
use render::{Projection, Viewpoint};
use scene::Scene;

/// It stops this many radians short of the poles.
const POLE: f32 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Orbit {
    target: Vec3,
    /// From there to the eye.
    arm: Vec3,
    up: Vec3,
    lens: Lens,
    /// Of the camera's window.
    height: f32,
    /// Of the scene.
    size: f32,
}

impl Orbit {
    /// It starts as a camera that looks at a scene.
    pub(super) fn new(camera: &Camera, scene: &Scene) -> Self {
        let (bounds, height) = (scene.bounds(), camera.window.top - camera.window.bottom);
        let size = bounds.size().length().max(1e-20);
        let arm = -camera.forward()
            * (bounds.center() - camera.position).dot(camera.forward()).max(0.05 * size);
        let up = scene.views.first().map_or(scene.up, |it| it.up).normalize_or(Vec3::Y);
        Self { target: camera.position - arm, arm, up, lens: camera.lens, height, size }
    }

    pub(super) fn viewpoint(&self) -> Viewpoint {
        let projection = match self.lens {
            Lens::Perspective => Projection::Perspective(2.0 * (self.height / 2.0).atan()),
            Lens::Orthographic => Projection::Orthographic(self.height),
        };
        Viewpoint {
            view: None,
            eye: Some(self.target + self.arm),
            target: Some(self.target),
            up: Some(self.up),
            projection: Some(projection),
            ..Viewpoint::default()
        }
    }

    fn right(&self) -> Vec3 {
        self.up.cross(self.arm).normalize_or(self.up.any_orthonormal_vector())
    }

    /// A `drag` is to the right and down, in heights of the picture. The scene follows it.
    pub(super) fn turn(&mut self, drag: Vec2) {
        let (angles, from_pole) = (-std::f32::consts::PI * drag, self.arm.angle_between(self.up));
        let tilt = (from_pole + angles.y).clamp(POLE, std::f32::consts::PI - POLE) - from_pole;
        self.arm =
            rodrigues_vector(self.up, angles.x, rodrigues_vector(self.right(), tilt, self.arm));
    }

    /// Likewise.
    pub(super) fn pan(&mut self, drag: Vec2) {
        let span =
            self.height * if self.lens == Lens::Perspective { self.arm.length() } else { 1.0 };
        self.target +=
            (self.arm.normalize().cross(self.right()) * drag.y - self.right() * drag.x) * span;
    }

    /// Each of the `steps` goes a little nearer.
    pub(super) fn zoom(&mut self, steps: f32) {
        let span = if self.lens == Lens::Perspective { self.arm.length() } else { self.height };
        let least = 1e-4 * (self.size + self.target.length());
        let factor = (span * 0.85f32.powf(steps)).max(least).min(1e3 * self.size) / span;
        match self.lens {
            Lens::Perspective => self.arm *= factor,
            Lens::Orthographic => self.height *= factor,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scene_follows_the_pointer() {
        let (mut scene, size) = (Scene::default(), [100; 2]);
        let ball = gmath::Sphere { center: Vec3::ZERO, radius: 1.0 };
        scene.add(scene::Form::Spheres(vec![ball]), scene::Finish::Unlit(Vec3::ONE));
        let camera = Camera::perspective(1.0, 1.0).look_at(5.0 * Vec3::Z, Vec3::ZERO, Vec3::Y);
        let seen = |change: fn(&mut Orbit), point: Vec3| {
            let mut orbit = Orbit::new(&camera, &scene);
            change(&mut orbit);
            let to_clip = orbit.viewpoint().camera(&scene, size).unwrap().view_projection();
            (gmath::viewport(100, 100) * to_clip).project_point3(point).truncate()
        };
        assert!(
            seen(|it| it.pan(Vec2::new(0.1, 0.2)), Vec3::ZERO)
                .abs_diff_eq(Vec2::new(60.0, 70.0), 1e-3)
        );
        assert!(seen(|it| it.turn(Vec2::splat(0.1)), Vec3::Z).min_element() > 55.0);
        assert!(
            seen(|it| it.turn(Vec2::splat(9.0)), Vec3::ZERO).abs_diff_eq(Vec2::splat(50.0), 1e-3)
        );
        assert!(seen(|it| it.zoom(1.0), Vec3::X).x > seen(|_| {}, Vec3::X).x + 1.0);
    }
}
