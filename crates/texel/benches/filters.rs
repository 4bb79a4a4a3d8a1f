//! Building a chain, and each filter on coherent and on scattered lookups.

use criterion::{Criterion, Throughput};
use texel::gmath::{Vec2, Vec4};
use texel::{Content, Image, Lookup, Sampler, Texture};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut rng = fastrand::Rng::with_seed(1);
    let pixels = Vec::from_iter((0..1 << 20).map(|_| rng.u32(..).to_le_bytes()));
    let build = |width, height| {
        Texture::new(
            Image::new(width, height, &pixels[..(width * height) as usize]),
            Content::Color,
        )
    };
    for (width, height) in [(1024, 1024), (999, 701)] {
        criterion
            .bench_function(&format!("mips/{width}x{height}"), |b| b.iter(|| build(width, height)));
    }

    let texture = build(1024, 1024).unwrap();
    let (dx, dy) = (Vec2::new(1.5e-3, 0.0), Vec2::new(0.0, 1.5e-3));
    let plane = (0..1 << 16).map(|i| dx * (i % 256) as f32 + dy * (i / 256) as f32).collect();
    let random = (0..1 << 16).map(|_| Vec2::new(rng.f32(), rng.f32())).collect();
    for (pattern, points) in [("plane", plane), ("random", random)] as [(_, Vec<Vec2>); 2] {
        let lookups = Vec::from_iter(points.into_iter().map(|uv| Lookup { uv, dx, dy }));
        let mut out = vec![Vec4::ZERO; lookups.len()];
        let mut group = criterion.benchmark_group(pattern);
        group.throughput(Throughput::Elements(lookups.len() as u64));
        for (name, sampler) in [
            ("nearest", Sampler::NEAREST),
            ("bilinear", Sampler::BILINEAR),
            ("trilinear", Sampler::TRILINEAR),
            ("bicubic", Sampler::filtering(texel::Filter::CatmullRom)),
            ("anisotropic", Sampler::ANISOTROPIC),
            ("ewa", Sampler::EWA),
        ] {
            group.bench_function(name, |b| {
                b.iter(|| texture.sample_all(&sampler, &lookups, &mut out))
            });
        }
    }
}
