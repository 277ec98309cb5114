//! The tree of columns.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use super::records::Layout;
use super::{Common, Pass, Stored, Words};
use crate::Error;
use crate::error::corrupt;

const ROOT: usize = 0;
/// Stands for every path that the input lacks. It reads as zeros.
pub(super) const ABSENT: usize = 1;
/// Bounds on what an input may name, which keep looking a name up quick.
const MAX_COLUMNS: usize = 1 << 14;
const MAX_CHILDREN: usize = 256;

/// What the words of a column are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Number {
    /// 32-bit integers.
    #[default]
    Integer,
    /// `f32`s.
    Float,
    /// 64-bit integers, low word first.
    Long,
    /// `f64`s, low word first.
    Double,
}

/// The values of one field.
#[derive(Default)]
pub struct Column {
    name: Cow<'static, str>,
    parent: usize,
    children: Vec<usize>,
    /// Whether it is part of the solver cache.
    pub is_cache: bool,
    /// What its words are, if it was stored into.
    pub number: Number,
    /// Its content.
    pub words: Words,
    /// How many of them each record gave it.
    pub period: usize,
    /// When tracing: for each word, the index in the outermost list around it, or `u32::MAX`.
    pub owners: Vec<u32>,
    /// The number of words that were read.
    taken: usize,
    pub(super) layout: Layout,
    /// The shared values that have passed here. Holding them keeps their addresses their own.
    shared: Vec<Box<dyn Any + Send + Sync>>,
    places_of_shared: BTreeMap<usize, u32>,
}

/// Columns that are being written or read, and a present path among them.
pub struct Columns {
    pub(super) list: Vec<Column>,
    pub(super) at: usize,
    /// What is left out.
    pub common: Common,
    pub(super) spare: Vec<u32>,
    /// The columns that have words, in the order in which they got their first.
    filled: Vec<usize>,
    /// The bytes that loading may still allocate.
    budget: usize,
    skips_cache: bool,
    is_tracing: bool,
    owner: u32,
}

impl Default for Columns {
    fn default() -> Self {
        let list = vec![Column::default(), Column::default()];
        Self {
            list,
            at: ROOT,
            common: Common::default(),
            spare: Vec::new(),
            filled: Vec::new(),
            budget: 0,
            skips_cache: false,
            is_tracing: false,
            owner: u32::MAX,
        }
    }
}

/// Writing.
impl Columns {
    /// Columns that note which item each word belongs to.
    pub fn tracing() -> Self {
        Self { is_tracing: true, ..Self::default() }
    }

    /// Whether the columns are only to be compared, so that a hash may stand for heavy data.
    pub fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    /// Writes beneath a name.
    #[inline(always)]
    pub fn write_in(&mut self, name: &'static str, write: impl FnOnce(&mut Self)) {
        let outer = self.enter_to_write(name);
        write(self);
        self.at = outer;
    }

    /// Goes down to a name, which is made if it is new, and returns where it was.
    #[inline(never)]
    pub(super) fn enter_to_write(&mut self, name: &'static str) -> usize {
        let inner = self.child(self.at, name).unwrap_or_else(|| self.add_child(self.at, name.into()));
        std::mem::replace(&mut self.at, inner)
    }

    /// Writes a field.
    #[inline(never)]
    pub fn put<T: Stored>(&mut self, name: &'static str, value: &T) {
        let outer = self.enter_to_write(name);
        value.store(self);
        self.at = outer;
    }

    /// Writes a field of the solver cache.
    pub fn put_cache<T: Stored>(&mut self, name: &'static str, value: &T) {
        let outer = self.enter_to_write(name);
        self.list[self.at].is_cache = true;
        self.at = outer;
        self.put(name, value);
    }

    /// Writes a field that reads back as a `Vec`.
    pub fn put_list<T: Stored>(&mut self, name: &'static str, items: &[T]) {
        self.write_in(name, |out| out.write_list(items));
    }

    /// Writes a list.
    pub fn write_list<T: Stored>(&mut self, items: &[T]) {
        self.write_len(items.len());
        self.write_run(0, items);
    }

    /// Writes the length of a list, whose items follow in [runs](Self::write_run).
    pub fn write_len(&mut self, len: usize) {
        self.put("#", &(len as u32));
    }

    /// Writes the items of a list from the index `first` on.
    #[inline(never)]
    pub fn write_run<T: Stored>(&mut self, first: usize, items: &[T]) {
        self.write_ranges(first, items.len(), &mut |range, out| T::store_all(&items[range], out));
    }

