//! From stored contacts to rows in lanes.

use rockslide_core::{Inertia, Lanes, MAX_WIDTH, Rotation, Vector, Wide, tuning};

use super::rows::{Block, EffectRows, Patch, Point, Ramp, Side};
use super::{Anchor, Contact, Effects, Face, Warmth};
use crate::access::Ends;
use crate::graph::Entry;
use crate::group::Sweep;
use crate::solver::Step;
use crate::{Bodies, Frame, Mass, Solve, Twist};

/// The separation of an unused point: far enough to be ignored, near enough for any arithmetic.
const FAR: f32 = 1e12;

/// The records of a block. Padding lanes repeat the first one.
pub(super) fn records<'a, D: Solve>(
    sweep: &'a Sweep<'_, D>,
    entries: &[Entry],
) -> [&'a Contact<D>; MAX_WIDTH] {
    let record = |entry: &Entry| sweep.step.contacts[entry.item.table()].get(entry.item.index());
    let mut records = [record(&entries[0]); MAX_WIDTH];
    for (found, entry) in records.iter_mut().zip(entries) {
        *found = record(entry);
    }
    records
}

/// Starts to fetch the records of a later block. They lie too far apart for the CPU to guess.
pub(super) fn fetch_records<D: Solve>(sweep: &Sweep<'_, D>, entries: &[Entry]) {
    for entry in entries {
        sweep.step.contacts[entry.item.table()].prefetch(entry.item.index());
    }
}

