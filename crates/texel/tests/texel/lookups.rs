use crate::support::*;
use fastrand::Rng;
use texel::gmath::glam::{DMat2, DVec2, DVec4};
use texel::gmath::{Vec2, Vec4};
use texel::*;

const FILTERS: [Filter; 4] = [Filter::Nearest, Filter::Linear, Filter::BSpline, Filter::CatmullRom];

/// The weight of a texel that is so far away. The cubics are Mitchell and Netravali's family.
fn kernel(filter: Filter, x: f64) -> f64 {
    let (b, c) = if filter == Filter::BSpline { (1.0, 0.0) } else { (0.0, 0.5) };
    let cubic = |terms: [f64; 4]| terms.iter().fold(0.0, |sum, term| sum * x.abs() + term) / 6.0;
    match (filter, x.abs()) {
        (Filter::Nearest, _) => f64::from((-0.5..0.5).contains(&x)),
        (Filter::Linear, x) => (1.0 - x).max(0.0),
        (_, ..1.0) => {
            cubic([12.0 - 9.0 * b - 6.0 * c, -18.0 + 12.0 * b + 6.0 * c, 0.0, 6.0 - 2.0 * b])
        }
        (_, ..2.0) => {
            cubic([-b - 6.0 * c, 6.0 * b + 30.0 * c, -12.0 * b - 48.0 * c, 8.0 * b + 24.0 * c])
        }
        _ => 0.0,
    }
}

struct Reference<T> {
    levels: Vec<Picture<T>>,
    sampler: Sampler,
}

impl<T: Number> Reference<T> {
    fn size(&self, level: usize) -> DVec2 {
        self.levels[level].size.map(f64::from).into()
    }

    /// The mean of the texels within `reach` of `uv`, by a weight of the way from each to there.
    fn mean(&self, level: usize, uv: DVec2, reach: DVec2, weight: impl Fn(DVec2) -> f64) -> DVec4 {
        let (picture, center) = (&self.levels[level], uv * self.size(level) - 0.5);
        let (first, last) = ((center - reach).floor(), (center + reach).ceil());
        let (mut sum, mut total) = (DVec4::ZERO, 0.0);
        for y in first.y as i64..=last.y as i64 {
            for x in first.x as i64..=last.x as i64 {
                let place = wrapped(x, picture.size[0], self.sampler.wrap[0]).zip(wrapped(
                    y,
                    picture.size[1],
                    self.sampler.wrap[1],
                ));
                let weight = weight(center - DVec2::new(x as f64, y as f64));
                sum += place.map_or(self.sampler.border.as_dvec4(), |(x, y)| picture.linear(x, y))
                    * weight;
                total += weight;
            }
        }
        sum / total
    }

    fn interpolated(&self, level: usize, uv: DVec2, filter: Filter) -> DVec4 {
        self.mean(level, uv, DVec2::splat(2.0), |way| kernel(filter, way.x) * kernel(filter, way.y))
    }

    /// The Vulkan specification's "Image Level(s) Selection", with a say in the share of the second.
    fn between_levels(
        &self,
        lambda: f64,
        share: impl Fn(f64) -> f64,
        value: impl Fn(usize) -> DVec4,
    ) -> DVec4 {
        let d = lambda.clamp(0.0, self.levels.len() as f64 - 1.0);
        match self.sampler.levels {
            Levels::Base => value(0),
            Levels::Nearest => value((d + 0.5).ceil() as usize - 1),
            Levels::Linear => value(d as usize).lerp(value(d.ceil() as usize), share(d.fract())),
        }
    }

    fn clamped(&self, lambda: f64) -> f64 {
        lambda.clamp(self.sampler.min_level.into(), self.sampler.max_level.into())
    }

    fn at_level(&self, uv: DVec2, lambda: f64) -> DVec4 {
        let lambda = self.clamped(lambda + f64::from(self.sampler.bias));
        let filter = if lambda <= 0.0 { self.sampler.magnify } else { self.sampler.minify };
        self.between_levels(lambda, |share| share, |level| self.interpolated(level, uv, filter))
    }

