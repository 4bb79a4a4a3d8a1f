//! Whole frames, cleared and drawn with colour and depth, against llvmpipe and euc.

use crate::llvmpipe::{Context, Job, SrgbImage, Surface};
use crate::models;
use crate::report::{Report, race, seconds};
use crate::shaders::{Phong, Stage, Textured};
use anyhow::{Result, anyhow, ensure};
use gmath::color::linear_to_srgb;
use gmath::simd::Kernel;
use gmath::{Camera, Mat4, Samples, Vec3, Vec4};
use import::scene::mesh::Mesh;
use raster::{Blend, Cull, Draw, Equation, Factor, Rasterizer, Target};
use texel::Sampler;

/// Vertices and triangles.
type Model = (Vec<[Vec3; 2]>, Vec<[u32; 3]>);

fn model(mesh: &Mesh) -> Model {
    (
        mesh.positions.iter().zip(&mesh.normals).map(|(&a, &b)| [a, b]).collect(),
        mesh.triangles.clone(),
    )
}

/// The base mesh, two units across and smooth, with each triangle split in four so many times.
fn smooth(mesh: &Mesh, splits: u32) -> Model {
    let mut mesh = mesh.transformed(&Mat4::from_scale(Vec3::splat(2.0)));
    mesh.generate_normals(std::f32::consts::PI);
    model(&models::localized((0..splits).fold(mesh, |mesh, _| models::subdivided(&mesh))))
}

fn quads(count: u32, corner: impl Fn(f32, f32, f32) -> [Vec3; 2]) -> Model {
    let corners = (0..count).flat_map(|i| {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| corner(i as f32, x, y))
    });
    (
        corners.collect(),
        (0..count)
            .flat_map(|i| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| 4 * i + corner)))
            .collect(),
    )
}

/// A unit ball of 32 triangles.
fn ball() -> Model {
    let positions = vec![Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y, Vec3::Z, -Vec3::Z];
    let triangles = (0..4).flat_map(|i| [[i, (i + 1) % 4, 4], [(i + 1) % 4, i, 5]]).collect();
    let mesh = models::subdivided(&Mesh {
        normals: positions.clone(),
        positions,
        triangles,
        ..Mesh::default()
    });
    model(&Mesh { positions: mesh.normals.clone(), ..mesh })
}

fn noisy_checker(i: u32) -> [u8; 4] {
    let hash = i.wrapping_mul(2_654_435_761);
    let noise = (hash ^ hash >> 15).wrapping_mul(2_654_435_761) >> 24;
    let color = if (i ^ i >> 10) & 64 == 0 { [0.03, 0.08, 0.2] } else { [0.9, 0.8, 0.6] };
    let [red, green, blue] = color
        .map(|it: f32| (255.0 * linear_to_srgb(it * (0.6 + noise as f32 / 640.0)) + 0.5) as u8);
    [red, green, blue, 255]
}

fn phong((vertices, triangles): &Model, size: [u32; 2]) -> Job<'_> {
    let lens = Camera::perspective(std::f32::consts::FRAC_PI_4, size[0] as f32 / size[1] as f32);
    let camera = lens
        .look_at(Vec3::new(0.0, 0.2, 3.0), Vec3::new(0.0, -0.05, 0.0), Vec3::Y)
        .with_range(0.5, 10.0);
    Job {
        size,
        vertices,
        triangles,
        placements: &[Vec4::W],
        camera,
        surface: Surface::Phong,
        samples: Samples::One,
        blends: false,
    }
}

pub fn usual(mesh: &Mesh, report: &mut Report) -> Result<()> {
    const SIZE: [u32; 2] = [1920, 1080];
    let (context, plain, dense, ball) =
        (Context::open()?, smooth(mesh, 0), smooth(mesh, 2), ball());
    // The floor reaches behind the camera, so it has to be clipped.
    let floor = quads(1, |_, x, y| [64.0 * Vec3::new(x, 0.0, -y), 16.0 * Vec3::new(x, -y, 0.0)]);
    let texture = SrgbImage::new([1024; 2], Vec::from_iter((0..1 << 20).map(noisy_checker)))?;
    let low = phong(&floor, SIZE)
        .camera
        .look_at(Vec3::Y, Vec3::new(0.8, 0.0, -2.1), Vec3::Y)
        .with_range(0.1, 200.0);
    let textured = |sampler| Job {
        camera: low,
        surface: Surface::Textured(&texture, sampler),
        ..phong(&floor, SIZE)
    };
    let layers = quads(8, |i, x, y| {
        [Vec3::new(4.0 * x, 2.5 * y, 0.2 * (i - 7.0)), Vec3::new(x, y, 0.3 + 0.05 * i).normalize()]
    });
    let grid = Vec::from_iter((0..5000).map(|i| {
        Vec4::new(((i % 100) as f32 - 49.5) * 0.043, ((i / 100) as f32 - 24.5) * 0.047, 0.0, 0.018)
    }));
    for (name, job) in [
        ("depth", Job { surface: Surface::DepthOnly, ..phong(&plain, SIZE) }),
        ("phong", phong(&plain, SIZE)),
        ("tiny", phong(&dense, SIZE)),
        ("bilinear", textured(Sampler::BILINEAR)),
        ("trilinear", textured(Sampler::TRILINEAR)),
        ("aniso16", textured(Sampler::ANISOTROPIC)),
        ("overdraw", phong(&layers, SIZE)),
        ("overdraw_blend", Job { blends: true, ..phong(&layers, SIZE) }),
        ("draws", Job { placements: &grid, ..phong(&ball, SIZE) }),
        ("msaa4", Job { samples: Samples::Four, ..phong(&plain, SIZE) }),
    ] {
        compare(name, &job, &context, report)?;
    }
    Ok(())
}

