//! `durer render`: models to pictures.

mod drawing;
mod model;
mod options;
mod sequence;
mod template;
mod writers;

pub(crate) use options::Render;

use crate::output::{Claims, Replacements};
use crate::pictures::{self, Format};
use crate::progress::{self, report};
use crate::values;
use anyhow::Result;
use model::Model;
use render::{Calibration, Environment};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use writers::Writers;

/// What is read once for all the models.
struct Shared<'a> {
    options: &'a Render,
    format: Format,
    calibrations: Vec<Calibration>,
    environment: Option<Environment>,
}

impl Render {
    /// Tells whether all models were done. What was wrong with the others has been reported.
    pub(crate) fn run(&self) -> Result<bool> {
        let mut claims =
            Claims::reading(self.files.iter().chain(&self.camera.cameras).map(|it| &**it));
        let environment = match &self.look.environment {
            Some(values::Environment::File(path)) => {
                claims.read([&**path]);
                Some(Environment::Panorama(pictures::open_panorama(path)?.into()))
            }
            Some(values::Environment::Plain(environment)) => Some(environment.clone()),
            None => None,
        };
        let calibrations =
            self.camera.cameras.as_deref().map_or(Ok(Vec::new()), sequence::read_calibrations)?;
        let shared = &Shared {
            options: self,
            format: self.picture_format().unwrap_or(Format::Png),
            calibrations,
            environment,
        };
        let replacements = Replacements::among(&self.files, self.reading.root.as_deref());
        let (has_failed, aside) = (AtomicBool::new(false), &AtomicUsize::new(0));
        let fail = &|error: anyhow::Error| {
            has_failed.store(true, Relaxed);
            report("error", format_args!("{error:#}"));
        };
        std::thread::scope(|scope| {
            let writers = &Writers::new(scope, &replacements, &has_failed);
            // Models are read in order, so it is always the same one that loses a claim.
            rayon::in_place_scope(|pool| {
                for (index, file) in self.files.iter().enumerate() {
                    progress::advance(index as f64 / self.files.len() as f64);
                    let has_room = || {
                        index + 1 < self.files.len()
                            && aside.load(Relaxed) < 2 * (rayon::current_num_threads() - 1)
                    };
                    match (Model { shared, file, index }).read(&mut claims) {
                        Ok(Some(job)) if has_room() && job.is_small() => {
                            aside.fetch_add(1, Relaxed);
                            pool.spawn(move |_| {
                                job.run(writers).unwrap_or_else(fail);
                                aside.fetch_sub(1, Relaxed);
                            });
                        }
                        Ok(Some(job)) => job.run(writers).unwrap_or_else(fail),
                        Ok(None) => {}
                        Err(error) => fail(error),
                    }
                }
            });
        });
        progress::finish();
        let errors = replacements.settle(&claims);
        errors.iter().for_each(|error| report("error", format_args!("{error:#}")));
        Ok(errors.is_empty() && !has_failed.into_inner())
    }
}
