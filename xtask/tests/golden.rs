//! The golden suite itself, on made-up scenes.

use image::{Rgba, RgbaImage};
use std::process::Command;
use xtask::gallery::Exhibit;
use xtask::golden::{OUTLIERS, Suite};

fn grey(level: u8) -> RgbaImage {
    RgbaImage::from_pixel(20, 10, Rgba([level, level, level, 255]))
}

const EXHIBITS: &[Exhibit] = &[
    Exhibit { name: "dark", caption: "", draw: || Ok(grey(50)) },
    Exhibit { name: "light", caption: "", draw: || Ok(grey(200)) },
];

fn blessed() -> (tempfile::TempDir, Suite<'static>) {
    let folder = tempfile::tempdir().unwrap();
    let suite = Suite {
        exhibits: EXHIBITS,
        goldens: folder.path().join("golden"),
        report: folder.path().join("report"),
    };
    assert!(suite.check(None).unwrap_err().to_string().contains("dark: missing"));
    assert_eq!(suite.bless(None).unwrap().len(), 2);
    assert_eq!(suite.check(None).unwrap(), 2);
    (folder, suite)
}

#[test]
fn one_step_everywhere_and_a_handful_of_outliers_pass_but_no_more() {
    let (_folder, suite) = blessed();
    let mut golden = grey(51);
    golden.pixels_mut().take(OUTLIERS).for_each(|pixel| pixel[0] = 255);
    golden.save(suite.goldens.join("dark.png")).unwrap();
    assert_eq!(suite.check(None).unwrap(), 2);

    golden.put_pixel(19, 9, Rgba([50, 50, 50, 253]));
    golden.save(suite.goldens.join("dark.png")).unwrap();
    assert!(
        suite
            .check(None)
            .unwrap_err()
            .to_string()
            .contains("dark: changed in 9 pixels, by up to 205")
    );
    let page = std::fs::read_to_string(suite.report.join("index.html")).unwrap();
    for file in ["dark.expected.png", "dark.actual.png", "dark.difference.png"] {
        assert!(page.contains(file) && suite.report.join(file).exists());
    }
}

#[test]
fn a_resized_image_fails_even_with_the_same_pixels() {
    let (_folder, suite) = blessed();
    image::imageops::rotate90(&grey(50)).save(suite.goldens.join("dark.png")).unwrap();
    assert!(suite.check(None).unwrap_err().to_string().contains("resized from 10x20 to 20x10"));
}

#[test]
fn bless_rewrites_only_failures_and_prunes_only_when_unfiltered() {
    let (_folder, suite) = blessed();
    let level = |name: &str| {
        image::open(suite.goldens.join(name)).ok().map(|it| it.into_rgba8()[(0, 0)][0])
    };
    for (name, level) in [("dark.png", 51), ("light.png", 0), ("gone.png", 0)] {
        grey(level).save(suite.goldens.join(name)).unwrap();
    }
    suite.bless(Some("light")).unwrap();
    assert_eq!(["dark.png", "light.png", "gone.png"].map(level), [Some(51), Some(200), Some(0)]);
    assert!(suite.check(None).unwrap_err().to_string().contains("gone: orphaned"));
    suite.bless(None).unwrap();
    assert_eq!(["dark.png", "light.png", "gone.png"].map(level), [Some(51), Some(200), None]);
}

#[test]
fn a_filter_that_matches_nothing_is_an_error() {
    assert!(blessed().1.check(Some("drak")).is_err());
}

#[test]
fn bless_refuses_to_run_in_ci() {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(["bless", "no such scene"])
        .env("CI", "true")
        .output()
        .unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("not blessed in CI")
    );
}
