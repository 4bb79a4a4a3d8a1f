//! A scene as the ray tracer's passes.

use crate::film::Pass;
use crate::shading::Shading;
use crate::show::heat;
use crate::stage::{Stage, is_glass};
use crate::survey::{LEAST_OPACITY, Survey};
use crate::tree::{OPAQUE, Piece, Tree};
use crate::{Error, RayCounts, Region, Settings};
use gmath::simd::V3;
use gmath::{Camera, Ray, Vec3, Vec4, normal_matrix};
use rayon::prelude::*;
use scene::{Alpha, Finish, Form, Material, Scene};
use std::ops::{Add, Mul};
use trace::{Cost, Hit, Look, Occlusion, Sampling, Whitted};

/// How far ambient light is shaded, as a share of the scene's size.
const OCCLUSION_REACH: f32 = 0.1;
const OCCLUSION_STRENGTH: f32 = 0.7;

fn look<'a>(scene: &'a Scene, piece: &'a Piece) -> Look<'a> {
    let plain = Look { material: scene.shapes[piece.shape].material as u32, ..Look::default() };
    match piece.form(scene) {
        Form::Mesh(it)
            if it.normals.len() + it.uvs.len() + it.second_uvs.len() + it.colors.len() > 0 =>
        {
            Look {
                triangles: &it.triangles,
                normals: &it.normals,
                uvs: &it.uvs,
                second_uvs: &it.second_uvs,
                tangents: &it.tangents,
                colors: &it.colors,
                ..plain
            }
        }
        _ => plain,
    }
}

/// Vertex data at a hit, if there is any.
fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    values: &[T],
    look: &Look,
    hit: &Hit,
) -> Option<T> {
    let [a, b, c] =
        look.triangles.get(hit.primitive as usize)?.map(|it| values.get(it as usize).copied());
    Some(a? * (1.0 - hit.u - hit.v) + b? * hit.u + c? * hit.v)
}

/// Through the centre of a pixel of a `region`, in a picture of this `size`.
fn central_ray(camera: &Camera, size: [u32; 2], region: &Region, pixel: [usize; 2]) -> Ray {
    let along = |axis: usize| {
        ((region.corner[axis] as usize + pixel[axis]) as f32 + 0.5) / size[axis] as f32
    };
    camera.ray(along(0), along(1))
}

/// Light must get out of solid glass again, whatever its material says of its back.
fn is_one_sided(material: &Material) -> bool {
    let is_thin = matches!(material.finish, Finish::Physical(it) if it.thickness == 0.0);
    !material.double_sided && (is_thin || !is_glass(material))
}

/// What decides whether a hit counts.
struct Sieve<'a> {
    stage: &'a Stage,
    looks: Vec<Look<'a>>,
}

impl<'a> Sieve<'a> {
    fn new(stage: &'a Stage, tree: &'a Tree) -> Self {
        Self { stage, looks: tree.pieces.iter().map(|piece| look(&stage.scene, piece)).collect() }
    }

    /// What blends counts if it is as opaque as `blended`.
    fn keeps(&self, hit: &Hit, sees_backs: bool, blended: f32) -> bool {
        let look = &self.looks[hit.geometry as usize];
        let material = &self.stage.scene.materials[look.material as usize];
        let cutoff = match material.alpha {
            _ if !hit.front && !sees_backs && is_one_sided(material) => return false,
            Alpha::Opaque => 0.0,
            Alpha::Mask(cutoff) => cutoff,
            Alpha::Blend => blended,
        };
        cutoff <= 0.0 || {
            let uvs =
                [look.uvs, look.second_uvs].map(|it| blend(it, look, hit).unwrap_or_default());
            let own = material.opacity * blend(look.colors, look, hit).map_or(1.0, |it| it.w);
            own * self.stage.palette.opacity_at(look.material as usize, uvs) >= cutoff
        }
    }
}

impl Tree {
    /// It is not tone mapped. Each hit gets `occlusion_rays`.
    pub(crate) fn color(
        &self,
        shading: &Shading,
        (settings, pass): (&Settings, &Pass),
        occlusion_rays: u32,
        pixels: &mut [[f32; 4]],
    ) -> Result<RayCounts, Error> {
        let (stage, sieve) = (shading.stage, Sieve::new(shading.stage, self));
        let (cut, sided) = (
            |_, hit: &Hit| sieve.keeps(hit, true, 0.0),
            |_, hit: &Hit| sieve.keeps(hit, false, 0.0),
        );
        let mut whitted = Whitted::new(&self.bvh, shading, &shading.lighting.lights);
        if stage.any_material(|it| matches!(it.alpha, Alpha::Mask(_))) {
            whitted.query = whitted.query.filter(&cut);
        }
        whitted.back_filter = stage.any_material(is_one_sided).then_some(&sided);
        (whitted.looks, whitted.background, whitted.round) =
            (&sieve.looks, Some(Vec4::ZERO), pass.round);
        (whitted.sampling, whitted.shadows) = (Sampling::Fixed(pass.samples), settings.shadows);
        let occlusion = Occlusion {
            rays: occlusion_rays,
            reach: OCCLUSION_REACH * stage.size,
            strength: OCCLUSION_STRENGTH,
            mask: OPAQUE,
        };
        whitted.occlusion = (occlusion_rays > 0).then_some(occlusion);
        let usual_depth =
            if stage.any_material(|it| it.alpha == Alpha::Blend) { 32 } else { whitted.max_depth };
        whitted.max_depth = settings.max_depth.unwrap_or(usual_depth);
        whitted.min_weight = settings.min_weight.unwrap_or(whitted.min_weight);
        Ok(whitted.render_region(
            &pass.camera,
            pass.size,
            [pass.region.corner, pass.region.size],
            pixels,
        )?)
    }

