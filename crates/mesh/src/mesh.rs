use gmath::{Bounds, Mat4, Vec2, Vec3, Vec4, is_mirroring, normal_matrix};
use rayon::prelude::*;

/// Work on fewer items than this is not worth another thread.
pub(crate) const GRAIN: usize = 1 << 14;

/// Triangles over shared vertices. Each list of vertex data is empty or as long as `positions`.
///
/// Methods panic if that is not so, or if an index is out of range; [`is_valid`](Self::is_valid)
/// tells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Shading normals. Without them, or where they are zero, the triangles are flat.
    pub normals: Vec<Vec3>,
    /// The way to the right in a normal map. The normal crossed with it, times w, is the way up.
    pub tangents: Vec<Vec4>,
    /// Texture coordinates, from the top left corner of an image.
    pub uvs: Vec<Vec2>,
    /// Another set of them.
    pub second_uvs: Vec<Vec2>,
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    /// The vertices of each triangle, counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Whether the lengths agree and the indices are in range.
    pub fn is_valid(&self) -> bool {
        let Self { positions, normals, tangents, uvs, second_uvs, colors, triangles } = self;
        let highest = triangles.as_flattened().iter().fold(0, |most, &index| index.max(most));
        [normals.len(), tangents.len(), uvs.len(), second_uvs.len(), colors.len()]
            .iter()
            .all(|len| [0, positions.len()].contains(len))
            && (triangles.is_empty() || (highest as usize) < positions.len())
    }

    /// The box around its finite vertices.
    pub fn bounds(&self) -> Bounds {
        let of_run =
            |run: &[Vec3]| finite_bounds(run).unwrap_or_else(|| run.iter().copied().collect());
        self.positions.par_chunks(4 * GRAIN).map(of_run).reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// A copy under an affine transform. The corners keep their order even if it mirrors.
    #[must_use]
    pub fn transformed(&self, transform: &Mat4) -> Self {
        let normals = normal_matrix(transform);
        let hand = if is_mirroring(transform) { -1.0 } else { 1.0 };
        let tangent = |it: &Vec4| {
            transform.transform_vector3(it.truncate()).normalize_or_zero().extend(it.w * hand)
        };
        Self {
            positions: self.positions.iter().map(|&it| transform.transform_point3(it)).collect(),
            normals: self.normals.iter().map(|&it| (normals * it).normalize_or_zero()).collect(),
            tangents: self.tangents.iter().map(tangent).collect(),
            uvs: self.uvs.clone(),
            second_uvs: self.second_uvs.clone(),
            colors: self.colors.clone(),
            triangles: self.triangles.clone(),
        }
    }

    /// Copies of the vertices at `sources`, with no triangles.
    #[must_use]
    pub fn picked(&self, sources: &[u32]) -> Self {
        Self {
            positions: pick(&self.positions, sources),
            normals: pick(&self.normals, sources),
            tangents: pick(&self.tangents, sources),
            uvs: pick(&self.uvs, sources),
            second_uvs: pick(&self.second_uvs, sources),
            colors: pick(&self.colors, sources),
            triangles: Vec::new(),
        }
    }

    /// Adds copies of the vertices at `sources`.
    pub fn repeat_vertices(&mut self, sources: &[u32]) {
        fn repeat<T: Copy + Send + Sync>(values: &mut Vec<T>, sources: &[u32]) {
            let copies = pick(values, sources);
            values.reserve_exact(copies.len());
            values.extend(copies);
        }
        repeat(&mut self.positions, sources);
        repeat(&mut self.normals, sources);
        repeat(&mut self.tangents, sources);
        repeat(&mut self.uvs, sources);
        repeat(&mut self.second_uvs, sources);
        repeat(&mut self.colors, sources);
    }
}

/// The items of a list of vertex data at `sources`, or none if it is empty.
pub fn pick<T: Copy + Send + Sync>(values: &[T], sources: &[u32]) -> Vec<T> {
    let sources = if values.is_empty() { &[] } else { sources };
    sources.par_iter().with_min_len(GRAIN).map(|&i| values[i as usize]).collect()
}

/// The box around some points, if all are finite.
pub fn finite_bounds(points: &[Vec3]) -> Option<Bounds> {
    // Four points at a time are three whole vectors.
    let (fours, rest) = points.as_chunks::<4>();
    let (mut min, mut max, mut zeros) =
        ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3], [Vec4::ZERO; 3]);
    for four in fours {
        for (i, numbers) in bytemuck::cast::<_, [Vec4; 3]>(*four).into_iter().enumerate() {
            (min[i], max[i], zeros[i]) =
                (min[i].min(numbers), max[i].max(numbers), zeros[i] + numbers * 0.0);
        }
    }
    let extremes = bytemuck::cast::<_, [Vec3; 8]>([min, max]);
    let is_finite = zeros == [Vec4::ZERO; 3] && rest.iter().all(|it| it.is_finite());
    is_finite.then(|| extremes.iter().chain(rest).copied().collect())
}
