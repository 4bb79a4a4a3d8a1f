//! What the window shows. While anything moves it is drawn coarsely enough to keep up, and then in full.

use super::orbit::Orbit;
use crate::manner::{Manner, Show};
use anyhow::Result;
use clap::ValueEnum;
use gmath::{Camera, Vec4};
use render::{Antialiasing, Background, Engine, Region, Renderer, Settings, Viewpoint};
use std::time::Instant;

/// A moving frame is made smaller while it takes more seconds than this.
const SLOW: f32 = 0.06;
const MOST_SHRINK: u32 = 12;

/// The ray tracer's full picture comes in parts of this size, so that input is never long in waiting.
const PART: [u32; 2] = [256, 64];

pub(super) struct Viewer {
    renderer: Renderer,
    /// The one for views that leave the choice.
    engine: Engine,
    show: Show,
    bounce: u32,
    home: Orbit,
    orbit: Orbit,
    animations: Vec<usize>,
    /// In the animation, and when it last advanced if it is playing.
    time: (f32, Option<Instant>),
    size: [u32; 2],
    /// As 0x00rrggbb.
    pub(super) pixels: Vec<u32>,
    is_stale: bool,
    /// What has yet to be drawn in full, the first last.
    parts: Vec<Region>,
    /// How many pixels wide one of a moving frame is, and how that was for the latest, with its seconds.
    shrink: u32,
    latest: (u32, f32),
}

impl Viewer {
    pub(super) fn new(loaded: import::Loaded, manner: &Manner, size: [u32; 2]) -> Result<Self> {
        let (scene, engine) = (loaded.scene, manner.engine(loaded.format));
        let home = Orbit::new(&Viewpoint::default().camera(&scene, size)?, &scene);
        Ok(Self {
            animations: scene.rig.concurrent_animations(),
            renderer: Renderer::new(scene, engine)?,
            engine,
            show: manner.show,
            bounce: manner.bounce,
            home,
            orbit: home,
            time: (0.0, None),
            size: [0; 2],
            pixels: Vec::new(),
            is_stale: true,
            parts: Vec::new(),
            shrink: 2,
            latest: (1, 1.0),
        })
    }

    pub(super) fn orbit(&mut self) -> &mut Orbit {
        self.is_stale = true;
        &mut self.orbit
    }

    pub(super) fn press(&mut self, key: char) {
        let views = Show::value_variants();
        match key.to_ascii_lowercase() {
            '+' | '=' => self.orbit.zoom(1.0),
            '-' => self.orbit.zoom(-1.0),
            'r' => self.orbit = self.home,
            'e' => {
                let is_raster = self.renderer.engine() == Engine::Raster;
                self.engine = if is_raster { Engine::Trace } else { Engine::Raster };
                if self.show.of_bounce(self.bounce).engine().is_some() {
                    self.show = Show::PerPixel;
                }
            }
            ' ' if !self.animations.is_empty() => {
                self.time.1 = self.time.1.is_none().then(Instant::now)
            }
            '\t' => self.show = views[(self.show as usize + 1) % views.len()],
            key if let Some(place) = "1234567890b".find(key) => self.show = views[place],
            _ => return,
        }
        self.is_stale = true;
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_stale || self.time.1.is_some() || !self.parts.is_empty()
    }

    pub(super) fn status(&self) -> String {
        let ((shrink, seconds), show) = (self.latest, self.show.to_possible_value());
        let [width, height] = self.size.map(|it| it.div_ceil(shrink));
        let (engine, show) = (self.renderer.engine(), show.as_ref().map_or("", |it| it.get_name()));
        format!("{engine} | {show} | {:.0} frames/s at {width}x{height}", seconds.recip())
    }

    /// Does the next piece of work for a window of this `size`.
    pub(super) fn advance(&mut self, size: [u32; 2]) -> Result<()> {
        if std::mem::take(&mut self.is_stale) || self.time.1.is_some() || size != self.size {
            self.size = size;
            self.pixels.resize(size[0] as usize * size[1] as usize, 0);
            self.sketch()
        } else {
            self.parts.pop().map_or(Ok(()), |part| self.finish(part))
        }
    }

    fn settings(&self, size: [u32; 2]) -> Result<(Camera, Settings)> {
        let (scene, mut settings) = (self.renderer.scene(), Settings::new(size));
        let grey = Background::Color(Vec4::new(0.05, 0.05, 0.06, 1.0));
        (settings.show, settings.background) =
            (self.show.of_bounce(self.bounce), scene.background.is_none().then_some(grey));
        Ok((self.orbit.viewpoint().camera(scene, self.size)?, settings))
    }

    fn sketch(&mut self) -> Result<()> {
        self.renderer
            .set_engine(self.show.of_bounce(self.bounce).engine().unwrap_or(self.engine))?;
        let (start, shrink, [width, height]) = (Instant::now(), self.shrink, self.size);
        if let (time, Some(before)) = self.time {
            let all = &self.renderer.scene().rig.animations;
            let duration =
                self.animations.iter().map(|&it| all[it].duration()).fold(1e-3, f32::max);
            self.time = ((time + (start - before).as_secs_f32()) % duration, Some(start));
            self.renderer.pose(&self.animations, self.time.0)?;
        }
        let (camera, mut settings) = self.settings(self.size.map(|it| it.div_ceil(shrink)))?;
        settings.samples = Some(1);
        self.paste(&camera, &settings, Region { corner: [0; 2], size: self.size }, shrink)?;
        self.latest = (shrink, start.elapsed().as_secs_f32());
        let cost_of_finer = self.latest.1 * (shrink as f32 / (shrink as f32 - 1.0)).powi(2);
        self.shrink = match self.latest.1 {
            seconds if seconds > SLOW => (shrink + 1).min(MOST_SHRINK),
            _ => shrink - u32::from(cost_of_finer < SLOW),
        };

        let [wide, tall] = if self.renderer.engine() == Engine::Trace { PART } else { self.size };
        let corners = (0..height)
            .step_by(tall as usize)
            .flat_map(|y| (0..width).step_by(wide as usize).map(move |x| [x, y]));
        let part = |corner @ [x, y]: [u32; 2]| Region {
            corner,
            size: [wide.min(width - x), tall.min(height - y)],
        };
        self.parts = corners.map(part).rev().collect();
        Ok(())
    }

    fn finish(&mut self, part: Region) -> Result<()> {
        let (camera, mut settings) = self.settings(self.size)?;
        if self.renderer.engine() == Engine::Trace {
            // A filter would need the parts around it too.
            (settings.antialiasing, settings.samples) =
                (Some(Antialiasing::Multisampling), Some(8));
        }
        settings.region = Some(part);
        self.paste(&camera, &settings, part, 1)
    }

    /// Draws a picture, and enlarges it into a `place`.
    fn paste(
        &mut self,
        camera: &Camera,
        settings: &Settings,
        place: Region,
        enlargement: u32,
    ) -> Result<()> {
        let picture = self.renderer.picture(camera, settings)?;
        let ([left, top], [width, height]) =
            (place.corner.map(|it| it as usize), place.size.map(|it| it as usize));
        let rows = picture
            .pixels
            .chunks(picture.size[0] as usize)
            .flat_map(|it| std::iter::repeat_n(it, enlargement as usize));
        for (shown, own) in
            self.pixels.chunks_mut(self.size[0] as usize).skip(top).take(height).zip(rows)
        {
            for (run, &[red, green, blue, _]) in
                shown[left..left + width].chunks_mut(enlargement as usize).zip(own)
            {
                run.fill(u32::from_be_bytes([0, red, green, blue]));
            }
        }
        Ok(())
    }
}
