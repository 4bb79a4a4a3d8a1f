//! A scene as the rasterizer's draws.

use crate::Error;
use crate::palette::Palette;
use crate::renderer::Frame;
use gmath::simd::{Lanes, Mask, V2, V3, V4};
use gmath::{Camera, Mat3, Mat4, Samples, Vec3, is_mirroring, normal_matrix};
use mesh::Mesh;
use raster::{Draw, Fragments, Rasterizer, Shader, Target, Vertices};
use scene::{Form, Scene};
use shade::{Light, Materials, Sky, SurfacePoints};
use std::borrow::Cow;

/// Round shapes get between these numbers of segments: fewer when small, or when there are many.
const SEGMENTS: [f32; 2] = [8.0, 96.0];

pub(crate) struct Rasterizing<'a> {
    scene: &'a Scene,
    /// One for each shape.
    meshes: Vec<Cow<'a, Mesh>>,
    rasterizer: Rasterizer,
}

impl<'a> Rasterizing<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let meshes = scene.shapes.iter().map(|shape| tessellated(&shape.form)).collect();
        Self { scene, meshes, rasterizer: Rasterizer::new() }
    }

    pub(crate) fn color(&mut self, frame: &Frame, pixels: &mut [[f32; 4]]) -> Result<(), Error> {
        let samples = Samples::with_count(frame.settings.samples)
            .ok_or(Error::Samples(frame.settings.samples))?;
        let [width, height] = frame.settings.size;
        let target = Target::new(width, height)
            .rgba32f(pixels)
            .samples(samples)
            .background(frame.background);
        self.draw(frame.camera, frame.palette, (frame.lights, frame.sky), target)
    }

    pub(crate) fn depth(
        &mut self,
        camera: &Camera,
        [width, height]: [u32; 2],
        palette: &Palette,
        depth: &mut [f32],
    ) -> Result<(), Error> {
        self.draw(
            camera,
            palette,
            (&[], Sky::uniform(Vec3::ZERO)),
            Target::new(width, height).depth(depth),
        )?;
        for depth in depth {
            *depth = if *depth == 0.0 { f32::INFINITY } else { camera.distance_of_depth(*depth) };
        }
        Ok(())
    }

    fn draw(
        &mut self,
        camera: &Camera,
        palette: &Palette,
        (lights, sky): (&[Light], Sky),
        target: Target,
    ) -> Result<(), Error> {
        // Positions are carried from the eye, not from the origin, to keep their digits.
        let to_clip = Camera { position: Vec3::ZERO, ..*camera }.view_projection();
        let shared = Shared { camera, to_clip, palette, lights, sky };
        let shader = |object: &scene::Object| ObjectShader {
            shared: &shared,
            mesh: &self.meshes[object.shape],
            material: self.scene.shapes[object.shape].material,
            to_eye_space: Mat4::from_translation(-camera.position) * object.transform,
            normals: normal_matrix(&object.transform),
            mirrored: is_mirroring(&object.transform),
        };
        let shaders: Vec<_> = self.scene.objects.iter().map(shader).collect();
        let draws: Vec<_> = shaders.iter().map(|it| Draw::new(it, &it.mesh.triangles)).collect();
        Ok(self.rasterizer.render(target, &draws)?)
    }
}

fn tessellated(form: &Form) -> Cow<'_, Mesh> {
    // The error of a chord goes with the radius over the square of the segments.
    let segments_for = |radii: Vec<f32>| {
        let (largest, total) =
            radii.iter().fold((0f32, 0.0), |(most, sum), it| (most.max(it.abs()), sum + it.abs()));
        let scale = largest.max(total / 64.0);
        radii
            .into_iter()
            .map(move |it| (SEGMENTS[1] * (it.abs() / scale).sqrt()).max(SEGMENTS[0]) as u32)
    };
    let mut mesh = Mesh::default();
    match form {
        Form::Mesh(mesh) | Form::Lines(mesh) | Form::Points(mesh) => return Cow::Borrowed(mesh),
        Form::Spheres(all) => {
            (all.iter().zip(segments_for(all.iter().map(|it| it.radius).collect())))
                .for_each(|(sphere, segments)| mesh.add_sphere(sphere, segments))
        }
        Form::Cones(all) => {
            let radii =
                all.iter().map(|it| it.base_radius.abs().max(it.apex_radius.abs())).collect();
            all.iter()
                .zip(segments_for(radii))
                .for_each(|(cone, segments)| mesh.add_cone(cone, segments));
        }
    }
    Cow::Owned(mesh)
}

struct Shared<'a> {
    camera: &'a Camera,
    to_clip: Mat4,
    palette: &'a Palette<'a>,
    lights: &'a [Light],
    sky: Sky,
}

struct ObjectShader<'a> {
    shared: &'a Shared<'a>,
    mesh: &'a Mesh,
    material: usize,
    /// To the world's axes, with the eye at the origin.
    to_eye_space: Mat4,
    normals: Mat3,
    mirrored: bool,
}

impl Shader for ObjectShader<'_> {
    /// The position from the eye, the normal, the texture coordinates and the colour.
    type Varyings<L: Lanes> = (V3<L>, V3<L>, V2<L>, V4<L>);
    type Outputs<L: Lanes> = V4<L>;

    fn vertex_count(&self) -> usize {
        self.mesh.positions.len()
    }

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertices: Vertices<L>) -> (V4<L>, Self::Varyings<L>) {
        let Mesh { positions, normals, uvs, colors, .. } = self.mesh;
        let position = vertices.load(positions).transform_point(&self.to_eye_space).truncate();
        let normal = vertices.load(normals).transform_vector(&self.normals).normalize();
        let color = if colors.is_empty() { V4::uniform(1.0) } else { vertices.load(colors) };
        (
            position.transform_point(&self.shared.to_clip),
            (position, normal, vertices.load(uvs), color),
        )
    }

    #[inline(always)]
    fn fragment<L: Lanes>(&self, fragments: Fragments<L, Self::Varyings<L>>) -> V4<L> {
        let Shared { camera, palette, lights, sky, .. } = self.shared;
        let (from_eye, normal, uv, color) = fragments.varyings;
        // Down crossed with right is towards the viewer, whichever side that is on.
        let facing = fragments.dy.0.normalize().cross(fragments.dx.0.normalize()).normalize();
        let points = SurfacePoints {
            position: from_eye + camera.position,
            normal: shade::shading_normal(normal, facing).0,
            to_eye: Camera { position: Vec3::ZERO, ..**camera }.toward_eye(from_eye),
            front: fragments.counter_clockwise
                ^ L::Mask::from_bits(if self.mirrored { !0 } else { 0 }),
            uv,
            uv_dx: fragments.dx.2,
            uv_dy: fragments.dy.2,
            uv_axes: shade::uv_axes(
                [fragments.dx.0, fragments.dy.0],
                [fragments.dx.2, fragments.dy.2],
            ),
            color,
        };
        palette.surface(self.material, &points).lit_by(lights, sky, &points).extend(1.0)
    }
}
