//! One body of an assembly, and what it exchanges with the rest of the solver.
//!
//! Contacts and forces act on a link as on any body. So the velocity that the assembly finds there, less what it added
//! itself in the last substep and the warm start repeated, tells the impulse of everything else.

use rockslide_core::{Inertia, Lanes, Rotation, Vector, Wide, wide};

use super::branch::Branch;
use crate::access::Place;
use crate::joint::Displacement;
use crate::{InverseMass, Solve, Twist, Wrench};

wide! {
    /// A node that is no link has only a place, a displacement and a velocity.
    pub(super) struct Link<D: Solve, L> {
        pub place: Place<L>,
        pub moved: Displacement<D, L>,
        /// As the last solve left it.
        pub velocity: Twist<D, L>,
        /// In its first lane: how many supports it has room for.
        supports: L,
        /// As contacts see it, for the whole step.
        pub inverse: InverseMass<D, L>,
        /// Zero on an axis that is locked.
        pub mass: D::Vector<L>,
        first_inertia: D::Inertia<L>,
        pub inertia: D::Inertia<L>,
        /// The velocity that the joints have added in this substep.
        pub added: Twist<D, L>,
        /// The velocity that it would have with no joints and no supports.
        pub free: Twist<D, L>,
        /// The spin that the gyroscopic torque adds in this substep.
        precession: D::Angular<L>,
        /// The impulse of all but the rows.
        pub push: Wrench<D, L>,
        /// Its centre of mass from that of the first link, at the start of the step.
        pub offset: D::Vector<L>,
        pub branch: Branch<D, L>,
        pub whip: L,
        pub damper: D::Inertia<L>,
    }
}

impl<D: Solve, L: Lanes> Link<D, L> {
    #[inline(always)]
    pub fn set_mass(&mut self, inverse: InverseMass<D, L>, supports: usize) {
        self.mass = Vector::from_axes(
            #[inline(always)]
            |axis| inverse.inverse.axis(axis).inverse_or_zero(),
        );
        (self.inverse, self.first_inertia) = (inverse, inverse.inverse_inertia.inverted());
        (self.inertia, self.added, self.precession) = (self.first_inertia, Twist::default(), Vector::zero());
        self.supports = L::splat(f32::from_bits(supports as u32));
    }

    #[inline(always)]
    pub fn supports(&self) -> usize {
        self.supports.as_slice()[0].to_bits() as usize
    }

    /// The impulse that changed its velocity by this much, outside the assembly.
    #[inline(always)]
    pub fn impulse_of(&self, change: Twist<D, L>) -> Wrench<D, L> {
        Wrench::new(self.mass.times(change.linear), self.first_inertia.apply(change.angular))
    }

    /// Twice the energy of a velocity.
    #[inline(always)]
    pub fn energy(&self, velocity: &Twist<D, L>) -> L {
        self.mass.times(velocity.linear).dot(velocity.linear)
            + self.inertia.apply(velocity.angular).dot(velocity.angular)
    }

    /// Clears what rounding leaves on the axes that are locked.
    #[inline(always)]
    pub fn restrained(&self, change: Twist<D, L>) -> Twist<D, L> {
        #[inline(always)]
        fn on_free<L: Lanes>(value: L, mass: L) -> L {
            L::select(mass.greater(L::ZERO), value, L::ZERO)
        }
        Twist::new(change.linear.zip(self.mass, on_free), change.angular.zip(self.inertia.moments(), on_free))
    }

    #[inline(always)]
    fn turns_freely(&self) -> L::Mask {
        self.inverse.inverse_inertia.moments().least().greater(L::ZERO)
    }

    #[inline(always)]
    pub fn turn_inertia(&mut self) {
        if const { D::SPIN_AXES > 1 } {
            self.inertia = Wide::choose(
                self.turns_freely(),
                self.first_inertia.rotated(self.moved.turn),
                self.first_inertia,
            );
        }
    }

    /// Sets `push`, once `free` is known. `predicted` is the velocity with the warm start in it.
    #[inline(always)]
    pub fn find_push(&mut self, predicted: &Twist<D, L>, h: f32) {
        self.push = self.impulse_of(self.free.minus(self.velocity));
        if const { D::SPIN_AXES > 1 } {
            // The midpoint rule needs half of what the other torques will do. On a hinge they undo it exactly.
            let (spin, h) = (self.velocity.angular, L::splat(h));
            let others = (predicted.angular - spin - self.precession).capped(h * spin.length_squared());
            let start = spin + others * L::splat(0.5);
            self.precession =
                D::precess(start, Rotation::IDENTITY, self.inertia, h, self.turns_freely()) - start;
            self.push.angular += self.inertia.apply(self.precession);
        }
    }

    /// What the gyroscopic torque does along a spin. Along the true mean spin that would be zero.
    #[inline(always)]
    pub fn gyroscopic_work(&self, spin: D::Angular<L>) -> L {
        if const { D::SPIN_AXES > 1 } { self.inertia.apply(self.precession).dot(spin) } else { L::ZERO }
    }

    /// Its delta pose. In 3D a sum of rotation vectors is not the rotation that they make in turn.
    #[inline(always)]
    pub fn travel(&self) -> Twist<D, L> {
        let Displacement { shift, turn, mut angle } = self.moved;
        if const { D::SPIN_AXES > 1 } {
            let (shortest, whole) = (turn.turn(), L::splat(std::f32::consts::TAU));
            let axis = shortest.direction_or(Vector::zero());
            angle = shortest + axis * (((angle - shortest).dot(axis) / whole).nearest_whole() * whole);
        }
        self.restrained(Twist::new(shift, angle))
    }
}
