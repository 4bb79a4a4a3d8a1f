//! meshopt and Draco. What they decode to is added as plain buffers, so nothing else knows of them.

use super::{Document, item};
use draco_core::{DataType, DecoderBuffer, MeshDecoder, PointIndex};
use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};
use gltf::json::accessor::{Accessor, ComponentType, GenericComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Buffer, Index, Value};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};

/// What all of a file's compressed data may come to.
const MOST_BYTES: u64 = 4 << 30;

/// No meshopt stream expands more, not even one of zeros.
const GREATEST_RATIO: u64 = 2048;

/// The object of either of meshopt's two extensions on a buffer or a view.
pub(super) fn meshopt(owner: &Value) -> Option<&Value> {
    ["EXT_meshopt_compression", "KHR_meshopt_compression"]
        .into_iter()
        .find_map(|name| owner["extensions"].get(name))
}

fn spend(spent: &AtomicU64, bytes: u64) -> Result<(), String> {
    let total = spent.fetch_add(bytes.min(MOST_BYTES + 1), Ordering::Relaxed).saturating_add(bytes);
    if total <= MOST_BYTES {
        Ok(())
    } else {
        Err("the file's compressed data comes to more than 4 GiB".into())
    }
}

/// One accessor of a Draco primitive, and its bytes.
type Decoded = (Accessor, Vec<u8>);

