//! Placed copies of another tree.
//!
//! A *placement* numbers the copies: 0 is a tree itself, and its instances follow, each directly
//! before those inside it. One integer thus names a whole path, at no cost in memory.

use crate::Bvh;
use crate::part::{Content, Part};
use crate::tree::{REACH, SLACK};
use gmath::simd::{Real, V3};
use gmath::{Bounds, Mat3, Mat4, Ray, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

pub(crate) struct Instances {
    pub(crate) bvh: Arc<Bvh>,
    pub(crate) transforms: Vec<Transform>,
    first_placement: u32,
}

impl Instances {
    pub(crate) fn new(bvh: &Arc<Bvh>, transforms: &[Mat4], first_placement: u32) -> Self {
        let transforms = transforms.par_iter().with_min_len(4096).map(Transform::new).collect();
        Self { bvh: Arc::clone(bvh), transforms, first_placement }
    }

    #[inline(always)]
    pub(crate) fn placement(&self, instance: usize) -> u32 {
        self.first_placement + instance as u32 * (self.bvh.parts.placements + 1)
    }
}

/// An affine map, with the translation kept apart so that it is undone without rounding twice.
#[derive(Clone, Copy)]
pub(crate) struct Transform {
    pub(crate) to_world: Mat3,
    pub(crate) to_object: Mat3,
    pub(crate) translation: Vec3,
}

impl Transform {
    fn new(matrix: &Mat4) -> Self {
        let to_world = Mat3::from_mat4(*matrix);
        let to_object = to_world.as_dmat3().try_inverse().map_or(Mat3::NAN, |it| it.as_mat3());
        Self { to_world, to_object, translation: matrix.w_axis.truncate() }
    }

    /// The origin and direction of rays in the instance's own space, where `t` means the same.
    #[inline(always)]
    pub(crate) fn carry_in<R: Real>(&self, origin: V3<R>, direction: V3<R>) -> (V3<R>, V3<R>) {
        (self.undo(origin - self.translation), self.undo(direction))
    }

    /// With no fused multiply-add, so that one ray and lanes of them round alike on every processor.
    #[inline(always)]
    fn undo<R: Real>(&self, vector: V3<R>) -> V3<R> {
        let Mat3 { x_axis, y_axis, z_axis } = self.to_object;
        V3::splat(x_axis) * vector.x + V3::splat(y_axis) * vector.y + V3::splat(z_axis) * vector.z
    }

    #[inline(always)]
    pub(crate) fn carry_ray_in(&self, ray: &Ray) -> Ray {
        let (origin, direction) =
            self.carry_in::<f32>(V3::splat(ray.origin), V3::splat(ray.direction));
        Ray { origin: origin.into(), direction: direction.into(), ..*ray }
    }

    /// A box around the image of `bounds`, with room for the rounding of the transforms.
    pub(crate) fn carry_bounds_out(&self, bounds: Bounds) -> Bounds {
        if bounds.is_empty() || !self.to_object.is_finite() || !self.translation.is_finite() {
            return Bounds::EMPTY;
        }
        if !bounds.size().is_finite() {
            return Bounds { min: Vec3::splat(-REACH), max: Vec3::splat(REACH) };
        }
        let center = self.to_world * bounds.center() + self.translation;
        let reach = 0.5 * bounds.size() + SLACK * bounds.max.max(-bounds.min).max_element();
        let reach = self.to_world.abs() * reach + f32::EPSILON * center.abs();
        Bounds { min: center - reach, max: center + reach }
    }
}

/// One step down to a placement.
pub(crate) struct Descent<'a> {
    pub(crate) part: &'a Part,
    pub(crate) instance: usize,
    pub(crate) transform: &'a Transform,
    pub(crate) bvh: &'a Bvh,
    /// The same placement, as `bvh` numbers it.
    pub(crate) placement: u32,
}

impl Bvh {
    /// The first step to `placement`, or `None` if that is this tree itself.
    #[inline]
    pub(crate) fn descend(&self, placement: u32) -> Option<Descent<'_>> {
        let part = self.parts.holding(placement)?;
        let Content::Instances(instances) = &part.content else { return None };
        let (offset, stride) =
            (placement - instances.first_placement, instances.bvh.parts.placements + 1);
        let instance = (offset / stride) as usize;
        let (transform, bvh) = (&instances.transforms[instance], &*instances.bvh);
        Some(Descent { part, instance, transform, bvh, placement: offset % stride })
    }

    #[inline]
    pub(crate) fn descents(&self, placement: u32) -> impl Iterator<Item = Descent<'_>> {
        std::iter::successors(self.descend(placement), |step| step.bvh.descend(step.placement))
    }

    /// The way down to a hit's [`instance`](crate::Hit::instance), outermost first: at each level
    /// the id of the geometry, and the index of the transform in it.
    pub fn instance_path(&self, instance: u32) -> impl Iterator<Item = (u32, usize)> {
        self.descents(instance.wrapping_add(1)).map(|step| (step.part.geometry, step.instance))
    }
}
