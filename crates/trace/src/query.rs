//! The questions that a tree answers.

use crate::hit::{Found, Slot};
use crate::traverse::{AllHits, Block, Cost, Describe, Flight, Scope, Single, Tally, trace_rays};
use crate::{Bvh, Hit, Nearest, nearest};
use gmath::simd::{Kernel, LANES};
use gmath::{Ray, Vec3};
use rayon::prelude::*;

/// Decides whether a hit on [cut-out](crate::Geometry::cutout) geometry counts. It gets the ray's
/// place in its batch, or 0 for a single ray.
pub type Filter<'a> = dyn Fn(usize, &Hit) -> bool + Sync + 'a;

/// A tree with rules for what counts as a hit. [`Bvh`] has the common questions itself, with no
/// rules.
///
/// Batches run on the current rayon pool and answer in the order asked. They are several times
/// quicker than single calls, most of all when each run of 64 rays starts and heads alike, as an
/// 8x8 square of pixels does. They panic unless there are as many answers as questions.
///
/// ```
/// use trace::gmath::{Ray, Vec3};
/// use trace::{Bvh, Geometry, Hit};
///
/// let corners = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
/// let bvh = Bvh::build(&[Geometry::triangles(&corners, &[[0, 1, 2]]).cutout()])?;
/// let solid = |_, hit: &Hit| hit.u < 0.5;
/// let rays = [0.25, 0.75].map(|x| Ray::new(Vec3::new(x, 0.1, 0.0), Vec3::Z));
/// let mut blocked = [false; 2];
/// bvh.query().filter(&solid).any_batch(&rays, &mut blocked);
/// assert_eq!(blocked, [true, false]);
/// # Ok::<(), trace::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub(crate) bvh: &'a Bvh,
    pub(crate) mask: u32,
    pub(crate) filter: Option<&'a Filter<'a>>,
}

impl<'a> Query<'a> {
    /// Sees only the geometry whose [mask](crate::Geometry::mask) shares a bit with this.
    #[must_use]
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Asks `filter` about hits on [cut-out](crate::Geometry::cutout) geometry; other geometry pays
    /// nothing for it. It may be asked in any order, more than once, and about hits that turn out
    /// to be hidden, so its answer should depend on its arguments alone.
    #[must_use]
    pub fn filter(self, filter: &'a Filter<'a>) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// The first hit along the ray. Of hits at the same `t` it is the one in no instance or else in
    /// the lowest, then in the geometry listed first, then the lowest primitive.
    pub fn closest(&self, ray: &Ray) -> Option<Hit> {
        if self.sees_nothing() { None } else { Single::<false>(self, ray).dispatch() }
    }

    /// Whether the ray hits anything, as a shadow ray asks.
    pub fn any(&self, ray: &Ray) -> bool {
        !self.sees_nothing() && Single::<true>(self, ray).dispatch().is_some()
    }

    /// Every crossing of the ray, in the order of [`closest`](Self::closest).
    ///
    /// A ray exactly through an edge or a vertex counts as if it passed an infinitely small step to
    /// one side. So a closed mesh is crossed an odd number of times just from inside it, and the
    /// rim of an open one may be missed where `closest` hits it.
    pub fn all(&self, ray: &Ray) -> Vec<Hit> {
        self.all_for(0, ray)
    }

    /// The point of any surface that is nearest to `point`, if it is within `max_distance`, which
    /// may be infinite. Ties go as for [`closest`](Self::closest). The filter is not asked.
    pub fn nearest(&self, point: Vec3, max_distance: f32) -> Option<Nearest> {
        nearest::search(self, point, max_distance)
    }

    /// The work that [`closest`](Self::closest) cannot avoid: all whose box the ray enters before its hit.
    ///
    /// ```
    /// # use trace::{Bvh, Cost, Geometry, Ray, Sphere, gmath::Vec3};
    /// let bvh = Bvh::build(&[Geometry::spheres(&[Sphere { center: Vec3::Z, radius: 0.5 }])])?;
    /// let costs = [Vec3::Z, Vec3::X].map(|it| bvh.query().cost(&Ray::new(Vec3::ZERO, it)));
    /// assert_eq!(costs, [Cost { nodes: 1, leaves: 1 }, Cost { nodes: 1, leaves: 0 }]);
    /// # Ok::<(), trace::Error>(())
    /// ```
    pub fn cost(&self, ray: &Ray) -> Cost {
        let (t_max, mut cost) = (self.closest(ray).map_or(ray.t_max, |hit| hit.t), Cost::default());
        Tally(&Scope::new(self), &Flight::new(&Ray { t_max, ..*ray }, 0), &mut cost).dispatch();
        cost
    }

    /// [`closest`](Self::closest) for each ray.
    pub fn closest_batch(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.closest_batch_map(rays, hits, |hit| hit);
    }

