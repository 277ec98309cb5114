//! Regions that are paused, or unloaded to bytes.

use rockslide_broadphase::WorldBox;
use rockslide_core::error::invalid;
use rockslide_core::{BodyId, Error, Position, Stored, stored};

use super::SIMULATION_REVISION;
use super::file::{CACHE, END, Kind, MODEL, Reader, Writer};
use crate::check;
use crate::edit::Edit;
use crate::rigid::Excerpt;
use crate::space::Space;
use crate::state::State;
use crate::world::World;

/// What left a world together.
#[derive(Clone, Debug)]
pub struct Unloaded<D: Space> {
    corners: [Position<D>; 2],
    revision: u32,
    excerpt: Excerpt<D>,
    /// Those that were debris.
    debris: Vec<BodyId>,
}

stored!([D: Space] struct Unloaded<D> { revision, excerpt, debris } arrays { corners });

/// The box between a least and a greatest corner.
pub(crate) fn checked_box<D: Space>([min, max]: [Position<D>; 2]) -> Result<WorldBox<D>, Error> {
    check::position("bounds.min", min).and(check::position("bounds.max", max))?;
    match (0..D::AXES).find(|&axis| min.axis(axis) > max.axis(axis)) {
        Some(axis) => Err(invalid(
            "bounds.min",
            min.axis(axis),
            format_args!("at most {}, which is bounds.max", max.axis(axis)),
        )),
        None => Ok(WorldBox::between([min, max])),
    }
}

impl<D: Space> Unloaded<D> {
    /// Reads untrusted bytes. What they hold is checked as it is loaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::new(Kind::REGION, D::AXES, bytes)?;
        let content = reader.expect(MODEL)?;
        reader.expect(CACHE)?;
        reader.expect(END)?;
        reader.unpack(MODEL, content)?;
        reader.read(Self::load)
    }
}

impl<D: Space> State<D> {
    pub fn pause(&mut self, bounds: WorldBox<D>) {
        self.rigid.pause(self.rigid.clusters_within(bounds));
        self.systems.pause(&self.rigid, bounds);
    }

    pub fn resume(&mut self, bounds: WorldBox<D>) {
        self.rigid.resume(self.rigid.clusters_within(bounds));
        self.systems.resume(bounds);
    }

    pub fn load_region(&mut self, region: &Unloaded<D>) -> Result<(), Error> {
        let bounds = checked_box(region.corners)?;
        if region.revision == SIMULATION_REVISION {
            self.rigid.reinstate(&region.excerpt)?;
        } else {
            let mut excerpt = region.excerpt.clone();
            excerpt.forget_contacts();
            self.rigid.reinstate(&excerpt)?;
        }
        self.systems.debris.add(&self.rigid, region.debris.iter().map(|body| body.0));
        self.rigid.note_absence(region.corners, false);
        let clusters = self.rigid.clusters_within(bounds);
        let (waiting, ready) = clusters.into_iter().partition(|cluster| self.rigid.reaches_absence(cluster));
        self.rigid.resume(ready);
        self.rigid.pause(waiting);
        self.systems.resume(bounds);
        self.rigid
            .absences()
            .filter(|absent| absent.overlaps(bounds))
            .for_each(|absent| self.systems.pause(&self.rigid, absent));
        Ok(())
    }

    pub fn give_up_region(&mut self, region: &Unloaded<D>) -> Result<(), Error> {
        self.rigid.give_up(&region.excerpt).map(|()| self.rigid.note_absence(region.corners, false))
    }
}

impl<D: Space> World<D> {
    /// Takes out of some bounds what can leave, and pauses the rest. Returns the bytes, and lists the bodies.
    pub fn unload(&mut self, corners: [Position<D>; 2], ids: &mut Vec<BodyId>) -> Result<Vec<u8>, Error> {
        let (bounds, State { rigid, systems }) = (self.counted(checked_box(corners))?, &self.state);
        let held = systems.held_bodies(rigid);
        let excerpt = rigid.excerpt(&rigid.bodies_to_leave(bounds, &|body| held.contains(body)));
        ids.clear();
        ids.extend(excerpt.bodies());
        let debris = systems
            .debris
            .bodies()
            .filter(|body| ids.binary_search_by_key(&body.0.slot, |id| id.0.slot).is_ok())
            .collect();
        let mut writer = Writer::new(Kind::REGION, D::AXES);
        Unloaded { corners, revision: SIMULATION_REVISION, excerpt, debris }.store(&mut writer.columns);
        writer.flush_world();
        self.apply(Edit::Withdraw(corners[0], corners[1], ids))?;
        self.apply(Edit::Pause(corners[0], corners[1]))?;
        Ok(writer.finish())
    }
}

impl<D: Space> Unloaded<D> {
    /// The bodies in it, by ascending slot.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.excerpt.bodies()
    }
}
