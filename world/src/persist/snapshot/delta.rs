//! The bytes from one snapshot to another.
//!
//! Both sides write the pages of the base that have changed as columns. The delta has the same columns of the new snapshot,
//! as their differences from those.

use std::collections::BTreeMap;
use std::sync::Arc;

use rockslide_collide::Geometry;
use rockslide_core::error::invalid;
use rockslide_core::{Columns, Common, Error, Library, Pass, StateHash, Stored, Words};

use super::Snapshot;
use crate::check::ensure;
use crate::persist::SIMULATION_REVISION;
use crate::persist::file::{
    END, Kind, Reader, Tag, Writer, declared_words, expand, malformed, read_array, read_count, read_path,
    read_splice, squeeze, write_count, write_path, write_splice,
};
use crate::space::Space;
use crate::state::State;

const DIFFERENCE: Tag = *b"DIFF";
/// A delta may have this many times the words of the base's columns for nothing.
const FREE_GROWTH: usize = 2;

/// What a reader needs to write the base's columns as the writer did.
struct Head {
    /// Of the base, and of the result. That of an empty snapshot is zero.
    hashes: [u64; 2],
    /// The base's geometry that was edited, and so is better compared than named.
    edited: Vec<u64>,
    /// For each paged column.
    changed: Vec<Vec<u32>>,
}

impl Head {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_count(bytes, self.edited.len());
        bytes.extend(self.hashes.iter().chain(&self.edited).flat_map(|hash| hash.to_le_bytes()));
        write_count(bytes, self.changed.len());
        for pages in &self.changed {
            write_count(bytes, pages.len());
            pages.iter().for_each(|&page| write_count(bytes, page as usize));
        }
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let (count, hash) =
            (read_count(bytes)?, |bytes: &mut &[u8]| read_array(bytes).map(u64::from_le_bytes));
        let (hashes, edited) =
            ([hash(bytes)?, hash(bytes)?], (0..count).map(|_| hash(bytes)).collect::<Option<_>>()?);
        let mut changed = Vec::new();
        for _ in 0..read_count(bytes).filter(|&count| count <= u16::MAX.into())? {
            let pages: Option<Vec<u32>> =
                (0..read_count(bytes)?).map(|_| read_count(bytes)?.try_into().ok()).collect();
            changed.push(pages.filter(|pages| pages.is_sorted_by(|a, b| a < b))?);
        }
        Some(Self { hashes, edited, changed })
    }
}

impl<D: Space> State<D> {
    fn veiled(&self) -> Self {
        let mut state = self.clone();
        state.rigid.veil(None);
        state
    }

    /// Writes it in one pass of a delta. What both sides have goes on to the next.
    fn columns(&self, pass: Pass, common: &mut Common) -> Columns {
        let mut columns = Columns::sharing(Common { pass, ..std::mem::take(common) });
        self.store(&mut columns);
        *common = std::mem::take(&mut columns.common);
        columns
    }
}

fn total_words(columns: &Columns) -> usize {
    columns.filled().map(|(_, column)| column.words.len()).sum()
}

impl<D: Space> Snapshot<D> {
    fn hash_if_filled(&self) -> u64 {
        if self.is_filled { self.state.state_hash().max(1) } else { 0 }
    }

