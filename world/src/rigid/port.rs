//! All that a game system may do to the rigid world.

use std::ops::{Deref, DerefMut};

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::{Block, Geometry, Grid, Voxels};
use rockslide_core::{Error, Handle, Position};
use rockslide_solver::{Coupled, Frame, InverseMass, Twist, Wheel, Wrench};

use super::pair::Key;
use super::shape::Mark;
use super::{BodyEdit, BodySpec, News, Rigid, RigidEvents, RigidScratch, ShapeSpec, StepContext};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, ShapeSlot};

/// Lends the rigid world to a system. It reads as a `&Rigid` does.
pub(crate) struct Port<'a, D: Space> {
    rigid: &'a mut Rigid<D>,
}

/// A [`Port`] within a step, which also reaches the solver.
pub(crate) struct StepPort<'a, D: Space> {
    port: Port<'a, D>,
    scratch: &'a mut RigidScratch<D>,
}

impl<D: Space> Rigid<D> {
    #[inline]
    pub fn port(&mut self) -> Port<'_, D> {
        Port { rigid: self }
    }

    pub fn port_in<'a>(&'a mut self, context: &'a mut StepContext<'_, '_, D>) -> StepPort<'a, D> {
        StepPort { port: self.port(), scratch: context.scratch }
    }
}

impl<'a, D: Space> Deref for StepPort<'a, D> {
    type Target = Port<'a, D>;

    #[inline(always)]
    fn deref(&self) -> &Port<'a, D> {
        &self.port
    }
}

impl<D: Space> DerefMut for StepPort<'_, D> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.port
    }
}

impl<D: Space> Deref for Port<'_, D> {
    type Target = Rigid<D>;

    #[inline(always)]
    fn deref(&self) -> &Rigid<D> {
        self.rigid
    }
}

/// Pushing and moving bodies.
impl<D: Space> Port<'_, D> {
    /// Wakes a body's island, or restarts the wait of one that is awake.
    pub fn wake(&mut self, body: BodySlot) {
        self.rigid.wake(body);
    }

    /// Changes a dynamic body's velocity at once, and wakes it.
    pub fn apply_impulse(&mut self, body: BodySlot, impulse: Wrench<D>) {
        self.rigid.apply_impulse(body, impulse);
    }

    /// Lends the loads of all awake bodies, by row, to be changed in parallel.
    pub fn update_loads(&mut self, update: impl FnOnce(&Rigid<D>, &mut [Wrench<D>])) {
        let mut loads = std::mem::take(&mut self.rigid.bodies.awake.loads);
        update(self.rigid, &mut loads);
        (self.rigid.bodies.awake.loads, self.rigid.bodies.are_loaded) = (loads, 1);
    }

    /// Pushes an awake body through this step, and lets it fall asleep all the same.
    pub fn add_load(&mut self, row: BodyRow, load: Wrench<D>) {
        let bodies = &mut self.rigid.bodies;
        (bodies.awake.loads[row], bodies.are_loaded) = (bodies.awake.loads[row].plus(load), 1);
    }

    /// Lets an awake shape go on through the one-way shapes that it has sunk into.
    pub fn let_pass(&mut self, shape: ShapeSlot) {
        let keys = self.rigid.pairs.tables_mut().into_iter().flat_map(|table| table.keys.iter_mut());
        keys.filter(|key| key.has(Key::ONE_WAY) && key.shapes.contains(&shape))
            .for_each(|key| key.flags |= Key::PASSING);
    }

    /// After the bodies have advanced: says that one began the step this far back, and reports where it is now.
    pub fn restate_move(&mut self, row: BodyRow, back: D::Vector<f32>, log: &mut RigidEvents<D>) {
        let (awake, moved) = (&mut self.rigid.bodies.awake, &mut log.moved[row.index()]);
        awake.previous[row].position = awake.previous[row].position.moved(-back);
        (moved.previous, moved.placement.position) = (awake.previous[row], awake.positions[row]);
    }

    /// Exchanges the mass of an awake body, for the solve alone: after the plan, and back before the bodies advance.
    pub fn swap_inverse_mass(&mut self, row: BodyRow, mass: &mut InverseMass<D>) {
        std::mem::swap(&mut self.rigid.bodies.awake.inverse_masses[row], mass);
    }

    /// Restarts the wait of an awake body for sleep.
    pub fn keep_awake(&mut self, row: BodyRow) {
        self.rigid.bodies.awake.still_times[row] = 0.0;
    }

    pub fn set_velocity(&mut self, row: BodyRow, velocity: Twist<D>) {
        self.rigid.bodies.awake.velocities[row] = velocity;
    }

    /// Shifts an enabled body a short way. Unlike a teleport, this keeps its contacts and mostly its bounds.
    pub fn slide(&mut self, body: BodySlot, position: Position<D>) {
        let rigid = &mut *self.rigid;
        if rigid.placement(body).position == position {
            return;
        }
        rigid.wake(body);
        let Some(row) = rigid.row(body) else { return };
        let frame = Frame::new(position, rigid.bodies.awake.frames[row].rotation);
        (rigid.bodies.awake.positions[row], rigid.bodies.awake.frames[row]) = (position, frame);
        rigid.for_each_shape_of(body, |rigid, shape| {
            let outline = rigid.shapes.awake.outlines[rigid.shapes.indices[shape].index()];
            if !rigid.fat_box(shape).holds(outline.bounds(frame, rigid.settings.margins())[0]) {
                rigid.reseat_shape(shape);
            }
        });
    }
}

