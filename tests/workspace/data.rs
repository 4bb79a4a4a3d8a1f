//! Calibrated cameras, depths, normals and ids, against arithmetic.

use crate::props::{ENGINES, ball, panel};
use gmath::glam::{DMat4, DVec3};
use gmath::{Mat4, Vec3};
use render::{Calibration, Renderer, Settings, Survey};
use scene::{Finish, Object, Scene};

const WHITE: Finish = Finish::Unlit(Vec3::ONE);

fn surveys(scene: &Scene, [fx, fy, cx, cy]: [f64; 4], world_to_camera: DMat4) -> [Survey; 2] {
    let (intrinsics, world_to_camera) = (
        [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]],
        world_to_camera.transpose().to_cols_array_2d(),
    );
    let camera =
        Calibration { size: [640, 480], intrinsics, world_to_camera }.camera(scene).unwrap();
    ENGINES.map(|engine| {
        Renderer::new(scene.clone(), engine)
            .unwrap()
            .survey(&camera, &Settings::new([640, 480]))
            .unwrap()
    })
}

#[test]
fn depth_is_along_the_axis_through_opencv_s_pixel_centres() {
    // The plane z = 4 + a·x + b·y: first a wall, on which the range would grow to the corners.
    for (a, b) in [(0.0, 0.0), (0.3, -0.4)] {
        let mut scene = Scene::default();
        scene.add(
            panel(4.0 * Vec3::Z, 30.0 * Vec3::new(1.0, 0.0, a), 30.0 * Vec3::new(0.0, 1.0, b)),
            WHITE,
        );
        for survey in surveys(&scene, [300.0, 300.0, 319.5, 239.5], DMat4::IDENTITY) {
            for (i, (depth, normal)) in survey.depths.iter().zip(&survey.normals).enumerate() {
                let (x, y) =
                    (((i % 640) as f32 - 319.5) / 300.0, ((i / 640) as f32 - 239.5) / 300.0);
                assert!((depth * (1.0 - a * x - b * y) / 4.0 - 1.0).abs() < 2e-5, "{depth} at {i}");
                assert!(Vec3::from(*normal).abs_diff_eq(Vec3::new(a, b, -1.0).normalize(), 1e-4));
            }
        }
    }
}

#[test]
fn a_marker_lands_where_k_and_the_pose_project_it() {
    let pose = DMat4::from_translation(DVec3::new(0.5, -1.0, 2.0))
        * DMat4::from_axis_angle(DVec3::ONE.normalize(), 2.0);
    let (origin, mut scene) = (DVec3::new(5e5, 4e6, 0.0), Scene::default());
    scene.add(
        ball(pose.inverse().transform_point3(DVec3::new(1.5, -0.8, 10.0)).as_vec3(), 0.1),
        WHITE,
    );
    scene.origin = origin;
    for survey in
        surveys(&scene, [800.0, 500.0, 100.25, 400.0], pose * DMat4::from_translation(-origin))
    {
        let covered = Vec::from_iter(
            (0..640 * 480)
                .filter(|&i| survey.objects[i] == 0)
                .map(|i| Vec3::new((i % 640) as f32, (i / 640) as f32, 0.0)),
        );
        let middle = covered.iter().sum::<Vec3>() / covered.len() as f32;
        assert!(middle.abs_diff_eq(Vec3::new(220.25, 360.0, 0.0), 0.15), "{middle}");
    }
}

#[test]
fn where_objects_meet_the_id_the_depth_and_the_normal_are_all_of_one() {
    let mut scene = Scene::default();
    scene.add(panel(4.0 * Vec3::Z, Vec3::new(1.0, 0.1, 1.0), Vec3::Y), WHITE);
    scene.add(panel(4.0 * Vec3::Z, Vec3::new(1.0, 0.2, -1.0), Vec3::Y), WHITE);
    let [first, second] = [scene.objects[0], scene.objects[1]];
    scene.objects = vec![Object::new(0, Mat4::from_translation(-20.0 * Vec3::Z)); 201];
    (scene.objects[10], scene.objects[200]) = (first, second);
    for survey in surveys(&scene, [300.0, 300.0, 319.5, 239.5], DMat4::IDENTITY) {
        for (i, &id) in survey.objects.iter().enumerate() {
            let (x, normal) = (((i % 640) as f32 - 319.5) / 300.0, Vec3::from(survey.normals[i]));
            let slope = match id {
                10 => 1.0,
                200 => -1.0,
                _ => {
                    assert_eq!((id, survey.depths[i], normal), (-1, f32::INFINITY, Vec3::ZERO));
                    continue;
                }
            };
            assert!((survey.depths[i] * (1.0 - slope * x) - 4.0).abs() < 1e-3);
            assert!(normal.abs_diff_eq(Vec3::new(slope, 0.0, -1.0).normalize(), 1e-4));
        }
        assert!([10, 200].iter().all(|id| survey.objects.contains(id)));
    }
}
