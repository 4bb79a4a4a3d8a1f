//! What the elements of a PLY file mean.

use super::header::{Element, Header, Number};
use super::rows::{Body, RowFault, Table};
use crate::linear_colors;
use crate::recentre::Geometry;
use gmath::{DVec3, Vec2, Vec3, zeroed_vec};
use mesh::{Mesh, Polygons};
use scene::Form;

#[derive(Default)]
pub(super) struct Contents {
    origin: DVec3,
    file_length: usize,
    /// As the header has it, since faces may come first.
    vertex_count: u64,
    vertices: Mesh,
    colors: Vec<Vec3>,
    faces: Polygons,
    face_count: usize,
    corner_uvs: Vec<Vec2>,
    face_colors: Vec<Vec3>,
    edges: Vec<u32>,
    columns: Columns,
}

/// Room for the numbers of a table.
#[derive(Default)]
struct Columns([Vec<f64>; 3]);

impl Columns {
    /// Three properties of each row.
    fn vectors(&mut self, table: &Table, places: [usize; 3]) -> impl Iterator<Item = DVec3> {
        self.0.iter_mut().zip(places).for_each(|(column, place)| table.column(place, column));
        let [x, y, z] = &self.0;
        x.iter().zip(y).zip(z).map(|((&x, &y), &z)| DVec3::new(x, y, z))
    }

    fn list(&mut self, table: &Table, place: usize) -> &[f64] {
        table.column(place, &mut self.0[0]);
        &self.0[0]
    }
}

/// The places of an sRGB colour's channels, and the value of a full one if their type tells it.
fn find_color(element: &Element) -> Option<([usize; 3], f64)> {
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
    Some((places, full))
}

fn flipped(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, (1.0 - v) as f32)
}

/// Adds indices to a `list`, checked. They are from rows that have `per_row` each.
fn add_indices(
    list: &mut Vec<u32>,
    indices: &[f64],
    per_row: usize,
    count: u64,
) -> Result<(), RowFault> {
    // In this sum a whole number is the low bits, which is far quicker than a cast.
    let low_bits = |index: f64| (index + 4_503_599_627_370_496.0).to_bits() as u32;
    let is_sound = |&index: &f64| (f64::from(low_bits(index)) == index) & (index < count as f64);
    if !indices.iter().fold(true, |all, index| all & is_sound(index)) {
        let at = indices.iter().take_while(|it| is_sound(it)).count();
        let cause = format!("it uses vertex {}, but the file has {count}", indices[at]);
        return Err((at / per_row, cause));
    }
    list.extend(indices.iter().map(|&index| low_bits(index)));
    Ok(())
}

impl Contents {
    pub(super) fn new(header: &Header, origin: DVec3, file_length: usize) -> Self {
        let vertices = header.elements.iter().filter(|it| it.name == "vertex");
        let vertex_count = vertices.fold(0u64, |sum, it| sum.saturating_add(it.count));
        Self { origin, file_length, vertex_count, ..Self::default() }
    }

    pub(super) fn read(&mut self, element: &Element, body: &mut Body) -> Result<(), String> {
        match (&*element.name, element.find_all([&["vertex1"], &["vertex2"]])) {
            ("vertex", _) => self.read_vertices(element, body),
            ("face" | "tristrips", _) if element.count > 0 => self.read_faces(element, body),
            ("edge", Some([from, to])) => body.each_table(element, |table| {
                let ends = self.columns.vectors(table, [from, to, to]).flat_map(|it| [it.x, it.y]);
                add_indices(&mut self.edges, &Vec::from_iter(ends), 2, self.vertex_count)
            }),
            _ => body.each_table(element, |_| Ok(())),
        }
    }

    /// An empty list with room for `per_row` items for each of an element's rows, if the file is
    /// long enough to have that many.
    fn room<T: bytemuck::Pod>(&self, element: &Element, per_row: usize) -> Vec<T> {
        let fits = element.count <= (self.file_length / 6) as u64;
        let mut list = zeroed_vec(if fits { per_row * element.count as usize } else { 0 });
        list.clear();
        list
    }

