//! What a PLY file says that it holds.

use crate::text::quoted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Text,
    Little,
    Big,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Number {
    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(format!("{} is not a type of number", quoted(name))),
        })
    }
}

pub(super) struct Property {
    /// In lower case, as is an element's.
    pub(super) name: String,
    pub(super) number: Number,
    /// If it is a list, the type of its length.
    pub(super) length: Option<Number>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

impl Element {
    /// The place of the first property that has one of `names`, and is a list or is not.
    pub(super) fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        self.properties
            .iter()
            .position(|it| names.contains(&&*it.name) && it.length.is_some() == is_list)
    }

    /// The places of several numbers, if it has them all.
    pub(super) fn find_all<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        let places = names.map(|names| self.find(names, false));
        places.iter().all(Option::is_some).then(|| places.map(Option::unwrap_or_default))
    }
}

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
    /// The images that MeshLab and its like name in comments.
    pub(super) textures: Vec<String>,
    /// The offset of what follows it.
    pub(super) end: usize,
}

impl Header {
    /// An error comes with its line.
    pub(super) fn parse(bytes: &[u8], start: usize) -> Result<Self, (usize, String)> {
        let mut header = Self {
            encoding: Encoding::Text,
            elements: Vec::new(),
            textures: Vec::new(),
            end: start,
        };
        let (mut statements, mut uses_feeds) = (0, false);
        for line in 1.. {
            let rest = &bytes[header.end..];
            let end = rest.iter().position(|it| b"\r\n".contains(it)).unwrap_or(rest.len());
            // Binary data may start with a line feed, which is no part of a header whose lines have none.
            let ending =
                if rest[end..].starts_with(b"\r\n") && (uses_feeds || line == 1) { 2 } else { 1 };
            uses_feeds |= rest[end..].starts_with(b"\n") || ending == 2;
            header.end = bytes.len().min(header.end + end + ending);
            let statement = String::from_utf8_lossy(&rest[..end]);
            match (statements, &*statement.trim().to_lowercase()) {
                _ if rest.is_empty() && bytes.len() == super::LONGEST_HEADER => {
                    return Err((line, "there is no `end_header` in its first MiB".into()));
                }
                _ if rest.is_empty() => return Err((line, "it ends before `end_header`".into())),
                (_, "") => continue,
                (0, "ply") => {}
                (0, _) => return Err((line, "it does not start with `ply`".into())),
                (_, "end_header") => break,
                (_, lower) => {
                    header.read(lower, statement.trim()).map_err(|cause| (line, cause))?
                }
            }
            statements += 1;
        }
        Ok(header)
    }

    fn read(&mut self, lower: &str, statement: &str) -> Result<(), String> {
        let (name, number, length) = match Vec::from_iter(lower.split_whitespace().take(6))[..] {
            ["format", encoding, ..] => {
                self.encoding = match encoding {
                    "ascii" => Encoding::Text,
                    "binary_little_endian" => Encoding::Little,
                    "binary_big_endian" => Encoding::Big,
                    _ => return Err(format!("{} is not a PLY encoding", quoted(encoding))),
                };
                return Ok(());
            }
            ["element", name, count] => {
                let count =
                    count.parse().map_err(|_| format!("{} is not a count", quoted(count)))?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
                return Ok(());
            }
            ["comment", "texturefile", _, ..] => {
                let name = (0..2).fold(statement, |rest, _| {
                    rest.split_once(char::is_whitespace).map_or("", |it| it.1.trim())
                });
                self.textures.push(name.into());
                return Ok(());
            }
            ["property", "list", length, number, name] => {
                (name, number, Some(Number::named(length)?))
            }
            ["property", number, name] => (name, number, None),
            ["property" | "element", ..] => {
                return Err(format!("{} is not a whole declaration", quoted(statement)));
            }
            // Comments, which some writers start with no keyword.
            _ => return Ok(()),
        };
        let element = self.elements.last_mut().ok_or("a property comes before any element")?;
        element.properties.push(Property {
            name: name.into(),
            number: Number::named(number)?,
            length,
        });
        Ok(())
    }
}
