//! Saving and restoring a world.

use std::sync::Arc;

use rockslide_world::base::{Error, Library};
use rockslide_world::{self as engine, Difference, with_default_fenv};

use super::math::D;
use super::{Geometry, World};

/// All of a world that affects its future, as [`World::save`] wrote it.
///
/// Keep snapshots and save into them again: their buffers are reused. Geometry, and whatever is fixed or
/// asleep, is shared with the world and with other snapshots. Threads, the SIMD choice, timings and the misuse
/// counter are not saved.
///
/// ```
/// use rockslide::d2::*;
///
/// let (mut world, mut snapshot) = (World::new(), Snapshot::default());
/// world.spawn(BodyDef::dynamic().shape(Geometry::circle(0.5)))?;
/// world.save(&mut snapshot);
/// world.step(1.0 / 60.0)?;
/// world.restore(&snapshot)?;
/// assert_eq!(world.state_hash(), snapshot.state_hash());
/// # Ok::<(), Error>(())
/// ```
pub struct Snapshot(pub(super) engine::Snapshot<D>);

// A derived one is inline, and would be compiled in each game.
impl Default for Snapshot {
    #[inline(never)]
    fn default() -> Self {
        Self(engine::Snapshot::default())
    }
}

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

    /// The [`World::part_hashes`] of the world that was saved.
    pub fn part_hashes(&self) -> Vec<(&'static str, u64)> {
        self.0.part_hashes()
    }

    /// The first objects and fields in which two snapshots differ, at most 32; none if their states are the same.
    ///
    /// Settings come first, then bodies, shapes and joints by slot, and the solver's caches last.
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        with_default_fenv(|| self.0.diff(&other.0))
    }

    /// The snapshot as a save file, or as a message to a joining player. The bytes are the same on every
    /// target, and every later release opens them.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_with(&GeometryLibrary::new())
    }

    /// Does [`to_bytes`](Self::to_bytes), but names the geometry that a library has by its hash. Such bytes open only with
    /// [`from_bytes_with`](Self::from_bytes_with), and are meant for a peer of the same release.
    pub fn to_bytes_with(&self, library: &GeometryLibrary) -> Vec<u8> {
        with_default_fenv(|| self.0.to_bytes(library.0.clone()))
    }

    /// Reads untrusted bytes, and checks every index and value in them.
    ///
    /// Bytes that are truncated, altered, oversized, of a newer format or of the other dimension are `Corrupt`,
    /// and the message says which. The memory taken is bounded by their [`declared_size`](Self::declared_size).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_bytes_with(bytes, &GeometryLibrary::new())
    }

    /// Does [`from_bytes`](Self::from_bytes), and takes the geometry that the bytes only name from a library. If that lacks
    /// any, the error gives its hash.
    pub fn from_bytes_with(bytes: &[u8], library: &GeometryLibrary) -> Result<Self, Error> {
        with_default_fenv(|| engine::Snapshot::from_bytes(bytes, library.0.clone()).map(Self))
    }

    /// The size that the bytes of a snapshot have uncompressed, found without unpacking them. Reading them takes at most about
    /// 17 times as much memory, and as a rule twice as much.
    pub fn declared_size(bytes: &[u8]) -> Result<usize, Error> {
        engine::Snapshot::<D>::declared_size(bytes)
    }

    /// The bytes that turn `base` into this snapshot. Their size follows what differs between the two.
    pub fn delta_from(&self, base: &Self) -> Vec<u8> {
        with_default_fenv(|| self.0.delta_from(&base.0))
    }

    /// The snapshot that a [delta](Self::delta_from) was written from, bit for bit. The base may come from a save, from bytes
    /// or from another delta.
    ///
    /// A base with another state than the writer's is `Invalid`. The bytes are untrusted: if they are damaged, or of another
    /// [`SIMULATION_REVISION`](super::SIMULATION_REVISION), they are `Corrupt`.
    pub fn from_delta(base: &Self, bytes: &[u8]) -> Result<Self, Error> {
        with_default_fenv(|| engine::Snapshot::from_delta(&base.0, bytes).map(Self))
    }

    /// Whether it was read from bytes of another [`SIMULATION_REVISION`](super::SIMULATION_REVISION).
    ///
    /// The world in it is whole, with its ids, motion, sleep and the end events that it owes. But its contacts
    /// are found anew, so it does not continue bit for bit.
    pub fn is_rebuilt(&self) -> bool {
        self.0.is_rebuilt()
    }
}

/// Geometry that the writer and the reader of a snapshot both have, such as the meshes of a level.
///
/// [`Snapshot::to_bytes_with`] leaves it out. A clone is cheap.
#[derive(Clone, Default)]
pub struct GeometryLibrary(Arc<Library>);

impl GeometryLibrary {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// One with the meshes, terrain, hulls and compounds that a world has now.
    pub fn of(world: &World) -> Self {
        Self(Arc::new(world.engine.library()))
    }

    /// Adds a geometry, unless it is `Invalid`.
    pub fn insert(&mut self, geometry: &Geometry) -> Result<(), Error> {
        with_default_fenv(|| engine::collide::Geometry::validate(&geometry.0))?;
        Arc::make_mut(&mut self.0).insert(&geometry.0);
        Ok(())
    }
}

impl std::fmt::Debug for GeometryLibrary {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("GeometryLibrary").finish_non_exhaustive()
    }
}

impl World {
    /// Overwrites a snapshot with this world. It costs what is awake, and allocates only if the snapshot
    /// never held as much.
    pub fn save(&self, snapshot: &mut Snapshot) {
        self.engine.save(&mut snapshot.0);
    }

    /// Becomes the world that a snapshot holds, whichever world that was saved from.
    ///
    /// The run continues bit for bit, and the next spawn returns the id that it returned the first time. So drop
    /// the ids made since the save. The [`events`](Self::events) are emptied.
    /// [`restored_bodies`](Self::restored_bodies) lists what has to be drawn anew, and
    /// [`removed_bodies`](Self::removed_bodies) what is gone.
    /// An empty snapshot is `Invalid`.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        with_default_fenv(|| {
            if !snapshot.is_empty() {
                let lists = self.events.clear_for_restore(&mut self.spare_events, snapshot.steps());
                self.engine.bodies_changed_by(&snapshot.0, lists);
            }
            self.engine.restore(&snapshot.0)
        })
    }

    /// A hash for each part of the state, sorted by name: `"bodies"`, `"contacts"`, `"joints"`, each game system
    /// and so on. Peers whose [`state_hash`](Self::state_hash) differs can exchange these to see where.
    pub fn part_hashes(&self) -> Vec<(&'static str, u64)> {
        self.engine.part_hashes()
    }

    /// Checks that ids, islands, pairs, trees, owed events and game systems all agree with each other. It reads
    /// the whole world, so it is for tests. An error, which is `Corrupt`, means a fault in the engine.
    pub fn audit(&self) -> Result<(), Error> {
        with_default_fenv(|| self.engine.audit())
    }

    /// For the engine's own tests: forgets all but the state, and has the next step cut up its work in a way that
    /// follows from the seed. No result may change.
    #[doc(hidden)]
    pub fn scramble(&mut self, seed: u64) {
        self.engine.scramble(seed);
    }

    /// For the engine's own benchmarks: steps on these threads, whatever the settings say.
    #[doc(hidden)]
    pub fn set_jobs(&mut self, jobs: rockslide_world::Jobs) {
        self.engine.set_jobs(jobs);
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
