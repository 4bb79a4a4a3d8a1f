//! The two engines check each other.

use gmath::{Mat4, Sphere, Vec2, Vec3, Vec4, rodrigues};
use mesh::Mesh;
use render::{Engine, Projection, Renderer, Settings, Shadows, Viewpoint};
use scene::{Form, Image, Material, Object, Scene, TextureUse};

/// Checks that without shadows and bounces the engines give the same colour, and the same depth
/// within 0.1%, away from silhouettes.
#[track_caller]
pub(crate) fn assert_engines_agree(scene: &Scene, viewpoint: &Viewpoint) {
    const SIDE: usize = 400;
    let mut settings = Settings::new([SIDE as u32; 2]);
    (settings.samples, settings.max_depth, settings.shadows) = (Some(1), Some(1), Shadows::None);
    let camera = viewpoint.camera(scene, settings.size).unwrap();
    let [(raster, raster_depth), (trace, depth)] = [Engine::Raster, Engine::Trace].map(|engine| {
        let mut renderer = Renderer::new(scene.clone(), engine).unwrap();
        (
            renderer.picture(&camera, &settings).unwrap().pixels,
            renderer.survey(&camera, &settings).unwrap().depths,
        )
    });
    let is_inside = |&i: &usize| {
        [i - SIDE, i - 1, i + 1, i + SIDE].iter().all(|&j| (depth[j] / depth[i] - 1.0).abs() < 0.01)
    };
    let inside = Vec::from_iter((SIDE..SIDE * (SIDE - 1)).filter(is_inside));
    assert!(inside.len() > SIDE * SIDE / 20, "only {} pixels are inside", inside.len());
    let deeper =
        inside.iter().filter(|&&i| (raster_depth[i] / depth[i] - 1.0).abs() > 1e-3).count();
    // The rasterizer snaps corners, so a rare pixel on a crease goes to the other face.
    let [raster, trace] =
        [raster, trace].map(|pixels| Vec::from_iter(inside.iter().map(|&i| pixels[i])));
    let difference = post::compare(&raster, &trace, 2);
    assert!(
        deeper <= 1 && difference.outliers * 200 < inside.len(),
        "{deeper} depths, {difference:?} of {}",
        inside.len()
    );
}

/// A textured, vertex-coloured ball: as it is, sheared, and mirrored.
fn three_balls(normals: bool) -> Scene {
    let mut mesh = Mesh::default();
    mesh.add_sphere(&Sphere { center: Vec3::ZERO, radius: 1.0 }, 20);
    mesh.uvs = mesh.positions.iter().map(|it| 3.0 * Vec2::new(it.x + it.z, it.y)).collect();
    mesh.colors = mesh.positions.iter().map(|it| Vec4::splat(0.7) + 0.3 * it.extend(1.0)).collect();
    mesh.normals.retain(|_| normals);
    let pixels = (0..64 * 64u32)
        .map(|i| {
            [
                (i % 64 * 4) as u8,
                (i / 16) as u8,
                if (i ^ (i >> 6)) & 8 == 0 { 40 } else { 250 },
                255,
            ]
        })
        .collect();
    let mut scene = Scene { images: vec![Image { size: [64; 2], pixels }], ..Scene::default() };
    scene.add(
        Form::Mesh(mesh),
        Material {
            maps: vec![(shade::Map::Color, TextureUse::new(0))],
            ..shade::Physical::new(Vec3::ONE, 0.3, 0.4).into()
        },
    );
    let copy = |x: f32, scale| {
        Mat4::from_translation(x * Vec3::X) * Mat4::from_scale(scale) * rodrigues(Vec3::ONE, 1.0)
    };
    scene.objects.extend(
        [copy(1.5, Vec3::new(0.5, 1.6, 1.0)), copy(-1.7, Vec3::new(-1.0, 2.0, 0.5))]
            .map(|transform| Object::new(0, transform)),
    );
    scene
}

#[test]
fn the_engines_agree_on_smooth_and_flat_meshes_in_every_kind_of_view() {
    let inside = Viewpoint {
        eye: Some(Vec3::new(0.0, 0.1, 0.2)),
        target: Some(Vec3::X),
        ..Viewpoint::default()
    };
    let views = [
        Viewpoint::default(),
        Viewpoint { projection: Some(Projection::Orthographic(5.0)), ..Viewpoint::default() },
        inside,
    ];
    for scene in [true, false].map(three_balls) {
        views.iter().for_each(|viewpoint| assert_engines_agree(&scene, viewpoint));
    }
}

