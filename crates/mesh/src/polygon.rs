use gmath::{DVec3, Vec3};

/// Triangles that cover a nearly flat polygon, as indices of its `corners` and wound as it is. It
/// may be concave, and may repeat a corner.
pub fn triangulate(corners: &[Vec3]) -> Vec<[u32; 3]> {
    let count = corners.len();
    let at = |i: usize| corners[i % count].as_dvec3() - corners[0].as_dvec3();
    let normal: DVec3 = (1..count).map(|i| at(i).cross(at(i + 1))).sum();
    let is_convex = |i| (at(i + 1) - at(i)).cross(at(i + 2) - at(i + 1)).dot(normal) > 0.0;
    let flat = normal.try_normalize().filter(|_| count > 4 || !(0..count).all(is_convex));
    let Some(normal) = flat else { return (2..count as u32).map(|i| [0, i - 1, i]).collect() };

    let (across, up) = normal.any_orthonormal_pair();
    let mut indices = Vec::<u32>::new();
    earcut::Earcut::new().earcut(
        (0..count).map(|i| [at(i).dot(across), at(i).dot(up)]),
        &[],
        &mut indices,
    );
    let wound = |&[a, b, c]: &[u32; 3]| {
        let [p, q, r] = [a, b, c].map(|i| at(i as usize));
        if (q - p).cross(r - p).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(wound).collect()
}
