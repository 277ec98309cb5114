//! What walls are fixed to.
//!
//! A *mover* stands for a rigid body or a particle of a soft one, and moves in the fluid's substeps. A light one would
//! be shaken apart by the stiff pressure of all the particles on it, so that pressure is implicit in its velocity.

use rockslide_core::{Dim, Inertia, Lanes, Pose, Position, Rotation, Vector, record};

use crate::tuning::HALF_BULK;
use crate::walls::{Buoy, Seat};

record! {
    /// A velocity with a spin, or an impulse with an angular impulse.
    pub struct Spatial<D: Dim> {
        /// The part at the centre of mass.
        pub linear: D::Vector<f32>,
        /// The part about it.
        pub angular: D::Angular<f32>,
    }
}

impl<D: Dim> Spatial<D> {
    /// The number of its components.
    const LEN: usize = D::AXES + D::SPIN_AXES;

    /// An impulse at the end of an arm.
    #[inline]
    pub fn along(linear: D::Vector<f32>, arm: D::Vector<f32>) -> Self {
        Self { linear, angular: D::cross(arm, linear) }
    }

    /// The velocity at the end of an arm.
    #[inline]
    pub fn at(self, arm: D::Vector<f32>) -> D::Vector<f32> {
        self.linear + D::swing(self.angular, arm)
    }

    /// The sum.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }

    /// Both parts times a factor.
    #[inline]
    pub fn scaled(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }

    /// A bound on the speed of any point within a distance of the centre.
    #[inline]
    pub fn greatest_within(self, reach: f32) -> f32 {
        self.linear.length() + self.angular.length() * reach
    }

    #[inline]
    fn component(&self, index: usize) -> f32 {
        if index < D::AXES { self.linear.axis(index) } else { self.angular.axis(index - D::AXES) }
    }
}

/// A body as the fluid sees it.
#[derive(Clone, Copy, Debug)]
pub struct Mover<D: Dim> {
    /// Its centre of mass at the start of the step.
    pub center: Position<D>,
    /// How far that has moved since.
    pub shift: D::Vector<f32>,
    /// How it has turned since.
    pub turn: D::Rotation<f32>,
    /// How it moves.
    pub velocity: Spatial<D>,
    /// What all but the fluid do to it.
    pub acceleration: Spatial<D>,
    /// Whether the fluid can push it.
    pub yields: bool,
    /// For each axis.
    pub inverse_mass: D::Vector<f32>,
    /// In the world's axes.
    pub inverse_inertia: D::Inertia<f32>,
    /// The impulse that it has been given and has yet to answer.
    pub(crate) pending: Spatial<D>,
    /// The sum of the changes that the fluid has made to its velocity.
    pub pushed: Spatial<D>,
    /// Whether a particle has pressed on it.
    pub is_touched: bool,
    /// No point of it is farther from its centre.
    pub reach: f32,
    /// How it floats, if it is convex and yields.
    pub buoy: Option<Buoy<D>>,
    /// What such a body lies on.
    pub seat: Option<Seat<D>>,
    /// What its body has more of velocity. It gains that in the next substep, as far as its particles let it.
    pub correction: Spatial<D>,
    /// From its body to where it is put.
    pub lead: Spatial<D>,
    /// The way that it has yet to go for that.
    pub(crate) gap: Spatial<D>,
    /// The change of its velocity in this substep.
    pub(crate) change: Spatial<D>,
    /// `A`, column by column: the impulse that its particles withhold for each unit of that change.
    resistance: [Spatial<D>; 6],
    is_resisted: bool,
}

impl<D: Dim> Mover<D> {
    /// One that keeps its velocity.
    pub fn new(center: Position<D>, velocity: Spatial<D>) -> Self {
        Self {
            center,
            shift: Vector::zero(),
            turn: Rotation::IDENTITY,
            velocity,
            acceleration: Spatial::default(),
            yields: false,
            inverse_mass: Vector::zero(),
            inverse_inertia: Inertia::from_moments(Vector::zero()),
            pending: Spatial::default(),
            pushed: Spatial::default(),
            is_touched: false,
            reach: 0.0,
            buoy: None,
            seat: None,
            gap: Spatial::default(),
            correction: Spatial::default(),
            lead: Spatial::default(),
            change: Spatial::default(),
            resistance: Default::default(),
            is_resisted: false,
        }
    }

    /// Tells it where its body has got to in this step. It keeps a share of its lead, but no more than a distance.
    /// Then [realign](crate::Pool::realign) the pool.
    pub fn observe(&mut self, shift: D::Vector<f32>, turn: D::Rotation<f32>, [kept, most]: [f32; 2]) {
        let lead = Spatial::<D> { linear: self.shift - shift, angular: (self.turn * turn.inverse()).turn() };
        let kept = if self.yields {
            kept.at_most(most * lead.greatest_within(self.reach).inverse_or_zero())
        } else {
            0.0
        };
        (self.lead, self.gap) = (lead.scaled(kept), lead.scaled(kept - 1.0));
    }

