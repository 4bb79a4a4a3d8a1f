//! One call to draw triangles, with its shader's type erased.

use crate::fragment::{FragmentBatch, ShadeFragments};
use crate::vertex::{RowBlock, ShadeVertices};
use crate::{Shader, Varyings};
use gmath::simd::{Kernel, Lanes};
use std::marker::PhantomData;

/// Which triangles to leave out, by the way their corners run in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Draw them all.
    #[default]
    None,
    /// The back faces of an ordinary mesh.
    Clockwise,
    /// The front faces of an ordinary mesh, or the back faces of a mirrored one.
    CounterClockwise,
}

/// Opaque triangles and the shader that draws them.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    pub(crate) program: &'a dyn Program,
    pub(crate) triangles: &'a [[u32; 3]],
    pub(crate) cull: Cull,
}

impl<'a> Draw<'a> {
    /// Draws `triangles`, each the indices of three of the shader's vertices, from both sides.
    pub fn new(shader: &'a impl Shader, triangles: &'a [[u32; 3]]) -> Self {
        Self { program: shader, triangles, cull: Cull::None }
    }

    /// Leaves out the triangles of one winding.
    #[must_use]
    pub fn cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }
}

/// A shader as the pipeline sees it. Only these calls are compiled in the user's crate.
pub(crate) trait Program: Sync {
    fn vertex_count(&self) -> usize;

    /// The rows of four floats that each vertex's varyings take.
    fn varying_rows(&self) -> usize;

    /// Fills `out` from vertex `first` on, with `rows` rows for each: the position, then varyings.
    fn shade_vertices(&self, first: usize, rows: usize, out: &mut [RowBlock]);

    fn shade_fragments(&self, batch: &mut FragmentBatch);
}

impl<S: Shader> Program for S {
    fn vertex_count(&self) -> usize {
        Shader::vertex_count(self)
    }

    fn varying_rows(&self) -> usize {
        // The varyings' type can be named only with a lane type, and only a kernel has one.
        struct Count<S>(PhantomData<S>);
        impl<S: Shader> Kernel for Count<S> {
            type Output = usize;
            fn run<L: Lanes>(self) -> usize {
                <S::Varyings<L>>::LEN
            }
        }
        Count::<S>(PhantomData).dispatch().div_ceil(4)
    }

    fn shade_vertices(&self, first: usize, rows: usize, out: &mut [RowBlock]) {
        ShadeVertices { shader: self, first, rows, out }.dispatch();
    }

    fn shade_fragments(&self, batch: &mut FragmentBatch) {
        ShadeFragments { shader: self, batch }.dispatch();
    }
}
