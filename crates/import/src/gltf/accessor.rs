//! Numbers out of buffers.

use super::document::Document;
use super::schema::Whole;
use crate::source::{PIECE, Source};
use bytemuck::Pod;
use rayon::prelude::*;
use std::ops::Range;

/// How a number is stored, by glTF's code for that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stored {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Stored {
    fn of(code: Whole) -> Result<Self, String> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        let found = all.into_iter().find(|&it| it as usize == code.0);
        found.ok_or_else(|| format!("{code} is not a component type"))
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// What numbers are read as.
pub(super) trait Scalar: Pod + Send {
    const STORED: Stored;
    fn from_whole(number: u32) -> Self;
    fn from_real(number: f32) -> Self;
}

impl Scalar for f32 {
    const STORED: Stored = Stored::F32;

    fn from_whole(number: u32) -> Self {
        number as f32
    }

    fn from_real(number: f32) -> Self {
        number
    }
}

impl Scalar for u32 {
    const STORED: Stored = Stored::U32;

    fn from_whole(number: u32) -> Self {
        number
    }

    fn from_real(number: f32) -> Self {
        number as u32
    }
}

/// Evenly spaced elements.
#[derive(Clone)]
pub(super) struct Run<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) bytes: Range<usize>,
    /// Or 0, if there are no gaps.
    pub(super) stride: usize,
    pub(super) stored: Stored,
    /// The numbers in each.
    pub(super) width: usize,
    pub(super) normalized: bool,
}

impl Run<'_> {
    fn stride(&self) -> usize {
        if self.stride == 0 { self.width * self.stored.size() } else { self.stride }
    }

    pub(super) fn holds(&self, count: usize) -> bool {
        let last = count.saturating_sub(1).saturating_mul(self.stride());
        count == 0 || last.saturating_add(self.width * self.stored.size()) <= self.bytes.len()
    }

    /// Fills `out` with `width` numbers of each element from the `first` on. Those that it lacks are 1.
    pub(super) fn read<S: Scalar>(
        &self,
        first: usize,
        out: &mut [S],
        width: usize,
    ) -> Result<(), String> {
        let (stride, length) = (self.stride(), self.width * self.stored.size());
        let per_task = (PIECE / stride).max(1);
        let is_plain = self.stored == S::STORED
            && (width, stride) == (self.width, length)
            && cfg!(target_endian = "little");
        let read = |bytes: &mut Vec<u8>, (task, out): (usize, &mut [S])| {
            let start = self.bytes.start + (first + task * per_task) * stride;
            if is_plain {
                return self.source.read(start, bytemuck::cast_slice_mut(out));
            }
            bytes.resize((out.len() / width - 1) * stride + length, 0);
            self.source.read(start, bytes)?;
            let signed = |number: f32, full: f32| {
                S::from_real(if self.normalized { (number / full).max(-1.0) } else { number })
            };
            let unsigned = |number: u16, full: f32| match self.normalized {
                true => S::from_real(f32::from(number) / full),
                false => S::from_whole(number.into()),
            };
            let to = (out, width);
            match self.stored {
                Stored::I8 => {
                    self.convert(bytes, to, |it| signed(i8::from_le_bytes(it).into(), 127.0))
                }
                Stored::U8 => self.convert(bytes, to, |[it]| unsigned(it.into(), 255.0)),
                Stored::I16 => {
                    self.convert(bytes, to, |it| signed(i16::from_le_bytes(it).into(), 32_767.0))
                }
                Stored::U16 => {
                    self.convert(bytes, to, |it| unsigned(u16::from_le_bytes(it), 65_535.0))
                }
                Stored::U32 => self.convert(bytes, to, |it| S::from_whole(u32::from_le_bytes(it))),
                Stored::F32 => self.convert(bytes, to, |it| S::from_real(f32::from_le_bytes(it))),
            }
            Ok(())
        };
        out.par_chunks_mut(per_task * width).enumerate().try_for_each_init(Vec::new, read)
    }

    fn convert<const N: usize, S: Scalar>(
        &self,
        bytes: &[u8],
        (out, width): (&mut [S], usize),
        number: impl Fn([u8; N]) -> S,
    ) {
        let stride = self.stride();
        if width == self.width && stride == N * width {
            return out
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(out, it)| *out = number(*it));
        }
        for (i, element) in out.chunks_exact_mut(width).enumerate() {
            let stored = bytes[i * stride..][..N * self.width].as_chunks().0;
            for (c, out) in element.iter_mut().enumerate() {
                *out = stored.get(c).map_or(S::from_whole(1), |it| number(*it));
            }
        }
    }
}

