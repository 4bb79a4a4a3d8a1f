//! OpenImageIO's texture system.

use anyhow::{Context, Result, ensure};
use gmath::Vec4;
use rayon::prelude::*;
use std::ffi::{CString, c_char};
use std::process::Command;
use texel::Lookup;

const INSTALL: &str = "OpenImageIO is missing; install g++, set PEERS and run `micromamba create -y -p $PEERS/oiio -c conda-forge openimageio=2.5`";

#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Mode {
    /// These two read the full image alone. The cubic is a B-spline.
    Bilinear,
    Bicubic,
    Trilinear,
    /// Its default, with Gaussian weights along an ellipse.
    Elliptical,
}

pub struct Oiio {
    texture: usize,
    sample: extern "C" fn(usize, Mode, usize, *const Lookup, *mut Vec4) -> bool,
    _files: tempfile::TempDir,
}

impl Oiio {
    pub fn open([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Self> {
        let (prefix, files) = (crate::under_peers("oiio").context(INSTALL)?, tempfile::tempdir()?);
        let [source, library, texture] =
            ["oiio.cpp", "oiio.so", "texture.tx"].map(|name| files.path().join(name));
        std::fs::write(&source, include_str!("oiio.cpp"))?;
        let mut compile = Command::new("g++");
        compile
            .args(["-std=c++17", "-O2", "-march=native", "-shared", "-fPIC", "-o"])
            .args([&library, &source]);
        compile.arg("-isystem").arg(prefix.join("include")).arg("-L").arg(prefix.join("lib"));
        compile
            .args(["-Xlinker", "-rpath", "-Xlinker"])
            .arg(prefix.join("lib"))
            .args(["-lOpenImageIO", "-lOpenImageIO_Util"]);
        ensure!(compile.status().is_ok_and(|status| status.success()), INSTALL);
        let path = CString::new(texture.as_os_str().as_encoded_bytes())?;
        // SAFETY: the signatures are those of oiio.cpp, and the library is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&library)?));
            let open = library
                .get::<extern "C" fn(*const c_char, u32, u32, *const [u8; 4]) -> usize>(
                    b"open_texture",
                )?;
            let texture = open(path.as_ptr(), width, height, pixels.as_ptr());
            ensure!(texture != 0, "OpenImageIO could not make a texture");
            Ok(Self { texture, sample: *library.get(b"sample")?, _files: files })
        }
    }

    pub fn sample_all(&self, mode: Mode, lookups: &[Lookup], out: &mut [Vec4]) {
        lookups.par_chunks(4096).zip(out.par_chunks_mut(4096)).for_each(|(lookups, out)| {
            assert!((self.sample)(
                self.texture,
                mode,
                lookups.len().min(out.len()),
                lookups.as_ptr(),
                out.as_mut_ptr()
            ));
        });
    }
}
