use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// What is wrong with a file, and where: an error, or a warning. It prints as one line, such as
/// `chair.obj:214: face uses vertex 99999, but the file has 3`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, in a format that has lines.
    pub line: Option<usize>,
    /// What is wrong there.
    pub cause: String,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at(path: &Path, line: usize, cause: impl Display) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        // A cause may quote the file, which must not get to break the line or steer a terminal.
        let text = format!("{}{line}: {}", self.path.display(), self.cause);
        formatter.write_str(&text.replace(char::is_control, "\u{FFFD}"))
    }
}
