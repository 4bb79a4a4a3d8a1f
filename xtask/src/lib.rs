//! The gallery, and the golden images that pin it down.

pub mod gallery;
pub mod golden;
mod page;

use std::path::{Path, PathBuf};

/// A path from the root of the workspace.
pub fn in_workspace(path: &str) -> PathBuf {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own).join(path)
}
