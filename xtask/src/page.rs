//! Pages of pictures.

use anyhow::Result;
use std::path::{Path, PathBuf};

const STYLE: &str = "body { font: 16px/1.4 sans-serif; margin: 2em; display: flex; flex-wrap: wrap; gap: 2em }
h1 { width: 100%; margin: 0 } figure { margin: 0 } figcaption { max-width: 30em }
img { image-rendering: pixelated; margin-right: 4px; background: repeating-conic-gradient(#ddd 0 25%, #fff 0 50%) 0 0 / 16px 16px }";

pub(crate) struct Figure {
    pub(crate) title: String,
    pub(crate) caption: String,
    /// The names of files beside the page.
    pub(crate) images: Vec<String>,
}

/// Writes `index.html` into `folder`, and gives its path.
pub(crate) fn write(folder: &Path, heading: &str, figures: &[Figure]) -> Result<PathBuf> {
    let text = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let figure = |Figure { title, caption, images }: &Figure| {
        let images = String::from_iter(
            images.iter().map(|name| format!("<img src=\"{0}\" alt=\"{0}\">", text(name))),
        );
        format!(
            "<figure>{images}<figcaption><b>{}</b>: {}</figcaption></figure>\n",
            text(title),
            text(caption)
        )
    };
    let (path, figures) =
        (folder.join("index.html"), String::from_iter(figures.iter().map(figure)));
    let head = format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<title>{heading}</title>\n<style>{STYLE}</style>"
    );
    std::fs::write(&path, format!("{head}\n<h1>{heading}</h1>\n{figures}"))?;
    Ok(path)
}
