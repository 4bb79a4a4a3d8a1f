use crate::support::*;
use fastrand::Rng;
use raster::gmath::Vec4;
use raster::*;
use std::sync::atomic::{AtomicUsize, Ordering};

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
        let expected = Error::VertexIndex { draw: 1, position: 4, vertex, vertex_count: 3 };
        assert_eq!(render(2, 2, &[[0, 1, 2], [0, vertex, 1]]), expected);
    }
    assert_eq!(render(0, 2, &[]), Error::TargetSize { width: 0, height: 2 });
    assert_eq!(render(2, 16_385, &[]), Error::TargetSize { width: 2, height: 16_385 });
    assert_eq!(render(2, 3, &[]), Error::BufferLength { buffer: "depth", expected: 6, actual: 4 });
    assert_eq!(depth, [9.0; 4]);
}

/// Large triangles that cut through each other and hide most of what follows them.
fn thicket(random: &mut Rng) -> Probe {
    let mut shader = Probe::default();
    for triangle in 0..900 {
        let reach = [3.0, 0.5, 0.05][triangle % 3];
        let mut any = || Vec4::new(random.f32(), random.f32(), random.f32(), random.f32());
        let center = any() * Vec4::new(2.0, 2.0, 0.8, 0.0) - Vec4::new(1.0, 1.0, -0.1, -1.0);
        for _ in 0..3 {
            let step = (any() - 0.5) * Vec4::new(2.0 * reach, 2.0 * reach, 0.25, 0.0);
            shader.positions.push((center + step) * (0.5 + any().x));
            shader.colors.push(any());
        }
    }
    shader
}

#[test]
fn shading_late_and_skipping_hidden_triangles_change_no_bit() {
    for (seed, samples) in (0..).zip(ALL_SAMPLES) {
        let shader = thicket(&mut Rng::with_seed(seed));
        let quick = Draw::in_order(&shader, Topology::Triangles);
        // Blending is shaded at once, and behind a stencil test nothing may be skipped.
        let forward = quick.blend(Blend::all(Equation::Add(Factor::One, Factor::Zero)));
        let thorough = forward.stencil(Stencil::test(Compare::Always, 0));
        let [quick, forward, thorough] =
            [quick, forward, thorough].map(|it| draw([200, 150], samples, &[it]));
        assert!(quick == thorough && forward == thorough, "{samples:?}");
    }
}

#[test]
fn opaque_layers_are_shaded_once_a_pixel() {
    let corners = Vec::from_iter((1..9u8).flat_map(|layer| {
        [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]
            .map(|[x, y]| Vec4::new(x, y, f32::from(layer) / 9.0, 1.0))
    }));
    let calls = AtomicUsize::new(0);
    let shader = Closures::new(
        &corners,
        |&it| (it, ()),
        |_| {
            calls.fetch_add(1, Ordering::Relaxed);
            Vec4::ONE
        },
    );
    draw([128, 64], Samples::Four, &[Draw::in_order(&shader, Topology::Triangles); 3]);
    assert_eq!(calls.into_inner(), 128 * 64);
}

#[test]
fn a_frame_that_keeps_the_contents_goes_on_from_the_one_before() {
    let (shader, count) = (thicket(&mut Rng::with_seed(5)), 131 * 67);
    let all = Vec::from_iter((0..30).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let counting = Stencil { pass: StencilOp::IncrementWrap, ..Stencil::write(0) };
    let draws =
        [&all[..20], &all[20..], &[]].map(|part| Draw::new(&shader, part).stencil(counting));
    let [whole, in_parts] = [3, 1].map(|per_frame| {
        let (mut color, mut depth, mut stencil) =
            (vec![[0; 4]; count], vec![0.0; count], vec![0; count]);
        for draws in draws.chunks(per_frame) {
            let target =
                Target::new(131, 67).srgba8(&mut color).depth(&mut depth).stencil(&mut stencil);
            Rasterizer::new()
                .render(if per_frame == 1 { target.keep_contents() } else { target }, draws)
                .unwrap();
        }
        (color, depth, stencil)
    });
    assert!(whole == in_parts && whole.2.iter().any(|&layers| layers > 2));
}

#[test]
fn settings_that_cannot_be_met_are_errors() {
    let shader = Probe::plain([Vec4::W; 3], Vec4::ONE);
    let (good, mut rasterizer) = (Draw::in_order(&shader, Topology::Triangles), Rasterizer::new());
    let (mut ids, mut buffers) = ([0], [[[0; 4]]; 5]);
    let result = rasterizer.render(Target::new(1, 1).ids(&mut ids), &[good]);
    assert_eq!(result, Err(Error::OutputKind { draw: 0, output: 0 }));
    let target = buffers.iter_mut().fold(Target::new(1, 1), |target, it| target.rgba8(it));
    assert_eq!(rasterizer.render(target, &[]), Err(Error::TooManyBuffers));
    for (x, width) in [(0, 0), (0, u32::MAX), (i32::MIN, 1)] {
        let bad = good.viewport(Rect { x, y: 0, width, height: 1 });
        assert_eq!(
            rasterizer.render(Target::new(1, 1), &[good, bad]),
            Err(Error::Viewport { draw: 1 })
        );
    }
    let endless = Closures::new(&[(); usize::MAX], |()| (Vec4::W, ()), |_| Vec4::ONE);
    let result =
        rasterizer.render(Target::new(1, 1), &[Draw::in_order(&endless, Topology::Points)]);
    assert_eq!(result, Err(Error::TooMuchGeometry { draw: 0 }));
}

#[test]
fn a_region_off_the_tiles_or_outside_its_frame_is_an_error() {
    for (corner, size) in [([1, 0], [8, 8]), ([64, 64], [37, 8]), ([0, 0], [0, 8])] {
        let target = raster::Target::new(100, 100).region(corner, size);
        assert_eq!(raster::Rasterizer::new().render(target, &[]), Err(raster::Error::Region));
    }
}
