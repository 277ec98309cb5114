//! A long list of words whose copies share all that they have not changed.

use std::sync::Arc;

use rockslide_core::{Columns, Error, Stored};

const PAGE_LEN: usize = 4096;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Samples {
    /// The sum of a hash of each word, so that a change costs only itself.
    hash: u64,
    pages: Vec<Arc<[u32]>>,
}

/// The finaliser of SplitMix64, on a word and its place. A zero adds nothing.
fn hash_of(index: usize, word: u32) -> u64 {
    let bits = (index as u64) << 32 | u64::from(word);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    if word == 0 { 0 } else { bits ^ bits >> 31 }
}

fn is_even(page: &[u32]) -> bool {
    page.iter().all(|&word| word == page[0])
}

impl Samples {
    pub fn new(len: usize, word: impl Fn(usize) -> u32) -> Self {
        let page = |first: usize| (first..len.min(first + PAGE_LEN)).map(&word).collect();
        Self::of_pages((0..len).step_by(PAGE_LEN).map(page).collect())
    }

    pub fn zeros(len: usize) -> Self {
        let mut pages = vec![Arc::from(vec![0; PAGE_LEN.min(len)]); len / PAGE_LEN];
        pages.extend((!len.is_multiple_of(PAGE_LEN)).then(|| vec![0; len % PAGE_LEN].into()));
        Self { hash: 0, pages }
    }

    fn of_pages(pages: Vec<Arc<[u32]>>) -> Self {
        let words = pages.iter().flat_map(|page| page.iter()).enumerate();
        Self { hash: words.fold(0, |sum, (index, &word)| sum.wrapping_add(hash_of(index, word))), pages }
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE_LEN + last.len())
    }

    /// Zero if there are no words at all.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        self.pages.get(index / PAGE_LEN).map_or(0, |page| page[index % PAGE_LEN])
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.pages.iter().flat_map(|page| page.iter().copied())
    }

    pub fn set(&mut self, index: usize, word: u32) {
        let old = self.get(index);
        if old != word {
            self.hash = self.hash.wrapping_sub(hash_of(index, old)).wrapping_add(hash_of(index, word));
            Arc::make_mut(&mut self.pages[index / PAGE_LEN])[index % PAGE_LEN] = word;
        }
    }

    /// Visits the places at which two lists of one length differ. Either may have no words instead.
    pub fn visit_differences(&self, other: &Self, mut visit: impl FnMut(usize)) {
        for first in (0..self.len().max(other.len())).step_by(PAGE_LEN) {
            let [a, b] = [self, other].map(|own| own.pages.get(first / PAGE_LEN));
            if !a.zip(b).is_some_and(|(a, b)| Arc::ptr_eq(a, b) || a == b) {
                let places = first..first + a.or(b).map_or(0, |page| page.len());
                places.filter(|&index| self.get(index) != other.get(index)).for_each(&mut visit);
            }
        }
    }

    /// A page that repeats the one before it counts once.
    pub fn bytes(&self) -> usize {
        let runs = self.pages.chunk_by(Arc::ptr_eq);
        size_of_val(&*self.pages) + runs.map(|run| size_of_val(&*run[0])).sum::<usize>()
    }
}

/// A whole page of one word is stored as that word.
impl Stored for Samples {
    fn store(&self, out: &mut Columns) {
        let short = |page: &Arc<[u32]>| {
            page[..if page.len() == PAGE_LEN && is_even(page) { 1 } else { page.len() }].to_vec()
        };
        out.put("len", &(self.len() as u32));
        out.put("pages", &self.pages.iter().map(short).collect::<Vec<_>>());
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (len, stored) = (input.take::<u32>("len")? as usize, input.take::<Vec<Vec<u32>>>("pages")?);
        let (mut pages, mut even) = (Vec::new(), std::collections::BTreeMap::<u32, Arc<[u32]>>::new());
        for (first, words) in (0..len).step_by(PAGE_LEN).zip(stored) {
            pages.push(match (PAGE_LEN.min(len - first), &words[..]) {
                (PAGE_LEN, &[word]) => {
                    input.spend::<u32>(if even.contains_key(&word) { 0 } else { PAGE_LEN })?;
                    even.entry(word).or_insert_with(|| vec![word; PAGE_LEN].into()).clone()
                }
                (wanted, _) if wanted == words.len() => words.into(),
                _ => return Err(input.fault("has a page of the wrong length")),
            });
        }
        Ok(Self::of_pages(pages))
    }
}
