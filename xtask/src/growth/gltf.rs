//! Writing glTF files.

use anyhow::Result;
use mesh::Mesh;
use serde_json::{Value, json};
use std::path::Path;

/// The material that every file starts with.
pub(super) const MATTE: usize = 0;

pub(super) struct Gltf {
    root: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    pub(super) fn new() -> Self {
        let matte = json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "doubleSided": true});
        Self {
            root: json!({"asset": {"version": "2.0"}, "materials": [matte]}),
            buffer: Vec::new(),
        }
    }

    /// Adds an item to the list at a `path` of keys, and gives its place.
    pub(super) fn add(&mut self, path: &str, item: Value) -> usize {
        match path.split('/').fold(&mut self.root, |value, key| &mut value[key]) {
            Value::Array(items) => (items.len(), items.push(item)).0,
            absent => (0, *absent = json!([item])).0,
        }
    }

    /// Of floats, or with no `kind` of indices.
    pub(super) fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], kind: Option<&str>) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend(bytemuck::cast_slice::<T, u8>(values));
        let (view, number) =
            (self.add("bufferViews", view), if kind.is_some() { 5126 } else { 5125 });
        let kind = kind.unwrap_or("SCALAR");
        self.add("accessors", json!({"bufferView": view, "componentType": number, "count": values.len(), "type": kind}))
    }

    pub(super) fn mesh(&mut self, mesh: &Mesh, material: usize) -> usize {
        let mut attributes = json!({"POSITION": self.accessor(&mesh.positions, Some("VEC3"))});
        if !mesh.normals.is_empty() {
            attributes["NORMAL"] = self.accessor(&mesh.normals, Some("VEC3")).into();
        }
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.accessor(&mesh.uvs, Some("VEC2")).into();
        }
        let indices = self.accessor(mesh.triangles.as_flattened(), None);
        self.add("meshes", json!({"primitives": [{"attributes": attributes, "indices": indices, "material": material}]}))
    }

    /// Adds a mesh with one node that leaves it where it is.
    pub(super) fn place(&mut self, mesh: &Mesh, material: usize) {
        let mesh = self.mesh(mesh, material);
        self.add("nodes", json!({"mesh": mesh}));
    }

    /// Adds a material that is painted with an image file.
    pub(super) fn painted(&mut self, file: &str, alpha_mode: &str) -> usize {
        let source = self.add("images", json!({"uri": file}));
        let base = json!({"metallicFactor": 0, "baseColorTexture": {"index": self.add("textures", json!({"source": source}))}});
        self.add(
            "materials",
            json!({"doubleSided": true, "alphaMode": alpha_mode, "pbrMetallicRoughness": base}),
        )
    }

    /// With all nodes in its scene. It gives the arguments that draw it.
    pub(super) fn save(mut self, folder: &Path) -> Result<String> {
        let nodes = Vec::from_iter(0..self.root["nodes"].as_array().map_or(0, Vec::len));
        self.add("scenes", json!({"nodes": nodes}));
        self.add("buffers", json!({"uri": "model.bin", "byteLength": self.buffer.len()}));
        std::fs::write(folder.join("model.bin"), self.buffer)?;
        std::fs::write(folder.join("model.gltf"), self.root.to_string())?;
        Ok("render model.gltf -o out.png".into())
    }
}
