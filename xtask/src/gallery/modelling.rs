//! Ways of describing a shape, and of moving it.

#[path = "../../../crates/trace/examples/bounce/ball.rs"]
mod ball;
#[path = "../../../crates/trace/examples/bounce/film.rs"]
mod film;

use super::props::{self, column, head_on, looking, picture, picture_with, row};
use anyhow::Result;
use gmath::glam::DQuat;
use gmath::{Bounds, Cone, DVec3, Mat4, Vec3};
use image::RgbaImage;
use mesh::{Cage, Mesh, Patch, Polygons, Scheme};
use render::{Engine, Projection, Settings, Show, Viewpoint};
use scene::{Animation, Channel, Form, Interpolation, Node, Object, Property, Scene, Stance};
use shade::Physical;

const CUBE: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

fn cube(faces: &[[u32; 4]]) -> (Mesh, Polygons) {
    let (positions, faces) = (
        Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }.corners().to_vec(),
        Polygons::from_iter(faces),
    );
    (
        Mesh { triangles: faces.clone().into_triangles(&positions), positions, ..Mesh::default() },
        faces,
    )
}

fn alone(mut mesh: Mesh, viewpoint: &Viewpoint, show: Show, side: u32) -> Result<RgbaImage> {
    if show == Show::Wireframe {
        mesh.normals.clear();
    }
    let (mut scene, mut settings) = (Scene::default(), Settings::new([side; 2]));
    scene.add(Form::Mesh(mesh), Physical::new(Vec3::new(0.15, 0.4, 0.7), 0.0, 0.3));
    settings.show = show;
    picture_with(&scene, viewpoint, Engine::Raster, &settings)
}

pub(super) fn bezier() -> Result<RgbaImage> {
    let heights =
        [0.0, 1.0, -0.5, 0.6, 0.8, 3.0, 0.0, -0.6, 0.0, 0.5, -1.5, 1.0, 0.4, -0.8, 1.5, 0.0];
    let net = Vec::from_iter(
        (0u8..).zip(heights).map(|(i, y)| Vec3::new((i / 4).into(), y, (i % 4).into())),
    );
    let (patches, viewpoint) =
        ([Patch::new(&net, 4)?], looking([5.0, 5.5, 7.5], [1.5, 0.1, 1.5], 27.0));
    let surfaces = [(6, Show::Wireframe), (48, Show::PerPixel)];
    let surfaces = surfaces
        .map(|(steps, show)| alone(Patch::tessellate(&patches, steps), &viewpoint, show, 160));
    row([Ok(super::diagrams::curve(160))].into_iter().chain(surfaces))
}

pub(super) fn subdivision() -> Result<RgbaImage> {
    let (closed, open) = (cube(&CUBE), cube(&[0, 1, 2, 4, 5].map(|face| CUBE[face])));
    let cages = [
        (Cage::new(&closed.0, &Polygons::from_iter(&closed.0.triangles))?, Scheme::Loop),
        (Cage::new(&closed.0, &closed.1)?, Scheme::CatmullClark),
        (Cage::new(&open.0, &open.1)?, Scheme::CatmullClark),
    ];
    column(cages.map(|(cage, scheme)| {
        row([0, 1, 2, 5].map(|levels| {
            let show = if levels < 5 { Show::Wireframe } else { Show::PerPixel };
            let viewpoint =
                looking([4.0, 4.0, 7.0], [0.0; 3], if levels == 0 { 23.0 } else { 18.0 });
            alone(cage.clone().subdivided(scheme, levels)?.into_mesh(), &viewpoint, show, 112)
        }))
    }))
}

pub(super) fn projections() -> Result<RgbaImage> {
    let (far, near) =
        (looking([4.0, 3.5, 7.0], [0.0; 3], 24.0), looking([1.6, 1.4, 2.8], [0.0; 3], 66.0));
    let parallel = Viewpoint { projection: Some(Projection::Orthographic(3.7)), ..far };
    row([parallel, far, near]
        .map(|viewpoint| alone(cube(&CUBE).0, &viewpoint, Show::Wireframe, 128)))
}

pub(super) fn hierarchy() -> Result<RgbaImage> {
    let mut scene = Scene::default();
    scene.add(
        Form::Cones(vec![Cone {
            base: Vec3::ZERO,
            base_radius: 0.14,
            apex: Vec3::Y,
            apex_radius: 0.08,
        }]),
        Physical::new(Vec3::new(0.9, 0.45, 0.05), 0.0, 0.4),
    );
    scene.add(props::ball([0.0; 3], 0.2), Physical::new(Vec3::new(0.1, 0.2, 0.5), 0.0, 0.3));
    scene.objects.clear();
    // A shoulder, an elbow and two fingers: each one's parent, its scale, and its angle at both ends of the motion.
    let joints = [
        (None, 1.0, [0.4, -0.5]),
        (Some(0), 0.8, [0.0, -1.3]),
        (Some(1), 0.5, [0.2, 0.9]),
        (Some(1), 0.5, [-0.2, -0.9]),
    ];
    let mut channels = Vec::new();
    for (node, (parent, scale, angles)) in joints.into_iter().enumerate() {
        let translation = parent.map_or(DVec3::ZERO, |_| DVec3::Y);
        let stance = Stance {
            translation,
            rotation: DQuat::IDENTITY,
            scale: DVec3::splat(scale),
            ..Stance::default()
        };
        scene.rig.nodes.push(Node { parent, stance, ..Node::default() });
        scene.objects.extend(
            [0, 1].map(|shape| Object { node: Some(node), ..Object::new(shape, Mat4::IDENTITY) }),
        );
        let values = angles
            .map(|angle: f32| [0.0, 0.0, libm::sinf(angle / 2.0), libm::cosf(angle / 2.0)])
            .concat();
        channels.push(Channel {
            node,
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: vec![0.0, 3.0],
            values,
        });
    }
    scene.rig.animations.push(Animation { name: "reach".into(), channels });
    row([0.0, 1.0, 2.0, 3.0].map(|time| {
        scene.pose(&[0], time);
        picture(&scene, &head_on([0.35, 1.0], 2.8), Engine::Raster, [128; 2])
    }))
}

pub(super) fn bouncing_ball() -> Result<RgbaImage> {
    let mut film = film::Film::new().map_err(anyhow::Error::from_boxed)?;
    row([0.0, 0.4, 0.15, 0.09, 0.12, 0.35].map(|seconds| {
        let pixels = film.advance(seconds).and_then(|()| film.frame([84, 160]));
        Ok(super::image([84, 160], &pixels.map_err(anyhow::Error::from_boxed)?))
    }))
}
