//! Draws a shaded triangle and prints it as text: `cargo run -p durer-raster --example triangle`.

use raster::gmath::{Camera, Mat4, Vec3, simd::*};
use raster::{Draw, Fragments, Rasterizer, Samples, Shader, Target, Vertices};

struct Gradient {
    positions: [Vec3; 3],
    brightness: [f32; 3],
    view_projection: Mat4,
}

impl Shader for Gradient {
    type Varyings<L: Lanes> = [L; 1];
    type Outputs<L: Lanes> = V4<L>;

    fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, [L; 1]) {
        let position = vertices.load(&self.positions).transform_point(&self.view_projection);
        (position, [vertices.load(&self.brightness)])
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, [L; 1]>) -> V4<L> {
        V3::uniform(fragments.varyings[0]).extend(1.0)
    }
}

fn main() -> Result<(), raster::Error> {
    let camera = Camera::perspective(0.8, 1.25).look_at(3.0 * Vec3::Z, Vec3::ZERO, Vec3::Y);
    let shader = Gradient {
        positions: [Vec3::new(-1.2, -1.0, 0.0), Vec3::new(1.2, -0.8, 0.0), Vec3::Y],
        brightness: [0.1, 0.5, 1.0],
        view_projection: camera.view_projection(),
    };
    let mut pixels = vec![[0; 4]; 60 * 24];
    let target = Target::new(60, 24).rgba8(&mut pixels).samples(Samples::Four);
    Rasterizer::new().render(target, &[Draw::new(&shader, &[[0, 1, 2]])])?;
    for row in pixels.chunks(60) {
        let shades = row.iter().map(|pixel| b" .:-=+*#%@"[usize::from(pixel[0]) / 26] as char);
        println!("{}", String::from_iter(shades));
    }
    Ok(())
}
