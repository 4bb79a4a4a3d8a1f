//! The scenes and the sets of rays for ray queries.

use crate::models;
use gmath::{Bounds, Camera, Mat4, Ray, Vec3};
use import::scene::mesh::Mesh;
use std::sync::Arc;
use trace::{Bvh, Geometry, Quality};

const SIDE: usize = 1024;
const FAR: f32 = 1e30;

pub struct World {
    /// What the names of its workloads end in.
    pub suffix: &'static str,
    pub mesh: Mesh,
    /// Another mesh, and the places of its instances.
    pub instanced: Option<(Mesh, Vec<Mat4>)>,
    /// Of the models, without any room around them.
    bounds: Bounds,
    eye: Vec3,
}

fn bounds_of(mesh: &Mesh) -> Bounds {
    mesh.positions.iter().copied().collect()
}

impl World {
    fn seen_from_outside(suffix: &'static str, mesh: Mesh, bounds: Bounds) -> Self {
        let size = bounds.size().max_element();
        let eye = Vec3::new(
            bounds.center().x + 0.15 * size,
            bounds.max.y - 0.1 * size,
            bounds.max.z + 0.6 * size,
        );
        Self { suffix, mesh, instanced: None, bounds, eye }
    }

    pub fn alone(mesh: &Mesh) -> Self {
        Self::seen_from_outside("", mesh.clone(), bounds_of(mesh))
    }

    /// Copies on a grid, in a closed room.
    pub fn copies(suffix: &'static str, mesh: &Mesh, grid: [u32; 3]) -> Self {
        let mut all = Mesh::default();
        models::grid(grid)
            .iter()
            .for_each(|place| models::append(&mut all, &mesh.transformed(place)));
        let bounds = bounds_of(&all);
        models::append(&mut all, &models::room(bounds));
        Self::seen_from_outside(suffix, all, bounds)
    }

    /// Likewise, with instances.
    pub fn instances(mesh: &Mesh, grid: [u32; 3]) -> Self {
        let (places, own) = (models::grid(grid), bounds_of(mesh));
        let bounds =
            places.iter().fold(Bounds::EMPTY, |all, place| all.union(own.transformed(place)));
        Self {
            instanced: Some((mesh.clone(), places)),
            ..Self::seen_from_outside("-instanced", models::room(bounds), bounds)
        }
    }

    /// A building, seen from inside.
    pub fn interior(mesh: Mesh) -> Self {
        let bounds = bounds_of(&mesh);
        Self {
            suffix: "-interior",
            mesh,
            instanced: None,
            bounds,
            eye: bounds.center() + bounds.size() * Vec3::new(0.15, 0.05, 0.2),
        }
    }

    pub fn build(&self, quality: Quality) -> Result<Bvh, trace::Error> {
        let build = |mesh: &Mesh, more: Option<Geometry>| {
            let own = Geometry::triangles(&mesh.positions, &mesh.triangles);
            Bvh::build_with(&Vec::from_iter([own].into_iter().chain(more)), quality)
        };
        let Some((mesh, places)) = &self.instanced else { return build(&self.mesh, None) };
        build(&self.mesh, Some(Geometry::instances(&Arc::new(build(mesh, None)?), places)))
    }

    /// `primary`, `shadow`, `diffuse` and `random`, each a multiple of 64 rays.
    pub fn ray_sets(&self, bvh: &Bvh) -> [(&'static str, Vec<Ray>); 4] {
        let camera = Camera::perspective(60f32.to_radians(), 1.0).look_at(
            self.eye,
            self.bounds.center(),
            Vec3::Y,
        );
        let unit_ray =
            |origin, direction: Vec3| Ray { t_max: FAR, ..Ray::new(origin, direction.normalize()) };
        // Tiles of 8x8 pixels, each along a Z curve.
        let primary = Vec::from_iter((0..SIDE * SIDE).map(|i| {
            let within = |bits: usize| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
            let pixel =
                [i / 64 % (SIDE / 8) * 8 + within(i), i / 64 / (SIDE / 8) * 8 + within(i >> 1)];
            let [x, y] = pixel.map(|it| (it as f32 + 0.5) / SIDE as f32);
            unit_ray(self.eye, camera.ray(x, y).direction)
        }));

        let mut random = fastrand::Rng::with_seed(2);
        let mut in_cube = || Vec3::new(random.f32(), random.f32(), random.f32());
        let direction = |in_cube: &mut dyn FnMut() -> Vec3| loop {
            let point = 2.0 * in_cube() - 1.0;
            if (0.01..1.0).contains(&point.length_squared()) {
                break point.normalize();
            }
        };
        let (whole, mut hits) = (bvh.bounds(), vec![None; primary.len()]);
        bvh.closest_batch(&primary, &mut hits);
        let light = whole.min + whole.size() * Vec3::new(0.15, 0.97, 0.95);
        let light = if self.suffix == "-interior" {
            self.eye + whole.size() * Vec3::new(-0.1, 0.15, 0.0)
        } else {
            light
        };
        let (mut shadow, mut diffuse) = (Vec::new(), Vec::new());
        for (ray, hit) in primary.iter().zip(hits).filter_map(|(ray, hit)| Some((ray, hit?))) {
            let normal = bvh.contact(ray, &hit).normal * if hit.front { 1.0 } else { -1.0 };
            let origin = ray.at(hit.t) + 1e-5 * whole.size().length() * normal;
            if normal.dot(light - origin) > 0.0 {
                shadow.push(Ray {
                    t_max: origin.distance(light),
                    ..unit_ray(origin, light - origin)
                });
            }
            diffuse.push(unit_ray(origin, normal + 0.99999 * direction(&mut in_cube)));
        }
        let scattered =
            |_| unit_ray(self.bounds.min + self.bounds.size() * in_cube(), direction(&mut in_cube));
        let random = (0..SIDE * SIDE).map(scattered).collect();
        [("primary", primary), ("shadow", shadow), ("diffuse", diffuse), ("random", random)].map(
            |(name, mut rays)| {
                rays.truncate(rays.len() / 64 * 64);
                (name, rays)
            },
        )
    }
}
