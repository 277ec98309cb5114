//! Editing voxel grids, and the fragments that fall off them.

use std::sync::Arc;

use rockslide_broadphase::Tiers;
use rockslide_collide::Geometry;
use rockslide_collide::d3::{Block, Clump, Voxels};
use rockslide_core::error::invalid;
use rockslide_core::{Aabb, Dim, Error, Pose, Position, Rotation, Vector, stored};
use rockslide_solver::{Placement, Twist};

use crate::shape::Mark;
use crate::state::State;
use crate::{EventLog, Explosion, Party, ShapeProps, ShapeView, Space, check};

/// The cells that an edit sets.
#[derive(Clone, Copy, Debug)]
pub enum Cells<D: Dim> {
    /// One, which must be in the grid.
    One([u32; 3]),
    /// From a start up to but not including an end.
    Box([u32; 3], [u32; 3]),
    /// Those whose centres are within a radius of a point of the world.
    Ball(Position<D>, f32),
}

stored!([D: Dim] enum Cells<D> { One(cell), Box(start, end), Ball(center, radius) });

/// Cells that lost their path to the bottom layer of a grid.
#[derive(Clone, Debug)]
pub struct FragmentEvent<D: Space> {
    /// The grid's shape and body.
    pub party: Party,
    /// The settings of that shape.
    pub props: ShapeProps<D>,
    /// The pose of the grid in the world.
    pub frame: Placement<D>,
    /// The velocity of the grid's origin, and its spin.
    pub velocity: Twist<D>,
    /// The length of a cell's edge.
    pub cell_size: f32,
    /// The cells.
    pub clump: Arc<Clump>,
}

stored!([D: Space] struct FragmentEvent<D> { party, props, frame, velocity, cell_size, clump });

/// A vector of a grid as one of the world, or back. Only 3D worlds have grids.
fn converted<V: Vector<f32>>(vector: impl Vector<f32>) -> V {
    V::from_axes(|axis| vector.axis(axis))
}

impl<D: Space> State<D> {
    pub fn set_cells(&mut self, shape: u32, cells: Cells<D>, value: u16) -> Result<(), Error> {
        let frame = self.frame_of_shape(shape);
        let voxels = self.shapes.colliders[shape].geometry.voxels_mut().ok_or_else(not_voxels)?;
        let changed = match cells {
            Cells::One(cell) => voxels.set_cell(cell, value)?,
            Cells::Box(start, end) => voxels.set_box(start, end, value)?,
            Cells::Ball(center, radius) => {
                check::position("a ball's center", center)?;
                voxels.set_ball(converted(frame.rotation.unrotate(center - frame.position)), radius, value)?
            }
        };
        if !changed.is_empty() && self.is_enabled(self.shapes.colliders[shape].body) {
            // Any mark has the next step look for fragments.
            self.mark_shape(shape, Mark::PAIRED);
            self.disturb_cells(shape, changed);
        }
        Ok(())
    }

    /// Clears the cells within a checked blast's carve radius.
    pub fn carve(&mut self, blast: &Explosion<D>) -> Result<(), Error> {
        for shape in self.shapes_within(blast.bounds(blast.carve_radius), Tiers::ALL) {
            let props = &self.shapes.info[shape].props;
            let is_reached = blast.reaches(&props.filter) && !props.has(ShapeProps::<D>::SENSOR);
            if is_reached && self.shapes.colliders[shape].geometry.voxels().is_some() {
                self.set_cells(shape, Cells::Ball(blast.center, blast.carve_radius), 0)?;
            }
        }
        Ok(())
    }

    /// Takes the loose cells out of the grids that were edited since the last step, and reports them.
    pub fn shed_fragments(&mut self, log: &mut EventLog<D>) {
        let is_unsettled = |&shape: &u32| {
            let collider = &self.shapes.colliders[shape];
            collider.geometry.voxels().is_some_and(Voxels::is_unsettled) && self.is_enabled(collider.body)
        };
        let mut grids: Vec<u32> = self.shapes.marked.iter().copied().filter(is_unsettled).collect();
        grids.sort_unstable();
        for shape in grids {
            let Some(voxels) = self.shapes.colliders[shape].geometry.voxels_mut() else { continue };
            let (cell_size, clumps) = (voxels.cell_size(), voxels.settle());
            let (frame, body) = (self.frame_of_shape(shape), self.shapes.colliders[shape].body);
            let motion = self.bodies.velocity(body);
            let velocity =
                Twist::new(motion.at(frame.position - self.bodies.placement(body).position), motion.angular);
            for clump in clumps {
                self.disturb_cells(shape, clump.bounds());
                let (party, props) = (self.party(shape), self.shapes.info[shape].props);
                log.fragments.push(FragmentEvent {
                    party,
                    props,
                    frame,
                    velocity,
                    cell_size,
                    clump: Arc::new(clump),
                });
            }
        }
    }

    pub fn voxel_grids(&self) -> usize {
        self.shapes.colliders.iter().filter(|collider| collider.geometry.voxels().is_some()).count()
    }

    fn frame_of_shape(&self, shape: u32) -> Placement<D> {
        let collider = &self.shapes.colliders[shape];
        let body = self.bodies.placement(collider.body);
        let pose = collider.posed(Pose { rotation: body.rotation, ..Pose::identity() });
        Placement { position: body.position.moved(pose.position), rotation: pose.rotation }
    }

    /// Wakes what is near some cells that changed, and has it collided anew. The grid's other pairs stand.
    fn disturb_cells(&mut self, grid: u32, block: Block) {
        let Some(voxels) = self.shapes.colliders[grid].geometry.voxels() else { return };
        let (cells, frame) = (voxels.bounds_of(block), self.frame_of_shape(grid));
        let bounds = Aabb::<D> { min: converted(cells.min), max: converted(cells.max) }
            .posed(Pose { rotation: frame.rotation, ..Pose::identity() })
            .grown(self.rules.margins().speculative)
            .moved_outward(frame.position.rounded());
        self.wake_vehicles_around(bounds);
        let is_sensor =
            |state: &Self, shape: u32| state.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR);
        for shape in self.shapes_within(bounds, Tiers::ALL) {
            let body = self.shapes.colliders[shape].body;
            if shape != grid && (is_sensor(self, shape) || is_sensor(self, grid)) {
                self.mark_shape(shape, Mark::CHANGED);
            } else if self.bodies.info[body].props.is_dynamic() {
                self.wake(body);
                self.mark_shape(shape, Mark::CHANGED);
            }
        }
    }
}

fn not_voxels() -> Error {
    invalid("the shape's geometry", "of another kind", "a voxel grid")
}

impl<'a, D: Space> ShapeView<'a, D> {
    /// Its cells, or an error if it is not a voxel grid.
    pub fn voxels(self) -> Result<&'a Voxels, Error> {
        self.geometry().voxels().ok_or_else(not_voxels)
    }

    /// The cell of its grid that holds a point of the world.
    pub fn cell_at(self, point: Position<D>) -> Result<Option<[u32; 3]>, Error> {
        check::position("point", point)?;
        let frame = self.state.frame_of_shape(self.slot);
        Ok(self.voxels()?.cell_at(converted(frame.rotation.unrotate(point - frame.position))))
    }
}
