use super::item::Item;
use crate::Geometry;
use crate::geometry::Shapes;
use crate::part::{Content, Parts};
use crate::shape::{Cones, Planes, Shape, Spheres, Triangles, with_shape};
use crate::tree::{Kind, LEAF_SIZE, Leaf, Link, REACH};
use gmath::simd::prefetch;
use gmath::{Bounds, Vec3};

/// The caller's geometry, read by id.
pub(crate) struct Source<'a> {
    pub(crate) geometries: &'a [Geometry<'a>],
    pub(crate) parts: &'a Parts,
}

impl Source<'_> {
    /// What a leaf stores of a shape: NaN if it cannot be hit.
    #[inline(always)]
    pub(super) fn vectors(&self, id: u32) -> [Vec3; 3] {
        let part = self.parts.index_of(id);
        self.geometries[part].shapes.vectors((id - self.parts.all[part].ids.start) as usize)
    }

    /// The box around a primitive: empty if it cannot be hit, and never beyond the [`REACH`].
    #[inline(always)]
    pub(crate) fn bounds(&self, id: u32) -> Bounds {
        let (part, index) = self.parts.of(id);
        let bounds = match &part.content {
            Content::InLeaves => {
                let vectors = self.vectors(id);
                if vectors[0].x.is_nan() {
                    return Bounds::EMPTY;
                }
                return with_shape!(part.kind, S => S::bounds(vectors), _ => Bounds::EMPTY);
            }
            Content::Custom(primitives) => primitives.bounds(index),
            Content::Instances(it) => it.transforms[index].carry_bounds_out(it.bvh.bounds()),
        };
        let within = Bounds {
            min: bounds.min.max(Vec3::splat(-REACH)),
            max: bounds.max.min(Vec3::splat(REACH)),
        };
        if bounds.is_empty() || within.is_empty() { Bounds::EMPTY } else { within }
    }

    /// Makes the items of the ids from `first` on.
    pub(super) fn items(&self, mut items: &mut [Item], mut first: u32) {
        while !items.is_empty() {
            let ((part, start), shapes) =
                (self.parts.of(first), &self.geometries[self.parts.index_of(first)].shapes);
            let count = items.len().min((part.ids.end - first) as usize);
            for (i, item) in items.split_off_mut(..count).unwrap_or_default().iter_mut().enumerate()
            {
                let tag = Link::new(first as usize + i, part.kind, part.is_guarded());
                *item = Item::new(
                    match part.kind {
                        // NaN makes an empty box too.
                        Kind::Triangles => Triangles::bounds(shapes.vectors(start + i)),
                        _ => self.bounds(first + i as u32),
                    },
                    tag,
                );
            }
            first += count as u32;
        }
    }

    /// Starts loading what [`fill`](Self::fill) will need first for `id`.
    #[inline(always)]
    pub(super) fn fetch(&self, id: u32) {
        let part = self.parts.index_of(id);
        if let Shapes::Triangles { triangles, .. } = self.geometries[part].shapes {
            prefetch(triangles, (id - self.parts.all[part].ids.start) as usize, 1);
        }
    }

    /// Copies in the shapes that the leaf's ids name.
    pub(super) fn fill(&self, leaf: &mut Leaf) {
        leaf.rows = [[[f32::NAN; LEAF_SIZE]; 3]; 3];
        for (lane, id) in leaf.ids.into_iter().enumerate().take_while(|it| it.1 != Leaf::NO_ID) {
            leaf.set_vectors(lane, self.vectors(id));
        }
    }
}

impl Shapes<'_> {
    #[inline(always)]
    fn vectors(&self, index: usize) -> [Vec3; 3] {
        let vectors = match *self {
            Shapes::Triangles { positions, triangles } => {
                let [a, b, c] = triangles[index];
                [positions[a as usize], positions[b as usize], positions[c as usize]]
            }
            Shapes::Spheres(all) => Spheres::pack(&all[index]),
            Shapes::Cones(all) => Cones::pack(&all[index]),
            Shapes::Planes(all) => Planes::pack(&all[index]),
            Shapes::Custom(_) | Shapes::Instances { .. } => [Vec3::NAN; 3],
        };
        // A sum, unlike a maximum, is sure to pass on a NaN.
        let size = vectors[0].abs() + vectors[1].abs() + vectors[2].abs();
        if size.cmplt(Vec3::splat(REACH)).all() { vectors } else { [Vec3::NAN; 3] }
    }
}
