//! Storing the edits of fluids, and checking fluids that were loaded.

use rockslide_core::error::check_range;
use rockslide_core::{Error, stored, tuning};
use rockslide_fluid::tuning::MAX_PARTICLES;

use super::store::{Fluid, time_of, widened};
use super::tuning::{MAX_FLUIDS, MAX_PRESSURE};
use super::{FluidEdit, Fluids};
use crate::check;
use crate::check::{ensure, is_finite};
use crate::space::Space;

stored!([D: Space] enum FluidEdit<'_, D> {
    Add(props, particles),
    Remove(id),
    Props(id, props),
    Emit(id, particles),
    Fill(id, geometry, placement, like),
    Drain(id, geometry, placement),
    RemoveParticles(id, indices),
    Clear(id),
    SetParticle(id, index, particle),
    Wake(id),
});

fn is_time(bits: rockslide_core::Bits64) -> bool {
    (0.0..f64::MAX).contains(&time_of(bits))
}

impl<D: Space> Fluids<D> {
    pub fn audit(&self) -> Result<(), Error> {
        self.ids.audit()?;
        ensure!(self.slots.all.len() == self.ids.span(), "the fluids do not match their ids");
        ensure!(
            self.ids.len() <= MAX_FLUIDS
                && self.iter().map(|(_, fluid)| fluid.len()).sum::<usize>() <= MAX_PARTICLES,
            "there are too many fluids or particles"
        );
        ensure!(is_time(self.clock), "the clock of the fluids is not a time");
        for (slot, fluid) in self.ids.all_slots().zip(self.slots.all.iter()) {
            let len = fluid.len();
            let optional =
                [fluid.shears.len(), fluid.deadlines.len(), fluid.colors.len(), fluid.user_data.len()];
            ensure!(
                (len == 0 || self.ids.is_occupied(slot))
                    && len <= fluid.props.max_particles as usize
                    && fluid.is_awake.saturating_add(fluid.is_paused) <= u32::from(len > 0)
                    && fluid.positions.coordinates().len() == len * D::AXES
                    && [fluid.moves.len(), fluid.pressures.len()] == [len; 2]
                    && optional.iter().all(|&own| own == 0 || own == len),
                "the columns of fluid {slot} do not match its particles"
            );
            if self.ids.is_occupied(slot) {
                fluid.audit()?;
            }
        }
        Ok(())
    }
}

impl<D: Space> Fluid<D> {
    fn audit(&self) -> Result<(), Error> {
        self.props.validate()?;
        check_range("a fluid's load", self.load, 0.0, MAX_PRESSURE)?;
        check_range("a fluid's agitation", self.flow.agitation, 0.0, tuning::MAX_SPEED)?;
        check_range("a fluid's top speed", self.top_speed, 0.0, 2.0 * tuning::MAX_SPEED)?;
        check_range("the time that a fluid has been still", self.still_time, 0.0, f32::MAX)?;
        check::length("a fluid's mean velocity", self.flow.velocity, 2.0 * tuning::MAX_SPEED)?;
        let corners = [self.low, self.high];
        corners.into_iter().try_for_each(|corner| check::position("a corner of a fluid", corner))?;
        for index in 0..self.len() {
            check::position("a particle's position", self.positions[index])?;
            check::length("a particle's velocity", self.velocities[index], tuning::MAX_SPEED)?;
            check_range("a particle's pressure", self.pressures[index], 0.0, MAX_PRESSURE)?;
            ensure!(
                widened(corners, self.positions[index]) == corners,
                "a particle is out of its fluid's bounds"
            );
        }
        ensure!(
            self.moves.iter().all(is_finite)
                && self.shears.iter().all(is_finite)
                && self.deadlines.iter().chain([&self.first_deadline]).copied().all(is_time),
            "a particle's move, stress or lifetime is not a number"
        );
        ensure!(
            self.loads.is_sorted_by(|a, b| a.key() < b.key())
                && self.loads.iter().all(|load| load.is_sound()),
            "the loads of a fluid are out of order, or not numbers"
        );
        Ok(())
    }
}
