//! The tree of nodes, and the cameras and lights that hang from it.

use super::document::Document;
use super::schema::{self, Whole, number, numbers};
use gmath::glam::{DMat4, DQuat, DVec4};
use gmath::{DVec3, Lens, Vec3, Window};
use scene::{Field, Node, Scene, Stance, View};
use serde_json::Value;
use shade::{Beam, Falloff, Light};

const LIGHTS: &str = "KHR_lights_punctual";
const MOST_LIGHTS: usize = 10_000;

/// The nodes in the order of the rig: depth first, and those of the scene before the others.
pub(super) struct Tree {
    /// Each one's index in the file, and its parent's place here.
    pub(super) nodes: Vec<(usize, Option<usize>)>,
    /// How many are in the scene.
    pub(super) shown: usize,
    /// For each index in the file, its place here.
    pub(super) places: Vec<usize>,
}

impl Document<'_> {
    /// `chosen` is a scene's name or number.
    pub(super) fn tree(&self, chosen: Option<&str>) -> Result<Tree, String> {
        let (nodes, scenes) = (&self.root.nodes, &self.root.scenes);
        let mut has_parent = vec![false; nodes.len()];
        for child in nodes.iter().flat_map(|node| &node.children) {
            child.within(nodes, "nodes")?;
            has_parent[child.0] = true;
        }
        let orphans = Vec::from_iter((0..nodes.len()).filter(|&it| !has_parent[it]).map(Whole));
        let roots = match chosen {
            Some(name) => {
                let named = scenes.iter().find(|it| it.name.as_deref() == Some(name));
                let found = named.or_else(|| scenes.get(name.parse::<usize>().ok()?));
                &found.ok_or_else(|| format!("it has no scene `{name}`"))?.nodes
            }
            None if scenes.is_empty() => &orphans,
            None => &self.root.scene.within(scenes, "scenes")?.nodes,
        };
        let mut tree = Tree { nodes: Vec::new(), shown: 0, places: vec![usize::MAX; nodes.len()] };
        let fault = |index| format!("nodes[{index}] is in a cycle, or has two parents");
        for (starts, is_shown) in [(roots, true), (&orphans, false)] {
            let mut waiting = Vec::from_iter(starts.iter().rev().map(|&it| (it, None)));
            while let Some((index, parent)) = waiting.pop() {
                let node = index.within(nodes, "nodes")?;
                if tree.places[index.0] == usize::MAX {
                    tree.places[index.0] = tree.nodes.len();
                    waiting
                        .extend(node.children.iter().rev().map(|&it| (it, Some(tree.nodes.len()))));
                    tree.nodes.push((index.0, parent));
                } else if is_shown {
                    return Err(fault(index.0));
                }
            }
            tree.shown = if is_shown { tree.nodes.len() } else { tree.shown };
        }
        tree.places.iter().position(|&it| it == usize::MAX).map(fault).map_or(Ok(tree), Err)
    }

    /// Adds all nodes, and the scene's cameras and lights, for `Scene::pose` to put in place.
    pub(super) fn add_nodes(&self, tree: &Tree, scene: &mut Scene) -> Result<(), String> {
        scene.rig.nodes.reserve_exact(tree.nodes.len());
        for (place, &(index, parent)) in tree.nodes.iter().enumerate() {
            let node = &self.root.nodes[index];
            let mesh = node.mesh.map(|it| it.within(&self.root.meshes, "meshes")).transpose()?;
            let name = node.name.as_ref().or(mesh.and_then(|it| it.name.as_ref()));
            let (name, stance) = (name.cloned().unwrap_or_default(), stance(node, mesh));
            if let Some(camera) = node.camera.filter(|_| place < tree.shown) {
                let own = view(camera.within(&self.root.cameras, "cameras")?, &name);
                scene.views.push(own.ok_or_else(|| format!("cameras[{camera}] takes in no view"))?);
                scene.rig.views.push(place);
            }
            if let Some(index) =
                Whole::of(&node.extensions[LIGHTS]["light"]).filter(|_| place < tree.shown)
            {
                let all = self.root.extensions[LIGHTS]["lights"]
                    .as_array()
                    .map_or(&[][..], Vec::as_slice);
                scene.rig.lights.push((place, light(index.within(all, "lights")?)));
            }
            scene.rig.nodes.push(Node { name, parent, stance, skin: None });
        }
        if scene.rig.lights.len() > MOST_LIGHTS {
            return Err(format!("it has more than {MOST_LIGHTS} lights"));
        }
        scene.lights = scene.rig.lights.iter().map(|it| it.1).collect();
        Ok(())
    }
}

fn stance(node: &schema::Node, mesh: Option<&schema::Mesh>) -> Stance {
    let weights = mesh.filter(|_| node.weights.is_empty()).map_or(&node.weights, |it| &it.weights);
    Stance {
        translation: node.translation.into(),
        rotation: DQuat::from_vec4(DVec4::from(node.rotation).normalize_or(DVec4::W)),
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        // Exporters write the identity on nodes that they then animate.
        matrix: (node.matrix.as_deref().map(DMat4::from_cols_array))
            .filter(|it| *it != DMat4::IDENTITY)
            .map(Box::new),
        weights: weights.to_vec(),
    }
}

fn view(camera: &Value, node_name: &str) -> Option<View> {
    let (lens, about, top, aspect) = if camera["type"] == "orthographic" {
        let about = &camera["orthographic"];
        let [right, top] = ["xmag", "ymag"].map(|key| number(&about[key], 0.0).abs());
        (Lens::Orthographic, about, top, right / top)
    } else {
        let about = &camera["perspective"];
        let top = libm::tanf(number(&about["yfov"], 0.0).min(3.1) / 2.0);
        (Lens::Perspective, about, top, number(&about["aspectRatio"], 1.0))
    };
    let aspect = if aspect > 0.0 { aspect.clamp(1.0 / 32.0, 32.0) } else { 1.0 };
    let name = Some(node_name).filter(|it| !it.is_empty()).or(camera["name"].as_str());
    let window = Window { left: -top * aspect, right: top * aspect, bottom: -top, top };
    (top > 0.0).then(|| View {
        name: name.unwrap_or_default().into(),
        eye: Vec3::ZERO,
        target: Vec3::NEG_Z,
        up: Vec3::Y,
        field: Field::Window(lens, window),
        near: number(&about["znear"], 0.0).max(0.0),
        far: Some(number(&about["zfar"], 0.0)).filter(|&it| it > 0.0).unwrap_or(f32::INFINITY),
        size: [(512.0 * aspect).round() as u32, 512],
    })
}

fn light(json: &Value) -> Light {
    let color = Vec3::from(numbers(&json["color"], 1.0)) * number(&json["intensity"], 1.0);
    let (color, spot) = (color.max(Vec3::ZERO), &json["spot"]);
    let beam = match json["type"].as_str() {
        Some("directional") => return Light::Directional { direction: Vec3::NEG_Z, color },
        Some("spot") => Beam::cone(
            Vec3::NEG_Z,
            number(&spot["innerConeAngle"], 0.0),
            number(&spot["outerConeAngle"], std::f32::consts::FRAC_PI_4),
        ),
        _ => Beam::Everywhere,
    };
    let range = Some(number(&json["range"], 0.0)).filter(|&it| it > 0.0).unwrap_or(f32::INFINITY);
    let falloff = Falloff { range, ..Falloff::INVERSE_SQUARE };
    Light::Point { position: Vec3::ZERO, color, falloff, beam }
}
