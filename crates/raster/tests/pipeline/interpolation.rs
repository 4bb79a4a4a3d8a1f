use crate::support::*;
use raster::gmath::{Camera, DVec3, Vec3, Vec4};
use raster::{Draw, Samples};

const SIZE: [u32; 2] = [150, 100];

fn camera() -> Camera {
    let target = Vec3::new(0.5, 0.0, -1.5);
    Camera::perspective(0.8, 1.5).look_at(Vec3::Y, target, Vec3::Y).with_range(0.1, 100.0)
}

/// The floor y = 0, from behind the eye into the distance, coloured by its own coordinates.
fn floor(cells: u32, show: Show) -> Picture {
    let place = |step: u32| 40.0 * step as f32 / cells as f32 - 20.0;
    let point = |i: u32| Vec4::new(place(i % (cells + 1)), 0.0, -place(i / (cells + 1)), 1.0);
    let colors = Vec::from_iter((0..(cells + 1).pow(2)).map(point));
    let positions = colors.iter().map(|&point| camera().view_projection() * point).collect();
    let shader = Probe { positions, colors, show };
    draw(SIZE, Samples::One, &[Draw::new(&shader, &grid_triangles(cells))])
}

/// Where the ray through a position in pixels meets the floor, and at what `t`.
fn cast(x: f64, y: f64) -> (DVec3, f64) {
    let ray = camera().ray((x / 150.0) as f32, (y / 100.0) as f32);
    let t = f64::from(-ray.origin.y / ray.direction.y);
    (ray.origin.as_dvec3() + t * ray.direction.as_dvec3(), t)
}

fn pixels() -> impl Iterator<Item = (usize, f64, f64)> {
    (0..150 * 100).map(|i| (i, (i % 150) as f64 + 0.5, (i / 150) as f64 + 0.5))
}

fn xyz(color: [f32; 4]) -> DVec3 {
    Vec3::from_slice(&color).as_dvec3()
}

#[test]
fn varyings_and_depth_agree_with_ray_casting_across_the_near_plane() {
    for cells in [1, 300] {
        let picture = floor(cells, Show::Color);
        for (pixel, x, y) in pixels() {
            let (point, t) = cast(x, y);
            assert!(xyz(picture.color[pixel]).distance(point) < 3e-4 * t, "({x}, {y})");
            let distance = f64::from(camera().distance_of_depth(picture.depth[pixel]));
            assert!((distance / t - 1.0).abs() < 2e-4, "({x}, {y}): {distance} is not {t}");
        }
    }
}

#[test]
fn derivatives_agree_with_differences_of_cast_rays() {
    for cells in [1, 300] {
        for (show, [dx, dy]) in [(Show::ColorDx, [0.1, 0.0]), (Show::ColorDy, [0.0, 0.1])] {
            let picture = floor(cells, show);
            for (pixel, x, y) in pixels() {
                let expected = (cast(x + dx, y + dy).0 - cast(x - dx, y - dy).0) / 0.2;
                let error = xyz(picture.color[pixel]).distance(expected);
                assert!(error < 2e-3 * expected.length(), "({x}, {y})");
            }
        }
    }
}

#[test]
fn a_partly_covered_pixel_is_shaded_on_the_triangle() {
    // The triangle holds just the sample at (14, 6) sixteenths.
    let corners = [[0.8, 0.3], [1.0, 0.3], [0.9, 0.5]].map(|[x, y]| at_pixel([1, 1], x, y, 0.5));
    let shader = Probe { show: Show::PositionAndWinding, ..Probe::plain(corners, Vec4::ONE) };
    let [x, y, ..] = draw([1, 1], Samples::Four, &[Draw::new(&shader, &[[0, 1, 2]])]).color[0];
    assert_eq!([4.0 * x, 4.0 * y], [14.0 / 16.0, 6.0 / 16.0]);
}
