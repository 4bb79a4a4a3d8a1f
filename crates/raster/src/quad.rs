//! Lines and points, as two triangles each.

use crate::Samples;
use crate::corners::VertexRows;
use crate::plan::Stage;
use crate::setup::Corners;
use crate::state::Style;
use gmath::Vec2;
use gmath::simd::{LANES, Lanes, V2, V4};

/// The clip-space triangles that are drawn for the vertices in `corners`: those themselves, or the
/// first or the `second` half of the quad around a line or a point.
#[inline(always)]
pub(crate) fn triangles<L: Lanes>(
    stage: &Stage,
    rows: &[[f32; 4]],
    corners: [L::Int; 3],
    second: L::Mask,
) -> Corners<L> {
    if stage.state.style == Style::Triangles {
        return VertexRows::<L>::Mixed(rows, corners).load(0);
    }
    L::outlined(
        #[inline(always)]
        || half_of_quad::<L>(stage, rows, corners, second),
    )
}

#[inline(always)]
fn half_of_quad<L: Lanes>(
    Stage { state, screen, .. }: &Stage,
    rows: &[[f32; 4]],
    [a, b, _]: [L::Int; 3],
    second: L::Mask,
) -> Corners<L> {
    let mut ends = [V4::from_array(L::gather_rows(rows, a)); 2];
    let (size, zero) = (Vec2::new(screen.size[0] as f32, screen.size[1] as f32), L::splat(0.0));
    // Half of the width, as a step in normalised device coordinates.
    let aside;
    if state.style == Style::Points {
        let reach: V2<L> =
            V2::uniform((L::gather_rows(&rows[LANES..], a)[0] * state.width).max(0.0)) / size;
        ends =
            [shifted(ends[0], V2::new(-reach.x, zero)), shifted(ends[0], V2::new(reach.x, zero))];
        aside = V2::new(zero, reach.y);
    } else {
        ends = within_depth([ends[0], V4::from_array(L::gather_rows(rows, b))]);
        let [from, to] = ends;
        let along =
            (V2::new(to.x, to.y) * to.w.recip() - V2::new(from.x, from.y) * from.w.recip()) * size;
        let mut across = V2::new(-along.y, along.x);
        if state.width <= 1.0 && screen.samples == Samples::One {
            across = V2::select(
                along.x.abs().less(along.y.abs()),
                V2::new(across.x, zero),
                V2::new(zero, across.y),
            );
        }
        aside = across.normalize() * (state.width.max(0.0) / size);
    }
    let [from, to] = ends;
    let far = shifted(to, aside);
    let (middle, last) = (
        V4::select(second, far, shifted(to, -aside)),
        V4::select(second, shifted(from, aside), far),
    );
    [shifted(from, -aside).to_array(), middle.to_array(), last.to_array()]
}

#[inline(always)]
fn shifted<L: Lanes>(point: V4<L>, step: V2<L>) -> V4<L> {
    V4 { x: step.x.mul_add(point.w, point.x), y: step.y.mul_add(point.w, point.y), ..point }
}

/// What lies between the near and the far plane of a line: NaN if nothing does.
#[inline(always)]
fn within_depth<L: Lanes>(mut ends: [V4<L>; 2]) -> [V4<L>; 2] {
    for is_near in [true, false] {
        let [a, b] = ends;
        let (to_a, to_b) = if is_near { (a.w - a.z, b.w - b.z) } else { (a.z, b.z) };
        let mut cut = (a * to_b - b * to_a) * (to_b - to_a).recip();
        cut.z = if is_near { cut.w } else { L::splat(0.0) };
        let cut = V4::select(to_a.less(0.0) & to_b.less(0.0), V4::uniform(f32::NAN), cut);
        ends = [V4::select(to_a.less(0.0), cut, a), V4::select(to_b.less(0.0), cut, b)];
    }
    ends
}
