//! The bytes of a file. Large ones are read a part at a time, as text can be many times the size of
//! the scene that it describes.

use crate::text;
use positioned_io::{RandomAccessFile, ReadAt};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::path::Path;

/// No file is read that is longer.
const LARGEST_FILE: u64 = (4 << 30) - 1;
const TOO_LARGE: &str = "it is 4 GiB or larger";

/// About how much one task reads, which stays in its core's cache.
pub(crate) const PIECE: usize = 1 << 17;

pub(crate) enum Source<'a> {
    Memory(Cow<'a, [u8]>),
    File(RandomAccessFile, usize),
}

impl<'a> Source<'a> {
    pub(crate) fn in_memory(bytes: &'a [u8]) -> Result<Self, &'static str> {
        if bytes.len() as u64 > LARGEST_FILE {
            Err(TOO_LARGE)
        } else {
            Ok(Self::Memory(bytes.into()))
        }
    }

    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        match path.metadata()? {
            about if !about.is_file() => Err(io::Error::other("it is not a file")),
            about if about.len() > LARGEST_FILE => Err(io::Error::other(TOO_LARGE)),
            // A model may name more small files than can be open at once.
            about if about.len() <= 8 * PIECE as u64 => Ok(std::fs::read(path)?.into()),
            about => Ok(Self::File(
                RandomAccessFile::try_new(std::fs::File::open(path)?)?,
                about.len() as usize,
            )),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File(_, len) => *len,
        }
    }

    pub(crate) fn read(&self, offset: usize, into: &mut [u8]) -> Result<(), String> {
        let result = match self {
            Self::Memory(bytes) => (&bytes[..]).read_exact_at(offset as u64, into),
            Self::File(file, _) => file.read_exact_at(offset as u64, into),
        };
        result.map_err(|cause| format!("byte {offset}: {cause}"))
    }

    /// As much of `range` as there is.
    pub(crate) fn part(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>, String> {
        let range = range.start.min(range.end).min(self.len())..range.end.min(self.len());
        if let Self::Memory(bytes) = self {
            return Ok(bytes[range].into());
        }
        let mut bytes = gmath::zeroed_vec(range.len());
        self.read(range.start, &mut bytes).map(|()| bytes.into())
    }

    pub(crate) fn whole(&self) -> Result<Cow<'_, [u8]>, String> {
        self.part(0..self.len())
    }

    pub(crate) fn into_bytes(self) -> Result<Vec<u8>, String> {
        match self {
            Self::Memory(bytes) => Ok(bytes.into_owned()),
            file => Ok(file.whole()?.into_owned()),
        }
    }

    /// As UTF-8, and where that starts. Only an editor writes a byte order mark, and only on text.
    pub(crate) fn into_text(self) -> Result<(Self, usize), String> {
        match encoding_rs::Encoding::for_bom(&self.part(0..3)?) {
            None => Ok((self, 0)),
            Some((encoding, start)) if encoding == encoding_rs::UTF_8 => Ok((self, start)),
            Some(_) => Ok((text::decode(&self.whole()?).into_owned().into_bytes().into(), 0)),
        }
    }

    /// Cuts the text from `start` on into pieces, and gives in order what `parse` makes of each and
    /// its offset, on all threads. `last_cut` finds the last place in some text where it may be cut.
    pub(crate) fn pieces<T: Send>(
        &self,
        mut start: usize,
        last_cut: fn(&[u8]) -> Option<usize>,
        parse: impl Fn(&[u8], usize) -> T + Sync,
    ) -> impl Iterator<Item = Result<T, String>> {
        let mut buffer = Vec::new();
        let usual = PIECE * if rayon::current_num_threads() > 1 { 4 } else { 1 };
        let mut next_batch = move || {
            let mut wanted = usual * rayon::current_num_threads();
            loop {
                let (length, mut cuts) = (wanted.min(self.len() - start), vec![0]);
                buffer.resize(buffer.len().max(length), 0);
                self.read(start, &mut buffer[..length])?;
                for from in (0..length).step_by(PIECE) {
                    let to = length.min(from + PIECE);
                    let cut = || last_cut(&buffer[from..to]).map(|at| from + at);
                    cuts.extend(if start + to == self.len() { Some(to) } else { cut() });
                }
                let (offset, used) = (start, cuts[cuts.len() - 1]);
                if used > 0 || length == 0 {
                    start += used;
                    let piece = |cut: &[usize]| Ok(parse(&buffer[cut[0]..cut[1]], offset + cut[0]));
                    return Ok(Vec::from_par_iter(cuts.par_windows(2).map(piece)));
                }
                wanted *= 2;
            }
        };
        std::iter::repeat_with(move || next_batch().unwrap_or_else(|cause| vec![Err(cause)]))
            .take_while(|batch| !batch.is_empty())
            .flatten()
    }

    /// Turns offsets into line numbers, quickly if they come in order.
    pub(crate) fn line_finder(&self) -> impl FnMut(usize) -> usize {
        let (mut at, mut line) = (0, 1);
        move |offset| {
            if offset < at {
                (at, line) = (0, 1);
            }
            while at < offset {
                let step = PIECE.min(offset - at);
                line += text::line_at(&self.part(at..at + step + 1).unwrap_or_default(), step) - 1;
                at += step;
            }
            line
        }
    }
}

impl From<Vec<u8>> for Source<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(bytes.into())
    }
}
