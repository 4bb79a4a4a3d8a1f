//! Ray queries, against Embree and obvhs.

use crate::embree::{self, Device, Packet, Quality, Scene, Shapes};
use crate::models;
use crate::report::{Report, race, seconds};
use crate::workloads::World;
use anyhow::{Result, ensure};
use gmath::Ray;
use import::scene::mesh::Mesh;
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;
use trace::Bvh;

/// The rays that a thread takes at a time.
const SHARE: usize = 4096;

pub fn usual(mesh: &Mesh, report: &mut Report) -> Result<()> {
    let devices = Device::all()?;
    for world in [World::alone(mesh), World::copies("-large", mesh, [3, 2, 3])] {
        against_embree(&world, trace::Quality::Fast, &devices, report)?;
    }
    Ok(())
}

pub fn more(mesh: &Mesh, report: &mut Report) -> Result<()> {
    let devices = &Device::all()?[..1];
    against_embree(&World::instances(mesh, [20, 5, 20]), trace::Quality::Fast, devices, report)?;
    match crate::in_corpus("gltf/interiors/dream-apartment/dream-apartment-plain.glb") {
        Some(path) => against_embree(
            &World::interior(models::load(&path)?),
            trace::Quality::Thorough,
            devices,
            report,
        )?,
        None => println!("The corpus is missing, so the interior is left out."),
    }
    for world in [World::alone(mesh), World::copies("-large", mesh, [3, 2, 3])] {
        against_obvhs(&world, report)?;
    }
    against_embree(
        &World::copies("-huge", &models::subdivided(mesh), [3, 4, 3]),
        trace::Quality::Fast,
        devices,
        report,
    )
}

/// Our side. Like the peers, it keeps for each ray the `t` of its hit or infinity, and the triangle.
struct Ours<'a> {
    bvh: &'a Bvh,
    hits: Vec<(f32, u32)>,
    blocked: Vec<bool>,
}

impl<'a> Ours<'a> {
    fn new(bvh: &'a Bvh, count: usize) -> Self {
        Self { bvh, hits: vec![(f32::INFINITY, 0); count], blocked: vec![false; count] }
    }

    fn run(&mut self, workload: &str, rays: &[Ray]) -> f64 {
        let keep =
            |hit: Option<trace::Hit>| hit.map_or((f32::INFINITY, 0), |it| (it.t, it.primitive));
        seconds(|| match workload {
            "shadow" => self.bvh.any_batch(rays, &mut self.blocked),
            "single" => (self.hits.par_chunks_mut(SHARE).zip(rays.par_chunks(SHARE))).for_each(
                |(hits, rays)| {
                    hits.iter_mut()
                        .zip(rays)
                        .for_each(|(hit, ray)| *hit = keep(self.bvh.closest(ray)))
                },
            ),
            _ => self.bvh.query().closest_batch_map(rays, &mut self.hits, keep),
        })
    }

    /// The peers are not watertight, so a few rays may differ.
    fn check(&self, name: &str, theirs: &[(f32, u32)]) -> Result<()> {
        let agrees = |i: usize| match (self.hits[i].0, theirs[i].0) {
            (f32::INFINITY, t) => self.blocked[i] == t.is_finite(),
            (ours, t) => (ours - t).abs() <= 1e-3 * (ours + 0.1),
        };
        let differing = (0..theirs.len()).filter(|&i| !agrees(i)).count();
        ensure!(
            differing * 2000 <= theirs.len(),
            "{name}: {differing} of {} rays differ from the peer's",
            theirs.len()
        );
        Ok(())
    }
}

/// Rays in Embree's layout for one width, which is made before the clock starts.
fn transposed<const N: usize>(rays: &[Ray]) -> Vec<f32> {
    let field = |rays: &[Ray; N], i: usize| rays.map(|ray| bytemuck::cast::<_, [f32; 8]>(ray)[i]);
    rays.as_chunks().0.iter().flat_map(|rays| (0..8).flat_map(|i| field(rays, i))).collect()
}

