//! The ball over a floor, frame by frame.

use super::ball::Ball;
use trace::gmath::{Camera, Vec3, Vec4, color::Encoding};
use trace::shade::{Light, Material, Sky};
use trace::{Bvh, Geometry, Look, Plane, Sampling, Whitted};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(crate) struct Film {
    ball: Ball,
    bvh: Bvh,
}

fn geometries(ball: &Ball) -> [Geometry<'_>; 2] {
    const FLOOR: &[Plane] = &[Plane { point: Vec3::new(0.0, -1e-3, 0.0), normal: Vec3::Y }];
    [Geometry::planes(FLOOR), Geometry::triangles(&ball.skin.positions, &ball.skin.triangles)]
}

impl Film {
    pub(crate) fn new() -> Result<Self> {
        let ball = Ball::new()?;
        let bvh = Bvh::build(&geometries(&ball))?;
        Ok(Self { ball, bvh })
    }

    pub(crate) fn advance(&mut self, seconds: f32) -> Result<()> {
        self.ball.advance(seconds);
        // The triangles keep their neighbours, so the tree needs only new boxes.
        Ok(self.bvh.refit(&geometries(&self.ball))?)
    }

    pub(crate) fn frame(&self, size @ [width, height]: [u32; 2]) -> Result<Vec<[u8; 4]>> {
        let highlight = trace::shade::Highlight::BlinnPhong(60.0);
        let materials = [
            Material { mirror: 0.15, ..Material::matte(Vec3::splat(0.6)) },
            Material { specular: 0.5, highlight, ..Material::matte(Vec3::new(0.85, 0.12, 0.05)) },
        ];
        let sun =
            Light::Directional { direction: Vec3::new(0.25, -1.0, -0.45), color: Vec3::splat(0.8) };
        let (lights, skin) = ([sun, Light::ambient(Vec3::splat(0.25))], &self.ball.skin);
        let smooth = Look {
            material: 1,
            triangles: &skin.triangles,
            normals: &skin.normals,
            ..Look::default()
        };
        let looks = [Look::default(), smooth];

        let mut whitted = Whitted::new(&self.bvh, &materials[..], &lights);
        (whitted.looks, whitted.sampling) = (&looks, Sampling::Fixed(4));
        whitted.sky = Sky::uniform(Vec3::new(0.35, 0.5, 0.8));
        let lens = Camera::perspective(0.5, width as f32 / height as f32);
        let mut light = vec![[0.0; 4]; (width * height) as usize];
        whitted.render(
            &lens.look_at(Vec3::new(0.0, 1.2, 6.0), 1.1 * Vec3::Y, Vec3::Y),
            size,
            &mut light,
        )?;
        let mut bytes = vec![[0; 4]; light.len()];
        post::encode(&light, Vec4::ZERO, Encoding::Srgb, &mut bytes);
        Ok(bytes)
    }
}
