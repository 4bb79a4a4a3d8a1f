//! A glTF file's container, its JSON and its buffers.

use super::compression::meshopt;
use super::schema::{Outline, Root, Whole};
use crate::folder::Folder;
use crate::source::Source;
use base64::Engine;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// What a file may require and still be read rightly.
pub(super) const SUPPORTED: [&str; 18] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// A small file can name the same data over and over, or data that it does not have. So its numbers
/// may come to only so many bytes, and so many more for each of its own, up to a limit.
const ALLOWANCE: [u64; 3] = [64 << 20, 2048, 8 << 30];

/// In bytes.
const SMALL_ACCESSOR: u64 = 4096;

pub(super) struct Document<'a> {
    pub(super) root: Root,
    pub(super) sources: Vec<Source<'a>>,
    /// Each one's place in `sources`, and where it is there.
    pub(super) buffers: Vec<(usize, Range<usize>)>,
    allowance: u64,
    spent: AtomicU64,
}

impl<'a> Document<'a> {
    pub(super) fn open(source: Source<'a>, folder: &Folder) -> Result<Self, String> {
        let (json, mut binary) = chunks(&source)?;
        let mut root = parse(&source.part(json)?)?;
        let (mut sources, mut buffers, mut known) = (vec![source], Vec::new(), HashMap::new());
        for (i, buffer) in root.buffers.iter_mut().enumerate() {
            let is_fallback = meshopt(&buffer.extensions).is_some_and(|it| it["fallback"] == true);
            let Some(uri) = buffer.uri.take().filter(|_| !is_fallback) else {
                buffers.push((0, if is_fallback { 0..0 } else { std::mem::take(&mut binary) }));
                continue;
            };
            let (path, source) = fetch(&uri, folder).map_err(|it| format!("buffers[{i}]: {it}"))?;
            let next = sources.len();
            let place = path.map_or(next, |path| *known.entry(path).or_insert(next));
            sources.extend((place == next).then_some(source));
            buffers.push((place, 0..sources[place].len()));
        }
        let length: u64 = sources.iter().map(|it| it.len() as u64).sum();
        // Many small parts are got sooner from memory than by a call to the system for each.
        if length < SMALL_ACCESSOR * root.accessors.len() as u64 {
            for (source, range) in &mut buffers {
                if matches!(sources[*source], Source::File(..)) && range.end > 0 {
                    sources[*source] = sources[*source].part(range.clone())?.into_owned().into();
                    *range = 0..range.len();
                }
            }
        }
        let allowance = (ALLOWANCE[0] + ALLOWANCE[1] * length).min(ALLOWANCE[2]);
        let mut document = Self { root, sources, buffers, allowance, spent: AtomicU64::new(0) };
        document.decompress_views()?;
        Ok(document)
    }

    /// Call it before making room for `count` items of a `size`.
    pub(super) fn spend(&self, count: usize, size: usize) -> Result<(), String> {
        let bytes = (count as u64).saturating_mul(size as u64).min(self.allowance + 1);
        match self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes {
            total if total <= self.allowance => Ok(()),
            _ => Err(format!(
                "the file's data would come to more than {} MiB, the limit for one of its size",
                self.allowance >> 20
            )),
        }
    }

    /// Where `length` bytes at an `offset` in a buffer are, if it has them.
    pub(super) fn locate(
        &self,
        [buffer, offset, length]: [Whole; 3],
    ) -> Result<(&Source<'a>, Range<usize>), String> {
        let (source, range) = buffer.within(&self.buffers, "buffers")?;
        if offset.0.saturating_add(length.0) > range.len() {
            return Err(format!("it reaches past the end of buffers[{buffer}]"));
        }
        let start = range.start + offset.0;
        Ok((&self.sources[*source], start..start + length.0))
    }

    pub(super) fn view(&self, index: Whole) -> Result<(&Source<'a>, Range<usize>), String> {
        let view = index.within(&self.root.buffer_views, "bufferViews")?;
        let found = self.locate([view.buffer, view.byte_offset, view.byte_length]);
        found.map_err(|cause| format!("bufferViews[{index}]: {cause}"))
    }

