//! Whole 1920x1080 frames, cleared and drawn with colour and depth, against llvmpipe.

use crate::llvmpipe::{Context, Job};
use crate::models;
use crate::report::{Report, race, seconds};
use anyhow::{Result, anyhow, ensure};
use gmath::color::linear_to_srgb;
use gmath::glam::camera::rh::proj::opengl;
use gmath::simd::{Lanes, V2, V3, V4};
use gmath::{Camera, Mat4, Vec3};
use import::scene::mesh::Mesh;
use raster::{Cull, Draw, Fragments, Rasterizer, Shader, Target, Vertices};
use texel::{Channels, Sampler, Texture};

const SIZE: [u32; 2] = [1920, 1080];
const FOV: f32 = std::f32::consts::FRAC_PI_4;
const ASPECT: f32 = SIZE[0] as f32 / SIZE[1] as f32;
const EYE: Vec3 = Vec3::new(0.0, 0.2, 3.0);

const PHONG: &str = "in vec3 world, extra; out vec4 color;
    void main() {
        vec3 normal = normalize(extra), to_light = normalize(vec3(2.0, 3.0, 4.0) - world);
        float shine = max(dot(normal, normalize(to_light + normalize(vec3(0.0, 0.2, 3.0) - world))), 0.0);
        for (int i = 0; i < 5; i++) shine *= shine;
        color = vec4(vec3(0.7, 0.45, 0.25) * (0.1 + max(dot(normal, to_light), 0.0)) + 0.4 * shine, 0.5);
    }";
const TEXTURED: &str = "in vec3 extra; uniform sampler2D image; out vec4 color; void main() { color = texture(image, extra.xy); }";

struct Stage<'a> {
    vertices: &'a [[Vec3; 2]],
    view_projection: Mat4,
}

struct Phong<'a>(Stage<'a>);

impl Shader for Phong<'_> {
    type Varyings<L: Lanes> = (V3<L>, V3<L>);

    fn vertex_count(&self) -> usize {
        self.0.vertices.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Self::Varyings<L>) {
        let world = vertices.load_field(self.0.vertices, |it| it[0]);
        (
            world.transform_point(&self.0.view_projection),
            (world, vertices.load_field(self.0.vertices, |it| it[1])),
        )
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Self::Varyings<L>>) -> V4<L> {
        let (world, normal) = (fragments.varyings.0, fragments.varyings.1.normalize());
        let to_light = (V3::splat(Vec3::new(2.0, 3.0, 4.0)) - world).normalize();
        let mut shine =
            normal.dot((to_light + (V3::splat(EYE) - world).normalize()).normalize()).max(0.0);
        for _ in 0..5 {
            shine = shine * shine;
        }
        let diffuse = normal.dot(to_light).max(0.0) + 0.1;
        V3::splat(Vec3::new(0.7, 0.45, 0.25)).mul_add(diffuse, V3::uniform(shine * 0.4)).extend(0.5)
    }
}

struct Textured<'a>(Stage<'a>, Texture);

impl Shader for Textured<'_> {
    type Varyings<L: Lanes> = V2<L>;

    fn vertex_count(&self) -> usize {
        self.0.vertices.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, V2<L>) {
        let world = vertices.load_field(self.0.vertices, |it| it[0]);
        (
            world.transform_point(&self.0.view_projection),
            vertices.load_field(self.0.vertices, |it| it[1].truncate()),
        )
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, V2<L>>) -> V4<L> {
        self.1.sample_lanes(Sampler::TRILINEAR, fragments.varyings, fragments.dx, fragments.dy)
    }
}

