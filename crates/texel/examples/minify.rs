//! Shows one row of a striped texture from further and further away, as text.

use texel::gmath::{Vec2, Vec4};
use texel::{Content, Image, Lookup, Sampler, Texture};

fn main() -> Result<(), texel::Error> {
    let stripes = Vec::from_iter((0..64).map(|x| if x & 8 == 0 { [255u8] } else { [0] }));
    let texture = Texture::new(Image::new(64, 1, &stripes), Content::Color)?;

    for (name, sampler) in [("nearest", Sampler::NEAREST), ("trilinear", Sampler::TRILINEAR)] {
        for texels_per_pixel in [1.0, 3.0, 7.0, 15.0] {
            let dx = Vec2::new(texels_per_pixel / 64.0, 0.0);
            let lookups =
                Vec::from_iter((0..64).map(|x| Lookup { uv: dx * x as f32, dx, dy: Vec2::ZERO }));
            let mut colors = vec![Vec4::ZERO; lookups.len()];
            texture.sample_all(&sampler, &lookups, &mut colors);
            let shade = |color: &Vec4| b" .+*#"[(color.x * 4.0).round() as usize] as char;
            println!(
                "{name:>9} {texels_per_pixel:>2}x |{}|",
                String::from_iter(colors.iter().map(shade))
            );
        }
    }
    Ok(())
}
