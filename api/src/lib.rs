//! A fast, deterministic 2D and 3D rigid-body physics engine.
//!
//! Import everything from [`d2`] or [`d3`]; the two use the same names. Units are SI, y is up, and sizes
//! are full extents. World positions are `f64`, and all else is `f32`.
//!
//! ```
//! use rockslide::d2::*;
//!
//! let mut world = World::new();
//! world.spawn(BodyDef::fixed().at([0.0, -0.5]).shape(Geometry::rectangle(20.0, 1.0)))?;
//! let ball = world.spawn(BodyDef::dynamic().at([0.0, 4.0]).shape(Geometry::circle(0.5)))?;
//! for _ in 0..120 {
//!     world.step(1.0 / 60.0)?;
//! }
//! assert!((world.body(ball)?.position().y - 0.5).abs() < 0.01);
//! # Ok::<(), Error>(())
//! ```
//!
//! The same calls in the same order give the same bits for any thread count, lane width and CPU. A call
//! that is refused returns an [`Error`] and changes nothing.
//!
//! Each kind of object has a `Def` that describes it, an `Id` that names it, and views that read and change
//! it. The pages of [`d2`] and [`d3`] say where to start, and the [`manual`] explains each topic.
//!
//! # Features
//!
//! | feature | gives |
//! |---|---|
//! | `d2`, `d3` | the modules of those names; both are on by default |
//! | `serde` | serialization of defs, ids, settings and snapshots |
//! | `mint` | `mint`'s vectors, points and quaternions as arguments |
//! | `tracing` | a span around each step and each of its phases |
//!
//! No feature changes a result.
// `shared` is one set of files, mounted under each dimension.
#![allow(clippy::duplicate_mod)]

#[macro_use]
mod macros;
#[macro_use]
mod joint_macros;

#[cfg(feature = "d2")]
pub mod d2;
#[cfg(feature = "d3")]
pub mod d3;
mod lazy;
#[cfg(any(doc, doctest))]
pub mod manual;
mod trig;
#[cfg(feature = "serde")]
mod wire;

pub use glam;
pub use rockslide_world::base::Error;
