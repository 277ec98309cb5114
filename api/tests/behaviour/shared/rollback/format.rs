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

impl File {
    pub fn read(bytes: &[u8]) -> Self {
        let (header, mut rest) = bytes.split_at(HEADER_LEN);
        let (mut sections, mut paths) = (Vec::new(), [Vec::new(), Vec::new()]);
        while let Some(head) = rest.split_off(..16) {
            let (tag, len) =
                (head[..4].try_into().unwrap(), u64::from_le_bytes(head[4..12].try_into().unwrap()));
            let mut content = &rest.split_off(..len as usize + 8).unwrap()[..len as usize];
            let (paths, mut columns) = (&mut paths[usize::from(&tag == b"CACH")], Vec::new());
            while !content.is_empty() && &tag != b"BACK" {
                let number = read_count(&mut content);
                if number == paths.len() {
                    let len = read_count(&mut content);
                    paths.push(String::from_utf8(content.split_off(..len).unwrap().to_vec()).unwrap());
                }
                let len = 4 * read_count(&mut content);
                let words = content
                    .split_off(..len)
                    .unwrap()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u32::from_le_bytes(word));
                columns.push(Column { path: paths[number].clone(), words: words.collect() });
            }
            sections.push(Section { tag, columns, raw: content.to_vec() });
        }
        Self { header: header.to_vec(), sections }
    }

    /// Its bytes, with valid checksums.
    pub fn write(&self) -> Vec<u8> {
        let mut hash = 0xCBF2_9CE4_8422_2325_u64;
        let mut checked = |bytes: &[u8]| {
            bytes.iter().for_each(|&byte| hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3));
            hash.to_le_bytes()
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
