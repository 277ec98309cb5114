//! Reading soft bodies.

use rockslide_core::{BodyId, Error, Position, Rotation};
use rockslide_solver::Placement;

use super::store::{SoftBodies, SoftBody};
use super::{Holder, RestMesh, SoftBodyId, SoftBodySlot, SoftProps, SoftSpec};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::systems::SystemsView;

/// One soft body of a world.
#[derive(Clone, Copy)]
pub struct SoftView<'a, D: Space> {
    pub(super) rigid: &'a Rigid<D>,
    soft: &'a SoftBodies<D>,
    slot: SoftBodySlot,
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// Whether a soft body exists.
    pub fn has_soft_body(self, id: SoftBodyId) -> bool {
        self.systems.soft.ids.contains(id.0)
    }

    /// A soft body.
    pub fn soft_body(self, id: SoftBodyId) -> Result<SoftView<'a, D>, Error> {
        self.misuse.counted(self.systems.soft.slot(id)).map(move |slot| self.soft_body_in(slot))
    }

    /// The soft body in a slot that is known to be occupied.
    pub fn soft_body_in(self, slot: SoftBodySlot) -> SoftView<'a, D> {
        SoftView { rigid: self.rigid, soft: &self.systems.soft, slot }
    }

    /// All soft bodies, by ascending slot.
    pub fn soft_bodies(self) -> impl Iterator<Item = SoftView<'a, D>> {
        self.systems.soft.ids.iter().map(move |slot| self.soft_body_in(slot))
    }
}

impl<'a, D: Space> SoftView<'a, D> {
    pub(super) fn body(self) -> &'a SoftBody<D> {
        &self.soft.slots.all[self.slot]
    }

    /// Its id.
    pub fn id(self) -> SoftBodyId {
        SoftBodyId(self.soft.ids.handle(self.slot))
    }

    /// Its settings.
    pub fn props(self) -> SoftProps {
        self.body().props
    }

    /// What it is made of.
    pub fn rest_mesh(self) -> &'a RestMesh<D> {
        &self.body().topology().rest_mesh
    }

    /// The corners of the faces that it was given, or else of the boundary of its cells.
    pub fn surface(self) -> &'a [u32] {
        &self.body().topology().surface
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
        self.body().topology().mass
    }

    /// The radius of each particle.
    pub fn radius(self) -> f32 {
        self.body().radius(self.rigid.settings())
    }

    /// The volume of its cells, or within its closed surface.
    pub fn volume(self) -> f32 {
        let positions = &*self.body().positions;
        self.body().topology().volume_with(|from, to| positions[to as usize] - positions[from as usize])
    }

    /// That volume at rest.
    pub fn rest_volume(self) -> f32 {
        self.body().topology().volume
    }

    /// Whether the next step simulates it.
    pub fn is_awake(self) -> bool {
        self.body().is_awake != 0
    }

    /// The particles that are held, ascending.
    pub fn holds(self) -> impl Iterator<Item = (u32, Holder<D>)> + use<'a, D> {
        self.body().holds.iter().filter_map(move |hold| match hold.is_pin() {
            true => Some((hold.particle, Holder::Pin(Some(hold.position)))),
            false => (self.rigid.body_ids().contains(hold.body))
                .then_some((hold.particle, Holder::Anchor(BodyId(hold.body), Some(hold.point)))),
        })
    }

    /// What would make it again.
    pub fn spec(self) -> SoftSpec<D> {
        SoftSpec {
            props: self.props(),
            rest_mesh: self.rest_mesh().clone(),
            placement: Placement { position: Position::default(), rotation: Rotation::IDENTITY },
            positions: self.body().positions.to_vec(),
            velocities: self.velocities().to_vec(),
            holds: self.holds().collect(),
            awake: self.is_awake(),
        }
    }
}
