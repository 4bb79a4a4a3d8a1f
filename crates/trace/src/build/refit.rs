//! New coordinates in an old tree.

use super::{GRAIN, Source};
use crate::bvh::Tree;
use crate::shape::{Shape, with_shape};
use crate::tree::{Kind, LEAF_SIZE, Leaf, Line, Link, Node, outline};
use gmath::simd::LANES;
use gmath::{Bounds, Vec3};
use rayon::prelude::*;

pub(crate) fn refit(source: &Source, tree: &mut Tree) {
    tree.bounds = fit(source, tree.anchor, Link::ROOT, &mut tree.lines);
    tree.outline = outline(tree.bounds, tree.anchor);
}

/// Refits what `link` leads to, which is stored in `lines`, and gives its box.
fn fit(source: &Source, anchor: Vec3, link: Link, lines: &mut [Line]) -> Bounds {
    match link.kind() {
        Kind::Nothing => Bounds::EMPTY,
        Kind::Node => fit_node(source, anchor, link.index(), lines),
        Kind::Custom | Kind::Instance => source.bounds(link.index() as u32),
        kind => {
            let leaf = Leaf::first_in(lines);
            source.fill(leaf);
            let shapes =
                (0..LEAF_SIZE).map(|lane| leaf.vectors(lane)).filter(|it| !it[0].x.is_nan());
            with_shape!(kind, S => shapes.map(S::bounds).fold(Bounds::EMPTY, Bounds::union), _ => Bounds::EMPTY)
        }
    }
}

fn fit_node(source: &Source, anchor: Vec3, at: usize, lines: &mut [Line]) -> Bounds {
    let in_parallel = lines.len() > GRAIN;
    let (node, mut rest) = Node::split_off(lines);
    let mut children = node.links.map(|link| (Link(link), &mut [][..], Bounds::EMPTY));
    for (link, own, _) in children.iter_mut().rev() {
        if link.kind() == Kind::Node || link.kind().has_leaf() {
            *own = rest.split_off_mut(link.index() - at - Node::LINES..).unwrap_or_default();
        }
    }
    let fit_child = |(link, own, bounds): &mut (Link, &mut [Line], Bounds)| {
        *bounds = fit(source, anchor, *link, own);
    };
    match in_parallel {
        true => children.par_iter_mut().with_max_len(1).for_each(fit_child),
        false => children.iter_mut().for_each(fit_child),
    }
    (0..LANES).for_each(|slot| node.set_bounds(slot, children[slot].2, anchor));
    children.iter().fold(Bounds::EMPTY, |all, child| all.union(child.2))
}