/// Traces every `stride`th share of the rays.
fn embree_pass<const N: usize>(
    scene: &Scene,
    rays: &[f32],
    [any, coherent]: [bool; 2],
    stride: usize,
    out: &mut [(f32, u32)],
) {
    (rays.par_chunks(8 * SHARE).zip(out.par_chunks_mut(SHARE)).step_by(stride).with_max_len(1))
        .for_each(|(rays, out)| {
            let mut packet = Packet::<N>::new();
            embree::flushing_denormals(|| {
                for (rays, out) in rays
                    .as_chunks::<N>()
                    .0
                    .as_chunks::<8>()
                    .0
                    .iter()
                    .zip(out.as_chunks_mut::<N>().0)
                {
                    packet.origin_to_direction.copy_from_slice(&rays[..7]);
                    packet.t = rays[7];
                    packet.trace(scene, N, any, coherent);
                    for lane in 0..N {
                        let hit = if any {
                            packet.t[lane] < 0.0
                        } else {
                            packet.geometry[lane] != embree::MISS
                        };
                        out[lane] = (
                            if hit { packet.t[lane].max(0.0) } else { f32::INFINITY },
                            packet.primitive[lane],
                        );
                    }
                }
            });
        });
}

fn against_embree(
    world: &World,
    quality: trace::Quality,
    devices: &[Device],
    report: &mut Report,
) -> Result<()> {
    let named = |workload: &str| format!("{workload}{}", world.suffix);
    if !["primary", "shadow", "diffuse", "random", "single", "build", "memory"]
        .iter()
        .any(|it| report.wants(&named(it)))
    {
        return Ok(());
    }
    let bvh = world.build(quality)?;
    let shapes_of = |mesh| {
        let Mesh { positions, triangles, .. }: &Mesh = mesh;
        Shapes::triangles(positions, triangles)
    };
    let inner_shapes = Vec::from_iter(world.instanced.iter().map(|it| shapes_of(&it.0)));
    let settings = Vec::from_iter(
        devices.iter().flat_map(|device| [(device, Quality::Medium), (device, Quality::High)]),
    );
    let inner = Vec::from_iter(
        settings.iter().map(|(device, quality)| device.build(&inner_shapes, *quality)),
    );
    let shapes = Vec::from_iter(inner.iter().map(|inner| {
        let instances = world
            .instanced
            .iter()
            .flat_map(|it| &it.1)
            .map(|&place| Shapes::Instance(inner, place));
        Vec::from_iter([shapes_of(&world.mesh)].into_iter().chain(instances))
    }));
    let scenes = Vec::from_iter(
        settings
            .iter()
            .zip(&shapes)
            .map(|((device, quality), shapes)| device.build(shapes, *quality)),
    );

    let sets = world.ray_sets(&bvh);
    for (workload, rays) in sets.iter().map(|it| (it.0, &it.1)).chain([("single", &sets[2].1)]) {
        if !report.wants(&named(workload)) || rays.is_empty() {
            continue;
        }
        let layouts = [transposed::<1>(rays), transposed::<8>(rays), transposed::<16>(rays)];
        let mut theirs = vec![(0.0, 0); rays.len()];
        let mut pass = |(scene, (width, coherent)): (usize, (usize, bool)), stride| {
            let (scene, flags) = (&scenes[scene], [workload == "shadow", coherent]);
            seconds(|| match width {
                1 => embree_pass::<1>(scene, &layouts[0], flags, stride, &mut theirs),
                8 => embree_pass::<8>(scene, &layouts[1], flags, stride, &mut theirs),
                _ => embree_pass::<16>(scene, &layouts[2], flags, stride, &mut theirs),
            })
        };
        // Every way of calling Embree gets a trial on a sample, and the best three go on to the race.
        let calls = [(1, false), (8, false), (16, false), (8, true), (16, true)];
        let calls = &calls[..if workload == "single" { 1 } else { calls.len() }];
        let ways = (0..scenes.len()).flat_map(|scene| calls.iter().map(move |&call| (scene, call)));
        let mut trials = Vec::from_iter(ways.map(|way| (pass(way, 17).min(pass(way, 17)), way)));
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ours, mut best) = (Ours::new(&bvh, rays.len()), (f64::INFINITY, trials[0].1));
        let mut finalists = trials.iter().take(3).cycle();
        let peer = || {
            let way = finalists.next().map_or(best.1, |it| it.1);
            let time = pass(way, 1);
            best = if time < best.0 { (time, way) } else { best };
            time
        };
        let times = race(|| ours.run(workload, rays), peer);
        ours.check(&named(workload), &theirs)?;
        let ((device, quality), (width, coherent)) = (settings[best.1.0], best.1.1);
        let name = format!(
            "Embree 4 ({quality:?}, {}, {width}{})",
            device.setting,
            if coherent { " coherent" } else { "" }
        );
        report.add(
            &named(workload),
            times.map(|time| rays.len() as f64 / time / 1e6),
            "Mrays/s",
            &name,
        );
    }

    // Our thorough tree is set against Embree's best, and our fast one against its default.
    let level = if quality == trace::Quality::Fast { Quality::Medium } else { Quality::High };
    let (name, build) = (format!("Embree 4 ({level:?})"), || devices[0].build(&shapes[0], level));
    if world.instanced.is_none() && report.wants(&named("build")) {
        let times = race(|| seconds(|| world.build(quality)), || seconds(build));
        report.add(&named("build"), times.map(|time| 1e3 * time), "ms", &name);
    }
    if world.instanced.is_none() && report.wants(&named("memory")) {
        let (before, _kept) = (embree::LIVE_BYTES.load(Relaxed), build());
        let bytes = [bvh.memory() as f64, (embree::LIVE_BYTES.load(Relaxed) - before) as f64];
        report.add(
            &named("memory"),
            bytes.map(|it| it / world.mesh.triangles.len() as f64),
            "B/tri",
            &name,
        );
    }
    Ok(())
}

