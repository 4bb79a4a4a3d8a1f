//! The models in `assets/`, as the `durer` command would draw them.

use super::props::{SIZE, picture};
use anyhow::{Result, ensure};
use image::RgbaImage;
use render::{Engine, Viewpoint};

pub(super) fn draw(name: &str, engine: Engine) -> Result<RgbaImage> {
    let loaded = import::load(&crate::in_workspace("assets").join(name))?;
    ensure!(loaded.warnings.is_empty(), "{}", loaded.warnings[0]);
    picture(&loaded.scene, &Viewpoint::default(), engine, SIZE)
}