    /// Like [`color`](Self::color), for what the bounce with this `number` adds to those before it.
    pub(crate) fn bounce(
        &self,
        shading: &Shading,
        (settings, pass): (&Settings, &Pass),
        (occlusion_rays, number): (u32, u32),
        pixels: &mut [[f32; 4]],
    ) -> Result<RayCounts, Error> {
        let up_to = |depth: u32, pixels: &mut [[f32; 4]]| {
            let settings = Settings { max_depth: Some(depth), ..settings.clone() };
            self.color(shading, (&settings, pass), occlusion_rays, pixels)
        };
        let counts = up_to(number.saturating_add(1), pixels)?;
        if number > 0 {
            let mut before = gmath::zeroed_vec(pixels.len());
            up_to(number, &mut before)?;
            for (pixel, before) in pixels.iter_mut().zip(before) {
                *pixel = (Vec4::from(*pixel) - Vec4::from(before).with_w(0.0))
                    .max(Vec4::ZERO)
                    .to_array();
            }
        }
        Ok(counts)
    }

    /// The colours of [`Show::BvhCost`](crate::Show::BvhCost).
    pub(crate) fn costs(&self, Pass { camera, size, region, .. }: &Pass, pixels: &mut [[f32; 4]]) {
        pixels.par_chunks_mut(region.size[0] as usize).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                let Cost { nodes, leaves } =
                    self.bvh.query().cost(&central_ray(camera, *size, region, [x, y]));
                *pixel = heat((nodes + leaves) as f32 / 4.0).extend(1f32).to_array();
            }
        });
    }

    pub(crate) fn survey(
        &self,
        stage: &Stage,
        camera: &Camera,
        size: [u32; 2],
        region: Region,
    ) -> Survey {
        // Going down the columns of a band makes each run of 64 rays a square.
        const BAND: usize = 8;
        let (sieve, count, width) =
            (Sieve::new(stage, self), region.pixel_count(), region.size[0] as usize);
        let filter = |_, hit: &Hit| sieve.keeps(hit, false, LEAST_OPACITY);
        let (mut depths, mut normals, mut objects) =
            (vec![f32::INFINITY; count], vec![[0.0; 3]; count], vec![-1; count]);
        let bands = (
            depths.par_chunks_mut(BAND * width),
            normals.par_chunks_mut(BAND * width),
            objects.par_chunks_mut(BAND * width),
        );
        bands.into_par_iter().enumerate().for_each(|(band, (depths, normals, objects))| {
            let rows = depths.len() / width;
            let pixels = (0..width).flat_map(|x| (0..rows).map(move |y| (x, y)));
            let ray = |(x, y)| central_ray(camera, size, &region, [x, band * BAND + y]);
            let (rays, mut hits) =
                (Vec::from_iter(pixels.clone().map(ray)), vec![None; depths.len()]);
            self.bvh.query().filter(&filter).closest_batch(&rays, &mut hits);
            for ((x, y), (ray, hit)) in pixels.zip(rays.iter().zip(&hits)) {
                let (Some(hit), at) = (hit, y * width + x) else { continue };
                (depths[at], objects[at]) = (hit.t, self.object(hit) as i32);
                normals[at] = self.normal(&sieve, ray, hit).into();
            }
        });
        Survey { size: region.size, depths, normals, objects }
    }

    fn normal(&self, sieve: &Sieve, ray: &Ray, hit: &Hit) -> Vec3 {
        let (look, outward) =
            (&sieve.looks[hit.geometry as usize], self.bvh.contact(ray, hit).normal);
        let mut smooth = blend(look.normals, look, hit).unwrap_or_default();
        if hit.instance.is_some() {
            smooth = (normal_matrix(&sieve.stage.scene.objects[self.object(hit)].transform)
                * smooth)
                .normalize_or_zero();
        }
        let facing = if hit.front { outward } else { -outward };
        shade::shading_normal::<f32>(V3::splat(smooth), V3::splat(facing)).0.into()
    }
}
