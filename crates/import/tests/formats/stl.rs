use crate::*;
use gmath::{DVec3, Vec3, Vec4};

pub(crate) fn binary(header: &[u8], count: u32, facets: &[([f32; 9], u16)]) -> Vec<u8> {
    let mut bytes = header.to_vec();
    bytes.resize(80, b' ');
    bytes.extend(count.to_le_bytes());
    for (corners, spare) in facets {
        bytes.extend([0.0; 3].iter().chain(corners).flat_map(|it| it.to_le_bytes()));
        bytes.extend(spare.to_le_bytes());
    }
    bytes
}

pub(crate) const FACET: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.5];
const TEXT: &str = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1. 0 0\nvertex 0 1E+000 .5\nendloop\nendfacet\n";

#[test]
fn text_and_binary_agree_even_if_the_header_starts_with_solid() {
    let text = clean(
        "a.stl",
        &format!(
            "solid my vertex solid\n{TEXT}endsolid\nSOLID\n{}ENDSOLID vertex",
            TEXT.to_uppercase()
        ),
    );
    assert_eq!(
        (text.up, &mesh(&text, 0).positions[3..]),
        (Vec3::Z, &[Vec3::ZERO, Vec3::X, Vec3::new(0.0, 1.0, 0.5)][..])
    );
    for count in [2, 0] {
        let loaded =
            load(&[("a.stl", &binary(b"solid facet normal", count, &[(FACET, 0x2020); 2]))])
                .unwrap();
        assert_eq!((loaded.scene, loaded.warnings), (text.clone(), vec![]));
    }
}

#[test]
fn a_count_that_disagrees_with_the_size_is_named() {
    let error = load(&[("a.stl", &binary(b"solid", 4_000_000_000, &[(FACET, 0)]))]).unwrap_err();
    assert_eq!(error.cause, "byte 80: it declares 4000000000 triangles, but has room for 1");
    let loaded = load(&[("a.stl", &binary(b"", 1, &[(FACET, 0); 3]))]).unwrap();
    assert!(loaded.scene.triangle_count() == 1 && loaded.warnings[0].cause.contains("room for 3"));
}

#[test]
fn nothing_to_draw_is_an_error() {
    for bytes in [&binary(b"", 0, &[])[..], b"solid a\nendsolid a\n"] {
        assert!(load(&[("a.stl", bytes)]).unwrap_err().cause.contains("no faces"));
    }
}

#[test]
fn a_long_text_keeps_its_order_its_precision_and_its_line_numbers() {
    let facet = |i: u32| {
        format!(
            "facet normal 0 0 1\nouter loop\nvertex 500000 4e6 {0}\nvertex 500000.001 4e6 {0}\nvertex 500000 4000001 {0}\nendloop\nendfacet\n",
            f64::from(i) / 8192.0
        )
    };
    let text = String::from_iter((0..8192).map(facet));
    let scene = clean("a.stl", &format!("solid\n{text}endsolid"));
    for (i, corners) in (0..).zip(mesh(&scene, 0).positions.chunks(3)) {
        let expected = DVec3::new(500_000.001, 4e6, f64::from(i) / 8192.0);
        assert!((corners[1].as_dvec3() + scene.origin).abs_diff_eq(expected, 1e-7));
    }
    assert_eq!(scene.triangle_count(), 8192);
    assert_refused(
        "a.stl",
        &format!("solid\n{text}facet\nvertex 1,5 0 0"),
        ":57347: `1,5` is not a number",
    );
    assert_refused(
        "a.stl",
        &format!("solid\n{text}facet\nvertex 1 0 0"),
        ":57347: it ends inside a facet",
    );
    assert!(
        load(&[("a.stl", format!("solid\n{TEXT}").as_bytes())]).unwrap().warnings[0]
            .cause
            .contains("cut short")
    );
}

#[test]
fn both_conventions_of_facet_colours_are_read() {
    let (red, blue) = (Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::new(0.0, 0.0, 1.0, 1.0));
    for (header, spares) in
        [(&b"VisCAM"[..], [0xfc00, 0x801f]), (b"COLOR=\x00\x00\xff\xff", [0x001f, 0x8000])]
    {
        let scene =
            load(&[("a.stl", &binary(header, 2, &spares.map(|it| (FACET, it))))]).unwrap().scene;
        let colors = &mesh(&scene, 0).colors;
        assert!(
            colors[2].abs_diff_eq(red, 1e-5) && colors[3].abs_diff_eq(blue, 1e-5),
            "{colors:?}"
        );
    }
}
