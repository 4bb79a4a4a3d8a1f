//! What shines on a scene in one picture.

mod panorama;
pub(crate) mod strength;
mod studio;

pub use panorama::Panorama;

use crate::Settings;
use crate::stage::Stage;
use gmath::simd::{Lanes, V3};
use gmath::{Camera, Mat3, Vec3};
use shade::{Ambience, Light, Sky};
use std::sync::Arc;

/// Unless the exposure is given, a scene's own lights are scaled to put white paper in this range.
const PAPER: [f32; 2] = [0.3, 1.1];

/// How strong the studio is beside a scene's own lights, so that no part of it is black.
const FILL: f32 = 0.2;

/// The light that comes from all around.
#[derive(Clone, Debug, PartialEq)]
pub enum Environment {
    /// Soft lamps and one that casts shadows. They turn with the camera, so every view is lit alike.
    Studio,
    /// The same radiance from everywhere. Black leaves only the scene's own lights.
    Uniform(Vec3),
    /// It stands upright in the scene.
    Panorama(Arc<Panorama>),
}

pub(crate) struct Lighting<'a> {
    /// Materials work out what they give back of the ambience, so the one ambient light is white.
    pub(crate) lights: Vec<Light>,
    skies: Vec<Sky>,
    environment: Option<&'a Environment>,
    /// To the environment's own axes, and what multiplies it.
    to_local: Mat3,
    strength: f32,
    /// What mirrors show of a scene that has a background colour.
    background: Option<Vec3>,
}

impl<'a> Lighting<'a> {
    pub(crate) fn new(stage: &Stage, camera: &Camera, settings: &'a Settings) -> Self {
        let own = if settings.own_lights { &stage.scene.lights[..] } else { &[] };
        let paper = stage.paper.filter(|_| !own.is_empty());
        let gain = paper
            .filter(|_| settings.exposure.is_none())
            .map_or(1.0, |it| it.clamp(PAPER[0], PAPER[1]) / it);
        let (mut lights, mut skies) = (vec![Light::ambient(Vec3::ONE)], Vec::new());
        for mut light in own.iter().copied() {
            match &mut light {
                Light::Ambient(sky) => skies.push(*sky),
                Light::Directional { color, .. } | Light::Point { color, .. } => {
                    *color *= gain;
                    lights.push(light);
                }
            }
        }
        let is_complete = !own.is_empty() && (stage.is_classic || !skies.is_empty());
        let environment =
            settings.environment.as_ref().or((!is_complete).then_some(&Environment::Studio));
        let fill = paper.filter(|_| settings.environment.is_none()).map(|it| FILL * it * gain);
        let mut to_local = crate::viewpoint::standing(stage.scene.up).transpose();
        match environment {
            Some(Environment::Studio) => {
                // Whitted's model has no factor of pi in its diffuse term.
                let color =
                    studio::KEY.1 / if stage.is_classic { std::f32::consts::PI } else { 1.0 };
                let key =
                    Light::Directional { direction: camera.orientation * -studio::KEY.0, color };
                lights.extend(fill.is_none().then_some(key));
                to_local = camera.orientation.transpose();
            }
            Some(Environment::Uniform(color)) => skies.push(Sky::uniform(*color)),
            _ => {}
        }
        let background = stage.scene.background.filter(|_| settings.environment.is_none());
        Self { lights, skies, environment, to_local, strength: fill.unwrap_or(1.0), background }
    }

    /// What is seen along a direction of any length.
    #[inline(always)]
    pub(crate) fn seen<L: Lanes>(&self, direction: V3<L>) -> V3<L> {
        if let Some(color) = self.background {
            return V3::splat(color);
        }
        self.blurred(direction.normalize(), L::splat(0.0))
    }
}

impl Ambience for Lighting<'_> {
    #[inline(always)]
    fn blurred<L: Lanes>(&self, direction: V3<L>, roughness: L) -> V3<L> {
        L::outlined(
            #[inline(always)]
            || {
                let (local, alpha) =
                    (direction.transform_vector(&self.to_local), roughness * roughness);
                let mut sum = match self.environment {
                    Some(Environment::Studio) => {
                        studio::radiance(local, (alpha * alpha * 2.5).min(studio::MATTE))
                    }
                    Some(Environment::Panorama(panorama)) => panorama.blurred(local, roughness),
                    _ => V3::uniform(0.0),
                } * L::splat(self.strength);
                for sky in &self.skies {
                    sum += sky.blurred(direction, roughness);
                }
                sum
            },
        )
    }

    #[inline(always)]
    fn diffused<L: Lanes>(&self, normal: V3<L>) -> V3<L> {
        let local = normal.transform_vector(&self.to_local);
        let mut sum = match self.environment {
            Some(Environment::Studio) => studio::radiance(local, L::splat(studio::MATTE)),
            Some(Environment::Panorama(panorama)) => panorama.diffused(local),
            _ => V3::uniform(0.0),
        } * L::splat(self.strength);
        for sky in &self.skies {
            sum += sky.diffused(normal);
        }
        sum
    }
}
