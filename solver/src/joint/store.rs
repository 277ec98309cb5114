//! Writing a block's results back, as forces, so that the time step may change.

use std::mem::offset_of;

use rockslide_core::{Lanes, Vector, Wide, set_bits};

use super::{Efforts, Joint, JointKernel, JointRows, Outcome, Records, Role, Strength};
use crate::access::Shared;
use crate::group::Context;
use crate::tuning::{MIN_FORCE, MIN_MOTION};
use crate::{Findings, Solve, Wrench, snapped};

impl<D: Solve> Records<'_, D> {
    /// Adds the rows of some lanes to a list.
    #[inline(always)]
    fn note<L: Lanes>(&self, lanes: L::Mask, list: &mut Vec<u32>) {
        list.extend(
            set_bits(L::bits(lanes)).filter(|&lane| lane < self.len).map(|lane| self.rows[lane] as u32),
        );
    }

    #[inline(always)]
    fn scatter<L: Lanes, W: Wide<L>>(&self, value: W, offset: usize) {
        Shared::scatter(&snapped(value, MIN_FORCE), offset, self.len, |lane| {
            (&self.step.joints, self.rows[lane])
        });
    }
}

/// Stores an outcome that is still in impulses, and notes the joints that break.
#[inline(always)]
pub(crate) fn store_outcome<D: Solve, L: Lanes>(
    mut outcome: Outcome<D, L>,
    records: &Records<'_, D>,
    context: &Context<'_, D>,
    findings: &mut Findings,
) {
    let (params, inverse_h) = (context.step.params, L::splat(context.timing.inverse_h));
    outcome.load = outcome.load.scaled(L::splat(1.0 / params.dt));
    outcome.hold =
        params.blend_forces(outcome.hold.scaled(inverse_h), || records.gather(|joint| &joint.outcome.hold));
    let strength: Strength<L> = records.gather(|joint| &joint.strength);
    let breaks = outcome.load.linear.length().greater(strength.break_force)
        | outcome.load.angular.length().greater(strength.break_torque);
    records.note::<L>(breaks, &mut findings.broken_joints);
    records.scatter(outcome, offset_of!(Joint<D>, outcome));
}

impl<D: Solve, L: Lanes> JointRows<'_, D, L> {
    /// The rows must have been aimed for the last substep, and their axes measured.
    #[inline(never)]
    pub fn store(&mut self, records: &Records<'_, D>, context: &Context<'_, D>, findings: &mut Findings) {
        L::enter(
            #[inline(always)]
            || {
                let (none, kernel) = (L::ZERO.less(L::ZERO), self.kernel);
                let (mut impulses, mut easing, mut is_running, mut counts_turns) =
                    ([[L::ZERO; 6]; 3], none, none, none);
                for run in 0..self.runs() {
                    let row = self.row(run);
                    let (mut wanted, mut reached) = (L::ZERO, L::ZERO);
                    for (offset, (axis, term)) in row.axes.iter().zip(row.terms.iter()).enumerate() {
                        impulses[row.shape.role as usize][row.shape.control + offset] = term.impulse;
                        (wanted, reached) =
                            (wanted + term.target * term.target, reached + term.target * axis.speed);
                    }
                    let firmness = &row.run.firmness;
                    if row.shape.role == Role::Hold {
                        let is_far = (row.terms[0].error.abs() * L::splat(context.timing.inverse_h))
                            .greater(firmness.max_correction);
                        easing = easing | is_far & firmness.easing.greater(L::ZERO);
                        counts_turns = if row.shape.control == 5 { row.run.exists() } else { counts_turns };
                    } else if row.shape.role == Role::Motor {
                        let keeps_up =
                            (reached + reached).greater(wanted) & wanted.greater(L::splat(MIN_MOTION));
                        is_running = is_running | keeps_up & row.run.exists();
                    }
                }
                let of = |role: Role| Wrench::<D, L>::from_axes(|axis| impulses[role as usize][axis]);
                // Without a limit, a ball that swings upside down would count turns that mean nothing.
                let winding = match kernel {
                    JointKernel::Ball => Wide::choose(counts_turns, self.head.winding, Default::default()),
                    _ => self.head.winding,
                };
                store_outcome(
                    Outcome { load: self.head.load, winding, hold: of(Role::Hold) },
                    records,
                    context,
                    findings,
                );
                let Some(coordinates) = self.coordinates.first() else { return };

                let (params, inverse_h) = (context.step.params, L::splat(context.timing.inverse_h));
                let efforts = Efforts {
                    motor: params.blend_forces(of(Role::Motor).scaled(inverse_h), || {
                        records.gather(|joint| &joint.efforts.motor)
                    }),
                    spring: params.blend_forces(of(Role::Spring).scaled(inverse_h), || {
                        records.gather(|joint| &joint.efforts.spring)
                    }),
                    easing: L::select(easing, L::ONE, L::ZERO),
                };
                records.scatter(efforts, offset_of!(Joint<D>, efforts));
                records.note::<L>(is_running, &mut findings.running_joints);
                if matches!(kernel, JointKernel::Gear | JointKernel::Ratchet) {
                    records.scatter(coordinates.linkage, offset_of!(Joint<D>, linkage));
                }
            },
        );
    }
}
