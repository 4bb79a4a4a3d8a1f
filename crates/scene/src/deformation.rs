//! Morph targets and skins.

use gmath::glam::DMat4;
use gmath::{Mat4, Vec3, Vec4, normal_matrix};
use mesh::{Mesh, pick};
use rayon::prelude::*;

/// Joints that bend meshes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// Each one's node, and the transform from a mesh at rest to that node's space.
    pub joints: Vec<(usize, Mat4)>,
}

impl Skin {
    /// The matrix of each joint, and the move that is left for the object, which keeps the digits
    /// of a skin far from the origin.
    pub(crate) fn matrices(&self, worlds: &[DMat4]) -> (Vec<Mat4>, DMat4) {
        let all = self.joints.iter().map(|(node, unbind)| worlds[*node] * unbind.as_dmat4());
        let shift = all.clone().next().unwrap_or_default().w_axis.truncate();
        let joints = all.map(|it| (DMat4::from_translation(-shift) * it).as_mat4());
        (joints.collect(), DMat4::from_translation(shift))
    }
}

/// How the vertices of one shape move: first by morph targets, and then with joints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deformation {
    /// Its place in [`Scene::shapes`](crate::Scene::shapes).
    pub shape: usize,
    /// The node that has the weights and the skin.
    pub node: usize,
    /// The vertices before either.
    pub rest: Morph,
    /// What each weight adds to them.
    pub targets: Vec<Morph>,
    /// Lists that each give every vertex four joints, and their weights.
    pub influences: Vec<Vec<([u32; 4], [f32; 4])>>,
}

/// The data of a mesh's vertices that can move. Lists may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// As a mesh's.
    pub positions: Vec<Vec3>,
    /// As a mesh's.
    pub normals: Vec<Vec3>,
    /// As a mesh's, but for their hand.
    pub tangents: Vec<Vec3>,
}

impl Deformation {
    /// Keeps the targets and influences of just the vertices at `sources`, in that order.
    pub fn pick_vertices(&mut self, sources: &[u32]) {
        for Morph { positions, normals, tangents } in &mut self.targets {
            [positions, normals, tangents].into_iter().for_each(|list| *list = pick(list, sources));
        }
        self.influences.iter_mut().for_each(|list| *list = pick(list, sources));
    }

    pub(crate) fn apply(&self, weights: &[f32], joints: &[Mat4], mesh: &mut Mesh) {
        const GRAIN: usize = 2048;
        let targets = Vec::from_iter(self.targets.iter().zip(weights).filter(|it| *it.1 != 0.0));
        let morphed = |vertex: usize, list: fn(&Morph) -> &[Vec3]| {
            let value = |morph| list(morph).get(vertex).copied().unwrap_or_default();
            targets.iter().fold(value(&self.rest), |sum, (it, weight)| sum + value(it) * *weight)
        };
        let blend = |vertex: usize| {
            let mut sum = Mat4::ZERO;
            for (chosen, weights) in self.influences.iter().filter_map(|list| list.get(vertex)) {
                for (&joint, &weight) in chosen.iter().zip(weights).filter(|it| *it.1 != 0.0) {
                    sum += joints.get(joint as usize).map_or(Mat4::ZERO, |it| *it * weight);
                }
            }
            // Exporters leave weights that do not add up to 1, and vertices with none.
            if sum.w_axis.w > 0.0 {
                sum / sum.w_axis.w
            } else {
                *joints.first().unwrap_or(&Mat4::IDENTITY)
            }
        };
        mesh.positions.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(i, position)| {
            *position = (blend(i) * morphed(i, |it| &it.positions).extend(1.0)).truncate();
        });
        mesh.normals.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(i, normal)| {
            *normal = (normal_matrix(&blend(i)) * morphed(i, |it| &it.normals)).normalize_or_zero();
        });
        mesh.tangents.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(i, tangent)| {
            let turned: Vec4 = blend(i) * morphed(i, |it| &it.tangents).extend(0.0);
            *tangent = turned.truncate().normalize_or_zero().extend(tangent.w);
        });
    }
}
