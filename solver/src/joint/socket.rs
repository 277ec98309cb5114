//! Joints that share a point and restrain the turning about it: hinges, balls and welds.
//!
//! The point's rows and the angular ones are one block, with the inverse effective mass
//!
//! ```text
//! | K   B |    K: that of the point alone; see `point`
//! | Bt  A |    A = IA^-1 + IB^-1,  B = -[rA]x IA^-1 - [rB]x IB^-1
//! ```
//!
//! The point is eliminated. An angular impulse `t` then comes with the impulse `-K^-1 B t` that keeps the point
//! together, and changes the spin by `W t`, where `W = A - Bt K^-1 B` is the Schur complement.
//!
//! The block is also softened as one. So the impulse scale acts only on the part of the point's impulse that comes
//! with no torque, and the angular rows leave out the spin, `yielded`, that the soft point left behind. Rows that
//! were each soft alone would let a small body on a long arm sag, and a welded beam swing ever higher.

use rockslide_core::{Dim, Inertia, Lanes, MAX_WIDTH, Rotation, Vector, Wide, wide};

use super::axis::{Allowance, Limit};
use super::drive::{Drive, Phase, has_reserve};
use super::geometry::twist_axis;
use super::pair::{BodyPair, Records, control_of};
use super::passes::{HeldRow, JointBlock, LockVisitor, Results, take};
use super::{Control, Controls, Efforts, Outcome, Winding};
use crate::group::{Context, Timing};
use crate::softness::Softness;
use crate::tuning::MIN_PIVOT_SHARE;
use crate::{Solve, Twist, Wrench};

/// Takes a limit and the spin that changes its angle.
pub(super) type LimitVisitor<'a, D, L> = &'a mut dyn FnMut(&mut Limit<L>, <D as Dim>::Angular<L>);

wide! {
    /// The turning of frame b in frame a. Everything angular is in the axes of frame a.
    pub(super) struct Turning<D: Solve, L> {
        pub relative: D::Rotation<L>,
        /// `W`: the spin that an angular impulse adds while the point holds.
        pub inverse_effective_mass: D::Inertia<L>,
        /// The twist at the start of the step, plus an estimate of its change.
        pub winding: Winding<L>,
    }
}

/// What the angular rows read at the start of a step.
pub(super) struct TurnStart<D: Solve, L: Lanes> {
    /// Of the angular axes.
    pub controls: [Control<L>; 3],
    pub allowance: Allowance<L>,
    /// Of the locks and limits, the motors and the springs.
    pub impulses: [D::Angular<L>; 3],
}

/// The angular rows of one kernel.
pub(super) trait Turn<D: Solve, L: Lanes>: Wide<L> {
    /// Whether the point may be sprung or driven.
    const SOFT_POINT: bool = false;
    /// The first angular axis whose control it reads.
    const FIRST_CONTROL: usize = 0;

    fn new(start: &TurnStart<D, L>, timing: &Timing) -> Self;
    /// Finds the rows' directions, masses and errors, and corrects the winding if it cares for it.
    fn update_jacobians(&mut self, turning: &mut Turning<D, L>);
    /// Sets up the springs, after the first `update_jacobians`.
    fn tune(&mut self, start: &TurnStart<D, L>, turning: &Turning<D, L>, timing: &Timing);
    /// The sum of the accumulated impulses.
    fn torque(&self) -> D::Angular<L>;
    /// Returns the change of `torque`.
    fn solve(
        &mut self,
        spin: D::Angular<L>,
        yielded: D::Angular<L>,
        turning: &Turning<D, L>,
        cap: L,
        phase: &Phase<L>,
    ) -> D::Angular<L>;
    /// Its locked axes, if any lane has some.
    fn locks(&mut self) -> Option<Locks<'_, D::Angular<L>>> {
        None
    }
    fn visit_limits(&mut self, _: LimitVisitor<D, L>) {}
    /// The impulses as in [`TurnStart`], and whether a limit is still far off.
    fn results(&self, rigid: &Softness<L>) -> ([D::Angular<L>; 3], L::Mask);
}

