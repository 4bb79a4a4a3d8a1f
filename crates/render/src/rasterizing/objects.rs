//! Which objects a camera sees, and in what order they are drawn.

use crate::stage::{Stage, is_loose};
use gmath::{Camera, Lens, Mat3, Mat4, Vec3, Vec4, is_mirroring, normal_matrix};
use mesh::Mesh;
use raster::Cull;
use rayon::prelude::*;
use scene::{Form, Material};

/// Lines are this share of the picture's height wide, and points at least twice that.
const LINE_WIDTH: f32 = 1.0 / 360.0;

/// Lines and points are drawn this many vertices at a time, which bounds the rasterizer's memory.
const LOOSE_RUN: usize = 1 << 18;

/// A scene before one camera. Positions are carried from the eye, not the origin, to keep their digits.
pub(super) struct View<'a> {
    pub(super) stage: &'a Stage,
    /// For each shape that has no mesh of its own.
    tessellations: &'a [Option<Box<Mesh>>],
    pub(super) camera: Camera,
    pub(super) to_clip: Mat4,
    height: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) view: &'a View<'a>,
    /// Its place in the scene's objects.
    pub(super) index: usize,
    pub(super) form: &'a Form,
    pub(super) mesh: &'a Mesh,
    /// The corners of just some of its triangles.
    pub(super) order: Option<&'a [u32]>,
    /// The first of its vertices that are drawn, and the one after the last.
    pub(super) span: [usize; 2],
    pub(super) material: usize,
    /// To the world's axes, with the eye at the origin.
    pub(super) to_eye_space: Mat4,
    pub(super) normals: Mat3,
    pub(super) is_mirrored: bool,
    pub(super) cull: Cull,
}

impl<'a> View<'a> {
    pub(super) fn new(
        stage: &'a Stage,
        tessellations: &'a [Option<Box<Mesh>>],
        camera: &Camera,
        height: u32,
    ) -> Self {
        let to_clip = Camera { position: Vec3::ZERO, ..*camera }.view_projection();
        Self { stage, tessellations, camera: *camera, to_clip, height }
    }

    /// Those whose box is not wholly beyond a side of the view.
    pub(super) fn objects(&'a self) -> impl Iterator<Item = Placed<'a>> {
        let (scene, [x, y, z, w]) =
            (&self.stage.scene, [0, 1, 2, 3].map(|row| self.to_clip.row(row)));
        // The slack is for rounding, and for the width of lines and points.
        let sides = [1.05 * w + x, 1.05 * w - x, 1.05 * w + y, 1.05 * w - y, 1.05 * w - z];
        let whole = scene.objects.iter().enumerate().filter_map(move |(index, object)| {
            let (shape, bounds) = (&scene.shapes[object.shape], self.stage.shape_bounds(object));
            let to_eye_space = Mat4::from_translation(-self.camera.position) * object.transform;
            let (to_sides, middle, reach) =
                (to_eye_space.transpose(), bounds.center(), 0.5 * bounds.size());
            let is_beyond = |side: Vec4| {
                side.truncate().dot(middle) + side.w + side.truncate().abs().dot(reach) < 0.0
            };
            if bounds.is_empty() || sides.iter().any(|&side| is_beyond(to_sides * side)) {
                return None;
            }
            let is_mirrored = is_mirroring(&object.transform);
            let cull = match is_mirrored {
                _ if scene.materials[shape.material].double_sided => Cull::None,
                false => Cull::Clockwise,
                true => Cull::CounterClockwise,
            };
            let mesh = shape.form.mesh().or(self.tessellations[object.shape].as_deref())?;
            let (form, material, normals) =
                (&shape.form, shape.material, normal_matrix(&object.transform));
            Some(Placed {
                view: self,
                index,
                form,
                mesh,
                order: None,
                span: [0, mesh.positions.len()],
                material,
                to_eye_space,
                normals,
                is_mirrored,
                cull,
            })
        });
        whole.flat_map(|object| {
            let count = object.span[1];
            let run = if is_loose(object.form) { LOOSE_RUN } else { count.max(1) };
            (0..count)
                .step_by(run)
                .map(move |first| Placed { span: [first, count.min(first + run)], ..object })
        })
    }
}

impl Placed<'_> {
    pub(super) fn material(&self) -> &Material {
        &self.view.stage.scene.materials[self.material]
    }

