//! Saving and restoring a world.

use rockslide_world as engine;
use rockslide_world::base::Error;

use super::World;
use super::math::D;

/// All of a world that affects its future, as [`World::save`] wrote it.
///
/// Keep snapshots and save into them again: their buffers are reused. Geometry, and whatever is fixed or
/// asleep, is shared with the world and with other snapshots. Threads, the SIMD choice, timings and the misuse
/// counter are not saved.
#[derive(Default)]
pub struct Snapshot(pub(super) engine::Snapshot<D>);

impl Snapshot {
    /// Whether nothing was ever saved into it. An empty snapshot cannot be restored.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The number of steps that the world had taken.
    pub fn steps(&self) -> u64 {
        self.0.steps()
    }

    /// The [`World::state_hash`] of the world that was saved.
    pub fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }
}

impl World {
    /// Overwrites a snapshot with this world. It costs what is awake, and allocates only if the snapshot
    /// never held as much.
    pub fn save(&self, snapshot: &mut Snapshot) {
        self.engine.save(self.events.log(), &mut snapshot.0);
    }

    /// Becomes the world that a snapshot holds, whichever world that was saved from.
    ///
    /// The run continues bit for bit: [`events`](Self::events) are those of the step before the save, and the
    /// next spawn returns the id that it returned the first time. So drop the ids made since the save.
    /// An empty snapshot is `Invalid`.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.engine.restore(&snapshot.0)?;
        self.events.recycle(&mut self.spare_events).clone_from(snapshot.0.log());
        Ok(())
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
