//! Finding the files that a model names. Models may be uploads, so their names are not trusted.

use crate::Error;
use crate::source::Source;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Gives the bytes of a file that a model names, or says why not.
pub type Resolver<'a> = dyn Fn(&str) -> io::Result<Vec<u8>> + Sync + 'a;

#[derive(Clone)]
pub(crate) struct Folder<'a> {
    /// What names are relative to.
    base: PathBuf,
    /// What they must lead into, with links followed.
    allowed: Vec<PathBuf>,
    /// If there is one, the file system is not touched.
    resolver: Option<&'a Resolver<'a>>,
    opened: Arc<Mutex<Vec<PathBuf>>>,
}

impl<'a> Folder<'a> {
    pub(crate) fn resolved_by(resolver: &'a Resolver<'a>) -> Self {
        Self {
            base: PathBuf::new(),
            allowed: Vec::new(),
            resolver: Some(resolver),
            opened: Arc::default(),
        }
    }

    pub(crate) fn around(model: &Path, root: Option<&Path>) -> Result<Self, Error> {
        let base =
            model.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new(".")).to_owned();
        let real = |path: &Path| path.canonicalize().map_err(|cause| Error::new(path, cause));
        let allowed =
            [Some(&*base), root].into_iter().flatten().map(real).collect::<Result<_, _>>()?;
        Ok(Self { base, allowed, resolver: None, opened: Arc::default() })
    }

    /// For the names inside a file that was found here.
    pub(crate) fn beside(&self, file: &Path) -> Self {
        Self { base: file.parent().unwrap_or(&self.base).to_owned(), ..self.clone() }
    }

    /// The path and the bytes of what `name` means, whatever its slashes and letter case. Failing
    /// that, as when it is a path on its author's machine, a file of the same name in this folder.
    pub(crate) fn open(&self, name: &str) -> Result<(PathBuf, Source<'static>), String> {
        let tidy = name.replace('\\', "/");
        if let Some(resolver) = self.resolver {
            let path = self.base.join(&tidy);
            let bytes = resolver(&path.to_string_lossy().replace('\\', "/"));
            return Ok((
                path,
                bytes.map_err(|cause| format!("cannot read `{name}`: {cause}"))?.into(),
            ));
        }
        let mut cause = "there is no such file".to_owned();
        for path in [&*tidy, tidy.rsplit('/').next().unwrap_or_default()]
            .map(|it| self.spelled_as_stored(it))
        {
            // Whether a file outside exists is not the model's to learn, so the name alone decides.
            let inside = |path: &Path| self.allowed.iter().any(|allowed| path.starts_with(allowed));
            match path.ancestors().find_map(|it| it.canonicalize().ok()) {
                Some(real) if !inside(&real) => {
                    cause = "it is outside the model's folder; --root DIR allows that".into()
                }
                _ => match Source::open(&path) {
                    Ok(source) => {
                        self.opened
                            .lock()
                            .unwrap_or_else(PoisonError::into_inner)
                            .push(path.clone());
                        return Ok((path, source));
                    }
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(error) => cause = error.to_string(),
                },
            }
        }
        Err(format!("cannot read `{name}`: {cause}"))
    }

    /// The name for messages and the bytes of an image.
    pub(crate) fn image(&self, name: &str) -> Result<(String, Vec<u8>), String> {
        let bytes = self.open(name)?.1.into_bytes();
        Ok((format!("`{name}`"), bytes.map_err(|cause| format!("cannot read `{name}`: {cause}"))?))
    }

    /// The files that have been found on the file system.
    pub(crate) fn opened(&self) -> Vec<PathBuf> {
        let mut paths = self.opened.lock().unwrap_or_else(PoisonError::into_inner).clone();
        paths.sort();
        paths.dedup();
        paths
    }

    fn spelled_as_stored(&self, name: &str) -> PathBuf {
        Path::new(name).components().fold(self.base.clone(), |path, part| {
            let (exact, wanted) =
                (path.join(part), part.as_os_str().to_string_lossy().to_lowercase());
            if exact.exists() {
                return exact;
            }
            let names =
                path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
            names
                .filter(|it| it.to_string_lossy().to_lowercase() == wanted)
                .min()
                .map_or(exact, |it| path.join(it))
        })
    }
}
