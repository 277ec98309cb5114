//! A reader and writer of the container that follows docs/formats.md, to make files that the engine would not.

use super::SIMULATION_REVISION;

pub const VERSION_AT: usize = 8;
pub const DIMENSION_AT: usize = 12;
pub const REVISION_AT: usize = 16;
const HEADER_LEN: usize = 20;

#[derive(Clone)]
pub struct Column {
    pub path: String,
    pub words: Vec<u32>,
}

#[derive(Clone)]
pub struct Section {
    pub tag: [u8; 4],
    pub columns: Vec<Column>,
    /// What follows the columns: all of a section that has none.
    pub raw: Vec<u8>,
}

#[derive(Clone)]
pub struct File {
    pub header: Vec<u8>,
    pub sections: Vec<Section>,
}

fn read_count(bytes: &mut &[u8]) -> usize {
    let byte = *bytes.split_off_first().unwrap();
    usize::from(byte & 0x7F) | if byte < 0x80 { 0 } else { read_count(bytes) << 7 }
}

fn write_count(bytes: &mut Vec<u8>, count: usize) {
    bytes.push(count as u8 & 0x7F | if count < 0x80 { 0 } else { 0x80 });
    if count >= 0x80 {
        write_count(bytes, count >> 7);
    }
}

fn read_word(bytes: &mut &[u8]) -> u32 {
    u32::from_le_bytes(bytes.split_off(..4).unwrap().try_into().unwrap())
}

/// The number of words that compressed content declares, and what it holds.
pub fn expanded(mut content: &[u8]) -> (usize, Vec<u8>) {
    let (words, len, mut plain) = (read_count(&mut content), read_count(&mut content), Vec::new());
    while plain.len() < len {
        let block_len = read_count(&mut content);
        plain.extend(
            snap::raw::Decoder::new().decompress_vec(content.split_off(..block_len).unwrap()).unwrap(),
        );
    }
    (words, plain)
}

pub fn compressed(words: usize, plain: &[u8]) -> Vec<u8> {
    let mut content = Vec::new();
    [words, plain.len()].into_iter().for_each(|count| write_count(&mut content, count));
    for block in plain.chunks(1 << 16).map(|some| snap::raw::Encoder::new().compress_vec(some).unwrap()) {
        write_count(&mut content, block.len());
        content.extend(block);
    }
    content.resize(content.len().max(words.div_ceil(64).min(1 << 16)), 0);
    content
}

fn unpacked(len: usize, bytes: &mut &[u8]) -> Vec<u32> {
    let lead_len = read_count(bytes);
    let mut words = vec![if lead_len > 0 { read_count(bytes) as u32 } else { 0 }; len];
    let strands = if len > lead_len { usize::from(*bytes.split_off_first().unwrap()) } else { 0 };
    for strand in 0..strands {
        let (places, mut last) = ((lead_len + strand..len).step_by(strands).collect::<Vec<_>>(), 0_u32);
        for block in places.chunks(64) {
            let head = *bytes.split_off_first().unwrap();
            let (width, mut values) = (usize::from(head & 63), vec![0_u32; block.len()]);
            if width != 63 {
                let mask = if head & 64 == 0 { [u32::MAX; 2] } else { [(); 2].map(|()| read_word(bytes)) };
                let kept: Vec<usize> =
                    (0..block.len()).filter(|place| mask[place / 32] >> (place % 32) & 1 != 0).collect();
                let (least, packed) =
                    (read_word(bytes), bytes.split_off(..(kept.len() * width).div_ceil(8)).unwrap());
                for (number, place) in kept.into_iter().enumerate() {
                    let bits = (number * width..(number + 1) * width)
                        .rev()
                        .map(|bit| packed[bit / 8] >> (bit % 8) & 1);
                    values[place] =
                        (least + bits.fold(0, |sum, bit| 2 * sum + u32::from(bit))).rotate_right(1);
                }
            }
            for (&place, value) in block.iter().zip(values) {
                let step = if value >> 31 == 0 { value } else { value ^ 0x7FFF_FFFF };
                last = if head & 128 == 0 { value } else { last.wrapping_add(step) };
                words[place] = last;
            }
        }
    }
    words
}

