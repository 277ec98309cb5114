//! Storing soft bodies, and checking those that were loaded.

use rockslide_core::error::check_range;
use rockslide_core::{Columns, Error, Stored, stored, tuning};

use super::store::SoftBody;
use super::weave::{Weave, Woven};
use super::{Fabric, Holder, SoftEdit, SoftSpec};
use crate::audit::{ensure, is_finite};
use crate::state::State;
use crate::{Space, check};

stored!([D: Space] struct SoftSpec<D> { props, fabric, placement, positions, velocities, holds, awake });
stored!([D: Space] enum Holder<D> { Pin(position), Anchor(body, point) });
stored!([D: Space] enum SoftEdit<D> {
    Props(props),
    Hold(particle, holder),
    Position(particle, position),
    Teleport(center),
    Velocity(particle, velocity),
    Impulse(particle, impulse),
    Force(particle, force),
    Wake,
});

impl<D: Space> Stored for Weave<D> {
    fn store(&self, out: &mut Columns) {
        self.fabric.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let fabric = Fabric::load(input)?;
        fabric.validate().map_err(|error| input.fault(error))?;
        Ok(Self::new(fabric))
    }
}

impl<D: Space> Stored for Woven<D> {
    fn store(&self, out: &mut Columns) {
        self.0.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Stored::load(input).map(Self)
    }
}

impl<D: Space> State<D> {
    pub fn audit_soft_bodies(&self) -> Result<(), Error> {
        let soft = &self.soft;
        soft.ids.audit()?;
        ensure!(soft.slots.all.len() == soft.ids.span(), "the soft bodies do not match their ids");
        for (slot, body) in (0..).zip(&soft.slots.all) {
            let count = body.woven.0.as_ref().map_or(0, |weave| weave.fabric.points.len());
            ensure!(
                (count > 0) == soft.ids.is_occupied(slot)
                    && body.is_awake <= u32::from(count > 0)
                    && body.positions.coordinates().len() == count * D::AXES
                    && body.velocities.len() == count
                    && [0, count].contains(&body.forces.len()),
                "the columns of soft body {slot} do not match its particles"
            );
            ensure!(
                body.holds.is_sorted_by(|a, b| a.particle < b.particle)
                    && body.holds.iter().all(|hold| (hold.particle as usize) < count)
                    && body.touching.iter().all(|other| (other.slot as usize) < self.bodies.ids.span()),
                "soft body {slot} holds or touches what is not there"
            );
            if count > 0 {
                body.audit()?;
            }
        }
        ensure!(
            soft.loads.is_sorted_by(|a, b| a.key() < b.key()),
            "the loads of soft bodies are out of order"
        );
        for load in &soft.loads {
            check_range("the substeps of a load", load.substeps, 1, tuning::MAX_SUBSTEPS)?;
            check::each_axis("the force of a soft body", load.lasting.linear, check::MAX_EFFORT)?;
            check::each_axis("the torque of a soft body", load.lasting.angular, check::MAX_EFFORT)?;
        }
        Ok(())
    }
}

impl<D: Space> SoftBody<D> {
    fn audit(&self) -> Result<(), Error> {
        self.props.validate(self.weave())?;
        ensure!(
            is_finite(&self.bounds) && self.still_time >= 0.0,
            "a soft body's bounds or timer are not numbers"
        );
        check_range("a soft body's top speed", self.top_speed, 0.0, 2.0 * tuning::MAX_SPEED)?;
        self.positions.iter().try_for_each(|&position| check::position("a particle's position", position))?;
        for &velocity in &self.velocities {
            check::length("a particle's velocity", velocity, tuning::MAX_SPEED)?;
        }
        self.forces
            .iter()
            .try_for_each(|&force| check::each_axis("a particle's force", force, check::MAX_EFFORT))?;
        self.holds.iter().try_for_each(|hold| {
            check::position("the position of a pin", hold.position)?;
            check::each_axis("the point of an anchor", hold.point, tuning::MAX_EXTENT)
        })
    }
}
