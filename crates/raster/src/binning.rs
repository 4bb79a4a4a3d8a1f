//! Sorting a shipment's visible triangles into the tiles that they may touch.
//!
//! The bins hold a bounded amount. What does not fit waits for another *pass* over the tiles.

use crate::assembly::{Assemble, Entry, Kept};
use crate::plan::Plan;
use crate::tile::TILE;
use crate::{Draw, Error};
use gmath::simd::Kernel;
use rayon::prelude::*;

const FEWEST_TRIANGLES: usize = 2048;
const MOST_TRIANGLES: usize = 1 << 16;
const MOST_ENTRIES: usize = 1 << 17;
const MOST_SHEETS: usize = 64;
const SHEETS_PER_THREAD: usize = 4;

/// One task's run of triangles. Reading sheets in order gives submission order.
#[derive(Default)]
struct Sheet {
    kept: Kept,
    /// How many of those have been in `entries`.
    sorted: usize,
    /// By tile, with where each tile's end.
    entries: Vec<Entry>,
    ends: Vec<u32>,
}

impl Sheet {
    /// Sorts as many more of its triangles as fit.
    fn sort(&mut self, [columns, rows]: [usize; 2]) {
        self.ends.clear();
        self.ends.resize(columns * rows, 0);
        let (ends, first, mut total) = (&mut self.ends[..], self.sorted, 0);
        for &tiles in &self.kept.tiles[first..self.kept.len] {
            for_each_tile(tiles, columns, |tile| (ends[tile], total) = (ends[tile] + 1, total + 1));
            self.sorted += 1;
            if total >= MOST_ENTRIES {
                break;
            }
        }
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        if self.entries.len() < total {
            self.entries.resize(total, Entry::default());
        }
        let entries = &mut self.entries[..];
        for (&tiles, &entry) in
            self.kept.tiles[first..self.sorted].iter().zip(&self.kept.entries[first..])
        {
            for_each_tile(tiles, columns, |tile| {
                entries[ends[tile] as usize] = entry;
                ends[tile] += 1;
            });
        }
    }

    fn is_done(&self) -> bool {
        self.sorted == self.kept.len
    }
}

#[inline(always)]
fn for_each_tile(tiles: u32, columns: usize, mut visit: impl FnMut(usize)) {
    let [left, top, right, bottom] = tiles.to_le_bytes().map(usize::from);
    if tiles as u16 == (tiles >> 16) as u16 {
        return visit(top * columns + left);
    }
    for row in top..bottom + 1 {
        (row * columns + left..row * columns + right + 1).for_each(&mut visit);
    }
}

#[derive(Default)]
pub(crate) struct Bins {
    sheets: Vec<Sheet>,
    /// The sheets of this pass, and how many are filled.
    pass: std::ops::Range<usize>,
    filled: usize,
    /// The triangles of the shipment that no sheet has had yet.
    waiting: std::ops::Range<usize>,
}

impl Bins {
    pub(crate) fn start(&mut self, plan: &Plan) {
        (self.pass, self.filled, self.waiting) = (0..0, 0, 0..plan.end().first_triangle);
    }

    /// Whether the shipment has no pass after this one.
    pub(crate) fn is_done(&self) -> bool {
        self.waiting.is_empty()
            && self.pass.end == self.filled
            && self.sheets[self.pass.clone()].iter().all(Sheet::is_done)
    }

    pub(crate) fn next_pass(
        &mut self,
        draws: &[Draw],
        plan: &Plan,
        rows: &[[f32; 4]],
        size: [u32; 2],
    ) -> Result<(), Error> {
        let tiles = size.map(|side| (side as usize).div_ceil(TILE));
        let unfinished = self.pass.clone().last().filter(|&last| !self.sheets[last].is_done());
        let mut first = unfinished.unwrap_or(self.pass.end);
        if let Some(sheet) = unfinished {
            self.sheets[sheet].sort(tiles);
        } else if first == self.filled {
            let (start, threads) = (self.waiting.start, rayon::current_num_threads());
            let share = self.waiting.len().div_ceil(if threads == 1 {
                1
            } else {
                MOST_SHEETS.min(SHEETS_PER_THREAD * threads)
            });
            let share = share.clamp(FEWEST_TRIANGLES, MOST_TRIANGLES);
            (first, self.filled) = (0, self.waiting.len().div_ceil(share).min(MOST_SHEETS));
            self.waiting.start = self.waiting.end.min(start + self.filled * share);
            self.sheets.resize_with(self.filled.max(self.sheets.len()), Sheet::default);
            let fill = |(index, sheet): (usize, &mut Sheet)| {
                let triangles =
                    start + index * share..self.waiting.end.min(start + (index + 1) * share);
                let failure = Assemble { draws, plan, rows, triangles, kept: &mut sheet.kept }
                    .dispatch()
                    .err();
                sheet.sorted = 0;
                sheet.sort(tiles);
                failure
            };
            let sheets = self.sheets[..self.filled].par_iter_mut().enumerate().with_max_len(1);
            sheets.find_map_first(fill).map_or(Ok(()), Err)?;
        }
        self.pass = first
            ..(first..self.filled)
                .find(|&it| !self.sheets[it].is_done())
                .map_or(self.filled, |it| it + 1);
        Ok(())
    }

    pub(crate) fn of_tile(&self, tile: usize) -> impl Iterator<Item = &[Entry]> {
        self.sheets[self.pass.clone()].iter().map(move |Sheet { entries, ends, .. }| {
            &entries
                [tile.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[tile] as usize]
        })
    }
}
