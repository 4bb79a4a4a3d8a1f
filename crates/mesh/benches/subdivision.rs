//! Subdivision from a thousand faces to a million and more. The rate of faces made should hold steady.

use criterion::{BenchmarkId, Criterion, Throughput};
use mesh::gmath::{Sphere, Vec3};
use mesh::{Cage, Mesh, Polygons, Scheme};

fn main() -> Result<(), mesh::Error> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut ball = Mesh::default();
    ball.add_sphere(&Sphere { center: Vec3::ZERO, radius: 1.0 }, 20);
    let cage = Cage::new(&ball, &Polygons::from_iter(&ball.triangles))?;
    for scheme in [Scheme::Loop, Scheme::CatmullClark] {
        let mut group = criterion.benchmark_group(format!("{scheme:?}"));
        for levels in 1..=7 {
            let subdivide = || cage.clone().subdivided(scheme, levels);
            let faces = subdivide()?.faces().sizes().count();
            group.throughput(Throughput::Elements(faces as u64));
            group.bench_function(BenchmarkId::from_parameter(faces), |it| it.iter(subdivide));
        }
    }
    Ok(())
}