impl Document<'_> {
    pub(super) fn decompress(&mut self) -> Result<(), String> {
        let spent = &AtomicU64::new(0);
        let views = (0..self.root.buffer_views.len()).into_par_iter().filter_map(|i| {
            let bytes = self.decode_view(meshopt(&self.json["bufferViews"][i])?, spent);
            Some(bytes.map(|it| (i, it)).map_err(|cause| format!("bufferViews[{i}]: {cause}")))
        });
        for view in Vec::from_par_iter(views) {
            let (i, bytes) = view?;
            self.root.buffer_views[i] = View {
                byte_stride: self.root.buffer_views[i].byte_stride,
                ..self.add_buffer(bytes)
            };
        }

        let places = self
            .root
            .meshes
            .iter()
            .enumerate()
            .flat_map(|(m, mesh)| (0..mesh.primitives.len()).map(move |p| (m, p)));
        let primitives = Vec::from_iter(places).into_par_iter().filter_map(|(m, p)| {
            let draco = self.json["meshes"][m]["primitives"][p]["extensions"]
                .get("KHR_draco_mesh_compression")?;
            let decoded = self.decode_primitive(&self.root.meshes[m].primitives[p], draco, spent);
            Some(
                decoded
                    .map(|it| (m, p, it))
                    .map_err(|cause| format!("meshes[{m}].primitives[{p}]: {cause}")),
            )
        });
        for primitive in Vec::from_par_iter(primitives) {
            let (m, p, (indices, attributes)) = primitive?;
            let indices = self.add_accessor(indices);
            let attributes =
                Vec::from_iter(attributes.into_iter().map(|it| it.map(|it| self.add_accessor(it))));
            let primitive = &mut self.root.meshes[m].primitives[p];
            (primitive.indices, primitive.mode) = (Some(indices), Valid(Mode::Triangles));
            primitive
                .attributes
                .values_mut()
                .zip(attributes)
                .for_each(|(own, new)| *own = new.unwrap_or(*own));
        }
        Ok(())
    }

    /// Gives a view of all of it.
    fn add_buffer(&mut self, bytes: Vec<u8>) -> View {
        let (byte_length, (name, extensions, extras)) = (bytes.len().into(), Default::default());
        let buffer = self.root.push(Buffer { byte_length, name, uri: None, extensions, extras });
        self.buffers.push(bytes.into());
        let (byte_offset, byte_stride, name, target, extensions, extras) = Default::default();
        View { buffer, byte_length, byte_offset, byte_stride, name, target, extensions, extras }
    }

    fn add_accessor(&mut self, (accessor, bytes): Decoded) -> Index<Accessor> {
        let view = self.add_buffer(bytes);
        let buffer_view = Some(self.root.push(view));
        self.root.push(Accessor { buffer_view, byte_offset: None, ..accessor })
    }

    fn decode_view(&self, about: &Value, spent: &AtomicU64) -> Result<Vec<u8>, String> {
        let [buffer, offset, length, stride, count] =
            ["buffer", "byteOffset", "byteLength", "byteStride", "count"]
                .map(|key| about[key].as_u64().unwrap_or(0));
        let source = self
            .buffers
            .get(buffer as usize)
            .and_then(|it| it.get(offset as usize..)?.get(..length as usize));
        let (source, size) = (
            source.ok_or("its meshopt data is not all in its buffer")?,
            count.saturating_mul(stride),
        );
        if size > length * GREATEST_RATIO {
            return Err(format!("{length} bytes of meshopt data cannot hold {count} elements"));
        }
        spend(spent, size)?;
        let mut bytes = vec![0; size as usize];
        let mut decode = || {
            let mode = MeshoptMode::from_name(about["mode"].as_str().unwrap_or_default())?;
            let filter = MeshoptFilter::from_name(about["filter"].as_str().unwrap_or("NONE"))?;
            decode_buffer_view(&mut bytes, source, mode, filter, count as usize, stride as usize)
        };
        decode().map_err(|cause| cause.to_string())?;
        Ok(bytes)
    }

    /// Its indices, and in their order each of its attributes that is compressed.
    fn decode_primitive(
        &self,
        primitive: &Primitive,
        draco: &Value,
        spent: &AtomicU64,
    ) -> Result<(Decoded, Vec<Option<Decoded>>), String> {
        let view =
            super::index(&draco["bufferView"]).ok_or("its Draco data has no `bufferView`")?;
        let mut mesh = draco_core::Mesh::new();
        spend(spent, 0)?;
        let result =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(self.view(view)?.0), &mut mesh);
        result.map_err(|cause| format!("its Draco data is broken: {cause}"))?;

        let mut attributes = Vec::new();
        for (semantic, &accessor) in &primitive.attributes {
            let name =
                if let Valid(semantic) = semantic { semantic.to_string() } else { String::new() };
            let Some(id) = draco["attributes"][&name].as_u64() else {
                attributes.push(None);
                continue;
            };
            let fault = || format!("its Draco data lacks a usable {name}");
            let (accessor, attribute) = (
                item(&self.root.accessors, accessor, "accessors")?,
                mesh.attribute_by_unique_id(id as u32).ok_or_else(fault)?,
            );
            let kind = match attribute.data_type() {
                DataType::Int8 => ComponentType::I8,
                DataType::Uint8 => ComponentType::U8,
                DataType::Int16 => ComponentType::I16,
                DataType::Uint16 => ComponentType::U16,
                DataType::Uint32 => ComponentType::U32,
                DataType::Float32 => ComponentType::F32,
                _ => return Err(fault()),
            };
            let width = usize::from(attribute.num_components());
            let shape = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4]
                .into_iter()
                .nth(width.wrapping_sub(1))
                .ok_or_else(fault)?;
            spend(spent, (mesh.num_points() * width * kind.size()) as u64)?;
            let mut bytes = Vec::new();
            for point in 0..mesh.num_points() as u32 {
                let start = attribute.mapped_index(PointIndex(point)).0 as usize
                    * attribute.byte_stride() as usize;
                bytes.extend(
                    attribute
                        .buffer()
                        .data()
                        .get(start..start + width * kind.size())
                        .ok_or_else(fault)?,
                );
            }
            attributes
                .push(Some((laid_out(mesh.num_points(), kind, shape, accessor.normalized), bytes)));
        }
        spend(spent, 12 * mesh.num_faces() as u64)?;
        let indices =
            mesh.faces().as_flattened().iter().flat_map(|point| point.0.to_le_bytes()).collect();
        Ok((
            (laid_out(3 * mesh.num_faces(), ComponentType::U32, Type::Scalar, false), indices),
            attributes,
        ))
    }
}

fn laid_out(count: usize, kind: ComponentType, shape: Type, normalized: bool) -> Accessor {
    let (buffer_view, byte_offset, extensions, extras, min, max, name, sparse) = Default::default();
    let (count, component_type, type_) =
        (count.into(), Valid(GenericComponentType(kind)), Valid(shape));
    Accessor {
        buffer_view,
        byte_offset,
        count,
        component_type,
        extensions,
        extras,
        type_,
        min,
        max,
        name,
        normalized,
        sparse,
    }
}
