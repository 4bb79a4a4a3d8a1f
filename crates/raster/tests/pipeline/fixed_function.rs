//! Random draws with random settings, against a model that draws one sample at a time.

use crate::support::*;
use fastrand::Rng;
use raster::gmath::{Vec4, simd::*};
use raster::*;

const SIZE: [u32; 2] = [100, 70];
const BACKGROUND: Vec4 = Vec4::new(0.25, 0.5, 0.125, 0.75);

/// Triangles of one depth and colour each, which also write their number. With `HOLES` they
/// discard every fourth diagonal of pixels.
struct Facets<const HOLES: bool>(Probe);

macro_rules! facets {
    ($holes:literal, $outputs:ty, |$input:ident| $shade:expr) => {
        impl Shader for Facets<$holes> {
            type Varyings<L: Lanes> = (Flat<V4<L>>, Id<L>);
            type Outputs<L: Lanes> = $outputs;

            inlined! {
                fn vertex_count(&self) -> usize {
                    self.0.positions.len()
                }

                fn vertex<L: Lanes>(&self, of: Vertices<L>) -> (V4<L>, Self::Varyings<L>) {
                    (of.load(&self.0.positions), (Flat(of.load(&self.0.colors)), of.index()))
                }

                fn fragment<L: Lanes>(&self, $input: Fragments<L, Self::Varyings<L>>) -> $outputs {
                    $shade
                }
            }
        }
    };
}

facets!(false, (V4<L>, Id<L>), |input| (input.varyings.0.0, input.varyings.1));
facets!(true, Discarding<L, (V4<L>, Id<L>)>, |input| Discarding {
    kept: !((input.position.x.to_int() + input.position.y.to_int()) & 3).equals(0),
    outputs: (input.varyings.0.0, input.varyings.1),
});

struct Case {
    /// Corners in 1/256 of a pixel from the viewport's corner, depth and colour.
    triangles: Vec<([[i64; 2]; 3], f32, Vec4)>,
    shaders: (Facets<false>, Facets<true>),
    holes: bool,
    viewport: Rect,
    scissor: Rect,
    cull: Cull,
    depth_test: Compare,
    depth_write: bool,
    bias: f32,
    stencil: Option<[Stencil; 2]>,
    blend: Option<Blend>,
    alpha_to_coverage: bool,
}

/// `usual` most of the time, so that the pipeline's short cuts are taken too.
fn mostly<T: Copy>(random: &mut Rng, usual: T, others: &[T]) -> T {
    if random.u8(..3) == 0 { others[random.usize(..others.len())] } else { usual }
}

fn any_compare(random: &mut Rng) -> Compare {
    use Compare::*;
    [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always][random.usize(..8)]
}

fn any_stencil(random: &mut Rng) -> Stencil {
    use StencilOp::*;
    let all =
        [Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap];
    let [fail, depth_fail, pass] = [(); 3].map(|()| all[random.usize(..8)]);
    let [read_mask, write_mask] = [(); 2].map(|()| mostly(random, 255, &[1, 6, 0xf0]));
    let (compare, reference) = (any_compare(random), [0, 1, 2, 255][random.usize(..4)]);
    Stencil { compare, reference, read_mask, write_mask, fail, depth_fail, pass }
}

fn any_equation(random: &mut Rng) -> Equation {
    use {Equation::*, Factor::*};
    let plain = [Zero, One, Source, SourceAlpha, Destination, DestinationAlpha, Constant];
    let rest = [OneMinusSource, OneMinusSourceAlpha, OneMinusDestination, OneMinusDestinationAlpha];
    let all = [&plain[..], &rest, &[OneMinusConstant]].concat();
    let [a, b] = [(); 2].map(|()| all[random.usize(..all.len())]);
    [Add(a, b), Add(b, a), Subtract(a, b), ReverseSubtract(a, b), Min, Max][random.usize(..6)]
}

