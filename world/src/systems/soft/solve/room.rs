//! The room for contacts, which would grow with the square of the particles that share a spot.
//!
//! Only particles that overlap many times over fill it. The contacts that do not fit are left out of that step.

use super::Member;
use crate::space::Space;
use crate::systems::soft::SoftProps;

/// Contacts with other particles: for each soft body, for each of its particles, and more if it meets itself.
const BUMPS_PER_BODY: usize = 32;
const BUMPS_PER_PARTICLE: usize = 8;
const OWN_BUMPS_PER_PARTICLE: usize = 24;
/// The contacts of one particle with dynamic shapes.
const SHAPE_CONTACTS_PER_PARTICLE: usize = 16;
/// All particles share this many more of each kind, so a small world has room for nearly anything.
pub(super) const SPARE_CONTACTS: usize = 1 << 18;

impl<D: Space> Member<D> {
    pub(super) fn room_for_particle_contacts(&self) -> usize {
        let own = if self.body.props.has(SoftProps::SELF_COLLISION) { OWN_BUMPS_PER_PARTICLE } else { 0 };
        BUMPS_PER_BODY + (BUMPS_PER_PARTICLE + own + self.spare_room) * self.body.len()
    }

    /// For each of its particles.
    pub(super) fn room_for_shape_contacts(&self) -> usize {
        SHAPE_CONTACTS_PER_PARTICLE + self.spare_room
    }
}
