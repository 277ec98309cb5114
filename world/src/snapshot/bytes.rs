//! Saved worlds as bytes.

use rockslide_core::{Columns, Error, Stored};

use super::Snapshot;
use super::file::{CACHE, END, Kind, MODEL, Reader, Writer};
use super::history::History;
use crate::audit::{ensure, is_finite};
use crate::state::State;
use crate::{EventLog, Space, checked_placement};

/// Writes a world: its model, its caches, and its last events, which are dropped with the caches.
pub(crate) fn store_world<D: Space>(state: &State<D>, log: &EventLog<D>, out: &mut Columns) {
    out.put("history", &History::of(state));
    state.store(out);
    out.put_cache("events", log);
}

impl<D: Space> Snapshot<D> {
    /// Its bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(Kind::SNAPSHOT, D::AXES);
        if !self.is_empty() {
            store_world(&self.state, &self.log, &mut writer.columns);
        }
        writer.flush(MODEL);
        writer.finish()
    }

    /// Reads and checks untrusted bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(Kind::SNAPSHOT, D::AXES, bytes)?;
        let [model, cache] = [reader.expect(MODEL)?, reader.expect(CACHE)?];
        reader.expect(END)?;
        if model.is_empty() && cache.is_empty() {
            Ok(Self::default())
        } else {
            Self::read(&mut reader, model, cache)
        }
    }

    /// Reads the content of a model section and of the cache section that follows it.
    pub(crate) fn read(reader: &mut Reader<'_>, model: &[u8], cache: &[u8]) -> Result<Self, Error> {
        reader.unpack(MODEL, model)?;
        reader.unpack(CACHE, cache)?;
        reader.read(Self::load)
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (history, mut state) = (input.take("history")?, State::<D>::load(input)?);
        let (mut log, is_rebuilt): (EventLog<D>, _) = (input.take_cache("events")?, input.skips_cache());
        state.audit_model()?;
        if is_rebuilt {
            state.rebuild(&history)?;
            log.step = state.steps.get();
        }
        state.audit_cache()?;
        state.audit_systems()?;
        state.derive();
        state.audit_derived()?;
        ensure!(is_rebuilt || History::of(&state) == history, "the model and the solver cache disagree");
        audit_events(&log, state.steps.get())?;
        Ok(Self { state, log, is_filled: true, is_rebuilt, bookmark: None })
    }
}

fn audit_events<D: Space>(log: &EventLog<D>, steps: u64) -> Result<(), Error> {
    ensure!(log.step == steps, "the events are those of another step");
    let moves = log.moved.iter().flat_map(|moved| [moved.previous, moved.placement]);
    let contacts = || log.began.iter().chain(&log.impacts);
    ensure!(contacts().all(|event| is_finite(&event.normal)), "a contact event is out of range");
    moves
        .chain(contacts().map(|event| event.frame))
        .try_for_each(|placement| checked_placement(placement).map(drop))
}
