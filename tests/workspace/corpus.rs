//! Other people's files, from the folder that `DURER_CORPUS` names.

use crate::engines::assert_engines_agree;
use render::{Engine, RayCounts, Renderer, Settings, Viewpoint};
use std::path::{Path, PathBuf};

pub(crate) fn corpus(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("DURER_CORPUS").expect("DURER_CORPUS is set")).join(path)
}

#[test]
#[ignore = "needs the corpus"]
fn the_engines_agree_on_real_models() {
    for (path, triangles, images) in [
        ("meshes/obj/stanford-bunny/stanford-bunny.obj", 69_451, 0),
        ("meshes/obj/spider/spider.obj", 1368, 4),
        ("gltf/khronos/Duck/glTF-Binary/Duck.glb", 4212, 1),
    ] {
        let loaded = import::load(&corpus(path)).unwrap();
        assert_eq!(
            (loaded.scene.triangle_count(), loaded.scene.images.len(), loaded.warnings),
            (triangles, images, vec![])
        );
        assert_engines_agree(&loaded.scene, &Viewpoint::default());
    }
}

/// Eric Haines's figures: eye rays that hit, and reflected, refracted and shadow rays.
const SPD: [(&str, [u64; 4]); 7] = [
    ("balls", [263_169, 175_095, 0, 954_368]),
    ("gears", [245_086, 304_643, 207_564, 2_246_955]),
    ("mount", [173_125, 354_769, 354_769, 412_922]),
    ("rings", [263_169, 315_236, 0, 1_085_002]),
    ("teapot", [161_120, 225_248, 0, 407_656]),
    ("tetra", [49_788, 0, 0, 46_112]),
    ("tree", [169_836, 0, 0, 1_097_419]),
];

#[test]
#[ignore = "needs the corpus"]
fn the_spd_scenes_have_their_published_ray_counts_and_look_like_their_pictures() {
    let mut settings = Settings::new([513; 2]);
    (settings.samples, settings.max_depth, settings.min_weight) = (Some(1), Some(5), Some(0.0));
    for (name, published) in SPD {
        let scene = import::load(&corpus(&format!("spd/{name}.nff"))).unwrap().scene;
        let camera = Viewpoint::default().camera(&scene, settings.size).unwrap();
        let picture =
            Renderer::new(scene, Engine::Trace).unwrap().picture(&camera, &settings).unwrap();
        let RayCounts { eye_hits, reflect, refract, shadow, .. } = picture.rays;
        for (ours, published) in [eye_hits, reflect, refract, shadow].into_iter().zip(published) {
            assert!(
                ours.abs_diff(published) * 20 <= published,
                "{name}: {ours} is not {published}"
            );
        }

        // The format leaves the strength of lights open, so only the broad look is compared.
        let ours = image::RgbaImage::from_raw(513, 513, picture.pixels.into_flattened()).unwrap();
        let theirs = image::open(corpus(&format!("spd/{name}.png"))).unwrap().into_rgba8();
        let [ours, theirs] = [ours, theirs].map(|it| image::imageops::thumbnail(&it, 32, 32));
        // The teapot's picture has a floor of 6x6 squares, and its file one of 12x12.
        let count = 32 * if name == "teapot" { 14 } else { 32 };
        let [ours, theirs] = [&ours, &theirs].map(|it| &it.as_chunks().0[..count]);
        let difference = post::compare(ours, theirs, 48);
        assert!(difference.outliers < count / 20, "{name}: {difference:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn scd09_scenes_without_bounces_match_a_student_s_pictures() {
    let mut settings = Settings::new([512; 2]);
    (settings.samples, settings.max_depth) = (Some(1), Some(1));
    for (name, percent) in [("threespheres", 97.0), ("ellipsoids", 95.0), ("keepon", 99.0)] {
        let scene = import::load(&corpus(&format!("scd/cs184/{name}.scd"))).unwrap().scene;
        let camera = Viewpoint::default().camera(&scene, settings.size).unwrap();
        let ours = Renderer::new(scene, Engine::Trace)
            .unwrap()
            .picture(&camera, &settings)
            .unwrap()
            .pixels;
        let theirs = image::open(corpus(&format!("scd/cs184/{name}.bmp"))).unwrap().into_rgba8();
        let lit = ours.iter().zip(theirs.as_chunks().0).filter(|(_, theirs)| theirs[..3] != [0; 3]);
        let (ours, theirs): (Vec<[u8; 4]>, Vec<[u8; 4]>) = lit.unzip();
        let alike =
            100.0 * (1.0 - post::compare(&ours, &theirs, 2).outliers as f64 / ours.len() as f64);
        assert!(alike.round() >= percent, "{name}: {alike}%");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn compressed_models_look_like_their_plain_copies() {
    let (duck, apartment) =
        ("khronos/Duck/glTF-Binary/Duck.glb", "interiors/dream-apartment/dream-apartment");
    for pair in [
        ["khronos/Duck/glTF-Draco/Duck.gltf", duck],
        ["khronos/Duck/glTF-Quantized/Duck.gltf", duck],
        ["meshopt/duck/Duck-vp-12-vt-12-vn-12.glb", duck],
        [
            "khronos/RiggedSimple/glTF-Draco/RiggedSimple.gltf",
            "khronos/RiggedSimple/glTF/RiggedSimple.gltf",
        ],
        [&format!("{apartment}.glb"), &format!("{apartment}-plain.glb")],
    ] {
        let [compressed, plain] = pair.map(|path| {
            let (scene, settings) = (
                import::load(&corpus(&format!("gltf/{path}"))).unwrap().scene,
                Settings::new([128; 2]),
            );
            let camera = Viewpoint::default().camera(&scene, settings.size).unwrap();
            Renderer::new(scene, Engine::Raster)
                .unwrap()
                .picture(&camera, &settings)
                .unwrap()
                .pixels
        });
        let difference = post::compare(&compressed, &plain, 8);
        assert!(difference.outliers < 128 * 128 / 100, "{}: {difference:?}", pair[0]);
    }
}
