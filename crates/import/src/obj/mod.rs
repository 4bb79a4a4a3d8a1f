//! Wavefront OBJ. It has a reader of its own because errors must name their line, positions must be
//! recentred before they are narrowed, and the text is read on all threads.

mod material;
mod mtl;
mod outline;
mod piece;
mod vertices;

use crate::recentre::recentred;
use crate::source::Source;
use crate::textures::Wanted;
use crate::{CREASE, Error, Job, plain_material};
use gmath::{DVec3, Mat4};
use mesh::Mesh;
use outline::{Outline, Part, Run};
use scene::{Form, Node, Object, Scene, Shape};
use std::collections::HashMap;
use std::path::Path;

pub(crate) fn read(source: Source, job: &mut Job) -> Result<Scene, Error> {
    let text = source.into_text().map_err(|cause| job.error(cause))?;
    let (mut geometry, file) = recentred(|origin| {
        let result = outline::read(&text, origin, job.options.keeps_polygons());
        result.map_err(|(at, cause)| job.at(text.0.line_finder()(at), cause))
    })?;
    let mut line_of = text.0.line_finder();
    if let Some(at) = file.first_curve {
        job.warnings.push(job.at(line_of(at), "curves and curved surfaces are not drawn"));
    } else if file.is_cloud {
        job.warn("it has only vertices, which are drawn as points");
    }
    job.warnings.extend(
        file.first_flat.map(|at| Error::at(job.path, line_of(at), "a vertex has no z; drawn at 0")),
    );
    job.note_collapsed(geometry.collapsed);
    job.fans = geometry.fans;

    let mut library = mtl::Library::default();
    for (names, at) in &file.libraries.all {
        for cause in library.read_all(names, job) {
            job.warnings.push(job.at(line_of(*at), cause));
        }
    }
    let (mut scene, mut wanted) =
        (Scene { origin: geometry.origin, ..Scene::default() }, Wanted::new());
    let (mut materials, mut nodes) = (HashMap::new(), HashMap::new());
    generate_normals(&mut geometry.surface, &file.runs);
    let loose =
        file.loose_parts.iter().zip(geometry.loose).map(|(&part, form)| (part, form, vec![]));
    let mut unknown = Vec::new();
    for (part, form, numbers) in surfaces(geometry.surface, &file.runs).into_iter().chain(loose) {
        let is_colored = form.mesh().is_some_and(|it| !it.colors.is_empty());
        let material = *materials.entry(part.material).or_insert_with(|| {
            let found = library.find(&file.materials.all[part.material].0);
            unknown.extend((found.is_none() && part.material > 0).then_some(part.material));
            let found = found.map(|entry| material::convert(entry, &mut wanted));
            scene.materials.push(found.unwrap_or_else(|| plain_material(is_colored)));
            scene.materials.len() - 1
        });
        let node = (part.object + part.group > 0).then(|| {
            *nodes.entry((part.object, part.group)).or_insert_with(|| {
                scene.rig.nodes.push(node(&file, part, scene.origin));
                scene.rig.nodes.len() - 1
            })
        });
        scene.objects.push(Object { node, ..Object::new(scene.shapes.len(), Mat4::IDENTITY) });
        scene.shapes.push(Shape { form, material, numbers });
    }
    unknown.sort_unstable();
    for (name, at) in
        unknown.iter().filter(|_| !library.lacks_file).map(|&it| &file.materials.all[it])
    {
        job.warnings
            .push(job.at(line_of(*at), format!("there is no material `{name}`; drawn in grey")));
    }
    job.attach(wanted, &mut scene, |folder, (library, name)| folder.beside(library).image(name))?;
    Ok(scene)
}

/// The faces alone, flat, as SCD09 scenes use them.
pub(crate) fn read_faces(source: Source, path: &Path) -> Result<Mesh, Error> {
    let text = source.into_text().map_err(|cause| Error::new(path, cause))?;
    let (geometry, _) = outline::read(&text, DVec3::ZERO, false)
        .map_err(|(at, cause)| Error::at(path, text.0.line_finder()(at), cause))?;
    let Mesh { positions, triangles, .. } = geometry.surface;
    Ok(Mesh { positions, triangles, ..Mesh::default() })
}

fn node(file: &Outline, part: Part, origin: DVec3) -> Node {
    let mut names = Vec::from([part.object, part.group].map(|it| &*file.names.all[it].0));
    names.retain(|name| !name.is_empty());
    names.dedup();
    let stance = scene::Stance { translation: origin, ..Default::default() };
    Node { name: names.join("/"), stance, ..Node::default() }
}

/// For the whole file at once, so that they are smooth from one part to the next.
fn generate_normals(mesh: &mut Mesh, runs: &[Run]) {
    let wanting =
        Vec::from_iter(runs.iter().filter_map(|it| Some((it.triangles.clone(), it.smoothing?))));
    if wanting.is_empty() || mesh.triangles.is_empty() {
        return;
    }
    let is_grouped = wanting.iter().any(|it| it.1 != 0);
    let groups = wanting.iter().filter(|_| is_grouped);
    let groups =
        Vec::from_iter(groups.flat_map(|(run, group)| std::iter::repeat_n(*group, run.len())));
    if wanting.len() == runs.len() {
        return mesh.generate_normals_in_groups(&groups, CREASE);
    }
    let mut all = std::mem::take(&mut mesh.triangles);
    let places = wanting.iter().flat_map(|it| it.0.clone());
    mesh.triangles = places.clone().map(|place| all[place]).collect();
    mesh.generate_normals_in_groups(&groups, CREASE);
    places.zip(&mesh.triangles).for_each(|(place, corners)| all[place] = *corners);
    mesh.triangles = all;
}

/// Each part's mesh, and the places of its triangles in the file unless it is the only one.
fn surfaces(mut whole: Mesh, runs: &[Run]) -> Vec<(Part, Form, Vec<u32>)> {
    let (mut places, mut parts) = (HashMap::new(), Vec::<(Part, Vec<_>)>::new());
    for run in runs.iter().filter(|_| !whole.triangles.is_empty()) {
        let place = *places.entry(run.part).or_insert(parts.len());
        parts.extend((place == parts.len()).then(|| (run.part, Vec::new())));
        parts[place].1.push(run.triangles.clone());
    }
    let is_split = parts.len() > 1;
    let meshes = if is_split {
        let all = std::mem::take(&mut whole.triangles);
        let list = |ranges: &[std::ops::Range<usize>]| {
            Vec::from_iter(ranges.iter().map(|it| &all[it.clone()])).concat()
        };
        let lists = parts.iter().map(|it| list(&it.1)).collect();
        drop(all);
        whole.parts(lists)
    } else {
        vec![whole]
    };
    let surface = |((part, ranges), mut mesh): ((Part, Vec<std::ops::Range<usize>>), Mesh)| {
        if part.is_faceted {
            mesh.normals = Vec::new();
        }
        let numbers = ranges.into_iter().filter(|_| is_split).flatten().map(|it| it as u32);
        (part, Form::Mesh(mesh), numbers.collect())
    };
    parts.into_iter().zip(meshes).map(surface).collect()
}
