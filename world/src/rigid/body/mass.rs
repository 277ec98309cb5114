//! A body's mass and size, summed from its shapes.

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Dim, Error, Inertia, Lanes, Rotation, Vector, record, tuning};
use rockslide_solver::Twist;

use super::BodyKind;
use crate::check;
use crate::rigid::Rigid;
use crate::rigid::shape::Sum;
use crate::space::Space;
use crate::store::BodySlot;

record! {
    /// How a body's mass is spread.
    pub struct BodyMass<D: Dim> {
        /// In kilograms.
        pub mass: f32,
        /// The centre of mass, in the body's frame.
        pub center: D::Vector<f32>,
        /// The inertia about that centre, in the body's frame.
        pub inertia: D::Inertia<f32>,
    }
}

impl<D: Dim> BodyMass<D> {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_range("mass", self.mass, tuning::MASS_RANGE[0], tuning::MASS_RANGE[1])?;
        check::each_axis("center of mass", self.center, tuning::MAX_EXTENT)?;
        let (moments, [least, greatest]) = (self.inertia.moments(), tuning::INERTIA_RANGE);
        for moment in (0..D::SPIN_AXES).map(|axis| moments.axis(axis)) {
            if moment != 0.0 && !(least..=greatest).contains(&moment) {
                return Err(invalid(
                    "inertia",
                    format_args!("{moment:?}"),
                    format_args!("0, or from {least:?} to {greatest:?}"),
                ));
            }
        }
        // Only a positive definite tensor is undone by its inverse here, bar the axes that it leaves out.
        let inverse = self.inertia.inverted();
        let is_sound = (0..D::SPIN_AXES).all(|axis| {
            let unit = D::Angular::<f32>::unit(axis);
            let momentum = self.inertia.apply(unit);
            match moments.axis(axis) {
                0.0 => check::length_of(momentum) == 0.0,
                _ => (inverse.apply(momentum).axis(axis) - 1.0).abs() < 0.25,
            }
        });
        if is_sound {
            Ok(())
        } else {
            Err(invalid("inertia", format_args!("{:?}", self.inertia), "positive definite"))
        }
    }
}

impl<D: Space> Rigid<D> {
    /// Sums the mass, unless it is overridden, and the size. Every point of the body keeps its velocity.
    pub fn measure_body(&mut self, slot: BodySlot) {
        if self.bodies.info[slot].props.kind() == BodyKind::Fixed {
            return;
        }
        let sum = self.sum_of_shapes(slot);
        if self.bodies.info[slot].mass_is_overridden == 0 {
            self.set_mass(slot, self.mass_of(&sum, self.bodies.info[slot].props.mass.get()));
        }
        // A body with no shape still needs a size to tell whether it spins.
        let reach = match sum.layers {
            0 => self.settings.units_per_meter,
            _ => self.reach_of_shapes(slot, &sum, self.bodies.info[slot].local_center()),
        };
        let info = &mut self.bodies.info[slot];
        info.thinnest = sum.thinnest.into_iter().find(|radius| radius.is_finite()).unwrap_or(f32::MAX);
        (info.reach, info.layers) = (reach, sum.layers.max(1));
    }

    /// Replaces the mass. Every point of the body keeps its velocity.
    pub(super) fn set_mass(&mut self, slot: BodySlot, mass: BodyMass<D>) {
        let info = &mut self.bodies.info[slot];
        let old_center = info.local_center();
        let is_much_lighter = mass.mass < 0.5 * std::mem::replace(&mut info.mass, mass).mass;
        let shift = info.local_center() - old_center;
        self.shift_center(slot, shift);
        if is_much_lighter {
            self.slacken_joints(slot);
        }
    }

    /// Makes the velocity that of a point `shift` away, in the body's frame.
    pub(super) fn shift_center(&mut self, slot: BodySlot, shift: D::Vector<f32>) {
        let velocity = self.bodies.velocity(slot);
        if shift.length_squared() > 0.0 && velocity.angular.length_squared() > 0.0 {
            let linear =
                velocity.at(self.bodies.frame(slot).rotation.rotate(shift)).capped(tuning::MAX_SPEED);
            self.bodies.set_velocity(slot, Twist::new(linear, velocity.angular));
        }
    }

    /// Gives a body the mass of its settings. A mass that overrides the shapes' keeps its centre and its spread.
    pub(super) fn reweigh(&mut self, slot: BodySlot) {
        let info = &self.bodies.info[slot];
        if let Some(mass) = info.props.mass.get().filter(|_| info.mass_is_overridden != 0) {
            let unit_inertia = info.mass.inertia * (1.0 / info.mass.mass);
            let turns = unit_inertia.moments().zip(Vector::zero(), |moment, _| f32::from(moment > 0.0));
            let spread = BodyMass::<D>::spread(mass, info.mass.center, unit_inertia);
            self.set_mass(slot, BodyMass { inertia: spread.inertia.masked(turns), ..spread });
        }
        self.measure_body(slot);
    }

    fn mass_of(&self, sum: &Sum<D>, given: Option<f32>) -> BodyMass<D> {
        let unit = self.settings.units_per_meter;
        match given {
            _ if sum.mass > 0.0 => {
                BodyMass::spread(given.unwrap_or(sum.mass as f32), sum.center, sum.unit_inertia)
            }
            Some(mass) if sum.layers != 0 => BodyMass::spread(mass, sum.hollow().0, sum.hollow().1),
            // About as hard to turn as a box of one metre.
            _ => BodyMass::spread(
                given.unwrap_or(1.0),
                Vector::zero(),
                Inertia::from_moments(Vector::uniform(unit * unit / 6.0)),
            ),
        }
    }
}

impl<D: Dim> BodyMass<D> {
    /// A mass with this inertia for each kilogram, both brought into range.
    fn spread(mass: f32, center: D::Vector<f32>, unit_inertia: D::Inertia<f32>) -> Self {
        let mass = mass.within(tuning::MASS_RANGE[0], tuning::MASS_RANGE[1]);
        let (inertia, [least, greatest]) = (unit_inertia * mass, tuning::INERTIA_RANGE);
        let inertia = inertia * (greatest / inertia.moments().greatest()).at_most(1.0);
        // A needle's least moment is raised to where the tensor can still be inverted in any orientation.
        let floor = least.at_least(inertia.moments().greatest() * 1e-5);
        let lacking = (D::Angular::uniform(floor) - inertia.moments()).upper(Vector::zero());
        Self { mass, center, inertia: inertia + Inertia::from_moments(lacking) }
    }
}
