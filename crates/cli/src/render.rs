use crate::common::Common;
use crate::output::{self, Outputs};
use crate::values::{self, Background};
use anyhow::{Context, Result};
use gmath::color::{Encoding, srgb_to_linear};
use gmath::{DVec3, Vec4};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use render::{Engine, Projection, Renderer, Settings, Viewpoint};
use scene::Scene;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "Examples:
  durer render chair.obj -o chair.png
  durer render duck.glb -o duck.png --engine trace --size 1280x720 --depth duck.npy
  durer render room.glb -o room.png --eye 0,1.6,3 --target 0,1,0 --fov 60";

/// Draw a model. It is framed and lit automatically, unless it has a view and lights of its own
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Render {
    /// The picture: a .png file, or - for standard output
    #[arg(short, long, value_name = "OUT", value_parser = picture_path)]
    output: PathBuf,

    /// `trace` adds shadows, mirrors and glass [default: trace for NFF and SCD09, otherwise raster]
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<EngineName>,

    /// The picture's size in pixels [default: the file's own, or 512x512]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,

    /// Samples in each pixel: 1, 2, 4 or 8 for raster, up to 1024 for trace
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=1024))]
    samples: u32,

    /// `transparent` or #rrggbb [default: the file's own, or transparent]
    #[arg(long, value_name = "COLOR", value_parser = values::background)]
    background: Option<Background>,

    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,

    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<DVec3>,

    /// Which way is up [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    up: Option<DVec3>,

    /// The vertical field of view [default: 30]
    #[arg(long, value_name = "DEGREES", value_parser = values::number(|it| it > 0.0 && it < 180.0, "an angle between 0 and 180"))]
    fov: Option<f32>,

    /// No perspective, and this height in view
    #[arg(long, value_name = "HEIGHT", conflicts_with = "fov", value_parser = values::number(|it| it > 0.0, "a number above 0"))]
    ortho: Option<f32>,

    /// For trace, the most rays in a row, counting the eye's [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(render::MAX_DEPTH)))]
    max_depth: Option<u32>,

    /// For trace, skip bounces that count for less than this; 0 skips none [default: 0.002]
    #[arg(long, value_name = "W", value_parser = values::number(|it| (0.0..=1.0).contains(&it), "a number from 0 to 1"))]
    min_weight: Option<f32>,

    /// Also write each pixel's distance along the view axis, as HxW float32; inf where nothing is
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,

    /// Also write the numbers of triangles and rays, and the seconds that each step took
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    Raster,
    Trace,
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
    if is_png || output::is_standard_output(&path) {
        Ok(path)
    } else {
        Err("expected a .png file, or -")
    }
}

impl Render {
    pub(crate) fn run(&self) -> Result<()> {
        let paths = [Some(&*self.output), self.depth.as_deref(), self.stats.as_deref()];
        output::check_distinct(&[&self.common.file], &Vec::from_iter(paths.into_iter().flatten()))?;
        let mut clock = Instant::now();
        let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();

        let scene = self.common.load()?;
        let (load, name, settings) = (lap(), || self.common.name(), self.settings(&scene));
        let camera = self.viewpoint(&scene).camera(&scene, settings.size).with_context(name)?;
        let mut renderer = Renderer::new(&scene, self.engine()).with_context(name)?;
        let build = lap();
        let picture = renderer.picture(&camera, &settings).with_context(name)?;
        let depth =
            self.depth.as_ref().map(|_| renderer.depth(&camera, settings.size)).transpose()?;
        if picture.pixels.iter().all(|pixel| *pixel == picture.pixels[0])
            && picture.pixels.len() > 1
        {
            crate::report(
                "warning",
                format_args!("{}: the picture is blank; the model may be out of view", name()),
            );
        }
        let draw = lap();

        let ([width, height], mut outputs) = (settings.size, Outputs::default());
        outputs.write(&self.output, |sink| {
            let color = image::ExtendedColorType::Rgba8;
            Ok(PngEncoder::new(sink).write_image(
                picture.pixels.as_flattened(),
                width,
                height,
                color,
            )?)
        })?;
        if let Some((path, depth)) = self.depth.as_ref().zip(depth) {
            outputs.write_array(path, &[height.into(), width.into()], depth)?;
        }
        if let Some(path) = &self.stats {
            let render::RayCounts { eye, eye_hits, reflect, refract, shadow } = picture.rays;
            let stats = serde_json::json!({
                "triangles": scene.triangle_count(),
                "seconds": {"load": load, "build": build, "draw": draw, "write": lap()},
                "rays": {"eye": eye, "eye_hits": eye_hits, "reflect": reflect, "refract": refract, "shadow": shadow},
            });
            outputs.write(path, |sink| Ok(writeln!(sink, "{stats:#}")?))?;
        }
        outputs.finish()
    }

    fn engine(&self) -> Engine {
        match (self.engine, import::Format::of(&self.common.file)) {
            (Some(EngineName::Trace), _)
            | (None, Some(import::Format::Nff | import::Format::Scd)) => Engine::Trace,
            _ => Engine::Raster,
        }
    }

    fn viewpoint(&self, scene: &Scene) -> Viewpoint {
        let [eye, target] =
            [self.eye, self.target].map(|point| point.map(|it| (it - scene.origin).as_vec3()));
        let perspective = self.fov.map(|degrees| Projection::Perspective(degrees.to_radians()));
        let projection = perspective.or(self.ortho.map(Projection::Orthographic));
        Viewpoint { eye, target, up: self.up.map(|it| it.as_vec3()), projection }
    }

    fn settings(&self, scene: &Scene) -> Settings {
        let mut settings = Settings::new(
            self.size.or(scene.views.first().map(|view| view.size)).unwrap_or([512; 2]),
        );
        (settings.samples, settings.max_depth, settings.min_weight) =
            (self.samples, self.max_depth, self.min_weight);
        settings.background =
            self.background.map(|background| match (background, scene.encoding) {
                (Background::Transparent, _) => Vec4::ZERO,
                (Background::Color(color), Encoding::Srgb) => color.map(srgb_to_linear).extend(1.0),
                (Background::Color(color), Encoding::Linear) => color.extend(1.0),
            });
        settings
    }
}
