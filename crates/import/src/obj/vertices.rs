//! One vertex for each way that an OBJ file combines a position, a texture coordinate and a normal.

use gmath::{Vec2, Vec3, zeroed_vec};
use mesh::Mesh;
use rayon::prelude::*;

/// In place of the index of a texture coordinate or a normal that a corner does not have.
pub(super) const ABSENT: u32 = u32::MAX;

/// Marks the number of a vertex that is not the first at its position, until those are counted.
const LATER: u32 = 1 << 31;

/// A corner looks for its like among this many, which keeps a position of very many uses linear.
const USES_SEARCHED: usize = 16;

/// One way in which a position is used.
#[derive(Clone, Copy)]
struct Use {
    uv_and_normal: [u32; 2],
    /// The vertex of another, or `ABSENT`. It is 0 until the position is used.
    next: u32,
}

#[derive(Default)]
pub(super) struct Vertices {
    pub(super) positions: Vec<Vec3>,
    pub(super) colors: Vec<Vec3>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) normals: Vec<Vec3>,
    /// By position, once any corner has more than that.
    first_uses: Vec<Use>,
    /// Until then, how many positions may have been used.
    bare: usize,
    later_uses: Vec<(u32, Use)>,
}

impl Vertices {
    /// The vertex of a corner, whose data may come later in the file.
    #[inline(always)]
    pub(super) fn find(&mut self, [position, uv, normal]: [u32; 3]) -> u32 {
        let (place, uv_and_normal) = (position as usize, [uv, normal]);
        if place >= self.first_uses.len() {
            if self.first_uses.is_empty() && uv_and_normal == [ABSENT; 2] {
                self.bare = self.bare.max(place + 1);
                return position;
            }
            self.make_room(self.positions.len().max(place + 1));
        }
        let first = &mut self.first_uses[place];
        if first.next == 0 {
            *first = Use { uv_and_normal, next: ABSENT };
        }
        if first.uv_and_normal == uv_and_normal {
            return position;
        }
        let mut vertex = first.next;
        for _ in 0..USES_SEARCHED {
            match self.later_uses.get((vertex & !LATER) as usize) {
                Some((_, other)) if other.uv_and_normal == uv_and_normal => return vertex,
                Some((_, other)) => vertex = other.next,
                None => break,
            }
        }
        let vertex = self.later_uses.len() as u32 | LATER;
        let next = std::mem::replace(&mut first.next, vertex);
        self.later_uses.push((position, Use { uv_and_normal, next }));
        vertex
    }

    fn make_room(&mut self, count: usize) {
        let blank = |next| Use { uv_and_normal: [ABSENT; 2], next };
        self.first_uses.resize(self.first_uses.len().max(self.bare), blank(ABSENT));
        self.first_uses.resize(count.max(self.bare), blank(0));
    }

    /// The vertices, with no triangles. It puts their final numbers in `lists` of those found.
    pub(super) fn into_mesh<'a>(mut self, lists: impl Iterator<Item = &'a mut Vec<u32>>) -> Mesh {
        let count = self.positions.len();
        if !self.later_uses.is_empty() {
            let settled = |it: u32| if it & LATER == 0 { it } else { it - LATER + count as u32 };
            lists.for_each(|list| list.iter_mut().for_each(|vertex| *vertex = settled(*vertex)));
        }
        if !self.first_uses.is_empty() {
            self.make_room(count);
        }
        self.colors.resize(if self.colors.is_empty() { 0 } else { count }, Vec3::NAN);
        let (uvs, normals) = (std::mem::take(&mut self.uvs), std::mem::take(&mut self.normals));
        let (uvs, normals) = (self.gather(uvs, 0), self.gather(normals, 1));
        let colors = crate::linear_colors(self.colors);
        let mut mesh = Mesh { positions: self.positions, colors, ..Mesh::default() };
        mesh.repeat_vertices(&Vec::from_iter(self.later_uses.into_iter().map(|it| it.0)));
        Mesh { uvs, normals, ..mesh }
    }

    fn gather<T: bytemuck::Pod + Send + Sync>(&self, values: Vec<T>, kind: usize) -> Vec<T> {
        if values.is_empty() || self.first_uses.is_empty() {
            return Vec::new();
        }
        let mut gathered = zeroed_vec(self.first_uses.len() + self.later_uses.len());
        let uses = self.first_uses.par_iter().chain(self.later_uses.par_iter().map(|it| &it.1));
        gathered.par_iter_mut().zip(uses).with_min_len(1 << 14).for_each(|(value, own)| {
            *value = *values.get(own.uv_and_normal[kind] as usize).unwrap_or(&T::zeroed());
        });
        gathered
    }
}