    fn sample(&self, lookup: Lookup) -> DVec4 {
        let (uv, [dx, dy]) =
            (lookup.uv.as_dvec2(), [lookup.dx, lookup.dy].map(|it| it.as_dvec2() * self.size(0)));
        let steps = DMat2::from_cols(dx, dy) * f64::from(self.sampler.bias).exp2();
        let spread = steps * steps.transpose();
        let way = DVec2::from_angle(
            0.5 * (2.0 * spread.x_axis.y).atan2(spread.x_axis.x - spread.y_axis.y),
        );
        let squares = [way, way.perp()].map(|way| way.dot(spread * way));
        match self.sampler.footprint {
            Footprint::Isotropic | Footprint::Anisotropic(..2) => {
                self.at_level(uv, dx.length().max(dy.length()).log2())
            }
            Footprint::Anisotropic(most) => self.in_a_row(uv, way, squares, most.min(16).into()),
            Footprint::Ewa => self.elliptical(uv, spread, squares),
        }
    }

    /// As docs/architecture.md has it.
    fn in_a_row(&self, uv: DVec2, way: DVec2, [long, short]: [f64; 2], most: f64) -> DVec4 {
        let lambda = self.clamped(0.5 * ((short.max(long / (most * most)) + 1.0) / 2.0).log2());
        let lambda = if self.sampler.levels == Levels::Base { 0.0 } else { lambda };
        let blur = 2.0 * 4f64.powf(lambda) - 2.0;
        let missing = (long.min((blur + 1.0) * most * most) - blur).max(0.0);
        let is_minified = long > 1.0 || self.sampler.min_level > 0.0;
        let filter = if is_minified { self.sampler.minify } else { self.sampler.magnify };
        let row = |level: usize| {
            let count =
                ((missing / (2.0 * 4f64.powi(level as i32)) + 1.0).sqrt() + 0.9).floor().min(most);
            let step = way * (missing / (count * count - 1.0).max(1.0)).sqrt() / self.size(0);
            let places = (0..count as u8).map(|i| uv + step * (f64::from(i) - (count - 1.0) / 2.0));
            places.map(|uv| self.interpolated(level, uv, filter)).sum::<DVec4>() / count
        };
        self.between_levels(lambda, |share| (4.0 * share - 1.5).clamp(0.0, 1.0), row)
    }

    /// Likewise.
    fn elliptical(&self, uv: DVec2, spread: DMat2, [long, short]: [f64; 2]) -> DVec4 {
        let least = if self.sampler.min_level > 0.0 {
            4f64.powf(self.sampler.min_level.into())
        } else {
            0.0
        };
        let (width, widest) = (
            short.max(long / 1024.0).max(least),
            4f64.powf(self.clamped(self.levels.len() as f64)),
        );
        let shrink = 0.25 * (widest / width).min(1.0);
        let level = ((width * shrink + 0.25) / (1.0 / 6.0 + 1.0 / 12.0)).clamp(1.0, widest).log(4.0)
            as usize;
        let level = level.min(self.levels.len() - 1);
        let scale = DMat2::from_diagonal(
            (self.size(level) / self.size(0)).map(|it| it.min(0.5f64.powi(level as i32))),
        );
        let aim = (spread + DMat2::IDENTITY * (width - short)) * shrink + DMat2::IDENTITY * 0.25;
        let mut own = scale * aim * scale - DMat2::IDENTITY / 12.0;
        own.y_axis.y = own.y_axis.y.max(1.0 / 6.0);
        own.x_axis.x = own.x_axis.x.max(own.x_axis.y.powi(2) / own.y_axis.y + 1.0 / 6.0);
        let (inverse, reach) = (
            (own * 7.36).inverse(),
            (DVec2::new(own.x_axis.x, own.y_axis.y) * 7.36).map(f64::sqrt),
        );
        let average = self.mean(level, uv, reach, |way| {
            ((-2.0 * way.dot(inverse * way)).exp() - (-2f64).exp()).max(0.0)
        });
        let share = (2.0 * long.max(least).sqrt() - 1.0).clamp(0.0, 1.0);
        self.interpolated(0, uv, self.sampler.magnify).lerp(average, share)
    }
}

