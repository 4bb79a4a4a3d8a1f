//! Shading normals for a mesh that has none.
//!
//! Most vertices lie inside a smooth patch, where the sum of their faces is the answer. Only the
//! others are matched up by position and sorted into fans.

use crate::Mesh;
use crate::mesh::GRAIN;
use gmath::glam::{Vec3A, Vec3Swizzles};
use gmath::{Mat4, Vec3, Vec4, zeroed_vec};
use rayon::prelude::*;

/// A face looks for its fan among this many, which keeps a vertex of very many faces linear.
const FANS_SEARCHED: usize = 16;

/// In a smoothing group a cube comes out round, but faces that are back to back stay apart.
const GROUP_CREASE: f32 = 1.75;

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
    #[inline(always)]
    fn normal(&self, &[a, b, c]: &[u32; 3]) -> Vec3A {
        let at = |vertex: u32| Vec3A::from(self.positions[vertex as usize]);
        let (p, q) = ((at(b) - at(a)) * self.scale, (at(c) - at(a)) * self.scale);
        // glam's own cross product rounds otherwise on ARM.
        let normal = (p.zxy() * q - p * q.zxy()).zxy();
        if normal.is_finite() { normal } else { Vec3A::ZERO }
    }

    /// For each vertex the sum of its faces' normals, and a w that is 0 if that is its normal: if
    /// the faces close around it, are of one group, and each is near the sum of those before it.
    fn sums(&self, triangles: &[[u32; 3]]) -> Vec<Vec4> {
        let mut sums = zeroed_vec::<Vec4>(self.positions.len());
        let cosines = self.cosines(0.5);
        for (face, corners @ &[a, b, c]) in triangles.iter().enumerate() {
            let (normal, cosine) =
                (self.normal(corners), cosines[usize::from(self.group(face) != 0)]);
            let before = [sums[a as usize], sums[b as usize], sums[c as usize]];
            let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } =
                Mat4::from_cols(before[0], before[1], before[2], normal.extend(0.0)).transpose();
            let (dots, squares) =
                (x * normal.x + y * normal.y + z * normal.z, x * x + y * y + z * z);
            let is_sharp = (dots * dots.abs()).cmplt(squares * (squares.w * cosine * cosine));
            // Around a closed ring, each neighbour comes once before the vertex and once after it.
            let gap = |next: u32, previous: u32| next.wrapping_sub(previous) as i32 as f32;
            sums[a as usize] = before[0] + normal.extend(gap(b, c));
            sums[b as usize] = before[1] + normal.extend(gap(c, a));
            sums[c as usize] = before[2] + normal.extend(gap(a, b));
            if is_sharp.bitmask() & 7 != 0 {
                (0..3)
                    .filter(|&i| is_sharp.test(i))
                    .for_each(|i| sums[corners[i] as usize].w = f32::NAN);
            }
        }
        let mut groups = vec![None; if self.groups.is_empty() { 0 } else { sums.len() }];
        for (corners, &group) in triangles.iter().zip(self.groups) {
            let others =
                corners.iter().filter(|&&it| *groups[it as usize].get_or_insert(group) != group);
            others.for_each(|&vertex| sums[vertex as usize].w = f32::NAN);
        }
        sums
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
        let faces = Faces { positions: &self.positions, scale: 1024.0 / size, groups, crease };
        let sums = faces.sums(&self.triangles);
        if self.normals.is_empty() {
            self.normals = zeroed_vec(sums.len());
        }
        let mut is_hard = vec![false; sums.len()];
        let runs = self.normals.par_chunks_mut(GRAIN).zip(is_hard.par_chunks_mut(GRAIN));
        runs.zip(sums.par_chunks(GRAIN)).for_each(|((normals, is_hard), sums)| {
            for ((normal, is_hard), sum) in normals.iter_mut().zip(is_hard).zip(sums) {
                (*normal, *is_hard) = (sum.truncate().normalize_or(*normal), sum.w != 0.0);
            }
        });
        drop(sums);

        let (corners, starts) = self.corners_by_position(&is_hard);
        let lists = starts.array_windows().map(|&[from, to]| &corners[from as usize..to as usize]);
        let (sources, normals) = split(&faces, lists, &mut self.triangles, &mut self.normals);
        self.repeat_vertices(&sources);
        self.normals[is_hard.len()..].copy_from_slice(&normals);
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
        let mut wanted = Vec::new();
        for (corner, &vertex) in self.triangles.as_flattened().iter().enumerate() {
            if chosen[vertex as usize] {
                wanted.push(corner as u32);
            }
        }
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
            let (normal, group) = (Vec3::from(faces.normal(&triangles[face])), faces.group(face));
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
