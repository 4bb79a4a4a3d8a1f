use anyhow::Result;
use scene::Scene;
use std::path::PathBuf;

/// What every command that reads a model takes.
#[derive(clap::Args)]
pub(crate) struct Common {
    /// The model: .obj, .gltf, .glb, .stl, .ply, .nff or .scd
    pub(crate) file: PathBuf,

    /// Also let the model use files under this folder, not just under its own
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Which of a glTF file's scenes, by name or by number from 0 [default: the file's choice]
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,

    #[command(flatten)]
    pub(crate) threads: Threads,
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn run(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
    }
}

impl Common {
    /// Reads the model, and prints any warnings.
    pub(crate) fn load(&self) -> Result<Scene> {
        let loaded = self.load_quietly()?;
        loaded.warnings.iter().for_each(|warning| crate::report("warning", warning));
        Ok(loaded.scene)
    }

    pub(crate) fn load_quietly(&self) -> Result<import::Loaded> {
        let (root, scene) = (self.root.clone(), self.scene.clone());
        Ok(import::Options { root, scene, skip_textures: false }.load(&self.file)?)
    }

    /// To put before an error about the model.
    pub(crate) fn name(&self) -> String {
        self.file.display().to_string()
    }
}
