//! Editing voxel grids, and the fragments that fall off them.

use std::sync::Arc;

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::{Block, Clump, Geometry, Voxels};
use rockslide_core::error::invalid;
use rockslide_core::{Dim, Error, Handle, Pose, Position, Rotation, ShapeId, stored};
use rockslide_solver::{Placement, Twist};

use super::{Explosion, FragmentEvent, Retirement};
use crate::check;
use crate::rigid::{BodyKind, BodyProps, BodySpec, Port, Rigid, ShapeProps, ShapeView};
use crate::space::Space;
use crate::store::{ShapeSlot, Slot};
use crate::systems::SystemEvents;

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

pub fn set_cells<D: Space>(
    rigid: &mut Port<'_, D>,
    shape: ShapeId,
    cells: Cells<D>,
    value: u16,
) -> Result<(), Error> {
    let shape = rigid.shape_slot(shape)?;
    let frame = frame_of_shape(rigid, shape);
    let geometry = &rigid.collider(shape).geometry;
    let is_compound = geometry.voxels().map(|_| geometry.compound().is_some()).ok_or_else(not_voxels)?;
    let changed = rigid.edit_cells(shape, &mut |voxels| match cells {
        Cells::One(cell) => voxels.set_cell(cell, value),
        Cells::Box(start, end) => voxels.set_box(start, end, value),
        Cells::Ball(center, radius) => {
            check::position("a ball's center", center)?;
            voxels.set_ball(
                voxels.point_of::<D>(frame.rotation.unrotate(center - frame.position)),
                radius,
                value,
            )
        }
    })?;
    if rigid.is_enabled(rigid.collider(shape).body) && (!changed.is_empty() || is_compound) {
        // So the next step looks for fragments, and renews any bonds.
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
pub fn shed_fragments<D: Space>(rigid: &mut Port<'_, D>, events: &mut SystemEvents<D>) {
    let is_grid = |&shape: &ShapeSlot| {
        let collider = rigid.collider(shape);
        collider.geometry.voxels().is_some_and(Voxels::is_anchored) && rigid.is_enabled(collider.body)
    };
    let mut grids: Vec<ShapeSlot> = rigid.edited_shapes().iter().copied().filter(is_grid).collect();
    Slot::sort(&mut grids);
    for shape in grids {
        let (geometry, body) = (&rigid.collider(shape).geometry, rigid.collider(shape).body);
        let is_free = rigid.body_info(body).props.is_dynamic();
        if is_free && geometry.mass_properties().volume == 0.0 && rigid.shapes_of(body).nth(1).is_none() {
            events.retired.push(Retirement::of(rigid, body));
            events.retired.sort_by_key(|event| event.body);
            rigid.despawn(body);
        } else if geometry.voxels().is_some_and(Voxels::is_unsettled) {
            shed(rigid, shape, &mut |voxels| voxels.settle(is_free), &mut events.fragments);
        }
    }
}

/// Reports the clumps that an edit takes out of a grid. Those of one that is dynamic or breaks become bodies at once: a
/// step later their place might be taken.
pub fn shed<D: Space>(
    rigid: &mut Port<'_, D>,
    shape: ShapeSlot,
    take: &mut dyn FnMut(&mut Voxels) -> Vec<Clump>,
    fragments: &mut Vec<FragmentEvent<D>>,
) {
    let (frame, body) = (frame_of_shape(rigid, shape), rigid.collider(shape).body);
    let (info, placement, motion) = (rigid.body_info(body), rigid.placement(body), rigid.velocity(body));
    let arm = (frame.position - placement.position) - placement.rotation.rotate(info.local_center());
    let (velocity, body_props) = (Twist::new(motion.at(arm), motion.angular), info.props);
    let props = ShapeProps { density: rigid.density_of(shape), ..rigid.shape_props(shape).of_piece(0.0) };
    let (mut clumps, mut cell_size, mut breakage) = (Vec::new(), 0.0, None);
    let taken = rigid.edit_cells(shape, &mut |voxels| {
        (clumps, cell_size, breakage) = (take(voxels), voxels.cell_size(), voxels.breakage());
        Ok(clumps.iter().map(Clump::bounds).fold(Block::EMPTY, Block::union))
    });
    for clump in clumps.into_iter().filter(|_| taken.is_ok()) {
        wake_near_cells(rigid, shape, clump.bounds());
        let (participant, clump) = (rigid.participant(shape), Arc::new(clump));
        let mut fragment =
            FragmentEvent { participant, props, frame, velocity, cell_size, breakage, clump, body: None };
        if body_props.is_dynamic() || breakage.is_some() {
            fragment.body = spawn(rigid, &fragment, body_props).ok();
        }
        fragments.push(fragment);
    }
}

fn spawn<D: Space>(
    rigid: &mut Port<'_, D>,
    fragment: &FragmentEvent<D>,
    like: BodyProps,
) -> Result<Handle, Error> {
    let spec = BodySpec {
        props: BodyProps { kind: BodyKind::Dynamic as u32, mass: None.into(), ..like },
        placement: Placement { position: fragment.center(), ..fragment.frame },
        velocity: fragment.velocity_at_center(),
        awake: true,
        mass: None,
        shapes: vec![fragment.shape()?].into(),
    };
    let mut made = Vec::new();
    rigid.spawn(&[spec], &mut made).map(|()| made[0])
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
    let Some(voxels) = rigid.collider(grid).geometry.voxels().filter(|_| !block.is_empty()) else { return };
    let frame = frame_of_shape(rigid, grid);
    let bounds = voxels
        .bounds_of::<D>(block)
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
        let voxels = self.voxels()?;
        Ok(voxels.cell_at(voxels.point_of::<D>(frame.rotation.unrotate(point - frame.position))))
    }
}
