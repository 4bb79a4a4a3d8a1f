//! Placing the camera.

use crate::Error;
use gmath::{Camera, Lens, Vec2, Vec3, Window};
use scene::{Field, Scene};
use std::f32::consts::PI;

/// From the front, the right and above.
const THREE_QUARTER: Vec3 = Vec3::new(0.55, 0.4, 1.0);
const USUAL_FOV: f32 = PI / 6.0;

/// The share of the picture's width or height that a framed scene fills.
const FILL: f32 = 0.9;

/// How much of the scene a picture shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A pinhole with this angle from the top edge to the bottom one.
    Perspective(f32),
    /// Parallel rays, over this height.
    Orthographic(f32),
}

/// What the caller wants of a camera. What is left open comes from the scene's own view, or else is
/// chosen so that the scene fills the picture, seen from the front, the right and above.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// Where the camera is.
    pub eye: Option<Vec3>,
    /// What is in the middle of the picture.
    pub target: Option<Vec3>,
    /// Roughly upward in the picture; the scene's otherwise.
    pub up: Option<Vec3>,
    /// 30 degrees of perspective otherwise.
    pub projection: Option<Projection>,
}

impl Viewpoint {
    /// A camera for a picture of this size, whose range holds all that is in front of it.
    ///
    /// # Errors
    ///
    /// If the scene is empty or not valid, or the fields make no view.
    pub fn camera(&self, scene: &Scene, [width, height]: [u32; 2]) -> Result<Camera, Error> {
        let bounds = scene.is_valid().then(|| scene.bounds()).ok_or(Error::InvalidScene)?;
        let size = bounds.size().max_element();
        if size == 0.0 {
            return Err(Error::Empty);
        }
        let (own, aspect) = (scene.views.first(), width.max(1) as f32 / height.max(1) as f32);
        let own_projection = own.map(|view| match view.field {
            Field::Angle(angle) => {
                let to_edges = height as f32 / (height as f32 - 1.0).max(1.0);
                Projection::Perspective(2.0 * libm::atanf(libm::tanf(angle / 2.0) * to_edges))
            }
            Field::Window(Lens::Perspective, window) => {
                Projection::Perspective(2.0 * libm::atanf((window.top - window.bottom) / 2.0))
            }
            Field::Window(Lens::Orthographic, window) => {
                Projection::Orthographic(window.top - window.bottom)
            }
        });
        let mut lens = match self
            .projection
            .or(own_projection)
            .unwrap_or(Projection::Perspective(USUAL_FOV))
        {
            Projection::Perspective(fov) if fov > 0.0 && fov < PI => {
                Camera::perspective(fov, aspect)
            }
            Projection::Orthographic(span) if span > 0.0 && span.is_finite() => {
                Camera::orthographic(span, aspect)
            }
            Projection::Perspective(_) => {
                return Err(Error::Viewpoint(
                    "the field of view must be between 0 and 180 degrees",
                ));
            }
            Projection::Orthographic(_) => {
                return Err(Error::Viewpoint("the height of the view must be above 0"));
            }
        };
        if let (None, Some(Field::Window(_, own))) = (self.projection, own.map(|it| it.field)) {
            let (window, x, y) =
                (&mut lens.window, own.left.midpoint(own.right), own.bottom.midpoint(own.top));
            *window = Window {
                left: window.left + x,
                right: window.right + x,
                bottom: window.bottom + y,
                top: window.top + y,
            };
        }
        let up = self.up.or(own.map(|it| it.up)).unwrap_or(scene.up);
        let up = up.try_normalize().ok_or(Error::Viewpoint("the up direction has no length"))?;
        let target = self.target.or(own.map(|it| it.target));
        let camera = match self.eye.or(own.map(|it| it.eye)) {
            Some(eye) => match target.unwrap_or(bounds.center()) {
                target if target != eye && (target - eye).is_finite() => {
                    lens.look_at(eye, target, up)
                }
                _ => {
                    return Err(Error::Viewpoint(
                        "the eye and the target must be two finite points",
                    ));
                }
            },
            None => {
                let back = gmath::Quat::from_rotation_arc(Vec3::Y, up) * THREE_QUARTER;
                framed(scene, lens.look_at(back, Vec3::ZERO, up), target, size)
            }
        };

        let (forward, from) = (camera.forward(), camera.forward().dot(camera.position));
        let [furthest, behind] = scene.reach([forward, -forward]);
        let far = (furthest - from).max(0.0) + 0.1 * size;
        let clip = own.filter(|_| self.eye.is_none()).map_or([0.0, far], |it| [it.near, it.far]);
        let (near, far) = ((0.5 * (-behind - from)).max(1e-6 * far).max(clip[0]), far.min(clip[1]));
        let near = near.min(clip[0].max(0.5 * far));
        Ok(camera.with_range(near, far.max(2.0 * near)))
    }
}

/// Moves a camera without turning it, until the scene just fits. It stays in line with a `target`.
fn framed(scene: &Scene, camera: Camera, target: Option<Vec3>, size: f32) -> Camera {
    let gmath::Mat3 { x_axis: right, y_axis: up, z_axis: back } = camera.orientation;
    let slopes = match camera.lens {
        Lens::Perspective => FILL * Vec2::new(camera.window.right, camera.window.top),
        Lens::Orthographic => Vec2::ZERO,
    };
    // Each side of the view is a plane that is pushed in until it touches the scene.
    let [to_right, to_top, to_left, to_bottom, to_back] = scene.reach([
        right + slopes.x * back,
        up + slopes.y * back,
        -right + slopes.x * back,
        -up + slopes.y * back,
        back,
    ]);
    let (high, low) = (Vec2::new(to_right, to_top), Vec2::new(to_left, to_bottom));
    let across = target.map_or(0.5 * (high - low), |it| Vec2::new(it.dot(right), it.dot(up)));
    let distance = match camera.lens {
        Lens::Perspective => {
            ((high - across).max(low + across) / slopes).max_element().max(to_back + 0.01 * size)
        }
        Lens::Orthographic => to_back + size,
    };
    Camera { position: right * across.x + up * across.y + back * distance, ..camera }
}
