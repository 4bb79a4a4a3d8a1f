//! STL, as text or binary. It has a reader of its own so that errors name their place, text is read
//! on all threads, and a header's count reserves no memory.

use crate::recentre::{Geometry, recentred};
use crate::source::{PIECE, Source};
use crate::{Error, Job, text};
use gmath::color::srgb_to_linear;
use gmath::{Bounds, DVec3, Vec3, Vec4, zeroed_vec};
use mesh::{Mesh, finite_bounds};
use rayon::prelude::*;
use scene::Scene;

const HEADER: usize = 84;
const FACET: usize = 50;

pub(crate) fn read(source: Source, job: &mut Job) -> Result<Scene, Error> {
    let start = source.part(0..512).map_err(|cause| job.error(cause))?.into_owned();
    // The header of a binary file may start with `solid` too, so its length and its bytes decide.
    let declared =
        start.get(..HEADER).and_then(<[u8]>::last_chunk).map(|&it| u32::from_le_bytes(it) as usize);
    let words = text::decode(&start);
    let is_text =
        declared.is_none_or(|count| count as u64 * FACET as u64 != (source.len() - HEADER) as u64)
            && !words.trim_end_matches('\0').contains('\0')
            && words.trim_start().get(..5).is_some_and(|word| {
                ["solid", "facet"].iter().any(|it| it.eq_ignore_ascii_case(word))
            });
    let (geometry, ()) = if is_text {
        let (source, first) = source.into_text().map_err(|cause| job.error(cause))?;
        let end = source.part(source.len().saturating_sub(4096)..source.len()).unwrap_or_default();
        let end = text::decode(&end).to_ascii_lowercase().replace([' ', '\0', '\x1a'], "");
        if !end.trim_end().rsplit(['\n', '\r']).next().is_some_and(|it| it.contains("endsolid")) {
            job.warn("it has no `endsolid`, so it may have been cut short");
        }
        recentred(|origin| Ok((loose_triangles(read_text(&source, first, origin, job)?), ())))?
    } else {
        let short = "it is too short for binary STL, and does not start with `solid`";
        let count = facet_count(declared.ok_or_else(|| job.error(short))?, source.len(), job)?;
        recentred(|origin| {
            let mesh = read_binary(&source, count, origin, &start[..80]);
            Ok((loose_triangles(mesh.map_err(|cause| job.error(cause))?), ()))
        })?
    };
    Ok(Scene { up: Vec3::Z, ..job.scene_of(geometry) })
}

/// The bounds are known if all corners are finite.
fn loose_triangles((mut surface, bounds): (Mesh, Option<Bounds>)) -> Geometry {
    surface.triangles = zeroed_vec(surface.positions.len() / 3);
    (surface.triangles.as_flattened_mut().iter_mut().zip(0..)).for_each(|(index, i)| *index = i);
    Geometry { surface, bounds, ..Geometry::default() }
}

fn facet_count(declared: usize, length: usize, job: &mut Job) -> Result<usize, Error> {
    let room = (length - HEADER) / FACET;
    let mismatch = format!("byte 80: it declares {declared} triangles, but has room for {room}");
    match declared {
        _ if declared > room => Err(job.error(mismatch)),
        // Writers that stream their output never come back to fill in the count.
        _ if declared == room || declared == 0 => Ok(room),
        _ => {
            job.warn(mismatch + "; the rest is left out");
            Ok(declared)
        }
    }
}

fn read_binary(
    source: &Source,
    count: usize,
    origin: DVec3,
    header: &[u8],
) -> Result<(Mesh, Option<Bounds>), String> {
    const RUN: usize = PIECE / FACET;
    let (mut positions, mut spares) = (zeroed_vec::<Vec3>(3 * count), vec![0; count]);
    let runs = positions.as_chunks_mut::<3>().0.par_chunks_mut(RUN).zip(spares.par_chunks_mut(RUN));
    let bounds = runs.enumerate().map_init(Vec::new, |facets, (run, (triangles, spares))| {
        facets.resize(spares.len(), [0; FACET]);
        source.read(HEADER + run * RUN * FACET, facets.as_flattened_mut())?;
        for ((facet, corners), spare) in facets.iter().zip(&mut *triangles).zip(spares) {
            let numbers: [[u32; 3]; 3] = bytemuck::pod_read_unaligned(&facet[12..48]);
            let stored = numbers.map(|it| Vec3::from(it.map(u32::from_le).map(f32::from_bits)));
            *corners = stored.map(|it| it - origin.as_vec3());
            *spare = u16::from_le_bytes([facet[48], facet[49]]);
        }
        Ok::<_, String>(finite_bounds(triangles.as_flattened()))
    });
    let bounds =
        bounds.try_reduce(|| Some(Bounds::EMPTY), |a, b| Ok(a.zip(b).map(|(a, b)| a.union(b))))?;
    Ok((Mesh { positions, colors: colors(header, &spares), ..Mesh::default() }, bounds))
}

