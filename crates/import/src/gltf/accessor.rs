//! Numbers out of buffers.

use super::{Document, item};
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Index, buffer::View};

/// The most elements of an accessor that has no buffer to vouch for its count.
const MOST_ZEROS: u64 = 1 << 24;

/// Where elements are: a view, an offset into it, and how many there are.
type Run = (Index<View>, Option<USize64>, u64);

impl Document<'_> {
    /// The bytes of a view, and its stride.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), String> {
        let view = item(&self.root.buffer_views, index, "bufferViews")?;
        item(&self.root.buffers, view.buffer, "buffers")?;
        let rest =
            self.buffers[view.buffer.value()].get(size(view.byte_offset.unwrap_or_default().0)..);
        let bytes = rest.and_then(|it| it.get(..size(view.byte_length.0)));
        let bytes = bytes.ok_or_else(|| {
            format!("bufferViews[{index}] reaches past the end of buffers[{}]", view.buffer)
        })?;
        Ok((bytes, view.byte_stride.map(|it| it.0).filter(|&stride| stride > 0)))
    }

    /// The first `N` components of each element, converted. Those that it lacks are 1.
    pub(super) fn elements<const N: usize, T: Clone>(
        &self,
        index: Index<Accessor>,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, String> {
        let accessor = item(&self.root.accessors, index, "accessors")?;
        let read = || {
            let (Checked::Valid(kind), Checked::Valid(shape)) =
                (&accessor.component_type, &accessor.type_)
            else {
                return Err("its type is unknown".to_owned());
            };
            if shape.multiplicity() < N.min(3) {
                return Err(format!("its elements need {} components", N.min(3)));
            }
            let layout = (kind.0, shape.multiplicity(), accessor.normalized);
            let mut values = match accessor.buffer_view {
                Some(view) => {
                    self.run((view, accessor.byte_offset, accessor.count.0), layout, &convert)?
                }
                None if accessor.count.0 <= MOST_ZEROS => {
                    vec![convert([0.0; N]); size(accessor.count.0)]
                }
                None => return Err(format!("it has no data for {} elements", accessor.count.0)),
            };
            if let Some(sparse) = &accessor.sparse {
                let (at, new, count) = (&sparse.indices, &sparse.values, sparse.count.0);
                let Checked::Valid(kind) = &at.component_type else {
                    return Err("its sparse type is unknown".into());
                };
                let places = self.run(
                    (at.buffer_view, Some(at.byte_offset), count),
                    (kind.0, 1, false),
                    |[i]| i as usize,
                )?;
                let new =
                    self.run((new.buffer_view, Some(new.byte_offset), count), layout, &convert)?;
                for (place, value) in places.into_iter().zip(new) {
                    *values.get_mut(place).ok_or("a sparse index is out of range")? = value;
                }
            }
            Ok(values)
        };
        read().map_err(|cause| format!("accessors[{index}]: {cause}"))
    }

    fn run<const N: usize, T>(
        &self,
        (view, offset, count): Run,
        (kind, width, normalized): (ComponentType, usize, bool),
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, String> {
        let ((bytes, stride), length, count) = (self.view(view)?, kind.size() * width, size(count));
        let (bytes, stride) = (
            bytes.get(size(offset.unwrap_or_default().0)..).unwrap_or_default(),
            stride.unwrap_or(length),
        );
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(length) > bytes.len() {
            return Err(format!("it reaches past the end of bufferViews[{view}]"));
        }
        let element = |i: usize| {
            let at = |c: usize| &bytes[i * stride + c * kind.size()..][..kind.size()];
            convert(std::array::from_fn(|c| {
                if c < width { component(kind, normalized, at(c)) } else { 1.0 }
            }))
        };
        Ok((0..count).map(element).collect())
    }
}

fn size(number: u64) -> usize {
    number.try_into().unwrap_or(usize::MAX)
}

#[inline]
fn component(kind: ComponentType, normalized: bool, bytes: &[u8]) -> f64 {
    let (value, full) = match (kind, bytes) {
        (ComponentType::F32, &[a, b, c, d]) => return f32::from_le_bytes([a, b, c, d]).into(),
        (ComponentType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), 32_767.0),
        (ComponentType::I8, &[a]) => (f64::from(a as i8), 127.0),
        (_, &[a, b, c, d]) => return u32::from_le_bytes([a, b, c, d]).into(),
        (_, &[a, b]) => (u16::from_le_bytes([a, b]).into(), 65_535.0),
        _ => (bytes[0].into(), 255.0),
    };
    if normalized { f64::max(value / full, -1.0) } else { value }
}
