//! Shading normals for a mesh that has none.
//!
//! Most vertices lie inside a smooth patch, where the sum of their faces is the answer. Only the
//! others are matched up by position and sorted into fans.

use crate::Mesh;
use crate::mesh::GRAIN;
use gmath::{Vec3, zeroed_vec};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A face looks for its fan among this many, which keeps a vertex of very many faces linear.
const FANS_SEARCHED: usize = 16;

/// In a smoothing group a cube comes out round, but faces that are back to back stay apart.
const GROUP_CREASE: f32 = 1.75;

/// The faces around a vertex.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Ring {
    normal: Vec3,
    /// The exclusive or of their other corners, each of which comes twice if the ring is closed.
    gap: u32,
}

/// What decides which faces share a normal.
struct Faces<'a> {
    positions: &'a [Vec3],
    /// Keeps areas within the range of an f32.
    scale: f32,
    groups: &'a [u32],
    crease: f32,
}

impl Faces<'_> {
    /// As long as the face is large.
    #[inline]
    fn normal(&self, &[a, b, c]: &[u32; 3]) -> Vec3 {
        let [a, b, c] = [a, b, c].map(|i| self.positions[i as usize]);
        let normal = ((b - a) * self.scale).cross((c - a) * self.scale);
        if normal.element_sum().is_finite() { normal } else { Vec3::ZERO }
    }

    #[inline]
    fn group(&self, face: usize) -> u32 {
        *self.groups.get(face).unwrap_or(&0)
    }

    /// The cosine of a share of the crease angle, outside a smoothing group and in one.
    fn cosines(&self, share: f32) -> [f32; 2] {
        [self.crease, GROUP_CREASE.max(self.crease)].map(|angle| libm::cosf(share * angle))
    }
}

impl Mesh {
    /// Gives each vertex the area-weighted normal of the faces around its position. Where faces
    /// differ by more than the angle `crease` the vertex is split, so that the edge stays sharp.
    /// A vertex that no face uses keeps the normal that it has.
    pub fn generate_normals(&mut self, crease: f32) {
        self.generate_normals_in_groups(&[], crease);
    }

    /// Like [`generate_normals`](Self::generate_normals), with a smoothing group for each triangle.
    /// Edges between groups are sharp. In any group but 0, the others are smooth up to 100 degrees.
    pub fn generate_normals_in_groups(&mut self, groups: &[u32], crease: f32) {
        let size = self.bounds().size().max_element();
        let faces = Faces { positions: &self.positions, scale: size.recip(), groups, crease };
        let mut rings = zeroed_vec::<Ring>(self.positions.len());
        for corners @ &[a, b, c] in &self.triangles {
            let normal = faces.normal(corners);
            for vertex in [a, b, c] {
                let ring = &mut rings[vertex as usize];
                (ring.normal, ring.gap) = (ring.normal + normal, ring.gap ^ a ^ b ^ c ^ vertex);
            }
        }
        if self.normals.is_empty() {
            self.normals = zeroed_vec(rings.len());
        }
        let settle = |(normal, ring): (&mut Vec3, &Ring)| {
            *normal = ring.normal.normalize_or(*normal);
            AtomicBool::new(ring.gap != 0)
        };
        let is_hard: Vec<_> =
            self.normals.par_iter_mut().zip(&rings).with_min_len(GRAIN).map(settle).collect();
        drop(rings);
        self.mark_creases(&faces, &is_hard);

        let is_hard = Vec::from_iter(is_hard.into_iter().map(AtomicBool::into_inner));
        let (corners, starts) = self.corners_by_position(&is_hard);
        let lists = starts.array_windows().map(|&[from, to]| &corners[from as usize..to as usize]);
        let (sources, normals) = split(&faces, lists, &mut self.triangles, &mut self.normals);
        self.repeat_vertices(&sources);
        self.normals[is_hard.len()..].copy_from_slice(&normals);
    }

    /// Faces within half the crease angle of their mean are within all of it of each other.
    fn mark_creases(&self, faces: &Faces, is_hard: &[AtomicBool]) {
        let mut group_at = vec![0; if faces.groups.is_empty() { 0 } else { is_hard.len() }];
        for (corners, &group) in self.triangles.iter().zip(faces.groups) {
            corners.iter().for_each(|&vertex| group_at[vertex as usize] = group);
        }
        let cosines = faces.cosines(0.5);
        self.triangles.par_iter().enumerate().with_min_len(GRAIN).for_each(|(face, corners)| {
            let (normal, group) = (faces.normal(corners), faces.group(face));
            let least = cosines[usize::from(group != 0)] * normal.length();
            for vertex in corners.map(|it| it as usize) {
                if self.normals[vertex].dot(normal) < least
                    || group_at.get(vertex).is_some_and(|&it| it != group)
                {
                    is_hard[vertex].store(true, Relaxed);
                }
            }
        });
    }

