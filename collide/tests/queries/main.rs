//! Distances, sweeps and times of impact against brute-force oracles, in both dimensions.

/// Declares a test per dimension for each generic function.
macro_rules! in_both_dimensions {
    ($($name:ident),* $(,)?) => {
        mod d2 {
            $(#[test] fn $name() { super::$name::<rockslide_core::D2>() })*
        }
        mod d3 {
            $(#[test] fn $name() { super::$name::<rockslide_core::D3>() })*
        }
    };
}

mod distance;
mod impact;
mod shapes;
mod sweep;
