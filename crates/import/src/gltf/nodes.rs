//! The node tree, flattened into objects.

use super::{Document, Ignored, item};
use crate::origin_for;
use gltf::json::{Index, Mesh, Node};
use gmath::glam::{DMat4, DQuat};
use gmath::{Bounds, Mat4, Quat, Vec3};
use scene::{Form, Object, Scene, Shape};
use std::ops::Range;

/// Small files can name the same data over and over, so what they unfold to has limits.
const MOST_OBJECTS: usize = 10_000_000;
const MOST_ELEMENTS: usize = 200_000_000;

impl Document<'_> {
    pub(super) fn add_nodes(&self, scene: &mut Scene, ignored: &mut Ignored) -> Result<(), String> {
        let mut waiting: Vec<_> =
            self.roots()?.into_iter().rev().map(|node| (node, DMat4::IDENTITY)).collect();
        let (mut reached, mut shapes) =
            (vec![false; self.root.nodes.len()], vec![None; self.root.meshes.len()]);
        let (mut placed, mut objects, mut elements) = (Vec::new(), 0, 0);
        while let Some((index, above)) = waiting.pop() {
            let node = item(&self.root.nodes, index, "nodes")?;
            if std::mem::replace(&mut reached[index.value()], true) {
                return Err(format!("nodes[{index}] is in a cycle, or has two parents"));
            }
            let transform = above * local_transform(node);
            waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
            ignored.extend(node.skin.map(|_| "skins"));
            let Some(mesh) = node.mesh else { continue };
            item(&self.root.meshes, mesh, "meshes")?;
            let shapes = match &mut shapes[mesh.value()] {
                Some(known) => known,
                unknown => unknown.insert(self.add_shapes(mesh, scene, &mut elements, ignored)?),
            };
            objects += shapes.len();
            if objects > MOST_OBJECTS {
                return Err(format!("it places more than {MOST_OBJECTS} primitives"));
            }
            placed.push((shapes.clone(), transform));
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
        scene: &mut Scene,
        elements: &mut usize,
        ignored: &mut Ignored,
    ) -> Result<Range<usize>, String> {
        let first = scene.shapes.len();
        for (i, primitive) in self.root.meshes[index.value()].primitives.iter().enumerate() {
            let own = primitive
                .material
                .map(|it| item(&self.root.materials, it, "materials"))
                .transpose()?;
            let texture = own.and_then(|it| {
                it.pbr_metallic_roughness
                    .base_color_texture
                    .as_ref()
                    .or(it.emissive_texture.as_ref())
            });
            let mesh = self.mesh(primitive, texture.map_or(0, |it| it.tex_coord), ignored);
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
    let rotation = Quat::from_array(node.rotation.unwrap_or_default().0).as_dquat();
    DMat4::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        if rotation.length() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY },
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}
