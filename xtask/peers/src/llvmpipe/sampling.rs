//! Frames that are nothing but texture lookups.

use super::{Context, SrgbImage};
use crate::textures::plane::SIZE;
use crate::textures::{SHIFT, SHIFTS};
use glow::HasContext;
use texel::{Lookup, Sampler};

const COVER: &str = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
const INPUTS: &str =
    "layout(binding = 0) uniform sampler2D image; layout(binding = 1) uniform sampler2D points;
    layout(binding = 2) uniform sampler2D steps; out vec4 sum;";
const ON_PLANE: &str =
    "vec2 ground = vec2(gl_FragCoord.x - 512.0, 512.0) * 0.25 / (gl_FragCoord.y + 16.0);
    vec2 uv = mat2(0.8660254, 0.5, -0.5, 0.8660254) * ground;";
const LISTED: &str = "vec2 uv = texelFetch(points, ivec2(gl_FragCoord), 0).xy;
    vec4 d = texelFetch(steps, ivec2(gl_FragCoord), 0);";

impl Context {
    /// Prepares a frame whose pixels each sum some shifted copies of a lookup: of `listed`, or else
    /// of the plane's.
    pub fn prepare_lookups(
        &self,
        image: &SrgbImage,
        sampler: &Sampler,
        listed: Option<&[Lookup]>,
    ) -> Result<(), String> {
        let (gl, size) = (&self.0, SIZE.map(|side| side as u32));
        let (start, lookup) = if listed.is_some() {
            (LISTED, "textureGrad(image, uv, d.xy, d.zw)")
        } else {
            (ON_PLANE, "texture(image, uv)")
        };
        let body = format!("sum += {lookup}; uv += vec2({}, {});", SHIFT.x, SHIFT.y).repeat(SHIFTS);
        self.link(COVER, &format!("{INPUTS} void main() {{ {start} sum = vec4(0); {body} }}"))?;
        if let Some(lookups) = listed {
            let (points, steps): (Vec<_>, Vec<_>) =
                lookups.iter().map(|it| ([it.uv; 2], [it.dx, it.dy])).unzip();
            self.upload(1, glow::RGBA32F, [(size, bytemuck::cast_slice(&points))])?;
            self.upload(2, glow::RGBA32F, [(size, bytemuck::cast_slice(&steps))])?;
        }
        let target =
            self.upload(3, glow::RGBA32F, [(size, &vec![0; 16 * SIZE[0] * SIZE[1]][..])])?;
        self.upload_sampled(image, sampler)?;
        // SAFETY: the context is current.
        unsafe {
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
            gl.framebuffer_texture(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, Some(target), 0);
            gl.viewport(0, 0, size[0] as i32, size[1] as i32);
        }
        Ok(())
    }

    pub fn draw_lookups(&self) {
        // SAFETY: the context is current, and the shader needs no vertex data.
        unsafe {
            self.0.draw_arrays(glow::TRIANGLES, 0, 3);
            self.0.finish();
        }
    }

    pub fn read_lookups(&self) -> Vec<gmath::Vec4> {
        let mut sums = vec![gmath::Vec4::ZERO; SIZE[0] * SIZE[1]];
        let data = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut sums)));
        // SAFETY: the context is current, and the buffer has the frame's size.
        unsafe {
            self.0.read_pixels(0, 0, SIZE[0] as i32, SIZE[1] as i32, glow::RGBA, glow::FLOAT, data)
        };
        sums
    }
}