impl Document<'_> {
    pub(super) fn count(&self, index: Whole) -> Result<usize, String> {
        Ok(index.within(&self.root.accessors, "accessors")?.count.0)
    }

    /// All the numbers of an accessor.
    pub(super) fn numbers<S: Scalar>(&self, index: Whole) -> Result<Vec<S>, String> {
        let width = index.within(&self.root.accessors, "accessors")?.kind as usize;
        self.read::<S, S>(index, 0..self.count(index)?, width)
    }

    /// Some of its elements, each as a `T` of `S`s.
    pub(super) fn elements<S: Scalar, T: Pod>(
        &self,
        index: Whole,
        range: Range<usize>,
    ) -> Result<Vec<T>, String> {
        self.read::<S, T>(index, range, size_of::<T>() / size_of::<S>())
    }

    /// Of floats.
    pub(super) fn all<T: Pod>(&self, index: Whole) -> Result<Vec<T>, String> {
        self.elements::<f32, T>(index, 0..self.count(index)?)
    }

    fn read<S: Scalar, T: Pod>(
        &self,
        index: Whole,
        range: Range<usize>,
        width: usize,
    ) -> Result<Vec<T>, String> {
        let accessor = index.within(&self.root.accessors, "accessors")?;
        let read = || {
            let (stored, own_width) =
                (Stored::of(accessor.component_type)?, accessor.kind as usize);
            if own_width < width.min(3) {
                return Err(format!("its elements need {} components", width.min(3)));
            } else if range.end > accessor.count.0 {
                return Err(format!("it has {} elements, and needs {}", accessor.count, range.end));
            }
            let layout = (stored, own_width, accessor.normalized);
            let run = |view| self.run(view, accessor.byte_offset, accessor.count.0, layout);
            let run = accessor.buffer_view.map(run).transpose()?;
            self.spend(range.len(), width * size_of::<S>())?;
            let mut values =
                gmath::zeroed_vec(range.len() * width * size_of::<S>() / size_of::<T>());
            let out: &mut [S] = bytemuck::cast_slice_mut(&mut values);
            run.map_or(Ok(()), |run| run.read(range.start, out, width))?;
            let Some(sparse) = &accessor.sparse else { return Ok(values) };

            let (at, new, count) = (&sparse.indices, &sparse.values, sparse.count.0);
            let place_layout = (Stored::of(at.component_type)?, 1, false);
            let at = self.run(at.buffer_view, at.byte_offset, count, place_layout)?;
            let new = self.run(new.buffer_view, new.byte_offset, count, layout)?;
            self.spend(count, 4 * (width + 1))?;
            let (mut places, mut changes) = (vec![0u32; count], vec![S::zeroed(); count * width]);
            at.read(0, &mut places, 1).and_then(|()| new.read(0, &mut changes, width))?;
            for (place, change) in
                places.into_iter().map(|it| it as usize).zip(changes.chunks(width))
            {
                if range.contains(&place) {
                    out[(place - range.start) * width..][..width].copy_from_slice(change);
                } else if place >= accessor.count.0 {
                    return Err("a sparse index is out of range".to_owned());
                }
            }
            Ok(values)
        };
        read().map_err(|cause| format!("accessors[{index}]: {cause}"))
    }

    fn run(
        &self,
        view: Whole,
        offset: Whole,
        count: usize,
        (stored, width, normalized): (Stored, usize, bool),
    ) -> Result<Run<'_>, String> {
        let ((source, bytes), views) = (self.view(view)?, &self.root.buffer_views);
        let (bytes, stride) =
            (bytes.start.saturating_add(offset.0)..bytes.end, views[view.0].byte_stride.0);
        let run = Run { source, bytes, stride, stored, width, normalized };
        run.holds(count)
            .then_some(run)
            .ok_or_else(|| format!("it reaches past the end of bufferViews[{view}]"))
    }
}
