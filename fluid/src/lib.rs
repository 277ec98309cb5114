//! The solver of particle fluids and sand of the Rockslide physics engine.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.
//!
//! The method is weakly compressible smoothed particle hydrodynamics (SPH) in many substeps. Each has two passes, in which
//! a particle only gathers from its neighbours, in ascending order: one finds the stresses, and one their forces. Every
//! force between two particles is central and equal on both, so both momenta are kept. Surface tension takes two more.
//!
//! A [`Pool`] is the particles that may meet in a step. It knows the world only as [`Surroundings`].

mod drops;
mod forces;
mod kernel;
mod material;
mod mover;
mod neighbours;
mod order;
mod pace;
mod pool;
mod settling;
mod sites;
mod stress;
mod survey;
mod tension;
mod tree;
pub mod tuning;
mod walls;
mod zones;

pub use material::Material;
pub use mover::{Mover, Spatial};
pub use pace::{Demand, Pace};
pub use pool::{Outcome, Pool, Source};
pub use stress::Shear;
pub use walls::{Buoy, Form, Obstacle, Seat, Surface, Surroundings};

/// The bytes that a list holds.
fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// Gives a list a length. It grows by an eighth and not by doubling, since these lists are most of a particle's memory.
pub fn resize<T: Clone>(list: &mut Vec<T>, len: usize, value: T) {
    if len > list.capacity() {
        list.reserve_exact(len.max(list.capacity() + list.capacity() / 8) - list.len());
    }
    list.resize(len, value);
}

/// Replaces the items of a list of one block, likewise. In a flow each block has its turn at the longest lists, so it
/// also gives back what it has far outgrown.
fn refill<T: Copy>(list: &mut Vec<T>, items: &[T]) {
    list.clear();
    if items.len() > list.capacity() {
        list.reserve_exact(items.len() + items.len() / 16);
    } else if list.capacity() > items.len() + items.len() / 4 + pool::GROUP_LEN {
        list.shrink_to(items.len() + items.len() / 16);
    }
    list.extend_from_slice(items);
}
