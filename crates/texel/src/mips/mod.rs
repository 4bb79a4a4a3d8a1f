//! Building mip chains.

mod carried;
mod cascade;
mod coverage;
mod halve;
mod taps;

use crate::format::Format;
use crate::{Content, Error, Image, Sample, Wrap};

/// How the texels of a level make one of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reduction {
    /// Their average by area.
    #[default]
    Box,
    /// A three-lobed Lanczos filter, which is sharper. In colour, its ringing never takes a channel
    /// below half of what the box gives, so bright lights get no negative or black halo.
    Lanczos,
    /// Each channel's least value among all that the new texel overlaps.
    Min,
    /// Likewise the greatest.
    Max,
}

/// How a mip chain is made.
///
/// Values are carried in f32 from level to level, and each level is rounded once.
///
/// ```
/// use texel::{Content, Image, Mips, Reduction};
///
/// let depths = Image::new(4, 1, &[[0.5], [0.25], [1.0], [0.75]]);
/// let nearest = Mips { reduction: Reduction::Min, ..Content::Data.into() };
/// assert_eq!(nearest.build(depths)?, [0.25f32, 0.75, 0.25]);
/// # Ok::<(), texel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mips {
    /// What the channels mean.
    pub content: Content,
    /// How texels combine.
    pub reduction: Reduction,
    /// What [`Reduction::Lanczos`] finds beyond the edges. A border counts as [`Wrap::Clamp`].
    pub wrap: [Wrap; 2],
    /// For cut-outs that are drawn where alpha is at least this: each level's alpha is scaled so that
    /// as large a share of it passes as of the image, and foliage does not thin out with distance.
    pub alpha_test: Option<f32>,
}

impl From<Content> for Mips {
    fn from(content: Content) -> Self {
        Self { content, ..Self::default() }
    }
}

/// Where a level goes: its rows start `stride` samples apart.
pub(crate) struct Output<'a, T> {
    pub(crate) samples: &'a mut [T],
    pub(crate) stride: usize,
}

impl Mips {
    /// The levels after the image's own, one after another, in its format. [`Image::level_sizes`]
    /// gives their sizes. The work runs on the current rayon pool.
    ///
    /// # Errors
    ///
    /// If the image's size or channels are out of range, or are not those of its slice.
    pub fn build<T: Sample>(&self, image: Image<T>) -> Result<Vec<T>, Error> {
        image.validate(self.content)?;
        let mut chain = bytemuck::zeroed_vec(image.chain_len());
        self.build_into(image, &mut chain)?;
        Ok(chain)
    }

    /// Like [`build`](Self::build), into the caller's buffer.
    ///
    /// # Errors
    ///
    /// Also if `chain` does not have [`Image::chain_len`] samples.
    pub fn build_into<T: Sample>(&self, image: Image<T>, mut chain: &mut [T]) -> Result<(), Error> {
        image.validate(self.content)?;
        if chain.len() != image.chain_len() {
            return Err(Error::Length { expected: image.chain_len(), actual: chain.len() });
        }
        let levels = image.level_sizes().skip(1).map(|[width, height]| {
            let stride = width as usize * image.channels;
            Output {
                samples: chain.split_off_mut(..stride * height as usize).unwrap_or_default(),
                stride,
            }
        });
        self.fill(&image, levels.collect());
        Ok(())
    }

    /// The one texel that stands for an image of several.
    pub(crate) fn mean<T: Sample>(&self, image: Image<T>) -> Result<Vec<T>, Error> {
        let reduction =
            if self.reduction == Reduction::Lanczos { Reduction::Box } else { self.reduction };
        let all =
            [image.samples, &Self { reduction, alpha_test: None, ..*self }.build(image)?].concat();
        Ok(all[all.len() - image.channels..].to_vec())
    }

    /// Fills the levels after the first of a valid image.
    pub(crate) fn fill<T: Sample>(&self, image: &Image<T>, mut levels: Vec<Output<T>>) {
        let format = Format::of(image, self.content);
        // Extremes are the same under any curve, and know of no weights.
        let is_extreme = matches!(self.reduction, Reduction::Min | Reduction::Max);
        let working = if is_extreme { Format::of(image, Content::Data) } else { format };
        let sizes = Vec::from_iter(image.level_sizes().map(|size| size.map(|side| side as usize)));
        let as_bytes = levels.iter_mut().map(|level| Output {
            samples: bytemuck::cast_slice_mut(level.samples),
            stride: level.stride * size_of::<T>(),
        });
        cascade::build(
            self,
            working,
            bytemuck::cast_slice(image.samples),
            &sizes,
            as_bytes.collect(),
        );
        if let Some(cutoff) = self.alpha_test.filter(|_| format.has_alpha()) {
            coverage::preserve(image, format, cutoff, &sizes[1..], levels);
        }
    }
}
