//! The shapes that nodes use, and the objects that place them.

use super::document::Document;
use super::nodes::Tree;
use super::primitive::{Decoded, Request};
use super::schema::{Node, Whole};
use crate::textures::Wanted;
use gmath::{Bounds, Mat4, Quat, Vec3, Vec4};
use rayon::prelude::*;
use scene::{Deformation, Object, Scene, Shape};
use shade::Map;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// Small files can name the same data over and over, so what they unfold to has limits.
const MOST_OBJECTS: usize = 10_000_000;
const MOST_CORNERS: usize = 600_000_000;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// A shape that is yet to be read.
struct Plan<'a> {
    request: Request<'a>,
    /// Its mesh, and its place there.
    place: (Whole, usize),
    material: usize,
    /// The first node that uses it.
    node: usize,
}

/// What is left to do or to say once the objects are there.
pub(super) struct Remainder {
    pub(super) images: Wanted<Whole>,
    pub(super) causes: Vec<String>,
    pub(super) collapsed: usize,
    /// For each shape.
    pub(super) bounds: Vec<Option<Bounds>>,
}

impl Document<'_> {
    /// Adds objects for `Scene::pose` to put in place, with their shapes, materials and skins.
    pub(super) fn add_objects(&self, tree: &Tree, scene: &mut Scene) -> Result<Remainder, String> {
        let mut rest = Remainder {
            images: Wanted::new(),
            causes: Vec::new(),
            collapsed: 0,
            bounds: Vec::new(),
        };
        let (mut plans, mut placements, mut objects) = (Vec::new(), Vec::new(), 0usize);
        let (mut shared, mut materials, mut skins) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for (place, &(index, _)) in tree.nodes[..tree.shown].iter().enumerate() {
            let node = &self.root.nodes[index];
            let Some(mesh) = node.mesh else { continue };
            let primitives = &self.root.meshes[mesh.0].primitives;
            let skin = node
                .skin
                .filter(|_| primitives.iter().any(|it| it.attributes.contains_key("JOINTS_0")));
            if let Some(skin) = skin {
                if let Entry::Vacant(new) = skins.entry(skin) {
                    new.insert(scene.rig.skins.len());
                    scene.rig.skins.push(self.skin(skin, tree)?);
                }
                scene.rig.nodes[place].skin = Some(skins[&skin]);
            }
            // Each node has weights of its own.
            let owner = primitives.iter().any(|it| !it.targets.is_empty()).then_some(place);
            let first = *shared.entry((mesh, skin, owner)).or_insert(plans.len());
            let is_new = first == plans.len();
            for (i, primitive) in primitives.iter().enumerate().take_while(|_| is_new) {
                let (material, uv_sets) = match materials.entry(primitive.material) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let (material, sets) =
                            self.material(*new.key(), &mut rest.images, &mut rest.causes)?;
                        scene.materials.push(material);
                        *new.insert((scene.materials.len() - 1, sets))
                    }
                };
                let has_normal_map = (scene.materials[material].maps.iter())
                    .any(|it| matches!(it.0, Map::Normal | Map::ClearcoatNormal));
                let request =
                    Request { primitive, uv_sets, has_normal_map, is_skinned: skin.is_some() };
                plans.push(Plan { request, place: (mesh, i), material, node: place });
            }
            let copies = self.copy_count(node)?;
            objects = objects.saturating_add(copies.saturating_mul(primitives.len().max(1)));
            if objects > MOST_OBJECTS {
                return Err(format!("it places more than {MOST_OBJECTS} primitives"));
            }
            placements.push((place, node, first..first + primitives.len()));
        }
        self.add_shapes(&plans, scene, &mut rest)?;

        let is_instanced = placements.iter().any(|it| it.1.extensions.get(INSTANCING).is_some());
        scene.objects.reserve_exact(objects);
        for (place, node, shapes) in placements {
            let copies = if is_instanced { self.copies(node)? } else { Vec::new() };
            for offset in if is_instanced { &copies[..] } else { &[Mat4::IDENTITY] } {
                let object = |shape| Object { shape, transform: Mat4::IDENTITY, node: Some(place) };
                scene.objects.extend(shapes.clone().map(object));
                scene
                    .rig
                    .offsets
                    .resize(if is_instanced { scene.objects.len() } else { 0 }, *offset);
            }
        }
        Ok(rest)
    }

    fn add_shapes(
        &self,
        plans: &[Plan],
        scene: &mut Scene,
        rest: &mut Remainder,
    ) -> Result<(), String> {
        let corners = |plan: &Plan| {
            let primitive = plan.request.primitive;
            self.count(primitive.indices.or_else(|| primitive.attributes.get("POSITION").copied())?)
                .ok()
        };
        if plans.iter().filter_map(corners).fold(0, usize::saturating_add) > MOST_CORNERS {
            return Err(format!("it has more than {} triangles", MOST_CORNERS / 3));
        }
        let decoded =
            Vec::from_par_iter(plans.par_iter().map(|plan| self.primitive(&plan.request)));
        scene.shapes.reserve_exact(plans.len());
        for (&Plan { place: (mesh, i), material, node, .. }, result) in plans.iter().zip(decoded) {
            let Decoded { form, deformation, collapsed, bounds } =
                result.map_err(|cause| format!("meshes[{mesh}].primitives[{i}]: {cause}"))?;
            let shape = scene.shapes.len();
            scene.rig.deformations.extend(deformation.map(|it| Deformation { shape, node, ..*it }));
            scene.shapes.push(Shape { form, material, numbers: Vec::new() });
            rest.collapsed += collapsed;
            rest.bounds.push(bounds);
        }
        Ok(())
    }

    fn copy_attributes(node: &Node) -> [Option<Whole>; 3] {
        let attributes = &node.extensions[INSTANCING]["attributes"];
        ["TRANSLATION", "ROTATION", "SCALE"].map(|name| Whole::of(&attributes[name]))
    }

    fn copy_count(&self, node: &Node) -> Result<usize, String> {
        let mut accessors = Self::copy_attributes(node).into_iter().flatten();
        accessors.try_fold(1, |most, it| Ok(self.count(it)?.max(most)))
    }

    /// Where within a node it has copies of its mesh.
    fn copies(&self, node: &Node) -> Result<Vec<Mat4>, String> {
        let ([moves, turns, scales], count) = (Self::copy_attributes(node), self.copy_count(node)?);
        self.spend(count, size_of::<Object>())?;
        let [moves, scales] =
            [moves, scales].map(|it| it.map_or(Ok(Vec::new()), |it| self.all::<Vec3>(it)));
        let (moves, scales) = (moves?, scales?);
        let turns = turns.map_or(Ok(Vec::new()), |it| self.all::<Vec4>(it))?;
        let copy = |i: usize| {
            Mat4::from_scale_rotation_translation(
                *scales.get(i).unwrap_or(&Vec3::ONE),
                Quat::from_vec4(
                    turns
                        .get(i)
                        .and_then(|it| it.as_dvec4().try_normalize())
                        .map_or(Vec4::W, |it| it.as_vec4()),
                ),
                *moves.get(i).unwrap_or(&Vec3::ZERO),
            )
        };
        Ok((0..count).map(copy).collect())
    }
}
