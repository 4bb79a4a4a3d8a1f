/// How many points of each pixel are tested for what they see.
///
/// The rasterizer and the ray tracer use the same points, so their edges match. They are those
/// that Vulkan and Direct3D prescribe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    /// The centre alone.
    #[default]
    One,
    /// Two on a diagonal.
    Two,
    /// A rotated grid.
    Four,
    /// One in each row and column of a finer grid.
    Eight,
}

impl Samples {
    /// The points, in sixteenths of a pixel from its top left corner.
    pub const fn positions(self) -> &'static [[u8; 2]] {
        match self {
            Self::One => &[[8, 8]],
            Self::Two => &[[12, 12], [4, 4]],
            Self::Four => &[[6, 2], [14, 6], [2, 10], [10, 14]],
            Self::Eight => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        }
    }

    /// The pattern with this number of points, if there is one.
    pub fn with_count(count: u32) -> Option<Self> {
        [Self::One, Self::Two, Self::Four, Self::Eight]
            .into_iter()
            .find(|it| it.count() == count as usize)
    }

    /// The number of points.
    pub const fn count(self) -> usize {
        self.positions().len()
    }
}
