//! Rays on their way, with what they have found: one, or sixteen side by side.

use super::probe::Probe;
use crate::bvh::Tree;
use crate::hit::{Found, Slot};
use bytemuck::Zeroable;
use gmath::simd::{IntLanes, LANES, Lanes, Mask, V3};
use gmath::{Ray, Vec3};

/// What a filter needs to know about a ray.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tag {
    /// Its place in the caller's batch.
    pub(crate) ray: u32,
    /// The placement of the tree that it is in.
    pub(crate) placement: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Flight {
    /// Its end is in `found`.
    pub(crate) ray: Ray,
    pub(crate) found: Found,
    pub(crate) tag: Tag,
}

impl Flight {
    #[inline(always)]
    pub(crate) fn new(ray: &Ray, index: usize) -> Self {
        let tag = Tag { ray: index as u32, placement: 0 };
        Self { ray: *ray, found: Found::nothing_before(ray.t_max), tag }
    }
}

/// A [`Flight`] in each lane.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub(crate) origin: [[f32; LANES]; 3],
    pub(crate) direction: [[f32; LANES]; 3],
    pub(crate) t_min: [f32; LANES],
    pub(crate) t: [f32; LANES],
    pub(crate) u: [f32; LANES],
    pub(crate) v: [f32; LANES],
    pub(crate) slot: [u32; LANES],
    pub(crate) rank: [u32; LANES],
    pub(crate) placement: [u32; LANES],
    pub(super) tags: [[u32; LANES]; 2],
    /// The lanes that have yet to be traced. Tracing clears it.
    pub(crate) pending: u32,
}

impl Block {
    /// Starts the rays in `lanes`, which filters know by the numbers from `first` on.
    #[inline(always)]
    pub(crate) fn launch<L: Lanes>(
        &mut self,
        rays: [V3<L>; 2],
        range: [L; 2],
        lanes: u32,
        first: usize,
    ) {
        (self.origin, self.direction) = (rays[0].to_arrays(), rays[1].to_arrays());
        (self.t_min, self.t) = (range[0].to_array(), range[1].to_array());
        (self.slot, self.rank, self.pending) = ([Slot::MISS.0; LANES], [0; LANES], lanes);
        self.tags = [(L::Int::lane_numbers() + first as i32).to_unsigned(), [0; LANES]];
    }

    /// Also drops the rays that are not sound, or that miss the whole tree.
    #[inline(always)]
    pub(super) fn probe<L: Lanes>(&mut self, tree: &Tree) -> Probe<L> {
        let (probe, sound) =
            Probe::<L>::new(V3::load(&self.origin), V3::load(&self.direction), tree.anchor);
        let (slabs, [low, high]) = (probe.slabs(), tree.outline.map(|it| it.to_array()));
        let mut sides = [[L::splat(0.0); 3]; 2];
        for axis in 0..3 {
            let (descends, low, high) =
                (probe.0[axis].less(0.0), low[axis].into(), high[axis].into());
            (sides[0][axis], sides[1][axis]) =
                (L::select(descends, high, low), L::select(descends, low, high));
        }
        let (start, end) = (L::load(&self.t_min), L::load(&self.t));
        let (entry, exit) =
            slabs.clip([V3::from_array(sides[0]), V3::from_array(sides[1])], start, end);
        self.pending &= (sound & start.less(end) & entry.less_eq(exit)).bits();
        probe
    }

    /// The lanes that have hit something.
    #[inline(always)]
    pub(crate) fn hits<L: Lanes>(&self) -> u32 {
        (!L::Int::load_unsigned(&self.slot).equals(Slot::MISS.0 as i32)).bits()
    }

    /// Marks every hit as one on the front, and tells which were.
    #[inline(always)]
    pub(crate) fn force_front<L: Lanes>(&mut self) -> L::Mask {
        let slots = L::Int::load_unsigned(&self.slot);
        self.slot = (slots | 1).to_unsigned();
        (slots & 1).equals(1)
    }

    #[inline(always)]
    pub(crate) fn found(&self, lane: usize) -> Found {
        let (t, u, v, slot) = (self.t[lane], self.u[lane], self.v[lane], Slot(self.slot[lane]));
        Found { t, u, v, slot, rank: self.rank[lane], placement: self.placement[lane] }
    }

    #[inline(always)]
    pub(crate) fn set_found(&mut self, lane: usize, found: &Found) {
        (self.t[lane], self.u[lane], self.v[lane]) = (found.t, found.u, found.v);
        (self.slot[lane], self.rank[lane]) = (found.slot.0, found.rank);
        self.placement[lane] = found.placement;
    }

    #[inline(always)]
    pub(super) fn tag(&self, lane: usize) -> Tag {
        Tag { ray: self.tags[0][lane], placement: self.tags[1][lane] }
    }

    #[inline(always)]
    pub(crate) fn ray(&self, lane: usize) -> Ray {
        let vector = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        let (origin, direction) = (vector(&self.origin), vector(&self.direction));
        Ray { origin, t_min: self.t_min[lane], direction, t_max: self.t[lane] }
    }

    #[inline(always)]
    pub(super) fn flight(&self, lane: usize) -> Flight {
        Flight { ray: self.ray(lane), found: self.found(lane), tag: self.tag(lane) }
    }

    #[inline(always)]
    pub(super) fn set_flight(&mut self, lane: usize, Flight { ray, found, tag }: &Flight) {
        for axis in 0..3 {
            self.origin[axis][lane] = ray.origin[axis];
            self.direction[axis][lane] = ray.direction[axis];
        }
        (self.t_min[lane], self.tags[0][lane], self.tags[1][lane]) =
            (ray.t_min, tag.ray, tag.placement);
        self.set_found(lane, found);
        self.pending |= 1 << lane;
    }
}
