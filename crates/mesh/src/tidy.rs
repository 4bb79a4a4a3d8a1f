//! Leaving out what a mesh does not need.

use crate::Mesh;
use rayon::prelude::*;

impl Mesh {
    /// Collapses to a point each triangle with a corner that is not finite, and counts those. The
    /// others keep their numbers. If there are no others, no triangle is left.
    pub fn collapse_non_finite(&mut self) -> usize {
        if crate::finite_bounds(&self.positions).is_some() {
            return 0;
        }
        let is_sound =
            |corners: &[u32; 3]| corners.iter().all(|&i| self.positions[i as usize].is_finite());
        let Some(&[anchor, ..]) = self.triangles.iter().find(|it| is_sound(it)) else {
            return std::mem::take(&mut self.triangles).len();
        };
        let broken = self.triangles.iter_mut().filter(|it| !is_sound(it));
        broken.map(|corners| *corners = [anchor; 3]).count()
    }

    /// Drops the vertices that no triangle uses. If there were any, it gives the old numbers of the
    /// others, which keep their order.
    pub fn drop_unused_vertices(&mut self) -> Option<Vec<u32>> {
        let mut is_used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        if is_used.iter().fold(true, |all, it| all & it) {
            return None;
        }
        let kept = Vec::from_iter((0..is_used.len() as u32).filter(|&it| is_used[it as usize]));
        let mut renamed = vec![0; is_used.len()];
        (0..).zip(&kept).for_each(|(new, &old)| renamed[old as usize] = new);
        let mut triangles = std::mem::take(&mut self.triangles);
        triangles.as_flattened_mut().iter_mut().for_each(|it| *it = renamed[*it as usize]);
        *self = Self { triangles, ..self.picked(&kept) };
        Some(kept)
    }

    /// A mesh for each list of triangles over these vertices, with just those that it uses, in the
    /// order of their first use.
    pub fn parts(&self, lists: Vec<Vec<[u32; 3]>>) -> Vec<Self> {
        let mut renamed = vec![u32::MAX; self.positions.len()];
        let renumber = |mut triangles: Vec<[u32; 3]>| {
            let mut kept = Vec::new();
            for corner in triangles.as_flattened_mut() {
                let new = &mut renamed[*corner as usize];
                if *new == u32::MAX {
                    *new = kept.len() as u32;
                    kept.push(*corner);
                }
                *corner = *new;
            }
            kept.iter().for_each(|&old| renamed[old as usize] = u32::MAX);
            (triangles, kept)
        };
        let parts = Vec::from_iter(lists.into_iter().map(renumber)).into_par_iter();
        parts.map(|(triangles, kept)| Self { triangles, ..self.picked(&kept) }).collect()
    }
}
