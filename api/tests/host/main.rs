//! What the host process does to its threads changes no result. The tests in `shared` run once in each dimension.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(clippy::duplicate_mod)]
#![allow(unsafe_code, reason = "these tests play a host, which sets registers and pins threads")]

#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
mod modes;
#[cfg(all(feature = "d2", target_os = "linux"))]
mod pools;
