//! Where pairs are kept: in one of four dense tables, by how many contacts they have room for.

use rockslide_core::{BodyId, Dense, ShapeId, record, tuning};
use rockslide_jobs::{Split, Team, Worker, chunks};
use rockslide_solver::{Contact, Links, PAIR_TABLES, Tag};

use super::recycling::RecyclingCache;
use crate::rigid::TableIndex;
use crate::space::Space;
use crate::store::{Both, Reorder, ShapeSlot, state};

/// The contacts that each pair of a table has room for.
pub(crate) const ROOM: [usize; PAIR_TABLES] = [0, 1, 4, tuning::MAX_MANIFOLDS];

record! {
    /// Who a pair is between. Shape a is the terrain, the unmovable or the larger of the two.
    pub(crate) struct Key {
        pub shapes: Both<ShapeId>,
        pub bodies: Both<BodyId>,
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
    /// Its force is above its shapes' threshold.
    pub const STRAINED: u32 = 1 << 3;
    /// The flags that are the pair's own history. The others follow from its shapes and bodies.
    pub const HISTORY: u32 = Self::TOUCHING | Self::REPORTED | Self::PASSING | Self::STRAINED;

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
    /// It is one too many in a crowd, and gets no contact in this step.
    pub const DEFERRED: u32 = 1 << 19;
    pub const FORCE_EVENTS: u32 = 1 << 20;

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The two shapes as one number, which sorts as the broad phase sorts.
    #[inline]
    pub fn order_of([a, b]: [ShapeSlot; 2]) -> u64 {
        u64::from(a.min(b).get()) << 32 | u64::from(a.max(b).get())
    }
}

/// A pair without its contacts.
#[derive(Clone, Copy)]
pub(crate) struct Pair<D: Space> {
    pub key: Key,
    pub recycling: RecyclingCache<D>,
    pub body_indices: [TableIndex; 2],
    pub shape_indices: [TableIndex; 2],
}

state! {
    /// Pairs that have room for the same number of contacts. Used contacts come first.
    pub(crate) struct PairTable<D> {
        pub keys: Dense<Key>,
        pub recycling as "watches": Dense<RecyclingCache<D>>,
        pub tags: Dense<Tag>,
        pub contacts: Dense<Contact<D>>,
    }
    derived {
        pub body_indices: Dense<[TableIndex; 2]>,
        pub shape_indices: Dense<[TableIndex; 2]>,
    }
}

impl<D: Space> PairTable<D> {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn reorder(&mut self, reordering: &mut impl Reorder) {
        let Self { keys, recycling, tags, contacts, body_indices, shape_indices } = self;
        reordering.apply(keys);
        reordering.apply(recycling);
        reordering.apply(tags);
        reordering.apply(contacts);
        reordering.apply(body_indices);
        reordering.apply(shape_indices);
    }

    /// The table as part of the constraint graph.
    pub fn links(body_indices: &[[TableIndex; 2]], table: usize) -> Links<'_> {
        Links { ends: body_indices, shift: ROOM[table].max(1).ilog2() }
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
    pub fn tables(&self) -> [&PairTable<D>; PAIR_TABLES] {
        [&self.near, &self.single, &self.few, &self.many]
    }

    #[inline]
    pub fn tables_mut(&mut self) -> [&mut PairTable<D>; PAIR_TABLES] {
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
            recycling: pairs.recycling[index],
            body_indices: pairs.body_indices[index],
            shape_indices: pairs.shape_indices[index],
        }
    }

    /// Adds a pair to the table that suits its contacts.
    #[inline]
    pub fn push(&mut self, pair: &Pair<D>, tags: &[Tag], contacts: &[Contact<D>]) {
        let table = Self::table_for(tags.len());
        let pairs = self.table_mut(table);
        pairs.keys.push(pair.key);
        pairs.recycling.push(pair.recycling);
        pairs.body_indices.push(pair.body_indices);
        pairs.shape_indices.push(pair.shape_indices);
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
        pairs.recycling.swap_remove(index);
        pairs.body_indices.swap_remove(index);
        pairs.shape_indices.swap_remove(index);
        for place in (index * ROOM[table]..(index + 1) * ROOM[table]).rev() {
            pairs.tags.swap_remove(place);
            pairs.contacts.swap_remove(place);
        }
    }

    /// Makes room in a table for this many more pairs.
    pub fn reserve(&mut self, table: usize, more: usize) {
        let pairs = self.table_mut(table);
        pairs.keys.reserve(more);
        pairs.recycling.reserve(more);
        pairs.body_indices.reserve(more);
        pairs.shape_indices.reserve(more);
        pairs.tags.reserve(more * ROOM[table]);
        pairs.contacts.reserve(more * ROOM[table]);
    }

    /// Removes the pairs of a table from an index on.
    pub fn truncate(&mut self, table: usize, len: usize) {
        let pairs = self.table_mut(table);
        pairs.keys.truncate(len);
        pairs.recycling.truncate(len);
        pairs.body_indices.truncate(len);
        pairs.shape_indices.truncate(len);
        pairs.tags.truncate(len * ROOM[table]);
        pairs.contacts.truncate(len * ROOM[table]);
    }

    /// Adds pairs that have no contact.
    pub fn extend_near(&mut self, pairs: &[Pair<D>]) {
        self.near.keys.extend(pairs.iter().map(|pair| pair.key));
        self.near.recycling.extend(pairs.iter().map(|pair| pair.recycling));
        self.near.body_indices.extend(pairs.iter().map(|pair| pair.body_indices));
        self.near.shape_indices.extend(pairs.iter().map(|pair| pair.shape_indices));
    }

    /// Offers each pair, last first, to a function that says whether to keep it.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Self, usize, usize) -> bool) {
        for table in 0..PAIR_TABLES {
            for index in (0..self.table_mut(table).len()).rev() {
                if !keep(self, table, index) {
                    self.swap_remove(table, index);
                }
            }
        }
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
