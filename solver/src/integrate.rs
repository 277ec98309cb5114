//! The passes over a group's bodies: forces, damping and caps, and the sum of their motion.

use std::f32::consts::FRAC_PI_4;

use rockslide_core::{Inertia, Lanes, Rotation, Vector, Wide, per_lane, set_bits, tuning, wide};

use crate::access::Shared;
use crate::group::Timing;
use crate::solver::Step;
use crate::{Dynamics, Frame, Mass, Solve, Twist, Wrench};

wide! {
    /// What the substeps need of `WIDTH` bodies.
    pub(crate) struct Motion<D: Solve, L> {
        /// The velocity before this substep's constraints acted.
        unconstrained: Wrench<D, L>,
        /// The velocity that gravity and loads add each substep.
        gain: Wrench<D, L>,
        linear_keep: L,
        angular_keep: L,
        max_speed: L,
        max_spin: L,
    }
}

/// Some consecutive members of a group, with their rows. The rows are padded to whole blocks.
pub(crate) struct Chunk<'a, D: Solve, L: Lanes> {
    /// The members' rows in the world's awake columns.
    pub members: &'a [u32],
    /// How many of the first members are dynamic.
    pub dynamic: usize,
    pub motions: &'a mut [Motion<D, L>],
    pub velocities: &'a mut [Twist<D>],
    pub travel: &'a mut [Twist<D>],
    pub first_velocities: &'a mut [Twist<D>],
    /// Empty if no contact may bounce.
    pub gains: &'a mut [Twist<D>],
}

/// The world's rows for one block. Padding lanes repeat the last one.
#[inline(always)]
fn rows_of<L: Lanes>(members: &[u32]) -> [usize; rockslide_core::MAX_WIDTH] {
    per_lane::<L, _>(
        #[inline(always)]
        |lane| members[lane.min(members.len() - 1)] as usize,
    )
}

#[inline(always)]
fn gather<L: Lanes, W: Wide<L>>(column: &[W::Scalar], rows: &[usize]) -> W {
    W::gather(
        #[inline(always)]
        |lane| &column[rows[lane]],
    )
}

