//! Perspective as GAMES101 teaches it: squeeze the frustum into a box, then project that orthographically.
//!
//! Here `near` and `far` are z coordinates, so they are negative, and so is w for all that is in view.
//! Clipping needs a positive w, so draw with [`Camera::projection`](crate::Camera::projection), which
//! is this with all entries negated and depth moved from -1..1 to 0..1.
//!
//! ```
//! use gmath::{Vec3, squeeze};
//!
//! // The middle of the frustum ends up nearer to the far plane.
//! let middle = squeeze::frustum_to_box(-1.0, -3.0).project_point3(Vec3::new(2.0, 0.0, -2.0));
//! assert_eq!(middle, Vec3::new(1.0, 0.0, -2.5));
//! ```

use crate::{Mat4, Vec3, Window};

/// Keeps the near plane as it is, and shrinks the far one to the same size.
#[rustfmt::skip]
pub fn frustum_to_box(near: f32, far: f32) -> Mat4 {
    Mat4::from_rows_array(&[
        near, 0.0,  0.0,        0.0,
        0.0,  near, 0.0,        0.0,
        0.0,  0.0,  near + far, -near * far,
        0.0,  0.0,  1.0,        0.0,
    ])
}

/// Moves and scales a box to -1..1 on each axis, with `near` at z = 1.
pub fn orthographic(Window { left, right, bottom, top }: Window, near: f32, far: f32) -> Mat4 {
    let (min, max) = (Vec3::new(left, bottom, far), Vec3::new(right, top, near));
    Mat4::from_scale(2.0 / (max - min)) * Mat4::from_translation(-min.midpoint(max))
}

/// [`frustum_to_box`] and then [`orthographic`], for a `window` that lies on the near plane.
pub fn perspective(window: Window, near: f32, far: f32) -> Mat4 {
    orthographic(window, near, far) * frustum_to_box(near, far)
}
