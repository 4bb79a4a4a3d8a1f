//! Every scene, declared once: the gallery and the golden suite both read [`ALL`].

use super::*;
use render::Engine;

/// The gallery.
pub const ALL: &[Exhibit] = &[
    Exhibit {
        name: "whitted",
        caption: "A hollow glass sphere and a mirror sphere over a checkerboard, after Whitted's picture of 1980. The board is filtered in the mirror and through the glass too.",
        draw: scenes::whitted,
    },
    Exhibit {
        name: "filters",
        caption: "A receding plane with nearest, bilinear, trilinear, anisotropic and EWA lookups. The first sparkles, the second shows steps between mip levels, the third blends them, and the last two stay sharp in the distance.",
        draw: sampling::filters,
    },
    Exhibit {
        name: "magnification",
        caption: "Six by six texels with nearest, bilinear, B-spline and Catmull-Rom lookups.",
        draw: sampling::magnified,
    },
    Exhibit {
        name: "cube-map",
        caption: "A corner of a cube map on a ball, at mip levels 0, 2, 3 and 5. None has a seam between the faces.",
        draw: sampling::cube_map,
    },
    Exhibit {
        name: "fixed-functions",
        caption: "A reflection that the stencil holds to a blended floor, and a wireframe and points that depth bias keeps in front.",
        draw: pipeline::fixed_functions,
    },
    Exhibit {
        name: "multisampling",
        caption: "Thin spokes with one sample a pixel and with four, enlarged.",
        draw: sampling::spokes,
    },
    Exhibit {
        name: "still-life-raster",
        caption: "A scene by the rasterizer.",
        draw: || scenes::still_life(Engine::Raster),
    },
    Exhibit {
        name: "still-life-trace",
        caption: "The same scene by the ray tracer, which adds reflections and ambient occlusion.",
        draw: || scenes::still_life(Engine::Trace),
    },
    Exhibit {
        name: "materials-raster",
        caption: "White plastic and gold, from smooth to rough. In front: a clear coat, sheen, solid green glass, thin frosted glass, and alpha blending.",
        draw: || scenes::physical_materials(Engine::Raster),
    },
    Exhibit {
        name: "materials-trace",
        caption: "The same by the ray tracer.",
        draw: || scenes::physical_materials(Engine::Trace),
    },
    Exhibit {
        name: "highlights",
        caption: "Phong and Blinn-Phong highlights by row, from plastic on the left to metal on the right.",
        draw: scenes::highlights,
    },
    Exhibit {
        name: "lights",
        caption: "A bulb, a spot light with a cone, and a spot light that fades by a power of the cosine.",
        draw: scenes::lights,
    },
    Exhibit {
        name: "coloured-glass",
        caption: "Three balls of one glass. The thicker it is the more it absorbs, and its shadow takes on the colour.",
        draw: scenes::coloured_glass,
    },
    Exhibit {
        name: "exact-shapes",
        caption: "A plane, a cylinder, a cone, a stretched sphere and an implicit torus, none made of triangles, with adaptive sampling.",
        draw: queries::exact_shapes,
    },
    Exhibit {
        name: "nested-instances",
        caption: "One tetrahedron, instanced six levels deep to make 4,096.",
        draw: queries::nested_instances,
    },
    Exhibit {
        name: "obj",
        caption: "An OBJ file with materials and concave faces, framed and lit automatically.",
        draw: || files::draw("bench.obj", Engine::Raster),
    },
    Exhibit {
        name: "gltf",
        caption: "A glTF file with a texture, and a node that mirrors it.",
        draw: || files::draw("signs.gltf", Engine::Trace),
    },
    Exhibit {
        name: "nff",
        caption: "An NFF file, under its own lights and view.",
        draw: || files::draw("pillars.nff", Engine::Trace),
    },
    Exhibit {
        name: "scd09",
        caption: "An SCD09 file: stretched spheres in nested groups, a spot light, and a camera whose window is off centre.",
        draw: || files::draw("snowman.scd", Engine::Trace),
    },
    Exhibit {
        name: "ply",
        caption: "A PLY file with vertex colours.",
        draw: || files::draw("pyramid.ply", Engine::Raster),
    },
    Exhibit {
        name: "vectors",
        caption: "A blue vector's projection onto a red one; the three half-planes to the left of a triangle's edges, one in each channel; and the pixels whose centres are inside it, coloured by their barycentric weights.",
        draw: diagrams::vectors,
    },
    Exhibit {
        name: "transforms",
        caption: "A letter that is moved, scaled, sheared, reflected, turned about the origin, and turned about its foot.",
        draw: diagrams::transforms,
    },
    Exhibit {
        name: "svd",
        caption: "A matrix as a turn, a scale along the axes, and a turn. The red and the blue singular vector stay square to each other, and the green eigenvectors end up pointing as they began.",
        draw: diagrams::svd,
    },
    Exhibit {
        name: "projections",
        caption: "A cube with parallel rays, through a narrow lens from afar, and through a wide one from near by.",
        draw: modelling::projections,
    },
    Exhibit {
        name: "culling-and-clipping",
        caption: "All triangles of a ball, just those that face the eye, and the ball cut open by the near plane.",
        draw: mistakes::culling_and_clipping,
    },
    Exhibit {
        name: "painters-algorithm",
        caption: "Three blades that each lie over the next. Painted back to front, one is wrongly under both others; the z-buffer, on the right, decides for each sample.",
        draw: mistakes::painters,
    },
    Exhibit {
        name: "affine-texturing",
        caption: "A square of two triangles. Coordinates that are blended across the screen bend at the diagonal; on the right they are blended with perspective.",
        draw: mistakes::affine_texturing,
    },
    Exhibit {
        name: "sheared-normals",
        caption: "A sheared ball. Normals that go by the same matrix lean over with it, so its light is wrong; on the right they go by the inverse transpose and stay square to the surface.",
        draw: mistakes::sheared_normals,
    },
    Exhibit {
        name: "zone-plate",
        caption: "Rings around the lower left corner that grow finer than the pixels; all others are aliases. Above: one sample, 4x MSAA, and 64 samples through a filter. Below: FXAA, TAA, and a texture that is filtered before it is sampled.",
        draw: aliasing::zone_plate,
    },
    Exhibit {
        name: "wagon-wheel",
        caption: "Six frames of a wheel that turns clockwise, as its red mark shows. Sampled at instants, its spokes creep the other way; below, each frame is the mean over its time, and they blur instead.",
        draw: aliasing::wagon_wheel,
    },
    Exhibit {
        name: "mip-reductions",
        caption: "A dark and a bright ring, and their second mip level by average, by minimum and by maximum.",
        draw: sampling::reductions,
    },
    Exhibit {
        name: "phong-terms",
        caption: "The ambient, the diffuse and the specular term, and their sum.",
        draw: optics::phong_terms,
    },
    Exhibit {
        name: "shading-frequency",
        caption: "One mesh lit once a triangle, once a vertex as Gouraud did, and once a pixel. Only the last keeps the highlight's shape.",
        draw: views::shading_frequency,
    },
    Exhibit {
        name: "total-internal-reflection",
        caption: "Looking up from under water. The sky and a red ball in the air show only within 49 degrees of straight up; beyond that the surface is a perfect mirror of the floor and an orange ball.",
        draw: optics::total_internal_reflection,
    },
    Exhibit {
        name: "fresnel",
        caption: "A black ball that reflects 4% at every angle, then more at its rim by Schlick's approximation, then by Fresnel's equations.",
        draw: optics::fresnel,
    },
    Exhibit {
        name: "depth-limit",
        caption: "A glass ball and a mirror ball with at most 1, 2, 3 and 8 rays in a row. Glass needs three to be seen through.",
        draw: optics::depth_limit,
    },
    Exhibit {
        name: "implicit-surface",
        caption: "The points at which five fields that fade with distance add up to one. Where their sources are close, the surface runs together.",
        draw: queries::implicit_surface,
    },
    Exhibit {
        name: "hierarchy",
        caption: "A shoulder, an elbow and two fingers, each placed and scaled in its parent's space, at four moments between two keyframes.",
        draw: modelling::hierarchy,
    },
    Exhibit {
        name: "bezier",
        caption: "A cubic curve with its control polygon, and those of its two parts by de Casteljau. Then a bicubic patch in 6 steps and in 48.",
        draw: modelling::bezier,
    },
    Exhibit {
        name: "subdivision",
        caption: "A cube after 0, 1, 2 and 5 steps: of triangles by Loop's rules, of squares by Catmull and Clark's, and likewise with no lid, whose rim becomes a B-spline.",
        draw: modelling::subdivision,
    },
    Exhibit {
        name: "bouncing-ball",
        caption: "A ball of masses and springs falls, squashes and bounces. Its tree is refitted for each frame.",
        draw: modelling::bouncing_ball,
    },
    Exhibit {
        name: "views",
        caption: "A scene, its normals and its depth; its texture coordinates, wireframe and mip levels; its overdraw, its BVH cost, and the light of one bounce.",
        draw: views::views,
    },
];
