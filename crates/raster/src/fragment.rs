//! The fragment stage: interpolating varyings and running the shader.

use crate::corners::{Palette, VertexRows};
use crate::outputs::OutputWriter;
use crate::plan::Stage;
use crate::setup::Corners;
use crate::state::Style;
use crate::stream::{Painter, Results};
use crate::tile::{TILE, TILE_BITS};
use crate::varyings::Weights;
use crate::{Fragments, Interpolator, Outputs, Samples, Shader, Varyings};
use gmath::Vec2;
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, Mask, V2, V3};

/// Groups of sixteen fragments of one draw, as a [`Stream`](crate::stream::Stream) holds them.
pub(crate) struct FragmentJob<'a> {
    pub(crate) painter: &'a Painter<'a>,
    pub(crate) owners: &'a [[u32; LANES]],
    pub(crate) pixels: &'a [[u32; LANES]],
    pub(crate) palette: Option<&'a Palette>,
    pub(crate) results: &'a mut Results,
}

pub(crate) struct ShadeFragments<'a, 'b, S> {
    pub(crate) shader: &'a S,
    pub(crate) job: &'a mut FragmentJob<'b>,
}

impl<S: Shader> Kernel for ShadeFragments<'_, '_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let FragmentJob { painter, owners, pixels, palette, ref mut results } = *self.job;
        let Painter { stage, rows, entries, origin, .. } = *painter;
        let setting = Setting::new(stage, origin);
        for (group, (owners, pixels)) in owners.iter().zip(pixels).enumerate() {
            let (owners, pixels) = (L::Int::load_unsigned(owners), L::Int::load_unsigned(pixels));
            let corners = VertexRows::<L>::of(rows, entries, palette, owners >> 1);
            let mut writer = OutputWriter { results, group, written: 0, kept: !0 };
            self.shader.fragment(setting.fragments(corners, owners, pixels)).write(&mut writer);
            if <S::Outputs<L>>::LAYOUT.discards {
                writer.results.kept.as_chunks_mut().0[group] =
                    L::splat(1.0).keep(Mask::from_bits(writer.kept)).to_array();
            }
        }
    }
}

/// What a draw's fragments in one tile have in common.
struct Setting {
    style: Style,
    width: f32,
    samples: Samples,
    /// What becomes of a fragment whose triangle misses the pixel's centre.
    moves_inside: bool,
    extrapolates: bool,
    /// A pixel in normalised device coordinates.
    step: Vec2,
    /// The viewport's corner, and from there the centre of the tile's first pixel.
    corner: Vec2,
    first: Vec2,
}

impl Setting {
    #[inline(always)]
    fn new(Stage { state, screen, .. }: &Stage, origin: [i32; 2]) -> Self {
        let may_miss = screen.samples != Samples::One && state.style == Style::Triangles;
        let corner = Vec2::new(screen.corner[0] as f32, screen.corner[1] as f32);
        Self {
            style: state.style,
            width: state.width,
            samples: screen.samples,
            moves_inside: may_miss && state.centroid,
            extrapolates: may_miss && !state.centroid,
            step: Vec2::new(2.0 / screen.size[0] as f32, -2.0 / screen.size[1] as f32),
            corner,
            first: Vec2::new(origin[0] as f32, origin[1] as f32) - corner + 0.5,
        }
    }

    #[inline(always)]
    fn fragments<L: Lanes, V: Varyings<L>>(
        &self,
        corners: VertexRows<L>,
        owners: L::Int,
        pixels: L::Int,
    ) -> Fragments<L, V> {
        let Self { style, step, extrapolates, .. } = *self;
        let in_tile =
            V2::new((pixels & (TILE as i32 - 1)).to_float(), (pixels >> TILE_BITS).to_float());
        let in_viewport = in_tile + self.first;
        let at = V2::new(in_viewport.x.mul_add(step.x, -1.0), in_viewport.y.mul_add(step.y, 1.0));
        let (mut areas, w, from_first) = Areas::new(&corners.load(0), at, step, style);
        let mut position = in_viewport + self.corner;
        if self.moves_inside {
            position += areas.move_inside(self.samples);
        }
        let mut on_point = V2::uniform(0.0);
        if style == Style::Points {
            on_point =
                from_first / step * (corners.load(1)[0][0] * self.width).recip() + Vec2::splat(0.5);
        }
        let on_screen = Areas { at: areas.at * w, dx: areas.dx * w, dy: areas.dy * w };
        let weights = [areas.weights(extrapolates), on_screen.weights(extrapolates)];
        let [varyings, dx, dy] = V::interpolate(&mut Interpolator::new(corners, weights, style));
        Fragments {
            varyings,
            dx,
            dy,
            position,
            counter_clockwise: (owners & 1).equals(0),
            on_point,
        }
    }
}

