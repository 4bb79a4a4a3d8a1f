//! Many models, many frames, and many machines.

use crate::{Folder, MODEL};
use image::AnimationDecoder;
use serde_json::{Value, json};
use std::io::{Cursor, Write};
use std::process::{Command, Stdio};

/// A triangle named `sail` that rises by 3 in one second.
fn moving() -> String {
    let numbers =
        [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 3.0, 0.0];
    let accessor = |offset, count, kind| json!({"bufferView": 0, "byteOffset": offset, "count": count, "type": kind, "componentType": 5126});
    let data = base64::Engine::encode(
        &base64::engine::general_purpose::STANDARD,
        numbers.map(f32::to_le_bytes).concat(),
    );
    let root = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "sail", "children": [1]}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"doubleSided": true}],
        "animations": [{"name": "rise", "samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "buffers": [{"byteLength": 68, "uri": format!("data:;base64,{data}")}],
    });
    root.to_string()
}

#[test]
fn a_bad_model_is_reported_and_the_rest_are_done_and_then_skipped() {
    let folder = Folder::new();
    folder.write("bad.obj", "f 1 2 3");
    folder.write("{frame}.obj", MODEL);
    let call = "render a.obj bad.obj {frame}.obj -o {name}.png --size 32x32";
    let (status, _, errors) = folder.run_with(call, "");
    assert!(status == 1 && errors.lines().count() == 1 && errors.contains("bad.obj:1"), "{errors}");
    assert_eq!(folder.names(), ["a.obj", "a.png", "bad.obj", "{frame}.obj", "{frame}.png"]);
    folder.write("bad.obj", MODEL);
    folder.write("a.png", "earlier");
    folder.run(&format!("{call} --skip-existing"));
    assert_eq!(
        (&folder.read("a.png")[..], folder.read("bad.png")),
        (&b"earlier"[..], folder.read("{frame}.png"))
    );
    for misuse in [
        "a.obj bad.obj -o one.png",
        "a.obj -o a.jpg --turntable 3",
        "a.obj -o a.gif --turntable 3 --depth d.npy",
        "a.obj -o a.tif",
    ] {
        assert_eq!(folder.run_with(&format!("render {misuse}"), "").0, 2, "{misuse}");
    }
}

#[test]
fn models_that_are_drawn_at_once_are_as_they_are_alone() {
    let folder = Folder::new();
    let names = Vec::from_iter((1..=12).map(|it| format!("{it}.obj")));
    for (lean, name) in names.iter().enumerate() {
        folder.write(name, format!("{MODEL}v {lean} 3 0\nf 3 4 8\n"));
    }
    for options in ["--size 40x30 --engine raster", "--size 40x30 --engine trace"] {
        folder.run(&format!("render {} -o {{name}}.png --threads 4 {options}", names.join(" ")));
        for name in &names {
            let alone = folder.run(&format!("render {name} -o - --threads 1 {options}"));
            assert!(alone == folder.read(&name.replace("obj", "png")), "{name} {options}");
        }
    }
}

#[test]
fn no_output_replaces_a_texture_of_any_model_or_another_output() {
    let folder = Folder::new();
    folder.run("render a.obj -o a.png --size 8x8");
    folder.write("b.obj", format!("mtllib b.mtl\nusemtl b\n{MODEL}"));
    folder.write("b.mtl", "newmtl b\nmap_Kd a.png");
    folder.write("b.stl", include_str!("../../../../assets/wedge.stl"));
    let texture = folder.read("a.png");
    for (arguments, cause) in [
        ("b.obj -o a.png", "a.png: it would replace an input"),
        ("a.obj b.obj -o {name}.png", "a.png: it would replace an input"),
        ("b.obj b.stl -o {name}.png", "b.png: it would replace another output"),
    ] {
        let (status, _, errors) = folder.run_with(&format!("render {arguments} --size 16x16"), "");
        assert!(
            status == 1 && errors.contains(cause) && folder.read("a.png") == texture,
            "{arguments}: {errors}"
        );
    }
    assert_eq!(folder.names(), ["a.obj", "a.png", "b.mtl", "b.obj", "b.png", "b.stl"]);
}

#[test]
fn formats_hold_the_same_picture() {
    let folder = Folder::new();
    for extension in ["png", "WEBP", "jpg", "exr", "gif"] {
        folder.run(&format!("render a.obj -o a.{extension} --size 48x48 --tone-mapping off"));
    }
    let (png, jpeg, gif) =
        (folder.picture("a.png"), folder.picture("a.jpg"), folder.picture("a.gif"));
    assert_eq!(png, folder.picture("a.WEBP"));
    assert!(jpeg[(0, 0)][0] > 250 && png[(0, 0)][3] == 0 && gif[(0, 0)][3] == 0);
    let light = image::load_from_memory(&folder.read("a.exr")).unwrap().into_rgba32f()[(24, 36)][1];
    for green in [
        jpeg[(24, 36)][1],
        gif[(24, 36)][1],
        (255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055)) as u8,
    ] {
        assert!(green.abs_diff(png[(24, 36)][1]) <= 3, "{green}");
    }
}