/// Taking part in the solve. Wheels and coupled bodies are added after all waking, and before the plan.
impl<D: Space> StepPort<'_, D> {
    /// Adds the rows of a wheel between some ground and an awake chassis.
    pub fn add_wheel(&mut self, ground_and_chassis: [BodySlot; 2], wheel: Wheel<D>) {
        let additions = &mut self.scratch.additions;
        additions.outline.wheel_ends.push(ground_and_chassis.map(|body| self.port.bodies.indices[body]));
        additions.wheels.push(wheel);
    }

    /// Fills a list, by row, with whether the solver has any constraint on each awake body.
    pub fn find_linked(&self, are_linked: &mut Vec<bool>) {
        are_linked.clear();
        are_linked.resize(self.bodies.awake.len(), false);
        let tables = self.pairs.tables().map(|table| &table.body_indices[..]);
        let others = [&self.joints.body_indices[..], &self.scratch.additions.outline.wheel_ends];
        for ends in tables[1..].iter().chain(&others) {
            ends.as_flattened()
                .iter()
                .filter_map(|end| end.row())
                .for_each(|row| are_linked[row as usize] = true);
        }
    }

    /// The wheels of this step, in the order of their adding.
    pub fn wheels(&self) -> &[Wheel<D>] {
        &self.scratch.additions.wheels
    }

    /// Has a dynamic body solved in at least this many intervals, between which it can be read and pushed.
    pub fn couple(&mut self, row: BodyRow, intervals: u32) {
        let additions = &mut self.scratch.additions;
        additions.outline.coupled.push(Coupled { row: row.index() as u32, intervals });
        additions.pushes.resize(self.port.bodies.awake.len(), Twist::default());
    }

    /// Has the step cut into at least this many intervals, even if no body is coupled.
    pub fn ask_for_intervals(&mut self, intervals: u32) {
        let least = &mut self.scratch.additions.least_intervals;
        *least = intervals.max(*least);
    }

    /// Accelerates a coupled body through the coming interval.
    pub fn push(&mut self, row: BodyRow, acceleration: Twist<D>) {
        let sum = &mut self.scratch.additions.pushes[row.index()];
        *sum = sum.plus(acceleration);
    }

    /// How far the solver has taken each awake body.
    pub fn delta_poses(&self) -> &[Twist<D>] {
        &self.scratch.delta_poses
    }

    pub fn set_delta_pose(&mut self, row: BodyRow, delta_pose: Twist<D>) {
        self.scratch.delta_poses[row.index()] = delta_pose;
    }
}

