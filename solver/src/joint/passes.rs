//! What each pass of the step does to a block of joints.

use std::mem::offset_of;

use rockslide_core::{Lanes, Vector, Wide, set_bits};

use super::drive::Phase;
use super::pair::{BodyPair, Records};
use super::whip::note_whips;
use super::{Efforts, Joint, JointKernel, Linkage, Outcome, Strength};
use crate::access::Shared;
use crate::graph::Entry;
use crate::group::{Context, Pass};
use crate::tuning::{MIN_FORCE, OPENED_SLOPS};
use crate::{Findings, Solve, Twist, Wrench, snapped};

/// What a block hands back, still as impulses.
pub(super) struct Results<D: Solve, L: Lanes> {
    pub outcome: Outcome<D, L>,
    pub efforts: Option<Efforts<D, L>>,
    pub linkage: Option<Linkage<D, L>>,
}

/// A row that holds an error at zero: a lock, or a limit while it bears a load.
pub(super) struct HeldRow<D: Solve, L: Lanes> {
    pub jacobian: [Wrench<D, L>; 2],
    pub error: L,
    /// How far it may yet go, to a limit that it is about to reach.
    pub room: L,
    pub impulse: L,
    /// The sign that a limit's impulse must have; zero for a lock.
    pub sign: L,
}

impl<D: Solve, L: Lanes> HeldRow<D, L> {
    pub fn new(jacobian: [Wrench<D, L>; 2], error: L, impulse: L) -> Self {
        Self { jacobian, error, room: L::ZERO, impulse, sign: L::ZERO }
    }
}

/// Returns what to add to a lock's impulse.
pub(super) type LockVisitor<'a, D, L> = &'a mut dyn FnMut(HeldRow<D, L>) -> L;

/// A view of the registers of `L::WIDTH` joints of one kernel. They start with the pair.
pub(super) trait JointBlock<'a, D: Solve, L: Lanes> {
    /// What the size of a block depends on.
    type Layout: Copy;

    fn words(layout: Self::Layout) -> usize;
    fn view(registers: &'a mut [L], layout: Self::Layout) -> Self;
    fn pair(&mut self) -> &mut BodyPair<D, L>;
    /// Builds the rows.
    fn prepare(&mut self, records: &Records<'_, D>);
    /// Applies the accumulated impulses in full.
    fn warm_start(&self, velocities: &mut [Twist<D, L>; 2]);
    /// Corrects the warm start for the rows that the last `follow` turned.
    fn begin_substep(&mut self, velocities: &mut [Twist<D, L>; 2]);
    /// Rebuilds the rows for the bodies' new poses. They also serve the next substep's solve.
    fn follow(&mut self, delta_pose: &[Twist<D, L>; 2]);
    fn solve(&mut self, velocities: &mut [Twist<D, L>; 2], phase: &Phase<L>);
    /// Adds a multiple of the accumulated impulses to the step's load.
    fn add_to_load(&mut self, weight: L);
    /// Visits the rows that any lane locks, and the limits that bear a load.
    fn visit_locks(&mut self, visit: LockVisitor<'_, D, L>);
    fn results(&self, context: &Context<'_, D>) -> Results<D, L>;
}

/// Takes a struct off the front of a block's registers.
#[inline(always)]
pub(super) fn take<'a, L: Lanes, W: Wide<L>>(registers: &mut &'a mut [L]) -> &'a mut W {
    let (front, rest) = std::mem::take(registers).split_at_mut(W::LEN);
    *registers = rest;
    &mut bytemuck::cast_slice_mut(front)[0]
}

/// Calls a function whose last type parameter is the block type, with the layout as its first argument.
macro_rules! with_block {
    ($kernel:expr, $dim:ty, $lanes:ty, $function:ident::<$($type:ty),*>($($argument:expr),*)) => {{
        use $crate::joint::socket::Socketed;
        use $crate::joint::{JointKernel, ball::Ball, general::General, hinge::Hinge, point::PointJoint, weld::Orient};
        match $kernel {
            JointKernel::Point => $function::<$($type,)* &mut PointJoint<$dim, $lanes>>((), $($argument),*),
            JointKernel::Hinge => $function::<$($type,)* Socketed<_, _, Hinge<$dim, $lanes>>>((), $($argument),*),
            JointKernel::Weld => $function::<$($type,)* Socketed<_, _, Orient<$dim, $lanes>>>((), $($argument),*),
            JointKernel::Ball if const { <$dim>::SPIN_AXES > 1 } => {
                $function::<$($type,)* Socketed<_, _, Ball<$dim, $lanes>>>((), $($argument),*)
            }
            kernel => $function::<$($type,)* General<$dim, $lanes>>(kernel, $($argument),*),
        }
    }};
}
pub(super) use with_block;

/// The floats that one joint of a kernel takes in lanes.
pub(crate) fn words<D: Solve>(kernel: JointKernel) -> usize {
    fn of_block<'a, D: Solve, L: Lanes, B: JointBlock<'a, D, L>>(layout: B::Layout) -> usize {
        B::words(layout)
    }
    with_block!(kernel, D, f32, of_block::<D, f32>())
}

/// Runs a pass over a span of joints.
pub(crate) fn run_pass<D: Solve, L: Lanes>(
    pass: Pass,
    kernel: JointKernel,
    entries: &[Entry],
    registers: &mut [L],
    context: &Context<'_, D>,
    findings: &mut Findings,
) {
    if context.timing.substeps > 0 {
        with_block!(kernel, D, L, run_blocks::<D, L>(pass, entries, registers, context, findings));
    }
}

fn run_blocks<'a, D: Solve, L: Lanes, B: JointBlock<'a, D, L>>(
    layout: B::Layout,
    pass: Pass,
    entries: &[Entry],
    registers: &'a mut [L],
    context: &Context<'_, D>,
    findings: &mut Findings,
) {
    let blocks = entries.chunks(L::WIDTH).zip(registers.chunks_exact_mut(B::words(layout)));
    macro_rules! for_each_block {
        (|$block:ident, $entries:pat_param| $body:expr) => {
            L::enter(
                #[inline(always)]
                || {
                    for ($entries, registers) in blocks {
                        let $block = &mut B::view(registers, layout);
                        $body;
                    }
                },
            )
        };
    }
    // The records lie too far apart for the CPU to guess.
    let mut later = entries.chunks(L::WIDTH).skip(1);
    let mut fetch_next = || {
        later.next().into_iter().flatten().for_each(|entry| context.step.joints.prefetch(entry.item.index()));
    };
    match pass {
        Pass::Prepare => for_each_block!(|block, entries| {
            fetch_next();
            prepare(block, entries, context)
        }),
        Pass::Solve | Pass::Relax => for_each_block!(|block, _| solve(block, pass == Pass::Solve, context)),
        Pass::Restitution(_) => {}
        Pass::Store => for_each_block!(|block, entries| {
            fetch_next();
            store(block, entries, context, findings)
        }),
    }
}

#[inline(always)]
fn prepare<'a, D: Solve, L: Lanes>(
    block: &mut impl JointBlock<'a, D, L>,
    entries: &[Entry],
    context: &Context<'_, D>,
) {
    block.prepare(&Records::new::<L>(context, entries));
    let mut velocities = context.velocities.gather(&block.pair().ends);
    block.warm_start(&mut velocities);
    context.velocities.scatter(&block.pair().ends, &velocities);
}

