//! All the work for one model.

use super::Shared;
use super::drawing::{Drawing, Drawn};
use super::sequence::Sequence;
use super::template::Template;
use super::writers::{Account, Writers};
use crate::output::{Claims, Outputs, is_standard_stream};
use crate::pictures::{self, Format};
use crate::progress::{self, report};
use anyhow::{Context, Result};
use render::{RayCounts, Survey};
use scene::Scene;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;

/// The outputs of a frame that are yet to be written: the picture, the depths, the normals and the ids.
type Due = [Option<PathBuf>; 4];

/// A model that is within all three of these is too little work to keep many threads busy, and
/// takes so little memory that each thread can hold one.
const SMALL_PRIMITIVES: usize = 200_000;
const SMALL_TEXELS: usize = 4 << 20;
const SMALL_PIXELS: u32 = 1 << 20;

pub(super) struct Model<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) file: &'a Path,
    /// Its place among the files.
    pub(super) index: usize,
}

/// A model that has been read, and whose outputs are claimed.
pub(super) struct Job<'a> {
    model: Model<'a>,
    scene: Scene,
    format: import::Format,
    sequence: Sequence<'a>,
    frames: Vec<(usize, Due)>,
    film: Option<PathBuf>,
    names: Option<PathBuf>,
    stats: Option<PathBuf>,
    /// The seconds that reading took.
    load: f64,
}

impl<'a> Model<'a> {
    fn is_done(&self, path: &Path) -> bool {
        self.shared.options.skip_existing && !is_standard_stream(path) && path.is_file()
    }

    /// `None` if it is to be skipped.
    fn due(&self, template: Option<&Template>, frame: usize) -> Result<Option<PathBuf>> {
        let Some(template) = template else { return Ok(None) };
        let path = template.path(self.file, frame);
        template
            .make_folders(&path)
            .with_context(|| format!("{}: cannot make its folder", path.display()))?;
        Ok(Some(path).filter(|path| !self.is_done(path)))
    }

    fn name(&self) -> String {
        self.file.display().to_string()
    }

    /// `None` if all its outputs are there already.
    pub(super) fn read(self, claims: &mut Claims) -> Result<Option<Job<'a>>> {
        let (options, start) = (self.shared.options, Instant::now());
        let outputs = options.frame_outputs().into_iter().chain(options.model_outputs());
        if outputs.flatten().all(|it| !it.has_frame() && self.is_done(&it.path(self.file, 0))) {
            // It is still only one model's, and no input.
            return claims.write(&options.output.path(self.file, 0)).map(|()| None);
        }
        let import::Loaded { mut scene, warnings, files, format, .. } =
            options.reading.load(self.file, false)?;
        warnings.iter().for_each(|warning| report("warning", warning));
        claims.read(files.iter().map(|it| &**it));
        let load = start.elapsed().as_secs_f64();
        let sequence = Sequence::new(options, &self.shared.calibrations, &mut scene)
            .with_context(|| self.name())?;

        let is_film = sequence.frames.len() > 1 && !options.output.has_frame();
        let due = |frame| {
            let [picture, depth, normal, id] =
                options.frame_outputs().map(|it| self.due(it, frame));
            Ok((frame, [picture?, depth?, normal?, id?]))
        };
        let mut frames = sequence.frames.clone().map(due).collect::<Result<Vec<_>>>()?;
        let film = frames[0].1[0].clone().filter(|_| is_film);
        frames.retain(|(_, due)| due.iter().any(Option::is_some));
        let [names, stats] = options.model_outputs().map(|it| self.due(it, 0));
        let (names, stats) = (names?, stats?);
        let own = frames.iter().flat_map(|it| &it.1[usize::from(is_film)..]);
        own.chain([&film, &names, &stats]).flatten().try_for_each(|path| claims.write(path))?;
        Ok(Some(Job { model: self, scene, format, sequence, frames, film, names, stats, load }))
    }

    fn draw(
        &self,
        drawing: &mut Drawing,
        frames: Vec<(usize, Due)>,
        film: Option<PathBuf>,
        (writers, account): (&Writers, &Account),
    ) -> Result<()> {
        let (options, count, first) = (self.shared.options, frames.len(), frames[0].0);
        let (format, index, models) =
            (self.shared.format, self.index as f64, options.files.len() as f64);
        let reel = film.map(|path| {
            let (sender, receiver) = mpsc::sync_channel(2);
            let (size, fps, threads) =
                (drawing.written_size(first), options.motion.fps, rayon::current_num_threads());
            writers.start(account, move |outputs| {
                let mut received = 0;
                let frames = receiver.into_iter().inspect(|_| received += 1);
                let result = outputs.write_slowly(&path, |sink| match format {
                    Format::Gif => pictures::write_gif(sink, size, fps, threads, frames),
                    _ => pictures::write_animated_png(sink, size, (fps, count), frames),
                });
                // If the drawing failed, that has been reported, and a short film is not to appear.
                if received < count {
                    *outputs = Outputs::default();
                }
                result
            });
            sender
        });
        for (done, (frame, [picture, data @ ..])) in
            frames.into_iter().enumerate().take_while(|_| !account.has_failed())
        {
            let report_share = move |share: f32| {
                progress::advance(
                    (index + (done as f64 + f64::from(share)) / count as f64) / models,
                )
            };
            let (drawn, survey) = drawing.frame(
                frame,
                [picture.is_some(), data.iter().any(Option::is_some)],
                report_share,
            )?;
            if let Some(Drawn::Bytes(it)) =
                drawn.as_ref().filter(|_| count == 1 && options.look.region.is_none())
                && it.pixels.len() > 1
                && it.pixels.iter().all(|pixel| *pixel == it.pixels[0])
            {
                report(
                    "warning",
                    format_args!(
                        "{}: the picture is blank; the model may be out of view, clear, or seen from behind",
                        self.file.display()
                    ),
                );
            }
            let still = match (drawn, &reel) {
                (Some(Drawn::Bytes(it)), Some(reel)) => {
                    // It fails only if the file has, which the account tells.
                    _ = reel.send(it.pixels);
                    None
                }
                (drawn, _) => picture.zip(drawn),
            };
            writers.send(account, move |outputs| {
                write_survey(outputs, data, survey)?;
                still.map_or(Ok(()), |(path, drawn)| {
                    outputs.write(&path, |sink| match drawn {
                        Drawn::Bytes(it) => format.write(sink, it.size, it.pixels),
                        Drawn::Light(it) => pictures::write_exr(sink, it.size, &it.pixels),
                    })
                })
            });
        }
        Ok(())
    }
}

