//! Some whole lines of an OBJ file, read without knowing what came before them.

use crate::text;
use gmath::{DVec3, Vec2, Vec3};

/// No file within the limit of size has this many of anything.
pub(super) const TOO_MANY: i32 = 1 << 30;

pub(super) const INDEXED: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// An offset in the file, and what is wrong there.
pub(super) type Fault = (usize, String);

#[derive(Default)]
pub(super) struct Piece {
    pub(super) positions: Vec<Vec3>,
    /// Up to the last position that has one. NaN marks one that has none.
    pub(super) colors: Vec<Vec3>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) normals: Vec<Vec3>,
    /// Of each corner's position, texture coordinate and normal: its number from 1, or 0 for none,
    /// or else its place from this piece's first, less [`TOO_MANY`].
    pub(super) corners: Vec<[i32; 3]>,
    pub(super) steps: Vec<Step>,
    /// How many positions have no z, which is then 0, and the offset of the first.
    pub(super) flat: (usize, Option<usize>),
    /// For each of those three, the greatest number, and the offset of its line.
    pub(super) highest: [(i32, usize); 3],
    /// Likewise the least place, and what the file has for it.
    pub(super) lowest: [(i32, usize, i32); 3],
}

/// What the statements other than vertex data say, in order. Some have their offset.
pub(super) enum Step {
    Faces {
        count: u32,
        size: u32,
        has_normals: bool,
    },
    Line(u32),
    Points(u32),
    Material(String, usize),
    Library(String, usize),
    Object(String),
    Group(String),
    /// `None` turns it off.
    Smoothing(Option<u32>),
    Curve(usize),
}

/// The last line end that no backslash continues.
pub(super) fn last_cut(mut text: &[u8]) -> Option<usize> {
    loop {
        let end = memchr::memrchr2(b'\n', b'\r', text)?;
        text = text[..end].trim_ascii_end();
        if *text.last()? != b'\\' {
            return Some(end);
        }
    }
}

impl Piece {
    pub(super) fn parse(text: &[u8], offset: usize, origin: DVec3) -> Result<Self, Fault> {
        let (mut piece, mut words) = (Self::default(), Words(text));
        loop {
            words.0 = words.0.trim_ascii_start();
            if words.0.is_empty() {
                return Ok(piece);
            }
            let at = offset + text.len() - words.0.len();
            piece.read(&mut words, at, origin).map_err(|cause| (at, cause))?;
            if !words.0.first().is_some_and(|it| b"\n\r".contains(it)) {
                words.rest();
            }
        }
    }

