//! Writing files so that a failure never leaves a damaged one, nor costs an earlier one.

mod claims;

pub(crate) use claims::{Claims, Replacements};

use crate::npy;
use anyhow::{Context, Result, anyhow, bail};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// The file that writing to `path` changes, with links followed.
fn destination(path: &Path) -> Result<PathBuf> {
    if is_standard_stream(path) {
        return Ok(path.to_owned());
    }
    if path.is_dir() {
        bail!("{}: it is a folder", path.display());
    }
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let new = || {
        Ok::<_, std::io::Error>(folder.canonicalize()?.join(path.file_name().unwrap_or_default()))
    };
    path.canonicalize()
        .or_else(|_| new())
        .with_context(|| format!("{}: cannot write there", path.display()))
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Or a pipe. Those are to be written to, not replaced.
fn is_device(destination: &Path) -> bool {
    destination.exists() && !destination.is_file()
}

fn buffered(
    sink: &mut dyn Write,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, sink);
    content(&mut sink)?;
    Ok(sink.flush()?)
}

fn failure(path: &Path, error: &anyhow::Error) -> anyhow::Error {
    anyhow!("{}: cannot write it: {}", path.display(), error.root_cause())
}

/// Files that are written beside their destinations, and moved there once all are whole.
#[derive(Default)]
pub(crate) struct Outputs(Vec<(TempPath, PathBuf)>);

impl Outputs {
    pub(crate) fn write(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let destination = destination(path)?;
        let write = || {
            if is_standard_stream(path) {
                return buffered(&mut std::io::stdout().lock(), content);
            }
            if is_device(&destination) {
                return buffered(&mut std::fs::File::create(&destination)?, content);
            }
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            // Its error would name the temporary file.
            let mut file = builder
                .prefix(".durer")
                .tempfile_in(destination.parent().unwrap_or(&destination))
                .map_err(|it| std::io::Error::from(it.kind()))?;
            if let Ok(earlier) = destination.metadata() {
                file.as_file().set_permissions(earlier.permissions())?;
            }
            buffered(file.as_file_mut(), content)?;
            self.0.push((file.into_temp_path(), destination));
            anyhow::Ok(())
        };
        write().map_err(|error| failure(path, &error))
    }

    /// As [`Self::write`], for content that is long in coming. It gathers in a file with no name, so
    /// that nothing is left behind if the process is killed meanwhile.
    pub(crate) fn write_slowly(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let destination = destination(path)?;
        if is_standard_stream(path) || is_device(&destination) {
            return self.write(path, content);
        }
        let gather = || {
            let mut file = tempfile::tempfile_in(destination.parent().unwrap_or(&destination))?;
            buffered(&mut file, content)?;
            file.rewind()?;
            anyhow::Ok(file)
        };
        let mut file = gather().map_err(|error| failure(path, &error))?;
        self.write(path, |sink| Ok(std::io::copy(&mut file, sink).map(drop)?))
    }

    pub(crate) fn write_array<T: npy::Element>(
        &mut self,
        path: &Path,
        shape: &[u64],
        runs: impl IntoIterator<Item = Vec<T>>,
    ) -> Result<()> {
        self.write(path, |sink| npy::write(sink, shape, runs))
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(file, path)| persist(file, &path))
    }
}

fn persist(file: TempPath, path: &Path) -> Result<()> {
    file.persist(path)
        .map_err(|it| it.error)
        .with_context(|| format!("{}: cannot write it", path.display()))
}
