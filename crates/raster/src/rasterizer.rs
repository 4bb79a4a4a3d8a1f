use crate::binning::Bins;
use crate::canvas::Canvas;
use crate::plan::{Placement, Plan};
use crate::strip::{Move, Strip, Transfer};
use crate::tile::{Frame, TILE, Workspace};
use crate::vertex::VertexBuffer;
use crate::{Draw, Error, Target};
use gmath::simd::Kernel;
use rayon::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

const STRIPS_PER_THREAD: usize = 24;

/// Draws frames. It keeps its working memory between them, so use one for many: a frame like an
/// earlier one allocates nothing.
#[derive(Default)]
pub struct Rasterizer {
    plan: Plan,
    vertices: VertexBuffer,
    bins: Bins,
    threads: Vec<(Workspace, Canvas)>,
    /// For frames of several passes: each tile's canvas, and whether this frame has started on it.
    held: Vec<Mutex<(Canvas, bool)>>,
    /// A frame that a shader's panic cut short may have left anything in those.
    is_in_frame: bool,
}

impl Rasterizer {
    /// A rasterizer that holds no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws one frame into `target`, on the current rayon pool.
    ///
    /// # Errors
    ///
    /// If the target or a draw is wrong in one of the ways that [`Error`] lists.
    pub fn render(&mut self, mut target: Target, draws: &[Draw]) -> Result<(), Error> {
        target.validate()?;
        target.description.uses_stencil |= draws.iter().any(|draw| draw.state.stencil.is_some());
        if self.is_in_frame {
            *self = Self::new();
        }
        self.is_in_frame = true;
        // Entering the pool once keeps its threads awake from one stage to the next.
        let result = rayon::scope(|_| self.draw_passes(&mut target, draws));
        self.is_in_frame = false;
        result
    }

    fn draw_passes(&mut self, target: &mut Target, draws: &[Draw]) -> Result<(), Error> {
        let Self { plan, vertices, bins, threads, held, .. } = self;
        let description = &{ target.description };
        let tiles = description.size.iter().map(|&side| (side as usize).div_ceil(TILE)).product();
        let (mut start, mut is_first) = (Placement::default(), true);
        threads.resize_with(rayon::current_num_threads(), Default::default);
        loop {
            plan.fill(draws, start, description)?;
            vertices.fill(draws, plan);
            bins.start(plan);
            start = plan.end();
            loop {
                bins.next_pass(draws, plan, vertices.rows(), description.size)?;
                let is_last = bins.is_done() && start.draw == draws.len();
                if is_first && !is_last {
                    held.resize_with(tiles, Mutex::default);
                    held.iter().for_each(|tile| lock(tile).1 = false);
                }
                let frame = Frame { target: description, draws, plan, rows: vertices.rows(), bins };
                Pass { frame, held: if is_first && is_last { &[] } else { held }, is_last }
                    .draw(target, tiles, threads);
                is_first = false;
                if is_last {
                    return Ok(());
                } else if bins.is_done() {
                    break;
                }
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One round of all the tiles. Only the last writes to the target.
struct Pass<'a> {
    frame: Frame<'a>,
    /// Empty if it is the only one.
    held: &'a [Mutex<(Canvas, bool)>],
    is_last: bool,
}

impl Pass<'_> {
    fn draw(&self, target: &mut Target, tiles: usize, threads: &mut [(Workspace, Canvas)]) {
        // Threads take strips of tiles, so that they seldom write to the same cache lines.
        let per_strip = if threads.len() == 1 {
            tiles
        } else {
            tiles.div_ceil(STRIPS_PER_THREAD * threads.len())
        };
        let strips = Mutex::new(target.strips(per_strip));
        threads.par_iter_mut().with_max_len(1).for_each(|(workspace, canvas)| {
            canvas.make_room(self.frame.target);
            while let Some(mut strip) = { lock(&strips).next() } {
                self.draw_strip(&mut strip, workspace, canvas);
            }
        });
        // Any thread may get the fullest tile next time.
        let room = [0, 1].map(|i| threads.iter().map(|it| it.0.room()[i]).max().unwrap_or(0));
        threads.iter_mut().for_each(|it| it.0.make_room(room, self.frame.target.samples.count()));
    }

    fn draw_strip(&self, strip: &mut Strip, workspace: &mut Workspace, own_canvas: &mut Canvas) {
        let (target, [start, top], width) = (self.frame.target, strip.origin, strip.width);
        let mut transfer = |what, left, canvas: &mut Canvas| {
            Transfer { what, target, strip, left, canvas }.dispatch()
        };
        // Empty tiles in a row are cleared together, in long runs of memory.
        let mut blank_from = 0;
        for left in (0..width).step_by(TILE) {
            let tile =
                top / TILE * (target.size[0] as usize).div_ceil(TILE) + (start + left) / TILE;
            let (has_triangles, mut held) =
                (workspace.collect(&self.frame, tile), self.held.get(tile).map(lock));
            let was_started = held.as_ref().is_some_and(|it| it.1);
            if !has_triangles && !was_started {
                continue;
            }
            let canvas = held.as_deref_mut().map_or(&mut *own_canvas, |(canvas, started)| {
                *started = true;
                canvas
            });
            if !was_started {
                canvas.make_room(target);
                transfer(Move::Start, left, canvas);
            }
            workspace.draw(&self.frame, [(start + left) as i32, top as i32], canvas);
            if self.is_last {
                if blank_from < left {
                    transfer(Move::Blank(left - blank_from), blank_from, canvas);
                }
                transfer(Move::Finish, left, canvas);
                blank_from = left + TILE;
            }
        }
        if self.is_last && blank_from < width {
            transfer(Move::Blank(width - blank_from), blank_from, own_canvas);
        }
    }
}
