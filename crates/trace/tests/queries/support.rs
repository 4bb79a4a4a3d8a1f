use fastrand::Rng;
use std::collections::HashMap;
use trace::gmath::{Mat4, Ray, Vec3};
use trace::{Bvh, Geometry, Hit, Quality, Query};

pub(crate) const QUALITIES: [Quality; 2] = [Quality::Fast, Quality::Thorough];

#[derive(Clone, Default)]
pub(crate) struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub(crate) fn loose(corners: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let positions = Vec::from_iter(corners.into_iter().flatten());
        Self {
            triangles: (0..positions.len() as u32 / 3)
                .map(|i| [3 * i, 3 * i + 1, 3 * i + 2])
                .collect(),
            positions,
        }
    }

    /// From -1 to 1, facing outwards. Each face is split along a diagonal through its middle.
    pub(crate) fn cube() -> Self {
        let positions = trace::gmath::Bounds { min: -Vec3::ONE, max: Vec3::ONE }.corners().to_vec();
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self {
            positions,
            triangles: faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        }
    }

    /// A closed unit sphere of 12 * 4^levels triangles.
    pub(crate) fn ball(levels: u32) -> Self {
        let mut mesh = Self::cube();
        for _ in 0..levels {
            let mut middles = HashMap::new();
            for [a, b, c] in std::mem::take(&mut mesh.triangles) {
                let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(p, q)| {
                    *middles.entry((p.min(q), p.max(q))).or_insert_with(|| {
                        mesh.positions
                            .push(mesh.positions[p as usize].midpoint(mesh.positions[q as usize]));
                        mesh.positions.len() as u32 - 1
                    })
                });
                mesh.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
            }
        }
        Self { positions: mesh.positions.iter().map(|it| it.normalize()).collect(), ..mesh }
    }

    /// Unit cells in x and y, facing up z.
    pub(crate) fn terrain(cells: u32, mut height: impl FnMut() -> f32) -> Self {
        let side = cells + 1;
        let positions = (0..side * side)
            .map(|i| Vec3::new((i % side) as f32, (i / side) as f32, height()))
            .collect();
        let corners = (0..side * cells).filter(|i| i % side != cells);
        Self {
            positions,
            triangles: corners
                .flat_map(|i| [[i, i + 1, i + side], [i + 1, i + side + 1, i + side]])
                .collect(),
        }
    }

    pub(crate) fn moved(&self, transform: Mat4) -> Self {
        Self {
            positions: self.positions.iter().map(|&it| transform.transform_point3(it)).collect(),
            ..self.clone()
        }
    }

    pub(crate) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|i| self.positions[i as usize])
    }

    pub(crate) fn geometry(&self) -> Geometry<'_> {
        Geometry::triangles(&self.positions, &self.triangles)
    }

    pub(crate) fn build(&self) -> Bvh {
        Bvh::build(&[self.geometry()]).unwrap()
    }
}

/// From -1 to 1 on each axis.
pub(crate) fn point(random: &mut Rng) -> Vec3 {
    2.0 * Vec3::new(random.f32(), random.f32(), random.f32()) - 1.0
}

/// An affine map that stretches, shears, and half of the time mirrors.
pub(crate) fn affine(random: &mut Rng) -> Mat4 {
    let mut turn = || trace::gmath::rodrigues(point(random), 6.0 * random.f32());
    let (before, after) = (turn(), turn());
    let scale = point(random).map(|it| it.signum() * 0.3 + 0.6 * it);
    Mat4::from_translation(point(random)) * after * Mat4::from_scale(scale) * before
}

/// Rays through the cube from -1 to 1: half scattered, and half in tight bundles of 64 that spread
/// from a point, close in on one, or run side by side.
pub(crate) fn rays(random: &mut Rng, count: usize) -> Vec<Ray> {
    let mut rays =
        Vec::from_iter((0..count / 2).map(|_| Ray::new(1.5 * point(random), point(random))));
    while rays.len() < count {
        let (from, to, kind) = (2.0 * point(random), 0.7 * point(random), random.usize(..3));
        let [at_start, at_end] = [[0.0, 0.03], [0.03, 0.0], [0.02, 0.02]][kind];
        let (t_min, t_max) =
            ([0.0, 0.4, -0.5][random.usize(..3)], [1.0, f32::INFINITY][random.usize(..2)]);
        rays.extend((0..64).map(|_| Ray {
            t_min,
            t_max,
            ..Ray::between(from + at_start * point(random), to + at_end * point(random))
        }));
    }
    rays
}

/// The closest hits, after checking that every way of asking gives the same: singly, in a batch as
/// given, in one where each ray has 63 twins so that it goes in a packet, and as any-hit queries.
#[track_caller]
pub(crate) fn closest_every_way(query: Query, rays: &[Ray]) -> Vec<Option<Hit>> {
    let singly = Vec::from_iter(rays.iter().map(|ray| query.closest(ray)));
    for (copies, step) in [(1, 1), (64, rays.len().div_ceil(2000))] {
        let order = Vec::from_iter(
            (0..rays.len()).step_by(step.max(1)).flat_map(|i| std::iter::repeat_n(i, copies)),
        );
        let batch = Vec::from_iter(order.iter().map(|&i| rays[i]));
        let (mut hits, mut blocked) = (vec![None; batch.len()], vec![false; batch.len()]);
        query.closest_batch(&batch, &mut hits);
        query.any_batch(&batch, &mut blocked);
        for ((hit, blocked), i) in hits.into_iter().zip(blocked).zip(order) {
            assert_eq!(
                (hit, blocked),
                (singly[i], singly[i].is_some()),
                "{copies} of {:?}",
                rays[i]
            );
        }
    }
    for (ray, hit) in rays.iter().zip(&singly) {
        assert_eq!(query.any(ray), hit.is_some(), "{ray:?}");
    }
    singly
}

pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
