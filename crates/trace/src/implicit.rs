use crate::{Crossing, Primitives, slab_test};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask};
use gmath::{Bounds, Ray, Vec3};
use std::sync::OnceLock;

/// The surface `f(p) = 0` inside a box, with `f` negative inside. It is one primitive.
///
/// A ray samples `f` at even steps and closes in on each change of sign, so `f` need not be a
/// distance, but what is thinner than a step can be missed.
///
/// ```
/// use trace::gmath::{Bounds, Ray, Vec3};
/// use trace::{Bvh, Geometry, Implicit};
///
/// let torus = |p: Vec3| (p.length_squared() + 4.0 - 0.25).powi(2) - 16.0 * (p.x * p.x + p.z * p.z);
/// let bounds = Bounds { min: Vec3::splat(-3.0), max: Vec3::splat(3.0) };
/// let bvh = Bvh::build(&[Geometry::custom(Implicit::new(bounds, torus))])?;
/// let hits = bvh.all(&Ray::new(Vec3::new(-5.0, 0.0, 0.0), Vec3::X));
/// assert_eq!(Vec::from_iter(hits.iter().map(|hit| (hit.t * 1e4).round() / 1e4)), [2.5, 3.5, 6.5, 7.5]);
/// # Ok::<(), trace::Error>(())
/// ```
pub struct Implicit<F> {
    bounds: Bounds,
    field: F,
    steps: u32,
    /// Points of the surface, from which a search for the nearest one starts.
    seeds: OnceLock<Vec<Vec3>>,
}

impl<F: Fn(Vec3) -> f32 + Send + Sync> Implicit<F> {
    /// A surface that is sampled at 256 steps to the diagonal of `bounds`, which must be finite.
    pub fn new(bounds: Bounds, field: F) -> Self {
        Self { bounds, field, steps: 256, seeds: OnceLock::new() }
    }

    /// Sets the number of steps to the diagonal, from 16 to 65,536.
    #[must_use]
    pub fn steps(self, steps: u32) -> Self {
        Self { steps: steps.clamp(16, 1 << 16), ..self }
    }

    fn gradient(&self, point: Vec3) -> Vec3 {
        let step =
            (self.bounds.size().max_element() / 2048.0).max(point.abs().max_element() * 1e-6);
        let rate = |axis: Vec3| {
            ((self.field)(point + step * axis) - (self.field)(point - step * axis)) / step
        };
        0.5 * Vec3::from(Vec3::AXES.map(rate))
    }

    /// Where three bundles of lines, along the axes, cross the surface.
    fn find_seeds(&self) -> Vec<Vec3> {
        const ACROSS: usize = 32;
        let (min, size, mut seeds) = (self.bounds.min, self.bounds.size(), Vec::new());
        for (axis, line) in
            (0..3).flat_map(|axis| (0..ACROSS * ACROSS).map(move |line| (axis, line)))
        {
            let mut place = [0.0, (line / ACROSS) as f32 + 0.5, (line % ACROSS) as f32 + 0.5];
            place.rotate_right(axis);
            let mut ray =
                Ray::new(min + size * Vec3::from(place) / ACROSS as f32, Vec3::AXES[axis]);
            while let Some(crossing) = self.intersect(0, &ray) {
                seeds.push(ray.at(crossing.t));
                ray.t_min = crossing.t;
            }
        }
        seeds
    }

    /// Newton's method, if it gets from `point` to the surface inside the box.
    fn settle(&self, mut point: Vec3) -> Option<Vec3> {
        let tolerance = 1e-6 * (self.bounds.size() + point.abs()).max_element();
        for _ in 0..8 {
            let gradient = self.gradient(point);
            let step = gradient * ((self.field)(point) / gradient.length_squared());
            point -= step;
            if step.length() <= tolerance {
                return (self.bounds.including(point) == self.bounds).then_some(point);
            }
        }
        None
    }
}

