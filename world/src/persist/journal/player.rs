//! Applying the entries of a recording one by one.

use std::collections::BTreeMap;

use rockslide_core::error::corrupt;
use rockslide_core::{Error, Handle, Simd};
use rockslide_jobs::Jobs;

use super::decisions::HookReplayer;
use super::recording::Entry;
use super::{EDIT, Recording, STEP, edits};
use crate::check::ensure;
use crate::persist::Snapshot;
use crate::persist::file::{Content, Kind, Reader};
use crate::space::Space;
use crate::state::State;
use crate::step::EventLog;
use crate::world::World;

/// What an entry did.
pub(super) enum Played {
    /// A step, with the hash that was recorded after it.
    Step(u64),
    Other,
}

pub(super) struct Player<'a, D: Space> {
    pub world: World<D>,
    /// The entries played so far.
    pub entries: u64,
    log: EventLog<D>,
    recording: &'a Recording<D>,
    reader: Reader<'a>,
    /// The world after each entry that a later one returns to.
    kept: BTreeMap<u64, Snapshot<D>>,
}

impl<'a, D: Space> Player<'a, D> {
    pub fn new(recording: &'a Recording<D>, jobs: Jobs, simd: Simd) -> Result<Self, Error> {
        let mut world = World::around(State::default(), jobs, simd);
        world.set_simd(simd);
        let reader = Reader::new(Kind::RECORDING, D::AXES, recording.bytes())?;
        world.keeps_free_slots = reader.revision < 2;
        Ok(Self { world, entries: 0, log: EventLog::default(), recording, reader, kept: BTreeMap::new() })
    }

    pub fn snapshot(&self) -> Snapshot<D> {
        let mut snapshot = Snapshot::default();
        self.world.save(&mut snapshot);
        snapshot
    }

    /// Plays the next entry, if there is one.
    pub fn play(&mut self) -> Result<Option<Played>, Error> {
        if self.entries == self.recording.entries {
            return Ok(None);
        }
        let (step, mut played) = (self.world.steps(), Played::Other);
        self.entries += 1;
        let outcome = match Entry::read(&mut self.reader)? {
            Entry::World(model, cache) => {
                Snapshot::read(&mut self.reader, model, cache).and_then(|world| self.world.restore(&world))
            }
            Entry::Edit(content) => self.edit(content),
            Entry::Step(content) => self.step(content).map(|hash| played = Played::Step(hash)),
            Entry::Back(entry) => self.go_back(entry),
            Entry::End | Entry::Cut => return Ok(None),
        };
        outcome
            .map_err(|error| corrupt(format_args!("{error} (entry {}, after step {step})", self.entries)))?;
        if self.recording.last_returns.contains_key(&self.entries) {
            self.kept.insert(self.entries, self.snapshot());
        }
        Ok(Some(played))
    }

    fn go_back(&mut self, entry: u64) -> Result<(), Error> {
        let snapshot = self.kept.remove(&entry).unwrap_or_default();
        self.world.restore(&snapshot)?;
        if self.recording.last_returns.get(&entry) != Some(&self.entries) {
            self.kept.insert(entry, snapshot);
        }
        Ok(())
    }

    fn edit(&mut self, content: Content<'_>) -> Result<(), Error> {
        self.reader.unpack(EDIT, content)?;
        self.reader.read(|input| {
            let recorded: Vec<Handle> = input.take("made")?;
            input.read_in("edit", |input| {
                edits::load(input, &mut |edit| {
                    ensure!(self.world.apply(edit)? == recorded, "an edit made other ids than were recorded");
                    Ok(())
                })
            })
        })
    }

    fn step(&mut self, content: Content<'_>) -> Result<u64, Error> {
        self.reader.unpack(STEP, content)?;
        self.reader.read(|input| {
            input.read_in("step", |input| {
                let mut hooks = HookReplayer::new(input.take("decisions")?);
                self.world.step_with(input.take("dt")?, &mut self.log, &mut hooks)?;
                input.take("hash")
            })
        })
    }
}
