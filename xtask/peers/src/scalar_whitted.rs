//! A Whitted ray tracer as one would write it on Embree: rays in batches by tile and depth, and a
//! scalar shader. It follows the rules of the SPD, and knows only what NFF can say.

use crate::embree::{self, Packet};
use gmath::{Camera, Ray, Vec3};
use import::scene::shade::{Highlight, Light};
use import::scene::{Finish, Form, Scene};
use rayon::prelude::*;
use trace::RayCounts;

pub const DEPTH: u32 = 5;
const TILE: usize = 32;
const OFFSET: f32 = 5e-5;

/// How Embree is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calls {
    Single,
    Packets,
    /// Packets, declared coherent for eye rays and their shadow rays.
    Coherent,
}

/// A ray, and what its pixel gains by it.
struct Path {
    ray: Ray,
    weight: Vec3,
    pixel: usize,
}

#[derive(Clone, Copy)]
struct Found {
    t: f32,
    uv: [f32; 2],
    normal: Vec3,
    geometry: u32,
    primitive: u32,
}

pub struct Tracer<'a> {
    pub scene: &'a Scene,
    /// With one geometry for each shape.
    pub tree: &'a embree::Scene<'a>,
    pub camera: &'a Camera,
    pub calls: Calls,
}

#[derive(Default)]
struct Queues {
    current: Vec<Path>,
    reflected: Vec<Path>,
    refracted: Vec<Path>,
    shadows: Vec<Vec<Path>>,
    found: Vec<Found>,
    counts: RayCounts,
}

