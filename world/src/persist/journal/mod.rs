//! Recording everything that happens to a world, and replaying it with no game code.
//!
//! A recording is a list of entries: a whole world, an edit, a step, or a return to an earlier entry.

mod decisions;
mod edits;
mod player;
mod recorder;
mod recording;

pub(crate) use decisions::HookRecorder;
pub(crate) use recorder::{Bookmark, Recorder};
pub use recording::{Divergence, Recording, Replayed};

use crate::persist::file::Tag;

const EDIT: Tag = *b"EDIT";
const STEP: Tag = *b"STEP";
/// The world became what it was after an earlier entry.
const BACK: Tag = *b"BACK";

/// A return reaches back over at most this many other restores, which bounds the snapshots that a replay holds.
const MAX_RESTORES_SPANNED: u64 = 64;
