use gmath::{Mat4, Vec2, Vec3, Vec4, normal_matrix};

/// Triangles over shared vertices. Each list of vertex data is empty or as long as `positions`.
///
/// Methods panic if that is not so, or if an index is out of range; [`is_valid`](Self::is_valid)
/// tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Shading normals. Without them the triangles are flat.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, from the top left corner of an image.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    /// The vertices of each triangle, counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Whether the lengths agree and the indices are in range.
    pub fn is_valid(&self) -> bool {
        let count = self.positions.len();
        let highest = self.triangles.as_flattened().iter().copied().max();
        [self.normals.len(), self.uvs.len(), self.colors.len()]
            .iter()
            .all(|len| [0, count].contains(len))
            && highest.is_none_or(|index| (index as usize) < count)
    }

    /// A copy under an affine transform. The corners keep their order even if it mirrors.
    #[must_use]
    pub fn transformed(&self, transform: &Mat4) -> Self {
        let normals = normal_matrix(transform);
        Self {
            positions: self.positions.iter().map(|&it| transform.transform_point3(it)).collect(),
            normals: self.normals.iter().map(|&it| (normals * it).normalize_or_zero()).collect(),
            uvs: self.uvs.clone(),
            colors: self.colors.clone(),
            triangles: self.triangles.clone(),
        }
    }

    /// Adds the triangles of a polygon of existing `vertices`, which may be [concave](crate::triangulate).
    pub fn add_polygon(&mut self, vertices: &[u32]) {
        if let [a, b, c] = *vertices {
            return self.triangles.push([a, b, c]);
        }
        let outline = Vec::from_iter(vertices.iter().map(|&i| self.positions[i as usize]));
        self.triangles
            .extend(crate::triangulate(&outline).iter().map(|it| it.map(|i| vertices[i as usize])));
    }

    /// Drops the vertices that no triangle uses, after collapsing to a point each triangle with a
    /// corner that is not finite, and counts those. The others keep their numbers.
    pub fn tidy(&mut self) -> usize {
        let is_sound =
            |corners: &[u32; 3]| corners.iter().all(|&i| self.positions[i as usize].is_finite());
        let mut collapsed = 0;
        if !self.positions.iter().all(|position| position.is_finite()) {
            let Some(&[anchor, ..]) = self.triangles.iter().find(|it| is_sound(it)) else {
                return std::mem::take(self).triangles.len();
            };
            for corners in self.triangles.iter_mut().filter(|it| !is_sound(it)) {
                (*corners, collapsed) = ([anchor; 3], collapsed + 1);
            }
        }
        let (mut renamed, mut kept) = (vec![u32::MAX; self.positions.len()], Vec::new());
        for corner in self.triangles.as_flattened_mut() {
            if renamed[*corner as usize] == u32::MAX {
                renamed[*corner as usize] = kept.len() as u32;
                kept.push(*corner);
            }
            *corner = renamed[*corner as usize];
        }
        self.pick_vertices(&kept);
        collapsed
    }

    /// Replaces the vertices by copies of those at `sources`. The triangles are left as they are.
    pub fn pick_vertices(&mut self, sources: &[u32]) {
        fn pick<T: Copy>(values: &mut Vec<T>, sources: &[u32]) {
            if !values.is_empty() {
                *values = sources.iter().map(|&i| values[i as usize]).collect();
            }
        }
        pick(&mut self.positions, sources);
        pick(&mut self.normals, sources);
        pick(&mut self.uvs, sources);
        pick(&mut self.colors, sources);
    }
}