impl Case {
    fn random(random: &mut Rng) -> Self {
        // Sides that are powers of two let corners reach the grid unrounded.
        let small = Rect { x: random.i32(-20..60), y: random.i32(-20..50), width: 64, height: 32 };
        let all = Rect { x: 0, y: 0, width: 128, height: 128 };
        let viewport = mostly(random, all, &[small]);
        let color = |random: &mut Rng| Vec4::from([(); 4].map(|()| random.f32()));
        let triangles = Vec::from_iter((0..random.usize(1..20)).map(|_| {
            let (reach, center) = (256 * [3, 20, 400][random.usize(..3)], 256 * 100);
            let center = [(); 2].map(|()| random.i64(0..center));
            let corners = [(); 3].map(|()| center.map(|c| (c + random.i64(-reach..reach)) & !15));
            (corners, f32::from(random.u8(1..7)) / 8.0, color(random))
        }));
        let probe = || {
            let size = [viewport.width, viewport.height];
            let corners = triangles.iter().flat_map(|&(corners, depth, color)| {
                corners.map(|[x, y]| {
                    (at_pixel(size, x as f32 / 256.0, y as f32 / 256.0, depth), color)
                })
            });
            let (positions, colors) = corners.unzip();
            Probe { positions, colors, show: Show::Color }
        };
        let [color_equation, alpha] = [(); 2].map(|()| any_equation(random));
        let blend = Blend { color: color_equation, alpha, constant: color(random) };
        let (compare, stencil) = (any_compare(random), [(); 2].map(|()| any_stencil(random)));
        let part = Rect { x: random.i32(-9..60), y: random.i32(-9..40), width: 51, height: 43 };
        Self {
            shaders: (Facets(probe()), Facets(probe())),
            triangles,
            holes: random.u8(..6) == 0,
            viewport,
            scissor: mostly(random, all, &[part]),
            cull: mostly(random, Cull::None, &[Cull::Clockwise, Cull::CounterClockwise]),
            depth_test: mostly(random, Compare::Greater, &[compare]),
            depth_write: random.u8(..5) != 0,
            bias: mostly(random, 0.0, &[0.125, -0.0625]),
            stencil: mostly(random, None, &[Some(stencil)]),
            blend: mostly(random, None, &[Some(blend), Some(Blend::ALPHA)]),
            alpha_to_coverage: random.u8(..8) == 0,
        }
    }

