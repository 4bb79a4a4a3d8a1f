//! The pieces of an OBJ file put together: its geometry, and what the statements say of each part.

use super::piece::{self, Fault, INDEXED, Piece, Step, TOO_MANY};
use super::vertices::{ABSENT, Vertices};
use crate::recentre::Geometry;
use crate::source::Source;
use gmath::DVec3;
use mesh::Polygons;
use scene::Form;
use std::collections::HashMap;

/// What primitives must have in common to be in one shape. Names go by their place in a list.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub(super) material: usize,
    pub(super) object: usize,
    pub(super) group: usize,
    /// It has no normals, and smoothing is turned off.
    pub(super) is_faceted: bool,
}

/// Triangles that follow each other and are alike.
pub(super) struct Run {
    pub(super) triangles: std::ops::Range<usize>,
    pub(super) part: Part,
    /// If their normals are to be generated, their smoothing group.
    pub(super) smoothing: Option<u32>,
}

/// Each name with the offset of its first use. The first is that of what has none.
#[derive(Default)]
pub(super) struct Names {
    pub(super) all: Vec<(String, usize)>,
    places: HashMap<String, usize>,
}

impl Names {
    fn place(&mut self, name: String, offset: usize) -> usize {
        *self.places.entry(name).or_insert_with_key(|name| {
            self.all.push((name.clone(), offset));
            self.all.len() - 1
        })
    }
}

#[derive(Default)]
pub(super) struct Outline {
    pub(super) runs: Vec<Run>,
    /// Those of the geometry's lines and points.
    pub(super) loose_parts: Vec<Part>,
    pub(super) materials: Names,
    pub(super) names: Names,
    pub(super) libraries: Names,
    pub(super) first_curve: Option<usize>,
    /// The first position with no z, unless it is a drawing in which none has one.
    pub(super) first_flat: Option<usize>,
    /// It has vertices and nothing that uses them, so they are taken for points.
    pub(super) is_cloud: bool,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    vertices: Vertices,
    polygons: Polygons,
    /// For each part and whether it is of lines: its place in `loose`.
    loose_places: HashMap<(Part, bool), usize>,
    loose: Vec<(Vec<u32>, bool)>,
    part: Part,
    smoothing: Option<u32>,
    highest: [(i32, usize); 3],
    flat_count: usize,
}

pub(super) fn read(
    (source, start): &(Source, usize),
    origin: DVec3,
    keeps_polygons: bool,
) -> Result<(Geometry, Outline), Fault> {
    let mut reader = Reader { smoothing: Some(0), ..Reader::default() };
    reader.outline.materials.place(String::new(), 0);
    reader.outline.names.place(String::new(), 0);
    let parse = |text: &[u8], offset| Piece::parse(text, offset, origin);
    for piece in source.pieces(*start, piece::last_cut, parse) {
        reader.add(piece.map_err(|cause| (0, cause))??, source.len())?;
    }
    reader.finish(keeps_polygons)
}

impl Reader {
    fn counts(&self) -> [usize; 3] {
        [self.vertices.positions.len(), self.vertices.uvs.len(), self.vertices.normals.len()]
    }

    fn add(&mut self, piece: Piece, file_length: usize) -> Result<(), Fault> {
        let before = self.counts().map(|count| count as i32);
        for (kind, &(place, at, index)) in piece.lowest.iter().enumerate() {
            if before[kind] + place < 0 {
                return Err((
                    at,
                    out_of_range(kind, index, (before[kind] + place - index) as usize),
                ));
            } else if piece.highest[kind].0 > self.highest[kind].0 {
                self.highest[kind] = piece.highest[kind];
            }
        }
        self.flat_count += piece.flat.0;
        self.outline.first_flat = self.outline.first_flat.or(piece.flat.1);
        let vertices = &mut self.vertices;
        if !piece.colors.is_empty() {
            vertices.colors.resize(vertices.positions.len(), gmath::Vec3::NAN);
            vertices.colors.extend(piece.colors);
        }
        vertices.positions.extend(piece.positions);
        vertices.uvs.extend(piece.uvs);
        vertices.normals.extend(piece.normals);
        // Such a vertex cannot come later, and the file is read on only to count those that do.
        if self.highest[0].0 as usize > file_length / 6 {
            return Ok(());
        }
        let resolved = |index: i32, kind: usize| match index {
            0 => ABSENT,
            number @ 1.. => number as u32 - 1,
            place => (place + TOO_MANY + before[kind]) as u32,
        };
        let mut corners = &piece.corners[..];
        for step in piece.steps {
            let count = match step {
                Step::Faces { count, size, .. } => count * size,
                Step::Line(size) | Step::Points(size) => size,
                _ => 0,
            };
            let (own, first) = (corners.split_off(..count as usize), self.polygons.corners.len());
            let found = own.unwrap_or_default().iter().map(|&[position, uv, normal]| {
                self.vertices.find([resolved(position, 0), resolved(uv, 1), resolved(normal, 2)])
            });
            self.polygons.corners.extend(found);
            self.follow(step, first);
        }
        Ok(())
    }

