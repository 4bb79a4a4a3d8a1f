//! A [`Scene`](scene::Scene) to pictures, by the rasterizer or the ray tracer. Both shade with the
//! same code, so without shadows and bounces their pictures agree.
//!
//! ```
//! use render::scene::gmath::{Sphere, Vec3};
//! use render::scene::{Form, Scene, shade::Physical};
//! use render::{Engine, Renderer, Settings, Viewpoint};
//!
//! let mut scene = Scene::default();
//! let ball = Form::Spheres(vec![Sphere { center: Vec3::ZERO, radius: 1.0 }]);
//! scene.add(ball, Physical::new(Vec3::new(0.8, 0.1, 0.1), 0.0, 0.4));
//!
//! let (mut renderer, settings) = (Renderer::new(scene, Engine::Trace)?, Settings::new([64, 64]));
//! for turn in [0.0, 1.0, 2.0] {
//!     let camera = Viewpoint { turn, ..Viewpoint::default() }.camera(renderer.scene(), settings.size)?;
//!     let picture = renderer.picture(&camera, &settings)?;
//!     let ([red, green, _, alpha], corner) = (picture.pixels[40 * 64 + 32], picture.pixels[0]);
//!     assert!(red / 2 > green && alpha == 255 && corner[3] == 0);
//!     assert_eq!(renderer.survey(&camera, &settings)?.objects[40 * 64 + 32], 0);
//! }
//! # Ok::<(), render::Error>(())
//! ```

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
