//! Lines of text over the picture.

use embedded_graphics::mono_font::{MonoTextStyleBuilder, ascii::FONT_7X13};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};

const KEYS: &str =
    "drag: orbit | right-drag: pan | wheel: zoom | E: engine | Tab: view | Space: play | R: reset";

struct Canvas<'a> {
    pixels: &'a mut [u32],
    width: usize,
    /// How many pixels wide a dot of the font is.
    scale: usize,
}

impl OriginDimensions for Canvas<'_> {
    fn size(&self) -> Size {
        Size::new(self.width as u32, (self.pixels.len() / self.width) as u32) / self.scale as u32
    }
}

impl DrawTarget for Canvas<'_> {
    type Color = Rgb888;
    type Error = std::convert::Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        dots: I,
    ) -> Result<(), Self::Error> {
        let (all, scale) = (self.bounding_box(), self.scale);
        for Pixel(at, color) in dots.into_iter().filter(|it| all.contains(it.0)) {
            for row in self.pixels.chunks_mut(self.width).skip(at.y as usize * scale).take(scale) {
                row[at.x as usize * scale..][..scale].fill(color.into_storage());
            }
        }
        Ok(())
    }
}

/// Puts a `status` at the top, and the controls at the bottom.
pub(super) fn write(pixels: &mut [u32], width: usize, scale: usize, status: &str) {
    let style = MonoTextStyleBuilder::new()
        .font(&FONT_7X13)
        .text_color(Rgb888::WHITE)
        .background_color(Rgb888::BLACK)
        .build();
    let mut canvas = Canvas { pixels, width, scale };
    let bottom = canvas.size().height as i32 - 4;
    let Ok(_) =
        Text::with_baseline(status, Point::new(4, 4), style, Baseline::Top).draw(&mut canvas);
    let Ok(_) =
        Text::with_baseline(KEYS, Point::new(4, bottom), style, Baseline::Bottom).draw(&mut canvas);
}
