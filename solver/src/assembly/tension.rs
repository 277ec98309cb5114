//! Geometric stiffness, after Tournier and others (2015), and Andrews and others (2017).
//!
//! Tension at the end of an arm swings a body back like a spring, with `omega^2 = tension x arm / inertia`. Its *whip*
//! is `(h omega)^2`. From a whip of 4 on, substeps of length `h` cannot follow, and a chain would explode. So what
//! is past a safe whip becomes a damper in the matrix. It damps each link against the mean spin of all that have one.
//! So it leaves alone a chain that whirls as a whole, and a link that swivels about the line of its tension.

use rockslide_core::{Inertia, Lanes, Vector, Wide, wide};

use super::block::{Block, joints};
use crate::joint::JointRows;
use crate::tuning::{MEAN_SPIN_MARGIN, SAFE_WHIP};
use crate::{InverseMass, JointKernel, Solve, Wrench};

wide! {
    /// The geometric stiffness of one joint.
    pub(super) struct Tension<D: Solve, L> {
        /// The length of the impulse that the dampers were made for, and of the one that was then found.
        pub expected: L,
        pub found: L,
        /// That impulse, with the angular one.
        pub load: Wrench<D, L>,
        /// The whip that a unit impulse gives each body.
        pub leverages: [L; 2],
        /// For a rod: the speed across it that a unit impulse gives its ends, and its damper and that one's effort.
        pub sway_inverse_mass: L,
        pub sway_weight: L,
        pub sway_effort: D::Vector<L>,
    }
}

/// The whip that a unit impulse in each substep gives a body, at the end of an arm.
#[inline(always)]
pub(super) fn leverage<D: Solve, L: Lanes>(arm: D::Vector<L>, mass: &InverseMass<D, L>, h: f32) -> L {
    let (across, mut trace) = (D::Inertia::<L>::of_point(arm), L::ZERO);
    for axis in 0..D::SPIN_AXES {
        trace += mass.inverse_inertia.apply(across.apply(Vector::unit(axis))).axis(axis);
    }
    trace * L::splat(h / (D::AXES - 1) as f32) * arm.length().inverse_or_zero()
}

impl<D: Solve, L: Lanes> Tension<D, L> {
    /// Whether the impulse that was found whips far more than the dampers allow for.
    #[inline(always)]
    pub fn has_surged(&self, rows: &JointRows<'_, D, L>, h: f32) -> L::Mask {
        let mut most = self.leverages[0].at_least(self.leverages[1]);
        if rows.kernel == JointKernel::Distance {
            most =
                most.at_least(self.sway_inverse_mass * L::splat(h) * rows.axes[0].position.inverse_or_zero());
        }
        ((self.found - (self.expected + self.expected)) * most).greater(L::splat(2.0 * SAFE_WHIP))
    }
}

impl<D: Solve, L: Lanes> Block<'_, D, L> {
    /// Makes the dampers for the expected tensions. Returns the spin that they damp toward, if any lane has some.
    #[inline(always)]
    pub fn make_dampers(&mut self, h: f32) -> Option<D::Angular<L>> {
        let (links, safe, mut is_whipped) = (&mut *self.links, L::splat(SAFE_WHIP), false);
        for link in links.iter_mut() {
            (link.whip, link.damper) = (L::ZERO, bytemuck::Zeroable::zeroed());
        }
        for (tie, tension, rows) in joints::<D, L>(self.pattern, self.joints) {
            for side in 0..2 {
                links[tie.ends[side]].whip += tension.expected * tension.leverages[side];
            }
            if tie.kernel == JointKernel::Distance {
                let stiffness = tension.expected * L::splat(h) * rows.axes[0].position.inverse_or_zero();
                let excess = stiffness - L::splat(0.5) * safe * tension.sway_inverse_mass.inverse_or_zero();
                (tension.sway_weight, tension.sway_effort) = (excess.at_least(L::ZERO), Vector::zero());
                is_whipped |= L::any(excess.greater(L::ZERO));
            }
        }
        for link in links.iter() {
            is_whipped |= L::any(link.whip.greater(safe));
        }
        if !is_whipped {
            return None;
        }

        let (mut sum, mut momentum) =
            (<D::Inertia<L> as bytemuck::Zeroable>::zeroed(), D::Angular::<L>::zero());
        for (tie, tension, rows) in joints::<D, L>(self.pattern, self.joints) {
            let anchors = &rows.head.anchors;
            for side in 0..2 {
                let (link, arm) = (&mut links[tie.ends[side]], anchors.arms[side]);
                let stiffness = tension.expected * L::splat(h) * arm.length().inverse_or_zero();
                let damper = D::Inertia::<L>::of_point(arm) * (stiffness * (L::ONE - safe / link.whip));
                let damper = Wide::choose(link.whip.greater(safe), damper, bytemuck::Zeroable::zeroed());
                link.damper = link.damper + damper;
                (sum, momentum) = (sum + damper, momentum + damper.apply(link.velocity.angular));
            }
            if tie.kernel == JointKernel::Distance {
                let velocity =
                    anchors.relative_velocity([&links[tie.ends[0]].velocity, &links[tie.ends[1]].velocity]);
                sum = sum + D::Inertia::<L>::of_point(anchors.gap) * tension.sway_weight;
                momentum += D::cross(anchors.gap, velocity) * tension.sway_weight;
            }
        }
        let margin =
            Inertia::from_moments(Vector::uniform(sum.moments().greatest() * L::splat(MEAN_SPIN_MARGIN)));
        let mean = (sum + margin).inverted().apply(momentum);
        for (tie, tension, rows) in joints::<D, L>(self.pattern, self.joints) {
            if tie.kernel == JointKernel::Distance {
                let (anchors, along) = (&rows.head.anchors, rows.axes[0].direction);
                let velocity =
                    anchors.relative_velocity([&links[tie.ends[0]].velocity, &links[tie.ends[1]].velocity]);
                let sway = velocity - along * along.dot(velocity);
                tension.sway_effort = (D::swing(mean, anchors.gap) - sway) * tension.sway_weight;
            }
        }
        Some(mean)
    }
}
