//! Mesa's software rasterizer, through EGL with no window.

use anyhow::{Context as _, Result, ensure};
use glow::HasContext;
use gmath::{Mat4, Vec3};
use std::ffi::{CStr, OsString, c_char, c_void};
use std::ptr::null_mut;

const INSTALL: &str = "llvmpipe is missing; set PEERS and run `micromamba create -y -p $PEERS/mesa -c conda-forge mesalib libegl-devel libgl-devel libgles-devel`";

/// What a process needs to get llvmpipe at its best. With no threads of its own it uses the caller's.
pub fn environment(threads: usize) -> Vec<(&'static str, OsString)> {
    let own_threads = if threads == 1 { 0 } else { threads }.to_string();
    let settings = [
        ("LP_NUM_THREADS", &*own_threads),
        ("LIBGL_ALWAYS_SOFTWARE", "1"),
        ("GALLIUM_DRIVER", "llvmpipe"),
        ("MESA_NO_ERROR", "1"),
    ];
    let paths = [
        ("LD_LIBRARY_PATH", "mesa/lib"),
        ("__EGL_VENDOR_LIBRARY_FILENAMES", "mesa/share/glvnd/egl_vendor.d/50_mesa.json"),
    ];
    let paths =
        paths.into_iter().filter_map(|(name, path)| Some((name, crate::under_peers(path)?.into())));
    settings.into_iter().map(|(name, value)| (name, value.into())).chain(paths).collect()
}

/// One draw into a picture with a depth buffer, with back faces culled.
pub struct Job<'a> {
    pub size: [i32; 2],
    /// A position and one more vector, which shaders know as `world` and `extra`.
    pub vertices: &'a [[Vec3; 2]],
    pub triangles: &'a [[u32; 3]],
    pub view_projection: Mat4,
    pub fragment_shader: &'a str,
    /// The square levels of a mip chain. With one, the texture and the picture are sRGB.
    pub texture: &'a [Vec<[u8; 4]>],
}

pub struct Context(glow::Context);

impl Context {
    pub fn open() -> Result<Self> {
        type Handle = *mut c_void;
        const SURFACELESS: u32 = 0x31DD;
        const OPENGL: u32 = 0x30A2;
        const VERSION_4_5: [i32; 5] = [0x3098, 4, 0x30FB, 5, 0x3038];
        // SAFETY: the signatures are EGL 1.5's, and the library is never unloaded.
        unsafe {
            // llvmpipe frees its bins every frame, and would spend much of the next one faulting them
            // back in if the allocator returned them to the system.
            #[cfg(target_env = "gnu")]
            for (option, value) in
                [(libc::M_TRIM_THRESHOLD, 1 << 30), (libc::M_MMAP_THRESHOLD, 32 << 20)]
            {
                libc::mallopt(option, value);
            }
            let egl =
                Box::leak(Box::new(libloading::Library::new("libEGL.so.1").context(INSTALL)?));
            let display = egl
                .get::<extern "C" fn(u32, Handle, Handle) -> Handle>(b"eglGetPlatformDisplay")?(
                SURFACELESS,
                null_mut(),
                null_mut(),
            );
            ensure!(
                egl.get::<extern "C" fn(Handle, Handle, Handle) -> u32>(b"eglInitialize")?(
                    display,
                    null_mut(),
                    null_mut()
                ) != 0,
                INSTALL
            );
            egl.get::<extern "C" fn(u32) -> u32>(b"eglBindAPI")?(OPENGL);
            let create = egl.get::<extern "C" fn(Handle, Handle, Handle, *const i32) -> Handle>(
                b"eglCreateContext",
            )?;
            let context = create(display, null_mut(), null_mut(), VERSION_4_5.as_ptr());
            let make_current =
                egl.get::<extern "C" fn(Handle, Handle, Handle, Handle) -> u32>(b"eglMakeCurrent")?;
            ensure!(
                !context.is_null() && make_current(display, null_mut(), null_mut(), context) != 0,
                INSTALL
            );
            let address =
                egl.get::<extern "C" fn(*const c_char) -> *const c_void>(b"eglGetProcAddress")?;
            Ok(Self(glow::Context::from_loader_function_cstr(|name: &CStr| address(name.as_ptr()))))
        }
    }

    pub fn name(&self) -> String {
        // SAFETY: the context is current.
        unsafe { self.0.get_parameter_string(glow::RENDERER) }
    }

    /// Uploads a job, for [`draw`](Self::draw).
    pub fn prepare(&self, job: &Job) -> Result<(), String> {
        const VERTEX_SHADER: &str = "layout(location = 0) in vec3 position; layout(location = 1) in vec3 second;
            uniform mat4 view_projection; out vec3 world, extra;
            void main() { world = position; extra = second; gl_Position = view_projection * vec4(position, 1.0); }";
        let (gl, [width, height]) = (&self.0, job.size);
        let format = if job.texture.is_empty() { glow::RGBA8 } else { glow::SRGB8_ALPHA8 };
        // SAFETY: the context is current, and each buffer is as long as the call says.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
            for (place, format) in [
                (glow::COLOR_ATTACHMENT0, format),
                (glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT32F),
            ] {
                let texture = Some(gl.create_texture()?);
                gl.bind_texture(glow::TEXTURE_2D, texture);
                gl.tex_storage_2d(glow::TEXTURE_2D, 1, format, width, height);
                gl.framebuffer_texture_2d(glow::FRAMEBUFFER, place, glow::TEXTURE_2D, texture, 0);
            }
            gl.bind_texture(glow::TEXTURE_2D, Some(gl.create_texture()?));
            for (level, pixels) in (0..).zip(job.texture) {
                let (side, data) = (
                    pixels.len().isqrt() as i32,
                    glow::PixelUnpackData::Slice(Some(pixels.as_flattened())),
                );
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    level,
                    format as i32,
                    side,
                    side,
                    0,
                    glow::RGBA,
                    glow::UNSIGNED_BYTE,
                    data,
                );
            }
            gl.tex_parameter_i32(
                glow::TEXTURE_2D,
                glow::TEXTURE_MIN_FILTER,
                glow::LINEAR_MIPMAP_LINEAR as i32,
            );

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
            let program = gl.create_program()?;
            for (stage, source) in
                [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, job.fragment_shader)]
            {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, &format!("#version 450\n{source}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program));
            }
            gl.use_program(Some(program));
            gl.uniform_matrix_4_f32_slice(
                gl.get_uniform_location(program, "view_projection").as_ref(),
                false,
                job.view_projection.as_ref(),
            );
            gl.viewport(0, 0, width, height);
            [glow::DEPTH_TEST, glow::CULL_FACE, glow::FRAMEBUFFER_SRGB]
                .into_iter()
                .for_each(|it| gl.enable(it));
            gl.disable(glow::DITHER);
        }
        Ok(())
    }

    pub fn draw(&self, job: &Job) {
        // SAFETY: the context is current, and has the job's buffers.
        unsafe {
            self.0.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            self.0.draw_elements(
                glow::TRIANGLES,
                3 * job.triangles.len() as i32,
                glow::UNSIGNED_INT,
                0,
            );
            self.0.finish();
        }
    }

    /// The picture, from its top row.
    pub fn read(&self, job: &Job) -> Vec<[u8; 4]> {
        let ([width, height], mut pixels) =
            (job.size, vec![[0; 4]; (job.size[0] * job.size[1]) as usize]);
        let data = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        // SAFETY: the context is current, and the buffer has the picture's size.
        unsafe { self.0.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, data) };
        pixels.chunks(width as usize).rev().flatten().copied().collect()
    }
}
