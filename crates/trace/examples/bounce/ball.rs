//! Masses on springs: a skin of triangles that is full of air, with a spoke from each of its vertices to a core.

use mesh::gmath::Vec3;
use mesh::{Cage, HalfEdges, Mesh, Polygons, Scheme};

/// The height of its middle at first, in metres. It is one metre across.
pub(crate) const START: f32 = 2.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

/// In newtons for each metre of stretch, and for each metre a second of stretching.
const EDGE: [f32; 2] = [90.0, 0.2];
const SPOKE: [f32; 2] = [4.0, 0.01];

/// How hard the air inside pushes back, in pascals for each cubic metre that it loses.
const AIR: f32 = 5000.0;

/// In kilograms. The skin weighs as much.
const CORE: f32 = 0.4;

/// A step must be short beside the quickest vibration, or that grows without end.
const STEP: f32 = 1.0 / 4000.0;

struct Spring {
    ends: [usize; 2],
    rest_length: f32,
    stiffness: f32,
    damping: f32,
}

pub(crate) struct Ball {
    pub(crate) skin: Mesh,
    /// Those of the skin's vertices, and then of the core.
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    springs: Vec<Spring>,
    rest_volume: f32,
}

impl Ball {
    pub(crate) fn new() -> Result<Self, mesh::Error> {
        let positions = vec![Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::Y, Vec3::NEG_Y];
        let faces = (0..4).flat_map(|i| [[i, (i + 1) % 4, 4], [(i + 1) % 4, i, 5]]).collect();
        let octahedron = Cage::new(&Mesh { positions, ..Mesh::default() }, &faces)?;
        let mut skin = octahedron.subdivided(Scheme::Loop, 3)?.into_mesh();
        skin.positions.iter_mut().for_each(|it| *it = 0.5 * it.normalize() + START * Vec3::Y);

        let (core, positions) =
            (skin.positions.len(), [&skin.positions[..], &[START * Vec3::Y]].concat());
        let spring = |ends @ [a, b]: [usize; 2], [stiffness, damping]: [f32; 2]| Spring {
            ends,
            rest_length: positions[a].distance(positions[b]),
            stiffness,
            damping,
        };
        let topology = HalfEdges::new(&Polygons::from_iter(&skin.triangles), core)?;
        let edges = (0..topology.edge_count() as u32).map(|edge| topology.along(edge));
        let edges = edges.map(|it| {
            spring([topology.origin(it), topology.target(it)].map(|it| it as usize), EDGE)
        });
        let springs = edges.chain((0..core).map(|it| spring([it, core], SPOKE))).collect();
        Ok(Self {
            rest_volume: volume(&positions, &skin.triangles),
            skin,
            velocities: vec![Vec3::ZERO; positions.len()],
            positions,
            springs,
        })
    }

    pub(crate) fn advance(&mut self, seconds: f32) {
        (0..(seconds / STEP).round() as usize).for_each(|_| self.step());
        let core = self.skin.positions.len();
        self.skin.positions.copy_from_slice(&self.positions[..core]);
        self.skin.generate_normals(std::f32::consts::PI);
    }

    /// By the semi-implicit Euler method: velocities first, and then positions by the new ones.
    fn step(&mut self) {
        let (core, mut forces) =
            (self.skin.positions.len(), vec![Vec3::ZERO; self.positions.len()]);
        for &Spring { ends: [a, b], rest_length, stiffness, damping } in &self.springs {
            let (way, length) = (self.positions[b] - self.positions[a]).normalize_and_length();
            let stretching = (self.velocities[b] - self.velocities[a]).dot(way);
            let pull = way * (stiffness * (length - rest_length) + damping * stretching);
            (forces[a], forces[b]) = (forces[a] + pull, forces[b] - pull);
        }
        let pressure = AIR * (self.rest_volume - volume(&self.positions, &self.skin.triangles));
        for corners in self.skin.triangles.iter().map(|it| it.map(|i| i as usize)) {
            let [a, b, c] = corners.map(|i| self.positions[i]);
            corners.iter().for_each(|&i| forces[i] += (b - a).cross(c - a) * (pressure / 6.0));
        }
        for (i, (position, velocity)) in
            self.positions.iter_mut().zip(&mut self.velocities).enumerate()
        {
            let mass = if i == core { CORE } else { CORE / core as f32 };
            *velocity += (GRAVITY + forces[i] / mass) * STEP;
            *position += *velocity * STEP;
            if position.y < 0.0 {
                (position.y, velocity.y) = (0.0, 0.0);
            }
        }
    }
}

fn volume(positions: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    let corners = triangles.iter().map(|it| it.map(|i| positions[i as usize] - positions[0]));
    corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() / 6.0
}
