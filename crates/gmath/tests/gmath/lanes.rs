//! The lane layer on every level that the machine has, against plain arithmetic.

use fastrand::Rng;
use gmath::color::{Encoding, linear_to_srgb, srgb_to_linear};
use gmath::simd::*;
use gmath::{Mat3, Mat4, Vec3};
use std::array::from_fn;

/// A test whose body runs 300 times on each level, with fresh random numbers.
macro_rules! on_every_level {
    ($(fn $name:ident<$L:ident>($random:ident) $body:block)+) => {$(
        #[test]
        fn $name() {
            struct Body<'a>(&'a mut Rng);
            impl Kernel for Body<'_> {
                type Output = ();
                fn run<$L: Lanes>(self) {
                    let $random = self.0;
                    $body
                }
            }
            for level in Level::available() {
                println!("{}", level.name());
                let mut random = Rng::with_seed(7);
                (0..300).for_each(|_| level.run(Body(&mut random)));
            }
        }
    )+};
}

fn floats<const N: usize>(random: &mut Rng, low: f32, high: f32) -> [f32; N] {
    from_fn(|_| low + (high - low) * random.f32())
}

fn bits_where<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    (0..N).map(|i| u32::from(test(i)) << i).sum()
}

#[track_caller]
fn assert_close<L: Lanes>(got: L, tolerance: (f64, f64), exact: impl Fn(usize) -> f64) {
    for (i, got) in got.to_array().into_iter().enumerate() {
        let allowed = tolerance.0 + tolerance.1 * exact(i).abs();
        assert!((f64::from(got) - exact(i)).abs() <= allowed, "{got} is not {}", exact(i));
    }
}

fn check_arithmetic<P: Packed<N>, const N: usize>(random: &mut Rng) {
    let (a, mut b) = (floats::<N>(random, -9.0, 9.0), floats::<N>(random, -9.0, 9.0));
    b[3] = a[3];
    let (x, y) = (P::load(&a), P::load(&b));
    assert_eq!(
        ((x + y) * (x - 2.0) / -y).to_array(),
        from_fn(|i| (a[i] + b[i]) * (a[i] - 2.0) / -b[i])
    );
    assert_eq!(x.abs().sqrt().to_array(), a.map(|a| a.abs().sqrt()));
    assert_eq!(x.floor().to_array(), a.map(f32::floor));
    assert_eq!(x.min(y).to_array(), from_fn(|i| a[i].min(b[i])));
    assert_eq!(x.max(y).to_array(), from_fn(|i| a[i].max(b[i])));
    assert_eq!(x.min_lane(), a.into_iter().fold(f32::MAX, f32::min));
    assert_eq!(x.max_lane(), a.into_iter().fold(f32::MIN, f32::max));
    assert_eq!(x.less(y).bits(), bits_where::<N>(|i| a[i] < b[i]));
    assert_eq!(x.greater_eq(y).bits(), bits_where::<N>(|i| a[i] >= b[i]));
    assert_eq!((!x.equals(y)).bits(), bits_where::<N>(|i| a[i] != b[i]));
    assert!(x.equals(y).any() && !x.equals(y).all() && x.equals(x).all() && !x.less(x).any());
    let chosen = random.u32(..);
    let selected = P::select(Mask::from_bits(chosen), x, y);
    assert_eq!(selected.to_array(), from_fn(|i| if chosen >> i & 1 == 1 { a[i] } else { b[i] }));
    let error = |i: usize| f64::from(a[i]) * f64::from(b[i]) - f64::from(a[i] * b[i]);
    assert_eq!(x.mul_sub_exact(y, x * y).to_array(), from_fn(|i| error(i) as f32));
    // A product less its own rounding cancels to nothing in plain arithmetic.
    let cancelled = difference_of_products(x * y, P::splat(1.0), x, y);
    assert_eq!(cancelled.to_array(), from_fn(|i| -error(i) as f32));
}

