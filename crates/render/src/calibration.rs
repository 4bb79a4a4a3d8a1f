//! Cameras as computer vision describes them.

use crate::Error;
use gmath::glam::{DMat3, DMat4};
use gmath::{Camera, DVec3, Window};
use scene::Scene;

/// A pinhole in OpenCV's convention: +Z is forward, +Y is down, and the centres of pixels are at whole numbers.
///
/// ```
/// # let mut scene = render::scene::Scene::default();
/// # let ball = render::scene::gmath::Sphere { center: [0.0, 0.0, 5.0].into(), radius: 1.0 };
/// # scene.add(render::scene::Form::Spheres(vec![ball]), render::scene::shade::Material::glass(1.5));
/// let calibration = render::Calibration {
///     size: [640, 480],
///     intrinsics: [[500.0, 0.0, 319.5], [0.0, 500.0, 239.5], [0.0, 0.0, 1.0]],
///     world_to_camera: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]],
/// };
/// assert_eq!(calibration.camera(&scene)?.ray(0.5, 0.5).direction.to_array(), [0.0, 0.0, 1.0]);
/// # Ok::<(), render::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// The width and the height of its picture.
    pub size: [u32; 2],
    /// The matrix K, by rows, with no skew.
    pub intrinsics: [[f64; 3]; 3],
    /// From the coordinates of the scene's file, by rows. It only turns and moves.
    pub world_to_camera: [[f64; 4]; 4],
}

impl Calibration {
    /// The same camera, with a range that holds all of the scene that is in front of it.
    ///
    /// # Errors
    ///
    /// If the scene is empty or not valid, or as for [`check`](Self::check).
    pub fn camera(&self, scene: &Scene) -> Result<Camera, Error> {
        self.check()?;
        let ([[fx, _, cx], [_, fy, cy], _], [width, height]) =
            (self.intrinsics, self.size.map(f64::from));
        let [left, right, bottom, top] =
            [(-0.5 - cx) / fx, (width - 0.5 - cx) / fx, (cy + 0.5 - height) / fy, (cy + 0.5) / fy]
                .map(|it| it as f32);
        let to_world = self.to_camera().inverse();
        let axes = DMat3::from_mat4(to_world) * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
        let camera = Camera {
            position: (to_world.w_axis.truncate() - scene.origin).as_vec3(),
            orientation: axes.as_mat3(),
            window: Window { left, right, bottom, top },
            ..Camera::perspective(1.0, 1.0)
        };
        let size = crate::viewpoint::bounds(scene)?.size().max_element();
        Ok(crate::viewpoint::ranged(camera, scene, size, None))
    }

    /// # Errors
    ///
    /// If a field is not of its form.
    pub fn check(&self) -> Result<(), Error> {
        let ([[fx, skew, cx], [zero, fy, cy], last], matrix) = (self.intrinsics, self.to_camera());
        let turn = DMat3::from_mat4(matrix);
        let is_rigid = (turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 2e-3)
            && turn.determinant() > 0.0;
        crate::settings::check_size(self.size)?;
        if !(fx > 0.0 && fy > 0.0 && (fx + fy + cx + cy).is_finite())
            || (skew, zero, last) != (0.0, 0.0, [0.0, 0.0, 1.0])
        {
            Err(Error::Viewpoint(
                "K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0",
            ))
        } else if !is_rigid
            || !matrix.is_finite()
            || !matrix.row(3).abs_diff_eq([0.0, 0.0, 0.0, 1.0].into(), 1e-9)
        {
            Err(Error::Viewpoint(
                "world_to_camera must be a rotation and a translation, by rows, over 0 0 0 1",
            ))
        } else {
            Ok(())
        }
    }

    fn to_camera(self) -> DMat4 {
        DMat4::from_cols_array_2d(&self.world_to_camera).transpose()
    }
}
