//! Joints: what is kept of one between steps, the rows that all kinds share, and the kernels built of them.
//!
//! A joint solves its own rows together. What it locks is eliminated first, so a limit, motor or spring
//! acts on the true inertia about the anchor and never tears the anchor apart.

mod axis;
mod ball;
mod brace;
mod coordinates;
mod drive;
mod general;
mod geometry;
mod hinge;
mod pair;
mod passes;
mod point;
mod record;
mod socket;
mod temper;
#[cfg(test)]
mod tests;
mod weld;
mod whip;

pub(crate) use brace::Braces;
pub(crate) use drive::rigid_hertz;
pub use geometry::{Articulate, SwingTwist};
pub(crate) use passes::{run_pass, words};
pub use record::{
    Control, Controls, Efforts, Joint, JointKernel, Linkage, Outcome, Spring, Strength, Winding,
};
pub(crate) use whip::{Whip, steady};
