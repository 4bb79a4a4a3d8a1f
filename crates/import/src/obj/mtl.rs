//! The statements of an OBJ file's material libraries.

use crate::{Error, Job, text};
use gmath::Vec3;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The statements that give a colour or a number.
const VALUES: [&str; 10] = ["kd", "ks", "ke", "ns", "ni", "d", "tr", "illum", "pr", "pm"];

/// Those that name an image.
const MAPS: [&str; 10] = [
    "bump", "map_bump", "norm", "map_kn", "map_kd", "map_ks", "map_ke", "map_d", "map_pr", "map_pm",
];

#[derive(Default)]
pub(super) struct Library {
    entries: HashMap<String, Entry>,
    /// Each name in lower case, and as it was first written.
    spellings: HashMap<String, String>,
    pub(super) lacks_file: bool,
    read: HashSet<PathBuf>,
}

/// A material's statements, by their keyword in lower case.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) values: HashMap<&'static str, Vec3>,
    pub(super) maps: HashMap<&'static str, TextureLine>,
}

pub(super) struct TextureLine {
    /// The library that names it, and the name.
    pub(super) file: (PathBuf, String),
    pub(super) is_clamped: bool,
    pub(super) offset: Vec3,
    pub(super) scale: Vec3,
    pub(super) bump_scale: Vec3,
}

impl Library {
    /// Reads what a `mtllib` line names: one file with spaces in its name, or else several. It gives
    /// the causes for those that cannot be read.
    pub(super) fn read_all(&mut self, names: &str, job: &mut Job) -> Vec<String> {
        let is_list =
            names.to_lowercase().matches(".mtl").count() > 1 && job.folder.open(names).is_err();
        let names = if is_list { names.split_whitespace().collect() } else { vec![names] };
        let results = names.iter().map(|name| self.read_file(name.trim_matches('"'), job));
        let causes = results.filter_map(Result::err);
        let causes =
            Vec::from_iter(causes.map(|it| format!("{it}; its materials are drawn in grey")));
        self.lacks_file |= !causes.is_empty();
        causes
    }

    fn read_file(&mut self, name: &str, job: &mut Job) -> Result<(), String> {
        let (path, source) = job.folder.open(name)?;
        if self.read.insert(path.clone()) {
            let mut current = String::new();
            for (line, statement) in text::lines(&text::decode(&source.whole()?)) {
                let error = self.read(statement.trim(), &mut current, &path).err();
                job.warnings.extend(error.map(|cause| Error::at(&path, line, cause)));
            }
        }
        Ok(())
    }

    fn read(
        &mut self,
        statement: &str,
        current: &mut String,
        library: &Path,
    ) -> Result<(), String> {
        let (keyword, rest) = split(statement);
        let (keyword, rest) =
            (keyword.to_ascii_lowercase(), rest.split(" #").next().unwrap_or_default().trim());
        if keyword == "newmtl" {
            rest.clone_into(current);
            self.entries.insert(rest.to_owned(), Entry::default());
            self.spellings.entry(rest.to_lowercase()).or_insert_with(|| rest.to_owned());
        }
        let Some(entry) = self.entries.get_mut(current) else { return Ok(()) };
        if let Some(keyword) = VALUES.into_iter().find(|it| *it == keyword) {
            let mut words = text::words(rest).filter(|it| !it.eq_ignore_ascii_case("-halo"));
            let first = words.next();
            let channels =
                [first, words.next().or(first), words.next().or(first)].map(text::number);
            let [red, green, blue] =
                channels.map(|it| it.map(|it| if it > 0.0 { it.min(1e9) as f32 } else { 0.0 }));
            entry.values.insert(keyword, Vec3::new(red?, green?, blue?));
        } else if let Some(keyword) = MAPS.into_iter().find(|it| *it == keyword) {
            let line = TextureLine::parse(rest, library);
            entry.maps.extend((!line.file.1.is_empty()).then_some((keyword, line)));
        }
        Ok(())
    }

    /// The material of this name, or else of this name in another letter case.
    pub(super) fn find(&self, name: &str) -> Option<&Entry> {
        self.entries
            .get(name)
            .or_else(|| self.entries.get(self.spellings.get(&name.to_lowercase())?))
    }
}

fn split(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl TextureLine {
    fn parse(mut rest: &str, library: &Path) -> Self {
        let (mut is_clamped, mut offset, mut scale, mut bump_scale, mut unused) =
            (false, Vec3::ZERO, Vec3::ONE, Vec3::ONE, Vec3::ZERO);
        loop {
            let (option, after) = split(rest);
            let (most, numbers) = match &*option.to_ascii_lowercase() {
                "-o" => (3, &mut offset),
                "-s" => (3, &mut scale),
                "-bm" => (1, &mut bump_scale),
                "-t" => (3, &mut unused),
                "-mm" => (2, &mut unused),
                "-clamp" => {
                    is_clamped = split(after).0.eq_ignore_ascii_case("on");
                    (1, &mut unused)
                }
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-colorspace" | "-imfchan"
                | "-texres" | "-type" => (1, &mut unused),
                _ => break,
            };
            rest = after;
            for i in 0..most {
                match text::number(Some(split(rest).0)).map(|it| it as f32) {
                    Ok(number) if number.is_finite() => numbers[i] = number,
                    _ if i > 0 => break,
                    _ => {}
                }
                rest = split(rest).1;
            }
        }
        let file = (library.to_owned(), rest.trim_matches('"').to_owned());
        Self { file, is_clamped, offset, scale, bump_scale }
    }
}
