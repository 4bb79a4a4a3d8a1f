use super::pose::Pose;
use super::{Document, Ignored};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gmath::DVec3;
use gmath::glam::{DVec2, DVec4};
use mesh::Mesh;

impl Document<'_> {
    /// A primitive's triangles, if it has any, with the texture coordinates that its material uses.
    pub(super) fn mesh(
        &self,
        primitive: &Primitive,
        pose: &Pose,
        ignored: &mut Ignored,
    ) -> Result<Option<Mesh>, String> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let (
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)),
            Some(positions),
        ) = (primitive.mode, attribute(Semantic::Positions))
        else {
            ignored.insert("points and lines".into());
            return Ok(None);
        };
        let (uv_set, uv_transform) =
            self.uv_mapping(primitive.material.map_or(usize::MAX, |it| it.value()));
        let mut mesh = Mesh {
            positions: self.elements(positions, |it| DVec3::from(it).as_vec3())?,
            ..Mesh::default()
        };
        if let Some(normals) = attribute(Semantic::Normals) {
            mesh.normals = self.elements(normals, |it| DVec3::from(it).as_vec3())?;
        }
        if let Some(uvs) = attribute(Semantic::TexCoords(uv_set)) {
            mesh.uvs =
                self.elements(uvs, |it| uv_transform.transform_point2(DVec2::from(it)).as_vec2())?;
        }
        if let Some(colors) = attribute(Semantic::Colors(0)) {
            mesh.colors = self.elements(colors, |it| DVec4::from(it).as_vec4())?;
        }
        self.apply(pose, primitive, &mut mesh)?;
        let count = mesh.positions.len();
        let indices = match primitive.indices {
            Some(indices) => self.elements(indices, |[index]| index as u32)?,
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            return Err(format!("it uses vertex {index}, but has {count}"));
        }
        let windows = indices.array_windows::<3>();
        mesh.triangles = match mode {
            Mode::TriangleStrip => {
                windows.enumerate().map(|(i, it)| [it[0], it[1 + i % 2], it[2 - i % 2]]).collect()
            }
            Mode::TriangleFan => windows.map(|it| [it[1], it[2], indices[0]]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        if mesh.is_valid() { Ok(Some(mesh)) } else { Err("its attributes differ in length".into()) }
    }
}
