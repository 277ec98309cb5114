//! Handing the awake bodies and constraints to the solver.

use rockslide_jobs::Team;
use rockslide_solver::{Bodies, Frames, Links, Params, Problem, TABLES, Twist};

use super::Scratch;
use crate::Space;
use crate::joint::Joints;
use crate::pair::PairTable;
use crate::state::State;

impl<D: Space> State<D> {
    /// Colours and orders the constraints, if any came or went.
    pub(super) fn plan(&mut self, team: &Team, scratch: &mut Scratch<D>) {
        let same_team = std::mem::replace(&mut scratch.planned_workers, team.workers()) == team.workers();
        if !std::mem::take(&mut self.plan_is_stale) && same_team {
            return;
        }
        let mut links = [Links::default(); TABLES];
        let mut tags: [&mut [_]; TABLES] = Default::default();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            (links[table], tags[table]) = (PairTable::<D>::links(&pairs.body_homes, table), &mut pairs.tags);
        }
        (links[0], tags[0]) = (Joints::<D>::links(&self.joints.body_homes), &mut self.joints.awake.tags);
        let awake = &self.bodies.awake;
        scratch.solver.plan(team, &links, tags, &awake.extra_substeps, &awake.is_dynamic);
    }

    pub(super) fn solve(&mut self, team: &Team, params: &Params<D>, scratch: &mut Scratch<D>) {
        let mut links = [Links::default(); TABLES];
        let mut contacts: [&mut [_]; TABLES] = Default::default();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            (links[table], contacts[table]) =
                (PairTable::<D>::links(&pairs.body_homes, table), &mut pairs.contacts);
        }
        links[0] = Joints::<D>::links(&self.joints.body_homes);
        let (awake, are_loaded) = (&mut self.bodies.awake, self.bodies.are_loaded != 0);
        scratch.travel.resize(awake.len(), Twist::default());
        let bodies = Bodies {
            frames: Frames { awake: &awake.frames, at_rest: &self.bodies.resting_frames },
            masses: &awake.masses,
            dynamics: &awake.dynamics,
            loads: if are_loaded { &awake.loads } else { &[] },
            layers: &awake.layers,
        };
        let (velocities, travel) = (&mut awake.velocities, &mut scratch.travel);
        scratch.solver.solve(
            team,
            Problem {
                params,
                fields: &self.fields,
                bodies,
                velocities,
                travel,
                links,
                contacts,
                controls: &self.joints.controls,
                joints: &mut self.joints.awake.joints,
            },
        );
        if are_loaded && params.dt > 0.0 {
            awake.loads.fill(Twist::default());
            self.bodies.are_loaded = 0;
        }
    }
}
