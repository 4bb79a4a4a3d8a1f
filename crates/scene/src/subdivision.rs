//! A scene's meshes as the control meshes of smooth surfaces.

use crate::{Form, Material, Scene, Shape};
use gmath::Vec4;
use mesh::{Cage, Error, MAX_SUBDIVIDED, Mesh, Polygons, Scheme};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// How a scene is subdivided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subdivision {
    /// How many steps. None leaves the scene as it is.
    pub levels: u32,
    /// Otherwise Loop's for a surface of triangles alone, and Catmull and Clark's for any other.
    pub scheme: Option<Scheme>,
}

/// The control meshes of shapes that make one surface. [`Scene::pose`] bends these, and subdivides again.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    /// Each shape, its control mesh, and how many of its triangles each polygon has.
    pub(crate) parts: Vec<(usize, Mesh, Vec<usize>)>,
    scheme: Scheme,
    levels: u32,
}

impl Scene {
    /// Subdivides its triangle meshes, as [`Cage`] does. Shapes that are placed alike count as one
    /// surface, so it runs smoothly from one material to the next.
    ///
    /// Polygons are given as fans: `continues` tells whether a triangle of a shape only adds its third
    /// corner to the polygon of the one before.
    ///
    /// # Errors
    ///
    /// If the scheme does not take its polygons, or there would be more than [`MAX_SUBDIVIDED`]
    /// triangles, not counting copies. The scene is then unchanged.
    pub fn subdivide(
        &mut self,
        Subdivision { levels, scheme }: Subdivision,
        continues: impl Fn(&Shape, usize) -> bool,
    ) -> Result<(), Error> {
        if levels == 0 {
            return Ok(());
        }
        let mut placings = vec![Vec::new(); self.shapes.len()];
        for object in &self.objects {
            placings[object.shape].push(object.transform.to_cols_array().map(f32::to_bits));
        }
        let mut surfaces = BTreeMap::<_, Vec<_>>::new();
        for ((index, shape), placing) in self.shapes.iter().enumerate().zip(placings) {
            let Form::Mesh(mesh) = &shape.form else { continue };
            let triangles = Vec::from_iter(0..mesh.triangles.len());
            let fans = triangles.chunk_by(|_, &next| continues(shape, next)).map(<[_]>::len);
            surfaces.entry(placing).or_default().push((index, Mesh::default(), fans.collect()));
        }
        let control = |parts: Vec<(usize, Mesh, Vec<usize>)>| {
            let has_polygons = parts.iter().flat_map(|it| &it.2).any(|&it| it > 1);
            let usual = if has_polygons { Scheme::CatmullClark } else { Scheme::Loop };
            match scheme.unwrap_or(usual) {
                Scheme::Loop if has_polygons => Err(Error::NotTriangles),
                scheme => Ok(Control { parts, scheme, levels }),
            }
        };
        let mut controls = surfaces.into_values().map(control).collect::<Result<Vec<_>, _>>()?;
        let counts = controls.iter().flat_map(|it| {
            it.parts
                .iter()
                .flat_map(|part| &part.2)
                .map(|fan| it.scheme.triangle_count(fan + 2, levels))
        });
        if counts.fold(0, u64::saturating_add) > MAX_SUBDIVIDED {
            return Err(Error::TooManyFaces);
        }
        controls.iter_mut().for_each(|control| control.swap(&mut self.shapes));
        refine(&controls, &mut self.shapes, &self.materials)?;
        let bent = std::collections::HashSet::<_>::from_iter(
            self.rig.deformations.iter().map(|it| it.shape),
        );
        controls.retain(|it| it.parts.iter().any(|part| bent.contains(&part.0)));
        self.rig.controls = controls;
        Ok(())
    }
}

/// Gives the shapes of some `controls` their subdivided meshes.
pub(crate) fn refine(
    controls: &[Control],
    shapes: &mut [Shape],
    materials: &[Material],
) -> Result<(), Error> {
    let surfaces = controls.par_iter().map(Control::surface).collect::<Result<Vec<_>, _>>()?;
    let parts = controls.iter().flat_map(|it| &it.parts).zip(surfaces.into_iter().flatten());
    for ((shape, ..), mesh) in parts.collect::<Vec<_>>() {
        let shape = &mut shapes[*shape];
        (shape.form, shape.numbers) = (Form::Mesh(mesh), Vec::new());
        shape.add_tangents(&materials[shape.material]);
    }
    Ok(())
}

impl Control {
    /// Has the shapes hold the control meshes, or give them back.
    pub(crate) fn swap(&mut self, shapes: &mut [Shape]) {
        for (shape, control, _) in &mut self.parts {
            if let Form::Mesh(mesh) = &mut shapes[*shape].form {
                std::mem::swap(mesh, control);
            }
        }
    }

    /// The subdivided mesh of each part.
    fn surface(&self) -> Result<Vec<Mesh>, Error> {
        let (mut all, mut faces, mut counts) = (Mesh::default(), Polygons::default(), Vec::new());
        for (_, mesh, fans) in &self.parts {
            let (first, mut rest, mut count) = (all.positions.len(), &mesh.triangles[..], 0);
            append(&mut all.uvs, first, &mesh.uvs, Default::default());
            append(&mut all.second_uvs, first, &mesh.second_uvs, Default::default());
            append(&mut all.colors, first, &mesh.colors, Vec4::ONE);
            all.positions.extend(&mesh.positions);
            let mut outline = Vec::new();
            for fan in fans.iter().filter_map(|&it| rest.split_off(..it)) {
                outline.clear();
                outline.extend(fan[0][..2].iter().chain(fan.iter().map(|it| &it[2])));
                // Exporters leave edges of no length, which would pinch the surface.
                let at = |vertex: &u32| mesh.positions[*vertex as usize];
                outline.dedup_by_key(|it| at(it));
                outline.truncate(
                    outline.len() - usize::from(at(&outline[0]) == at(&outline[outline.len() - 1])),
                );
                if outline.len() >= 3 {
                    faces.corners.extend(outline.iter().map(|it| it + first as u32));
                    faces.close(1, outline.len() as u32);
                    count += self.scheme.triangle_count(outline.len(), self.levels) as usize;
                }
            }
            counts.push(count);
        }
        let count = all.positions.len();
        all.uvs.resize(if all.uvs.is_empty() { 0 } else { count }, Default::default());
        all.second_uvs
            .resize(if all.second_uvs.is_empty() { 0 } else { count }, Default::default());
        all.colors.resize(if all.colors.is_empty() { 0 } else { count }, Vec4::ONE);

        let whole = Cage::new(&all, &faces)?.subdivided(self.scheme, self.levels)?.into_mesh();
        if counts.len() == 1 {
            return Ok(vec![whole]);
        }
        let mut rest = &whole.triangles[..];
        Ok(whole.parts(
            counts.iter().map(|&it| rest.split_off(..it).unwrap_or_default().to_vec()).collect(),
        ))
    }
}

/// Adds any `values` at the place `first`, with `blank`s for the meshes before that had none.
fn append<T: Copy>(list: &mut Vec<T>, first: usize, values: &[T], blank: T) {
    if !values.is_empty() {
        list.resize(first, blank);
        list.extend(values);
    }
}
