//! What the writer and the reader both have, and so need not be written.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Columns, Stored};
use crate::{Error, StateHash};

/// The column that holds the hash of a value that was left out, or zero.
const NAMED: &str = "@";

/// Heavy values, by their hashes.
#[derive(Clone, Default)]
pub struct Library(BTreeMap<u64, Arc<dyn Any + Send + Sync>>);

impl Library {
    /// Adds a value.
    pub fn insert<T: StateHash + Clone + Send + Sync + 'static>(&mut self, value: &T) {
        self.0.entry(value.state_hash()).or_insert_with(|| Arc::new(value.clone()));
    }

    /// Takes out the value with a hash.
    pub fn remove(&mut self, hash: u64) {
        self.0.remove(&hash);
    }

    /// The hashes and the values of one type.
    pub fn iter<T: 'static>(&self) -> impl Iterator<Item = (u64, &T)> {
        self.0.iter().filter_map(|(&hash, value)| Some((hash, value.downcast_ref()?)))
    }

    /// Whether it has a value with this hash.
    pub fn contains(&self, hash: u64) -> bool {
        hash != 0 && self.0.contains_key(&hash)
    }
}

/// What is done with [paged](crate::Paged) columns.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pass {
    /// They are written or read whole.
    #[default]
    Whole,
    /// Those that are in no list become the base. No list is written.
    Survey,
    /// The pages that differ from the base's are noted and written, or are read.
    Changes,
    /// The base's own pages of those numbers are written.
    Base,
}

/// A paged column of the base.
pub struct BasePages {
    pub(crate) path: String,
    pub(crate) column: Arc<dyn Any + Send + Sync>,
    /// The numbers of the pages that are not as the base's, ascending.
    pub changed: Vec<u32>,
}

/// What both sides have.
#[derive(Default)]
pub struct Common {
    /// The values that [`Columns::put_or_name`] leaves out.
    pub library: Arc<Library>,
    /// How `pages` is used.
    pub pass: Pass,
    /// In the order of the survey.
    pub pages: Vec<BasePages>,
}

impl Columns {
    /// Columns that leave out what both sides have.
    pub fn sharing(common: Common) -> Self {
        let mut columns = Self::default();
        columns.common = common;
        columns
    }

    /// Writes a field, or only its hash if the library has it.
    pub fn put_or_name<T: Stored + StateHash>(&mut self, name: &'static str, value: &T) {
        self.write_in(name, |out| {
            if !out.common.library.0.is_empty() {
                let hash = Some(value.state_hash()).filter(|&hash| out.common.library.contains(hash));
                out.put(NAMED, &hash.unwrap_or(0));
                if hash.is_some() {
                    return;
                }
            }
            value.store(out);
        });
    }

    /// Reads what [`Self::put_or_name`] wrote.
    pub fn take_or_look_up<T: Stored + Clone + 'static>(&mut self, name: &str) -> Result<T, Error> {
        self.read_in(name, |input| match input.take::<u64>(NAMED)? {
            0 => T::load(input),
            hash => {
                let value = input.common.library.0.get(&hash).and_then(|value| value.downcast_ref::<T>());
                let fault = || {
                    input
                        .fault(format_args!("names the {name} {hash:016x}, which the reader's library lacks"))
                };
                value.cloned().ok_or_else(fault)
            }
        })
    }

    /// The base's column at the present path.
    pub(crate) fn base_pages(&mut self) -> Option<&mut BasePages> {
        let path = (!self.common.pages.is_empty()).then(|| self.path(self.at))?;
        self.common.pages.iter_mut().find(|pages| pages.path == path)
    }

    pub(crate) fn keep_as_base(&mut self, column: Arc<dyn Any + Send + Sync>) {
        let path = self.path(self.at);
        self.common.pages.push(BasePages { path, column, changed: Vec::new() });
    }
}
