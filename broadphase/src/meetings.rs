//! The pair search, second half: testing shapes against the leaves that they reached.
//!
//! Which shapes reach a leaf, and which of them find a pair, is as good as random, and mispredicted branches
//! cost more than the tests. So the tests queue up and run in one loop with no branch on their results.

use std::array::from_fn;

use rockslide_core::{Dim, Lanes, set_bits};

use crate::boxes::{Boxes, FAN};
use crate::directory::Directory;
use crate::found::{Found, Room};
use crate::node::Node;
use crate::sector::WorldBox;

/// Meetings in a full queue.
const CAPACITY: usize = 64;
const MAX_TESTS: usize = CAPACITY * FAN;

/// The positions of the set bits of each byte.
static POSITIONS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u16;
        entry += 1;
    }
    table
};

/// Which overlaps to report.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    /// Those that did not exist before the marked shapes moved.
    New,
    All,
}

/// A leaf, and its boxes before the move.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a, D: Dim> {
    pub leaf: &'a Node<D>,
    pub before: &'a Boxes<D>,
}

impl<'a, D: Dim> Side<'a, D> {
    /// A leaf in which nothing moved.
    #[inline(always)]
    pub fn still(leaf: &'a Node<D>) -> Self {
        Self { leaf, before: &leaf.boxes }
    }

    #[inline(always)]
    fn bounds_before(self, lane: usize) -> WorldBox<D> {
        WorldBox { sector: self.leaf.sector, local: self.before.get(lane) }
    }
}

/// Shapes of the guest are tested one by one against all of the host.
#[derive(Clone, Copy)]
pub(crate) struct LeafPair<'a, D: Dim> {
    pub guest: Side<'a, D>,
    pub host: Side<'a, D>,
    /// The host's lanes that report these pairs themselves.
    pub taken: u32,
    /// Those that do so only with a guest in the same or a later lane.
    pub taken_below: u32,
}

/// A queue of meetings.
pub(crate) struct Meetings<'a, D: Dim> {
    meetings: [LeafPair<'a, D>; CAPACITY],
    len: usize,
    /// Each is a meeting's index times [`FAN`], plus a lane of its guest.
    tests: [u16; MAX_TESTS],
    test_count: usize,
    /// For each test, the host's lanes that it pairs with.
    hits: [u16; MAX_TESTS],
    wanted: Wanted,
    directory: &'a Directory,
    room: Room<'a>,
    found: &'a mut Found,
}

impl<'a, D: Dim> Meetings<'a, D> {
    /// An empty queue. `filler` is never read.
    #[inline(always)]
    pub fn new(
        filler: Side<'a, D>,
        wanted: Wanted,
        directory: &'a Directory,
        room: Room<'a>,
        found: &'a mut Found,
    ) -> Self {
        Self {
            meetings: [LeafPair { guest: filler, host: filler, taken: 0, taken_below: 0 }; CAPACITY],
            len: 0,
            tests: [0; MAX_TESTS],
            test_count: 0,
            hits: [0; MAX_TESTS],
            wanted,
            directory,
            room,
            found,
        }
    }

    /// Queues a meeting for some lanes of its guest.
    #[inline(always)]
    pub fn add<L: Lanes>(&mut self, meeting: LeafPair<'a, D>, lanes: u32) {
        self.meetings[self.len % CAPACITY] = meeting;
        for first_lane in [0, 8] {
            let byte = (lanes >> first_lane) as u8;
            let (first, positions) = ((self.len * FAN + first_lane) as u16, &POSITIONS[usize::from(byte)]);
            let tests: [u16; 8] = from_fn(|i| first + positions[i]);
            self.tests[self.test_count..][..8].copy_from_slice(&tests);
            self.test_count += byte.count_ones() as usize;
        }
        self.len += 1;
        if self.len == CAPACITY {
            self.hold::<L>();
        }
    }

    /// Holds the queued meetings.
    pub fn hold<L: Lanes>(&mut self) {
        if self.found.is_full {
            self.test_count = 0;
        }
        L::enter(
            #[inline(always)]
            || self.test::<L>(),
        );
        for (&test, &hits) in self.tests[..self.test_count].iter().zip(&self.hits) {
            let (LeafPair { guest, host, .. }, lane) = unpack(&self.meetings, test);
            for hit in set_bits(hits.into()) {
                self.found.add(self.directory, guest.leaf.children[lane], host.leaf.children[hit % FAN]);
            }
        }
        self.found.keep_within(&self.room);
        (self.len, self.test_count) = (0, 0);
    }

    /// Holds a meeting between leaves of two sectors at once. Lanes only narrow it down, as they round.
    #[inline(never)]
    pub fn hold_across<L: Lanes>(&mut self, guest: Side<'a, D>, host: Side<'a, D>, taken: u32, lanes: u32) {
        if self.found.is_full {
            return;
        }
        L::enter(
            #[inline(always)]
            || {
                for lane in set_bits(lanes) {
                    let (now, before) = (guest.leaf.bounds_of(lane), guest.bounds_before(lane));
                    for hit in
                        set_bits(host.leaf.boxes.overlapping::<L>(now.in_sector(host.leaf.sector)) & !taken)
                    {
                        let is_known = self.wanted == Wanted::New && before.overlaps(host.bounds_before(hit));
                        if !is_known && now.overlaps(host.leaf.bounds_of(hit)) {
                            self.found.add(
                                self.directory,
                                guest.leaf.children[lane],
                                host.leaf.children[hit],
                            );
                        }
                    }
                }
            },
        );
        self.found.keep_within(&self.room);
    }

    /// Runs the tests, and keeps those that find a pair.
    #[inline(always)]
    fn test<L: Lanes>(&mut self) {
        for (&test, hits) in self.tests[..self.test_count].iter().zip(&mut self.hits) {
            let (LeafPair { guest, host, taken, taken_below }, lane) = unpack(&self.meetings, test);
            let now = host.leaf.boxes.overlapping::<L>(guest.leaf.boxes.get(lane));
            *hits = (now & !(taken | taken_below & ((2 << lane) - 1))) as u16;
        }
        self.drop_misses();
        if self.wanted == Wanted::New {
            for (&test, hits) in self.tests[..self.test_count].iter().zip(&mut self.hits) {
                let (LeafPair { guest, host, .. }, lane) = unpack(&self.meetings, test);
                *hits &= !host.before.overlapping::<L>(guest.before.get(lane)) as u16;
            }
            self.drop_misses();
        }
    }

    #[inline(always)]
    fn drop_misses(&mut self) {
        let mut kept = 0;
        for index in 0..self.test_count.min(MAX_TESTS) {
            let (test, hits) = (self.tests[index], self.hits[index]);
            (self.tests[kept % MAX_TESTS], self.hits[kept % MAX_TESTS]) = (test, hits);
            kept += usize::from(hits != 0);
        }
        self.test_count = kept;
    }
}

/// The meeting and the guest's lane that a test names.
#[inline(always)]
fn unpack<'a, D: Dim>(meetings: &[LeafPair<'a, D>; CAPACITY], test: u16) -> (LeafPair<'a, D>, usize) {
    (meetings[usize::from(test) / FAN % CAPACITY], usize::from(test) % FAN)
}
