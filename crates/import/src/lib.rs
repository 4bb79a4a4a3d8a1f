#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod folder;
mod gltf;
mod images;
mod job;
mod nff;
mod obj;
mod ply;
mod recentre;
mod scd;
mod source;
mod stl;
mod text;
mod textures;

pub use error::Error;
pub use folder::Resolver;
pub use scene;

use folder::Folder;
use job::{CREASE, Job, linear_colors, plain_material};
use scene::{Form, Scene, Shape, Subdivision};
use source::Source;
use std::path::{Path, PathBuf};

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

    /// The format that a file with no name most likely has, by how it starts.
    pub fn guess(bytes: &[u8]) -> Self {
        let start = text::decode(&bytes[..bytes.len().min(4096)]).to_ascii_lowercase();
        let mut words = text::lines(&start).flat_map(|line| text::words(line.1));
        match words.next().unwrap_or_default() {
            first if first.starts_with("gltf") || first.starts_with('{') => Self::Gltf,
            "ply" => Self::Ply,
            first if first == "solid" || start.contains('\0') => Self::Stl,
            first if first.starts_with('(') => Self::Scd,
            _ if words.any(|word| word == "from") => Self::Nff,
            _ => Self::Obj,
        }
    }

    /// The usual one, with no dot.
    pub fn extension(self) -> &'static str {
        ["obj", "gltf", "stl", "ply", "nff", "scd"][self as usize]
    }
}

/// A file that was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// What it holds. It is [valid](Scene::is_valid), and has something to draw.
    pub scene: Scene,
    /// What it was read as.
    pub format: Format,
    /// What had to be left out or could not be found.
    pub warnings: Vec<Error>,
    /// The names of the scenes that a glTF file has, of which [`Options::scene`] picks one.
    pub scenes: Vec<String>,
    /// The other files that were read from the file system.
    pub files: Vec<PathBuf>,
}

/// How models are read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Lets a model use files under this folder too, and not just under its own.
    pub root: Option<PathBuf>,
    /// The name of one of a glTF file's scenes, or its number from 0, instead of the file's choice.
    pub scene: Option<String>,
    /// Leaves materials without their images.
    pub skip_textures: bool,
    /// [Subdivides](Scene::subdivide) the meshes. OBJ and PLY files keep their polygons for that.
    pub subdivision: Subdivision,
}

/// [`Options::load`], with no options.
///
/// # Errors
///
/// As there.
pub fn load(path: &Path) -> Result<Loaded, Error> {
    Options::default().load(path)
}

impl Options {
    /// Reads a model and the files that it names, on the current rayon pool. Those must lie under the
    /// model's own folder or the [`root`](Self::root); nothing else is read, whatever the model says.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is broken, or has nothing to draw.
    pub fn load(&self, path: &Path) -> Result<Loaded, Error> {
        let source = Source::open(path).map_err(|cause| Error::new(path, cause))?;
        self.read(source, path, Folder::around(path, self.root.as_deref())?)
    }

    /// Reads a model from memory. `name` picks the format by its extension, and stands in messages.
    ///
    /// With a `resolver`, nothing is read but through it. It gets names as the model has them, from
    /// the model's folder and with forward slashes, so it must not trust them: they may be absolute,
    /// or hold `..`. Without one, files are looked for as if the model were stored as `name`.
    ///
    /// ```
    /// let model = b"mtllib paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    /// let resolver = |name: &str| match name {
    ///     "paint.mtl" => Ok(b"newmtl red\nKd 1 0 0".to_vec()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// };
    /// let loaded = import::Options::default().load_bytes(model, "flag.obj".as_ref(), Some(&resolver))?;
    /// assert_eq!(loaded.scene.materials[0].color().to_array(), [1.0, 0.0, 0.0]);
    /// # Ok::<(), import::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the model is broken, or has nothing to draw.
    pub fn load_bytes(
        &self,
        bytes: &[u8],
        name: &Path,
        resolver: Option<&Resolver>,
    ) -> Result<Loaded, Error> {
        let folder = match resolver {
            Some(resolver) => Folder::resolved_by(resolver),
            None => Folder::around(name, self.root.as_deref())?,
        };
        self.read(Source::in_memory(bytes).map_err(|cause| Error::new(name, cause))?, name, folder)
    }

    /// Whether polygons are to stay as fans of triangles, from which subdivision gets them back.
    fn keeps_polygons(&self) -> bool {
        self.subdivision.levels > 0 && self.subdivision.scheme != Some(mesh::Scheme::Loop)
    }

    fn read(&self, source: Source, path: &Path, folder: Folder) -> Result<Loaded, Error> {
        let mut job = Job {
            path,
            folder,
            options: self,
            warnings: Vec::new(),
            scenes: Vec::new(),
            fans: Vec::new(),
        };
        let format = Format::of(path).ok_or_else(|| {
            job.error("the extension is not .obj, .gltf, .glb, .stl, .ply, .nff or .scd")
        })?;
        let mut scene = match format {
            Format::Obj => obj::read(source, &mut job)?,
            Format::Gltf => gltf::read(source, &mut job)?,
            Format::Stl => stl::read(source, &mut job)?,
            Format::Ply => ply::read(source, &mut job)?,
            Format::Nff | Format::Scd => {
                let bytes = source.whole().map_err(|cause| job.error(cause))?;
                let mut scene = match format {
                    Format::Nff => nff::read(&text::decode(&bytes), path)?,
                    _ => scd::read(&text::decode(&bytes), path, &job.folder, &mut job.warnings)?,
                };
                job.note_collapsed(scene.shapes.iter_mut().map(tidy).sum());
                scene
            }
        };
        let continues = |shape: &Shape, triangle: usize| {
            let number = shape.numbers.get(triangle).map_or(triangle, |&it| it as usize);
            job.fans.get(number) == Some(&true)
        };
        scene.subdivide(self.subdivision, continues).map_err(|cause| job.error(cause))?;
        if scene.objects.iter().all(|it| scene.shapes[it.shape].form.primitive_count() == 0) {
            // What was left out is then the likely cause.
            let first = job.warnings.first().filter(|_| format != Format::Stl);
            let why = first.map(|it| format!("; {}", it.cause)).unwrap_or_default();
            let error = job.error(format_args!("it has no faces, lines or points to draw{why}"));
            return Err(Error { line: first.and_then(|it| it.line), ..error });
        }
        Ok(Loaded {
            scene,
            format,
            files: job.folder.opened(),
            warnings: job.warnings,
            scenes: job.scenes,
        })
    }
}

/// Gives the number of triangles that had a corner that is not finite.
fn tidy(shape: &mut Shape) -> usize {
    let Form::Mesh(mesh) = &mut shape.form else { return 0 };
    let collapsed = mesh.collapse_non_finite();
    mesh.drop_unused_vertices();
    shape.numbers.truncate(mesh.triangles.len());
    collapsed
}
