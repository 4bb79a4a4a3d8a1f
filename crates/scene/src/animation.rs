//! Keyframes.

use crate::Stance;
use gmath::DVec3;
use gmath::glam::{DQuat, DVec4};

/// One motion of some nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// It may be empty.
    pub name: String,
    /// What moves.
    pub channels: Vec<Channel>,
}

impl Animation {
    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|it| it.times.last().copied()).fold(0.0, f32::max)
    }
}

/// One property of one node over time. Before its first key and after its last, it holds still.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Its place in [`Rig::nodes`](crate::Rig::nodes).
    pub node: usize,
    /// What it sets.
    pub property: Property,
    /// How it goes from key to key.
    pub interpolation: Interpolation,
    /// Those of the keys, in seconds and in order.
    pub times: Vec<f32>,
    /// The numbers of all keys.
    pub values: Vec<f32>,
}

/// A field of a [`Stance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Three numbers.
    Translation,
    /// Four, with w last.
    Rotation,
    /// Three.
    Scale,
    /// One for each morph target.
    Weights,
}

/// How a [`Channel`] goes from key to key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// In a jump at the later one.
    Step,
    /// At a steady speed; a rotation by the shorter arc.
    Linear,
    /// Along a Hermite spline. Each key has the rate of change before it, its value, and the rate after.
    Cubic,
}

impl Channel {
    /// Sets its property, unless it lacks the numbers for that.
    pub fn apply(&self, time: f32, stance: &mut Stance) {
        match (self.property, &self.at(time)[..]) {
            (Property::Translation, &[x, y, z]) => stance.translation = DVec3::new(x, y, z),
            (Property::Scale, &[x, y, z]) => stance.scale = DVec3::new(x, y, z),
            (Property::Rotation, &[x, y, z, w]) => {
                stance.rotation = DQuat::from_vec4(DVec4::new(x, y, z, w).normalize_or(DVec4::W));
            }
            (Property::Weights, weights) => {
                stance.weights = weights.iter().map(|&it| it as f32).collect();
            }
            _ => {}
        }
    }

    fn at(&self, time: f32) -> Vec<f64> {
        let Some(last) = self.times.len().checked_sub(1) else { return Vec::new() };
        let parts = if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        let width = self.values.len() / (self.times.len() * parts);
        let numbers = |key: usize, part: usize| {
            self.values[(key * parts + part) * width..][..width].iter().map(|&it| f64::from(it))
        };
        let after = self.times.partition_point(|&it| it <= time);
        let before = after.saturating_sub(1);
        if after == 0 || after > last || self.interpolation == Interpolation::Step {
            return numbers(before, parts / 2).collect();
        }
        let span = f64::from(self.times[after] - self.times[before]);
        let t = f64::from(time - self.times[before]) / span;
        let terms = if parts == 3 {
            let (ease, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            let [leaving, arriving] = [t * rest * rest * span, -t * t * rest * span];
            vec![
                (before, 1, 1.0 - ease),
                (before, 2, leaving),
                (after, 1, ease),
                (after, 0, arriving),
            ]
        } else if self.property == Property::Rotation {
            let cosine: f64 = numbers(before, 0).zip(numbers(after, 0)).map(|(a, b)| a * b).sum();
            let angle = libm::acos(cosine.abs().min(1.0)).max(1e-9);
            let [from, to] = [1.0 - t, t].map(|it| libm::sin(it * angle) / libm::sin(angle));
            vec![(before, 0, from), (after, 0, to.copysign(cosine))]
        } else {
            vec![(before, 0, 1.0 - t), (after, 0, t)]
        };
        let mut sum = vec![0.0; width];
        for (key, part, weight) in terms {
            sum.iter_mut().zip(numbers(key, part)).for_each(|(sum, it)| *sum += weight * it);
        }
        sum
    }
}