    /// The bytes that turn a base into this.
    pub fn delta_from(&self, base: &Self) -> Vec<u8> {
        let ([old, new], mut common) = ([base, self].map(|own| own.state.veiled()), Common::default());
        let (mut library, mut edited) = (Library::default(), Vec::new());
        if !old.rigid.has_colliders_of(&new.rigid) {
            library = old.rigid.library();
            let (kept, is_editable) =
                (new.rigid.library(), |own: &D::Geometry| own.grid().is_some() || own.voxels().is_some());
            edited.extend(
                library
                    .iter()
                    .filter(|&(hash, own)| is_editable(own) && !kept.contains(hash))
                    .map(|(hash, _)| hash),
            );
            edited.iter().for_each(|&hash| library.remove(hash));
        }
        common.library = Arc::new(library);
        let [_, new, old] = [(&old, Pass::Survey), (&new, Pass::Changes), (&old, Pass::Base)]
            .map(|(state, pass)| state.columns(pass, &mut common));

        let (mut plain, mut words, nothing) = (Vec::new(), 0, Words::default());
        let changed = common.pages.into_iter().map(|pages| pages.changed).collect();
        Head { hashes: [base, self].map(Self::hash_if_filled), edited, changed }.write(&mut plain);
        let mut unmatched: BTreeMap<_, _> =
            new.filled().map(|(index, column)| (new.path(index), column)).collect();
        let mut write = |stride, path: Option<&str>, (own, period): (&Words, usize), old: &Words| {
            write_count(&mut plain, stride);
            path.into_iter().for_each(|path| write_path(&mut plain, path));
            write_count(&mut plain, own.len());
            write_splice(own, period, old, &mut plain);
            words += own.len();
        };
        let mut stride = 0;
        for (index, column) in old.filled() {
            let own = unmatched.remove(&old.path(index)).map_or(&nothing, |own| &own.words);
            stride += 1;
            if *own != column.words {
                write(std::mem::take(&mut stride), None, (own, column.period), &column.words);
            }
        }
        unmatched.iter().for_each(|(path, own)| write(0, Some(path), (&own.words, own.period), &nothing));

        let mut writer = Writer::new(Kind::DELTA, D::AXES);
        writer.section(DIFFERENCE, |writer| {
            squeeze(&plain, words, FREE_GROWTH * total_words(&old), &mut writer.bytes)
        });
        writer.finish()
    }

    /// Applies untrusted bytes to a base, and checks the result as [`Self::from_bytes`] does.
    pub fn from_delta(base: &Self, bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(Kind::DELTA, D::AXES, bytes)?;
        let content = reader.expect(DIFFERENCE)?.bytes;
        reader.expect(END)?;
        let revision = reader.revision;
        ensure!(
            revision == SIMULATION_REVISION,
            "the delta is of simulation revision {revision}, not {SIMULATION_REVISION}"
        );
        let plain = expand(content)?;
        let plain = &mut plain.as_slice();
        let head = Head::read(plain).ok_or_else(malformed)?;
        if head.hashes[0] != base.hash_if_filled() {
            let found = format_args!("of step {} and hash {:016x}", base.steps(), base.hash_if_filled());
            return Err(invalid(
                "base",
                found,
                format_args!("the base of the delta, whose hash is {:016x}", head.hashes[0]),
            ));
        }
        if head.hashes[1] == 0 {
            return Ok(Self::default());
        }

        let (old, mut common, mut library) =
            (base.state.veiled(), Common::default(), base.state.rigid.library());
        head.edited.iter().for_each(|&hash| library.remove(hash));
        common.library = Arc::new(library);
        old.columns(Pass::Survey, &mut common);
        common.pages.iter_mut().zip(head.changed).for_each(|(pages, changed)| pages.changed = changed);
        let old = old.columns(Pass::Base, &mut common);
        let words = declared_words(content, FREE_GROWTH * total_words(&old))?;
        for (path, words) in read_columns(&old, words, plain).ok_or_else(malformed)? {
            reader.add(&path, words)?;
        }
        reader.columns.common = Common { pass: Pass::Changes, ..common };
        reader.read(|input| {
            let mut state = State::<D>::load(input)?;
            state.rigid.unveil(None);
            state.rigid.audit_model()?;
            let snapshot = Self::around(state, false)?;
            ensure!(
                snapshot.hash_if_filled() == head.hashes[1],
                "its result has another hash than was written"
            );
            Ok(snapshot)
        })
    }
}

/// The paths and the words of the new columns. Those that differ from the old have at most `allowed` words.
fn read_columns(old: &Columns, mut allowed: usize, bytes: &mut &[u8]) -> Option<Vec<(String, Words)>> {
    let mut columns: Vec<_> =
        old.filled().map(|(index, column)| (old.path(index), column.words.clone())).collect();
    let mut end = 0_usize;
    while !bytes.is_empty() {
        match read_count(bytes)? {
            0 if columns.len() < u16::MAX.into() => {
                columns.push((read_path(bytes)?.to_owned(), Words::default()));
                end = columns.len();
            }
            stride => end = end.checked_add(stride)?,
        }
        let (words, len) = (&mut columns.get_mut(end - 1)?.1, read_count(bytes)?);
        allowed = allowed.checked_sub(len)?;
        *words = read_splice(len, words, bytes)?;
    }
    columns.retain(|(_, words)| !words.is_empty());
    Some(columns)
}
