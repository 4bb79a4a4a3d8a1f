//! Topologies, instances, lines and points.

use crate::support::*;
use fastrand::Rng;
use raster::gmath::{Camera, Mat4, Vec2, Vec3, Vec4, simd::*};
use raster::*;

const SIZE: [u32; 2] = [128, 128];

fn scatter(random: &mut Rng, count: usize) -> Probe {
    let mut any = || Vec4::new(random.f32(), random.f32(), random.f32(), 1.0);
    let positions = Vec::from_iter(
        (0..count).map(|_| any() * Vec4::new(2.4, 2.4, 1.0, 1.0) - Vec4::new(1.2, 1.2, 0.0, 0.0)),
    );
    Probe { positions, colors: (0..count).map(|_| any()).collect(), show: Show::Color }
}

fn covered(picture: &Picture) -> Vec<Vec2> {
    let pixels = (0..).zip(&picture.depth).filter(|(_, depth)| **depth > 0.0);
    pixels.map(|(i, _)| Vec2::new((i % SIZE[0]) as f32, (i / SIZE[0]) as f32) + 0.5).collect()
}

fn segment(from: Vec2, to: Vec2) -> Probe {
    let positions = [from, to].map(|end| at_pixel(SIZE, end.x, end.y, 0.5)).to_vec();
    Probe { positions, colors: vec![Vec4::W, Vec4::ONE], show: Show::Color }
}

#[test]
fn strips_fans_and_unindexed_draws_equal_the_lists_that_they_stand_for() {
    let shader = scatter(&mut Rng::with_seed(1), 41);
    let strip =
        (0..39).flat_map(|i| if i % 2 == 0 { [i, i + 1, i + 2] } else { [i, i + 2, i + 1] });
    for (topology, kind, list) in [
        (Topology::Triangles, Topology::Triangles, Vec::from_iter(0..39)),
        (Topology::TriangleStrip, Topology::Triangles, strip.collect()),
        (Topology::TriangleFan, Topology::Triangles, (1..40).flat_map(|i| [i, i + 1, 0]).collect()),
        (Topology::Lines, Topology::Lines, (0..40).collect()),
        (Topology::LineStrip, Topology::Lines, (0..40).flat_map(|i| [i, i + 1]).collect()),
        (Topology::Points, Topology::Points, (0..41).collect()),
    ] {
        let picture = |it: Draw| draw(SIZE, Samples::One, &[it.cull(Cull::Clockwise)]);
        let expected = picture(Draw::indexed(&shader, kind, &list));
        assert!(covered(&expected).len() > 20);
        assert!(picture(Draw::in_order(&shader, topology)) == expected, "{topology:?}");

        let (backwards, mirrored) =
            (Vec::from_iter((0..41).rev()), Vec::from_iter(list.iter().map(|i| 40 - i)));
        let expected = picture(Draw::indexed(&shader, kind, &mirrored));
        assert!(picture(Draw::indexed(&shader, topology, &backwards)) == expected, "{topology:?}");
    }
}

struct Placed<'a>(&'a Probe, &'a [Mat4]);

impl Shader for Placed<'_> {
    type Varyings<L: Lanes> = V4<L>;
    type Outputs<L: Lanes> = V4<L>;

    inlined! {
        fn vertex_count(&self) -> usize {
            self.0.positions.len()
        }

        fn vertex<L: Lanes>(&self, of: Vertices<L>) -> (V4<L>, V4<L>) {
            (of.transform_by_instance(self.1, of.load(&self.0.positions)), of.load(&self.0.colors))
        }

        fn fragment<L: Lanes>(&self, fragments: Fragments<L, V4<L>>) -> V4<L> {
            fragments.varyings * L::splat(0.5)
        }
    }
}

