//! The `cli` group: whole runs of the command and warm frames of `render`, against f3d and Open3D.

use crate::report::{Report, race, seconds};
use anyhow::{Context, Result, ensure};
use gmath::{Camera, Vec3};
use render::{Engine, Environment, Panorama, Projection, Renderer, Settings, Viewpoint};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const BUNNY: &str = "meshes/obj/stanford-bunny/stanford-bunny.obj";
const APARTMENT: &str = "gltf/interiors/dream-apartment/dream-apartment-plain.glb";
const SUNSET: &str = "hdr/venice_sunset_1k.hdr";
const HINT: &str =
    "f3d or Open3D is missing: python3 -m venv $PEERS/py && $PEERS/py/bin/pip install f3d open3d";

fn corpus(path: &str) -> Result<PathBuf> {
    crate::in_corpus(path).with_context(|| format!("{path} is not under DURER_CORPUS"))
}

fn peer(task: &str) -> Command {
    let mut command = Command::new(crate::under_peers("py/bin/python").unwrap_or("python3".into()));
    command
        .args(["-c", include_str!("peer.py"), task])
        .env("EGL_PLATFORM", "surfaceless")
        .env_remove("LIBGL_ALWAYS_SOFTWARE");
    command
}

pub fn all(report: &mut Report) -> Result<()> {
    for (workload, model) in [("bunny", BUNNY), ("helmet", crate::HELMET)] {
        if report.wants(workload) {
            whole_run(workload, &corpus(model)?, report)?;
        }
    }
    let from_above = Viewpoint {
        eye: Some(Vec3::new(10.5, 8.0, -3.5)),
        target: Some(Vec3::new(9.0, 0.0, -7.8)),
        projection: Some(Projection::Perspective(0.8)),
        ..Viewpoint::default()
    };
    for (workload, model, viewpoint) in [
        ("helmet-frame", crate::HELMET, Viewpoint::default()),
        ("apartment-frame", APARTMENT, Viewpoint::default()),
        ("apartment-close-frame", APARTMENT, from_above),
    ] {
        if report.wants(workload) {
            warm_frame(workload, &corpus(model)?, viewpoint, report)?;
        }
    }
    if report.wants("bunny-survey") { survey(&corpus(BUNNY)?, report) } else { Ok(()) }
}

/// Its seconds, and the most MiB that it had resident.
fn run(command: &mut Command) -> Result<[f64; 2]> {
    let start = std::time::Instant::now();
    let id = command.stdout(Stdio::null()).spawn()?.id() as i32;
    // SAFETY: zeros are a valid `rusage`, and the child is ours and has not been waited for.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(id, &mut status, 0, &mut usage);
        (status, usage)
    };
    ensure!(status == 0, "{} failed", command.get_program().display());
    Ok([start.elapsed().as_secs_f64(), usage.ru_maxrss as f64 / 1024.0])
}

fn whole_run(workload: &str, model: &Path, report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let pictures = ["ours.png", "peer.png"].map(|name| folder.path().join(name));
    let (mut ours, mut theirs) =
        (Command::new(std::env::var_os("DURER").unwrap_or("durer".into())), peer("picture"));
    ours.arg("render")
        .arg(model)
        .arg("-o")
        .arg(&pictures[0])
        .args(["--threads", &rayon::current_num_threads().to_string()]);
    theirs.arg(model).arg(&pictures[1]);
    let memory = [run(&mut ours)?[1], run(&mut theirs).context(HINT)?[1]];
    let time = |command: &mut Command| run(command).map_or(f64::INFINITY, |it| it[0]);
    let times = race(|| time(&mut ours), || time(&mut theirs));
    for picture in pictures {
        let pixels = image::open(picture)?.into_rgba8();
        let covered = pixels.pixels().filter(|it| **it != pixels[(0, 0)]).count();
        ensure!(
            pixels.dimensions() == (512, 512) && covered > 20_000,
            "{workload}: a picture is blank"
        );
    }
    report.add(workload, times.map(|it| 1e3 * it), "ms", "f3d");
    report.add(&format!("{workload}-memory"), memory, "MiB", "f3d");
    Ok(())
}

/// The least seconds of each side, once they agree on how many pixels the model covers.
fn against(
    mut peer: Command,
    camera: &Camera,
    half_width: f32,
    mut ours: impl FnMut() -> Result<usize>,
) -> Result<[f64; 2]> {
    let point = |it: Vec3| format!("{},{},{}", it.x, it.y, it.z);
    peer.args([
        point(camera.position),
        point(camera.position + camera.forward()),
        (2.0 * half_width.atan()).to_degrees().to_string(),
    ]);
    let output = peer.stderr(Stdio::inherit()).output()?.stdout;
    let numbers = Vec::from_iter(
        String::from_utf8_lossy(&output).split_whitespace().filter_map(|it| it.parse::<f64>().ok()),
    );
    let (&[theirs, covered], own) = (numbers.last_chunk().context(HINT)?, ours()?);
    ensure!(
        (covered / own as f64 - 1.0).abs() < 0.03,
        "we cover {own} pixels, and the peer {covered}"
    );
    let start = std::time::Instant::now();
    let times =
        std::iter::repeat_with(|| seconds(&mut ours)).take_while(|_| start.elapsed().as_secs() < 3);
    Ok([times.fold(f64::INFINITY, f64::min), theirs])
}

fn warm_frame(
    workload: &str,
    model: &Path,
    viewpoint: Viewpoint,
    report: &mut Report,
) -> Result<()> {
    let (sunset, mut settings) =
        (image::open(corpus(SUNSET)?)?.into_rgb32f(), Settings::new([1920, 1080]));
    let panorama = Panorama::new(sunset.dimensions().into(), sunset.as_chunks().0)?;
    settings.environment = Some(Environment::Panorama(panorama.into()));
    let mut renderer = Renderer::new(import::load(model)?.scene, Engine::Raster)?;
    let (camera, mut peer) = (viewpoint.camera(renderer.scene(), settings.size)?, peer("frames"));
    peer.arg(model).arg(corpus(SUNSET)?);
    let covered =
        renderer.picture(&camera, &settings)?.pixels.iter().filter(|it| it[3] > 127).count();
    let times = against(peer, &camera, camera.window.top, || {
        Ok(renderer.picture(&camera, &settings).map(|_| covered)?)
    })?;
    report.add(workload, times.map(f64::recip), "frames/s", "f3d");
    Ok(())
}

fn survey(model: &Path, report: &mut Report) -> Result<()> {
    let (mut renderer, settings) =
        (Renderer::new(import::load(model)?.scene, Engine::Raster)?, Settings::new([640, 480]));
    let (camera, mut peer) =
        (Viewpoint::default().camera(renderer.scene(), settings.size)?, peer("survey"));
    peer.arg(model).arg(rayon::current_num_threads().to_string());
    let covered =
        renderer.survey(&camera, &settings)?.objects.iter().filter(|&&it| it >= 0).count();
    let times = against(peer, &camera, camera.window.right, || {
        Ok(renderer.survey(&camera, &settings).map(|_| covered)?)
    })?;
    report.add("bunny-survey", times.map(|it| 1e3 * it), "ms", "Open3D");
    Ok(())
}
