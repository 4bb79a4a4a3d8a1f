//! Anti-aliasing, and that a part of a picture is the same as in the whole.

use crate::props::{ENGINES, ball, head_on, light, panel, showcase};
use gmath::Vec3;
use render::{Antialiasing, Background, Region, Renderer, Settings, Viewpoint};
use scene::{Finish, Scene};
use shade::Physical;

const METHODS: [Antialiasing; 4] = [
    Antialiasing::Multisampling,
    Antialiasing::Supersampling,
    Antialiasing::Fxaa,
    Antialiasing::Temporal(5),
];

#[test]
fn every_method_brings_an_edge_nearer_to_its_true_coverage_and_leaves_no_fringe() {
    const SLOPE: f32 = 0.13;
    let mut scene = Scene::default();
    scene.add(
        panel(-99.0 * Vec3::Y, 99.0 * Vec3::new(1.0, SLOPE, 0.0), 99.0 * Vec3::Y),
        Finish::Unlit(Vec3::X),
    );
    let error = |engine, antialiasing, samples| {
        let mut settings = Settings::new([64; 2]);
        (settings.antialiasing, settings.samples) = (Some(antialiasing), Some(samples));
        let pixels = light(&scene, engine, &head_on(64.0), &settings);
        assert!(pixels.iter().all(|it| (it.x - it.w).abs() < 1e-5));
        let covered =
            |i: usize| (SLOPE * ((i % 64) as f32 - 31.5) + (i / 64) as f32 - 31.0).clamp(0.0, 1.0);
        pixels.iter().enumerate().map(|(i, it)| (it.w - covered(i)).powi(2)).sum::<f32>()
    };
    for engine in ENGINES {
        let jagged = error(engine, Antialiasing::Multisampling, 1);
        for (method, samples) in
            METHODS.map(|it| (it, 4)).into_iter().chain([(Antialiasing::Supersampling, 13)])
        {
            let smooth = error(engine, method, samples);
            assert!(smooth < jagged / 5.0, "{engine:?} {method:?}: {smooth} against {jagged}");
        }
    }
}

#[test]
fn a_region_has_exactly_the_light_and_the_data_of_the_whole() {
    let mut scene = showcase();
    scene.add(
        ball(Vec3::new(0.5, 1.2, 1.0), 0.6),
        Physical { transmission: 1.0, thickness: 0.5, ..Physical::new(Vec3::ONE, 0.0, 0.3) },
    );
    let (mut settings, region) =
        (Settings::new([230, 170]), Region { corner: [127, 66], size: [66, 63] });
    (settings.samples, settings.background) = (Some(2), Some(Background::Environment));
    let camera = Viewpoint::default().camera(&scene, settings.size).unwrap();
    fn cut<T: Copy>(pixels: &[T]) -> Vec<T> {
        pixels.chunks(230).skip(66).take(63).flat_map(|row| &row[127..193]).copied().collect()
    }
    for (engine, has_lines) in [(ENGINES[0], true), (ENGINES[1], true), (ENGINES[1], false)] {
        let mut scene = scene.clone();
        scene.shapes[2].form =
            if has_lines { scene.shapes[2].form.clone() } else { ball(Vec3::ZERO, 0.1) };
        let mut renderer = Renderer::new(scene, engine).unwrap();
        for method in METHODS {
            let [whole, part] = [None, Some(region)].map(|region| {
                (settings.antialiasing, settings.region) = (Some(method), region);
                (
                    renderer.light(&camera, &settings).unwrap().pixels,
                    renderer.survey(&camera, &settings).unwrap(),
                )
            });
            assert!(cut(&whole.0) == part.0, "{engine:?} {method:?}");
            assert!(
                (cut(&whole.1.depths), cut(&whole.1.normals), cut(&whole.1.objects))
                    == (part.1.depths, part.1.normals, part.1.objects)
            );
        }
    }
}

#[test]
fn temporal_anti_aliasing_beats_fxaa_in_slow_motion_and_leaves_no_ghosts_in_quick() {
    let (scene, mut settings) = (showcase(), Settings::new([160; 2]));
    for (speed, rival, share) in
        [(0.003, Antialiasing::Fxaa, 0.8), (0.06, Antialiasing::Multisampling, 0.8)]
    {
        let camera = |frame: u32| {
            Viewpoint { turn: speed * frame as f32, ..Viewpoint::default() }
                .camera(&scene, [160; 2])
                .unwrap()
        };
        let mut renderer = Renderer::new(scene.clone(), ENGINES[0]).unwrap();
        let mut draw = |frame, antialiasing, samples| {
            (settings.antialiasing, settings.samples) = (Some(antialiasing), Some(samples));
            renderer.light(&camera(frame), &settings).unwrap().pixels
        };
        let moving =
            Vec::from_iter((0..6).map(|frame| draw(frame, Antialiasing::Temporal(frame), 1)));
        let (truth, rival) = (draw(5, Antialiasing::Supersampling, 32), draw(5, rival, 1));
        let error = |pixels: &[[f32; 4]]| {
            pixels.iter().zip(&truth).map(|(a, b)| (a[3] - b[3]).powi(2)).sum::<f32>()
        };
        assert!(
            error(&moving[5]) < share * error(&rival),
            "at {speed}: {} against {}",
            error(&moving[5]),
            error(&rival)
        );
    }
}
