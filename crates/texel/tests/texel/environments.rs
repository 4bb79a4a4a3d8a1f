use crate::support::*;
use fastrand::Rng;
use std::f32::consts::{PI, TAU};
use texel::gmath::{Vec3, Vec4};
use texel::*;

/// The inverse of the Vulkan specification's table of "Cube Map Face Selection".
fn through_face(face: usize, s: f32, t: f32) -> Vec3 {
    [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]][face]
        .into()
}

fn cube(side: u32, mut color: impl FnMut(Vec3) -> Vec3) -> Environment {
    let place = |i: u32| (2 * i + 1) as f32 / side as f32 - 1.0;
    let faces = [0, 1, 2, 3, 4, 5].map(|face| {
        Vec::from_iter((0..side * side).map(|i| {
            color(through_face(face, place(i % side), place(i / side)).normalize()).to_array()
        }))
    });
    Environment::cube(faces.each_ref().map(|face| Image::new(side, side, face)), Content::Data)
        .unwrap()
}

fn lat_long([width, height]: [u32; 2], mut color: impl FnMut(Vec3) -> Vec3) -> Environment {
    let pixels = Vec::from_iter((0..width * height).map(|i| {
        let (right, ahead) = ((((i % width) as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
        let (out, up) = (((i / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
        color(Vec3::new(right * out, up, -ahead * out)).to_array()
    }));
    Environment::lat_long(Image::new(width, height, &pixels), Content::Data).unwrap()
}

fn any_direction(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

#[test]
fn a_map_of_directions_gives_each_direction_back() {
    let random = &mut Rng::with_seed(1);
    for map in [cube(101, |way| way), lat_long([301, 150], |way| way)] {
        let glances = Vec::from_iter(
            (0..3000).map(|_| Glance::at(any_direction(random) * any(random, &[1e-30, 1.0, 1e30]))),
        );
        for (sampler, tolerance) in [(Sampler::NEAREST, 0.02), (Sampler::ANISOTROPIC, 0.003)] {
            let mut colors = vec![Vec4::ZERO; glances.len()];
            map.sample_all(&sampler, &glances, &mut colors);
            for (glance, color) in glances.iter().zip(colors) {
                let expected = glance.direction.as_dvec3().normalize().as_vec3().extend(1.0);
                assert!(color.abs_diff_eq(expected, tolerance), "{map:?} {glance:?}: {color}");
            }
        }
    }
}

#[test]
fn no_level_has_a_seam_at_an_edge_a_corner_or_a_pole() {
    let random = &mut Rng::with_seed(2);
    for map in [cube(13, |_| any_direction(random)), lat_long([27, 12], |_| any_direction(random))]
    {
        for _ in 0..4000 {
            let free = any_direction(random).to_array();
            let on_seam = Vec3::from(free.map(|it| any(random, &[-1.0, 0.0, 1.0, it])));
            let level = random.f32() * map.level_count() as f32;
            let [a, b] = [(); 2].map(|()| {
                map.sample_level(&Sampler::TRILINEAR, on_seam + 1e-6 * any_direction(random), level)
            });
            assert!(
                on_seam.length() < 0.1 || a.abs_diff_eq(b, 2e-3),
                "{map:?} {on_seam} {level}: {a} {b}"
            );
        }
    }
}

#[test]
fn the_footprint_blurs_along_its_length_and_not_across_it() {
    // Bands of latitude, each about four texels wide.
    let bands = |way: Vec3| Vec3::splat((way.y * 50.0).cos());
    for map in [cube(128, bands), lat_long([400, 200], bands)] {
        for direction in [Vec3::X, Vec3::NEG_Z, Vec3::new(2.0, 0.0, 2.0)] {
            let (east, north) = (direction.cross(Vec3::Y), Vec3::Y * direction.length());
            let value = |sampler, dx, dy| map.sample(&sampler, Glance { direction, dx, dy }).x;
            assert!(value(Sampler::ANISOTROPIC, 0.2 * east, 0.01 * north) > 0.85);
            assert!(value(Sampler::ANISOTROPIC, 0.01 * east, 0.25 * north).abs() < 0.15);
            assert!(value(Sampler::TRILINEAR, 0.2 * east, 0.01 * north).abs() < 0.3);
        }
    }
}

#[test]
fn wild_directions_still_give_the_map_s_colour() {
    let (random, wild) =
        (&mut Rng::with_seed(3), [0.0, -1.0, 1e-40, 1e30, f32::MAX, f32::INFINITY, f32::NAN]);
    for map in
        [cube(5, |_| Vec3::ONE), lat_long([9, 4], |_| Vec3::ONE), lat_long([1, 1], |_| Vec3::ONE)]
    {
        for sampler in
            [Sampler::NEAREST, Sampler::BICUBIC, Sampler::EWA].into_iter().cycle().take(3000)
        {
            let [direction, dx, dy] =
                [(); 3].map(|()| Vec3::from([(); 3].map(|()| any(random, &wild))));
            let color = map.sample(&sampler, Glance { direction, dx, dy });
            assert!(color.abs_diff_eq(Vec4::ONE, 1e-5), "{map:?} {direction} {dx} {dy}: {color}");
        }
    }
}

#[test]
fn faces_that_make_no_cube_are_an_error() {
    let mut faces = [Image::new(2, 2, &[[0u8]; 4]); 6];
    assert!(Environment::cube(faces, Content::Color).is_ok());
    faces[4] = Image::new(1, 1, &[[0]]);
    assert_eq!(Environment::cube(faces, Content::Color).unwrap_err(), Error::CubeFaces);
    assert_eq!(
        Environment::cube([Image::new(2, 1, &[[0u8]; 2]); 6], Content::Color).unwrap_err(),
        Error::CubeFaces
    );
}
