//! Topology and subdivision, against published masks and Euler's formula.

use mesh::gmath::{Vec2, Vec3};
use mesh::{Cage, Error, HalfEdges, Mesh, Polygons, Scheme};

const SCHEMES: [Scheme; 2] = [Scheme::Loop, Scheme::CatmullClark];

fn cage(positions: &[Vec3], faces: &Polygons) -> Cage {
    Cage::new(&Mesh { positions: positions.to_vec(), ..Mesh::default() }, faces).unwrap()
}

fn topology(cage: &Cage) -> HalfEdges {
    HalfEdges::new(cage.faces(), cage.positions().len()).unwrap()
}

/// 7 by 7 vertices, with the one at `raised` a unit high. As a torus, its far sides join its near ones.
fn grid(scheme: Scheme, raised: [u32; 2], is_torus: bool) -> (Vec<Vec3>, Polygons) {
    let point =
        |i: u32| Vec3::new((i % 7) as f32, (i / 7) as f32, f32::from([i % 7, i / 7] == raised));
    let side = if is_torus { 7 } else { 6 };
    let faces = (0..side * side).flat_map(|i| {
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]]
            .map(|[x, y]| (i % side + x) % 7 + (i / side + y) % 7 * 7);
        if scheme == Scheme::Loop {
            vec![vec![a, b, c], vec![a, c, d]]
        } else {
            vec![vec![a, b, c, d]]
        }
    });
    ((0..49).map(point).collect(), faces.collect())
}

/// The heights that are not zero, in 64ths.
fn mask(scheme: Scheme, raised: [u32; 2]) -> Vec<u32> {
    let (positions, faces) = grid(scheme, raised, false);
    let finer = cage(&positions, &faces).subdivided(scheme, 1).unwrap();
    let heights = finer.positions().iter().filter(|it| raised[1] > 0 || it.y == 0.0);
    let mut mask =
        Vec::from_iter(heights.map(|it| (it.z * 64.0).round() as u32).filter(|&it| it > 0));
    mask.sort_unstable();
    mask
}

#[test]
fn regular_grids_have_the_masks_of_their_splines() {
    // The cubic B-spline's is 1 4 6 4 1 over 8, and the box spline's is in sixteenths.
    let mut product =
        Vec::from_iter([1, 4, 6, 4, 1].into_iter().flat_map(|a| [a, 4 * a, 6 * a, 4 * a, a]));
    product.sort_unstable();
    assert_eq!(mask(Scheme::CatmullClark, [3, 3]), product);
    assert_eq!(mask(Scheme::Loop, [3, 3]), [&[4; 6][..], &[8; 6], &[24; 6], &[40]].concat());
    assert_eq!(SCHEMES.map(|it| mask(it, [3, 0])), [[8, 8, 32, 32, 48]; 2]);
}

#[test]
fn loop_moves_the_corners_of_a_tetrahedron_to_a_quarter() {
    // Each of three neighbours has 3/16, and they add up to minus the vertex.
    let corners =
        [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(Vec3::from);
    let faces = Polygons::from_iter([[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]);
    let finer = cage(&corners, &faces).subdivided(Scheme::Loop, 1).unwrap();
    assert!(finer.positions()[0].abs_diff_eq(Vec3::splat(0.25), 1e-6));
}

#[test]
fn subdivision_keeps_the_genus_and_the_rims() {
    for (scheme, is_torus) in SCHEMES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (positions, faces) = grid(scheme, [1, 1], is_torus);
        let found = topology(&cage(&positions, &faces).subdivided(scheme, 2).unwrap());
        let rims = Vec::from_iter(found.boundaries().iter().map(Vec::len));
        let expected = if is_torus { (0, vec![]) } else { (1, vec![4 * 24]) };
        assert_eq!(
            ((found.euler_characteristic(), rims), found.check_manifold()),
            (expected, Ok(()))
        );
        assert!(found.all().all(|it| {
            found.twin(it).is_none_or(|twin| found.origin(twin) == found.origin(found.next(it)))
        }));
    }
}

#[test]
fn sheets_that_share_an_edge_or_a_vertex_are_named_and_stay_joined() {
    let positions = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::Y, -Vec3::X];
    let (book, bow) = (vec![[0, 1, 2], [0, 1, 3], [1, 0, 4]], vec![[0, 1, 2], [0, 3, 4]]);
    for (faces, fault) in
        [(book, Error::NonManifoldEdge([0, 1])), (bow, Error::NonManifoldVertex(0))]
    {
        let coarse = cage(&positions, &faces.into());
        assert_eq!(topology(&coarse).check_manifold(), Err(fault));
        for scheme in SCHEMES {
            let finer = coarse.clone().subdivided(scheme, 3).unwrap();
            assert_eq!(
                (finer.positions()[0], topology(&finer).euler_characteristic()),
                (Vec3::ZERO, 1)
            );
        }
    }
}

