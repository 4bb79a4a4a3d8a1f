#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod calibration;
mod engines;
mod error;
mod film;
mod light;
mod palette;
mod rasterizing;
mod renderer;
mod settings;
mod shading;
mod show;
mod stage;
mod survey;
mod temporal;
mod tracing;
mod tree;
mod viewpoint;

pub use calibration::Calibration;
pub use engines::Engine;
pub use error::Error;
pub use light::{Environment, Panorama};
pub use renderer::{Picture, Renderer};
pub use scene;
pub use settings::{Antialiasing, Background, Region, Settings};
pub use show::Show;
pub use survey::Survey;
pub use trace::{MAX_DEPTH, RayCounts, Shadows};
pub use tree::{Caster, Strike};
pub use viewpoint::{Moment, Projection, Viewpoint};
