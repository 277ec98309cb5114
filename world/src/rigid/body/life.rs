//! Bodies coming and going: in the world, in the simulation, and in the awake table.

use rockslide_broadphase::Tier;
use rockslide_core::{Error, Handle, Vector};
use rockslide_solver::{Placement, Twist, Wrench};

use super::store::Rest;
use super::{AwakeBody, BodyInfo, BodyKind, BodyProps, BodySpec};
use crate::check;
use crate::check::check_room;
use crate::rigid::shape::Mark;
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};

impl<D: Space> Rigid<D> {
    /// Makes all of the bodies, or none.
    pub fn spawn(&mut self, specs: &[BodySpec<'_, D>], made: &mut Vec<Handle>) -> Result<(), Error> {
        specs.iter().try_for_each(BodySpec::validate)?;
        let shapes: usize = specs.iter().map(|spec| spec.shapes.len()).sum();
        check_room("the number of bodies", self.bodies.ids.len() + specs.len())?;
        check_room("the number of shapes", self.shapes.ids.len() + shapes)?;
        for spec in specs {
            let rotation = check::rotation::<D>("rotation", spec.placement.rotation)?;
            made.push(self.spawn_checked(spec, Placement { rotation, ..spec.placement }));
        }
        Ok(())
    }

    fn spawn_checked(&mut self, spec: &BodySpec<'_, D>, placement: Placement<D>) -> Handle {
        let bodies = &mut self.bodies;
        let handle = bodies.ids.allocate();
        let (slot, span) = (BodySlot::of(handle), bodies.ids.span());
        bodies.info.grow_to(span);
        bodies.indices.grow_to(span);
        bodies.rest.grow_to(span);
        bodies.resting_frames.grow_to(span);
        bodies.info[slot] = BodyInfo {
            props: spec.props,
            mass: spec.mass.unwrap_or_default(),
            mass_is_overridden: spec.mass.is_some().into(),
            first_shape: ShapeSlot::NONE,
            last_shape: ShapeSlot::NONE,
            ..BodyInfo::default()
        };
        bodies.place_at_rest(slot, placement);
        self.attach_shapes(slot, &spec.shapes);
        self.measure_body(slot);

        let is_moving = spec.props.restrain(spec.velocity) != Twist::default();
        if is_moving {
            self.bodies.set_velocity(slot, spec.velocity);
        }
        if spec.props.has(BodyProps::ENABLED) {
            self.enter_simulation(slot, spec.awake || is_moving);
        }
        if self.bodies.row(slot).is_some() {
            self.vacate_rest(slot);
        }
        handle
    }

    /// Blanks the places at rest of a new body that is awake, so that a crowd of such takes no pages there.
    fn vacate_rest(&mut self, slot: BodySlot) {
        self.bodies.rest[slot].position = Default::default();
        self.bodies.resting_frames[slot] = Default::default();
        self.bodies.resting_frames.share_if_blank(slot.get());
        self.for_each_shape_of(slot, |rigid, shape| {
            rigid.shapes.resting_fat[shape] = Default::default();
            rigid.shapes.resting_fat.share_if_blank(shape.get());
        });
    }

    pub fn despawn(&mut self, slot: BodySlot) {
        if self.bodies.info[slot].props.has(BodyProps::ENABLED) {
            self.leave_simulation(slot);
        }
        self.remove_joints_of(slot);
        self.body_attachments.attach(slot, None);
        self.outbox.post(|news| news.removed_bodies.push(slot));
        self.outbox.post(|news| news.changed_bodies.push(slot));
        self.shapes.compounds.forget(slot);
        while self.bodies.info[slot].first_shape != ShapeSlot::NONE {
            self.detach_shape(self.bodies.info[slot].first_shape);
        }
        let rest = &mut self.bodies.rest[slot];
        *rest = Rest { is_placed: rest.is_placed, ..Rest::default() };
        self.bodies.ids.free(slot);
    }

    /// Brings in a body that is at rest, and absent from the broad phase.
    pub(super) fn enter_simulation(&mut self, slot: BodySlot, awake: bool) {
        let props = self.bodies.info[slot].props;
        match props.kind() {
            BodyKind::Fixed => {}
            _ if awake || !self.may_sleep(slot) => self.add_awake_row(slot),
            BodyKind::Kinematic => {}
            BodyKind::Dynamic => self.sleep_alone(slot),
        }
        self.for_each_shape_of(slot, Self::enter_shape);
        self.report_placed(slot);
    }

    /// Takes a body out of the awake table and the broad phase. Its contacts end, and its neighbours wake.
    pub(super) fn leave_simulation(&mut self, slot: BodySlot) {
        self.wake_with_neighbours(slot);
        self.for_each_shape_of(slot, |rigid, shape| {
            rigid.mark_shape(shape, Mark::GONE);
            rigid.leave_shape(shape);
        });
        if self.bodies.row(slot).is_some() {
            let velocity = self.remove_awake_row(slot).velocity;
            self.bodies.rest[slot].velocity = velocity;
        }
    }

    /// Wakes a body and whatever rests against it or is joined to it.
    pub fn wake_with_neighbours(&mut self, slot: BodySlot) {
        self.wake_pile(slot);
        self.wake_joined(slot);
        self.for_each_shape_of(slot, Self::wake_around);
    }

    /// Has the next step report a body as moved, even if it does not simulate it.
    pub fn report_placed(&mut self, slot: BodySlot) {
        if self.bodies.rest[slot].is_placed == 0 {
            self.bodies.rest[slot].is_placed = 1;
            self.pending.placed.push(slot);
        }
    }

    /// Moves a body at rest into the awake table, without its shapes.
    pub fn add_awake_row(&mut self, slot: BodySlot) {
        let row = self.bodies.fresh_row(slot, self.bodies.placement(slot), &self.settings);
        if row.velocity != Twist::default() || self.is_paused(slot) {
            (self.bodies.rest[slot].velocity, self.bodies.rest[slot].pause) = (Twist::default(), 0);
        }
        self.bodies.indices[slot] = TableIndex::awake(self.bodies.awake.push(row));
        self.outbox.post(|news| news.changed_bodies.push(slot));
        self.rows_changed();
    }

    /// Takes an awake body out of the table, without its shapes. It is left with no velocity.
    pub fn remove_awake_row(&mut self, slot: BodySlot) -> AwakeBody<D> {
        let (place, bodies) = (self.bodies.indices[slot], &mut self.bodies);
        let row = bodies.awake.swap_remove(place.index());
        if let Some(moved) = bodies.awake.labels.get(place.index()) {
            bodies.indices[moved.slot()] = place;
        }
        bodies.place_at_rest(slot, Placement { position: row.position, rotation: row.frame.rotation });
        self.rows_changed();
        row
    }

    /// Wakes one body, with no regard to its island. Pairs that were dropped as it slept are sought again.
    pub fn wake_body(&mut self, slot: BodySlot) {
        self.add_awake_row(slot);
        self.relocate_joints(slot);
        self.for_each_shape_of(slot, |rigid, shape| {
            rigid.add_awake_shape(shape);
            rigid.broad_phase.set_tier(shape.get(), Tier::Moving);
            rigid.mark_shape(shape, Mark::SEEK | Mark::PAIRED);
        });
    }

    /// Puts one body to rest, with no regard to its island or pairs.
    pub fn sleep_body(&mut self, slot: BodySlot) {
        self.remove_awake_row(slot);
        self.relocate_joints(slot);
        self.for_each_shape_of(slot, |rigid, shape| {
            rigid.remove_awake_shape(shape);
            rigid.broad_phase.set_tier(shape.get(), Tier::Resting);
        });
    }

    /// Brings an awake body's row up to date with its settings and mass.
    pub fn refresh_row(&mut self, slot: BodySlot) {
        let Some(row) = self.bodies.row(slot) else { return };
        let old = self.bodies.awake.row(row.index());
        let fresh = self.bodies.fresh_row(slot, self.bodies.awake_placement(row), &self.settings);
        let load = if fresh.is_dynamic == 0 { Wrench::default() } else { old.load };
        let pace = old.pace.edited(self.bodies.info[slot].props.extra_substeps);
        self.bodies.awake.set_row(
            row.index(),
            AwakeBody { load, pace, previous: old.previous, still_time: old.still_time, ..fresh },
        );
        let planned = |row: &AwakeBody<D>| (row.is_dynamic, row.inverse_mass.inverse.greatest());
        self.plan_is_stale |= old.pace.rate() != pace.rate() || planned(&old) != planned(&fresh);
    }
}
