//! The two bodies of a joint, and the arms from their centres of mass to its anchors.

use rockslide_core::{Inertia, Lanes, MAX_WIDTH, Pose, Rotation, Vector, Wide, per_lane, wide};

use super::axis::Allowance;
use super::brace::is_heavy_beside;
use super::drive::Phase;
use super::passes::{HeldRow, LockVisitor};
use super::temper::max_corrections;
use super::{Control, Controls, Efforts, Joint, Outcome, Strength};
use crate::access::Ends;
use crate::graph::Entry;
use crate::group::{Context, Timing};
use crate::softness::Softness;
use crate::tuning::EASING_SPIN;
use crate::{Frame, InverseMass, Solve, Twist, Wrench};

/// The records of a block. Padding lanes repeat the last one.
pub(super) struct Records<'a, D: Solve> {
    pub context: &'a Context<'a, D>,
    pub entries: &'a [Entry],
    pub joints: [&'a Joint<D>; MAX_WIDTH],
}

impl<'a, D: Solve> Records<'a, D> {
    #[inline(always)]
    pub fn new<L: Lanes>(context: &'a Context<'a, D>, entries: &'a [Entry]) -> Self {
        let joints = per_lane::<L, _>(
            #[inline(always)]
            |lane| context.step.joints.get(entries[lane.min(entries.len() - 1)].item.index()),
        );
        Self { context, entries, joints }
    }

    #[inline(always)]
    pub fn gather<L: Lanes, W: Wide<L>>(&self, field: impl Fn(&'a Joint<D>) -> &'a W::Scalar) -> W {
        W::gather(
            #[inline(always)]
            |lane| field(self.joints[lane]),
        )
    }

    #[inline(always)]
    pub fn controls<L: Lanes>(&self) -> [&'a Controls<D>; MAX_WIDTH] {
        per_lane::<L, _>(|lane| &self.context.step.controls[self.joints[lane].slot])
    }
}

/// The controls of one axis in each lane.
#[inline(always)]
pub(super) fn control_of<D: Solve, L: Lanes>(
    controls: &[&Controls<D>; MAX_WIDTH],
    axis: usize,
) -> Control<L> {
    Control::gather(
        #[inline(always)]
        |lane| &controls[lane].axes[axis],
    )
}

/// What every kernel reads at the start of a step.
pub(super) struct Start<D: Solve, L: Lanes> {
    pub bodies: [Frame<D, L>; 2],
    /// From each body's origin, in world axes.
    pub frames: [Pose<D, L>; 2],
    pub strength: Strength<L>,
    max_corrections: [L; 2],
    pub outcome: Outcome<D, L>,
}

impl<D: Solve, L: Lanes> Start<D, L> {
    /// What the limits of the linear axes are allowed, and those of the angular ones.
    #[inline(always)]
    pub fn allowances(&self, efforts: &Efforts<D, L>, context: &Context<'_, D>) -> [Allowance<L>; 2] {
        let (h, [max_correction, max_turning]) = (L::splat(context.timing.h), self.max_corrections);
        let (easing, never) = (efforts.easing.greater(L::ZERO), L::splat(f32::INFINITY));
        let linear = L::select(easing, L::splat(context.step.params.push_out_speed), never);
        let angular = L::select(easing, L::splat(EASING_SPIN), never);
        [
            Allowance { max_impulse: self.strength.max_force * h, max_correction, easing_speed: linear },
            Allowance {
                max_impulse: self.strength.max_torque * h,
                max_correction: max_turning,
                easing_speed: angular,
            },
        ]
    }
}

wide! {
    pub(super) struct JointBody<D: Solve, L> {
        pub inverse_mass: D::Vector<L>,
        pub inverse_inertia: D::Inertia<L>,
        pub arm: D::Vector<L>,
        pub first_arm: D::Vector<L>,
        /// The warm start repeats what was applied along the old rows. This turns it onto the new ones.
        pub spin_correction: D::Angular<L>,
    }
}

impl<D: Solve, L: Lanes> JointBody<D, L> {
    #[inline(always)]
    fn new(mass: &InverseMass<D, L>, anchor: D::Vector<L>) -> Self {
        let arm = anchor - mass.center;
        let (inverse_mass, inverse_inertia) = (mass.inverse, mass.inverse_inertia);
        Self { inverse_mass, inverse_inertia, arm, first_arm: arm, ..Self::default() }
    }

    /// Takes the inertia of the middle of the step. That of its start would feed a fast tumble.
    #[inline(always)]
    fn turn_inertia(&mut self, turn: D::Angular<L>) {
        if const { D::SPIN_AXES > 1 } {
            let (first, is_free) =
                (self.inverse_inertia, self.inverse_inertia.moments().least().greater(L::ZERO));
            self.inverse_inertia = Wide::choose(is_free, first.rotated(Rotation::from_turn(turn)), first);
        }
    }

