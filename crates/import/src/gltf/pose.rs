//! Morph targets and skins, as a file's own weights and joints set them.

use super::{Document, item};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Skin};
use gmath::glam::DMat4;
use gmath::{DVec3, Mat4, Vec3, normal_matrix};
use mesh::Mesh;

#[derive(Default)]
pub(super) struct Pose<'a> {
    pub(super) weights: &'a [f32],
    /// Empty unless it is skinned.
    pub(super) joints: Vec<Mat4>,
}

impl Document<'_> {
    /// The matrix of each joint, and the move that is left for the object, which keeps the digits
    /// of a skin far from the origin. `worlds` has each node's transform.
    pub(super) fn joints(
        &self,
        index: Index<Skin>,
        worlds: &[Option<DMat4>],
    ) -> Result<(Vec<Mat4>, DMat4), String> {
        let skin = item(&self.root.skins, index, "skins")?;
        let unbind = match skin.inverse_bind_matrices {
            Some(accessor) => self.elements(accessor, |it| DMat4::from_cols_array(&it))?,
            None => vec![DMat4::IDENTITY; skin.joints.len()],
        };
        let matrix =
            |(joint, unbind): (&Index<_>, &DMat4)| Some((*worlds.get(joint.value())?)? * *unbind);
        let all: Option<Vec<_>> = skin.joints.iter().zip(&unbind).map(matrix).collect();
        let all = all.filter(|all| !all.is_empty() && all.len() == skin.joints.len());
        let all = all.ok_or_else(|| {
            format!("skins[{index}]: each joint needs a node in the scene, and a matrix")
        })?;
        let shift = all[0].w_axis.truncate();
        let joints = all.iter().map(|it| (DMat4::from_translation(-shift) * *it).as_mat4());
        Ok((joints.collect(), DMat4::from_translation(shift)))
    }

    pub(super) fn apply(
        &self,
        pose: &Pose,
        primitive: &Primitive,
        mesh: &mut Mesh,
    ) -> Result<(), String> {
        let targets =
            primitive.targets.iter().flatten().zip(pose.weights).filter(|it| *it.1 != 0.0);
        for (target, &weight) in targets {
            for (values, accessor) in
                [(&mut mesh.positions, target.positions), (&mut mesh.normals, target.normals)]
            {
                let Some(accessor) = accessor else { continue };
                let changes = self.elements(accessor, |it| DVec3::from(it).as_vec3())?;
                values
                    .iter_mut()
                    .zip(changes)
                    .for_each(|(value, change)| *value += weight * change);
            }
        }
        if !pose.joints.is_empty() {
            self.skin(&pose.joints, primitive, mesh)?;
        }
        mesh.normals.iter_mut().for_each(|normal| *normal = Vec3::normalize_or_zero(*normal));
        Ok(())
    }

    fn skin(&self, joints: &[Mat4], primitive: &Primitive, mesh: &mut Mesh) -> Result<(), String> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let mut blends = vec![Mat4::ZERO; mesh.positions.len()];
        for (chosen, weights) in (0..).map_while(|set| {
            attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set)))
        }) {
            let (chosen, weights) = (
                self.elements(chosen, |it: [f64; 4]| it.map(|i| i as u32))?,
                self.elements(weights, |it: [f64; 4]| it.map(|w| w as f32))?,
            );
            for ((blend, chosen), weights) in blends.iter_mut().zip(chosen).zip(weights) {
                for (joint, weight) in chosen.into_iter().zip(weights).filter(|it| it.1 != 0.0) {
                    *blend += *joints.get(joint as usize).ok_or_else(|| {
                        format!("it uses joint {joint}, but its skin has {}", joints.len())
                    })? * weight;
                }
            }
        }
        for (vertex, blend) in blends.into_iter().enumerate() {
            // Exporters leave weights that do not add up to 1, and vertices with none.
            let blend = if blend.w_axis.w > 0.0 { blend / blend.w_axis.w } else { joints[0] };
            mesh.positions[vertex] = (blend * mesh.positions[vertex].extend(1.0)).truncate();
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal = normal_matrix(&blend) * *normal;
            }
        }
        Ok(())
    }
}
