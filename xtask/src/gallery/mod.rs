//! Every scene, declared once: the gallery and the golden suite both read [`ALL`].

mod files;
mod pipeline;
mod props;
mod queries;
mod sampling;
mod scenes;

use crate::page::{self, Figure};
use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use render::Engine;
use std::path::{Path, PathBuf};

/// One picture.
pub struct Exhibit {
    /// The stem of its file.
    pub name: &'static str,
    /// What to look for in it.
    pub caption: &'static str,
    /// Draws it.
    pub draw: fn() -> Result<RgbaImage>,
}

/// The gallery.
pub const ALL: &[Exhibit] = &[
    Exhibit {
        name: "whitted",
        caption: "A hollow glass sphere and a mirror sphere over a checkerboard, after Whitted's picture of 1980. The board is filtered in the mirror and through the glass too.",
        draw: scenes::whitted,
    },
    Exhibit {
        name: "filters",
        caption: "A receding plane with nearest, bilinear, trilinear, anisotropic and EWA lookups. The first sparkles, the second shows steps between mip levels, the third blends them, and the last two stay sharp in the distance.",
        draw: sampling::filters,
    },
    Exhibit {
        name: "magnification",
        caption: "Six by six texels with nearest, bilinear, B-spline and Catmull-Rom lookups.",
        draw: sampling::magnified,
    },
    Exhibit {
        name: "cube-map",
        caption: "A corner of a cube map on a ball, at mip levels 0, 2, 3 and 5. None has a seam between the faces.",
        draw: sampling::cube_map,
    },
    Exhibit {
        name: "fixed-functions",
        caption: "A reflection that the stencil holds to a blended floor, and a wireframe and points that depth bias keeps in front.",
        draw: pipeline::fixed_functions,
    },
    Exhibit {
        name: "multisampling",
        caption: "Thin spokes with one sample a pixel and with four, enlarged.",
        draw: sampling::spokes,
    },
    Exhibit {
        name: "still-life-raster",
        caption: "A scene by the rasterizer.",
        draw: || scenes::still_life(Engine::Raster),
    },
    Exhibit {
        name: "still-life-trace",
        caption: "The same scene by the ray tracer, which adds reflections and ambient occlusion.",
        draw: || scenes::still_life(Engine::Trace),
    },
    Exhibit {
        name: "materials-raster",
        caption: "White plastic and gold, from smooth to rough. In front: a clear coat, sheen, solid green glass, thin frosted glass, and alpha blending.",
        draw: || scenes::physical_materials(Engine::Raster),
    },
    Exhibit {
        name: "materials-trace",
        caption: "The same by the ray tracer.",
        draw: || scenes::physical_materials(Engine::Trace),
    },
    Exhibit {
        name: "highlights",
        caption: "Phong and Blinn-Phong highlights by row, from plastic on the left to metal on the right.",
        draw: scenes::highlights,
    },
    Exhibit {
        name: "lights",
        caption: "A bulb, a spot light with a cone, and a spot light that fades by a power of the cosine.",
        draw: scenes::lights,
    },
    Exhibit {
        name: "coloured-glass",
        caption: "Three balls of one glass. The thicker it is the more it absorbs, and its shadow takes on the colour.",
        draw: scenes::coloured_glass,
    },
    Exhibit {
        name: "exact-shapes",
        caption: "A plane, a cylinder, a cone, a stretched sphere and an implicit torus, none made of triangles, with adaptive sampling.",
        draw: queries::exact_shapes,
    },
    Exhibit {
        name: "nested-instances",
        caption: "One tetrahedron, instanced six levels deep to make 4,096.",
        draw: queries::nested_instances,
    },
    Exhibit {
        name: "obj",
        caption: "An OBJ file with materials and concave faces, framed and lit automatically.",
        draw: || files::draw("bench.obj", Engine::Raster),
    },
    Exhibit {
        name: "gltf",
        caption: "A glTF file with a texture, and a node that mirrors it.",
        draw: || files::draw("signs.gltf", Engine::Trace),
    },
    Exhibit {
        name: "nff",
        caption: "An NFF file, under its own lights and view.",
        draw: || files::draw("pillars.nff", Engine::Trace),
    },
    Exhibit {
        name: "scd09",
        caption: "An SCD09 file: stretched spheres in nested groups, a spot light, and a camera whose window is off centre.",
        draw: || files::draw("snowman.scd", Engine::Trace),
    },
    Exhibit {
        name: "ply",
        caption: "A PLY file with vertex colours.",
        draw: || files::draw("pyramid.ply", Engine::Raster),
    },
];

/// The exhibits whose names hold `filter`. That none does is an error, or a typing slip would pass.
pub(crate) fn select<'a>(
    exhibits: &'a [Exhibit],
    filter: Option<&str>,
) -> Result<Vec<&'a Exhibit>> {
    let filter = filter.unwrap_or_default();
    let selected = Vec::from_iter(exhibits.iter().filter(|it| it.name.contains(filter)));
    ensure!(!selected.is_empty(), "no scene has `{filter}` in its name");
    Ok(selected)
}

/// Draws the gallery into `folder`, and gives the path of its page.
///
/// # Errors
///
/// If a scene cannot be drawn or a file cannot be written.
pub fn render_all(filter: Option<&str>, folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    let figure = |Exhibit { name, caption, draw }: &Exhibit| {
        let file = format!("{name}.png");
        draw().context(*name)?.save(folder.join(&file))?;
        Ok(Figure { title: (*name).into(), caption: (*caption).into(), images: vec![file] })
    };
    let figures = select(ALL, filter)?.into_iter().map(figure).collect::<Result<Vec<_>>>()?;
    page::write(folder, "Durer's gallery", &figures)
}

pub(crate) fn image([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| pixels[(y * width + x) as usize].into())
}
