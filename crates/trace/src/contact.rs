//! The surface at a hit, and where new rays can safely start from it.

use crate::hit::Slot;
use crate::instance::Transform;
use crate::part::Content;
use crate::shape::{ROUNDING, Shape, Touch, unit, with_shape};
use crate::tree::Leaf;
use crate::{Bvh, Hit};
use gmath::simd::{Kernel, Real, V3};
use gmath::{Ray, Vec3};

/// How far a ray's test can misplace a shape, as a share of the shape's size.
const SIZE_ERROR: f32 = 8.0 * ROUNDING;

/// The surface at a [`Hit`], in the space of the queried tree.
///
/// Its rays start off the surface by a bound on the rounding errors, which is in proportion to the
/// coordinates and to the size of the primitive. So they neither hit the same spot again nor jump
/// over a near neighbour, at any scale.
///
/// ```
/// use trace::gmath::{Ray, Vec3};
/// use trace::{Bvh, Geometry, Sphere};
///
/// let bvh = Bvh::build(&[Geometry::spheres(&[Sphere { center: Vec3::ZERO, radius: 2.0 }])])?;
/// let ray = Ray::new(Vec3::new(0.0, 9.0, 0.0), -Vec3::Y);
/// let contact = bvh.contact(&ray, &bvh.closest(&ray).unwrap());
/// assert_eq!((contact.position, contact.normal), (2.0 * Vec3::Y, Vec3::Y));
/// assert!(!bvh.any(&contact.ray_to(Vec3::new(5.0, 5.0, 0.0))));
/// # Ok::<(), trace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The point, worked out from the primitive, and so nearer to it than `ray.at(t)`.
    pub position: Vec3,
    /// The unit normal of the front, whichever side was hit.
    pub normal: Vec3,
    /// Just behind the surface and just before it.
    starts: [Vec3; 2],
}

impl Contact {
    /// A ray that leaves the surface, to either side.
    pub fn ray(&self, direction: Vec3) -> Ray {
        Ray::new(self.starts[usize::from(direction.dot(self.normal) >= 0.0)], direction)
    }

    /// A ray that stops just short of `target`, which may lie on a surface itself.
    pub fn ray_to(&self, target: Vec3) -> Ray {
        let ray = Ray::between(self.ray(target - self.position).origin, target);
        Ray { t_max: short_of::<f32>(target, V3::splat(ray.direction)), ..ray }
    }
}

/// The `t` at which to end a ray that reaches `target` at `t = 1` with this `direction`.
#[inline(always)]
pub(crate) fn short_of<R: Real>(target: Vec3, direction: V3<R>) -> R {
    let doubt = R::splat(16.0 * ROUNDING * target.abs().max_element());
    -doubt / direction.abs().max_component() + (1.0 - 1.0 / 8192.0)
}

impl<R: Real> Touch<R> {
    /// How far off the surface a point must be for a ray's test to put it on the right side.
    #[inline(always)]
    fn clearance(&self) -> R {
        self.size.mul_add(SIZE_ERROR, self.normal.abs().dot(self.position.abs()) * (3.0 * ROUNDING))
    }

    /// Where rays start on the side that was hit, whose normal is `facing`, and on the other side.
    /// The ray came `distance` from the unit direction `to_eye`.
    #[inline(always)]
    pub(crate) fn starts(&self, facing: V3<R>, to_eye: V3<R>, distance: R) -> [V3<R>; 2] {
        let lift = facing * self.clearance();
        // In a corner, rounding can put the point behind the other wall. The way that the ray came
        // is known to be free, so a step back along it leaves that wall too.
        let doubt =
            (distance + self.size + self.position.abs().max_component() * 0.25) * (32.0 * ROUNDING);
        let retreat = doubt.clamp(0.0, (distance * 0.5).max(0.0));
        [self.position + to_eye.mul_add(retreat, lift), self.position - lift]
    }
}

impl Bvh {
    /// The surface at `hit`, which this tree must have given for `ray`.
    ///
    /// # Panics
    ///
    /// It may if the hit is from another tree, or from before a refit.
    pub fn contact(&self, ray: &Ray, hit: &Hit) -> Contact {
        let touch = self.touch(ray, hit, hit.instance.map_or(0, |it| it + 1));
        let to_eye = -unit::<f32>(V3::splat(ray.direction));
        let outward = if hit.front { 1.0 } else { -1.0 };
        // A triangle that has collapsed to a line has no normal of its own.
        let normal = if touch.normal.length() > 0.5 { touch.normal } else { to_eye * outward };
        let distance = hit.t * ray.direction.length();
        let [near, far] =
            Touch { normal, ..touch }.starts(normal * outward, to_eye, distance).map(Vec3::from);
        let starts = if hit.front { [far, near] } else { [near, far] };
        Contact { position: touch.position.into(), normal: normal.into(), starts }
    }

    /// What the leaves store of a primitive.
    #[inline(always)]
    pub(crate) fn vectors(&self, slot: Slot) -> [Vec3; 3] {
        let (line, lane) = slot.line_and_lane();
        Leaf::at(&self.tree.lines, line).vectors(lane)
    }

    pub(crate) fn touch(&self, ray: &Ray, hit: &Hit, placement: u32) -> Touch<f32> {
        Touching { bvh: self, ray, hit, placement }.dispatch()
    }
}

/// It has no lanes, but is a kernel so that its fused multiply-adds are instructions and not calls.
struct Touching<'a> {
    bvh: &'a Bvh,
    ray: &'a Ray,
    hit: &'a Hit,
    placement: u32,
}

impl Kernel for Touching<'_> {
    type Output = Touch<f32>;

    #[inline(always)]
    fn run<L>(self) -> Touch<f32> {
        let Self { bvh, ray, hit, placement } = self;
        let Some(step) = bvh.descend(placement) else {
            let ((part, primitive), point) = (bvh.parts.of(hit.id), V3::splat(ray.at(hit.t)));
            if let Content::Custom(primitives) = &part.content {
                // Nothing is known of their errors, so they get a generous allowance.
                let size = ray.origin.abs().max(Vec3::from(point).abs()).max_element();
                let size = size
                    + primitives
                        .bounds(primitive)
                        .size()
                        .min(Vec3::splat(size + 1.0))
                        .max_element();
                return Touch::flat(
                    point,
                    unit(V3::splat(primitives.normal(primitive, point.into()))),
                    16.0 * size,
                );
            }
            let vectors = bvh.vectors(hit.slot).map(V3::splat);
            return with_shape!(part.kind, S => S::touch(&vectors, point, hit.u, hit.v), _ => Touch::flat(point, V3::splat(Vec3::ZERO), 0.0));
        };
        let inner = step.bvh.touch(&step.transform.carry_ray_in(ray), hit, step.placement);
        let Transform { to_world, to_object, translation } = *step.transform;
        let (position, normal) = (Vec3::from(inner.position), Vec3::from(inner.normal));
        let carried = to_object.transpose() * normal;
        // A step along the world's normal is this many times as long along the instance's.
        let shrink = carried.as_dvec3().length() as f32;
        let round_trip = normal.abs().dot(to_object.abs() * (to_world.abs() * position.abs()));
        Touch {
            position: V3::splat(to_world * position + translation),
            normal: unit(V3::splat(carried)),
            size: (inner.clearance() / SIZE_ERROR + round_trip) / shrink.max(f32::MIN_POSITIVE),
            edges: inner.edges.map(|edge| V3::splat(to_world * Vec3::from(edge))),
            curvature: inner.curvature * shrink,
        }
    }
}
