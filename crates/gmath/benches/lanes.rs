//! The lane layer's costlier operations, on each instruction set.

use criterion::{Criterion, Throughput};
use gmath::color::linear_to_srgb;
use gmath::simd::*;

#[derive(Clone, Copy, Debug)]
enum Operation {
    Pow,
    EncodeSrgb,
    GatherRows,
}

struct Sum<'a>(Operation, &'a [f32]);

impl Kernel for Sum<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<L: Lanes>(self) -> f32 {
        let mut sum = L::splat(0.0);
        for row in self.1.as_chunks().0 {
            let x = L::load(row);
            sum += match self.0 {
                Operation::Pow => x.pow(2.2),
                Operation::EncodeSrgb => linear_to_srgb(x),
                Operation::GatherRows => {
                    let rows = L::gather_rows(self.1.as_chunks().0, (x * 1000.0).to_int());
                    V4::from_array(rows).max_component()
                }
            };
        }
        sum.max_lane()
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<f32> = (0..4096).map(|_| random.f32()).collect();
    for operation in [Operation::Pow, Operation::EncodeSrgb, Operation::GatherRows] {
        let mut group = criterion.benchmark_group(format!("{operation:?}"));
        group.throughput(Throughput::Elements(values.len() as u64));
        for level in Level::available() {
            group.bench_function(level.name(), |b| b.iter(|| level.run(Sum(operation, &values))));
        }
    }
}