    fn draw(&self) -> Draw<'_> {
        let mut draw = match self.holes {
            false => Draw::in_order(&self.shaders.0, Topology::Triangles),
            true => Draw::in_order(&self.shaders.1, Topology::Triangles),
        };
        draw = draw.viewport(self.viewport).scissor(self.scissor).cull(self.cull);
        draw = draw.depth_test(self.depth_test).depth_write(self.depth_write);
        draw = self.stencil.map_or(draw, |[front, back]| draw.stencil_by_winding(front, back));
        draw = self.blend.map_or(draw, |blend| draw.blend(blend)).depth_bias(self.bias, 1.0);
        if self.alpha_to_coverage { draw.alpha_to_coverage() } else { draw }
    }

    /// Draws on the sample at `place` in `pixel`, which takes an alpha above `threshold` to cover.
    fn model(&self, pixel: [i64; 2], place: [u8; 2], threshold: f32, sample: &mut Sample) {
        let holds = |Rect { x, y, width, height }| {
            (0..width.into()).contains(&(pixel[0] - i64::from(x)))
                && (0..height.into()).contains(&(pixel[1] - i64::from(y)))
        };
        let is_hole = self.holes && (pixel[0] + pixel[1]) % 4 == 0;
        if !holds(self.viewport) || !holds(self.scissor) || is_hole {
            return;
        }
        let corner = [self.viewport.x, self.viewport.y].map(i64::from);
        let point = [0, 1].map(|i| 256 * (pixel[i] - corner[i]) + 16 * i64::from(place[i]));
        for (first_vertex, &(corners, depth, color)) in (0..).step_by(3).zip(&self.triangles) {
            let [a, b, c] = corners;
            let clockwise = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
            let culled = if clockwise { Cull::Clockwise } else { Cull::CounterClockwise };
            let too_faint = self.alpha_to_coverage && color.w <= threshold;
            if self.cull == culled || too_faint || !covers(corners, point) {
                continue;
            }
            let mut passes = compares(self.depth_test, depth + self.bias, sample.depth);
            if let Some(faces) = self.stencil {
                passes = stencil(faces[usize::from(clockwise)], passes, &mut sample.stencil);
            }
            if passes {
                sample.depth = if self.depth_write { depth + self.bias } else { sample.depth };
                sample.color = self.blend.map_or(color, |it| blended(it, color, sample.color));
                sample.id = first_vertex;
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Sample {
    color: Vec4,
    id: u32,
    depth: f32,
    stencil: u8,
}

fn compares<T: PartialOrd>(compare: Compare, new: T, stored: T) -> bool {
    match compare {
        Compare::Never => false,
        Compare::Less => new < stored,
        Compare::Equal => new == stored,
        Compare::LessOrEqual => new <= stored,
        Compare::Greater => new > stored,
        Compare::NotEqual => new != stored,
        Compare::GreaterOrEqual => new >= stored,
        Compare::Always => true,
    }
}

fn stencil(rule: Stencil, depth_passes: bool, stored: &mut u8) -> bool {
    let passes = compares(rule.compare, rule.reference & rule.read_mask, *stored & rule.read_mask);
    let operation = match (passes, depth_passes) {
        (false, _) => rule.fail,
        (true, false) => rule.depth_fail,
        (true, true) => rule.pass,
    };
    let new = match operation {
        StencilOp::Keep => *stored,
        StencilOp::Zero => 0,
        StencilOp::Replace => rule.reference,
        StencilOp::Invert => !*stored,
        StencilOp::IncrementClamp => stored.saturating_add(1),
        StencilOp::DecrementClamp => stored.saturating_sub(1),
        StencilOp::IncrementWrap => stored.wrapping_add(1),
        StencilOp::DecrementWrap => stored.wrapping_sub(1),
    };
    *stored = (new & rule.write_mask) | (*stored & !rule.write_mask);
    passes && depth_passes
}

/// On a target of bytes, which holds 0 to 1.
fn blended(blend: Blend, source: Vec4, destination: Vec4) -> Vec4 {
    let factor = |factor| match factor {
        Factor::Zero => Vec4::ZERO,
        Factor::One => Vec4::ONE,
        Factor::Source => source,
        Factor::OneMinusSource => 1.0 - source,
        Factor::SourceAlpha => Vec4::splat(source.w),
        Factor::OneMinusSourceAlpha => Vec4::splat(1.0 - source.w),
        Factor::Destination => destination,
        Factor::OneMinusDestination => 1.0 - destination,
        Factor::DestinationAlpha => Vec4::splat(destination.w),
        Factor::OneMinusDestinationAlpha => Vec4::splat(1.0 - destination.w),
        Factor::Constant => blend.constant,
        Factor::OneMinusConstant => 1.0 - blend.constant,
    };
    let solve = |equation| match equation {
        Equation::Add(a, b) => source * factor(a) + destination * factor(b),
        Equation::Subtract(a, b) => source * factor(a) - destination * factor(b),
        Equation::ReverseSubtract(a, b) => destination * factor(b) - source * factor(a),
        Equation::Min => source.min(destination),
        Equation::Max => source.max(destination),
    };
    solve(blend.color).with_w(solve(blend.alpha).w).clamp(Vec4::ZERO, Vec4::ONE)
}

#[test]
fn every_mix_of_settings_gives_what_drawing_each_triangle_in_turn_would() {
    let (count, mut rasterizer) = ((SIZE[0] * SIZE[1]) as usize, Rasterizer::new());
    for seed in 0..120 {
        let (random, samples) = (&mut Rng::with_seed(seed), ALL_SAMPLES[seed as usize % 4]);
        let cases = Vec::from_iter((0..8).map(|_| Case::random(random)));
        let clear_depth = mostly(random, 0.0, &[0.5, 1.0]);
        let (mut colors, mut ids) = (vec![[0; 4]; count], vec![0; count]);
        let (mut depths, mut stencils) = (vec![9.0; count], vec![9; count]);
        let target = Target::new(SIZE[0], SIZE[1]).rgba8(&mut colors).ids(&mut ids);
        let target = target.depth(&mut depths).stencil(&mut stencils).samples(samples);
        let target = target.background(BACKGROUND).clear_depth(clear_depth);
        rasterizer.render(target, &Vec::from_iter(cases.iter().map(Case::draw))).unwrap();

        for index in 0..count {
            let pixel = [index % SIZE[0] as usize, index / SIZE[0] as usize].map(|it| it as i64);
            let all = Vec::from_iter(samples.positions().iter().enumerate().map(|(i, &place)| {
                let threshold = (i as f32 + 0.5) / samples.count() as f32;
                let mut sample =
                    Sample { color: BACKGROUND, id: Target::NO_ID, depth: clear_depth, stencil: 0 };
                cases.iter().for_each(|case| case.model(pixel, place, threshold, &mut sample));
                sample
            }));
            let mean = all.iter().map(|it| it.color).sum::<Vec4>() * 255.0 / all.len() as f32;
            let (color, first) = (Vec4::from(colors[index].map(f32::from)), all[0]);
            assert_eq!(
                (ids[index], depths[index], stencils[index]),
                (first.id, first.depth, first.stencil),
                "seed {seed}, {pixel:?}"
            );
            assert!(color.abs_diff_eq(mean, 0.51), "seed {seed}, {pixel:?}: {color} {mean}");
        }
    }
}
