//! Cells that fell off a voxel grid.

use rockslide_world::base::{BodyId, Error};
use rockslide_world::{FragmentEvent, with_default_fenv};

use super::convert::Engine;
use super::math::{AXES, D, Position};
use super::voxels::flat;
use super::{BodyDef, Bounds, Events, Participant, ShapeDef, World};

/// Cells of a voxel grid, joined face to face, that came loose.
///
/// They are no longer in the grid. If that is on a dynamic body or [breakable](super::VoxelGrid::breakable), they are a
/// [`body`](Self::body) already. Otherwise [`World::spawn_fragment`] makes one, or they are gone.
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
    pub center: Position,
    /// Its bounds in the world. On a turned grid they are those of its turned bounds.
    pub bounds: Bounds,
    /// The body that the step made of it, if it did.
    pub body: Option<BodyId>,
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
            body: event.body.map(BodyId),
            event: event.clone(),
        }
    }

    /// The place in the grid and the value of each of its cells.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; AXES], u16)> {
        let runs = self.event.clump.runs.iter();
        runs.flat_map(|&(block, value)| {
            block.cells().map(move |cell| (flat(cell.map(i32::cast_unsigned)), value))
        })
    }

    /// A dynamic body in its place: a grid of its cells, made of what the grid's shape is. The body's
    /// origin is at [`center`](Self::center), its axes are the grid's, and it moves as the grid did.
    pub fn def(&self) -> BodyDef {
        with_default_fenv(|| {
            let velocity = self.event.velocity_at_center();
            let body = BodyDef::dynamic()
                .at(self.center)
                .rotation(self.event.frame.rotation.public())
                .velocity(velocity.linear.public())
                .angular_velocity(velocity.angular.public());
            self.event.shape().into_iter().map(ShapeDef::of).fold(body, BodyDef::shape)
        })
    }
}

impl Events {
    /// The fragments that fell off voxel grids as the step began.
    pub fn fragments(&self) -> &[Fragment] {
        let (log, list) = self.fragment_list();
        list.get(|list| {
            list.extend(log.systems.fragments.iter().map(|event| Fragment::of(log.rigid.step, event)))
        })
    }
}

impl World {
    /// Spawns a fragment's [`def`](Fragment::def), or returns the [`body`](Fragment::body) that it has.
    pub fn spawn_fragment(&mut self, fragment: &Fragment) -> Result<BodyId, Error> {
        fragment.body.map_or_else(|| self.spawn(fragment.def()), Ok)
    }
}
