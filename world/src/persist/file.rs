//! The container of saved worlds and recordings: a header, then checksummed sections of columns.

use rockslide_core::error::corrupt;
use rockslide_core::{Columns, Error};

use crate::check::ensure;

/// Raise it only for a change that older releases must not ignore.
const FORMAT_VERSION: u32 = 2;
/// Releases with the same number simulate bit for bit alike, and so can play together and compare hashes.
// Raise it with each release that changes a bit of any step or edit, or the form of any state.
pub const SIMULATION_REVISION: u32 = 2;

/// A loaded value may take this many times the bytes that held it, and a few pages besides.
const MAX_GROWTH: usize = 16;
const SPARE_BYTES: usize = 1 << 20;
const MAX_PATH: usize = 255;

/// Four letters that say what a section holds. A reader skips an unknown one that starts in lower case.
pub(crate) type Tag = [u8; 4];
pub(crate) const MODEL: Tag = *b"MODL";
pub(crate) const CACHE: Tag = *b"CACH";
pub(crate) const END: Tag = *b"END.";

/// What a file is.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    magic: [u8; 8],
    name: &'static str,
}

impl Kind {
    pub const SNAPSHOT: Self = Self { magic: *b"RKSLSNAP", name: "snapshot" };
    pub const RECORDING: Self = Self { magic: *b"RKSLRECD", name: "recording" };
}

/// The 64-bit FNV-1a hash of all of a file so far, less its checksums.
#[derive(Clone, Copy)]
struct Checksum(u64);

impl Checksum {
    const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);

    fn add(&mut self, bytes: &[u8]) -> [u8; 8] {
        self.0 =
            bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3));
        self.0.to_le_bytes()
    }
}

pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    /// What the next sections will hold.
    pub columns: Columns,
    checksum: Checksum,
    /// For each column, its number in the file once it has one.
    numbers: Vec<Option<usize>>,
    /// The numbers given out in cache sections, and in the others.
    named: [usize; 2],
}

impl Writer {
    pub fn new(kind: Kind, axes: usize) -> Self {
        let mut bytes = kind.magic.to_vec();
        bytes.extend([FORMAT_VERSION, axes as u32, SIMULATION_REVISION].map(u32::to_le_bytes).as_flattened());
        let mut checksum = Checksum::EMPTY;
        checksum.add(&bytes);
        Self { bytes, columns: Columns::default(), checksum, numbers: Vec::new(), named: [0; 2] }
    }

    /// Writes a section around what `write` appends.
    pub fn section(&mut self, tag: Tag, write: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.bytes.extend(tag.into_iter().chain([0; 12]));
        write(self);
        let (head, content) = self.bytes[start..].split_at_mut(16);
        head[4..12].copy_from_slice(&(content.len() as u64).to_le_bytes());
        let check = self.checksum.add(&head[..12]);
        head[12..].copy_from_slice(&check[..4]);
        let check = self.checksum.add(content);
        self.bytes.extend(check);
    }

    /// Moves the columns into a section, and those of the solver cache into one that follows.
    pub fn flush(&mut self, tag: Tag) {
        self.section(tag, |writer| writer.write_columns(false));
        if tag == MODEL {
            self.section(CACHE, |writer| writer.write_columns(true));
        }
        self.columns.clear();
    }

    fn write_columns(&mut self, of_cache: bool) {
        let (bytes, named) = (&mut self.bytes, &mut self.named[usize::from(of_cache)]);
        for (index, column) in self.columns.filled().filter(|(_, column)| column.is_cache == of_cache) {
            self.numbers.resize(self.numbers.len().max(index + 1), None);
            let number = *self.numbers[index].get_or_insert(*named);
            write_count(bytes, number);
            if number == *named {
                let path = self.columns.path(index);
                write_count(bytes, path.len());
                bytes.extend(path.bytes());
                *named += 1;
            }
            write_count(bytes, column.words.len());
            bytes.extend(column.words.iter().flat_map(|word| word.to_le_bytes()));
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.section(END, |_| {});
        self.bytes
    }
}

/// Writes seven bits to a byte, the lowest first.
fn write_count(bytes: &mut Vec<u8>, mut count: usize) {
    while count >= 0x80 {
        bytes.push(count as u8 | 0x80);
        count >>= 7;
    }
    bytes.push(count as u8);
}

fn read_count(bytes: &mut &[u8]) -> Option<usize> {
    let len = bytes.iter().take(8).position(|byte| byte & 0x80 == 0)? + 1;
    let count =
        bytes.split_off(..len)?.iter().rev().fold(0u64, |count, byte| count << 7 | u64::from(byte & 0x7F));
    count.try_into().ok()
}

fn read_array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub(crate) struct Reader<'a> {
    pub revision: u32,
    /// What the sections that were unpacked hold.
    pub columns: Columns,
    kind: Kind,
    rest: &'a [u8],
    checksum: Checksum,
    /// The column that each number stands for: outside cache sections, and in them.
    named: [Vec<usize>; 2],
    budget: usize,
}

