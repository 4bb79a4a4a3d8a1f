//! The fragment stage: packing a tile's visible fragments into full lanes, and shading them.

use crate::binning::Entry;
use crate::coverage::{BlockSamples, NOBODY};
use crate::setup::{Corners, Screen};
use crate::tile::{BLOCK, BLOCKS, BLOCKS_ACROSS, TILE, TILE_BITS, TileColors, block_pixels};
use crate::vertex::VertexRows;
use crate::{Draw, Fragments, Interpolator, Samples, Shader, Varyings};
use gmath::Vec4;
use gmath::simd::{Aligned, IntLanes, Kernel, LANES, Lanes, Mask, V2, V3, V4};

// A fragment's place is one word: its pixel in the tile, the number of samples that it covers, and
// the sixteenths of a pixel at which it is shaded.
const PIXEL_MASK: i32 = (TILE * TILE - 1) as i32;
const COUNT_SHIFT: u32 = 2 * TILE_BITS;
const X_SHIFT: u32 = COUNT_SHIFT + 4;
const Y_SHIFT: u32 = X_SHIFT + 4;

const fn shaded_at([x, y]: [u8; 2]) -> i32 {
    (x as i32) << X_SHIFT | (y as i32) << Y_SHIFT
}

/// A draw's share of a tile, with its fragments that wait for the lanes to fill.
pub(crate) struct Run {
    draw: usize,
    /// Its owners are `first_owner..end_owner`.
    first_owner: i32,
    end_owner: i32,
    waiting: usize,
    owners: [i32; 2 * LANES],
    places: [i32; 2 * LANES],
}

/// Splits a tile's entries into runs of one draw, and makes each entry name its run instead.
pub(crate) fn find_runs(entries: &mut [Entry], runs: &mut Vec<Run>) {
    runs.clear();
    for run in entries.chunk_by_mut(|a, b| a[3] == b[3]) {
        let first_owner = runs.last().map_or(0, |last| last.end_owner);
        let (draw, end_owner) = (run[0][3] as usize, first_owner + 2 * run.len() as i32);
        run.iter_mut().for_each(|entry| entry[3] = runs.len() as u32);
        let empty = [0; 2 * LANES];
        runs.push(Run { draw, first_owner, end_owner, waiting: 0, owners: empty, places: empty });
    }
}

/// Sixteen fragments of one draw, and the tile that they belong to.
pub(crate) struct FragmentBatch<'a> {
    pub(crate) owners: Aligned<[i32; LANES]>,
    pub(crate) places: Aligned<[i32; LANES]>,
    pub(crate) screen: &'a Screen,
    pub(crate) rows: &'a [[f32; 4]],
    pub(crate) entries: &'a [Entry],
    pub(crate) origin: [i32; 2],
    pub(crate) background: Vec4,
    pub(crate) colors: &'a mut TileColors,
}

/// Shades each triangle once in each pixel where it owns a sample.
pub(crate) struct ShadeTile<'a, 'b, const S: usize> {
    pub(crate) draws: &'a [Draw<'a>],
    pub(crate) blocks: &'a [[BlockSamples; S]; BLOCKS],
    pub(crate) runs: &'a mut [Run],
    pub(crate) batch: &'a mut FragmentBatch<'b>,
}

impl<const S: usize> Kernel for ShadeTile<'_, '_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        self.batch.colors.fill(self.batch.background.to_array());
        let [x, y] = block_pixels::<L::Int>();
        let center = shaded_at(Samples::One.positions()[0]);
        for (index, block) in self.blocks.iter().enumerate() {
            let corner = (index / BLOCKS_ACROSS * TILE + index % BLOCKS_ACROSS) * BLOCK;
            let pixels = (y << TILE_BITS) + x + corner as i32;
            for sample in 0..S {
                // The first sample that a triangle owns stands for all that it owns.
                let owners = L::Int::load(&block[sample].owner);
                let (mut fresh, mut count) = (!owners.equals(NOBODY), L::Int::splat(1));
                for other in 0..S {
                    let same = owners.equals(L::Int::load(&block[other].owner));
                    if other < sample {
                        fresh = fresh & !same;
                    } else if other > sample {
                        count = L::Int::select(same, count + 1, count);
                    }
                }
                let partial = shaded_at(self.batch.screen.samples.positions()[sample]);
                let at = L::Int::select(count.equals(S as i32), center.into(), partial.into());
                self.submit::<L>(owners, pixels | count << COUNT_SHIFT | at, fresh.bits());
            }
        }
        for run in self.runs.iter().filter(|run| run.waiting > 0) {
            // Spare lanes repeat the first fragment, covering no sample.
            let used = L::Int::lane_numbers().less(run.waiting as i32);
            let spare = run.places[0] & !(15 << COUNT_SHIFT);
            let (owners, places) = (front::<L>(&run.owners), front::<L>(&run.places));
            *self.batch.owners = L::Int::select(used, owners, run.owners[0].into()).to_array();
            *self.batch.places = L::Int::select(used, places, spare.into()).to_array();
            self.draws[run.draw].program.shade_fragments(self.batch);
        }
    }
}