    /// The step's own corners are those of the polygons from `first` on.
    fn follow(&mut self, step: Step, first: usize) {
        let outline = &mut self.outline;
        match step {
            Step::Faces { count, size, has_normals } => {
                let start = self.polygons.triangle_count();
                self.polygons.close(count, size);
                let triangles = start..self.polygons.triangle_count();
                let part =
                    Part { is_faceted: !has_normals && self.smoothing.is_none(), ..self.part };
                let smoothing = self.smoothing.filter(|_| !has_normals);
                match outline.runs.last_mut() {
                    Some(last) if (last.part, last.smoothing) == (part, smoothing) => {
                        last.triangles.end = triangles.end;
                    }
                    _ => outline.runs.push(Run { triangles, part, smoothing }),
                }
            }
            Step::Line(_) | Step::Points(_) => {
                let is_line = matches!(step, Step::Line(_));
                let place = *self.loose_places.entry((self.part, is_line)).or_insert_with(|| {
                    outline.loose_parts.push(self.part);
                    self.loose.push((Vec::new(), is_line));
                    self.loose.len() - 1
                });
                let (own, list) = (&self.polygons.corners[first..], &mut self.loose[place].0);
                if is_line {
                    list.extend(own.windows(2).flatten())
                } else {
                    list.extend(own)
                }
                self.polygons.corners.truncate(first);
            }
            Step::Material(name, at) => self.part.material = outline.materials.place(name, at),
            Step::Library(names, at) => _ = outline.libraries.place(names, at),
            Step::Object(name) => {
                (self.part.object, self.part.group) = (outline.names.place(name, 0), 0)
            }
            Step::Group(name) => self.part.group = outline.names.place(name, 0),
            Step::Smoothing(group) => self.smoothing = group,
            Step::Curve(at) => _ = outline.first_curve.get_or_insert(at),
        }
    }

    fn finish(mut self, keeps_polygons: bool) -> Result<(Geometry, Outline), Fault> {
        for (kind, count) in self.counts().into_iter().enumerate() {
            let (number, at) = self.highest[kind];
            if number as usize > count {
                return Err((at, out_of_range(kind, number, count)));
            }
        }
        self.outline.first_flat.take_if(|_| self.flat_count == self.vertices.positions.len());
        let lists = self.loose.iter_mut().map(|it| &mut it.0).chain([&mut self.polygons.corners]);
        let mut geometry =
            Geometry::of_polygons(self.vertices.into_mesh(lists), self.polygons, keeps_polygons);
        let surface = &mut geometry.surface;
        let form = |(list, is_line): &(Vec<u32>, bool)| {
            (if *is_line { Form::Lines } else { Form::Points })(surface.picked(list))
        };
        let mut loose = Vec::from_iter(self.loose.iter().map(form));
        let outline = &mut self.outline;
        outline.is_cloud = outline.runs.is_empty()
            && loose.is_empty()
            && outline.first_curve.is_none()
            && !surface.positions.is_empty();
        if outline.is_cloud {
            loose.push(Form::Points(std::mem::take(surface)));
            outline.loose_parts.push(self.part);
        }
        Ok((Geometry { loose, ..geometry }, self.outline))
    }
}

fn out_of_range(kind: usize, index: i32, count: usize) -> String {
    format!("face uses {} {index}, but the file has {count}", INDEXED[kind])
}
