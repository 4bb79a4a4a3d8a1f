//! Keeping the digits of a model that lies far from the origin.

use crate::Error;
use gmath::{Bounds, DVec3};
use mesh::{Mesh, Polygons};
use scene::Form;

/// Where to put the origin for a model with these bounds: at zero, unless that is so far away that
/// an f32 would lose the model's details.
pub(crate) fn origin_for(bounds: Bounds) -> DVec3 {
    let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
    // It is a round number, by which an f32 can be moved exactly.
    let step = libm::exp2(libm::log2((max - min).max_element()).ceil()).max(1e-30);
    let center = ((0.5 * (min + max) / step).round() * step).as_vec3().as_dvec3();
    let is_far = center.abs().max_element() > 16.0 * (max - min).max_element();
    if is_far && center.is_finite() { center } else { DVec3::ZERO }
}

/// The geometry of a file that has no transforms.
#[derive(Default)]
pub(crate) struct Geometry {
    pub(crate) surface: Mesh,
    /// If polygons are kept, whether each triangle goes on with the fan of the one before.
    pub(crate) fans: Vec<bool>,
    /// Lines and points.
    pub(crate) loose: Vec<Form>,
    pub(crate) origin: DVec3,
    /// The triangles that had a corner that is not finite.
    pub(crate) collapsed: usize,
    /// Of all vertices, once it is known that those of the surface are finite and in use.
    pub(crate) bounds: Option<Bounds>,
}

impl Geometry {
    /// Some `faces` over the vertices of a `surface`.
    pub(crate) fn of_polygons(mut surface: Mesh, faces: Polygons, keeps_polygons: bool) -> Self {
        if !keeps_polygons {
            surface.triangles = faces.into_triangles(&surface.positions);
            return Self { surface, ..Self::default() };
        }
        let fans = faces
            .iter()
            .flat_map(|face| (2..face.len()).map(|i| ([face[0], face[i - 1], face[i]], i > 2)));
        let (triangles, fans) = fans.unzip();
        Self { surface: Mesh { triangles, ..surface }, fans, ..Self::default() }
    }
}

/// Tidies what `read` gives, which takes an origin from its positions before it narrows them. A
/// model that proves to be far away is read again: keeping f64 for all would triple their memory.
pub(crate) fn recentred<T>(
    read: impl Fn(DVec3) -> Result<(Geometry, T), Error>,
) -> Result<(Geometry, T), Error> {
    let tidy = |origin| {
        let (mut geometry, rest) = read(origin)?;
        geometry.origin = origin;
        if geometry.bounds.is_none() {
            geometry.collapsed = geometry.surface.collapse_non_finite();
            geometry.surface.drop_unused_vertices();
            let meshes = geometry.loose.iter().filter_map(Form::mesh).chain([&geometry.surface]);
            geometry.bounds = meshes.map(Mesh::bounds).reduce(Bounds::union);
        }
        Ok((geometry, rest))
    };
    let first = tidy(DVec3::ZERO)?;
    match origin_for(first.0.bounds.unwrap_or(Bounds::EMPTY)) {
        DVec3::ZERO => Ok(first),
        origin => {
            drop(first);
            tidy(origin)
        }
    }
}
