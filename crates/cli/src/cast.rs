use crate::common::Reading;
use crate::output::{Claims, Outputs};
use anyhow::{Context, Result, bail};
use gmath::{DVec3, Ray};
use render::{Caster, Strike};
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "Example:
  durer cast chair.obj --rays rays.npy -o hits.npy";

/// Rays are cast this many at a time, so that their results need not all be held at once.
const BATCH: usize = 1 << 18;

/// Find where rays first hit a model, from either side
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Cast {
    /// The model: .obj, .gltf, .glb, .stl, .ply, .nff or .scd, or - for standard input
    file: PathBuf,

    /// N rows of origin and direction, as an Nx6 array of float32 or float64
    #[arg(long, value_name = "RAYS.npy")]
    rays: PathBuf,

    /// N records of t, instance, primitive, u and v; a miss has t = inf and ids of -1
    #[arg(short, long, value_name = "HITS.npy")]
    output: PathBuf,

    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, npyz::Serialize, npyz::AutoSerialize)]
#[repr(C)]
struct Record {
    t: f32,
    instance: i32,
    primitive: i32,
    u: f32,
    v: f32,
}

impl From<Option<Strike>> for Record {
    fn from(strike: Option<Strike>) -> Self {
        match strike {
            Some(Strike { t, object, primitive, u, v }) => {
                Self { t, instance: object as i32, primitive: primitive as i32, u, v }
            }
            None => Self { t: f32::INFINITY, instance: -1, primitive: -1, u: 0.0, v: 0.0 },
        }
    }
}

impl Cast {
    pub(crate) fn run(&self) -> Result<()> {
        let import::Loaded { scene, warnings, files, .. } = self.reading.load(&self.file, true)?;
        warnings.iter().for_each(|warning| crate::progress::report("warning", warning));
        Claims::reading(files.iter().chain([&self.file, &self.rays]).map(|it| &**it))
            .write(&self.output)?;
        let rays =
            read_rays(&self.rays, scene.origin).with_context(|| self.rays.display().to_string())?;
        let caster = Caster::new(&scene).with_context(|| self.file.display().to_string())?;
        let records = rays
            .chunks(BATCH)
            .map(|rays| caster.cast(rays).into_iter().map(Record::from).collect());
        let mut outputs = Outputs::default();
        outputs.write_array(&self.output, &[rays.len() as u64], records)?;
        outputs.finish()
    }
}

/// The rays, as seen from `origin`.
fn read_rays(path: &Path, origin: DVec3) -> Result<Vec<Ray>> {
    let bytes = std::fs::read(path)?;
    let mut data = &bytes[..];
    let header = npyz::NpyHeader::from_reader(&mut data).map_err(|cause| {
        anyhow::anyhow!(
            "not a NumPy array: {}",
            cause.to_string().lines().next().unwrap_or_default()
        )
    })?;
    let (&[count, 6], npyz::DType::Plain(kind)) = (header.shape(), header.dtype()) else {
        bail!("expected an Nx6 array of numbers, not one of shape {:?}", header.shape());
    };
    let width = kind.size_field();
    if kind.type_char() != npyz::TypeChar::Float || ![4, 8].contains(&width) {
        bail!("expected float32 or float64, not {kind}");
    }
    if count > data.len() as u64 / (6 * width) {
        bail!("it is too short for its {count} rays");
    }
    let [row, column] = [0, 1].map(|axis| header.strides()[axis] as usize);
    let array = npyz::NpyFile::with_header(header, data);
    let ray = |i: usize, at: &dyn Fn(usize) -> f64| {
        let [start, direction] =
            [0, 3].map(|first| DVec3::from([0, 1, 2].map(|c| at(i * row + (first + c) * column))));
        Ray::new((start - origin).as_vec3(), direction.as_vec3())
    };
    Ok(if width == 4 {
        let numbers = array.into_vec::<f32>()?;
        (0..count as usize).map(|i| ray(i, &|at| numbers[at].into())).collect()
    } else {
        let numbers = array.into_vec::<f64>()?;
        (0..count as usize).map(|i| ray(i, &|at| numbers[at])).collect()
    })
}
