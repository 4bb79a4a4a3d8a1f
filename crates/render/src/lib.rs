//! A [`Scene`](scene::Scene) to pictures, by the rasterizer or the ray tracer. Both shade with the
//! same code, so without shadows and bounces their pictures agree.
//!
//! ```
//! use render::scene::gmath::{Sphere, Vec3};
//! use render::scene::{Form, Scene, shade::Material};
//! use render::{Engine, Renderer, Settings, Viewpoint};
//!
//! let mut scene = Scene::default();
//! let ball = Form::Spheres(vec![Sphere { center: Vec3::ZERO, radius: 1.0 }]);
//! scene.add(ball, Material::pbr(Vec3::new(0.8, 0.1, 0.1), 0.0, 0.4));
//!
//! let settings = Settings::new([64, 64]);
//! let camera = Viewpoint::default().camera(&scene, settings.size)?;
//! let picture = Renderer::new(&scene, Engine::Trace)?.picture(&camera, &settings)?;
//! let ([red, green, _, alpha], corner) = (picture.pixels[32 * 64 + 32], picture.pixels[0]);
//! assert!(red > 2 * green && alpha == 255 && corner[3] == 0);
//! # Ok::<(), render::Error>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod palette;
mod rasterizing;
mod renderer;
mod studio;
mod tracing;
mod viewpoint;

pub use error::Error;
pub use renderer::{Engine, Picture, Renderer, Settings};
pub use scene;
pub use trace::{MAX_DEPTH, RayCounts, Shadows};
pub use tracing::{Caster, Strike};
pub use viewpoint::{Projection, Viewpoint};
