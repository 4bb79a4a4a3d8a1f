use super::item::Item;
use crate::Geometry;
use crate::geometry::Shapes;
use crate::part::{Content, Parts};
use crate::shape::{Cones, Planes, Shape, Spheres, with_shape};
use crate::tree::{LEAF_SIZE, Leaf, Link, REACH};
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
        let index = (id - self.parts.all[part].ids.start) as usize;
        let vectors = match self.geometries[part].shapes {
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

    #[inline(always)]
    pub(super) fn item(&self, id: u32) -> Item {
        let part = self.parts.of(id).0;
        Item::new(self.bounds(id), Link::new(id as usize, part.kind, part.is_guarded()))
    }

    /// Copies in the shapes that the leaf's ids name.
    pub(super) fn fill(&self, leaf: &mut Leaf) {
        for lane in 0..LEAF_SIZE {
            let id = leaf.ids[lane];
            leaf.set_vectors(
                lane,
                if id == Leaf::NO_ID { [Vec3::NAN; 3] } else { self.vectors(id) },
            );
        }
    }
}