impl<'a> Reader<'a> {
    pub fn new(kind: Kind, axes: usize, bytes: &'a [u8]) -> Result<Self, Error> {
        let name = kind.name;
        ensure!(
            bytes.iter().zip(kind.magic).all(|(&byte, magic)| byte == magic),
            "the bytes are not a Rockslide {name}"
        );
        let (header, rest) = bytes.split_first_chunk::<20>().ok_or_else(|| truncated(kind))?;
        let [version, dimension, revision] =
            [2, 3, 4].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
        ensure!(version > 0, "the {name} was altered: its format version is 0");
        ensure!(
            version <= FORMAT_VERSION,
            "the {name} has the newer format version {version}; this release reads up to {FORMAT_VERSION}"
        );
        ensure!(
            dimension as usize == axes,
            "the {name} is of the wrong dimension: it is {dimension}D, not {axes}D"
        );
        let (mut checksum, mut columns) = (Checksum::EMPTY, Columns::default());
        checksum.add(header);
        if revision != SIMULATION_REVISION {
            columns.skip_cache();
        }
        Ok(Self { revision, columns, kind, rest, checksum, named: Default::default(), budget: SPARE_BYTES })
    }

    /// The next section that may not be skipped; none if the bytes stop before it ends.
    pub fn section(&mut self) -> Result<Option<(Tag, &'a [u8])>, Error> {
        let name = self.kind.name;
        loop {
            let Some((head, check)) = read_array::<12>(&mut self.rest).zip(read_array::<4>(&mut self.rest))
            else {
                return Ok(None);
            };
            ensure!(
                self.checksum.add(&head).starts_with(&check),
                "the {name} was altered: a checksum is wrong"
            );
            let [a, b, c, d, len @ ..] = head;
            let content =
                usize::try_from(u64::from_le_bytes(len)).ok().and_then(|len| self.rest.split_off(..len));
            let Some((content, check)) = content.zip(read_array::<8>(&mut self.rest)) else {
                return Ok(None);
            };
            ensure!(self.checksum.add(content) == check, "the {name} was altered: a checksum is wrong");
            ensure!(
                [a, b, c, d] != END || self.rest.is_empty(),
                "the {name} is oversized: bytes follow its end"
            );
            if !a.is_ascii_lowercase() {
                return Ok(Some(([a, b, c, d], content)));
            }
        }
    }

    /// The content of the next section, which must have this tag.
    pub fn expect(&mut self, tag: Tag) -> Result<&'a [u8], Error> {
        let (found, content) = self.section()?.ok_or_else(|| truncated(self.kind))?;
        if found == tag { Ok(content) } else { Err(self.unexpected(found)) }
    }

    pub fn unexpected(&self, tag: Tag) -> Error {
        corrupt(format_args!("the {} has the section `{}` out of place", self.kind.name, tag.escape_ascii()))
    }

    /// Adds the content of a section to the columns.
    pub fn unpack(&mut self, tag: Tag, mut content: &[u8]) -> Result<(), Error> {
        if tag == CACHE && self.columns.skips_cache() {
            return Ok(());
        }
        self.budget = self.budget.saturating_add(content.len().saturating_mul(MAX_GROWTH));
        let named = &mut self.named[usize::from(tag == CACHE)];
        let broken = || corrupt("a column is oversized or malformed: it does not fit its section");
        while !content.is_empty() {
            let number = read_count(&mut content).ok_or_else(broken)?;
            if number == named.len() {
                let len = read_count(&mut content).filter(|&len| len <= MAX_PATH);
                let path = len.and_then(|len| str::from_utf8(content.split_off(..len)?).ok());
                named.push(self.columns.declare(path.ok_or_else(broken)?)?);
            }
            let words = read_count(&mut content).and_then(|words| content.split_off(..words.checked_mul(4)?));
            let (&index, words) = named.get(number).zip(words).ok_or_else(broken)?;
            self.columns.fill(index, words.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        }
        Ok(())
    }

    /// Reads all that was unpacked. Whatever it refuses is [`Error::Corrupt`].
    pub fn read<T>(&mut self, read: impl FnOnce(&mut Columns) -> Result<T, Error>) -> Result<T, Error> {
        self.columns.set_budget(std::mem::replace(&mut self.budget, SPARE_BYTES));
        let value = read(&mut self.columns).and_then(|value| self.columns.check_all_read().map(|()| value));
        self.columns.clear();
        value.map_err(|error| corrupt(format_args!("the {} is unsound: {error}", self.kind.name)))
    }
}

fn truncated(kind: Kind) -> Error {
    corrupt(format_args!("the {} is truncated", kind.name))
}
