//! Saved worlds.

use rockslide_core::error::invalid;
use rockslide_core::{Error, StateHash};

use crate::state::{State, reusable};
use crate::{EventLog, Space, World};

reusable! {
    /// All of a world that affects its future, and the events of its last step.
    pub struct Snapshot<D> {
        state: State<D>,
        log: EventLog<D>,
        is_filled: bool,
    }
}

impl<D: Space> Snapshot<D> {
    /// Whether nothing was ever saved into it.
    pub fn is_empty(&self) -> bool {
        !self.is_filled
    }

    /// The number of steps that the world had taken.
    pub fn steps(&self) -> u64 {
        self.state.steps.get()
    }

    /// The hash that the world had.
    pub fn state_hash(&self) -> u64 {
        self.state.state_hash()
    }

    /// The events of the last step before it was saved.
    pub fn log(&self) -> &EventLog<D> {
        &self.log
    }
}

impl<D: Space> World<D> {
    /// Overwrites a snapshot.
    pub fn save(&self, log: &EventLog<D>, snapshot: &mut Snapshot<D>) {
        snapshot.state.clone_from(&self.state);
        snapshot.log.clone_from(log);
        snapshot.is_filled = true;
    }

    /// Takes on the state of a snapshot.
    pub fn restore(&mut self, snapshot: &Snapshot<D>) -> Result<(), Error> {
        if snapshot.is_empty() {
            return self.counted(Err(invalid("snapshot", "empty", "one that a world was saved into")));
        }
        self.state.clone_from(&snapshot.state);
        self.state.plan_is_stale = true;
        self.spill.clear();
        self.contact_index.reset();
        Ok(())
    }
}
