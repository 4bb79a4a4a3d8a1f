//! The options that say what is drawn of a model, and by which engine.

use clap::ValueEnum;
use import::Format;

#[derive(clap::Args)]
pub(crate) struct Manner {
    /// `trace` has true shadows, mirrors and glass [default: trace for NFF and SCD09, otherwise raster]
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<Engine>,

    /// What the picture shows
    #[arg(long, value_enum, ignore_case = true, value_name = "VIEW", default_value = "per-pixel")]
    pub(crate) show: Show,

    /// Which bounce `--show bounce` shows; 0 is the light that comes with none
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(0..i64::from(render::MAX_DEPTH)))]
    pub(crate) bounce: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Raster,
    Trace,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Show {
    PerPixel,
    Gouraud,
    Flat,
    Normals,
    Depth,
    Uv,
    Wireframe,
    MipLevel,
    Overdraw,
    BvhCost,
    Bounce,
}

impl Show {
    pub(crate) fn of_bounce(self, bounce: u32) -> render::Show {
        match self {
            Self::PerPixel => render::Show::PerPixel,
            Self::Gouraud => render::Show::Gouraud,
            Self::Flat => render::Show::Flat,
            Self::Normals => render::Show::Normals,
            Self::Depth => render::Show::Depth,
            Self::Uv => render::Show::Uv,
            Self::Wireframe => render::Show::Wireframe,
            Self::MipLevel => render::Show::MipLevel,
            Self::Overdraw => render::Show::Overdraw,
            Self::BvhCost => render::Show::BvhCost,
            Self::Bounce => render::Show::Bounce(bounce),
        }
    }
}

impl Manner {
    pub(crate) fn show(&self) -> render::Show {
        self.show.of_bounce(self.bounce)
    }

    pub(crate) fn engine(&self, format: Format) -> render::Engine {
        match (self.engine, self.show().engine(), format) {
            (None, Some(needed), _) => needed,
            (Some(Engine::Trace), ..) | (None, _, Format::Nff | Format::Scd) => {
                render::Engine::Trace
            }
            _ => render::Engine::Raster,
        }
    }

    /// What is wrong with the options as a whole.
    pub(crate) fn misuse(&self) -> Option<String> {
        let needed = self.show().engine().filter(|&it| it != self.engine(Format::Obj))?;
        Some(format!(
            "`--show {}` needs `--engine {needed}`",
            self.show.to_possible_value()?.get_name()
        ))
    }
}
