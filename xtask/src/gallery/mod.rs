//! The pictures that show what the crates do.

mod aliasing;
mod diagrams;
mod exhibits;
mod files;
mod mistakes;
mod modelling;
mod optics;
mod pipeline;
mod props;
mod queries;
mod sampling;
pub(crate) mod scenes;
mod views;

pub use exhibits::ALL;

use crate::page::{self, Figure};
use anyhow::{Context, Result, ensure};
use image::RgbaImage;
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
