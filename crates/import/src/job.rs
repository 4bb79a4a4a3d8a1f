//! What the readers of all formats share.

use crate::folder::Folder;
use crate::recentre::Geometry;
use crate::textures::Wanted;
use crate::{Error, Options};
use gmath::color::srgb_to_linear;
use gmath::{Vec3, Vec4};
use rayon::prelude::*;
use scene::{Form, Material, Scene};
use std::fmt::Display;
use std::path::Path;

/// Where a file has no normals, faces that meet at more than this angle get a sharp edge.
pub(crate) const CREASE: f32 = std::f32::consts::FRAC_PI_4;

/// The reading of one model.
pub(crate) struct Job<'a> {
    pub(crate) path: &'a Path,
    pub(crate) folder: Folder<'a>,
    pub(crate) options: &'a Options,
    pub(crate) warnings: Vec<Error>,
    /// The names of the scenes that the file has to choose from.
    pub(crate) scenes: Vec<String>,
    /// As [`Geometry::fans`].
    pub(crate) fans: Vec<bool>,
}

impl Job<'_> {
    pub(crate) fn error(&self, cause: impl Display) -> Error {
        Error::new(self.path, cause)
    }

    pub(crate) fn at(&self, line: usize, cause: impl Display) -> Error {
        Error::at(self.path, line, cause)
    }

    pub(crate) fn warn(&mut self, cause: impl Display) {
        self.warnings.push(self.error(cause));
    }

    pub(crate) fn note_collapsed(&mut self, count: usize) {
        if count > 0 {
            self.warn(format_args!("triangles left out for a corner that is not finite: {count}"));
        }
    }

    /// The scene of a file that has no materials.
    pub(crate) fn scene_of(&mut self, geometry: Geometry) -> Scene {
        self.note_collapsed(geometry.collapsed);
        self.fans = geometry.fans;
        let mut scene = Scene { origin: geometry.origin, ..Scene::default() };
        let forms = [Form::Mesh(geometry.surface)].into_iter().chain(geometry.loose);
        for form in forms.filter(|form| form.primitive_count() > 0) {
            let is_colored = form.mesh().is_some_and(|it| !it.colors.is_empty());
            scene.add(form, plain_material(is_colored));
        }
        scene
    }

    /// [`Wanted::attach`], if textures are asked for at all.
    pub(crate) fn attach<S: Eq + std::hash::Hash + Send + Sync, B: AsRef<[u8]>>(
        &mut self,
        wanted: Wanted<S>,
        scene: &mut Scene,
        fetch: impl Fn(&Folder, &S) -> Result<(String, B), String> + Sync,
    ) -> Result<(), Error> {
        if self.options.skip_textures {
            scene.materials.iter_mut().for_each(|material| material.maps.clear());
            return Ok(());
        }
        let causes = wanted.attach(scene, |source| fetch(&self.folder, source));
        for cause in causes.map_err(|cause| self.error(cause))? {
            self.warn(cause);
        }
        Ok(())
    }
}

/// What a surface is made of when its file does not say: grey, or white under colours of its own.
pub(crate) fn plain_material(is_colored: bool) -> Material {
    shade::Physical::new(Vec3::splat(if is_colored { 1.0 } else { 0.75 }), 0.0, 0.5).into()
}

/// From sRGB, which is from 0 to 1 or else from 0 to 255. NaN becomes white.
pub(crate) fn linear_colors(colors: Vec<Vec3>) -> Vec<Vec4> {
    if colors.is_empty() {
        return Vec::new();
    }
    let scale = if colors.iter().any(|color| color.max_element() > 1.5) { 1.0 } else { 255.0 };
    // Nearly all come from bytes, and looking those up is far quicker than the curve.
    let levels: [f32; 256] = std::array::from_fn(|level| srgb_to_linear(level as f32 / 255.0));
    let linear = |channel: f32| {
        let level = channel * scale;
        match (level + 0.5) as u8 {
            byte if (f32::from(byte) - level).abs() < 1e-3 => levels[usize::from(byte)],
            _ if level.is_nan() => 1.0,
            _ => srgb_to_linear(level.clamp(0.0, 255.0) / 255.0),
        }
    };
    let mut decoded = gmath::zeroed_vec(colors.len());
    let pairs = decoded.par_iter_mut().zip(colors).with_min_len(1 << 14);
    pairs.for_each(|(decoded, color): (&mut Vec4, _)| *decoded = color.map(linear).extend(1.0));
    decoded
}
