//! Worlds that outlive their step or their process: snapshots, their bytes, recordings, and what netcode makes of them.

mod file;
mod journal;
mod prediction;
mod region;
mod snapshot;
mod sync;

pub use file::SIMULATION_REVISION;
pub use journal::{Divergence, Recording, Replayed};
pub(crate) use journal::{HookRecorder, Recorder};
pub use prediction::Rewound;
pub use region::Unloaded;
pub(crate) use region::checked_box;
pub use snapshot::{Difference, Snapshot};
pub use sync::Message;