    /// Like [`closest_batch`](Self::closest_batch), keeping only what `convert` makes of each hit.
    /// On coherent rays, writing whole hits to memory takes a good part of the time.
    ///
    /// ```
    /// # use trace::{Bvh, Geometry, Ray, Sphere, gmath::Vec3};
    /// # let bvh = Bvh::build(&[Geometry::spheres(&[Sphere { center: Vec3::Z, radius: 0.5 }])])?;
    /// let rays = [Vec3::Z, Vec3::X].map(|direction| Ray::new(Vec3::ZERO, direction));
    /// let mut depths = [0.0; 2];
    /// bvh.query().closest_batch_map(&rays, &mut depths, |hit| hit.map_or(f32::INFINITY, |it| it.t));
    /// assert_eq!(depths, [0.5, f32::INFINITY]);
    /// # Ok::<(), trace::Error>(())
    /// ```
    pub fn closest_batch_map<T: Send>(
        &self,
        rays: &[Ray],
        answers: &mut [T],
        convert: impl Fn(Option<Hit>) -> T + Sync,
    ) {
        self.batch(rays, answers, false, |answers, blocks| {
            Describe { bvh: self.bvh, blocks, answers, convert: &convert }.dispatch()
        });
    }

    /// [`any`](Self::any) for each ray.
    pub fn any_batch(&self, rays: &[Ray], blocked: &mut [bool]) {
        self.batch(rays, blocked, true, |blocked, blocks| {
            for (blocked, block) in blocked.chunks_mut(LANES).zip(blocks) {
                blocked
                    .iter_mut()
                    .zip(block.slot)
                    .for_each(|(it, slot)| *it = Slot(slot) != Slot::MISS);
            }
        });
    }

    /// [`all`](Self::all) for each ray.
    pub fn all_batch(&self, rays: &[Ray], hits: &mut [Vec<Hit>]) {
        (hits.par_iter_mut().zip_eq(rays).enumerate().with_min_len(64))
            .for_each(|(index, (hits, ray))| *hits = self.all_for(index, ray));
    }

    /// [`nearest`](Self::nearest) for each point.
    pub fn nearest_batch(
        &self,
        points: &[Vec3],
        max_distance: f32,
        nearest: &mut [Option<Nearest>],
    ) {
        (nearest.par_iter_mut().zip_eq(points).with_min_len(64))
            .for_each(|(nearest, &point)| *nearest = self.nearest(point, max_distance));
    }

    /// Unguarded geometry has every bit in its mask and is never asked, so this is checked up front.
    pub(crate) fn sees_nothing(&self) -> bool {
        self.mask == 0
    }

    fn all_for(&self, index: usize, ray: &Ray) -> Vec<Hit> {
        if self.sees_nothing() {
            return Vec::new();
        }
        let mut all = AllHits(&Scope::new(self), &Flight::new(ray, index)).dispatch();
        // Adding zero makes -0 and +0 one value.
        let key = |it: &Found| (it.t + 0.0, it.placement(), it.id(), !it.slot.front());
        all.sort_unstable_by(|a, b| {
            key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        all.dedup_by_key(|it| key(it));
        all.iter().map(|found| self.bvh.describe(found, 0)).collect()
    }

    /// `write` gets the answers from some blocks' first ray on, and those blocks.
    fn batch<T: Send>(
        &self,
        rays: &[Ray],
        answers: &mut [T],
        any: bool,
        write: impl Fn(&mut [T], &[Block]) + Sync,
    ) {
        assert_eq!(rays.len(), answers.len(), "a batch needs as many answers as rays");
        let trace = |first, rays, answers: &mut [T]| {
            trace_rays(self, (rays, first), any, &mut |start, blocks| {
                write(&mut answers[start..], blocks)
            });
        };
        let share = (rays.len() / (8 * rayon::current_num_threads())).next_multiple_of(1024);
        match share.clamp(1024, 16_384) {
            share if rays.len() <= share => trace(0, rays, answers),
            share => (rays
                .par_chunks(share)
                .zip(answers.par_chunks_mut(share))
                .enumerate()
                .with_max_len(1))
            .for_each(|(i, (rays, answers))| trace(i * share, rays, answers)),
        }
    }
}

impl Bvh {
    /// A query that sees everything, to be narrowed by a mask or a filter.
    #[inline]
    pub fn query(&self) -> Query<'_> {
        Query { bvh: self, mask: u32::MAX, filter: None }
    }

    /// [`Query::closest`].
    #[inline]
    pub fn closest(&self, ray: &Ray) -> Option<Hit> {
        self.query().closest(ray)
    }

    /// [`Query::any`].
    #[inline]
    pub fn any(&self, ray: &Ray) -> bool {
        self.query().any(ray)
    }

    /// [`Query::all`].
    pub fn all(&self, ray: &Ray) -> Vec<Hit> {
        self.query().all(ray)
    }

    /// [`Query::nearest`].
    pub fn nearest(&self, point: Vec3, max_distance: f32) -> Option<Nearest> {
        self.query().nearest(point, max_distance)
    }

    /// [`Query::closest_batch`].
    pub fn closest_batch(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.query().closest_batch(rays, hits);
    }

    /// [`Query::any_batch`].
    pub fn any_batch(&self, rays: &[Ray], blocked: &mut [bool]) {
        self.query().any_batch(rays, blocked);
    }
}
