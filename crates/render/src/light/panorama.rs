//! An image of all directions, blurred beforehand for each roughness.

use crate::Error;
use gmath::simd::{IntLanes, Lanes, V3, V4};
use gmath::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use texel::{Content, Environment, Image, Sampler};

/// The maps are for roughnesses from 0 to 1 in this many steps, and then one is for matte surfaces.
const STEPS: usize = 5;
const MAPS: usize = STEPS + 2;

/// For each map, its greatest side, and how many lookups each of its points is the mean of.
const DETAIL: [(usize, usize); MAPS] =
    [(2049, 1), (65, 48), (33, 192), (17, 384), (17, 384), (17, 384), (17, 384)];

/// The light of a place, from a photograph of all directions.
///
/// ```
/// let (sky, ground) = ([0.5, 1.0, 4.0], [0.25; 3]);
/// let outdoors = render::Panorama::new([2, 2], &[sky, sky, ground, ground])?;
/// let environment = render::Environment::Panorama(outdoors.into());
/// # Ok::<(), render::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Panorama {
    /// Each map is an octahedron, unfolded into a square with points right on its edges.
    points: Vec<[f32; 4]>,
    starts: [u32; MAPS],
    sides: [u32; MAPS],
}

impl Panorama {
    /// From linear RGB by longitude and latitude, with the zenith at the top and -Z in the middle.
    /// What is negative or not a number counts as black.
    ///
    /// # Errors
    ///
    /// If the size is not that of `pixels`, or is past the limit of textures.
    pub fn new([width, height]: [u32; 2], pixels: &[[f32; 3]]) -> Result<Self, Error> {
        let sound = |pixel: &[f32; 3]| pixel.map(|it| if it > 0.0 { it.min(1e8) } else { 0.0 });
        let pixels = Vec::from_par_iter(pixels.par_iter().map(sound));
        let source = Environment::lat_long(Image::new(width, height, &pixels), Content::Color)?;
        let texel_area = TAU * PI / (width as f32 * height as f32);
        let mut panorama = Self { points: Vec::new(), starts: [0; MAPS], sides: [0; MAPS] };
        for (map, (most, count)) in DETAIL.into_iter().enumerate() {
            let side = most.min((width as usize + 1).max(33) | 1);
            let lobe = lobe(map, count, 4.0 * PI / (side * side) as f32, texel_area);
            let weights =
                Vec::from_iter(lobe.iter().map(|it| if map > STEPS { 1.0 } else { it.z }));
            let row = |y: usize| {
                let around = |x: usize| {
                    let axis =
                        unfolded(Vec2::new(x as f32, y as f32) * (2.0 / (side - 1) as f32) - 1.0);
                    let (across, up) = axis.any_orthonormal_pair();
                    lobe.iter().map(move |it| (across * it.x + up * it.y + axis * it.z, it.w))
                };
                let (lookups, mut found) = (
                    Vec::from_iter((0..side).flat_map(around)),
                    vec![Vec4::ZERO; side * lobe.len()],
                );
                source.sample_all_levels(&Sampler::TRILINEAR, &lookups, &mut found);
                let sum = |own: &[Vec4]| {
                    own.iter().zip(&weights).map(|(it, weight)| it.with_w(1.0) * weight).sum()
                };
                Vec::from_iter(
                    found.chunks(lobe.len()).map(sum).map(|sum: Vec4| (sum / sum.w).to_array()),
                )
            };
            (panorama.starts[map], panorama.sides[map]) =
                (panorama.points.len() as u32, side as u32);
            panorama.points.par_extend((0..side).into_par_iter().flat_map_iter(row));
        }
        Ok(panorama)
    }

    #[inline(always)]
    pub(super) fn blurred<L: Lanes>(&self, direction: V3<L>, roughness: L) -> V3<L> {
        let (place, level) = (folded(direction), roughness.saturate() * STEPS as f32);
        let sharper = level.floor().min(STEPS as f32 - 1.0);
        let [low, high] =
            [self.read(place, sharper.to_int()), self.read(place, sharper.to_int() + 1)];
        low.lerp(high, level - sharper)
    }

    #[inline(always)]
    pub(super) fn diffused<L: Lanes>(&self, normal: V3<L>) -> V3<L> {
        self.read(folded(normal), L::Int::splat(MAPS as i32 - 1))
    }

    #[inline(always)]
    fn read<L: Lanes>(&self, [x, y]: [L; 2], map: L::Int) -> V3<L> {
        let side = lanes_of::<L>(&self.sides).permute(map);
        let last = side.to_float() - 1.0;
        let (x, y) = (x * last, y * last);
        let (left, top) = (x.floor().min(last - 1.0), y.floor().min(last - 1.0));
        let first = top.to_int() * side + left.to_int() + lanes_of::<L>(&self.starts).permute(map);
        let upper = self.at::<L>(first).lerp(self.at(first + 1), x - left);
        upper.lerp(self.at::<L>(first + side).lerp(self.at(first + side + 1), x - left), y - top)
    }

    #[inline(always)]
    fn at<L: Lanes>(&self, index: L::Int) -> V3<L> {
        V4::from_array(L::gather_rows(&self.points, index)).truncate()
    }
}

#[inline(always)]
fn lanes_of<L: Lanes>(values: &[u32; MAPS]) -> L::Int {
    let mut padded = [0; gmath::simd::LANES];
    padded[..MAPS].copy_from_slice(values);
    L::Int::load_unsigned(&padded)
}

/// Directions around +Z that are as dense as a map's lobe is strong, each with the mip level of the
/// source whose texels are as large as the gaps between them, or as the map's own.
fn lobe(map: usize, count: usize, point_area: f32, texel_area: f32) -> Vec<Vec4> {
    let squared = |it: f32| it * it;
    let alpha_2 = squared(squared(map as f32 / STEPS as f32));
    let direction = |i: usize| {
        let share = (i as f32 + 0.5) / count as f32;
        let (cosine, density) = if map > STEPS {
            ((1.0 - share).sqrt(), (1.0 - share).sqrt() / PI)
        } else {
            // A facet's squared cosine; the light is twice as far from the axis.
            let facet = (1.0 - share) / (1.0 + (alpha_2 - 1.0) * share);
            (2.0 * facet - 1.0, alpha_2 / (4.0 * PI * squared(facet * (alpha_2 - 1.0) + 1.0)))
        };
        let area =
            if map == 0 { point_area } else { point_area.max(3.0 / (density * count as f32)) };
        let (sin, cos) = libm::sincosf(2.399_963 * i as f32);
        let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
        Vec4::new(sine * cos, sine * sin, cosine, 0.5 * libm::log2f(area / texel_area))
    };
    (0..count).map(direction).filter(|it| it.z > 0.0).collect()
}

/// From -1..=1 on both axes, with the zenith in the middle.
fn unfolded(place: Vec2) -> Vec3 {
    let height = 1.0 - place.x.abs() - place.y.abs();
    let flat = place + height.min(0.0) * place.signum();
    Vec3::new(flat.x, height, flat.y).normalize()
}

/// The other way, but to 0..=1.
#[inline(always)]
fn folded<L: Lanes>(direction: V3<L>) -> [L; 2] {
    let on_face = direction * (direction.x.abs() + direction.y.abs() + direction.z.abs()).recip();
    let (mut place, beyond) = ([on_face.x, on_face.z], (-on_face.y).max(0.0));
    for along in &mut place {
        *along =
            (*along + L::select(along.less(0.0), -beyond, beyond)).mul_add(0.5, 0.5).saturate();
    }
    place
}
