use crate::support::*;
use fastrand::Rng;
use raster::gmath::Vec4;
use raster::{Draw, Error, Rasterizer, Samples, Target};

/// Draws of very different sizes, some empty, whose triangles often tie in depth.
fn clutter(random: &mut Rng) -> Vec<(Probe, Vec<[u32; 3]>)> {
    let counts = [9000, 0, 1, 17, 0, 6000].into_iter().chain([3; 200]);
    let draws = counts.map(|count| {
        let mut shader = Probe::default();
        for _ in 0..count {
            let depth = f32::from(random.u8(1..8)) / 8.0;
            let center = Vec4::new(2.0 * random.f32() - 1.0, 2.0 * random.f32() - 1.0, depth, 1.0);
            let color = Vec4::new(random.f32(), random.f32(), random.f32(), 1.0);
            for _ in 0..3 {
                shader
                    .positions
                    .push(center + 0.1 * Vec4::new(random.f32(), random.f32(), 0.0, 0.0));
                shader.colors.push(color);
            }
        }
        (shader, Vec::from_iter((0..count).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])))
    });
    draws.collect()
}

#[test]
fn many_draws_equal_their_pictures_merged_by_depth_with_ties_to_the_first() {
    let (size, scene) = ([131, 67], clutter(&mut Rng::with_seed(1)));
    let draws =
        Vec::from_iter(scene.iter().map(|(shader, triangles)| Draw::new(shader, triangles)));
    let mut merged = draw(size, Samples::One, &[]);
    for (shader, triangles) in &scene {
        for part in triangles.chunks(500) {
            let layer = draw(size, Samples::One, &[Draw::new(shader, part)]);
            for pixel in 0..layer.depth.len() {
                if layer.depth[pixel] > merged.depth[pixel] {
                    (merged.depth[pixel], merged.color[pixel]) =
                        (layer.depth[pixel], layer.color[pixel]);
                }
            }
        }
    }
    assert!(draw(size, Samples::One, &draws) == merged);
}

#[test]
fn the_picture_is_the_same_for_any_number_of_threads() {
    let scene = clutter(&mut Rng::with_seed(2));
    let draws =
        Vec::from_iter(scene.iter().map(|(shader, triangles)| Draw::new(shader, triangles)));
    let [one, seven] = [1, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw([300, 200], Samples::Four, &draws))
    });
    assert!(one == seven);
}

#[test]
fn a_rasterizer_keeps_nothing_of_its_earlier_frames() {
    let scene = clutter(&mut Rng::with_seed(3));
    let mut rasterizer = Rasterizer::new();
    for (index, side, samples) in
        [(0, 200, Samples::Four), (3, 70, Samples::One), (5, 90, Samples::Four)]
    {
        let draws = [Draw::new(&scene[index].0, &scene[index].1)];
        let mut color = vec![[0.0; 4]; (side * side) as usize];
        rasterizer
            .render(Target::new(side, side).rgba32f(&mut color).samples(samples), &draws)
            .unwrap();
        assert!(color == draw([side, side], samples, &draws).color);
    }
}

#[test]
fn byte_targets_encode_colour_and_background_and_average_in_linear_light() {
    let size = [131, 3];
    let corners =
        [[10.5, -99.0], [10.5, 99.0], [-99.0, 0.0]].map(|[x, y]| at_pixel(size, x, y, 0.5));
    let shader = Probe::plain(corners, Vec4::new(1.0, 0.0, 0.5, 1.0));
    let draws = [Draw::new(&shader, &[[0, 1, 2]])];
    let target =
        || Target::new(131, 3).samples(Samples::Four).background([0.0, 1.0, 0.5, 0.0].into());
    let (mut srgb, mut linear) = (vec![[9; 4]; 131 * 3], vec![[9; 4]; 131 * 3]);
    Rasterizer::new().render(target().srgba8(&mut srgb), &draws).unwrap();
    Rasterizer::new().render(target().rgba8(&mut linear), &draws).unwrap();
    for (pixels, half) in [(srgb, 188), (linear, 128)] {
        let last_row = &pixels[2 * 131..];
        assert_eq!(last_row[9..11], [[255, 0, half, 255], [half, half, half, 128]]);
        assert_eq!(last_row[11..], [[0, 255, half, 0]; 120]);
    }
}

#[test]
fn bad_input_is_an_error_that_leaves_the_target_alone() {
    let shader = Probe::plain([Vec4::W; 3], Vec4::ONE);
    let mut depth = [9.0; 4];
    let mut render = |width, height, triangles: &[[u32; 3]]| {
        let draws = [Draw::new(&shader, &[[0, 1, 2]]), Draw::new(&shader, triangles)];
        Rasterizer::new().render(Target::new(width, height).depth(&mut depth), &draws).unwrap_err()
    };
    for vertex in [3, u32::MAX] {
        let expected = Error::VertexIndex { draw: 1, triangle: 1, vertex, vertex_count: 3 };
        assert_eq!(render(2, 2, &[[0, 1, 2], [0, vertex, 1]]), expected);
    }
    assert_eq!(render(0, 2, &[]), Error::TargetSize { width: 0, height: 2 });
    assert_eq!(render(2, 16_385, &[]), Error::TargetSize { width: 2, height: 16_385 });
    assert_eq!(render(2, 3, &[]), Error::BufferLength { buffer: "depth", expected: 6, actual: 4 });
    assert_eq!(depth, [9.0; 4]);
}
