//! Sutherland-Hodgman clipping, for the few triangles that cross the near or far plane or leave
//! the guard band.
//!
//! Only positions are clipped. The pieces decide coverage and depth, and fragments are then
//! interpolated from the original corners.

use crate::setup::{Corners, MIN_W, Screen, Triangles};
use gmath::Vec4;
use gmath::glam::DVec4;
use gmath::simd::{LANES, Lanes, Mask};

/// Each of the six planes adds one corner at most; the rest is room for rounding.
const MAX_CORNERS: usize = LANES;

struct Polygon {
    corners: [DVec4; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    const EMPTY: Self = Self { corners: [DVec4::ZERO; MAX_CORNERS], len: 0 };

    fn push(&mut self, corner: DVec4) {
        if let Some(slot) = self.corners.get_mut(self.len) {
            *slot = corner;
            self.len += 1;
        }
    }

    /// Keeps the part in which `sign * point[axis] <= limit * point.w`.
    fn cut(&mut self, axis: usize, sign: f64, limit: f64) {
        let distance = |point: DVec4| limit * point.w - sign * point[axis];
        let corners = &self.corners[..self.len];
        if corners.iter().all(|&corner| distance(corner) >= 0.0) {
            return;
        }
        let mut kept = Self::EMPTY;
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let starts_inside = distance(from) >= 0.0;
            if starts_inside {
                kept.push(from);
            }
            if starts_inside != (distance(to) >= 0.0) {
                // Symmetric in its ends, so both triangles at an edge cut it at the same point.
                let (a, b) = (distance(from).abs(), distance(to).abs());
                let mut crossing = (from * b + to * a) / (a + b);
                crossing[axis] = sign * limit * crossing.w;
                kept.push(crossing);
            }
        }
        *self = kept;
    }
}

/// What remains of a triangle, as a fan with one piece a lane, and the number of pieces.
fn fan(screen: &Screen, triangle: [[f32; 4]; 3]) -> ([[[f32; 4]; LANES]; 3], usize) {
    let mut polygon = Polygon::EMPTY;
    triangle.into_iter().for_each(|corner| polygon.push(Vec4::from(corner).as_dvec4()));
    let [guard_x, guard_y] = screen.guard;
    polygon.cut(2, 1.0, 1.0);
    polygon.cut(2, -1.0, 0.0);
    for sign in [1.0, -1.0] {
        polygon.cut(0, sign, guard_x.into());
        polygon.cut(1, sign, guard_y.into());
    }

    // Enormous triangles lose digits even in f64. Whatever came out, it must project in range.
    let corner = |index: usize| {
        let point = polygon.corners[index].as_vec4();
        let w = point.w.max(MIN_W);
        let high = Vec4::new(guard_x, guard_y, 1.0, 1.0) * w;
        point.max(Vec4::new(-high.x, -high.y, 0.0, w)).min(high).to_array()
    };
    let mut pieces = [[[0.0, 0.0, 0.0, 1.0]; LANES]; 3];
    let count = polygon.len.saturating_sub(2);
    for piece in 0..count {
        pieces[0][piece] = corner(0);
        pieces[1][piece] = corner(piece + 1);
        pieces[2][piece] = corner(piece + 2);
    }
    (pieces, count)
}

/// Clips and projects the triangle in one lane. Gives its pieces, and the lanes that hold one.
#[inline(always)]
pub(crate) fn clip<L: Lanes>(
    screen: &Screen,
    triangles: &Corners<L>,
    lane: usize,
) -> (Triangles<L>, L::Mask) {
    let [a, b, c] = triangles;
    let triangle = [L::to_rows(*a)[lane], L::to_rows(*b)[lane], L::to_rows(*c)[lane]];
    let ([a, b, c], count) = fan(screen, triangle);
    let corners: Corners<L> = [L::load_rows(&a), L::load_rows(&b), L::load_rows(&c)];
    let pieces = screen.project(&corners);
    // Snapping can turn a sliver over. The winding is that of the whole polygon.
    let clockwise = pieces.area.to_array().iter().sum::<f32>() < 0.0;
    let agree = if clockwise { pieces.area.less(0.0) } else { pieces.area.greater(0.0) };
    (pieces, agree & Mask::from_bits((1 << count) - 1))
}
