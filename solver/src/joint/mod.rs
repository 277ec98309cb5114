//! Joints: what is kept of one between steps, its coordinates, and the rows that act on them.
//!
//! The rows are solved with those of the joint's whole [assembly](crate::assembly), or alone if it is part of a
//! [net](crate::net).

mod anchors;
mod coordinates;
mod geometry;
mod inverse_mass;
mod law;
mod prepare;
mod record;
mod row;
mod rows;
mod store;
#[cfg(test)]
mod tests;

pub(crate) use anchors::{Anchors, Displacement, Records, Start};
pub use geometry::{Articulate, SwingTwist};
pub(crate) use inverse_mass::InverseMasses;
pub(crate) use law::{CONTACT_SHAPE, Role, Run, Scale, Term};
pub use record::{
    Control, Controls, Efforts, Joint, JointKernel, Linkage, Outcome, Spring, Strength, Winding,
};
pub(crate) use row::Row;
pub(crate) use rows::{Axis, JointRows, MAX_AXES, take, take_many};
pub(crate) use store::store_outcome;
