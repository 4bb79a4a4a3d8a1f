//! Bézier curves and patches of any degree, by de Casteljau's repeated interpolation.

use crate::{Error, Mesh};
use gmath::{Vec2, Vec3};

/// A curve is halved at most this often, whatever the tolerance.
const MOST_HALVINGS: u32 = 16;

/// A Bézier curve, whose degree is one less than the number of its control points. With none it
/// stays at the origin.
///
/// ```
/// use mesh::{Curve, gmath::Vec3};
///
/// let arch = Curve(vec![-Vec3::X, 2.0 * Vec3::Y, Vec3::X]);
/// assert_eq!((arch.point(0.5), arch.derivative().point(0.5)), (Vec3::Y, 2.0 * Vec3::X));
/// assert_eq!(arch.flatten(0.6), [-Vec3::X, Vec3::Y, Vec3::X]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve(pub Vec<Vec3>);

/// The shares of two neighbours. Giving both makes a curve the same, to the bit, from either end.
type Shares = [f32; 2];

fn shares(t: f32) -> Shares {
    [1.0 - t, t]
}

/// Replaces the points by the control points of the curve's later part, of which the first is the
/// point at `shares`. `visit` gets those of the earlier part.
fn de_casteljau(points: &mut [Vec3], [early, late]: Shares, mut visit: impl FnMut(Vec3)) {
    for remaining in (0..points.len()).rev() {
        visit(points[0]);
        (0..remaining).for_each(|i| points[i] = points[i] * early + points[i + 1] * late);
    }
}

impl Curve {
    /// Where it is, from its first control point at `t = 0` to its last at 1.
    pub fn point(&self, t: f32) -> Vec3 {
        self.at(shares(t), &mut Vec::new())
    }

    fn at(&self, shares: Shares, scratch: &mut Vec<Vec3>) -> Vec3 {
        scratch.clone_from(&self.0);
        de_casteljau(scratch, shares, drop);
        scratch.first().copied().unwrap_or_default()
    }

    /// The curve of its tangents.
    #[must_use]
    pub fn derivative(&self) -> Self {
        let degree = self.0.len() as f32 - 1.0;
        Self(self.0.array_windows().map(|&[a, b]| (b - a) * degree).collect())
    }

    /// Its parts before and after `t`.
    pub fn split(&self, t: f32) -> [Self; 2] {
        let (mut before, mut after) = (Vec::new(), self.0.clone());
        de_casteljau(&mut after, shares(t), |point| before.push(point));
        [Self(before), Self(after)]
    }

    /// The corners of a line that keeps within `tolerance` of it, in up to 65,536 steps.
    pub fn flatten(&self, tolerance: f32) -> Vec<Vec3> {
        let (mut corners, mut waiting) =
            (Vec::from_iter(self.0.first().copied()), vec![(self.clone(), 0)]);
        while let Some((part, halvings)) = waiting.pop() {
            let [first, .., last] = part.0[..] else { continue };
            // A curve lies within the hull of its control points.
            let strays = |&point: &Vec3| {
                let along = (point - first).dot(last - first)
                    / first.distance_squared(last).max(f32::MIN_POSITIVE);
                point.distance(first.lerp(last, along.clamp(0.0, 1.0))) > tolerance
            };
            if halvings < MOST_HALVINGS && part.0.iter().any(strays) {
                waiting.extend(part.split(0.5).into_iter().rev().map(|it| (it, halvings + 1)));
            } else {
                corners.push(last);
            }
        }
        corners
    }
}

/// A Bézier patch: a curve of curves. Its front is where u turns counter-clockwise to v.
///
/// ```
/// use mesh::{Patch, gmath::Vec3};
///
/// let saddle = Patch::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ONE], 2)?;
/// assert_eq!(saddle.point(0.5, 0.5), Vec3::new(0.5, 0.5, 0.25));
/// assert_eq!(Patch::tessellate(&[saddle], 8).triangles.len(), 128);
/// # Ok::<(), mesh::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// Each runs along v.
    columns: Vec<Curve>,
}

/// The curve along u at one v, and the curves of its slopes along u and v.
struct Section([Curve; 3]);

impl Patch {
    /// From rows of `row_length` control points. Each row runs along u, and they follow each other along v.
    ///
    /// # Errors
    ///
    /// If the points do not fill one or more whole rows.
    pub fn new(control_points: &[Vec3], row_length: usize) -> Result<Self, Error> {
        if control_points.is_empty() || !control_points.len().is_multiple_of(row_length) {
            return Err(Error::ControlNet);
        }
        let column =
            |first| Curve(control_points[first..].iter().step_by(row_length).copied().collect());
        Ok(Self { columns: (0..row_length).map(column).collect() })
    }

    fn section(&self, v: Shares) -> Section {
        let scratch = &mut Vec::new();
        let across = Curve(self.columns.iter().map(|it| it.at(v, scratch)).collect());
        let along_v = Curve(self.columns.iter().map(|it| it.derivative().at(v, scratch)).collect());
        let along_u = across.derivative();
        Section([across, along_u, along_v])
    }

    /// Where it is, for `u` and `v` from 0 to 1.
    pub fn point(&self, u: f32, v: f32) -> Vec3 {
        self.section(shares(v)).0[0].point(u)
    }

    /// The unit normal of its front. Where an edge has shrunk to a point, it is that of a point close by.
    pub fn normal(&self, u: f32, v: f32) -> Vec3 {
        self.normal_in(&self.section(shares(v)), [u, v], &mut Vec::new())
    }

    fn normal_in(&self, section: &Section, [u, v]: [f32; 2], scratch: &mut Vec<Vec3>) -> Vec3 {
        let mut at = |Section([_, along_u, along_v]): &Section, u: f32| {
            let [a, b] = [along_u, along_v].map(|it| it.at(shares(u), scratch).as_dvec3());
            // At a pole one slope is nothing but rounding errors.
            let is_sound = a.cross(b).length() > 1e-5 * a.length_squared().max(b.length_squared());
            (is_sound, a.cross(b).normalize_or_zero().as_vec3())
        };
        match at(section, u) {
            (true, normal) => normal,
            _ => {
                let [u, v] = [u, v].map(|it| it + (0.5 - it) * 2e-3);
                at(&self.section(shares(v)), u).1
            }
        }
    }

    /// Each patch as `steps` by `steps` squares of two triangles, with normals, and with u and v for
    /// texture coordinates. Patches that share the control points of an edge leave no crack there.
    pub fn tessellate(patches: &[Self], steps: u32) -> Mesh {
        let (mut mesh, steps, scratch) = (Mesh::default(), steps.max(1), &mut Vec::new());
        let stops = (0..=steps).map(|i| [steps - i, i].map(|it| it as f32 / steps as f32));
        for patch in patches {
            let first = mesh.positions.len() as u32;
            for v in stops.clone() {
                let section = patch.section(v);
                for u in stops.clone() {
                    mesh.positions.push(section.0[0].at(u, scratch));
                    mesh.normals.push(patch.normal_in(&section, [u[1], v[1]], scratch));
                    mesh.uvs.push(Vec2::new(u[1], v[1]));
                }
            }
            for corner in (0..steps * steps).map(|it| first + it + it / steps) {
                let above = corner + steps + 1;
                mesh.triangles
                    .extend([[corner, corner + 1, above + 1], [corner, above + 1, above]]);
            }
        }
        mesh
    }
}
