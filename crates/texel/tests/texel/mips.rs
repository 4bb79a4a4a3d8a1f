use crate::support::*;
use fastrand::Rng;
use std::f64::consts::PI;
use texel::gmath::glam::{DVec3, DVec4};
use texel::*;

/// The texels of a side of `from` that texel `i` of the halved side is made of, with their weights.
fn taps(reduction: Reduction, from: u32, i: u32, wrap: Wrap) -> Vec<(usize, f64)> {
    let step = f64::from(from) / f64::from((from / 2).max(1));
    let (start, end) = (f64::from(i) * step, f64::from(i + 1) * step);
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let weight = |j: f64| match (reduction, (j + 0.5 - start) / step - 0.5) {
        (Reduction::Lanczos, x) => sinc(x) * sinc(x / 3.0) * f64::from(x.abs() < 3.0),
        _ => (end.min(j + 1.0) - start.max(j)).max(0.0),
    };
    let wrap = if wrap == Wrap::Border { Wrap::Clamp } else { wrap };
    let all = (2 * i64::from(i) - 5..2 * i64::from(i) + 8)
        .map(|j| (wrapped(j, from, wrap).unwrap(), weight(j as f64)));
    let total: f64 = all.clone().map(|tap| tap.1).sum();
    all.filter(|tap| tap.1.abs() > 1e-9).map(|(j, weight)| (j, weight / total)).collect()
}

fn halve(mips: &Mips, image: &[DVec4], [width, height]: [u32; 2]) -> Vec<DVec4> {
    let [columns, rows] = [(width, 0), (height, 1)].map(|(side, axis)| {
        Vec::from_iter(
            (0..(side / 2).max(1)).map(|i| taps(mips.reduction, side, i, mips.wrap[axis])),
        )
    });
    let texel = |down: &[(usize, f64)], across: &[(usize, f64)]| {
        let all = down.iter().flat_map(|&(y, b)| {
            across.iter().map(move |&(x, a)| (image[y * width as usize + x], a * b))
        });
        match mips.reduction {
            Reduction::Min => all.fold(DVec4::MAX, |least, it| least.min(it.0)),
            Reduction::Max => all.fold(DVec4::MIN, |most, it| most.max(it.0)),
            _ => all.map(|(value, weight)| value * weight).sum(),
        }
    };
    rows.iter().flat_map(|down| columns.iter().map(|across| texel(down, across))).collect()
}

/// `tolerance` is in stored steps.
fn is_exact<T: Number>(seed: u64, reduction: Reduction, tolerance: f64) {
    let random = &mut Rng::with_seed(seed);
    let mut sizes =
        vec![[1, 1], [1, 300], [300, 1], [64, 512], [33, 511], [65, 257], [3, 1023], [2, 2]];
    sizes.extend((0..24).map(|_| [random.u32(1..100), random.u32(1..500)]));
    for size in sizes {
        let mut picture = Picture::<T>::noise(random, size);
        if reduction == Reduction::Lanczos {
            picture.content = Content::Data;
        }
        let mips = Mips {
            reduction,
            wrap: [any(random, &WRAPS), any(random, &WRAPS)],
            ..picture.content.into()
        };
        let is_weighted = matches!(picture.content, Content::Color | Content::LinearColor)
            && reduction == Reduction::Box;
        let weight = |it: DVec4| DVec4::splat(if is_weighted { it.w } else { 1.0 }).with_w(1.0);
        let texels = |[width, height]: [u32; 2]| {
            (0..height as usize).flat_map(move |y| (0..width as usize).map(move |x| (x, y)))
        };
        let mut exact = Vec::from_iter(
            texels(size).map(|(x, y)| picture.linear(x, y)).map(|it| it * weight(it)),
        );
        let levels = picture.levels(mips);
        assert_eq!(levels.len() as u32, size[0].max(size[1]).ilog2() + 1);
        for [before, level] in levels.array_windows() {
            exact = halve(&mips, &exact, before.size);
            for ((x, y), &sum) in texels(level.size).zip(&exact) {
                let expected = picture.encode(sum / weight(sum));
                let expected =
                    if T::UNIT > 1.0 { expected.clamp(DVec4::ZERO, DVec4::ONE) } else { expected };
                let error = (expected - level.stored(x, y)).abs().max_element() * T::UNIT;
                assert!(
                    error <= tolerance,
                    "{mips:?}, {} channels, {size:?} to {:?}: {error}",
                    level.channels,
                    level.size
                );
            }
        }
    }
}

#[test]
fn every_box_level_is_the_rounded_average_by_area() {
    (1..4).for_each(|seed| is_exact::<u8>(seed, Reduction::Box, 0.55));
    is_exact::<u16>(4, Reduction::Box, 0.6);
    is_exact::<f32>(5, Reduction::Box, 2e-6);
}

#[test]
fn lanczos_levels_are_the_wrapped_convolution() {
    is_exact::<u8>(6, Reduction::Lanczos, 0.51);
    is_exact::<f32>(7, Reduction::Lanczos, 2e-6);
}

#[test]
fn extremes_cover_every_texel_that_they_overlap() {
    for reduction in [Reduction::Min, Reduction::Max] {
        is_exact::<u8>(8, reduction, 1e-6);
        is_exact::<u16>(9, reduction, 1e-6);
        is_exact::<f32>(10, reduction, 0.0);
    }
    let nearest = Mips { reduction: Reduction::Min, ..Mips::default() };
    let depths = [[f32::INFINITY], [f32::INFINITY], [f32::NAN], [2.0]];
    assert_eq!(nearest.build(Image::new(4, 1, &depths)).unwrap(), [f32::INFINITY, 2.0, 2.0]);
}

