//! A scene as plain data: what importers make and renderers read.
//!
//! ```
//! use scene::gmath::{Sphere, Vec3};
//! use scene::{Form, Scene, shade};
//!
//! let mut scene = Scene::default();
//! let ball = Form::Spheres(vec![Sphere { center: Vec3::Y, radius: 2.0 }]);
//! scene.add(ball, shade::Material::matte(Vec3::ONE));
//! assert_eq!(scene.bounds().max, Vec3::new(2.0, 3.0, 2.0));
//! ```

#![forbid(unsafe_code)]

mod animation;
mod deformation;
mod extent;
mod material;
mod rig;
mod scene;
mod subdivision;

pub use animation::{Animation, Channel, Interpolation, Property};
pub use deformation::{Deformation, Morph, Skin};
pub use material::{Alpha, Finish, Image, Material, TextureUse, Wrap};
pub use rig::{Node, Rig, Stance};
pub use scene::{Field, Form, Object, Scene, Shape, View};
pub use subdivision::{Control, Subdivision};
pub use {gmath, mesh, shade};
