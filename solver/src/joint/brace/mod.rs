//! An exact solve for small assemblies of joints in which a light body lies between heavy ones.
//!
//! A sweep passes a load through such a body only a little at a time, so the assembly would stretch and sway.
//! After each sweep the locks of a spanning tree, and its limits that bear a load, are therefore solved again,
//! all at once. The joints stay in their lanes, and are copied out to be viewed at width 1.

mod elimination;
mod forest;

use rockslide_core::{Lanes, MAX_WIDTH, Vector, Wide};

use self::elimination::Elimination;
use self::forest::Forest;
pub(super) use self::forest::is_heavy_beside;
use super::pair::BodyPair;
use super::passes::{HeldRow, JointBlock, with_block};
use super::{JointKernel, words};
use crate::graph::{Entry, STAGES, Tile};
use crate::group::{Context, Pass};
use crate::{Kind, Solve, Wrench};

/// How much of its usual give a braced lock keeps. Some is needed where locks contradict each other.
const GIVE_KEPT: f32 = 1.0 / 256.0;

/// How much of its usual rate of correction it keeps. The solve is linear, and overshoots on a sharp bend.
const RATE_KEPT: f32 = 0.5;

/// Tension swings a body back like a spring. Up to this `(h omega)^2` the substeps follow that unaided.
const SAFE_WHIP: f32 = 0.5;

/// Prepared joints of one kernel, among the floats of a group.
struct JointSpan<'a> {
    kernel: JointKernel,
    entries: &'a [Entry],
    first_float: usize,
    /// Whether they are laid out at width 1.
    is_overflow: bool,
}

/// Where a joint lies in its lanes, and what it joins.
#[derive(Clone, Copy)]
struct Seat {
    slot: u32,
    kernel: JointKernel,
    first_float: usize,
    stride: usize,
    /// Its bodies' numbers in the forest. All that is immovable is number zero.
    bodies: [usize; 2],
    inverse_masses: [f32; 2],
    lightness: [f32; 2],
    is_uneven: bool,
    /// Whether it closes a loop, so that its locks are left to the sweeps.
    closes_loop: bool,
    /// A number that the joints of one assembly share, and its place in their order.
    assembly: usize,
    place: usize,
}

impl Seat {
    fn copy_out(&self, floats: &[f32], copy: &mut [f32]) {
        let lane = floats[self.first_float..].iter().step_by(self.stride);
        copy.iter_mut().zip(lane).for_each(|(to, from)| *to = *from);
    }

    fn copy_back(&self, floats: &mut [f32], copy: &[f32]) {
        let lane = floats[self.first_float..].iter_mut().step_by(self.stride);
        lane.zip(copy).for_each(|(to, from)| *to = *from);
    }

    /// Every block starts with its pair.
    fn pair<D: Solve>(&self, floats: &[f32]) -> BodyPair<D, f32> {
        let mut pair = BodyPair::default();
        self.copy_out(floats, as_floats(&mut pair));
        pair
    }
}

fn as_floats<D: Solve>(pair: &mut BodyPair<D, f32>) -> &mut [f32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(pair))
}

/// The braced joints of a group. Nothing in it outlives a step.
#[derive(Default)]
pub(crate) struct Braces {
    /// Assembly after assembly, in the order of elimination.
    seats: Vec<Seat>,
    forest: Forest,
    elimination: Elimination,
    copies: Vec<f32>,
}

impl Braces {
    /// Follows up a pass over a group. Each tile comes with its first cache line among `floats`.
    pub fn run_pass<'a, D: Solve, L: Lanes>(
        &mut self,
        pass: Pass,
        tiles: impl Iterator<Item = (&'a Tile, u32)> + Clone,
        entries: &'a [Entry],
        floats: &mut [f32],
        context: &Context<'_, D>,
    ) {
        let spans = tiles.flat_map(|(tile, line)| {
            tile.spans(0..STAGES).iter().filter_map(move |span| {
                let Kind::Joint(kernel) = span.kind else { return None };
                let entries = &entries[tile.entries.clone()][span.entries.clone()];
                let first_float = (line as usize + span.lines.start) * MAX_WIDTH;
                Some(JointSpan { kernel, entries, first_float, is_overflow: span.is_overflow })
            })
        });
        match pass {
            Pass::Prepare => self.find::<D, L>(spans, floats, context),
            Pass::Solve | Pass::Relax => {
                let Self { seats, elimination, copies, .. } = self;
                // Another round changes every row of it, so an assembly takes only the rounds that it needs itself.
                for seats in seats.chunk_by(|a, b| a.assembly == b.assembly) {
                    // Each round lets go of a limit, for good, so this ends.
                    while !solve_assembly(seats, (elimination, copies), pass == Pass::Solve, floats, context)
                    {
                    }
                }
            }
            _ => {}
        }
    }

