//! What several tests build their scenes from.

use gmath::glam::Affine2;
use gmath::{Mat4, Sphere, Vec2, Vec3, Vec4};
use mesh::Mesh;
use render::{Engine, Renderer, Settings, Viewpoint};
use scene::{Alpha, Form, Image, Material, Object, Scene, TextureUse};
use shade::{Map, Physical};

pub(crate) const ENGINES: [Engine; 2] = [Engine::Raster, Engine::Trace];

pub(crate) fn ball(center: Vec3, radius: f32) -> Form {
    Form::Spheres(vec![Sphere { center, radius }])
}

/// A parallelogram, whose front is where `across` turns counter-clockwise to `up`.
pub(crate) fn panel(center: Vec3, across: Vec3, up: Vec3) -> Form {
    let positions =
        [-across - up, across - up, across + up, up - across].map(|it| center + it).to_vec();
    let uvs = vec![Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    Form::Mesh(Mesh { positions, uvs, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Mesh::default() })
}

/// Straight down -Z at the origin, over a `height`.
pub(crate) fn head_on(height: f32) -> Viewpoint {
    let projection = Some(render::Projection::Orthographic(height));
    Viewpoint {
        eye: Some(9.0 * Vec3::Z),
        target: Some(Vec3::ZERO),
        projection,
        ..Viewpoint::default()
    }
}

pub(crate) fn light(
    scene: &Scene,
    engine: Engine,
    viewpoint: &Viewpoint,
    settings: &Settings,
) -> Vec<Vec4> {
    let camera = viewpoint.camera(scene, settings.size).unwrap();
    let picture = Renderer::new(scene.clone(), engine).unwrap().light(&camera, settings).unwrap();
    picture.pixels.into_iter().map(Vec4::from).collect()
}

/// A little of everything: a one-sided, mapped and cut-out ball with a mirrored copy, a pane that
/// blends, and lines.
pub(crate) fn showcase() -> Scene {
    let wave = |i: u32, period: u32| {
        (127.5 + 127.0 * ((i % 64 * period) as f32 / 64.0 * std::f32::consts::TAU).sin()) as u8
    };
    let image = |pixel: &dyn Fn(u32, u32) -> [u8; 4]| Image {
        size: [64; 2],
        pixels: (0..4096).map(|i| pixel(i % 64, i / 64)).collect(),
    };
    let images = vec![
        image(&|x, y| [wave(x, 2), wave(y, 1), 200, wave(x + y, 1)]),
        image(&|x, y| [64 + wave(x, 2) / 2, 64 + wave(y, 3) / 2, 240, 255]),
    ];
    let mut mesh = Mesh::default();
    mesh.add_sphere(&Sphere { center: Vec3::ZERO, radius: 1.0 }, 24);
    mesh.uvs = mesh.positions.iter().map(|it| 0.7 * Vec2::new(it.x + it.z, it.y)).collect();
    mesh.second_uvs = mesh.positions.iter().map(|it| 0.4 * Vec2::new(it.z, it.x - it.y)).collect();
    mesh.generate_tangents(false);
    let turned =
        TextureUse { second_uvs: true, transform: Affine2::from_angle(0.5), ..TextureUse::new(0) };
    let maps = vec![
        (Map::Color, TextureUse::new(0)),
        (Map::Normal, TextureUse::new(1)),
        (Map::Metalness, turned),
        (Map::Emission, turned),
    ];
    let physical = Physical {
        clearcoat: 0.5,
        clearcoat_roughness: 0.4,
        sheen: 0.3 * Vec3::X,
        emission: Vec3::splat(0.1),
        ..Physical::new(Vec3::ONE, 0.7, 0.5)
    };
    let mut scene = Scene { images, ..Scene::default() };
    scene.add(
        Form::Mesh(mesh),
        Material { maps, alpha: Alpha::Mask(0.2), double_sided: false, ..physical.into() },
    );
    scene.objects.push(Object::new(
        0,
        Mat4::from_translation(2.0 * Vec3::X) * Mat4::from_scale(Vec3::new(-0.7, 1.2, 1.0)),
    ));
    let pane =
        Material { alpha: Alpha::Blend, opacity: 0.5, ..Physical::new(Vec3::Y, 0.0, 0.2).into() };
    scene.add(panel(Vec3::new(1.0, 0.0, 1.3), Vec3::X, 0.5 * Vec3::Y), pane.clone());
    let positions = vec![Vec3::NEG_ONE, Vec3::new(3.0, 1.0, 0.5)];
    scene.add(Form::Lines(Mesh { positions, ..Mesh::default() }), pane);
    scene
}
