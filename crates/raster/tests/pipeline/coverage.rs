use crate::support::*;
use fastrand::Rng;
use raster::gmath::{Camera, Vec3, Vec4};
use raster::{Blend, Cull, Draw, Samples};

/// How much of each pixel the triangles cover in all, when each is drawn alone.
fn total_coverage(size: [u32; 2], samples: Samples, shader: &Probe, all: &[[u32; 3]]) -> Vec<f32> {
    let mut total = vec![0.0; (size[0] * size[1]) as usize];
    for triangle in all.chunks(1) {
        let picture = draw(size, samples, &[Draw::new(shader, triangle)]);
        total.iter_mut().zip(picture.color).for_each(|(sum, color)| *sum += color[3]);
    }
    total
}

#[test]
fn coverage_is_exact_from_specks_to_the_edge_of_the_guard_band() {
    let (size, mut random) = ([256, 256], Rng::with_seed(1));
    for round in 0..400 {
        let reach = 256 * [2, 20, 300, 15_000][round % 4];
        // Coarse corners put many samples exactly on edges.
        let grain = [1, 32, 128][round % 3];
        let center = [random.i64(0..65_536), random.i64(0..65_536)];
        let corners =
            [(); 3].map(|()| center.map(|c| (c + random.i64(-reach..reach)) / grain * grain));
        let positions =
            corners.map(|[x, y]| at_pixel(size, x as f32 / 256.0, y as f32 / 256.0, 0.5));
        let samples = ALL_SAMPLES[round % 5 % 4];
        let coverage =
            total_coverage(size, samples, &Probe::plain(positions, Vec4::ONE), &[[0, 1, 2]]);
        for (pixel, got) in (0..).zip(coverage) {
            let points = samples.positions().iter().map(|&[x, y]| {
                [pixel % 256 * 256 + 16 * i64::from(x), pixel / 256 * 256 + 16 * i64::from(y)]
            });
            let covered = points.filter(|&point| covers(corners, point)).count();
            assert_eq!(got, covered as f32 / samples.count() as f32, "{corners:?}, pixel {pixel}");
        }
    }
}

#[test]
fn shared_edge_is_covered_exactly_once_in_every_winding() {
    let size = [16, 16];
    for nudge in [-1.0, 0.0, 1.0].map(|sign| sign / 16_384.0) {
        let corners = [[2.5, 2.5], [12.5, 2.5], [12.5, 12.5], [2.5, 12.5]];
        let corners = corners.map(|[x, y]| at_pixel(size, x + nudge, y - nudge, 0.5));
        let shader = Probe::plain(corners, Vec4::ONE);
        for first in [[0, 1, 2], [0, 2, 1]] {
            for second in [[0, 2, 3], [0, 3, 2]] {
                let total = total_coverage(size, Samples::One, &shader, &[first, second]);
                let inside = |i: usize| (2..12).contains(&(i % 16)) && (2..12).contains(&(i / 16));
                assert_eq!(total, Vec::from_iter((0..256).map(|i| f32::from(inside(i)))));

                let (half, both) = (Probe::plain(corners, Vec4::splat(0.5)), [first, second]);
                let blended =
                    Draw::new(&half, &both).blend(Blend::PREMULTIPLIED).depth_write(false);
                let picture = draw(size, Samples::One, &[blended]);
                assert!(
                    picture.color.iter().zip(total).all(|(color, once)| color[3] == 0.5 * once)
                );
            }
        }
    }
}

#[test]
fn a_clipped_mesh_that_fills_the_view_covers_every_sample_once() {
    let mut random = Rng::with_seed(2);
    for round in 0..12 {
        // A floor that reaches behind the eye and far outside the guard band.
        let target = Vec3::new(random.f32() - 0.5, 0.0, -1.2);
        let camera = Camera::perspective(0.8, 1.4).look_at(Vec3::Y, target, Vec3::Y);
        let mut place = |step: u32| 30.0 * (step as f32 - 2.0 + 0.4 * (random.f32() - 0.5));
        let points = (0..25).map(|i| Vec4::new(place(i % 5), 0.0, -place(i / 5), 1.0));
        let shader =
            Probe::plain(Vec::from_iter(points.map(|p| camera.view_projection() * p)), Vec4::ONE);
        let samples = ALL_SAMPLES[round % 4];
        let total = total_coverage([140, 100], samples, &shader, &grid_triangles(4));
        assert!(total.iter().all(|&sum| sum == 1.0), "round {round}");
    }
}

