//! The frames' shaders, for `raster` and for euc.

use gmath::simd::{Lanes, Real, V2, V3, V4, inlined};
use gmath::{Mat4, Vec3, Vec4};
use raster::{Fragments, Shader, Vertices};
use texel::{Sampler, Texture};

/// What all draws of a frame share.
pub struct Stage<'a> {
    pub vertices: &'a [[Vec3; 2]],
    pub view_projection: Mat4,
    pub eye: Vec3,
}

/// With the draw's offset and scale.
pub struct Phong<'a>(pub &'a Stage<'a>, pub Vec4);

pub struct Textured<'a>(pub &'a Stage<'a>, pub &'a Texture, pub Sampler);

inlined! {
    fn blinn_phong<R: Real>(world: V3<R>, normal: V3<R>, eye: Vec3) -> V4<R> {
        let (normal, to_light) = (normal.normalize(), (V3::splat(Vec3::new(2.0, 3.0, 4.0)) - world).normalize());
        let mut shine = normal.dot((to_light + (V3::splat(eye) - world).normalize()).normalize()).max(0.0);
        for _ in 0..5 {
            shine = shine * shine;
        }
        let diffuse = normal.dot(to_light).max(0.0) + 0.1;
        V3::splat(Vec3::new(0.7, 0.45, 0.25)).mul_add(diffuse, V3::uniform(shine * 0.4)).extend(0.5)
    }
}

impl Shader for Phong<'_> {
    type Varyings<L: Lanes> = (V3<L>, V3<L>);
    type Outputs<L: Lanes> = V4<L>;

    inlined! {
        fn vertex_count(&self) -> usize {
            self.0.vertices.len()
        }

        fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Self::Varyings<L>) {
            let Self(stage, placement) = self;
            let position = vertices.load_field(stage.vertices, |it| it[0]);
            let world = position.mul_add(placement.w.into(), V3::splat(placement.truncate()));
            let normal = vertices.load_field(stage.vertices, |it| it[1]);
            (world.transform_point(&stage.view_projection), (world, normal))
        }

        fn fragment<L: Lanes>(&self, fragments: Fragments<L, Self::Varyings<L>>) -> V4<L> {
            blinn_phong(fragments.varyings.0, fragments.varyings.1, self.0.eye)
        }
    }
}

impl Shader for Textured<'_> {
    type Varyings<L: Lanes> = V2<L>;
    type Outputs<L: Lanes> = V4<L>;

    inlined! {
        fn vertex_count(&self) -> usize {
            self.0.vertices.len()
        }

        fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, V2<L>) {
            let world = vertices.load_field(self.0.vertices, |it| it[0]);
            let uv = vertices.load_field(self.0.vertices, |it| it[1].truncate());
            (world.transform_point(&self.0.view_projection), uv)
        }

        fn fragment<L: Lanes>(&self, fragments: Fragments<L, V2<L>>) -> V4<L> {
            self.1.sample_lanes(&self.2, fragments.varyings, fragments.dx, fragments.dy)
        }
    }
}

type Triple = (f32, f32, f32);

impl euc::Pipeline for Stage<'_> {
    type Vertex = u32;
    type VsOut = (Triple, Triple);
    type Pixel = [u8; 4];

    #[inline(always)]
    fn vert(&self, &index: &u32) -> ([f32; 4], Self::VsOut) {
        let [world, normal] = self.vertices[index as usize];
        ((self.view_projection * world.extend(1.0)).into(), (world.into(), normal.into()))
    }

    #[inline(always)]
    fn frag(&self, &(world, normal): &Self::VsOut) -> [u8; 4] {
        let color = blinn_phong::<f32>(V3::splat(world.into()), V3::splat(normal.into()), self.eye);
        color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
    }

    fn get_depth_strategy(&self) -> euc::DepthStrategy {
        euc::DepthStrategy::IfMoreWrite
    }
}
