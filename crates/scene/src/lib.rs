#![doc = include_str!("../README.md")]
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