#[test]
fn instances_equal_one_draw_for_each_in_turn() {
    let random = &mut Rng::with_seed(2);
    let matrices = Vec::from_iter((0..37).map(|i| {
        let place = Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.0);
        Mat4::from_translation(place)
            * Mat4::from_rotation_z(i as f32)
            * Mat4::from_scale(Vec3::splat(0.4))
    }));
    for (count, topology) in [
        (3, Topology::Triangles),
        (5, Topology::LineStrip),
        (70, Topology::Triangles),
        (17, Topology::TriangleFan),
        (1, Topology::Points),
    ] {
        let (mesh, indices) = (scatter(random, count), Vec::from_iter((0..count as u32).rev()));
        let (all, each) = (
            Placed(&mesh, &matrices),
            Vec::from_iter(matrices.chunks(1).map(|it| Placed(&mesh, it))),
        );
        let blended = |shader| {
            Draw::indexed(shader, topology, &indices)
                .blend(Blend::PREMULTIPLIED)
                .depth_test(Compare::Always)
        };
        let expected = draw(SIZE, Samples::One, &Vec::from_iter(each.iter().map(blended)));
        assert!(covered(&expected).len() > 20);
        assert!(
            draw(SIZE, Samples::One, &[blended(&all).instances(37)]) == expected,
            "{count} {topology:?}"
        );
        assert!(covered(&draw(SIZE, Samples::One, &[blended(&all).instances(0)])).is_empty());
    }
}

#[test]
fn a_thin_line_has_the_nearest_pixel_of_each_step_along_its_longer_axis() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..300 {
        let mut end =
            || Vec2::new(random.u32(8..500) as f32, random.u32(8..500) as f32) / 4.0 + 0.125;
        let (from, to) = (end(), end());
        let long = usize::from((to - from).x.abs() < (to - from).y.abs());
        let picture =
            draw(SIZE, Samples::One, &[Draw::in_order(&segment(from, to), Topology::Lines)]);
        let mut steps = Vec::from_iter(covered(&picture).into_iter().map(|pixel| {
            let on_line = from.lerp(to, (pixel[long] - from[long]) / (to[long] - from[long]));
            assert!(on_line.distance(pixel) < 0.501, "{from} {to}: {pixel}");
            pixel[long]
        }));
        steps.sort_by(f32::total_cmp);
        let within = |&at: &f32| (at - from[long]) * (at - to[long]) < 0.0;
        assert_eq!(
            steps,
            Vec::from_iter((0..128).map(|i| i as f32 + 0.5).filter(within)),
            "{from} {to}"
        );
    }
}

#[test]
fn a_wide_line_is_a_rectangle_whose_varyings_change_only_along_it() {
    let (from, to) = (Vec2::new(20.3, 100.1), Vec2::new(110.2, 31.7));
    let picture =
        draw(SIZE, Samples::One, &[Draw::in_order(&segment(from, to), Topology::Lines).width(9.0)]);
    for (i, color) in (0..).zip(picture.color) {
        let pixel = Vec2::new((i % 128) as f32, (i / 128) as f32) + 0.5 - from;
        let (way, length) = (to - from).normalize_and_length();
        let (along, aside) = (pixel.dot(way), pixel.perp_dot(way).abs());
        let margin = along.min(length - along).min(4.5 - aside);
        assert!(margin.abs() < 0.01 || (color[3] == 1.0) == (margin > 0.0), "pixel {i}");
        assert!(margin < 0.01 || (color[0] - along / length).abs() < 1e-4, "pixel {i}");
    }
}

#[test]
fn a_line_from_behind_the_eye_is_cut_and_interpolated_with_perspective() {
    let camera = Camera::perspective(std::f32::consts::FRAC_PI_2, 1.0).with_range(0.1, 100.0);
    let ends = [5.0, -20.0].map(|z| Vec4::new(0.0, -1.0, z, 1.0));
    let positions = ends.map(|end| camera.view_projection() * end).to_vec();
    let shader = Probe { positions, colors: ends.to_vec(), show: Show::Color };
    let picture = draw(SIZE, Samples::One, &[Draw::in_order(&shader, Topology::Lines).width(2.0)]);
    // The far end is 64 / 20 pixels under the horizon.
    assert_eq!(covered(&picture).len(), 2 * (64 - 3));
    for row in 67..128 {
        let (index, distance) = (row * 128 + 64, 64.0 / (row as f32 - 63.5));
        assert!((picture.color[index][2] / -distance - 1.0).abs() < 1e-4, "row {row}");
        assert!((camera.distance_of_depth(picture.depth[index]) / distance - 1.0).abs() < 2e-3);
    }
}

