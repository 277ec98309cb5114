//! The bounds of a soft body, and how they are stored.

use std::ops::Deref;

use rockslide_broadphase::WorldBox;
use rockslide_core::{Aabb, Columns, Error, Position, StateHash, StateHasher, Stored};

use crate::space::Space;

/// The model of a saved world has them as `f32` from the origin, and its cache as they are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SoftBounds<D: Space>(pub WorldBox<D>);

crate::store::heap::heap!(SoftBounds<D> { 0 });

impl<D: Space> Deref for SoftBounds<D> {
    type Target = WorldBox<D>;
    #[inline]
    fn deref(&self) -> &WorldBox<D> {
        &self.0
    }
}

impl<D: Space> StateHash for SoftBounds<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.0.hash_state(hasher);
    }
}

impl<D: Space> Stored for SoftBounds<D> {
    fn store(&self, out: &mut Columns) {
        self.seen_from(Position::default()).store(out);
        out.put_cache("precise", &self.0);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (coarse, precise) = (Aabb::load(input)?, input.take_cache("precise")?);
        Ok(Self(if input.skips_cache() { WorldBox::at(Position::default(), coarse) } else { precise }))
    }
}
