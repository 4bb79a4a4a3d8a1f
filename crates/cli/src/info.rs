//! `durer info`: what a model holds.

use crate::common::Reading;
use crate::output::Outputs;
use anyhow::Result;
use scene::Form;
use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Print a model's counts, bounds, cameras, animations and warnings
#[derive(clap::Args)]
#[command(after_help = "Example:\n  durer info chair.glb --json")]
pub(crate) struct Info {
    /// The model: .obj, .gltf, .glb, .stl, .ply, .nff or .scd, or - for standard input
    file: PathBuf,

    /// As one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub(crate) reading: Reading,
}

impl Info {
    pub(crate) fn run(&self) -> Result<()> {
        let import::Loaded { scene, warnings, scenes, .. } =
            self.reading.load(&self.file, false)?;
        let count = |is_kind: fn(&Form) -> bool| -> usize {
            let forms = scene.objects.iter().map(|object| &scene.shapes[object.shape].form);
            forms.filter(|form| is_kind(form)).map(Form::primitive_count).sum()
        };
        // By way of text, so that 0.1 does not come out as 0.10000000149.
        let short = |number: f32| number.to_string().parse().unwrap_or(f64::NAN);
        let in_file =
            |point: gmath::Vec3| [0, 1, 2].map(|axis| short(point[axis]) + scene.origin[axis]);
        let camera = |it: &scene::View| json!({"name": it.name, "eye": in_file(it.eye), "target": in_file(it.target), "size": it.size});
        let animation =
            |it: &scene::Animation| json!({"name": it.name, "seconds": short(it.duration())});
        let bounds = scene.bounds();
        let facts = [
            ("objects", json!(scene.objects.len())),
            ("triangles", json!(scene.triangle_count())),
            ("lines", json!(count(|form| matches!(form, Form::Lines(_))))),
            ("points", json!(count(|form| matches!(form, Form::Points(_))))),
            ("spheres", json!(count(|form| matches!(form, Form::Spheres(_))))),
            ("cones", json!(count(|form| matches!(form, Form::Cones(_))))),
            ("materials", json!(scene.materials.len())),
            ("textures", json!(scene.images.len())),
            ("lights", json!(scene.lights.len())),
            ("bounds", json!([in_file(bounds.min), in_file(bounds.max)])),
            ("scenes", json!(scenes)),
            ("cameras", scene.views.iter().map(camera).collect()),
            ("animations", scene.rig.animations.iter().map(animation).collect()),
            ("warnings", warnings.iter().map(ToString::to_string).collect()),
        ];
        Outputs::default().write(Path::new("-"), |sink| print(sink, &facts, self.json))
    }
}

/// As one JSON object, or with a line for each fact and each item of a list of names or objects.
pub(crate) fn print(sink: &mut dyn Write, facts: &[(&str, Value)], is_json: bool) -> Result<()> {
    if is_json {
        return Ok(writeln!(sink, "{:#}", Value::from_iter(facts.iter().cloned()))?);
    }
    for (name, value) in facts.iter().filter(|fact| !fact.1.is_null()) {
        match value {
            Value::Array(items) if !value[0].is_array() => {
                let name = name.trim_end_matches('s');
                items.iter().try_for_each(|item| writeln!(sink, "{name:10} {item}"))?;
            }
            _ => writeln!(sink, "{name:10} {value}")?,
        }
    }
    Ok(())
}
