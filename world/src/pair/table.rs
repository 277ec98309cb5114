//! Where pairs are kept: in one of four dense tables, by how many contacts they have room for.

use rockslide_core::{Dense, record, tuning};
use rockslide_jobs::{Split, Team, Worker, chunks};
use rockslide_solver::{Contact, Links, TABLES, Tag};

use super::watch::Watch;
use crate::Space;
use crate::state::{Home, state};
use crate::step::Reordering;

/// The contacts that each pair of a table has room for.
pub(crate) const ROOM: [usize; TABLES] = [0, 1, 4, tuning::MAX_MANIFOLDS];

record! {
    /// Who a pair is between. Shape a is the terrain, the unmovable or the larger of the two.
    pub(crate) struct Key {
        pub shapes: [u32; 2],
        pub bodies: [u32; 2],
        /// The bits [`Key::TOUCHING`] and so on.
        pub flags: u32,
        /// The narrow phase's hint to itself.
        pub cache: u32,
        pub friction: f32,
        pub restitution: f32,
    }
}

impl Key {
    /// The shapes really touch.
    pub const TOUCHING: u32 = 1;
    /// Its touch was reported as begun, so its end must be too.
    pub const REPORTED: u32 = 1 << 1;
    /// One shape is on its way through the other, which is one-way.
    pub const PASSING: u32 = 1 << 2;
    /// The flags that are the pair's own history. The others follow from its shapes and bodies.
    pub const HISTORY: u32 = Self::TOUCHING | Self::REPORTED | Self::PASSING;

    /// For each side: its body is dynamic.
    pub const DYNAMIC: [u32; 2] = [1 << 8, 1 << 9];
    /// For each side: its body outranks the other.
    pub const DOMINANT: [u32; 2] = [1 << 10, 1 << 11];
    pub const CONTACT_EVENTS: u32 = 1 << 12;
    pub const IMPACT_EVENTS: u32 = 1 << 13;
    pub const ONE_WAY: u32 = 1 << 14;
    /// Its contacts need more than `friction` and `restitution`.
    pub const SPECIAL: u32 = 1 << 15;
    /// The pre-solve hook is asked about its contacts.
    pub const PRE_SOLVE: u32 = 1 << 16;
    /// It is yet to be asked in this step, and until then the pair wakes nothing.
    pub const DUE: u32 = 1 << 17;
    /// The pair hook has yet to agree.
    pub const UNASKED: u32 = 1 << 18;

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The two shapes as one number, which sorts as the broad phase sorts.
    #[inline]
    pub fn order_of([a, b]: [u32; 2]) -> u64 {
        u64::from(a.min(b)) << 32 | u64::from(a.max(b))
    }
}

/// A pair without its contacts.
#[derive(Clone, Copy)]
pub(crate) struct Pair<D: Space> {
    pub key: Key,
    pub watch: Watch<D>,
    pub body_homes: [Home; 2],
    pub shape_homes: [Home; 2],
}

state! {
    /// Pairs that have room for the same number of contacts. Used contacts come first.
    pub(crate) struct PairTable<D> {
        pub keys: Dense<Key>,
        pub watches: Dense<Watch<D>>,
        pub tags: Dense<Tag>,
        pub contacts: Dense<Contact<D>>,
    }
    derived {
        pub body_homes: Dense<[Home; 2]>,
        pub shape_homes: Dense<[Home; 2]>,
    }
}

impl<D: Space> PairTable<D> {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn reorder(&mut self, reordering: &mut Reordering<'_, D>) {
        let Self { keys, watches, tags, contacts, body_homes, shape_homes } = self;
        reordering.apply(keys);
        reordering.apply(watches);
        reordering.apply(tags);
        reordering.apply(contacts);
        reordering.apply(body_homes);
        reordering.apply(shape_homes);
    }

    /// The table as part of the constraint graph.
    pub fn links(body_homes: &[[Home; 2]], table: usize) -> Links<'_> {
        Links { ends: body_homes, shift: ROOM[table].max(1).ilog2() }
    }
}

state! {
    /// The pairs that have an awake body, or those of one sleeping island.
    pub(crate) struct Pairs<D> {
        near: PairTable<D>,
        single: PairTable<D>,
        few: PairTable<D>,
        many: PairTable<D>,
    }
    derived {
        /// Whether every pair's fat boxes are known to overlap still.
        pub all_overlap: bool,
    }
}

impl<D: Space> Pairs<D> {
    #[inline]
    pub fn tables(&self) -> [&PairTable<D>; TABLES] {
        [&self.near, &self.single, &self.few, &self.many]
    }

    #[inline]
    pub fn tables_mut(&mut self) -> [&mut PairTable<D>; TABLES] {
        [&mut self.near, &mut self.single, &mut self.few, &mut self.many]
    }

