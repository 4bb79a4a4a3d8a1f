//! What is at the centre of each pixel, as numbers.

/// A surface that blends counts wherever it shows at all.
pub(crate) const LEAST_OPACITY: f32 = 0.5 / 255.0;

/// The first surface on the ray through the centre of each pixel, row by row from the top. Nothing is
/// averaged, so the three agree with each other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survey {
    /// The width and the height.
    pub size: [u32; 2],
    /// The distance along the view axis, not the range from the eye. Infinity where nothing is.
    pub depths: Vec<f32>,
    /// The unit normal of the side that is seen, in the world's axes: smooth where the mesh is, and
    /// with no normal map. Zero where nothing is.
    pub normals: Vec<[f32; 3]>,
    /// The place in [`Scene::objects`](scene::Scene::objects), or -1.
    pub objects: Vec<i32>,
}