wide! {
    pub(super) struct Socket<D: Solve, L> {
        pair: BodyPair<D, L>,
        slack: Wrench<D, L>,
        first_frames: [D::Rotation<L>; 2],
        first_winding: Winding<L>,
        /// Frame a in world axes.
        frame: D::Rotation<L>,
        turning: Turning<D, L>,
        /// `K^-1 B`, by the axes of frame a.
        levers: D::Levers<L>,
        effective_mass: D::PointMass<L>,
        pull: Drive<L>,
        impulse: D::Vector<L>,
        bias: D::Vector<L>,
        /// The velocity that a driven point seeks, in frame a.
        velocity: D::Vector<L>,
        total: Wrench<D, L>,
        easing: L,
    }
}

pub(super) struct Socketed<'a, D: Solve, L: Lanes, T> {
    socket: &'a mut Socket<D, L>,
    turn: &'a mut T,
}

impl<D: Solve, L: Lanes, T: Turn<D, L>> Socketed<'_, D, L, T> {
    /// Not inlined, so that the two passes that need it share one copy.
    #[inline(never)]
    fn update_jacobians(&mut self, delta_pose: &[Twist<D, L>; 2]) {
        let Self { socket, turn } = self;
        L::enter(
            #[inline(always)]
            || {
                let turns = socket.pair.follow(delta_pose);
                if T::SOFT_POINT {
                    // The anchors may be far apart. Acting at one point keeps the angular momentum.
                    let arm = &mut socket.pair.sides[0].arm;
                    *arm = Wide::choose(socket.pull.is_rigid(), *arm, *arm + socket.pair.gap);
                }
                socket.frame = turns[0] * socket.first_frames[0];
                let turned = socket
                    .frame
                    .rotate_spin(twist_axis::<D, L>())
                    .dot(delta_pose[1].angular - delta_pose[0].angular);
                socket.turning.relative = socket.frame.inverse() * (turns[1] * socket.first_frames[1]);
                socket.turning.winding = socket.first_winding.plus(turned);
                socket.eliminate_point();
                turn.update_jacobians(&mut socket.turning);
            },
        );
    }

    #[inline(always)]
    fn moments(&self) -> [D::Angular<L>; 2] {
        self.socket.moments(self.socket.impulse, self.turn.torque())
    }

    #[inline(always)]
    fn prepare_soft_point(&mut self, controls: &[&Controls<D>; MAX_WIDTH], timing: &Timing) {
        let socket = &mut *self.socket;
        let mut linear = [Control::<L>::default(); 3];
        for (axis, control) in linear.iter_mut().enumerate().take(D::AXES) {
            *control = control_of(controls, axis);
        }
        socket.velocity = Vector::from_axes(
            #[inline(always)]
            |axis| linear[axis].speed,
        );
        let (central, inverse_effective_mass) =
            (socket.pair.inverse_mass_sum(), socket.pair.max_inverse_effective_mass());
        linear[0].spring = linear[0].spring.for_mass(central.inverse_or_zero());
        socket.pull = Drive::first_of(&linear[0], socket.pull.max_impulse, inverse_effective_mass, timing);
    }
}

impl<D: Solve, L: Lanes> Socket<D, L> {
    #[inline(always)]
    fn eliminate_point(&mut self) {
        let compliance = D::Vector::<L>::uniform(self.pull.softness.compliance);
        self.effective_mass = self.pair.point_mass(Some(compliance));
        let has_slack = L::any(self.slack.linear.greatest().greater(L::ZERO));
        let slack_mass = if has_slack {
            self.pair.point_mass(Some(compliance + self.slack.linear))
        } else {
            self.effective_mass
        };
        let holds = self.pull.is_rigid() & has_reserve(self.impulse, self.pull.max_impulse);
        let [a, b] = &self.pair.sides;
        let (mut axes, mut spins) = ([D::Angular::<L>::zero(); 3], [D::Angular::<L>::zero(); 3]);
        let mut couplings = [D::Vector::<L>::zero(); 3];
        for (axis, lever) in self.levers.as_mut().iter_mut().enumerate() {
            axes[axis] = self.frame.rotate_spin(Vector::unit(axis));
            let (of_a, of_b) = (a.inverse_inertia.apply(axes[axis]), b.inverse_inertia.apply(axes[axis]));
            spins[axis] = of_a + of_b + self.slack.angular.times(axes[axis]);
            couplings[axis] = D::swing(of_a, a.arm) + D::swing(of_b, b.arm);
            *lever = Wide::choose(holds, D::point_impulse(&slack_mass, couplings[axis]), Vector::zero());
        }
        let levers = self.levers.as_ref();
        self.turning.inverse_effective_mass = D::inertia_from(
            #[inline(always)]
            |row, column| {
                let free = axes[row].dot(spins[column]);
                let held = free - couplings[row].dot(levers[column]);
                if row == column { held.at_least(L::ZERO) + free * L::splat(MIN_PIVOT_SHARE) } else { held }
            },
        );
    }

