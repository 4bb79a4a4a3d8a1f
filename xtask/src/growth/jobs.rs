//! Jobs that each strain one thing.

use super::gltf::{Gltf, MATTE};
use anyhow::Result;
use fastrand::Rng;
use gmath::{Sphere, Vec2, Vec3};
use image::RgbaImage;
use mesh::Mesh;
use serde_json::json;
use std::path::Path;

pub(super) struct Job {
    pub(super) name: &'static str,
    pub(super) size: usize,
    pub(super) engines: &'static [&'static str],
    /// Writes the inputs of a size into a folder, and gives the arguments.
    pub(super) prepare: fn(&Path, usize) -> Result<String>,
}

const BOTH: &[&str] = &["raster", "trace"];

const fn job(
    name: &'static str,
    size: usize,
    engines: &'static [&'static str],
    prepare: fn(&Path, usize) -> Result<String>,
) -> Job {
    Job { name, size, engines, prepare }
}

pub(super) const ALL: &[Job] =
    &[
        job("Small triangles beside a huge one", 100_000, BOTH, specks),
        job("Nodes of one mesh", 10_000, BOTH, |folder, count| nodes(count).save(folder)),
        job("Meshes", 10_000, BOTH, meshes),
        job("Materials, each with a texture", 50, BOTH, materials),
        job("Point lights", 10, BOTH, lights),
        job("Cut-out leaves", 10_000, BOTH, |folder, count| leaves(folder, count, "MASK")),
        job("Blended leaves", 10_000, BOTH, |folder, count| leaves(folder, count, "BLEND")),
        job("Glass balls", 20, BOTH, glass),
        job("Points", 300_000, BOTH, points),
        job("Texels", 8192 * 8192 / 10, BOTH, texture),
        job("Pixels of an icon", 410, BOTH, |folder, count| {
            Ok(pixels(folder, count)? + " --samples 4")
        }),
        job("Pixels", 16_384 * 16_384 / 10, &["raster"], pixels),
        job("Small files to icons", 100, BOTH, files),
        job("Frames of one node moving among 10,000", 3, BOTH, frames),
        job("Faces after subdividing", 100_000, &["raster"], subdivided),
        job("Texels of `mip`", 8192 * 8192 / 10, &[""], |folder, count| {
            image(count, 1).save(folder.join("a.png"))?;
            Ok("mip a.png -o a.ktx2".into())
        }),
        job("Pixels of `diff`", 8192 * 8192 / 10, &[""], |folder, count| {
            image(count, 1).save(folder.join("a.png"))?;
            Ok("diff a.png a.png -o heat.png".into())
        }),
    ];

/// In the cube from -1 to 1.
fn scattered(count: usize) -> impl Iterator<Item = Vec3> {
    let mut random = Rng::with_seed(count as u64);
    (0..count).map(move |_| Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0)
}

fn ball(center: Vec3, radius: f32, segments: u32) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_sphere(&Sphere { center, radius }, segments);
    mesh.uvs = mesh.normals.iter().map(|it| it.truncate() * 0.5 + 0.5).collect();
    mesh
}

/// A square of about so many pixels: a pattern, which is opaque within a disc.
fn image(pixels: usize, tint: u32) -> RgbaImage {
    let side = (pixels as f64).sqrt().round() as u32;
    RgbaImage::from_fn(side, side, |x, y| {
        let is_inside = (Vec2::new(x as f32, y as f32) / side as f32 - 0.5).length() < 0.4;
        [(x * tint) as u8, 128 + (x ^ y) as u8 / 2, (y / 3) as u8, 255 * u8::from(is_inside)].into()
    })
}

/// Squares that face every way. However many they are, they have the same `area` in all.
fn squares(count: usize, area: f32) -> Mesh {
    let (mut mesh, side) = (Mesh::default(), (area / count as f32).sqrt());
    for (at, normal) in scattered(count).zip(scattered(count + 1)) {
        let ((across, up), first) =
            (normal.normalize().any_orthonormal_pair(), mesh.positions.len() as u32);
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        mesh.positions.extend(corners.map(|it| at + (across * it.x + up * it.y) * side));
        mesh.uvs.extend(corners);
        mesh.add_polygon(&[0, 1, 2, 3].map(|it| first + it));
    }
    mesh
}

fn with_floor() -> Gltf {
    let (mut gltf, positions) = (
        Gltf::new(),
        [[-3.0, 2.0], [3.0, 2.0], [0.0, -4.0]].map(|[x, z]| Vec3::new(x, -1.2, z)).to_vec(),
    );
    gltf.place(&Mesh { positions, triangles: vec![[0, 1, 2]], ..Mesh::default() }, MATTE);
    gltf
}

fn specks(folder: &Path, count: usize) -> Result<String> {
    let mut gltf = with_floor();
    gltf.place(&squares(count / 2, 10.0), MATTE);
    gltf.save(folder)
}

