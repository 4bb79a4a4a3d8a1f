//! Mip chains as lookups read them.

use crate::format::{Format, OVERRUN};
use crate::mips::Output;
use crate::{Error, Image, Mips, Sample};
use gmath::Pages;
use gmath::simd::{IntLanes, LANES, Lanes, V2};
use rayon::prelude::*;
use std::ops::Range;

const ROWS_PER_TASK: usize = 64;

/// Where a level lies among the texels of its chain. It has a margin of one texel, which holds what
/// lies beyond its edges, so that the four texels of a bilinear lookup are two pairs of neighbours.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) width: usize,
    pub(crate) height: usize,
    start: usize,
}

impl Layout {
    fn stride(&self) -> usize {
        self.width + 2
    }

    fn end(&self) -> usize {
        self.start + self.stride() * (self.height + 2)
    }

    /// The margin is at -1, and at the width or the height.
    pub(crate) fn index(&self, x: isize, y: isize) -> usize {
        self.start + (y + 1) as usize * self.stride() + (x + 1) as usize
    }

    /// The places of the margin.
    pub(crate) fn margin(&self) -> impl Iterator<Item = [isize; 2]> + use<> {
        let (width, height) = (self.width as isize, self.height as isize);
        let sides = (0..height).flat_map(move |y| [[-1, y], [width, y]]);
        sides.chain((-1..=width).flat_map(move |x| [[x, -1], [x, height]]))
    }
}

/// The chains of some images of one size and format, one after another.
#[derive(Clone)]
pub(crate) struct Store {
    pub(crate) data: Pages<u32>,
    pub(crate) format: Format,
    pub(crate) layouts: Vec<Layout>,
    /// In texels.
    pub(crate) chain_len: usize,
    /// For each level, in lanes: the width and the height, the index of the top left texel, and
    /// that of the texel under a given one. Beyond the last level they repeat it.
    pub(crate) sizes: [[f32; LANES]; 2],
    firsts: [i32; LANES],
    strides: [i32; LANES],
    /// The number of the last level.
    pub(crate) coarsest: f32,
}

impl Store {
    /// The margins are left for the caller to fill.
    pub(crate) fn new<T: Sample>(images: &[Image<T>], mips: &Mips) -> Result<Self, Error> {
        images.iter().try_for_each(|image| image.validate(mips.content))?;
        let (format, mut chain_len) = (Format::of(&images[0], mips.content), 0);
        let layouts = Vec::from_iter(images[0].level_sizes().map(|[width, height]| {
            let layout =
                Layout { width: width as usize, height: height as usize, start: chain_len };
            chain_len = layout.end();
            layout
        }));
        let mut data =
            Pages::zeroed((images.len() * chain_len * format.texel_size() + OVERRUN).div_ceil(4));
        let chains =
            bytemuck::cast_slice_mut(&mut data).chunks_exact_mut(chain_len * format.channels);
        for (image, mut rest) in images.iter().zip(chains) {
            let mut levels = layouts.iter().map(|layout| {
                let level: &mut [T] = rest
                    .split_off_mut(..(layout.end() - layout.start) * format.channels)
                    .unwrap_or_default();
                let [start, end] = [0, layout.height as isize]
                    .map(|y| (layout.index(0, y) - layout.start) * format.channels);
                Output {
                    samples: &mut level[start..end],
                    stride: layout.stride() * format.channels,
                }
            });
            if let Some(Output { samples, stride }) = levels.next() {
                let width = layouts[0].width * format.channels;
                let rows = samples.par_chunks_mut(stride).zip(image.samples.par_chunks(width));
                rows.with_min_len(ROWS_PER_TASK)
                    .for_each(|(to, from)| to[..width].copy_from_slice(from));
            }
            mips.fill(image, levels.collect());
        }
        let level = |level: usize| layouts[level.min(layouts.len() - 1)];
        Ok(Self {
            sizes: [
                std::array::from_fn(|i| level(i).width as f32),
                std::array::from_fn(|i| level(i).height as f32),
            ],
            firsts: std::array::from_fn(|i| level(i).index(0, 0) as i32),
            strides: std::array::from_fn(|i| level(i).stride() as i32),
            coarsest: (layouts.len() - 1) as f32,
            data,
            format,
            layouts,
            chain_len,
        })
    }

    /// The samples of a run of texels, if `T` is their type.
    pub(crate) fn samples<T: Sample>(&self, texels: Range<usize>) -> &[T] {
        &bytemuck::cast_slice(&self.data)
            [texels.start * self.format.channels..texels.end * self.format.channels]
    }

    /// The samples of one texel, if `T` is their type.
    pub(crate) fn texel_mut<T: Sample>(&mut self, index: usize) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.data)[index * self.format.channels..]
            [..self.format.channels]
    }

    pub(crate) fn copy_texel(&mut self, from: usize, to: usize) {
        let size = self.format.texel_size();
        bytemuck::cast_slice_mut::<_, u8>(&mut self.data)
            .copy_within(from * size..(from + 1) * size, to * size);
    }

    /// Fills the first chain's margins from the opposite edges.
    pub(crate) fn wrap_margins(&mut self) {
        for layout in self.layouts.clone() {
            for [x, y] in layout.margin() {
                let from = layout.index(
                    x.rem_euclid(layout.width as isize),
                    y.rem_euclid(layout.height as isize),
                );
                self.copy_texel(from, layout.index(x, y));
            }
        }
    }

    /// The size of the full image.
    #[inline(always)]
    pub(crate) fn size(&self) -> gmath::Vec2 {
        [self.sizes[0][0], self.sizes[1][0]].into()
    }

    #[inline(always)]
    pub(crate) fn base_grid<L: Lanes>(&self) -> Grid<L> {
        Grid {
            size: V2::splat(self.size()),
            first: self.firsts[0].into(),
            stride: self.strides[0].into(),
        }
    }

    #[inline(always)]
    pub(crate) fn grid<L: Lanes>(&self, level: L::Int) -> Grid<L> {
        let (width, height) =
            (L::load(&self.sizes[0]).to_bits(), L::load(&self.sizes[1]).to_bits());
        Grid {
            size: V2::new(L::from_bits(width.permute(level)), L::from_bits(height.permute(level))),
            first: L::Int::load(&self.firsts).permute(level),
            stride: L::Int::load(&self.strides).permute(level),
        }
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Layout { width, height, .. }, Format { channels, kind, content, .. }) =
            (self.layouts[0], self.format);
        write!(formatter, "{width}x{height}, {channels} x {kind:?}, {content:?}")
    }
}

/// Where each lane's level is among the texels.
#[derive(Clone, Copy)]
pub(crate) struct Grid<L: Lanes> {
    pub(crate) size: V2<L>,
    pub(crate) first: L::Int,
    pub(crate) stride: L::Int,
}

impl<L: Lanes> Grid<L> {
    /// That of the texel at whole coordinates.
    #[inline(always)]
    pub(crate) fn index(&self, x: L, y: L) -> L::Int {
        y.to_int() * self.stride + (x.to_int() + self.first)
    }
}
