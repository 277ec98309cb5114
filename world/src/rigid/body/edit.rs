//! Changes to one body.

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::{Error, Inertia, Lanes, Position, Rotation, Vector, tuning};
use rockslide_solver::{Placement, Twist, Wrench};

use super::{AwakeBody, BodyKind, BodyMass, BodyProps};
use crate::check;
use crate::check::{in_effort_range, in_speed_range};
use crate::rigid::Rigid;
use crate::rigid::shape::Mark;
use crate::space::Space;
use crate::store::BodySlot;

/// A force with a torque, or an impulse with an angular impulse.
#[derive(Clone, Copy, Debug)]
pub struct Push<D: Space> {
    /// The two parts.
    pub wrench: Wrench<D>,
    /// Where the linear part acts, if not at the centre of mass.
    pub point: Option<Position<D>>,
}

/// A change to one body.
#[derive(Clone, Copy, Debug)]
pub enum BodyEdit<D: Space> {
    /// Replaces its settings, its kind included.
    Props(BodyProps),
    /// Sets its velocity.
    Velocity(D::Vector<f32>),
    /// Sets its spin.
    Spin(D::Angular<f32>),
    /// Changes its velocity at once.
    Impulse(Push<D>),
    /// Adds to its load for the next step.
    Force(Push<D>),
    /// Removes its load.
    ClearForces,
    /// Puts it somewhere else.
    Teleport(Placement<D>),
    /// Gives a kinematic body the velocity that reaches a pose in this time.
    MoveTo(Placement<D>, f32),
    /// Overrides its mass, or with `None` sums it from its shapes again.
    Mass(Option<BodyMass<D>>),
    /// Puts all of its shapes on a layer.
    Layer(u32),
    /// Wakes its island.
    Wake,
}

