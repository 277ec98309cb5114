//! Soft bodies as the walls of particle fluids.

use rockslide_core::{Lanes, VectorOf};

use super::store::SoftBody;
use super::{SoftBodies, SoftBodySlot, SoftScratch};
use crate::space::Space;

impl<D: Space> SoftBody<D> {
    /// The corners of its faces, or else of its links. Where there are two, the last comes twice.
    pub fn faces(&self) -> impl Iterator<Item = [u32; 3]> {
        let topology = self.topology();
        let faces = topology.surface.chunks_exact(D::AXES).map(|face| [face[0], face[1], face[D::AXES - 1]]);
        let links = topology.rest_mesh.links.iter().filter(|_| topology.surface.is_empty());
        faces.chain(links.map(|&[a, b]| [a, b, b]))
    }
}

impl<D: Space> SoftBodies<D> {
    /// No particle of any is faster.
    pub fn top_speed(&self) -> f32 {
        self.active.iter().fold(0.0, |fastest, slot| self.get(slot).top_speed.at_least(fastest))
    }

    /// The one in a slot. It is not there while it takes its step.
    pub fn get(&self, slot: SoftBodySlot) -> &SoftBody<D> {
        &self.slots.all[slot]
    }
}

/// Where the particles of a soft body are while it takes its step.
#[derive(Clone, Copy, Default)]
pub(crate) struct SoftRows {
    system: usize,
    first: usize,
}

impl<D: Space> SoftScratch<D> {
    /// Finds a soft body that was listed as wet, and lets it be pushed.
    pub fn open(&mut self, slot: SoftBodySlot) -> Option<SoftRows> {
        self.systems[..self.rates.len()].iter_mut().enumerate().find_map(|(number, system)| {
            let member = system.members.binary_search_by_key(&slot, |member| member.slot).ok()?;
            system.pushes.resize(system.rows.len(), [0.0; 4]);
            Some(SoftRows { system: number, first: system.members[member].first_row as usize })
        })
    }

    /// How far a particle has moved in this step, its velocity, and its inverse mass.
    pub fn motion(&self, rows: SoftRows, particle: u32) -> (VectorOf<D>, VectorOf<D>, f32) {
        self.systems[rows.system].motion(rows.first + particle as usize)
    }

    /// Accelerates a particle through the coming interval.
    pub fn push(&mut self, rows: SoftRows, particle: u32, acceleration: VectorOf<D>) {
        self.systems[rows.system].push(rows.first + particle as usize, acceleration);
    }
}