    pub(super) fn bounds(&self) -> gmath::Bounds {
        self.view.stage.shape_bounds(&self.view.stage.scene.objects[self.index])
    }

    /// The same in the picture, and a little nearer to the eye.
    pub(super) fn advanced(self) -> Self {
        let step = match self.view.camera.lens {
            Lens::Perspective => Mat4::from_scale(Vec3::splat(1.0 - 1e-4)),
            Lens::Orthographic => {
                Mat4::from_translation(self.view.camera.forward() * (-1e-4 * self.view.camera.far))
            }
        };
        Self { to_eye_space: step * self.to_eye_space, ..self }
    }

    /// Of its lines or points, in pixels. Points that sample a surface are about large enough to close it.
    pub(super) fn width(&self) -> f32 {
        let (View { camera, to_clip, height, .. }, bounds) =
            (self.view, self.bounds().transformed(&self.to_eye_space));
        let thinnest = (*height as f32 * LINE_WIDTH).max(1.0);
        if matches!(self.form, Form::Lines(_)) {
            return thinnest;
        }
        let spacing = bounds.size().length() / (self.mesh.positions.len() as f32).sqrt();
        let in_view = (camera.window.top - camera.window.bottom)
            * (*to_clip * bounds.center().extend(1.0)).w.abs();
        (spacing / in_view * *height as f32).max(2.0 * thinnest).min(4.0 * thinnest)
    }
}

/// The triangles of some objects from the furthest to the nearest, whichever object each is of.
pub(super) struct Sorted {
    corners: Vec<u32>,
    /// Each run of one object: its place among those, and where its corners end.
    runs: Vec<(usize, usize)>,
}

impl Sorted {
    pub(super) fn new(objects: &[Placed]) -> Self {
        let depths = |(place, object): (usize, &Placed)| {
            let along = object.to_eye_space.transpose() * object.view.camera.forward().extend(0.0);
            let depth = |point: Vec3| point.dot(along.truncate()) + along.w;
            if is_loose(object.form) {
                return vec![(depth(object.bounds().center()), place as u32, 0)];
            }
            let middle = |corners: &[u32; 3]| {
                corners.iter().map(|&it| object.mesh.positions[it as usize]).sum::<Vec3>() / 3.0
            };
            object
                .mesh
                .triangles
                .iter()
                .zip(0..)
                .map(|(it, i)| (depth(middle(it)), place as u32, i))
                .collect()
        };
        let mut all = Vec::from_par_iter(objects.par_iter().enumerate().flat_map_iter(depths));
        all.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let mut sorted = Self { corners: Vec::with_capacity(3 * all.len()), runs: Vec::new() };
        for run in all.chunk_by(|a, b| a.1 == b.1) {
            let triangles = &objects[run[0].1 as usize].mesh.triangles;
            sorted
                .corners
                .extend(run.iter().filter_map(|it| triangles.get(it.2 as usize)).flatten());
            sorted.runs.push((run[0].1 as usize, sorted.corners.len()));
        }
        sorted
    }

    pub(super) fn runs<'a>(
        &'a self,
        objects: &'a [Placed<'a>],
    ) -> impl Iterator<Item = Placed<'a>> {
        let mut start = 0;
        self.runs.iter().map(move |&(place, end)| {
            let corners = &self.corners[std::mem::replace(&mut start, end)..end];
            Placed { order: Some(corners).filter(|it| !it.is_empty()), ..objects[place] }
        })
    }
}
