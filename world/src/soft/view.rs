//! Reading soft bodies.

use rockslide_core::{BodyId, Error, Position, Rotation};
use rockslide_solver::Placement;

use super::store::SoftBody;
use super::{Fabric, Holder, SoftBodyId, SoftProps, SoftSpec};
use crate::state::State;
use crate::{Space, World};

/// One soft body of a world.
#[derive(Clone, Copy)]
pub struct SoftView<'a, D: Space> {
    pub(super) state: &'a State<D>,
    slot: u32,
}

impl<D: Space> World<D> {
    /// Whether a soft body exists.
    pub fn has_soft_body(&self, id: SoftBodyId) -> bool {
        self.state.soft.ids.contains(id.0)
    }

    /// A soft body.
    pub fn soft_body(&self, id: SoftBodyId) -> Result<SoftView<'_, D>, Error> {
        self.counted(self.state.soft_slot(id)).map(|slot| self.soft_body_in(slot))
    }

    /// The soft body in a slot that is known to be occupied.
    pub fn soft_body_in(&self, slot: u32) -> SoftView<'_, D> {
        SoftView { state: &self.state, slot }
    }

    /// All soft bodies, by ascending slot.
    pub fn soft_bodies(&self) -> impl Iterator<Item = SoftView<'_, D>> {
        self.state.soft.ids.iter().map(|slot| self.soft_body_in(slot))
    }
}

impl<'a, D: Space> SoftView<'a, D> {
    pub(super) fn body(self) -> &'a SoftBody<D> {
        &self.state.soft.slots.all[self.slot as usize]
    }

    /// Its id.
    pub fn id(self) -> SoftBodyId {
        SoftBodyId(self.state.soft.ids.handle(self.slot))
    }

    /// Its settings.
    pub fn props(self) -> SoftProps {
        self.body().props
    }

    /// What it is made of.
    pub fn fabric(self) -> &'a Fabric<D> {
        &self.body().weave().fabric
    }

    /// The corners of the faces that it was given, or else of the boundary of its cells.
    pub fn surface(self) -> &'a [u32] {
        &self.body().weave().surface
    }

    /// The coordinates of each particle in turn.
    pub fn coordinates(self) -> &'a [f64] {
        self.body().positions.coordinates()
    }

    /// The velocity of each particle.
    pub fn velocities(self) -> &'a [D::Vector<f32>] {
        &self.body().velocities
    }

    /// Its centre of mass.
    pub fn center(self) -> Position<D> {
        self.body().center()
    }

    /// The velocity of its centre of mass.
    pub fn velocity(self) -> D::Vector<f32> {
        self.body().mean(|particle| self.body().velocities[particle])
    }

    /// The mass of all particles.
    pub fn mass(self) -> f32 {
        self.body().weave().mass
    }

    /// The radius of each particle.
    pub fn radius(self) -> f32 {
        self.body().radius(&self.state.rules)
    }

    /// The volume of its cells, or within its closed surface.
    pub fn volume(self) -> f32 {
        let positions = &*self.body().positions;
        self.body().weave().volume_with(|from, to| positions[to as usize] - positions[from as usize])
    }

    /// That volume at rest.
    pub fn rest_volume(self) -> f32 {
        self.body().weave().volume
    }

    /// Whether the next step simulates it.
    pub fn is_awake(self) -> bool {
        self.body().is_awake != 0
    }

    /// The particles that are held, ascending.
    pub fn holds(self) -> impl Iterator<Item = (u32, Holder<D>)> + use<'a, D> {
        self.body().holds.iter().filter_map(move |hold| match hold.is_pin() {
            true => Some((hold.particle, Holder::Pin(Some(hold.position)))),
            false => (self.state.bodies.ids.contains(hold.body))
                .then_some((hold.particle, Holder::Anchor(BodyId(hold.body), Some(hold.point)))),
        })
    }

    /// What would make it again.
    pub fn spec(self) -> SoftSpec<D> {
        SoftSpec {
            props: self.props(),
            fabric: self.fabric().clone(),
            placement: Placement { position: Position::default(), rotation: Rotation::IDENTITY },
            positions: self.body().positions.to_vec(),
            velocities: self.velocities().to_vec(),
            holds: self.holds().collect(),
            awake: self.is_awake(),
        }
    }
}
