//! A finished recording: verifying it, seeking in it, and comparing it with another.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use rockslide_core::error::{corrupt, invalid};
use rockslide_core::{BodyId, Error, Simd};

use super::player::{Played, Player};
use super::{BACK, EDIT, MAX_RESTORES_SPANNED, STEP};
use crate::check::ensure;
use crate::persist::file::{CACHE, Content, END, Kind, MODEL, Reader, SIMULATION_REVISION};
use crate::persist::{Difference, Snapshot};
use crate::space::Space;
use crate::world::{World, jobs_for};

/// What a replay found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replayed {
    /// The steps that were taken, those that a restore undid included.
    pub steps: u64,
    /// Whether the recording stops without its end, as after a crash. It was replayed up to its last whole entry.
    pub is_cut_short: bool,
    /// Whether each step gave the recorded hash. If not, the recording is of another simulation revision, whose
    /// hashes are not comparable.
    pub hashes_compared: bool,
}

/// Where two recordings first part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first step after which they differ, or that only one of them took.
    pub step: u64,
    /// The first body that differs then, if any does.
    pub body: Option<BodyId>,
    /// The first fields that differ then. There are none if one recording lacks the step, or if both replay
    /// alike here and only the recorded hashes differ.
    pub differences: Vec<Difference>,
}

impl fmt::Display for Divergence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the recordings first differ at step {}", self.step)?;
        self.differences.iter().try_for_each(|difference| write!(out, "\n  {difference}"))
    }
}

/// An entry, whose columns are still packed.
pub(super) enum Entry<'a> {
    World(Content<'a>, Content<'a>),
    Edit(Content<'a>),
    Step(Content<'a>),
    Back(u64),
    End,
    /// The bytes stop before the entry does.
    Cut,
}

impl<'a> Entry<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Result<Self, Error> {
        Ok(match reader.section()? {
            None => Self::Cut,
            Some((MODEL, model)) => match reader.section()? {
                None => Self::Cut,
                Some((CACHE, cache)) => Self::World(model, cache),
                Some((tag, _)) => return Err(reader.unexpected(tag)),
            },
            Some((EDIT, content)) => Self::Edit(content),
            Some((STEP, content)) => Self::Step(content),
            Some((BACK, content)) => Self::Back(content.bytes.try_into().map_or(0, u64::from_le_bytes)),
            Some((END, _)) => Self::End,
            Some((tag, _)) => return Err(reader.unexpected(tag)),
        })
    }
}

/// A recording whose sections are whole and in order. What they hold is checked as it is played.
#[derive(Clone)]
pub struct Recording<D: Space> {
    bytes: Vec<u8>,
    revision: u32,
    summary: Replayed,
    pub(super) entries: u64,
    /// For each entry that is returned to, the last entry that does so.
    pub(super) last_returns: BTreeMap<u64, u64>,
    /// The last entry that is a restore, after which the number of steps only grows.
    last_restore: u64,
    dimension: PhantomData<D>,
}

/// For each step: the last entry that arrived at it, and the hash then.
type Timeline = BTreeMap<u64, (u64, u64)>;

impl<D: Space> Recording<D> {
    /// Checks the header, the checksums and the order of the entries.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        let mut reader = Reader::new(Kind::RECORDING, D::AXES, &bytes)?;
        reader.expect(MODEL)?;
        reader.expect(CACHE)?;
        let (mut entries, mut steps, mut restores, mut last_returns) = (1, 0, Vec::new(), BTreeMap::new());
        let is_cut_short = loop {
            match Entry::read(&mut reader)? {
                Entry::End => break false,
                Entry::Cut => break true,
                Entry::Edit(_) => {}
                Entry::Step(_) => steps += 1,
                Entry::World(..) => restores.push(entries + 1),
                Entry::Back(entry) => {
                    let spanned = restores.len() - restores.partition_point(|&restore| restore <= entry);
                    ensure!(
                        (1..=entries).contains(&entry) && spanned as u64 <= MAX_RESTORES_SPANNED,
                        "the recording is unsound: it returns to entry {entry}, which is out of reach"
                    );
                    restores.push(entries + 1);
                    last_returns.insert(entry, entries + 1);
                }
            }
            entries += 1;
        };
        let revision = reader.revision;
        let summary = Replayed { steps, is_cut_short, hashes_compared: revision == SIMULATION_REVISION };
        let last_restore = restores.last().copied().unwrap_or(0);
        Ok(Self { bytes, revision, summary, entries, last_returns, last_restore, dimension: PhantomData })
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What a replay that succeeds reports.
    pub fn summary(&self) -> Replayed {
        self.summary
    }