fn any_sampler(random: &mut Rng) -> Sampler {
    let rows = Footprint::Anisotropic(any(random, &[0, 3, 16, 200]));
    let plain = Sampler {
        levels: any(random, &[Levels::Base, Levels::Nearest, Levels::Linear, Levels::Linear]),
        footprint: any(random, &[Footprint::Isotropic, rows, Footprint::Ewa]),
        wrap: [any(random, &WRAPS), any(random, &WRAPS)],
        border: Vec4::new(0.1, 0.9, 0.4, 0.6),
        ..Sampler::TRILINEAR
    };
    let filtered =
        Sampler { magnify: any(random, &FILTERS), minify: any(random, &FILTERS), ..plain };
    let (min_level, max_level) = (any(random, &[0.0, 0.8]), any(random, &[1.3, 99.0]));
    let biased = Sampler { bias: 4.0 * random.f32() - 2.0, min_level, max_level, ..filtered };
    any(random, &[plain, filtered, biased])
}

fn follows_the_formulas<T: Number>(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    for _ in 0..250 {
        let size = [random.u32(1..40), random.u32(1..40)];
        let (picture, sampler) = (Picture::<T>::noise(random, size), any_sampler(random));
        let texture = Texture::new(picture.image(), picture.content).unwrap();
        let reference = Reference { levels: picture.levels(picture.content.into()), sampler };
        let lookups = Vec::from_iter((0..random.usize(1..40)).map(|_| {
            let [long, short] = [(); 2].map(|()| (random.f32() * -9.0 + 2.0).exp2());
            let mut vector = |scale: f32| (Vec2::new(random.f32(), random.f32()) - 0.5) * scale;
            Lookup { uv: vector(3.0) + 0.5, dx: vector(long), dy: vector(short) }
        }));
        let at_levels = Vec::from_iter(lookups.iter().map(|it| (it.uv, 8.0 * random.f32() - 1.0)));
        let [mut colors, mut from_levels] = [(); 2].map(|()| vec![Vec4::ZERO; lookups.len()]);
        texture.sample_all(&sampler, &lookups, &mut colors);
        texture.sample_all_levels(&sampler, &at_levels, &mut from_levels);
        // EWA's weights are a polynomial within 3e-4 of the exponential.
        let tolerance = if sampler.footprint == Footprint::Ewa { 4e-4 } else { 1e-4 };
        for (i, (&lookup, &(uv, level))) in lookups.iter().zip(&at_levels).enumerate() {
            let expected = reference.sample(lookup);
            assert!(
                expected.abs_diff_eq(colors[i].as_dvec4(), tolerance),
                "{texture:?} {sampler:?} {lookup:?}: {} {expected}",
                colors[i]
            );
            let expected = reference.at_level(uv.as_dvec2(), level.into());
            assert!(
                expected.abs_diff_eq(from_levels[i].as_dvec4(), 1e-4),
                "{texture:?} {sampler:?} {uv} {level}"
            );
            assert_eq!(
                texture.sample(&sampler, lookup),
                colors[i],
                "a lane depends on its neighbours"
            );
            assert_eq!(texture.sample_level(&sampler, uv, level), from_levels[i]);
        }
    }
}

#[test]
fn every_sampler_follows_its_formulas_on_bytes() {
    (1..4).for_each(follows_the_formulas::<u8>);
}

#[test]
fn every_sampler_follows_its_formulas_on_shorts_and_floats() {
    follows_the_formulas::<u16>(4);
    follows_the_formulas::<f32>(5);
}

