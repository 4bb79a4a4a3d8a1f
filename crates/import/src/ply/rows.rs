//! The numbers after a PLY header, in any encoding.
//!
//! Text is turned into binary doubles first, on all threads. Rows that follow each other with lists
//! of the same lengths are then a table, which is read a column at a time.

use super::header::{Element, Encoding, Header, Number};
use crate::source::{PIECE, Source};
use crate::text;

/// The most rows in a table, whose columns then stay in the cache.
const MOST_ROWS: usize = 1024;

/// Some more doubles, and why no others follow, if it is not just that the file ends.
type Block = (Vec<u8>, Option<String>);

pub(super) struct Body<'a> {
    source: &'a Source<'a>,
    start: usize,
    encoding: Encoding,
    /// Only for text.
    blocks: Box<dyn Iterator<Item = Result<Block, String>> + 'a>,
    /// What has been fetched, how much of that has been read, and how much came before it.
    bytes: Vec<u8>,
    at: usize,
    before: usize,
    /// The most bytes that there can be in all.
    most: u64,
    fault: Option<String>,
}

/// Where a property is in each row of a table.
#[derive(Clone, Copy)]
struct Field {
    offset: usize,
    len: usize,
    number: Number,
}

pub(super) struct Table<'a> {
    bytes: &'a [u8],
    stride: usize,
    fields: &'a [Field],
    is_big: bool,
}

/// A row of a table, and what is wrong with it.
pub(super) type RowFault = (usize, String);

impl Table<'_> {
    pub(super) fn rows(&self) -> usize {
        self.bytes.len() / self.stride
    }

    /// The numbers that a property has in each row.
    pub(super) fn len(&self, property: usize) -> usize {
        self.fields[property].len
    }

    /// Puts those of all rows in `out`.
    pub(super) fn column(&self, property: usize, out: &mut Vec<f64>) {
        let field = self.fields[property];
        out.resize(self.rows() * field.len, 0.0);
        match field.number {
            _ if field.len == 0 => {}
            Number::I8 => self.fill(field, out, |it| i8::from_le_bytes(it).into()),
            Number::U8 => self.fill(field, out, |it| u8::from_le_bytes(it).into()),
            Number::I16 => self.fill(field, out, |it| i16::from_le_bytes(it).into()),
            Number::U16 => self.fill(field, out, |it| u16::from_le_bytes(it).into()),
            Number::I32 => self.fill(field, out, |it| i32::from_le_bytes(it).into()),
            Number::U32 => self.fill(field, out, |it| u32::from_le_bytes(it).into()),
            Number::I64 => self.fill(field, out, |it| i64::from_le_bytes(it) as f64),
            Number::U64 => self.fill(field, out, |it| u64::from_le_bytes(it) as f64),
            Number::F32 => self.fill(field, out, |it| f32::from_le_bytes(it).into()),
            Number::F64 => self.fill(field, out, f64::from_le_bytes),
        }
    }

    #[inline]
    fn fill<const N: usize>(&self, field: Field, out: &mut [f64], value: impl Fn([u8; N]) -> f64) {
        for item in 0..field.len {
            let rows = self.bytes.chunks_exact(self.stride).zip(out.chunks_exact_mut(field.len));
            for (row, out) in rows {
                let mut bytes = *row[field.offset + item * N..].first_chunk().unwrap_or(&[0; N]);
                if self.is_big {
                    bytes.reverse();
                }
                out[item] = value(bytes);
            }
        }
    }
}

impl<'a> Body<'a> {
    pub(super) fn new(source: &'a Source, header: &Header) -> Self {
        let (encoding, length) = (header.encoding, (source.len() - header.end) as u64);
        let blocks = Box::new(source.pieces(header.end, last_space, |it, _| doubles(it)));
        let most = if encoding == Encoding::Text { 4 * length + 4 } else { length };
        let (bytes, at, before, fault) = Default::default();
        Self { source, start: header.end, encoding, blocks, bytes, at, before, most, fault }
    }

