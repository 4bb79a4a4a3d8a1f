//! Comparing scenes with their golden images.

use crate::gallery::{self, Exhibit};
use crate::in_workspace;
use crate::page::{self, Figure};
use anyhow::{Context, Result, bail};
use image::RgbaImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use std::fmt;
use std::path::PathBuf;

/// How far each channel of a pixel may be from the golden one, of 255.
pub const TOLERANCE: u8 = post::Tolerance::ROUNDING.channel;

/// How many pixels may be further. Without fused multiply-add, a few samples cross an edge.
pub const OUTLIERS: usize = post::Tolerance::ROUNDING.outliers;

/// Scenes, and where their images are.
pub struct Suite<'a> {
    /// What should be there.
    pub exhibits: &'a [Exhibit],
    /// The folder of golden images.
    pub goldens: PathBuf,
    /// The folder for the page that shows what failed.
    pub report: PathBuf,
}

/// A scene that does not match, or a golden image with no scene.
struct Failure {
    name: String,
    cause: String,
    expected: Option<RgbaImage>,
    actual: Option<RgbaImage>,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.name, self.cause)
    }
}

fn pixels(image: &RgbaImage) -> &[[u8; 4]] {
    image.as_chunks().0
}

fn mismatch(expected: &RgbaImage, actual: &RgbaImage) -> Option<String> {
    let ((width, height), (new_width, new_height)) = (expected.dimensions(), actual.dimensions());
    if (width, height) != (new_width, new_height) {
        return Some(format!("resized from {width}x{height} to {new_width}x{new_height}"));
    }
    let post::Difference { largest, outliers, .. } =
        post::compare(pixels(expected), pixels(actual), TOLERANCE);
    (outliers > OUTLIERS).then(|| format!("changed in {outliers} pixels, by up to {largest}/255"))
}

impl Suite<'_> {
    /// The gallery and `tests/golden/`.
    pub fn of_workspace() -> Self {
        Self {
            exhibits: gallery::ALL,
            goldens: in_workspace("tests/golden"),
            report: in_workspace("target/golden-report"),
        }
    }

    /// Gives the number of scenes compared.
    ///
    /// # Errors
    ///
    /// If an image is changed, resized, missing or, with no filter, orphaned. A page then shows them.
    pub fn check(&self, filter: Option<&str>) -> Result<usize> {
        let failures = self.failures(filter)?;
        if self.report.exists() {
            std::fs::remove_dir_all(&self.report)?;
        }
        if failures.is_empty() {
            return Ok(gallery::select(self.exhibits, filter)?.len());
        }
        std::fs::create_dir_all(&self.report)?;
        let figures =
            failures.iter().map(|failure| self.illustrate(failure)).collect::<Result<Vec<_>>>()?;
        let page = page::write(&self.report, "Expected, actual and difference", &figures)?;
        let list = String::from_iter(failures.iter().map(|failure| format!("{failure}\n")));
        bail!(
            "{list}Look at {}, and run `cargo xtask bless` if the new pictures are right.",
            page.display()
        )
    }

    /// Makes [`check`](Self::check) pass, touching only what fails it. Gives a line for each change.
    ///
    /// # Errors
    ///
    /// If a scene cannot be drawn or a file cannot be written.
    pub fn bless(&self, filter: Option<&str>) -> Result<Vec<String>> {
        let mend = |failure: Failure| {
            let path = self.golden(&failure.name);
            let Some(actual) = &failure.actual else {
                std::fs::remove_file(&path)?;
                return Ok(format!("deleted {failure}"));
            };
            let mut bytes = Vec::new();
            actual.write_with_encoder(PngEncoder::new_with_quality(
                &mut bytes,
                CompressionType::Best,
                FilterType::Adaptive,
            ))?;
            std::fs::create_dir_all(&self.goldens)?;
            std::fs::write(path, bytes)?;
            Ok(format!("wrote {failure}"))
        };
        self.failures(filter)?.into_iter().map(mend).collect()
    }

    fn golden(&self, name: &str) -> PathBuf {
        self.goldens.join(format!("{name}.png"))
    }

    fn failures(&self, filter: Option<&str>) -> Result<Vec<Failure>> {
        let mut failures = Vec::new();
        for Exhibit { name, draw, .. } in gallery::select(self.exhibits, filter)? {
            let (actual, expected) =
                (draw().context(*name)?, image::open(self.golden(name)).map(|it| it.into_rgba8()));
            let cause = match &expected {
                Ok(expected) => mismatch(expected, &actual),
                Err(cause) => Some(format!("missing ({cause})")),
            };
            failures.extend(cause.map(|cause| Failure {
                name: (*name).into(),
                cause,
                expected: expected.ok(),
                actual: Some(actual),
            }));
        }
        for entry in self.goldens.read_dir().into_iter().flatten().filter(|_| filter.is_none()) {
            let path = entry?.path();
            let name = path.file_name().and_then(|it| it.to_str()?.strip_suffix(".png"));
            if let Some(name) = name.filter(|name| self.exhibits.iter().all(|it| it.name != *name))
            {
                let (cause, expected) = (
                    "orphaned, as no scene has that name".into(),
                    image::open(&path).ok().map(|it| it.into_rgba8()),
                );
                failures.push(Failure { name: name.into(), cause, expected, actual: None });
            }
        }
        Ok(failures)
    }

    fn illustrate(&self, Failure { name, cause, expected, actual }: &Failure) -> Result<Figure> {
        let pair = expected
            .as_ref()
            .zip(actual.as_ref())
            .filter(|(a, b)| a.dimensions() == b.dimensions());
        let difference = pair.map(|(a, b)| {
            gallery::image(a.dimensions().into(), &post::heat_map(pixels(a), pixels(b), TOLERANCE))
        });
        let mut images = Vec::new();
        for (role, image) in
            [("expected", expected), ("actual", actual), ("difference", &difference)]
        {
            if let Some(image) = image {
                image.save(self.report.join(images.push_mut(format!("{name}.{role}.png"))))?;
            }
        }
        Ok(Figure { title: name.clone(), caption: cause.clone(), images })
    }
}
