//! Cells that fell off a voxel grid.

use glam::DVec3;
use rockslide_world::base::{BodyId, Error};
use rockslide_world::{FragmentEvent, with_default_fenv};

use super::math::D;
use super::shared::Engine;
use super::{BodyDef, Bounds, Events, Participant, ShapeDef, World};

/// Cells of a voxel grid, joined face to face, that were left with no path to its bottom layer.
///
/// They are no longer in the grid. [`World::spawn_fragment`] makes a body of them; otherwise they are gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fragment {
    /// The number of the step.
    pub step: u64,
    /// The grid's shape and body.
    pub source: Participant,
    /// The number of its cells.
    pub cell_count: u64,
    /// Its volume times the density of the grid's shape.
    pub mass: f32,
    /// Its centre of mass, in the world.
    pub center: DVec3,
    /// Its bounds in the world. On a turned grid they are those of its turned bounds.
    pub bounds: Bounds,
    event: FragmentEvent<D>,
}

impl Fragment {
    fn of(step: u64, event: &FragmentEvent<D>) -> Self {
        Self {
            step,
            source: Participant::of(event.participant),
            cell_count: event.cell_count(),
            mass: event.mass(),
            center: event.center().public(),
            bounds: Bounds::around(event.frame, event.bounds()),
            event: event.clone(),
        }
    }

    /// The place in the grid and the value of each of its cells.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; 3], u16)> {
        let runs = self.event.clump.runs.iter();
        runs.flat_map(|&(block, value)| block.cells().map(move |cell| (cell.map(i32::cast_unsigned), value)))
    }

    /// A dynamic body in its place: cuboids that tile its cells, made of what the grid's shape is. The body's
    /// origin is at [`center`](Self::center), its axes are the grid's, and it moves as the grid did.
    pub fn def(&self) -> BodyDef {
        with_default_fenv(|| {
            let velocity = self.event.velocity_at_center();
            let body = BodyDef::dynamic()
                .at(self.center)
                .rotation(self.event.frame.rotation.public())
                .velocity(velocity.linear.public())
                .angular_velocity(velocity.angular.public());
            self.event.shapes().map(ShapeDef::of).fold(body, BodyDef::shape)
        })
    }
}

impl Events {
    /// The fragments that fell off voxel grids as the step began, by ascending shape.
    pub fn fragments(&self) -> &[Fragment] {
        let (log, list) = self.fragment_list();
        list.get(|list| {
            list.extend(log.systems.fragments.iter().map(|event| Fragment::of(log.rigid.step, event)))
        })
    }
}

impl World {
    /// Spawns a fragment's [`def`](Fragment::def).
    pub fn spawn_fragment(&mut self, fragment: &Fragment) -> Result<BodyId, Error> {
        self.spawn(fragment.def())
    }
}
