//! The options that several commands share.

use crate::output::is_standard_stream;
use anyhow::{Context, Result};
use std::io::Read;
use std::path::{Path, PathBuf};

/// How every command reads a model.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// Also let a model use files under this folder, not just under its own
    #[arg(long, value_name = "DIR")]
    pub(crate) root: Option<PathBuf>,

    /// Which of a glTF file's scenes, by name or by number from 0 [default: the file's choice]
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,

    /// The format of standard input [default: by how it starts]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = ["obj", "gltf", "glb", "stl", "ply", "nff", "scd"])]
    input_format: Option<String>,

    /// Smooth the meshes by subdividing them this many times
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    subdivide: u32,

    /// How to subdivide [default: loop for triangles alone, otherwise catmull-clark]
    #[arg(long, value_enum, ignore_case = true, requires = "subdivide")]
    scheme: Option<Scheme>,

    #[command(flatten)]
    pub(crate) threads: Threads,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scheme {
    Loop,
    CatmullClark,
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Sets up the pool that all work runs on.
    pub(crate) fn make_global(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .build_global()?)
    }

    /// Works inside that pool, which spares each parallel step a change of thread.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.make_global()?;
        rayon::scope(|_| work())
    }
}

impl Reading {
    /// Reads a model, or standard input for `-`.
    pub(crate) fn load(&self, file: &Path, skip_textures: bool) -> Result<import::Loaded> {
        let scheme = self.scheme.map(|it| match it {
            Scheme::Loop => scene::mesh::Scheme::Loop,
            Scheme::CatmullClark => scene::mesh::Scheme::CatmullClark,
        });
        let subdivision = scene::Subdivision { levels: self.subdivide, scheme };
        let options = import::Options {
            root: self.root.clone(),
            scene: self.scene.clone(),
            skip_textures,
            subdivision,
        };
        if !is_standard_stream(file) {
            return Ok(options.load(file)?);
        }
        let mut bytes = Vec::new();
        std::io::stdin()
            .take(4 << 30)
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
        let extension =
            self.input_format.as_deref().unwrap_or(import::Format::guess(&bytes).extension());
        let name = self.root.clone().unwrap_or_default().join("stdin").with_extension(extension);
        // It has no folder of its own, and the working one is not its to read.
        let refuse = |_: &str| {
            Err(std::io::Error::other("standard input has no folder; --root DIR gives it one"))
        };
        Ok(options.load_bytes(&bytes, &name, self.root.is_none().then_some(&refuse))?)
    }
}
