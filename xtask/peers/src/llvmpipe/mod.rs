//! Mesa's software rasterizer, through EGL with no window.

mod frames;
mod sampling;

pub use frames::{Job, Surface};

use anyhow::{Context as _, Result, ensure};
use glow::HasContext;
use std::ffi::{CStr, OsString, c_char, c_void};
use std::ptr::null_mut;
use texel::{Content, Footprint, Image, Levels, Mips, Sampler, Texture};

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

    /// Makes a program the current one.
    fn link(&self, vertex_shader: &str, fragment_shader: &str) -> Result<glow::Program, String> {
        let gl = &self.0;
        // SAFETY: the context is current.
        unsafe {
            let program = gl.create_program()?;
            for (stage, source) in
                [(glow::VERTEX_SHADER, vertex_shader), (glow::FRAGMENT_SHADER, fragment_shader)]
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
            Ok(program)
        }
    }

    /// Binds a new texture to a unit. Its levels are sizes with their RGBA, in bytes or in floats.
    fn upload<'a>(
        &self,
        unit: u32,
        format: u32,
        levels: impl IntoIterator<Item = ([u32; 2], &'a [u8])>,
    ) -> Result<glow::Texture, String> {
        let (gl, kind) =
            (&self.0, if format == glow::RGBA32F { glow::FLOAT } else { glow::UNSIGNED_BYTE });
        // SAFETY: the context is current, and each level is as long as its size says.
        unsafe {
            let texture = gl.create_texture()?;
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            for (level, (size, bytes)) in (0..).zip(levels) {
                let ([width, height], data) =
                    (size.map(|side| side as i32), glow::PixelUnpackData::Slice(Some(bytes)));
                gl.tex_image_2d(
                    glow::TEXTURE_2D,
                    level,
                    format as i32,
                    width,
                    height,
                    0,
                    glow::RGBA,
                    kind,
                    data,
                );
            }
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            Ok(texture)
        }
    }

    /// Binds an image, with our mip levels, to the first unit.
    fn upload_sampled(&self, image: &SrgbImage, sampler: &Sampler) -> Result<(), String> {
        let view = Image::new(image.size[0], image.size[1], &image.pixels);
        let chain = Mips::default().build(view).map_err(|error| error.to_string())?;
        let mut rest = &[image.pixels.as_flattened(), &chain].concat()[..];
        let levels = view.level_sizes().map(|size| {
            (size, rest.split_off(..4 * (size[0] * size[1]) as usize).unwrap_or_default())
        });
        self.upload(0, glow::SRGB8_ALPHA8, levels)?;
        let filter = match sampler.levels {
            Levels::Base => glow::LINEAR,
            Levels::Nearest => glow::LINEAR_MIPMAP_NEAREST,
            Levels::Linear => glow::LINEAR_MIPMAP_LINEAR,
        };
        let anisotropy =
            if let Footprint::Anisotropic(most) = sampler.footprint { most } else { 1 };
        // SAFETY: the context is current.
        unsafe {
            self.0.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, filter as i32);
            self.0.tex_parameter_f32(
                glow::TEXTURE_2D,
                glow::TEXTURE_MAX_ANISOTROPY,
                anisotropy.into(),
            );
        }
        Ok(())
    }
}

/// Pixels for both sides, and our texture of them.
pub struct SrgbImage {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
    pub texture: Texture,
}

impl SrgbImage {
    pub fn new(size: [u32; 2], pixels: Vec<[u8; 4]>) -> Result<Self> {
        Ok(Self {
            texture: Texture::new(Image::new(size[0], size[1], &pixels), Content::Color)?,
            size,
            pixels,
        })
    }
}