    /// Where its centre is now, and how it has turned.
    #[inline]
    pub(crate) fn pose_from(&self, origin: Position<D>) -> Pose<D> {
        Pose { position: (self.center - origin) + self.shift, rotation: self.turn }
    }

    /// The share of a whole wall that it is to particles of some spacing.
    #[inline]
    pub(crate) fn bulk(&self, spacing: f32) -> f32 {
        // A large one would lack less than a hundredth.
        if !self.yields || self.reach == 0.0 || self.reach > 4.0 * spacing {
            return 1.0;
        }
        let power = |length: f32| (1..D::AXES).fold(length, |power, _| power * length);
        // Of unknown volume, it is between a cube and a ball. A plank is as much of a wall as its breadth makes it.
        let volume =
            self.buoy.map_or(2.5 * power(self.reach), |buoy| buoy.volume.at_least(power(self.reach)));
        volume / (volume + HALF_BULK * power(spacing))
    }

    /// No point of it is faster for some time, unless the fluid pushes it.
    pub(crate) fn speed_within(&self, time: f32) -> f32 {
        let corrected = self.velocity.plus(self.correction).plus(self.acceleration.scaled(time));
        self.velocity.greatest_within(self.reach).at_least(corrected.greatest_within(self.reach))
    }

    /// Adds a mass at the end of an arm that resists along a direction.
    #[inline]
    pub(crate) fn resist(&mut self, direction: D::Vector<f32>, arm: D::Vector<f32>, mass: f32) {
        let row = Spatial::<D>::along(direction, arm);
        for index in 0..Spatial::<D>::LEN {
            self.resistance[index] = self.resistance[index].plus(row.scaled(mass * row.component(index)));
        }
        self.is_resisted = true;
    }

    fn velocity_change(&self, impulse: Spatial<D>) -> Spatial<D> {
        Spatial {
            linear: self.inverse_mass.times(impulse.linear),
            angular: self.inverse_inertia.apply(impulse.angular),
        }
    }

    /// Takes a substep: `(1 + M^-1 A) dv = M^-1 impulse + a h`.
    /// The fluid drives no point of it past twice the speed of its fastest particle.
    pub(crate) fn advance(&mut self, h: f32, max_speed: f32) {
        if self.yields {
            let free = self.acceleration.scaled(h).plus(std::mem::take(&mut self.correction));
            let mut impulse = std::mem::take(&mut self.pending);
            if let Some(buoy) = &mut self.buoy {
                impulse.linear += buoy.take_force(self.velocity.linear) * h;
            }
            self.change = self.velocity_change(impulse).plus(free);
            if std::mem::take(&mut self.is_resisted) {
                self.change = self.resisted(self.change);
                self.resistance = Default::default();
            }
            if !self.velocity.plus(self.change).greatest_within(1.0).is_finite() {
                self.change = Spatial::default();
            }
            let most = self.velocity.plus(free).greatest_within(self.reach).at_least(2.0 * max_speed);
            let speed = self.velocity.plus(self.change).greatest_within(self.reach);
            if speed > most {
                self.change =
                    self.velocity.plus(self.change).scaled(most / speed).plus(self.velocity.scaled(-1.0));
            }
            self.pushed = self.pushed.plus(self.change).plus(free.scaled(-1.0));
            self.velocity = self.velocity.plus(self.change);
        }
        self.drift(h);
    }

    pub(crate) fn drift(&mut self, time: f32) {
        self.shift += self.velocity.linear * time;
        if self.velocity.angular.length_squared() > 0.0 {
            self.turn =
                (D::Rotation::<f32>::from_turn(self.velocity.angular * time) * self.turn).normalized();
        }
    }

    /// Solves by elimination. `M + A` is positive definite, so it needs no pivoting.
    fn resisted(&self, change: Spatial<D>) -> Spatial<D> {
        let len = Spatial::<D>::LEN;
        let mut rows = [[0.0_f64; 7]; 6];
        for column in 0..=len {
            let values = if column < len { self.velocity_change(self.resistance[column]) } else { change };
            for (index, row) in rows[..len].iter_mut().enumerate() {
                row[column] = f64::from(values.component(index)) + f64::from(u8::from(index == column));
            }
        }
        for pivot in 0..len {
            let scale = 1.0 / rows[pivot][pivot];
            let unit = rows[pivot].map(|value| value * scale);
            for row in &mut rows[..len] {
                let factor = row[pivot];
                row.iter_mut().zip(unit).for_each(|(value, unit)| *value -= factor * unit);
            }
            rows[pivot] = unit;
        }
        Spatial {
            linear: Vector::from_axes(|axis| rows[axis][len] as f32),
            angular: Vector::from_axes(|axis| rows[D::AXES + axis][len] as f32),
        }
    }
}
