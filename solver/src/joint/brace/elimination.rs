//! The `L D Lt` solve of a forest's rows, in time linear in their number.
//!
//! With `W` the velocities that impulses give a joint's two bodies while all earlier rows hold, a row `j`
//! has the column `k = W j` and the pivot `j . k + compliance`, and leaves `W - k kt / pivot`. No later row
//! touches a leaf again, so only each body's own part of `W` is kept. Masses differ so much that it is all `f64`.

use crate::joint::pair::JointBody;
use crate::{Solve, Twist, Wrench};

const MAX_FREEDOMS: usize = 6;

/// One number for each freedom of a body.
type Single = [f64; MAX_FREEDOMS];
/// Those of body a, directly followed by those of body b.
type Double = [f64; 2 * MAX_FREEDOMS];

const fn freedoms<D: Solve>() -> usize {
    D::AXES + D::SPIN_AXES
}

fn widened<D: Solve>(wrench: Wrench<D>) -> Single {
    std::array::from_fn(|axis| if axis < freedoms::<D>() { wrench.axis(axis).into() } else { 0.0 })
}

fn widened_twist<D: Solve>(Twist { linear, angular, .. }: Twist<D>) -> Single {
    widened(Wrench::<D> { linear, angular })
}

fn joined<D: Solve>([a, b]: [Single; 2]) -> Double {
    let mut both = Double::default();
    both[..MAX_FREEDOMS].copy_from_slice(&a);
    both[freedoms::<D>()..][..MAX_FREEDOMS].copy_from_slice(&b);
    both
}

fn dot<D: Solve>(a: &Double, b: &Double) -> f64 {
    (0..2 * freedoms::<D>()).fold(0.0, |sum, index| sum + a[index] * b[index])
}

fn add_scaled<D: Solve>(sum: &mut Double, term: &Double, factor: f64) {
    (0..2 * freedoms::<D>()).for_each(|index| sum[index] += term[index] * factor);
}

#[derive(Clone, Copy, Default)]
struct Body {
    /// Whether a row of this solve has touched it. Until then `response` and `velocity` mean nothing.
    is_reached: bool,
    response: [Single; MAX_FREEDOMS],
    velocity: Single,
    /// What this solve adds to the body.
    impulse: Single,
    /// The accumulated impulse of the dampers, which each solve takes back and finds afresh.
    damping: Single,
}

struct Row {
    bodies: [usize; 2],
    jacobian: Double,
    /// The column over the pivot.
    gain: Double,
    change: f64,
    is_lock: bool,
}

#[derive(Default)]
pub(super) struct Elimination {
    bodies: Vec<Body>,
    rows: Vec<Row>,
}

/// The two bodies whose rows are being eliminated.
pub(super) struct Front<'a, D> {
    elimination: &'a mut Elimination,
    bodies: [usize; 2],
    response: [Double; 2 * MAX_FREEDOMS],
    velocity: Double,
    dimension: std::marker::PhantomData<D>,
}

impl Elimination {
    /// Starts a step. Body zero stands for all that is immovable.
    pub fn reset(&mut self, bodies: usize) {
        self.bodies.clear();
        self.bodies.resize(bodies, Body::default());
    }

    /// Starts a solve among these bodies.
    pub fn begin(&mut self, bodies: impl Iterator<Item = usize>) {
        self.rows.clear();
        bodies.for_each(|body| self.bodies[body].is_reached = false);
    }

