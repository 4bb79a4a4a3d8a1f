//! The light for a scene that has none. It turns with the camera, so every view is lit alike.

use gmath::{Camera, Vec3};
use shade::{Light, Sky};

pub(crate) fn sky(camera: &Camera) -> Sky {
    Sky {
        up: camera.orientation.y_axis,
        above: Vec3::new(0.42, 0.44, 0.48),
        below: Vec3::new(0.12, 0.11, 0.10),
    }
}

/// The sky, a key light from the upper left, a fill from the right and a rim from behind. A white
/// surface comes out just short of white where they add up most.
pub(crate) fn lights(camera: &Camera) -> [Light; 4] {
    let from = |place: [f32; 3], color: [f32; 3]| Light::Directional {
        direction: camera.orientation * -Vec3::from(place),
        color: color.into(),
    };
    [
        Light::Ambient(sky(camera)),
        from([-0.5, 0.65, 0.75], [1.9, 1.85, 1.75]),
        from([0.85, -0.05, 0.5], [0.45, 0.47, 0.52]),
        from([0.4, 0.6, -0.8], [0.7, 0.7, 0.7]),
    ]
}
