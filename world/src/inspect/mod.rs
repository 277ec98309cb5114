//! Looking into a world: audits, debug drawing, counters and memory.

mod audit;
mod counters;
mod draw;
mod memory;
mod scramble;

pub use counters::Counters;
pub use memory::Memory;
