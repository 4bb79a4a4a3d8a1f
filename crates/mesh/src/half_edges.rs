//! Which faces, edges and vertices touch each other.

use crate::{Error, Polygons};
use std::ops::Range;

const NONE: u32 = u32::MAX;

/// The topology of some polygons. A half-edge runs from one corner of a face to the next, and has
/// that corner's number in [`Polygons::corners`].
///
/// Any faces will do. An edge that is not manifold is a boundary to each of its faces, and
/// [`check_manifold`](Self::check_manifold) tells of it. Methods panic on numbers that are out of range.
///
/// ```
/// use mesh::{HalfEdges, Polygons};
///
/// let tetrahedron = Polygons::from_iter([[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]);
/// let topology = HalfEdges::new(&tetrahedron, 4)?;
/// let neighbours = topology.leaving(0).map(|half| topology.target(half));
/// assert_eq!(Vec::from_iter(neighbours), [1, 2, 3]);
/// assert_eq!((topology.edge_count(), topology.euler_characteristic()), (6, 2));
/// # Ok::<(), mesh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct HalfEdges {
    halves: Vec<Half>,
    /// The first half-edge of each face, and then their number.
    face_starts: Vec<u32>,
    /// One half-edge of each edge.
    edges: Vec<u32>,
    /// For each vertex, the half-edge that leaves it first in a fan.
    fans: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Half {
    origin: u32,
    target: u32,
    face: u32,
    edge: u32,
    twin: u32,
}

impl HalfEdges {
    /// It takes time in proportion to the corners.
    ///
    /// # Errors
    ///
    /// If a face has fewer than three corners, or a vertex from `vertex_count` up.
    pub fn new(polygons: &Polygons, vertex_count: usize) -> Result<Self, Error> {
        polygons.check(vertex_count)?;
        let (mut halves, mut face_starts) = (Vec::with_capacity(polygons.corners.len()), vec![0]);
        for (face, corners) in polygons.iter().enumerate() {
            let half = |(&origin, &target)| Half {
                origin,
                target,
                face: face as u32,
                edge: NONE,
                twin: NONE,
            };
            halves.extend(corners.iter().zip(corners[1..].iter().chain(corners)).map(half));
            face_starts.push(halves.len() as u32);
        }
        let edges = pair_up(&mut halves, vertex_count);
        let mut fans = vec![NONE; vertex_count];
        for (number, half) in (0..).zip(&halves) {
            let fan = &mut fans[half.origin as usize];
            if *fan == NONE || half.twin == NONE {
                *fan = number;
            }
        }
        Ok(Self { halves, face_starts, edges, fans })
    }

    /// How many vertices there are, used or not.
    pub fn vertex_count(&self) -> usize {
        self.fans.len()
    }

    /// How many pairs of vertices are joined.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// How many polygons there are.
    pub fn face_count(&self) -> usize {
        self.face_starts.len() - 1
    }

    /// All half-edges.
    pub fn all(&self) -> Range<u32> {
        0..self.halves.len() as u32
    }

    /// The vertex that a half-edge leaves.
    #[inline]
    pub fn origin(&self, half: u32) -> u32 {
        self.halves[half as usize].origin
    }

    /// The vertex that it reaches.
    #[inline]
    pub fn target(&self, half: u32) -> u32 {
        self.halves[half as usize].target
    }

    /// The face to its left.
    #[inline]
    pub fn face(&self, half: u32) -> u32 {
        self.halves[half as usize].face
    }

    /// Its edge.
    #[inline]
    pub fn edge(&self, half: u32) -> u32 {
        self.halves[half as usize].edge
    }

    /// The half-edge that runs the other way, unless this one is on a boundary.
    #[inline]
    pub fn twin(&self, half: u32) -> Option<u32> {
        Some(self.halves[half as usize].twin).filter(|&it| it != NONE)
    }

    /// The one after it in its face.
    #[inline]
    pub fn next(&self, half: u32) -> u32 {
        let all = self.around(self.face(half));
        if half + 1 == all.end { all.start } else { half + 1 }
    }

    /// The one before it in its face.
    #[inline]
    pub fn previous(&self, half: u32) -> u32 {
        let all = self.around(self.face(half));
        (if half == all.start { all.end } else { half }) - 1
    }

