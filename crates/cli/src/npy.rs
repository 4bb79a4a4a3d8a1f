//! NumPy's `.npy` files. The crates for those parse the header with a library that needs a C compiler.

use anyhow::{Context, Result, bail};
use std::io::Write;

const MAGIC: &[u8] = b"\x93NUMPY";

/// What an array can hold.
pub(crate) trait Element: bytemuck::Pod {
    /// Its `descr`, as Python.
    const DESCRIPTION: &str;
}

impl Element for f32 {
    const DESCRIPTION: &str = "'<f4'";
}

impl Element for i32 {
    const DESCRIPTION: &str = "'<i4'";
}

/// The values come by rows, in `runs` of any length.
pub(crate) fn write<T: Element>(
    sink: &mut dyn Write,
    shape: &[u64],
    runs: impl IntoIterator<Item = Vec<T>>,
) -> Result<()> {
    const { assert!(cfg!(target_endian = "little")) };
    let shape = String::from_iter(shape.iter().map(|side| format!("{side}, ")));
    let header =
        format!("{{'descr': {}, 'fortran_order': False, 'shape': ({shape})}}", T::DESCRIPTION);
    // The values start at a multiple of 64, after the version, the length and a line feed.
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    sink.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(sink, "{header:0$}", length - 1)?;
    Ok(runs.into_iter().try_for_each(|run| sink.write_all(bytemuck::cast_slice(&run)))?)
}

/// An array of floats with rows of `N`.
pub(crate) struct Table<'a, const N: usize> {
    pub(crate) rows: usize,
    is_by_columns: bool,
    values: &'a [u8],
    value: fn(&[u8], usize) -> f64,
}

impl<'a, const N: usize> Table<'a, N> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self> {
        let (header, values) = split(bytes).context("not a NumPy array")?;
        let header = header.replace(char::is_whitespace, "").replace('"', "'");
        let between = |start: &str, end| Some(header.split_once(start)?.1.split_once(end)?.0);
        let shape = between("'shape':(", ')').context("its header has no shape")?;
        let sides = Vec::from_iter(shape.split_terminator(',').map(|it| it.parse::<usize>().ok()));
        let rows = match sides[..] {
            [Some(rows), columns] if columns == Some(N) => rows,
            _ => bail!("expected an Nx{N} array of numbers, not one of shape ({shape})"),
        };
        let (width, value): (_, fn(&[u8], usize) -> f64) = match between("'descr':'", '\'') {
            Some("<f4") => (4, |all, at| f32::from_le_bytes(all.as_chunks().0[at]).into()),
            Some(">f4") => (4, |all, at| f32::from_be_bytes(all.as_chunks().0[at]).into()),
            Some("<f8") => (8, |all, at| f64::from_le_bytes(all.as_chunks().0[at])),
            Some(">f8") => (8, |all, at| f64::from_be_bytes(all.as_chunks().0[at])),
            other => bail!("expected float32 or float64, not {}", other.unwrap_or("records")),
        };
        if rows > values.len() / (N * width) {
            bail!("it is too short for its {rows} rows");
        }
        Ok(Self { rows, is_by_columns: header.contains("'fortran_order':True"), values, value })
    }

    pub(crate) fn row(&self, row: usize) -> [f64; N] {
        let (first, step) = if self.is_by_columns { (row, self.rows) } else { (N * row, 1) };
        std::array::from_fn(|column| (self.value)(self.values, first + column * step))
    }
}

/// The header and the values.
fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => ([a, b, 0, 0], rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => ([a, b, c, d], rest),
        _ => return None,
    };
    let (header, values) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    Some((str::from_utf8(header).ok()?, values))
}
