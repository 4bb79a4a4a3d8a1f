//! What `durer render` takes.

use super::template::Template;
use crate::common::Reading;
use crate::manner::Manner;
use crate::pictures::Format;
use crate::values::{self, Background, Environment};
use gmath::DVec3;
use std::ops::Range;
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  durer render chair.obj -o chair.png
  durer render models/*.glb -o 'thumbs/{name}.webp' --size 256x256 --skip-existing
  durer render helmet.glb -o helmet.gif --turntable 60 --background '#ffffff'
  durer render vase.glb -o vase.png --engine trace --environment sunset.hdr
  durer render cow.obj -o cow.png --subdivide 2 --show wireframe
  durer render room.glb --cameras poses.json -o 'rgb{frame}.png' --depth 'depth{frame}.npy'";

/// Draw models. Each is framed and lit automatically, unless it has a camera and lights of its own
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Render {
    /// The models: .obj, .gltf, .glb, .stl, .ply, .nff or .scd, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,

    /// The picture: .png, .jpg, .webp, .exr or .gif, or - for standard output. {name} is the model's and
    /// {frame} or {frame:04} the frame's number; without that, frames make an animated PNG or GIF
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: Template,

    /// The picture's format [default: by its extension, and PNG for standard output]
    #[arg(long, value_enum, ignore_case = true)]
    pub(super) format: Option<Format>,

    /// Leave outputs that are already there as they are, and skip the work for them
    #[arg(long)]
    pub(super) skip_existing: bool,

    #[command(flatten)]
    pub(super) look: Look,

    #[command(flatten)]
    pub(super) camera: Camera,

    #[command(flatten)]
    pub(super) motion: Motion,

    #[command(flatten)]
    pub(super) data: Data,

    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct Look {
    #[command(flatten)]
    pub(super) manner: Manner,

    /// The size in pixels [default: that of the file's camera, or 512x512]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub(super) size: Option<[u32; 2]>,

    /// Write just this rectangle, exactly as it is in the whole picture
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region)]
    pub(super) region: Option<render::Region>,

    /// How edges are smoothed [default: msaa, or supersample where that is not enough]
    #[arg(long, value_enum, ignore_case = true, value_name = "METHOD")]
    pub(super) antialias: Option<Antialias>,

    /// Samples in each pixel, up to 1024 [default: 4, or 16 when trace supersamples]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub(super) samples: Option<u32>,

    /// `transparent`, #rrggbb or `environment` [default: the file's own, or transparent; white in JPEG]
    #[arg(long, value_name = "COLOR", value_parser = values::background)]
    pub(super) background: Option<Background>,

    /// The light from all around: an .hdr or .exr panorama, `studio`, #rrggbb or `none` [default: studio]
    #[arg(long, value_name = "FILE", alias = "env", value_parser = values::environment)]
    pub(super) environment: Option<Environment>,

    /// Whether the file's own lights are used
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true, value_parser = values::switch, action = clap::ArgAction::Set)]
    pub(super) lights: bool,

    /// Doubles the light this many times, and takes the file's own at their stated strength
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = values::number(|it| it.abs() <= 64.0, "a number from -64 to 64"))]
    pub(super) exposure: Option<f32>,

    /// Khronos PBR Neutral [default: on, except for EXR, NFF, SCD09 and unlit models]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    pub(super) tone_mapping: Option<bool>,

    /// Whether lights cast shadows
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true, value_parser = values::switch, action = clap::ArgAction::Set)]
    pub(super) shadows: bool,

    /// For trace, ambient occlusion [default: on with shadows and several samples, except for NFF and SCD09]
    #[arg(long, value_name = "on|off", value_parser = values::switch)]
    pub(super) occlusion: Option<bool>,

    /// For trace, the most rays in a row, counting the eye's [default: 8, or 32 if anything blends]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(render::MAX_DEPTH)))]
    pub(super) max_depth: Option<u32>,

    /// For trace, skip bounces that count for less than this; 0 skips none [default: 0.002]
    #[arg(long, value_name = "W", value_parser = values::number(|it| (0.0..=1.0).contains(&it), "a number from 0 to 1"))]
    pub(super) min_weight: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Antialias {
    Msaa,
    Supersample,
    Fxaa,
    Taa,
    None,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub(super) struct Camera {
    /// Which of the file's cameras, by name or by number from 0, or `auto` for none [default: the first]
    #[arg(long = "camera", value_name = "NAME")]
    pub(super) name: Option<String>,

    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub(super) eye: Option<DVec3>,

    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub(super) target: Option<DVec3>,

    /// Which way is up [default: 0,1,0, or 0,0,1 for STL]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub(super) up: Option<DVec3>,

    /// The vertical field of view [default: 30]
    #[arg(long, value_name = "DEGREES", value_parser = values::number(|it| it > 0.0 && it < 180.0, "an angle between 0 and 180"))]
    pub(super) fov: Option<f32>,

    /// No perspective, and this height in view
    #[arg(long, value_name = "HEIGHT", conflicts_with = "fov", value_parser = values::number(|it| it > 0.0, "a number above 0"))]
    pub(super) ortho: Option<f32>,

    /// A frame for each of a list of {"width", "height", "K", "world_to_camera"}, in OpenCV's convention
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["name", "eye", "target", "up", "fov", "ortho", "size", "turntable"])]
    pub(super) cameras: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Motion")]
pub(super) struct Motion {
    /// Go once round the model in this many frames
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=super::sequence::MOST_FRAMES as i64))]
    pub(super) turntable: Option<u32>,

    /// Pose the model as its animation has it then, or start playing there
    #[arg(long, value_name = "SECONDS", value_parser = values::number(|it| it >= 0.0, "a number from 0 up"))]
    pub(super) time: Option<f32>,

    /// Play the animation [default: if there is no other motion, and frames or a GIF are asked for]
    #[arg(long)]
    pub(super) animate: bool,

    /// Which animation, by name or by number from 0 [default: the first, and those that go with it]
    #[arg(long, value_name = "NAME")]
    pub(super) animation: Option<String>,

    /// Frames in a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = values::number(|it| (0.01..=600.0).contains(&it), "a number from 0.01 to 600"))]
    pub(super) fps: f32,

    /// Draw just the frames from A up to but not B, exactly as they are in the whole run
    #[arg(long, value_name = "A..B", value_parser = values::frames)]
    pub(super) frames: Option<Range<usize>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub(super) struct Data {
    /// Each pixel's distance along the view axis, as HxW float32; inf where nothing is
    #[arg(long, value_name = "FILE.npy")]
    pub(super) depth: Option<Template>,

    /// Each pixel's unit normal in world space, as HxWx3 float32; 0 where nothing is
    #[arg(long, value_name = "FILE.npy")]
    pub(super) normal: Option<Template>,

    /// Each pixel's object, as HxW int32; -1 where nothing is
    #[arg(long, value_name = "FILE.npy")]
    pub(super) id: Option<Template>,

    /// The name of the node of each id
    #[arg(long, value_name = "FILE.json")]
    pub(super) names: Option<Template>,

    /// The numbers of triangles and rays, and the seconds that each step took
    #[arg(long, value_name = "FILE.json")]
    pub(super) stats: Option<Template>,
}

impl Render {
    /// The picture, the depths, the normals and the ids.
    pub(super) fn frame_outputs(&self) -> [Option<&Template>; 4] {
        [
            Some(&self.output),
            self.data.depth.as_ref(),
            self.data.normal.as_ref(),
            self.data.id.as_ref(),
        ]
    }

    /// The names and the stats.
    pub(super) fn model_outputs(&self) -> [Option<&Template>; 2] {
        [self.data.names.as_ref(), self.data.stats.as_ref()]
    }

    pub(super) fn picture_format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of(&self.output.path("model".as_ref(), 0)))
    }

    /// Why an output cannot take several frames, if one cannot.
    pub(super) fn lacking_frame(&self) -> Option<String> {
        let can_play = matches!(self.picture_format(), Some(Format::Png | Format::Gif))
            && self.camera.cameras.is_none();
        let lacking = self
            .frame_outputs()
            .into_iter()
            .skip(usize::from(can_play))
            .flatten()
            .find(|it| !it.has_frame());
        lacking.map(|it| format!("there are several frames, so `{it}` needs {{frame}} in it"))
    }

    /// What is wrong with the options as a whole.
    pub(crate) fn misuse(&self) -> Option<String> {
        let outputs = || self.frame_outputs().into_iter().chain(self.model_outputs()).flatten();
        let frames = self.motion.turntable.unwrap_or(1) as usize;
        let chosen = self
            .motion
            .frames
            .as_ref()
            .map_or(frames, |it| it.end.min(frames).saturating_sub(it.start));
        if self.picture_format().is_none() {
            Some(format!("`{}` must end in .png, .jpg, .webp, .exr or .gif, or be -", self.output))
        } else if let Some(output) = outputs().find(|it| self.files.len() > 1 && !it.has_name()) {
            Some(format!("there are several models, so `{output}` needs {{name}} in it"))
        } else if let Some(output) =
            self.model_outputs().into_iter().flatten().find(|it| it.has_frame())
        {
            Some(format!(
                "`{output}` is written once for a model, so it cannot have {{frame}} in it"
            ))
        } else {
            self.lacking_frame().filter(|_| chosen > 1).or_else(|| self.look.manner.misuse())
        }
    }
}
