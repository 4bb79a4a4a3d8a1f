use crate::*;
use gmath::{Vec2, Vec3};

const SQUARE: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
const CORNERS: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
const FACES: &str = "element face 1\nproperty list uchar int vertex_indices\n";

fn text(declarations: &str, body: &str) -> String {
    format!("ply\nformat ascii 1.0\n{declarations}end_header\n{body}")
}

/// A square of mixed types, with its face first, and an element that means nothing.
pub(crate) fn binary(is_big: bool, line_end: &str) -> Vec<u8> {
    let format = if is_big { "binary_big_endian" } else { "binary_little_endian" };
    let header = format!(
        "ply\nformat {format} 1.0\nelement junk 1\nproperty uchar a\nelement face 1\nproperty list ushort uint vertex_index\n\
        element vertex 4\nproperty double x\nproperty short y\nproperty float z\nend_header\n"
    );
    let mut bytes = header.replace('\n', line_end).into_bytes();
    let mut put = |little: &[u8]| {
        if is_big { bytes.extend(little.iter().rev()) } else { bytes.extend(little) }
    };
    put(b"\n");
    put(&4u16.to_le_bytes());
    (0..4u32).for_each(|index| put(&index.to_le_bytes()));
    for (x, y) in [(0f64, 0i16), (1.0, 0), (1.0, 1), (0.0, 1)] {
        put(&x.to_le_bytes());
        put(&y.to_le_bytes());
        put(&0f32.to_le_bytes());
    }
    bytes
}

#[test]
fn all_three_encodings_agree_whatever_ends_the_header_s_lines() {
    let expected =
        clean("a.ply", &text(&[SQUARE, FACES].concat(), &[CORNERS, "4 0 1 2 3"].concat()));
    assert_eq!(
        (expected.triangle_count(), &mesh(&expected, 0).normals[..]),
        (2, &[Vec3::Z; 4][..])
    );
    for (is_big, line_end) in [(false, "\n"), (true, "\n"), (false, "\r\n"), (true, "\r")] {
        assert_eq!(load(&[("a.ply", &binary(is_big, line_end))]).unwrap().scene, expected);
    }
}

#[test]
fn strips_restart_and_all_their_triangles_face_one_way() {
    let strips = "element tristrips 1\nproperty list int int vertex_indices\n";
    let scene = clean(
        "a.ply",
        &text(&[SQUARE, strips].concat(), &[CORNERS, "8 0 1 3 2 -1 1 2 3"].concat()),
    );
    assert_eq!((scene.triangle_count(), &mesh(&scene, 0).normals[..]), (3, &[Vec3::Z; 4][..]));
}

#[test]
fn colours_are_srgb_on_the_scale_of_their_type() {
    for (kind, half, full) in [
        ("uchar", "188", "255"),
        ("float", ".7373", "1"),
        ("float", "188", "255"),
        ("ushort", "48316", "65535"),
    ] {
        let rgb = format!("property {kind} red\nproperty {kind} green\nproperty {kind} blue\n");
        let colored = CORNERS.replace('\n', &format!(" {half} 0 {full}\n"));
        let by_vertex = text(
            &[SQUARE, &rgb.replace(" red", " diffuse_red"), FACES].concat(),
            &[&colored, "3 0 1 2"].concat(),
        );
        let by_face =
            text(&[SQUARE, FACES, &rgb].concat(), &format!("{CORNERS}3 0 1 2 {half} 0 {full}"));
        for file in [by_vertex, by_face] {
            let color = mesh(&clean("a.ply", &file), 0).colors[2];
            assert!(color.abs_diff_eq([0.503, 0.0, 1.0, 1.0].into(), 1e-3), "{file}: {color}");
        }
    }
}