    /// Has all items written at once, or one by one if each word is to name its item.
    fn write_ranges(&mut self, first: usize, len: usize, write: &mut dyn FnMut(Range<usize>, &mut Self)) {
        if self.is_tracing && self.owner == u32::MAX {
            for index in 0..len {
                self.owner = (first + index) as u32;
                write(index..index + 1, self);
            }
            self.owner = u32::MAX;
        } else if len > 0 && self.common.pass != Pass::Survey {
            write(0..len, self);
        }
    }

    /// Appends to the present column.
    #[inline]
    pub(super) fn write_words<const N: usize>(&mut self, number: Number, values: [u32; N]) {
        self.write_to(self.at, (number, N), |words| {
            values.into_iter().for_each(|word| words.repeat(word, 1))
        });
    }

    /// Appends some words to a column.
    #[inline(always)]
    pub(super) fn write_to(&mut self, index: usize, form: (Number, usize), append: impl FnOnce(&mut Words)) {
        let column = &mut self.list[index];
        if column.words.is_empty() {
            (column.number, column.period) = form;
            self.filled.push(index);
        }
        append(&mut column.words);
        if self.is_tracing {
            column.owners.resize(column.words.len(), self.owner);
        }
    }

    /// Writes a shared value's number, and the value itself only the first time.
    pub fn write_shared<T: ?Sized + Send + Sync + 'static>(
        &mut self,
        value: &Arc<T>,
        write: impl FnOnce(&mut Self),
    ) {
        if self.is_tracing {
            return self.write_in("*", write);
        }
        let column = &mut self.list[self.at];
        let next = column.shared.len() as u32;
        // Equal bases must give equal columns, though they may differ in what they share.
        let place = match self.common.pass {
            Pass::Base => next,
            _ => *column.places_of_shared.entry(Arc::as_ptr(value).addr()).or_insert(next),
        };
        if place == next {
            column.shared.push(Box::new(Arc::clone(value)));
            self.write_in("*", write);
        }
        self.put("&", &place);
    }
}

/// Reading.
impl Columns {
    /// Has the solver cache read as empty.
    pub fn skip_cache(&mut self) {
        self.skips_cache = true;
    }

    /// Whether the solver cache reads as empty.
    pub fn skips_cache(&self) -> bool {
        self.skips_cache
    }

    /// Sets how many bytes the values that are read next may take.
    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    /// Takes room for `count` values from the budget.
    pub fn spend<T>(&mut self, count: usize) -> Result<(), Error> {
        self.spend_bytes(count, size_of::<T>().max(1))
    }

    pub(crate) fn spend_bytes(&mut self, count: usize, size: usize) -> Result<(), Error> {
        let left = count.checked_mul(size).and_then(|bytes| self.budget.checked_sub(bytes));
        self.budget =
            left.ok_or_else(|| self.fault(format_args!("is oversized: it claims {count} items")))?;
        Ok(())
    }

    /// The index of the column with a dotted path, which is made if it is new.
    pub fn declare(&mut self, path: &str) -> Result<usize, Error> {
        path.split('.').try_fold(ROOT, |parent, name| match self.child(parent, name) {
            Some(child) => Ok(child),
            None if self.list.len() < MAX_COLUMNS && self.list[parent].children.len() < MAX_CHILDREN => {
                Ok(self.add_child(parent, name.to_owned().into()))
            }
            None => Err(corrupt("the input is oversized: it names too many columns")),
        })
    }

    /// Gives a column words to be read.
    pub fn fill(&mut self, index: usize, words: Words) {
        if !words.is_empty() {
            self.write_to(index, (Number::Integer, 1), |own| own.append(words));
        }
    }

    /// Reads beneath a name.
    #[inline(always)]
    pub fn read_in<T>(&mut self, name: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.enter_to_read(name);
        let value = read(self);
        self.at = outer;
        value
    }

    /// Goes down to a name, and returns where it was.
    #[inline(never)]
    pub(super) fn enter_to_read(&mut self, name: &str) -> usize {
        let inner = self.child(self.at, name).unwrap_or(ABSENT);
        std::mem::replace(&mut self.at, inner)
    }

    /// Reads a field.
    #[inline(never)]
    pub fn take<T: Stored>(&mut self, name: &str) -> Result<T, Error> {
        let outer = self.enter_to_read(name);
        let value = T::load(self);
        self.at = outer;
        value
    }

