//! From an object's vertices to points of its surface, with no more varyings than its material needs.

use super::objects::Placed;
use gmath::simd::{IntLanes, Lanes, Mask, V2, V3, V4};
use gmath::{Camera, Vec3};
use raster::{Discarding, Draw, Fragments, Outputs, Shader, Topology, Varyings, Vertices};
use scene::Form;
use shade::{SurfacePoints, shading_normal, tangent_axes, uv_axes};
use std::marker::PhantomData;

/// What a pass makes of the points that it sees.
pub(super) trait Purpose: Sync {
    type Outputs<L: Lanes>: Outputs<L>;

    /// Whether it reads any texture other than for cutting out.
    const IS_TEXTURED: bool;

    /// Whether it reads texture coordinates even where there is no texture.
    fn shows_uvs(&self) -> bool {
        false
    }

    /// `from_eye` is their position with more digits.
    fn outputs<L: Lanes>(
        &self,
        object: &Placed,
        points: &SurfacePoints<L>,
        from_eye: V3<L>,
    ) -> Self::Outputs<L>;
}

/// The varyings beyond the position and the normal.
pub(super) trait Extras: Sync {
    type Values<L: Lanes>: Varyings<L>;

    fn load<L: Lanes>(object: &Placed, vertices: Vertices<L>) -> Self::Values<L>;

    /// `values` are followed by their changes across a pixel and down it.
    fn fill<L: Lanes>(values: [Self::Values<L>; 3], normal: V3<L>, points: &mut SurfacePoints<L>);
}

/// An attribute of the vertices, which a sorted draw names through its list.
macro_rules! load {
    ($object:ident, $vertices:ident, $field:ident, $lanes:ident, $usual:expr) => {
        match (&$object.mesh.$field[..], $object.order) {
            ([], _) => $lanes::uniform($usual),
            (values, None) => $vertices.load(&values[$object.span[0]..]),
            (values, Some(order)) => {
                $lanes::gather(values, L::Int::gather(order, $vertices.index().0))
            }
        }
    };
}

pub(super) use load;

pub(super) struct Bare;

impl Extras for Bare {
    type Values<L: Lanes> = ();

    #[inline(always)]
    fn load<L: Lanes>(_: &Placed, _: Vertices<L>) {}

    #[inline(always)]
    fn fill<L: Lanes>(_: [(); 3], _: V3<L>, _: &mut SurfacePoints<L>) {}
}

/// Texture coordinates and tangents.
pub(super) struct Mapped;

impl Extras for Mapped {
    type Values<L: Lanes> = (V2<L>, V4<L>);

    #[inline(always)]
    fn load<L: Lanes>(object: &Placed, vertices: Vertices<L>) -> Self::Values<L> {
        let tangent = load!(object, vertices, tangents, V4, 0.0);
        let turned =
            tangent.truncate().transform_vector(&gmath::Mat3::from_mat4(object.to_eye_space));
        let hand = if object.is_mirrored { -tangent.w } else { tangent.w };
        (load!(object, vertices, uvs, V2, 0.0), turned.normalize().extend(hand))
    }

    #[inline(always)]
    fn fill<L: Lanes>(
        [own, dx, dy]: [Self::Values<L>; 3],
        normal: V3<L>,
        points: &mut SurfacePoints<L>,
    ) {
        (points.uv, points.uv_dx, points.uv_dy) = (own.0, dx.0, dy.0);
        let axes = tangent_axes(own.1, normal, [V3::uniform(0.0); 2]);
        let lacks_tangent = axes[0].dot(axes[0]).equals(0.0);
        // Until now these have held the steps along the surface.
        points.uv_axes = match lacks_tangent.any() {
            true => tangent_axes(own.1, normal, uv_axes(points.uv_axes, [dx.0, dy.0])),
            false => axes,
        };
    }
}

/// Those, a second set of coordinates, and colours.
pub(super) struct Full;

impl Extras for Full {
    type Values<L: Lanes> = (<Mapped as Extras>::Values<L>, V2<L>, V4<L>);

    #[inline(always)]
    fn load<L: Lanes>(object: &Placed, vertices: Vertices<L>) -> Self::Values<L> {
        let second_uv = load!(object, vertices, second_uvs, V2, 0.0);
        (Mapped::load(object, vertices), second_uv, load!(object, vertices, colors, V4, 1.0))
    }

    #[inline(always)]
    fn fill<L: Lanes>(
        [own, dx, dy]: [Self::Values<L>; 3],
        normal: V3<L>,
        points: &mut SurfacePoints<L>,
    ) {
        Mapped::fill([own.0, dx.0, dy.0], normal, points);
        (points.second_uv, points.color) = ([own.1, dx.1, dy.1], own.2);
    }
}

type Carried<L, E> = (V3<L>, V3<L>, <E as Extras>::Values<L>);

struct Whole<'a, P, E>(Placed<'a>, &'a P, PhantomData<E>);

