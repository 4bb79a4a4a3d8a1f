//! The paths of outputs, with `{name}` and `{frame}` in them.

use crate::output::is_standard_stream;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(super) struct Template {
    text: String,
    parts: Vec<Part>,
}

#[derive(Clone, PartialEq)]
enum Part {
    Text(String),
    Name,
    /// Padded with zeros to this many digits.
    Frame(u8),
}

impl std::str::FromStr for Template {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut pieces = text.split('{');
        let mut parts = vec![Part::Text(pieces.next().unwrap_or_default().into())];
        for piece in pieces {
            let (part, rest) = match piece.split_once('}') {
                Some(("name", rest)) => (Part::Name, rest),
                Some(("frame", rest)) => (Part::Frame(0), rest),
                Some((field, rest)) if let Some(width) = field.strip_prefix("frame:") => {
                    let width = width.trim_end_matches('d').parse().ok().filter(|&it| it <= 20);
                    (
                        Part::Frame(width.ok_or("expected {frame}, or a width as in {frame:04}")?),
                        rest,
                    )
                }
                _ => (Part::Text("{".into()), piece),
            };
            parts.extend([part, Part::Text(rest.into())]);
        }
        Ok(Self { text: text.into(), parts })
    }
}

impl std::fmt::Display for Template {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

impl Template {
    pub(super) fn has_name(&self) -> bool {
        self.parts.contains(&Part::Name)
    }

    pub(super) fn has_frame(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Frame(_)))
    }

    /// Makes the folders of one of its paths, if they are named after the model or the frame.
    pub(super) fn make_folders(&self, path: &Path) -> std::io::Result<()> {
        let later = self.parts.iter().skip_while(|part| matches!(part, Part::Text(_)));
        if later
            .into_iter()
            .any(|part| matches!(part, Part::Text(text) if text.contains(std::path::is_separator)))
        {
            return path.parent().map_or(Ok(()), std::fs::create_dir_all);
        }
        Ok(())
    }

    pub(super) fn path(&self, model: &Path, frame: usize) -> PathBuf {
        let stem =
            model.file_stem().filter(|_| !is_standard_stream(model)).unwrap_or(OsStr::new("stdin"));
        // A name must stay a name, and not lead to another folder or to standard output.
        let stem =
            if [".", "..", "-"].iter().any(|it| stem == *it) { OsStr::new("_") } else { stem };
        let mut path = OsString::new();
        for part in &self.parts {
            match part {
                Part::Text(text) => path.push(text),
                Part::Name => path.push(stem),
                Part::Frame(width) => path.push(format!("{frame:00$}", usize::from(*width))),
            }
        }
        path.into()
    }
}
