//! Just enough of Embree 4, loaded at run time.

use anyhow::{Context, Result, ensure};
use gmath::{Cone, Mat4, Ray, Sphere, Vec3};
use libloading::Library;
use std::ffi::{CString, c_char, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

type Handle = *mut c_void;

macro_rules! api {
    ($($field:ident = $symbol:literal ($($argument:ty),*) $(-> $result:ty)?;)+) => {
        struct Api {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)+
        }

        impl Api {
            fn load(library: &'static Library) -> Result<Self> {
                // SAFETY: the signatures are those of Embree 4's headers.
                Ok(unsafe { Self { $($field: *library.get($symbol.as_bytes())?,)+ } })
            }
        }
    };
}

api! {
    new_device = "rtcNewDevice" (*const c_char) -> Handle;
    device_error = "rtcGetDeviceError" (Handle) -> u32;
    watch_memory = "rtcSetDeviceMemoryMonitorFunction" (Handle, extern "C" fn(Handle, isize, bool) -> bool, Handle);
    new_scene = "rtcNewScene" (Handle) -> Handle;
    scene_quality = "rtcSetSceneBuildQuality" (Handle, u32);
    commit_scene = "rtcCommitScene" (Handle);
    release_scene = "rtcReleaseScene" (Handle);
    new_geometry = "rtcNewGeometry" (Handle, u32) -> Handle;
    geometry_quality = "rtcSetGeometryBuildQuality" (Handle, u32);
    share_buffer = "rtcSetSharedGeometryBuffer" (Handle, u32, u32, u32, *const c_void, usize, usize, usize);
    instance_of = "rtcSetGeometryInstancedScene" (Handle, Handle);
    transform = "rtcSetGeometryTransform" (Handle, u32, u32, *const Mat4);
    commit_geometry = "rtcCommitGeometry" (Handle);
    attach = "rtcAttachGeometry" (Handle, Handle) -> u32;
    release_geometry = "rtcReleaseGeometry" (Handle);
    closest_1 = "rtcIntersect1" (Handle, Handle, *mut Arguments);
    closest_8 = "rtcIntersect8" (*const i32, Handle, Handle, *mut Arguments);
    closest_16 = "rtcIntersect16" (*const i32, Handle, Handle, *mut Arguments);
    any_1 = "rtcOccluded1" (Handle, Handle, *mut Arguments);
    any_8 = "rtcOccluded8" (*const i32, Handle, Handle, *mut Arguments);
    any_16 = "rtcOccluded16" (*const i32, Handle, Handle, *mut Arguments);
}

#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    unused: [usize; 4],
}

/// What Embree has allocated.
pub static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

pub const MISS: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub enum Quality {
    Medium = 1,
    High = 2,
}

/// Geometry in Embree's layouts. It reads past the end of vertices, so they are padded.
pub enum Shapes<'a> {
    Triangles(Vec<Vec3>, &'a [[u32; 3]]),
    Spheres(Vec<[f32; 4]>),
    Cones(Vec<[f32; 4]>, Vec<u32>),
    Instance(&'a Scene<'a>, Mat4),
}

impl<'a> Shapes<'a> {
    pub fn triangles(positions: &[Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self::Triangles([positions, &[Vec3::ZERO]].concat(), triangles)
    }

    pub fn spheres(all: &[Sphere]) -> Self {
        Self::Spheres(all.iter().map(|it| it.center.extend(it.radius.abs()).into()).collect())
    }

    pub fn cones(all: &[Cone]) -> Self {
        let ends = all.iter().flat_map(|it| {
            [it.base.extend(it.base_radius.abs()), it.apex.extend(it.apex_radius.abs())]
        });
        Self::Cones(ends.map(Into::into).collect(), (0..all.len() as u32).map(|i| 2 * i).collect())
    }
}

pub struct Device {
    api: Api,
    handle: Handle,
    pub setting: &'static str,
}

impl Device {
    /// One for each setting that can be the quickest, held to the instruction set that we run on.
    pub fn all() -> Result<Vec<Self>> {
        let path =
            crate::under_peers("embree/lib/libembree4.so.4").unwrap_or("libembree4.so.4".into());
        // SAFETY: loading Embree runs nothing unsound.
        let library = unsafe { Library::new(path) }.context(
            "Embree 4 is missing; set PEERS and run `micromamba create -y -p $PEERS/embree -c conda-forge embree=4.4.1`",
        )?;
        let library = &*Box::leak(Box::new(library));
        let settings: &[_] = match gmath::simd::Level::current().name() {
            "avx512" => &["frequency_level=simd512", "frequency_level=simd256"],
            "avx2" => &["max_isa=avx2"],
            _ => &["max_isa=sse2"],
        };
        extern "C" fn count(_: Handle, change: isize, _: bool) -> bool {
            LIVE_BYTES.fetch_add(change, Relaxed);
            true
        }
        let open = |&setting| {
            let (api, text) = (
                Api::load(library)?,
                format!("threads={},{setting}", rayon::current_num_threads()),
            );
            // SAFETY: the string is terminated, and the handle is checked before it is used.
            unsafe {
                let handle = (api.new_device)(CString::new(text)?.as_ptr());
                ensure!(!handle.is_null(), "Embree refused {setting}");
                (api.watch_memory)(handle, count, null_mut());
                Ok(Self { api, handle, setting })
            }
        };
        settings.iter().map(open).collect()
    }

