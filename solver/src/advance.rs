//! Moving bodies to the end of the step.

use rockslide_core::{Dim, Kernel, Lanes, MAX_WIDTH, Pose, Position, Rotation, Vector, Wide, record, tuning};

use crate::tuning::MIN_MOTION;
use crate::{Dynamics, Frame, InverseMass, Params, Solve, Twist, snapped};

record! {
    /// A body's pose in the world.
    pub struct Placement<D: Dim> {
        /// The body's origin.
        pub position: Position<D>,
        /// The body's orientation.
        pub rotation: D::Rotation<f32>,
    }
}

/// The same rows of each column that a step's delta poses change.
pub struct AdvanceChunk<'a, D: Solve> {
    /// How far each centre of mass moves, and how far the body turns.
    pub delta_pose: &'a [Twist<D>],
    /// The velocities after the step.
    pub velocities: &'a [Twist<D>],
    /// The settings of each body.
    pub dynamics: &'a [Dynamics<D>],
    /// The origins.
    pub positions: &'a mut [Position<D>],
    /// The poses in lane form.
    pub frames: &'a mut [Frame<D>],
    /// The masses in world axes.
    pub inverse_masses: &'a mut [InverseMass<D>],
    /// Receives the poses before the step.
    pub previous: &'a mut [Placement<D>],
    /// How long each body has been still.
    pub still_times: &'a mut [f32],
    /// Receives the chunk's rows of the bodies that would leave the world's range. They stay where they were.
    pub lost: &'a mut Vec<u32>,
}

impl<D: Solve> AdvanceChunk<'_, D> {
    pub(crate) fn run(self, params: &Params<D>) {
        params.simd.run(Advance { chunk: self, dt: params.dt });
    }
}

struct Advance<'a, D: Solve> {
    chunk: AdvanceChunk<'a, D>,
    dt: f32,
}

impl<D: Solve> Kernel for Advance<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { chunk, dt } = self;
        let mut moves = [Pose::<D>::default(); MAX_WIDTH];
        for start in (0..chunk.delta_pose.len()).step_by(L::WIDTH) {
            let delta_pose = Twist::<D, L>::load_records(&chunk.delta_pose[start..]);
            let velocity = Twist::<D, L>::load_records(&chunk.velocities[start..]);
            let dynamics = Dynamics::<D, L>::load_records(&chunk.dynamics[start..]);
            let before = Frame::<D, L>::load_records(&chunk.frames[start..]).rotation;
            let old_mass = InverseMass::<D, L>::load_records(&chunk.inverse_masses[start..]);

            let turned =
                snapped((D::Rotation::from_turn(delta_pose.angular) * before).normalized(), MIN_MOTION);
            let rotation =
                Wide::choose(delta_pose.angular.magnitudes().greatest().equal(L::ZERO), before, turned);
            let mass = dynamics.inverse_mass_at(rotation, old_mass.inverse);
            mass.store_records(&mut chunk.inverse_masses[start..]);
            // Overlap that is still being pushed out moves a body without giving it a velocity.
            let crept = delta_pose.greatest_within(dynamics.reach) * L::splat(0.5 / dt);
            let speed = crept.at_least(velocity.greatest_within(dynamics.reach));
            let still = L::bits(speed.less_eq(dynamics.sleep_speed));
            let sound = L::bits(speed.less(L::splat(f32::INFINITY)));
            let shift = delta_pose.linear - (mass.center - old_mass.center);
            Pose::<D, L> { position: shift, rotation }.store_records(&mut moves);

            for (lane, row) in (start..chunk.delta_pose.len().min(start + L::WIDTH)).enumerate() {
                let old = Placement { position: chunk.positions[row], rotation: chunk.frames[row].rotation };
                chunk.previous[row] = old;
                chunk.still_times[row] =
                    if still >> lane & 1 != 0 { chunk.still_times[row] + dt } else { 0.0 };
                let position = old.position.moved(moves[lane].position);
                if sound >> lane & 1 != 0
                    && (0..D::AXES).all(|axis| position.axis(axis).abs() <= tuning::MAX_POSITION)
                {
                    chunk.positions[row] = position;
                    chunk.frames[row] = Frame::new(position, moves[lane].rotation);
                } else {
                    chunk.lost.push(row as u32);
                }
            }
        }
    }
}