    fn player(&self) -> Result<Player<'_, D>, Error> {
        Player::new(self, jobs_for(0)?, Simd::Auto)
    }

    /// Plays it all, on the threads and lanes of a world if one is given, and returns where it ends.
    pub fn replay(&self, like: Option<&World<D>>) -> Result<Snapshot<D>, Error> {
        let mut player =
            like.map_or_else(|| self.player(), |world| Player::new(self, world.jobs.clone(), world.simd()))?;
        while let Some(played) = player.play()? {
            self.check(&played, &player)?;
        }
        Ok(player.snapshot())
    }

    /// Plays it all, and shows the world as it begins and after each step.
    pub fn for_each_step(&self, visit: &mut dyn FnMut(Snapshot<D>)) -> Result<(), Error> {
        let mut player = self.player()?;
        while let Some(played) = player.play()? {
            self.check(&played, &player)?;
            if matches!(played, Played::Step(_)) || player.entries == 1 {
                visit(player.snapshot());
            }
        }
        Ok(())
    }

    fn check(&self, played: &Played, player: &Player<'_, D>) -> Result<(), Error> {
        match *played {
            Played::Step(hash) if self.summary.hashes_compared && hash != player.world.state_hash() => {
                let (step, own) = (player.world.steps(), player.world.state_hash());
                Err(corrupt(format_args!(
                    "the replay desyncs at step {step}: its hash is {own:016x}, not {hash:016x}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The world just after it last took a step, or as the recording began if that was at the step.
    pub fn seek(&self, step: u64) -> Result<Snapshot<D>, Error> {
        let (mut player, mut found) = (self.player()?, None);
        while let Some(played) = player.play()? {
            self.check(&played, &player)?;
            if player.world.steps() == step && (matches!(played, Played::Step(_)) || player.entries == 1) {
                found = Some(player.snapshot());
            }
            if player.entries >= self.last_restore && player.world.steps() >= step {
                break;
            }
        }
        found.ok_or_else(|| invalid("step", step, "one that the recording holds"))
    }

    /// The steps that stand at its end. The hashes are those that were recorded, or else those of this replay.
    fn timeline(&self, uses_recorded: bool) -> Result<Timeline, Error> {
        let (mut player, mut timeline) = (self.player()?, Timeline::new());
        while let Some(played) = player.play()? {
            let hash = match played {
                Played::Step(hash) if uses_recorded => hash,
                Played::Other if player.entries > 1 => continue,
                _ => player.world.state_hash(),
            };
            timeline.insert(player.world.steps(), (player.entries, hash));
        }
        timeline.retain(|&step, _| step <= player.world.steps());
        Ok(timeline)
    }

    fn after_entry(&self, entry: u64) -> Result<Snapshot<D>, Error> {
        let mut player = self.player()?;
        while player.entries < entry && player.play()?.is_some() {}
        Ok(player.snapshot())
    }

    /// The first step, from where both have begun, at which they differ.
    pub fn diff(&self, other: &Self) -> Result<Option<Divergence>, Error> {
        let uses_recorded = self.revision == other.revision;
        let (own, others) = (self.timeline(uses_recorded)?, other.timeline(uses_recorded)?);
        let [own_start, other_start] =
            [&own, &others].map(|timeline| timeline.keys().next().copied().unwrap_or(0));
        // One that begins later may begin after edits that the other has yet to make at that step.
        let start = own_start.max(other_start) + u64::from(own_start != other_start);
        let hash = |timeline: &Timeline, step: &u64| timeline.get(step).map(|&(_, hash)| hash);
        let steps = own.range(start..).chain(others.range(start..)).map(|(step, _)| step);
        let Some(&step) = steps.filter(|step| hash(&own, step) != hash(&others, step)).min() else {
            return Ok(None);
        };
        let differences = match own.get(&step).zip(others.get(&step)) {
            Some((own, others)) => self.after_entry(own.0)?.diff(&other.after_entry(others.0)?),
            None => Vec::new(),
        };
        Ok(Some(Divergence {
            step,
            body: differences.iter().find_map(|difference| difference.body),
            differences,
        }))
    }
}
