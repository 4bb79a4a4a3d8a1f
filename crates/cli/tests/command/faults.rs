//! Input past the limits, and a system that fails.

use crate::Folder;
use serde_json::{Value, json};
use std::process::{Command, Stdio};

impl Folder {
    /// A call on two threads, from a shell that has run `setup`.
    fn call_after(&self, setup: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{setup}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_durer")]);
        command.args(arguments.split(' ')).env("RAYON_NUM_THREADS", "2").current_dir(&self.0);
        command
    }
}

#[track_caller]
fn assert_fails(call: &mut Command, cause: &str) {
    let output = call.output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let is_error = matches!(output.status.code(), Some(1 | 2)) && errors.starts_with("error: ");
    assert!(is_error && errors.contains(cause), "{call:?}: {}, {errors}", output.status);
}

/// It ends where its pixels would start.
fn png_header(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, width, height).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[]).unwrap();
    drop(writer);
    bytes
}

/// So many nodes of a mesh with so many primitives, each with so many corners at the origin.
fn gltf(nodes: usize, primitives: usize, corners: usize) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "nodes": vec![json!({"mesh": 0}); nodes],
        "meshes": [{"primitives": vec![json!({"attributes": {"POSITION": 0}}); primitives]}],
        "accessors": [{"count": corners, "type": "VEC3", "componentType": 5126}],
    })
}

/// The `thing`, doubled so many times.
fn scd(thing: &str, doublings: usize) -> String {
    let groups = (1..=doublings).map(|i| format!("(G g{i} (I a g{0}) (I b g{0}))", i - 1));
    format!("{thing} (G g0 (I a thing)) {} (Render g{doublings})", String::from_iter(groups))
}

#[test]
fn input_past_each_limit_is_refused_in_4_gib() {
    let folder = Folder::new();
    for name in ["huge.obj", "huge.stl", "huge.glb", "huge.ply", "huge.nff", "huge.scd"] {
        std::fs::File::create(folder.0.path().join(name)).unwrap().set_len(4 << 30).unwrap();
    }
    folder.write("wide.png", png_header(16_385, 16_385));
    let mut library = String::new();
    for i in 0..9 {
        folder.write(&format!("{i}.png"), png_header(16_384, 16_384));
        library += &format!("newmtl m{i}\nmap_Kd {i}.png\n");
    }
    folder.write("nine.mtl", library);
    let faces = String::from_iter((0..9).map(|i| format!("usemtl m{i}\nf 1/1 2/1 3/1\n")));
    folder.write("nine.obj", format!("mtllib nine.mtl\n{}vt 0 0\n{faces}", crate::MODEL));
    folder.write("placed.gltf", gltf(3200, 3200, 3).to_string());
    folder.write("triangles.gltf", gltf(1, 2001, 300_000).to_string());
    folder.write("unfolding.gltf", gltf(1, 1, 300_000_000).to_string());
    let mut lit = gltf(1, 1, 3);
    lit["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    lit["nodes"] =
        vec![json!({"extensions": {"KHR_lights_punctual": {"light": 0}}}); 10_001].into();
    folder.write("lights.gltf", lit.to_string());
    folder.write("header.ply", format!("ply\nformat ascii 1.0\n{}", "comment a\n".repeat(110_000)));
    folder.write("instances.scd", scd("(Sphere thing)", 24));
    folder.write("lights.scd", scd("(Light thing (type 1))", 14));
    folder.write("many.obj", crate::MODEL.to_owned() + &"f 1 2 3\n".repeat(100_000));
    let include = "(Include thing \"many.obj\")";
    folder.write("copies.scd", scd(include, 17));
    let tinted = String::from_iter((0..2001).map(|i| format!("(I i{i} thing (color {i} 0 0))")));
    folder.write("triangles.scd", format!("{include} (G w {tinted}) (Render w)"));
    let camera = json!([{"width": 16_385, "height": 16_385, "K": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        "world_to_camera": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3], [0, 0, 0, 1]]}]);
    folder.write("cameras.json", camera.to_string());

    for (arguments, cause) in [
        ("render huge.obj", "4 GiB"),
        ("render huge.stl", "4 GiB"),
        ("render huge.glb", "4 GiB"),
        ("render huge.ply", "4 GiB"),
        ("render huge.nff", "4 GiB"),
        ("render huge.scd", "4 GiB"),
        ("render nine.obj", "8 GiB"),
        ("render placed.gltf", "10000000 primitives"),
        ("render triangles.gltf", "200000000 triangles"),
        ("render unfolding.gltf", "the limit for one of its size"),
        ("render lights.gltf", "10000 lights"),
        ("render header.ply", "first MiB"),
        ("render instances.scd", "10 million"),
        ("render lights.scd", "10000 lights"),
        ("render triangles.scd", "200 million"),
        ("render copies.scd --engine raster", "10 billion"),
        ("render a.obj --subdivide 13", "50000000 triangles"),
        ("render a.obj --turntable 1000001", "1000000"),
        ("render a.obj --size 16385x16385", "16384"),
        ("render a.obj --cameras cameras.json", "16384"),
        ("render a.obj --samples 1025 --engine trace", "1024"),
        ("render a.obj --max-depth 65 --engine trace", "64"),
        ("mip wide.png", "16384"),
        ("diff wide.png wide.png", "16384"),
    ] {
        let arguments = format!("{arguments} -o out.png");
        assert_fails(&mut folder.call_after("ulimit -v 4194304; ulimit -t 20", &arguments), cause);
    }
}