/// In proportion to the perspective-correct weights of a primitive's corners, with their change for
/// a step of one pixel.
///
/// They come from the clip-space corners with no division by w, so they hold for primitives that
/// reach behind the eye.
struct Areas<L> {
    at: V3<L>,
    dx: V3<L>,
    dy: V3<L>,
}

impl<L: Lanes> Areas<L> {
    /// Also gives the corners' w, and the way from the first corner to the fragment.
    #[inline(always)]
    fn new([a, b, c]: &Corners<L>, at: V2<L>, step: Vec2, style: Style) -> (Self, V3<L>, V2<L>) {
        // With the fragment sheared onto the view axis, the weights are those that average x and y to 0.
        let (w, zero) = (V3::new(a[3], b[3], c[3]), L::splat(0.0));
        let (x, y) = (
            w.mul_add(-at.x, V3::new(a[0], b[0], c[0])),
            w.mul_add(-at.y, V3::new(a[1], b[1], c[1])),
        );
        let (at, dx, dy) = match style {
            Style::Triangles => (cross(x, y), cross(y, w), cross(w, x)),
            Style::Points => {
                (V3::new(L::splat(1.0), zero, zero), V3::uniform(zero), V3::uniform(zero))
            }
            Style::Lines | Style::Wireframe => {
                // Only the distance along the line counts, as measured in pixels.
                let along = (V2::new(x.y * w.x - x.x * w.y, y.y * w.x - y.x * w.y) / (step * step))
                    .normalize();
                let (reach, across) = (x.mul_add(along.x, y * along.y), V3::new(-w.y, w.x, zero));
                (V3::new(reach.y, -reach.x, zero), across * along.x, across * along.y)
            }
        };
        (
            Self { at, dx: dx * L::splat(step.x), dy: dy * L::splat(step.y) },
            w,
            V2::new(x.x, y.x) * -w.x.recip(),
        )
    }

    /// Where the triangle misses the pixel's centre, moves to the sample that is furthest inside it.
    /// Gives the move. What else is drawn has no say, so shading late or early gives the same.
    #[inline(always)]
    fn move_inside(&mut self, samples: Samples) -> V2<L> {
        let (scale, center) = (sum(self.at).recip(), self.at);
        let (mut deepest, mut moved) = (-(center * -scale).max_component(), V2::uniform(0.0));
        let outside = deepest.less(0.0);
        for position in samples.positions().iter().filter(|_| outside.any()) {
            let [x, y] = position.map(|sixteenths| f32::from(sixteenths) / 16.0 - 0.5);
            let at = self.dy.mul_add(y.into(), self.dx.mul_add(x.into(), center));
            let depth = -(at * -scale).max_component();
            let better = outside & depth.greater(deepest);
            (deepest, self.at) =
                (L::select(better, depth, deepest), V3::select(better, at, self.at));
            moved = V2::select(better, V2::splat(Vec2::new(x, y)), moved);
        }
        moved
    }

    #[inline(always)]
    fn weights(&self, extrapolates: bool) -> Weights<L> {
        let scale = sum(self.at).recip();
        let mut at = V2::new(self.at.y, self.at.z) * scale;
        // Snapping can put a covered sample just off the true triangle, and on a sliver that would be
        // a long way in weights.
        let inside = at.x.greater_eq(0.0) & at.y.greater_eq(0.0) & (at.x + at.y).less_eq(1.0);
        if !inside.all() && !extrapolates {
            let held = V3::new((self.at.x * scale).saturate(), at.x.saturate(), at.y.saturate());
            at = V2::select(inside, at, V2::new(held.y, held.z) * sum(held).max(1.0).recip());
        }
        let dx = at.mul_add(-sum(self.dx), V2::new(self.dx.y, self.dx.z)) * scale;
        let dy = at.mul_add(-sum(self.dy), V2::new(self.dy.y, self.dy.z)) * scale;
        let sound = (dx.x + dx.y + dy.x + dy.y).is_finite();
        [at, dx.keep(sound), dy.keep(sound)]
    }
}

#[inline(always)]
fn sum<L: Lanes>(vector: V3<L>) -> L {
    vector.x + vector.y + vector.z
}

/// A third quicker than [`V3::cross`], but not exactly zero for equal vectors.
#[inline(always)]
fn cross<L: Lanes>(a: V3<L>, b: V3<L>) -> V3<L> {
    V3::new(
        a.y.mul_add(b.z, -(a.z * b.y)),
        a.z.mul_add(b.x, -(a.x * b.z)),
        a.x.mul_add(b.y, -(a.y * b.x)),
    )
}
