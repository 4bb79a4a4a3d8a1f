use crate::MAX_SUBDIVIDED;

/// Why faces are not a surface, or could not be subdivided.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A face has fewer than three corners, or one at a vertex that does not exist.
    #[error("face {face} needs three or more corners, at vertices below {vertex_count}")]
    Face {
        /// The first such face.
        face: usize,
        /// How many vertices there are.
        vertex_count: usize,
    },
    /// The lists of a [`Mesh`](crate::Mesh) are not [valid](crate::Mesh::is_valid).
    #[error("the mesh's lists differ in length, or name a vertex that it does not have")]
    InvalidMesh,
    /// The edge between these vertices has more than two faces, or two that are wound against each other.
    #[error("the edge from vertex {} to {} has more than two faces, or two wound against each other", .0[0], .0[1])]
    NonManifoldEdge([u32; 2]),
    /// Several fans of faces touch at this vertex.
    #[error("several fans of faces touch at vertex {0}")]
    NonManifoldVertex(u32),
    /// Loop's scheme was given a face with more than three corners.
    #[error("Loop's subdivision takes only triangles")]
    NotTriangles,
    /// The result would be past [`MAX_SUBDIVIDED`].
    #[error("subdividing that often would make more than {MAX_SUBDIVIDED} triangles")]
    TooManyFaces,
    /// A patch's control points do not fill whole rows.
    #[error("a patch needs whole rows of control points, and at least one point")]
    ControlNet,
}
