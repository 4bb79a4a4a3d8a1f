//! The `import` group: from a file in the page cache to a scene.

mod files;
mod readers;

use crate::report::{Report, race, seconds};
use anyhow::{Context, Result, ensure};
use import::scene::Scene;
use import::scene::mesh::Mesh;
use readers::Read;
use std::path::Path;

type Reader<'a> = (&'static str, &'a dyn Fn(&Path) -> Read);

pub fn all(base: &Mesh, report: &mut Report) -> Result<()> {
    let mut mesh = crate::models::subdivided(&crate::models::subdivided(base));
    mesh.generate_normals(std::f32::consts::PI);
    let (folder, assimp) = (tempfile::tempdir()?, readers::assimp()?);
    let (tobj, stl, ply, gltf): (Reader, Reader, Reader, Reader) = (
        ("tobj", &readers::tobj),
        ("stl_io", &readers::stl_io),
        ("ply-rs-bw", &readers::ply_rs),
        ("gltf", &readers::gltf),
    );
    for (workload, write, usual) in [
        ("obj", files::obj as fn(&Mesh) -> Vec<u8>, tobj),
        ("obj-textured", files::textured_obj, tobj),
        ("stl-binary", files::binary_stl, stl),
        ("stl-text", files::text_stl, stl),
        ("ply-binary", files::binary_ply, ply),
        ("ply-text", files::text_ply, ply),
        ("glb", files::glb, gltf),
        ("glb-parts", files::glb_of_parts, gltf),
    ] {
        if report.wants(workload) {
            let path = folder.path().join(workload).with_extension(&workload[..3]);
            std::fs::write(&path, write(&mesh))?;
            compare(workload, &path, &[usual, ("Assimp", &assimp)], report)?;
        }
    }
    // Assimp does not decode images.
    match crate::in_corpus(crate::HELMET) {
        Some(path) if report.wants("glb-textures") => {
            compare("glb-textures", &path, &[gltf], report)
        }
        _ => Ok(()),
    }
}

fn compare(workload: &str, path: &Path, peers: &[Reader], report: &mut Report) -> Result<()> {
    let (scene, peak) = with_peak_memory(|| import::load(path))?;
    let (triangles, size) =
        scene.map(|it| (it.scene.triangle_count(), size_of_scene(&it.scene)))?;
    let mut results = Vec::new();
    for (name, read) in peers {
        ensure!(read(path)?.0 as u64 == triangles, "{workload}: {name} finds other triangles");
        results.push((race(|| seconds(|| import::load(path)), || seconds(|| read(path))), name));
    }
    let (times, name) =
        results.into_iter().min_by(|a, b| a.0[1].total_cmp(&b.0[1])).context("no peer")?;
    report.add(workload, times.map(|it| 1e3 * it), "ms", name);
    report.add(&format!("{workload}-memory"), [peak / size as f64, 3.0], "scenes", "the limit");
    Ok(())
}

/// It comes with the most bytes that were resident beyond those before it.
fn with_peak_memory<T>(work: impl FnOnce() -> T) -> Result<(T, f64)> {
    // SAFETY: it only hands free memory back to the system.
    unsafe { libc::malloc_trim(0) };
    std::fs::write("/proc/self/clear_refs", "5")?;
    let peak = || -> Result<f64> {
        let status = std::fs::read_to_string("/proc/self/status")?;
        let number = status.split("VmHWM:").nth(1).and_then(|it| it.split_whitespace().next());
        Ok(1024.0 * number.context("no VmHWM")?.parse::<f64>()?)
    };
    let (before, result) = (peak()?, work());
    Ok((result, peak()? - before))
}

fn size_of_scene(scene: &Scene) -> usize {
    let of_mesh = |it: &Mesh| {
        12 * (it.positions.len() + it.normals.len() + it.triangles.len())
            + 8 * (it.uvs.len() + it.second_uvs.len())
            + 16 * (it.colors.len() + it.tangents.len())
    };
    scene.shapes.iter().filter_map(|it| it.form.mesh()).map(of_mesh).sum::<usize>()
        + scene.images.iter().map(|it| 4 * it.pixels.len()).sum::<usize>()
        + size_of_val(&scene.shapes[..])
        + size_of_val(&scene.objects[..])
        + size_of_val(&scene.rig.nodes[..])
}
