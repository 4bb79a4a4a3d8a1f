use crate::common::Reading;
use crate::npy;
use crate::output::{Claims, Outputs};
use anyhow::{Context, Result};
use gmath::{DVec3, Ray};
use rayon::prelude::*;
use render::{Caster, Strike};
use std::path::PathBuf;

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

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Record {
    t: f32,
    instance: i32,
    primitive: i32,
    u: f32,
    v: f32,
}

impl npy::Element for Record {
    const DESCRIPTION: &str =
        "[('t', '<f4'), ('instance', '<i4'), ('primitive', '<i4'), ('u', '<f4'), ('v', '<f4')]";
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
        let name = || self.rays.display().to_string();
        let bytes = std::fs::read(&self.rays).with_context(name)?;
        let rays = npy::Table::read(&bytes).with_context(name)?;
        let caster = Caster::new(&scene).with_context(|| self.file.display().to_string())?;
        let ray = |row| {
            let [x, y, z, direction @ ..]: [f64; 6] = rays.row(row);
            Ray::new(
                (DVec3::new(x, y, z) - scene.origin).as_vec3(),
                DVec3::from(direction).as_vec3(),
            )
        };
        let records = (0..rays.rows).step_by(BATCH).map(|first| {
            let batch =
                Vec::from_par_iter((first..rays.rows.min(first + BATCH)).into_par_iter().map(ray));
            caster.cast(&batch).into_iter().map(Record::from).collect()
        });
        let mut outputs = Outputs::default();
        outputs.write_array(&self.output, &[rays.rows as u64], records)?;
        outputs.finish()
    }
}
