//! Bodies coming and going: in the world, in the simulation, and in the awake table.

use rockslide_broadphase::Tier;
use rockslide_core::error::limit;
use rockslide_core::{Error, Handle};
use rockslide_solver::{Placement, Twist};

use super::store::Rest;
use super::{AwakeBody, BodyInfo, BodyKind, BodyProps, BodySpec};
use crate::shape::Mark;
use crate::state::{Home, NO_SLOT, Slots, State};
use crate::{Space, check};

impl<D: Space> State<D> {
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
        let (slot, span) = (handle.slot, bodies.ids.span());
        bodies.info.grow_to(span);
        bodies.homes.grow_to(span);
        bodies.rest.grow_to(span);
        bodies.resting_frames.grow_to(span);
        bodies.info[slot] = BodyInfo {
            props: spec.props,
            mass: spec.mass.unwrap_or_default(),
            mass_is_overridden: spec.mass.is_some().into(),
            first_shape: NO_SLOT,
            last_shape: NO_SLOT,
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
    fn vacate_rest(&mut self, slot: u32) {
        self.bodies.rest[slot].position = Default::default();
        self.bodies.resting_frames[slot] = Default::default();
        self.bodies.resting_frames.share_if_blank(slot);
        self.for_each_shape_of(slot, |state, shape| {
            state.shapes.resting_fat[shape] = Default::default();
            state.shapes.resting_fat.share_if_blank(shape);
        });
    }

    pub fn despawn(&mut self, slot: u32) {
        if self.bodies.info[slot].props.has(BodyProps::ENABLED) {
            self.leave_simulation(slot);
        }
        self.remove_joints_of(slot);
        self.vehicles.forget_body(slot);
        while self.bodies.info[slot].first_shape != NO_SLOT {
            self.detach_shape(self.bodies.info[slot].first_shape);
        }
        let rest = &mut self.bodies.rest[slot];
        *rest = Rest { is_placed: rest.is_placed, ..Rest::default() };
        self.bodies.ids.free(slot);
    }

    /// Brings in a body that is at rest, and absent from the broad phase.
    pub(super) fn enter_simulation(&mut self, slot: u32, awake: bool) {
        let props = self.bodies.info[slot].props;
        let may_sleep = self.rules.has(crate::Rules::<D>::SLEEP) && props.has(BodyProps::CAN_SLEEP);
        match props.kind() {
            BodyKind::Fixed => {}
            _ if awake || !may_sleep => self.add_awake_row(slot),
            BodyKind::Kinematic => {}
            BodyKind::Dynamic => self.sleep_alone(slot),
        }
        self.for_each_shape_of(slot, Self::enter_shape);
        self.report_placed(slot);
    }

    /// Takes a body out of the awake table and the broad phase. Its contacts end, and its neighbours wake.
    pub(super) fn leave_simulation(&mut self, slot: u32) {
        self.disturb(slot);
        self.for_each_shape_of(slot, |state, shape| {
            state.mark_shape(shape, Mark::GONE);
            state.leave_shape(shape);
        });
        if self.bodies.row(slot).is_some() {
            let velocity = self.remove_awake_row(slot).velocity;
            self.bodies.rest[slot].velocity = velocity;
        }
    }

    /// Wakes a body and whatever rests against it or is joined to it.
    pub fn disturb(&mut self, slot: u32) {
        self.wake(slot);
        self.wake_joined(slot);
        self.for_each_shape_of(slot, Self::wake_around);
    }

    /// Has the next step report a body as moved, even if it does not simulate it.
    pub fn report_placed(&mut self, slot: u32) {
        if self.bodies.rest[slot].is_placed == 0 {
            self.bodies.rest[slot].is_placed = 1;
            self.owed.placed.push(slot);
        }
    }

    /// Moves a body at rest into the awake table, without its shapes.
    pub fn add_awake_row(&mut self, slot: u32) {
        let row = self.bodies.fresh_row(slot, self.bodies.placement(slot), &self.rules);
        if row.velocity != Twist::default() {
            self.bodies.rest[slot].velocity = Twist::default();
        }
        self.bodies.homes[slot] = Home::awake(self.bodies.awake.push(row));
        self.rows_changed();
    }

    /// Takes an awake body out of the table, without its shapes. It is left with no velocity.
    pub(super) fn remove_awake_row(&mut self, slot: u32) -> AwakeBody<D> {
        let (home, bodies) = (self.bodies.homes[slot], &mut self.bodies);
        let row = bodies.awake.swap_remove(home.index());
        if let Some(moved) = bodies.awake.labels.get(home.index()) {
            bodies.homes[moved.handle.slot] = home;
        }
        bodies.place_at_rest(slot, Placement { position: row.position, rotation: row.frame.rotation });
        self.rows_changed();
        row
    }

    /// Wakes one body, with no regard to its island. Pairs that were dropped as it slept are sought again.
    pub fn rouse(&mut self, slot: u32) {
        self.add_awake_row(slot);
        self.rehouse_joints(slot);
        self.for_each_shape_of(slot, |state, shape| {
            state.add_awake_shape(shape);
            state.broad_phase.set_tier(shape, Tier::Moving);
            state.mark_shape(shape, Mark::SEEK | Mark::PAIRED);
        });
    }

    /// Puts one body to rest, with no regard to its island or pairs.
    pub fn lull(&mut self, slot: u32) {
        self.remove_awake_row(slot);
        self.rehouse_joints(slot);
        self.for_each_shape_of(slot, |state, shape| {
            state.remove_awake_shape(shape);
            state.broad_phase.set_tier(shape, Tier::Resting);
        });
    }

    /// Brings an awake body's row up to date with its settings and mass.
    pub fn refresh_row(&mut self, slot: u32) {
        let Some(row) = self.bodies.row(slot) else { return };
        let old = self.bodies.awake.row(row);
        let fresh = self.bodies.fresh_row(slot, self.bodies.awake_placement(row), &self.rules);
        let load = if fresh.is_dynamic == 0 { Twist::default() } else { old.load };
        self.bodies
            .awake
            .set_row(row, AwakeBody { load, previous: old.previous, still_time: old.still_time, ..fresh });
        self.plan_is_stale |=
            (old.extra_substeps, old.is_dynamic) != (fresh.extra_substeps, fresh.is_dynamic);
    }
}

pub(crate) fn check_room(quantity: &str, count: usize) -> Result<(), Error> {
    if count > Slots::MAX {
        Err(limit(quantity, count, format_args!("at most {}", Slots::MAX)))
    } else {
        Ok(())
    }
}