/// One in each of the first `count` lanes.
#[inline(always)]
fn first_lanes<L: Lanes>(count: usize) -> L::Mask {
    const NUMBERS: [f32; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
    L::load(&NUMBERS).less(L::splat(count as f32))
}

/// An acceleration, less its parts on axes where the body does not yield.
#[inline(always)]
fn on_free_axes<D: Solve, L: Lanes>(acceleration: D::Vector<L>, mass: &Mass<D, L>) -> D::Vector<L> {
    acceleration.zip(
        mass.inverse,
        #[inline(always)]
        |value, inverse| L::select(inverse.greater(L::ZERO), value, L::ZERO),
    )
}

/// A [`Motion`] keeps its twists without their padding.
#[inline(always)]
fn padded<D: Solve, L: Lanes>(Wrench { linear, angular }: Wrench<D, L>) -> Twist<D, L> {
    Twist::new(linear, angular)
}

/// Keeps a sum of huge forces small enough to square.
#[inline(always)]
fn bounded<L: Lanes, V: Vector<L>>(change: V) -> V {
    let limit = V::uniform(L::splat(1e4 * tuning::MAX_SPEED));
    change.upper(-limit).lower(limit)
}

impl<D: Solve, L: Lanes> Motion<D, L> {
    #[inline(always)]
    fn capped(&self, velocity: Twist<D, L>) -> Twist<D, L> {
        Twist::new(velocity.linear.capped(self.max_speed), velocity.angular.capped(self.max_spin))
    }

    /// The velocity after one substep of forces and damping.
    #[inline(always)]
    fn accelerate(&mut self, velocity: Twist<D, L>, gain: Twist<D, L>) -> Twist<D, L> {
        let free = velocity.plus(gain);
        let free = self.capped(Twist::new(free.linear * self.linear_keep, free.angular * self.angular_keep));
        self.unconstrained = Wrench { linear: free.linear, angular: free.angular };
        free
    }
}

impl<D: Solve, L: Lanes> Chunk<'_, D, L> {
    /// Reads the bodies, and accelerates them for the first substep.
    #[inline(always)]
    pub fn load(self, step: &Step<'_, D>, timing: &Timing) {
        let (params, bodies, h) = (step.params, &step.bodies, L::splat(timing.h));
        for (block, (members, motion)) in self.members.chunks(L::WIDTH).zip(self.motions).enumerate() {
            let (start, rows) = (block * L::WIDTH, rows_of::<L>(members));
            let dynamic = first_lanes::<L>(self.dynamic.saturating_sub(start));
            let dynamics: Dynamics<D, L> = gather(bodies.dynamics, &rows);
            let mass: Mass<D, L> = gather(bodies.masses, &rows);
            let mut velocity = Twist::<D, L>::gather(
                #[inline(always)]
                |lane| step.velocities.get(rows[lane]),
            );
            velocity.store_records(&mut self.first_velocities[start..]);
            let frame: Frame<D, L> = gather(bodies.frames.awake, &rows);
            velocity.angular = precess(velocity.angular, frame.rotation, &dynamics, params.dt);

            let gravity = D::Vector::<L>::broadcast(params.gravity) * dynamics.gravity_scale;
            let mut acceleration = Twist::<D, L>::new(on_free_axes(gravity, &mass), Vector::zero());
            if !bodies.loads.is_empty() {
                let load: Twist<D, L> = gather(bodies.loads, &rows);
                acceleration.linear += mass.inverse.times(load.linear);
                acceleration.angular = mass.inverse_inertia.apply(load.angular);
            }
            let keep = |own: L, world: f32| {
                L::select(dynamic, L::ONE / (L::ONE + h * (own + L::splat(world))), L::ONE)
            };
            let usual_spin = L::splat(FRAC_PI_4 * timing.inverse_h).at_most(L::splat(tuning::MAX_SPEED));
            *motion = Motion {
                unconstrained: Wrench::default(),
                gain: Wrench {
                    linear: bounded(acceleration.linear * h),
                    angular: bounded(acceleration.angular * h),
                },
                linear_keep: keep(dynamics.linear_damping, params.linear_damping),
                angular_keep: keep(dynamics.angular_damping, params.angular_damping),
                max_speed: dynamics.max_speed.at_most(L::splat(params.max_speed)),
                max_spin: L::select(dynamics.max_spin.less(L::ZERO), usual_spin, dynamics.max_spin),
            };
            let gain = with_fields(padded(motion.gain), members, Vector::zero(), step, timing);
            if !self.gains.is_empty() {
                gain.store_records(&mut self.gains[start..]);
            }
            motion.accelerate(velocity, gain).store_records(&mut self.velocities[start..]);
        }
        self.travel.fill(Twist::default());
    }

    /// Starts a later substep. The constraints keep their directions through the step, so what they did to
    /// a body in the last substep is exactly their warm start, and no pass over them is needed to apply it.
    #[inline(always)]
    pub fn accelerate(self, step: &Step<'_, D>, timing: &Timing) {
        for (block, (members, motion)) in self.members.chunks(L::WIDTH).zip(self.motions).enumerate() {
            let start = block * L::WIDTH;
            let rows = &mut self.velocities[start..start + L::WIDTH];
            let velocity = Twist::<D, L>::load_records(rows);
            let warm_start = velocity.minus(padded(motion.unconstrained));
            let mut gain = padded(motion.gain);
            if !step.fields.is_empty() {
                let travel = Twist::<D, L>::load_records(&self.travel[start..]);
                gain = with_fields(gain, members, travel.linear, step, timing);
            }
            motion.accelerate(velocity, gain).plus(warm_start).store_records(rows);
        }
    }

    /// Moves the bodies through one substep.
    #[inline(always)]
    pub fn drift(self, timing: &Timing) {
        let speeds: &[f32] = bytemuck::cast_slice(self.velocities);
        let travel: &mut [f32] = bytemuck::cast_slice_mut(self.travel);
        for (travel, speed) in travel.chunks_exact_mut(L::WIDTH).zip(speeds.chunks_exact(L::WIDTH)) {
            (L::load(travel) + L::load(speed) * L::splat(timing.h)).store(travel);
        }
    }

    /// Writes the velocities and the travel back, and lists the bodies that need a continuous check.
    #[inline(always)]
    pub fn finish(self, step: &Step<'_, D>, fast: &mut Vec<u32>) {
        for (block, (members, motion)) in self.members.chunks(L::WIDTH).zip(self.motions).enumerate() {
            let (start, rows) = (block * L::WIDTH, rows_of::<L>(members));
            let dynamics: Dynamics<D, L> = gather(step.bodies.dynamics, &rows);
            let travel = Twist::<D, L>::load_records(&self.travel[start..]);
            let mut velocity = motion.capped(Twist::load_records(&self.velocities[start..]));
            let frame: Frame<D, L> = gather(step.bodies.frames.awake, &rows);
            let rotation = D::Rotation::from_turn(travel.angular) * frame.rotation;
            velocity.angular = precess(velocity.angular, rotation, &dynamics, step.params.dt);

            Shared::scatter(&velocity, 0, members.len(), |lane| (&step.velocities, rows[lane]));
            Shared::scatter(&travel, 0, members.len(), |lane| (&step.travel, rows[lane]));
            let is_fast = travel.greatest_within(dynamics.reach).greater(dynamics.safe_travel);
            fast.extend(set_bits(L::bits(is_fast)).filter_map(|lane| members.get(lane)));
        }
    }
}

/// Half a step of gyroscopic motion. One half goes before the substeps and one after, to second order.
#[inline(always)]
fn precess<D: Solve, L: Lanes>(
    spin: D::Angular<L>,
    rotation: D::Rotation<L>,
    dynamics: &Dynamics<D, L>,
    dt: f32,
) -> D::Angular<L> {
    let free = dynamics.free_spin.least().at_most(dynamics.local_inertia.moments().least()).greater(L::ZERO);
    D::precess(spin, rotation, dynamics.local_inertia, L::splat(0.5 * dt), free)
}

/// Adds what the force fields give bodies that have travelled this far.
#[inline(always)]
fn with_fields<D: Solve, L: Lanes>(
    gain: Twist<D, L>,
    members: &[u32],
    travel: D::Vector<L>,
    step: &Step<'_, D>,
    timing: &Timing,
) -> Twist<D, L> {
    if step.fields.is_empty() {
        return gain;
    }
    let (bodies, rows) = (&step.bodies, rows_of::<L>(members));
    let frame: Frame<D, L> = gather(bodies.frames.awake, &rows);
    let mass: Mass<D, L> = gather(bodies.masses, &rows);
    let mut acceleration = D::Vector::<L>::zero();
    for field in step.fields {
        let center = Frame::<D, L>::broadcast(Frame::new(field.center, Rotation::IDENTITY));
        let felt =
            per_lane::<L, _>(|lane| f32::from(u8::from(bodies.layers[rows[lane]] & field.layers != 0)));
        let offset = frame.offset_to(center) - mass.center - travel;
        acceleration += field.acceleration(offset, step.params.slop) * L::load(&felt);
    }
    Twist::new(bounded(gain.linear + on_free_axes(acceleration, &mass) * L::splat(timing.h)), gain.angular)
}
