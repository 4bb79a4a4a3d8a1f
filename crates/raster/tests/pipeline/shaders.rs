//! What shaders are given, and the ways to write one.

use crate::support::*;
use raster::gmath::{Vec2, Vec3, Vec4, simd::*};
use raster::*;

struct Corner {
    position: Vec4,
    value: f32,
    tint: [u8; 4],
    object: u32,
}

varyings! {
    struct Passed<L> {
        perspective: [L; 1],
        linear: Linear<[L; 1]>,
        flat: Flat<[L; 1]>,
        tint: V4<L>,
        object: Id<L>,
    }
}

struct Qualified(Vec<Corner>);

impl Shader for Qualified {
    type Varyings<L: Lanes> = Passed<L>;
    type Outputs<L: Lanes> = (V4<L>, Id<L>, V4<L>, V4<L>);

    inlined! {
        fn vertex_count(&self) -> usize {
            self.0.len()
        }

        fn vertex<L: Lanes>(&self, of: Vertices<L>) -> (V4<L>, Passed<L>) {
            let value = [of.load_field(&self.0, |it| it.value)];
            let (tint, object) = (of.load_field(&self.0, |it| it.tint), of.load_field(&self.0, |it| it.object));
            let passed = Passed { perspective: value, linear: Linear(value), flat: Flat(value), tint, object };
            (of.load_field(&self.0, |it| it.position), passed)
        }

        fn fragment<L: Lanes>(&self, input: Fragments<L, Passed<L>>) -> Self::Outputs<L> {
            let Passed { perspective, linear, flat, tint, object } = input.varyings;
            (V4::new(perspective[0], linear.0[0], flat.0[0], input.dx.linear.0[0]), object, tint, tint)
        }
    }
}

#[test]
fn each_qualifier_interpolates_in_its_own_way_into_its_own_buffer() {
    // The value is 2 on the left, where w is 1, and 10 on the right, where w is 4.
    let corner = |x: f32, y: f32, object| {
        let (w, value) = if x < 0.0 { (1.0, 2.0) } else { (4.0, 10.0) };
        Corner { position: Vec4::new(x, y, 0.5, 1.0) * w, value, tint: [0, 51, 128, 255], object }
    };
    let nan_bits = 0xff80_0001;
    let shader = Qualified(vec![
        corner(-1.0, -1.0, nan_bits),
        corner(1.0, -1.0, 1),
        corner(-1.0, 1.0, 7),
        corner(1.0, 1.0, 7),
    ]);
    let (mut floats, mut ids, mut bytes, mut srgb) =
        ([[0.0; 4]; 64], [0; 64], [[0; 4]; 64], [[0; 4]; 64]);
    let target =
        Target::new(8, 8).rgba32f(&mut floats).ids(&mut ids).rgba8(&mut bytes).srgba8(&mut srgb);
    Rasterizer::new().render(target, &[Draw::in_order(&shader, Topology::TriangleStrip)]).unwrap();
    for i in (0..64).filter(|i| i % 8 != i / 8) {
        let (s, in_first) = (((i % 8) as f32 + 0.5) / 8.0, i % 8 < i / 8);
        let perspective = (2.0 * (1.0 - s) + 10.0 * s / 4.0) / (1.0 - s + s / 4.0);
        let expected =
            Vec4::new(perspective, 2.0 + 8.0 * s, if in_first { 2.0 } else { 10.0 }, 1.0);
        assert!(expected.abs_diff_eq(floats[i].into(), 1e-5), "{i}: {:?}", floats[i]);
        assert_eq!(ids[i], if in_first { nan_bits } else { 1 });
        assert_eq!((bytes[i], srgb[i]), ([0, 51, 128, 255], [0, 124, 188, 255]));
    }
}

#[test]
fn closures_get_varyings_and_derivatives_and_can_discard() {
    let corners = [Vec2::new(-1.0, -1.0), Vec2::new(3.0, -1.0), Vec2::new(-1.0, 3.0)];
    let shader = Closures::new(
        &corners,
        |&at| (at.extend(0.5).extend(1.0), (at, Vec3::splat(7.0), at.x + at.y)),
        |it| {
            (it.position.x < 12.0).then_some(it.varyings.0.extend(it.dy.2).extend(it.varyings.1.z))
        },
    );
    let picture = draw([20, 10], Samples::One, &[Draw::in_order(&shader, Topology::Triangles)]);
    for (i, (color, depth)) in picture.color.into_iter().zip(picture.depth).enumerate() {
        let (x, y, kept) = ((i % 20) as f32 + 0.5, (i / 20) as f32 + 0.5, f32::from(i % 20 < 12));
        let expected = Vec4::new(x / 10.0 - 1.0, 1.0 - y / 5.0, -0.2, 7.0) * kept;
        assert!(expected.abs_diff_eq(color.into(), 1e-5) && depth == 0.5 * kept, "{i}: {color:?}");
    }
}

#[test]
fn without_centroid_varyings_run_on_beyond_the_triangle() {
    // Its right edge, where the value is 1, is short of the centre of the second pixel.
    let corners = [[1.4, -50.0], [1.4, 50.0], [0.0, 0.5]].map(|[x, y]| at_pixel([2, 1], x, y, 0.5));
    let colors = vec![Vec4::ONE, Vec4::ONE, Vec4::W];
    let shader = Probe { positions: corners.to_vec(), colors, show: Show::Color };
    let [inside, beyond] = [true, false].map(|centroid| {
        let triangle = Draw::in_order(&shader, Topology::Triangles).centroid(centroid);
        let [value, _, _, covered] = draw([2, 1], Samples::Two, &[triangle]).color[1];
        value / covered
    });
    assert!(
        (inside - 1.25 / 1.4).abs() < 1e-4 && (beyond - 1.5 / 1.4).abs() < 1e-4,
        "{inside} {beyond}"
    );
}

#[test]
fn slope_bias_adds_the_steepest_change_of_depth_over_a_pixel() {
    let corners = [[0.0, 0.0, 0.25], [0.0, 16.0, 0.375], [16.0, 0.0, 0.75]];
    let shader = Probe::plain(corners.map(|[x, y, z]| at_pixel([4, 4], x, y, z)), Vec4::ONE);
    let biased = Draw::in_order(&shader, Topology::Triangles).depth_bias(0.125, 2.0);
    let unbiased = 0.25 + 0.5 * 0.5 / 16.0 + 0.5 * 0.125 / 16.0;
    assert_eq!(draw([4, 4], Samples::One, &[biased]).depth[0], unbiased + 0.125 + 2.0 * 0.5 / 16.0);
}

#[test]
fn a_rasterizer_outlives_a_shader_that_panics() {
    let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| Vec4::new(x, y, 0.5, 1.0));
    let broken = Closures::new(&corners, |&it| (it, ()), |_| -> Vec4 { panic!("a broken shader") });
    let (mut rasterizer, mut pixels) = (Rasterizer::new(), [[0; 4]; 64]);
    let mut frame = |draw| rasterizer.render(Target::new(8, 8).rgba8(&mut pixels), &[draw]);
    let attempt = || frame(Draw::in_order(&broken, Topology::Triangles));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt)).is_err());
    let dot = Probe::plain([at_pixel([8, 8], 0.5, 0.5, 0.5)], Vec4::ONE);
    frame(Draw::in_order(&dot, Topology::Points)).unwrap();
    assert!(pixels[0] == [255; 4] && pixels[1..] == [[0; 4]; 63]);
}
