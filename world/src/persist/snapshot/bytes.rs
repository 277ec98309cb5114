//! Saved worlds as bytes.

use rockslide_core::{Columns, Error, Stored};

use super::Snapshot;
use crate::check::ensure;
use crate::persist::file::{CACHE, END, Kind, MODEL, Reader, Writer};
use crate::rigid::History;
use crate::space::Space;
use crate::state::State;

/// Writes a world: its model and its caches.
pub(crate) fn store_world<D: Space>(state: &State<D>, out: &mut Columns) {
    out.put("history", &History::of(&state.rigid));
    state.store(out);
}

impl<D: Space> Snapshot<D> {
    /// Its bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(Kind::SNAPSHOT, D::AXES);
        if !self.is_empty() {
            store_world(&self.state, &mut writer.columns);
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
        let is_rebuilt = input.skips_cache();
        state.rigid.audit_model()?;
        if is_rebuilt {
            state.rigid.rebuild(&history)?;
        }
        state.audit_stored()?;
        state.derive();
        state.audit_derived()?;
        ensure!(
            is_rebuilt || History::of(&state.rigid) == history,
            "the model and the solver cache disagree"
        );
        Ok(Self { state, is_filled: true, is_rebuilt, bookmark: None })
    }
}
