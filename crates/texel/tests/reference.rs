//! Mip chains and lookups against plain f64 arithmetic.

use fastrand::Rng;
use texel::gmath::glam::{DVec2, DVec4};
use texel::gmath::{Vec2, Vec4};
use texel::{Channels, Error, Filter, Lookup, Sampler, Texture, Wrap};

const CHANNELS: [Channels; 3] = [Channels::Color, Channels::ColorAndData, Channels::Data];
const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp];
const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];

fn decode(pixel: [u8; 4], channels: Channels) -> DVec4 {
    let unit = DVec4::from(pixel.map(f64::from)) / 255.0;
    let curve = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    if channels == Channels::Data { unit } else { unit.truncate().map(curve).extend(unit.w) }
}

fn encode(linear: DVec4, channels: Channels) -> DVec4 {
    let curve = |c: f64| if c <= 0.0031308 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    255.0
        * if channels == Channels::Data {
            linear
        } else {
            linear.truncate().map(curve).extend(linear.w)
        }
}

fn noise(rng: &mut Rng, width: u32, height: u32) -> Vec<[u8; 4]> {
    (0..width * height).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..16), rng.u8(1..)]).collect()
}

/// Averages by the area that each texel shares with each of the smaller image.
fn shrink(image: &[DVec4], from: [u32; 2], to: [u32; 2]) -> Vec<DVec4> {
    let overlaps = |axis: usize, i: u32| {
        let step = f64::from(from[axis]) / f64::from(to[axis]);
        let (start, end) = (f64::from(i) * step, f64::from(i + 1) * step);
        let sources = start as u32..from[axis].min(end.ceil() as u32);
        sources.map(move |j| (j, (end.min(f64::from(j + 1)) - start.max(f64::from(j))) / step))
    };
    let texel = |i: u32| {
        let row = |(y, tall): (u32, f64)| {
            overlaps(0, i % to[0])
                .map(move |(x, wide)| image[(y * from[0] + x) as usize] * wide * tall)
        };
        overlaps(1, i / to[0]).flat_map(row).sum()
    };
    (0..to[0] * to[1]).map(texel).collect()
}

#[test]
fn every_level_is_the_rounded_average_by_area() {
    let mut rng = Rng::with_seed(1);
    let mut sizes = vec![[1, 1], [1, 300], [300, 1], [64, 512], [33, 511], [65, 257], [3, 1023]];
    sizes.extend((0..12).map(|_| [rng.u32(1..150), rng.u32(1..600)]));
    for ([width, height], channels) in sizes.into_iter().zip(CHANNELS.into_iter().cycle()) {
        let pixels = noise(&mut rng, width, height);
        let texture = Texture::new(width, height, &pixels, channels).unwrap();
        assert_eq!(texture.level_count() as u32, width.max(height).ilog2() + 1);
        assert_eq!(texture.level(0).unwrap().pixels(), pixels);

        let weight = |it: DVec4| {
            DVec4::splat(if channels == Channels::Color { it.w } else { 1.0 }).with_w(1.0)
        };
        let linear = pixels.iter().map(|&pixel| decode(pixel, channels));
        let (mut exact, mut size) =
            (Vec::from_iter(linear.map(|it| it * weight(it))), [width, height]);
        for number in 1..texture.level_count() {
            let (level, half) =
                (texture.level(number).unwrap(), size.map(|side| (side / 2).max(1)));
            (exact, size) = (shrink(&exact, size, half), half);
            assert_eq!(level.size(), size);
            for (actual, &sum) in level.pixels().into_iter().zip(&exact) {
                let error =
                    encode(sum / weight(sum), channels) - DVec4::from(actual.map(f64::from));
                assert!(
                    error.abs().max_element() <= 0.55,
                    "{width}x{height} level {number}: {error}"
                );
            }
        }
    }
}

#[test]
fn transparent_texels_lend_no_colour_but_keep_their_own() {
    let (red, clear_green) = ([255, 0, 0, 255], [0, 255, 0, 0]);
    let pixels = [red, clear_green, clear_green, clear_green];
    let texture = Texture::new(4, 1, &pixels, Channels::Color).unwrap();
    assert_eq!(texture.level(1).unwrap().pixels(), [[255, 0, 0, 128], clear_green]);
}

