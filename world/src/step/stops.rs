//! Ending the step early for a body that would pass through something, and for what is pinned to it.

use rockslide_core::Vector;
use rockslide_solver::{Params, Twist};

use crate::state::State;
use crate::{JointKind, Space};

/// A larger assembly goes on without the body that is stopped, and its joints close the gap afterwards.
const MOST_BODIES: usize = 32;

/// The bodies to stop in a step.
#[derive(Default)]
pub(super) struct Stops {
    /// Each row with the share of its travel that it may keep.
    shares: Vec<(usize, f32)>,
    assembly: Vec<u32>,
}

crate::memory::heap!(Stops { shares assembly });

impl Stops {
    /// Stops a body, and the rest of its assembly with it, so that a ragdoll lands in one piece.
    pub fn add<D: Space>(&mut self, state: &State<D>, row: usize, share: f32) {
        self.shares.push((row, share));
        if self.find_assembly(state, state.bodies.awake.labels[row].handle.slot) {
            let rows = self.assembly[1..].iter().filter_map(|&body| state.bodies.row(body));
            self.shares.extend(rows.map(|row| (row, share)));
        }
    }

    /// Cuts each body short by its least share. A part of a free path is free too.
    pub fn apply<D: Space>(&mut self, state: &mut State<D>, params: &Params<D>, travel: &mut [Twist<D>]) {
        self.shares.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.shares.dedup_by_key(|&mut (row, _)| row);
        self.shares.drain(..).for_each(|(row, share)| cut_short(state, params, travel, row, share));
    }

    /// Lists the dynamic bodies that share anchors with one, itself first. False if they are too many.
    fn find_assembly<D: Space>(&mut self, state: &State<D>, first: u32) -> bool {
        self.assembly.clear();
        self.assembly.push(first);
        let mut visited = 0;
        while let Some(&body) = self.assembly.get(visited) {
            for joint in state.joints.of(body).map(|joint| &state.joints.info[joint]) {
                let other = joint.bodies[usize::from(joint.bodies[0] == body)];
                if matches!(joint.props.kind(), JointKind::Hinge | JointKind::Ball | JointKind::Weld)
                    && !self.assembly.contains(&other)
                    && state.bodies.info[other].props.is_dynamic()
                {
                    if self.assembly.len() == MOST_BODIES {
                        return false;
                    }
                    self.assembly.push(other);
                }
            }
            visited += 1;
        }
        true
    }
}

/// Ends a body's step early. One in free flight gives back the speed that it did not fall far enough to gain.
pub(super) fn cut_short<D: Space>(
    state: &mut State<D>,
    params: &Params<D>,
    travel: &mut [Twist<D>],
    row: usize,
    fraction: f32,
) {
    let awake = &mut state.bodies.awake;
    let gain = params.gravity * (awake.dynamics[row].gravity_scale * params.dt);
    let velocity = &mut awake.velocities[row].linear;
    // In free flight the last velocity passes the mean one by a quarter to a half of the gain.
    let lead = (*velocity - travel[row].linear * (1.0 / params.dt)).dot(gain);
    if (0.2 * gain.length_squared()..0.55 * gain.length_squared()).contains(&lead) {
        *velocity -= gain * (1.0 - fraction);
    }
    travel[row] = travel[row].scaled(fraction);
}
