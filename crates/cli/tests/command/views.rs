//! `--show`, `--subdivide`, the window and completions.

use crate::Folder;

#[test]
fn a_view_picks_its_engine_and_has_its_numbers_as_bytes() {
    let folder = Folder::new();
    folder.run("render a.obj -o a.png --show Normals --background #336699");
    let picture = folder.picture("a.png");
    assert_eq!(
        [picture[(256, 256)].0, picture[(0, 0)].0],
        [[128, 128, 255, 255], [0x33, 0x66, 0x99, 255]]
    );
    folder.run("render a.obj -o a.png --show bvh-cost");
    let (status, _, errors) =
        folder.run_with("render a.obj -o a.png --show flat --engine trace", "");
    assert!(status == 2 && errors.contains("`--show flat` needs `--engine raster`"), "{errors}");
}

#[test]
fn subdividing_makes_a_quadrilateral_of_each_corner_or_four_of_each_triangle() {
    let triangles = |options: &str| {
        let facts = Folder::new().run(&format!("info a.obj --json --subdivide {options}"));
        serde_json::from_slice::<serde_json::Value>(&facts).unwrap()["triangles"].as_u64()
    };
    assert_eq!([triangles("2"), triangles("2 --scheme loop")], [Some(7 * 8), Some(3 * 16)]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_window_says_why_it_does_not_open() {
    let (folder, mut command) =
        (Folder::new(), std::process::Command::new(env!("CARGO_BIN_EXE_durer")));
    let output =
        command.args(["view", "a.obj"]).env_clear().current_dir(&folder.0).output().unwrap();
    let cause = if cfg!(feature = "view") { "there is no display" } else { "--features view" };
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(cause)
    );
}

#[test]
fn completions_know_the_options() {
    let script = String::from_utf8(Folder::new().run("completions bash")).unwrap();
    assert!(script.contains("--subdivide") && script.contains("wireframe"));
}
