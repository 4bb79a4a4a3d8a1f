//! The numbers after a PLY header, in any encoding.

use super::header::{Element, Encoding, Number};
use crate::text;
use std::ops::Range;

pub(super) struct Body<'a> {
    pub(super) encoding: Encoding,
    pub(super) bytes: &'a [u8],
    /// How far it has been read.
    pub(super) at: usize,
}

/// One of an element's items.
#[derive(Default)]
pub(super) struct Row {
    /// By property.
    pub(super) numbers: Vec<f64>,
    spans: Vec<Range<usize>>,
    listed: Vec<f64>,
}

impl Row {
    pub(super) fn list(&self, property: usize) -> &[f64] {
        &self.listed[self.spans[property].clone()]
    }
}

impl Body<'_> {
    /// Reads all of an element. An error says in which row it is.
    pub(super) fn each_row(
        &mut self,
        element: &Element,
        mut take: impl FnMut(&Row) -> Result<(), String>,
    ) -> Result<(), String> {
        let width = element.properties.len();
        let mut row =
            Row { numbers: vec![0.0; width], spans: vec![0..0; width], listed: Vec::new() };
        // Every row but an empty one uses up bytes, so a false count soon runs out of them.
        for index in 0..if width == 0 { 0 } else { element.count } {
            let result = self.read_row(element, &mut row).and_then(|()| take(&row));
            result.map_err(|cause| {
                format!("{} {index} of {}: {cause}", text::quoted(&element.name), element.count)
            })?;
        }
        Ok(())
    }

    fn read_row(&mut self, element: &Element, row: &mut Row) -> Result<(), String> {
        row.listed.clear();
        for (i, property) in element.properties.iter().enumerate() {
            let Some(length) = property.length else {
                row.numbers[i] = self.number(property.number)?;
                continue;
            };
            let (length, start) = (self.number(length)?, row.listed.len());
            if length < 0.0 || length != (length as u64) as f64 {
                return Err(format!("a list cannot be {length} long"));
            } else if length > (self.bytes.len() - self.at) as f64 {
                return Err(format!("the file ends before a list of {length} does"));
            }
            for _ in 0..length as u64 {
                row.listed.push(self.number(property.number)?);
            }
            row.spans[i] = start..row.listed.len();
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, kind: Number) -> Result<f64, String> {
        let value = match kind {
            _ if self.encoding == Encoding::Text => return self.word(),
            Number::I8 => self.next().map(i8::from_le_bytes).map(f64::from),
            Number::U8 => self.next().map(u8::from_le_bytes).map(f64::from),
            Number::I16 => self.next().map(i16::from_le_bytes).map(f64::from),
            Number::U16 => self.next().map(u16::from_le_bytes).map(f64::from),
            Number::I32 => self.next().map(i32::from_le_bytes).map(f64::from),
            Number::U32 => self.next().map(u32::from_le_bytes).map(f64::from),
            Number::I64 => self.next().map(|it| i64::from_le_bytes(it) as f64),
            Number::U64 => self.next().map(|it| u64::from_le_bytes(it) as f64),
            Number::F32 => self.next().map(f32::from_le_bytes).map(f64::from),
            Number::F64 => self.next().map(f64::from_le_bytes),
        };
        value.ok_or_else(|| "the file ends".into())
    }

    /// Lowest byte first.
    fn next<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = *self.bytes[self.at..].first_chunk()?;
        self.at += N;
        if self.encoding == Encoding::Big {
            bytes.reverse();
        }
        Some(bytes)
    }

    fn word(&mut self) -> Result<f64, String> {
        let rest = self.bytes[self.at..].trim_ascii_start();
        if rest.is_empty() {
            return Err("the file ends".into());
        }
        self.at = self.bytes.len() - rest.len();
        match fast_float2::parse_partial(rest) {
            Ok((value, length)) if rest.get(length).is_none_or(u8::is_ascii_whitespace) => {
                self.at += length;
                Ok(value)
            }
            _ => {
                let word = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
                text::number(Some(&String::from_utf8_lossy(word)))
            }
        }
    }
}
