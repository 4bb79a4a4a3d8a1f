//! A tile's samples while it is drawn, in blocks of 4x4 pixels.

use crate::pyramid::Pyramid;
use crate::state::State;
use crate::target::Description;
use crate::tile::BLOCKS;
use gmath::Vec4;
use gmath::simd::{Aligned, IntLanes, LANES, Lanes, V4};

/// The owner of a sample that has no triangle waiting to be shaded.
pub(crate) const NOBODY: i32 = -1;

/// One sample of each pixel of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct BlockSample {
    pub(crate) depth: [f32; LANES],
    /// As [`Edges::owners`](crate::edges::Edges::owners).
    pub(crate) owner: [i32; LANES],
}

impl BlockSample {
    #[inline(always)]
    pub(crate) fn claim<L: Lanes>(&mut self, lanes: L::Mask, owner: L::Int) {
        self.owner = L::Int::select(lanes, owner, L::Int::load(&self.owner)).to_array();
    }
}

/// Linear RGBA, or the bits of ids in the first channel.
pub(crate) type BlockColor = Aligned<[[f32; LANES]; 4]>;

pub(crate) struct Canvas {
    /// By block, then by sample; and so are the others.
    pub(crate) samples: Vec<BlockSample>,
    pub(crate) stencil: Vec<Aligned<[i32; LANES]>>,
    /// For each block, the samples of each of the target's outputs in turn.
    pub(crate) colors: Vec<BlockColor>,
    /// The blocks whose colours mean something. The others are all background.
    pub(crate) painted: [bool; BLOCKS],
    pub(crate) pyramid: Pyramid,
}

impl Default for Canvas {
    fn default() -> Self {
        let (samples, stencil, colors, pyramid) = Default::default();
        Self { samples, stencil, colors, painted: [false; BLOCKS], pyramid }
    }
}

impl Canvas {
    pub(crate) fn make_room(&mut self, target: &Description) {
        let count = BLOCKS * target.samples.count();
        self.samples.resize(count, BlockSample { depth: [0.0; LANES], owner: [NOBODY; LANES] });
        self.stencil.resize(if target.uses_stencil { count } else { 0 }, Aligned([0; LANES]));
        self.colors.resize(count * target.outputs, BlockColor::default());
    }

    /// Owners need no clearing: shading leaves none behind.
    #[inline(always)]
    pub(crate) fn clear(&mut self, target: &Description) {
        self.samples.iter_mut().for_each(|sample| sample.depth = [target.clear_depth; LANES]);
        self.stencil.fill(Aligned([0; LANES]));
        (self.painted, self.pyramid) = ([false; BLOCKS], Pyramid::default());
    }

    /// The colours, for a target with these outputs and `count` samples.
    #[inline(always)]
    pub(crate) fn blocks<'a>(&'a mut self, backgrounds: &'a [Vec4], count: usize) -> Blocks<'a> {
        let colors = &mut self.colors[..BLOCKS * backgrounds.len() * count];
        Blocks { colors, painted: &mut self.painted, backgrounds, count }
    }

    /// Runs the stencil and depth tests on the `covered` lanes of one sample, with all their effects,
    /// and gives the lanes that pass.
    #[inline(always)]
    pub(crate) fn test<L: Lanes>(
        &mut self,
        state: &State,
        clockwise: bool,
        at: usize,
        covered: L::Mask,
        depth: L,
    ) -> L::Mask {
        let stored = &mut self.samples[at].depth;
        let mut passed = covered & state.depth_test.passes(depth, L::load(stored));
        if let Some(faces) = &state.stencil {
            let (face, old) = (&faces[usize::from(clockwise)], L::Int::load(&self.stencil[at]));
            let reference = L::splat((face.reference & face.read_mask).into());
            let allowed =
                face.compare.passes(reference, (old & i32::from(face.read_mask)).to_float());
            let new = L::Int::select(
                passed,
                face.pass.apply(old, face.reference),
                face.depth_fail.apply(old, face.reference),
            );
            let new = L::Int::select(allowed, new, face.fail.apply(old, face.reference));
            *self.stencil[at] =
                L::Int::select(covered, old ^ ((old ^ new) & i32::from(face.write_mask)), old)
                    .to_array();
            passed = passed & allowed;
        }
        if state.depth_write {
            *stored = L::select(passed, depth, L::load(stored)).to_array();
        }
        passed
    }
}

pub(crate) struct Blocks<'a> {
    colors: &'a mut [BlockColor],
    painted: &'a mut [bool; BLOCKS],
    backgrounds: &'a [Vec4],
    count: usize,
}

impl Blocks<'_> {
    /// A block's colours. Unless the caller `replaces` them all, those of a new block are cleared.
    #[inline(always)]
    pub(crate) fn paint<L: Lanes>(&mut self, block: usize, replaces: bool) -> &mut [BlockColor] {
        let (block, length) = (block % BLOCKS, self.backgrounds.len() * self.count);
        let colors = &mut self.colors[block * length..][..length];
        if !std::mem::replace(&mut self.painted[block], true) && !replaces {
            for (i, color) in colors.iter_mut().enumerate() {
                color.0 = V4::<L>::splat(self.backgrounds[i >> self.count.ilog2()]).to_arrays();
            }
        }
        colors
    }
}
