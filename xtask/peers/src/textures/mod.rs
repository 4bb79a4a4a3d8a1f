//! Texture lookups and mip chains.

mod mips;
mod oiio;
#[path = "../../../../crates/texel/tests/texel/plane.rs"]
pub mod plane;

use crate::llvmpipe::{Context, SrgbImage};
use crate::report::{Report, race, seconds};
use anyhow::{Context as _, Result, anyhow, ensure};
use gmath::simd::{IntLanes, Kernel, LANES, Lanes, V2, V4};
use gmath::{Vec2, Vec4};
use oiio::{Mode, Oiio};
use plane::{SIZE, Weighting};
use rayon::prelude::*;
use texel::{Content, Filter, Image, Lookup, Sampler, Texture};

/// Beside llvmpipe, each pixel sums so many lookups this far apart, which dilutes its cost of drawing.
pub const SHIFTS: usize = 4;
pub const SHIFT: Vec2 = Vec2::new(0.37, 0.61);

const PHOTOS: &str = "/usr/share/glmark2/textures";
const BASE_BILINEAR: Sampler = Sampler::filtering(Filter::Linear);

/// Four opaque photographs, repeated.
fn photo([width, height]: [u32; 2]) -> Result<Vec<[u8; 4]>> {
    let open = |name| image::open(format!("{PHOTOS}/{name}")).map(|it| it.into_rgb8());
    let names = ["crate-base.png", "nasa1.png", "terrain-grasslight-512.jpg", "nasa2.png"];
    let parts: Vec<_> = names
        .into_iter()
        .map(open)
        .collect::<Result<_, _>>()
        .context("the photographs are missing; run `apt-get install glmark2-data`")?;
    let pixel = |x: u32, y: u32| {
        let [red, green, blue] =
            parts[(y / 512 % 2 * 2 + x / 512 % 2) as usize][(x % 512, y % 512)].0;
        [red, green, blue, 255]
    };
    Ok((0..width * height).map(|i| pixel(i % width, i / width)).collect())
}

/// With about a third each of clear, partly clear and opaque texels.
fn photo_with_alpha(size: [u32; 2]) -> Result<Vec<[u8; 4]>> {
    let mut pixels = photo(size)?;
    for (i, pixel) in (0..).zip(&mut pixels) {
        pixel[3] = (128.0
            + 600.0 * ((i % size[0]) as f32 * 0.05).sin() * ((i / size[0]) as f32 * 0.037).sin())
            as u8;
    }
    Ok(pixels)
}

/// Anywhere and at any angle, 1 to 16 texels of 1024 wide, and 1 to 16 times as long.
fn random_lookups() -> Vec<Lookup> {
    let mut random = fastrand::Rng::with_seed(1);
    Vec::from_iter((0..SIZE[0] * SIZE[1]).map(|_| {
        let [u, v, width, stretch, turn] = [(); 5].map(|()| random.f32());
        let way = Vec2::from_angle(turn * std::f32::consts::TAU) * (4.0 * width).exp2() / 1024.0;
        Lookup { uv: Vec2::new(u, v), dx: way * (4.0 * stretch).exp2(), dy: way.perp() }
    }))
}

pub fn usual(report: &mut Report) -> Result<()> {
    let image = SrgbImage::new([1024; 2], photo([1024; 2])?)?;
    against_llvmpipe("", &image, &Context::open()?, report)?;
    mips::compare("", [4096; 2], &photo_with_alpha([4096; 2])?, report)?;
    let rows = [
        ("bicubic", Sampler::filtering(Filter::BSpline), Mode::Bicubic),
        ("ewa", Sampler::EWA, Mode::Elliptical),
    ];
    against_oiio(&rows, false, &image, report)
}

pub fn more(report: &mut Report) -> Result<()> {
    let context = Context::open()?;
    for (suffix, size) in [("-4096", [4096; 2]), ("-1000x700", [1000, 700])] {
        against_llvmpipe(suffix, &SrgbImage::new(size, photo(size)?)?, &context, report)?;
    }
    mips::compare("-1000x700", [1000, 700], &photo_with_alpha([1000, 700])?, report)?;
    let image = SrgbImage::new([1024; 2], photo([1024; 2])?)?;
    let rows = [
        ("slice-bilinear", BASE_BILINEAR, Mode::Bilinear),
        ("slice-trilinear", Sampler::TRILINEAR, Mode::Trilinear),
    ];
    against_oiio(&rows, false, &image, report)?;
    let rows = [
        ("single-bilinear", BASE_BILINEAR, Mode::Bilinear),
        ("single-trilinear", Sampler::TRILINEAR, Mode::Trilinear),
        ("single-ewa", Sampler::EWA, Mode::Elliptical),
    ];
    against_oiio(&rows, true, &image, report)?;
    accuracy("photo", &image.pixels, report)?;
    accuracy("checker", &plane::checker(), report)
}

/// Our side of [`Context::prepare_lookups`], for one row of pixels.
struct SumRow<'a> {
    texture: &'a Texture,
    sampler: &'a Sampler,
    listed: Option<&'a [Lookup]>,
    y: usize,
    sums: &'a mut [Vec4],
}

