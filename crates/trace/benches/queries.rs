//! Building a tree, each kind of query, and a Whitted picture.

use criterion::{Criterion, Throughput};
use trace::gmath::{Camera, Ray, Vec3};
use trace::shade::{Light, Physical};
use trace::{Bvh, Geometry, Quality, Whitted};

const SIDE: u32 = 200;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let hill = |i: u32| {
        let (x, z) = ((i % SIDE) as f32 / SIDE as f32, (i / SIDE) as f32 / SIDE as f32);
        Vec3::new(x, 0.1 * (20.0 * x).sin() * (17.0 * z).cos(), z)
    };
    let positions = Vec::from_iter((0..SIDE * SIDE).map(hill));
    let cells = (0..SIDE * (SIDE - 1)).filter(|i| i % SIDE != SIDE - 1);
    let triangles =
        Vec::from_iter(cells.flat_map(|i| [[i, i + SIDE, i + 1], [i + 1, i + SIDE, i + SIDE + 1]]));
    let terrain = [Geometry::triangles(&positions, &triangles)];
    for quality in [Quality::Fast, Quality::Thorough] {
        criterion.bench_function(&format!("build/{quality:?}"), |b| {
            b.iter(|| Bvh::build_with(&terrain, quality))
        });
    }
    let mut bvh = Bvh::build(&terrain).unwrap();
    criterion.bench_function("refit", |b| b.iter(|| bvh.refit(&terrain)));

    let camera = Camera::perspective(0.6, 1.0).look_at(
        Vec3::new(0.5, 0.9, 1.5),
        Vec3::new(0.5, 0.0, 0.5),
        Vec3::Y,
    );
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::new(random.f32(), 0.4 * random.f32() - 0.2, random.f32());
    let coherent =
        Vec::from_iter((0..1 << 16).map(|i| {
            camera.ray((i / 8 % 256) as f32 / 256.0, (i / 2048 * 8 + i % 8) as f32 / 256.0)
        }));
    let scattered = Vec::from_iter((0..1 << 16).map(|_| Ray::new(point(), point() - point())));
    for (name, rays) in [("coherent", coherent), ("scattered", scattered)] {
        let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(rays.len() as u64));
        group.bench_function("closest", |b| b.iter(|| bvh.closest_batch(&rays, &mut hits)));
        group.bench_function("any", |b| b.iter(|| bvh.any_batch(&rays, &mut blocked)));
        group.bench_function("single", |b| {
            b.iter(|| rays.iter().filter_map(|ray| bvh.closest(ray)).count())
        });
        group.bench_function("all", |b| {
            b.iter(|| rays.iter().map(|ray| bvh.all(ray).len()).sum::<usize>())
        });
    }
    criterion.bench_function("nearest", |b| b.iter(|| bvh.nearest(point(), f32::INFINITY)));

    let (materials, lights) =
        ([Physical::new(Vec3::ONE, 0.5, 0.1)], [Light::bulb(Vec3::ONE, Vec3::ONE)]);
    let (whitted, mut pixels) =
        (Whitted::new(&bvh, &materials[..], &lights), vec![[0.0; 4]; 256 * 256]);
    criterion
        .bench_function("whitted", |b| b.iter(|| whitted.render(&camera, [256; 2], &mut pixels)));
}
