//! Writing or blending shaded fragments into the samples that they cover.

use crate::canvas::Canvas;
use crate::stream::{Painter, Results, Segment, Source};
use crate::target::Format;
use crate::{Blend, Equation, Factor};
use gmath::simd::{Kernel, Lanes, Mask, V4};

/// What OpenGL programs mostly blend with.
const ALPHA_ALIKE: Blend =
    Blend::all(Equation::Add(Factor::SourceAlpha, Factor::OneMinusSourceAlpha));

/// A function of its own, as all copies together would fill an unoptimised build's stack.
macro_rules! copy {
    ($body:expr) => {
        L::outlined(
            #[inline(always)]
            move || $body,
        )
    };
}

pub(crate) struct Merge<'a> {
    pub(crate) segments: &'a [Segment],
    pub(crate) results: &'a Results,
    pub(crate) painter: &'a Painter<'a>,
    pub(crate) canvas: &'a mut Canvas,
}

impl Kernel for Merge<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        // The usual cases get a copy each, in which the loops and choices are gone.
        let Painter { target, stage, draw, .. } = *self.painter;
        let (written, count) =
            (draw.layout.outputs.count.min(target.outputs), target.samples.count());
        if (written, target.outputs) != (1, 1) {
            return copy!(self.merge::<L>([written, target.outputs], count, stage.state.blend));
        }
        match (count, stage.state.blend) {
            (1, None) => copy!(self.merge::<L>([1, 1], 1, None)),
            (4, None) => copy!(self.merge::<L>([1, 1], 4, None)),
            (_, Some(it)) if it == Blend::PREMULTIPLIED => {
                copy!(self.blend::<L>(count, Blend::PREMULTIPLIED))
            }
            (_, Some(it)) if it == Blend::ALPHA => copy!(self.blend::<L>(count, Blend::ALPHA)),
            (_, Some(it)) if it == Blend::ADD => copy!(self.blend::<L>(count, Blend::ADD)),
            (_, Some(it)) if it == ALPHA_ALIKE => copy!(self.blend::<L>(count, ALPHA_ALIKE)),
            (_, blend) => copy!(self.merge::<L>([1, 1], count, blend)),
        }
    }
}

impl Merge<'_> {
    #[inline(always)]
    fn blend<L: Lanes>(self, count: usize, blend: Blend) {
        match count {
            1 => self.merge::<L>([1, 1], 1, Some(blend)),
            _ => self.merge::<L>([1, 1], count, Some(blend)),
        }
    }

    /// Into the first `written` of the target's `outputs`, which have `count` samples.
    #[inline(always)]
    fn merge<L: Lanes>(self, [written, outputs]: [usize; 2], count: usize, blend: Option<Blend>) {
        let (formats, mut start) = (self.painter.target.formats, 0);
        let mut blocks = self.canvas.blocks(&self.painter.target.backgrounds[..outputs], count);
        for segment in self.segments {
            let (source, samples) =
                (Source::<L>::next(&mut start, segment.pixels), &segment.samples[..count]);
            let replaces = blend.is_none()
                && written == outputs
                && samples.iter().fold(!0, |all, it| all & it) == u16::MAX;
            let colors = blocks.paint::<L>(segment.block.into(), replaces);
            for output in 0..written {
                let ([r, g, b, a], format) = (&self.results.channels[output], formats[output]);
                let color = V4::new(source.read(r), source.read(g), source.read(b), source.read(a));
                let color = limited(color, format);
                for (stored, &lanes) in colors[output * count..][..count].iter_mut().zip(samples) {
                    if replaces {
                        stored.0 = color.to_arrays();
                        continue;
                    }
                    let old = V4::load(stored);
                    let new = match blend {
                        Some(blend) if format != Format::Ids => {
                            limited(blend.apply(color, old), format)
                        }
                        _ => color,
                    };
                    stored.0 = V4::select(Mask::from_bits(lanes.into()), new, old).to_arrays();
                }
            }
        }
    }
}

/// A colour as a buffer of this format can hold it.
#[inline(always)]
fn limited<L: Lanes>(color: V4<L>, format: Format) -> V4<L> {
    match format {
        Format::Bytes(_) => {
            V4::new(color.x.saturate(), color.y.saturate(), color.z.saturate(), color.w.saturate())
        }
        _ => color,
    }
}
