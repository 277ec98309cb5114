//! Handing the awake bodies and constraints to the solver.

use rockslide_solver::{BodyColumns, Frames, Links, Params, Problem, Site, Solver, TABLES, Twist, Wrench};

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
        if params.dt > 0.0 {
            self.follow_paths();
        }
        scratch.delta_poses.resize(self.bodies.awake.len(), Twist::default());
        scratch.solver.solve(team, self.problem(params, &mut scratch.delta_poses));
        if self.bodies.are_loaded != 0 && params.dt > 0.0 {
            self.bodies.awake.loads.fill(Wrench::default());
            self.bodies.are_loaded = 0;
        }
    }

    /// Tells the solver of the joints that have woken since the plan.
    pub(super) fn update_assemblies(&self, solver: &mut Solver<D>) {
        let links = Joints::<D>::links(&self.joints.body_indices);
        solver.note_woken_joints(&links, &self.joints.awake.tags, &self.bodies.awake.is_dynamic);
    }

    pub(super) fn problem<'a>(
        &'a mut self,
        params: &'a Params<D>,
        delta_pose: &'a mut [Twist<D>],
    ) -> Problem<'a, D> {
        let mut links = [Links::default(); TABLES];
        let mut contacts: [&mut [_]; TABLES] = Default::default();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            (links[table], contacts[table]) =
                (PairTable::<D>::links(&pairs.body_indices, table), &mut pairs.contacts);
        }
        links[0] = Joints::<D>::links(&self.joints.body_indices);
        let awake = &mut self.bodies.awake;
        let bodies = BodyColumns {
            frames: Frames { awake: &awake.frames, at_rest: &self.bodies.resting_frames },
            inverse_masses: &awake.inverse_masses,
            dynamics: &awake.dynamics,
            loads: if self.bodies.are_loaded != 0 { &awake.loads } else { &[] },
            layers: &awake.layers,
        };
        Problem {
            params,
            fields: &self.fields,
            bodies,
            velocities: &mut awake.velocities,
            delta_pose,
            links,
            contacts,
            controls: &self.joints.controls,
            joints: &mut self.joints.awake.joints,
        }
    }
}
