//! From geometry to a tree: [`divide`] makes a binary tree, choosing planes by the surface area
//! heuristic and pricing the ways to merge its levels, and [`emit`] writes the cheapest of those.

mod bins;
mod collapse;
mod divide;
mod emit;
mod item;
mod refit;
mod source;
mod spatial;

pub(crate) use refit::refit;
pub(crate) use source::Source;

use crate::bvh::Tree;
use crate::tree::{Link, MOST_WAITING, Node, outline};
use crate::{Error, Quality};
use bins::Ruler;
use divide::Divider;
use gmath::Pages;
use gmath::{Bounds, Vec3};
use item::Item;
use rayon::prelude::*;

/// Fewer primitives than this are not worth handing to another thread.
const GRAIN: usize = 2048;

pub(crate) fn build(source: &Source, quality: Quality) -> Result<Tree, Error> {
    // Shapes nested at very many scales can make the heuristic's tree too deep for a ray's stack.
    let tree = attempt(source, quality, false).or_else(|| attempt(source, quality, true));
    tree.ok_or(Error::TooManyPrimitives)
}

fn attempt(source: &Source, quality: Quality, balanced: bool) -> Option<Tree> {
    let count = source.parts.id_count();
    let spare = if quality == Quality::Thorough { count } else { 0 };
    let mut items = Pages::<Item>::zeroed(count + spare);
    let survey = (items[..count].par_chunks_mut(GRAIN).enumerate())
        .map(|(chunk, items)| Survey::filling(items, chunk * GRAIN, source))
        .reduce(Survey::default, Survey::join);
    let mut usable = count;
    for &id in survey.omitted.iter().rev() {
        usable -= 1;
        items.swap(id as usize, usable);
    }

    let anchor = match survey.finite {
        bounds if bounds.is_empty() => Vec3::ZERO,
        Bounds { min, max } => Vec3::ZERO.clamp(min, max),
    };
    let (ruler, spatial) = (Ruler::new(survey.finite), quality == Quality::Thorough && !balanced);
    let divider =
        Divider { source, ruler: if balanced { Ruler::BLIND } else { ruler }, spatial, balanced };
    let root = divider.divide_root(&mut items, usable, survey.all, survey.finite);
    let length = root.lines() + if root.is_leaf() { Node::LINES } else { 0 };
    if length > Link::INDEX_LIMIT {
        return None;
    }
    let mut lines = Pages::zeroed(length);
    let waiting = emit::Emitter { source, ruler, anchor }.node(&root, &mut lines, 0);
    let (bounds, omitted) = (survey.all, survey.omitted);
    (waiting <= MOST_WAITING).then_some(Tree {
        lines,
        bounds,
        anchor,
        outline: outline(bounds, anchor),
        omitted,
    })
}

/// What a first look at some primitives finds.
struct Survey {
    all: Bounds,
    /// Without planes and the like.
    finite: Bounds,
    omitted: Vec<u32>,
}

impl Default for Survey {
    fn default() -> Self {
        Self { all: Bounds::EMPTY, finite: Bounds::EMPTY, omitted: Vec::new() }
    }
}

impl Survey {
    fn filling(items: &mut [Item], first: usize, source: &Source) -> Self {
        let (mut finite, mut endless, mut omitted) = (Item::EMPTY, Item::EMPTY, Vec::new());
        source.items(items, first as u32);
        for (item, id) in items.iter().zip(first as u32..) {
            if item.is_empty() {
                omitted.push(id);
            } else if item.is_endless() {
                endless = endless.join(item);
            } else {
                finite = finite.join(item);
            }
        }
        Self { all: finite.join(&endless).bounds(), finite: finite.bounds(), omitted }
    }

    fn join(mut self, next: Self) -> Self {
        self.omitted.extend(next.omitted);
        Self { all: self.all.union(next.all), finite: self.finite.union(next.finite), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::part::Parts;
    use crate::{Bvh, Geometry, Ray, Sphere};

    #[test]
    fn shapes_at_many_scales_are_found_in_the_usual_tree_and_in_the_balanced_one() {
        let sphere = |i: u32| {
            let scale = 0.3f32.powi(i as i32 / 512);
            let cell = Vec3::new((i % 8) as f32, (i / 8 % 8) as f32, (i / 64 % 8) as f32);
            Sphere { center: scale * (Vec3::X + cell / 8.0), radius: scale / 32.0 }
        };
        let spheres = Vec::from_iter((0..22 * 512).map(sphere));
        let geometries = &[Geometry::spheres(&spheres)];
        let source = Source { geometries, parts: &Parts::new(geometries).unwrap() };
        let mut bvh = Bvh::build(geometries).unwrap();
        for balanced in [false, true] {
            bvh.tree = attempt(&source, Quality::Fast, balanced).unwrap();
            let hits = spheres.iter().map(|it| bvh.closest(&Ray::new(it.center, Vec3::Y)).unwrap());
            assert!(hits.map(|hit| hit.primitive).eq(0..spheres.len() as u32));
        }
    }
}
