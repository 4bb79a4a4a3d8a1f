//! What textured materials need: their images, and tangents under their normal maps.

use crate::images::{Encoded, LONGEST_SIDE};
use gmath::Vec3;
use rayon::prelude::*;
use scene::{Finish, Image, Scene};
use shade::Map;
use std::collections::HashMap;
use std::hash::Hash;

/// In all of a model's images.
const MOST_PIXELS: u64 = 2 << 30;

/// How far white stands above black in a height map, as a share of its width.
const BUMP_HEIGHT: f32 = 0.01;

/// What an image is made into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Plain,
    /// A normal map. Exporters name those and height maps alike, so a grey one is taken for heights.
    Bump,
    /// Its alpha, or its brightness if it has none.
    Opacity,
}

/// The images that materials name so far, each by the place that it was given.
pub(crate) struct Wanted<S>(HashMap<(S, Role), usize>);

impl<S: Eq + Hash + Send + Sync> Wanted<S> {
    pub(crate) fn new() -> Self {
        Self(HashMap::new())
    }

    pub(crate) fn place(&mut self, source: S, role: Role) -> usize {
        let next = self.0.len();
        *self.0.entry((source, role)).or_insert(next)
    }

    /// Decodes them on all threads, from the name and the bytes that `fetch` gives. Materials do
    /// without those that fail, and the causes are given back. It is an error if they are too large
    /// together.
    pub(crate) fn attach<B: AsRef<[u8]>>(
        self,
        scene: &mut Scene,
        fetch: impl Fn(&S) -> Result<(String, B), String> + Sync,
    ) -> Result<Vec<String>, &'static str> {
        let mut sources = Vec::from_iter(self.0);
        let pixels = |((source, _), _): &((S, Role), usize)| {
            let [width, height] = Encoded::open(fetch(source).ok()?.1.as_ref()).ok()?.size;
            Some(u64::from(width) * u64::from(height))
        };
        // A few cannot reach the limit, and are spared being fetched twice.
        if sources.len() as u64 * u64::from(LONGEST_SIDE).pow(2) > MOST_PIXELS
            && sources.par_iter().filter_map(pixels).sum::<u64>() > MOST_PIXELS
        {
            return Err("its images come to more than 8 GiB");
        }
        sources.sort_unstable_by_key(|it| it.1);
        let load = |((source, role), _)| {
            let (name, bytes) = fetch(&source)?;
            let image = Encoded::open(bytes.as_ref()).and_then(Encoded::decode);
            image.map(|it| cast(it, role)).map_err(|cause| format!("cannot decode {name}: {cause}"))
        };
        let (results, ()) = rayon::join(
            || {
                Vec::<Result<_, String>>::from_par_iter(
                    sources.into_par_iter().with_max_len(1).map(load),
                )
            },
            || add_tangents(scene),
        );
        let (mut causes, mut places) = (Vec::new(), Vec::new());
        for result in results {
            places.push(result.is_ok().then_some(scene.images.len()));
            match result {
                Ok(image) => scene.images.push(image),
                Err(cause) => causes.push(format!("{cause}; drawn without that texture")),
            }
        }
        for material in &mut scene.materials {
            material.maps.retain_mut(|(map, texture)| {
                let place = places[texture.image];
                match (place, *map, &mut material.finish) {
                    (Some(place), ..) => texture.image = place,
                    // With a map these are only upper limits, which most of a surface is far below.
                    (None, Map::Emission, Finish::Physical(it)) => it.emission = Vec3::ZERO,
                    (None, Map::Metalness, Finish::Physical(it)) => it.metalness = 0.0,
                    _ => {}
                }
                place.is_some()
            });
        }
        Ok(causes)
    }
}

fn add_tangents(scene: &mut Scene) {
    let add = |shape: &mut scene::Shape| shape.add_tangents(&scene.materials[shape.material]);
    let copied = Vec::from_par_iter(scene.shapes.par_iter_mut().map(add));
    for deformation in scene.rig.deformations.iter_mut().filter(|it| !copied[it.shape].is_empty()) {
        let (copies, mesh) =
            (&copied[deformation.shape], scene.shapes[deformation.shape].form.mesh());
        let own = 0..mesh.map_or(0, |it| it.positions.len() - copies.len()) as u32;
        deformation.pick_vertices(&Vec::from_iter(own.chain(copies.iter().copied())));
    }
}

fn cast(mut image: Image, role: Role) -> Image {
    let is_grey =
        |&[red, green, blue, _]: &[u8; 4]| red.abs_diff(green).max(red.abs_diff(blue)) < 16;
    match role {
        Role::Opacity if image.pixels.iter().all(|pixel| pixel[3] == 255) => {
            image.pixels.iter_mut().for_each(|pixel| pixel[3] = pixel[1]);
            image
        }
        Role::Bump if image.pixels.iter().all(is_grey) => normals_of_heights(&image),
        _ => image,
    }
}

fn normals_of_heights(Image { size, pixels }: &Image) -> Image {
    let [width, height] = size.map(|side| side as usize);
    let at = |x: usize, y: usize| f32::from(pixels[y % height * width + x % width][1]);
    let scale = BUMP_HEIGHT * width as f32 / (2.0 * 255.0);
    let normal = |i: usize| {
        let (x, y) = (i % width + width, i / width + height);
        let (right, up) = (at(x + 1, y) - at(x - 1, y), at(x, y - 1) - at(x, y + 1));
        let normal = Vec3::new(-right * scale, -up * scale, 1.0).normalize();
        (normal * 127.5 + 128.0).extend(255.0).to_array().map(|it| it as u8)
    };
    Image { size: *size, pixels: (0..pixels.len()).into_par_iter().map(normal).collect() }
}