pub fn more(mesh: &Mesh, report: &mut Report) -> Result<()> {
    let (context, plain, dense) = (Context::open()?, smooth(mesh, 0), smooth(mesh, 2));
    compare("phong-256", &phong(&plain, [256; 2]), &context, report)?;
    compare("phong-4k", &phong(&plain, [3840, 2160]), &context, report)?;
    let placements = &Vec::from_iter(
        (0..9).map(|i| Vec4::new((i % 3) as f32 - 1.0, 0.75 * ((i / 3) as f32 - 1.0), 0.0, 0.4)),
    );
    compare("phong-10m", &Job { placements, ..phong(&dense, [1920, 1080]) }, &context, report)
}

/// Our side of a job.
struct Ours {
    rasterizer: Rasterizer,
    pixels: Vec<[u8; 4]>,
    depth: Vec<f32>,
}

impl Ours {
    fn draw(&mut self, job: &Job, stage: &Stage) -> Result<(), raster::Error> {
        let target =
            Target::new(job.size[0], job.size[1]).depth(&mut self.depth).samples(job.samples);
        let target = match job.surface {
            Surface::DepthOnly => target,
            Surface::Phong => target.rgba8(&mut self.pixels),
            Surface::Textured(image, sampler) => {
                let shader = Textured(stage, &image.texture, sampler);
                return self.rasterizer.render(
                    target.srgba8(&mut self.pixels),
                    &[Draw::new(&shader, job.triangles).cull(Cull::Clockwise)],
                );
            }
        };
        let shaders =
            Vec::from_iter(job.placements.iter().map(|&placement| Phong(stage, placement)));
        let draws = shaders
            .iter()
            .map(|shader| Draw::new(shader, job.triangles).cull(Cull::Clockwise).centroid(false));
        let over = Blend::all(Equation::Add(Factor::SourceAlpha, Factor::OneMinusSourceAlpha));
        self.rasterizer.render(
            target,
            &Vec::from_iter(draws.map(|draw| if job.blends { draw.blend(over) } else { draw })),
        )
    }
}

fn compare(name: &str, job: &Job, context: &Context, report: &mut Report) -> Result<()> {
    if !report.wants(name) {
        return Ok(());
    }
    let count = (job.size[0] * job.size[1]) as usize;
    let stage = &Stage {
        vertices: job.vertices,
        view_projection: job.camera.view_projection(),
        eye: job.camera.position,
    };
    let mut ours = Ours {
        rasterizer: Rasterizer::new(),
        pixels: vec![[0; 4]; count],
        depth: vec![0.0; count],
    };
    ours.draw(job, stage)?;
    let buffers = context.prepare(job).map_err(|log| anyhow!("{name}: {log}"))?;
    let mut times =
        race(|| seconds(|| ours.draw(job, stage)), || seconds(|| context.draw(job, &buffers)));
    if matches!(job.surface, Surface::DepthOnly) {
        ours.pixels
            .iter_mut()
            .zip(&ours.depth)
            .for_each(|(pixel, &depth)| pixel[3] = if depth > 0.0 { 255 } else { 0 });
    }
    check(name, job, &ours.pixels, &context.read(job))?;

    let mut peer = context.name();
    if name == "tiny" {
        let size = job.size.map(|side| side as usize);
        let (mut color, mut depth) =
            (euc::buffer::Buffer2d::new(size, [0; 4]), euc::buffer::Buffer2d::new(size, 0.0));
        let other = race(
            || seconds(|| ours.draw(job, stage)),
            || seconds(|| Euc(stage, job.triangles, &mut color, &mut depth).dispatch()),
        );
        let differing =
            ours.pixels.iter().zip(color.as_ref()).filter(|(a, b)| a[3] != b[3]).count();
        ensure!(differing * 200 < count, "{name}: euc covers {differing} other pixels");
        if other[1] / other[0] < times[1] / times[0] {
            (times, peer) = (other, "euc 0.5".into());
        }
    }
    report.add(name, times.map(|time| 1e3 * time), "ms", &peer);
    Ok(())
}

/// A frame by euc. As a kernel it is compiled for the same instruction set as ours.
struct Euc<'a>(
    &'a Stage<'a>,
    &'a [[u32; 3]],
    &'a mut euc::buffer::Buffer2d<[u8; 4]>,
    &'a mut euc::buffer::Buffer2d<f32>,
);

impl Kernel for Euc<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L>(self) {
        use euc::{Pipeline, Target};
        let Self(stage, triangles, color, depth) = self;
        color.clear([0; 4]);
        depth.clear(0.0);
        stage.draw::<euc::rasterizer::Triangles<_>, _>(
            triangles.as_flattened(),
            color,
            Some(depth),
        );
    }
}

/// Coverage must be llvmpipe's and colour within 2/255, but for a few pixels. It estimates mip levels
/// and anisotropy roughly, so textured pictures get more room.
fn check(name: &str, job: &Job, ours: &[[u8; 4]], theirs: &[[u8; 4]]) -> Result<()> {
    let (tolerance, most) = if let Surface::Textured(_, sampler) = job.surface {
        (16, ours.len() / if sampler == Sampler::ANISOTROPIC { 15 } else { 500 })
    } else {
        (2, ours.len() / 10_000)
    };
    let uncovered = ours.iter().zip(theirs).filter(|(a, b)| (a[3] == 0) != (b[3] == 0)).count();
    let differing = ours
        .iter()
        .zip(theirs)
        .filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > tolerance))
        .count();
    ensure!(
        uncovered <= 20 && differing <= most,
        "{name}: {uncovered} pixels differ from the peer's in coverage, {differing} in colour"
    );
    Ok(())
}
