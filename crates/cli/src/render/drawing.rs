//! A model's frames, drawn as the options say.

use super::Shared;
use super::options::Antialias;
use super::sequence::Sequence;
use crate::pictures::Format;
use crate::values;
use anyhow::Result;
use gmath::color::{Encoding, srgb_to_linear};
use gmath::{Camera, Vec4};
use render::{Antialiasing, Background, Picture, RayCounts, Renderer, Settings, Shadows, Survey};
use scene::Scene;
use std::time::Instant;

pub(super) enum Drawn {
    Bytes(Picture),
    Light(Picture<f32>),
}

pub(super) struct Drawing<'a> {
    renderer: Renderer,
    sequence: Sequence<'a>,
    settings: Settings,
    is_linear: bool,
    /// The frame after the last whose picture was drawn.
    next: usize,
    /// So far.
    pub(super) seconds: f64,
    pub(super) rays: RayCounts,
}

impl<'a> Drawing<'a> {
    pub(super) fn new(
        shared: &Shared,
        mut sequence: Sequence<'a>,
        mut scene: Scene,
        format: import::Format,
    ) -> Result<Self> {
        let engine = shared.options.look.manner.engine(format);
        sequence.steady(&mut scene)?;
        let (settings, is_linear) = (settings(shared, &scene), shared.format == Format::Exr);
        let renderer = Renderer::new(scene, engine)?;
        Ok(Self {
            renderer,
            sequence,
            settings,
            is_linear,
            next: 0,
            seconds: 0.0,
            rays: RayCounts::default(),
        })
    }

    pub(super) fn written_size(&self, frame: usize) -> [u32; 2] {
        self.settings.region.map_or(self.sequence.size(frame), |it| it.size)
    }

    /// Its picture and its survey, as far as each is wanted. Frames must come in order.
    pub(super) fn frame(
        &mut self,
        frame: usize,
        [wants_picture, wants_survey]: [bool; 2],
        report: impl Fn(f32) + Send + Sync + 'static,
    ) -> Result<(Option<Drawn>, Survey)> {
        let start = Instant::now();
        self.renderer.on_progress(|_| {});
        if wants_picture && matches!(self.settings.antialiasing, Some(Antialiasing::Temporal(_))) {
            for earlier in
                frame.saturating_sub(Antialiasing::HISTORY as usize).max(self.next)..frame
            {
                let camera = self.go_to(earlier)?;
                self.picture(earlier, &camera)?;
            }
        }
        self.renderer.on_progress(report);
        let camera = self.go_to(frame)?;
        let picture = wants_picture.then(|| self.picture(frame, &camera)).transpose()?;
        let survey =
            wants_survey.then(|| self.renderer.survey(&camera, &self.settings)).transpose()?;
        self.seconds += start.elapsed().as_secs_f64();
        Ok((picture, survey.unwrap_or_default()))
    }

    fn go_to(&mut self, frame: usize) -> Result<Camera> {
        if !self.sequence.animations.is_empty() {
            self.renderer.pose(&self.sequence.animations, self.sequence.moments[frame].time)?;
        }
        self.settings.size = self.sequence.size(frame);
        if let Some(Antialiasing::Temporal(number)) = &mut self.settings.antialiasing {
            *number = frame as u32;
        }
        self.sequence.camera(frame, self.renderer.scene())
    }

    fn picture(&mut self, frame: usize, camera: &Camera) -> Result<Drawn> {
        let drawn = match self.is_linear {
            true => Drawn::Light(self.renderer.light(camera, &self.settings)?),
            false => Drawn::Bytes(self.renderer.picture(camera, &self.settings)?),
        };
        let (Drawn::Bytes(Picture { rays, .. }) | Drawn::Light(Picture { rays, .. })) = drawn;
        (self.next, self.rays) = (frame + 1, self.rays + rays);
        Ok(drawn)
    }
}

fn settings(shared: &Shared, scene: &Scene) -> Settings {
    let (look, mut settings) = (&shared.options.look, Settings::new([1; 2]));
    settings.show = look.manner.show();
    settings.antialiasing = look.antialias.map(|it| match it {
        Antialias::Msaa | Antialias::None => Antialiasing::Multisampling,
        Antialias::Supersample => Antialiasing::Supersampling,
        Antialias::Fxaa => Antialiasing::Fxaa,
        Antialias::Taa => Antialiasing::Temporal(0),
    });
    settings.samples = if look.antialias == Some(Antialias::None) { Some(1) } else { look.samples };
    let clear =
        Background::Color(if shared.format == Format::Jpeg { Vec4::ONE } else { Vec4::ZERO });
    settings.background = match (look.background, scene.encoding) {
        (None, _) => scene.background.is_none().then_some(clear),
        (Some(values::Background::Transparent), _) => Some(clear),
        (Some(values::Background::Environment), _) => Some(Background::Environment),
        (Some(values::Background::Color(it)), Encoding::Srgb) => {
            Some(Background::Color(it.map(srgb_to_linear).extend(1.0)))
        }
        (Some(values::Background::Color(it)), Encoding::Linear) => {
            Some(Background::Color(it.extend(1.0)))
        }
    };
    // EXR is for measuring, so it has the lights as they are.
    settings.exposure = look.exposure.or((shared.format == Format::Exr).then_some(0.0));
    settings.shadows = if look.shadows { Shadows::Tinted } else { Shadows::None };
    (settings.region, settings.environment, settings.own_lights) =
        (look.region, shared.environment.clone(), look.lights);
    (settings.tone_mapping, settings.occlusion) = (look.tone_mapping, look.occlusion);
    (settings.max_depth, settings.min_weight) = (look.max_depth, look.min_weight);
    settings
}
