//! The limit on pairs, which grow with the square of the shapes that share a spot.
//!
//! No pair is ever dropped. A step that would start with too many is refused instead, and one in which
//! bodies rush together leaves the search for their pairs to the next.

use bytemuck::cast_slice;
use rockslide_broadphase::{BroadPhase, Room, Tiers};
use rockslide_core::Error;
use rockslide_core::error::limit;
use rockslide_jobs::Team;

use crate::rigid::shape::Mark;
use crate::rigid::{Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;

/// The pairs that any world has room for: those of about 2,900 shapes at one point.
const MIN_ROOM: usize = 1 << 22;
/// A dense pile has about a tenth of this.
const ROOM_PER_SHAPE: usize = 64;

impl<D: Space> Rigid<D> {
    pub(super) fn max_pairs(&self) -> usize {
        MIN_ROOM.saturating_add(self.shapes.ids.len().saturating_mul(ROOM_PER_SHAPE))
    }

    /// Runs a search of the broad phase that may find this many pairs.
    pub(super) fn search_within<T>(
        &mut self,
        pairs: usize,
        search: impl FnOnce(&mut BroadPhase<D>, Room<'_>) -> T,
    ) -> T {
        let Self { broad_phase, shapes, bodies, settings, .. } = self;
        let wants = |pair: [u32; 2]| {
            let pair = pair.map(ShapeSlot::new);
            let [a, b] = pair.map(|shape| &shapes.info[shape].props);
            let is_dynamic = |shape: ShapeSlot| bodies.info[shapes.colliders[shape].body].props.is_dynamic();
            a.filter.allows(&b.filter, &settings.layer_matrix)
                && (a.flags | b.flags) & ShapeProps::<D>::DISABLED == 0
                && match [a, b].map(|props| props.has(ShapeProps::<D>::SENSOR)) {
                    [false, false] => pair.into_iter().any(is_dynamic),
                    [a, b] => a != b,
                }
        };
        search(broad_phase, Room { pairs, wants: &wants })
    }

    /// Whether enough shapes were edited that their pairs could pass the limit.
    pub fn may_be_crowded(&self) -> bool {
        self.shapes.marked.len().saturating_mul(self.shapes.ids.len()) > self.max_pairs()
    }

    /// Refuses the next step if the edited shapes have too many pairs. It changes no state.
    pub fn check_crowding(&mut self, team: &Team) -> Result<(), Error> {
        let seeks = |shape: &ShapeSlot| self.shapes.marks[*shape] & Mark::SEEK != 0;
        let seekers: Vec<ShapeSlot> = self.shapes.marked.iter().copied().filter(seeks).collect();
        let most = self.max_pairs();
        self.broad_phase.maintain(team);
        if self.search_within(most, |phase, room| phase.has_room(team, cast_slice(&seekers), room))
            && self.sensors_at_rest_have_room(&seekers)
        {
            return Ok(());
        }
        let allowed = format_args!("at most {most}: spread out or remove the shapes that share a spot");
        Err(limit("the number of overlapping pairs of shapes", "too great", allowed))
    }

    /// Sensors also pair with shapes at rest, which the broad phase's search leaves out.
    fn sensors_at_rest_have_room(&self, seekers: &[ShapeSlot]) -> bool {
        let room = Room { pairs: self.max_pairs(), ..Room::ENDLESS };
        let (mut pairs, mut overlaps) = (0, 0);
        (self.sensors.count as usize).saturating_mul(self.shapes.ids.len()) <= room.pairs
            || seekers.iter().filter(|&&shape| self.shapes.indices[shape].row().is_none()).all(|&shape| {
                self.overlapping(self.shapes.fat_of(shape), Tiers::FIXED | Tiers::RESTING, |other| {
                    pairs += usize::from(self.as_sensor_and_visitor([shape, other]).is_some());
                    overlaps += 1;
                    true
                });
                room.holds(pairs, overlaps)
            })
    }

    /// Has the next step seek the pairs of every awake shape anew, and so count them.
    pub(super) fn put_off_pairing(&mut self) {
        for row in 0..self.shapes.awake.len() {
            self.mark_shape(self.shapes.awake.owners[row].shape, Mark::SEEK | Mark::PAIRED);
        }
    }
}
