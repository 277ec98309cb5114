//! Pairs of shapes whose fat boxes overlap, and their contacts.

mod admit;
mod contacts;
mod crowding;
mod glancing;
mod narrow;
mod recycling;
mod review;
mod table;
mod thinning;
mod transfer;

pub(crate) use narrow::NarrowPhase;
pub(crate) use recycling::RecyclingCache;
pub(crate) use review::{INDICES_PER_BLOCK, PairScratch};
pub(crate) use table::{Key, Pair, PairTable, Pairs, ROOM};
