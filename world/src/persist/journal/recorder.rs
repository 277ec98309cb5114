//! Writing a recording.

use std::sync::Arc;

use rockslide_core::{Handle, StateHash};

use super::decisions::Decision;
use super::{BACK, EDIT, MAX_RESTORES_SPANNED, Recording, STEP};
use crate::edit::Edit;
use crate::persist::Snapshot;
use crate::persist::file::{Kind, Writer};
use crate::persist::snapshot::store_world;
use crate::space::Space;
use crate::state::State;
use crate::world::World;

/// A place in a recording.
#[derive(Clone, Default)]
pub(crate) struct Bookmark {
    /// Its address tells recordings apart.
    recording: Arc<()>,
    /// The entries so far.
    entries: u64,
    /// The whole worlds and the returns among them.
    restores: u64,
}

pub(crate) struct Recorder {
    writer: Writer,
    end: Bookmark,
}

impl Recorder {
    pub fn bookmark(&self) -> Bookmark {
        self.end.clone()
    }

    pub fn edit<D: Space>(&mut self, edit: &Edit<'_, D>, made: &[Handle]) {
        self.writer.columns.write_in("edit", |out| edit.store(out));
        self.writer.columns.put_list("made", made);
        self.writer.flush(EDIT);
        self.end.entries += 1;
    }

    pub fn step<D: Space>(&mut self, dt: f32, decisions: Option<Vec<Decision<D>>>, state: &State<D>) {
        self.writer.columns.write_in("step", |out| {
            out.put("dt", &dt);
            out.put("decisions", &decisions.unwrap_or_default());
            out.put("hash", &state.state_hash());
        });
        self.writer.flush(STEP);
        self.end.entries += 1;
    }

    /// A snapshot that was saved lately in this recording takes a few bytes, and any other is written whole.
    pub fn restore<D: Space>(&mut self, snapshot: &Snapshot<D>) {
        let is_near = |saved: &&Bookmark| {
            Arc::ptr_eq(&saved.recording, &self.end.recording)
                && self.end.restores - saved.restores <= MAX_RESTORES_SPANNED
        };
        let Some(saved) = snapshot.bookmark.as_ref().filter(is_near) else {
            return self.whole_world(&snapshot.state);
        };
        self.writer.section(BACK, |writer| writer.bytes.extend(saved.entries.to_le_bytes()));
        self.end.entries += 1;
        self.end.restores += 1;
    }

    pub fn whole_world<D: Space>(&mut self, state: &State<D>) {
        store_world(state, &mut self.writer.columns);
        self.writer.flush_world();
        self.end.entries += 1;
        self.end.restores += 1;
    }
}

impl<D: Space> World<D> {
    /// Starts a recording from the world as it is, and drops any that was running.
    pub fn start_recording(&mut self) {
        let mut recorder =
            Recorder { writer: Writer::new(Kind::RECORDING, D::AXES), end: Bookmark::default() };
        recorder.whole_world(&self.state);
        self.recorder = Some(Box::new(recorder));
    }

    /// The running recording so far.
    pub fn recorded_bytes(&self) -> Option<&[u8]> {
        self.recorder.as_ref().map(|recorder| recorder.writer.bytes.as_slice())
    }

    /// Ends the running recording.
    pub fn stop_recording(&mut self) -> Option<Recording<D>> {
        let bytes = self.recorder.take()?.writer.finish();
        Some(Recording::from_bytes(bytes).expect("a recorder writes whole sections"))
    }
}
