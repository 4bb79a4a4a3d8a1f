use crate::{Image, Material, Rig};
use gmath::color::Encoding;
use gmath::{Cone, DVec3, Lens, Mat4, Sphere, Vec3, Window};
use mesh::Mesh;
use shade::{Light, Map};

/// Everything that there is to draw. Its parts refer to each other by index.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The placed copies of shapes. A shape with none is not drawn.
    pub objects: Vec<Object>,
    /// What objects are copies of.
    pub shapes: Vec<Shape>,
    /// What shapes are made of.
    pub materials: Vec<Material>,
    /// What materials are painted with.
    pub images: Vec<Image>,
    /// If there are none, a renderer brings its own.
    pub lights: Vec<Light>,
    /// The first is the usual one. If there is none, a renderer frames the scene itself.
    pub views: Vec<View>,
    /// What names the objects, and moves them.
    pub rig: Rig,
    /// The way that is up, for framing it.
    pub up: Vec3,
    /// The colour all around, if the scene has one.
    pub background: Option<Vec3>,
    /// How light becomes the bytes of a picture. The classic ray tracing formats expect no curve.
    pub encoding: Encoding,
    /// Add this to a position for the file's own coordinates. A model that lies far from the origin
    /// is moved there, where an f32 has the digits for its details.
    pub origin: DVec3,
}

impl Default for Scene {
    fn default() -> Self {
        let (objects, shapes, materials, images, lights, views, rig, background, origin) =
            Default::default();
        Self {
            objects,
            shapes,
            materials,
            images,
            lights,
            views,
            rig,
            up: Vec3::Y,
            background,
            encoding: Encoding::Srgb,
            origin,
        }
    }
}

/// A placed copy of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// Its place in [`Scene::shapes`].
    pub shape: usize,
    /// From the shape's space to the scene's. Affine.
    pub transform: Mat4,
    /// The place in [`Rig::nodes`] of what names it, and what [`Scene::pose`] places it by.
    pub node: Option<usize>,
}

impl Object {
    /// One with no node.
    pub const fn new(shape: usize, transform: Mat4) -> Self {
        Self { shape, transform, node: None }
    }
}

/// Primitives of one kind and one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// The primitives.
    pub form: Form,
    /// Its place in [`Scene::materials`].
    pub material: usize,
    /// If a file's one list of primitives was sorted into shapes, the place of each in that list.
    pub numbers: Vec<u32>,
}

impl Shape {
    /// Gives a mesh the tangents that its `material` needs, if it has none. It returns what any added
    /// vertices are copies of.
    pub fn add_tangents(&mut self, material: &Material) -> Vec<u32> {
        match (&mut self.form, material.map(Map::Normal).or(material.map(Map::ClearcoatNormal))) {
            (Form::Mesh(mesh), Some(map)) if mesh.tangents.is_empty() => {
                mesh.generate_tangents(map.second_uvs)
            }
            _ => Vec::new(),
        }
    }
}

/// The primitives of a [`Shape`].
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Triangles.
    Mesh(Mesh),
    /// From each even vertex to the next. Lines have no width for a ray to hit, and are drawn thin.
    Lines(Mesh),
    /// Each vertex. Likewise.
    Points(Mesh),
    /// Exact for the ray tracer, and tessellated for the rasterizer.
    Spheres(Vec<Sphere>),
    /// Likewise.
    Cones(Vec<Cone>),
}

impl Form {
    /// The number of triangles, lines, points, spheres or cones.
    pub fn primitive_count(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.triangles.len(),
            Self::Lines(mesh) => mesh.positions.len() / 2,
            Self::Points(mesh) => mesh.positions.len(),
            Self::Spheres(all) => all.len(),
            Self::Cones(all) => all.len(),
        }
    }

    /// What holds the vertices of triangles, lines or points.
    pub fn mesh(&self) -> Option<&Mesh> {
        let (Self::Mesh(mesh) | Self::Lines(mesh) | Self::Points(mesh)) = self else { return None };
        Some(mesh)
    }
}

/// A scene's own camera.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// It may be empty.
    pub name: String,
    /// Where it is.
    pub eye: Vec3,
    /// What is in the middle of the picture.
    pub target: Vec3,
    /// Roughly upward in the picture.
    pub up: Vec3,
    /// How much it takes in.
    pub field: Field,
    /// Nothing is seen before this distance along the view axis.
    pub near: f32,
    /// Nor beyond this one, which may be infinite.
    pub far: f32,
    /// The width and height of the picture that the scene asks for.
    pub size: [u32; 2],
}

/// How much a [`View`] takes in. In a picture of another shape its height stays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// A pinhole with this angle between the centres of the top and the bottom row of pixels.
    Angle(f32),
    /// As in a [`Camera`](gmath::Camera).
    Window(Lens, Window),
}

impl Scene {
    /// Adds a new shape of a new material, with one object that leaves it where it is.
    pub fn add(&mut self, form: Form, material: impl Into<Material>) {
        self.materials.push(material.into());
        self.add_shape(Shape { form, material: self.materials.len() - 1, numbers: Vec::new() });
    }

    /// Adds a shape, with one object that leaves it where it is.
    pub fn add_shape(&mut self, shape: Shape) {
        self.objects.push(Object::new(self.shapes.len(), Mat4::IDENTITY));
        self.shapes.push(shape);
    }

    /// The triangles of all objects. Spheres and cones have none.
    pub fn triangle_count(&self) -> u64 {
        let forms = self.objects.iter().map(|object| &self.shapes[object.shape].form);
        forms
            .filter(|form| matches!(form, Form::Mesh(_)))
            .map(|form| form.primitive_count() as u64)
            .sum()
    }

    /// Whether every index is in range. Other methods may panic if not.
    pub fn is_valid(&self) -> bool {
        let mut textures = self.materials.iter().flat_map(|it| &it.maps).map(|it| it.1);
        let is_valid = |shape: &Shape| {
            shape.material < self.materials.len()
                && [0, shape.form.primitive_count()].contains(&shape.numbers.len())
                && shape.form.mesh().is_none_or(Mesh::is_valid)
        };
        self.objects.iter().all(|object| object.shape < self.shapes.len())
            && self.shapes.iter().all(is_valid)
            && textures.all(|texture| texture.image < self.images.len())
            && self.rig.is_valid(self)
    }
}
