//! Whole frames.

use super::{Context, SrgbImage};
use glow::HasContext;
use gmath::glam::camera::rh::proj::opengl;
use gmath::{Camera, Mat4, Samples, Vec3, Vec4};
use texel::Sampler;

/// A frame: draws of one mesh into a picture with a depth buffer, with back faces culled.
#[derive(Clone)]
pub struct Job<'a> {
    pub size: [u32; 2],
    /// A position and one more vector, which shaders know as `world` and `extra`.
    pub vertices: &'a [[Vec3; 2]],
    pub triangles: &'a [[u32; 3]],
    /// The offset and the scale of each draw.
    pub placements: &'a [Vec4],
    pub camera: Camera,
    pub surface: Surface<'a>,
    pub samples: Samples,
    pub blends: bool,
}

#[derive(Clone, Copy)]
pub enum Surface<'a> {
    /// There is no colour buffer.
    DepthOnly,
    Phong,
    /// The picture is sRGB too.
    Textured(&'a SrgbImage, Sampler),
}

const VERTEX_SHADER: &str = "layout(location = 0) in vec3 position; layout(location = 1) in vec3 second;
    uniform mat4 view_projection; layout(location = 8) uniform vec4 placement; out vec3 world, extra;
    void main() {
        world = position * placement.w + placement.xyz;
        extra = second;
        gl_Position = view_projection * vec4(world, 1.0);
    }";
const PHONG: &str = "in vec3 world, extra; uniform vec3 eye; out vec4 color;
    void main() {
        vec3 normal = normalize(extra), to_light = normalize(vec3(2.0, 3.0, 4.0) - world);
        float shine = max(dot(normal, normalize(to_light + normalize(eye - world))), 0.0);
        shine *= shine; shine *= shine; shine *= shine; shine *= shine; shine *= shine;
        color = vec4(vec3(0.7, 0.45, 0.25) * (0.1 + max(dot(normal, to_light), 0.0)) + 0.4 * shine, 0.5);
    }";
const TEXTURED: &str = "in vec3 extra; uniform sampler2D image; out vec4 color;
    void main() { color = texture(image, extra.xy); }";

/// What a job draws into, and what that is resolved into.
pub struct Buffers([glow::Framebuffer; 2]);

impl Context {
    /// Uploads a job, for [`draw`](Self::draw).
    pub fn prepare(&self, job: &Job) -> Result<Buffers, String> {
        let (gl, [width, height]) = (&self.0, job.size.map(|side| side as i32));
        let (format, fragment_shader) = match job.surface {
            Surface::DepthOnly => (None, "void main() {}"),
            Surface::Phong => (Some(glow::RGBA8), PHONG),
            Surface::Textured(..) => (Some(glow::SRGB8_ALPHA8), TEXTURED),
        };
        // SAFETY: the context is current, and each buffer is as long as the call says.
        unsafe {
            let buffers = [gl.create_framebuffer()?, gl.create_framebuffer()?];
            let samples = if job.samples == Samples::One { 0 } else { job.samples.count() as i32 };
            for (buffer, samples) in buffers.into_iter().zip([samples, 0]) {
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(buffer));
                let color = format.map(|format| (glow::COLOR_ATTACHMENT0, format));
                for (place, format) in
                    color.into_iter().chain([(glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT32F)])
                {
                    let storage = Some(gl.create_renderbuffer()?);
                    gl.bind_renderbuffer(glow::RENDERBUFFER, storage);
                    gl.renderbuffer_storage_multisample(
                        glow::RENDERBUFFER,
                        samples,
                        format,
                        width,
                        height,
                    );
                    gl.framebuffer_renderbuffer(
                        glow::FRAMEBUFFER,
                        place,
                        glow::RENDERBUFFER,
                        storage,
                    );
                }
            }
            if let Surface::Textured(image, sampler) = job.surface {
                self.upload_sampled(image, &sampler)?;
            }

            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            for (kind, bytes) in [
                (glow::ARRAY_BUFFER, bytemuck::cast_slice(job.vertices)),
                (glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(job.triangles)),
            ] {
                gl.bind_buffer(kind, Some(gl.create_buffer()?));
                gl.buffer_data_u8_slice(kind, bytes, glow::STATIC_DRAW);
            }
            for attribute in 0..2 {
                gl.enable_vertex_attrib_array(attribute);
                gl.vertex_attrib_pointer_f32(
                    attribute,
                    3,
                    glow::FLOAT,
                    false,
                    24,
                    12 * attribute as i32,
                );
            }
            let program = self.link(VERTEX_SHADER, fragment_shader)?;
            // GL's first row is the bottom one. Drawing upside down gives it our fill rule and samples.
            let camera = &job.camera;
            let fov = 2.0 * camera.window.top.atan();
            let projection =
                opengl::perspective(fov, width as f32 / height as f32, camera.near, camera.far);
            let to_clip = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * projection * camera.view();
            gl.uniform_matrix_4_f32_slice(
                gl.get_uniform_location(program, "view_projection").as_ref(),
                false,
                to_clip.as_ref(),
            );
            gl.uniform_3_f32_slice(
                gl.get_uniform_location(program, "eye").as_ref(),
                camera.position.as_ref(),
            );
            gl.front_face(glow::CW);
            gl.viewport(0, 0, width, height);
            [glow::DEPTH_TEST, glow::CULL_FACE, glow::FRAMEBUFFER_SRGB, glow::BLEND]
                .into_iter()
                .for_each(|it| gl.enable(it));
            gl.blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
            [glow::DITHER]
                .into_iter()
                .chain((!job.blends).then_some(glow::BLEND))
                .for_each(|it| gl.disable(it));
            Ok(Buffers(buffers))
        }
    }

    pub fn draw(&self, job: &Job, &Buffers([own, resolved]): &Buffers) {
        let (gl, [width, height]) = (&self.0, job.size.map(|side| side as i32));
        // SAFETY: the context is current, and has the job's buffers.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(own));
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            for placement in job.placements {
                gl.uniform_4_f32_slice(Some(&glow::NativeUniformLocation(8)), placement.as_ref());
                gl.draw_elements(
                    glow::TRIANGLES,
                    3 * job.triangles.len() as i32,
                    glow::UNSIGNED_INT,
                    0,
                );
            }
            if job.samples != Samples::One {
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(resolved));
                gl.blit_framebuffer(
                    0,
                    0,
                    width,
                    height,
                    0,
                    0,
                    width,
                    height,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                );
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(resolved));
            }
            gl.finish();
        }
    }

    /// The picture that was just drawn. With no colour, it is opaque black where depth was drawn.
    pub fn read(&self, job: &Job) -> Vec<[u8; 4]> {
        let ([width, height], mut pixels) =
            (job.size.map(|side| side as i32), vec![[0; 4]; (job.size[0] * job.size[1]) as usize]);
        let is_depth = matches!(job.surface, Surface::DepthOnly);
        let (format, kind) = if is_depth {
            (glow::DEPTH_COMPONENT, glow::FLOAT)
        } else {
            (glow::RGBA, glow::UNSIGNED_BYTE)
        };
        // SAFETY: the context is current, and the buffer has the picture's size.
        unsafe {
            self.0.read_pixels(
                0,
                0,
                width,
                height,
                format,
                kind,
                glow::PixelPackData::Slice(Some(pixels.as_flattened_mut())),
            )
        };
        if is_depth {
            pixels.iter_mut().for_each(|it| {
                *it = [0, 0, 0, if f32::from_ne_bytes(*it) < 1.0 { 255 } else { 0 }]
            });
        }
        pixels
    }
}
