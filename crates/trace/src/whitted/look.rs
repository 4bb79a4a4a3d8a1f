use crate::part::{Content, Part};
use crate::tree::Kind;
use crate::{Bvh, Error};
use gmath::{Vec2, Vec3, Vec4};
use std::collections::HashSet;

/// What [`Whitted`](crate::Whitted) needs of a geometry besides its shape. Slices may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look<'a> {
    /// The number of its material.
    pub material: u32,
    /// A material for each primitive instead.
    pub materials: &'a [u32],
    /// For triangles with vertex data, the indices of their corners in it. An index past the end of
    /// a slice reads as zero, or for a colour as white.
    pub triangles: &'a [[u32; 3]],
    /// Shading normals. Without them, or where they are zero, triangles are flat.
    pub normals: &'a [Vec3],
    /// Texture coordinates.
    pub uvs: &'a [Vec2],
    /// A second set of them.
    pub second_uvs: &'a [Vec2],
    /// The way to the right in a normal map. The normal crossed with it, times w, is the way up.
    pub tangents: &'a [Vec4],
    /// Linear colours, which multiply the material's.
    pub colors: &'a [Vec4],
}

impl<'a> Look<'a> {
    #[inline(always)]
    pub(super) fn material_of(looks: &[Self], geometry: u32, primitive: usize) -> u32 {
        looks
            .get(geometry as usize)
            .map_or(geometry, |it| *it.materials.get(primitive).unwrap_or(&it.material))
    }

    fn problem(&self, part: &Part, material_count: usize) -> Option<&'static str> {
        let has_vertex_data =
            self.normals.len() + self.uvs.len() + self.second_uvs.len() + self.colors.len() > 0;
        let triangles = if part.kind == Kind::Triangles { part.ids.len() } else { 0 };
        if ![0, part.ids.len()].contains(&self.materials.len()) {
            Some("needs one material for each primitive, or none")
        } else if *self.materials.iter().max().unwrap_or(&self.material) as usize >= material_count
        {
            Some("uses a material that does not exist")
        } else if has_vertex_data && self.triangles.len() != triangles {
            Some("has vertex data, and needs its triangles in its look too")
        } else {
            None
        }
    }
}

/// Checks that every geometry, in `bvh` and in the trees that it instances, can be shaded.
pub(super) fn validate(bvh: &Bvh, looks: &[Look], material_count: usize) -> Result<(), Error> {
    let (mut seen, mut waiting) = (HashSet::new(), vec![bvh]);
    while let Some(bvh) = waiting.pop() {
        for part in bvh.parts.all.iter().filter(|part| !part.ids.is_empty()) {
            let geometry = part.geometry;
            let problem = match (&part.content, looks.get(geometry as usize)) {
                (Content::Instances(instances), _) => {
                    waiting
                        .extend(seen.insert(&raw const *instances.bvh).then_some(&*instances.bvh));
                    None
                }
                (_, Some(look)) => look.problem(part, material_count),
                _ if looks.is_empty() => {
                    Look { material: geometry, ..Look::default() }.problem(part, material_count)
                }
                _ => Some("has no look"),
            };
            problem.map_or(Ok(()), |problem| Err(Error::Look { geometry, problem }))?;
        }
    }
    Ok(())
}
