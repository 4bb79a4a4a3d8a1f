//! `durer info`: what a model holds.

use crate::common::Common;
use crate::output::Outputs;
use anyhow::Result;
use scene::Form;
use serde_json::json;
use std::path::Path;

/// Prints a model's counts, bounds, camera and warnings
#[derive(clap::Args)]
pub(crate) struct Info {
    #[command(flatten)]
    pub(crate) common: Common,

    /// As one JSON object
    #[arg(long)]
    json: bool,
}

impl Info {
    pub(crate) fn run(&self) -> Result<()> {
        let import::Loaded { scene, warnings } = self.common.load_quietly()?;
        let count = |is_kind: fn(&Form) -> bool| -> usize {
            let forms = scene.objects.iter().map(|object| &scene.shapes[object.shape].form);
            forms.filter(|form| is_kind(form)).map(Form::primitive_count).sum()
        };
        // By way of text, so that 0.1 does not come out as 0.10000000149.
        let in_file = |point: gmath::Vec3| {
            [0, 1, 2].map(|axis| {
                point[axis].to_string().parse().unwrap_or(f64::NAN) + scene.origin[axis]
            })
        };
        let bounds = scene.bounds();
        let facts = [
            ("objects", json!(scene.objects.len())),
            ("triangles", json!(scene.triangle_count())),
            ("spheres", json!(count(|form| matches!(form, Form::Spheres(_))))),
            ("cones", json!(count(|form| matches!(form, Form::Cones(_))))),
            ("materials", json!(scene.materials.len())),
            ("textures", json!(scene.images.len())),
            ("lights", json!(scene.lights.len())),
            ("bounds", json!([in_file(bounds.min), in_file(bounds.max)])),
            ("camera", json!(scene.view.map(|it| json!({"eye": in_file(it.eye), "target": in_file(it.target), "size": it.size})))),
        ];
        Outputs::default().write(Path::new("-"), |sink| {
            if self.json {
                let warnings =
                    ("warnings", json!(Vec::from_iter(warnings.iter().map(ToString::to_string))));
                return Ok(writeln!(
                    sink,
                    "{:#}",
                    serde_json::Value::from_iter(facts.into_iter().chain([warnings]))
                )?);
            }
            for (name, value) in facts.iter().filter(|fact| !fact.1.is_null()) {
                writeln!(sink, "{name:10} {value}")?;
            }
            Ok(warnings
                .iter()
                .try_for_each(|warning| writeln!(sink, "{:10} {warning}", "warning"))?)
        })
    }
}