    /// The half-edges of a face, in order.
    #[inline]
    pub fn around(&self, face: u32) -> Range<u32> {
        self.face_starts[face as usize]..self.face_starts[face as usize + 1]
    }

    /// One of the half-edges of an edge.
    #[inline]
    pub fn along(&self, edge: u32) -> u32 {
        self.edges[edge as usize]
    }

    /// The half-edges that leave a vertex, counter-clockwise, and from a boundary if it is on one. Of
    /// several fans that touch there, they are those of just one.
    #[inline]
    pub fn leaving(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let first = self.fans[vertex as usize];
        std::iter::successors((first != NONE).then_some(first), move |&half| {
            self.twin(self.previous(half)).filter(|&it| it != first)
        })
    }

    /// The half-edges of each rim, in order.
    pub fn boundaries(&self) -> Vec<Vec<u32>> {
        let (mut is_taken, mut rims) = (vec![false; self.halves.len()], Vec::new());
        for mut half in self.all().filter(|&it| self.twin(it).is_none()) {
            let mut rim = Vec::new();
            while !std::mem::replace(&mut is_taken[half as usize], true) {
                rim.push(half);
                half = self.next(half);
                while let Some(twin) = self.twin(half) {
                    half = self.next(twin);
                }
            }
            rims.extend((!rim.is_empty()).then_some(rim));
        }
        rims
    }

    /// The vertices in use, less the edges, plus the faces: 2 for a sphere, and 0 for a torus.
    pub fn euler_characteristic(&self) -> i64 {
        let vertices = self.fans.iter().filter(|&&it| it != NONE).count();
        (vertices + self.face_count()) as i64 - self.edge_count() as i64
    }

    /// # Errors
    ///
    /// Names an edge or a vertex around which the faces are not a disc or half of one.
    pub fn check_manifold(&self) -> Result<(), Error> {
        let is_crowded =
            |&half: &u32| self.twin(half).is_none() && self.along(self.edge(half)) != half;
        if let Some(half) = self.all().find(is_crowded) {
            return Err(Error::NonManifoldEdge([self.origin(half), self.target(half)]));
        }
        let is_pinched =
            |&(vertex, faces): &(u32, u32)| self.leaving(vertex).count() != faces as usize;
        (0..)
            .zip(self.face_counts())
            .find(is_pinched)
            .map_or(Ok(()), |it| Err(Error::NonManifoldVertex(it.0)))
    }

    /// For each vertex, the corners that are at it.
    pub(crate) fn face_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.vertex_count()];
        self.halves.iter().for_each(|half| counts[half.origin as usize] += 1);
        counts
    }
}

/// Numbers the edges and finds the twins, by sorting half-edges into a list for their lower vertex.
fn pair_up(halves: &mut [Half], vertex_count: usize) -> Vec<u32> {
    let lower = |half: &Half| half.origin.min(half.target) as usize;
    let mut starts = vec![0u32; vertex_count + 1];
    halves.iter().for_each(|half| starts[lower(half)] += 1);
    (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
    let mut lists = vec![0u64; halves.len()];
    for (number, half) in halves.iter().enumerate() {
        let start = &mut starts[lower(half)];
        *start -= 1;
        lists[*start as usize] = u64::from(half.origin.max(half.target)) << 32 | number as u64;
    }
    for &[start, end] in starts.array_windows() {
        let list = &mut lists[start as usize..end as usize];
        list.sort_unstable();
        for same in list.chunk_by(|a, b| a >> 32 == b >> 32) {
            same.iter().for_each(|&it| halves[it as u32 as usize].edge = same[0] as u32);
            if let &[a, b] = same
                && let [a, b] = [a as u32, b as u32]
                && halves[a as usize].origin != halves[b as usize].origin
            {
                (halves[a as usize].twin, halves[b as usize].twin) = (b, a);
            }
        }
    }
    // So far `edge` is an edge's first half. Numbering in that order keeps neighbours near in memory.
    let mut edges = Vec::with_capacity(halves.len() / 2);
    for number in 0..halves.len() {
        let first = halves[number].edge as usize;
        halves[number].edge = if first == number { edges.len() as u32 } else { halves[first].edge };
        edges.extend((first == number).then_some(number as u32));
    }
    edges
}
