//! What each pass of the step does to a block of contacts.

use std::mem::offset_of;

use bytemuck::Zeroable;
use rockslide_core::{Lanes, Vector, Wide, set_bits};

use super::prepare::{fetch_records, prepare, records};
use super::rows::{Block, PushOut, Ramp, push_at};
use super::{Contact, Face, Report, Warmth};
use crate::access::Shared;
use crate::graph::Entry;
use crate::group::{Pass, Sweep};
use crate::softness::Softness;
use crate::{ContactKind, Item, Solve, Twist};

/// The first point of a face to be solved takes more than its share. With one round, that topples thin walls
/// and makes a rod that lands flat jump.
const ROUNDS: usize = 2;
/// The points of a bouncing face need a few rounds among themselves, or a flat landing leaves spinning.
const BOUNCE_ROUNDS: usize = 8;

/// The floats that one contact of a kind takes in lanes.
pub(crate) fn words<D: Solve>(kind: ContactKind) -> usize {
    Block::<D, f32>::words(kind.points.min(D::POINTS), kind.has_effects)
}

/// Runs a pass over a span of contacts. Those that need the world's attention are added to `noted`.
pub(crate) fn run_pass<D: Solve, L: Lanes>(
    pass: Pass,
    kind: ContactKind,
    entries: &[Entry],
    registers: &mut [L],
    sweep: &Sweep<'_, D>,
    noted: &mut Vec<Item>,
) {
    macro_rules! for_each_block {
        (|$block:ident, $entries:pat_param| $body:expr) => {
            for_each_block!(kind.points.min(D::POINTS), |$block, $entries| $body)
        };
        ($points:expr, |$block:ident, $entries:pat_param| $body:expr) => {
            L::enter(
                #[inline(always)]
                || {
                    let words = Block::<D, L>::words($points, kind.has_effects);
                    for ($entries, registers) in
                        entries.chunks(L::WIDTH).zip(registers.chunks_exact_mut(words))
                    {
                        let $block = &mut Block::<D, L>::view(registers, $points);
                        $body;
                    }
                },
            )
        };
    }
    let mut later = entries.chunks(L::WIDTH).skip(1);
    let mut fetch_next = || fetch_records(sweep, later.next().unwrap_or_default());
    // The two hot passes are compiled for each number of points.
    match (pass, kind.points.min(D::POINTS)) {
        (Pass::Prepare, _) => for_each_block!(|block, entries| {
            fetch_next();
            prepare(block, entries, sweep)
        }),
        (Pass::Solve, 1) => for_each_block!(1, |block, _| solve(block, sweep)),
        (Pass::Solve, 2) if const { D::POINTS > 2 } => for_each_block!(2, |block, _| solve(block, sweep)),
        (Pass::Solve, _) => for_each_block!(D::POINTS, |block, _| solve(block, sweep)),
        (Pass::Relax, 1) => for_each_block!(1, |block, _| relax(block, sweep)),
        (Pass::Relax, 2) if const { D::POINTS > 2 } => for_each_block!(2, |block, _| relax(block, sweep)),
        (Pass::Relax, _) => for_each_block!(D::POINTS, |block, _| relax(block, sweep)),
        (Pass::Bounce, _) if kind.watches_impacts => {
            for_each_block!(|block, entries| bounce(block, entries, sweep))
        }
        (Pass::Bounce, _) => {}
        (Pass::Store, _) => for_each_block!(|block, entries| {
            fetch_next();
            store(block, entries, sweep, kind, noted)
        }),
    }
}

/// Solves the points in turn, and applies the change of their impulses.
#[inline(always)]
fn solve_points<D: Solve, L: Lanes>(
    block: &mut Block<'_, D, L>,
    velocities: &mut [Twist<D, L>; 2],
    inverse_h: f32,
    push_out: Option<PushOut<L>>,
) {
    let mut speeds = block.patch.opening(block.velocity_error(velocities));
    let (patch, inverse_h) = (&*block.patch, L::splat(inverse_h));
    if let [point] = block.points {
        // A lone point is the centre.
        let impulse = point.wanted_impulse(speeds.level, inverse_h, push_out);
        let push = impulse - std::mem::replace(&mut point.impulse, impulse);
        return patch.apply(velocities, Twist::new(D::normal(patch.basis) * push, Vector::zero()));
    }
    let mut pushes = Ramp::default();
    for _ in 0..ROUNDS {
        for point in block.points.iter_mut() {
            let impulse = point.wanted_impulse(speeds.at(point.place), inverse_h, push_out);
            let push = impulse - std::mem::replace(&mut point.impulse, impulse);
            push_at(patch, point.place, push, &mut speeds, &mut pushes);
        }
    }
    patch.apply(velocities, patch.resultant(pushes));
}

