//! STL, as text or binary. It has a reader of its own so that errors name their place, text is read
//! on all threads, and a header's count reserves no memory.

use crate::{Problem, origin_for, scene_of, text};
use gmath::color::srgb_to_linear;
use gmath::{DVec3, Vec3, Vec4};
use mesh::Mesh;
use rayon::prelude::*;
use scene::Scene;
use std::path::Path;

const HEADER: usize = 84;
const FACET: usize = 50;

/// About how much text one task reads.
const PIECE: usize = 1 << 18;

pub(crate) fn read(
    bytes: &[u8],
    path: &Path,
    warnings: &mut Vec<Problem>,
) -> Result<Scene, Problem> {
    // The header of a binary file may start with `solid` too, so its length and its bytes decide.
    let declared =
        bytes.get(..HEADER).and_then(<[u8]>::last_chunk).map(|&it| u32::from_le_bytes(it) as usize);
    let start = text::decode(&bytes[..bytes.len().min(512)]);
    let is_text =
        declared.is_none_or(|count| count as u64 * FACET as u64 != (bytes.len() - HEADER) as u64)
            && !start.trim_end_matches('\0').contains('\0')
            && start.trim_start().get(..5).is_some_and(|word| {
                ["solid", "facet"].iter().any(|it| it.eq_ignore_ascii_case(word))
            });
    let (origin, mut mesh) = match declared {
        _ if is_text => read_text(&text::decode(bytes), path, warnings)?,
        Some(count) => read_binary(bytes, count, path, warnings)?,
        None => {
            return Err(Problem::new(
                path,
                "it is too short for binary STL, and does not start with `solid`",
            ));
        }
    };
    mesh.triangles =
        (0..mesh.positions.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    Ok(Scene { up: Vec3::Z, ..scene_of(mesh, origin) })
}

fn read_binary(
    bytes: &[u8],
    declared: usize,
    path: &Path,
    warnings: &mut Vec<Problem>,
) -> Result<(DVec3, Mesh), Problem> {
    let mut facets = bytes[HEADER..].as_chunks::<FACET>().0;
    let mismatch = Problem::new(
        path,
        format!("byte 80: it declares {declared} triangles, but has room for {}", facets.len()),
    );
    match declared {
        _ if declared > facets.len() => return Err(mismatch),
        _ if declared == facets.len() => {}
        // Writers that stream their output never come back to fill in the count.
        0 => {}
        _ => {
            warnings.push(Problem { cause: mismatch.cause + "; the rest is left out", ..mismatch });
            facets = &facets[..declared];
        }
    }
    let corner = |i: usize| {
        let numbers = facets[i / 3][12 + 12 * (i % 3)..].as_chunks().0;
        Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(numbers[axis])))
    };
    let mut positions = Vec::from_par_iter((0..3 * facets.len()).into_par_iter().map(corner));
    let origin = origin_for(positions.iter().map(|it| it.as_dvec3()));
    if origin != DVec3::ZERO {
        positions.iter_mut().for_each(|it| *it = (it.as_dvec3() - origin).as_vec3());
    }
    Ok((origin, Mesh { positions, colors: colors(&bytes[..80], facets), ..Mesh::default() }))
}

/// Five bits a channel in a facet's spare bytes. Materialise Magics names its default in the header,
/// and has red lowest; VisCAM sets the top bit where there is a colour, and has blue lowest.
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Vec<Vec4> {
    let spare = |facet: &[u8; FACET]| u16::from_le_bytes([facet[48], facet[49]]);
    let magics = header.array_windows().find_map(|it: &[u8; 9]| it.strip_prefix(b"COLOR="));
    let is_own = |bits: u16| (bits >> 15 == 1) != magics.is_some();
    // Many writers leave the same zeros or spaces in every facet, whatever their header says.
    if facets.iter().all(|facet| !is_own(spare(facet)) || spare(facet) == 0) {
        return Vec::new();
    }
    let usual = magics.map_or(Vec3::splat(0.88), |it| {
        Vec3::new(it[0].into(), it[1].into(), it[2].into()) / 255.0
    });
    let color = |bits: u16| {
        let [low, middle, high] = [0, 5, 10].map(|shift| f32::from(bits >> shift & 31) / 31.0);
        let own = if magics.is_some() {
            Vec3::new(low, middle, high)
        } else {
            Vec3::new(high, middle, low)
        };
        if is_own(bits) { own } else { usual }.map(srgb_to_linear).extend(1.0)
    };
    facets.iter().flat_map(|facet| [color(spare(facet)); 3]).collect()
}

