//! The values that options take.

use gmath::{DVec3, Vec3};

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
    /// As it is to come out in the picture, from 0 to 1.
    Color(Vec3),
}

pub(crate) fn background(text: &str) -> Result<Background, String> {
    let digits = text.trim().trim_start_matches('#');
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        _ if digits.eq_ignore_ascii_case("transparent") => Ok(Background::Transparent),
        Ok([_, red, green, blue]) if digits.len() == 6 && !digits.starts_with('+') => {
            Ok(Background::Color(Vec3::from([red, green, blue].map(f32::from)) / 255.0))
        }
        _ => Err("expected `transparent` or a colour such as '#336699'".into()),
    }
}