/// Before the bodies move: keeps them apart, and pushes overlap out.
#[inline(always)]
fn solve<D: Solve, L: Lanes>(block: &mut Block<'_, D, L>, sweep: &Sweep<'_, D>) {
    let timing = sweep.timing;
    let softness = Softness::choose(
        block.patch.is_against_unmovable(),
        Softness::broadcast(timing.against_unmovable),
        Softness::broadcast(timing.between_bodies),
    );
    let push_out = PushOut { softness, max_speed: L::splat(sweep.step.params.push_out_speed) };
    let mut velocities = sweep.velocities.gather(&block.patch.ends);
    solve_points(block, &mut velocities, timing.inverse_h, Some(push_out));
    sweep.velocities.scatter(&block.patch.ends, &velocities);
}

/// After the bodies moved: takes the push-out speed away again, and applies friction.
///
/// The separations found here also serve the next substep's `solve`, which so needs no poses.
#[inline(always)]
fn relax<D: Solve, L: Lanes>(block: &mut Block<'_, D, L>, sweep: &Sweep<'_, D>) {
    if let Some(effects) = &block.effects {
        // A surface that moves along the normal keeps up with what it pushes, or the gap would undo the push.
        let advance = D::normal(block.patch.basis).dot(effects.surface_velocity) * L::splat(sweep.timing.h);
        for point in block.points.iter_mut() {
            point.first_separation -= advance;
        }
    }
    let opened = block.patch.opening(block.patch.relative(&sweep.travel.gather(&block.patch.ends)));
    for point in block.points.iter_mut() {
        point.separation = point.first_separation + opened.at(point.place);
    }
    let mut velocities = sweep.velocities.gather(&block.patch.ends);
    solve_points(block, &mut velocities, sweep.timing.inverse_h, None);

    let mut load = L::ZERO;
    for point in block.points.iter_mut() {
        load += point.impulse;
        point.total_impulse += point.impulse;
    }
    if let Some(effects) = &mut block.effects {
        let torque = effects.solve_rolling(velocities[1].angular - velocities[0].angular, load);
        block.patch.apply(&mut velocities, Twist::new(Vector::zero(), torque));
    }
    let (basis, error) = (block.patch.basis, block.velocity_error(&velocities));
    let grip = block.friction.solve_slip(D::flatten(basis, error.linear), load);
    let mut push = Twist::new(D::unflatten(basis, grip), Vector::zero());
    if block.points.len() > 1 {
        let axis = D::pivot_axis(basis);
        push.angular = axis * block.friction.solve_pivots(axis.dot(error.angular), block.points);
    }
    block.patch.apply(&mut velocities, push);
    sweep.velocities.scatter(&block.patch.ends, &velocities);
}

/// Gives back a share of the speed with which each point arrived.
#[inline(always)]
fn bounce<D: Solve, L: Lanes>(block: &mut Block<'_, D, L>, entries: &[Entry], sweep: &Sweep<'_, D>) {
    let patch = &*block.patch;
    let arrival = patch.opening(patch.relative(&sweep.first_velocities.gather(&patch.ends)));
    let threshold = L::splat(sweep.step.params.bounce_threshold);
    let mut bounces = [L::ZERO.less(L::ZERO); 4];
    for (bounces, point) in bounces.iter_mut().zip(block.points.iter()) {
        *bounces = (-arrival.at(point.place)).greater(threshold) & point.total_impulse.greater(L::ZERO);
    }
    let any_bounces = bounces[0] | bounces[1] | bounces[2] | bounces[3];
    let Some(gains) = sweep.gains.as_ref().filter(|_| L::any(any_bounces)) else { return };
    let contacts = records(sweep, entries);
    let restitution = Face::<D, L>::gather(
        #[inline(always)]
        |lane| &contacts[lane].face,
    )
    .restitution;

    // Under a steady acceleration, the integrator's velocity is the true one half a substep earlier, and
    // the step starts and ends at different heights. Allowing for both makes a full bounce keep its energy.
    let [gain_a, gain_b] = gains.gather(&patch.ends);
    let gain = D::normal(patch.basis).dot(gain_a.linear - gain_b.linear);
    let (lag, twice_acceleration) = (gain * L::splat(0.5), gain * L::splat(2.0 * sweep.timing.inverse_h));
    let mut targets = [L::ZERO; 4];
    for (target, point) in targets.iter_mut().zip(block.points.iter()) {
        let speed = lag - arrival.at(point.place);
        let squared = speed * speed + twice_acceleration * (point.first_separation - point.separation);
        *target = restitution * squared.at_least(L::ZERO).sqrt() + lag;
    }

    let before = sweep.velocities.gather(&patch.ends);
    let (mut speeds, mut pushes) = (patch.opening(patch.relative(&before)), Ramp::default());
    let mut impulses = [L::ZERO; 4];
    for _ in 0..if block.points.len() > 1 { BOUNCE_ROUNDS } else { 1 } {
        for (index, point) in block.points.iter().enumerate() {
            let wanted = impulses[index] + point.mass * (targets[index] - speeds.at(point.place));
            // What stopped the point in the last substep may be taken back.
            let impulse = L::select(bounces[index], wanted.at_least(-point.impulse), L::ZERO);
            push_at(patch, point.place, impulse - impulses[index], &mut speeds, &mut pushes);
            impulses[index] = impulse;
        }
    }
    let mut after = before;
    patch.apply(&mut after, patch.resultant(pushes));
    let bounced = any_bounces & restitution.greater(L::ZERO);
    sweep.velocities.scatter(&patch.ends, &Wide::choose(bounced, after, before));
    for (point, impulse) in block.points.iter_mut().zip(impulses) {
        point.total_impulse = L::select(bounced, point.total_impulse + impulse, point.total_impulse);
    }
}