impl<const S: usize> ShadeTile<'_, '_, S> {
    /// Queues the fragments in `lanes` with their draws, and shades each sixteen that are ready.
    #[inline(always)]
    fn submit<L: Lanes>(&mut self, owners: L::Int, places: L::Int, mut lanes: u32) {
        while lanes != 0 {
            let owner = owners.to_array()[lanes.trailing_zeros() as usize % LANES];
            let run = &mut self.runs[self.batch.entries[owner as usize / 2][3] as usize];
            let own = owners.less(run.end_owner) & !owners.less(run.first_owner);
            let own = own & Mask::from_bits(lanes);
            lanes &= !own.bits();
            if own.all() {
                (*self.batch.owners, *self.batch.places) = (owners.to_array(), places.to_array());
            } else {
                let at = run.waiting % LANES;
                run.owners[at..at + LANES].copy_from_slice(&owners.compress(own).to_array());
                run.places[at..at + LANES].copy_from_slice(&places.compress(own).to_array());
                run.waiting += own.bits().count_ones() as usize;
                if run.waiting < LANES {
                    continue;
                }
                *self.batch.owners = front::<L>(&run.owners).to_array();
                *self.batch.places = front::<L>(&run.places).to_array();
                run.owners.copy_within(LANES.., 0);
                run.places.copy_within(LANES.., 0);
                run.waiting -= LANES;
            }
            self.draws[run.draw].program.shade_fragments(self.batch);
        }
    }
}

#[inline(always)]
fn front<L: Lanes>(queue: &[i32; 2 * LANES]) -> L::Int {
    L::Int::load(&queue.as_chunks().0[0])
}

pub(crate) struct ShadeFragments<'a, 'b, S> {
    pub(crate) shader: &'a S,
    pub(crate) batch: &'a mut FragmentBatch<'b>,
}

impl<S: Shader> Kernel for ShadeFragments<'_, '_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let batch = self.batch;
        let (owners, places) = (L::Int::load(&batch.owners), L::Int::load(&batch.places));
        let x = ((places & (TILE as i32 - 1)) + batch.origin[0]) << 4 | (places >> X_SHIFT & 15);
        let y = (((places & PIXEL_MASK) >> TILE_BITS) + batch.origin[1]) << 4 | places >> Y_SHIFT;
        let position = V2::new(x.to_float(), y.to_float()) * L::splat(1.0 / 16.0);

        let corners = VertexRows::<L>::of(batch.rows, batch.entries, owners >> 1);
        let weights = corner_weights(&corners.load(0), position, batch.screen.size);
        let [varyings, dx, dy] = Varyings::interpolate(&mut Interpolator::new(corners, weights));
        let counter_clockwise = (owners & 1).equals(0);
        let color =
            self.shader.fragment(Fragments { varyings, dx, dy, position, counter_clockwise });

        if batch.screen.samples == Samples::One {
            let colors = L::to_rows(color.to_array());
            for lane in 0..LANES {
                batch.colors[(batch.places[lane] & PIXEL_MASK) as usize] = colors[lane];
            }
        } else {
            // Each pixel starts as the background, and a fragment replaces its share of that.
            let share =
                (places >> COUNT_SHIFT & 15).to_float() / batch.screen.samples.count() as f32;
            let changes = L::to_rows(((color - V4::splat(batch.background)) * share).to_array());
            for lane in 0..LANES {
                let pixel = &mut batch.colors[(batch.places[lane] & PIXEL_MASK) as usize];
                *pixel = (Vec4::from(*pixel) + Vec4::from(changes[lane])).to_array();
            }
        }
    }
}

/// The perspective-correct weights of the second and third corner at `position`, then their x and
/// y derivatives.
///
/// They come from the clip-space corners with no division by w, so they hold for triangles that
/// reach behind the eye.
#[inline(always)]
fn corner_weights<L: Lanes>(corners: &Corners<L>, position: V2<L>, size: [u32; 2]) -> [V2<L>; 3] {
    let pixel = [2.0 / size[0] as f32, -2.0 / size[1] as f32];
    let minus_x = position.x.mul_add(-pixel[0], 1.0);
    let minus_y = position.y.mul_add(-pixel[1], -1.0);
    let [a, b, c] = corners;
    let w = V3::new(a[3], b[3], c[3]);
    // With the fragment sheared onto the view axis, the weights are those that average x and y to 0.
    let x = w.mul_add(minus_x, V3::new(a[0], b[0], c[0]));
    let y = w.mul_add(minus_y, V3::new(a[1], b[1], c[1]));
    let areas = x.cross(y);
    let scale = sum(areas).recip();

    // Snapping can put a covered sample just off the true triangle, and on a sliver that would be
    // a long way in weights.
    let inside = V3::new(
        (areas.x * scale).saturate(),
        (areas.y * scale).saturate(),
        (areas.z * scale).saturate(),
    );
    let at = V2::new(inside.y, inside.z) * sum(inside).max(1.0).recip();
    let (along_x, along_y) = (y.cross(w), w.cross(x));
    let dx = (V2::new(along_x.y, along_x.z) - at * sum(along_x)) * (scale * pixel[0]);
    let dy = (V2::new(along_y.y, along_y.z) - at * sum(along_y)) * (scale * pixel[1]);
    [at, dx.keep(dx.is_finite()), dy.keep(dy.is_finite())]
}

#[inline(always)]
fn sum<L: Lanes>(vector: V3<L>) -> L {
    vector.x + vector.y + vector.z
}
