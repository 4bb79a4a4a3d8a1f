//! glTF 2.0 and GLB.
//!
//! The `gltf` crate is not used: its readers panic on files that break the rules, its types refuse
//! what extensions change, and it needs each buffer whole in memory, to be copied again.

mod accessor;
mod compression;
mod document;
mod material;
mod motion;
mod nodes;
mod objects;
mod primitive;
mod schema;

use crate::recentre::origin_for;
use crate::source::Source;
use crate::{Error, Job};
use document::{Document, SUPPORTED};
use gmath::{Bounds, DVec3};
use scene::{Morph, Scene};

pub(crate) fn read(source: Source, job: &mut Job) -> Result<Scene, Error> {
    let mut scene = Scene::default();
    let read = || {
        let document = Document::open(source, &job.folder)?;
        let tree = document.tree(job.options.scene.as_deref())?;
        document.add_nodes(&tree, &mut scene)?;
        let mut rest = document.add_objects(&tree, &mut scene)?;
        scene.rig.animations = document.animations(&tree, &mut rest.causes);
        Ok::<_, String>((document, rest))
    };
    let (document, rest) = read().map_err(|cause| job.error(cause))?;
    let root = &document.root;
    job.scenes = root.scenes.iter().map(|it| it.name.clone().unwrap_or_default()).collect();
    job.note_collapsed(rest.collapsed);
    rest.causes.into_iter().for_each(|cause| job.warn(cause));
    job.attach(rest.images, &mut scene, |folder, &index| document.image(index, folder))?;
    let unknown = root
        .extensions_used
        .iter()
        .map(String::as_str)
        .filter(|it| !SUPPORTED.contains(it) && !it.starts_with("KHR_xmp"));
    if let unknown @ [_, ..] = &Vec::from_iter(unknown)[..] {
        job.warn(format_args!("drawn without its {}", unknown.join(", ")));
    }
    drop(document);
    settle(&mut scene, &rest.bounds);
    Ok(scene)
}

/// Puts all in the file's own pose, near the origin.
fn settle(scene: &mut Scene, bounds: &[Option<Bounds>]) {
    for deformation in &mut scene.rig.deformations {
        let Some(mesh) = scene.shapes[deformation.shape].form.mesh() else { continue };
        let tangents = mesh.tangents.iter().map(|it| it.truncate()).collect();
        deformation.rest =
            Morph { positions: mesh.positions.clone(), normals: mesh.normals.clone(), tangents };
    }
    scene.pose(&[], 0.0);
    let measured = |(shape, known): (&scene::Shape, &Option<Bounds>)| {
        known.unwrap_or_else(|| shape.form.bounds())
    };
    let bounds = Vec::from_iter(scene.shapes.iter().zip(bounds).map(measured));
    let placed = scene.objects.iter().map(|it| bounds[it.shape].transformed(&it.transform));
    let all = placed.fold(Bounds::EMPTY, Bounds::union);
    scene.origin = origin_for(all);
    if scene.origin != DVec3::ZERO {
        scene.pose(&[], 0.0);
    }
}
