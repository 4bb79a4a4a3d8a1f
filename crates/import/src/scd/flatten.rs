//! From an SCD09 file's graph to a scene, with one copy of a node for each path to it.

use super::{Graph, Node};
use crate::plain_material;
use gmath::color::Encoding;
use gmath::glam::{DMat4, DVec4};
use gmath::{Vec3, Window};
use scene::{Field, Form, Object, Scene, Shape, View};
use shade::{Beam, Light, Material, Physical};
use std::collections::HashMap;

const MOST_COPIES: u64 = 10_000_000;
const MOST_LIGHTS: usize = 10_000;

/// Each material of an included mesh makes a copy of it.
const MOST_TRIANGLES: usize = 200_000_000;

pub(super) fn scene(graph: Graph) -> Result<Scene, String> {
    let root = graph.root.ok_or("it has no `Render` statement")?;
    let mut copies = Vec::<u64>::new();
    for node in &graph.nodes {
        let inside = if let Node::Group(instances) = node { &instances[..] } else { &[] };
        copies.push(inside.iter().fold(1, |sum, it| sum.saturating_add(copies[it.node])));
    }
    if copies[root] > MOST_COPIES {
        return Err("its groups expand to more than 10 million instances".into());
    }

    let mut scene =
        Scene { encoding: Encoding::Linear, background: Some(Vec3::ZERO), ..Scene::default() };
    let (mut waiting, mut placed, mut ambient) =
        (vec![(root, DMat4::IDENTITY, None)], Vec::new(), None::<Vec3>);
    while let Some((node, transform, tint)) = waiting.pop() {
        // Files aim lights with matrices that are singular, so only two columns are looked at.
        let (position, axis) =
            (transform.w_axis.truncate().as_vec3(), -transform.z_axis.truncate().as_vec3());
        match graph.nodes[node] {
            Node::Group(ref instances) => {
                waiting.extend(
                    instances
                        .iter()
                        .rev()
                        .map(|it| (it.node, transform * it.transform, it.color.or(tint))),
                );
            }
            Node::Shape(..) => placed.push((node, transform, tint)),
            Node::Light { code, color, falloff, exponent } => {
                let point = |beam| Light::Point { position, color, falloff, beam };
                match code.map(|code| code - f64::from(graph.is_stanford)) {
                    Some(0.0) => scene.lights.push(Light::Directional { direction: axis, color }),
                    Some(1.0) => scene.lights.push(point(Beam::Everywhere)),
                    Some(2.0) => scene.lights.push(point(Beam::Cosine { axis, exponent })),
                    _ => {
                        ambient =
                            Some(color + ambient.filter(|_| graph.is_stanford).unwrap_or_default())
                    }
                }
                if scene.lights.len() > MOST_LIGHTS {
                    return Err(format!("it has more than {MOST_LIGHTS} lights"));
                }
            }
            Node::Camera {
                lens,
                window: window @ Window { left, right, bottom, top },
                distance,
                far,
            } => {
                let width = (512.0 * (right - left) / (top - bottom)).round().clamp(1.0, 16_384.0);
                scene.views = vec![View {
                    name: String::new(),
                    eye: position,
                    target: position + axis.normalize_or_zero() * position.length().max(1.0),
                    up: transform.y_axis.truncate().as_vec3(),
                    field: Field::Window(lens, window),
                    near: 0.1 * distance,
                    far,
                    size: [width as u32, 512],
                }];
            }
        }
    }
    scene.lights.extend(ambient.map(Light::ambient));

    let (mut shapes, mut forms) = (HashMap::new(), Vec::new());
    for (node, transform, tint) in placed {
        let Node::Shape(form, material) = graph.nodes[node] else { continue };
        // With no lights it is one of the course's drawings, whose instances have the colours.
        let tint = tint.filter(|_| scene.lights.is_empty() && material.is_none());
        let shape = *shapes
            .entry((node, tint.map(|it| it.to_array().map(f32::to_bits))))
            .or_insert_with(|| {
                scene.materials.push(match (material, tint) {
                    (Some(material), _) => material.into(),
                    (None, Some(tint)) => Physical::new(tint, 0.0, 0.5).into(),
                    (None, None) if scene.lights.is_empty() => plain_material(false),
                    (None, None) => Material::matte(Vec3::ZERO).into(),
                });
                forms.push(&graph.forms[form]);
                forms.len() - 1
            });
        let affine = transform * transform.w_axis.w.recip();
        if !affine.row(3).abs_diff_eq(DVec4::W, 1e-9) || !affine.as_mat4().is_finite() {
            return Err(
                "a shape is placed by a matrix that is too large, or whose last row is not 0 0 0 1"
                    .into(),
            );
        }
        scene.objects.push(Object::new(shape, affine.as_mat4()));
    }
    if forms.iter().map(|it| it.primitive_count()).sum::<usize>() > MOST_TRIANGLES {
        return Err("its meshes have more than 200 million triangles".into());
    }
    let copy = |(material, form): (usize, &Form)| Shape {
        form: form.clone(),
        material,
        numbers: Vec::new(),
    };
    scene.shapes = forms.into_iter().enumerate().map(copy).collect();
    Ok(scene)
}
