//! The gallery, the golden images that pin it down, and the jobs that strain the command.

pub mod gallery;
pub mod golden;
pub mod growth;
pub mod hashes;
mod page;

use std::path::{Path, PathBuf};

/// A path from the root of the workspace.
pub fn in_workspace(path: &str) -> PathBuf {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own).join(path)
}
