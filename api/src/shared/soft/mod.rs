//! Soft bodies: ropes, cloth and solids that deform.

mod def;
mod settings;
mod view;
mod view_mut;

use std::borrow::Borrow;

pub use def::{Hold, SoftBodyDef};
pub use rockslide_world::SoftBodyId;
use rockslide_world::base::{Error, ShellSort};
use rockslide_world::{self as engine, Edit, with_default_fenv};
pub use settings::SoftSettings;
pub use view::SoftBody;
pub use view_mut::SoftBodyMut;

use super::convert::Engine;
use super::math::{D, Position, Vector};
use super::world::Apply;
use super::{Participant, World};

/// Where a ray or sweep first meets a soft body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftHit {
    /// The soft body.
    pub soft_body: SoftBodyId,
    /// The particle of the face or link that is nearest the point.
    pub particle: u32,
    /// The point that was hit.
    pub point: Position,
    /// The unit normal, on the side that the cast came from. It is zero if a sweep starts in the body.
    pub normal: Vector,
    /// The share of the translation before the hit, from 0 to 1.
    pub fraction: f32,
    /// The length of that share.
    pub distance: f32,
}

impl SoftHit {
    pub(super) fn nearest(
        world: &engine::World<D>,
        ray: &engine::Cast<'_, D>,
        query_filter: &engine::QueryFilter,
    ) -> Result<Option<Self>, Error> {
        with_default_fenv(|| {
            Ok(world.counted(world.systems().cast_at_soft_bodies(ray, query_filter))?.map(Self::of))
        })
    }

    fn of(engine::SoftHit { body, particle, fraction, distance, point, normal }: engine::SoftHit<D>) -> Self {
        Self { soft_body: body, particle, point: point.public(), normal: normal.public(), fraction, distance }
    }
}

/// A soft body began or ceased to touch a shape, or to be in a sensor. Each beginning is followed by exactly one end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SoftTouch {
    /// The number of the step.
    pub step: u64,
    /// The soft body.
    pub soft_body: SoftBodyId,
    /// Its user data.
    pub user_data: u64,
    /// The shape.
    pub other: Participant,
    /// Whether that is a sensor.
    pub is_sensor: bool,
    /// A particle that touched it at the beginning.
    pub particle: u32,
}

impl SoftTouch {
    pub(super) fn list(step: u64, touches: &[engine::SoftTouch], list: &mut Vec<Self>) {
        list.extend(touches.iter().map(|touch| Self {
            step,
            soft_body: SoftBodyId(touch.body),
            user_data: touch.user_data.get(),
            other: Participant::of(touch.other),
            is_sensor: touch.is_sensor != 0,
            particle: touch.particle,
        }));
        list.shell_sort_by_key(|event| (event.soft_body, event.other.shape));
    }
}

impl World {
    /// Adds a soft body.
    pub fn add_soft_body(&mut self, def: impl Borrow<SoftBodyDef>) -> Result<SoftBodyId, Error> {
        self.add_soft_body_def(def.borrow())
    }

    fn add_soft_body_def(&mut self, def: &SoftBodyDef) -> Result<SoftBodyId, Error> {
        let spec = self.engine.counted(def.spec())?;
        self.engine.edit(Edit::AddSoftBody(&spec)).map(|made| SoftBodyId(made[0]))
    }

    /// Removes a soft body, and wakes what it touched. Returns whether it was there.
    pub fn remove_soft_body(&mut self, id: SoftBodyId) -> bool {
        self.contains(id) && self.engine.edit(Edit::RemoveSoftBody(id)).is_ok()
    }

    /// A soft body, to read.
    pub fn soft_body(&self, id: SoftBodyId) -> Result<SoftBody<'_>, Error> {
        self.engine.systems().soft_body(id).map(SoftBody)
    }

    /// A soft body, to change.
    pub fn soft_body_mut(&mut self, id: SoftBodyId) -> Result<SoftBodyMut<'_>, Error> {
        self.engine.systems().soft_body(id)?;
        Ok(SoftBodyMut { world: &mut self.engine, id })
    }

    /// All soft bodies, by ascending slot.
    pub fn soft_bodies(&self) -> impl Iterator<Item = SoftBody<'_>> {
        self.engine.systems().soft_bodies().map(SoftBody)
    }
}
