//! The force between one tyre and the ground.
//!
//! While it grips, a wheel turns as the ground makes it and passes on all of its drive and brake. Once that
//! would take more than the friction circle holds, the rest goes into its own spin.

use rockslide_core::Lanes;

/// Newton's method finds the force on the friction circle to a thousandth in this many rounds.
const CIRCLE_ROUNDS: usize = 3;

/// A wheel through one step. Torques and spins are given as forces and speeds at its rim.
#[derive(Clone, Copy, Default)]
pub(super) struct Rim {
    /// The force ahead that leaves it rolling without slip, if it is not braked.
    pub drive: f32,
    /// The most that its brake holds.
    pub brake: f32,
    /// The speed that it gains in the step for a unit of force.
    pub give: f32,
}

/// One direction along the ground.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    /// The force so far.
    pub force: f32,
    /// The speed of the hub over the ground at the end of the step, with that force.
    pub speed: f32,
    /// The speed that a unit of force adds.
    pub give: f32,
    /// The force that would leave no speed.
    pub stop: f32,
}

impl Rim {
    /// Its speed at the end of the step. The brake stops it, and never turns it back.
    pub fn speed(self, ahead: Slide) -> f32 {
        let (unbraked, braked) =
            (ahead.speed + (self.drive - ahead.force) * self.give, self.brake * self.give);
        unbraked - unbraked.within(-braked, braked)
    }

    /// The forces ahead and to the side, and whether the tyre grips.
    #[inline]
    pub fn forces(self, ahead: Slide, side: Slide, grip: f32) -> ([f32; 2], bool) {
        let stop = ahead.stop;
        let wish = [stop.within(self.drive - self.brake, self.drive + self.brake), side.stop];
        if wish[0] * wish[0] + wish[1] * wish[1] <= grip * grip {
            return (wish, true);
        }
        // A locked wheel slides as the chassis does. One that turns makes way far more easily.
        let (wish, give) = match self.speed(ahead) {
            0.0 => ([stop, wish[1]], [ahead.give, side.give]),
            speed => {
                ([self.drive - self.brake.copysign(speed), wish[1]], [self.give + ahead.give, side.give])
            }
        };
        (onto_circle(wish, give, grip), false)
    }
}

/// The force within the circle that opposes the slip that it leaves: `wish / (1 + k / give)` on each axis.
fn onto_circle(wish: [f32; 2], give: [f32; 2], radius: f32) -> [f32; 2] {
    let (wish, give, radius) = (wish.map(f64::from), give.map(f64::from), f64::from(radius));
    let (mut k, mut force) = (0.0, wish);
    let length_of = |force: [f64; 2]| (force[0] * force[0] + force[1] * force[1]).sqrt();
    for _ in 0..CIRCLE_ROUNDS {
        let length = length_of(force);
        if length <= radius || radius <= 0.0 {
            break;
        }
        let slope = force[0] * force[0] / (give[0] + k) + force[1] * force[1] / (give[1] + k);
        k += (length / radius - 1.0) * length * length / slope;
        force = [0, 1].map(|axis| wish[axis] * give[axis] / (give[axis] + k));
    }
    let length = length_of(force);
    force.map(|part| if length > radius { part * radius / length } else { part } as f32)
}
