//! Stanford's PLY. It has a reader of its own so that errors name their place, a header's counts
//! reserve no memory, and text is read on all threads.

mod contents;
mod header;
mod rows;

use crate::recentre::{Geometry, recentred};
use crate::source::Source;
use crate::textures::{Role, Wanted};
use crate::{CREASE, Error, Job};
use contents::Contents;
use gmath::{DVec3, Vec3};
use header::{Encoding, Header};
use rows::Body;
use scene::{Scene, TextureUse};
use shade::Map;

/// A header is looked for in this many bytes.
const LONGEST_HEADER: usize = 1 << 20;

pub(crate) fn read(source: Source, job: &mut Job) -> Result<Scene, Error> {
    let (source, start) = source.into_text().map_err(|cause| job.error(cause))?;
    let first = source.part(0..LONGEST_HEADER).map_err(|cause| job.error(cause))?;
    let header = Header::parse(&first, start).map_err(|(line, cause)| job.at(line, cause))?;
    drop(first);
    let (mut geometry, surplus) = recentred(|origin| read_body(&source, &header, origin, job))?;
    job.warnings.extend(surplus);
    let surface = &mut geometry.surface;
    if surface.normals.iter().all(|&normal| normal == Vec3::ZERO) {
        surface.generate_normals(CREASE);
    }
    let texture = header.textures.first().filter(|_| !surface.uvs.is_empty());
    let (mut scene, mut wanted) = (job.scene_of(geometry), Wanted::new());
    if let Some(name) = texture {
        let maps = vec![(Map::Color, TextureUse::new(wanted.place(name, Role::Plain)))];
        scene.materials[0] = scene::Material { maps, ..crate::plain_material(true) };
    }
    job.attach(wanted, &mut scene, |folder, name| folder.image(name))?;
    if header.textures.len() > 1 {
        job.warn("it has several textures, and all is drawn with the first");
    }
    Ok(scene)
}

/// It comes with a warning if the text goes on past what the header declares.
fn read_body(
    source: &Source,
    header: &Header,
    origin: DVec3,
    job: &Job,
) -> Result<(Geometry, Option<Error>), Error> {
    let (mut body, mut contents) =
        (Body::new(source, header), Contents::new(header, origin, source.len()));
    let located = |body: &Body, cause: &str| match (header.encoding, body.offset()) {
        (Encoding::Text, offset) => job.at(source.line_finder()(offset), cause),
        (_, offset) => job.error(format!("byte {offset}: {cause}")),
    };
    for element in &header.elements {
        contents.read(element, &mut body).map_err(|cause| located(&body, &cause))?;
    }
    let surplus = (header.encoding == Encoding::Text && body.fetch(1).is_ok()).then(|| {
        located(&body, "there are more numbers than the header declares; they are left out")
    });
    Ok((contents.into_geometry(job.options.keeps_polygons()), surplus))
}
