//! Placing the camera.

use crate::Error;
use gmath::glam::{DMat3, DQuat};
use gmath::{Bounds, Camera, DVec3, Lens, Mat3, Vec2, Vec3, Window, rodrigues};
use scene::{Field, Scene, View};
use std::f32::consts::PI;

/// From the front, the right and above.
const THREE_QUARTER: Vec3 = Vec3::new(0.55, 0.4, 1.0);
const USUAL_FOV: f32 = PI / 6.0;

/// The share of the picture's width or height that a framed scene fills.
const FILL: f32 = 0.9;

/// A longer sequence is framed by this many of its moments.
const MEASURED_MOMENTS: usize = 96;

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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Which of the scene's views to start from, if it has that many. The first, at first.
    pub view: Option<usize>,
    /// Where the camera is.
    pub eye: Option<Vec3>,
    /// What is in the middle of the picture.
    pub target: Option<Vec3>,
    /// Roughly upward in the picture; the scene's otherwise.
    pub up: Option<Vec3>,
    /// 30 degrees of perspective otherwise.
    pub projection: Option<Projection>,
    /// How far the camera then goes round the scene, counter-clockwise from above.
    pub turn: f32,
    /// What it goes round: otherwise the target if one is given, or the middle of the scene.
    pub pivot: Option<Vec3>,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            view: Some(0),
            eye: None,
            target: None,
            up: None,
            projection: None,
            turn: 0.0,
            pivot: None,
        }
    }
}

/// One frame of a sequence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// In seconds.
    pub time: f32,
    /// As [`Viewpoint::turn`].
    pub turn: f32,
}

impl Viewpoint {
    /// A camera for a picture of this size, whose range holds all that is in front of it.
    ///
    /// # Errors
    ///
    /// If the scene is empty or not valid, or the fields make no view.
    pub fn camera(&self, scene: &Scene, size: [u32; 2]) -> Result<Camera, Error> {
        let (bounds, own) = (bounds(scene)?, self.own(scene));
        let extent = extent(bounds);
        let mut camera =
            self.unturned(scene, size, bounds, |directions| scene.reach(directions))?;
        if self.turn != 0.0 {
            let (turn, pivot) = (self.turned(scene, self.turn), self.pivot_in(bounds));
            (camera.position, camera.orientation) =
                (pivot + turn * (camera.position - pivot), turn * camera.orientation);
        }
        Ok(ranged(camera, scene, extent, own.filter(|_| self.eye.is_none())))
    }

    /// The viewpoint that holds still through all `moments` of a sequence but for its turn, and keeps
    /// the scene in the picture if it was to frame it. With `animations`, the scene is left in some pose.
    ///
    /// # Errors
    ///
    /// As for [`camera`](Self::camera).
    pub fn steady(
        &self,
        scene: &mut Scene,
        animations: &[usize],
        moments: &[Moment],
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let mut all = bounds(scene)?;
        let moments = moments
            .iter()
            .step_by(moments.len().div_ceil(MEASURED_MOMENTS).max(1))
            .chain(moments.last());
        for (i, moment) in moments.clone().enumerate().filter(|_| !animations.is_empty()) {
            scene.pose(animations, moment.time);
            all = scene.bounds().union(if i == 0 { Bounds::EMPTY } else { all });
        }
        let pivot = self.pivot_in(all);
        if self.eye.is_some() || self.own(scene).is_some() {
            let target = self.target.or(self.own(scene).is_none().then(|| all.center()));
            return Ok(Self { target, pivot: Some(pivot), ..*self });
        }
        let bare = Scene { up: scene.up, ..Scene::default() };
        let reach = |directions: [Vec3; 5]| {
            let mut most = [f32::NEG_INFINITY; 5];
            for moment in moments {
                if !animations.is_empty() {
                    scene.pose(animations, moment.time);
                }
                let turned = directions.map(|it| self.turned(scene, moment.turn) * it);
                for (i, reach) in scene.reach(turned).into_iter().enumerate() {
                    most[i] = most[i].max(reach + pivot.dot(directions[i] - turned[i]));
                }
            }
            most
        };
        let camera = self.unturned(&bare, size, all, reach)?;
        let target = camera.position + camera.forward() * camera.position.distance(pivot);
        Ok(Self { eye: Some(camera.position), target: Some(target), pivot: Some(pivot), ..*self })
    }

