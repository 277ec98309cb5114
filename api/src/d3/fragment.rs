//! Cells that fell off a voxel grid.

use glam::DVec3;
use rockslide_world::base::{self, Aabb, BodyId, Error, Pose, Rotation as _, Vector as _};
use rockslide_world::collide::d3::{Block, Geometry as Form};
use rockslide_world::{FragmentEvent, ShapeSpec};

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
    /// Its centre of mass, in the grid's frame.
    local_center: base::Vec3,
    event: FragmentEvent<D>,
}

impl Fragment {
    fn of(step: u64, event: &FragmentEvent<D>) -> Self {
        let (blocks, size) = (&event.clump.blocks, f64::from(event.cell_size));
        let cell_count = blocks.iter().fold(0, |sum: u64, block| sum.saturating_add(block.len()));
        let local_center = base::Vec3::from_axes(|axis| {
            let moment = |block: &Block| {
                (f64::from(block.start[axis]) + f64::from(block.end[axis])) * block.len() as f64
            };
            (0.5 * blocks.iter().map(moment).sum::<f64>() / cell_count as f64 * size) as f32
        });
        let turn = Pose { rotation: event.frame.rotation, ..Pose::identity() };
        Self {
            step,
            source: Participant::of(event.party),
            cell_count,
            mass: (cell_count as f64 * size * size * size * f64::from(event.props.density)) as f32,
            center: event.frame.position.moved(turn.apply(local_center)).public(),
            bounds: Bounds::around(event.frame, extent_of(event.clump.bounds(), event.cell_size).posed(turn)),
            local_center,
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
        let FragmentEvent { props, frame, velocity, cell_size, ref clump, .. } = self.event;
        let body = BodyDef::dynamic()
            .at(self.center)
            .rotation(frame.rotation.public())
            .velocity(velocity.at(frame.rotation.rotate(self.local_center)).public())
            .angular_velocity(velocity.angular.public());
        clump.blocks.iter().fold(body, |body, &block| {
            let cells = base::Vec3::from_axes(|axis| block.end[axis] as f32 - block.start[axis] as f32);
            body.shape(ShapeDef::of(ShapeSpec {
                geometry: Form::Cuboid { half_extents: cells * (0.5 * cell_size) },
                pose: Pose {
                    position: extent_of(block, cell_size).center() - self.local_center,
                    ..Pose::identity()
                },
                props,
                part_materials: None,
            }))
        })
    }
}

fn extent_of(block: Block, cell_size: f32) -> Aabb<D> {
    let [min, max] =
        [block.start, block.end].map(|cell| base::Vec3::from_axes(|axis| cell[axis] as f32 * cell_size));
    Aabb { min, max }
}

impl Events {
    /// The fragments that fell off voxel grids as the step began, by ascending shape.
    pub fn fragments(&self) -> &[Fragment] {
        let (log, list) = self.fragment_list();
        list.get(|list| list.extend(log.fragments.iter().map(|event| Fragment::of(log.step, event))))
    }
}

impl World {
    /// Spawns a fragment's [`def`](Fragment::def).
    pub fn spawn_fragment(&mut self, fragment: &Fragment) -> Result<BodyId, Error> {
        self.spawn(fragment.def())
    }
}
