//! The peers, each at its quickest: no normals are generated and no vertices merged. Each reads a
//! file into memory and gives its number of triangles, and what to free after the clock has stopped.

use anyhow::{Context, Result, ensure};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};
use std::any::Any;
use std::ffi::{CString, c_char, c_uint};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub type Read = Result<(usize, Box<dyn Any>)>;

pub fn tobj(path: &Path) -> Read {
    let models = tobj::load_obj(path, &tobj::LoadOptions::default())?.0;
    Ok((models.iter().map(|it| it.mesh.indices.len() / 3).sum(), Box::new(models)))
}

pub fn stl_io(path: &Path) -> Read {
    let triangles =
        stl_io::create_stl_reader(&mut File::open(path)?)?.collect::<Result<Vec<_>, _>>()?;
    Ok((triangles.len(), Box::new(triangles)))
}

#[derive(Default)]
struct Vertex([f32; 3]);

#[derive(Default)]
struct Face([i32; 3]);

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if let (&[axis @ b'x'..=b'z'], Property::Float(value)) = (name.as_bytes(), property) {
            self.0[usize::from(axis - b'x')] = value;
        }
        PropertyAccessResult::Set
    }
}

impl PropertyAccess for Face {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, _: &str, property: Property) -> PropertyAccessResult {
        if let Property::ListInt(list) = property {
            self.0.copy_from_slice(&list);
        }
        PropertyAccessResult::Set
    }
}

pub fn ply_rs(path: &Path) -> Read {
    let (mut file, parser) = (
        Reader::new(BufReader::with_capacity(1 << 16, File::open(path)?)),
        Parser::<Vertex>::new(),
    );
    let header = parser.read_header(&mut file)?;
    let vertices =
        parser.read_payload_for_element(&mut file, &header.elements["vertex"], &header)?;
    let faces = Parser::<Face>::new().read_payload_for_element(
        &mut file,
        &header.elements["face"],
        &header,
    )?;
    Ok((faces.len(), Box::new((vertices, faces))))
}

pub fn gltf(path: &Path) -> Read {
    let ((document, buffers, images), mut meshes) = (gltf::import(path)?, Vec::new());
    for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
        let vectors =
            [reader.read_positions(), reader.read_normals()].map(|it| it.map(Vec::from_iter));
        let uvs = reader.read_tex_coords(0).map(|it| Vec::from_iter(it.into_f32()));
        meshes.push((
            Vec::from_iter(reader.read_indices().context("no indices")?.into_u32()),
            vectors,
            uvs,
        ));
    }
    Ok((
        meshes.iter().map(|it| it.0.len() / 3).sum(),
        Box::new((document, buffers, images, meshes)),
    ))
}

/// The start of an `aiScene`. Its meshes start with their kinds, vertex count and face count.
#[repr(C)]
struct AssimpScene {
    flags: c_uint,
    root: *const (),
    mesh_count: c_uint,
    meshes: *const *const [c_uint; 3],
}

struct Imported(*const AssimpScene, unsafe extern "C" fn(*const AssimpScene));

impl Drop for Imported {
    fn drop(&mut self) {
        // SAFETY: the scene came from the library that this function is of, which is never unloaded.
        unsafe { (self.1)(self.0) }
    }
}

pub fn assimp() -> Result<impl Fn(&Path) -> Read> {
    let path = crate::under_peers("assimp/lib/libassimp.so").unwrap_or("libassimp.so".into());
    let hint = "Assimp is missing: micromamba create -y -p $PEERS/assimp -c conda-forge assimp";
    // SAFETY: Assimp's initialisers are harmless, and the signatures are those of its `cimport.h`.
    let (import, release) = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path).context(hint)?));
        type Import = unsafe extern "C" fn(*const c_char, c_uint) -> *const AssimpScene;
        (*library.get::<Import>("aiImportFile")?, *library.get("aiReleaseImport")?)
    };
    Ok(move |path: &Path| -> Read {
        let name = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the name is a C string, and a scene that is not null has that many meshes.
        unsafe {
            let scene = import(name.as_ptr(), 0);
            ensure!(!scene.is_null(), "Assimp cannot read {}", path.display());
            let meshes = std::slice::from_raw_parts((*scene).meshes, (*scene).mesh_count as usize);
            Ok((
                meshes.iter().map(|&it| (*it)[2] as usize).sum(),
                Box::new(Imported(scene, release)),
            ))
        }
    })
}
