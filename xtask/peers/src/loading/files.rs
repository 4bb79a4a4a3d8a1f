//! One mesh in each format, as exporters write it.

use gmath::Vec3;
use import::scene::mesh::Mesh;
use serde_json::json;
use std::fmt::Write;

fn numbers(vector: Vec3) -> String {
    format!("{:.6} {:.6} {:.6}", vector.x, vector.y, vector.z)
}

fn text<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().fold(String::new(), |mut all, item| {
        _ = writeln!(all, "{}", line(item));
        all
    })
}

/// Positions alone, as from a scanner.
pub fn obj(mesh: &Mesh) -> Vec<u8> {
    let faces = text(&mesh.triangles, |[a, b, c]| format!("f {} {} {}", a + 1, b + 1, c + 1));
    (text(&mesh.positions, |&it| format!("v {}", numbers(it))) + &faces).into_bytes()
}

/// With texture coordinates, which are in an order of their own, and normals.
pub fn textured_obj(mesh: &Mesh) -> Vec<u8> {
    let corner = |i: u32| format!("{}/{}/{0}", i + 1, mesh.positions.len() as u32 - i);
    let parts = [
        text(&mesh.positions, |&it| format!("v {}", numbers(it))),
        text(mesh.positions.iter().rev(), |it| format!("vt {:.6} {:.6}", it.x + 0.5, it.y + 0.5)),
        text(&mesh.normals, |it| format!("vn {:.4} {:.4} {:.4}", it.x, it.y, it.z)),
        text(&mesh.triangles, |it| format!("f {}", it.map(corner).join(" "))),
    ];
    parts.concat().into_bytes()
}

fn facets(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 4]> {
    let corners = mesh.triangles.iter().map(|it| it.map(|i| mesh.positions[i as usize]));
    corners.map(|[a, b, c]| [(b - a).cross(c - a).normalize_or_zero(), a, b, c])
}

pub fn text_stl(mesh: &Mesh) -> Vec<u8> {
    let facets = text(facets(mesh), |facet| {
        let [normal, a, b, c] = facet.map(|it| format!("{:.6e} {:.6e} {:.6e}", it.x, it.y, it.z));
        let corners = format!("    vertex {a}\n    vertex {b}\n    vertex {c}");
        format!("facet normal {normal}\n  outer loop\n{corners}\n  endloop\nendfacet")
    });
    format!("solid part\n{facets}endsolid part\n").into_bytes()
}

pub fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = vec![b' '; 80];
    bytes.extend((mesh.triangles.len() as u32).to_le_bytes());
    facets(mesh).for_each(|facet| bytes.extend(bytemuck::bytes_of(&facet).iter().chain(&[0; 2])));
    bytes
}

fn ply_header(mesh: &Mesh, format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
        element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        mesh.positions.len(),
        mesh.triangles.len()
    )
}

pub fn text_ply(mesh: &Mesh) -> Vec<u8> {
    let faces = text(&mesh.triangles, |[a, b, c]| format!("3 {a} {b} {c}"));
    (ply_header(mesh, "ascii") + &text(&mesh.positions, |&it| numbers(it)) + &faces).into_bytes()
}

pub fn binary_ply(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = ply_header(mesh, "binary_little_endian").into_bytes();
    bytes.extend(bytemuck::cast_slice::<_, u8>(&mesh.positions));
    mesh.triangles.iter().for_each(|it| bytes.extend([3].iter().chain(bytemuck::bytes_of(it))));
    bytes
}

pub fn glb(mesh: &Mesh) -> Vec<u8> {
    glb_of(std::slice::from_ref(mesh))
}

/// A node and a mesh for every 64 triangles, as from a CAD assembly.
pub fn glb_of_parts(mesh: &Mesh) -> Vec<u8> {
    glb_of(&mesh.parts(mesh.triangles.chunks(64).map(<[_]>::to_vec).collect()))
}

fn glb_of(parts: &[Mesh]) -> Vec<u8> {
    let (mut data, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |bytes: &[u8], mut accessor: serde_json::Value| {
        accessor["bufferView"] = json!(views.len());
        views.push(json!({"buffer": 0, "byteOffset": data.len(), "byteLength": bytes.len()}));
        data.extend(bytes);
        accessors.push(accessor);
        accessors.len() - 1
    };
    let mut meshes = Vec::new();
    for part in parts {
        let (count, bounds) = (part.positions.len(), part.bounds());
        let vectors = json!({"componentType": 5126, "count": count, "type": "VEC3"});
        let mut bounded = vectors.clone();
        (bounded["min"], bounded["max"]) =
            (json!(bounds.min.to_array()), json!(bounds.max.to_array()));
        let indices =
            json!({"componentType": 5125, "count": 3 * part.triangles.len(), "type": "SCALAR"});
        let attributes = json!({
            "POSITION": add(bytemuck::cast_slice(&part.positions), bounded),
            "NORMAL": add(bytemuck::cast_slice(&part.normals), vectors),
        });
        let indices = add(bytemuck::cast_slice(&part.triangles), indices);
        meshes.push(json!({"primitives": [{"attributes": attributes, "indices": indices}]}));
    }
    let root = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..parts.len())}],
        "nodes": Vec::from_iter((0..parts.len()).map(|i| json!({"mesh": i, "name": format!("part {i}")}))),
        "meshes": meshes, "accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": data.len()}],
    });
    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [version, whole, text_length, data_length] =
        [2, 28 + text.len() + data.len(), text.len(), data.len()]
            .map(|it| (it as u32).to_le_bytes());
    [b"glTF", &version[..], &whole, &text_length, b"JSON", &text, &data_length, b"BIN\0", &data]
        .concat()
}
