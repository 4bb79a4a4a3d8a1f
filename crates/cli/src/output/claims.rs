//! Making sure that no output replaces an input, or another output of the same call.

use super::{Outputs, destination, is_device, is_standard_stream, persist};
use anyhow::{Result, ensure};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use tempfile::TempPath;

/// The files that a call reads and writes, with links followed.
#[derive(Default)]
pub(crate) struct Claims {
    read: HashSet<PathBuf>,
    written: HashSet<PathBuf>,
}

impl Claims {
    pub(crate) fn reading<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut claims = Self::default();
        claims.read(inputs);
        claims
    }

    pub(crate) fn read<'a>(&mut self, inputs: impl IntoIterator<Item = &'a Path>) {
        self.read.extend(inputs.into_iter().filter_map(|input| input.canonicalize().ok()));
    }

    fn check_unread(&self, real: &Path, output: &Path) -> Result<()> {
        ensure!(!self.read.contains(real), "{}: it would replace an input", output.display());
        Ok(())
    }

    pub(crate) fn write(&mut self, output: &Path) -> Result<()> {
        let real = destination(output)?;
        self.check_unread(&real, output)?;
        let is_device = !is_standard_stream(output) && is_device(&real);
        ensure!(
            is_device || self.written.insert(real),
            "{}: it would replace another output of this call",
            output.display()
        );
        Ok(())
    }
}

/// Outputs that wait to replace a file which a model that is yet to be read may turn out to use.
pub(crate) struct Replacements {
    /// Those that models may read from, if there are several.
    folders: HashSet<PathBuf>,
    waiting: Mutex<Vec<(TempPath, PathBuf)>>,
}

impl Replacements {
    pub(crate) fn among(models: &[PathBuf], root: Option<&Path>) -> Self {
        let own = models
            .iter()
            .skip(1)
            .filter_map(|it| Some(std::path::absolute(it).ok()?.parent()?.to_owned()));
        let all = own.chain(root.filter(|_| models.len() > 1).map(Path::to_owned));
        Self {
            folders: all.filter_map(|it| it.canonicalize().ok()).collect(),
            waiting: Mutex::default(),
        }
    }

    /// As [`Outputs::finish`], but for those that have to wait.
    pub(crate) fn finish(&self, mut outputs: Outputs) -> Result<()> {
        let must_wait = |(_, path): &mut (TempPath, PathBuf)| {
            path.ancestors().any(|it| self.folders.contains(it)) && path.exists()
        };
        self.waiting
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(outputs.0.extract_if(.., must_wait));
        outputs.finish()
    }

    /// Call it once all models are read. It gives an error for each output that cannot take its place.
    pub(crate) fn settle(self, claims: &Claims) -> Vec<anyhow::Error> {
        let waiting = self.waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
        let place = |(file, path): (TempPath, PathBuf)| {
            claims.check_unread(&path, &path).and_then(|()| persist(file, &path))
        };
        waiting.into_iter().map(place).filter_map(Result::err).collect()
    }
}