    /// The inverse mass, or more for a small body on a long arm, which yields by turning.
    /// A slider's travel does not count, or bracing would come and go with a jolt.
    #[inline(always)]
    pub fn lightness(&self) -> L {
        self.inverse_mass.greatest().at_least(self.arm_inverse_mass_at(self.first_arm) * L::splat(0.5))
    }

    /// The velocity that an impulse adds.
    #[inline(always)]
    pub fn velocity_change(&self, impulse: &Wrench<D, L>) -> Twist<D, L> {
        Twist::new(self.inverse_mass.times(impulse.linear), self.inverse_inertia.apply(impulse.angular))
    }

    /// The part of `K` that comes from turning, `-[r]x I^-1 [r]x`, on average over the directions across the arm.
    #[inline(always)]
    pub fn arm_inverse_mass(&self) -> L {
        self.arm_inverse_mass_at(self.arm)
    }

    #[inline(always)]
    fn arm_inverse_mass_at(&self, arm: D::Vector<L>) -> L {
        let (across, mut sum) = (D::Inertia::<L>::of_point(arm), L::ZERO);
        for axis in 0..D::SPIN_AXES {
            sum += self.inverse_inertia.apply(across.apply(Vector::unit(axis))).axis(axis);
        }
        sum * L::splat(1.0 / (D::AXES - 1) as f32)
    }
}

wide! {
    pub(super) struct BodyPair<D: Solve, L> {
        pub ends: Ends<L>,
        pub sides: [JointBody<D, L>; 2],
        /// From anchor a to anchor b.
        pub gap: D::Vector<L>,
        first_gap: D::Vector<L>,
        pub rigid: Softness<L>,
        limit_scale: L,
        /// One if it joins a heavy body to one that is light at the anchor.
        pub uneven: L,
        /// The caps on the speeds at which linear and angular errors are corrected.
        pub max_correction: L,
        pub max_turning: L,
        /// The sum of the inverse masses, with a little slack.
        linear_inverse_mass: D::Vector<L>,
    }
}

impl<D: Solve, L: Lanes> BodyPair<D, L> {
    #[inline(always)]
    pub fn load(&mut self, records: &Records<'_, D>) -> Start<D, L> {
        let (context, entries, step) = (records.context, records.entries, records.context.step);
        let ends = per_lane::<L, _>(
            #[inline(always)]
            |lane| step.links[0].ends_of(entries[lane.min(entries.len() - 1)].item.index()),
        );
        let mut frames: [Pose<D, L>; 2] = records.gather(|joint| &joint.frames);
        let (mut bodies, immovable) = ([Frame::<D, L>::default(); 2], InverseMass::<D>::default());
        self.ends = Ends::new(entries, &context.velocities);
        let first_velocities = context.first_velocities.gather(&self.ends);
        for side in 0..2 {
            bodies[side] = step.bodies.frames.gather(
                #[inline(always)]
                |lane| ends[lane][side],
            );
            let mass: InverseMass<D, L> = Wide::gather(
                #[inline(always)]
                |lane| step.bodies.inverse_masses.get(ends[lane][side].index()).unwrap_or(&immovable),
            );
            let (rotation, local) = (bodies[side].rotation, frames[side]);
            frames[side] =
                Pose { position: rotation.rotate(local.position), rotation: rotation * local.rotation };
            self.sides[side] = JointBody::new(&mass, frames[side].position);
            self.sides[side].turn_inertia(first_velocities[side].angular * L::splat(0.5 * step.params.dt));
        }
        let heavier = self.sides[0].inverse_mass.greatest().at_most(self.sides[1].inverse_mass.greatest());
        let is_uneven =
            is_heavy_beside(heavier, self.sides[0].lightness().at_least(self.sides[1].lightness()));
        self.uneven = L::select(is_uneven & heavier.greater(L::ZERO), L::ONE, L::ZERO);
        self.linear_inverse_mass =
            self.sides[0].inverse_mass + self.sides[1].inverse_mass + self.point_slack();
        let strength: Strength<L> = records.gather(|joint| &joint.strength);
        self.first_gap = (bodies[0].offset_to(bodies[1]) - frames[0].position) + frames[1].position;
        self.gap = self.first_gap;
        self.rigid = Softness::rigid(&strength, context.timing);
        self.limit_scale = self.rigid.mass_scale;
        let max_corrections = max_corrections(strength.max_correction, context);
        [self.max_correction, self.max_turning] = max_corrections;
        Start { bodies, frames, strength, max_corrections, outcome: records.gather(|joint| &joint.outcome) }
    }

