//! One call to draw, with its shader's type erased.

use crate::fragment::{FragmentJob, ShadeFragments};
use crate::outputs::OutputLayout;
use crate::state::{State, Style};
use crate::vertex::{ShadeVertices, VertexJob};
use crate::{Blend, Compare, Cull, Outputs, Rect, Shader, Stencil, Topology, Varyings};
use gmath::simd::{Kernel, Lanes};
use std::marker::PhantomData;

/// Primitives, the shader that draws them, and the rules for that.
///
/// At first nothing is culled or blended, the whole target is drawn to, and a sample passes if its
/// depth is greater than the stored one, which it then replaces.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    pub(crate) program: &'a dyn Program,
    pub(crate) layout: Layout,
    pub(crate) topology: Topology,
    pub(crate) indices: Option<&'a [u32]>,
    pub(crate) instances: u32,
    pub(crate) state: State,
}

impl<'a> Draw<'a> {
    /// Draws `triangles`, each the indices of three of the shader's vertices.
    pub fn new(shader: &'a impl Shader, triangles: &'a [[u32; 3]]) -> Self {
        Self::indexed(shader, Topology::Triangles, triangles.as_flattened())
    }

    /// Draws the vertices that `indices` name.
    pub fn indexed(shader: &'a impl Shader, topology: Topology, indices: &'a [u32]) -> Self {
        Self { indices: Some(indices), ..Self::in_order(shader, topology) }
    }

    /// Draws all of the shader's vertices, in order.
    pub fn in_order<S: Shader>(shader: &'a S, topology: Topology) -> Self {
        let style = match topology {
            Topology::Points => Style::Points,
            Topology::Lines | Topology::LineStrip => Style::Lines,
            _ => Style::Triangles,
        };
        let state = State {
            style,
            width: 1.0,
            cull: Cull::None,
            viewport: None,
            scissor: None,
            depth_test: Compare::Greater,
            depth_write: true,
            depth_bias: [0.0; 2],
            stencil: None,
            blend: None,
            alpha_to_coverage: false,
            centroid: true,
        };
        let layout = Measure::<S>(shader.vertex_count(), PhantomData).dispatch();
        Self { program: shader, layout, topology, indices: None, instances: 1, state }
    }

    /// Draws everything `count` times, one instance after another. See
    /// [`Vertices::instance`](crate::Vertices::instance).
    #[must_use]
    pub fn instances(self, count: u32) -> Self {
        Self { instances: count, ..self }
    }

    /// Leaves out the triangles of one winding.
    #[must_use]
    pub fn cull(mut self, cull: Cull) -> Self {
        self.state.cull = cull;
        self
    }

    /// Draws the three edges of each triangle as lines instead.
    #[must_use]
    pub fn wireframe(mut self) -> Self {
        if self.state.style == Style::Triangles {
            self.state.style = Style::Wireframe;
        }
        self
    }

    /// Sets the width of lines and points in pixels, which is 1 at first. For points it multiplies
    /// [`Shader::point_size`].
    ///
    /// A point is a square. A line is a rectangle with no caps, except that one of at most a pixel,
    /// with one sample a pixel, covers one pixel for each step along its longer axis.
    #[must_use]
    pub fn width(mut self, pixels: f32) -> Self {
        self.state.width = pixels;
        self
    }

    /// Maps clip space to a part of the target, and draws nothing outside it.
    #[must_use]
    pub fn viewport(mut self, viewport: Rect) -> Self {
        self.state.viewport = Some(viewport);
        self
    }

    /// Draws nothing outside a part of the target.
    #[must_use]
    pub fn scissor(mut self, scissor: Rect) -> Self {
        self.state.scissor = Some(scissor);
        self
    }

    /// Sets how a sample's depth must compare with the stored one. The default is the quickest.
    #[must_use]
    pub fn depth_test(mut self, compare: Compare) -> Self {
        self.state.depth_test = compare;
        self
    }

    /// Sets whether samples that pass store their depth.
    #[must_use]
    pub fn depth_write(mut self, write: bool) -> Self {
        self.state.depth_write = write;
        self
    }

    /// Adds to depth a `constant`, and `slope` times its steepest change over a pixel in x or y.
    /// With reversed depth, positive values bring a surface nearer.
    #[must_use]
    pub fn depth_bias(mut self, constant: f32, slope: f32) -> Self {
        self.state.depth_bias = [constant, slope];
        self
    }

    /// Adds a stencil test.
    #[must_use]
    pub fn stencil(self, stencil: Stencil) -> Self {
        self.stencil_by_winding(stencil, stencil)
    }

    /// Adds one stencil test for counter-clockwise triangles, lines and points, and one for the rest.
    #[must_use]
    pub fn stencil_by_winding(mut self, counter_clockwise: Stencil, clockwise: Stencil) -> Self {
        self.state.stencil = Some([counter_clockwise, clockwise]);
        self
    }

    /// Blends into every colour buffer. Ids are still replaced.
    #[must_use]
    pub fn blend(mut self, blend: Blend) -> Self {
        self.state.blend = Some(blend);
        self
    }

    /// Has a fragment cover a share of its pixel's samples, by the alpha of its first output.
    #[must_use]
    pub fn alpha_to_coverage(mut self) -> Self {
        self.state.alpha_to_coverage = true;
        self
    }

    /// Sets where a pixel is shaded whose centre a triangle misses: at one of the samples that it
    /// covers, as at first, or at the centre, where varyings run on beyond the corners' values.
    #[must_use]
    pub fn centroid(mut self, centroid: bool) -> Self {
        self.state.centroid = centroid;
        self
    }

    /// How many triangles the pipeline makes of one instance. A line or a point is two.
    pub(crate) fn pieces(&self) -> usize {
        let vertices = self.indices.map_or(self.layout.vertex_count, <[u32]>::len);
        self.topology.primitive_count(vertices).saturating_mul(self.state.style.pieces())
    }
}

/// What a shader takes in and gives out.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) vertex_count: usize,
    /// The rows of four floats that each vertex's varyings take.
    pub(crate) varying_rows: usize,
    pub(crate) outputs: OutputLayout,
}

/// A shader's types can be named only with a lane type, and only a kernel has one.
struct Measure<S>(usize, PhantomData<S>);

impl<S: Shader> Kernel for Measure<S> {
    type Output = Layout;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Layout {
        let varying_rows = <S::Varyings<L>>::LEN.div_ceil(4);
        Layout { vertex_count: self.0, varying_rows, outputs: <S::Outputs<L>>::LAYOUT }
    }
}

/// A shader as the pipeline sees it. Only these calls are compiled in the user's crate.
pub(crate) trait Program: Sync {
    fn shade_vertices(&self, job: VertexJob);

    fn shade_fragments(&self, job: &mut FragmentJob);
}

impl<S: Shader> Program for S {
    fn shade_vertices(&self, job: VertexJob) {
        ShadeVertices { shader: self, job }.dispatch();
    }

    fn shade_fragments(&self, job: &mut FragmentJob) {
        ShadeFragments { shader: self, job }.dispatch();
    }
}
