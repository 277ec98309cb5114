//! Worlds that outlive their step or their process: snapshots, their bytes, and recordings.

mod file;
mod journal;
mod snapshot;

pub use file::SIMULATION_REVISION;
pub use journal::{Divergence, Recording, Replayed};
pub(crate) use journal::{HookRecorder, Recorder};
pub use snapshot::{Difference, Snapshot};
