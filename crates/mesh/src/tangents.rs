//! The tangents that normal maps are baked against.

use crate::Mesh;
use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use gmath::{Vec2, Vec4};
use std::collections::HashMap;

impl Mesh {
    /// Gives each vertex its MikkTSpace tangent for the first set of texture coordinates, or the
    /// second. Without those or normals it does nothing. Where faces disagree, as at a mirror's
    /// seam, it adds copies of the vertex, and it returns what they are copies of.
    pub fn generate_tangents(&mut self, second_uvs: bool) -> Vec<u32> {
        let uvs = if second_uvs { &self.second_uvs } else { &self.uvs };
        if uvs.is_empty() || self.normals.is_empty() {
            return Vec::new();
        }
        let mut corners =
            Corners { mesh: self, uvs, tangents: vec![Vec4::ZERO; 3 * self.triangles.len()] };
        // It has no way to fail, and tangents that it left at zero would only go unused.
        let _ = bevy_mikktspace::generate_tangents(&mut corners);

        let (by_corner, mut tangents) = (corners.tangents, vec![Vec4::ZERO; self.positions.len()]);
        let (mut copies, mut sources) = (HashMap::new(), Vec::new());
        for (vertex, tangent) in self.triangles.as_flattened_mut().iter_mut().zip(by_corner) {
            let own = &mut tangents[*vertex as usize];
            if own.w == 0.0 {
                *own = tangent;
            } else if *own != tangent && tangent.w != 0.0 {
                let key = (*vertex, tangent.to_array().map(f32::to_bits));
                *vertex = *copies.entry(key).or_insert_with(|| {
                    sources.push(key.0);
                    tangents.push(tangent);
                    tangents.len() as u32 - 1
                });
            }
        }
        self.repeat_vertices(&sources);
        self.tangents = tangents;
        sources
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    uvs: &'a [Vec2],
    tangents: Vec<Vec4>,
}

/// The same digits on every platform.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.triangles[face][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.mesh.triangles[face][corner] as usize].normalize_or_zero().into()
    }

    /// MikkTSpace has v running up.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.mesh.triangles[face][corner] as usize];
        if uv.is_finite() { [uv.x, -uv.y] } else { [0.0; 2] }
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|it| Vec4::from(it.tangent_encoded())).filter(|it| it.is_finite());
        self.tangents[3 * face + corner] = tangent.unwrap_or_default();
    }
}
