//! The container of saved worlds, deltas and recordings: a header, then checksummed sections of columns.

mod packing;
mod splice;
mod squeeze;

use rockslide_core::error::corrupt;
use rockslide_core::{Column, Columns, Error, Words};
pub(super) use splice::{read_splice, write_splice};
pub(super) use squeeze::{declared_words, expand, malformed, squeeze};

use crate::check::ensure;

/// Raise it only for a change that older releases must not ignore.
const FORMAT_VERSION: u32 = 2;
/// Releases with the same number simulate bit for bit alike, and so can play together and compare hashes.
// Raise it with each release that changes a bit of any step or edit, or the form of any state.
pub const SIMULATION_REVISION: u32 = 2;

/// A loaded value may take this many times the bytes of its columns, and a few pages besides.
const MAX_GROWTH: usize = 16;
const SPARE_BYTES: usize = 1 << 20;
const MAX_PATH: usize = 255;

/// Four letters that say what a section holds. A reader skips an unknown one that starts in lower case.
pub(crate) type Tag = [u8; 4];
pub(crate) const MODEL: Tag = *b"MODL";
pub(crate) const CACHE: Tag = *b"CACH";
pub(crate) const END: Tag = *b"END.";
/// The tags of the same sections when they are compressed.
const COMPRESSED: [(Tag, Tag); 2] = [(MODEL, *b"MODZ"), (CACHE, *b"CACZ")];

/// What a section holds.
#[derive(Clone, Copy)]
pub(crate) struct Content<'a> {
    pub bytes: &'a [u8],
    is_compressed: bool,
}

impl Content<'_> {
    /// A bound on the bytes of its columns.
    pub fn declared_size(self) -> Result<usize, Error> {
        if !self.is_compressed {
            return Ok(self.bytes.len());
        }
        let (size, most) = (declared_words(self.bytes, 0)?.saturating_mul(4), squeeze::MAX_DECLARED);
        ensure!(size <= most, "a section is oversized: it declares {size} bytes, and may have {most}");
        Ok(size)
    }
}

/// What a file is.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    magic: [u8; 8],
    name: &'static str,
}

impl Kind {
    pub const SNAPSHOT: Self = Self { magic: *b"RKSLSNAP", name: "snapshot" };
    pub const RECORDING: Self = Self { magic: *b"RKSLRECD", name: "recording" };
    pub const DELTA: Self = Self { magic: *b"RKSLDELT", name: "delta" };
    pub const REGION: Self = Self { magic: *b"RKSLREGN", name: "region" };
}

/// A hash of all of a file so far, less its checksums.
#[derive(Clone, Copy)]
enum Checksum {
    /// That of format 1.
    Fnv(u64),
    Crc(u32),
}

impl Checksum {
    fn of_header(version: u32, header: &[u8]) -> Self {
        let mut checksum = if version == 1 { Self::Fnv(0xCBF2_9CE4_8422_2325) } else { Self::Crc(0) };
        checksum.add(header);
        checksum
    }

    fn add(&mut self, bytes: &[u8]) -> [u8; 8] {
        match self {
            Self::Fnv(hash) => {
                *hash = bytes
                    .iter()
                    .fold(*hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3));
                hash.to_le_bytes()
            }
            Self::Crc(crc) => {
                let mut hasher = crc32fast::Hasher::new_with_initial(*crc);
                hasher.update(bytes);
                *crc = hasher.finalize();
                u64::from(*crc).to_le_bytes()
            }
        }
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
        let checksum = Checksum::of_header(FORMAT_VERSION, &bytes);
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

    /// Moves the columns into a section.
    pub fn flush(&mut self, tag: Tag) {
        self.section(tag, |writer| writer.bytes = writer.write_columns(false, false));
        self.columns.clear();
    }

    /// Moves the columns into a section of the model and one of the solver cache.
    pub fn flush_world(&mut self) {
        for (tag, compressed) in COMPRESSED {
            let own = self.columns.filled().filter(|(_, column)| column.is_cache == (tag == CACHE));
            let words: usize = own.map(|(_, column)| column.words.len()).sum();
            if words == 0 || words > squeeze::MAX_DECLARED / 4 {
                self.section(tag, |writer| writer.bytes = writer.write_columns(tag == CACHE, false));
            } else {
                let plain = self.write_columns(tag == CACHE, true);
                self.section(compressed, |writer| squeeze(&plain, words, 0, &mut writer.bytes));
            }
        }
        self.columns.clear();
    }

