//! The tree of nodes that a scene's parts hang from.

use crate::{Animation, Control, Deformation, Form, Scene, Skin};
use gmath::glam::{DMat4, DQuat};
use gmath::{DVec3, Mat4, Vec3};
use shade::{Beam, Light};

/// What names a scene's objects, and what [`Scene::pose`] moves them by.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// Each after its parent.
    pub nodes: Vec<Node>,
    /// For each object its place within its node, or none if all are right at theirs.
    pub offsets: Vec<Mat4>,
    /// For the first of the scene's lights: a node, and the light in that node's space.
    pub lights: Vec<(usize, Light)>,
    /// For the first of the scene's views, the node whose -Z each looks along.
    pub views: Vec<usize>,
    /// What nodes' meshes may be bent by.
    pub skins: Vec<Skin>,
    /// The shapes whose vertices move.
    pub deformations: Vec<Deformation>,
    /// What [`Scene::subdivide`] keeps of those.
    pub controls: Vec<Control>,
    /// The ways that the nodes can move.
    pub animations: Vec<Animation>,
}

/// A place in the tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// It may be empty, and need not be unique.
    pub name: String,
    /// Its place in [`Rig::nodes`].
    pub parent: Option<usize>,
    /// How it stands when no animation moves it.
    pub stance: Stance,
    /// Its place in [`Rig::skins`]. The node's objects then follow the joints, and not the node.
    pub skin: Option<usize>,
}

/// What an animation can change about a node.
#[derive(Clone, Debug, PartialEq)]
pub struct Stance {
    /// Applied last, on the way to the parent's space.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Applied first.
    pub scale: DVec3,
    /// Stands in for those three.
    pub matrix: Option<Box<DMat4>>,
    /// How far each morph target of its mesh is applied.
    pub weights: Vec<f32>,
}

impl Default for Stance {
    fn default() -> Self {
        let (translation, rotation, matrix, weights) = Default::default();
        Self { translation, rotation, scale: DVec3::ONE, matrix, weights }
    }
}

impl Stance {
    /// From the node's space to its parent's.
    pub fn transform(&self) -> DMat4 {
        let composed =
            || DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation);
        self.matrix.as_deref().copied().unwrap_or_else(composed)
    }
}

impl Rig {
    /// The first animation, and each later one that moves nothing that an earlier choice does.
    /// Exporters write one for each object of a single motion, as well as one for each motion.
    pub fn concurrent_animations(&self) -> Vec<usize> {
        let mut driven = std::collections::HashSet::new();
        let fits = |&index: &usize| {
            let nodes = self.animations[index].channels.iter().map(|it| (it.node, it.property));
            let is_free = nodes.clone().all(|it| !driven.contains(&it));
            driven.extend(nodes.filter(|_| is_free));
            is_free
        };
        (0..self.animations.len()).filter(fits).collect()
    }

    pub(crate) fn is_valid(&self, scene: &Scene) -> bool {
        let is_sound = |(index, node): (usize, &Node)| {
            node.parent.is_none_or(|it| it < index)
                && node.skin.is_none_or(|it| it < self.skins.len())
        };
        let channels = self.animations.iter().flat_map(|it| &it.channels);
        let mut nodes = (scene.objects.iter().filter_map(|it| it.node))
            .chain(self.lights.iter().map(|it| it.0))
            .chain(self.views.iter().copied())
            .chain(self.skins.iter().flat_map(|it| &it.joints).map(|it| it.0))
            .chain(self.deformations.iter().map(|it| it.node))
            .chain(channels.map(|it| it.node));
        nodes.all(|node| node < self.nodes.len())
            && self.nodes.iter().enumerate().all(is_sound)
            && self.deformations.iter().all(|it| it.shape < scene.shapes.len())
            && self.controls.iter().flat_map(|it| &it.parts).all(|it| it.0 < scene.shapes.len())
    }
}

impl Scene {
    /// Moves all that hangs from the rig to where some of its `animations` have it at a `time`, in
    /// seconds. With none, that is the file's own pose. It panics if one does not exist.
    pub fn pose(&mut self, animations: &[usize], time: f32) {
        let mut controls = std::mem::take(&mut self.rig.controls);
        controls.iter_mut().for_each(|control| control.swap(&mut self.shapes));
        self.pose_shapes(animations, time);
        controls.iter_mut().for_each(|control| control.swap(&mut self.shapes));
        // What was subdivided once can be again, wherever its vertices are.
        _ = crate::subdivision::refine(&controls, &mut self.shapes, &self.materials);
        self.rig.controls = controls;
    }

    fn pose_shapes(&mut self, animations: &[usize], time: f32) {
        let rig = &self.rig;
        let mut moved = std::collections::HashMap::new();
        for channel in animations.iter().flat_map(|&it| &rig.animations[it].channels) {
            let rest = || rig.nodes[channel.node].stance.clone();
            channel.apply(time, moved.entry(channel.node).or_insert_with(rest));
        }
        let stance = |node: usize| moved.get(&node).unwrap_or(&rig.nodes[node].stance);
        let (mut worlds, recentre) =
            (Vec::with_capacity(rig.nodes.len()), DMat4::from_translation(-self.origin));
        for (index, node) in rig.nodes.iter().enumerate() {
            worlds.push(node.parent.map_or(recentre, |it| worlds[it]) * stance(index).transform());
        }
        let skins = Vec::from_iter(rig.skins.iter().map(|skin| skin.matrices(&worlds)));

        for (index, object) in self.objects.iter_mut().enumerate() {
            let Some(node) = object.node else { continue };
            let world = rig.nodes[node].skin.map_or(worlds[node], |skin| skins[skin].1);
            let offset = rig.offsets.get(index);
            object.transform = offset.map_or(world, |it| world * it.as_dmat4()).as_mat4();
        }
        for deformation in &rig.deformations {
            let joints = rig.nodes[deformation.node].skin.map_or(&[][..], |skin| &skins[skin].0);
            if let Form::Mesh(mesh) | Form::Lines(mesh) | Form::Points(mesh) =
                &mut self.shapes[deformation.shape].form
            {
                deformation.apply(&stance(deformation.node).weights, joints, mesh);
            }
        }
        for (light, &(node, own)) in self.lights.iter_mut().zip(&rig.lights) {
            *light = placed(own, &worlds[node].as_mat4());
        }
        for (view, &node) in self.views.iter_mut().zip(&rig.views) {
            let world = worlds[node].as_mat4();
            (view.eye, view.up) = (world.w_axis.truncate(), world.y_axis.truncate());
            let ahead = -world.z_axis.truncate().normalize_or(Vec3::Z);
            view.target = view.eye + ahead * view.eye.length().max(1.0);
        }
    }
}

fn placed(mut light: Light, transform: &Mat4) -> Light {
    match &mut light {
        Light::Ambient(_) => {}
        Light::Directional { direction, .. } => {
            *direction = transform.transform_vector3(*direction)
        }
        Light::Point { position, beam, .. } => {
            *position = transform.transform_point3(*position);
            if let Beam::Cone { axis, .. } | Beam::Cosine { axis, .. } = beam {
                *axis = transform.transform_vector3(*axis);
            }
        }
    }
    light
}
