//! The seven SPD scenes: one ray a pixel, five deep, with opaque shadows. Builds are not timed.

use crate::embree::{Device, Quality, Shapes};
use crate::report::{Report, race, seconds};
use crate::scalar_whitted::{Calls, DEPTH, Tracer};
use anyhow::{Context, Result, ensure};
use gmath::{Camera, Vec3};
use import::scene::shade::Sky;
use import::scene::{Field, Form, Scene};
use std::path::{Path, PathBuf};
use std::process::Command;
use trace::{Bvh, Geometry, Look, RayCounts, Shadows, Whitted};

const SCENES: [&str; 7] = ["balls", "gears", "mount", "rings", "teapot", "tetra", "tree"];
const SIDE: usize = 1024;

pub fn all(folder: Option<PathBuf>, report: &mut Report) -> Result<()> {
    let folder = folder.context("the SPD scenes are missing; name their folder with --scenes")?;
    let (devices, mut ours) = (Device::all()?, Vec::new());
    for name in SCENES.into_iter().filter(|name| report.wants(name)).collect::<Vec<_>>() {
        let scene = import::load(&folder.join(format!("{name}.nff")))?.scene;
        ours.push(against_embree(name, &scene, &devices, report).context(name)?);
    }
    if ours.len() == SCENES.len() {
        let mean =
            |times: &[f64]| 1e3 * times.iter().product::<f64>().powf(1.0 / times.len() as f64);
        match SCENES
            .iter()
            .map(|name| pov_ray(&folder.join(format!("{name}.pov"))))
            .collect::<Result<Vec<_>>>()
        {
            Ok(theirs) => {
                report.add("geometric-mean", [mean(&ours), mean(&theirs)], "ms", "POV-Ray")
            }
            Err(error) => println!("POV-Ray is left out: {error:#}"),
        }
    }
    Ok(())
}

/// Gives our time.
fn against_embree(
    name: &str,
    scene: &Scene,
    devices: &[Device],
    report: &mut Report,
) -> Result<f64> {
    let view = scene.views.first().context("it has no view")?;
    let Field::Angle(angle) = view.field else { anyhow::bail!("its view has no angle") };
    let fov = 2.0 * ((angle / 2.0).tan() * SIDE as f32 / (SIDE - 1) as f32).atan();
    let camera = Camera::perspective(fov, 1.0)
        .look_at(view.eye, view.target, view.up)
        .with_range(1e-6, 1e30);

    let (mut geometries, mut shapes, mut looks) = (Vec::new(), Vec::new(), Vec::new());
    for shape in &scene.shapes {
        let mut look = Look { material: shape.material as u32, ..Look::default() };
        let (ours, theirs) = match &shape.form {
            Form::Mesh(it) => {
                if !it.normals.is_empty() {
                    (look.triangles, look.normals) = (&it.triangles, &it.normals);
                }
                (
                    Geometry::triangles(&it.positions, &it.triangles),
                    Shapes::triangles(&it.positions, &it.triangles),
                )
            }
            Form::Spheres(all) => (Geometry::spheres(all), Shapes::spheres(all)),
            Form::Cones(all) => (Geometry::cones(all), Shapes::cones(all)),
            Form::Lines(_) | Form::Points(_) => anyhow::bail!("it has lines or points"),
        };
        geometries.push(ours);
        shapes.push(theirs);
        looks.push(look);
    }
    let bvh = Bvh::build_with(&geometries, trace::Quality::Thorough)?;
    let materials = Vec::from_iter(scene.materials.iter().filter_map(|it| match it.finish {
        import::scene::Finish::Classic(classic) => Some(classic),
        _ => None,
    }));
    let mut whitted = Whitted::new(&bvh, &materials[..], &scene.lights);
    (whitted.looks, whitted.sky) = (&looks, Sky::uniform(scene.background.unwrap_or_default()));
    (whitted.max_depth, whitted.min_weight, whitted.shadows) = (DEPTH, 0.0, Shadows::Opaque);
    let (mut ours, mut theirs) = (vec![[0.0; 4]; SIDE * SIDE], vec![Vec3::ZERO; SIDE * SIDE]);
    let our_counts = whitted.render(&camera, [SIDE as u32; 2], &mut ours)?;

    let trees = Vec::from_iter(devices.iter().map(|device| device.build(&shapes, Quality::High)));
    let ways = trees.iter().flat_map(|tree| {
        [Calls::Single, Calls::Packets, Calls::Coherent].map(|calls| (tree, calls))
    });
    let tracers = ways.map(|(tree, calls)| Tracer { scene, tree, camera: &camera, calls });
    let trials = tracers.map(|tracer| (seconds(|| tracer.render(SIDE, &mut theirs)), tracer));
    let (trial, tracer) =
        trials.min_by(|a, b| a.0.total_cmp(&b.0)).context("Embree has no device")?;
    check((our_counts, &ours), (tracer.render(SIDE, &mut theirs), &theirs))?;
    let [ours, theirs] = race(
        || seconds(|| whitted.render(&camera, [SIDE as u32; 2], &mut ours)),
        || seconds(|| tracer.render(SIDE, &mut theirs)),
    );
    report.add(
        name,
        [1e3 * ours, 1e3 * theirs.min(trial)],
        "ms",
        &format!("Embree 4 (High, {:?})", tracer.calls),
    );
    Ok(ours)
}

fn check(
    (our_counts, ours): (RayCounts, &[[f32; 4]]),
    (their_counts, theirs): (RayCounts, &[Vec3]),
) -> Result<()> {
    let list = |it: RayCounts| [it.eye_hits, it.reflect, it.refract, it.shadow];
    let close =
        list(our_counts).into_iter().zip(list(their_counts)).all(|(a, b)| a.abs_diff(b) * 50 <= b);
    ensure!(close, "our rays {our_counts:?} are not the peer's {their_counts:?}");
    let differs = |(a, b): &(&[f32; 4], &Vec3)| {
        !Vec3::from_slice(*a).min(Vec3::ONE).abs_diff_eq(b.min(Vec3::ONE), 0.02)
    };
    let differing = ours.iter().zip(theirs).filter(differs).count();
    ensure!(differing * 25 <= ours.len(), "{differing} pixels differ from the peer's");
    Ok(())
}

/// The time that POV-Ray says it spent on tracing.
fn pov_ray(scene: &Path) -> Result<f64> {
    let arguments =
        [format!("+W{SIDE}"), format!("+H{SIDE}"), format!("+WT{}", rayon::current_num_threads())];
    let mut command = Command::new("povray");
    command.args(arguments).args(["-A", "-D", "-F"]).arg(scene.file_name().unwrap_or_default());
    let output = command
        .current_dir(scene.parent().unwrap_or(scene))
        .output()
        .context("it is missing; run `apt-get install povray`")?;
    let log = String::from_utf8_lossy(&output.stderr);
    let time = log
        .split("Trace Time:")
        .nth(1)
        .and_then(|it| it.split(['(', ')']).nth(1)?.split(' ').next()?.parse().ok());
    time.with_context(|| format!("it gave no time for {}", scene.display()))
}
