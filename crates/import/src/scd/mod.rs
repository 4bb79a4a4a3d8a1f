//! SCD09, the scene format of UC Berkeley's CS184, and the dialect of Stanford's CS148.

mod expression;
mod flatten;
mod syntax;

use crate::folder::Folder;
use crate::text::{self, quoted};
use crate::{Error, obj};
use gmath::glam::{DMat4, DVec4};
use gmath::{DVec3, Lens, Sphere, Vec3, Window};
use scene::{Form, Scene};
use shade::{Falloff, Highlight, Material};
use std::collections::HashMap;
use std::path::Path;
use syntax::{Fault, List};

/// A material's numbers, as Berkeley and as Stanford name them.
const MATERIAL_KEYS: [[&str; 7]; 2] =
    [["ka", "kd", "ks", "ksp", "ksm", "kt", "ktn"], ["ma", "ml", "ms", "msp", "msm", "mt", "mtn"]];

const MOST_WARNINGS: usize = 100;

enum Node {
    /// A place in the forms, and the material.
    Shape(usize, Option<Material>),
    Light {
        code: Option<f64>,
        color: Vec3,
        falloff: Falloff,
        exponent: f32,
    },
    Camera {
        lens: Lens,
        window: Window,
        distance: f32,
        far: f32,
    },
    Group(Vec<Instance>),
}

struct Instance {
    /// Always an earlier one.
    node: usize,
    transform: DMat4,
    color: Option<Vec3>,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    forms: Vec<Form>,
    root: Option<usize>,
    is_stanford: bool,
}

pub(crate) fn read(
    source: &str,
    path: &Path,
    folder: &Folder,
    warnings: &mut Vec<Error>,
) -> Result<Scene, Error> {
    let located = |(place, cause): Fault| Error::at(path, text::line_of(source, place), cause);
    let (graph, names, materials, included, notes) = Default::default();
    let (mut reader, mut rest) =
        (Reader { graph, folder, names, materials, included, notes }, source);
    while let Some(statement) = syntax::statement(&mut rest).map_err(located)? {
        reader.statement(&statement).map_err(located)?;
    }
    let left_out = reader.notes.len().saturating_sub(MOST_WARNINGS);
    warnings.extend(reader.notes.into_iter().take(MOST_WARNINGS).map(located));
    warnings
        .extend((left_out > 0).then(|| Error::new(path, format!("it has {left_out} more faults"))));
    flatten::scene(reader.graph).map_err(|cause| Error::new(path, cause))
}

struct Reader<'a> {
    graph: Graph,
    folder: &'a Folder<'a>,
    names: HashMap<&'a str, usize>,
    materials: HashMap<&'a str, Material>,
    /// The form of each file that has been read.
    included: HashMap<&'a str, usize>,
    /// What the course's loader reports and passes over.
    notes: Vec<Fault<'a>>,
}

