//! A scene as the ray tracer's tree.

use crate::renderer::Frame;
use crate::{Error, RayCounts};
use gmath::{Camera, Mat4, Ray, is_mirroring};
use rayon::prelude::*;
use scene::{Form, Scene};
use std::borrow::Cow;
use std::sync::Arc;
use trace::{Bvh, Geometry, Hit, Look, Sampling, Whitted};

/// Rays are quicker through plain copies than through instances, and up to this many extra
/// triangles cost less to build than that saves.
const COPIED_TRIANGLES: usize = 200_000;

/// A scene made ready for rays.
pub struct Caster<'a> {
    scene: &'a Scene,
    bvh: Bvh,
    /// For each geometry id.
    pieces: Vec<Piece<'a>>,
    /// For each instance, its object.
    instanced: Vec<usize>,
}

struct Piece<'a> {
    form: Cow<'a, Form>,
    shape: usize,
    /// Unless it is instanced.
    object: usize,
}

/// Where a ray first meets a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strike {
    /// The place along the ray, in multiples of its direction.
    pub t: f32,
    /// The place in [`Scene::objects`].
    pub object: usize,
    /// The primitive's [number in its file](scene::Shape::numbers), or else its place in its shape.
    pub primitive: u32,
    /// As [`Hit::u`].
    pub u: f32,
    /// As [`Hit::v`].
    pub v: f32,
}

fn geometry(form: &Form, id: usize) -> Geometry<'_> {
    match form {
        Form::Mesh(mesh) | Form::Lines(mesh) | Form::Points(mesh) => {
            Geometry::triangles(&mesh.positions, &mesh.triangles)
        }
        Form::Spheres(all) => Geometry::spheres(all),
        Form::Cones(all) => Geometry::cones(all),
    }
    .id(id as u32)
}

impl<'a> Caster<'a> {
    /// Builds the tree.
    ///
    /// # Errors
    ///
    /// If the scene is not valid, or is past a limit of [`Bvh`].
    pub fn new(scene: &'a Scene) -> Result<Self, Error> {
        if !scene.is_valid() {
            return Err(Error::InvalidScene);
        }
        let mut users = vec![Vec::new(); scene.shapes.len()];
        scene.objects.iter().enumerate().for_each(|(object, it)| users[it.shape].push(object));
        let (mut pieces, mut shared, mut budget) = (Vec::new(), Vec::new(), COPIED_TRIANGLES);
        for (shape, mut users) in users.into_iter().enumerate() {
            let form = &scene.shapes[shape].form;
            let spent = budget.checked_sub(users.len().saturating_sub(1) * form.primitive_count());
            budget = spent.unwrap_or(budget);
            users.retain(|&object| {
                let transform = &scene.objects[object].transform;
                // An instance cannot be flattened, and a mirrored copy would be inside out.
                let is_flat = transform.as_dmat4().determinant() == 0.0;
                let form = match form {
                    _ if spent.is_some() && *transform == Mat4::IDENTITY => Cow::Borrowed(form),
                    Form::Mesh(mesh) if is_flat || spent.is_some() && !is_mirroring(transform) => {
                        Cow::Owned(Form::Mesh(mesh.transformed(transform)))
                    }
                    _ => return true,
                };
                pieces.push(Piece { form, shape, object });
                false
            });
            shared.extend(
                (!users.is_empty())
                    .then_some((Piece { form: Cow::Borrowed(form), shape, object: 0 }, users)),
            );
        }

        let instance = |(i, (piece, users)): (usize, &(Piece, Vec<usize>))| {
            let transforms: Vec<_> =
                users.iter().map(|&object| scene.objects[object].transform).collect();
            Ok((Arc::new(Bvh::build(&[geometry(&piece.form, pieces.len() + i)])?), transforms))
        };
        let trees: Vec<_> =
            shared.par_iter().enumerate().map(instance).collect::<Result<_, Error>>()?;
        let plain = pieces.iter().enumerate().map(|(id, piece)| geometry(&piece.form, id));
        let instances = trees.iter().map(|(bvh, transforms)| Geometry::instances(bvh, transforms));
        let bvh = Bvh::build(&Vec::from_iter(plain.chain(instances)))?;
        let instanced = shared.iter().flat_map(|it| it.1.iter().copied()).collect();
        pieces.extend(shared.into_iter().map(|it| it.0));
        Ok(Self { scene, bvh, pieces, instanced })
    }

    /// The first hit of each ray, on either side of a surface.
    pub fn cast(&self, rays: &[Ray]) -> Vec<Option<Strike>> {
        let strike = |Hit { t, u, v, primitive, geometry, instance, .. }| {
            let piece = &self.pieces[geometry as usize];
            let object = instance.map_or(piece.object, |it| self.instanced[it as usize]);
            let primitive = *self.scene.shapes[piece.shape]
                .numbers
                .get(primitive as usize)
                .unwrap_or(&primitive);
            Strike { t, object, primitive, u, v }
        };
        let mut strikes = vec![None; rays.len()];
        self.bvh.query().closest_batch_map(rays, &mut strikes, |hit| hit.map(strike));
        strikes
    }

    pub(crate) fn color(&self, frame: &Frame, pixels: &mut [[f32; 4]]) -> Result<RayCounts, Error> {
        let settings = frame.settings;
        if !(1..=1024).contains(&settings.samples) {
            return Err(Error::Samples(settings.samples));
        }
        let looks: Vec<_> = self.pieces.iter().map(|piece| self.look(piece)).collect();
        let mut whitted = Whitted::new(&self.bvh, frame.palette, frame.lights);
        (whitted.looks, whitted.sky, whitted.background) =
            (&looks, frame.sky, Some(frame.background));
        (whitted.sampling, whitted.shadows) = (Sampling::Fixed(settings.samples), settings.shadows);
        whitted.max_depth = settings.max_depth.unwrap_or(whitted.max_depth);
        whitted.min_weight = settings.min_weight.unwrap_or(whitted.min_weight);
        Ok(whitted.render(frame.camera, settings.size, pixels)?)
    }

    fn look<'p>(&self, piece: &'p Piece) -> Look<'p> {
        let plain =
            Look { material: self.scene.shapes[piece.shape].material as u32, ..Look::default() };
        match &*piece.form {
            Form::Mesh(it) if it.normals.len() + it.uvs.len() + it.colors.len() > 0 => Look {
                triangles: &it.triangles,
                normals: &it.normals,
                uvs: &it.uvs,
                colors: &it.colors,
                ..plain
            },
            _ => plain,
        }
    }

    pub(crate) fn depth(&self, camera: &Camera, [width, height]: [u32; 2], depth: &mut [f32]) {
        // Going down the columns of a band makes each run of 64 rays a square.
        const BAND: usize = 8;
        depth.par_chunks_mut(BAND * width as usize).enumerate().for_each(|(band, depth)| {
            let rows = depth.len() / width as usize;
            let pixels = (0..width as usize).flat_map(|x| (0..rows).map(move |y| (x, y)));
            let ray = |(x, y)| {
                camera.ray(
                    (x as f32 + 0.5) / width as f32,
                    ((band * BAND + y) as f32 + 0.5) / height as f32,
                )
            };
            let (rays, mut found) =
                (Vec::from_iter(pixels.clone().map(ray)), vec![0.0; depth.len()]);
            self.bvh
                .query()
                .closest_batch_map(&rays, &mut found, |hit| hit.map_or(f32::INFINITY, |it| it.t));
            pixels.zip(found).for_each(|((x, y), t)| depth[y * width as usize + x] = t);
        });
    }
}
