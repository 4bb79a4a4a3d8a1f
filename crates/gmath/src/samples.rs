/// How many points of each pixel are tested for what they see.
///
/// The rasterizer and the ray tracer use the same points, so their edges match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    /// The centre alone.
    #[default]
    One,
    /// The rotated grid that Vulkan and Direct3D prescribe.
    Four,
}

impl Samples {
    /// The points, in sixteenths of a pixel from its top left corner.
    pub const fn positions(self) -> &'static [[u8; 2]] {
        match self {
            Self::One => &[[8, 8]],
            Self::Four => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        }
    }

    /// The number of points.
    pub const fn count(self) -> usize {
        self.positions().len()
    }
}