impl<'a> Reader<'a> {
    fn statement(&mut self, statement: &List<'a>) -> Result<(), Fault<'a>> {
        let keyword = statement.keyword;
        let known: &[&str] = match keyword {
            "Material" => &[&["color"], MATERIAL_KEYS.as_flattened()].concat(),
            "Sphere" => &["radius", "material"],
            "Include" => &["material"],
            "Light" => &["type", "color", "falloff", "deaddistance", "angularfalloff"],
            "Camera" => &["perspective", "l", "r", "b", "t", "n", "f"],
            "G" => &["I"],
            "Render" => &[],
            _ => {
                self.notes.push((
                    keyword,
                    format!(
                        "{} is no statement, and is left out; letter case matters",
                        quoted(keyword)
                    ),
                ));
                return Ok(());
            }
        };
        self.note_unknown(statement, known);
        let &name =
            statement.words.first().ok_or((keyword, format!("`{keyword}` needs a name")))?;
        let node = match keyword {
            "Render" => {
                self.graph.root = Some(
                    *self
                        .names
                        .get(name)
                        .ok_or((name, format!("there is no {} to render", quoted(name))))?,
                );
                return Ok(());
            }
            "Material" if !self.materials.contains_key(name) => {
                let material = self.material(statement);
                self.materials.insert(name, material);
                return Ok(());
            }
            _ if keyword == "Material" || self.names.contains_key(name) => {
                self.notes
                    .push((name, format!("{} is defined twice; the first stays", quoted(name))));
                return Ok(());
            }
            "Sphere" => {
                let [radius] = self.numbers(statement, "radius").unwrap_or([1.0]);
                self.graph.forms.push(Form::Spheres(vec![Sphere { center: Vec3::ZERO, radius }]));
                Node::Shape(self.graph.forms.len() - 1, self.named_material(statement))
            }
            "Include" => self.include(statement)?,
            "Light" => self.light(statement),
            "Camera" => self.camera(statement)?,
            _ => self.group(name, statement)?,
        };
        self.names.insert(name, self.graph.nodes.len());
        self.graph.nodes.push(node);
        Ok(())
    }

    fn note_unknown(&mut self, owner: &List<'a>, known: &[&str]) {
        for List { keyword, .. } in owner.lists.iter().filter(|it| !known.contains(&it.keyword)) {
            self.notes.push((
                keyword,
                format!("`{}` has no {}; it is left out", owner.keyword, quoted(keyword)),
            ));
        }
    }

    fn note_short(&mut self, list: &List<'a>) {
        self.notes.push((
            list.keyword,
            format!("`{}` has too few numbers; it is left out", list.keyword),
        ));
    }

    /// Those of the last attribute of this name that has enough.
    fn numbers<const N: usize>(&mut self, owner: &List<'a>, name: &str) -> Option<[f32; N]> {
        owner.lists.iter().filter(|it| it.keyword == name).fold(None, |earlier, attribute| {
            let own = attribute.numbers.first_chunk().map(|all: &[f64; N]| all.map(|it| it as f32));
            if own.is_none() {
                self.note_short(attribute);
            }
            own.or(earlier)
        })
    }

    fn number(&mut self, owner: &List<'a>, name: &str, default: f32) -> f32 {
        self.numbers(owner, name).map_or(default, |[value]| value)
    }

    fn material(&mut self, statement: &List<'a>) -> Material {
        let is_stanford = statement.lists.iter().any(|it| MATERIAL_KEYS[1].contains(&it.keyword));
        self.graph.is_stanford |= is_stanford;
        let [ambient, diffuse, specular, exponent, metalness, transmission, ior] =
            MATERIAL_KEYS[usize::from(is_stanford)].map(|key| self.number(statement, key, 0.0));
        Material {
            ambient,
            diffuse,
            specular,
            highlight: Highlight::Phong(exponent),
            metalness,
            mirror: specular * (1.0 - transmission).max(0.0),
            transmission: Vec3::splat(transmission),
            ior: if ior > 0.0 { ior } else { 1.0 },
            ..Material::matte(self.numbers(statement, "color").unwrap_or_default().into())
        }
    }

    fn named_material(&mut self, owner: &List<'a>) -> Option<Material> {
        let attribute = owner.lists.iter().rfind(|it| it.keyword == "material")?;
        let name = attribute.words.first().copied().unwrap_or_default();
        let material = self.materials.get(name).copied();
        if material.is_none() {
            self.notes.push((attribute.keyword, format!("there is no material {}", quoted(name))));
        }
        material
    }

    fn include(&mut self, statement: &List<'a>) -> Result<Node, Fault<'a>> {
        let &file = statement
            .words
            .get(1)
            .ok_or((statement.keyword, "`Include` needs a file name".into()))?;
        if !self.included.contains_key(file) {
            let mesh = self.folder.open(file).and_then(|(path, source)| {
                obj::read_faces(source, &path).map_err(|it| it.to_string())
            });
            let mesh = mesh.unwrap_or_else(|cause| {
                self.notes.push((file, format!("{cause}; drawn without that mesh")));
                Default::default()
            });
            self.included.insert(file, self.graph.forms.len());
            self.graph.forms.push(Form::Mesh(mesh));
        }
        Ok(Node::Shape(self.included[file], self.named_material(statement)))
    }

    fn light(&mut self, statement: &List<'a>) -> Node {
        let code = self.numbers(statement, "type").map(|[code]| f64::from(code).trunc());
        if code.is_some_and(|it| !(0.0..=3.0).contains(&it)) {
            self.notes.push((
                statement.keyword,
                "a light's type must be 0 to 3; this one counts as ambient".into(),
            ));
        }
        Node::Light {
            code,
            color: self.numbers(statement, "color").unwrap_or_default().into(),
            falloff: Falloff {
                range: f32::INFINITY,
                exponent: self.number(statement, "falloff", 0.0),
                dead_distance: self.number(statement, "deaddistance", 0.1),
            },
            exponent: self.number(statement, "angularfalloff", 0.0),
        }
    }

    fn camera(&mut self, statement: &List<'a>) -> Result<Node, Fault<'a>> {
        let [left, right, bottom, top, distance, far, perspective] = [
            ("l", -0.33),
            ("r", 0.33),
            ("b", -0.33),
            ("t", 0.33),
            ("n", 1.0),
            ("f", f32::INFINITY),
            ("perspective", 1.0),
        ]
        .map(|(name, default)| self.number(statement, name, default));
        let (lens, scale) = if perspective == 0.0 {
            (Lens::Orthographic, 1.0)
        } else {
            (Lens::Perspective, distance.abs())
        };
        let [left, right, bottom, top] = [left, right, bottom, top].map(|edge| edge / scale);
        if ![right - left, top - bottom].iter().all(|&span| span > 0.0 && span.is_finite()) {
            return Err((
                statement.keyword,
                "a camera needs `l` below `r`, `b` below `t`, and an `n` that is not 0".into(),
            ));
        }
        Ok(Node::Camera {
            lens,
            window: Window { left, right, bottom, top },
            distance: distance.abs(),
            far: far.abs(),
        })
    }

    fn group(&mut self, name: &str, statement: &List<'a>) -> Result<Node, Fault<'a>> {
        let mut instances = Vec::new();
        for instance in statement.lists.iter().filter(|it| it.keyword == "I") {
            let &target = instance
                .words
                .get(1)
                .ok_or((instance.keyword, "`I` needs a label and a node".into()))?;
            if target == name {
                return Err((target, format!("group {} holds itself", quoted(name))));
            }
            let Some(&node) = self.names.get(target) else {
                self.notes.push((
                    target,
                    format!("there is no node {}; its instance is left out", quoted(target)),
                ));
                continue;
            };
            self.note_unknown(instance, &["T", "S", "R", "Xform", "color", "lod"]);
            let mut transform = DMat4::IDENTITY;
            for step in
                instance.lists.iter().filter(|it| ["T", "S", "R", "Xform"].contains(&it.keyword))
            {
                match matrix(step) {
                    Some(matrix) if matrix.is_finite() => transform = matrix * transform,
                    Some(_) => {
                        return Err((
                            step.keyword,
                            format!("`{}` has a number that is not finite", step.keyword),
                        ));
                    }
                    None => self.note_short(step),
                }
            }
            instances.push(Instance {
                node,
                transform,
                color: self.numbers(instance, "color").map(Vec3::from),
            });
        }
        Ok(Node::Group(instances))
    }
}

fn matrix(step: &List) -> Option<DMat4> {
    let turn = |axis: DVec3, degrees: f64| {
        let (sin, cos) = libm::sincos(degrees.to_radians() / 2.0);
        let axis = axis.try_normalize().unwrap_or(DVec3::Z);
        DMat4::from_quat(gmath::glam::DQuat::from_vec4((axis * sin).extend(cos)))
    };
    Some(match (step.keyword, &step.numbers[..]) {
        ("T", &[x, y, ref rest @ ..]) => {
            DMat4::from_translation(DVec3::new(x, y, rest.first().copied().unwrap_or(0.0)))
        }
        ("S", &[x, y, ref rest @ ..]) => {
            DMat4::from_diagonal(DVec4::new(x, y, rest.first().copied().unwrap_or(1.0), 1.0))
        }
        ("R", &[angle, x, y, z, ..]) => turn(DVec3::new(x, y, z), angle),
        ("R", &[angle, ..]) => turn(DVec3::Z, angle),
        ("Xform", all) if all.len() >= 16 => DMat4::from_cols_slice(all).transpose(),
        ("Xform", &[a, b, c, d, e, f, g, h, i, ..]) => DMat4::from_cols(
            DVec4::new(a, d, 0.0, g),
            DVec4::new(b, e, 0.0, h),
            DVec4::Z,
            DVec4::new(c, f, 0.0, i),
        ),
        _ => return None,
    })
}
