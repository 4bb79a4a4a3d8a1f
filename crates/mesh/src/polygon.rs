//! Polygons to triangles.

use crate::mesh::GRAIN;
use crate::{Error, Mesh};
use gmath::{DVec3, Vec3};
use rayon::prelude::*;

/// Triangles that cover a nearly flat polygon, as indices of its `corners` and wound as it is. It
/// may be concave, and may repeat a corner. There are two fewer than corners, some perhaps of no area.
pub fn triangulate(corners: &[Vec3]) -> Vec<[u32; 3]> {
    let vertices = Vec::from_iter(0..corners.len() as u32);
    let mut triangles = vec![[0; 3]; corners.len().saturating_sub(2)];
    cover(corners, &vertices, &mut triangles);
    triangles
}

#[inline]
fn cover(positions: &[Vec3], vertices: &[u32], triangles: &mut [[u32; 3]]) {
    match *vertices {
        [] | [_] | [_, _] => {}
        [a, b, c] => triangles[0] = [a, b, c],
        [a, b, c, d] => {
            let [p, q, r, s] = [a, b, c, d].map(|i| positions[i as usize].as_dvec3());
            // A diagonal is inside if the triangles on its two sides face the same way.
            let is_outside = (q - p).cross(r - p).dot((r - p).cross(s - p)) < 0.0;
            let halves = if is_outside { [[a, b, d], [b, c, d]] } else { [[a, b, c], [a, c, d]] };
            triangles.copy_from_slice(&halves);
        }
        _ => clip_ears(positions, vertices, triangles),
    }
}

fn clip_ears(positions: &[Vec3], vertices: &[u32], triangles: &mut [[u32; 3]]) {
    let (count, first) = (vertices.len(), positions[vertices[0] as usize].as_dvec3());
    let at = |i: usize| positions[vertices[i % count] as usize].as_dvec3() - first;
    let normal: DVec3 = (1..count).map(|i| at(i).cross(at(i + 1))).sum();
    let Some(normal) = normal.try_normalize() else {
        let fan = vertices[1..].array_windows().map(|&[b, c]| [vertices[0], b, c]);
        return triangles.iter_mut().zip(fan).for_each(|(triangle, own)| *triangle = own);
    };
    let ((across, up), mut indices) = (normal.any_orthonormal_pair(), Vec::<u32>::new());
    let outline = (0..count).map(|i| [at(i).dot(across), at(i).dot(up)]);
    earcut::Earcut::new().earcut(outline, &[], &mut indices);
    triangles.fill([vertices[0]; 3]);
    for (triangle, &[a, b, c]) in triangles.iter_mut().zip(indices.as_chunks().0) {
        let [p, q, r] = [a, b, c].map(|i| at(i as usize));
        let wound = if (q - p).cross(r - p).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
        *triangle = wound.map(|i| vertices[i as usize]);
    }
}

/// Many polygons over shared vertices.
///
/// ```
/// use mesh::{Polygons, gmath::Vec3};
///
/// let mut polygons = Polygons::default();
/// polygons.corners.extend([0, 1, 2, 3]);
/// polygons.close(1, 4);
/// let square = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y];
/// assert_eq!(polygons.into_triangles(&square), [[0, 1, 2], [0, 2, 3]]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Polygons {
    /// The vertices of all, one polygon after another.
    pub corners: Vec<u32>,
    /// How many follow each other with the same number of corners, and that number.
    runs: Vec<[u32; 2]>,
    triangles: usize,
}

impl Polygons {
    /// Says that the next of the [`corners`](Self::corners) make `count` polygons of this `size`.
    #[inline]
    pub fn close(&mut self, count: u32, size: u32) {
        self.triangles += count as usize * size.saturating_sub(2) as usize;
        match self.runs.last_mut() {
            Some([so_far, same]) if *same == size && (*so_far as usize) < GRAIN => *so_far += count,
            _ => self.runs.push([count, size]),
        }
    }

    /// The number of corners of each.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .flat_map(|&[count, size]| std::iter::repeat_n(size as usize, count as usize))
    }

    /// The vertices of each.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.corners[..];
        self.sizes().map(move |size| rest.split_off(..size).unwrap_or_default())
    }

    pub(crate) fn check(&self, vertex_count: usize) -> Result<(), Error> {
        let is_broken =
            |face: &[u32]| face.len() < 3 || face.iter().any(|&it| it as usize >= vertex_count);
        self.iter()
            .position(is_broken)
            .map_or(Ok(()), |face| Err(Error::Face { face, vertex_count }))
    }

    /// How many triangles they will be.
    pub fn triangle_count(&self) -> usize {
        self.triangles
    }

    /// Each as [`triangulate`] covers it, in order. It panics if a vertex is not in `positions`.
    pub fn into_triangles(self, positions: &[Vec3]) -> Vec<[u32; 3]> {
        let Self { mut corners, runs, triangles } = self;
        if runs.iter().all(|run| run[1] == 3) {
            corners.truncate(3 * triangles);
            corners.shrink_to_fit();
            return bytemuck::cast_vec(corners);
        }
        let mut triangles = gmath::zeroed_vec(triangles);
        let (mut corners, mut rest, mut tasks, mut weight) =
            (&corners[..], &mut triangles[..], Vec::new(), 0);
        let fills_task = |run: &[u32; 2]| {
            weight = if weight < GRAIN { weight } else { 0 } + run[0] as usize;
            weight >= GRAIN
        };
        for runs in runs.split_inclusive(fills_task) {
            let total = |less: u32| -> usize {
                runs.iter().map(|run| run[0] as usize * run[1].saturating_sub(less) as usize).sum()
            };
            tasks.push((runs, corners.split_off(..total(0)), rest.split_off_mut(..total(2))));
        }
        tasks.into_par_iter().for_each(|(runs, corners, triangles)| {
            let (mut corners, mut triangles) =
                (corners.unwrap_or_default(), triangles.unwrap_or_default());
            for &[count, size] in runs {
                for _ in 0..count {
                    let (own, filled);
                    (own, corners) = corners.split_at(size as usize);
                    (filled, triangles) = triangles.split_at_mut(size.saturating_sub(2) as usize);
                    cover(positions, own, filled);
                }
            }
        });
        triangles
    }
}

impl<F: AsRef<[u32]>> FromIterator<F> for Polygons {
    fn from_iter<I: IntoIterator<Item = F>>(faces: I) -> Self {
        let mut all = Self::default();
        for face in faces {
            all.corners.extend(face.as_ref());
            all.close(1, face.as_ref().len() as u32);
        }
        all
    }
}

impl<const N: usize> From<Vec<[u32; N]>> for Polygons {
    fn from(faces: Vec<[u32; N]>) -> Self {
        let mut all = Self::default();
        faces.chunks(GRAIN).for_each(|run| all.close(run.len() as u32, N as u32));
        Self { corners: faces.into_flattened(), ..all }
    }
}

impl Mesh {
    /// Adds the triangles of a polygon of existing `vertices`, as [`triangulate`] covers it.
    pub fn add_polygon(&mut self, vertices: &[u32]) {
        let first = self.triangles.len();
        self.triangles.resize(first + vertices.len().saturating_sub(2), [0; 3]);
        cover(&self.positions, vertices, &mut self.triangles[first..]);
    }
}
