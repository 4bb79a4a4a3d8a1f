//! Model files to [`Scene`]s: Wavefront OBJ with MTL, glTF 2.0 and GLB, STL, PLY, NFF and SCD09.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("square.obj");
//! std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")?;
//! let loaded = import::load(&path, None)?;
//! assert_eq!(loaded.scene.triangle_count(), 2);
//! assert!(loaded.warnings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod folder;
mod gltf;
mod images;
mod nff;
mod obj;
mod ply;
mod problem;
mod scd;
mod stl;
mod text;

pub use folder::Resolver;
pub use problem::Problem;
pub use scene;

use folder::Folder;
use gmath::{DVec3, Vec3};
use scene::{Form, Scene};
use std::borrow::Cow;
use std::path::Path;

/// Where a file has no normals, faces that meet at more than this angle get a sharp edge.
const CREASE: f32 = std::f32::consts::FRAC_PI_4;

/// The kinds of file that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.obj`
    Obj,
    /// `.gltf` and `.glb`
    Gltf,
    /// `.stl`
    Stl,
    /// `.ply`
    Ply,
    /// `.nff`
    Nff,
    /// `.scd`
    Scd,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "obj" => Some(Self::Obj),
            "gltf" | "glb" => Some(Self::Gltf),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "nff" => Some(Self::Nff),
            "scd" => Some(Self::Scd),
            _ => None,
        }
    }
}

/// A file that was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// What it holds. It is [valid](Scene::is_valid), and has something to draw.
    pub scene: Scene,
    /// What had to be left out or could not be found.
    pub warnings: Vec<Problem>,
}

/// Reads a model and the files that it names. Those must lie under the model's own folder, or under
/// `root` if one is given; nothing else is read, whatever the model says.
///
/// # Errors
///
/// If the file cannot be read, is broken, or has nothing to draw.
pub fn load(path: &Path, root: Option<&Path>) -> Result<Loaded, Problem> {
    let bytes = folder::read(path).map_err(|cause| Problem::new(path, cause))?;
    read(bytes.into(), path, &Folder::around(path, root)?)
}

/// Reads a model from memory. `name` picks the format by its extension, and stands in messages.
///
/// Nothing is read but through `resolver`. It gets names as the model has them, from the model's
/// folder and with forward slashes, so it must not trust them: they may be absolute, or hold `..`.
///
/// ```
/// let model = b"mtllib paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
/// let loaded = import::load_bytes(model, "flag.obj".as_ref(), &|name| match name {
///     "paint.mtl" => Ok(b"newmtl red\nKd 1 0 0".to_vec()),
///     _ => Err(std::io::ErrorKind::NotFound.into()),
/// })?;
/// assert_eq!(loaded.scene.materials[loaded.scene.shapes[0].material].base.color.y, 0.0);
/// # Ok::<(), import::Problem>(())
/// ```
///
/// # Errors
///
/// If the model is broken, or has nothing to draw.
pub fn load_bytes(bytes: &[u8], name: &Path, resolver: &Resolver) -> Result<Loaded, Problem> {
    read(bytes.into(), name, &Folder::resolved_by(resolver))
}

fn read(bytes: Cow<[u8]>, path: &Path, folder: &Folder) -> Result<Loaded, Problem> {
    let problem = |cause: &dyn std::fmt::Display| Problem::new(path, cause);
    let format = Format::of(path).ok_or_else(|| {
        problem(&"the extension is not .obj, .gltf, .glb, .stl, .ply, .nff or .scd")
    })?;
    let mut warnings = Vec::new();
    let mut scene = match format {
        Format::Obj => obj::read(&text::decode(&bytes), path, folder, &mut warnings)?,
        Format::Gltf => gltf::read(&bytes, path, folder, &mut warnings)?,
        Format::Stl => stl::read(&bytes, path, &mut warnings)?,
        Format::Ply => ply::read(&bytes, path, folder, &mut warnings)?,
        Format::Nff => nff::read(&text::decode(&bytes), path)?,
        Format::Scd => scd::read(&text::decode(&bytes), path, folder, &mut warnings)?,
    };
    drop(bytes);
    let meshes = scene.shapes.iter_mut().filter_map(|shape| match &mut shape.form {
        Form::Mesh(mesh) => Some((mesh, &mut shape.numbers)),
        _ => None,
    });
    let mut dropped = 0;
    for (mesh, numbers) in meshes {
        dropped += mesh.tidy();
        numbers.truncate(mesh.triangles.len());
    }
    if dropped > 0 {
        warnings.push(problem(&format_args!(
            "triangles left out for a corner that is not finite: {dropped}"
        )));
    }
    if scene.objects.iter().all(|object| scene.shapes[object.shape].form.primitive_count() == 0) {
        // In a scene file, what was left out is then the likely cause.
        let first = warnings.first().filter(|_| format == Format::Scd);
        let why = first.map_or("points and lines are not supported", |it| &it.cause);
        let line = first.and_then(|it| it.line);
        return Err(Problem { line, ..problem(&format_args!("it has no faces to draw; {why}")) });
    }
    Ok(Loaded { scene, warnings })
}

/// What a surface is made of when its file does not say.
fn plain_material() -> scene::Material {
    shade::Material::pbr(Vec3::splat(0.75), 0.0, 0.5).into()
}

/// The scene of a file that is one mesh and no more.
fn scene_of(mesh: mesh::Mesh, origin: DVec3) -> Scene {
    let (mut scene, mut material) = (Scene { origin, ..Scene::default() }, plain_material());
    if !mesh.colors.is_empty() {
        material.base.color = Vec3::ONE;
    }
    scene.add(Form::Mesh(mesh), material);
    scene
}

/// Where to put the origin for a model with these points: at zero, unless that is so far away that
/// an f32 would lose the model's details.
fn origin_for(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (min, max) = (points.filter(|point| point.is_finite()))
        .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), it| (min.min(it), max.max(it)));
    let center = 0.5 * (min + max);
    let is_far = center.abs().max_element() > 16.0 * (max - min).max_element();
    if is_far && center.is_finite() { center } else { DVec3::ZERO }
}
