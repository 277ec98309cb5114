//! Pairs of shapes whose fat boxes overlap, and their contacts.

mod admit;
mod contacts;
mod crowding;
mod narrow;
mod review;
mod table;
mod transfer;
mod watch;

pub(crate) use narrow::NarrowPhase;
pub(crate) use review::{HOMES_PER_BLOCK, PairScratch};
pub(crate) use table::{Key, Pair, PairTable, Pairs, ROOM};
