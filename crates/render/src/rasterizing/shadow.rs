//! Shadow maps: the depths that a light sees.

use gmath::simd::{Lanes, V3};
use gmath::{Bounds, Camera, Lens, Mat3, Vec3, Window};
use shade::{Beam, Light};

/// Each face of a cube takes in this much more than a right angle, for the filter at its edges.
const OVERLAP: f32 = 1.02;

/// The way that each face of a cube looks, and its right and its up, as [`ShadowMap::light`] has them.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::Z, Vec3::Y],
    [Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::NEG_X, Vec3::Z],
    [Vec3::Z, Vec3::NEG_X, Vec3::Y],
    [Vec3::NEG_Z, Vec3::X, Vec3::Y],
];

pub(super) struct ShadowMap {
    /// One, or the six of a cube. They differ only in where they look.
    pub(super) cameras: Vec<Camera>,
    pub(super) side: u32,
    /// What the depth buffer of each held.
    pub(super) depths: Vec<f32>,
}

impl ShadowMap {
    /// Its cameras and its side, for a scene within `bounds` that is seen by an `eye` in a picture of a `size`.
    pub(super) fn plan(
        light: &Light,
        bounds: Bounds,
        eye: &Camera,
        size: [u32; 2],
    ) -> (Vec<Camera>, u32) {
        let side = (3 * size[0].max(size[1]) / 2).next_power_of_two().clamp(256, 2048);
        match *light {
            Light::Ambient(_) => (Vec::new(), 0),
            Light::Directional { direction, .. } => (vec![parallel(direction, bounds, eye)], side),
            Light::Point { position, beam, .. } => {
                let far = 1.01
                    * bounds
                        .corners()
                        .iter()
                        .fold(1e-20f32, |far, it| far.max(it.distance(position)));
                let lens = |slope: f32| Camera {
                    position,
                    window: Window { left: -slope, right: slope, bottom: -slope, top: slope },
                    ..Camera::perspective(1.0, 1.0).with_range(1e-4 * far, far)
                };
                if let Beam::Cone { axis, cos_outer: cosine @ 0.5.., .. } = beam {
                    let slope = OVERLAP * (1.0 - cosine * cosine).max(1e-6).sqrt() / cosine;
                    return (
                        vec![Camera { position, ..lens(slope).look_at(Vec3::ZERO, axis, Vec3::Y) }],
                        side,
                    );
                }
                let face = |[ahead, right, up]: [Vec3; 3]| Camera {
                    orientation: Mat3::from_cols(right, up, -ahead),
                    ..lens(OVERLAP)
                };
                (FACES.map(face).to_vec(), side / 2)
            }
        }
    }

    /// The share of the light that reaches some points with these normals.
    #[inline(always)]
    pub(super) fn light<L: Lanes>(&self, position: V3<L>, normal: V3<L>) -> L {
        let (camera, side) = (&self.cameras[0], self.side as f32);
        let Camera { window: Window { left, right, bottom, top }, near, far, .. } = *camera;
        let (offset, is_parallel) = (position - camera.position, camera.lens == Lens::Orthographic);
        // Points are lifted by about a texel, so that a surface does not shadow itself.
        let texel = if is_parallel { L::splat(1.0) } else { offset.length() }
            * ((right - left).max(top - bottom) / side);
        let offset = normal.mul_add(texel * 1.5, offset);
        let (face, seen) = match self.cameras.len() {
            1 => (L::splat(0.0), offset.transform_vector(&camera.orientation.transpose())),
            _ => on_cube(offset),
        };
        let (scale, depth) = match is_parallel {
            true => (L::splat(1.0), (seen.z + far) / (far - near)),
            false => (-seen.z.recip(), (seen.z.recip() * -far - 1.0) * (near / (far - near))),
        };
        let x = (seen.x * scale - left) * (side / (right - left));
        let y = (seen.y * scale - top) * (side / (bottom - top));
        let (x, y) = (x.clamp(1.0, side - 1.001), y.clamp(1.0, side - 1.001));
        let (across, down) = (weights(x - x.floor()), weights(y - y.floor()));
        let first = (face.mul_add(side, y.floor()).to_int() - 1) * self.side as i32
            + x.floor().to_int()
            - 1;
        let mut sum = L::splat(0.0);
        for row in 0..3 {
            for column in 0..3 {
                let stored = L::gather(
                    &self.depths,
                    first + (row as i32 * self.side as i32 + column as i32),
                );
                sum += (down[row] * across[column]).keep(!depth.less(stored));
            }
        }
        sum
    }
}

/// Of three texels in a row by a quadratic B-spline, for a point this far into the middle one.
#[inline(always)]
fn weights<L: Lanes>(part: L) -> [L; 3] {
    let (before, after) = (part.one_minus() * part.one_minus() * 0.5, part * part * 0.5);
    [before, (before + after).one_minus(), after]
}

/// The face that each offset points into, and the offset in the space of that face's camera.
#[inline(always)]
fn on_cube<L: Lanes>(offset: V3<L>) -> (L, V3<L>) {
    let (V3 { x, y, z }, size) = (offset, offset.abs());
    let on_x = size.x.greater_eq(size.y.max(size.z));
    let on_y = !on_x & size.y.greater_eq(size.z);
    let along =
        V3::select(on_x, V3::new(z, y, x), V3::select(on_y, V3::new(x, z, y), V3::new(-x, y, z)));
    let (pair, is_negative) =
        (L::select(on_x, 0.0.into(), L::select(on_y, 2.0.into(), 4.0.into())), along.z.less(0.0));
    let seen = V3::new(L::select(is_negative, -along.x, along.x), along.y, -along.z.abs());
    (pair + L::splat(1.0).keep(is_negative), seen)
}

/// A camera that takes in as much of the scene as the `eye` can see.
fn parallel(direction: Vec3, bounds: Bounds, eye: &Camera) -> Camera {
    let mut camera = Camera::orthographic(1.0, 1.0).look_at(Vec3::ZERO, direction, Vec3::Y);
    camera.position = bounds.center() + camera.orientation.z_axis * bounds.size().length();
    let seen = |point: Vec3| camera.orientation.transpose() * (point - camera.position);
    let scene = Bounds::from_iter(bounds.corners().map(seen));
    let corners = (0..8).map(|i| {
        let ray = eye.ray((i & 1) as f32, (i >> 1 & 1) as f32);
        seen(ray.at(if i < 4 { ray.t_min } else { ray.t_max }))
    });
    let (view, slack) = (Bounds::from_iter(corners), 0.01 * scene.size().max_element().max(1e-20));
    let (min, max) = (scene.min.max(view.min), scene.max.min(view.max));
    let pad = 0.01 * (max - min).max_element().max(slack);
    let (min, max) = (min - pad, max.max(min) + pad);
    camera.window = Window { left: min.x, right: max.x, bottom: min.y, top: max.y };
    camera.with_range(-scene.max.z - slack, slack - scene.min.z)
}