pub fn all(mesh: &Mesh, report: &mut Report) -> Result<()> {
    let context = Context::open()?;
    let camera = |eye, target, near, far| {
        Camera::perspective(FOV, ASPECT).look_at(eye, target, Vec3::Y).with_range(near, far)
    };
    let job = |vertices, triangles, camera: &Camera, fragment_shader, texture| {
        let view_projection =
            opengl::perspective(FOV, ASPECT, camera.near, camera.far) * camera.view();
        Job {
            size: SIZE.map(|it| it as i32),
            vertices,
            triangles,
            view_projection,
            fragment_shader,
            texture,
        }
    };

    let mut model = mesh.transformed(&Mat4::from_scale(Vec3::splat(2.0)));
    model.generate_normals(std::f32::consts::PI);
    let model = models::localized(model);
    let vertices =
        Vec::from_iter(model.positions.iter().zip(&model.normals).map(|(&a, &b)| [a, b]));
    let view = camera(EYE, Vec3::new(0.0, -0.05, 0.0), 0.5, 10.0);
    let shader = Phong(Stage { vertices: &vertices, view_projection: view.view_projection() });
    compare(
        "phong",
        &shader,
        &job(&vertices, &model.triangles, &view, PHONG, &[]),
        &context,
        report,
    )?;

    // The floor reaches behind the camera, so it has to be clipped.
    let floor = [(-64.0, 64.0), (64.0, 64.0), (64.0, -64.0), (-64.0, -64.0)]
        .map(|(x, z)| [Vec3::new(x, 0.0, z), Vec3::new(x, z, 0.0) / 4.0]);
    let texture = Texture::new(
        1024,
        1024,
        &Vec::from_iter((0..1 << 20).map(noisy_checker)),
        Channels::Color,
    )?;
    let levels = Vec::from_iter(
        (0..texture.level_count()).filter_map(|it| texture.level(it)).map(|it| it.pixels()),
    );
    let view = camera(Vec3::Y, Vec3::new(0.8, 0.0, -2.1), 0.1, 200.0);
    let shader =
        Textured(Stage { vertices: &floor, view_projection: view.view_projection() }, texture);
    compare(
        "trilinear",
        &shader,
        &job(&floor, &[[0, 1, 2], [0, 2, 3]], &view, TEXTURED, &levels),
        &context,
        report,
    )
}

fn noisy_checker(i: u32) -> [u8; 4] {
    let hash = i.wrapping_mul(2_654_435_761);
    let noise = (hash ^ hash >> 15).wrapping_mul(2_654_435_761) >> 24;
    let color = if (i ^ i >> 10) & 64 == 0 { [0.03, 0.08, 0.2] } else { [0.9, 0.8, 0.6] };
    let [red, green, blue] = color
        .map(|it: f32| (255.0 * linear_to_srgb(it * (0.6 + noise as f32 / 640.0)) + 0.5) as u8);
    [red, green, blue, 255]
}

fn compare(
    name: &str,
    shader: &impl Shader,
    job: &Job,
    context: &Context,
    report: &mut Report,
) -> Result<()> {
    if !report.wants(name) {
        return Ok(());
    }
    let count = (SIZE[0] * SIZE[1]) as usize;
    let (mut rasterizer, mut pixels, mut depth) =
        (Rasterizer::new(), vec![[0; 4]; count], vec![0.0; count]);
    let mut draw = || {
        let target = Target::new(SIZE[0], SIZE[1]).depth(&mut depth);
        let target = if job.texture.is_empty() {
            target.rgba8(&mut pixels)
        } else {
            target.srgba8(&mut pixels)
        };
        rasterizer.render(target, &[Draw::new(shader, job.triangles).cull(Cull::Clockwise)])
    };
    draw()?;
    context.prepare(job).map_err(|log| anyhow!("{name}: {log}"))?;
    let times = race(|| seconds(&mut draw), || seconds(|| context.draw(job)));
    // llvmpipe estimates its mip level roughly, so textured pixels get more room.
    let tolerance = if job.texture.is_empty() { 2 } else { 16 };
    let differs = |(a, b): &(&[u8; 4], [u8; 4])| (0..4).any(|i| a[i].abs_diff(b[i]) > tolerance);
    let differing = pixels.iter().zip(context.read(job)).filter(differs).count();
    ensure!(differing * 200 <= count, "{name}: {differing} pixels differ from the peer's");
    report.add(name, times.map(|time| 1e3 * time), "ms", &context.name());
    Ok(())
}
