//! Saved worlds as bytes.

use std::sync::Arc;

use rockslide_core::{Columns, Error, Library, Stored};

use super::Snapshot;
use crate::check::ensure;
use crate::persist::file::{CACHE, Content, END, Kind, MODEL, Reader, Writer};
use crate::rigid::History;
use crate::space::Space;
use crate::state::State;

/// Writes a world: its model and its caches.
pub(crate) fn store_world<D: Space>(state: &State<D>, out: &mut Columns) {
    let (history, mut state) = (History::of(&state.rigid), state.clone());
    if !out.is_tracing() {
        state.rigid.veil(Some(&history));
    }
    out.put("history", &history);
    state.store(out);
}

/// The reader of a snapshot, its model and its cache.
fn open<D: Space>(bytes: &[u8]) -> Result<(Reader<'_>, [Content<'_>; 2]), Error> {
    let mut reader = Reader::new(Kind::SNAPSHOT, D::AXES, bytes)?;
    let contents = [reader.expect(MODEL)?, reader.expect(CACHE)?];
    reader.expect(END).map(|_| (reader, contents))
}

impl<D: Space> Snapshot<D> {
    /// Its bytes, without the geometry that a library has.
    pub fn to_bytes(&self, library: Arc<Library>) -> Vec<u8> {
        let mut writer = Writer::new(Kind::SNAPSHOT, D::AXES);
        writer.columns.common.library = library;
        if !self.is_empty() {
            store_world(&self.state, &mut writer.columns);
        }
        writer.flush_world();
        writer.finish()
    }

    /// The size of the columns in some bytes, which are not unpacked.
    pub fn declared_size(bytes: &[u8]) -> Result<usize, Error> {
        let (_, [model, cache]) = open::<D>(bytes)?;
        Ok(model.declared_size()?.saturating_add(cache.declared_size()?))
    }

    /// Reads and checks untrusted bytes.
    pub fn from_bytes(bytes: &[u8], library: Arc<Library>) -> Result<Self, Error> {
        let (mut reader, [model, cache]) = open::<D>(bytes)?;
        reader.columns.common.library = library;
        if model.bytes.is_empty() && cache.bytes.is_empty() {
            Ok(Self::default())
        } else {
            Self::read(&mut reader, model, cache)
        }
    }

    /// Reads the content of a model section and of the cache section that follows it.
    pub(crate) fn read(
        reader: &mut Reader<'_>,
        model: Content<'_>,
        cache: Content<'_>,
    ) -> Result<Self, Error> {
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
        } else {
            state.rigid.unveil(Some(&history));
        }
        let snapshot = Self::around(state, is_rebuilt)?;
        ensure!(
            is_rebuilt || History::of(&snapshot.state.rigid) == history,
            "the model and the solver cache disagree"
        );
        Ok(snapshot)
    }

    /// Audits and completes a state that was loaded, and whose rigid model is sound.
    pub(super) fn around(mut state: State<D>, is_rebuilt: bool) -> Result<Self, Error> {
        state.audit_stored()?;
        state.derive();
        state.audit_derived()?;
        Ok(Self { state, is_filled: true, is_rebuilt, bookmark: None })
    }
}
