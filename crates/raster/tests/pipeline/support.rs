//! A shader that shows its inputs, and a way to draw with it.

use raster::gmath::{Vec4, simd::*};
use raster::{Draw, Fragments, Rasterizer, Samples, Shader, Target, Vertices};

pub(crate) const ALL_SAMPLES: [Samples; 4] =
    [Samples::One, Samples::Two, Samples::Four, Samples::Eight];

#[derive(Clone, Copy, Default)]
pub(crate) enum Show {
    #[default]
    Color,
    ColorDx,
    ColorDy,
    PositionAndWinding,
}

#[derive(Default)]
pub(crate) struct Probe {
    pub(crate) positions: Vec<Vec4>,
    pub(crate) colors: Vec<Vec4>,
    pub(crate) show: Show,
}

impl Probe {
    pub(crate) fn plain(positions: impl Into<Vec<Vec4>>, color: Vec4) -> Self {
        let positions = positions.into();
        Self { colors: vec![color; positions.len()], positions, show: Show::Color }
    }
}

impl Shader for Probe {
    // The leading float makes the colour straddle two rows of the vertex buffer.
    type Varyings<L: Lanes> = ([L; 1], V4<L>);
    type Outputs<L: Lanes> = V4<L>;

    fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, ([L; 1], V4<L>)) {
        (vertices.load(&self.positions), ([L::splat(7.0)], vertices.load(&self.colors)))
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, input: Fragments<L, ([L; 1], V4<L>)>) -> V4<L> {
        match self.show {
            Show::Color => input.varyings.1,
            Show::ColorDx => input.dx.1,
            Show::ColorDy => input.dy.1,
            Show::PositionAndWinding => {
                let winding = L::splat(1.0).keep(input.counter_clockwise);
                V4::new(input.position.x, input.position.y, winding, input.varyings.0[0])
            }
        }
    }
}

#[derive(PartialEq)]
pub(crate) struct Picture {
    pub(crate) color: Vec<[f32; 4]>,
    pub(crate) depth: Vec<f32>,
}

pub(crate) fn draw([width, height]: [u32; 2], samples: Samples, draws: &[Draw]) -> Picture {
    let pixels = (width * height) as usize;
    let (mut color, mut depth) = (vec![[f32::NAN; 4]; pixels], vec![f32::NAN; pixels]);
    let target = Target::new(width, height).rgba32f(&mut color).depth(&mut depth).samples(samples);
    Rasterizer::new().render(target, draws).unwrap();
    Picture { color, depth }
}

/// The clip-space point over a position in pixels.
pub(crate) fn at_pixel([width, height]: [u32; 2], x: f32, y: f32, depth: f32) -> Vec4 {
    Vec4::new(2.0 * x / width as f32 - 1.0, 1.0 - 2.0 * y / height as f32, depth, 1.0)
}

/// Two counter-clockwise triangles for each cell of a grid whose rows run upwards.
pub(crate) fn grid_triangles(cells: u32) -> Vec<[u32; 3]> {
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    corners.flat_map(|i| [[i, i + 1, i + cells + 2], [i, i + cells + 2, i + cells + 1]]).collect()
}

/// The top-left rule in 64-bit integers, on corners and a point in 1/256 of a pixel.
pub(crate) fn covers(mut corners: [[i64; 2]; 3], point: [i64; 2]) -> bool {
    let side = |a: [i64; 2], b: [i64; 2], p: [i64; 2]| {
        (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])
    };
    if side(corners[0], corners[1], corners[2]) < 0 {
        corners.swap(1, 2);
    }
    // The corners now run clockwise in the picture: a top edge goes right, a left edge goes up.
    (0..3).all(|i| {
        let (a, b) = (corners[i], corners[(i + 1) % 3]);
        let is_top_left = (a[1] == b[1] && b[0] > a[0]) || b[1] < a[1];
        side(a, b, point) > 0 || (side(a, b, point) == 0 && is_top_left)
    })
}