impl<P, E: Extras> Whole<'_, P, E> {
    #[inline(always)]
    fn points<L: Lanes>(&self, fragments: &Fragments<L, Carried<L, E>>) -> SurfacePoints<L> {
        let (object, Fragments { varyings: (from_eye, normal, extras), dx, dy, .. }) =
            (&self.0, *fragments);
        let camera = &object.view.camera;
        let to_eye = Camera { position: Vec3::ZERO, ..*camera }.toward_eye(from_eye);
        let facing = match object.form {
            Form::Lines(_) => to_eye,
            // Each is shaded as a bead, which shows the shape of a cloud that has no normals.
            Form::Points(_) => {
                let (x, y) = (
                    fragments.on_point.x.mul_add(2.0, -1.0),
                    fragments.on_point.y.mul_add(-2.0, 1.0),
                );
                let aside = V3::new(x, y, L::splat(0.0)).transform_vector(&camera.orientation);
                (to_eye + aside).normalize()
            }
            // Down crossed with right is towards the viewer, whichever side that is on.
            _ => {
                // Only its direction counts unless it is to stand in for the normal.
                let is_smooth = normal.dot(normal).greater(1e-6) & normal.is_finite();
                let side = dy.0.cross(dx.0);
                if is_smooth.all() {
                    side
                } else {
                    V3::select(
                        is_smooth,
                        side,
                        dy.0.normalize().cross(dx.0.normalize()).normalize(),
                    )
                }
            }
        };
        let mut points = SurfacePoints::new(
            from_eye + camera.position,
            shading_normal(normal, facing).0,
            to_eye,
        );
        points.front =
            fragments.counter_clockwise ^ Mask::from_bits(if object.is_mirrored { !0 } else { 0 });
        points.uv_axes = [dx.0, dy.0];
        E::fill([extras, dx.2, dy.2], normal, &mut points);
        points
    }
}

impl<P: Purpose, E: Extras> Shader for Whole<'_, P, E> {
    /// The position from the eye, the normal, and the rest.
    type Varyings<L: Lanes> = Carried<L, E>;
    type Outputs<L: Lanes> = P::Outputs<L>;

    fn vertex_count(&self) -> usize {
        self.0.order.map_or(self.0.span[1] - self.0.span[0], <[u32]>::len)
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Carried<L, E>) {
        let object = &self.0;
        let position = load!(object, vertices, positions, V3, 0.0)
            .transform_point(&object.to_eye_space)
            .truncate();
        let normal =
            load!(object, vertices, normals, V3, 0.0).transform_vector(&object.normals).normalize();
        (
            position.transform_point(&object.view.to_clip),
            (position, normal, E::load(object, vertices)),
        )
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Carried<L, E>>) -> P::Outputs<L> {
        self.1.outputs(&self.0, &self.points(&fragments), fragments.varyings.0)
    }
}

/// It leaves out what is less opaque than a cutoff.
struct Cut<'a, P>(Whole<'a, P, Full>, f32);

impl<P: Purpose> Shader for Cut<'_, P> {
    type Varyings<L: Lanes> = Carried<L, Full>;
    type Outputs<L: Lanes> = Discarding<L, P::Outputs<L>>;

    fn vertex_count(&self) -> usize {
        self.0.vertex_count()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Carried<L, Full>) {
        self.0.vertex(vertices)
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Carried<L, Full>>) -> Self::Outputs<L> {
        let (Whole(object, purpose, _), points) = (&self.0, self.0.points(&fragments));
        let kept = object.view.stage.painted(object.material, &points).w.greater_eq(self.1);
        Discarding { kept, outputs: purpose.outputs(object, &points, fragments.varyings.0) }
    }
}

/// An object with its shader.
pub(super) trait Drawable: Sync {
    fn draw(&self) -> Draw<'_>;
}

fn draw<'a>(shader: &'a impl Shader, object: &'a Placed) -> Draw<'a> {
    match (object.form, object.order) {
        (Form::Lines(_), _) => Draw::in_order(shader, Topology::Lines).width(object.width()),
        (Form::Points(_), _) => Draw::in_order(shader, Topology::Points).width(object.width()),
        (_, Some(_)) => Draw::in_order(shader, Topology::Triangles).cull(object.cull),
        (_, None) => Draw::new(shader, &object.mesh.triangles).cull(object.cull),
    }
}

impl<P: Purpose, E: Extras> Drawable for Whole<'_, P, E> {
    fn draw(&self) -> Draw<'_> {
        draw(self, &self.0)
    }
}

impl<P: Purpose> Drawable for Cut<'_, P> {
    fn draw(&self) -> Draw<'_> {
        draw(self, &self.0.0)
    }
}

pub(super) fn drawable<'a, P: Purpose>(
    object: Placed<'a>,
    purpose: &'a P,
    cutoff: Option<f32>,
) -> Box<dyn Drawable + 'a> {
    if let Some(cutoff) = cutoff {
        return Box::new(Cut(Whole(object, purpose, PhantomData), cutoff));
    }
    if P::IS_TEXTURED {
        if object.mesh.colors.len() + object.mesh.second_uvs.len() > 0 {
            return Box::new(Whole(object, purpose, PhantomData::<Full>));
        } else if !object.material().maps.is_empty() || purpose.shows_uvs() {
            return Box::new(Whole(object, purpose, PhantomData::<Mapped>));
        }
    }
    Box::new(Whole(object, purpose, PhantomData::<Bare>))
}