    /// The impulse that keeps the point together under a torque.
    #[inline(always)]
    fn push_with(&self, torque: D::Angular<L>) -> D::Vector<L> {
        let mut push = D::Vector::<L>::zero();
        for (axis, &lever) in self.levers.as_ref().iter().enumerate() {
            push -= lever * torque.axis(axis);
        }
        push
    }

    #[inline(always)]
    fn moments(&self, push: D::Vector<L>, torque: D::Angular<L>) -> [D::Angular<L>; 2] {
        let ([on_a, on_b], torque) = (self.pair.moments(push), self.frame.rotate_spin(torque));
        [on_a - torque, on_b + torque]
    }
}

impl<'a, D: Solve, L: Lanes, T: Turn<D, L>> JointBlock<'a, D, L> for Socketed<'a, D, L, T> {
    type Layout = ();

    fn words((): ()) -> usize {
        Socket::<D, L>::LEN + T::LEN
    }

    #[inline(always)]
    fn view(mut registers: &'a mut [L], (): ()) -> Self {
        Self { socket: take(&mut registers), turn: take(&mut registers) }
    }

    #[inline(always)]
    fn pair(&mut self) -> &mut BodyPair<D, L> {
        &mut self.socket.pair
    }

    #[inline(always)]
    fn prepare(&mut self, records: &Records<'_, D>) {
        let (socket, timing) = (&mut *self.socket, records.context.timing);
        let (start, h) = (socket.pair.load(records), L::splat(timing.h));
        socket.slack = socket.pair.slack();
        let efforts: Efforts<D, L> = records.gather(|joint| &joint.efforts);
        let ([linear, allowance], controls) =
            (start.allowances(&efforts, records.context), records.controls::<L>());
        socket.first_frames = [start.frames[0].rotation, start.frames[1].rotation];
        socket.first_winding = start.outcome.winding;
        socket.pull = Drive::lock(linear.max_impulse);
        socket.impulse = start.outcome.hold.linear * h;
        socket.total = Wrench::default();
        socket.easing = efforts.easing;
        if T::SOFT_POINT {
            self.prepare_soft_point(&controls, timing);
        }

        let impulses =
            [start.outcome.hold.angular * h, efforts.motor.angular * h, efforts.spring.angular * h];
        let mut start = TurnStart { controls: [Control::default(); 3], allowance, impulses };
        for axis in T::FIRST_CONTROL..D::SPIN_AXES {
            start.controls[axis] = control_of(&controls, D::AXES + axis);
        }
        *self.turn = T::new(&start, timing);
        self.update_jacobians(&[Twist::default(); 2]);
        self.socket.first_winding = self.socket.turning.winding;
        self.turn.tune(&start, &self.socket.turning, timing);
    }

    #[inline(always)]
    fn warm_start(&self, velocities: &mut [Twist<D, L>; 2]) {
        self.socket.pair.apply(velocities, self.socket.impulse, self.moments());
    }

    #[inline(always)]
    fn begin_substep(&mut self, velocities: &mut [Twist<D, L>; 2]) {
        self.socket.pair.begin_substep(velocities);
    }

    #[inline(always)]
    fn follow(&mut self, delta_pose: &[Twist<D, L>; 2]) {
        let before = self.moments();
        self.update_jacobians(delta_pose);
        let after = self.moments();
        self.socket.pair.correct_warm_start(before, after);
    }

    #[inline(always)]
    fn solve(&mut self, velocities: &mut [Twist<D, L>; 2], phase: &Phase<L>) {
        let socket = &mut *self.socket;
        let (pair, mass) = (&socket.pair, &socket.effective_mass);
        socket.pull.update_bias(&mut socket.bias, pair.gap, pair.max_correction, phase);
        let mut speed = pair.relative_velocity(velocities) + socket.bias;
        let (mut is_spent, mut least_mass) = (L::ZERO.less(L::ZERO), L::ZERO);
        if T::SOFT_POINT {
            speed -= socket.frame.rotate(socket.velocity);
            // At its cap it pulls straight against the error. The true mass would bend that, and feed a swing.
            is_spent = !has_reserve(socket.impulse, socket.pull.max_impulse);
            if L::any(is_spent) {
                least_mass =
                    (pair.max_inverse_effective_mass() + socket.pull.softness.compliance).inverse_or_zero();
            }
        }
        let mut push = socket.pull.solve(
            &mut socket.impulse,
            speed,
            #[inline(always)]
            |speed| Wide::choose(is_spent, speed * least_mass, D::point_impulse(mass, speed)),
            phase,
        );
        if phase.correcting {
            let spared = socket.push_with(self.turn.torque()) * phase.impulse_scale();
            (socket.impulse, push) = (socket.impulse + spared, push + spared);
        }
        pair.apply(velocities, push, pair.moments(push));

        let mut yielded = D::Angular::<L>::zero();
        if phase.correcting {
            let (left, levers) = (pair.relative_velocity(velocities) + socket.bias, socket.levers.as_ref());
            yielded = Vector::from_axes(
                #[inline(always)]
                |axis| levers[axis].dot(left),
            );
        }
        let spin = socket.frame.inverse().rotate_spin(velocities[1].angular - velocities[0].angular);
        let torque = self.turn.solve(spin, yielded, &socket.turning, pair.max_turning, phase);
        let mut push = socket.push_with(torque);
        // Added as it is, not as a difference of totals, whose rounding a long arm would magnify.
        let wanted = socket.impulse + push;
        socket.impulse = wanted.capped(socket.pull.max_impulse);
        push += socket.impulse - wanted;
        pair.apply(velocities, push, socket.moments(push, torque));
    }

    #[inline(always)]
    fn add_to_load(&mut self, weight: L) {
        let (linear, angular) = (self.socket.impulse, self.socket.frame.rotate_spin(self.turn.torque()));
        self.socket.total.add(Wrench { linear, angular }.scaled(weight));
    }

    fn visit_locks(&mut self, visit: LockVisitor<'_, D, L>) {
        let socket = &mut *self.socket;
        if L::any(socket.pull.is_rigid()) {
            socket.pair.visit_point(&mut socket.impulse, visit);
        }
        let about = |spin: D::Angular<L>| {
            let axis = socket.frame.rotate_spin(spin);
            [Wrench::about(-axis), Wrench::about(axis)]
        };
        if let Some((axes, error, impulse)) = self.turn.locks() {
            *impulse += Vector::from_axes(|index| {
                let lock = HeldRow::new(about(Vector::unit(index)), error.axis(index), impulse.axis(index));
                if index < axes { visit(lock) } else { L::ZERO }
            });
        }
        self.turn.visit_limits(&mut |limit, spin| limit.visit(about(spin), &socket.pair.rigid, visit));
    }

    #[inline(always)]
    fn results(&self, _: &Context<'_, D>) -> Results<D, L> {
        let (socket, linear) = (&*self.socket, Vector::zero());
        let ([hold, motor, spring], far_outside) = self.turn.results(&socket.pair.rigid);
        let hold = Wrench { linear: socket.impulse, angular: hold };
        let efforts = Efforts {
            motor: Wrench { linear, angular: motor },
            spring: Wrench { linear, angular: spring },
            easing: L::select(far_outside, socket.easing, L::ZERO),
        };
        let outcome = Outcome { load: socket.total, winding: socket.turning.winding, hold };
        Results { outcome, efforts: Some(efforts), linkage: None }
    }
}

/// How many of the first axes any lane locks, with their errors and impulses.
pub(super) type Locks<'a, A> = (usize, A, &'a mut A);
