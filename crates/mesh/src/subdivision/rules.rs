//! One step of subdivision. The new vertices are the old ones moved, then one for each edge, and for
//! Catmull and Clark one for each face.

use super::Scheme;
use crate::mesh::GRAIN;
use crate::{HalfEdges, Polygons};
use rayon::prelude::*;
use std::ops::{Add, Mul};

/// What can be averaged.
pub(super) trait Value:
    Copy + Default + Send + Sync + Add<Output = Self> + Mul<f32, Output = Self>
{
}

impl<T: Copy + Default + Send + Sync + Add<Output = T> + Mul<f32, Output = T>> Value for T {}

/// How a vertex moves.
#[derive(Clone, Copy)]
enum Role {
    /// With the one closed fan around it.
    Smooth,
    /// Along a cubic B-spline, between these two neighbours.
    Crease([u32; 2]),
    Fixed,
}

pub(super) struct Step<'a> {
    topology: &'a HalfEdges,
    scheme: Scheme,
    roles: Vec<Role>,
}

impl<'a> Step<'a> {
    /// Rims are smoothed as curves, unless they are to stay put.
    pub(super) fn new(topology: &'a HalfEdges, scheme: Scheme, smooths_rims: bool) -> Self {
        let mut sharp = vec![(0, [0; 2]); topology.vertex_count()];
        let edges = (0..topology.edge_count() as u32).map(|edge| topology.along(edge));
        for half in edges.filter(|&it| topology.twin(it).is_none()) {
            let (a, b) = (topology.origin(half), topology.target(half));
            for (vertex, neighbour) in [(a, b), (b, a)] {
                let (count, neighbours) = &mut sharp[vertex as usize];
                (*count, *neighbours) = (*count + 1, [neighbour, neighbours[0]]);
            }
        }
        let faces = topology.face_counts();
        let roles =
            each(faces.len(), |vertex| match (sharp[vertex as usize], faces[vertex as usize]) {
                ((0u32, _), faces @ 2..) if topology.leaving(vertex).count() == faces as usize => {
                    Role::Smooth
                }
                ((2, neighbours), _) if smooths_rims => Role::Crease(neighbours),
                _ => Role::Fixed,
            });
        Self { topology, scheme, roles }
    }

    /// The children of each face follow each other, in the order of their parents.
    pub(super) fn faces(&self) -> Polygons {
        let topology = self.topology;
        let first_center = (topology.vertex_count() + topology.edge_count()) as u32;
        let middle = |half: u32| topology.vertex_count() as u32 + topology.edge(half);
        match self.scheme {
            Scheme::CatmullClark => Polygons::from(each(topology.all().len(), |half| {
                let center = first_center + topology.face(half);
                [topology.origin(half), middle(half), center, middle(topology.previous(half))]
            })),
            Scheme::Loop => {
                let fours = each(topology.face_count(), |face| {
                    let halves = [0, 1, 2].map(|it| 3 * face + it);
                    let ([a, b, c], [ab, bc, ca]) =
                        (halves.map(|it| topology.origin(it)), halves.map(middle));
                    [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
                });
                Polygons::from(fours.into_flattened())
            }
        }
    }

    /// The new values of the vertices, or none if there are no `old` ones.
    pub(super) fn values<T: Value>(&self, old: &[T]) -> Vec<T> {
        if old.is_empty() {
            return Vec::new();
        }
        let (topology, is_loop) = (self.topology, self.scheme == Scheme::Loop);
        let [origin, target] = [HalfEdges::origin, HalfEdges::target]
            .map(|end| move |half: u32| old[end(topology, half) as usize]);
        let centers = each(if is_loop { 0 } else { topology.face_count() }, |face| {
            mean(topology.around(face).map(origin)).0
        });
        let center = |half: u32| centers[topology.face(half) as usize];
        let vertex = |vertex: u32| {
            let own = old[vertex as usize];
            match self.roles[vertex as usize] {
                Role::Fixed => own,
                Role::Crease([a, b]) => own * 0.75 + (old[a as usize] + old[b as usize]) * 0.125,
                Role::Smooth if is_loop => {
                    let (ring, valence) = mean(topology.leaving(vertex).map(target));
                    let share = loop_share(valence);
                    own * (1.0 - share) + ring * share
                }
                Role::Smooth => {
                    let (ring, valence) =
                        mean(topology.leaving(vertex).map(|it| target(it) + center(it)));
                    own * (1.0 - 2.0 / valence) + ring * valence.recip()
                }
            }
        };
        let edge = |edge: u32| {
            let half = topology.along(edge);
            let ends = origin(half) + target(half);
            match topology.twin(half) {
                None => ends * 0.5,
                Some(twin) if is_loop => {
                    ends * 0.375
                        + (target(topology.next(half)) + target(topology.next(twin))) * 0.125
                }
                Some(twin) => (ends + center(half) + center(twin)) * 0.25,
            }
        };
        let (vertices, edges) = (old.len() as u32, topology.edge_count() as u32);
        each((vertices + edges) as usize + centers.len(), |new| match new.checked_sub(vertices) {
            None => vertex(new),
            Some(number) if number < edges => edge(number),
            Some(number) => centers[(number - edges) as usize],
        })
    }
}

/// How much of a vertex its neighbours make up together, by Loop's own formula.
fn loop_share(valence: f32) -> f32 {
    let cosine = if valence == 6.0 { 0.5 } else { libm::cosf(std::f32::consts::TAU / valence) };
    0.625 - (0.375 + 0.25 * cosine) * (0.375 + 0.25 * cosine)
}

/// It comes with how many there are.
#[inline]
fn mean<T: Value>(values: impl Iterator<Item = T>) -> (T, f32) {
    let (sum, count) = values.fold((T::default(), 0u32), |(sum, count), it| (sum + it, count + 1));
    (sum * (count as f32).recip(), count as f32)
}

fn each<T: Send>(count: usize, make: impl Fn(u32) -> T + Send + Sync) -> Vec<T> {
    (0..count as u32).into_par_iter().with_min_len(GRAIN).map(make).collect()
}