    /// The corners at the `chosen` vertices, grouped by position, and where the groups start and end.
    fn corners_by_position(&self, chosen: &[bool]) -> (Vec<u32>, Vec<u32>) {
        let key = |vertex: usize| {
            let [x, y, z] = (self.positions[vertex] + 0.0).to_array().map(f32::to_bits);
            u128::from(x) << 96 | u128::from(y) << 64 | u128::from(z) << 32 | vertex as u128
        };
        let mut sorted = Vec::from_iter((0..chosen.len()).filter(|&it| chosen[it]).map(key));
        if sorted.is_empty() {
            return Default::default();
        }
        sorted.par_sort_unstable();
        // Each vertex goes by the first at its position, which keeps neighbours together in memory.
        let mut places = vec![0; chosen.len()];
        for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
            same.iter().for_each(|&key| places[key as u32 as usize] = same[0] as u32);
        }
        drop(sorted);
        let mut starts = vec![0];
        for vertex in (0..chosen.len()).filter(|&it| chosen[it]) {
            let first = places[vertex] as usize;
            places[vertex] = if first == vertex { starts.len() as u32 - 1 } else { places[first] };
            starts.extend((first == vertex).then_some(0));
        }
        let indices = self.triangles.as_flattened().iter().map(|&it| it as usize).enumerate();
        let wanted = Vec::from_iter(indices.filter(|it| chosen[it.1]).map(|it| it.0 as u32));
        let place = |corner: u32| places[self.triangles.as_flattened()[corner as usize] as usize];
        wanted.iter().for_each(|&corner| starts[place(corner) as usize] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut corners = vec![0; wanted.len()];
        for &corner in wanted.iter().rev() {
            let start = &mut starts[place(corner) as usize];
            *start -= 1;
            corners[*start as usize] = corner;
        }
        (corners, starts)
    }
}

/// Sorts each list of corners into fans. A vertex takes the normal of its first fan, and its corners
/// in others get new vertices. It gives what those are copies of, and their normals.
fn split<'a>(
    faces: &Faces,
    lists: impl Iterator<Item = &'a [u32]>,
    triangles: &mut [[u32; 3]],
    normals: &mut [Vec3],
) -> (Vec<u32>, Vec<Vec3>) {
    let (cosines, count) = (faces.cosines(1.0), normals.len());
    let (mut sources, mut added, mut moves) = (Vec::new(), Vec::new(), Vec::new());
    // Each fan's first normal, sum and group; and each corner's vertex and fan.
    let (mut fans, mut members) = (Vec::<(Vec3, Vec3, u32)>::new(), Vec::new());
    for corners in lists {
        fans.clear();
        members.clear();
        for &corner in corners {
            let face = corner as usize / 3;
            let (normal, group) = (faces.normal(&triangles[face]), faces.group(face));
            let least = cosines[usize::from(group != 0)] * normal.length();
            let joins = |&fan: &usize| fans[fan].2 == group && fans[fan].0.dot(normal) >= least;
            let fan = (0..fans.len()).rev().take(FANS_SEARCHED).find(joins).unwrap_or_else(|| {
                fans.push((normal.normalize_or_zero(), Vec3::ZERO, group));
                fans.len() - 1
            });
            fans[fan].1 += normal;
            members.push((triangles.as_flattened()[corner as usize], fan, corner));
        }
        members.sort_unstable();
        let mut previous = None;
        for same in members.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (vertex, normal) = (same[0].0, fans[same[0].1].1.normalize_or_zero());
            if previous.replace(vertex) != Some(vertex) {
                normals[vertex as usize] = normal;
                continue;
            }
            moves.extend(same.iter().map(|member| (member.2, (count + sources.len()) as u32)));
            sources.push(vertex);
            added.push(normal);
        }
    }
    for (corner, vertex) in moves {
        triangles.as_flattened_mut()[corner as usize] = vertex;
    }
    (sources, added)
}