    /// Picks the assemblies to brace, once the joints are prepared. The choice depends on each alone.
    fn find<'a, D: Solve, L: Lanes>(
        &mut self,
        spans: impl Iterator<Item = JointSpan<'a>> + Clone,
        floats: &mut [f32],
        context: &Context<'_, D>,
    ) {
        self.seats.clear();
        let is_uneven = |span: JointSpan<'_>| {
            if span.is_overflow {
                has_uneven::<D, f32>(&span, floats)
            } else {
                has_uneven::<D, L>(&span, floats)
            }
        };
        if context.timing.substeps > 0 && spans.clone().any(is_uneven) {
            spans.for_each(|span| self.seat_rigid(&span, L::WIDTH, floats, context));
            self.brace_trees::<D>(floats);
        }
    }

    fn seat_rigid<D: Solve>(
        &mut self,
        span: &JointSpan<'_>,
        width: usize,
        floats: &[f32],
        context: &Context<'_, D>,
    ) {
        let (kernel, stride) = (span.kernel, if span.is_overflow { 1 } else { width });
        for (index, entry) in span.entries.iter().enumerate() {
            let joint = context.step.joints.get(entry.item.index());
            let (slot, strength) = (joint.slot, joint.strength);
            let locks = kernel == JointKernel::Point
                || context.step.controls[slot].axes.iter().any(|control| control.low == control.high);
            if locks && strength.hertz >= context.timing.joint_hertz && strength.is_unbounded() {
                let first_float =
                    span.first_float + index / stride * stride * words::<D>(kernel) + index % stride;
                let (bodies, inverse_masses, lightness, is_uneven, closes_loop) = Default::default();
                let mut seat = Seat {
                    slot,
                    kernel,
                    first_float,
                    stride,
                    bodies,
                    inverse_masses,
                    lightness,
                    is_uneven,
                    closes_loop,
                    assembly: 0,
                    place: 0,
                };
                let BodyPair { sides, uneven, .. } = seat.pair::<D>(floats);
                seat.bodies = entry
                    .places
                    .map(|place| if context.velocities.is_dynamic(place) { place as usize + 1 } else { 0 });
                seat.inverse_masses = sides.map(|side| side.inverse_mass.greatest());
                (seat.lightness, seat.is_uneven) = (sides.map(|side| side.lightness()), uneven > 0.0);
                self.seats.push(seat);
            }
        }
    }

    fn brace_trees<D: Solve>(&mut self, floats: &mut [f32]) {
        let bodies = self.forest.keep_strained(&mut self.seats);
        self.elimination.reset(bodies);
        for seat in &self.seats {
            let mut pair = seat.pair::<D>(floats);
            if !seat.closes_loop {
                pair.rigid.mass_scale = 1.0 - (1.0 - pair.rigid.mass_scale) * GIVE_KEPT;
            }
            pair.rigid.bias_rate *= RATE_KEPT;
            seat.copy_back(floats, as_floats(&mut pair));
        }
    }
}

/// Solves all locks of an assembly at once, after a sweep. Returns false if a limit is left pulling.
fn solve_assembly<D: Solve>(
    seats: &[Seat],
    (elimination, copies): (&mut Elimination, &mut Vec<f32>),
    correcting: bool,
    floats: &mut [f32],
    context: &Context<'_, D>,
) -> bool {
    copies.resize(seats.iter().map(|seat| words::<D>(seat.kernel)).sum(), 0.0);
    elimination.begin(seats.iter().flat_map(|seat| seat.bodies));
    let mut rest = copies.as_mut_slice();
    for seat in seats.iter() {
        let copy = rest.split_off_mut(..words::<D>(seat.kernel)).unwrap_or_default();
        seat.copy_out(floats, copy);
        with_block!(seat.kernel, D, f32, add_rows::<D>(seat, copy, correcting, elimination, context));
    }
    elimination.substitute_back::<D>();
    let (mut rest, mut changes) = (copies.as_mut_slice(), elimination.changes_of_locks());
    let mut pulls = false;
    for seat in seats.iter() {
        let copy = rest.split_off_mut(..words::<D>(seat.kernel)).unwrap_or_default();
        if !seat.closes_loop {
            pulls |= with_block!(seat.kernel, D, f32, take_changes::<D>(copy, correcting, &mut changes));
            seat.copy_back(floats, copy);
        }
    }
    drop(changes);
    for seat in seats.iter() {
        let pair = seat.pair::<D>(floats);
        let mut velocities = context.velocities.gather(&pair.ends);
        for ((velocity, side), body) in velocities.iter_mut().zip(&pair.sides).zip(seat.bodies) {
            let impulse = elimination.take_impulse::<D>(body);
            *velocity = velocity.plus(side.velocity_change(&impulse));
        }
        context.velocities.scatter(&pair.ends, &velocities);
    }
    !pulls
}

