//! Subdivision surfaces.

mod rules;

use crate::{Error, HalfEdges, Mesh, Polygons, pick};
use gmath::Vec3;
use rayon::prelude::*;
use rules::Step;

/// The most triangles that subdivision makes.
pub const MAX_SUBDIVIDED: u64 = 50_000_000;

/// Faces that still meet at more than this angle, as along a seam of three sheets, keep a sharp edge.
const CREASE: f32 = 1.75;

/// A way of making each face into several, which approach a smooth surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Each triangle becomes four, by Loop's rules.
    Loop,
    /// Any polygon becomes a quadrilateral for each corner, by Catmull and Clark's.
    CatmullClark,
}

impl Scheme {
    /// How many triangles a face with this many corners becomes.
    pub fn triangle_count(self, corners: usize, levels: u32) -> u64 {
        let Some(later) = levels.checked_sub(1) else { return corners.saturating_sub(2) as u64 };
        let first = if self == Self::Loop { 4 } else { 2 * corners as u64 };
        first.saturating_mul(4u64.saturating_pow(later))
    }
}

/// The control mesh of a subdivision surface.
///
/// A boundary becomes a cubic B-spline. So does a line of edges that are not manifold, which all
/// their faces follow, and a vertex where more than two such edges or several fans meet stays put.
/// Texture coordinates and colours are smoothed like positions, but stay as they are along their seams.
///
/// ```
/// use mesh::{Cage, Mesh, Polygons, Scheme, gmath::Bounds, gmath::Vec3};
///
/// let positions = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }.corners().to_vec();
/// let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
/// let cube = Cage::new(&Mesh { positions, ..Mesh::default() }, &Polygons::from_iter(faces))?;
///
/// let rounded = cube.subdivided(Scheme::CatmullClark, 1)?;
/// assert!(rounded.positions()[7].abs_diff_eq(Vec3::splat(5.0 / 9.0), 1e-6));
/// assert_eq!(rounded.subdivided(Scheme::CatmullClark, 2)?.into_mesh().triangles.len(), 768);
/// # Ok::<(), mesh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cage {
    positions: Vec<Vec3>,
    faces: Polygons,
    /// Texture coordinates and colours, and the same faces over those, which come apart at seams.
    paint: Option<(Mesh, Polygons)>,
}

impl Cage {
    /// Some `faces` over the vertices of a mesh, whose own triangles, normals and tangents are not
    /// used. Vertices at the same position become one.
    ///
    /// # Errors
    ///
    /// If the mesh is not valid, or a face has fewer than three corners or one that does not exist.
    pub fn new(vertices: &Mesh, faces: &Polygons) -> Result<Self, Error> {
        let vertex_count = vertices.positions.len();
        faces.check(vertex_count)?;
        if !vertices.is_valid() {
            return Err(Error::InvalidMesh);
        }
        let Mesh { positions, uvs, second_uvs, colors, .. } = vertices;
        // Adding zero makes -0 and +0 one value.
        let place = |i: usize| (positions[i] + 0.0).to_array().map(f32::to_bits);
        let paint = (uvs.len() + second_uvs.len() + colors.len() > 0).then(|| {
            let (kept, faces) = welded(faces, vertex_count, |i| {
                let uvs = [uvs, second_uvs].map(|it| it.get(i).copied().unwrap_or_default() + 0.0);
                let color = colors.get(i).copied().unwrap_or_default().to_array();
                (place(i), bytemuck::cast::<_, [u32; 4]>(uvs), color.map(f32::to_bits))
            });
            let (uvs, second_uvs, colors) =
                (pick(uvs, &kept), pick(second_uvs, &kept), pick(colors, &kept));
            (Mesh { uvs, second_uvs, colors, ..Mesh::default() }, faces)
        });
        let (kept, faces) = welded(faces, vertex_count, place);
        Ok(Self { positions: pick(positions, &kept), faces, paint })
    }

    /// Where its vertices are. A subdivided cage starts with those that it had before, moved.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Its faces. Those that one face became follow each other.
    pub fn faces(&self) -> &Polygons {
        &self.faces
    }

    /// The cage after `levels` steps, made on the current rayon pool.
    ///
    /// # Errors
    ///
    /// If the scheme does not take its faces, or they would become more than [`MAX_SUBDIVIDED`] triangles.
    pub fn subdivided(mut self, scheme: Scheme, levels: u32) -> Result<Self, Error> {
        let counts = self.faces.iter().map(|face| scheme.triangle_count(face.len(), levels));
        if counts.fold(0, u64::saturating_add) > MAX_SUBDIVIDED {
            return Err(Error::TooManyFaces);
        } else if scheme == Scheme::Loop && self.faces.iter().any(|face| face.len() != 3) {
            return Err(Error::NotTriangles);
        }
        for _ in 0..if self.faces.corners.is_empty() { 0 } else { levels } {
            let surface = || {
                let topology = HalfEdges::new(&self.faces, self.positions.len())?;
                let step = Step::new(&topology, scheme, true);
                Ok::<_, Error>((step.values(&self.positions), step.faces()))
            };
            let repaint = |(old, faces): &(Mesh, Polygons)| {
                let topology = HalfEdges::new(faces, painted_count(old))?;
                let step = Step::new(&topology, scheme, false);
                let (uvs, second_uvs, colors) =
                    (step.values(&old.uvs), step.values(&old.second_uvs), step.values(&old.colors));
                Ok::<_, Error>((Mesh { uvs, second_uvs, colors, ..Mesh::default() }, step.faces()))
            };
            let (surface, paint) = rayon::join(surface, || self.paint.as_ref().map(repaint));
            ((self.positions, self.faces), self.paint) = (surface?, paint.transpose()?);
        }
        Ok(self)
    }

    /// Its triangles, face by face, with smooth normals.
    pub fn into_mesh(self) -> Mesh {
        let (mut mesh, faces) = match self.paint {
            None => (Mesh { positions: self.positions, ..Mesh::default() }, self.faces),
            Some((paint, faces)) => {
                let mut positions = vec![Vec3::ZERO; painted_count(&paint)];
                for (&painted, &placed) in faces.corners.iter().zip(&self.faces.corners) {
                    positions[painted as usize] = self.positions[placed as usize];
                }
                (Mesh { positions, ..paint }, faces)
            }
        };
        mesh.triangles = faces.into_triangles(&mesh.positions);
        mesh.generate_normals(CREASE);
        mesh
    }
}

fn painted_count(paint: &Mesh) -> usize {
    paint.uvs.len().max(paint.second_uvs.len()).max(paint.colors.len())
}

/// The first vertex with each `key`, in order, and the faces over just those.
fn welded<K: Ord + Send>(
    faces: &Polygons,
    vertex_count: usize,
    key: impl Fn(usize) -> K,
) -> (Vec<u32>, Polygons) {
    let mut sorted = Vec::from_iter((0..vertex_count).map(|it| (key(it), it as u32)));
    sorted.par_sort_unstable();
    let (mut names, mut kept) = (vec![0; vertex_count], Vec::new());
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|it| names[it.1 as usize] = same[0].1);
    }
    for vertex in 0..vertex_count {
        let first = names[vertex] as usize;
        names[vertex] = if first == vertex { kept.len() as u32 } else { names[first] };
        kept.extend((first == vertex).then_some(vertex as u32));
    }
    let mut faces = faces.clone();
    faces.corners.iter_mut().for_each(|corner| *corner = names[*corner as usize]);
    (kept, faces)
}
