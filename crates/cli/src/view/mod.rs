//! `durer view`: a model in a window.

#[cfg(feature = "view")]
mod caption;
#[cfg(feature = "view")]
mod orbit;
#[cfg(feature = "view")]
mod viewer;
#[cfg(feature = "view")]
mod window;

use crate::common::Reading;
use crate::manner::Manner;
use anyhow::Result;
use std::path::PathBuf;

const CONTROLS: &str = "Controls:
  Drag, or the arrow keys      Orbit
  Right-drag, or Shift-drag    Pan
  The wheel, + and -           Zoom
  E                            Switch the engine
  1 to 9, 0 and B              Pick a view; Tab goes to the next
  Space                        Play or pause the animation
  R                            Go back to the first camera
  Q or Escape                  Quit

Example:
  durer view chair.obj --show wireframe";

/// Look at a model in a window, if `durer` was built with the feature `view`
#[derive(clap::Args)]
#[command(after_help = CONTROLS)]
pub(crate) struct View {
    /// The model: .obj, .gltf, .glb, .stl, .ply, .nff or .scd, or - for standard input
    file: PathBuf,

    /// The size of the window
    #[arg(long, value_name = "WxH", default_value = "960x720", value_parser = crate::values::size)]
    size: [u32; 2],

    #[command(flatten)]
    pub(crate) manner: Manner,

    #[command(flatten)]
    reading: Reading,
}

impl View {
    #[cfg(feature = "view")]
    pub(crate) fn run(&self) -> Result<()> {
        use anyhow::Context;
        // Windows belong to the main thread on macOS, so the work cannot move into a pool.
        self.reading.threads.make_global()?;
        let display = window::connect()?;
        let loaded = self.reading.load(&self.file, false)?;
        loaded.warnings.iter().for_each(|warning| crate::progress::report("warning", warning));
        let name = self.file.display().to_string();
        let viewer = viewer::Viewer::new(loaded, &self.manner, self.size).context(name.clone())?;
        window::run(display, viewer, &name, self.size)
    }

    #[cfg(not(feature = "view"))]
    pub(crate) fn run(&self) -> Result<()> {
        anyhow::bail!(
            "this `durer` was built without its window; install it with `--features view`"
        )
    }
}
