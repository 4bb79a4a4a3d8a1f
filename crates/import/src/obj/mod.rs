//! Wavefront OBJ. It has a reader of its own because errors must name their line, and positions
//! must be read as f64 and recentred before they are narrowed.

mod mtl;
mod statements;

use crate::folder::Folder;
use crate::{CREASE, Problem, images, origin_for, plain_material};
use gmath::{DVec3, Vec3};
use mesh::Mesh;
use scene::{Form, Scene, Shape};
use statements::{ABSENT, Statements};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) fn read(
    source: &str,
    path: &Path,
    folder: &Folder,
    warnings: &mut Vec<Problem>,
) -> Result<Scene, Problem> {
    let file =
        Statements::parse(source, false).map_err(|(line, cause)| Problem::at(path, line, cause))?;
    if let Some(line) = file.first_skipped.filter(|_| !file.faces.is_empty()) {
        warnings.push(Problem::at(path, line, "points, lines and curves are not drawn"));
    }
    let origin = origin_for(file.corners.iter().map(|corner| file.positions[corner[0] as usize]));
    let mut scene = Scene { origin, ..Scene::default() };

    let mut library = mtl::Library::default();
    for (line, names) in &file.libraries {
        library.read_all(names, folder, warnings, |cause| Problem::at(path, *line, cause));
    }
    let mut textures = Vec::new();
    for (line, name) in &file.materials {
        let found = library.material(name, &mut textures);
        if found.is_none() && *line > 0 && library.is_whole {
            warnings.push(Problem::at(
                path,
                *line,
                format!("there is no material `{name}`; drawn in grey"),
            ));
        }
        let mut material = found.unwrap_or_else(plain_material);
        if found.is_none() && !file.colors.is_empty() {
            material.base.color = Vec3::ONE;
        }
        scene.materials.push(material);
    }
    let fetch = |(library, name): &(PathBuf, String)| {
        folder.beside(library).open(name).map(|it| (format!("`{name}`"), it.1))
    };
    warnings.extend(
        images::attach(&mut scene, &textures, fetch).iter().map(|cause| Problem::new(path, cause)),
    );
    shapes(&file, scene.origin).into_iter().for_each(|shape| scene.add_shape(shape));
    Ok(scene)
}

/// The faces alone, flat, as SCD09 scenes use them. Their vertices may have two coordinates.
pub(crate) fn read_faces(source: &str, path: &Path) -> Result<Mesh, Problem> {
    let file =
        Statements::parse(source, true).map_err(|(line, cause)| Problem::at(path, line, cause))?;
    let mut mesh = Mesh {
        positions: file.positions.iter().map(|it| it.as_vec3()).collect(),
        ..Mesh::default()
    };
    let vertices = Vec::from_iter(file.corners.iter().map(|corner| corner[0]));
    for face in &file.faces {
        mesh.add_polygon(&vertices[face.corners.start as usize..face.corners.end as usize]);
    }
    Ok(mesh)
}

/// One shape for each material and way of shading.
fn shapes(file: &Statements, origin: DVec3) -> Vec<Shape> {
    let mut parts = vec![(Mesh::default(), Vec::new()); file.groups.len()];
    // Most positions are used in one way only, which is then found without hashing.
    let (mut first_use, mut other_uses) =
        (vec![([ABSENT; 3], 0); file.positions.len()], HashMap::new());
    let (mut vertices, mut triangles) = (Vec::new(), 0u32);
    for face in &file.faces {
        let (mesh, numbers) = &mut parts[face.group as usize];
        vertices.clear();
        for &corner in &file.corners[face.corners.start as usize..face.corners.end as usize] {
            let (key, first) =
                ([face.group, corner[1], corner[2]], &mut first_use[corner[0] as usize]);
            if first.0[0] == ABSENT {
                *first = (key, file.add_vertex(corner, origin, face.group, mesh));
            }
            vertices.push(match first.0 == key {
                true => first.1,
                false => *other_uses
                    .entry((corner[0], key))
                    .or_insert_with(|| file.add_vertex(corner, origin, face.group, mesh)),
            });
        }
        mesh.add_polygon(&vertices);
        let added = mesh.triangles.len() - numbers.len();
        numbers.extend((triangles..).take(added));
        triangles += added as u32;
    }
    let shape = |((mut mesh, numbers), group): ((Mesh, _), &statements::Group)| {
        if !group.has_normals && !group.faceted {
            mesh.generate_normals(CREASE);
        }
        Shape { form: Form::Mesh(mesh), material: group.material, numbers }
    };
    parts.into_iter().zip(&file.groups).map(shape).collect()
}

impl Statements {
    fn add_vertex(
        &self,
        [position, uv, normal]: [u32; 3],
        origin: DVec3,
        group: u32,
        mesh: &mut Mesh,
    ) -> u32 {
        mesh.positions.push((self.positions[position as usize] - origin).as_vec3());
        if !self.uvs.is_empty() {
            mesh.uvs.push(self.uvs.get(uv as usize).copied().unwrap_or_default());
        }
        if self.groups[group as usize].has_normals {
            mesh.normals.push(self.normals[normal as usize]);
        }
        if !self.colors.is_empty() {
            mesh.colors.push(self.colors.get(position as usize).unwrap_or(&Vec3::ONE).extend(1.0));
        }
        mesh.positions.len() as u32 - 1
    }
}