#[test]
fn standard_input_is_recognised_and_reads_no_file() {
    let folder = Folder::new();
    folder.write("secret.mtl", "newmtl a\nKd 1 0 0");
    folder.write("sail.gltf", moving());
    for (name, text) in
        [("a.obj", format!("mtllib secret.mtl\nusemtl a\n{MODEL}")), ("sail.gltf", moving())]
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_durer"));
        command.args(["render", "-", "-o", "-"]).current_dir(&folder.0).env("DURER_SIMD", "");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert!(
            child.wait_with_output().unwrap().stdout == folder.run(&format!("render {name} -o -")),
            "{name}"
        );
    }
}

#[test]
fn some_frames_are_the_bytes_of_the_whole_run_and_films_hold_them_all() {
    let folder = Folder::new();
    folder.write("sail.gltf", moving());
    for options in ["--antialias taa", "--engine trace --turntable 8"] {
        let call = format!("render sail.gltf --size 70x50 --fps 8 --animate {options}");
        for rest in [
            "-o all{frame:02}.png",
            "-o some{frame}.png --frames 5..7",
            "-o film.png",
            "-o film.gif",
        ] {
            folder.run(&format!("{call} {rest}"));
        }
        assert_eq!(
            folder
                .names()
                .iter()
                .filter(|it| it.starts_with("all") || it.starts_with("some"))
                .count(),
            8 + 2
        );
        assert!(
            folder.read("some5.png") == folder.read("all05.png")
                && folder.read("some6.png") == folder.read("all06.png")
        );
        assert!(folder.read("all05.png") != folder.read("all06.png"));
        let film = image::codecs::png::PngDecoder::new(Cursor::new(folder.read("film.png")))
            .unwrap()
            .apng()
            .unwrap();
        let film = film.into_frames().collect_frames().unwrap();
        assert!(film.len() == 8 && *film[5].buffer() == folder.picture("all05.png"));
        let gif = image::codecs::gif::GifDecoder::new(Cursor::new(folder.read("film.gif")))
            .unwrap()
            .into_frames();
        assert_eq!(gif.map(|it| it.unwrap().delay().numer_denom_ms().0).sum::<u32>(), 1000);
    }
}

#[test]
fn a_list_of_cameras_makes_aligned_data_and_ids_have_names() {
    let folder = Folder::new();
    folder.write("sail.gltf", moving());
    let camera = |width| json!({"width": width, "height": 20, "K": [[10, 0, 0], [0, 10, 0], [0, 0, 1]], "world_to_camera": [[1, 0, 0, 0], [0, 1, 0, -1.5], [0, 0, 1, 2], [0, 0, 0, 1]]});
    folder.write("cameras.json", json!([camera(30), camera(40)]).to_string());
    let call = "render sail.gltf --cameras cameras.json --time 0.5 -o {frame}/rgb.png";
    folder.run(&format!("{call} --depth d{{frame}}.npy --normal n{{frame}}.npy --id i{{frame}}.npy --names names.json"));
    fn array<T: npyz::Deserialize>(bytes: Vec<u8>, shape: &[u64]) -> Vec<T> {
        let array = npyz::NpyFile::new(&bytes[..]).unwrap();
        assert_eq!(array.shape(), shape);
        array.into_vec().unwrap()
    }
    let (depths, ids) = (
        array::<f32>(folder.read("d1.npy"), &[20, 40]),
        array::<i32>(folder.read("i1.npy"), &[20, 40]),
    );
    let (normals, picture) =
        (array::<f32>(folder.read("n1.npy"), &[20, 40, 3]), folder.picture("1/rgb.png"));
    // The triangle's corners are at pixels (0, 0), (5, 0) and (0, 5).
    assert!((depths[41] - 2.0).abs() < 1e-5 && (normals[3 * 41 + 2] + 1.0).abs() < 1e-5);
    assert_eq!((ids[41], picture[(1, 1)][3], ids[3 * 41], picture[(4, 4)][3]), (0, 255, -1, 0));
    assert_eq!(
        serde_json::from_slice::<Value>(&folder.read("names.json")).unwrap(),
        json!([{"id": 0, "name": "sail"}])
    );

    folder.write("cameras.json", json!([camera(30), camera(0)]).to_string());
    assert!(folder.run_with(call, "").2.contains("cameras.json: camera 1: a picture is from 1 to"));
    assert!(
        folder
            .run_with("render sail.gltf -o - --animation sink", "")
            .2
            .contains("it has no animation `sink`; it has 0 `rise`")
    );
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_manual_s_gnu_parallel_recipe_gives_the_frames_of_one_run() {
    let (folder, manual) = (Folder::new(), include_str!("../../../../docs/command.md"));
    let recipe = manual.split("\n\n").find(|it| it.starts_with("    parallel ")).unwrap();
    // A colon is parallel's name for this machine.
    let recipe = recipe
        .replace("node1,node2", ":")
        .replace("--turntable 360", "--turntable 360 --size 16x16");
    folder.write("model.glb", moving());
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_durer")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let status = Command::new("sh")
        .args(["-c", &recipe])
        .env("PATH", path)
        .env("HOME", folder.0.path())
        .current_dir(&folder.0)
        .status();
    assert!(status.unwrap().success());
    folder.run("render model.glb --turntable 360 --size 16x16 -o whole{frame:03}.png");
    assert!(
        (0..360).all(|it| folder.read(&format!("turn{it:03}.png"))
            == folder.read(&format!("whole{it:03}.png")))
    );
}