/// Five bits a channel in a facet's spare bytes. Materialise Magics names its default in the header,
/// and has red lowest; VisCAM sets the top bit where there is a colour, and has blue lowest.
fn colors(header: &[u8], spares: &[u16]) -> Vec<Vec4> {
    let magics = header.array_windows().find_map(|it: &[u8; 9]| it.strip_prefix(b"COLOR="));
    let is_own = |bits: u16| (bits >> 15 == 1) != magics.is_some();
    // Many writers leave the same zeros or spaces in every facet, whatever their header says.
    if spares.iter().fold(true, |all, &bits| all & (!is_own(bits) | (bits == 0))) {
        return Vec::new();
    }
    let usual = magics.map_or(Vec3::splat(0.88), |it| {
        Vec3::new(it[0].into(), it[1].into(), it[2].into()) / 255.0
    });
    let usual = usual.map(srgb_to_linear);
    let levels: [f32; 32] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 31.0));
    let shifts = if magics.is_some() { [0, 5, 10] } else { [10, 5, 0] };
    let color = |bits: u16| {
        let own = shifts.map(|shift| levels[usize::from(bits >> shift & 31)]);
        if is_own(bits) { own.into() } else { usual }.extend(1.0)
    };
    spares.iter().flat_map(|&bits| [color(bits); 3]).collect()
}

fn read_text(
    source: &Source,
    start: usize,
    origin: DVec3,
    job: &Job,
) -> Result<(Mesh, Option<Bounds>), Error> {
    let last_facet_end = |text: &[u8]| {
        let is_end = |it: &[u8]| it[0] <= b' ' && it[1..].eq_ignore_ascii_case(b"endfacet");
        text.windows(9).rposition(is_end)
    };
    let parse = |text: &[u8], offset: usize| {
        corners(text, origin).map_err(|(left, cause)| (offset + text.len() - left, cause))
    };
    let mut positions = Vec::new();
    for piece in source.pieces(start, last_facet_end, parse) {
        let piece = piece.map_err(|cause| job.error(cause))?;
        positions.extend(piece.map_err(|(at, cause)| job.at(source.line_finder()(at), cause))?);
    }
    let bounds = finite_bounds(&positions);
    Ok((Mesh { positions, ..Mesh::default() }, bounds))
}

/// The corners of the triangles in some whole facets. An error comes with how much text is left.
fn corners(mut rest: &[u8], origin: DVec3) -> Result<Vec<Vec3>, (usize, String)> {
    let (mut all, mut outline) = (Vec::with_capacity(rest.len() / 64), 0);
    // A solid's name is free text, which ends where its first facet starts.
    let (mut previous, mut left, mut in_name): (&[u8], _, _) = (&[], 0, false);
    loop {
        rest = rest.trim_ascii_start();
        if rest.is_empty() {
            return if outline == 0 {
                Ok(all)
            } else {
                Err((left, "it ends inside a facet".into()))
            };
        }
        let word;
        left = rest.len();
        (word, rest) = rest.split_at(word_length(rest));
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if in_name {
            in_name = !(is("normal") && previous.eq_ignore_ascii_case(b"facet")
                || is("loop") && previous.eq_ignore_ascii_case(b"outer"));
        } else if is("vertex") {
            let mut corner = DVec3::ZERO;
            for axis in 0..3 {
                rest = rest.trim_ascii_start();
                let number = text::leading_number(rest, |it| it.is_ascii_whitespace());
                let (value, length) = number.ok_or_else(|| (left, text::no_number(rest)))?;
                (corner[axis], rest) = (value, &rest[length..]);
            }
            all.push((corner - origin).as_vec3());
            outline += 1;
        } else if is("endloop") || outline > 0 && is("endfacet") {
            if outline < 3 {
                return Err((left, format!("a facet needs 3 vertices, but has {outline}")));
            } else if outline > 3 {
                let polygon = all.split_off(all.len() - outline);
                all.extend(mesh::pick(&polygon, mesh::triangulate(&polygon).as_flattened()));
            }
            outline = 0;
        } else if outline > 0 {
            return Err((
                left,
                format!("{} stands among a facet's vertices", text::first_word(word)),
            ));
        } else {
            in_name = is("solid") || is("endsolid");
        }
        previous = word;
    }
}

/// Of the word that `text` starts with, which is at least one byte.
#[inline]
fn word_length(text: &[u8]) -> usize {
    1 + text[1..].iter().position(|&it| it <= b' ').unwrap_or(text.len() - 1)
}
