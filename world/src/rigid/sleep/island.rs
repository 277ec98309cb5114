//! What is kept of an island while it sleeps.

use std::sync::{Arc, OnceLock};

use rockslide_core::{Columns, Error, StateHash, StateHasher, Stored, record};
use rockslide_solver::{Contact, Tag};

use crate::rigid::pair::{Key, Pair, RecyclingCache};
use crate::space::Space;
use crate::store::{BodySlot, state};

record! {
    /// A pair that sleeps.
    pub(crate) struct RestingPair<D: Space> {
        pub key: Key,
        pub recycling as "watch": RecyclingCache<D>,
        /// The number of its tags and contacts.
        pub len: u32,
    }
}

/// The tags and contacts that a pair uses.
pub(crate) type Contacts<'a, D> = (&'a [Tag], &'a [Contact<D>]);

state! {
    /// Bodies that wake together, and the pairs in which they have contacts.
    pub(crate) struct Island<D> {
        pub bodies: Vec<BodySlot>,
        pairs: Vec<RestingPair<D>>,
        /// Those of each pair in turn.
        tags: Vec<Tag>,
        contacts: Vec<Contact<D>>,
    }
    derived {
        hash: OnceLock<u64>,
    }
}

impl<D: Space> Island<D> {
    /// Adds a pair. Most islands have one, and get no room for more.
    pub fn push(&mut self, pair: &Pair<D>, (tags, contacts): Contacts<'_, D>) {
        let resting = RestingPair { key: pair.key, recycling: pair.recycling, len: tags.len() as u32 };
        if self.pairs.is_empty() {
            (self.pairs, self.tags, self.contacts) = (vec![resting], tags.to_vec(), contacts.to_vec());
        } else {
            self.pairs.push(resting);
            self.tags.extend_from_slice(tags);
            self.contacts.extend_from_slice(contacts);
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&RestingPair<D>, Contacts<'_, D>)> {
        self.pairs.iter().scan(0, |end, pair| {
            let places = std::mem::replace(end, *end + pair.len as usize)..*end;
            Some((pair, (&self.tags[places.clone()], &self.contacts[places])))
        })
    }

    fn is_whole(&self) -> bool {
        let lengths = || self.pairs.iter().map(|pair| pair.len as usize);
        lengths().all(|len| len <= rockslide_core::tuning::MAX_MANIFOLDS)
            && [self.tags.len(), self.contacts.len()] == [lengths().sum(); 2]
            && self.tags.iter().all(|tag| tag.is_used())
    }
}

/// An island never changes while it sleeps, so snapshots share it.
#[derive(Clone, Default)]
pub(crate) struct Sleeper<D: Space>(pub Option<Arc<Island<D>>>);

crate::store::heap::heap!(Sleeper<D> { 0 });

impl<D: Space> Sleeper<D> {
    pub fn new(mut island: Island<D>) -> Self {
        crate::store::heap::Heap::shrink(&mut island);
        Self(Some(Arc::new(island)))
    }
}

impl<D: Space> StateHash for Sleeper<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.0.as_ref().map_or(0, |island| *island.hash.get_or_init(|| island.state_hash())));
    }
}

impl<D: Space> Stored for Sleeper<D> {
    fn store(&self, out: &mut Columns) {
        out.put("?", &self.0.is_some());
        self.0.iter().for_each(|island| Island::store(island, out));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let Some(island) = Option::<Island<D>>::load(input)? else { return Ok(Self(None)) };
        input.spend::<Island<D>>(1)?;
        if island.is_whole() {
            Ok(Self::new(island))
        } else {
            Err(input.fault("has pairs that lack contacts"))
        }
    }
}