impl Tracer<'_> {
    /// Draws a square picture, whose `side` is a multiple of 32.
    pub fn render(&self, side: usize, pixels: &mut [Vec3]) -> RayCounts {
        let lamps = Vec::from_iter(self.scene.lights.iter().filter_map(|light| match *light {
            Light::Point { position, color, .. } => Some((position, color)),
            _ => None,
        }));
        let band = |(band, pixels): (usize, &mut [Vec3])| {
            let mut queues = Queues::default();
            queues.shadows.resize_with(lamps.len(), Vec::new);
            pixels.fill(Vec3::ZERO);
            for left in (0..side).step_by(TILE) {
                let even_bits =
                    |i: usize| i & 1 | i >> 1 & 2 | i >> 2 & 4 | i >> 3 & 8 | i >> 4 & 16;
                queues.current.extend((0..TILE * TILE).map(|i| {
                    let (x, y) = (left + even_bits(i), even_bits(i >> 1));
                    let ray = self.camera.ray(
                        (x as f32 + 0.5) / side as f32,
                        ((band * TILE + y) as f32 + 0.5) / side as f32,
                    );
                    Path {
                        ray: unit_ray(ray.origin, ray.direction.normalize()),
                        weight: Vec3::ONE,
                        pixel: y * side + x,
                    }
                }));
                (1..=DEPTH).for_each(|depth| self.advance(depth, &lamps, &mut queues, pixels));
            }
            queues.counts
        };
        let bands = pixels.par_chunks_mut(side * TILE).enumerate().with_max_len(1);
        bands
            .map(|it| embree::flushing_denormals(|| band(it)))
            .reduce(RayCounts::default, |a, b| a + b)
    }

    fn advance(
        &self,
        depth: u32,
        lamps: &[(Vec3, Vec3)],
        queues: &mut Queues,
        pixels: &mut [Vec3],
    ) {
        let Queues { current, reflected, refracted, shadows, found, counts } = queues;
        self.trace(current, found, false, depth == 1);
        for (Path { ray, weight, pixel }, hit) in current.drain(..).zip(found.iter()) {
            let Some(shape) = self.scene.shapes.get(hit.geometry as usize) else {
                pixels[pixel] += weight * self.scene.background.unwrap_or_default();
                continue;
            };
            counts.eye_hits += u64::from(depth == 1);
            let Finish::Classic(material) = &self.scene.materials[shape.material].finish else {
                continue;
            };
            let inside = hit.normal.dot(ray.direction) > 0.0;
            let facing = hit.normal.normalize() * if inside { -1.0 } else { 1.0 };
            let normal = match &shape.form {
                Form::Mesh(mesh) if !mesh.normals.is_empty() => {
                    let ([a, b, c], [u, v]) = (
                        mesh.triangles[hit.primitive as usize].map(|i| mesh.normals[i as usize]),
                        hit.uv,
                    );
                    let blend = (a * (1.0 - u - v) + b * u + c * v).normalize();
                    blend * blend.dot(facing).signum()
                }
                _ => facing,
            };
            let (point, mirrored) = (ray.at(hit.t), ray.direction.reflect(normal));
            let start = point + OFFSET * facing;
            pixels[pixel] += weight * material.color * material.ambient;
            for (&(position, color), queue) in lamps.iter().zip(&mut *shadows) {
                let to_lamp = position - start;
                if normal.dot(to_lamp) <= 0.0 {
                    continue;
                }
                let (direction, t_max) = to_lamp.normalize_and_length();
                let highlight = match material.highlight {
                    Highlight::Phong(power) if material.specular > 0.0 => {
                        material.specular * mirrored.dot(direction).max(0.0).powf(power)
                    }
                    _ => 0.0,
                };
                let weight = weight
                    * color
                    * (material.color * (material.diffuse * normal.dot(direction)) + highlight);
                queue.push(Path {
                    ray: Ray { t_max, ..Ray::new(start, direction) },
                    weight,
                    pixel,
                });
            }
            let (transmits, mut mirror) =
                (material.transmission != Vec3::ZERO, Vec3::splat(material.mirror));
            if depth < DEPTH && transmits {
                match ray
                    .direction
                    .refract(normal, if inside { material.ior } else { 1.0 / material.ior })
                {
                    Vec3::ZERO => mirror += material.transmission,
                    bent => refracted.push(Path {
                        ray: unit_ray(point - OFFSET * facing, bent),
                        weight: weight * material.transmission,
                        pixel,
                    }),
                }
            }
            if depth < DEPTH && (transmits || material.mirror > 0.0) {
                reflected.push(Path {
                    ray: unit_ray(start, mirrored),
                    weight: weight * mirror,
                    pixel,
                });
            }
        }
        for queue in shadows {
            counts.shadow += queue.len() as u64;
            self.trace(queue, found, true, depth == 1);
            queue
                .drain(..)
                .zip(found.iter())
                .filter(|it| it.1.t >= 0.0)
                .for_each(|(path, _)| pixels[path.pixel] += path.weight);
        }
        counts.reflect += reflected.len() as u64;
        counts.refract += refracted.len() as u64;
        std::mem::swap(current, reflected);
        current.append(refracted);
    }

    fn trace(&self, paths: &[Path], found: &mut Vec<Found>, any: bool, first: bool) {
        match self.calls {
            Calls::Single => self.trace_by::<1>(paths, found, any, false),
            calls => self.trace_by::<16>(paths, found, any, first && calls == Calls::Coherent),
        }
    }

    fn trace_by<const N: usize>(
        &self,
        paths: &[Path],
        found: &mut Vec<Found>,
        any: bool,
        coherent: bool,
    ) {
        let (mut packet, blank) = (
            Packet::<N>::new(),
            Found { t: 0.0, uv: [0.0; 2], normal: Vec3::ZERO, geometry: 0, primitive: 0 },
        );
        if found.len() < paths.len() {
            found.resize(paths.len(), blank);
        }
        for (paths, found) in paths.chunks(N).zip(found.chunks_mut(N)) {
            paths.iter().zip(0..N).for_each(|(path, lane)| packet.set(lane, &path.ray));
            packet.trace(self.tree, paths.len(), any, coherent);
            for (found, i) in found.iter_mut().zip(0..N) {
                found.t = packet.t[i];
                if !any {
                    let ([u, v], [x, y, z]) = (&packet.uv, &packet.normal);
                    (found.uv, found.normal) = ([u[i], v[i]], Vec3::new(x[i], y[i], z[i]));
                    (found.geometry, found.primitive) = (packet.geometry[i], packet.primitive[i]);
                }
            }
        }
    }
}

fn unit_ray(origin: Vec3, direction: Vec3) -> Ray {
    Ray { t_max: 1e30, ..Ray::new(origin, direction) }
}
