//! A scene with all that both engines work out about it beforehand.

use crate::Error;
use crate::palette::Palette;
use gmath::Bounds;
use rayon::prelude::*;
use scene::{Finish, Form, Material, Object, Scene};

use std::collections::HashSet;

/// Fewer points than this are shaded one by one, as beads.
const DENSE_CLOUD: usize = 10_000;

pub(crate) struct Stage {
    pub(crate) scene: Scene,
    pub(crate) palette: Palette,
    /// For each shape, in its own space.
    shape_bounds: Vec<Bounds>,
    /// Of the first pose, so that what goes by it does not flicker.
    pub(crate) size: f32,
    /// How bright [its own lights](crate::light::strength::of_own_lights) are then, unless it is classic.
    pub(crate) paper: Option<f32>,
    /// It has no physical material.
    pub(crate) is_classic: bool,
    /// Something of a physical material is lit.
    pub(crate) is_lit: bool,
}

impl Stage {
    pub(crate) fn new(mut scene: Scene) -> Result<Self, Error> {
        if !scene.is_valid() {
            return Err(Error::InvalidScene);
        }
        let is_physical = |material: &Material| matches!(material.finish, Finish::Physical(_));
        let is_classic = !scene.materials.iter().any(is_physical);
        let is_lit = scene
            .shapes
            .iter()
            .any(|it| is_physical(&scene.materials[it.material]) && !is_self_lit(&it.form));
        fit_normals_to_clouds(&mut scene);
        let (palette, shape_bounds) = (
            Palette::new(&mut scene)?,
            scene.shapes.par_iter().map(|it| it.form.bounds()).collect(),
        );
        let paper = if is_classic { None } else { crate::light::strength::of_own_lights(&scene) };

        let mut stage = Self { scene, palette, shape_bounds, size: 0.0, paper, is_classic, is_lit };
        stage.size = stage.bounds().size().max_element();
        Ok(stage)
    }

    pub(crate) fn pose(&mut self, animations: &[usize], time: f32) {
        self.scene.pose(animations, time);
        for shape in self.scene.rig.deformations.iter().map(|it| it.shape) {
            self.shape_bounds[shape] = self.scene.shapes[shape].form.bounds();
        }
    }

    pub(crate) fn shape_bounds(&self, object: &Object) -> Bounds {
        self.shape_bounds[object.shape]
    }

    /// Around the boxes of all objects.
    pub(crate) fn bounds(&self) -> Bounds {
        let all =
            self.scene.objects.iter().map(|it| self.shape_bounds(it).transformed(&it.transform));
        all.fold(Bounds::EMPTY, Bounds::union)
    }

    pub(crate) fn any_material(&self, is_such: impl Fn(&Material) -> bool) -> bool {
        self.scene.materials.iter().any(is_such)
    }
}

/// Dense points with neither colours nor normals hide each other, and would show no shape.
fn fit_normals_to_clouds(scene: &mut Scene) {
    let bent = HashSet::<_>::from_iter(scene.rig.deformations.iter().map(|it| it.shape));
    for (index, shape) in scene.shapes.iter_mut().enumerate() {
        if let Form::Points(cloud) = &mut shape.form
            && cloud.positions.len() >= DENSE_CLOUD
            && cloud.normals.len() + cloud.colors.len() == 0
            && !bent.contains(&index)
        {
            cloud.fit_normals();
        }
    }
}

pub(crate) fn is_loose(form: &Form) -> bool {
    matches!(form, Form::Lines(_) | Form::Points(_))
}

/// Lines and points with colours but no normals show just those, as a scan's have light in them.
pub(crate) fn is_self_lit(form: &Form) -> bool {
    is_loose(form) && form.mesh().is_some_and(|it| it.normals.is_empty() && !it.colors.is_empty())
}

pub(crate) fn is_glass(material: &Material) -> bool {
    material.finish.needs().transmission
}
