//! The meshes that workloads are made of.

use anyhow::Result;
use gmath::{Bounds, Mat4, Sphere, Vec3};
use import::scene::Form;
use import::scene::mesh::Mesh;
use std::collections::HashMap;
use std::path::Path;

/// The positions and triangles of the base mesh, centred and one unit across.
pub fn base(path: Option<&Path>) -> Result<Mesh> {
    let bunny = crate::in_corpus("meshes/obj/stanford-bunny/stanford-bunny.obj");
    let mesh = path.or(bunny.as_deref()).map_or_else(|| Ok(lumpy_ball()), load)?;
    let bounds = Bounds::from_iter(mesh.positions.iter().copied());
    let scale = Mat4::from_scale(Vec3::splat(1.0 / bounds.size().max_element()));
    Ok(mesh.transformed(&(scale * Mat4::from_translation(-bounds.center()))))
}

/// All of a file's triangles, with one vertex for each position.
pub fn load(path: &Path) -> Result<Mesh> {
    let (scene, mut all, mut known) = (import::load(path)?.scene, Mesh::default(), HashMap::new());
    for object in &scene.objects {
        let Form::Mesh(mesh) = &scene.shapes[object.shape].form else { continue };
        let mesh = mesh.transformed(&object.transform);
        let mut vertex = |i: u32| {
            *known.entry(mesh.positions[i as usize].to_array().map(f32::to_bits)).or_insert_with(
                || {
                    all.positions.push(mesh.positions[i as usize]);
                    all.positions.len() as u32 - 1
                },
            )
        };
        all.triangles.extend(mesh.triangles.iter().map(|it| it.map(&mut vertex)));
    }
    Ok(all)
}

fn lumpy_ball() -> Mesh {
    println!("The corpus is missing, so the base mesh is a generated one.");
    let mut mesh = Mesh::default();
    mesh.add_sphere(&Sphere { center: Vec3::ZERO, radius: 1.0 }, 264);
    mesh.positions
        .iter_mut()
        .for_each(|it| *it *= 1.0 + 0.4 * (*it * 6.0 + 1.0).map(f32::sin).element_product());
    Mesh { normals: Vec::new(), ..mesh }
}

/// Each triangle in four.
pub fn subdivided(mesh: &Mesh) -> Mesh {
    let (mut finer, mut middles) = (Mesh { triangles: Vec::new(), ..mesh.clone() }, HashMap::new());
    for &[a, b, c] in &mesh.triangles {
        let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(p, q)| {
            *middles.entry((p.min(q), p.max(q))).or_insert_with(|| {
                finer
                    .positions
                    .push(mesh.positions[p as usize].midpoint(mesh.positions[q as usize]));
                finer.normals.extend(
                    mesh.normals
                        .get(p as usize)
                        .map(|it| (it + mesh.normals[q as usize]).normalize_or(Vec3::Z)),
                );
                finer.positions.len() as u32 - 1
            })
        });
        finer.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    }
    finer
}

/// Places on a grid, all but the first turned at random about Y.
pub fn grid([across, up, deep]: [u32; 3]) -> Vec<Mat4> {
    let mut random = fastrand::Rng::with_seed(1);
    let place = |i: u32| {
        let cell = Vec3::new((i / deep / up) as f32, (i / deep % up) as f32, (i % deep) as f32);
        let angle = if i == 0 { 0.0 } else { random.f32() * std::f32::consts::TAU };
        Mat4::from_translation(1.1 * cell) * Mat4::from_rotation_y(angle)
    };
    (0..across * up * deep).map(place).collect()
}

pub fn append(all: &mut Mesh, mesh: &Mesh) {
    let first = all.positions.len() as u32;
    all.positions.extend(&mesh.positions);
    all.triangles.extend(mesh.triangles.iter().map(|it| it.map(|i| first + i)));
}

/// Twelve large triangles around `bounds`, so that no ray escapes.
pub fn room(bounds: Bounds) -> Mesh {
    let gap = bounds.size().max_element();
    let (min, max) = (
        bounds.min - gap * Vec3::new(0.3, 0.001, 0.3),
        bounds.max + gap * Vec3::new(0.3, 0.4, 0.8),
    );
    let walls =
        [[0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1], [2, 3, 7, 6], [0, 1, 3, 2], [4, 6, 7, 5]];
    let triangles = walls.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Mesh { positions: Bounds { min, max }.corners().to_vec(), triangles, ..Mesh::default() }
}

/// With its triangles along a Z curve and its vertices in order of use, as a prepared asset has them
/// and a vertex cache likes them.
pub fn localized(mut mesh: Mesh) -> Mesh {
    let key = |corners: &[u32; 3]| {
        let cell = ((corners.iter().map(|&i| mesh.positions[i as usize]).sum::<Vec3>() / 3.0
            + 1.0)
            * 511.0)
            .to_array();
        (0..30).rev().fold(0u32, |key, bit| key << 1 | cell[2 - bit % 3] as u32 >> (bit / 3) & 1)
    };
    mesh.triangles.sort_by_cached_key(key);
    let triangles = std::mem::take(&mut mesh.triangles);
    mesh.parts(vec![triangles]).remove(0)
}