    pub fn build<'a>(&'a self, all: &'a [Shapes], quality: Quality) -> Scene<'a> {
        const UINT: u32 = 0x5000;
        const FLOAT: u32 = 0x9000;
        let (api, mut features) = (&self.api, 0);
        // SAFETY: the buffers have the stated layouts, and the scene borrows them.
        unsafe {
            let handle = (api.new_scene)(self.handle);
            (api.scene_quality)(handle, quality as u32);
            for shapes in all {
                let (kind, feature) = match shapes {
                    Shapes::Triangles(..) => (0, 1 << 1),
                    Shapes::Spheres(_) => (50, 1 << 20),
                    Shapes::Cones(..) => (15, 1 << 5),
                    Shapes::Instance(inner, _) => (121, 1 << 23 | inner.features),
                };
                let geometry = (api.new_geometry)(self.handle, kind);
                let share = |format, width: u32, data: *const c_void, count| {
                    (api.share_buffer)(
                        geometry,
                        u32::from(format == FLOAT),
                        0,
                        format + width,
                        data,
                        0,
                        4 * width as usize,
                        count,
                    );
                };
                match shapes {
                    Shapes::Triangles(positions, triangles) => {
                        (api.geometry_quality)(geometry, quality as u32);
                        share(FLOAT, 3, positions.as_ptr().cast(), positions.len() - 1);
                        share(UINT, 3, triangles.as_ptr().cast(), triangles.len());
                    }
                    Shapes::Spheres(all) => share(FLOAT, 4, all.as_ptr().cast(), all.len()),
                    Shapes::Cones(ends, firsts) => {
                        share(FLOAT, 4, ends.as_ptr().cast(), ends.len());
                        share(UINT, 1, firsts.as_ptr().cast(), firsts.len());
                    }
                    Shapes::Instance(inner, transform) => {
                        (api.instance_of)(geometry, inner.handle);
                        (api.transform)(geometry, 0, 0x9244, transform);
                    }
                }
                (api.commit_geometry)(geometry);
                (api.attach)(handle, geometry);
                (api.release_geometry)(geometry);
                features |= feature;
            }
            (api.commit_scene)(handle);
            assert_eq!((api.device_error)(self.handle), 0, "Embree could not build the scene");
            Scene { api, handle, features, geometry: PhantomData }
        }
    }
}

pub struct Scene<'a> {
    api: &'a Api,
    handle: Handle,
    features: u32,
    geometry: PhantomData<&'a ()>,
}

// SAFETY: Embree allows queries on a committed scene from any number of threads.
unsafe impl Sync for Scene<'_> {}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { (self.api.release_scene)(self.handle) }
    }
}

/// `RTCRayHit`, or its form for `N` rays.
#[repr(C, align(64))]
pub struct Packet<const N: usize> {
    /// The fields of a [`Ray`], with a time before the end of its range.
    pub origin_to_direction: [[f32; N]; 7],
    time: [f32; N],
    pub t: [f32; N],
    mask_id_flags: [[u32; N]; 3],
    pub normal: [[f32; N]; 3],
    pub uv: [[f32; N]; 2],
    pub primitive: [u32; N],
    pub geometry: [u32; N],
    instances: [[u32; N]; 5],
}

impl<const N: usize> Packet<N> {
    pub fn new() -> Self {
        // SAFETY: it is plain numbers.
        Self { mask_id_flags: [[!0; N], [0; N], [0; N]], ..unsafe { std::mem::zeroed() } }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, ray: &Ray) {
        let fields: &[f32; 8] = bytemuck::cast_ref(ray);
        (0..7).for_each(|field| self.origin_to_direction[field][lane] = fields[field]);
        self.t[lane] = ray.t_max;
    }

    /// Traces the first `count` lanes. An `any` query marks a hit by a negative `t`.
    #[inline]
    pub fn trace(&mut self, scene: &Scene, count: usize, any: bool, coherent: bool) {
        #[repr(align(64))]
        struct Valid([i32; 16]);
        let valid = Valid(std::array::from_fn(|lane| -i32::from(lane < count)));
        let arguments = &mut Arguments {
            flags: u32::from(coherent) << 16,
            features: scene.features,
            unused: [0; 4],
        };
        self.geometry = [MISS; N];
        let (api, packet) = (scene.api, std::ptr::from_mut(self).cast());
        // SAFETY: the packet has the layout and the alignment for its width.
        unsafe {
            match (N, any) {
                (1, false) => (api.closest_1)(scene.handle, packet, arguments),
                (1, true) => (api.any_1)(scene.handle, packet, arguments),
                (8, false) => (api.closest_8)(valid.0.as_ptr(), scene.handle, packet, arguments),
                (8, true) => (api.any_8)(valid.0.as_ptr(), scene.handle, packet, arguments),
                (16, false) => (api.closest_16)(valid.0.as_ptr(), scene.handle, packet, arguments),
                (16, true) => (api.any_16)(valid.0.as_ptr(), scene.handle, packet, arguments),
                _ => unreachable!("Embree has no such width"),
            }
        }
    }
}

/// Runs `work` with denormals flushed to zero, as Embree's manual advises.
pub fn flushing_denormals<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    #[allow(deprecated)]
    // SAFETY: the mode is put back, and meanwhile changes only results that are next to zero.
    unsafe {
        use std::arch::x86_64::{_mm_getcsr, _mm_setcsr};
        let mode = _mm_getcsr();
        _mm_setcsr(mode | 0x8040);
        let result = work();
        _mm_setcsr(mode);
        result
    }
    #[cfg(not(target_arch = "x86_64"))]
    work()
}
