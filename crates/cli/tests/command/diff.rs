use crate::Folder;
use serde_json::{Value, json};

#[test]
fn diff_gives_figures_a_heat_map_and_a_status() {
    let (folder, mut picture) =
        (Folder::new(), image::RgbaImage::from_pixel(4, 4, [100, 100, 100, 255].into()));
    picture.save(folder.0.path().join("a.png")).unwrap();
    (picture[(0, 0)][0], picture[(1, 0)][1]) = (101, 124);
    picture.save(folder.0.path().join("b.png")).unwrap();
    image::RgbaImage::new(4, 5).save(folder.0.path().join("tall.png")).unwrap();

    let (status, output, _) = folder.run_with("diff a.png b.png --json -o heat.png", "");
    // The mean square is (1 + 24²) / 64.
    let expected = json!({"alike": false, "pixels": 16, "outliers": 1, "largest": 24, "rms": 3.003, "psnr": 38.581});
    assert_eq!((status, serde_json::from_slice::<Value>(&output).unwrap()), (1, expected));
    let heat = folder.picture("heat.png");
    assert!(heat[(1, 0)][0] > 100 && heat[(0, 0)][2] > 0 && heat[(2, 0)].0 == [0, 0, 0, 255]);
    for arguments in
        ["diff a.png a.png", "diff a.png b.png --tolerance 24", "diff a.png b.png --outliers 1"]
    {
        folder.run(arguments);
    }
    for (arguments, cause) in [
        ("diff a.png tall.png", "a.png is 4x4, but tall.png is 4x5"),
        ("diff a.png b.png -o b.png", "an input"),
    ] {
        let (status, _, errors) = folder.run_with(arguments, "");
        assert!(status == 1 && errors.contains(cause), "{errors}");
    }
}
