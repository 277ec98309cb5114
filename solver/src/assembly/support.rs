//! The points at which a link touches what does not yield.
//!
//! They are rows of the assembly, like its limits. So a light foot stops a heavy figure at once, and no drive forces a
//! link through a wall. Their contacts still bounce, rub and report, with the impulses that are found here.

use rockslide_core::{Lanes, Vector, Wide, wide};

use super::link::Link;
use crate::access::Shared;
use crate::contact::{Bearing, Seat};
use crate::group::Context;
use crate::joint::{Axis, Row, Run, Scale, Term};
use crate::{Solve, Twist, Wrench};

#[derive(Clone, Copy)]
pub(super) enum Source {
    Contact(Seat),
    /// The normal of a [`Hold`](super::Hold).
    Hold([f32; 3]),
}

impl Source {
    pub fn points<D: Solve>(&self) -> usize {
        if let Self::Contact(seat) = self { seat.points::<D>() } else { 1 }
    }
}

wide! {
    pub(super) struct Support<D: Solve, L> {
        pub jacobian: Wrench<D, L>,
        /// The speed at which the surfaces part while the link is still.
        parting: L,
        /// Where the contact keeps the point's separation and impulse, as bits. Both are zero if there is none.
        addresses: [L; 2],
        pub axis: Axis<D, L>,
        pub run: Run<L>,
        pub term: Term<L>,
    }
}

impl<D: Solve, L: Lanes> Support<D, L> {
    /// Fills one lane of a link's supports from its contacts.
    pub fn seat(
        supports: &mut [Self],
        lane: usize,
        sources: impl Iterator<Item = Source>,
        floats: &Shared<'_, f32>,
        context: &Context<'_, D>,
    ) {
        let mut supports = supports.iter_mut();
        let mut add = |Bearing { jacobian, parting, addresses }| {
            if let Some(support) = supports.next() {
                support.jacobian.set_lane(lane, jacobian);
                support.parting.set_lane(lane, parting);
                support.addresses.set_lane(lane, addresses.map(f32::from_bits));
                support.run.engaged.set_lane(lane, 1.0);
            }
        };
        for source in sources {
            match source {
                Source::Contact(seat) => seat.visit_points(floats, context, &mut add),
                Source::Hold(normal) => {
                    let jacobian = Wrench::new(Vector::from_axes(|axis| normal[axis]), Vector::zero());
                    add(Bearing { jacobian, parting: 0.0, addresses: [0; 2] });
                }
            }
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.jacobian, self.parting, self.addresses) = (Wrench::default(), L::ZERO, [L::ZERO; 2]);
        self.run.engaged = L::ZERO;
    }

    /// Builds the row, once all lanes are seated.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        link: &Link<D, L>,
        scale: &Scale<L>,
        floats: &Shared<'_, f32>,
        context: &Context<'_, D>,
    ) {
        self.run = Run::of_contact(self.run.is_engaged(), &mut self.term, scale, context);
        self.run.inverse_mass = self.jacobian.on(&link.inverse.velocity_change(self.jacobian));
        self.term.impulse = self.read(1, floats);
    }

    #[inline(always)]
    fn read(&self, which: usize, floats: &Shared<'_, f32>) -> L {
        let mut value = L::ZERO;
        for (own, address) in value.as_mut_slice().iter_mut().zip(self.addresses[which].as_slice()) {
            *own = if address.to_bits() == 0 { 0.0 } else { *floats.get(address.to_bits() as usize) };
        }
        value
    }

    #[inline(always)]
    pub fn row(&mut self) -> Row<'_, D, L> {
        let (axes, terms) = (std::slice::from_mut(&mut self.axis), std::slice::from_mut(&mut self.term));
        Row { shape: crate::joint::CONTACT_SHAPE, run: &mut self.run, axes, terms }
    }

    /// Reads the separation. Returns the velocity that the contact has given the link along its normal.
    #[inline(always)]
    pub fn measure(&mut self, link: &Link<D, L>, floats: &Shared<'_, f32>) -> Twist<D, L> {
        (self.axis.position, self.axis.speed) =
            (self.read(0, floats), self.parting + self.jacobian.on(&link.velocity));
        link.inverse.velocity_change(self.jacobian.scaled(self.read(1, floats)))
    }

    /// Gives the contact its new impulse. Returns the velocity that this gives the link.
    #[inline(always)]
    pub fn hand_back(&self, link: &Link<D, L>, floats: &Shared<'_, f32>) -> Twist<D, L> {
        for (&impulse, address) in self.term.impulse.as_slice().iter().zip(self.addresses[1].as_slice()) {
            if address.to_bits() != 0 {
                floats.set(address.to_bits() as usize, impulse);
            }
        }
        link.inverse.velocity_change(self.jacobian.scaled(self.term.impulse))
    }

    #[inline(always)]
    pub fn follow(&mut self, more: &Twist<D, L>) {
        self.axis.position += self.jacobian.linear.dot(more.linear) + self.jacobian.angular.dot(more.angular);
    }
}
