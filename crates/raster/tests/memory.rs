//! What frames allocate. It is one test, because the counts are those of the whole process.

use raster::gmath::{Vec4, simd::*};
use raster::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const SIDE: u32 = 256;
const PIXELS: u32 = SIDE * SIDE;

/// Instance after instance covers one pixel after another, round and round the target. It gives
/// red for counting, and its own number.
struct Specks;

impl Shader for Specks {
    type Varyings<L: Lanes> = Id<L>;
    type Outputs<L: Lanes> = (V4<L>, Id<L>);

    inlined! {
        fn vertex_count(&self) -> usize {
            3
        }

        fn vertex<L: Lanes>(&self, of: Vertices<L>) -> (V4<L>, Id<L>) {
            let (corner, Id(number)) = (of.index().0, of.instance());
            let x = (number & 255).to_float() + (corner & 1).to_float() * 1.25;
            let y = (number >> 8 & 255).to_float() + (corner >> 1).to_float() * 1.25;
            (V3::new(x / 128.0 - 1.0, -y / 128.0 + 1.0, L::splat(0.5)).extend(1.0), Id(number))
        }

        fn fragment<L: Lanes>(&self, input: Fragments<L, Id<L>>) -> (V4<L>, Id<L>) {
            (V4::splat(Vec4::X), input.varyings)
        }
    }
}

/// The bytes that drawing so many rounds of specks allocates.
fn allocated(rasterizer: &mut Rasterizer, rounds: u32, blends: bool) -> usize {
    let (mut color, mut ids) = (vec![[0.0; 4]; PIXELS as usize], vec![0; PIXELS as usize]);
    let target = Target::new(SIDE, SIDE).rgba32f(&mut color).ids(&mut ids);
    let draw = Draw::in_order(&Specks, Topology::Triangles).instances(rounds * PIXELS);
    let draw = if blends { draw.blend(Blend::ADD).depth_write(false) } else { draw };
    let region = Region::new(ALLOCATOR);
    rasterizer.render(target, &[draw]).unwrap();
    let bytes = region.change().bytes_allocated;

    let (layers, visible) = if blends { (rounds as f32, rounds - 1) } else { (1.0, 0) };
    assert!(color.iter().all(|it| it[0] == layers), "a triangle was lost or drawn twice");
    assert!(ids.into_iter().eq(visible * PIXELS..(visible + 1) * PIXELS), "the order was not kept");
    bytes
}

#[test]
fn warm_frames_allocate_nothing_and_memory_stops_growing_with_the_triangles() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.broadcast(|_| ());
    pool.install(|| {
        for blends in [false, true] {
            let rasterizer = &mut Rasterizer::new();
            assert!(allocated(rasterizer, 2, blends) > 0);
            assert_eq!(allocated(rasterizer, 2, blends), 0);
            allocated(rasterizer, 25, blends);
            assert_eq!(allocated(rasterizer, 100, blends), 0);
        }

        // Triangles that each touch every tile fill the bins long before the vertex buffer.
        let corners = [[-1.0, -1.0], [1.0, 1.0], [1.0, 0.999]];
        let sliver =
            Closures::new(&corners, |&[x, y]| (Vec4::new(x, y, 0.5, 1.0), ()), |_| Vec4::ONE);
        let counting = Stencil { pass: StencilOp::IncrementWrap, ..Stencil::write(0) };
        let draw =
            Draw::in_order(&sliver, Topology::Triangles).stencil(counting).depth_write(false);
        let [one, many] = [1, 2051].map(|count| {
            let mut stencil = vec![0; 1024 * 1024];
            let target = Target::new(1024, 1024).stencil(&mut stencil);
            Rasterizer::new().render(target, &[draw.instances(count)]).unwrap();
            stencil
        });
        assert!(one.contains(&1) && one.iter().zip(many).all(|(once, all)| all == 3 * once));
    });
}