fn nodes(count: usize) -> Gltf {
    let mut gltf = Gltf::new();
    let mesh = gltf.mesh(&ball(Vec3::ZERO, (count as f32).sqrt().recip(), 8), MATTE);
    scattered(count)
        .for_each(|at| _ = gltf.add("nodes", json!({"mesh": mesh, "translation": at.to_array()})));
    gltf
}

fn meshes(folder: &Path, count: usize) -> Result<String> {
    let mut gltf = Gltf::new();
    scattered(count).for_each(|at| gltf.place(&ball(at, (count as f32).sqrt().recip(), 5), MATTE));
    gltf.save(folder)
}

fn materials(folder: &Path, count: usize) -> Result<String> {
    let mut gltf = Gltf::new();
    for (i, at) in (0..).zip(scattered(count)) {
        image(256 * 256, i).save(folder.join(format!("{i}.png")))?;
        let material = gltf.painted(&format!("{i}.png"), "OPAQUE");
        gltf.place(&ball(at, (count as f32).sqrt().recip(), 24), material);
    }
    gltf.save(folder)
}

fn lights(folder: &Path, count: usize) -> Result<String> {
    let mut gltf = with_floor();
    scattered(30).for_each(|at| gltf.place(&ball(at, 0.2, 48), MATTE));
    for at in scattered(count) {
        let light = gltf.add("extensions/KHR_lights_punctual/lights", json!({"type": "point"}));
        gltf.add("nodes", json!({"translation": (at * 2.0 + Vec3::Y).to_array(), "extensions": {"KHR_lights_punctual": {"light": light}}}));
    }
    gltf.save(folder)
}

fn leaves(folder: &Path, count: usize, mode: &str) -> Result<String> {
    let mut gltf = Gltf::new();
    image(256 * 256, 0).save(folder.join("leaf.png"))?;
    let material = gltf.painted("leaf.png", mode);
    gltf.place(&squares(count, 60.0), material);
    gltf.save(folder)
}

fn glass(folder: &Path, count: usize) -> Result<String> {
    let (mut gltf, solid) = (
        with_floor(),
        json!({"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": {"thicknessFactor": 0.2}}),
    );
    let material = gltf.add("materials", json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}, "extensions": solid}));
    scattered(count)
        .for_each(|at| gltf.place(&ball(at, 1.3 / (count as f32).sqrt(), 32), material));
    gltf.save(folder)
}

fn points(folder: &Path, count: usize) -> Result<String> {
    let properties = "property float x\nproperty float y\nproperty float z\nend_header";
    let header =
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{properties}\n");
    let cloud = Vec::from_iter(scattered(count).map(Vec3::normalize));
    std::fs::write(
        folder.join("cloud.ply"),
        [header.as_bytes(), bytemuck::cast_slice(&cloud)].concat(),
    )?;
    Ok("render cloud.ply -o out.png".into())
}

fn texture(folder: &Path, texels: usize) -> Result<String> {
    let mut gltf = Gltf::new();
    image(texels, 1).save(folder.join("skin.png"))?;
    let material = gltf.painted("skin.png", "OPAQUE");
    gltf.place(&ball(Vec3::ZERO, 1.0, 64), material);
    gltf.save(folder)
}

fn pixels(folder: &Path, count: usize) -> Result<String> {
    Ok(format!(
        "{} --size {side}x{side}",
        nodes(100).save(folder)?,
        side = (count as f64).sqrt().round()
    ))
}

fn files(folder: &Path, count: usize) -> Result<String> {
    let model = std::fs::read(crate::in_workspace("assets/wedge.stl"))?;
    let names = Vec::from_iter((0..count).map(|it| format!("{it}.stl")));
    names.iter().try_for_each(|name| std::fs::write(folder.join(name), &model))?;
    Ok(format!("render {} -o {{name}}.png --size 64x64", names.join(" ")))
}

fn frames(folder: &Path, count: usize) -> Result<String> {
    let mut gltf = nodes(10_000);
    let input = gltf.accessor(&[0.0, count as f32 / 30.0], Some("SCALAR"));
    let output = gltf.accessor(&[Vec3::ZERO, Vec3::ONE], Some("VEC3"));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    gltf.add(
        "animations",
        json!({"samplers": [{"input": input, "output": output}], "channels": [channel]}),
    );
    Ok(gltf.save(folder)? + " --animate --size 256x256 --samples 1")
}

fn subdivided(folder: &Path, faces: usize) -> Result<String> {
    let mut gltf = Gltf::new();
    gltf.place(&ball(Vec3::ZERO, 1.0, (faces as f32 / 256.0).sqrt() as u32 + 1), MATTE);
    Ok(gltf.save(folder)? + " --subdivide 4")
}
