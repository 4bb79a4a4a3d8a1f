use crate::*;
use gmath::{Lens, Vec3, Window};
use import::scene::Field;
use shade::{Beam, Falloff, Light};

fn world(definitions: &str, instances: &str) -> String {
    format!("(Sphere s)\n{definitions}\n(G w (I a s) {instances})\n(Render w)")
}

#[test]
fn transforms_act_in_the_order_written_and_then_the_parent_s() {
    for (steps, expected) in [
        ("(S 2 1 1) (R 90 0 0 5) (T 0 0 -6)", [-1.0, 2.0, -5.0]),
        ("(T 1 2) (S -1 3) (R 180)", [2.0, -9.0, 1.0]),
        ("(Xform 1 0 0 4  0 0 2 0  0 1 1 0  0 0 0 1)", [5.0, 2.0, 2.0]),
        ("(Xform 0 3 1  1 0 7  0 0 1)", [4.0, 8.0, 1.0]),
    ] {
        let scene =
            clean("a.scd", &world(&format!("(G g (I 1st s {steps}))"), "(I b g (T 100 0 0))"));
        let moved = scene.objects[1].transform.transform_point3(Vec3::ONE) - 100.0 * Vec3::X;
        assert!(
            moved.abs_diff_eq(expected.into(), 1e-5) && scene.shapes.len() == 1,
            "{steps}: {moved}"
        );
    }
}

#[test]
fn formulas_follow_the_loader_s_grammar() {
    for (formula, expected) in [
        ("1 + 2*3 - 4/8", 6.5),
        ("-2^2", -4.0),
        ("2^3^2", 64.0),
        ("2^-1", 0.5),
        ("3(t+1) 2", 6.0),
        ("1.5E2 - -1", 151.0),
        ("2sin(30*dgr) # a brace } in a comment\n + cos pi", 0.0),
        ("atan(1, -1) / PI + arctg(0)", 0.75),
        ("sqrt abs(-16) + ln(exp(2)) + log 1", 6.0),
    ] {
        let scene = clean("a.scd", &world("", &format!("(I b s (T {{{formula}}} 0))")));
        assert!((scene.objects[1].transform.w_axis.x - expected).abs() < 1e-6, "{formula}");
    }
}

#[test]
fn light_codes_go_by_the_dialect_of_the_materials() {
    let aimed = "(I b l (Xform 0 0 -3 1  0 0 0 2  0 0 4 3  0 0 0 0))";
    let (position, axis, color) =
        (Vec3::new(1.0, 2.0, 3.0), Vec3::new(3.0, 0.0, -4.0), Vec3::splat(2.0));
    let point = |beam| Light::Point {
        position,
        color,
        falloff: Falloff { exponent: 1.0, dead_distance: 0.1, ..Falloff::NONE },
        beam,
    };
    let kinds = [
        Light::Directional { direction: axis, color },
        point(Beam::Everywhere),
        point(Beam::Cosine { axis, exponent: 5.0 }),
        Light::ambient(color),
    ];
    for (key, codes) in [("kd", [0.0, 1.9, 2.0, 3.0]), ("ml", [1.0, 2.0, 3.0, 0.0])] {
        for (code, expected) in codes.into_iter().zip(kinds) {
            let light = format!(
                "(Light l (type {code}) (color 2 2 2) (falloff 1) (angularfalloff 5)) (Material m ({key} 1))"
            );
            assert_eq!(clean("a.scd", &world(&light, aimed)).lights, [expected], "{key} {code}");
        }
    }
}

#[test]
fn a_camera_is_a_window_that_its_instance_places() {
    let scene = clean(
        "a.scd",
        &world("(Camera c (l -2) (r 6) (b -1) (t 3) (n 2))", "(I b c (R 90 0 1 0) (T 5 0 0))"),
    );
    let view = &scene.views[0];
    let window = Window { left: -1.0, right: 3.0, bottom: -0.5, top: 1.5 };
    assert_eq!(
        (view.field, view.size, view.eye),
        (Field::Window(Lens::Perspective, window), [1024, 512], 5.0 * Vec3::X)
    );
    assert!((view.target - view.eye).normalize().abs_diff_eq(Vec3::NEG_X, 1e-6));
}

#[test]
fn an_included_mesh_may_be_flat_and_takes_its_instance_s_colour_in_a_drawing() {
    let text = "(Include m \"Art\\poly #1.obj\") (G g (I a m)) (G w (I b g (color 0 1 0)) (I c m)) (Render w)";
    let Loaded { scene, warnings, .. } =
        load(&[("a.scd", text.as_bytes()), ("art/poly #1.obj", b"v 0 0\nv 1 0\nv 0 1\nf 1 2 3")])
            .unwrap();
    assert_eq!(
        (scene.triangle_count(), scene.materials[0].color(), warnings),
        (2, Vec3::Y, vec![])
    );
    assert_ne!(scene.materials[1].color(), Vec3::Y);
}

#[test]
fn what_the_course_s_loader_passes_over_is_a_warning_with_its_line() {
    let text = world(
        "(Light l (area 1) (color 1))\n(sphere t)\n(Sphere s)\n(Include m \"none.obj\")",
        "(I b gone) (I c s (S 2))",
    );
    let Loaded { scene, warnings, .. } = load(&[("a.scd", text.as_bytes())]).unwrap();
    assert_eq!(Vec::from_iter(warnings.iter().flat_map(|it| it.line)), [2, 2, 3, 4, 5, 6, 6]);
    assert!(scene.objects.len() == 2 && warnings[5].cause.contains("`gone`"));
}

#[test]
fn broken_and_boundless_files_are_refused() {
    let doubling =
        String::from_iter((1..200).map(|i| format!("(G g{i} (I a g{0}) (I b g{0}))", i - 1)));
    for (text, ending) in [
        (world("", "(I b w)"), ":3: group `w` holds itself"),
        (world("(Sphere t", ""), ":2: this parenthesis is never closed"),
        (world("stray", ""), ":2: `stray` is not inside a statement"),
        (world("", "(I b s (T {2 +} 0))"), ":3: a formula ends too soon"),
        (world("", "(I b s (T {1/t} 0))"), ":3: `T` has a number that is not finite"),
        (
            world("", &format!("(I b s (T {{{}}} 0))", "(".repeat(9999))),
            "nested more than 100 deep",
        ),
        ("(".repeat(9999), "nested more than 32 deep"),
        (world(&format!("(G g0) {doubling}"), "(I b g199)"), "more than 10 million instances"),
        ("(Sphere s)".into(), "it has no `Render` statement"),
    ] {
        assert_refused("a.scd", &text, ending);
    }
}