    fn own<'a>(&self, scene: &'a Scene) -> Option<&'a View> {
        scene.views.get(self.view?)
    }

    fn pivot_in(&self, bounds: Bounds) -> Vec3 {
        self.pivot.or(self.target).unwrap_or(bounds.center())
    }

    fn turned(&self, scene: &Scene, angle: f32) -> Mat3 {
        Mat3::from_mat4(rodrigues(self.up.unwrap_or(scene.up), angle))
    }

    /// `reach` is as [`Scene::reach`].
    fn unturned(
        &self,
        scene: &Scene,
        size: [u32; 2],
        bounds: Bounds,
        reach: impl FnOnce([Vec3; 5]) -> [f32; 5],
    ) -> Result<Camera, Error> {
        let own = self.own(scene);
        let (lens, up) =
            (self.lens(own, size)?, self.up.or(own.map(|it| it.up)).unwrap_or(scene.up));
        let up = up.try_normalize().ok_or(Error::Viewpoint("the up direction has no length"))?;
        let target = self.target.or(own.map(|it| it.target));
        match (self.eye.or(own.map(|it| it.eye)), target.unwrap_or(bounds.center())) {
            (Some(eye), target) if target != eye && (target - eye).is_finite() => {
                Ok(lens.look_at(eye, target, up))
            }
            (Some(_), _) => {
                Err(Error::Viewpoint("the eye and the target must be two finite points"))
            }
            (None, _) => {
                let back = standing(up) * THREE_QUARTER;
                Ok(framed(lens.look_at(back, Vec3::ZERO, up), target, extent(bounds), reach))
            }
        }
    }

    /// A camera at the origin.
    fn lens(&self, own: Option<&View>, [width, height]: [u32; 2]) -> Result<Camera, Error> {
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
        let aspect = width.max(1) as f32 / height.max(1) as f32;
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
            lens.window =
                moved(lens.window, own.left.midpoint(own.right), own.bottom.midpoint(own.top));
        }
        Ok(lens)
    }
}

pub(crate) fn bounds(scene: &Scene) -> Result<Bounds, Error> {
    let bounds = scene.is_valid().then(|| scene.bounds()).ok_or(Error::InvalidScene)?;
    let has_points = scene.shapes.iter().any(|it| matches!(it.form, scene::Form::Points(_)));
    let is_seen = bounds.size() != Vec3::ZERO || has_points && !bounds.is_empty();
    is_seen.then_some(bounds).ok_or(Error::Empty)
}

/// The least turn that takes +Y to `up`. In f64 glam rounds alike on every processor.
pub(crate) fn standing(up: Vec3) -> Mat3 {
    DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, up.as_dvec3().normalize_or(DVec3::Y)))
        .as_mat3()
}

pub(crate) fn moved(Window { left, right, bottom, top }: Window, x: f32, y: f32) -> Window {
    Window { left: left + x, right: right + x, bottom: bottom + y, top: top + y }
}

/// The longest side, or 1 for a single point.
fn extent(bounds: Bounds) -> f32 {
    Some(bounds.size().max_element()).filter(|&it| it > 0.0).unwrap_or(1.0)
}

/// Fits a camera's range to a scene of this `size`, within that of the scene's `own` view.
pub(crate) fn ranged(camera: Camera, scene: &Scene, size: f32, own: Option<&View>) -> Camera {
    let (forward, from) = (camera.forward(), camera.forward().dot(camera.position));
    let [furthest, behind] = scene.reach([forward, -forward]);
    let far = (furthest - from).max(1e-20) * 1.01 + 0.1 * size;
    let clip = own.map_or([0.0, far], |it| [it.near, it.far]);
    let (near, far) = ((0.5 * (-behind - from)).max(1e-6 * far).max(clip[0]), far.min(clip[1]));
    let near = near.min(clip[0].max(0.5 * far));
    camera.with_range(near, far.max(2.0 * near))
}

/// Moves a camera without turning it, until the scene just fits. It stays in line with a `target`.
fn framed(
    camera: Camera,
    target: Option<Vec3>,
    size: f32,
    reach: impl FnOnce([Vec3; 5]) -> [f32; 5],
) -> Camera {
    let Mat3 { x_axis: right, y_axis: up, z_axis: back } = camera.orientation;
    let slopes = match camera.lens {
        Lens::Perspective => FILL * Vec2::new(camera.window.right, camera.window.top),
        Lens::Orthographic => Vec2::ZERO,
    };
    // Each side of the view is a plane that is pushed in until it touches the scene.
    let [to_right, to_top, to_left, to_bottom, to_back] = reach([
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
