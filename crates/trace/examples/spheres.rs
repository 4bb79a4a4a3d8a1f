//! Traces a mirror ball on a floor, as text: `cargo run -p durer-trace --example spheres`.

use trace::gmath::{Camera, Vec3};
use trace::shade::{Light, Material};
use trace::{Bvh, Geometry, Plane, Sphere, Whitted};

fn main() -> Result<(), trace::Error> {
    let bvh = Bvh::build(&[
        Geometry::planes(&[Plane { point: Vec3::ZERO, normal: Vec3::Y }]),
        Geometry::spheres(&[Sphere { center: Vec3::Y, radius: 1.0 }]),
    ])?;
    let camera = Camera::perspective(0.7, 1.25).look_at(Vec3::new(0.0, 2.5, 5.0), Vec3::Y, Vec3::Y);
    if let Some(hit) = bvh.closest(&camera.ray(0.5, 0.5)) {
        println!("In the middle is geometry {}, {} away.", hit.geometry, hit.t);
    }

    let materials = [Material::matte(Vec3::ONE), Material::mirror(Vec3::splat(0.8))];
    let lights = [
        Light::bulb(Vec3::new(-3.0, 5.0, 1.0), Vec3::splat(25.0)),
        Light::ambient(Vec3::splat(0.1)),
    ];
    let mut pixels = vec![[0.0; 4]; 60 * 24];
    Whitted::new(&bvh, &materials[..], &lights).render(&camera, [60, 24], &mut pixels)?;
    for row in pixels.chunks(60) {
        let shades =
            row.iter().map(|pixel| b" .:-=+*#%@"[(pixel[0].min(1.0) * 9.5) as usize] as char);
        println!("{}", String::from_iter(shades));
    }
    Ok(())
}