#[inline(always)]
fn solve<'a, D: Solve, L: Lanes>(
    block: &mut impl JointBlock<'a, D, L>,
    correcting: bool,
    context: &Context<'_, D>,
) {
    if !correcting {
        let delta_pose = context.delta_pose.gather(&block.pair().ends);
        block.follow(&delta_pose);
    }
    let mut velocities = context.velocities.gather(&block.pair().ends);
    if correcting {
        block.begin_substep(&mut velocities);
    }
    let phase = block.pair().phase(correcting, context.timing);
    block.solve(&mut velocities, &phase);
    if !correcting {
        block.add_to_load(L::ONE);
    }
    context.velocities.scatter(&block.pair().ends, &velocities);
}

/// Writes the results back as forces, so that the time step may change, and notes the joints that break.
#[inline(always)]
fn store<'a, D: Solve, L: Lanes>(
    block: &mut impl JointBlock<'a, D, L>,
    entries: &[Entry],
    context: &Context<'_, D>,
    findings: &mut Findings,
) {
    let (Results { mut outcome, efforts, linkage }, inverse_h) =
        (block.results(context), L::splat(context.timing.inverse_h));
    outcome.load = outcome.load.scaled(L::splat(1.0 / context.step.params.dt));
    let (params, records) = (context.step.params, || Records::new::<L>(context, entries));
    outcome.hold =
        params.blend_forces(outcome.hold.scaled(inverse_h), || records().gather(|joint| &joint.outcome.hold));

    let strength: Strength<L> = Records::new::<L>(context, entries).gather(|joint| &joint.strength);
    let tension = outcome.load.linear.length();
    note_whips(block.pair(), tension, entries, context, &mut findings.whips);
    let breaks =
        tension.greater(strength.break_force) | outcome.load.angular.length().greater(strength.break_torque);
    let opens = block.pair().gap_growth().greater(L::splat(OPENED_SLOPS * params.slop));
    for (rows, lanes) in [(&mut findings.broken_joints, breaks), (&mut findings.opened_joints, opens)] {
        rows.extend(set_bits(L::bits(lanes)).filter_map(|lane| Some(entries.get(lane)?.item.index() as u32)));
    }

    let row_of = |lane: usize| (&context.step.joints, entries[lane].item.index());
    Shared::scatter(&snapped(outcome, MIN_FORCE), offset_of!(Joint<D>, outcome), entries.len(), row_of);
    if let Some(mut efforts) = efforts {
        efforts.motor = params
            .blend_forces(efforts.motor.scaled(inverse_h), || records().gather(|joint| &joint.efforts.motor));
        efforts.spring = params.blend_forces(efforts.spring.scaled(inverse_h), || {
            records().gather(|joint| &joint.efforts.spring)
        });
        Shared::scatter(&snapped(efforts, MIN_FORCE), offset_of!(Joint<D>, efforts), entries.len(), row_of);
    }
    if let Some(linkage) = linkage {
        Shared::scatter(&snapped(linkage, MIN_FORCE), offset_of!(Joint<D>, linkage), entries.len(), row_of);
    }
}