struct Sprites(Vec<Vec4>, Vec<f32>);

impl Shader for Sprites {
    type Varyings<L: Lanes> = [L; 1];
    type Outputs<L: Lanes> = V4<L>;

    inlined! {
        fn vertex_count(&self) -> usize {
            self.0.len()
        }

        fn vertex<L: Lanes>(&self, of: Vertices<L>) -> (V4<L>, [L; 1]) {
            (of.load(&self.0), [of.load(&self.1)])
        }

        fn point_size<L: Lanes>(&self, of: Vertices<L>) -> L {
            of.load(&self.1)
        }

        fn fragment<L: Lanes>(&self, input: Fragments<L, [L; 1]>) -> V4<L> {
            V4::new(input.on_point.x, input.on_point.y, input.varyings[0], L::splat(1.0))
        }
    }
}

#[test]
fn a_point_is_a_square_of_its_own_size_even_across_the_picture_s_edge() {
    let points =
        [(Vec2::new(30.25, 40.75), 0.5), (Vec2::new(64.0, 64.0), 5.0), (Vec2::new(-3.0, 9.0), 8.0)];
    let positions = points.iter().map(|(at, _)| 3.0 * at_pixel(SIZE, at.x, at.y, 0.5));
    let shader = Sprites(positions.collect(), points.iter().map(|it| it.1).collect());
    let picture = draw(SIZE, Samples::One, &[Draw::in_order(&shader, Topology::Points).width(2.0)]);
    for (i, color) in (0..).zip(picture.color) {
        let pixel = Vec2::new((i % 128) as f32, (i / 128) as f32) + 0.5;
        let on = points.iter().find(|(at, size)| (pixel - *at).abs().max_element() < *size);
        let expected = on.map_or(Vec4::ZERO, |&(at, size)| {
            ((pixel - at) / (2.0 * size) + 0.5).extend(size).extend(1.0)
        });
        assert!(expected.abs_diff_eq(color.into(), 1e-4), "{pixel}: {color:?}");
    }
}

#[test]
fn a_wireframe_is_the_edges_of_the_triangles_that_are_not_culled() {
    let shader = scatter(&mut Rng::with_seed(4), 60);
    let faces_us = |&first: &u32| {
        let [a, b, c] = [0, 1, 2].map(|i| shader.positions[first as usize + i].truncate());
        (b - a).cross(c - a).z > 0.0
    };
    let edges =
        (0..60).step_by(3).filter(faces_us).flat_map(|i| [i, i + 1, i + 1, i + 2, i + 2, i]);
    let edges = Vec::from_iter(edges);
    let wires = Draw::in_order(&shader, Topology::Triangles).wireframe().cull(Cull::Clockwise);
    let [wires, lines] = [wires, Draw::indexed(&shader, Topology::Lines, &edges)]
        .map(|it| draw(SIZE, Samples::Four, &[it]));
    assert!((6..120).contains(&edges.len()) && wires == lines);
}

#[test]
fn hostile_lines_and_points_never_disturb_a_nearer_triangle() {
    let values = [0.0, 0.25, -1.0, 1e-38, 1e30, -1e30, f32::MAX, f32::INFINITY, f32::NAN];
    let (random, corners) = (&mut Rng::with_seed(5), [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
    let cover = Probe::plain(corners.map(|[x, y]| Vec4::new(x, y, 1.0, 1.0)), Vec4::ONE);
    let cover = Draw::in_order(&cover, Topology::Triangles).depth_test(Compare::Always);
    for width in values {
        let positions = (0..600).map(|_| Vec4::from([(); 4].map(|()| values[random.usize(..9)])));
        let wild = Probe::plain(Vec::from_iter(positions), Vec4::X);
        for topology in [Topology::Points, Topology::LineStrip, Topology::TriangleFan] {
            let wild = Draw::in_order(&wild, topology).wireframe().width(width);
            assert!(
                draw(SIZE, Samples::Two, &[wild, cover]).color.iter().all(|&it| it == [1.0; 4])
            );
        }
    }
}
