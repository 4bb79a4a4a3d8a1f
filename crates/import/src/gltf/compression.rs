//! meshopt and Draco.

use super::accessor::{Run, Scalar, Stored};
use super::document::Document;
use super::schema::Whole;
use crate::source::Source;
use draco_core::{DataType, DecoderBuffer, MeshDecoder, PointIndex};
use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};
use rayon::prelude::*;
use serde_json::Value;

/// No meshopt stream expands more, not even one of zeros.
const GREATEST_RATIO: usize = 2048;

/// The object of either of meshopt's two extensions, among those of a buffer or a view.
pub(super) fn meshopt(extensions: &Value) -> Option<&Value> {
    ["EXT_meshopt_compression", "KHR_meshopt_compression"]
        .into_iter()
        .find_map(|it| extensions.get(it))
}

impl Document<'_> {
    /// Gives each meshopt view a plain buffer of its own.
    pub(super) fn decompress_views(&mut self) -> Result<(), String> {
        let views = self.root.buffer_views.par_iter().enumerate().filter_map(|(i, view)| {
            let bytes = self.decode_view(meshopt(&view.extensions)?);
            Some(bytes.map(|it| (i, it)).map_err(|cause| format!("bufferViews[{i}]: {cause}")))
        });
        for decoded in Vec::from_par_iter(views) {
            let (i, bytes) = decoded?;
            let view = &mut self.root.buffer_views[i];
            [view.buffer, view.byte_offset, view.byte_length] =
                [self.buffers.len(), 0, bytes.len()].map(Whole);
            self.buffers.push((self.sources.len(), 0..bytes.len()));
            self.sources.push(bytes.into());
        }
        Ok(())
    }

    fn decode_view(&self, about: &Value) -> Result<Vec<u8>, String> {
        let [buffer, offset, length, Whole(stride), Whole(count)] =
            ["buffer", "byteOffset", "byteLength", "byteStride", "count"]
                .map(|key| Whole::of(&about[key]).unwrap_or_default());
        let (source, range) = self.locate([buffer, offset, length])?;
        if count.saturating_mul(stride) > length.0.saturating_mul(GREATEST_RATIO) {
            return Err(format!("{length} bytes of meshopt data cannot hold {count} elements"));
        }
        self.spend(count, stride)?;
        let (packed, mut bytes) = (source.part(range)?, vec![0; count * stride]);
        let mut decode = || {
            let mode = MeshoptMode::from_name(about["mode"].as_str().unwrap_or_default())?;
            let filter = MeshoptFilter::from_name(about["filter"].as_str().unwrap_or("NONE"))?;
            decode_buffer_view(&mut bytes, &packed, mode, filter, count, stride)
        };
        decode().map_err(|cause| cause.to_string())?;
        Ok(bytes)
    }
}

/// A primitive's Draco data, decoded.
pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    /// The ids of its attributes, by name.
    ids: &'a Value,
}

impl<'a> Draco<'a> {
    pub(super) fn decode(document: &Document, about: &'a Value) -> Result<Self, String> {
        let view = Whole::of(&about["bufferView"]).ok_or("its Draco data has no `bufferView`")?;
        let ((source, range), mut mesh) = (document.view(view)?, draco_core::Mesh::new());
        document.spend(range.len(), 1)?;
        let result =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(&source.part(range)?), &mut mesh);
        result.map_err(|cause| format!("its Draco data is broken: {cause}"))?;
        document.spend(mesh.num_faces() + mesh.num_points(), 32)?;
        Ok(Self { mesh, ids: &about["attributes"] })
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// As [`Document::elements`], if the attribute is among the compressed ones.
    pub(super) fn elements<S: Scalar, T: bytemuck::Pod>(
        &self,
        name: &str,
        normalized: bool,
        range: std::ops::Range<usize>,
    ) -> Option<Result<Vec<T>, String>> {
        let id = Whole::of(&self.ids[name])?;
        let read = || {
            let attribute = self.mesh.attribute_by_unique_id(id.0 as u32)?;
            let stored = match attribute.data_type() {
                DataType::Int8 => Stored::I8,
                DataType::Uint8 => Stored::U8,
                DataType::Int16 => Stored::I16,
                DataType::Uint16 => Stored::U16,
                DataType::Uint32 => Stored::U32,
                DataType::Float32 => Stored::F32,
                _ => return None,
            };
            let source = &Source::Memory(attribute.buffer().data().into());
            let (stride, width) =
                (attribute.byte_stride() as usize, attribute.num_components().into());
            let run = Run { source, bytes: 0..source.len(), stride, stored, width, normalized };
            let count =
                source.len().checked_div(stride).filter(|&it| width > 0 && run.holds(it))?;
            let mut distinct = vec![T::zeroed(); count];
            run.read::<S>(
                0,
                bytemuck::cast_slice_mut(&mut distinct),
                size_of::<T>() / size_of::<S>(),
            )
            .ok()?;
            let place = |point| attribute.mapped_index(PointIndex(point as u32)).0 as usize;
            range.map(|point| distinct.get(place(point)).copied()).collect()
        };
        Some(read().ok_or_else(|| format!("its Draco data lacks a usable {name}")))
    }
}
