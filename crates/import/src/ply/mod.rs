//! Stanford's PLY. It has a reader of its own so that errors name their place, and a header's counts
//! reserve no memory.

mod header;
mod rows;

use crate::folder::Folder;
use crate::{CREASE, Problem, images, origin_for, scene_of, text};
use gmath::color::srgb_to_linear;
use gmath::{DVec3, Vec2, Vec3, Vec4};
use header::{Element, Encoding, Header, Number};
use mesh::Mesh;
use rows::{Body, Row};
use scene::{Scene, TextureUse};
use std::path::Path;

pub(crate) fn read(
    bytes: &[u8],
    path: &Path,
    folder: &Folder,
    warnings: &mut Vec<Problem>,
) -> Result<Scene, Problem> {
    // Only a file that an editor has saved has a byte order mark, and such a file is all text.
    let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| text::decode(bytes));
    let bytes = decoded.as_ref().map_or(bytes, |it| it.as_bytes());
    let header = Header::parse(bytes).map_err(|(line, cause)| Problem::at(path, line, cause))?;
    let (mut body, mut file) =
        (Body { encoding: header.encoding, bytes, at: header.length }, Contents::default());
    let is_vertices = |element: &&Element| element.name == "vertex";
    let vertex_count = header
        .elements
        .iter()
        .filter(is_vertices)
        .fold(0u64, |sum, it| sum.saturating_add(it.count));
    for element in &header.elements {
        let result = match &*element.name {
            "vertex" => file.read_vertices(element, &mut body),
            "face" | "tristrips" if element.count > 0 => {
                file.read_faces(element, &mut body, vertex_count)
            }
            _ => body.each_row(element, |_| Ok(())),
        };
        result.map_err(|cause| match header.encoding {
            Encoding::Text => Problem::at(path, text::line_at(bytes, body.at), cause),
            _ => Problem::new(path, format!("byte {}: {cause}", body.at)),
        })?;
    }
    if header.encoding == Encoding::Text && body.bytes[body.at..].iter().any(u8::is_ascii_digit) {
        let line = text::line_at(bytes, bytes.len() - bytes[body.at..].trim_ascii_start().len());
        warnings.push(Problem::at(
            path,
            line,
            "there are more numbers than the header declares; they are left out",
        ));
    }

    let origin = origin_for(file.corners.iter().map(|&vertex| file.positions[vertex as usize]));
    let mesh = file.into_mesh(origin);
    let textures = &header.textures[..header.textures.len().min(usize::from(!mesh.uvs.is_empty()))];
    let mut scene = scene_of(mesh, origin);
    if !textures.is_empty() {
        (scene.materials[0].color_texture, scene.materials[0].base.color) =
            (Some(TextureUse::new(0)), Vec3::ONE);
    }
    let mut causes = images::attach(&mut scene, textures, |name| {
        folder.open(name).map(|it| (format!("`{name}`"), it.1))
    });
    causes.extend(
        (header.textures.len() > 1)
            .then(|| "it has several textures, and all is drawn with the first".into()),
    );
    warnings.extend(causes.iter().map(|cause| Problem::new(path, cause)));
    Ok(scene)
}

#[derive(Default)]
struct Contents {
    positions: Vec<DVec3>,
    /// What else the vertices have.
    vertices: Mesh,
    /// The vertices of all faces, and their texture coordinates.
    corners: Vec<u32>,
    corner_uvs: Vec<Vec2>,
    /// Where in those each face ends.
    ends: Vec<usize>,
    face_colors: Vec<Vec4>,
}

/// Reads sRGB colours, on the scale of 0 to 1 if their type tells theirs.
fn color_reader(element: &Element) -> Option<impl Fn(&Row) -> Vec4 + use<>> {
    let places = element.find_all([
        &["red", "diffuse_red", "r"],
        &["green", "diffuse_green", "g"],
        &["blue", "diffuse_blue", "b"],
    ])?;
    let full = match element.properties[places[0]].number {
        Number::F32 | Number::F64 => 1.0,
        Number::U16 => 65_535.0,
        _ => 255.0,
    };
    Some(move |row: &Row| {
        (DVec3::from(places.map(|i| row.numbers[i])) / full).as_vec3().extend(1.0)
    })
}

/// Some writers put 0 to 255 in floats.
fn make_linear(colors: &mut [Vec4]) {
    let full = if colors.iter().any(|color| color.max_element() > 1.5) { 255.0 } else { 1.0 };
    colors
        .iter_mut()
        .for_each(|color| *color = (color.truncate() / full).map(srgb_to_linear).extend(1.0));
}