    /// Starts on the next joint. If a row is to act on both bodies, one must be immovable or in no later joint.
    pub fn between<D: Solve>(
        &mut self,
        bodies: [usize; 2],
        sides: &[JointBody<D, f32>; 2],
        velocities: &[Twist<D>; 2],
    ) -> Front<'_, D> {
        let (count, mut response) = (freedoms::<D>(), [Double::default(); 2 * MAX_FREEDOMS]);
        self.bodies[0] = Body::default();
        let velocity = joined::<D>([0, 1].map(|side| {
            let body = &mut self.bodies[bodies[side]];
            if !std::mem::replace(&mut body.is_reached, true) {
                body.velocity = widened_twist(velocities[side]);
                body.impulse = std::mem::take(&mut body.damping).map(|impulse| -impulse);
                for axis in 0..count {
                    let unit = Wrench::from_axes(|other| f32::from(u8::from(other == axis)));
                    body.response[axis] = widened_twist(sides[side].velocity_change(&unit));
                    (0..count).for_each(|other| {
                        body.velocity[other] += body.response[axis][other] * body.impulse[axis]
                    });
                }
            }
            for axis in 0..count {
                response[side * count + axis][side * count..][..count]
                    .copy_from_slice(&body.response[axis][..count]);
            }
            body.velocity
        }));
        Front { elimination: self, bodies, response, velocity, dimension: std::marker::PhantomData }
    }

    /// Corrects each row's change for those of the later rows, and sums the impulses on the bodies.
    pub fn substitute_back<D: Solve>(&mut self) {
        let count = freedoms::<D>();
        // The velocities have served, so they hold the later rows' impulses.
        self.rows
            .iter()
            .flat_map(|row| row.bodies)
            .for_each(|body| self.bodies[body].velocity = Single::default());
        for row in self.rows.iter_mut().rev() {
            self.bodies[0] = Body::default();
            row.change -=
                dot::<D>(&row.gain, &joined::<D>(row.bodies.map(|body| self.bodies[body].velocity)));
            for (side, body) in row.bodies.into_iter().enumerate() {
                let body = &mut self.bodies[body];
                for axis in 0..count {
                    let impulse = row.jacobian[side * count + axis] * row.change;
                    body.velocity[axis] += impulse;
                    body.impulse[axis] += impulse;
                    body.damping[axis] += if row.is_lock { 0.0 } else { impulse };
                }
            }
        }
    }

    /// The change of each lock's impulse, in the order in which they were added.
    pub fn changes_of_locks(&self) -> impl Iterator<Item = f32> {
        self.rows.iter().filter(|row| row.is_lock).map(|row| row.change as f32)
    }

    /// The impulse on a body the first time, and zero afterwards.
    pub fn take_impulse<D: Solve>(&mut self, body: usize) -> Wrench<D> {
        let impulse = std::mem::take(&mut self.bodies[body].impulse);
        Wrench::from_axes(|axis| impulse[axis] as f32)
    }
}

impl<D: Solve> Front<'_, D> {
    /// `jacobian . velocity + bias + compliance * change = 0`
    pub fn add_lock(&mut self, jacobian: &[Wrench<D>; 2], bias: f32, compliance: f32) {
        self.add(jacobian, bias.into(), compliance.into(), true);
    }

    /// `jacobian . velocity + compliance * impulse = 0`
    pub fn add_damper(&mut self, jacobian: &[Wrench<D>; 2], compliance: f32) {
        self.add(jacobian, 0.0, compliance.into(), false);
    }

    /// `change = -impulse`. It counts as a lock.
    pub fn add_release(&mut self, jacobian: &[Wrench<D>; 2], impulse: f32) {
        let ([jacobian, column], change) = (self.with_column(jacobian), -f64::from(impulse));
        add_scaled::<D>(&mut self.velocity, &column, change);
        let row = Row { bodies: self.bodies, jacobian, gain: Double::default(), change, is_lock: true };
        self.elimination.rows.push(row);
    }

    fn with_column(&self, jacobian: &[Wrench<D>; 2]) -> [Double; 2] {
        let (jacobian, mut column) = (joined::<D>(jacobian.map(widened)), Double::default());
        for (response, &part) in self.response.iter().zip(&jacobian[..2 * freedoms::<D>()]) {
            add_scaled::<D>(&mut column, response, part);
        }
        [jacobian, column]
    }

    fn add(&mut self, jacobian: &[Wrench<D>; 2], bias: f64, compliance: f64, is_lock: bool) {
        let [jacobian, column] = self.with_column(jacobian);
        // A row on locked axes alone has neither response nor compliance.
        let inverse =
            if compliance > 0.0 { 1.0 / (dot::<D>(&jacobian, &column).abs() + compliance) } else { 0.0 };
        let (gain, change) =
            (column.map(|part| part * inverse), -(dot::<D>(&jacobian, &self.velocity) + bias) * inverse);
        add_scaled::<D>(&mut self.velocity, &column, change);
        for (response, &part) in self.response.iter_mut().zip(&gain[..2 * freedoms::<D>()]) {
            add_scaled::<D>(response, &column, -part);
        }
        self.elimination.rows.push(Row { bodies: self.bodies, jacobian, gain, change, is_lock });
    }

    /// Hands each body its own part back.
    pub fn finish(self) {
        let count = freedoms::<D>();
        for (side, body) in self.bodies.into_iter().enumerate() {
            let (body, own) = (&mut self.elimination.bodies[body], side * count..(side + 1) * count);
            body.velocity[..count].copy_from_slice(&self.velocity[own.clone()]);
            for (to, from) in body.response.iter_mut().zip(&self.response[own.clone()]) {
                to[..count].copy_from_slice(&from[own.clone()]);
            }
        }
    }
}