#[test]
fn culling_goes_by_the_winding_in_the_picture_even_when_clipped() {
    let size = [32, 32];
    for top in [Vec4::new(0.0, 1.0, 0.5, 1.0), Vec4::new(0.0, 3.0, 0.5, -0.5)] {
        let corners = [at_pixel(size, 0.0, 30.0, 0.5), at_pixel(size, 32.0, 30.0, 0.5), top];
        let shader = Probe { show: Show::PositionAndWinding, ..Probe::plain(corners, Vec4::ONE) };
        let seen = |triangle, cull| {
            draw(size, Samples::One, &[Draw::new(&shader, &[triangle]).cull(cull)]).color
                [28 * 32 + 16]
        };
        let (front, back) = ([16.5, 28.5, 1.0, 7.0], [16.5, 28.5, 0.0, 7.0]);
        let modes = [Cull::None, Cull::Clockwise, Cull::CounterClockwise];
        assert_eq!(modes.map(|cull| seen([0, 1, 2], cull)), [front, front, [0.0; 4]]);
        assert_eq!(modes.map(|cull| seen([0, 2, 1], cull)), [back, [0.0; 4], back]);
    }
}

#[test]
fn overlapping_triangles_leave_no_dark_multisample_seam() {
    let size = [64, 64];
    let triangle = |corners: [[f32; 2]; 3], depth, color: [f32; 4]| {
        Probe::plain(corners.map(|[x, y]| at_pixel(size, x, y, depth)), color.into())
    };
    let blue = triangle([[-70.0, -1.0], [200.0, -1.0], [0.0, 200.0]], 0.3, [0.0, 0.0, 1.0, 1.0]);
    let green = triangle([[5.0, 7.0], [60.0, 20.0], [22.0, 58.0]], 0.6, [0.0, 1.0, 0.0, 1.0]);
    let draws = [Draw::new(&green, &[[0, 1, 2]]), Draw::new(&blue, &[[0, 1, 2]])];
    let colors = draw(size, Samples::Four, &draws).color;
    assert!(colors.iter().all(|&[r, g, b, a]| r == 0.0 && g + b == 1.0 && a == 1.0));
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        assert!(colors.iter().any(|color| color[1] == share));
    }
}

#[test]
fn hostile_coordinates_never_disturb_a_nearer_triangle() {
    let odd = [0.0, -0.0, 1.0, -1.0, 0.3, 1e-38, 1e-30, 1e9, -1e20, 3e38, f32::INFINITY, f32::NAN];
    let (size, mut random) = ([100, 70], Rng::with_seed(3));
    let mut value = || odd[random.usize(..odd.len())];
    let corners = Vec::from_iter((0..9000).map(|_| Vec4::new(value(), value(), value(), value())));
    let triangles = Vec::from_iter((0..3000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let hostile = Probe::plain(corners, Vec4::ONE);
    let cover =
        [[-1.0, -1.0], [300.0, -1.0], [-1.0, 300.0]].map(|[x, y]| at_pixel(size, x, y, 1.0));
    let cover = Probe::plain(cover, Vec4::splat(0.5));
    for samples in [Samples::One, Samples::Four] {
        let alone = draw(size, samples, &[Draw::new(&hostile, &triangles)]);
        assert!(alone.depth.iter().all(|depth| (0.0..=1.0).contains(depth)));
        assert!(alone.color.as_flattened().iter().all(|channel| channel.is_finite()));
        let both = [Draw::new(&cover, &[[0, 1, 2]]), Draw::new(&hostile, &triangles)];
        assert!(draw(size, samples, &both).color.iter().all(|&color| color == [0.5; 4]));
    }
}
