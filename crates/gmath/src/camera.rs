use crate::simd::{Real, V3};
use crate::{Mat3, Mat4, Ray, Vec3};
use glam::camera::rh::{proj::directx, view};

/// How a camera's rays relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lens {
    /// They fan out from the camera's position.
    Perspective,
    /// They are parallel.
    Orthographic,
}

/// The rectangle of view space that fills the picture. A [`Camera`] has it one unit in front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The x of the left edge.
    pub left: f32,
    /// The x of the right edge.
    pub right: f32,
    /// The y of the bottom edge.
    pub bottom: f32,
    /// The y of the top edge.
    pub top: f32,
}

impl Window {
    fn centered(half_height: f32, aspect: f32) -> Self {
        let half_width = half_height * aspect;
        Self { left: -half_width, right: half_width, bottom: -half_height, top: half_height }
    }
}

/// One view, as a matrix for the rasterizer and as rays for the ray tracer.
///
/// Along its rays, `t` is the distance along the view axis, not the range from the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the eye is.
    pub position: Vec3,
    /// The world directions of right, up and backward, as orthonormal columns.
    pub orientation: Mat3,
    /// Perspective or parallel.
    pub lens: Lens,
    /// The field of view, which may be off centre.
    pub window: Window,
    /// Nothing is seen before this distance along the view axis. Positive.
    pub near: f32,
    /// Nothing is seen beyond this distance along the view axis. Finite, and above `near`.
    pub far: f32,
}

impl Camera {
    /// A pinhole at the origin that looks down -Z and sees from 0.01 to 10,000 units away.
    /// `aspect` is the picture's width over its height.
    pub fn perspective(vertical_fov: f32, aspect: f32) -> Self {
        Self::new(Lens::Perspective, Window::centered(libm::tanf(vertical_fov / 2.0), aspect))
    }

    /// Like [`perspective`](Self::perspective), with parallel rays that span `height` units.
    pub fn orthographic(height: f32, aspect: f32) -> Self {
        Self::new(Lens::Orthographic, Window::centered(height / 2.0, aspect))
    }

    /// A pinhole that sees through a `window` on the near plane, as `glFrustum` has it.
    pub fn frustum(window: Window, near: f32, far: f32) -> Self {
        let [left, right, bottom, top] =
            [window.left, window.right, window.bottom, window.top].map(|it| it / near);
        Self::new(Lens::Perspective, Window { left, right, bottom, top }).with_range(near, far)
    }

    fn new(lens: Lens, window: Window) -> Self {
        let (position, orientation) = (Vec3::ZERO, Mat3::IDENTITY);
        Self { position, orientation, lens, window, near: 0.01, far: 10_000.0 }
    }

    /// Moves the camera to `eye` and turns it to `target`, with `up` as nearly upward as it can be.
    ///
    /// If `target` is `eye` it looks down -Z, and if `up` lies along the view another is chosen.
    #[must_use]
    pub fn look_at(self, eye: Vec3, target: Vec3, up: Vec3) -> Self {
        let forward = (target - eye).as_dvec3().normalize_or(glam::DVec3::NEG_Z).as_vec3();
        let up = up.normalize_or_zero();
        let up =
            if forward.cross(up).length() > 1e-5 { up } else { forward.any_orthonormal_vector() };
        Self { position: eye, orientation: view::look_to_mat3(forward, up).transpose(), ..self }
    }

    /// Sets [`near`](Self::near) and [`far`](Self::far).
    #[must_use]
    pub fn with_range(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// The unit vector along the view axis.
    pub fn forward(&self) -> Vec3 {
        -self.orientation.z_axis
    }

    /// World space to view space.
    pub fn view(&self) -> Mat4 {
        Mat4::from_mat3(self.orientation.transpose()) * Mat4::from_translation(-self.position)
    }

    /// View space to clip space. Depth is reversed, from 1 at `near` to 0 at `far`, which spreads
    /// the precision of an f32 evenly over the distance.
    pub fn projection(&self) -> Mat4 {
        let Window { left, right, bottom, top } = self.window;
        // Naming the far plane as the near one is what reverses depth.
        let (zero, one) = (self.far, self.near);
        match self.lens {
            Lens::Perspective => {
                directx::frustum(left * zero, right * zero, bottom * zero, top * zero, zero, one)
            }
            Lens::Orthographic => directx::orthographic(left, right, bottom, top, zero, one),
        }
    }

    /// World space to clip space.
    pub fn view_projection(&self) -> Mat4 {
        self.projection() * self.view()
    }

    /// The distance along the view axis that a depth-buffer value stands for.
    #[inline]
    pub fn distance_of_depth(&self, depth: f32) -> f32 {
        let span = self.far - self.near;
        match self.lens {
            Lens::Perspective => self.near * (self.far / (depth * span + self.near)),
            Lens::Orthographic => self.far - depth * span,
        }
    }

    /// The ray through a point of the picture, from (0, 0) at the top left corner to (1, 1).
    #[inline]
    pub fn ray(&self, x: f32, y: f32) -> Ray {
        let (origin, direction) = self.rays(x, y);
        Ray {
            origin: origin.into(),
            t_min: self.near,
            direction: direction.into(),
            t_max: self.far,
        }
    }

    /// The origins and directions of [`ray`](Self::ray), over lanes.
    #[inline(always)]
    pub fn rays<R: Real>(&self, x: R, y: R) -> (V3<R>, V3<R>) {
        let Window { left, right, bottom, top } = self.window;
        let across = V3::splat(self.orientation.x_axis) * (x * (right - left) + left)
            + V3::splat(self.orientation.y_axis) * (y * (bottom - top) + top);
        match self.lens {
            Lens::Perspective => (V3::splat(self.position), across + self.forward()),
            Lens::Orthographic => (across + self.position, V3::splat(self.forward())),
        }
    }

    /// The unit vectors from `points` back along the rays that see them.
    #[inline(always)]
    pub fn toward_eye<R: Real>(&self, points: V3<R>) -> V3<R> {
        match self.lens {
            Lens::Perspective => (V3::splat(self.position) - points).normalize(),
            Lens::Orthographic => V3::splat(self.orientation.z_axis),
        }
    }
}