impl<F: Fn(Vec3) -> f32 + Send + Sync> Primitives for Implicit<F> {
    fn count(&self) -> usize {
        1
    }

    fn bounds(&self, _: usize) -> Bounds {
        if self.bounds.size().is_finite() { self.bounds } else { Bounds::EMPTY }
    }

    fn intersect(&self, _: usize, ray: &Ray) -> Option<Crossing> {
        March { surface: self, ray }.dispatch()
    }

    fn normal(&self, _: usize, point: Vec3) -> Vec3 {
        self.gradient(point)
    }

    /// Slides downhill from the nearest of some thousand points of the surface. Where another part
    /// is nearly as near, within a thirtieth of the box, it may end there instead.
    fn nearest(&self, _: usize, point: Vec3) -> Option<Vec3> {
        let distance = |other: &Vec3| other.as_dvec3().distance_squared(point.as_dvec3());
        let seeds = self.seeds.get_or_init(|| self.find_seeds());
        let mut best = *seeds.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let mut stride = 1.0;
        for _ in 0..48 {
            let slide = (point - best).reject_from(self.gradient(best));
            match self.settle(best + stride * slide).filter(|it| distance(it) < distance(&best)) {
                Some(nearer) => (best, stride) = (nearer, 1.5 * stride),
                None => stride /= 2.0,
            }
        }
        Some(best)
    }
}

struct March<'a, F> {
    surface: &'a Implicit<F>,
    ray: &'a Ray,
}

impl<F: Fn(Vec3) -> f32> March<'_, F> {
    /// A bit for each `t` that is inside. The compiler can vectorise a plain `f` across this loop.
    #[inline(always)]
    fn inside<L: Lanes>(&self, t: L) -> u32 {
        let mut values = t.to_array();
        for value in &mut values {
            *value = (self.surface.field)(self.ray.at(*value));
        }
        L::load(&values).less(0.0).bits()
    }

    /// The change of sign between two places, of which the first is `inside` or not.
    #[inline(always)]
    fn close_in<L: Lanes>(&self, [mut low, mut high]: [f32; 2], inside: bool) -> f32 {
        for _ in 0..6 {
            let t = (L::Int::lane_numbers() + 1).to_float() * ((high - low) / LANES as f32) + low;
            let changed = (self.inside(t) ^ if inside { !0 } else { 0 }) | 1 << (LANES - 1);
            let (t, first) = (t.to_array(), changed.trailing_zeros() as usize % LANES);
            (low, high) = (if first == 0 { low } else { t[first - 1] }, t[first]);
        }
        high
    }
}

impl<F: Fn(Vec3) -> f32> Kernel for March<'_, F> {
    type Output = Option<Crossing>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Crossing> {
        const SPAN: usize = LANES - 1;
        let (ray, Implicit { bounds, steps, .. }) = (self.ray, self.surface);
        // The steps do not depend on the ray's range, so raising `t_min` finds the same crossings.
        let whole = Ray { t_min: ray.t_min.min(0.0), t_max: f32::INFINITY, ..*ray };
        let (entry, exit) = slab_test(&whole, bounds)?;
        let step = bounds.size().length() / ray.direction.length() / *steps as f32;
        let passed = (((ray.t_min - entry) / step) as usize).saturating_sub(1);
        for first in (passed..=*steps as usize).step_by(SPAN) {
            let t = ((L::Int::lane_numbers() + first as i32).to_float() * step + entry).min(exit);
            let (inside, t) = (self.inside(t), t.to_array());
            for i in gmath::simd::set_bits((inside ^ inside >> 1) & ((1 << SPAN) - 1)) {
                let front = inside >> i & 1 == 0;
                let t = self.close_in::<L>([t[i], t[i + 1]], !front);
                if t > ray.t_min {
                    return Some(Crossing { t, u: 0.0, v: 0.0, front });
                }
            }
            if t[SPAN] >= exit.min(ray.t_max) {
                break;
            }
        }
        None
    }
}
