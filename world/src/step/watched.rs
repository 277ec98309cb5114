//! The paths of fast bodies, as sensors and hooks see them.

use rockslide_broadphase::Tiers;
use rockslide_collide::Class;
use rockslide_collide::query::{Impact, time_of_impact};
use rockslide_jobs::{Team, each};
use rockslide_solver::Twist;

use super::continuous::Sweeps;
use super::lists_for;
use crate::hooks::Referee;
use crate::state::State;
use crate::{Rules, Space};

/// The fast bodies that a worker takes at once.
const BLOCK_LEN: usize = 64;

/// Finds the sensors that fast bodies pass through within a step.
#[derive(Default)]
pub(super) struct Crossings {
    /// For each block of fast bodies: sensors and their visitors.
    found: Vec<Vec<[u32; 2]>>,
}

impl Crossings {
    /// The travel must be final, and the bodies must not have advanced yet.
    pub fn run<D: Space>(&mut self, state: &mut State<D>, team: &Team, fast: &[u32], travel: &[Twist<D>]) {
        if state.sensors.count == 0 || fast.is_empty() || !state.rules.has(Rules::<D>::CONTINUOUS) {
            return;
        }
        let (sweeps, found) =
            (Sweeps { state, travel }, lists_for(&mut self.found, fast.len().div_ceil(BLOCK_LEN)));
        team.for_each_part(each(found), |block, found, _| {
            found.clear();
            for row in fast[block * BLOCK_LEN..].iter().take(BLOCK_LEN).map(|&row| row as usize) {
                let state = sweeps.state;
                for shape in state.shapes_of(state.bodies.awake.labels[row].handle.slot) {
                    state.broad_phase.overlapping(sweeps.path(row, shape), Tiers::ALL, |other| {
                        let shapes = state.as_sensor_and_visitor([shape, other]);
                        found.extend(shapes.filter(|_| sweeps.meet(shape, other)));
                        true
                    });
                }
            }
            found.sort_unstable();
        });
        found.iter().flatten().for_each(|&shapes| state.cross_sensor(shapes));
    }
}

impl<D: Space> Sweeps<'_, D> {
    /// Whether two shapes, of which at least one is convex, overlap at the start or sink into each other later.
    fn meet(&self, a: u32, b: u32) -> bool {
        let (state, colliders) = (self.state, &self.state.shapes.colliders);
        let shapes = if colliders[a].class == Class::Convex { [a, b] } else { [b, a] };
        let motions = shapes.map(|shape| self.motion(shape, state.bodies.frame(colliders[shapes[0]].body)));
        let [mover, other] = shapes.map(|shape| &colliders[shape].geometry);
        state.shapes_penetrate(shapes)
            || time_of_impact::<D>(other, &motions[1], mover, &motions[0], state.rules.margins(), 1.0)
                .is_some()
    }
}

/// The impacts on fixed shapes that hooks must agree to, which the parallel search leaves out.
#[derive(Default)]
pub(super) struct HookedImpacts<D: Space>(Vec<([u32; 2], Impact<D>)>);

impl<D: Space> HookedImpacts<D> {
    /// Asks about those within a share of a body's travel, earliest first. Returns the share that stays free.
    pub fn first(
        &mut self,
        state: &mut State<D>,
        travel: &[Twist<D>],
        row: usize,
        fraction: f32,
        referee: &mut Referee<'_, D>,
    ) -> f32 {
        if !state.uses_hooks() || state.bodies.awake.is_dynamic[row] == 0 {
            return fraction;
        }
        let (sweeps, impacts) = (Sweeps { state, travel }, &mut self.0);
        impacts.clear();
        for shape in state.shapes_of(state.bodies.awake.labels[row].handle.slot) {
            state.broad_phase.overlapping(sweeps.path(row, shape), Tiers::FIXED, |obstacle| {
                if state.asks_hooks([shape, obstacle]) {
                    let impact = sweeps.impact(shape, obstacle, fraction);
                    impacts.extend(impact.map(|impact| ([shape, obstacle], impact)));
                }
                true
            });
        }
        impacts.sort_unstable_by_key(|&(shapes, impact)| (impact.fraction.to_bits(), shapes));
        let first =
            impacts.iter().find(|(shapes, impact)| state.hooks_allow_impact(*shapes, impact, referee));
        first.map_or(fraction, |(_, impact)| impact.fraction)
    }
}
