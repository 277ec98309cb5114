//! Contacts: what is kept of one between steps, its rows in lanes, and the passes over them.

mod passes;
mod prepare;
mod record;
mod rows;

pub(crate) use passes::{run_pass, words};
pub use record::{Anchor, Contact, Effects, Face, Report, Warmth};
pub use rows::Pivot;
