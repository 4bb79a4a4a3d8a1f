use crate::Mesh;
use gmath::{DVec3, Vec3};

/// A face looks for its fan among this many, which keeps a vertex of very many faces linear.
const FANS_SEARCHED: usize = 16;

impl Mesh {
    /// Gives each vertex the area-weighted normal of the faces around its position. Where faces
    /// differ by more than the angle `crease` the vertex is split, so that the edge stays sharp.
    pub fn generate_normals(&mut self, crease: f32) {
        let face_normal = |&[a, b, c]: &[u32; 3]| {
            let [a, b, c] = [a, b, c].map(|i| self.positions[i as usize].as_dvec3());
            let (unit, area) = (b - a).cross(c - a).normalize_and_length();
            if area > 0.0 && area.is_finite() { (unit.as_vec3(), area) } else { (Vec3::ZERO, 0.0) }
        };
        let faces: Vec<_> = self.triangles.iter().map(face_normal).collect();
        let (corners, ends) = self.corners_by_position();
        let least_cosine = libm::cosf(crease);

        let (mut sources, mut normals) = (Vec::new(), Vec::new());
        // Around one position: each fan's first normal and its sum, and each corner's vertex and fan.
        let (mut fans, mut members) = (Vec::<(Vec3, DVec3)>::new(), Vec::new());
        let indices = self.triangles.as_flattened_mut();
        for range in ends.windows(2) {
            fans.clear();
            for &corner in &corners[range[0] as usize..range[1] as usize] {
                let (normal, area) = faces[corner as usize / 3];
                let joins = |&fan: &usize| area == 0.0 || fans[fan].0.dot(normal) >= least_cosine;
                let fan =
                    (0..fans.len()).rev().take(FANS_SEARCHED).find(joins).unwrap_or_else(|| {
                        fans.push((normal, DVec3::ZERO));
                        fans.len() - 1
                    });
                fans[fan].1 += normal.as_dvec3() * area;
                members.push((indices[corner as usize], fan, corner));
            }
            members.sort_unstable();
            for same in members.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                same.iter().for_each(|member| indices[member.2 as usize] = sources.len() as u32);
                sources.push(same[0].0);
                normals.push(fans[same[0].1].1.normalize_or_zero().as_vec3());
            }
            members.clear();
        }
        self.pick_vertices(&sources);
        self.normals = normals;
    }

    /// The corners of all triangles, grouped by position, and where the groups start and end.
    fn corners_by_position(&self) -> (Vec<u32>, Vec<u32>) {
        let bits = |(i, position): (usize, &Vec3)| {
            ((position + 0.0).to_array().map(f32::to_bits), i as u32)
        };
        let mut sorted: Vec<_> = self.positions.iter().enumerate().map(bits).collect();
        sorted.sort_unstable();
        // Each vertex goes by the first at its position, so that the order of vertices is kept.
        let mut first_there = vec![0; sorted.len()];
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|vertex| first_there[vertex.1 as usize] = same[0].1 as usize);
        }
        let indices = self.triangles.as_flattened();
        let mut starts = vec![0; sorted.len() + 1];
        indices.iter().for_each(|&vertex| starts[first_there[vertex as usize]] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let mut corners = vec![0; indices.len()];
        for (corner, &vertex) in indices.iter().enumerate().rev() {
            let start = &mut starts[first_there[vertex as usize]];
            *start -= 1;
            corners[*start as usize] = corner as u32;
        }
        (corners, starts)
    }
}