/// The frame and mass on each side of each lane's contact. Padding lanes have no mass.
struct Sides<'a, D: Solve> {
    frames: [[&'a Frame<D>; MAX_WIDTH]; 2],
    masses: [[&'a Mass<D>; MAX_WIDTH]; 2],
}

impl<'a, D: Solve> Sides<'a, D> {
    fn find(step: &'a Step<'_, D>, entries: &[Entry], unmovable: &'a Mass<D>) -> Self {
        let Bodies { frames, masses, .. } = step.bodies;
        let ends = |entry: &Entry| step.links[entry.item.table()].ends_of(entry.item.index());
        let mut sides = Self {
            frames: [[frames.of(ends(&entries[0])[0]); MAX_WIDTH]; 2],
            masses: [[unmovable; MAX_WIDTH]; 2],
        };
        for (lane, entry) in entries.iter().enumerate().take(MAX_WIDTH) {
            for (side, body) in ends(entry).into_iter().enumerate() {
                sides.frames[side][lane] = frames.of(body);
                sides.masses[side][lane] = masses.get(body.index()).unwrap_or(unmovable);
            }
        }
        sides
    }
}

/// Fills a block, and applies last step's forces to the bodies.
#[inline(always)]
pub(super) fn prepare<D: Solve, L: Lanes>(
    block: &mut Block<'_, D, L>,
    entries: &[Entry],
    sweep: &Sweep<'_, D>,
) {
    let (step, contacts, unmovable) = (sweep.step, records(sweep, entries), Mass::default());
    let Sides { frames, masses } = &Sides::find(step, entries, &unmovable);
    let (frame_a, frame_b) =
        (Frame::<D, L>::gather(|lane| frames[0][lane]), Frame::<D, L>::gather(|lane| frames[1][lane]));
    let face = Face::<D, L>::gather(
        #[inline(always)]
        |lane| &contacts[lane].face,
    );
    let basis = D::basis(frame_a.rotation.rotate(face.normal));
    let offset = frame_a.offset_to(frame_b);

    // Arms are measured from b, the smaller body, where they are most accurate.
    let height_of_b = D::normal(basis).dot(offset);
    let mut arms = [D::Vector::<L>::zero(); 4];
    let mut deepest = L::splat(FAR);
    for (index, (point, arm)) in block.points.iter_mut().zip(&mut arms).enumerate() {
        let anchor = Anchor::<D, L>::gather(
            #[inline(always)]
            |lane| &contacts[lane].anchors.as_ref()[index],
        );
        *arm = frame_b.rotation.rotate(anchor.point);
        let separation = (height_of_b - anchor.touch_height) + D::normal(basis).dot(*arm);
        point.first_separation = L::select(anchor.is_used(), separation, L::splat(FAR));
        deepest = deepest.at_most(point.first_separation);
    }
    let center = center_of(block.points, &arms, deepest, step.params.slop);

    let (mass_a, mass_b) =
        (Mass::<D, L>::gather(|lane| masses[0][lane]), Mass::<D, L>::gather(|lane| masses[1][lane]));
    let mut sides = [side(mass_a, center + offset), side(mass_b, center)];
    let warmth = Warmth::<D, L>::gather(
        #[inline(always)]
        |lane| &contacts[lane].warmth,
    );
    let h = L::splat(sweep.timing.h);
    let mut torque = warmth.torque * h;
    if let Some(rows) = &mut block.effects {
        let effects = Effects::<D, L>::gather(
            #[inline(always)]
            |lane| &contacts[lane].effects,
        );
        for (side, yields) in sides.iter_mut().zip(effects.yields) {
            side.inverse_mass = side.inverse_mass * yields;
            side.inverse_inertia = side.inverse_inertia * yields;
        }
        **rows = EffectRows {
            surface_velocity: frame_a.rotation.rotate(effects.surface_velocity),
            rolling_arm: effects.rolling_arm,
            rolling_mass: (sides[0].inverse_inertia + sides[1].inverse_inertia).inverted(),
            rolling_impulse: Vector::zero(),
        };
    }

    let turning = sides[0].inverse_inertia + sides[1].inverse_inertia;
    let pushed = response(&sides, D::normal(basis));
    let patch = Patch {
        ends: Ends::new(entries, &sweep.velocities),
        basis,
        sides,
        center_response: Ramp {
            level: D::normal(basis).dot(pushed.linear),
            slope: D::tilt(basis, pushed.angular),
        },
        tilt_response: D::tangent_map(
            #[inline(always)]
            |moment| D::tilt(basis, turning.apply(D::tipping(basis, moment))),
        ),
    };
    *block.patch = patch;

    let mut pushes = Ramp::<D, L>::default();
    for ((point, &arm), &force) in block.points.iter_mut().zip(&arms).zip(warmth.normal.as_ref()) {
        let (used, place) = (point.first_separation.less(L::splat(FAR)), D::flatten(basis, arm - center));
        point.place = place;
        point.mass = L::select(used, patch.response_at(place).at(place).inverse_or_zero(), L::ZERO);
        point.separation = point.first_separation;
        point.impulse = L::select(point.mass.greater(L::ZERO), force * h, L::ZERO);
        point.total_impulse = L::ZERO;
        pushes.add_push(place, point.impulse);
    }

    let friction = &mut *block.friction;
    friction.coefficient = face.friction;
    friction.mass = D::invert_map(D::tangent_map(
        #[inline(always)]
        |push| D::flatten(basis, response(&sides, D::unflatten(basis, push)).linear),
    ));
    friction.impulse = D::flatten(basis, warmth.friction) * h;
    friction.total_impulse = Vector::zero();
    let mut push = patch.resultant(pushes);
    push.linear += D::unflatten(basis, friction.impulse);
    for pivot in friction.pivots.as_mut() {
        let axis = D::pivot_axis(basis);
        pivot.mass = axis.dot(turning.apply(axis)).inverse_or_zero();
        pivot.impulse = if block.points.len() > 1 { axis.dot(torque) } else { L::ZERO };
        push.angular += axis * pivot.impulse;
        torque -= axis * pivot.impulse;
    }
    if let Some(rows) = &mut block.effects {
        rows.rolling_impulse = torque;
        push.angular += torque;
    }

    let mut velocities = sweep.velocities.gather(&block.patch.ends);
    patch.apply(&mut velocities, push);
    sweep.velocities.scatter(&block.patch.ends, &velocities);
}

/// Where friction acts: the mean of the points, in which those that hover count for less.
#[inline(always)]
fn center_of<D: Solve, L: Lanes>(
    points: &[Point<D, L>],
    arms: &[D::Vector<L>],
    deepest: L,
    slop: f32,
) -> D::Vector<L> {
    if points.len() == 1 {
        return arms[0];
    }
    let fade = L::splat(1.0 / (slop * tuning::SPECULATIVE_SLOPS));
    let (mut sum, mut weights) = (D::Vector::<L>::zero(), L::ZERO);
    for (point, &arm) in points.iter().zip(arms) {
        let hover = (point.first_separation - deepest.at_least(L::ZERO)).at_least(L::ZERO);
        let weight = (L::ONE - hover * fade).at_least(L::ZERO);
        sum += arm * weight;
        weights += weight;
    }
    sum * weights.inverse_or_zero()
}

#[inline(always)]
fn side<D: Solve, L: Lanes>(mass: Mass<D, L>, from_origin: D::Vector<L>) -> Side<D, L> {
    Side { arm: from_origin - mass.center, inverse_mass: mass.inverse, inverse_inertia: mass.inverse_inertia }
}

/// The relative motion at the centre that an impulse there causes.
#[inline(always)]
fn response<D: Solve, L: Lanes>([a, b]: &[Side<D, L>; 2], push: D::Vector<L>) -> Twist<D, L> {
    let (spin_a, spin_b) =
        (a.inverse_inertia.apply(D::cross(a.arm, push)), b.inverse_inertia.apply(D::cross(b.arm, push)));
    let linear =
        (a.inverse_mass + b.inverse_mass).times(push) + D::swing(spin_a, a.arm) + D::swing(spin_b, b.arm);
    Twist::new(linear, spin_a + spin_b)
}