    #[inline]
    fn read(&mut self, words: &mut Words, at: usize, origin: DVec3) -> Result<(), String> {
        let keyword = words.word();
        let is = |name: &str| keyword.eq_ignore_ascii_case(name.as_bytes());
        if is("v") {
            let (x, y) = (words.number()?, words.number()?);
            let mut z = 0.0;
            if words.any() {
                z = words.number()?;
            } else {
                self.flat = (self.flat.0 + 1, self.flat.1.or(Some(at)));
            }
            self.positions.push((DVec3::new(x, y, z) - origin).as_vec3());
            // One more number is a weight, and three are a colour.
            let mut color = DVec3::ZERO;
            for channel in 0..3 {
                if !words.any() {
                    return Ok(());
                }
                color[channel] = words.number()?;
            }
            self.colors.resize(self.positions.len() - 1, Vec3::NAN);
            self.colors.push(color.as_vec3());
        } else if is("f") {
            let (size, has_normals) = self.corners(words, at)?;
            match self.steps.last_mut() {
                _ if size < 3 => return Err("a face needs at least three corners".into()),
                Some(Step::Faces { count, size: same, has_normals: alike })
                    if (*same, *alike) == (size, has_normals) =>
                {
                    *count += 1;
                }
                _ => self.steps.push(Step::Faces { count: 1, size, has_normals }),
            }
        } else if is("vn") {
            let normal = DVec3::new(words.number()?, words.number()?, words.number()?);
            self.normals.push(normal.as_vec3().normalize_or_zero());
        } else if is("vt") {
            let (u, v) = (words.number()?, if words.any() { words.number()? } else { 0.0 });
            self.uvs.push(Vec2::new(u as f32, (1.0 - v) as f32));
        } else {
            let step = self.rare_statement(keyword, words, at)?;
            self.steps.extend(step);
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_statement(
        &mut self,
        keyword: &[u8],
        words: &mut Words,
        at: usize,
    ) -> Result<Option<Step>, String> {
        let mut name = || {
            let rest = String::from_utf8_lossy(words.rest());
            rest.split(" #").next().unwrap_or_default().trim().to_owned()
        };
        Ok(Some(match &keyword.to_ascii_lowercase()[..] {
            b"l" => Step::Line(self.corners(words, at)?.0),
            b"p" => Step::Points(self.corners(words, at)?.0),
            b"usemtl" => Step::Material(name(), at),
            b"mtllib" => Step::Library(name(), at),
            b"o" => Step::Object(name()),
            b"g" => Step::Group(name()),
            b"s" => Step::Smoothing(match &*name().to_ascii_lowercase() {
                "0" | "off" => None,
                group => Some(group.parse().unwrap_or(0)),
            }),
            b"curv" | b"surf" => Step::Curve(at),
            // Other keywords say nothing about what is drawn, but what is not even a word means damage.
            [] | [b'a'..=b'z' | 0x1a, ..] => return Ok(None),
            _ => return Err(format!("{} is not an OBJ statement", text::first_word(keyword))),
        }))
    }

    /// Reads a statement's corners, and gives their number and whether all have normals.
    #[inline]
    fn corners(&mut self, words: &mut Words, at: usize) -> Result<(u32, bool), String> {
        let (mut size, mut has_normals) = (0, true);
        while words.any() {
            let word = words.0;
            let broken = || format!("{} is not a corner of a face", text::first_word(word));
            let (position, uv, normal) = words.corner().ok_or_else(broken)?;
            if position == 0 {
                return Err("face uses vertex 0, but they count from 1".into());
            }
            let corner =
                [self.note(0, position, at), self.note(1, uv, at), self.note(2, normal, at)];
            (size, has_normals) = (size + 1, has_normals & (normal != 0));
            self.corners.push(corner);
        }
        Ok((size, has_normals))
    }

    /// An index as [`corners`](Self::corners) has it.
    #[inline(always)]
    fn note(&mut self, kind: usize, index: i32, at: usize) -> i32 {
        if index >= 0 {
            if index > self.highest[kind].0 {
                self.highest[kind] = (index, at);
            }
            return index;
        }
        let place = [self.positions.len(), self.uvs.len(), self.normals.len()][kind] as i32 + index;
        if place < self.lowest[kind].0 {
            self.lowest[kind] = (place, at, index);
        }
        place - TOO_MANY
    }
}

/// The text from some place in a statement on.
struct Words<'a>(&'a [u8]);

#[inline]
fn ends_word(byte: u8) -> bool {
    // The last starts a no-break space, as in text that was pasted from a page.
    byte.is_ascii_whitespace() || matches!(byte, b'#' | b'\\' | 0xc2)
}

impl<'a> Words<'a> {
    /// Goes to the statement's next word, if it has one.
    #[inline(always)]
    fn any(&mut self) -> bool {
        loop {
            self.0 = match self.0 {
                [b' ' | b'\t' | 0x0c, rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
                [] | [b'\n' | b'\r' | b'#', ..] => return false,
                [b'\\', rest @ ..] => match next_line(rest) {
                    Some(next) => next,
                    None => return true,
                },
                _ => return true,
            };
        }
    }

    #[inline]
    fn word(&mut self) -> &'a [u8] {
        let first = usize::from(self.any());
        let length = self.0[first..].iter().position(|&it| ends_word(it));
        let word;
        (word, self.0) = self.0.split_at(length.map_or(self.0.len(), |it| first + it));
        word
    }

    /// All up to the end of the line.
    fn rest(&mut self) -> &'a [u8] {
        let rest;
        (rest, self.0) =
            self.0.split_at(memchr::memchr2(b'\n', b'\r', self.0).unwrap_or(self.0.len()));
        rest
    }

    #[inline]
    fn number(&mut self) -> Result<f64, String> {
        self.any();
        let (value, length) =
            text::leading_number(self.0, ends_word).ok_or_else(|| text::no_number(self.0))?;
        self.0 = &self.0[length..];
        Ok(value)
    }

    /// Up to three indices with slashes between them. Those after the first may be left out.
    #[inline(always)]
    fn corner(&mut self) -> Option<(i32, i32, i32)> {
        let corner = (self.index()?, self.after_slash(), self.after_slash());
        self.0.first().is_none_or(|&next| ends_word(next)).then_some(corner)
    }

    #[inline(always)]
    fn after_slash(&mut self) -> i32 {
        let [b'/', rest @ ..] = self.0 else { return 0 };
        self.0 = rest;
        self.index().unwrap_or(0)
    }

    #[inline(always)]
    fn index(&mut self) -> Option<i32> {
        let (sign, digits) = match self.0 {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let (value, rest) = text::leading_digits(digits)?;
        let value = i32::try_from(value).ok().filter(|&it| it < TOO_MANY)?;
        self.0 = rest;
        Some(sign * value)
    }
}

/// What follows the line's end, if only spaces come before that.
#[cold]
fn next_line(text: &[u8]) -> Option<&[u8]> {
    match &text[text.iter().take_while(|it| b" \t".contains(it)).count()..] {
        [b'\r', b'\n', next @ ..] | [b'\n' | b'\r', next @ ..] | next @ [] => Some(next),
        _ => None,
    }
}