    #[inline]
    pub fn table_mut(&mut self, table: usize) -> &mut PairTable<D> {
        match table {
            0 => &mut self.near,
            1 => &mut self.single,
            2 => &mut self.few,
            _ => &mut self.many,
        }
    }

    pub fn len(&self) -> usize {
        self.tables().iter().map(|table| table.len()).sum()
    }

    /// The table for a pair with this many contacts.
    #[inline]
    pub fn table_for(contacts: usize) -> usize {
        ROOM.iter().take_while(|&&room| room < contacts).count()
    }

    /// The tags and contacts that a pair uses.
    #[inline]
    pub fn contacts(&self, table: usize, index: usize) -> (&[Tag], &[Contact<D>]) {
        let (pairs, start) = (self.tables()[table], index * ROOM[table]);
        let used = pairs.tags[start..start + ROOM[table]].iter().take_while(|tag| tag.is_used()).count();
        (&pairs.tags[start..start + used], &pairs.contacts[start..start + used])
    }

    #[inline]
    pub fn pair(&self, table: usize, index: usize) -> Pair<D> {
        let pairs = self.tables()[table];
        Pair {
            key: pairs.keys[index],
            watch: pairs.watches[index],
            body_homes: pairs.body_homes[index],
            shape_homes: pairs.shape_homes[index],
        }
    }

    /// Adds a pair to the table that suits its contacts.
    #[inline]
    pub fn push(&mut self, pair: &Pair<D>, tags: &[Tag], contacts: &[Contact<D>]) {
        let table = Self::table_for(tags.len());
        let pairs = self.table_mut(table);
        pairs.keys.push(pair.key);
        pairs.watches.push(pair.watch);
        pairs.body_homes.push(pair.body_homes);
        pairs.shape_homes.push(pair.shape_homes);
        for place in 0..ROOM[table] {
            pairs.tags.push(tags.get(place).copied().unwrap_or_default());
            pairs.contacts.push(contacts.get(place).copied().unwrap_or_default());
        }
    }

    /// Removes a pair, and puts the last of its table in its place.
    #[inline]
    pub fn swap_remove(&mut self, table: usize, index: usize) {
        let pairs = self.table_mut(table);
        pairs.keys.swap_remove(index);
        pairs.watches.swap_remove(index);
        pairs.body_homes.swap_remove(index);
        pairs.shape_homes.swap_remove(index);
        for place in (index * ROOM[table]..(index + 1) * ROOM[table]).rev() {
            pairs.tags.swap_remove(place);
            pairs.contacts.swap_remove(place);
        }
    }

    /// Removes the pairs of a table from an index on.
    pub fn truncate(&mut self, table: usize, len: usize) {
        let pairs = self.table_mut(table);
        pairs.keys.truncate(len);
        pairs.watches.truncate(len);
        pairs.body_homes.truncate(len);
        pairs.shape_homes.truncate(len);
        pairs.tags.truncate(len * ROOM[table]);
        pairs.contacts.truncate(len * ROOM[table]);
    }

    /// Adds pairs that have no contact.
    pub fn extend_near(&mut self, pairs: &[Pair<D>]) {
        self.near.keys.extend(pairs.iter().map(|pair| pair.key));
        self.near.watches.extend(pairs.iter().map(|pair| pair.watch));
        self.near.body_homes.extend(pairs.iter().map(|pair| pair.body_homes));
        self.near.shape_homes.extend(pairs.iter().map(|pair| pair.shape_homes));
    }

    /// Offers each pair, last first, to a function that says whether to keep it.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Self, usize, usize) -> bool) {
        for table in 0..TABLES {
            for index in (0..self.table_mut(table).len()).rev() {
                if !keep(self, table, index) {
                    self.swap_remove(table, index);
                }
            }
        }
    }

    /// Copies in a pair of other tables.
    pub fn push_from(&mut self, other: &Self, table: usize, index: usize) {
        let (tags, contacts) = other.contacts(table, index);
        self.push(&other.pair(table, index), tags, contacts);
    }
}

/// Runs a stage over blocks of a table. Each gets its part of `rows`, and `room` tags and contacts, which may be none.
pub(super) fn for_each_block<D: Space, S: Split>(
    team: &Team,
    rows: S,
    (tags, contacts, room): (&mut [Tag], &mut [Contact<D>], usize),
    run: impl Fn(usize, S::Part, (&mut [Tag], &mut [Contact<D>]), &Worker) + Sync,
) {
    if room == 0 {
        return team.for_each_part(rows, |block, rows, worker| run(block, rows, Default::default(), worker));
    }
    let parts = (rows, (chunks(tags, room), chunks(contacts, room)));
    team.for_each_part(parts, |block, (rows, contacts), worker| run(block, rows, contacts, worker));
}