impl<D: Space> Rigid<D> {
    pub fn edit_body(&mut self, slot: BodySlot, edit: BodyEdit<D>) -> Result<(), Error> {
        match edit {
            BodyEdit::Props(props) => self.set_props(slot, props)?,
            BodyEdit::Velocity(linear) => self.set_linear_velocity(slot, linear)?,
            BodyEdit::Spin(angular) => {
                self.bodies.info[slot].props.accepts_velocity(Twist::<D>::new(Vector::zero(), angular))?;
                self.drive(slot, Twist::new(self.bodies.velocity(slot).linear, angular));
            }
            BodyEdit::Impulse(push) => self.apply_impulse(slot, self.at_center(slot, "impulse", push)?),
            BodyEdit::Force(push) => self.apply_force(slot, self.at_center(slot, "force", push)?),
            BodyEdit::ClearForces => {
                if let Some(row) = self.bodies.row(slot) {
                    self.bodies.awake.loads[row] = Wrench::default();
                }
            }
            BodyEdit::Teleport(placement) => self.teleport(slot, checked_placement(placement)?),
            BodyEdit::MoveTo(placement, dt) => self.move_to(slot, checked_placement(placement)?, dt)?,
            BodyEdit::Mass(mass) => {
                mass.as_ref().map_or(Ok(()), BodyMass::validate)?;
                self.bodies.info[slot].mass_is_overridden = mass.is_some().into();
                mass.into_iter().for_each(|mass| self.set_mass(slot, mass));
                self.remeasure(slot);
            }
            BodyEdit::Layer(layer) => self.set_layer(slot, layer)?,
            BodyEdit::Wake => self.wake(slot),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn set_linear_velocity(&mut self, slot: BodySlot, linear: D::Vector<f32>) -> Result<(), Error> {
        self.bodies.info[slot].props.accepts_velocity(Twist::<D>::new(linear, Vector::zero()))?;
        self.drive(slot, Twist::new(linear, self.bodies.velocity(slot).angular));
        Ok(())
    }

    /// Wakes a body whose mass or shapes changed, and brings its row up to date.
    pub fn remeasure(&mut self, slot: BodySlot) {
        self.wake(slot);
        self.measure_body(slot);
        self.refresh_row(slot);
    }

    /// Sets a checked velocity. Stopping a body that is at rest does not wake it.
    #[inline(always)]
    fn drive(&mut self, slot: BodySlot, velocity: Twist<D>) {
        if velocity.linear.length_squared() + velocity.angular.length_squared() > 0.0 {
            self.wake(slot);
        }
        if self.bodies.row(slot).is_some() || !self.is_enabled(slot) || self.is_paused(slot) {
            self.bodies.set_velocity(slot, velocity);
        }
    }

    /// Checks a push on a dynamic body, and returns the same push as it acts at the centre of mass.
    fn at_center(&self, slot: BodySlot, name: &str, push: Push<D>) -> Result<Wrench<D>, Error> {
        check::each_axis(name, push.wrench.linear, check::MAX_EFFORT)?;
        let angular_name = if name == "force" { "torque" } else { "angular impulse" };
        check::each_axis(angular_name, push.wrench.angular, check::MAX_EFFORT)?;
        let info = &self.bodies.info[slot];
        if !info.props.is_dynamic() {
            let kind = format_args!("{:?}", info.props.kind());
            return Err(invalid(format_args!("the kind of a body given a {name}"), kind, "Dynamic"));
        }
        let Some(point) = push.point else { return Ok(push.wrench) };
        check::position("point", point)?;
        let placement = self.bodies.placement(slot);
        let arm = (point - placement.position) - placement.rotation.rotate(info.local_center());
        let torque = push.wrench.angular + D::cross(arm, push.wrench.linear);
        check::each_axis(angular_name, torque, check::MAX_EFFORT)?;
        Ok(Wrench::new(push.wrench.linear, torque))
    }

    pub fn apply_impulse(&mut self, slot: BodySlot, impulse: Wrench<D>) {
        let mass = self.bodies.row(slot).map_or_else(
            || self.bodies.fresh_row(slot, self.bodies.placement(slot), &self.settings).inverse_mass,
            |row| self.bodies.awake.inverse_masses[row],
        );
        // Scaling down first keeps the products finite, and the direction true.
        let excess = (impulse.linear.magnitudes().greatest() * 1e-18).at_least(1.0);
        let linear = mass.inverse.times(impulse.linear * (1.0 / excess));
        let excess = (impulse.angular.magnitudes().greatest() * 1e-25).at_least(1.0);
        let angular = mass.inverse_inertia.apply(impulse.angular * (1.0 / excess));
        let sum = self.bodies.velocity(slot).plus(Twist::new(linear, angular));
        self.drive(slot, Twist::new(in_speed_range(sum.linear), in_speed_range(sum.angular)));
    }

    pub fn apply_force(&mut self, slot: BodySlot, force: Wrench<D>) {
        if force.linear.magnitudes().greatest() > 0.0 || force.angular.magnitudes().greatest() > 0.0 {
            self.wake(slot);
        }
        if let Some(row) = self.bodies.row(slot) {
            let sum = self.bodies.awake.loads[row].plus(force);
            self.bodies.awake.loads[row] =
                Wrench::new(in_effort_range(sum.linear), in_effort_range(sum.angular));
            self.bodies.are_loaded = 1;
        }
    }

    fn teleport(&mut self, slot: BodySlot, placement: Placement<D>) {
        self.outbox.post(|news| news.changed_bodies.push(slot));
        let is_enabled = self.bodies.info[slot].props.has(BodyProps::ENABLED);
        if is_enabled {
            self.wake_with_neighbours(slot);
        }
        match self.bodies.row(slot) {
            Some(row) => {
                let fresh = self.bodies.fresh_row(slot, placement, &self.settings);
                self.bodies
                    .awake
                    .set_row(row.index(), AwakeBody { load: self.bodies.awake.loads[row], ..fresh });
            }
            None => self.bodies.place_at_rest(slot, placement),
        }
        if is_enabled {
            self.for_each_shape_of(slot, Self::reseat_shape);
            self.report_placed(slot);
        }
    }

    fn move_to(&mut self, slot: BodySlot, target: Placement<D>, dt: f32) -> Result<(), Error> {
        check_range("dt", dt, tuning::MIN_TIME_STEP, tuning::MAX_TIME_STEP)?;
        let props = &self.bodies.info[slot].props;
        if props.kind() != BodyKind::Kinematic {
            return Err(invalid(
                "the kind of a body given to move_to",
                format_args!("{:?}", props.kind()),
                "Kinematic",
            ));
        }
        let now = self.bodies.placement(slot);
        let turn = if now.rotation.distance(target.rotation) > 0.0 {
            (target.rotation * now.rotation.inverse()).turn()
        } else {
            Vector::zero()
        };
        let velocity = Twist::<D>::new(target.position - now.position, turn).scaled(1.0 / dt);
        let max_speed = props.max_speed.get().unwrap_or(f32::MAX).at_most(self.settings.max_speed);
        let max_spin = props.max_spin.get().unwrap_or(tuning::MAX_SPEED);
        for (name, needed, cap) in
            [("speed", velocity.linear.length(), max_speed), ("spin", velocity.angular.length(), max_spin)]
        {
            if needed > cap {
                return Err(limit(
                    format_args!("the {name} that move_to needs"),
                    needed,
                    format_args!("at most {cap}"),
                ));
            }
        }
        self.drive(slot, velocity);
        Ok(())
    }

    fn set_props(&mut self, slot: BodySlot, props: BodyProps) -> Result<(), Error> {
        props.validate()?;
        let old = self.bodies.info[slot].props;
        if props.kind != old.kind {
            self.shapes_of(slot)
                .try_for_each(|shape| props.accepts::<D>(&self.shapes.colliders[shape].geometry))?;
        }
        if props.is_dynamic() && !old.is_dynamic() {
            self.for_each_shape_of(slot, Self::make_dynamic);
        }
        if (BodyProps { user_data: old.user_data, ..props }) == old {
            self.bodies.info[slot].props = props;
            self.refresh_row(slot);
            return Ok(());
        }

        let (was_enabled, is_enabled) = (old.has(BodyProps::ENABLED), props.has(BodyProps::ENABLED));
        let changes_pairs = (props.kind, props.dominance) != (old.kind, old.dominance);
        match (was_enabled, is_enabled) {
            (true, false) => self.leave_simulation(slot),
            (true, true) if changes_pairs => self.wake_with_neighbours(slot),
            _ => self.wake(slot),
        }
        let old_center = self.bodies.info[slot].local_center();
        self.bodies.info[slot].props = props;
        self.shift_center(slot, self.bodies.info[slot].local_center() - old_center);
        self.bodies.set_velocity(slot, self.bodies.velocity(slot));
        if props.kind != old.kind {
            self.shapes.compounds.forget(slot);
            self.measure_body(slot);
        }
        if props.mass != old.mass {
            self.reweigh(slot);
        }
        if is_enabled && !was_enabled {
            self.enter_simulation(slot, true);
        } else if is_enabled && changes_pairs {
            self.for_each_shape_of(slot, Self::leave_shape);
            match (props.kind(), self.bodies.row(slot)) {
                (BodyKind::Fixed, Some(_)) => _ = self.remove_awake_row(slot),
                (BodyKind::Fixed, None) | (_, Some(_)) => {}
                (_, None) => self.add_awake_row(slot),
            }
            self.for_each_shape_of(slot, |rigid, shape| {
                rigid.enter_shape(shape);
                rigid.mark_shape(shape, Mark::CHANGED);
            });
        }
        if (props.kind, is_enabled) != (old.kind, was_enabled) {
            self.relocate_joints(slot);
            self.slacken_joints(slot);
            self.wake_joined(slot);
        }
        self.refresh_row(slot);
        Ok(())
    }
}

/// Refuses a pose that is out of range, and returns it with its rotation at unit length.
#[inline(always)]
pub fn checked_placement<D: Space>(placement: Placement<D>) -> Result<Placement<D>, Error> {
    check::position("position", placement.position)?;
    Ok(Placement { rotation: check::rotation::<D>("rotation", placement.rotation)?, ..placement })
}
