//! The positions of particles.

use std::ops::{Deref, DerefMut};

use rockslide_core::{Position, StateHash, StateHasher};

use crate::space::Space;

crate::store::storable! {
    /// Positions that are aligned as `f64`, so that games can borrow them.
    pub(crate) struct Positions<D> {
        coordinates: Vec<f64>,
    }
    derived { dimension: std::marker::PhantomData<D> }
}

impl<D: Space> Positions<D> {
    pub fn new(positions: &[Position<D>]) -> Self {
        Self { coordinates: bytemuck::pod_collect_to_vec(positions), ..Self::default() }
    }

    pub fn resize(&mut self, len: usize) {
        rockslide_fluid::resize(&mut self.coordinates, D::AXES * len, 0.0);
    }

    pub fn coordinates(&self) -> &[f64] {
        &self.coordinates
    }
}

impl<D: Space> Deref for Positions<D> {
    type Target = [Position<D>];
    #[inline]
    fn deref(&self) -> &[Position<D>] {
        bytemuck::cast_slice(&self.coordinates)
    }
}

impl<D: Space> DerefMut for Positions<D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Position<D>] {
        bytemuck::cast_slice_mut(&mut self.coordinates)
    }
}

impl<D: Space> StateHash for Positions<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(self);
    }
}