#[test]
fn coordinates_at_the_limits_follow_the_wrap_rule() {
    let texture =
        Texture::new(Image::new(5, 1, &[[0u8], [1], [2], [3], [4]]), Content::Data).unwrap();
    let points = [1.0, -1e-9, -1.25, 1e9, f32::NAN, f32::INFINITY];
    let expected = [[0, 4, 3, 0, 0, 0], [4, 0, 3, 0, 0, 0], [4, 0, 0, 4, 0, 4], [255; 6]];
    for (wrap, expected) in WRAPS.into_iter().zip(expected) {
        let sampler = Sampler { border: Vec4::ONE, ..Sampler::NEAREST.wrapping(wrap) };
        let at = |u| texture.sample(&sampler, Lookup::at(Vec2::new(u, 0.5)));
        assert_eq!(points.map(|u| (at(u).x * 255.0).round() as u8), expected, "{wrap:?}");
    }
}

#[test]
fn wild_numbers_still_give_the_texture_s_colour() {
    let (random, color) = (&mut Rng::with_seed(6), Vec4::new(1.0, 0.0, 1.0, 1.0));
    let wild = [
        0.0,
        0.3,
        1e-40,
        1e-19,
        7.0,
        -3e4,
        1e9,
        1e30,
        f32::MAX,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    for [width, height] in [[1, 1], [9, 4], [3000, 1], [2, 3000]] {
        let pixels = vec![[255u8, 0, 255, 255]; (width * height) as usize];
        let texture = Texture::new(Image::new(width, height, &pixels), Content::Color).unwrap();
        for round in 0..200 {
            let mut sampler = Sampler { border: color, ..any_sampler(random) };
            if round % 4 == 0 {
                [sampler.bias, sampler.min_level, sampler.max_level] =
                    [(); 3].map(|()| any(random, &wild));
            }
            let mut vector = || Vec2::new(any(random, &wild), any(random, &wild));
            let lookups = [(); 32].map(|()| Lookup { uv: vector(), dx: vector(), dy: vector() });
            let mut colors = [Vec4::NAN; 32];
            texture.sample_all(&sampler, &lookups, &mut colors);
            for (lookup, got) in lookups.into_iter().zip(colors) {
                assert!(got.abs_diff_eq(color, 1e-4), "{texture:?} {sampler:?} {lookup:?}: {got}");
                assert!(
                    texture.sample_level(&sampler, lookup.uv, lookup.dx.x).abs_diff_eq(color, 1e-4)
                );
            }
        }
    }
}

#[test]
fn an_opaque_texture_has_an_alpha_of_exactly_one() {
    let texture =
        Texture::new(Image::new(1024, 1024, &crate::plane::checker()), Content::Color).unwrap();
    let lookups = crate::plane::lookups(37);
    for sampler in [Sampler::BICUBIC, Sampler::TRILINEAR, Sampler::ANISOTROPIC, Sampler::EWA] {
        let mut colors = vec![Vec4::ZERO; lookups.len()];
        texture.sample_all(&sampler, &lookups, &mut colors);
        assert!(colors.iter().all(|color| color.w == 1.0), "{sampler:?}");
    }
}

#[test]
fn an_infinite_texel_does_not_reach_lookups_in_which_it_has_no_weight() {
    let texture = Texture::new(Image::new(2, 1, &[[3.0], [f32::INFINITY]]), Content::Data).unwrap();
    assert_eq!(texture.sample(&Sampler::TRILINEAR, Lookup::at(Vec2::new(0.25, 0.5))).x, 3.0);
}

#[test]
fn impossible_images_are_errors() {
    let make = |width, height, channels| {
        Texture::new(Image::interleaved(width, height, channels, &[0u8; 6]), Content::Normals)
            .unwrap_err()
    };
    assert_eq!(make(0, 6, 3), Error::Size { width: 0, height: 6 });
    assert_eq!(make(1, 16_385, 3), Error::Size { width: 1, height: 16_385 });
    assert_eq!(make(2, 2, 3), Error::Length { expected: 12, actual: 6 });
    assert_eq!([make(1, 1, 6), make(6, 1, 1)], [Error::Channels(6), Error::Channels(1)]);
    let result = Mips::default().build_into(Image::new(2, 2, &[[0u8]; 4]), &mut [0; 2]);
    assert_eq!(result, Err(Error::Length { expected: 1, actual: 2 }));
}
