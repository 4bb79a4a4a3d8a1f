//! Whole frames that each stress one stage: filling, setting up, or multisampling.

#[allow(dead_code)]
#[path = "../tests/pipeline/support.rs"]
mod support;

use criterion::Criterion;
use raster::gmath::Vec4;
use raster::{Draw, Rasterizer, Samples, Target};
use support::{Probe, grid_triangles};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut rasterizer = Rasterizer::new();
    let mut pixels = vec![[0; 4]; 1024 * 1024];
    for cells in [1, 128, 1024] {
        let place = |step: u32| 2.0 * step as f32 / cells as f32 - 1.0;
        let point = |i: u32| Vec4::new(place(i % (cells + 1)), place(i / (cells + 1)), 0.5, 1.0);
        let shader = Probe::plain(Vec::from_iter((0..(cells + 1).pow(2)).map(point)), Vec4::ONE);
        let triangles = grid_triangles(cells);
        for samples in [Samples::One, Samples::Four] {
            let name = format!("{} triangles/{} samples", triangles.len(), samples.count());
            criterion.bench_function(&name, |b| {
                b.iter(|| {
                    let target = Target::new(1024, 1024).srgba8(&mut pixels).samples(samples);
                    rasterizer.render(target, &[Draw::new(&shader, &triangles)])
                })
            });
        }
    }
}
