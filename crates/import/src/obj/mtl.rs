//! The materials of an OBJ file.

use crate::folder::Folder;
use crate::{Problem, text};
use gmath::Vec3;
use scene::{Material, TextureUse, Wrap};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) struct Library {
    entries: HashMap<String, Entry>,
    /// No file of it was missing.
    pub(super) is_whole: bool,
    read: Vec<std::path::PathBuf>,
}

impl Default for Library {
    fn default() -> Self {
        Self { entries: HashMap::new(), is_whole: true, read: Vec::new() }
    }
}

#[derive(Default)]
struct Entry {
    diffuse: Option<Vec3>,
    specular: Option<Vec3>,
    emission: Option<Vec3>,
    exponent: Option<f32>,
    /// For the colour and the emission: the library that names it, the file's name, and how it wraps.
    maps: [Option<(PathBuf, String, Wrap)>; 2],
}

impl Library {
    /// Reads what a `mtllib` line names: one file with spaces in its name, or else several.
    pub(super) fn read_all(
        &mut self,
        names: &str,
        folder: &Folder,
        warnings: &mut Vec<Problem>,
        missing: impl Fn(String) -> Problem,
    ) {
        let whole = folder.open(names.trim_matches('"'));
        let is_list = whole.is_err() && names.to_lowercase().matches(".mtl").count() > 1;
        for file in if is_list {
            names.split_whitespace().map(|it| folder.open(it)).collect()
        } else {
            vec![whole]
        } {
            match file {
                Ok((path, _)) if self.read.contains(&path) => {}
                Ok((path, bytes)) => {
                    let mut current = String::new();
                    for (line, statement) in text::lines(&text::decode(&bytes)) {
                        let problem = self.read(statement.trim(), &mut current, &path).err();
                        warnings.extend(problem.map(|cause| Problem::at(&path, line, cause)));
                    }
                    self.read.push(path);
                }
                Err(cause) => {
                    self.is_whole = false;
                    warnings.push(missing(format!("{cause}; its materials are drawn in grey")));
                }
            }
        }
    }

    fn read(
        &mut self,
        statement: &str,
        current: &mut String,
        library: &Path,
    ) -> Result<(), String> {
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        let (keyword, rest) =
            (keyword.to_ascii_lowercase(), rest.split(" #").next().unwrap_or_default().trim());
        if keyword == "newmtl" {
            rest.clone_into(current);
            self.entries.insert(rest.to_owned(), Entry::default());
        }
        let Some(entry) = self.entries.get_mut(current) else { return Ok(()) };
        let color = || {
            let mut words = text::words(rest);
            let first = words.next();
            let channels =
                [first, words.next().or(first), words.next().or(first)].map(text::number);
            let [red, green, blue] = channels.map(|it| it.map(|it| (it as f32).max(0.0)));
            Ok::<_, String>(Some(Vec3::new(red?, green?, blue?)))
        };
        match &*keyword {
            "kd" => entry.diffuse = color()?,
            "ks" => entry.specular = color()?,
            "ke" => entry.emission = color()?,
            "ns" => entry.exponent = color()?.map(|it| it.x),
            "map_kd" | "map_ke" => {
                let (name, wrap) = texture_line(rest);
                entry.maps[usize::from(keyword == "map_ke")] =
                    (!name.is_empty()).then(|| (library.to_owned(), name.to_owned(), wrap));
            }
            _ => {}
        }
        Ok(())
    }

    /// The material of this name. Its textures are named by their place in `textures`.
    pub(super) fn material(
        &self,
        name: &str,
        textures: &mut Vec<(PathBuf, String)>,
    ) -> Option<Material> {
        let in_any_case = || {
            self.entries.iter().filter(|it| it.0.eq_ignore_ascii_case(name)).min_by_key(|it| it.0)
        };
        let entry = self.entries.get(name).or_else(|| Some(in_any_case()?.1))?;
        let [color_texture, emission_texture] = entry.maps.each_ref().map(|map| {
            let (library, name, wrap) = map.as_ref()?;
            let image = textures
                .iter()
                .position(|it| it.0 == *library && it.1 == *name)
                .unwrap_or_else(|| {
                    textures.push((library.clone(), name.clone()));
                    textures.len() - 1
                });
            Some(TextureUse { wrap: [*wrap; 2], ..TextureUse::new(image) })
        });
        // Some exporters write black for a colour that a map replaces.
        let under = |color: Option<Vec3>, map: Option<_>, usual| match map {
            Some(_) => color.filter(|it| *it != Vec3::ZERO).unwrap_or(Vec3::ONE),
            None => color.unwrap_or(usual),
        };
        // The microfacet lobe of the same width as Blinn's, short of being a mirror.
        let roughness = (2.0 / (entry.exponent.unwrap_or(30.0) + 2.0)).sqrt().sqrt().max(0.25);
        let base = shade::Material {
            specular: entry.specular.map_or(1.0, |it| (2.0 * it.max_element()).min(2.0)),
            emission: under(entry.emission, emission_texture, Vec3::ZERO),
            ..shade::Material::pbr(
                under(entry.diffuse, color_texture, Vec3::splat(0.75)),
                0.0,
                roughness,
            )
        };
        Some(Material { base, color_texture, emission_texture, unlit: false })
    }
}

/// The file's name after any options, and whether those clamp it.
fn texture_line(mut rest: &str) -> (&str, Wrap) {
    fn split(text: &str) -> (&str, &str) {
        text.split_once(char::is_whitespace)
            .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let mut wrap = Wrap::Repeat;
    loop {
        let ((option, after), is_number) = (split(rest), |word| text::number(Some(word)).is_ok());
        let most = match &*option.to_ascii_lowercase() {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-clamp" if split(after).0.eq_ignore_ascii_case("on") => {
                wrap = Wrap::Clamp;
                1
            }
            "-clamp" | "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-colorspace"
            | "-imfchan" | "-texres" | "-type" => 1,
            _ => return (rest.trim_matches('"'), wrap),
        };
        rest = (1..most).fold(split(after).1, |rest, _| {
            if is_number(split(rest).0) { split(rest).1 } else { rest }
        });
    }
}
