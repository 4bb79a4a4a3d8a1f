use crate::Bvh;
use crate::part::Part;
use crate::tree::LEAF_SIZE;

/// Where a ray meets a primitive. [`Bvh::contact`] adds the point and the normal.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The place along the ray, in multiples of its direction.
    pub t: f32,
    /// For a triangle, the weight of its second corner.
    pub u: f32,
    /// For a triangle, the weight of its third corner. The first has `1 - u - v`.
    pub v: f32,
    /// The primitive's place in its geometry.
    pub primitive: u32,
    /// The [id](crate::Geometry::id) of the geometry that holds the primitive, in whichever tree.
    pub geometry: u32,
    /// The instance that it is in, if any. Instances are numbered from 0 in the order given, each
    /// directly followed by those inside it; [`Bvh::instance_path`] takes the number apart.
    pub instance: Option<u32>,
    /// Whether the ray arrives on the front, or outside. Mirroring an instance keeps its outside.
    pub front: bool,
    /// A primitive may be in several leaves, so this is not part of a hit's identity.
    pub(crate) slot: Slot,
    pub(crate) id: u32,
}

impl Hit {
    #[inline(always)]
    pub(crate) fn new(found: &Found, part: &Part, id: u32, placement: u32) -> Self {
        let (Found { t, u, v, slot, .. }, instance) = (*found, placement.checked_sub(1));
        let (primitive, geometry) = (id - part.ids.start, part.geometry);
        Self { t, u, v, primitive, geometry, instance, front: slot.front(), slot, id }
    }
}

impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.t, it.u, it.v, it.primitive, it.geometry, it.instance, it.front);
        key(self) == key(other)
    }
}

/// The leaf and the lane where a primitive is stored, and the side on which it was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    /// Line 0 is the root, so no real slot is on it.
    pub(crate) const MISS: Self = Self(0);

    #[inline(always)]
    pub(crate) fn new(line: usize, lane: usize, front: bool) -> Self {
        Self(((line * LEAF_SIZE + lane) as u32) << 1 | u32::from(front))
    }

    pub(crate) fn without_leaf(front: bool) -> Self {
        Self::new(0, 1, front)
    }

    #[inline(always)]
    pub(crate) fn line_and_lane(self) -> (usize, usize) {
        ((self.0 >> 1) as usize / LEAF_SIZE, (self.0 >> 1) as usize % LEAF_SIZE)
    }

    #[inline(always)]
    pub(crate) fn front(self) -> bool {
        self.0 & 1 != 0
    }
}

/// A ray's best hit so far, as traversal keeps it. Until there is one, `t` is the ray's end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub(crate) t: f32,
    pub(crate) u: f32,
    pub(crate) v: f32,
    pub(crate) slot: Slot,
    /// The primitive's id in its own tree, plus [`INSTANCED`](Self::INSTANCED) if that is not the
    /// tree being searched. Of a tree's own hits at one `t`, the lowest rank wins.
    pub(crate) rank: u32,
    /// Meaningful only with that flag.
    pub(crate) placement: u32,
}

impl Found {
    pub(crate) const INSTANCED: u32 = 1 << 30;

    /// Nothing yet. It wins ties, which keeps `t_max` itself out of the ray.
    #[inline(always)]
    pub(crate) fn nothing_before(t: f32) -> Self {
        Self { t, u: 0.0, v: 0.0, slot: Slot::MISS, rank: 0, placement: 0 }
    }

    #[inline(always)]
    pub(crate) fn is_hit(&self) -> bool {
        self.slot != Slot::MISS
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> u32 {
        self.rank & !Self::INSTANCED
    }

    #[inline(always)]
    pub(crate) fn placement(&self) -> u32 {
        if self.rank & Self::INSTANCED == 0 { 0 } else { self.placement }
    }

    /// Whether a hit on the searched tree's own primitive `id` would replace this.
    #[inline(always)]
    pub(crate) fn yields_to(&self, t: f32, id: u32) -> bool {
        (t < self.t) | (t == self.t) & (id < self.rank)
    }

    /// What a search inside the instance at `placement` has to beat.
    #[inline(always)]
    pub(crate) fn bar_for(&self, placement: u32) -> Self {
        let rank = if placement < self.placement() { Self::INSTANCED } else { 0 };
        Self { rank, placement: u32::MAX, ..Self::nothing_before(self.t) }
    }

    /// A hit from inside the instance at `placement`, as the tree around it sees it.
    #[inline(always)]
    pub(crate) fn inside(&self, placement: u32) -> Self {
        let (rank, placement) = (self.rank | Self::INSTANCED, placement + self.placement());
        Self { rank, placement, ..*self }
    }
}

impl Bvh {
    /// The tree that a placement is a copy of.
    #[inline(always)]
    pub(crate) fn tree_at(&self, placement: u32) -> &Self {
        if placement == 0 {
            self
        } else {
            self.descents(placement).last().map_or(self, |it| it.bvh)
        }
    }

    /// `found` in the caller's terms. This tree is itself the placement `base` of the queried one.
    #[inline(always)]
    pub(crate) fn describe(&self, found: &Found, base: u32) -> Hit {
        let part = self.tree_at(found.placement()).parts.of(found.id()).0;
        Hit::new(found, part, found.id(), base + found.placement())
    }
}
