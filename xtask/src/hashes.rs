//! Hashes of results before they are rounded to bytes. They are the same for any number of threads, and
//! on every instruction set that has fused multiply-add.

use crate::gallery::scenes;
use anyhow::Result;
use fastrand::Rng;
use gmath::{Decompose, Mat3, Ray, Vec2, Vec3, Vec4};
use render::{
    Antialiasing, Background, Engine, Environment, Panorama, Renderer, Settings, Show, Viewpoint,
};
use scene::{Scene, Subdivision};
use std::fmt::Write;
use texel::{Content, Image, Lookup, Mips, Reduction, Sampler, Texture};
use trace::{Bvh, Geometry};

/// Where they are kept, from the root of the workspace.
pub const PATH: &str = "tests/golden/hashes.txt";

/// Whether this machine's are to match those that are kept.
pub fn are_comparable() -> bool {
    cfg!(target_arch = "aarch64") || gmath::simd::Level::current().name() != "baseline"
}

/// One line for each result.
#[derive(Default)]
struct List(String);

impl List {
    /// By FNV-1a, which no new version of a library can change.
    fn add<T: bytemuck::Pod>(&mut self, name: impl std::fmt::Display, values: &[T]) {
        let bytes = bytemuck::cast_slice::<T, u8>(values).iter();
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325u64, |hash, &it| {
            (hash ^ u64::from(it)).wrapping_mul(0x100_0000_01b3)
        });
        _ = writeln!(self.0, "{hash:016x} {name}");
    }

    fn add_scene(&mut self, name: &str, scene: &Scene, settings: &Settings) -> Result<()> {
        let camera =
            Viewpoint { turn: 0.3, ..Viewpoint::default() }.camera(scene, settings.size)?;
        for engine in [Engine::Raster, Engine::Trace] {
            if settings.show.engine().is_none_or(|it| it == engine) {
                let mut renderer = Renderer::new(scene.clone(), engine)?;
                let (light, survey) =
                    (renderer.light(&camera, settings)?, renderer.survey(&camera, settings)?);
                self.add(
                    format_args!("{name}, {engine}"),
                    &[light.pixels.as_flattened(), &survey.depths, survey.normals.as_flattened()]
                        .concat(),
                );
            }
        }
        Ok(())
    }
}

/// Works them out, on the current rayon pool.
///
/// # Errors
///
/// If a scene cannot be read or drawn.
pub fn all() -> Result<String> {
    let (mut list, mut random) = (List::default(), Rng::with_seed(1));
    let mut vectors = |count| {
        Vec::from_iter((0..count).map(|_| Vec3::new(random.f32(), random.f32(), random.f32())))
    };
    let (points, colors) =
        (vectors(3000), Vec::from_iter(vectors(96 * 48).iter().map(Vec3::to_array)));
    add_queries(&mut list, &points)?;
    add_lookups(&mut list, &points, Image::new(96, 48, &colors))?;
    let scales =
        points.as_chunks().0.iter().map(|&[x, y, z]| Mat3::from_cols(x, y, z).svd().scales);
    list.add("singular values", &Vec::from_iter(scales));

    let usual = Settings::new([150, 100]);
    for name in
        ["bench.obj", "signs.gltf", "pillars.nff", "snowman.scd", "pyramid.ply", "wedge.stl"]
    {
        list.add_scene(
            name,
            &import::load(&crate::in_workspace("assets").join(name))?.scene,
            &usual,
        )?;
    }
    let options = import::Options {
        subdivision: Subdivision { levels: 2, scheme: None },
        ..Default::default()
    };
    list.add_scene(
        "subdivided",
        &options.load(&crate::in_workspace("assets/bench.obj"))?.scene,
        &usual,
    )?;
    list.add_scene("materials", &scenes::materials_scene(), &usual)?;
    let (scene, mut settings) = (scenes::still_life_scene(), usual.clone());
    settings.environment = Some(Environment::Panorama(Panorama::new([96, 48], &colors)?.into()));
    settings.background = Some(Background::Environment);
    for method in [Antialiasing::Multisampling, Antialiasing::Fxaa, Antialiasing::Temporal(0)] {
        settings.antialiasing = Some(method);
        list.add_scene(&format!("panorama, {method:?}"), &scene, &settings)?;
    }
    for show in [Show::Gouraud, Show::Depth, Show::Wireframe, Show::MipLevel, Show::Bounce(1)] {
        let mut settings = usual.clone();
        settings.show = show;
        list.add_scene(&format!("{show:?}"), &scene, &settings)?;
    }
    Ok(list.0)
}

fn add_queries(list: &mut List, points: &[Vec3]) -> Result<()> {
    let corners = Vec::from_iter(
        points.chunks(3).flat_map(|it| [it[0], it[0].lerp(it[1], 0.2), it[0].lerp(it[2], 0.2)]),
    );
    let triangles =
        Vec::from_iter((0..corners.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let cones = Vec::from_iter(
        corners.chunks(3).take(50).map(|it| gmath::Cone::cylinder(it[0], it[1], 0.03)),
    );
    let inner = Bvh::build(&[Geometry::triangles(&corners, &triangles), Geometry::cones(&cones)])?;
    let turns = [0.0, 0.7]
        .map(|angle| gmath::rodrigues(Vec3::ONE, angle) * gmath::shear(0.3 * Vec3::X, Vec3::Y));
    let bvh = Bvh::build(&[Geometry::instances(&inner.into(), &turns)])?;
    let (rays, mut hits) = (
        Vec::from_iter(points.array_windows().map(|&[a, b]| Ray::new(b, a - b))),
        vec![None; points.len() - 1],
    );
    bvh.closest_batch(&rays, &mut hits);
    list.add(
        "hits",
        &Vec::from_iter(hits.iter().flatten().map(|it| [it.t, it.u, it.v, it.primitive as f32])),
    );
    let nearest = points.iter().filter_map(|it| bvh.nearest(it.recip() * 0.1, f32::INFINITY));
    list.add("nearest points", &Vec::from_iter(nearest.map(|it| it.position)));
    Ok(())
}

fn add_lookups(list: &mut List, points: &[Vec3], image: Image<f32>) -> Result<()> {
    for reduction in [Reduction::Box, Reduction::Lanczos] {
        list.add(
            format_args!("{reduction:?} mips"),
            &Mips { reduction, ..Content::Color.into() }.build(image)?,
        );
    }
    let step = |it: Vec3| (it.truncate() - 0.5) * it.z * Vec2::new(0.3, 0.1);
    let lookups = Vec::from_iter(points.array_windows().map(|&[at, dx, dy]| Lookup {
        uv: at.truncate() * 3.0 - 1.0,
        dx: step(dx),
        dy: step(dy),
    }));
    let (texture, mut found) =
        (Texture::new(image, Content::Color)?, vec![Vec4::ZERO; lookups.len()]);
    let cubic = Sampler::filtering(texel::Filter::CatmullRom);
    for (name, sampler) in [
        ("trilinear", Sampler::TRILINEAR),
        ("anisotropic", Sampler::ANISOTROPIC),
        ("EWA", Sampler::EWA),
        ("bicubic", cubic),
    ] {
        texture.sample_all(&sampler, &lookups, &mut found);
        list.add(name, &found);
    }
    Ok(())
}
