//! Tells the crate whether it is being optimised, which no built-in `cfg` does.
//!
//! Without that, inlining gains nothing and gives each temporary a place of its own on the stack. A
//! kernel's frame would then be larger than a thread's whole stack.

fn main() {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
