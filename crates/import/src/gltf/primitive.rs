//! The triangles, lines or points of one primitive.

use super::accessor::Scalar;
use super::compression::Draco;
use super::document::Document;
use super::schema::{Attributes, Primitive, Whole};
use gmath::{Bounds, Vec3, Vec4};
use mesh::{Mesh, finite_bounds};
use scene::{Deformation, Form, Morph};
use std::ops::Range;

/// What decides how a primitive is read.
pub(super) struct Request<'a> {
    pub(super) primitive: &'a Primitive,
    /// The sets of texture coordinates that its material takes for the first and the second.
    pub(super) uv_sets: [Option<usize>; 2],
    pub(super) has_normal_map: bool,
    pub(super) is_skinned: bool,
}

pub(super) struct Decoded {
    pub(super) form: Form,
    /// With its targets and influences.
    pub(super) deformation: Option<Box<Deformation>>,
    /// The triangles that had a corner that is not finite.
    pub(super) collapsed: usize,
    /// Those of its vertices, if they were found along the way.
    pub(super) bounds: Option<Bounds>,
}

/// The vertices that a primitive uses. Many often share one long list.
struct Vertices<'a> {
    document: &'a Document<'a>,
    attributes: &'a Attributes,
    draco: Option<&'a Draco<'a>>,
    range: Range<usize>,
}

impl Vertices<'_> {
    /// Empty if it has no such attribute.
    fn get<S: Scalar, T: bytemuck::Pod>(&self, name: &str) -> Result<Vec<T>, String> {
        let Some(&index) = self.attributes.get(name) else { return Ok(Vec::new()) };
        let normalized = index.within(&self.document.root.accessors, "accessors")?.normalized;
        let compressed =
            self.draco.and_then(|it| it.elements::<S, T>(name, normalized, self.range.clone()));
        compressed.unwrap_or_else(|| self.document.elements::<S, T>(index, self.range.clone()))
    }

    fn floats<T: bytemuck::Pod>(&self, name: &str) -> Result<Vec<T>, String> {
        self.get::<f32, T>(name)
    }

    fn mesh(&self, request: &Request) -> Result<Mesh, String> {
        let uvs = |set: Option<usize>| {
            set.map_or(Ok(Vec::new()), |it| self.floats(&format!("TEXCOORD_{it}")))
        };
        let normals: Vec<Vec3> = self.floats("NORMAL")?;
        let wants_tangents = request.has_normal_map && !normals.is_empty();
        Ok(Mesh {
            positions: self.floats("POSITION")?,
            normals,
            tangents: if wants_tangents { self.floats::<Vec4>("TANGENT")? } else { Vec::new() },
            uvs: uvs(request.uv_sets[0].or(Some(0)))?,
            second_uvs: uvs(request.uv_sets[1])?,
            colors: self.floats("COLOR_0")?,
            triangles: Vec::new(),
        })
    }

    fn deformation(&self, request: &Request) -> Result<Option<Box<Deformation>>, String> {
        if !request.is_skinned && request.primitive.targets.is_empty() {
            return Ok(None);
        }
        let mut deformation = Box::<Deformation>::default();
        for attributes in &request.primitive.targets {
            let target = Vertices { attributes, draco: None, range: self.range.clone(), ..*self };
            deformation.targets.push(Morph {
                positions: target.floats("POSITION")?,
                normals: target.floats("NORMAL")?,
                tangents: target.floats("TANGENT")?,
            });
        }
        for set in (0..).take_while(|_| request.is_skinned) {
            let joints = self.get::<u32, [u32; 4]>(&format!("JOINTS_{set}"))?;
            let weights = self.floats::<[f32; 4]>(&format!("WEIGHTS_{set}"))?;
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            deformation.influences.push(joints.into_iter().zip(weights).collect());
        }
        Ok(Some(deformation))
    }
}

impl Document<'_> {
    pub(super) fn primitive(&self, request: &Request) -> Result<Decoded, String> {
        let Primitive { attributes, indices, mode, extensions, .. } = request.primitive;
        let draco = extensions.get("KHR_draco_mesh_compression");
        let draco = draco.map(|about| Draco::decode(self, about)).transpose()?;
        let stated = attributes.get("POSITION").map_or(Ok(0), |&it| self.count(it))?;
        let count = draco.as_ref().map_or(stated, Draco::vertex_count);
        let mut indices = match (&draco, indices) {
            _ if stated == 0 => Vec::new(),
            (Some(draco), _) => draco.indices(),
            (_, Some(indices)) => self.numbers(*indices)?,
            _ => self.spend(count, 4).map(|()| (0..count as u32).collect())?,
        };
        let (least, most) =
            indices.iter().fold((u32::MAX, 0), |(low, high), &it| (it.min(low), it.max(high)));
        let range = if indices.is_empty() { 0..0 } else { least as usize..most as usize + 1 };
        if range.end > count {
            return Err(format!("it uses vertex {most}, but has {count}"));
        } else if range.start > 0 {
            indices.iter_mut().for_each(|index| *index -= least);
        }
        let vertices = Vertices { document: self, attributes, draco: draco.as_ref(), range };
        let (mut mesh, mut deformation) = (vertices.mesh(request)?, vertices.deformation(request)?);

        let bounds = finite_bounds(&mesh.positions);
        let mode = mode.filter(|_| draco.is_none()).map_or(4, |Whole(mode)| mode);
        let (form, kept, collapsed) = if mode < 4 {
            let vertices = loose(mode, indices);
            self.spend(vertices.len(), 16)?;
            let form = if mode == 0 { Form::Points } else { Form::Lines };
            (form(mesh.picked(&vertices)), Some(vertices), 0)
        } else {
            mesh.triangles = triangles(mode, indices)?;
            let collapsed = if bounds.is_some() { 0 } else { mesh.collapse_non_finite() };
            let kept = mesh.drop_unused_vertices();
            (Form::Mesh(mesh), kept, collapsed)
        };
        let bounds = bounds.filter(|_| kept.is_none() && deformation.is_none());
        if let (Some(deformation), Some(kept)) = (&mut deformation, kept) {
            self.spend(kept.len(), 36 * deformation.targets.len())?;
            deformation.pick_vertices(&kept);
        }
        Ok(Decoded { form, deformation, collapsed, bounds })
    }
}

/// The vertex of each point, or the two of each line.
fn loose(mode: usize, mut indices: Vec<u32>) -> Vec<u32> {
    match mode {
        0 => indices,
        1 => indices.as_chunks::<2>().0.as_flattened().to_vec(),
        _ => {
            indices.extend(indices.first().copied().filter(|_| mode == 2));
            indices.windows(2).flatten().copied().collect()
        }
    }
}

fn triangles(mode: usize, mut indices: Vec<u32>) -> Result<Vec<[u32; 3]>, String> {
    let windows = indices.array_windows::<3>();
    Ok(match mode {
        4 => {
            indices.truncate(indices.len() / 3 * 3);
            indices.shrink_to_fit();
            bytemuck::cast_vec(indices)
        }
        5 => windows.enumerate().map(|(i, it)| [it[0], it[1 + i % 2], it[2 - i % 2]]).collect(),
        6 => windows.map(|it| [it[1], it[2], indices[0]]).collect(),
        _ => return Err(format!("{mode} is not a mode")),
    })
}