#[test]
fn framing_fills_nine_tenths_of_the_picture_at_any_scale_and_shape() {
    for (scale, size) in [(1e-6, [200, 50]), (1.0, [100, 100]), (1e6, [50, 200])] {
        let mut scene = three_balls(true);
        scene
            .objects
            .iter_mut()
            .for_each(|it| it.transform = Mat4::from_scale(Vec3::splat(scale)) * it.transform);
        let camera = Viewpoint::default().camera(&scene, size).unwrap();
        let depth = Renderer::new(scene, Engine::Raster)
            .unwrap()
            .survey(&camera, &Settings::new(size))
            .unwrap()
            .depths;
        let covered = (0..).zip(depth).filter(|it| it.1.is_finite()).map(|(i, _)| {
            Vec3::new(
                (i % size[0]) as f32 / size[0] as f32,
                (i / size[0]) as f32 / size[1] as f32,
                0.0,
            )
        });
        let bounds = gmath::Bounds::from_iter(covered);
        assert!(
            (0.86..0.91).contains(&bounds.size().max_element())
                && bounds.min.truncate().min_element() > 0.03
                && bounds.max.max_element() < 0.96,
            "{bounds:?}"
        );
    }
}

/// Only the ray tracer's instances and the rasterizer's draws know of transforms here: the other
/// side of each comparison is a mesh that was turned beforehand.
#[test]
fn turned_objects_shade_like_meshes_with_the_turn_baked_in() {
    let Form::Mesh(ball) = &three_balls(true).shapes[0].form else { unreachable!() };
    let places = [0.0, 1.0, 2.0, 3.0].map(|i: f32| {
        rodrigues(Vec3::Z, i * std::f32::consts::FRAC_PI_2)
            * Mat4::from_translation(1.6 * Vec3::X)
            * Mat4::from_scale(Vec3::new(1.0, 0.6, -0.4))
    });
    let mut placed = three_balls(true);
    placed.objects = places.map(|transform| Object::new(0, transform)).to_vec();
    let mut baked = Scene { objects: Vec::new(), shapes: Vec::new(), ..placed.clone() };
    places.iter().for_each(|place| {
        baked.add(Form::Mesh(ball.transformed(place)), placed.materials[0].clone())
    });
    let (settings, camera) =
        (Settings::new([200; 2]), Viewpoint::default().camera(&placed, [200; 2]).unwrap());
    for engine in [Engine::Raster, Engine::Trace] {
        let [placed, baked] = [&placed, &baked].map(|scene| {
            Renderer::new(scene.clone(), engine)
                .unwrap()
                .picture(&camera, &settings)
                .unwrap()
                .pixels
        });
        assert!(
            post::compare(&placed, &baked, 1).outliers < 20
                && placed.iter().filter(|it| it[3] == 255).count() > 8000
        );
    }
}

#[test]
fn the_engines_agree_on_maps_layers_cut_outs_and_one_sided_faces() {
    let mut scene = crate::props::showcase();
    scene
        .objects
        .retain(|it| scene.materials[scene.shapes[it.shape].material].alpha != scene::Alpha::Blend);
    for turn in [0.0, 2.5] {
        assert_engines_agree(&scene, &Viewpoint { turn, ..Viewpoint::default() });
    }
}

#[test]
fn a_steady_viewpoint_holds_a_moving_turning_model_and_wastes_little_room() {
    use scene::{Animation, Channel, Interpolation, Property};
    let mut scene = Scene::default();
    scene.add(crate::props::ball(Vec3::X, 0.5), shade::Physical::new(Vec3::ONE, 0.0, 1.0));
    let (times, values) = (vec![0.0, 1.0, 2.0], vec![0.0, 0.0, 0.0, 0.0, 4.0, 3.0, -5.0, 0.0, 0.0]);
    let channel = Channel {
        node: 0,
        property: Property::Translation,
        interpolation: Interpolation::Linear,
        times,
        values,
    };
    (scene.objects[0].node, scene.rig.nodes) = (Some(0), vec![scene::Node::default()]);
    scene.rig.animations = vec![Animation { name: String::new(), channels: vec![channel] }];
    let moments = Vec::from_iter(
        (0..21u8).map(|i| render::Moment { time: f32::from(i) / 10.0, turn: 0.3 * f32::from(i) }),
    );
    let (steady, settings) = (
        Viewpoint::default().steady(&mut scene, &[0], &moments, [100; 2]).unwrap(),
        Settings::new([100; 2]),
    );
    let (mut renderer, mut covered) = (Renderer::new(scene, Engine::Raster).unwrap(), Vec::new());
    for moment in moments {
        renderer.pose(&[0], moment.time).unwrap();
        let camera = Viewpoint { turn: moment.turn, ..steady }
            .camera(renderer.scene(), settings.size)
            .unwrap();
        let objects = renderer.survey(&camera, &settings).unwrap().objects;
        covered.extend(
            (0..10_000)
                .filter(|&i| objects[i] == 0)
                .map(|i| Vec3::new((i % 100) as f32, (i / 100) as f32, 0.0)),
        );
    }
    let bounds = gmath::Bounds::from_iter(covered);
    assert!(
        bounds.min.truncate().min_element() >= 4.0 && bounds.max.max_element() <= 95.0,
        "{bounds:?}"
    );
    assert!(bounds.size().max_element() > 86.0, "{bounds:?}");
}
