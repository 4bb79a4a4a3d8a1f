use image::{ImageReader, Limits};
use rayon::prelude::*;
use scene::{Image, Scene};
use std::io::Cursor;

const LONGEST_SIDE: u32 = 16_384;

/// Decodes the images that the scene's materials name by their place in `sources`, on all threads.
/// Materials do without those that fail, and the causes are given back.
pub(crate) fn attach<S: Sync, B: AsRef<[u8]>>(
    scene: &mut Scene,
    sources: &[S],
    fetch: impl Fn(&S) -> Result<(String, B), String> + Sync,
) -> Vec<String> {
    let load = |source| {
        let (name, bytes) = fetch(source)?;
        decode(bytes.as_ref()).map_err(|cause| format!("cannot decode {name}: {cause}"))
    };
    let (mut causes, mut places) = (Vec::new(), Vec::new());
    for result in sources.par_iter().map(load).collect::<Vec<Result<_, String>>>() {
        places.push(result.is_ok().then_some(scene.images.len()));
        match result {
            Ok(image) => scene.images.push(image),
            Err(cause) => causes.push(format!("{cause}; drawn without that texture")),
        }
    }
    for material in &mut scene.materials {
        let had_emission_texture = material.emission_texture.is_some();
        for texture in [&mut material.color_texture, &mut material.emission_texture] {
            *texture =
                texture.and_then(|it| Some(scene::TextureUse { image: places[it.image]?, ..it }));
        }
        // Such a material glows in spots. Glowing all over would hide everything else about it.
        if had_emission_texture && material.emission_texture.is_none() {
            material.base.emission = gmath::Vec3::ZERO;
        }
    }
    causes
}

fn decode(bytes: &[u8]) -> image::ImageResult<Image> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    limits.max_alloc = Some(2 << 30);
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits);
    let image = reader.decode()?.into_rgba8();
    Ok(Image { size: image.dimensions().into(), pixels: image.as_chunks().0.to_vec() })
}
