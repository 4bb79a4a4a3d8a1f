//! Choosing an instruction set at run time.

use super::Lanes;
use super::native::Isa;
use super::wide::F32x16;
#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512};
use std::sync::LazyLock;

/// Work that is compiled once for each instruction set. See the [module](super) for an example.
pub trait Kernel: Sized {
    /// What the work gives.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<L: Lanes>(self) -> Self::Output;

    /// Runs on [`Level::current`].
    #[inline]
    fn dispatch(self) -> Self::Output {
        Level::current().run(self)
    }
}

/// An instruction set that this machine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(Kind);

/// Only [`Level::available`] makes these, which is what lets `native` assume that the machine has
/// the instruction set of any lane type that a kernel is running with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Baseline,
}

impl Level {
    /// Every level that this machine has, best first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(|_| Kind::Avx512),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(|_| Kind::Avx2),
            Some(Kind::Baseline),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// The level that kernels run on: the available one that the environment variable `DURER_SIMD`
    /// [names](Self::name) when this is first called, or else the best.
    #[inline]
    pub fn current() -> Self {
        static CURRENT: LazyLock<Level> = LazyLock::new(|| {
            let wanted = std::env::var("DURER_SIMD").unwrap_or_default();
            let levels = Level::available();
            *levels.iter().find(|it| it.name().eq_ignore_ascii_case(&wanted)).unwrap_or(&levels[0])
        });
        *CURRENT
    }

    /// `avx512`, `avx2`, or `baseline`: what the target always has, such as SSE2 or NEON.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => "avx2",
            Kind::Baseline => "baseline",
        }
    }

    /// Runs `kernel` on this level.
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => kernel.run_on::<Avx512>(),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => kernel.run_on::<Avx2>(),
            Kind::Baseline => kernel.run_on::<super::native::Baseline>(),
        }
    }
}

/// As a method of the kernel, it is compiled with that one's module, which spreads a build over all cores.
trait RunOn: Kernel {
    fn run_on<S: Isa>(self) -> Self::Output;
}

impl<K: Kernel> RunOn for K {
    #[inline(never)]
    fn run_on<S: Isa>(self) -> K::Output {
        S::get().vectorize(
            #[inline(always)]
            || self.run::<F32x16<S>>(),
        )
    }
}
