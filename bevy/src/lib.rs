#![doc = include_str!("../README.md")]
// `shared` is one set of files, mounted under each dimension.
#![allow(clippy::duplicate_mod)]

#[cfg(feature = "d2")]
pub mod d2;
#[cfg(feature = "d3")]
pub mod d3;

pub use rockslide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
mod manual {}
