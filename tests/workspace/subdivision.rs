//! Subdividing files and scenes.

use crate::corpus::corpus;
use gmath::Vec3;
use mesh::{Mesh, Scheme};
use scene::{Form, Scene, Subdivision};

const CORNERS: &str = "-1 -1 -1\n1 -1 -1\n-1 1 -1\n1 1 -1\n-1 -1 1\n1 -1 1\n-1 1 1\n1 1 1";
const FACES: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

fn options(levels: u32, scheme: Option<Scheme>) -> import::Options {
    import::Options { subdivision: Subdivision { levels, scheme }, ..Default::default() }
}

fn meshes(scene: &Scene) -> impl Iterator<Item = &Mesh> {
    scene.shapes.iter().filter_map(|it| it.form.mesh())
}

#[test]
fn a_cube_s_polygons_survive_reading_and_its_groups_stay_one_surface() {
    // Each face repeats its first corner, as some exporters have it.
    let faces = FACES
        .map(|it| it.map(|i| i + 1))
        .map(|[a, b, c, d]| format!("g {a}\nf {a} {b} {c} {d} {a}\n"));
    let obj = format!("v {}\n{}", CORNERS.replace('\n', "\nv "), faces.concat());
    let header = "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\nelement face 6\nproperty list uchar int vertex_indices\nend_header";
    let ply = format!(
        "{header}\n{CORNERS}\n{}",
        FACES.map(|[a, b, c, d]| format!("4 {a} {b} {c} {d}\n")).concat()
    );
    for (text, name) in [(&obj, "cube.obj"), (&ply, "cube.ply")] {
        let load = |levels, scheme| {
            options(levels, scheme).load_bytes(text.as_bytes(), name.as_ref(), None)
        };
        let scene = load(1, None).unwrap().scene;
        assert!(scene.is_valid() && scene.triangle_count() == 48);
        // A face's middle stays, an edge's goes to three quarters, and a corner to five ninths.
        for point in meshes(&scene).flat_map(|it| &it.positions) {
            let axes = point.to_array().iter().filter(|it| it.abs() > 1e-6).count();
            assert!((point.abs().max_element() - [1.0, 0.75, 5.0 / 9.0][axes - 1]).abs() < 1e-6);
        }
        assert_eq!(load(2, Some(Scheme::Loop)).unwrap().scene.triangle_count(), 12 * 16);
        assert!(load(12, None).unwrap_err().to_string().contains("more than 50000000 triangles"));
    }
}

#[test]
fn a_pose_bends_the_control_mesh() {
    let (positions, mut scene) = (vec![Vec3::ZERO, Vec3::X, Vec3::Y], Scene::default());
    let rest = scene::Morph { positions: positions.clone(), ..Default::default() };
    scene.add(
        Form::Mesh(Mesh { positions, triangles: vec![[0, 1, 2]], ..Mesh::default() }),
        scene::Finish::Unlit(Vec3::ONE),
    );
    let lift =
        scene::Morph { positions: vec![Vec3::Z, Vec3::ZERO, Vec3::ZERO], ..Default::default() };
    scene.rig.nodes.push(Default::default());
    scene.rig.deformations.push(scene::Deformation {
        rest,
        targets: vec![lift],
        ..Default::default()
    });
    scene.subdivide(Subdivision { levels: 1, scheme: None }, |_, _| false).unwrap();
    for weight in [1.0, 2.0] {
        scene.rig.nodes[0].stance.weights = vec![weight];
        scene.pose(&[], 0.0);
        assert_eq!((scene.triangle_count(), scene.bounds().max.z), (4, 0.75 * weight));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn spot_s_control_mesh_becomes_its_author_s_own_tessellation() {
    let load = |name: &str, levels| {
        options(levels, None).load(&corpus("meshes/obj/spot").join(name)).unwrap().scene
    };
    let (ours, theirs) = (load("spot_control_mesh.obj", 2), load("spot_quadrangulated.obj", 0));
    assert_eq!(ours.triangle_count(), theirs.triangle_count());
    let all = Vec::from_iter(meshes(&ours).flat_map(|it| it.positions.iter().zip(&it.uvs)));
    let mut worst = [0f32; 2];
    for (point, uv) in meshes(&theirs).flat_map(|it| it.positions.iter().zip(&it.uvs)) {
        let distance = all.iter().map(|it| it.0.distance(*point)).fold(f32::MAX, f32::min);
        let same = all.iter().filter(|it| it.0.distance(*point) <= distance);
        worst = [
            worst[0].max(distance),
            worst[1].max(same.map(|it| it.1.distance(*uv)).fold(f32::MAX, f32::min)),
        ];
    }
    // He smooths the seams of the texture too, which moves them by up to two texels.
    assert!(worst[0] < 1e-5 && worst[1] < 2e-3, "{worst:?}");
}