/// The Vulkan specification's "Texel Filtering", on the stored levels.
fn reference(texture: &Texture, channels: Channels, sampler: Sampler, lookup: Lookup) -> DVec4 {
    let full = Vec2::from(texture.level(0).unwrap().size().map(|side| side as f32)).as_dvec2();
    let stretch = |step: Vec2| (step.as_dvec2() * full).length();
    let tall = stretch(lookup.dx) < stretch(lookup.dy);
    let (long, short) = if tall { (lookup.dy, lookup.dx) } else { (lookup.dx, lookup.dy) };
    let most = f64::from(sampler.anisotropy.clamp(1, 16));
    let ratio = (stretch(long) / stretch(short).max(1.0)).clamp(1.0, most);
    let (lambda, probes) = ((stretch(long) / ratio).log2(), ratio.ceil());
    let filter = if stretch(long) <= 1.0 { sampler.magnify } else { sampler.minify };
    let probe = |level: f64, uv: DVec2| -> DVec4 {
        let level = texture.level((level as usize).min(texture.level_count() - 1)).unwrap();
        let taps = |axis: usize| {
            let side = i64::from(level.size()[axis]);
            let wrap = |i: i64| match sampler.wrap[axis] {
                Wrap::Repeat => i.rem_euclid(side),
                Wrap::Mirror => i.rem_euclid(2 * side).min(2 * side - 1 - i.rem_euclid(2 * side)),
                Wrap::Clamp => i.clamp(0, side - 1),
            };
            let at = uv[axis] * side as f64;
            let at = if filter == Filter::Nearest { at.floor() } else { at - 0.5 };
            let (first, fraction) = (at.floor() as i64, at - at.floor());
            [(wrap(first) as usize, 1.0 - fraction), (wrap(first + 1) as usize, fraction)]
        };
        let texel = |x: usize, y| decode(level.rows().nth(y).unwrap()[x], channels);
        taps(1).into_iter().flat_map(|(y, b)| taps(0).map(|(x, a)| texel(x, y) * a * b)).sum()
    };
    let in_level = |level: f64| {
        let place = |i: u8| long.as_dvec2() * (f64::from(i) / (probes + 1.0) - 0.5);
        let all = (1..=probes as u8).map(|i| probe(level, lookup.uv.as_dvec2() + place(i)));
        all.sum::<DVec4>() / probes
    };
    let level = lambda.max(0.0);
    match sampler.levels {
        None => in_level(0.0),
        Some(Filter::Nearest) => in_level((level + 0.5).ceil() - 1.0),
        Some(Filter::Linear) => {
            in_level(level.floor()).lerp(in_level(level.floor() + 1.0), level.fract())
        }
    }
}

#[test]
fn every_sampler_follows_the_vulkan_formulas() {
    let mut rng = Rng::with_seed(2);
    for channels in CHANNELS.into_iter().cycle().take(300) {
        let (width, height) = (rng.u32(1..40), rng.u32(1..40));
        let texture =
            Texture::new(width, height, &noise(&mut rng, width, height), channels).unwrap();
        let sampler = Sampler {
            magnify: FILTERS[rng.usize(..2)],
            minify: FILTERS[rng.usize(..2)],
            levels: FILTERS.get(rng.usize(..3)).copied(),
            wrap: [WRAPS[rng.usize(..3)], WRAPS[rng.usize(..3)]],
            anisotropy: [0, 1, 3, 16, 200][rng.usize(..5)],
        };
        let lookups = Vec::from_iter((0..rng.usize(1..70)).map(|_| {
            let reach = (rng.f32() * -9.0 + 2.0).exp2();
            let mut vector = |scale: f32| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * scale;
            Lookup { uv: vector(6.0), dx: vector(reach), dy: vector(reach) }
        }));
        let mut colors = vec![Vec4::ZERO; lookups.len()];
        texture.sample_all(sampler, &lookups, &mut colors);
        for (&lookup, color) in lookups.iter().zip(colors) {
            let expected = reference(&texture, channels, sampler, lookup);
            assert!(
                color.as_dvec4().abs_diff_eq(expected, 3e-5),
                "{sampler:?} {lookup:?}: {color} {expected}"
            );
            assert_eq!(texture.sample(sampler, lookup), color, "a lane depends on its neighbours");
        }
    }
}

#[test]
fn coordinates_at_the_limits_follow_the_wrap_rule() {
    let ramp = [0, 1, 2, 3, 4].map(|x| [x; 4]);
    let texture = Texture::new(5, 1, &ramp, Channels::Data).unwrap();
    let points = [1.0, -1e-9, -1.25, 1e9, f32::NAN, f32::INFINITY];
    let expected = [[0, 4, 3, 0, 0, 0], [4, 0, 3, 0, 0, 0], [4, 0, 0, 4, 0, 4]];
    for (wrap, expected) in WRAPS.into_iter().zip(expected) {
        let at = |u| texture.sample(Sampler::NEAREST.wrapping(wrap), Lookup::at(Vec2::new(u, u)));
        assert_eq!(points.map(|u| (at(u).x * 255.0).round() as u8), expected, "{wrap:?}");
    }
}

#[test]
fn wild_derivatives_still_give_the_texture_s_colour() {
    let texture = Texture::new(9, 4, &[[255, 0, 255, 255]; 36], Channels::Color).unwrap();
    let wild = [0.0, 1e-40, 1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    for (a, b) in wild.into_iter().flat_map(|a| wild.map(|b| (a, b))) {
        let lookup = Lookup { uv: Vec2::new(a, b), dx: Vec2::new(a, b), dy: Vec2::splat(b) };
        for sampler in [Sampler::TRILINEAR, Sampler::ANISOTROPIC] {
            let color = texture.sample(sampler, lookup);
            assert!(color.abs_diff_eq(Vec4::new(1.0, 0.0, 1.0, 1.0), 1e-6), "{lookup:?}: {color}");
        }
    }
}

#[test]
fn impossible_images_are_errors() {
    let make =
        |width, height| Texture::new(width, height, &[[0; 4]; 6], Channels::Color).unwrap_err();
    assert_eq!(make(0, 6), Error::Size { width: 0, height: 6 });
    assert_eq!(make(1, 16_385), Error::Size { width: 1, height: 16_385 });
    assert_eq!(make(2, 2), Error::PixelCount { expected: 4, actual: 6 });
}