/// The edits of a game, with their checks.
impl<D: Space> Port<'_, D> {
    pub fn spawn(&mut self, specs: &[BodySpec<'_, D>], made: &mut Vec<Handle>) -> Result<(), Error> {
        self.rigid.spawn(specs, made)
    }

    pub fn despawn(&mut self, body: BodySlot) {
        self.rigid.despawn(body);
    }

    pub fn correct(&mut self, states: &[super::BodyState<D>]) -> Result<(), Error> {
        self.rigid.correct(states)
    }

    pub fn hand_over_joints(&mut self, body: BodySlot, pieces: &[BodySlot]) {
        self.rigid.hand_over_joints(body, pieces);
    }

    pub fn edit_body(&mut self, body: BodySlot, edit: BodyEdit<D>) -> Result<(), Error> {
        self.rigid.edit_body(body, edit)
    }

    pub fn set_shape(&mut self, shape: ShapeSlot, spec: &ShapeSpec<D>) -> Result<(), Error> {
        self.rigid.set_shape(shape, spec)
    }
}

/// Changing a shape in place.
impl<D: Space> Port<'_, D> {
    /// Makes an edit to the cells of a grid, which returns those that became solid or empty. Tell [`Self::reshaped`] of them.
    pub fn edit_cells(
        &mut self,
        shape: ShapeSlot,
        edit: &mut dyn FnMut(&mut Voxels) -> Result<Block, Error>,
    ) -> Result<Block, Error> {
        let geometry = &mut self.rigid.shapes.colliders[shape].geometry;
        let Some((compound, mut cells)) =
            geometry.compound().and_then(|own| Some((own, own.cells()?.clone())))
        else {
            return geometry.voxels_mut().map_or(Ok(Block::EMPTY), edit);
        };
        let changed = edit(&mut cells)?;
        if compound.cells() != Some(&cells) {
            let geometry = compound.with_cells(cells, changed)?.into();
            self.rigid.carve_shape(shape, geometry);
        }
        Ok(changed)
    }

    /// Changes a height field or tile map, and wakes nothing. Tell [`Self::reshaped`] where it changed.
    pub fn edit_grid(&mut self, shape: ShapeSlot, change: &mut dyn FnMut(&mut Grid)) {
        let collider = &mut self.rigid.shapes.colliders[shape];
        let bounds = collider.geometry.extent().core;
        collider.geometry.grid_mut().into_iter().for_each(change);
        if collider.geometry.extent().core != bounds {
            self.rigid.widen_shape(shape);
        }
    }

    /// Lists an enabled shape among the [edited ones](Rigid::edited_shapes).
    pub fn note_edit(&mut self, shape: ShapeSlot) {
        self.rigid.mark_shape(shape, Mark::PAIRED);
    }

    /// Wakes what is near a part of a shape that changed, and has it collided anew. The shape's other pairs stand.
    pub fn reshaped(&mut self, changed: ShapeSlot, bounds: WorldBox<D>) {
        let rigid = &mut *self.rigid;
        rigid.outbox.post(|news| {
            news.wakes_within.push(bounds);
            news.edited_shapes.push((changed, bounds));
        });
        for shape in rigid.shapes_within(bounds, Tiers::ALL) {
            let body = rigid.collider(shape).body;
            if shape != changed && (rigid.is_sensor(shape) || rigid.is_sensor(changed)) {
                rigid.mark_shape(shape, Mark::CHANGED);
            } else if rigid.body_info(body).props.is_dynamic() {
                rigid.wake_pile(body);
                rigid.mark_shape(shape, Mark::CHANGED);
            }
        }
    }
}

/// Hearing of changes, and being found.
impl<D: Space> Port<'_, D> {
    /// The news so far, if there is any. Hand it back to [`Self::recycle_news`].
    #[inline]
    pub fn take_news(&mut self) -> Option<News<D>> {
        let outbox = &mut self.rigid.outbox;
        std::mem::take(&mut outbox.has_news).then(|| std::mem::take(&mut outbox.news))
    }

    pub fn recycle_news(&mut self, mut news: News<D>) {
        if !self.rigid.outbox.has_news {
            news.clear();
            self.rigid.outbox.news = news;
        }
    }

    /// Names the object that is built on a body, or none. It is derived, so name it again after a load.
    pub fn attach_to_body(&mut self, body: BodySlot, object: Option<Handle>) {
        self.rigid.body_attachments.attach(body, object);
    }

    /// The same for a shape.
    pub fn attach_to_shape(&mut self, shape: ShapeSlot, object: Option<Handle>) {
        self.rigid.shape_attachments.attach(shape, object);
    }
}