    fn read_vertices(&mut self, element: &Element, body: &mut Body) -> Result<(), String> {
        let position = element
            .find_all([&["x"], &["y"], &["z"]])
            .ok_or("its vertices need `x`, `y` and `z`")?;
        if !self.vertices.positions.is_empty() {
            return Err("it has two `vertex` elements".into());
        }
        let normal =
            element.find_all([&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
        let uv = element.find_all([
            &["s", "u", "texture_u", "texture_s"],
            &["t", "v", "texture_v", "texture_t"],
        ]);
        let color = find_color(element);
        self.vertices.positions = self.room(element, 1);
        self.vertices.normals = self.room(element, normal.iter().len());
        self.colors = self.room(element, color.iter().len());
        let Self { vertices, colors, columns, origin, .. } = self;
        body.each_table(element, |table| {
            let positions = columns.vectors(table, position);
            vertices.positions.extend(positions.map(|it| (it - *origin).as_vec3()));
            if let Some(places) = normal {
                let normals = columns.vectors(table, places);
                vertices.normals.extend(normals.map(|it| it.as_vec3().normalize_or_zero()));
            }
            if let Some([u, v]) = uv {
                vertices
                    .uvs
                    .extend(columns.vectors(table, [u, v, v]).map(|it| flipped(it.x, it.y)));
            }
            if let Some((places, full)) = color {
                colors.extend(columns.vectors(table, places).map(|it| it.as_vec3() / full as f32));
            }
            Ok(())
        })
    }

    fn read_faces(&mut self, element: &Element, body: &mut Body) -> Result<(), String> {
        let indices = element
            .find(&["vertex_indices", "vertex_index"], true)
            .ok_or("its faces need a list of `vertex_indices`")?;
        let (uvs, color) = (element.find(&["texcoord"], true), find_color(element));
        if self.faces.corners.is_empty() {
            self.faces.corners = self.room(element, 3);
        }
        body.each_table(element, |table| {
            if element.name == "tristrips" {
                return self.add_strips(table, indices);
            }
            let (rows, size, first) = (table.rows(), table.len(indices), self.faces.corners.len());
            let list = self.columns.list(table, indices);
            add_indices(&mut self.faces.corners, list, size, self.vertex_count)?;
            self.faces.close(rows as u32, size as u32);
            if let Some(uvs) = uvs.filter(|&it| table.len(it) == 2 * size) {
                let pairs = self.columns.list(table, uvs).as_chunks().0;
                self.corner_uvs.resize(first, Vec2::ZERO);
                self.corner_uvs.extend(pairs.iter().map(|&[u, v]| flipped(u, v)));
            }
            if let Some((places, full)) = color {
                let colors = self.columns.vectors(table, places).map(|it| (it / full).as_vec3());
                self.face_colors.resize(self.face_count, Vec3::ONE);
                self.face_colors.extend(colors);
            }
            self.face_count += rows;
            Ok(())
        })
    }

    fn add_strips(&mut self, table: &Table, indices: usize) -> Result<(), RowFault> {
        let (lists, mut strip) = (self.columns.list(table, indices), Vec::new());
        for (row, list) in lists.chunks(table.len(indices).max(1)).enumerate() {
            for indices in list.split(|&it| it == -1.0) {
                strip.clear();
                add_indices(&mut strip, indices, 1, self.vertex_count).map_err(|it| (row, it.1))?;
                for (i, &[a, b, c]) in strip.array_windows().enumerate() {
                    self.faces.corners.extend(if i % 2 == 0 { [a, b, c] } else { [b, a, c] });
                    self.faces.close(1, 3);
                    self.face_count += 1;
                }
            }
        }
        Ok(())
    }

    pub(super) fn into_geometry(mut self, keeps_polygons: bool) -> Geometry {
        let mut mesh = Mesh { colors: linear_colors(self.colors), ..self.vertices };
        // Exporters list the edges of faces too, so edges are drawn only where there is nothing else.
        if self.faces.triangle_count() == 0 {
            let form = match &self.edges[..] {
                [] => Form::Points(mesh),
                edges => Form::Lines(mesh.picked(edges)),
            };
            return Geometry { loose: vec![form], ..Geometry::default() };
        }
        // MeshLab writes both kinds of colour, and fills the one that is not in use with a single value.
        if mesh.colors.iter().any(|&it| it != mesh.colors[0])
            || self.face_colors.iter().all(|&it| it == Vec3::ONE)
        {
            self.face_colors = Vec::new();
        }
        let corners = self.faces.corners.len();
        if !self.face_colors.is_empty() || !self.corner_uvs.is_empty() {
            mesh = mesh.picked(&self.faces.corners);
            self.faces.corners.iter_mut().zip(0..).for_each(|(corner, i)| *corner = i);
        }
        if !self.corner_uvs.is_empty() {
            self.corner_uvs.resize(corners, Vec2::ZERO);
            mesh.uvs = self.corner_uvs;
        }
        if !self.face_colors.is_empty() {
            self.face_colors.resize(self.face_count, Vec3::ONE);
            let faces = linear_colors(self.face_colors).into_iter().zip(self.faces.sizes());
            mesh.colors =
                faces.flat_map(|(color, size)| std::iter::repeat_n(color, size)).collect();
        }
        Geometry::of_polygons(mesh, self.faces, keeps_polygons)
    }
}