impl Kernel for SumRow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (x, out) in (0..).step_by(LANES).zip(self.sums.as_chunks_mut::<LANES>().0) {
            let [mut uv, dx, dy] = match self.listed {
                Some(all) => {
                    let [a, b, c, d, e, f] =
                        L::Int::load_columns(bytemuck::cast_slice(&all[self.y * SIZE[0] + x..]));
                    let from = L::from_bits;
                    [
                        V2::new(from(a), from(b)),
                        V2::new(from(c), from(d)),
                        V2::new(from(e), from(f)),
                    ]
                }
                None => plane::seen(
                    L::Int::lane_numbers().to_float() + (x as f32 + 0.5),
                    L::splat(self.y as f32 + 0.5),
                ),
            };
            let mut sum = V4::uniform(0.0);
            for _ in 0..SHIFTS {
                (sum, uv) = (sum + self.texture.sample_lanes(self.sampler, uv, dx, dy), uv + SHIFT);
            }
            *out = bytemuck::cast(L::to_rows(sum.to_array()));
        }
    }
}

fn against_llvmpipe(
    suffix: &str,
    image: &SrgbImage,
    context: &Context,
    report: &mut Report,
) -> Result<()> {
    let (random, mut sums) = (random_lookups(), vec![Vec4::ZERO; SIZE[0] * SIZE[1]]);
    // llvmpipe estimates levels roughly, and has its own way with anisotropy.
    for (filter, sampler, least_likeness) in [
        ("bilinear", BASE_BILINEAR, 50.0),
        ("trilinear", Sampler::TRILINEAR, 40.0),
        ("aniso16", Sampler::ANISOTROPIC, 22.0),
    ] {
        for (pattern, listed) in [("", None), ("-random", Some(&random[..]))] {
            let name = format!("{filter}{pattern}{suffix}");
            if !report.wants(&name) {
                continue;
            }
            context
                .prepare_lookups(image, &sampler, listed)
                .map_err(|log| anyhow!("{name}: {log}"))?;
            let mut ours = || {
                let row = |(y, sums)| {
                    SumRow { texture: &image.texture, sampler: &sampler, listed, y, sums }
                        .dispatch()
                };
                sums.par_chunks_mut(SIZE[0]).enumerate().for_each(row);
            };
            let times = race(|| seconds(&mut ours), || seconds(|| context.draw_lookups()));
            let likeness = plane::psnr(
                sums.iter().zip(context.read_lookups()).map(|(&a, b)| (a - b) / SHIFTS as f32),
            );
            ensure!(
                likeness >= least_likeness,
                "{name}: the peer's values are only {likeness:.1} dB alike"
            );
            report.add(
                &name,
                times.map(|time| (SHIFTS * sums.len()) as f64 / time / 1e6),
                "M/s",
                &context.name(),
            );
        }
    }
    Ok(())
}

/// Lookups on the plane, from a slice to a slice. OpenImageIO knows no sRGB, so both read data.
fn against_oiio(
    rows: &[(&str, Sampler, Mode)],
    singly: bool,
    image: &SrgbImage,
    report: &mut Report,
) -> Result<()> {
    let rows = Vec::from_iter(rows.iter().filter(|row| report.wants(row.0)));
    if rows.is_empty() {
        return Ok(());
    }
    let texture =
        Texture::new(Image::new(image.size[0], image.size[1], &image.pixels), Content::Data)?;
    let (peer, lookups) = (Oiio::open(image.size, &image.pixels)?, plane::lookups(1));
    let [mut ours, mut theirs] = [(); 2].map(|()| vec![Vec4::ZERO; lookups.len()]);
    for (name, sampler, mode) in rows {
        let mut sample = || match singly {
            true => ours
                .par_iter_mut()
                .zip(&lookups)
                .for_each(|(out, &it)| *out = texture.sample(sampler, it)),
            false => texture.sample_all(sampler, &lookups, &mut ours),
        };
        let times = race(
            || seconds(&mut sample),
            || seconds(|| peer.sample_all(*mode, &lookups, &mut theirs)),
        );
        let likeness = plane::psnr(ours.iter().zip(&theirs).map(|(&a, &b)| a - b));
        ensure!(likeness >= 25.0, "{name}: the peer's values are only {likeness:.1} dB alike");
        report.add(
            name,
            times.map(|time| lookups.len() as f64 / time / 1e6),
            "M/s",
            "OpenImageIO 2.5",
        );
    }
    Ok(())
}

/// How near the filters come to the truth that each aims at.
fn accuracy(picture: &str, pixels: &[[u8; 4]], report: &mut Report) -> Result<()> {
    for (filter, sampler, weighting) in [
        ("aniso16", Sampler::ANISOTROPIC, Weighting::Box),
        ("ewa", Sampler::EWA, Weighting::Gaussian),
    ] {
        let name = format!("psnr-{filter}-{picture}");
        if report.wants(&name) {
            let (lookups, truth) = (plane::lookups(4), plane::truth(pixels, weighting, 4));
            let [mut ours, mut theirs] = [(); 2].map(|()| vec![Vec4::ZERO; lookups.len()]);
            Texture::new(Image::new(1024, 1024, pixels), Content::Data)?
                .sample_all(&sampler, &lookups, &mut ours);
            Oiio::open([1024; 2], pixels)?.sample_all(Mode::Elliptical, &lookups, &mut theirs);
            let scores =
                [ours, theirs].map(|all| plane::psnr(all.iter().zip(&truth).map(|(&a, &b)| a - b)));
            report.add(&name, scores, "dB", "OpenImageIO 2.5");
        }
    }
    Ok(())
}