#[test]
fn a_write_that_fails_says_why_and_costs_no_earlier_output() {
    let folder = Folder::new();
    folder.run("render a.obj -o a.png");
    folder.write("earlier.png", "earlier");
    let mut calls = Vec::from_iter(
        [
            "render a.obj",
            "render a.obj --format jpg",
            "render a.obj --format webp",
            "render a.obj --format exr",
            "render a.obj --turntable 9",
            "render a.obj --turntable 9 --format gif",
            "diff a.png a.png",
        ]
        .map(str::to_owned),
    );
    for call in &calls {
        assert_fails(
            &mut folder.call_after("exec >/dev/full", &format!("{call} -o -")),
            "No space",
        );
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_fails(folder.call_after(":", &format!("{call} -o -")).stdout(writer), "Broken pipe");
        assert_fails(
            &mut folder.call_after(":", &format!("{call} -o /proc/a.png")),
            "cannot write",
        );
    }
    calls.push("mip a.png".into());
    for call in calls {
        // A file takes its first 512 bytes, as on a disk that fills up.
        let mut call = folder.call_after("trap '' XFSZ; ulimit -f 1", &(call + " -o earlier.png"));
        assert_fails(&mut call, "earlier.png: cannot write it: File too large");
    }
    assert_fails(&mut folder.call_after("exec >/dev/full", "info a.obj"), "No space");
    let mut call = folder.call_after(":", "render a.obj -o {name}.obj/a.png");
    assert_fails(&mut call, "a.obj/a.png: cannot make its folder");
    assert_eq!(folder.read("earlier.png"), b"earlier");
    assert_eq!(folder.names(), ["a.obj", "a.png", "earlier.png"]);
}

#[test]
fn a_film_that_is_killed_leaves_the_earlier_one_and_nothing_else() {
    let folder = Folder::new();
    folder.write("a.gif", "earlier");
    let mut call = folder.call_after(":", "render a.obj -o a.gif --turntable 1000000");
    let mut child = call.stderr(Stdio::null()).spawn().unwrap();
    let open_files = std::path::PathBuf::from(format!("/proc/{}/fd", child.id()));
    let has_written = |file: std::fs::DirEntry| {
        file.path().read_link().is_ok_and(|it| it.starts_with(&folder.0) && !it.ends_with("a.obj"))
            && file.path().metadata().is_ok_and(|it| it.len() > 0)
    };
    while !open_files.read_dir().unwrap().flatten().any(has_written) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.read("a.gif"), b"earlier");
    assert_eq!(folder.names(), ["a.gif", "a.obj"]);
}