    /// Its name for messages, and its bytes.
    pub(super) fn image(
        &self,
        index: Whole,
        folder: &Folder,
    ) -> Result<(String, Cow<'_, [u8]>), String> {
        let (image, name) =
            (index.within(&self.root.images, "images")?, format!("images[{index}]"));
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => self.view(view).and_then(|(source, range)| source.part(range)),
            (Some(uri), _) => fetch(uri, folder).and_then(|it| it.1.into_bytes()).map(Cow::Owned),
            _ => Err("it has no data".into()),
        };
        Ok((name.clone(), bytes.map_err(|cause| format!("{name}: {cause}"))?))
    }
}

/// Where the JSON is, and the buffer that a GLB file holds.
fn chunks(source: &Source) -> Result<(Range<usize>, Range<usize>), String> {
    if *source.part(0..4)? != *b"glTF" {
        return Ok((0..source.len(), 0..0));
    }
    let word = |at: usize| {
        let mut bytes = [0; 4];
        source.read(at, &mut bytes).map(|()| u32::from_le_bytes(bytes) as usize)
    };
    let (version, stated, length) = (word(4)?, word(8)?, source.len());
    if version != 2 {
        return Err(format!("byte 4: it is GLB {version}, and only 2 is supported"));
    } else if stated < 20 || stated > length {
        return Err(format!("byte 8: it gives its length as {stated} bytes, but it has {length}"));
    }
    let chunk = |at: usize, kind: &[u8]| match word(at)? {
        _ if *source.part(at + 4..at + 8)? != *kind => Ok(0..0),
        size if size <= stated - at - 8 => Ok(at + 8..at + 8 + size),
        _ => Err(format!("byte {at}: a chunk reaches past the end of the file")),
    };
    let json = chunk(12, b"JSON")?;
    let binary = if json.end + 8 <= stated { chunk(json.end, b"BIN\0")? } else { 0..0 };
    Ok((json, binary))
}

fn parse(bytes: &[u8]) -> Result<Root, String> {
    let json = crate::text::decode(bytes);
    let json = json.trim_end_matches('\0');
    if let Ok(root) = serde_json::from_str::<Root>(json) {
        return check_support(&root.asset, &root.extensions_required).map(|()| root);
    }
    let outline: Outline = serde_json::from_str(json).map_err(|it| format!("not glTF: {it}"))?;
    check_support(&outline.asset, &outline.extensions_required)?;
    // Keeping track of the path is slow, so it is done only to say where the fault is.
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|cause| cause.to_string())
}

fn check_support(asset: &Value, required: &[String]) -> Result<(), String> {
    if let Some(name) = required.iter().find(|it| !SUPPORTED.contains(&it.as_str())) {
        Err(format!("it requires the extension {name}, which is not supported"))
    } else if !asset["version"].as_str().is_some_and(|it| it.starts_with('2')) {
        Err("asset.version: only glTF 2 is supported".into())
    } else if let Some(least) = asset["minVersion"].as_str().filter(|&it| it != "2.0") {
        Err(format!("asset.minVersion: it needs glTF {least}, and only 2.0 is supported"))
    } else {
        Ok(())
    }
}

/// The data of a URI, and its path unless the URI holds it.
fn fetch(
    uri: &str,
    folder: &Folder,
) -> Result<(Option<std::path::PathBuf>, Source<'static>), String> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|it| it.split_once(";base64,")) {
        let bytes =
            base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('='));
        return Ok((
            None,
            bytes.map_err(|cause| format!("its data URI is broken: {cause}"))?.into(),
        ));
    }
    // Some exporters do not escape names, which may have a percent sign of their own.
    let found = folder.open(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    let (path, source) = found.or_else(|cause| folder.open(uri).map_err(|_| cause))?;
    Ok((Some(path), source))
}