    #[inline(always)]
    pub fn phase(&self, correcting: bool, timing: &Timing) -> Phase<L> {
        let (rigid, limit_scale) =
            if correcting { (self.rigid, self.limit_scale) } else { (Softness::NONE, L::ONE) };
        Phase { correcting, inverse_h: L::splat(timing.inverse_h), rigid, limit_scale }
    }

    /// Moves the arms and the gap with the bodies. Returns how far each body has turned.
    #[inline(always)]
    pub fn follow(&mut self, delta_pose: &[Twist<D, L>; 2]) -> [D::Rotation<L>; 2] {
        let turns =
            [D::Rotation::from_turn(delta_pose[0].angular), D::Rotation::from_turn(delta_pose[1].angular)];
        let [a, b] = &mut self.sides;
        (a.arm, b.arm) = (turns[0].rotate(a.first_arm), turns[1].rotate(b.first_arm));
        let swung = (b.arm - b.first_arm) - (a.arm - a.first_arm);
        self.gap = self.first_gap + ((delta_pose[1].linear - delta_pose[0].linear) + swung);
        turns
    }

    /// How much farther apart the anchors are than at the start of the step.
    #[inline(always)]
    pub fn gap_growth(&self) -> L {
        self.gap.length() - self.first_gap.length()
    }

    /// Starts a substep by completing the warm start.
    #[inline(always)]
    pub fn begin_substep(&self, velocities: &mut [Twist<D, L>; 2]) {
        velocities[0].angular += self.sides[0].spin_correction;
        velocities[1].angular += self.sides[1].spin_correction;
    }

    /// The velocity of anchor b against anchor a.
    #[inline(always)]
    pub fn relative_velocity(&self, [a, b]: &[Twist<D, L>; 2]) -> D::Vector<L> {
        b.at(self.sides[1].arm) - a.at(self.sides[0].arm)
    }

    /// The Jacobian of that velocity's part in a direction.
    #[inline(always)]
    pub fn jacobian_along(&self, direction: D::Vector<L>) -> [Wrench<D, L>; 2] {
        [Wrench::along(-direction, self.sides[0].arm), Wrench::along(direction, self.sides[1].arm)]
    }

    /// Visits the rows that hold the anchors together.
    pub fn visit_point(&self, impulse: &mut D::Vector<L>, visit: LockVisitor<'_, D, L>) {
        *impulse += Vector::from_axes(|axis| {
            let jacobian = self.jacobian_along(Vector::unit(axis));
            visit(HeldRow::new(jacobian, self.gap.axis(axis), impulse.axis(axis)))
        });
    }

    /// The angular impulses about each centre of an impulse on anchor b and its opposite on anchor a.
    #[inline(always)]
    pub fn moments(&self, push: D::Vector<L>) -> [D::Angular<L>; 2] {
        [D::cross(push, self.sides[0].arm), D::cross(self.sides[1].arm, push)]
    }

    /// Applies `push` to body b and its opposite to body a, and to each its own moment.
    #[inline(always)]
    pub fn apply(&self, [a, b]: &mut [Twist<D, L>; 2], push: D::Vector<L>, moments: [D::Angular<L>; 2]) {
        a.linear -= self.sides[0].inverse_mass.times(push);
        b.linear += self.sides[1].inverse_mass.times(push);
        a.angular += self.sides[0].inverse_inertia.apply(moments[0]);
        b.angular += self.sides[1].inverse_inertia.apply(moments[1]);
    }

    /// Notes that the accumulated impulses now have other moments.
    #[inline(always)]
    pub fn correct_warm_start(&mut self, before: [D::Angular<L>; 2], after: [D::Angular<L>; 2]) {
        let [a, b] = &mut self.sides;
        a.spin_correction = a.inverse_inertia.apply(after[0] - before[0]);
        b.spin_correction = b.inverse_inertia.apply(after[1] - before[1]);
    }

    /// The mass at the anchors, softened on each axis by a compliance.
    #[inline(always)]
    pub fn point_mass(&self, compliance: Option<D::Vector<L>>) -> D::PointMass<L> {
        let [a, b] = &self.sides;
        let diagonal = if let Some(compliance) = compliance {
            self.linear_inverse_mass + compliance
        } else {
            self.linear_inverse_mass
        };
        D::point_mass(diagonal, [a.arm, b.arm], [a.inverse_inertia, b.inverse_inertia])
    }

    /// At least half of the greatest speed at which a unit impulse parts the anchors.
    #[inline(always)]
    pub fn max_inverse_effective_mass(&self) -> L {
        self.inverse_mass_sum() + self.sides[0].arm_inverse_mass() + self.sides[1].arm_inverse_mass()
    }

    /// The speed at which a unit impulse parts the centres of mass.
    #[inline(always)]
    pub fn inverse_mass_sum(&self) -> L {
        self.sides[0].inverse_mass.greatest() + self.sides[1].inverse_mass.greatest()
    }
}
