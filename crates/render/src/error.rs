/// Why a scene could not be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Scene::is_valid`](scene::Scene::is_valid) says no.
    #[error(
        "the scene refers to a shape, material, image, vertex or animation that it does not have"
    )]
    InvalidScene,
    /// There is no geometry, or it is all at one point.
    #[error("there is nothing to draw")]
    Empty,
    /// The camera's settings make no view.
    #[error("{0}")]
    Viewpoint(&'static str),
    /// A side of the picture is 0 or too long.
    #[error("a picture is from 1 to {} pixels a side, not {}x{}", raster::MAX_SIDE, .0[0], .0[1])]
    Size([u32; 2]),
    /// The region is empty, or is not all in a picture of this size.
    #[error("the region must have pixels, and lie within the picture's {}x{}", .0[0], .0[1])]
    Region([u32; 2]),
    /// The engine does not take this number of samples.
    #[error(
        "a pixel takes 1 to 1024 samples, and the rasterizer's multisampling 1, 2, 4 or 8; not {0}"
    )]
    Samples(u32),
    /// What is to be [shown](crate::Show::engine) takes this other engine.
    #[error("that view needs the engine `{0}`")]
    Engine(crate::Engine),
    /// There is too much for the rasterizer, which draws each copy of a shape anew.
    #[error("counting copies, there are more than 10 billion primitives to rasterize")]
    Copies,
    /// An image cannot be a texture.
    #[error(transparent)]
    Texture(#[from] texel::Error),
    /// The rasterizer refused.
    #[error(transparent)]
    Raster(#[from] raster::Error),
    /// The ray tracer refused.
    #[error(transparent)]
    Trace(#[from] trace::Error),
}
