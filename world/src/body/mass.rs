//! A body's mass and size, summed from its shapes.

use rockslide_collide::Geometry;
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Dim, Error, Inertia, Lanes, Rotation, Vector, record, tuning};
use rockslide_solver::Twist;

use super::BodyKind;
use crate::state::State;
use crate::{ShapeProps, Space, check};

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

impl<D: Space> State<D> {
    /// Sums the mass, unless it is overridden, and the size. Every point of the body keeps its velocity.
    pub fn measure_body(&mut self, slot: u32) {
        let mut info = self.bodies.info[slot];
        if info.props.kind() == BodyKind::Fixed {
            return;
        }
        if info.mass_is_overridden == 0 {
            self.set_mass(slot, self.mass_of_shapes(slot));
            info = self.bodies.info[slot];
        }
        // A body with no shape still needs a size to tell whether it spins.
        (info.reach, info.thinnest, info.layers) = (0.0, f32::MAX, 0);
        let is_solid = self.shapes_of(slot).any(|shape| !self.is_sensor(shape));
        for shape in self.shapes_of(slot) {
            let (collider, props) = (&self.shapes.colliders[shape], &self.shapes.info[shape].props);
            let extent = collider.geometry.extent();
            let center = collider.pose.apply(extent.core.center());
            info.reach = info.reach.at_least((center - info.local_center()).length() + extent.outer_radius);
            info.layers |= 1 << props.filter.layer;
            if !(is_solid && props.has(ShapeProps::<D>::SENSOR)) {
                info.thinnest = info.thinnest.at_most(extent.inner_radius);
            }
        }
        if info.layers == 0 {
            (info.reach, info.layers) = (self.rules.units_per_meter, 1);
        }
        self.bodies.info[slot] = info;
    }

    /// Replaces the mass. Every point of the body keeps its velocity.
    pub(super) fn set_mass(&mut self, slot: u32, mass: BodyMass<D>) {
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
    pub(super) fn shift_center(&mut self, slot: u32, shift: D::Vector<f32>) {
        let velocity = self.bodies.velocity(slot);
        if shift.length_squared() > 0.0 && velocity.angular.length_squared() > 0.0 {
            let linear =
                velocity.at(self.bodies.frame(slot).rotation.rotate(shift)).capped(tuning::MAX_SPEED);
            self.bodies.set_velocity(slot, Twist::new(linear, velocity.angular));
        }
    }

    fn mass_of_shapes(&self, slot: u32) -> BodyMass<D> {
        let pieces = || {
            self.shapes_of(slot).filter_map(|shape| {
                let (collider, props) = (&self.shapes.colliders[shape], &self.shapes.info[shape].props);
                let own = collider.geometry.mass_properties();
                let mass = f64::from(own.volume) * f64::from(props.density);
                (mass > 0.0 && !props.has(ShapeProps::<D>::SENSOR)).then(|| {
                    (mass, collider.pose.apply(own.center), own.unit_inertia.rotated(collider.pose.rotation))
                })
            })
        };
        let total: f64 = pieces().map(|(mass, ..)| mass).sum();
        if total == 0.0 {
            // One kilogram, about as hard to turn as a box of one metre.
            let unit = self.rules.units_per_meter;
            let inertia = Inertia::from_moments(Vector::uniform(unit * unit / 6.0));
            return BodyMass { mass: 1.0, center: Vector::zero(), inertia };
        }
        // Shares of the total keep the sums in range whatever the densities are.
        let shares = || pieces().map(|(mass, center, inertia)| ((mass / total) as f32, center, inertia));
        let center = shares().fold(D::Vector::<f32>::zero(), |sum, (share, center, _)| sum + center * share);
        let unit_inertia =
            shares().fold(bytemuck::Zeroable::zeroed(), |sum: D::Inertia<f32>, (share, own, inertia)| {
                sum + (inertia + Inertia::of_point(own - center)) * share
            });
        let mass = (total as f32).within(tuning::MASS_RANGE[0], tuning::MASS_RANGE[1]);
        let (inertia, [least, greatest]) = (unit_inertia * mass, tuning::INERTIA_RANGE);
        let inertia = inertia * (greatest / inertia.moments().greatest()).at_most(1.0);
        // A needle's least moment is raised to where the tensor can still be inverted in any orientation.
        let floor = least.at_least(inertia.moments().greatest() * 1e-5);
        let lacking = (D::Angular::uniform(floor) - inertia.moments()).upper(Vector::zero());
        BodyMass { mass, center, inertia: inertia + Inertia::from_moments(lacking) }
    }
}
