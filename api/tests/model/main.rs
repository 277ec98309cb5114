//! Random sequences of every public call, valid and invalid, against what must always hold.
//!
//! The run is seeded and quick. For a longer one: `PROPTEST_CASES=5000 MODEL_SEED=7 cargo test --test model`.
#![allow(clippy::duplicate_mod)]

/// A table of calls, each of which shows what it returned.
macro_rules! calls {
    (|$world:ident, $dice:ident| $($call:expr,)*) => {
        &[$((stringify!($call), |#[allow(unused_variables)] $world, #[allow(unused_variables)] $dice| Ok(format!("{:?}", $call)))),*]
    };
}

#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