fn has_uneven<D: Solve, L: Lanes>(span: &JointSpan<'_>, floats: &[f32]) -> bool {
    let block_len = words::<D>(span.kernel) * L::WIDTH;
    let blocks =
        floats[span.first_float..].chunks_exact(block_len).take(span.entries.len().div_ceil(L::WIDTH));
    L::enter(
        #[inline(always)]
        || {
            for block in blocks {
                let pair: &BodyPair<D, L> =
                    &bytemuck::cast_slice(&block[..BodyPair::<D, L>::LEN * L::WIDTH])[0];
                if L::any(pair.uneven.greater(L::ZERO)) {
                    return true;
                }
            }
            false
        },
    )
}

/// Correcting: `speed + rate * error + compliance * impulse = 0`. Relaxing: `speed + compliance * change = 0`.
fn add_rows<'a, D: Solve, B: JointBlock<'a, D, f32>>(
    layout: B::Layout,
    seat: &Seat,
    copy: &'a mut [f32],
    correcting: bool,
    elimination: &mut Elimination,
    context: &Context<'_, D>,
) {
    let mut block = B::view(copy, layout);
    let pair = *block.pair();
    let velocities = context.velocities.gather(&pair.ends);
    let mut joint = elimination.between(seat.bodies, &pair.sides, &velocities);
    let (give, mut pull) = (1.0 / pair.rigid.mass_scale - 1.0, D::Vector::<f32>::zero());
    block.visit_locks(&mut |HeldRow { jacobian, error, room, impulse, sign }| {
        let response =
            [0, 1].map(|side| jacobian[side].on(&pair.sides[side].velocity_change(&jacobian[side])));
        let compliance = (response[0] + response[1]) * give;
        let bias = if correcting { pair.rigid.bias_rate * error + compliance * impulse } else { 0.0 };
        if !seat.closes_loop && impulse * sign < 0.0 {
            joint.add_release(&jacobian, impulse);
        } else if !seat.closes_loop {
            joint.add_lock(&jacobian, bias + room * context.timing.inverse_h, compliance);
        }
        pull += jacobian[1].linear * impulse;
        0.0
    });

    // The implicit term of the tension's geometric stiffness (after Andrews and others, 2017), as a damper.
    let (tension, h) = (pull.length(), context.timing.h);
    let mut damp = |whip: f32, stiffness: f32, row: &dyn Fn(D::Vector<f32>) -> [Wrench<D>; 2]| {
        let damping = h * stiffness * (1.0 - SAFE_WHIP / (tension * whip));
        if tension * whip > SAFE_WHIP && damping > f32::MIN_POSITIVE {
            (0..D::AXES).for_each(|axis| joint.add_damper(&row(Vector::unit(axis)), 1.0 / damping));
        }
    };
    for side in 0..2 {
        let arm = pair.sides[side].arm;
        let whip = h * pair.sides[side].arm_inverse_mass() * arm.length().inverse_or_zero();
        damp(whip, tension * arm.length(), &|axis| {
            let mut jacobian = [Wrench::default(); 2];
            jacobian[side] = Wrench::about(D::cross(arm.direction_or(Vector::zero()), axis));
            jacobian
        });
    }
    if seat.kernel == JointKernel::Distance && !seat.closes_loop {
        let (rod, inverse_length) =
            (pair.gap.direction_or(Vector::zero()), pair.gap.length().inverse_or_zero());
        damp(h * pair.inverse_mass_sum() * inverse_length, tension * inverse_length, &|axis| {
            pair.jacobian_along(axis - rod * rod.dot(axis))
        });
    }
    joint.finish();
}

/// Returns whether a limit now pulls.
fn take_changes<'a, D: Solve, B: JointBlock<'a, D, f32>>(
    layout: B::Layout,
    copy: &'a mut [f32],
    correcting: bool,
    changes: &mut dyn Iterator<Item = f32>,
) -> bool {
    let mut block = B::view(copy, layout);
    // The sweep has already added the old impulses to the load.
    let weight = if correcting { 0.0 } else { 1.0 };
    block.add_to_load(-weight);
    let mut pulls = false;
    block.visit_locks(&mut |HeldRow { impulse, sign, .. }| {
        let change = changes.next().unwrap_or_default();
        pulls |= (impulse + change) * sign < 0.0;
        change
    });
    block.add_to_load(weight);
    pulls
}