#[test]
fn the_chain_is_the_same_for_any_number_of_threads() {
    let random = &mut Rng::with_seed(11);
    for reduction in [Reduction::Box, Reduction::Lanczos] {
        let (picture, mips) =
            (Picture::<f32>::noise(random, [37, 3001]), Mips { reduction, ..Mips::default() });
        let [one, seven] = [1, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| mips.build(picture.image()))
        });
        assert!(one == seven);
    }
}

#[test]
fn transparent_texels_lend_no_colour_but_keep_their_own() {
    let (red, clear_green) = ([255u8, 0, 0, 255], [0, 255, 0, 0]);
    let chain =
        Mips::default().build(Image::new(4, 1, &[red, clear_green, clear_green, clear_green]));
    assert_eq!(chain.unwrap().as_chunks().0, [[255, 0, 0, 128], clear_green, [255, 0, 0, 64]]);
    let chain = Mips::default().build(Image::new(2, 1, &[[0.25f32, 0.0], [0.75, 0.0]])).unwrap();
    assert!((chain[0] - 0.5).abs() < 1e-6 && chain[1] == 0.0);
}

#[test]
fn a_sun_leaves_no_dark_ring_and_detail_stays_sharper_than_under_a_box() {
    let sharp = Mips { reduction: Reduction::Lanczos, ..Mips::default() };
    let mut sky = vec![[1.0f32, 2.0, 4.0]; 64 * 64];
    sky[31 * 64 + 20] = [5e4; 3];
    let chain = sharp.build(Image::new(64, 64, &sky)).unwrap();
    assert!(
        chain.iter().all(|&light| light > 0.0)
            && chain[..3 * 32 * 32].iter().all(|&light| light > 0.49)
    );

    // A box keeps cos(pi / 8) of a wave of eight texels.
    let wave = |x: f64| 1.0 + 0.5 * (x * PI / 4.0).cos();
    let row = Vec::from_iter((0..64).map(|x| [wave(f64::from(x) - 0.5) as f32]));
    let [plain, sharp] =
        [Mips::default(), sharp].map(|mips| mips.build(Image::new(64, 1, &row)).unwrap()[0]);
    assert!((plain - 1.4619).abs() < 1e-4 && (sharp - 1.5).abs() < 0.01, "{plain} {sharp}");
}

fn keeps_coverage<T: Number>() {
    let random = &mut Rng::with_seed(12);
    let leaves =
        (0..200 * 150).flat_map(|_| [0.5, random.f64().powi(4)].map(T::from_unit)).collect();
    let picture =
        Picture { size: [200, 150], channels: 2, content: Content::Color, samples: leaves };
    let passing = |level: &Picture<T>| {
        let alphas = level.samples.iter().skip(1).step_by(2);
        alphas.filter(|&&alpha| f64::from(alpha.into()) / T::UNIT >= 0.5).count() as f64 * 2.0
            / level.samples.len() as f64
    };
    let [plain, kept] =
        [None, Some(0.5)].map(|alpha_test| picture.levels(Mips { alpha_test, ..Mips::default() }));
    assert!(passing(&plain[3]) < 0.01 && passing(&picture) > 0.15);
    assert!(kept[1..5].iter().all(|level| (passing(level) - passing(&picture)).abs() < 0.06));
    assert!((passing(&kept[1]) - passing(&picture)).abs() < 0.005);
}

#[test]
fn cut_outs_keep_their_coverage_on_request() {
    keeps_coverage::<u8>();
    keeps_coverage::<u16>();
    keeps_coverage::<f32>();
}

#[test]
fn normals_are_the_direction_of_their_mean() {
    let normals = [DVec3::new(0.6, 0.0, 0.8), DVec3::new(0.0, -0.8, 0.6)];
    let (mean, mips) = ((normals[0] + normals[1]).normalize(), Mips::from(Content::Normals));
    let floats = mips.build(Image::new(2, 1, &normals.map(|it| it.as_vec3().to_array()))).unwrap();
    assert!(mean.as_vec3().abs_diff_eq([floats[0], floats[1], floats[2]].into(), 1e-6));

    let encode = |it: DVec3| it.to_array().map(|c| ((c + 1.0) * 32_767.5).round() as u16);
    let [three, two] = [
        mips.build(Image::new(2, 1, &normals.map(encode))),
        mips.build(Image::new(2, 1, &normals.map(encode).map(|[x, y, _]| [x, y]))),
    ];
    for chain in [three.unwrap(), two.unwrap()] {
        assert!(chain.iter().zip(encode(mean)).all(|(got, expected)| got.abs_diff(expected) <= 1));
    }
    assert_eq!(
        mips.build(Image::new(2, 1, &[[1.0f32, 0.0, 0.0], [-1.0, 0.0, 0.0]])).unwrap(),
        [0.0, 0.0, 1.0]
    );
}

#[test]
fn a_full_chain_adds_about_a_third() {
    let pixels = vec![[0u8; 1]; 256 * 256];
    let added = Mips::from(Content::Data).build(Image::new(256, 256, &pixels)).unwrap().len();
    assert_eq!(added, (256 * 256 - 1) / 3);
}
