//! Handing the awake bodies and constraints to the solver.

use rockslide_solver::{BodyColumns, Frames, Links, Problem, Site, TABLES, Twist, Wrench};

use super::StepContext;
use crate::rigid::Rigid;
use crate::rigid::joint::Joints;
use crate::rigid::pair::PairTable;
use crate::space::Space;

impl<D: Space> Rigid<D> {
    /// Paces the islands. Then colours and orders the constraints, if any came or went.
    pub fn plan(&mut self, StepContext { team, params, scratch, .. }: &mut StepContext<'_, '_, D>) {
        let same_team = std::mem::replace(&mut scratch.planned_workers, team.workers()) == team.workers();
        let is_changed = std::mem::take(&mut self.plan_is_stale) || !same_team;
        let mut links = [Links::default(); TABLES];
        let mut tags: [&mut [_]; TABLES] = Default::default();
        let mut contacts: [&[_]; TABLES] = Default::default();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            (links[table], tags[table], contacts[table]) =
                (PairTable::<D>::links(&pairs.body_indices, table), &mut pairs.tags, &pairs.contacts);
        }
        (links[0], tags[0]) = (Joints::<D>::links(&self.joints.body_indices), &mut self.joints.awake.tags);
        let awake = &mut self.bodies.awake;
        let bodies = BodyColumns {
            frames: Frames { awake: &awake.frames, at_rest: &self.bodies.resting_frames },
            inverse_masses: &awake.inverse_masses,
            dynamics: &awake.dynamics,
            loads: &[],
            layers: &awake.layers,
        };
        let site = Site {
            step: self.steps.get(),
            params,
            fields: &self.fields,
            bodies,
            velocities: &awake.velocities,
            links,
            tags: tags.each_ref().map(|tags| &**tags),
            contacts,
        };
        if scratch.solver.survey(team, &site, &mut awake.paces, is_changed) {
            scratch.solver.plan(team, &links, tags, &awake.paces, &awake.is_dynamic);
        }
    }

    /// Runs the solver, which leaves new velocities and how far each body is to move.
    pub fn solve(&mut self, StepContext { team, params, scratch, .. }: &mut StepContext<'_, '_, D>) {
        let mut links = [Links::default(); TABLES];
        let mut contacts: [&mut [_]; TABLES] = Default::default();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            (links[table], contacts[table]) =
                (PairTable::<D>::links(&pairs.body_indices, table), &mut pairs.contacts);
        }
        links[0] = Joints::<D>::links(&self.joints.body_indices);
        let (awake, are_loaded) = (&mut self.bodies.awake, self.bodies.are_loaded != 0);
        scratch.delta_poses.resize(awake.len(), Twist::default());
        let bodies = BodyColumns {
            frames: Frames { awake: &awake.frames, at_rest: &self.bodies.resting_frames },
            inverse_masses: &awake.inverse_masses,
            dynamics: &awake.dynamics,
            loads: if are_loaded { &awake.loads } else { &[] },
            layers: &awake.layers,
        };
        let (velocities, delta_poses) = (&mut awake.velocities, &mut scratch.delta_poses);
        scratch.solver.solve(
            team,
            Problem {
                params,
                fields: &self.fields,
                bodies,
                velocities,
                delta_pose: delta_poses,
                links,
                contacts,
                controls: &self.joints.controls,
                joints: &mut self.joints.awake.joints,
            },
        );
        if are_loaded && params.dt > 0.0 {
            awake.loads.fill(Wrench::default());
            self.bodies.are_loaded = 0;
        }
    }
}
