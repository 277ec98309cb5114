//! Saved worlds.

mod bytes;
mod delta;
mod diff;

pub(crate) use bytes::store_world;
pub use diff::Difference;
use rockslide_core::error::invalid;
use rockslide_core::{BodyId, Error, StateHash};

use crate::persist::journal::Bookmark;
use crate::space::Space;
use crate::state::State;
use crate::world::World;

/// All of a world that affects its future.
#[derive(Default)]
pub struct Snapshot<D: Space> {
    pub(crate) state: State<D>,
    is_filled: bool,
    is_rebuilt: bool,
    /// Where in a recording it was saved.
    pub(crate) bookmark: Option<Bookmark>,
}

impl<D: Space> Snapshot<D> {
    /// Whether nothing was ever saved into it.
    pub fn is_empty(&self) -> bool {
        !self.is_filled
    }

    /// Whether it was read from the bytes of another simulation revision.
    pub fn is_rebuilt(&self) -> bool {
        self.is_rebuilt
    }

    /// The number of steps that the world had taken.
    pub fn steps(&self) -> u64 {
        self.state.rigid.steps()
    }

    /// The hash that the world had.
    pub fn state_hash(&self) -> u64 {
        self.state.state_hash()
    }

    /// The hash that each part of the world had, by name.
    pub fn part_hashes(&self) -> Vec<(&'static str, u64)> {
        self.state.part_hashes()
    }
}

impl<D: Space> Clone for Snapshot<D> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        (self.is_filled, self.is_rebuilt) = (source.is_filled, source.is_rebuilt);
        self.bookmark.clone_from(&source.bookmark);
    }
}

impl<D: Space> World<D> {
    /// Overwrites a snapshot.
    pub fn save(&self, snapshot: &mut Snapshot<D>) {
        snapshot.state.clone_from(&self.state);
        (snapshot.is_filled, snapshot.is_rebuilt) = (true, false);
        snapshot.bookmark = self.recorder.as_ref().map(|recorder| recorder.bookmark());
    }

    /// Takes on the state of a snapshot.
    pub fn restore(&mut self, snapshot: &Snapshot<D>) -> Result<(), Error> {
        if snapshot.is_empty() {
            return self.counted(Err(invalid("snapshot", "empty", "one that a world was saved into")));
        }
        self.take_on(&snapshot.state);
        self.recorder.iter_mut().for_each(|recorder| recorder.restore(snapshot));
        Ok(())
    }

    pub(super) fn take_on(&mut self, state: &State<D>) {
        self.state.clone_from(state);
        self.state.rigid.forget_plan();
        self.forget_interrupted_step();
        self.overflow.clear();
        self.contact_index.reset();
    }

    /// Lists the bodies that restoring a snapshot would move or bring back, and those it would remove, in no set order.
    pub fn bodies_changed_by(&self, snapshot: &Snapshot<D>, lists: [&mut Vec<BodyId>; 2]) {
        self.state.rigid.bodies_changed_by(&snapshot.state.rigid, lists);
    }

    /// The heavy geometry of its shapes.
    pub fn library(&self) -> rockslide_core::Library {
        self.state.rigid.library()
    }

    /// The hash of each part of the state, by name.
    pub fn part_hashes(&self) -> Vec<(&'static str, u64)> {
        self.state.part_hashes()
    }
}