impl Job<'_> {
    /// Whether it is best drawn while other models are. Their time would count in its `--stats`.
    pub(super) fn is_small(&self) -> bool {
        let Scene { objects, shapes, images, .. } = &self.scene;
        let primitives = objects.iter().map(|it| shapes[it.shape].form.primitive_count());
        let is_small = |(frame, _): &(usize, Due)| {
            self.sequence.size(*frame).iter().product::<u32>() <= SMALL_PIXELS
        };
        primitives.sum::<usize>() <= SMALL_PRIMITIVES
            && images.iter().map(|it| it.pixels.len()).sum::<usize>() <= SMALL_TEXELS
            && self.frames.iter().all(is_small)
            && self.film.is_none()
            && self.stats.is_none()
    }

    pub(super) fn run(self, writers: &Writers) -> Result<()> {
        let Self { model, scene, format, sequence, frames, film, names, stats, load } = self;
        let ((account, writing), start, name) = (Account::open(), Instant::now(), || model.name());
        let (triangles, names) =
            (scene.triangle_count(), names.map(|path| (path, object_names(&scene))));
        let (mut build, mut draw, mut rays) = (0.0, 0.0, RayCounts::default());
        if !frames.is_empty() {
            let mut drawing =
                Drawing::new(model.shared, sequence, scene, format).with_context(name)?;
            build = start.elapsed().as_secs_f64();
            model.draw(&mut drawing, frames, film, (writers, &account)).with_context(name)?;
            (draw, rays) = (drawing.seconds, drawing.rays);
        }
        if names.is_some() || stats.is_some() {
            let own = Account::open().0;
            drop(account);
            let (write, RayCounts { eye, eye_hits, reflect, refract, shadow }) =
                (writing.iter().sum::<f64>(), rays);
            let figures = json!({
                "triangles": triangles,
                "seconds": {"load": load, "build": build, "draw": draw, "write": write},
                "rays": {"eye": eye, "eye_hits": eye_hits, "reflect": reflect, "refract": refract, "shadow": shadow},
            });
            writers.send(&own, move |outputs| {
                let mut files = names.into_iter().chain(stats.map(|path| (path, figures)));
                files.try_for_each(|(path, json)| {
                    outputs.write(&path, |sink| Ok(writeln!(sink, "{json:#}")?))
                })
            });
        }
        Ok(())
    }
}

fn write_survey(
    outputs: &mut Outputs,
    [depth, normal, id]: [Option<PathBuf>; 3],
    survey: Survey,
) -> Result<()> {
    let [width, height] = survey.size.map(u64::from);
    depth.map_or(Ok(()), |path| outputs.write_array(&path, &[height, width], [survey.depths]))?;
    normal.map_or(Ok(()), |path| {
        outputs.write_array(&path, &[height, width, 3], [survey.normals.into_flattened()])
    })?;
    id.map_or(Ok(()), |path| outputs.write_array(&path, &[height, width], [survey.objects]))
}

/// For each id, the name of its node, or else of the nearest node above that has one.
fn object_names(scene: &Scene) -> serde_json::Value {
    let mut names = Vec::<&str>::with_capacity(scene.rig.nodes.len());
    for node in &scene.rig.nodes {
        names.push(node.parent.filter(|_| node.name.is_empty()).map_or(&node.name, |it| names[it]));
    }
    let entry = |(id, object): (usize, &scene::Object)| json!({"id": id, "name": object.node.map_or("", |it| names[it])});
    scene.objects.iter().enumerate().map(entry).collect()
}
