//! The values that options take.

use gmath::{DVec3, Vec3};
use std::ops::Range;
use std::path::PathBuf;

pub(crate) fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=16_384).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height from 1 to 16384, such as 800x600".into())
}

pub(crate) fn point(text: &str) -> Result<DVec3, String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    let point = numbers.and_then(|it| <[f64; 3]>::try_from(it).ok()).map(DVec3::from);
    point
        .filter(|it| it.as_vec3().is_finite())
        .ok_or_else(|| "expected three numbers, such as 0,1.5,-2".into())
}

/// A finite number that `is_allowed`.
pub(crate) fn number(
    is_allowed: fn(f32) -> bool,
    expected: &'static str,
) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|&it: &f32| it.is_finite() && is_allowed(it));
        number.ok_or_else(|| format!("expected {expected}"))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Background {
    Transparent,
    Environment,
    /// As it is to come out in the picture, from 0 to 1.
    Color(Vec3),
}

/// From 0 to 1, as `#rrggbb` has it.
fn color(text: &str) -> Option<Vec3> {
    let digits = Some(text.trim().trim_start_matches('#'))
        .filter(|it| it.len() == 6 && !it.starts_with('+'))?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(Vec3::from([red, green, blue].map(f32::from)) / 255.0)
}

pub(crate) fn background(text: &str) -> Result<Background, &'static str> {
    match &*text.trim().to_ascii_lowercase() {
        "transparent" => Ok(Background::Transparent),
        "environment" => Ok(Background::Environment),
        _ => color(text)
            .map(Background::Color)
            .ok_or("expected `transparent`, `environment` or a colour such as '#336699'"),
    }
}

#[derive(Clone)]
pub(crate) enum Environment {
    Plain(render::Environment),
    File(PathBuf),
}

pub(crate) fn environment(text: &str) -> Result<Environment, &'static str> {
    Ok(Environment::Plain(match &*text.trim().to_ascii_lowercase() {
        "studio" => render::Environment::Studio,
        "none" => render::Environment::Uniform(Vec3::ZERO),
        _ if let Some(color) = color(text) => {
            render::Environment::Uniform(color.map(gmath::color::srgb_to_linear))
        }
        _ => return Ok(Environment::File(text.into())),
    }))
}

pub(crate) fn switch(text: &str) -> Result<bool, &'static str> {
    match &*text.trim().to_ascii_lowercase() {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err("expected `on` or `off`"),
    }
}

pub(crate) fn region(text: &str) -> Result<render::Region, &'static str> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width > 0 && height > 0 => {
            Ok(render::Region { corner: [x, y], size: [width, height] })
        }
        _ => Err("expected the first column and row and then the size, such as 0,256,512,256"),
    }
}

/// `A..B`, of which either may be left out, or just `A`.
pub(crate) fn frames(text: &str) -> Result<Range<usize>, &'static str> {
    let end = |text: &str, usual| {
        if text.trim().is_empty() { Some(usual) } else { text.trim().parse().ok() }
    };
    let range = match text.split_once("..") {
        Some((first, after)) => end(first, 0).zip(end(after, usize::MAX)),
        None => text.trim().parse().ok().map(|it: usize| (it, it.saturating_add(1))),
    };
    range
        .map(|it| it.0..it.1)
        .filter(|it| !it.is_empty())
        .ok_or("expected the first frame and the one after the last, such as 0..10")
}
