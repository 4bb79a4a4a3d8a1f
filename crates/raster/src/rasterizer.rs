use crate::binning::Bins;
use crate::setup::Screen;
use crate::tile::{Frame, TILE, Workspace};
use crate::vertex::VertexBuffer;
use crate::{Draw, Error, Target};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

const STRIPS_PER_THREAD: usize = 16;

/// Draws frames. It keeps its working memory between them, so use one for many.
#[derive(Default)]
pub struct Rasterizer {
    vertices: VertexBuffer,
    bins: Bins,
    workspaces: Vec<Workspace>,
}

impl Rasterizer {
    /// A rasterizer that holds no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Clears `target` and draws one frame into it.
    ///
    /// # Errors
    ///
    /// If the target's size or buffers are wrong, an index is out of range, or the frame is beyond
    /// the limits of [`Error::TooMuchGeometry`].
    pub fn render(&mut self, target: Target, draws: &[Draw]) -> Result<(), Error> {
        target.validate()?;
        // Entering the pool once keeps its threads awake from one stage to the next.
        rayon::scope(|_| {
            let screen = Screen::new(target.size, target.samples);
            self.vertices.fill(draws, target.has_color())?;
            self.bins.fill(&screen, draws, &self.vertices)?;
            let (rows, bins, background) = (self.vertices.rows(), &self.bins, target.background);
            draw_tiles(
                &Frame { screen, draws, rows, bins, background },
                target,
                &mut self.workspaces,
            );
            Ok(())
        })
    }
}

fn draw_tiles(frame: &Frame, target: Target, workspaces: &mut Vec<Workspace>) {
    let threads = rayon::current_num_threads();
    workspaces.resize_with(threads, Workspace::default);
    // Threads take strips of tiles, so that they seldom write to the same cache lines.
    let tiles: usize = target.size.iter().map(|&side| (side as usize).div_ceil(TILE)).product();
    let strip = tiles.div_ceil(STRIPS_PER_THREAD * threads);
    let strips = Mutex::new(target.into_bands().flat_map(|band| band.into_pieces(strip)));
    let next_strip = || strips.lock().unwrap_or_else(PoisonError::into_inner).next();
    workspaces.par_iter_mut().with_max_len(1).for_each(|workspace| {
        for mut tile in std::iter::from_fn(next_strip).flat_map(|strip| strip.into_pieces(1)) {
            workspace.draw(frame, &mut tile);
        }
    });
}