/// Writes the forces and the report back, and notes impacts and contacts that began or ceased to touch.
#[inline(always)]
fn store<D: Solve, L: Lanes>(
    block: &Block<'_, D, L>,
    entries: &[Entry],
    sweep: &Sweep<'_, D>,
    kind: ContactKind,
    noted: &mut Vec<Item>,
) {
    let (patch, params) = (&*block.patch, sweep.step.params);
    let (basis, inverse_h) = (patch.basis, L::splat(sweep.timing.inverse_h));
    let contacts = records(sweep, entries);
    let kept = Warmth::<D, L>::gather(
        #[inline(always)]
        |lane| &contacts[lane].warmth,
    );
    let touched = kept.touching.greater(L::ZERO);

    let (mut warmth, mut report) = (Warmth::<D, L>::zeroed(), Report::<D, L>::zeroed());
    let (mut first, mut last, mut total) = (L::splat(f32::MAX), L::splat(f32::MAX), L::ZERO);
    for index in 0..D::POINTS {
        if let Some(point) = block.points.get(index) {
            warmth.normal.as_mut()[index] = point.impulse * inverse_h;
            report.normal.as_mut()[index] = point.total_impulse;
            (first, last) = (first.at_most(point.first_separation), last.at_most(point.separation));
            total += point.total_impulse;
        }
    }
    warmth.friction = D::unflatten(basis, block.friction.impulse) * inverse_h;
    report.friction = D::unflatten(basis, block.friction.total_impulse);
    for pivot in block.friction.pivots.as_ref() {
        warmth.torque += D::pivot_axis(basis) * (pivot.impulse * inverse_h);
    }
    if let Some(effects) = &block.effects {
        warmth.torque += effects.rolling_impulse * inverse_h;
    }
    warmth = params.steadied(warmth, || kept);

    // A touch ends farther out than it begins, so that a trembling contact does not flicker.
    let slop = L::splat(params.slop);
    let near = L::select(touched, last - slop, first.at_most(last)).less(slop);
    let touching = near | total.greater(L::ZERO);
    warmth.touching = L::select(touching, L::ONE, L::ZERO);
    let began = touching & !touched;
    let mut notable = began | touched & !touching;
    let measured = if kind.watches_impacts { touching } else { began };
    if L::any(measured) {
        let arrival = patch.opening(patch.relative(&sweep.first_velocities.gather(&patch.ends)));
        for point in block.points.iter() {
            let reached = point.total_impulse.greater(L::ZERO) | point.separation.less(slop);
            let speed = report.approach_speed.at_least(-arrival.at(point.place));
            report.approach_speed = L::select(measured & reached, speed, report.approach_speed);
        }
        notable = notable | report.approach_speed.greater(L::splat(params.impact_threshold));
    }
    noted.extend(set_bits(L::bits(notable)).filter_map(|lane| Some(entries.get(lane)?.item)));

    let row_of = |lane: usize| (&sweep.step.contacts[entries[lane].item.table()], entries[lane].item.index());
    Shared::scatter(&warmth, offset_of!(Contact<D>, warmth), entries.len(), row_of);
    Shared::scatter(&report, offset_of!(Contact<D>, report), entries.len(), row_of);
}
