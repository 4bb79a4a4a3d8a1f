//! Triangles in place of exact shapes.

use crate::Mesh;
use gmath::{Cone, Sphere, Vec3};
use std::f32::consts::{PI, TAU};

impl Mesh {
    /// Adds a smooth sphere with `segments` around its equator, at least 3. The mesh must be empty,
    /// or have normals and no other vertex data.
    pub fn add_sphere(&mut self, sphere: &Sphere, segments: u32) {
        let rings = segments.div_ceil(2).max(2);
        let profile = (0..=rings).map(|ring| {
            let (sin, cos) = libm::sincosf(PI * ring as f32 / rings as f32);
            let normal = [if ring == rings { 0.0 } else { sin }, -cos];
            (normal.map(|it| it * sphere.radius.abs()), normal)
        });
        self.add_turned(sphere.center, Vec3::Y, profile, segments);
    }

    /// Like [`add_sphere`](Self::add_sphere).
    pub fn add_cone(&mut self, cone: &Cone, segments: u32) {
        let (axis, length) = (cone.apex - cone.base).normalize_and_length();
        let (base, apex) = (cone.base_radius.abs(), cone.apex_radius.abs());
        let normal = [length, base - apex];
        self.add_turned(
            cone.base,
            axis,
            [([base, 0.0], normal), ([apex, length], normal)],
            segments,
        );
    }

    /// Turns a profile about an axis. Its points and normals are each a radius and a height.
    fn add_turned(
        &mut self,
        origin: Vec3,
        axis: Vec3,
        profile: impl IntoIterator<Item = ([f32; 2], [f32; 2])>,
        segments: u32,
    ) {
        let ((across, up), segments) = (axis.any_orthonormal_pair(), segments.max(3));
        let turn = |i| libm::sincosf(TAU * i as f32 / segments as f32);
        let spokes: Vec<_> =
            (0..segments).map(turn).map(|(sin, cos)| across * cos + up * sin).collect();
        let mut last_radius = None;
        for ([radius, height], [outward, upward]) in profile {
            let first = self.positions.len() as u32;
            self.positions
                .extend(spokes.iter().map(|spoke| origin + spoke * radius + axis * height));
            self.normals.extend(
                spokes.iter().map(|spoke| (spoke * outward + axis * upward).normalize_or_zero()),
            );
            let Some(below) = last_radius.replace(radius) else { continue };
            for (a, b) in (0..segments).map(|i| (first + i, first + (i + 1) % segments)) {
                self.triangles.extend((below > 0.0).then_some([a - segments, b - segments, b]));
                self.triangles.extend((radius > 0.0).then_some([a - segments, b, a]));
            }
        }
    }
}
