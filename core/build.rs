//! Sets `cfg(unoptimized)` at opt-level 0.
//!
//! Without the optimiser, every temporary of an inlined function keeps a stack slot of its own, and one kernel's frame
//! would take megabytes. So the generic maths of this crate is only forced inline when it is optimised.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
}