    /// Returns the columns packed, or else takes the file's bytes and returns those with the columns after them.
    fn write_columns(&mut self, of_cache: bool, packs: bool) -> Vec<u8> {
        let own = || self.columns.filled().filter(|(_, column)| column.is_cache == of_cache);
        let mut bytes = if packs { Vec::new() } else { std::mem::take(&mut self.bytes) };
        bytes.reserve(own().map(|(_, column)| 4 * column.words.rest.len()).sum());
        let named = &mut self.named[usize::from(of_cache)];
        for (index, Column { words, period, .. }) in own() {
            self.numbers.resize(self.numbers.len().max(index + 1), None);
            let number = *self.numbers[index].get_or_insert(*named);
            write_count(&mut bytes, number);
            if number == *named {
                write_path(&mut bytes, &self.columns.path(index));
                *named += 1;
            }
            write_count(&mut bytes, words.len());
            if packs {
                packing::pack(words, *period, &mut bytes);
            } else {
                bytes.extend((0..words.len()).flat_map(|place| words.at(place).to_le_bytes()));
            }
        }
        bytes
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.section(END, |_| {});
        self.bytes
    }
}

/// Writes seven bits to a byte, the lowest first.
pub(super) fn write_count(bytes: &mut Vec<u8>, mut count: usize) {
    while count >= 0x80 {
        bytes.push(count as u8 | 0x80);
        count >>= 7;
    }
    bytes.push(count as u8);
}

pub(super) fn read_count(bytes: &mut &[u8]) -> Option<usize> {
    let len = bytes.iter().take(8).position(|byte| byte & 0x80 == 0)? + 1;
    let count =
        bytes.split_off(..len)?.iter().rev().fold(0u64, |count, byte| count << 7 | u64::from(byte & 0x7F));
    count.try_into().ok()
}

pub(super) fn read_array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub(super) fn write_path(bytes: &mut Vec<u8>, path: &str) {
    write_count(bytes, path.len());
    bytes.extend(path.bytes());
}

pub(super) fn read_path<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let len = read_count(bytes).filter(|&len| len <= MAX_PATH)?;
    str::from_utf8(bytes.split_off(..len)?).ok()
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
        let (checksum, mut columns) = (Checksum::of_header(version, header), Columns::default());
        if revision != SIMULATION_REVISION {
            columns.skip_cache();
        }
        Ok(Self { revision, columns, kind, rest, checksum, named: Default::default(), budget: SPARE_BYTES })
    }

    /// The next section that may not be skipped; none if the bytes stop before it ends.
    pub fn section(&mut self) -> Result<Option<(Tag, Content<'a>)>, Error> {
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
                let plain = COMPRESSED.into_iter().find(|tags| tags.1 == [a, b, c, d]).map(|tags| tags.0);
                let content = Content { bytes: content, is_compressed: plain.is_some() };
                return Ok(Some((plain.unwrap_or([a, b, c, d]), content)));
            }
        }
    }

    /// The content of the next section, which must have this tag.
    pub fn expect(&mut self, tag: Tag) -> Result<Content<'a>, Error> {
        let (found, content) = self.section()?.ok_or_else(|| truncated(self.kind))?;
        if found == tag { Ok(content) } else { Err(self.unexpected(found)) }
    }

    pub fn unexpected(&self, tag: Tag) -> Error {
        corrupt(format_args!("the {} has the section `{}` out of place", self.kind.name, tag.escape_ascii()))
    }

    /// Adds the content of a section to the columns.
    pub fn unpack(&mut self, tag: Tag, content: Content<'_>) -> Result<(), Error> {
        if tag == CACHE && self.columns.skips_cache() {
            return Ok(());
        }
        let mut allowed = content.declared_size()? / 4;
        let plain = content.is_compressed.then(|| expand(content.bytes)).transpose()?;
        let (bytes, side) = (&mut plain.as_deref().unwrap_or(content.bytes), usize::from(tag == CACHE));
        while !bytes.is_empty() {
            let number = read_count(bytes).ok_or_else(malformed)?;
            if number == self.named[side].len() {
                self.named[side].push(self.columns.declare(read_path(bytes).ok_or_else(malformed)?)?);
            }
            let words = read_count(bytes).and_then(|len| {
                allowed = allowed.checked_sub(len)?;
                if content.is_compressed {
                    return packing::unpack(len, bytes);
                }
                let words = bytes.split_off(..4 * len)?.as_chunks().0;
                Some(words.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>().into())
            });
            let (&index, words) = self.named[side].get(number).zip(words).ok_or_else(malformed)?;
            self.fill(index, words);
        }
        Ok(())
    }

    /// Adds one column.
    pub fn add(&mut self, path: &str, words: Words) -> Result<(), Error> {
        self.columns.declare(path).map(|index| self.fill(index, words))
    }

    fn fill(&mut self, index: usize, words: Words) {
        self.budget = self.budget.saturating_add((words.len() + 1).saturating_mul(4 * MAX_GROWTH));
        self.columns.fill(index, words);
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