fn exact_srgb(linear: f64) -> f64 {
    if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

on_every_level! {
    fn halves_long_rows_and_packing_into_memory_keep_their_order<L>(random) {
        let rows: [[f32; 8]; LANES] = from_fn(|_| floats(random, -9.0, 9.0));
        let joined = L::from_halves(L::Half::load(&rows[0]), L::Half::load(&rows[1]));
        assert_eq!(joined.to_array(), rows[..2].as_flattened());
        for (column, lanes) in L::load_long_rows(&rows).into_iter().enumerate() {
            assert_eq!(lanes.to_array(), rows.map(|row| row[column]));
        }
        let (chosen, mut packed) = (random.u32(..1 << LANES), [0; LANES]);
        L::Int::lane_numbers().compress_into(Mask::from_bits(chosen), &mut packed);
        assert!((0..16).filter(|lane| chosen >> lane & 1 == 1).zip(packed).all(|(a, b)| a == b));
    }


    fn floats_agree_with_scalar_arithmetic<L>(random) {
        check_arithmetic::<L, 16>(random);
        check_arithmetic::<L::Half, 8>(random);
    }

    fn integers_wrap_and_shift_like_i32<L>(random) {
        let (a, b): ([i32; 16], [i32; 16]) = (from_fn(|_| random.i32(..)), from_fn(|_| random.i32(..)));
        let (x, y) = (L::Int::load(&a), L::Int::load(&b));
        assert_eq!((x * y - x).to_array(), from_fn(|i| a[i].wrapping_mul(b[i]).wrapping_sub(a[i])));
        assert_eq!(((x >> 5) ^ (y << 3)).to_array(), from_fn(|i| (a[i] >> 5) ^ (b[i] << 3)));
        assert_eq!(x.shift_unsigned(9).to_unsigned(), a.map(|a| a as u32 >> 9));
        assert_eq!((x.min(y) & x.max(7)).to_array(), from_fn(|i| a[i].min(b[i]) & a[i].max(7)));
        assert_eq!(x.less(y).bits(), bits_where::<16>(|i| a[i] < b[i]));
        assert_eq!(x.to_float().to_array(), a.map(|a| a as f32));
        assert_eq!((x.to_float() / 7.0).to_int().to_array(), a.map(|a| (a as f32 / 7.0) as i32));
    }

    fn lanes_move_where_they_are_told<L>(random) {
        let (a, index): ([i32; 16], [i32; 16]) = (from_fn(|_| random.i32(..)), from_fn(|_| random.i32(..)));
        let x = L::Int::load(&a);
        assert_eq!(x.permute(L::Int::load(&index)).to_array(), index.map(|i| a[i as usize % 16]));
        for chosen in [0, 0xFFFF, random.u32(..0x10000)] {
            let mut kept: Vec<i32> = (0..16).filter(|i| chosen >> i & 1 == 1).map(|i| a[i]).collect();
            kept.resize(16, 0);
            assert_eq!(x.compress(Mask::from_bits(chosen)).to_array()[..], kept);
        }
        let rows: [[f32; 4]; 16] = from_fn(|_| floats(random, 0.0, 1.0));
        let columns = L::load_rows(&rows);
        assert_eq!(columns.map(L::to_array), from_fn(|c| rows.map(|row| row[c])));
        assert_eq!(L::to_rows(columns), rows);
        let triples: Vec<[u32; 3]> = (0..random.usize(..20)).map(|_| from_fn(|_| random.u32(..))).collect();
        let columns = from_fn(|c| from_fn(|i| triples.get(i).map_or(0, |row| row[c])));
        assert_eq!(L::Int::load_triples(&triples).map(L::Int::to_unsigned), columns);
    }

    fn lanes_compress_in_any_order<L>(random) {
        let (mut order, values): ([usize; 16], [[u32; 16]; 2]) = (from_fn(|i| i), from_fn(|_| from_fn(|_| random.u32(..))));
        random.shuffle(&mut order);
        let (named, mut out) = (order.map(|lane| lane as i32 + 16 * random.i32(-99..99)), [[0; 16]; 2]);
        let first_eight = order[..8].iter().map(|lane| 1 << lane).sum();
        for bits in [0, 0xffff, first_eight, random.u32(..1 << 16), random.u32(..1 << 16) & random.u32(..)] {
            let pair = values.each_ref().map(L::Int::load_unsigned);
            L::Int::compress_in_order(pair, Mask::from_bits(bits), L::Int::load(&named), out.each_mut());
            for (out, values) in out.iter().zip(values) {
                let expected = Vec::from_iter(order.iter().filter(|&lane| bits >> lane & 1 != 0).map(|&lane| values[lane]));
                assert_eq!(out[..expected.len()], expected);
            }
        }
    }

    fn lookups_out_of_range_read_the_last_entry<L>(random) {
        let words: [u32; 40] = from_fn(|_| random.u32(..));
        let rows: [[f32; 4]; 40] = from_fn(|_| floats(random, 0.0, 1.0));
        let mut index: [i32; 16] = from_fn(|_| random.i32(-3..45));
        index[..2].copy_from_slice(&[i32::MIN, i32::MAX]);
        let (lanes, at) = (L::Int::load(&index), |last: usize| index.map(|i| (i as usize).min(last)));
        assert_eq!(L::Int::gather(&words, lanes).to_unsigned(), at(39).map(|i| words[i]));
        let pairs = L::Int::gather_pairs(&words, lanes).map(L::Int::to_unsigned);
        assert_eq!(pairs, from_fn(|second| at(38).map(|i| words[i + second])));
        let columns = from_fn(|c| at(39).map(|i| rows[i][c]));
        assert_eq!(L::gather_rows(&rows, lanes).map(L::to_array), columns);
        assert_eq!(V3::<L>::gather(&rows.map(|row| Vec3::from_slice(&row)), lanes).to_arrays(), columns[..3]);
    }

    fn srgb_bytes_decode_to_the_curve_and_alike_everywhere<L>(random) {
        let curve = |c: f64| 65_535.0 * if c <= 10.0 { c / 255.0 / 12.92 } else { ((c / 255.0 + 0.055) / 1.055).powf(2.4) };
        let mut checksum = 0;
        for byte in 0..256 {
            let words: [u32; 16] = from_fn(|lane| (random.u32(..) & !(255 << (lane % 3 * 8))) | byte << (lane % 3 * 8));
            let found = L::Int::load_unsigned(&words).decode_srgb().map(L::Int::to_array);
            let (value, exact) = (found[0][0], curve(byte.into()));
            assert!((0..16).all(|lane| found[lane % 3][lane] == value));
            let step = curve(f64::from(byte + 1)) - exact;
            assert!((f64::from(value) - exact).abs() <= (step / 30.0).min(4.1), "{byte}: {value}");
            assert!(byte % 255 != 0 || f64::from(value) == exact.round());
            checksum += value;
        }
        assert_eq!(checksum, 5_217_901, "instruction sets must agree");
    }

    fn exponentials_and_logarithms_keep_their_stated_accuracy<L>(random) {
        let (power, unit) = (floats(random, -120.0, 120.0), floats(random, 0.001, 2.0));
        assert_close(L::load(&power).exp2(), (0.0, 3e-7), |i| f64::from(power[i]).exp2());
        for x in [unit, power.map(f32::exp2)] {
            assert_close(L::load(&x).log2(), (0.0, 3e-7), |i| f64::from(x[i]).log2());
        }
        assert_close(L::load(&unit).exp(), (0.0, 5e-7), |i| f64::from(unit[i]).exp());
        assert_close(L::load(&unit).ln(), (0.0, 4e-7), |i| f64::from(unit[i]).ln());
        assert_close(L::load(&unit).pow(7.5), (0.0, 1e-5), |i| f64::from(unit[i]).powf(7.5));
    }

    fn awkward_inputs_give_the_documented_values<L>(_random) {
        let at = |x: f32, f: fn(L) -> L| f(L::splat(x)).to_array()[5];
        assert_eq!([f32::NAN, -3.0, 9.0].map(|x| at(x, L::saturate)), [0.0, 0.0, 1.0]);
        assert_eq!([f32::NAN, -1e9, 1e9].map(|x| at(x, L::exp2)), [0.0, 0.0, f32::INFINITY]);
        assert_eq!([f32::NAN, 0.0, -1.0].map(|x| at(x, L::log2)), [-126.0; 3]);
        assert_eq!([0.0, -1.0, 1.0].map(|x| at(x, |x| x.pow(0.5))), [0.0, 0.0, 1.0]);
        assert_eq!(V3::<L>::uniform(0.0).normalize().to_arrays(), [[0.0; 16]; 3]);
    }

    fn srgb_follows_the_standard<L>(random) {
        let linear = floats(random, 0.0, 1.0).map(|x| x * x * x);
        let exact = |i: usize| exact_srgb(linear[i].into());
        assert_close(linear_to_srgb(L::load(&linear)), (0.01 / 255.0, 0.0), exact);
        assert_close(srgb_to_linear(L::load(&from_fn(|i| exact(i) as f32))), (1e-6, 0.0), |i| linear[i].into());
        let color = V4::<L>::splat([0.5, -1.0, 2.0, 0.5].into());
        assert_eq!(Encoding::Srgb.pack(color).to_unsigned()[0].to_le_bytes(), [188, 0, 255, 128]);
        assert_eq!(Encoding::Linear.pack(color).to_unsigned()[0].to_le_bytes(), [128, 0, 255, 128]);
    }

    fn vectors_agree_with_glam<L>(random) {
        let (a, b) = (Vec3::from(floats(random, -2.0, 2.0)), Vec3::from(floats(random, -2.0, 2.0)));
        let matrix = Mat4::from_cols_array(&floats(random, -2.0, 2.0));
        let (x, y) = (V3::<L>::splat(a), V3::<L>::splat(b));
        let near = |v: V3<L>, to: Vec3| Vec3::from(v.to_arrays().map(|c| c[9])).abs_diff_eq(to, 1e-5);
        assert!(near(x.cross(y) * x.dot(y), a.cross(b) * a.dot(b)));
        assert!(near(x.normalize(), a.normalize()));
        assert!(near(x.transform_point(&matrix).truncate(), (matrix * a.extend(1.0)).truncate()));
        assert!(near(x.transform_vector(&Mat3::from_mat4(matrix)), Mat3::from_mat4(matrix) * a));
    }
}

#[test]
fn levels_with_fused_multiply_add_give_the_bits_of_f32() {
    fn formula<R: Real>(x: R) -> R {
        linear_to_srgb(x.pow(1.7)).mul_add(x.exp(), x.ln())
    }
    struct Apply([f32; LANES]);
    impl Kernel for Apply {
        type Output = [f32; LANES];
        fn run<L: Lanes>(self) -> Self::Output {
            formula(L::load(&self.0)).to_array()
        }
    }
    let mut random = Rng::with_seed(3);
    let fused = |level: &Level| level.name() != "baseline" || cfg!(target_arch = "aarch64");
    for level in Level::available().into_iter().filter(fused) {
        for _ in 0..1000 {
            let x = floats(&mut random, 0.0, 1.5);
            assert_eq!(level.run(Apply(x)), x.map(formula), "{}", level.name());
        }
    }
}
