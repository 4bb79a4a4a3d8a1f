//! The frames of one model, and the camera of each.

use super::options::Render;
use crate::pictures::Format;
use anyhow::{Context, Result, anyhow, bail, ensure};
use gmath::Camera;
use render::{Calibration, Moment, Projection, Viewpoint};
use scene::Scene;
use std::ops::Range;
use std::path::Path;

pub(super) const MOST_FRAMES: usize = 1_000_000;

pub(super) struct Sequence<'a> {
    /// Of the whole run.
    pub(super) moments: Vec<Moment>,
    /// Those that are asked for.
    pub(super) frames: Range<usize>,
    /// Those that play from frame to frame.
    pub(super) animations: Vec<usize>,
    viewpoint: Viewpoint,
    size: [u32; 2],
    calibrations: &'a [Calibration],
}

/// The place of what is named, or numbered, among the `names` of a `kind`.
fn find<'a>(wanted: &str, kind: &str, names: impl Iterator<Item = &'a String>) -> Result<usize> {
    let names = Vec::from_iter(names);
    let numbered = || wanted.parse().ok().filter(|&it| it < names.len());
    let alike = || names.iter().position(|it| it.eq_ignore_ascii_case(wanted));
    names.iter().position(|it| *it == wanted).or_else(numbered).or_else(alike).ok_or_else(|| {
        let list = names.iter().enumerate().take(20).map(|(i, name)| format!("{i} `{name}`"));
        let list = if names.is_empty() { "none".into() } else { Vec::from_iter(list).join(", ") };
        anyhow!("it has no {kind} `{wanted}`; it has {list}")
    })
}

impl<'a> Sequence<'a> {
    /// It poses a scene that is to stand still.
    pub(super) fn new(
        options: &Render,
        calibrations: &'a [Calibration],
        scene: &mut Scene,
    ) -> Result<Self> {
        let (motion, all) = (&options.motion, &scene.rig.animations);
        let mut animations = match &motion.animation {
            Some(name) => vec![find(name, "animation", all.iter().map(|it| &it.name))?],
            None => scene.rig.concurrent_animations(),
        };
        ensure!(!motion.animate || !animations.is_empty(), "it has no animation to play");
        let given = motion
            .turntable
            .map(|it| it as usize)
            .or(Some(calibrations.len()).filter(|&it| it > 0));
        let wants_frames =
            options.output.has_frame() || options.picture_format() == Some(Format::Gif);
        let is_implied =
            given.is_none() && (motion.frames.is_some() || wants_frames && motion.time.is_none());
        let (start, is_playing) =
            (motion.time.unwrap_or(0.0), motion.animate || is_implied && !all.is_empty());
        let duration = animations.iter().map(|&it| all[it].duration()).fold(0.0, f32::max);
        let played = if is_playing {
            ((duration - start) * motion.fps - 1e-3).ceil().max(1.0) as usize
        } else {
            1
        };
        let count = given.unwrap_or(played);
        ensure!(count <= MOST_FRAMES, "its animation would be more than {MOST_FRAMES} frames");
        if !is_playing {
            if motion.time.is_some() || motion.animation.is_some() {
                scene.pose(&animations, start);
            }
            animations.clear();
        }
        let moment = |frame: usize| {
            let time = start + frame as f32 / motion.fps;
            Moment {
                // Under another motion that lasts longer, it starts over.
                time: if given.is_some() && duration > 0.0 { time % duration } else { time },
                turn: motion
                    .turntable
                    .map_or(0.0, |it| std::f32::consts::TAU * frame as f32 / it as f32),
            }
        };
        let frames = motion.frames.clone().map_or(0..count, |it| it.start..it.end.min(count));
        ensure!(
            !frames.is_empty(),
            "--frames starts at {}, but the frames are 0..{count}",
            frames.start
        );
        if let Some(cause) = options.lacking_frame().filter(|_| frames.len() > 1) {
            bail!(cause);
        }
        let viewpoint = viewpoint(options, scene)?;
        let own_size = viewpoint.view.and_then(|it| scene.views.get(it)).map(|it| it.size);
        let size = options.look.size.or(own_size).unwrap_or([512; 2]);
        Ok(Self {
            moments: (0..count).map(moment).collect(),
            frames,
            animations,
            viewpoint,
            size,
            calibrations,
        })
    }

    /// Frames the whole run, whatever part of it is drawn.
    pub(super) fn steady(&mut self, scene: &mut Scene) -> Result<()> {
        if self.moments.len() > 1 && self.calibrations.is_empty() {
            self.viewpoint =
                self.viewpoint.steady(scene, &self.animations, &self.moments, self.size)?;
        }
        Ok(())
    }

    pub(super) fn size(&self, frame: usize) -> [u32; 2] {
        self.calibrations.get(frame).map_or(self.size, |it| it.size)
    }

    /// The scene must be in the frame's pose.
    pub(super) fn camera(&self, frame: usize, scene: &Scene) -> Result<Camera> {
        Ok(match self.calibrations.get(frame) {
            Some(calibration) => calibration.camera(scene)?,
            None => Viewpoint { turn: self.moments[frame].turn, ..self.viewpoint }
                .camera(scene, self.size)?,
        })
    }
}

fn viewpoint(options: &Render, scene: &Scene) -> Result<Viewpoint> {
    let camera = &options.camera;
    let view = match camera.name.as_deref() {
        Some("auto") => None,
        Some(name) => Some(find(name, "camera", scene.views.iter().map(|it| &it.name))?),
        None => Some(0),
    };
    let [eye, target] =
        [camera.eye, camera.target].map(|point| point.map(|it| (it - scene.origin).as_vec3()));
    let perspective = camera.fov.map(|degrees| Projection::Perspective(degrees.to_radians()));
    let projection = perspective.or(camera.ortho.map(Projection::Orthographic));
    Ok(Viewpoint {
        view,
        eye,
        target,
        up: camera.up.map(|it| it.as_vec3()),
        projection,
        ..Viewpoint::default()
    })
}

/// Reads the file of `--cameras`.
pub(super) fn read_calibrations(path: &Path) -> Result<Vec<Calibration>> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object with width, height, K and world_to_camera")]
    struct Entry {
        width: f64,
        height: f64,
        #[serde(rename = "K")]
        intrinsics: [[f64; 3]; 3],
        world_to_camera: [[f64; 4]; 4],
    }
    let read = || {
        let entries: Vec<Entry> =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)?;
        ensure!(
            (1..=MOST_FRAMES).contains(&entries.len()),
            "it must list from 1 to {MOST_FRAMES} cameras"
        );
        let convert = |(i, Entry { width, height, intrinsics, world_to_camera })| {
            ensure!(
                width.fract() == 0.0 && height.fract() == 0.0,
                "camera {i}: its size must be whole numbers"
            );
            let calibration =
                Calibration { size: [width as u32, height as u32], intrinsics, world_to_camera };
            calibration.check().map(|()| calibration).with_context(|| format!("camera {i}"))
        };
        entries.into_iter().enumerate().map(convert).collect::<Result<_>>()
    };
    read().with_context(|| path.display().to_string())
}
