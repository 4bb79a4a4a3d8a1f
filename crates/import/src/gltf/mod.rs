//! glTF 2.0: posed triangles, the node tree, and the colours of materials.
//!
//! The `gltf` crate parses the container and the JSON. Indices and accessors are followed here,
//! because its own readers panic on files that break the rules.

mod accessor;
mod compression;
mod material;
mod nodes;
mod pose;
mod primitive;

use crate::folder::Folder;
use crate::{Problem, images};
use base64::Engine;
use gltf::json::{Index, Root, Value};
use scene::Scene;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

/// What a file may require and still be read rightly.
const SUPPORTED: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// A file that requires this is still drawn, under other lights.
const LIGHTS: &str = "KHR_lights_punctual";

struct Document<'a> {
    root: Root,
    /// The same, with its extensions.
    json: Value,
    buffers: Vec<Cow<'a, [u8]>>,
}

/// What a file has that is not drawn.
type Ignored = BTreeSet<Cow<'static, str>>;

pub(crate) fn read(
    bytes: &[u8],
    path: &Path,
    folder: &Folder,
    warnings: &mut Vec<Problem>,
) -> Result<Scene, Problem> {
    let (mut scene, mut ignored) = (Scene::default(), Ignored::new());
    let problem = |cause| Problem::new(path, cause);
    let document = Document::open(bytes, folder).map_err(problem)?;
    let images = document.add_materials(&mut scene, &mut ignored).map_err(problem)?;
    document.add_nodes(&mut scene, &mut ignored).map_err(problem)?;
    warnings.extend(
        images::attach(&mut scene, &images, |&index| document.image(index, folder))
            .into_iter()
            .map(problem),
    );
    if !ignored.is_empty() {
        warnings.push(problem(format!("drawn without its {}", Vec::from_iter(ignored).join(", "))));
    }
    Ok(scene)
}

impl<'a> Document<'a> {
    fn open(bytes: &'a [u8], folder: &Folder) -> Result<Self, String> {
        let (json, mut binary) = match bytes.strip_prefix(b"glTF") {
            Some(header) => {
                let stated = header
                    .get(4..8)
                    .and_then(|it| it.try_into().ok())
                    .map_or(0, u32::from_le_bytes) as usize;
                if stated < 12 || stated > bytes.len() {
                    return Err(format!(
                        "its header gives its length as {stated} bytes, but it has {}",
                        bytes.len()
                    ));
                }
                let glb = gltf::Glb::from_slice(&bytes[..stated])
                    .map_err(|cause| format!("not a GLB 2 file: {cause}"))?;
                (glb.json, glb.bin)
            }
            None => (Cow::Borrowed(bytes), None),
        };
        let json = crate::text::decode(&json);
        let json = json.trim_end_matches('\0');
        // What an extension changes may keep the rest from parsing, so that is checked first.
        let outline: Value = gltf::json::deserialize::from_str(json)
            .map_err(|cause| format!("not glTF: {cause}"))?;
        let required = outline["extensionsRequired"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it.as_str());
        if let Some(name) = required.into_iter().find(|it| !SUPPORTED.contains(it) && *it != LIGHTS)
        {
            return Err(format!("it requires the extension {name}, which is not supported"));
        }
        if !outline["asset"]["version"].as_str().is_some_and(|it| it.starts_with('2')) {
            return Err("asset.version: only glTF 2 is supported".into());
        }
        if let Some(least) = outline["asset"]["minVersion"].as_str().filter(|&it| it != "2.0") {
            return Err(format!(
                "asset.minVersion: it needs glTF {least}, and only 2.0 is supported"
            ));
        }
        // Extensions change these beyond what the `gltf` crate parses, and they are not drawn.
        let mut core = outline.clone();
        core.as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|key, _| key != "animations" && key != "cameras"));
        let root: Root = gltf::json::deserialize::from_value(core)
            .map_err(|cause| format!("not glTF: {cause}"))?;
        let buffer = |(i, buffer): (usize, &gltf::json::Buffer)| match &buffer.uri {
            _ if compression::meshopt(&outline["buffers"][i])
                .is_some_and(|it| it["fallback"] == true) =>
            {
                Ok(Cow::default())
            }
            Some(uri) => {
                fetch(uri, folder).map(Cow::Owned).map_err(|cause| format!("buffers[{i}]: {cause}"))
            }
            None => Ok(binary.take().unwrap_or_default()),
        };
        let buffers = root.buffers.iter().enumerate().map(buffer).collect::<Result<_, _>>()?;
        let mut document = Self { root, json: outline, buffers };
        document.decompress()?;
        Ok(document)
    }

    fn image(
        &self,
        index: Index<gltf::json::Image>,
        folder: &Folder,
    ) -> Result<(String, Cow<'_, [u8]>), String> {
        let (image, name) = (item(&self.root.images, index, "images")?, format!("images[{index}]"));
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => self.view(view).map(|it| Cow::Borrowed(it.0)),
            (Some(uri), _) => fetch(uri, folder).map(Cow::Owned),
            _ => Err("it has no data".into()),
        };
        Ok((name.clone(), bytes.map_err(|cause| format!("{name}: {cause}"))?))
    }
}

fn item<'a, T>(items: &'a [T], index: Index<T>, list: &str) -> Result<&'a T, String> {
    items
        .get(index.value())
        .ok_or_else(|| format!("{list}[{index}] is used, but there are {}", items.len()))
}

/// An index that an extension holds.
fn index<T>(value: &Value) -> Option<Index<T>> {
    value.as_u64().map(|it| Index::new(it.try_into().unwrap_or(u32::MAX)))
}

fn fetch(uri: &str, folder: &Folder) -> Result<Vec<u8>, String> {
    match uri.strip_prefix("data:").and_then(|it| it.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD_NO_PAD
            .decode(data.trim_end_matches('='))
            .map_err(|cause| format!("its data URI is broken: {cause}")),
        None => folder
            .open(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
            .map(|it| it.1),
    }
}
