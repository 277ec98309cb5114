//! Editing voxel grids, and the fragments that fall off them.

use std::sync::Arc;

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::{Block, Geometry, Voxels};
use rockslide_core::error::invalid;
use rockslide_core::{Aabb, Dim, Error, Pose, Position, Rotation, ShapeId, Vector, stored};
use rockslide_solver::{Placement, Twist};

use super::{Explosion, FragmentEvent};
use crate::check;
use crate::rigid::{Port, Rigid, ShapeView};
use crate::space::Space;
use crate::store::{ShapeSlot, Slot};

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

/// A vector of a grid as one of the world, or back. Only 3D worlds have grids.
fn converted<V: Vector<f32>>(vector: impl Vector<f32>) -> V {
    V::from_axes(|axis| vector.axis(axis))
}

pub fn set_cells<D: Space>(
    rigid: &mut Port<'_, D>,
    shape: ShapeId,
    cells: Cells<D>,
    value: u16,
) -> Result<(), Error> {
    let shape = rigid.shape_slot(shape)?;
    let frame = frame_of_shape(rigid, shape);
    let voxels = rigid.voxels_mut(shape).ok_or_else(not_voxels)?;
    let changed = match cells {
        Cells::One(cell) => voxels.set_cell(cell, value)?,
        Cells::Box(start, end) => voxels.set_box(start, end, value)?,
        Cells::Ball(center, radius) => {
            check::position("a ball's center", center)?;
            voxels.set_ball(converted(frame.rotation.unrotate(center - frame.position)), radius, value)?
        }
    };
    if !changed.is_empty() && rigid.is_enabled(rigid.collider(shape).body) {
        // So the next step looks for fragments.
        rigid.note_edit(shape);
        wake_near_cells(rigid, shape, changed);
    }
    Ok(())
}

/// Clears the cells within a checked blast's carve radius.
pub fn carve<D: Space>(rigid: &mut Port<'_, D>, blast: &Explosion<D>) -> Result<(), Error> {
    for shape in rigid.shapes_within(blast.bounds(blast.carve_radius), Tiers::ALL) {
        let props = rigid.shape_props(shape);
        let is_reached = blast.reaches(&props.filter) && props.is_solid();
        if is_reached && rigid.collider(shape).geometry.voxels().is_some() {
            set_cells(rigid, rigid.shape(shape).id(), Cells::Ball(blast.center, blast.carve_radius), 0)?;
        }
    }
    Ok(())
}

/// Takes the loose cells out of the grids that were edited since the last step, and reports them.
pub fn shed_fragments<D: Space>(rigid: &mut Port<'_, D>, fragments: &mut Vec<FragmentEvent<D>>) {
    let is_unsettled = |&shape: &ShapeSlot| {
        let collider = rigid.collider(shape);
        collider.geometry.voxels().is_some_and(Voxels::is_unsettled) && rigid.is_enabled(collider.body)
    };
    let mut grids: Vec<ShapeSlot> = rigid.edited_shapes().iter().copied().filter(is_unsettled).collect();
    Slot::sort(&mut grids);
    for shape in grids {
        let Some(voxels) = rigid.voxels_mut(shape) else { continue };
        let (cell_size, clumps) = (voxels.cell_size(), voxels.settle());
        let (frame, body) = (frame_of_shape(rigid, shape), rigid.collider(shape).body);
        let motion = rigid.velocity(body);
        let velocity = Twist::new(motion.at(frame.position - rigid.placement(body).position), motion.angular);
        for clump in clumps {
            wake_near_cells(rigid, shape, clump.bounds());
            let (participant, props) = (rigid.participant(shape), rigid.shape_props(shape).of_piece(0.0));
            fragments.push(FragmentEvent {
                participant,
                props,
                frame,
                velocity,
                cell_size,
                clump: Arc::new(clump),
            });
        }
    }
}

pub fn voxel_grids<D: Space>(rigid: &Rigid<D>) -> usize {
    rigid.shape_ids().iter().filter(|&shape| rigid.collider(shape).geometry.voxels().is_some()).count()
}

fn frame_of_shape<D: Space>(rigid: &Rigid<D>, shape: ShapeSlot) -> Placement<D> {
    let collider = rigid.collider(shape);
    let body = rigid.placement(collider.body);
    let pose = collider.posed(Pose { rotation: body.rotation, ..Pose::identity() });
    Placement { position: body.position.moved(pose.position), rotation: pose.rotation }
}

/// Wakes what is near some cells that changed, and has it collided anew. The grid's other pairs stand.
fn wake_near_cells<D: Space>(rigid: &mut Port<'_, D>, grid: ShapeSlot, block: Block) {
    let Some(voxels) = rigid.collider(grid).geometry.voxels() else { return };
    let (cells, frame) = (voxels.bounds_of(block), frame_of_shape(rigid, grid));
    let bounds = Aabb::<D> { min: converted(cells.min), max: converted(cells.max) }
        .posed(Pose { rotation: frame.rotation, ..Pose::identity() })
        .grown(rigid.settings().margins().speculative);
    rigid.reshaped(grid, WorldBox::at(frame.position, bounds));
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
        let frame = frame_of_shape(self.rigid, self.slot);
        Ok(self.voxels()?.cell_at(converted(frame.rotation.unrotate(point - frame.position))))
    }
}