    /// Reads a field of the solver cache.
    pub fn take_cache<T: Stored + Default>(&mut self, name: &str) -> Result<T, Error> {
        if self.skips_cache { Ok(T::default()) } else { self.take(name) }
    }

    /// Reads the length of a list of `T`.
    pub fn read_len<T>(&mut self) -> Result<usize, Error> {
        let len = self.take::<u32>("#")? as usize;
        self.spend::<T>(len).map(|()| len)
    }

    /// The next word of the present column; zero if the input lacks it.
    #[inline]
    pub(super) fn read_word(&mut self) -> Result<u32, Error> {
        if self.at == ABSENT {
            return Ok(0);
        }
        self.read_from(self.at, 1).map(|(words, start)| words.at(start))
    }

    /// Takes some words of a column. Returns all that it has, and the place of the first that was taken.
    #[inline(always)]
    pub(super) fn read_from(&mut self, index: usize, count: usize) -> Result<(&Words, usize), Error> {
        let start = self.list[index].taken;
        if count > self.list[index].words.len() - start {
            return Err(self.fault_in(index, &"is truncated: it has too few values"));
        }
        self.list[index].taken += count;
        Ok((&self.list[index].words, start))
    }

    /// Reads what [`Self::write_shared`] wrote.
    pub fn read_shared<T: Clone + Send + Sync + 'static>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.at == ABSENT {
            return read(self);
        }
        let place = self.take::<u32>("&")? as usize;
        if place == self.list[self.at].shared.len() {
            let value = self.read_in("*", read)?;
            self.list[self.at].shared.push(Box::new(value));
        }
        let value = self.list[self.at].shared.get(place).and_then(|value| value.downcast_ref::<T>());
        value.cloned().ok_or_else(|| self.fault(format_args!("names shared value {place}, which it lacks")))
    }

    /// Refuses a column that was read only in part. One that nobody asked for is ignored.
    pub fn check_all_read(&self) -> Result<(), Error> {
        let is_partly_read =
            |(_, column): &(usize, &Column)| column.taken > 0 && column.taken < column.words.len();
        self.filled().find(is_partly_read).map_or(Ok(()), |(index, _)| {
            Err(corrupt(format_args!("column `{}` is oversized: it has too many values", self.path(index))))
        })
    }

    /// An error about the present column.
    #[cold]
    pub fn fault(&self, what: impl Display) -> Error {
        self.fault_in(self.at, &what)
    }

    #[cold]
    fn fault_in(&self, index: usize, what: &dyn Display) -> Error {
        corrupt(format_args!("column `{}` {what}", self.path(index)))
    }
}

impl Columns {
    /// The columns that have words, with their indices.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.filled.iter().map(|&index| (index, &self.list[index]))
    }

    /// The names from the root to a column, joined by dots.
    pub fn path(&self, index: usize) -> String {
        let column = &self.list[index];
        match column.parent {
            ROOT => column.name.to_string(),
            parent => format!("{}.{}", self.path(parent), column.name),
        }
    }

    /// Drops the words, and keeps the names and the shared values.
    pub fn clear(&mut self) {
        for index in self.filled.drain(..) {
            let column = &mut self.list[index];
            column.words.rest.clear();
            column.words.rest.shrink_to(1024);
            (column.words.lead_len, column.taken) = (0, 0);
        }
    }

    /// Whether what is being read lies beneath a field of this name.
    pub fn is_within(&self, name: &str) -> bool {
        let above =
            |&index: &usize| self.list.get(index).map(|column| column.parent).filter(|_| index != ROOT);
        std::iter::successors(Some(self.at), above)
            .any(|index| self.list.get(index).is_some_and(|column| column.name == name))
    }

    #[inline]
    fn child(&self, parent: usize, name: &str) -> Option<usize> {
        // Names are short and mostly differ at once, so a call to compare them would be most of the cost.
        let is_named =
            |own: &str| own.len() == name.len() && (std::ptr::eq(own, name) || own.bytes().eq(name.bytes()));
        self.list[parent].children.iter().copied().find(|&child| is_named(&self.list[child].name))
    }

    fn add_child(&mut self, parent: usize, name: Cow<'static, str>) -> usize {
        let index = self.list.len();
        self.list[parent].children.push(index);
        self.list.push(Column { name, parent, is_cache: self.list[parent].is_cache, ..Column::default() });
        index
    }
}