#[test]
fn any_faces_give_a_valid_mesh_within_their_hull() {
    let mut random = fastrand::Rng::with_seed(1);
    for scheme in SCHEMES.into_iter().cycle().take(400) {
        let positions =
            Vec::from_iter((0..8).map(|_| Vec3::from([(); 3].map(|()| f32::from(random.u8(..3))))));
        let most = if scheme == Scheme::Loop { 3 } else { 6 };
        let face = |_| Vec::from_iter((0..random.u8(3..=most)).map(|_| random.u32(..8)));
        let faces = Polygons::from_iter((0..9).map(face));
        let uvs = (0..8).map(|_| Vec2::splat(random.f32())).collect();
        let coarse = Cage::new(&Mesh { positions, uvs, ..Mesh::default() }, &faces).unwrap();
        assert!(topology(&coarse).boundaries().concat().len() <= faces.corners.len());
        let mesh = coarse.subdivided(scheme, 2).unwrap().into_mesh();
        let expected: u64 =
            faces.sizes().map(|it| if scheme == Scheme::Loop { 16 } else { 8 * it as u64 }).sum();
        assert!(mesh.is_valid() && mesh.triangles.len() as u64 == expected);
        assert!(mesh.positions.iter().all(|it| it.abs_diff_eq(Vec3::ONE, 1.0001)));
    }
}

#[test]
fn a_seam_in_the_texture_does_not_open_the_surface_or_move_in_the_image() {
    let (positions, faces) = grid(Scheme::CatmullClark, [3, 3], false);
    let mut loose = Mesh { positions: positions.clone(), ..Mesh::default() }.picked(&faces.corners);
    loose.uvs = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].repeat(36);
    let quads = Polygons::from_iter((0..36).map(|it| [0, 1, 2, 3].map(|corner| 4 * it + corner)));
    let [whole, seamed] = [cage(&positions, &faces), Cage::new(&loose, &quads).unwrap()]
        .map(|it| it.subdivided(Scheme::CatmullClark, 1).unwrap().into_mesh());
    for (&a, &b) in whole.triangles.as_flattened().iter().zip(seamed.triangles.as_flattened()) {
        assert!(whole.positions[a as usize].abs_diff_eq(seamed.positions[b as usize], 1e-6));
        assert!(whole.normals[a as usize].abs_diff_eq(seamed.normals[b as usize], 1e-5));
        assert_eq!((seamed.uvs[b as usize] * 2.0).fract(), Vec2::ZERO);
    }
}

#[test]
fn what_cannot_be_subdivided_is_refused() {
    let (positions, quads) = grid(Scheme::CatmullClark, [0, 0], false);
    let refusal = |scheme, levels| cage(&positions, &quads).subdivided(scheme, levels).unwrap_err();
    assert_eq!(refusal(Scheme::Loop, 1), Error::NotTriangles);
    assert_eq!(refusal(Scheme::CatmullClark, u32::MAX), Error::TooManyFaces);
    assert_eq!(HalfEdges::new(&quads, 48).unwrap_err(), Error::Face { face: 35, vertex_count: 48 });
}