impl File {
    /// Leaves the content of each section as it is.
    pub fn read_raw(bytes: &[u8]) -> Self {
        let (header, mut rest) = bytes.split_at(HEADER_LEN);
        let mut sections = Vec::new();
        while let Some(head) = rest.split_off(..16) {
            let len = u64::from_le_bytes(head[4..12].try_into().unwrap()) as usize;
            let raw = rest.split_off(..len + 8).unwrap()[..len].to_vec();
            sections.push(Section { tag: head[..4].try_into().unwrap(), columns: Vec::new(), raw });
        }
        Self { header: header.to_vec(), sections }
    }

    /// Finds the columns. Compressed sections become plain ones.
    pub fn read(bytes: &[u8]) -> Self {
        let (mut file, mut paths) = (Self::read_raw(bytes), [Vec::new(), Vec::new()]);
        for Section { tag, columns, raw } in
            file.sections.iter_mut().filter(|section| &section.tag != b"BACK")
        {
            let is_packed = tag[3] == b'Z';
            let plain = if is_packed { expanded(&std::mem::take(raw)).1 } else { std::mem::take(raw) };
            *tag = [(b"MODZ", b"MODL"), (b"CACZ", b"CACH")]
                .iter()
                .find(|tags| tags.0 == tag)
                .map_or(*tag, |tags| *tags.1);
            let (paths, content) = (&mut paths[usize::from(tag == b"CACH")], &mut plain.as_slice());
            while !content.is_empty() {
                let number = read_count(content);
                if number == paths.len() {
                    let len = read_count(content);
                    paths.push(String::from_utf8(content.split_off(..len).unwrap().to_vec()).unwrap());
                }
                let len = read_count(content);
                let words = if is_packed {
                    unpacked(len, content)
                } else {
                    (0..len).map(|_| read_word(content)).collect()
                };
                columns.push(Column { path: paths[number].clone(), words });
            }
        }
        file
    }

    /// Its bytes, with valid checksums.
    pub fn write(&self) -> Vec<u8> {
        let mut hasher = crc32fast::Hasher::new();
        let mut checked = |bytes: &[u8]| {
            hasher.update(bytes);
            u64::from(hasher.clone().finalize()).to_le_bytes()
        };
        checked(&self.header);
        let (mut bytes, mut numbers) =
            (self.header.clone(), [(); 2].map(|()| std::collections::HashMap::new()));
        for section in &self.sections {
            let (numbers, mut content) = (&mut numbers[usize::from(&section.tag == b"CACH")], Vec::new());
            for Column { path, words } in &section.columns {
                let next = numbers.len();
                let number = *numbers.entry(path).or_insert(next);
                write_count(&mut content, number);
                if number == next {
                    write_count(&mut content, path.len());
                    content.extend(path.bytes());
                }
                write_count(&mut content, words.len());
                content.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            }
            content.extend(&section.raw);
            let head = [&section.tag[..], &(content.len() as u64).to_le_bytes()].concat();
            bytes.extend([&head[..], &checked(&head)[..4], &content, &checked(&content)].concat());
        }
        bytes
    }

    /// The words of each column with this path.
    pub fn columns(&mut self, path: &str) -> impl Iterator<Item = &mut Vec<u32>> {
        let columns = self.sections.iter_mut().flat_map(|section| &mut section.columns);
        columns.filter(move |column| column.path == path).map(|column| &mut column.words)
    }

    pub fn column(&mut self, path: &str) -> &mut Vec<u32> {
        self.columns(path).next().unwrap_or_else(|| panic!("there is no column {path}"))
    }

    pub fn set_header(&mut self, at: usize, value: u32) {
        self.header[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }
}

/// A file after a change, with its checksums repaired.
pub fn changed(bytes: &[u8], change: impl FnOnce(&mut File)) -> Vec<u8> {
    let mut file = File::read(bytes);
    change(&mut file);
    file.write()
}

/// A file as a release with another solver might have written it: this one can make nothing of its cache.
pub fn of_another_revision(bytes: &[u8]) -> Vec<u8> {
    changed(bytes, |file| {
        file.set_header(REVISION_AT, SIMULATION_REVISION + 1);
        for section in file.sections.iter_mut().filter(|section| &section.tag == b"CACH") {
            (section.columns, section.raw) = (Vec::new(), b"another layout".to_vec());
        }
    })
}