fn read_text(
    source: &str,
    path: &Path,
    warnings: &mut Vec<Problem>,
) -> Result<(DVec3, Mesh), Problem> {
    let (mut pieces, mut rest) = (Vec::new(), source);
    while !rest.is_empty() {
        let mut later = rest.as_bytes().get(PIECE..).unwrap_or_default().windows(9);
        let found = later.position(|it| {
            it[0].is_ascii_whitespace() && it[1..].eq_ignore_ascii_case(b"endfacet")
        });
        let piece;
        (piece, rest) = rest.split_at(found.map_or(rest.len(), |at| PIECE + at));
        pieces.push(piece);
    }
    let pieces = Vec::from_par_iter(pieces.into_par_iter().map(corners));
    let pieces = pieces.into_iter().collect::<Result<Vec<_>, _>>();
    let pieces =
        pieces.map_err(|(word, cause)| Problem::at(path, text::line_of(source, word), cause))?;
    let last_line = source
        .trim_end_matches(['\0', '\x1a'])
        .trim_end()
        .rsplit(['\n', '\r'])
        .next()
        .unwrap_or_default();
    if !last_line.to_ascii_lowercase().replace(' ', "").contains("endsolid") {
        warnings.push(Problem::new(path, "it has no `endsolid`, so it may have been cut short"));
    }
    let origin = origin_for(pieces.iter().flatten().copied());
    let positions = pieces.into_iter().flatten().map(|it| (it - origin).as_vec3()).collect();
    Ok((origin, Mesh { positions, ..Mesh::default() }))
}

/// The corners of the triangles in some whole facets. An error comes with the word where it is.
fn corners(source: &str) -> Result<Vec<DVec3>, (&str, String)> {
    let (mut all, mut outline) = (Vec::new(), Vec::<DVec3>::new());
    // A solid's name is free text, which ends where its first facet starts.
    let (mut words, mut previous, mut in_name) = (source.split_ascii_whitespace(), "", false);
    while let Some(word) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if in_name {
            in_name = !(is("normal") && previous.eq_ignore_ascii_case("facet")
                || is("loop") && previous.eq_ignore_ascii_case("outer"));
        } else if is("vertex") {
            let mut next = || text::number(words.next()).map_err(|cause| (word, cause));
            outline.push(DVec3::new(next()?, next()?, next()?));
        } else if is("endloop") || is("endfacet") && !outline.is_empty() {
            match outline[..] {
                [a, b, c] => all.extend([a, b, c]),
                [first, _, _, ..] => {
                    let near = Vec::from_iter(outline.iter().map(|&it| (it - first).as_vec3()));
                    all.extend(
                        mesh::triangulate(&near)
                            .as_flattened()
                            .iter()
                            .map(|&i| outline[i as usize]),
                    );
                }
                _ => {
                    return Err((
                        word,
                        format!("a facet needs 3 vertices, but has {}", outline.len()),
                    ));
                }
            }
            outline.clear();
        } else if !outline.is_empty() {
            return Err((word, format!("{} stands among a facet's vertices", text::quoted(word))));
        } else {
            in_name = is("solid") || is("endsolid");
        }
        previous = word;
    }
    if outline.is_empty() { Ok(all) } else { Err((previous, "it ends inside a facet".into())) }
}
