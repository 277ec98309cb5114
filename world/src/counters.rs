//! How much of everything a world holds.

use crate::Space;
use crate::state::State;

/// How much of everything a world holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// All bodies, enabled or not.
    pub bodies: usize,
    /// The bodies that the next step simulates.
    pub awake_bodies: usize,
    /// All shapes.
    pub shapes: usize,
    /// All joints.
    pub joints: usize,
    /// The joints that the next step solves.
    pub awake_joints: usize,
    /// The pairs of nearby shapes that have an awake body.
    pub pairs: usize,
    /// The manifolds that the solver works on: those of awake shapes that touch or are about to.
    pub contacts: usize,
    /// The floats that one instruction works on.
    pub lanes: usize,
    /// The threads that a step may use.
    pub threads: usize,
    /// The calls that were refused for a mistake in the program, such as a stale id or a NaN.
    pub misuse: u64,
}

impl<D: Space> State<D> {
    /// The counts that are state.
    pub fn counters(&self) -> Counters {
        Counters {
            bodies: self.bodies.ids.len(),
            awake_bodies: self.bodies.awake.len(),
            shapes: self.shapes.ids.len(),
            joints: self.joints.ids.len(),
            awake_joints: self.joints.awake.len(),
            pairs: self.pairs.len(),
            contacts: self
                .pairs
                .tables()
                .iter()
                .flat_map(|table| &table.tags)
                .filter(|tag| tag.is_used())
                .count(),
            ..Counters::default()
        }
    }
}