fn against_obvhs(world: &World, report: &mut Report) -> Result<()> {
    use obvhs::{
        BvhBuildParams, cwbvh::builder::build_cwbvh_from_tris, ray::RayHit, triangle::Triangle,
    };
    let named = |workload: &str| format!("{workload}{}-obvhs", world.suffix);
    if !["primary", "diffuse", "random"].iter().any(|it| report.wants(&named(it))) {
        return Ok(());
    }
    let triangles = Vec::from_iter(world.mesh.triangles.iter().map(|corners| {
        let [v0, v1, v2] = corners.map(|i| world.mesh.positions[i as usize].to_array().into());
        Triangle { v0, v1, v2 }
    }));
    let tree =
        build_cwbvh_from_tris(&triangles, BvhBuildParams::slow_build(), &mut Default::default());
    let ordered = Vec::from_iter(
        tree.primitive_indices
            .iter()
            .map(|&i| obvhs::rt_triangle::RtTriangle::from(&triangles[i as usize])),
    );
    let bvh = world.build(trace::Quality::Fast)?;
    for (workload, rays) in world.ray_sets(&bvh).iter().filter(|it| it.0 != "shadow") {
        if !report.wants(&named(workload)) {
            continue;
        }
        let (mut ours, mut theirs) = (Ours::new(&bvh, rays.len()), vec![(0.0, 0); rays.len()]);
        let trace = |(out, ray): (&mut (f32, u32), &Ray)| {
            let ray = obvhs::ray::Ray::new(
                ray.origin.to_array().into(),
                ray.direction.to_array().into(),
                ray.t_min,
                ray.t_max,
            );
            let mut hit = RayHit::none();
            let found = tree.ray_traverse(ray, &mut hit, |ray, i| ordered[i].intersect(ray));
            *out = (if found { hit.t } else { f32::INFINITY }, hit.primitive_id);
        };
        let times = race(
            || ours.run(workload, rays),
            || seconds(|| theirs.par_iter_mut().zip(rays).with_max_len(SHARE).for_each(trace)),
        );
        ours.check(&named(workload), &theirs)?;
        report.add(
            &named(workload),
            times.map(|time| rays.len() as f64 / time / 1e6),
            "Mrays/s",
            "obvhs 0.4 (slow_build)",
        );
    }
    Ok(())
}