    /// Where in the file it has got to. In text that takes another reading.
    pub(super) fn offset(&self) -> usize {
        if self.encoding != Encoding::Text {
            return self.start + self.before + self.at;
        }
        let starts = |text: &[u8], offset: usize| {
            let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(|it| offset + it.as_ptr().addr() - text.as_ptr().addr()))
        };
        let words =
            self.source.pieces(self.start, last_space, starts).map_while(Result::ok).flatten();
        words.take((self.before + self.at) / 8 + 1).last().unwrap_or(self.start)
    }

    /// Makes sure of `count` more bytes.
    pub(super) fn fetch(&mut self, count: usize) -> Result<(), String> {
        while self.bytes.len() - self.at < count {
            if let Some(fault) = &self.fault {
                return Err(fault.clone());
            }
            self.bytes.drain(..self.at);
            self.before += std::mem::take(&mut self.at);
            if self.encoding == Encoding::Text {
                let block;
                (block, self.fault) = self.blocks.next().ok_or("the file ends")??;
                self.bytes.extend(block);
                continue;
            }
            let (kept, next) = (self.bytes.len(), self.start + self.before + self.bytes.len());
            self.bytes.resize(kept + PIECE.min(self.source.len() - next), 0);
            self.source.read(next, &mut self.bytes[kept..])?;
            self.fault = (self.bytes.len() == kept).then(|| "the file ends".into());
        }
        Ok(())
    }

    /// Reads all of an element. An error says in which row it is.
    pub(super) fn each_table(
        &mut self,
        element: &Element,
        mut take: impl FnMut(&Table) -> Result<(), RowFault>,
    ) -> Result<(), String> {
        let (mut done, mut fields, mut lengths) = (0, Vec::new(), Vec::new());
        let place = |row, cause| {
            format!("{} {row} of {}: {cause}", text::quoted(&element.name), element.count)
        };
        // Every row but an empty one uses up bytes, so a false count soon runs out of them.
        while done < element.count && !element.properties.is_empty() {
            let stride =
                self.lay_out(element, &mut fields, &mut lengths).map_err(|it| place(done, it))?;
            let rest = &self.bytes[self.at..];
            let is_alike = |row: &&[u8]| {
                lengths.iter().all(|&(at, size)| (at..at + size).all(|i| row[i] == rest[i]))
            };
            let most = (element.count - done).min(MOST_ROWS as u64) as usize;
            let rows = rest.chunks_exact(stride).take(most).take_while(is_alike).count();
            let (bytes, is_big) = (&rest[..rows * stride], self.encoding == Encoding::Big);
            if let Err((row, cause)) = take(&Table { bytes, stride, fields: &fields, is_big }) {
                self.at += row * stride;
                return Err(place(done + row as u64, cause));
            }
            (self.at, done) = (self.at + rows * stride, done + rows as u64);
        }
        Ok(())
    }

    /// Fetches the next row, and gives its size, its fields, and where the lengths of its lists are.
    fn lay_out(
        &mut self,
        element: &Element,
        fields: &mut Vec<Field>,
        lengths: &mut Vec<(usize, usize)>,
    ) -> Result<usize, String> {
        let (is_text, is_big) = (self.encoding == Encoding::Text, self.encoding == Encoding::Big);
        let stored = |number| if is_text { Number::F64 } else { number };
        let mut offset = 0;
        fields.clear();
        lengths.clear();
        for property in &element.properties {
            let (number, mut len) = (stored(property.number), 1);
            if let Some(kind) = property.length.map(stored) {
                self.fetch(offset + kind.size())?;
                let (bytes, stride) = (&self.bytes[self.at + offset..][..kind.size()], kind.size());
                let fields = &[Field { offset: 0, len: 1, number: kind }];
                let mut length = Vec::new();
                Table { bytes, stride, fields, is_big }.column(0, &mut length);
                let length = length[0];
                if length < 0.0 || length != (length as u64) as f64 {
                    return Err(format!("a list cannot be {length} long"));
                } else if length * number.size() as f64 > self.most as f64 {
                    return Err(format!("the file ends before a list of {length} does"));
                }
                lengths.push((offset, kind.size()));
                (offset, len) = (offset + kind.size(), length as usize);
            }
            fields.push(Field { offset, len, number });
            offset += len * number.size();
        }
        self.fetch(offset).map(|()| offset)
    }
}

fn last_space(text: &[u8]) -> Option<usize> {
    text.iter().rposition(u8::is_ascii_whitespace)
}

fn doubles(mut text: &[u8]) -> Block {
    let mut numbers = Vec::with_capacity(text.len() / 4);
    loop {
        text = text.trim_ascii_start();
        let value;
        // Most of a file's numbers are indices.
        (value, text) = match text::leading_digits(text) {
            Some((whole, [b' ' | b'\n', rest @ ..])) => (whole as i64 as f64, rest),
            _ => match text::leading_number(text, |it| it.is_ascii_whitespace()) {
                Some((value, length)) => (value, &text[length..]),
                None => {
                    let fault = (!text.is_empty()).then(|| text::no_number(text));
                    return (numbers.into_flattened(), fault);
                }
            },
        };
        numbers.push(f64::to_le_bytes(value));
    }
}