#[test]
fn texture_coordinates_come_by_vertex_or_by_corner_with_their_image() {
    let named = "comment TextureFile My Red.PNG\n";
    let by_vertex = text(
        &[named, SQUARE, "property float s\nproperty float t\n", FACES].concat(),
        &[&CORNERS.replace('\n', " .5 .25\n"), "3 0 1 2"].concat(),
    );
    let by_corner = text(
        &[named, SQUARE, FACES, "property list uchar float texcoord\n"].concat(),
        &[CORNERS, "3 0 1 2 6 0 0 1 0 .5 .25"].concat(),
    );
    for file in [by_vertex, by_corner] {
        let Loaded { scene, warnings, .. } =
            load(&[("a.ply", file.as_bytes()), ("my red.png", &red_png())]).unwrap();
        assert_eq!(
            (mesh(&scene, 0).uvs[2], scene.images[0].pixels[0], warnings),
            (Vec2::new(0.5, 0.75), [255, 0, 0, 255], vec![])
        );
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let all = [SQUARE, FACES].concat();
    for (file, ending) in [
        (
            text(&all, &[CORNERS, "3 0 1 9"].concat()),
            ":14: `face` 0 of 1: it uses vertex 9, but the file has 4",
        ),
        (text(&all, "0 0 0\n1 0,5 0"), ":11: `vertex` 1 of 4: `0,5` is not a number"),
        (
            text(&all.replace("x 4", "x 9000000000000000000"), CORNERS),
            "`vertex` 4 of 9000000000000000000: the file ends",
        ),
        (
            text(&all, &[CORNERS, "4000000000 0 1 2"].concat()),
            "the file ends before a list of 4000000000 does",
        ),
        (text(&all.replace("float y", "real y"), ""), ":5: `real` is not a type of number"),
        (text("element none 9000000000000000000\n", ""), "no faces, lines or points to draw"),
    ] {
        assert_refused("a.ply", &file, ending);
    }
    let bytes = binary(false, "\n");
    let error = load(&[("a.ply", &bytes[..bytes.len() - 1])]).unwrap_err();
    assert_eq!(error.cause, format!("byte {}: `vertex` 3 of 4: the file ends", bytes.len() - 14));
}

#[test]
fn vertices_without_faces_are_points_or_the_ends_of_edges() {
    let cloud = clean("a.ply", &text(SQUARE, CORNERS));
    assert!(
        matches!(&cloud.shapes[0].form, Form::Points(it) if it.positions[2] == Vec3::new(1.0, 1.0, 0.0))
    );
    let edges = "element edge 1\nproperty int vertex1\nproperty int vertex2\n";
    let wire = clean("a.ply", &text(&[SQUARE, edges].concat(), &[CORNERS, "3 1"].concat()));
    assert!(matches!(&wire.shapes[0].form, Form::Lines(it) if it.positions == [Vec3::Y, Vec3::X]));
}

#[test]
fn a_long_file_of_mixed_faces_keeps_their_order_and_its_line_numbers() {
    const COUNT: usize = 60_000;
    let vertices = String::from_iter((0..COUNT + 3).map(|i| format!("{} {} 0\n", i / 2, i % 2)));
    let face = |i: usize| match i % 7 {
        0 => format!("4 {i} {} {} {}\n", i + 1, i + 3, i + 2),
        _ => format!("3 {i} {} {}\n", i + 1, i + 2),
    };
    let declarations = [SQUARE.replace('4', "60003"), FACES.replace('1', "60000")].concat();
    let file = text(&declarations, &(vertices + &String::from_iter((0..COUNT).map(face))));
    let scene = clean("a.ply", &file);
    let mesh = mesh(&scene, 0);
    let firsts = mesh
        .triangles
        .iter()
        .map(|it| mesh.positions[it[0] as usize].dot(Vec3::new(2.0, 1.0, 0.0)));
    assert!(firsts.eq((0..COUNT).flat_map(|i| vec![i as f32; if i % 7 == 0 { 2 } else { 1 }])));
    let broken = file.replace("3 59998 ", "3 -59998 ");
    assert_refused(
        "a.ply",
        &broken,
        ":120011: `face` 59998 of 60000: it uses vertex -59998, but the file has 60003",
    );
}
