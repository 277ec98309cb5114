//! The paths of fast bodies, as sensors and hooks see them.

use rockslide_broadphase::Tiers;
use rockslide_collide::query::{Impact, time_of_impact};
use rockslide_core::ShellSort;
use rockslide_jobs::{Team, each};
use rockslide_solver::Twist;

use super::continuous::Sweeps;
use crate::rigid::hooks::HookDispatcher;
use crate::rigid::{Rigid, WorldSettings};
use crate::space::Space;
use crate::store::{BodyRow, ShapeSlot, lists_for};

/// The fast bodies that a worker takes at once.
const BLOCK_LEN: usize = 64;

/// Finds the sensors that fast bodies pass through within a step.
#[derive(Default)]
pub(super) struct Crossings {
    /// For each block of fast bodies: sensors and their visitors.
    found: Vec<Vec<[ShapeSlot; 2]>>,
}

crate::store::heap::heap!(Crossings { found });

impl Crossings {
    /// The travel must be final, and the bodies must not have advanced yet.
    pub fn run<D: Space>(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        fast: &[u32],
        delta_poses: &[Twist<D>],
    ) {
        if rigid.sensors.count == 0 || fast.is_empty() || !rigid.settings.has(WorldSettings::<D>::CONTINUOUS)
        {
            return;
        }
        let (sweeps, found) =
            (Sweeps { rigid, delta_poses }, lists_for(&mut self.found, fast.len().div_ceil(BLOCK_LEN)));
        team.for_each_part(each(found), |block, found, _| {
            found.clear();
            for row in fast[block * BLOCK_LEN..].iter().take(BLOCK_LEN).map(|&row| BodyRow::new(row as usize))
            {
                let rigid = sweeps.rigid;
                for shape in rigid.shapes_of(rigid.bodies.awake.labels[row].slot()) {
                    sweeps.path(row, shape).visit(&rigid.broad_phase, Tiers::ALL, |other| {
                        let shapes = rigid.as_sensor_and_visitor([shape, other]);
                        found.extend(shapes.filter(|_| sweeps.meet(shape, other)));
                    });
                }
            }
            found.sort_unstable();
        });
        found.iter().flatten().for_each(|&shapes| rigid.cross_sensor(shapes));
    }
}

impl<D: Space> Sweeps<'_, D> {
    /// Whether two shapes, of which at least one is convex, overlap at the start or sink into each other later.
    fn meet(&self, a: ShapeSlot, b: ShapeSlot) -> bool {
        let (rigid, colliders) = (self.rigid, &self.rigid.shapes.colliders);
        let shapes = if colliders[a].class.is_solid() { [a, b] } else { [b, a] };
        let motions = shapes.map(|shape| self.motion(shape, rigid.bodies.frame(colliders[shapes[0]].body)));
        let [mover, other] = shapes.map(|shape| &colliders[shape].geometry);
        rigid.shapes_penetrate(shapes)
            || time_of_impact::<D>(other, &motions[1], mover, &motions[0], rigid.settings.margins(), 0.0, 1.0)
                .is_some()
    }
}

/// The impacts on fixed shapes that hooks must agree to, which the parallel search leaves out.
#[derive(Default)]
pub(super) struct HookedImpacts<D: Space>(Vec<([ShapeSlot; 2], Impact<D>)>);

impl<D: Space> HookedImpacts<D> {
    /// Asks about those within a share of a body's travel, earliest first. Returns the share that stays free.
    pub fn first(
        &mut self,
        rigid: &mut Rigid<D>,
        delta_poses: &[Twist<D>],
        row: BodyRow,
        fraction: f32,
        dispatcher: &mut HookDispatcher<'_, D>,
    ) -> f32 {
        if !rigid.uses_hooks() || rigid.bodies.awake.is_dynamic[row] == 0 {
            return fraction;
        }
        let (sweeps, impacts) = (Sweeps { rigid, delta_poses }, &mut self.0);
        impacts.clear();
        for shape in rigid.shapes_of(rigid.bodies.awake.labels[row].slot()) {
            sweeps.path(row, shape).visit(&rigid.broad_phase, Tiers::FIXED, |obstacle| {
                if rigid.asks_hooks([shape, obstacle]) {
                    let impact = sweeps.impact(shape, obstacle, fraction);
                    impacts.extend(impact.map(|impact| ([shape, obstacle], impact)));
                }
            });
        }
        impacts.shell_sort_by_key(|&(shapes, impact)| (impact.fraction.to_bits(), shapes));
        let first =
            impacts.iter().find(|(shapes, impact)| rigid.hooks_allow_impact(*shapes, impact, dispatcher));
        first.map_or(fraction, |(_, impact)| impact.fraction)
    }
}
