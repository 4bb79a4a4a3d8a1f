//! `durer diff`: how two pictures differ.

use crate::output::{Claims, Outputs, is_standard_stream};
use crate::pictures::{self, Format};
use anyhow::{Result, ensure};
use post::Tolerance;
use serde_json::json;
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "Example:
  durer diff expected.png actual.png -o heat.png";

/// Compare two pictures. The exit status is 1 if they differ by more than is allowed
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Diff {
    /// A PNG, JPEG, WebP, GIF, BMP, TGA, EXR or Radiance HDR file. Floats are compared as 8-bit sRGB
    a: PathBuf,

    /// Another, of the same size
    b: PathBuf,

    /// Also write a heat map: black where they agree, blue within the tolerance, red to yellow beyond
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,

    /// What any channel may be off by, of 255
    #[arg(long, value_name = "N", default_value_t = Tolerance::ROUNDING.channel)]
    tolerance: u8,

    /// How many pixels may be off by more
    #[arg(long, value_name = "N", default_value_t = 0)]
    outliers: usize,

    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
}

impl Diff {
    /// Tells whether they are alike.
    pub(crate) fn run(&self) -> Result<bool> {
        let mut claims = Claims::reading([&*self.a, &self.b]);
        self.output.iter().try_for_each(|path| claims.write(path))?;
        let (a, b) =
            rayon::join(|| pictures::open_as_bytes(&self.a), || pictures::open_as_bytes(&self.b));
        let ((size, a), (other_size, b)) = (a?, b?);
        let [names, sizes] = [
            [&self.a, &self.b].map(|it| it.display().to_string()),
            [size, other_size].map(|[w, h]| format!("{w}x{h}")),
        ];
        ensure!(
            size == other_size,
            "{} is {}, but {} is {}",
            names[0],
            sizes[0],
            names[1],
            sizes[1]
        );
        let post::Difference { largest, outliers, squares } = post::compare(&a, &b, self.tolerance);
        let (rms, is_alike) =
            ((squares as f64 / (4 * a.len()) as f64).sqrt(), outliers <= self.outliers);
        let rounded = |number: f64| (number * 1e3).round() / 1e3;
        let figures = [
            ("alike", json!(is_alike)),
            ("pixels", json!(a.len())),
            ("outliers", json!(outliers)),
            ("largest", json!(largest)),
            ("rms", json!(rounded(rms))),
            ("psnr", json!(rounded(20.0 * (255.0 / rms).log10()))),
        ];
        let mut outputs = Outputs::default();
        if let Some(path) = &self.output {
            let format = Format::of(path).filter(|it| *it != Format::Exr);
            let format = format.ok_or_else(|| {
                anyhow::anyhow!("{}: a heat map is PNG, JPEG, WebP or GIF", path.display())
            })?;
            outputs.write(path, |sink| {
                format.write(sink, size, post::heat_map(&a, &b, self.tolerance))
            })?;
        }
        if !self.output.as_deref().is_some_and(is_standard_stream) {
            outputs.write(Path::new("-"), |sink| crate::info::print(sink, &figures, self.json))?;
        }
        outputs.finish().map(|()| is_alike)
    }
}
