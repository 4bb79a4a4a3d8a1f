//! The lines of an OBJ file, read and checked.

use crate::text::{self, number, quoted};
use gmath::color::srgb_to_linear;
use gmath::{DVec3, Vec2, Vec3};
use std::collections::HashMap;
use std::ops::Range;

/// In place of the index of a texture coordinate or a normal that a corner does not have.
pub(super) const ABSENT: u32 = u32::MAX;

const INDEXED: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// Statements that make what is not drawn here.
const SKIPPED: [&str; 4] = ["p", "l", "curv", "surf"];

#[derive(Default)]
pub(super) struct Statements {
    pub(super) positions: Vec<DVec3>,
    /// Up to the last position that has one.
    pub(super) colors: Vec<Vec3>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) normals: Vec<Vec3>,
    /// The position, texture coordinate and normal of each corner of each face.
    pub(super) corners: Vec<[u32; 3]>,
    pub(super) faces: Vec<Face>,
    pub(super) groups: Vec<Group>,
    /// Each with the line that first names it. Line 0 is that of faces with no material.
    pub(super) materials: Vec<(usize, String)>,
    pub(super) libraries: Vec<(usize, String)>,
    pub(super) first_skipped: Option<usize>,
    current: Group,
    material_numbers: HashMap<String, usize>,
    group_numbers: HashMap<Group, u32>,
}

pub(super) struct Face {
    pub(super) corners: Range<u32>,
    pub(super) group: u32,
    line: usize,
}

/// What faces must have in common to be in one mesh.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Group {
    pub(super) material: usize,
    pub(super) has_normals: bool,
    /// Smoothing is turned off.
    pub(super) faceted: bool,
}

impl Statements {
    /// An error comes with its line.
    pub(super) fn parse(source: &str, may_be_flat: bool) -> Result<Self, (usize, String)> {
        let mut file = Self { materials: vec![(0, String::new())], ..Self::default() };
        let mut lines = text::lines(source);
        while let Some((line, mut statement)) = lines.next() {
            let mut joined = String::new();
            while let Some(start) =
                statement.trim_end().strip_suffix('\\').filter(|it| !it.contains('#'))
            {
                joined.extend([start, " "]);
                statement = lines.next().map_or("", |next| next.1);
            }
            if !joined.is_empty() {
                joined.push_str(statement);
                statement = &joined;
            }
            file.read(line, statement, may_be_flat).map_err(|cause| (line, cause))?;
        }
        file.check_indices()?;
        // Colours are sRGB, from 0 to 1 or from 0 to 255. NaN marks a vertex that has none.
        let full =
            if file.colors.iter().any(|color| color.max_element() > 1.5) { 255.0 } else { 1.0 };
        for color in &mut file.colors {
            *color = if color.is_nan() { Vec3::ONE } else { (*color / full).map(srgb_to_linear) };
        }
        Ok(file)
    }

    fn read(&mut self, line: usize, statement: &str, may_be_flat: bool) -> Result<(), String> {
        let mut words = text::words(statement);
        let Some(keyword) = words.next() else { return Ok(()) };
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        let rest = || {
            statement.trim()[keyword.len()..]
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned()
        };
        let mut next = || number(words.next());
        if is("v") {
            let (x, y) = (next()?, next()?);
            self.positions.push(DVec3::new(
                x,
                y,
                number(words.next().or(may_be_flat.then_some("0")))?,
            ));
            if let (Some(red), Some(green), Some(blue)) = (words.next(), words.next(), words.next())
            {
                let [red, green, blue] = [red, green, blue].map(|word| number(Some(word)));
                self.colors.resize(self.positions.len() - 1, Vec3::NAN);
                self.colors.push(DVec3::new(red?, green?, blue?).as_vec3());
            }
        } else if is("f") {
            self.face(line, words)?;
        } else if is("vn") {
            self.normals.push(DVec3::new(next()?, next()?, next()?).normalize_or_zero().as_vec3());
        } else if is("vt") {
            let (u, v) = (next()?, number(words.next().or(Some("0")))?);
            self.uvs.push(Vec2::new(u as f32, (1.0 - v) as f32));
        } else if is("s") {
            self.current.faceted =
                words.next().is_some_and(|it| it == "0" || it.eq_ignore_ascii_case("off"));
        } else if is("usemtl") {
            self.current.material = *self.material_numbers.entry(rest()).or_insert_with(|| {
                self.materials.push((line, rest()));
                self.materials.len() - 1
            });
        } else if is("mtllib") {
            self.libraries.push((line, rest()));
        } else if SKIPPED.into_iter().any(is) {
            self.first_skipped.get_or_insert(line);
        } else if !keyword.starts_with(|it: char| it.is_ascii_alphabetic() || it == '\x1a') {
            // Other keywords say nothing about what is drawn, but what is not even a word means damage.
            return Err(format!("{} is not an OBJ statement", quoted(keyword)));
        }
        Ok(())
    }

    fn face<'a>(
        &mut self,
        line: usize,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<(), String> {
        let (start, counts) = (self.corners.len(), self.counts());
        for word in words {
            let mut corner = [ABSENT; 3];
            for (i, part) in word
                .as_bytes()
                .split(|&it| it == b'/')
                .take(3)
                .enumerate()
                .filter(|it| it.0 == 0 || !it.1.is_empty())
            {
                let index = str::from_utf8(part).ok().and_then(|it| it.parse::<i64>().ok());
                let index =
                    index.ok_or_else(|| format!("{} is not a corner of a face", quoted(word)))?;
                let place = if index < 0 { counts[i] as i64 + index } else { index - 1 };
                corner[i] = match u32::try_from(place) {
                    Ok(place) if place != ABSENT => place,
                    _ if index == 0 && i > 0 => ABSENT,
                    _ if index == 0 => {
                        return Err("face uses vertex 0, but they count from 1".into());
                    }
                    _ => return Err(out_of_range(i, index, counts[i])),
                };
            }
            self.corners.push(corner);
        }
        if self.corners.len() - start < 3 {
            return Err("a face needs at least three corners".into());
        }
        let group = Group {
            has_normals: self.corners[start..].iter().all(|it| it[2] != ABSENT),
            ..self.current
        };
        let group = match self.faces.last() {
            Some(last) if self.groups[last.group as usize] == group => last.group,
            _ => *self.group_numbers.entry(group).or_insert_with(|| {
                self.groups.push(group);
                self.groups.len() as u32 - 1
            }),
        };
        self.faces.push(Face { corners: start as u32..self.corners.len() as u32, group, line });
        Ok(())
    }

    fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    /// Comes last, because a face may name a vertex that is further down.
    fn check_indices(&self) -> Result<(), (usize, String)> {
        let counts = self.counts();
        for (at, corner) in self.corners.iter().enumerate() {
            if let Some(i) =
                (0..3).find(|&i| corner[i] != ABSENT && corner[i] as usize >= counts[i])
            {
                let face =
                    &self.faces[self.faces.partition_point(|face| face.corners.end as usize <= at)];
                return Err((face.line, out_of_range(i, i64::from(corner[i]) + 1, counts[i])));
            }
        }
        Ok(())
    }
}

fn out_of_range(kind: usize, index: i64, count: usize) -> String {
    format!("face uses {} {index}, but the file has {count}", INDEXED[kind])
}
