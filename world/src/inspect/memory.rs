//! The heap memory that a world holds.

use crate::space::Space;
use crate::store::heap::Heap;
use crate::world::World;

/// The heap memory of a world, in bytes. What it shares with its clones and snapshots counts in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Its objects, contacts and trees.
    pub persistent: usize,
    /// The hulls, meshes and the like that its shapes use. Clones of one count once.
    pub shared_geometry: usize,
    /// What the last step worked in and kept for the next, its events included.
    pub scratch: usize,
    /// The most scratch that any step kept.
    pub peak_scratch: usize,
}

impl Memory {
    pub(crate) fn note_scratch(&mut self, bytes: usize) {
        (self.scratch, self.peak_scratch) = (bytes, bytes.max(self.peak_scratch));
    }
}

impl<D: Space> World<D> {
    /// The memory that it holds.
    pub fn memory(&self) -> Memory {
        let shared_geometry = self.survey.with(|survey| survey.shared_geometries(&self.state.rigid).1);
        Memory { persistent: self.state.heap_bytes(), shared_geometry, ..self.memory }
    }
}
