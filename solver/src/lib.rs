//! The lane-batched soft-step solver of the Rockslide physics engine.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.

mod access;
mod advance;
mod body;
mod contact;
mod d2;
mod d3;
mod dimension;
mod graph;
mod group;
mod integrate;
mod joint;
mod order;
mod pace;
mod problem;
mod rows;
mod softness;
mod solver;

pub use advance::{AdvanceChunk, Placement};
pub use body::{BodyRef, Dynamics, Frame, Frames, Mass, Tiered, Twist};
pub use contact::{Anchor, Contact, Effects, Face, Report, Warmth};
pub use dimension::Solve;
pub use graph::{ContactKind, Islands, Item, Kind, Links, Palette, TABLES, Tag};
pub use joint::{
    Articulate, Control, Controls, Efforts, Joint, JointKernel, Linkage, Outcome, Spring, Strength,
    SwingTwist, Winding, Wrench,
};
pub use pace::next_pace;
pub use problem::{Bodies, ForceField, Params, Problem};
pub use rows::{gather_rows, scatter_rows};
pub use solver::{Findings, Solver};
