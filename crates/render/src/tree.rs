//! A scene as the ray tracer's tree.

use crate::Error;
use crate::stage::{is_glass, is_loose};
use gmath::{Mat4, Ray, is_mirroring};
use rayon::prelude::*;
use scene::{Alpha, Form, Scene};
use std::sync::Arc;
use trace::{Bvh, Geometry, Hit};

/// Rays are quicker through plain copies than through instances, and up to this many extra
/// triangles cost less to build than that saves.
const COPIED_TRIANGLES: usize = 200_000;

/// The bit of a geometry's mask that says that no light gets through it.
pub(crate) const OPAQUE: u32 = 2;

pub(crate) struct Tree {
    pub(crate) bvh: Bvh,
    /// For each geometry id.
    pub(crate) pieces: Vec<Piece>,
    /// For each instance, its object.
    instanced: Vec<usize>,
}

pub(crate) struct Piece {
    /// If it stands in for the shape's own, moved into place.
    copy: Option<Box<Form>>,
    pub(crate) shape: usize,
    /// Unless it is instanced.
    object: usize,
}

impl Piece {
    pub(crate) fn form<'a>(&'a self, scene: &'a Scene) -> &'a Form {
        self.copy.as_deref().unwrap_or(&scene.shapes[self.shape].form)
    }

    fn geometry<'a>(&'a self, scene: &'a Scene, id: usize) -> Geometry<'a> {
        let material = &scene.materials[scene.shapes[self.shape].material];
        let geometry = match self.form(scene) {
            Form::Mesh(mesh) | Form::Lines(mesh) | Form::Points(mesh) => {
                Geometry::triangles(&mesh.positions, &mesh.triangles)
            }
            Form::Spheres(all) => Geometry::spheres(all),
            Form::Cones(all) => Geometry::cones(all),
        };
        let is_clear = material.alpha == Alpha::Blend || is_glass(material);
        let geometry = geometry.id(id as u32).mask(if is_clear { !OPAQUE } else { !0 });
        if material.alpha == Alpha::Opaque && material.double_sided {
            geometry
        } else {
            geometry.cutout()
        }
    }
}

impl Tree {
    /// The scene must be valid.
    pub(crate) fn new(scene: &Scene) -> Result<Self, Error> {
        let mut users = vec![Vec::new(); scene.shapes.len()];
        scene.objects.iter().enumerate().for_each(|(object, it)| users[it.shape].push(object));
        let (mut pieces, mut shared, mut budget) = (Vec::new(), Vec::new(), COPIED_TRIANGLES);
        for (shape, mut users) in
            users.into_iter().enumerate().filter(|it| !is_loose(&scene.shapes[it.0].form))
        {
            let form = &scene.shapes[shape].form;
            let spent = budget.checked_sub(users.len().saturating_sub(1) * form.primitive_count());
            budget = spent.unwrap_or(budget);
            users.retain(|&object| {
                let transform = &scene.objects[object].transform;
                // An instance cannot be flattened, and a mirrored copy would be inside out.
                let is_flat = transform.as_dmat4().determinant() == 0.0;
                let copy = match form {
                    _ if spent.is_some() && *transform == Mat4::IDENTITY => None,
                    Form::Mesh(mesh) if is_flat || spent.is_some() && !is_mirroring(transform) => {
                        Some(Box::new(Form::Mesh(mesh.transformed(transform))))
                    }
                    _ => return true,
                };
                pieces.push(Piece { copy, shape, object });
                false
            });
            shared.extend(
                (!users.is_empty()).then_some((Piece { copy: None, shape, object: 0 }, users)),
            );
        }

        let instance = |(i, (piece, users)): (usize, &(Piece, Vec<usize>))| {
            let transforms: Vec<_> =
                users.iter().map(|&object| scene.objects[object].transform).collect();
            Ok((Arc::new(Bvh::build(&[piece.geometry(scene, pieces.len() + i)])?), transforms))
        };
        let trees: Vec<_> =
            shared.par_iter().enumerate().map(instance).collect::<Result<_, Error>>()?;
        let plain = pieces.iter().enumerate().map(|(id, piece)| piece.geometry(scene, id));
        let instances = trees.iter().map(|(bvh, transforms)| Geometry::instances(bvh, transforms));
        let bvh = Bvh::build(&Vec::from_iter(plain.chain(instances)))?;
        let instanced = shared.iter().flat_map(|it| it.1.iter().copied()).collect();
        pieces.extend(shared.into_iter().map(|it| it.0));
        Ok(Self { bvh, pieces, instanced })
    }

    /// The place in the scene's objects of what was hit.
    pub(crate) fn object(&self, hit: &Hit) -> usize {
        hit.instance
            .map_or(self.pieces[hit.geometry as usize].object, |it| self.instanced[it as usize])
    }
}

/// A scene made ready for rays of your own.
pub struct Caster<'a> {
    scene: &'a Scene,
    tree: Tree,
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

impl<'a> Caster<'a> {
    /// Builds the tree.
    ///
    /// # Errors
    ///
    /// If the scene is not valid, or is past a limit of [`Bvh`].
    pub fn new(scene: &'a Scene) -> Result<Self, Error> {
        if scene.is_valid() {
            Ok(Self { scene, tree: Tree::new(scene)? })
        } else {
            Err(Error::InvalidScene)
        }
    }

    /// The first hit of each ray, on either side of a surface and whatever its material.
    pub fn cast(&self, rays: &[Ray]) -> Vec<Option<Strike>> {
        let strike = |hit @ Hit { t, u, v, primitive, geometry, .. }| {
            let numbers = &self.scene.shapes[self.tree.pieces[geometry as usize].shape].numbers;
            let primitive = *numbers.get(primitive as usize).unwrap_or(&primitive);
            Strike { t, object: self.tree.object(&hit), primitive, u, v }
        };
        let mut strikes = vec![None; rays.len()];
        self.tree.bvh.query().closest_batch_map(rays, &mut strikes, |hit| hit.map(strike));
        strikes
    }
}
