//! Sixteen numbers at a time, on the best instruction set that the running machine has.
//!
//! Write a formula once over [`Real`], which is `f32` or a row of lanes, and run it through a
//! [`Kernel`]:
//!
//! ```
//! use gmath::simd::*;
//!
//! #[inline(always)]
//! fn smoothstep<R: Real>(x: R) -> R {
//!     x * x * (x * -2.0 + 3.0)
//! }
//!
//! struct Smooth<'a>(&'a mut [[f32; LANES]]);
//!
//! impl Kernel for Smooth<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<L: Lanes>(self) {
//!         for row in self.0 {
//!             *row = smoothstep(L::load(row)).to_array();
//!         }
//!     }
//! }
//!
//! let mut rows = [[0.25; LANES]; 4];
//! Smooth(&mut rows).dispatch();
//! assert_eq!(rows[3][7], smoothstep(0.25));
//! ```
//!
//! # Keeping it fast
//!
//! Code gets the kernel's instruction set only by being inlined into it, and is about ten times
//! slower otherwise. So mark every function that touches lanes `#[inline(always)]`, as
//! [`inlined!`] does for you; keep lane
//! arithmetic out of closures such as `array::map`'s, and dispatch inside a thread's task, not
//! around it. [`Lanes::outlined`] makes a call that is not inlined and loses nothing.
//!
//! # The same bits everywhere
//!
//! Every operation gives the same bits for `f32`, AVX-512, AVX2 and NEON unless its description
//! says otherwise. SSE2 and WebAssembly round twice in [`Real::mul_add`].

mod dispatch;
mod lanes;
#[allow(unsafe_code)]
mod native;
mod real;
mod srgb;
mod vector;
mod wide;

/// Marks each function inside it `#[inline(always)]`, as all that touch lanes must be. It works
/// inside an `impl` too.
///
/// ```
/// use gmath::simd::{Real, inlined};
///
/// inlined! {
///     fn square<R: Real>(x: R) -> R { x * x }
///     fn fourth_power<R: Real>(x: R) -> R { square(square(x)) }
/// }
/// assert_eq!(fourth_power(2.0f32), 16.0);
/// ```
#[macro_export]
#[doc(hidden)]
macro_rules! __inlined {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}

#[doc(inline)]
pub use __inlined as inlined;
pub use dispatch::{Kernel, Level};
pub use lanes::{Aligned, IntLanes, LANES, Lanes, Packed, set_bits};
pub use native::prefetch;
pub use real::{Mask, Real, difference_of_products, polynomial};
pub use vector::{V2, V3, V4};