fn flipped(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, (1.0 - v) as f32)
}

impl Contents {
    fn read_vertices(&mut self, element: &Element, body: &mut Body) -> Result<(), String> {
        let position = element
            .find_all([&["x"], &["y"], &["z"]])
            .ok_or("its vertices need `x`, `y` and `z`")?;
        if !self.positions.is_empty() {
            return Err("it has two `vertex` elements".into());
        }
        let normal =
            element.find_all([&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
        let uv = element.find_all([
            &["s", "u", "texture_u", "texture_s"],
            &["t", "v", "texture_v", "texture_t"],
        ]);
        let color = color_reader(element);
        body.each_row(element, |row| {
            let vector = |places: [usize; 3]| DVec3::from(places.map(|i| row.numbers[i]));
            self.positions.push(vector(position));
            self.vertices.normals.extend(normal.map(|it| vector(it).normalize_or_zero().as_vec3()));
            self.vertices.uvs.extend(uv.map(|[u, v]| flipped(row.numbers[u], row.numbers[v])));
            self.vertices.colors.extend(color.as_ref().map(|read| read(row)));
            Ok(())
        })
    }

    fn read_faces(
        &mut self,
        element: &Element,
        body: &mut Body,
        vertex_count: u64,
    ) -> Result<(), String> {
        let indices = element
            .find(&["vertex_indices", "vertex_index"], true)
            .ok_or("its faces need a list of `vertex_indices`")?;
        let (uvs, color, is_strips) =
            (element.find(&["texcoord"], true), color_reader(element), element.name == "tristrips");
        let vertex = |index: f64| match index as u32 {
            vertex if f64::from(vertex) == index && u64::from(vertex) < vertex_count => Ok(vertex),
            _ => Err(format!("it uses vertex {index}, but the file has {vertex_count}")),
        };
        body.each_row(element, |row| {
            let (list, first_corner, first_face) =
                (row.list(indices), self.corners.len(), self.ends.len());
            if is_strips {
                for (i, &[a, b, c]) in
                    list.split(|&it| it == -1.0).flat_map(|strip| strip.array_windows().enumerate())
                {
                    let [a, b] = if i % 2 == 0 { [a, b] } else { [b, a] };
                    self.corners.extend([vertex(a)?, vertex(b)?, vertex(c)?]);
                    self.ends.push(self.corners.len());
                }
                return Ok(());
            }
            for &index in list {
                self.corners.push(vertex(index)?);
            }
            self.ends.push(self.corners.len());
            if let Some(uvs) = uvs {
                self.corner_uvs.resize(first_corner, Vec2::ZERO);
                self.corner_uvs
                    .extend(row.list(uvs).as_chunks().0.iter().map(|&[u, v]| flipped(u, v)));
                self.corner_uvs.resize(self.corners.len(), Vec2::ZERO);
            }
            if let Some(read) = &color {
                self.face_colors.resize(first_face, Vec4::ONE);
                self.face_colors.push(read(row));
            }
            Ok(())
        })
    }

    fn into_mesh(mut self, origin: DVec3) -> Mesh {
        let mut mesh = self.vertices;
        mesh.positions = self.positions.into_iter().map(|it| (it - origin).as_vec3()).collect();
        // MeshLab writes both kinds of colour, and fills the one that is not in use with a single value.
        if mesh.colors.iter().any(|&it| it != mesh.colors[0])
            || self.face_colors.iter().all(|&it| it == Vec4::ONE)
        {
            self.face_colors.clear();
        }
        make_linear(&mut mesh.colors);
        make_linear(&mut self.face_colors);
        let faces = || {
            std::iter::once(&0).chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end)
        };
        let is_by_corner = !self.face_colors.is_empty() || !self.corner_uvs.is_empty();
        if is_by_corner {
            mesh.pick_vertices(&self.corners);
            self.corners = (0..self.corners.len() as u32).collect();
        }
        if !self.corner_uvs.is_empty() {
            self.corner_uvs.resize(self.corners.len(), Vec2::ZERO);
            mesh.uvs = self.corner_uvs;
        }
        if !self.face_colors.is_empty() {
            self.face_colors.resize(self.ends.len(), Vec4::ONE);
            mesh.colors = faces()
                .zip(self.face_colors)
                .flat_map(|(face, color)| face.map(move |_| color))
                .collect();
        }
        faces().for_each(|face| mesh.add_polygon(&self.corners[face]));
        if mesh.normals.iter().all(|&normal| normal == Vec3::ZERO) {
            mesh.generate_normals(CREASE);
        }
        mesh
    }
}
