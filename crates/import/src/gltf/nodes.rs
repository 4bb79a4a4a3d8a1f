//! The node tree, flattened into objects.

use super::pose::Pose;
use super::{Document, Ignored, item};
use crate::origin_for;
use gltf::json::{Index, Mesh, Node};
use gmath::glam::{DMat4, DQuat};
use gmath::{Bounds, DVec3, Mat4, Quat, Vec3};
use scene::{Form, Object, Scene, Shape};
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

/// Small files can name the same data over and over, so what they unfold to has limits.
const MOST_OBJECTS: usize = 10_000_000;
const MOST_ELEMENTS: usize = 200_000_000;

impl Document<'_> {
    pub(super) fn add_nodes(&self, scene: &mut Scene, ignored: &mut Ignored) -> Result<(), String> {
        let mut waiting: Vec<_> =
            self.roots()?.into_iter().rev().map(|node| (node, DMat4::IDENTITY)).collect();
        let (mut worlds, mut order) = (vec![None; self.root.nodes.len()], Vec::new());
        while let Some((index, above)) = waiting.pop() {
            let node = item(&self.root.nodes, index, "nodes")?;
            let transform = above * local_transform(node);
            if worlds[index.value()].replace(transform).is_some() {
                return Err(format!("nodes[{index}] is in a cycle, or has two parents"));
            }
            waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
            order.extend(node.mesh.map(|mesh| (index.value(), node, mesh, transform)));
        }

        let (mut shared, mut placed, mut objects, mut elements) =
            (HashMap::new(), Vec::new(), 0, 0);
        for (index, node, mesh, mut transform) in order {
            let weights =
                node.weights.as_ref().or(item(&self.root.meshes, mesh, "meshes")?.weights.as_ref());
            let mut pose = Pose { weights: weights.map_or(&[], Vec::as_slice), joints: Vec::new() };
            // A skinned mesh follows its joints, and not its own node.
            if let Some(skin) = node.skin {
                (pose.joints, transform) = self.joints(skin, &worlds)?;
            }
            let weights = Vec::from_iter(pose.weights.iter().map(|it| it.to_bits()));
            let shapes = match shared.entry((mesh.value(), node.skin.map(|it| it.value()), weights))
            {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(self.add_shapes(mesh, &pose, scene, &mut elements, ignored)?)
                }
            };
            let copies = self.instances(index)?;
            objects += shapes.len().max(1) * copies.len();
            if objects > MOST_OBJECTS {
                return Err(format!("it places more than {MOST_OBJECTS} primitives"));
            }
            placed.extend(copies.into_iter().map(|copy| (shapes.clone(), transform * copy)));
        }

        let bounds_of = |shape: &Shape| match &shape.form {
            Form::Mesh(mesh) => mesh.positions.iter().copied().collect(),
            _ => Bounds::EMPTY,
        };
        let bounds: Vec<_> = scene.shapes.iter().map(bounds_of).collect();
        let placed = placed
            .iter()
            .flat_map(|(shapes, transform)| shapes.clone().map(move |shape| (shape, transform)));
        let corners = placed.clone().flat_map(|(shape, it)| {
            bounds[shape].corners().map(|corner| it.transform_point3(corner.as_dvec3()))
        });
        scene.origin = origin_for(corners);
        let recentre = DMat4::from_translation(-scene.origin);
        scene.objects = placed
            .map(|(shape, it)| Object { shape, transform: (recentre * it).as_mat4() })
            .collect();
        Ok(())
    }

    /// Where a node has copies of its mesh: in one place, unless it has `EXT_mesh_gpu_instancing`.
    fn instances(&self, node: usize) -> Result<Vec<DMat4>, String> {
        let attributes =
            &self.json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let vectors = |name: &str| {
            super::index(&attributes[name])
                .map_or(Ok(Vec::new()), |it| self.elements(it, DVec3::from))
        };
        let (moves, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let turns = super::index(&attributes["ROTATION"])
            .map_or(Ok(Vec::new()), |it| self.elements(it, DQuat::from_array))?;
        let copy = |i: usize| {
            composed(scales.get(i).copied(), turns.get(i).copied(), moves.get(i).copied())
        };
        Ok((0..moves.len().max(scales.len()).max(turns.len()).clamp(1, MOST_OBJECTS + 1))
            .map(copy)
            .collect())
    }

    /// Those of the file's own choice of scene; without scenes, all that have no parent.
    fn roots(&self) -> Result<Vec<Index<Node>>, String> {
        if !self.root.scenes.is_empty() {
            return Ok(item(
                &self.root.scenes,
                self.root.scene.unwrap_or(Index::new(0)),
                "scenes",
            )?
            .nodes
            .clone());
        }
        let children: std::collections::HashSet<_> = self
            .root
            .nodes
            .iter()
            .flat_map(|it| it.children.iter().flatten())
            .map(Index::value)
            .collect();
        Ok((0..self.root.nodes.len())
            .filter(|node| !children.contains(node))
            .map(|node| Index::new(node as u32))
            .collect())
    }

    fn add_shapes(
        &self,
        index: Index<Mesh>,
        pose: &Pose,
        scene: &mut Scene,
        elements: &mut usize,
        ignored: &mut Ignored,
    ) -> Result<Range<usize>, String> {
        let first = scene.shapes.len();
        for (i, primitive) in self.root.meshes[index.value()].primitives.iter().enumerate() {
            primitive.material.map(|it| item(&self.root.materials, it, "materials")).transpose()?;
            let mesh = self.mesh(primitive, pose, ignored);
            let Some(mut mesh) =
                mesh.map_err(|cause| format!("meshes[{index}].primitives[{i}]: {cause}"))?
            else {
                continue;
            };
            // Primitives often share one long list of vertices, of which each uses a few.
            if mesh.positions.len() > 3 * mesh.triangles.len()
                && mesh.positions.iter().all(|it| it.is_finite())
            {
                mesh.tidy();
            }
            *elements += mesh.positions.len() + mesh.triangles.len();
            if *elements > MOST_ELEMENTS {
                return Err(format!("it has more than {MOST_ELEMENTS} vertices and triangles"));
            }
            let material = primitive.material.map_or(self.root.materials.len(), |it| it.value());
            scene.shapes.push(Shape { form: Form::Mesh(mesh), material, numbers: Vec::new() });
        }
        Ok(first..scene.shapes.len())
    }
}

fn local_transform(node: &Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix).as_dmat4();
    }
    let [scale, translation] =
        [node.scale, node.translation].map(|it| it.map(|it| Vec3::from(it).as_dvec3()));
    composed(scale, node.rotation.map(|it| Quat::from_array(it.0).as_dquat()), translation)
}

fn composed(scale: Option<DVec3>, rotation: Option<DQuat>, translation: Option<DVec3>) -> DMat4 {
    let rotation =
        rotation.filter(|it| it.length() > 0.0).map_or(DQuat::IDENTITY, DQuat::normalize);
    DMat4::from_scale_rotation_translation(
        scale.unwrap_or(DVec3::ONE),
        rotation,
        translation.unwrap_or_default(),
    )
}
