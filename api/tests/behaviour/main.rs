//! What a user of the façade observes. The tests in `shared` run once in each dimension.
#![allow(clippy::duplicate_mod)]

#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
